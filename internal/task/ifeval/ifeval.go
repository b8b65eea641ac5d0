// Package ifeval checks replies against the verifiable instructions of IFEval (Zhou et al.
// 2023), and against their variants in Multi-IF and MT-Eval. It aims at the verdicts of
// the benchmarks' own checkers, odd ones included, so that scores can be compared.
package ifeval

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// Grading counts the changes to this package's verdicts. A task that uses it adds
// this to its own revision.
const Grading = 0

// A Dialect is a benchmark's reading of IFEval's instructions.
type Dialect int

const (
	// Original is IFEval's own.
	Original Dialect = iota
	// MultiIF accepts more quotation marks, and counts Chinese, Japanese and Hindi by their own rules.
	MultiIF
)

// An Instruction is one rule for a reply. It is safe for concurrent use.
type Instruction struct {
	id   string
	test test
}

// A Result says whether a reply follows an instruction.
type Result struct {
	Passed bool
	Unsure bool   // Passed is only a guess, as for the words of Thai or the language of a few words
	Why    string // what was found, such as "3 bullets, not 4"; never empty if the reply fails or is in doubt
}

// A test checks a text that is not blank.
type test func(text string) Result

// A kind makes the test of one id from its arguments.
type kind func(*arguments) test

// Parse returns the instruction with one of IFEval's ids. kwargs is a JSON object, whose
// null values are ignored; it may be empty for an id that takes none.
func Parse(id string, kwargs json.RawMessage, d Dialect) (*Instruction, error) {
	if d == MultiIF {
		return parse(multiIFKinds(), id, kwargs)
	}
	return parse(originalKinds(), id, kwargs)
}

// ParseMTEval returns the instruction that a record of MT-Eval has in inst_name and inst_args.
func ParseMTEval(name string, args json.RawMessage) (*Instruction, error) {
	return parse(mtEvalKinds(), name, args)
}

func parse(known map[string]kind, id string, kwargs json.RawMessage) (*Instruction, error) {
	build, ok := known[id]
	if !ok {
		ids := slices.Sorted(maps.Keys(known))
		return nil, fmt.Errorf("unknown id %s; use one of %s", quote(id), strings.Join(ids, ", "))
	}
	args, err := newArguments(kwargs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	in := &Instruction{id: id, test: build(args)}
	if err := args.finish(); err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	return in, nil
}

// ID returns the id or name that the instruction was parsed from.
func (in *Instruction) ID() string { return in.id }

// Strict checks the reply as it is. A blank one fails.
func (in *Instruction) Strict(reply string) Result {
	if isBlank(reply) {
		return Result{Why: "the reply is blank"}
	}
	return in.test(reply)
}

// Loose also passes a reply that passes without its first line, its last line, its
// asterisks, or several of those.
func (in *Instruction) Loose(reply string) Result {
	best := in.Strict(reply)
	if best.Passed && !best.Unsure {
		return best
	}
	_, noFirst, _ := strings.Cut(reply, "\n")
	tried := []string{reply}
	for _, v := range []struct{ text, lacks string }{
		{reply, ""},
		{strings.TrimSpace(noFirst), "its first line"},
		{strings.TrimSpace(withoutLastLine(reply)), "its last line"},
		{strings.TrimSpace(withoutLastLine(noFirst)), "its first and last lines"},
	} {
		for _, text := range []string{v.text, strings.ReplaceAll(v.text, "*", "")} {
			if isBlank(text) || slices.Contains(tried, text) {
				continue
			}
			tried = append(tried, text)
			r, lacks := in.test(text), v.lacks
			if r.rank() <= best.rank() {
				continue
			}
			if text != v.text {
				lacks = strings.TrimPrefix(lacks+" and asterisks", " and ")
			}
			best = r
			best.Why = strings.TrimSuffix("without "+lacks+": "+r.Why, ": ")
			if best.Passed && !best.Unsure {
				return best
			}
		}
	}
	return best
}

// rank orders results from a sure failure to a sure pass.
func (r Result) rank() int {
	switch {
	case r.Passed && !r.Unsure:
		return 3
	case r.Passed:
		return 2
	case r.Unsure:
		return 1
	}
	return 0
}

func withoutLastLine(text string) string { return text[:max(0, strings.LastIndexByte(text, '\n'))] }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// require passes if ok, and otherwise fails for the given reason.
func require(ok bool, why string) Result {
	if ok {
		return Result{Passed: true}
	}
	return Result{Why: why}
}

func quote(text string) string { return `"` + safetext.Line(text, 60) + `"` }
