package audited

import (
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/mask"
)

// A masker gives an address or a number the same stand-in all through a
// conversation, so that a call still matches what the user said.
type masker struct{ mask.Masker }

// conversation masks all the text that a format writes. Formats write no quote of a
// finding, since one that begins or ends inside an address would not be masked.
func (m *masker) conversation(c *store.Logged) {
	m.text(&c.System)
	for i := range c.Tools {
		spec := &c.Tools[i]
		m.text(&spec.Description)
		spec.Parameters = json.RawMessage(m.masked(string(spec.Parameters)))
	}
	for i := range c.Turns {
		m.text(&c.Turns[i].User)
		for j := range c.Turns[i].Steps {
			step := &c.Turns[i].Steps[j]
			m.text(&step.Text)
			for k := range step.ToolCalls {
				m.text(&step.ToolCalls[k].Arguments)
			}
			for k := range step.Results {
				m.text(&step.Results[k])
			}
			for k := range step.ToolsUsed {
				m.text(&step.ToolsUsed[k].Arguments, &step.ToolsUsed[k].Result)
			}
		}
	}
	if c.Review != nil {
		for i := range c.Review.Requirements {
			m.text(&c.Review.Requirements[i].Text)
		}
	}
}

func (m *masker) text(texts ...*string) {
	for _, s := range texts {
		*s = m.masked(*s)
	}
}

// jsonScalar matches a string or a number, and the colon after it if it is a key.
var jsonScalar = lazyre.New(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*`)

// masked keeps a JSON object or list valid, and finds what its escapes hide.
func (m *masker) masked(s string) string {
	if !isJSON(s) {
		return m.Text(s)
	}
	label := "" // the last key, which tells a phone number from an order's
	return jsonScalar().ReplaceAllStringFunc(s, func(match string) string {
		scalar, isKey := strings.CutSuffix(match, ":")
		value := scalar
		_ = json.Unmarshal([]byte(scalar), &value) // a number stays as it is written
		masked := ""
		if isKey || isJSON(value) {
			masked = m.masked(value)
		} else {
			masked = strings.TrimPrefix(m.Text(label+value), label)
		}
		if isKey {
			if label = ""; masked == value {
				label = value + ": "
			}
		}
		if masked == value {
			return match
		}
		return task.Quote(masked) + match[len(scalar):]
	})
}

func isJSON(s string) bool {
	s = strings.TrimSpace(s)
	return (strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[")) && json.Valid([]byte(s))
}
