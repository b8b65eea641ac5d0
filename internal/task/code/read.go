package code

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// cellBreak joins the blocks of an answer. It is a comment, so the answer stays Python.
const cellBreak = "\n\n# %% next block\n"

// maxBlocks bounds the work on a reply that repeats itself; the last ones count.
const maxBlocks = 100

var (
	openingFence = lazyre.New("^(\\s*)(?:[^`]*[^`\\s]\\s*)?(`{3,}|~{3,})[ \t]*([\\w+#-]*)[^`]*$")
	definition   = lazyre.New(`(?m)^[ \t]*((async +)?def[ \t]+[\pL\w]+[ \t]*[(\[])|^[\pL\w]+ *= *lambda\b`)
	importLine   = lazyre.New(`(?m)^(import [\w., ]+|from [\w.]+ import [\w*, ]+)$`)
	setup        = lazyre.New(`(?m)^(import |from \S+ import |class |\w+(: .+)? = )`)
	codeLine     = lazyre.New(`^((async )?def \S+ ?\(|class \w+ ?[:(]|import [\w.]+( as \w+)?(, ?[\w.]+)*\s*(#|$)|` +
		`from \S+ import |[@#)\]}]|` +
		`[\w.\[\], ]+(: [\w\[\], ]+)? [-+*|]?= |\w+=|[\w.]+\(.*\)\s*$|(if|elif|else|for|while|try|except|finally|with)\b.*:\s*$)`)
	// notBody matches all that a stub holds: strings, comments, signatures, imports and placeholders.
	notBody = lazyre.New(`(?ms)""".*?"""|'''.*?'''|#[^\n]*|\b(async +)?def\s.*?\)\s*(->[^:\n]*)?(:|$)|` +
		`^\s*(class |import |from |@)[^\n]*|\bpass\b|\.\.\.|raise NotImplementedError[^\n]*`)
)

// Read takes as the answer every block of Python up to the last that defines a
// function, so that helpers and imports are kept and later definitions win. It
// leaves out what the reply shows besides its answer.
func (p *problem) Read(reply string) task.Reading {
	return settle.OwnTurn(strings.ReplaceAll(reply, "\r\n", "\n"), read)
}

func read(text string) task.Reading {
	blocks, outside, fenced := fencedBlocks(text)
	cells, sure := solutionCells(blocks)
	if strings.Contains(outside, "def") || strings.Contains(outside, "lambda") {
		if loose, alone := solutionCells(unfenced(outside)); cells == nil {
			cells, sure = loose, alone && len(loose) == 1
		} else if loose != nil {
			sure = false
		}
	}
	if cells == nil {
		// A fence may hold a change to earlier code, or a solution of another shape.
		return task.Reading{Kind: task.Classify(text), Sure: !fenced && !definition().MatchString(text)}
	}
	return task.Reading{Kind: transcript.Attempt, Answer: strings.Join(cells, cellBreak), Sure: sure}
}

// A block is code that may be Python.
type block struct {
	lead string // the text since the block before
	code string
}

// role is what the text before the block, or else its opening comment, makes of it.
func (b block) role() settle.Role {
	role := settle.RoleAfter(b.lead)
	if comment, _, _ := strings.Cut(b.code, "\n"); role == settle.Plain && strings.HasPrefix(comment, "#") {
		return settle.RoleAfter(comment)
	}
	return role
}

var commentedDefinition = lazyre.New(`(?m)^(?:#.*\n)+((?:def|class) \w+[(:])`)

// versions splits the block before each comment that introduces another version
// of one of its functions.
func (b block) versions() (blocks []block) {
	if !strings.Contains(b.code, "\n#") {
		return []block{b}
	}
	from := 0
	for _, m := range commentedDefinition().FindAllStringSubmatchIndex(b.code, maxBlocks) {
		if strings.Contains("\n"+b.code[:m[0]], "\n"+b.code[m[2]:m[3]]) {
			blocks = append(blocks, block{b.lead, strings.TrimSpace(b.code[from:m[0]])})
			from, b.lead = m[0], ""
		}
	}
	return append(blocks, block{b.lead, b.code[from:]})
}

// fencedBlocks returns the blocks that may be Python, the text outside all
// fences, and whether there are any. A block that is never closed runs to the end.
func fencedBlocks(text string) (blocks []block, outside string, fenced bool) {
	var rest strings.Builder
	leadStart := 0 // in rest
	lines := strings.Split(text, "\n")
	quotes := 0 // if odd, an indented fence is in the docstring of unfenced code
	for i := 0; i < len(lines); i++ {
		m := openingFence().FindStringSubmatch(lines[i])
		if m == nil || quotes%2 == 1 && m[1] != "" {
			quotes += tripleQuotes(lines[i])
			rest.WriteString(lines[i] + "\n")
			continue
		}
		lead := rest.String()[leadStart:] + lines[i]
		leadStart, fenced = rest.Len(), true
		body, length := fenceBody(lines[i+1:], m[2], len(m[1]))
		i += length
		if language := strings.ToLower(m[3]); strings.HasPrefix(language, "py") || slices.Contains(plainTags, language) {
			blocks = append(blocks, block{lead, dedent(body)}.versions()...)
		}
	}
	return blocks[max(0, len(blocks)-maxBlocks):], rest.String(), fenced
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

// unfenced returns the stretches of code in text that has no fences.
func unfenced(text string) (blocks []block) {
	var lead, code strings.Builder
	flush := func() {
		if code.Len() > 0 {
			blocks = append(blocks, block{lead.String(), strings.TrimSpace(code.String())}.versions()...)
			lead.Reset()
			code.Reset()
		}
	}
	inCode, inString := false, false
	for line := range strings.Lines(dedent(text)) {
		if !inString && indentation(line) == "" && strings.TrimSpace(line) != "" {
			inCode = codeLine().MatchString(line)
		}
		if inCode {
			code.WriteString(line)
			inString = inString != (tripleQuotes(line)%2 == 1)
		} else {
			flush()
			lead.WriteString(line)
		}
	}
	flush()
	return blocks[max(0, len(blocks)-maxBlocks):]
}

func tripleQuotes(line string) int { return strings.Count(line, `"""`) + strings.Count(line, "'''") }

// solutionCells picks the blocks that make up the solution, and reports whether
// just one defines functions. It leaves out stubs, examples of use, excerpts that
// an explanation repeats, and asides.
func solutionCells(blocks []block) (cells []string, alone bool) {
	var pending []string // set-up, which counts if a function follows
	last, role, functions := "", settle.Plain, 0
	for _, b := range blocks {
		switch bare := bareLines(b.code); {
		case !definition().MatchString(b.code):
			if setup().MatchString(b.code) {
				pending = append(pending, b.code)
			}
		case !isStub(b.code) && !strings.Contains(last, bare):
			next := b.role()
			functions++
			if cells == nil || !next.Aside(role) || supplies(b.code, last) || supplies(last, b.code) {
				cells, pending, last, role = append(append(cells, pending...), b.code), nil, bare, next
			}
		}
	}
	// "Remember to import this" may come after the function.
	if imports := importLine().FindAllString(strings.Join(pending, "\n"), -1); functions > 0 && imports != nil {
		cells = slices.Insert(cells, 0, strings.Join(imports, "\n"))
	}
	return cells, functions == 1 && role != settle.Rejected
}

// supplies reports whether code starts with a function that user calls and does not define.
func supplies(code, user string) bool {
	_, rest, _ := strings.Cut(code, "def ")
	name, _, _ := strings.Cut(rest, "(")
	return name != "" && strings.Contains(user, name+"(") && !strings.Contains(user, "def "+name+"(")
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
