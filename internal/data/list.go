package data

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// ListInCell returns the items of a list that is written as text, in JSON or as
// Python prints it. It reports false for any other text.
func ListInCell(cell string) (items []json.RawMessage, ok bool) {
	if !strings.HasPrefix(cell, "[") {
		return nil, false
	}
	text := []byte(cell)
	if !json.Valid(text) {
		text = pythonToJSON(cell)
	}
	if len(text) == 0 || TooDeep(text) || json.Unmarshal(text, &items) != nil {
		return nil, false
	}
	return items, true
}

var (
	pythonToken = lazyre.New(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None|[^\s\p{Zs}]`)
	pythonWords = map[string]string{"True": "true", "False": "false", "None": "null"}
)

// pythonToJSON rewrites a list as pandas saves it. NumPy leaves out the commas
// between items. The result may still be invalid, and is nil if a string is.
func pythonToJSON(text string) []byte {
	var out []byte
	for text != "" {
		span := pythonToken().FindStringIndex(text)
		if span == nil {
			break
		}
		token := text[span[0]:span[1]]
		text = text[span[1]:]
		isString := token[0] == '\'' || token[0] == '"'
		if n := len(out); n > 0 && (isString && out[n-1] == '"' || token == "{" && out[n-1] == '}') {
			out = append(out, ',')
		}
		switch {
		case isString:
			s, ok := pythonString(token)
			if !ok {
				return nil
			}
			out = append(out, Encode(s)...)
		case pythonWords[token] != "":
			out = append(out, pythonWords[token]...)
		default:
			out = append(out, token...)
		}
	}
	return out
}

// pythonString returns the text of a string literal.
func pythonString(literal string) (string, bool) {
	if len(literal) < 2 {
		return "", false
	}
	var b strings.Builder
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, literal[0])
		if err != nil {
			return "", false
		}
		b.WriteRune(r)
		rest = tail
	}
	return b.String(), true
}
