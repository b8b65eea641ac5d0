package compare

import (
	"fmt"
	"slices"
	"strings"
)

// maxUnscored is the percentage of a side's conversations that may lack a score.
const maxUnscored = 5

// An Outcome is the verdict of a check or a gate.
type Outcome string

// The outcomes. A gate that cannot tell does not fail, but must say so.
const (
	Passed    Outcome = "passed"
	Undecided Outcome = "undecided"
	Failed    Outcome = "failed"
)

// A Gate is the worst outcome of its checks.
type Gate struct {
	MaxRegression float64 `json:"max_regression"`
	Outcome       Outcome `json:"outcome"`
	Checks        []Check `json:"checks"`
}

// A Check is one thing that a gate demands of one model.
type Check struct {
	Model   string  `json:"model"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why"`
}

func newGate(comparisons []*Comparison, maxRegression float64) *Gate {
	g := &Gate{MaxRegression: maxRegression, Outcome: Passed}
	for _, c := range comparisons {
		g.add(c, "BASE is scored", unscored(c.Base))
		g.add(c, "NEW is scored", unscored(c.New))
		for _, d := range c.Differences {
			if d.gated() {
				g.add(c, "performance in "+d.Condition, regression(d, maxRegression))
				g.add(c, "doubt in "+d.Condition, doubt(d))
			}
		}
		if !slices.ContainsFunc(c.Differences, (*Difference).gated) {
			g.add(c, "performance in sharded", Check{Outcome: Undecided, Why: "No instruction is scored in sharded on both sides."})
		}
	}
	return g
}

func (g *Gate) add(c *Comparison, name string, check Check) {
	check.Model, check.Name = c.New.Model, name
	g.Checks = append(g.Checks, check)
	if check.Outcome == Failed || g.Outcome == Passed {
		g.Outcome = check.Outcome
	}
}

// unscored counts unfinished conversations with the errors: a run that was
// stopped early must not pass on the part that it played.
func unscored(s Side) Check {
	if s.ShortOf > 0 {
		return Check{Outcome: Failed, Why: fmt.Sprintf("%s has %s, and stopped short of --precision %g; "+
			"the same run command goes on.", s, s.Scored(), s.ShortOf)}
	}
	if missing := s.Errors + s.Unfinished; 100*missing > maxUnscored*s.Planned() {
		return Check{Outcome: Failed, Why: fmt.Sprintf("%s has %s: %.1f%% of its conversations are errors or unfinished, and the limit is %d%%.",
			s, s.Scored(), 100*float64(missing)/float64(s.Planned()), maxUnscored)}
	}
	return Check{Outcome: Passed, Why: fmt.Sprintf("%s has %s.", s, s.Scored())}
}

func regression(d *Difference, limit float64) Check {
	switch {
	case !d.Points.Bounded():
		return Check{Outcome: Undecided, Why: d.finding()}
	case float64(d.Points.Value) < -limit && d.Points.High < 0:
		return Check{Outcome: Failed, Why: fmt.Sprintf("%s The limit is %g.", d.finding(), limit)}
	}
	return Check{Outcome: Passed, Why: d.finding() + " " + d.reach()}
}

// doubt fails a rise beyond chance: a change must not pass by making its replies
// harder to read.
func doubt(d *Difference) Check {
	if d.Doubt.Low > 0 {
		return Check{Outcome: Failed, Why: fmt.Sprintf("The share of conversations in doubt in %s rose by %s points; "+
			"--judge-model settles unsure verdicts, and a higher --max-tokens replies that were cut off.", d.Condition, d.Doubt.Text(1))}
	}
	return Check{Outcome: Passed, Why: fmt.Sprintf("The share of conversations in doubt in %s did not clearly rise.", d.Condition)}
}

// Summary gives the outcome, and the reasons for any but a pass.
func (g *Gate) Summary() string {
	lead := map[Outcome]string{
		Passed:    fmt.Sprintf("The gate passed: no clear regression of more than %g points.", g.MaxRegression),
		Undecided: "THE GATE COULD NOT TELL, and would have let any regression through.",
		Failed:    "The gate failed.",
	}
	several := slices.ContainsFunc(g.Checks, func(c Check) bool { return c.Model != g.Checks[0].Model })
	sentences := []string{lead[g.Outcome]}
	for _, c := range g.Checks {
		if c.Outcome == Passed || c.Outcome != g.Outcome {
			continue
		}
		if several {
			sentences = append(sentences, c.Model+":")
		}
		sentences = append(sentences, c.Why)
	}
	return strings.Join(sentences, " ")
}
