package code

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// cellBreak joins the blocks of an answer. It is a comment, so the answer stays Python.
const cellBreak = "\n\n# %% next block\n"

// maxBlocks bounds the work on a reply that repeats itself; the last ones count.
const maxBlocks = 100

var (
	openingFence = lazyre.New("^(\\s*)(?:[^`]*[^`\\s]\\s*)?(`{3,}|~{3,})[ \t]*([\\w+#-]*)[^`]*$")
	definition   = lazyre.New(`(?m)^[ \t]*(def[ \t]+[\pL\w]+[ \t]*[(\[])|^[\pL\w]+ *= *lambda\b`)
	importLine   = lazyre.New(`(?m)^(import [\w., ]+|from [\w.]+ import [\w*, ]+)$`)
	setup        = lazyre.New(`(?m)^(import |from \S+ import |class |\w+(: .+)? = )`)
	codeLine     = lazyre.New(`^(def \S+ ?\(|class \w+ ?[:(]|import [\w.]+( as \w+)?(, ?[\w.]+)*\s*(#|$)|from \S+ import |[@#)\]}]|` +
		`[\w.\[\], ]+(: [\w\[\], ]+)? [-+*|]?= |\w+=|[\w.]+\(.*\)\s*$|(if|elif|else|for|while|try|except|finally|with)\b.*:\s*$)`)
	// notBody matches all that a stub holds: strings, comments, signatures, imports and placeholders.
	notBody = lazyre.New(`(?ms)""".*?"""|'''.*?'''|#[^\n]*|\bdef\s.*?\)\s*(->[^:\n]*)?(:|$)|^\s*(class |import |from |@)[^\n]*|` +
		`\bpass\b|\.\.\.|raise NotImplementedError[^\n]*`)
)

// Read takes as the answer every block of Python up to the last that defines a
// function, so that helpers and imports are kept and later definitions win.
func (p *problem) Read(reply string) task.Reading {
	text := strings.ReplaceAll(reply, "\r\n", "\n")
	blocks, outside := fencedBlocks(text)
	cells, functions := solutionCells(blocks)
	sure := functions == 1
	if functions == 0 {
		cells, functions = solutionCells([]string{unfenced(outside)})
		sure = functions == 1 && strings.Contains(text, cells[0])
	}
	if functions == 0 {
		return task.Reading{Kind: task.Classify(reply), Sure: true}
	}
	return task.Reading{Kind: transcript.Attempt, Answer: strings.Join(cells, cellBreak), Sure: sure}
}

// fencedBlocks returns the blocks that may be Python, and the text outside all
// blocks. A block that is never closed runs to the end.
func fencedBlocks(text string) (blocks []string, outside string) {
	var rest strings.Builder
	lines := strings.Split(text, "\n")
	quotes := 0 // if odd, an indented fence is in the docstring of unfenced code
	for i := 0; i < len(lines); i++ {
		m := openingFence().FindStringSubmatch(lines[i])
		if m == nil || quotes%2 == 1 && m[1] != "" {
			quotes += tripleQuotes(lines[i])
			rest.WriteString(lines[i] + "\n")
			continue
		}
		body, length := fenceBody(lines[i+1:], m[2], len(m[1]))
		i += length
		if language := strings.ToLower(m[3]); strings.HasPrefix(language, "py") || slices.Contains(plainTags, language) {
			blocks = append(blocks, dedent(body))
		}
	}
	return blocks[max(0, len(blocks)-maxBlocks):], rest.String()
}

var plainTags = []string{"", "code", "text", "plaintext"}

// fenceBody returns the text up to the closing fence, and the lines used. A fence
// that is indented further than the opening one belongs to a docstring.
func fenceBody(lines []string, fence string, indent int) (body string, length int) {
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, fence) {
			if len(indentation(line)) < indent+4 || i == len(lines)-1 {
				return strings.Join(lines[:i], "\n"), i + 1
			}
		} else if code, glued := strings.CutSuffix(line, fence); glued && !strings.Contains(code, fence) {
			return strings.Join(append(lines[:i:i], code), "\n"), i + 1
		}
	}
	return strings.Join(lines, "\n"), len(lines)
}

// unfenced returns the lines of code in text that has no fences.
func unfenced(text string) string {
	var code strings.Builder
	inCode, inString := false, false
	for line := range strings.Lines(dedent(text)) {
		if !inString && indentation(line) == "" && strings.TrimSpace(line) != "" {
			inCode = codeLine().MatchString(line)
		}
		if inCode {
			code.WriteString(line)
			inString = inString != (tripleQuotes(line)%2 == 1)
		}
	}
	return strings.TrimSpace(code.String())
}

func tripleQuotes(line string) int { return strings.Count(line, `"""`) + strings.Count(line, "'''") }

// solutionCells picks the blocks that make up the solution, and counts those that
// define functions. It leaves out stubs, examples of use, and excerpts that an
// explanation repeats.
func solutionCells(blocks []string) (cells []string, functions int) {
	var pending []string // set-up, which counts if a function follows
	last := ""
	for _, block := range blocks {
		switch bare := bareLines(block); {
		case !definition().MatchString(block):
			if setup().MatchString(block) {
				pending = append(pending, block)
			}
		case !isStub(block) && !strings.Contains(last, bare):
			cells, pending, last = append(append(cells, pending...), block), nil, bare
			functions++
		}
	}
	// "Remember to import this" may come after the function.
	if imports := importLine().FindAllString(strings.Join(pending, "\n"), -1); functions > 0 && imports != nil {
		cells = slices.Insert(cells, 0, strings.Join(imports, "\n"))
	}
	return cells, functions
}

func isStub(block string) bool {
	return strings.TrimSpace(notBody().ReplaceAllString(block, "")) == ""
}

// bareLines returns a block without its blank lines and comment lines.
func bareLines(block string) string {
	var b strings.Builder
	for line := range strings.Lines(block) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed != "..." && trimmed[0] != '#' {
			b.WriteString(indentation(line) + trimmed + "\n")
		}
	}
	return b.String()
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// dedent removes blank lines around text, and its first line's margin from every line.
func dedent(text string) string {
	var b strings.Builder
	margin, started := "", false
	for line := range strings.Lines(text) {
		if !started && strings.TrimSpace(line) != "" {
			margin, started = indentation(line), true
		}
		if started {
			b.WriteString(strings.TrimPrefix(line, margin))
		}
	}
	return strings.TrimRight(b.String(), " \t\n")
}
