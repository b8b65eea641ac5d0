// Package lazyre compiles regular expressions on first use, so that commands
// that need none start quickly.
package lazyre

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression, or panics if it is invalid.
func New(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
