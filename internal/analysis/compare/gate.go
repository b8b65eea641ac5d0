package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
)

const (
	maxUnscored = 5  // the percentage of a side's conversations that may be errors or unfinished
	maxVoid     = 25 // the percentage that may be void, for a score to count as good
	maxNamed    = 10 // instructions or reasons in one message
	maxID       = 80 // characters of an instruction's id in a message
)

// An Outcome is the verdict of a check or a gate.
type Outcome string

// The outcomes. A gate that cannot tell must say so, and stops a change only if it is strict.
const (
	Passed    Outcome = "passed"
	Undecided Outcome = "undecided"
	Failed    Outcome = "failed"
)

// Failed reports whether o is [Failed].
func (o Outcome) Failed() bool { return o == Failed }

// A Gate is the worst outcome of its checks.
type Gate struct {
	MaxRegression float64 `json:"max_regression"`
	Strict        bool    `json:"strict"`
	Outcome       Outcome `json:"outcome"`
	Checks        []Check `json:"checks"`
}

// A Check is one thing that a gate demands of one model.
type Check struct {
	Model   string  `json:"model"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why"`

	// These are set in a check of one instruction.
	Task   string `json:"task,omitempty"`
	TaskID string `json:"task_id,omitempty"`
}

// newGate judges the comparisons together, and words their verdicts as it judged them.
func newGate(comparisons []*Comparison, maxRegression float64, strict bool) *Gate {
	g := &Gate{MaxRegression: maxRegression, Strict: strict, Outcome: Passed}
	tests := newTests(comparisons, maxRegression)
	for _, c := range comparisons {
		checks := []Check{unscored("BASE", c.Base), unscored("NEW", c.New), c.coverage()}
		for _, s := range c.series {
			checks = append(checks, tests.checks(s)...)
		}
		for _, check := range checks {
			check.Model = c.New.Model
			g.add(check)
		}
		for _, d := range c.Differences {
			d.Detectable = tests.detectable(d)
		}
		if c.mainSeries() != nil {
			c.Verdict = tests.verdict(c)
		}
	}
	return g
}

func (g *Gate) add(checks ...Check) {
	for _, check := range checks {
		g.Checks = append(g.Checks, check)
		if check.Outcome == Failed || g.Outcome == Passed {
			g.Outcome = check.Outcome
		}
	}
}

// Stops reports whether an outcome keeps a change out.
func (g *Gate) Stops(o Outcome) bool { return o == Failed || o == Undecided && g.Strict }

// unscored counts unfinished conversations with the errors: a run that was
// stopped early must not pass on the part that it played.
func unscored(side string, s Side) Check {
	check := Check{Name: side + " is scored", Outcome: Passed, Why: fmt.Sprintf("%s has %s.", s, s.Scored())}
	switch missing := s.Errors + s.Unfinished; {
	case s.ShortOf > 0:
		check.Outcome, check.Why = Failed, fmt.Sprintf("%s has %s, and stopped short of --precision %g; "+
			"the same run command goes on.", s, s.Scored(), s.ShortOf)
	case 100*missing > maxUnscored*s.Planned():
		check.Outcome, check.Why = Failed, fmt.Sprintf("%s has %s: %.1f%% of its conversations are errors or unfinished, "+
			"and the limit is %d%%.", s, s.Scored(), 100*float64(missing)/float64(s.Planned()), maxUnscored)
	}
	return check
}

// tooVoid says why the conversations' score cannot count as good, or returns "".
// An agent that stalls keeps its simulated user from ever ending.
func tooVoid(condition string, c report.Counts) string {
	if 100*c.Void <= maxVoid*c.Planned() {
		return ""
	}
	return fmt.Sprintf("In %s, %d of %d conversations are void, which is over %d%%; "+
		"read them to see whether the model stalls, or the user needs more max_turns or a better --user-model.",
		condition, c.Void, c.Planned(), maxVoid)
}

// Summary gives the outcome, and the first reasons for any but a pass.
func (g *Gate) Summary() string { return g.headline() + " " + Explain(g.reasons()) }

func (g *Gate) headline() string {
	switch {
	case g.Outcome == Passed:
		return fmt.Sprintf("The gate passed: no clear regression of more than %g points.", g.MaxRegression)
	case g.Outcome == Failed:
		return "The gate failed."
	case g.Strict:
		return "THE GATE COULD NOT TELL, which --strict counts as a failure."
	}
	return "THE GATE COULD NOT TELL, and may have let a regression through."
}

// reasons returns why the gate stops a change, or could not tell.
func (g *Gate) reasons() []string {
	return Reasons(g.Checks, func(o Outcome) bool { return o != Passed && o == g.Outcome || g.Stops(o) })
}

// Reasons returns the Why of each check whose outcome is wanted, after its model if
// the checks are of several.
func Reasons(checks []Check, want func(Outcome) bool) (reasons []string) {
	several := slices.ContainsFunc(checks, func(c Check) bool { return c.Model != checks[0].Model })
	for _, c := range checks {
		if several {
			c.Why = c.Model + ": " + c.Why
		}
		if want(c.Outcome) {
			reasons = append(reasons, c.Why)
		}
	}
	return slices.Compact(reasons) // both sides may be one run
}

// Explain puts the first reasons on a line each, and counts the rest.
func Explain(reasons []string) string {
	text := strings.Join(reasons[:min(len(reasons), maxNamed)], "\n")
	if rest := len(reasons) - maxNamed; rest > 0 {
		text += fmt.Sprintf("\nAnd %s.", number.Plural(rest, "more reason"))
	}
	return text
}
