package diagnose

import (
	"context"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Cause is why a conversation failed, by rule.
type Cause string

// The causes.
const (
	ActedEarly    Cause = "acted_early"
	Looped        Cause = "looped"
	Spread        Cause = "spread"
	CutOff        Cause = "cut_off"
	FailsInFull   Cause = "fails_in_full"
	Reworded      Cause = "reworded"
	UserAtFault   Cause = "user_at_fault"
	FailedCheck   Cause = "failed_check"
	GaveUp        Cause = "gave_up"
	NeverAnswered Cause = "never_answered"
	Repeated      Cause = "repeated"
	Other         Cause = "other"
)

// Causes lists the causes in the order in which their rules are tried: first what
// the model was seen to do with its tools, then what would have failed any model,
// and then the model's own habits.
var Causes = []Cause{
	ActedEarly, Looped, Spread, CutOff, FailsInFull, Reworded, UserAtFault,
	FailedCheck, GaveUp, NeverAnswered, Repeated, Other,
}

var causeWords = map[Cause]string{
	ActedEarly:    "acted before it had the facts",
	Looped:        "ran into the limit on tool calls",
	FailedCheck:   "failed a check",
	Spread:        "right calls spread over several turns",
	CutOff:        "cut off by the token limit",
	FailsInFull:   "also fails in full",
	Reworded:      "lost by rewording (concat fails)",
	UserAtFault:   "simulated user at fault",
	GaveUp:        "gave up a right answer",
	NeverAnswered: "never answered",
	Repeated:      "repeated an earlier wrong answer",
	Other:         "other",
}

// Words returns the cause as a phrase.
func (c Cause) Words() string { return causeWords[c] }

// CauseIn returns the cause of one conversation of a model's cell, or "" unless it is a
// scored, multi-turn one that failed. For many conversations, use [Diagnosis.Causes].
func CauseIn(ctx context.Context, st *store.Store, c *store.Conversation, m *report.Model, cell *report.Cell) (Cause, error) {
	if c.State != transcript.Scored || c.Score >= 1 || !Covers(cell.Setting) {
		return "", nil
	}
	k := withControls(st, newProblemCache(st), m, cell)
	if k.instructions[c.Instruction] == nil {
		return "", nil // it was scored again meanwhile
	}
	p := play{id: c.ID, score: 100 * c.Score, turns: c.Summaries(), instructionScores: k.instructions[c.Instruction]}
	p.checked = c.Checked() != nil
	return k.cause(ctx, p)
}

// cause applies the rules to a failed conversation.
func (k *cellWithControls) cause(ctx context.Context, p play) (Cause, error) {
	spread, err := k.spread(ctx, p)
	failsInFull := mostDoAsBadly(p.full, p.score)
	switch {
	case err != nil:
		return "", err
	case p.actedEarly() && !failsInFull:
		return ActedEarly, nil
	case p.looped():
		return Looped, nil
	case spread:
		return Spread, nil
	case transcript.RestsOnCutOff(p.turns):
		return CutOff, nil
	case failsInFull:
		return FailsInFull, nil
	case p.full != nil && mostDoAsBadly(p.concat, p.score):
		return Reworded, nil
	case p.userErred(), p.shardUnsaid() && !p.byChecks():
		return UserAtFault, nil
	case p.byChecks():
		return FailedCheck, nil
	case p.gaveUp():
		return GaveUp, nil
	case p.firstAttempt() < 0:
		return NeverAnswered, nil
	case p.repeats():
		return Repeated, nil
	}
	return Other, nil
}

// nearly is the share of another score that is about as good, where there is
// partial credit.
const nearly = 0.8

// mostDoAsBadly reports whether over half of the runs failed too, and not by
// much less than score did.
func mostDoAsBadly(runs []float64, score float64) bool {
	var bad int
	for _, run := range runs {
		if run < 100 && nearly*run <= score {
			bad++
		}
	}
	return 2*bad > len(runs)
}

// spread reports whether the distinct parts of all the answers together are right,
// though no one answer was, and the last was not taken back.
func (k *cellWithControls) spread(ctx context.Context, p play) (bool, error) {
	if !p.varies() || p.gaveUp() || p.withdrew() {
		return false, nil
	}
	problem, err := k.problems.get(ctx, p.instruction.ID)
	merger, ok := problem.(task.Merger)
	if !ok {
		return false, err
	}
	c, err := k.st.Conversation(ctx, p.id)
	if err != nil {
		return false, err
	}
	var answers []string
	for _, t := range c.Counted() {
		if g := t.Grade(); g != nil && g.Kind == transcript.Attempt {
			answers = append(answers, g.Answer)
		}
	}
	if len(answers) < 2 {
		return false, nil
	}
	// A log may hold a last answer that is right alone, and was misjudged.
	alone, err := problem.Grade(ctx, task.Env{}, answers[len(answers)-1])
	if err != nil || alone.Score >= 1 {
		return false, err
	}
	together, err := problem.Grade(ctx, task.Env{}, merger.Merge(answers))
	return together.Score >= 1, err
}
