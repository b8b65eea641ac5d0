package config

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// A lineError is a fault in the file's contents.
type lineError struct {
	line int // 0 for the whole file
	text string
}

func (e *lineError) Error() string { return e.text }

func errorAt(n *yaml.Node, format string, args ...any) error {
	return &lineError{n.Line, fmt.Sprintf(format, args...)}
}

func syntaxError(err error) error {
	if e, ok := errors.AsType[*yaml.LoadError](err); ok {
		return &lineError{e.Mark.Line, "not valid YAML: " + e.Message}
	}
	return &lineError{text: err.Error()}
}

// locate adds the file and line to a lineError.
func (f File) locate(err error) error {
	e, ok := errors.AsType[*lineError](err)
	switch {
	case !ok:
		return err
	case e.line == 0:
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return fmt.Errorf("%s:%d: %w", f.path, e.line, err)
}

func unknownKey(key *yaml.Node, known []string) error {
	name := safetext.Line(key.Value, 60)
	nearest, least := "", 0
	for _, k := range known {
		if d := distance(strings.ToLower(name), k); nearest == "" || d < least {
			nearest, least = k, d
		}
	}
	if least > len(name)/2 {
		return errorAt(key, "unknown key %q; the nearest known one is %q, and docs/config.md has them all", name, nearest)
	}
	return errorAt(key, "unknown key %q; did you mean %q?", name, nearest)
}

// distance counts the slips of the hand between a and b: letters added,
// dropped, changed or swapped.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
