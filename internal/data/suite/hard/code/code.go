// Package code holds the hard suite's requests for a Python function.
//
// Each is solved twice: in Go, which gives the tests' outputs, and in Python, which
// is the reference solution and must pass them.
package code

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// Templates returns the requests as templates of a suite.
func Templates() []gen.Template { return dialog.Templates(requests()) }

func requests() []*dialog.Request {
	return []*dialog.Request{
		readings(), usernames(), shipping(), robot(), board(),
		sales(), settings(), countingGame(), amounts(), flights(),
	}
}

// An exercise is a request for a function whose arguments are a T.
type exercise[T any] struct {
	name    string
	goal    []string
	facts   []dialog.Fact
	remarks []string
	full    string // here and in goal, any run of white space is one space

	// plain solves the request that has no optional fact, and python any other.
	// Both start with "def NAME(".
	plain, python string

	// input draws an argument of the form that the goal describes, or several if T is a [tuple].
	input func(v dialog.Values, r *gen.Random) T
	// rule returns the function's result, or nil if the request might be thought to leave it open.
	rule func(v dialog.Values, input T) any
}

func (e exercise[T]) request() *dialog.Request {
	function, _, _ := strings.Cut(strings.TrimPrefix(e.python, "def "), "(")
	q := &dialog.Request{
		Name: e.name,
		Full: oneLine(e.full),
		Closing: []string{
			"That's everything, please give me the whole final function.",
			"No more rules after this one. Write out the complete function now.",
			"And that's all of it, so send the finished code in full.",
			"Nothing else to add, let's have the full final version.",
		},
		Remarks: slices.Concat(e.remarks, []string{
			"sorry for the bits and pieces, I'm on a train",
			"brb, getting coffee",
			"haven't written any python in about 6 years, so thanks for this",
		}),
		Answer: func(v dialog.Values) string { return "```python\n" + e.solution(v) + "```" },
	}
	for _, goal := range e.goal {
		q.Goal = append(q.Goal, oneLine(goal))
	}
	q.Facts = e.facts
	q.Fields = func(r *gen.Random, full string, v dialog.Values, mistakes []dialog.Values) gen.Object {
		tests := e.finalTests(r, v, mistakes)
		if tests == nil {
			return nil
		}
		return gen.Object{
			"prompt": oneLine(full), "metadata": gen.Object{"func_name": function},
			"public_test_cases": tests, "reference_solution": e.solution(v),
		}
	}
	q.SoFar = func(r *gen.Random, v dialog.Values) gen.Object {
		return gen.Object{"public_test_cases": e.testsSoFar(r, v), "reference_solution": e.solution(v)}
	}
	return q
}

// solution returns the Python, without the blank lines and stranded brackets that
// absent facts leave.
func (e exercise[T]) solution(v dialog.Values) string {
	if !slices.ContainsFunc(e.facts, func(f dialog.Fact) bool { return f.Optional && v.Has(f.Name) }) {
		return v.Fill(e.plain) + "\n"
	}
	var lines []string
	for line := range strings.SplitSeq(v.Fill(e.python), "\n") {
		switch text := strings.TrimSpace(line); {
		case text == "":
		case text[0] == ')' || text[0] == ']':
			lines[len(lines)-1] += text
		default:
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
