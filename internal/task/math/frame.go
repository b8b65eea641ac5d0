package math

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/number"
)

// answerKey matches what opens a JSON field or a tag that holds the answer.
var answerKey = lazyre.New(`(?i)"(?:final[_ ]?)?answer"\s*:\s*|<(?:final_)?answer>`)

// answerField returns the text of the last answer field, if no number follows
// the object or tag. The object need not be valid: models break JSON with LaTeX.
func answerField(reply string) (field string, ok bool) {
	if !containsAny(reply, `nswer"`, `NSWER"`, "nswer>", "NSWER>") {
		return "", false
	}
	keys := answerKey().FindAllStringIndex(reply, -1)
	if keys == nil {
		return "", false
	}
	key := keys[len(keys)-1]
	rest := reply[key[1]:]
	if reply[key[0]] == '<' {
		field, rest, ok = strings.Cut(rest, "</")
	} else {
		field, ok = jsonValue(rest)
		rest = rest[closingBrace(rest):]
	}
	return field, ok && !strings.ContainsAny(rest, "0123456789")
}

// jsonValue returns the string, number or array with which s starts.
func jsonValue(s string) (string, bool) {
	switch {
	case strings.HasPrefix(s, `"`):
		text, _, closed := strings.Cut(strings.ReplaceAll(s[1:], `\"`, "'"), `"`)
		// Decoding would turn the \f of a bare \frac, or the \t of \times, into white space.
		if strings.Contains(text, `\\`) || strings.Contains(text, `\u`) {
			_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // else it stays as written
		}
		return text, closed
	case strings.HasPrefix(s, "["):
		text, _, closed := strings.Cut(s[1:], "]")
		return text, closed
	}
	text := s[:max(0, strings.IndexAny(s, "\"}\n"))]
	return strings.TrimRight(text, ", \r"), text != "" && s[0] != '{'
}

// addWhole adds a claim for a box or an announced answer whose numbers are
// all parts of something larger, so that no earlier number is taken for it.
func (w *walk) addWhole(claims []claim) {
	sentence := w.sentences[w.index]
	if len(claims) == 0 || w.mute || sentence.LeadIn {
		return
	}
	last, from := claims[len(claims)-1], w.opened
	frame, parts := announced, operand|midway
	if box := slices.IndexFunc(w.ts, func(t token) bool { return t.boxed }); box >= 0 {
		frame, parts, from = boxed, parts|ranged, box
	} else if w.stated {
		parts |= ranged
	} else if from == 0 || last.has(led) {
		return
	}
	if !last.has(frame) || slices.ContainsFunc(claims, func(c claim) bool { return c.has(frame) && !c.has(parts) }) {
		return
	}
	if w.whole.lastEquals > 0 {
		from = max(from, w.whole.lastEquals+1)
	}
	if from > last.end {
		return // it was cut off after an equals sign
	}
	c := last
	c.text = strings.TrimRight(w.text[w.ts[from].start:sentence.End], ` .$*`)
	inner := c.text[:closingBrace(c.text)]
	if frame == boxed {
		c.text = `\boxed{` + c.text
	}
	c.traits = c.traits&(boxed|announced|revised|imagined|conditional|aside) | asserted | declared | operand | opaque
	if e, ok := number.Evaluate(inner, 0); ok && e.End == len(inner) && !last.has(ranged) {
		c.text = inner
		c.quantity, c.traits = quantity{value: e.Value, end: c.end}, c.traits&^opaque|computed
	}
	for i := range claims {
		claims[i].mark(ruledOut, claims[i].has(frame))
	}
	w.claims = append(w.claims, c)
}

// closingBrace returns the offset of the first brace in s that closes none of its own, or else its length.
func closingBrace(s string) int {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(s)
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
