package ifeval

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	placeholder = lazyre.New(`\[.*?\]`)
	italic      = lazyre.New(`\*[^\n*]*\*`)
	bold        = lazyre.New(`\*\*[^\n*]*\*\*`)
	title       = lazyre.New(`<<.+>>`)
)

func placeholders(text string) int { return len(placeholder().FindAllStringIndex(text, -1)) }

func highlights(text string) (n int) {
	for _, span := range slices.Concat(italic().FindAllString(text, -1), bold().FindAllString(text, -1)) {
		if !isBlank(strings.Trim(span, "*")) {
			n++
		}
	}
	return n
}

func hasTitle(text string) Result {
	return require(slices.ContainsFunc(title().FindAllString(text, -1), func(t string) bool {
		return !isBlank(strings.TrimRight(strings.TrimLeft(t, "<"), ">"))
	}), "it has no <<title>>")
}

// bullets also counts a rule ("---") and a line that starts in italics, as the original does.
func bullets(text string) (n int) {
	continues := false // the line before was a lone asterisk, so this one is its text
	for line := range strings.Lines(text) {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		starred := !continues && len(line) > 1 && line[0] == '*' && line[1] != '*'
		if starred || strings.HasPrefix(line, "-") {
			n++
		}
		continues = starred && line[1] == '\n'
	}
	return n
}

func sectionCounter(splitter string) func(string) int {
	heading := lazyre.New(regexp.QuoteMeta(splitter) + space + `?\p{Nd}+`)
	return func(text string) int { return len(heading().FindAllStringIndex(text, -1)) }
}

// divide returns the trimmed pieces between dividers. The first and the last are
// dropped if blank; ok is false if another is.
func divide(text, divider string) (pieces []string, ok bool) {
	all := strings.Split(text, divider)
	for i, piece := range all {
		if !isBlank(piece) {
			pieces = append(pieces, strings.TrimSpace(piece))
		} else if i > 0 && i < len(all)-1 {
			return nil, false
		}
	}
	return pieces, true
}

func hasParagraphs(n int) test {
	return func(text string) Result {
		paragraphs, ok := divide(text, "***")
		if !ok {
			return Result{Why: "a paragraph between two *** is blank"}
		}
		return bound{exactly, n}.check(len(paragraphs), "paragraph")
	}
}

func hasTwoResponses(text string) Result {
	responses, ok := divide(text, "******")
	switch {
	case !ok:
		return Result{Why: "a response between two ****** is blank"}
	case len(responses) == 2 && responses[0] == responses[1]:
		return Result{Why: "the two responses are the same"}
	}
	return bound{exactly, 2}.check(len(responses), "response")
}

// paragraphStartsWith wants n paragraphs between empty lines. Blank ones do not count
// toward n, but do toward nth, which is from 1 to n.
func paragraphStartsWith(n, nth int, word string) test {
	return func(text string) Result {
		paragraphs := strings.Split(text, "\n\n")
		found := len(slices.DeleteFunc(slices.Clone(paragraphs), isBlank))
		if found != n {
			return bound{exactly, n}.check(found, "paragraph")
		}
		first := strings.TrimLeft(strings.TrimLeft(strings.TrimSpace(paragraphs[nth-1]), "'"), `"`)
		ends := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.,?!'"`, r) }
		if i := strings.IndexFunc(first, ends); i >= 0 {
			first = first[:i]
		}
		return require(strings.EqualFold(first, word), fmt.Sprintf("paragraph %d starts with %s", nth, quote(first)))
	}
}

func isJSON(text string) Result {
	text = strings.TrimSpace(text)
	for _, fence := range []string{"```json", "```Json", "```JSON", "```"} {
		text = strings.TrimPrefix(text, fence)
	}
	text = strings.TrimSpace(strings.TrimSuffix(text, "```"))
	// Python reads these three as values. "[]" is valid just where they are, in a string too.
	text = strings.NewReplacer("NaN", "[]", "-Infinity", "[]", "Infinity", "[]").Replace(text)
	return require(json.Valid([]byte(text)), "it is not JSON")
}

// isQuoted takes pairs of an opening and a closing mark.
func isQuoted(pairs ...string) test {
	return func(text string) Result {
		text = strings.TrimSpace(text)
		first, size := utf8.DecodeRuneInString(text)
		last, _ := utf8.DecodeLastRuneInString(text[size:])
		return require(slices.Contains(pairs, string(first)+string(last)), "it is not wrapped in double quotes")
	}
}

func startsWithEmoji(text string) Result {
	text = strings.TrimSpace(text)
	first, _ := utf8.DecodeRuneInString(text)
	return require(isEmoji(first), "it starts with "+quote(text))
}

// isEmoji reports whether r is Extended_Pictographic, a property for which Go has no table.
// Those are the symbols that a zero-width joiner binds to an emoji (UAX #29, rule GB11).
func isEmoji(r rune) bool {
	joined := "😀\u200d" + string(r)
	clusters := graphemes.FromString(joined)
	return !unicode.In(r, unicode.M, unicode.Cf) && clusters.Next() && clusters.Value() == joined
}
