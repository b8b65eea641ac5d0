package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// invalidJSON words a syntax error in text, with its likely cause.
func invalidJSON(text []byte, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok || syntax.Offset < 1 || syntax.Offset > int64(len(text)) {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	before, rest := bytes.TrimSpace(text[:syntax.Offset-1]), text[syntax.Offset-1:]
	starts := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return bytes.HasPrefix(rest, []byte(w)) })
	}
	hint := ""
	switch {
	case starts("NaN", "Infinity"):
		hint = "; JSON has no NaN or Infinity, so write null or leave the key out"
	case starts("//", "/*", "#"):
		hint = "; JSON has no comments, so remove them or use YAML"
	case starts("'", "“", "”", "True", "False", "None"):
		hint = `; JSON needs straight double quotes, and true, false and null in lower case`
	case starts("]", "}") && bytes.HasSuffix(before, []byte(",")):
		hint = "; remove the comma before it"
	}
	return fmt.Errorf("invalid JSON: %w%s", err, hint)
}

// yamlHint names an invisible character that may have broken YAML at or just before a line.
func yamlHint(text []byte, line int) string {
	n := 0
	for l := range bytes.Lines(text) {
		switch n++; {
		case n < line-1 || n > line:
		case bytes.HasPrefix(bytes.TrimLeft(l, " "), []byte("\t")):
			return "; indent with spaces, not tabs"
		case bytes.Contains(l, []byte(":\u00a0")), bytes.HasPrefix(bytes.TrimLeft(l, " -"), []byte("\u00a0")):
			return fmt.Sprintf("; replace the no-break space in line %d with a plain one", n)
		}
	}
	return ""
}
