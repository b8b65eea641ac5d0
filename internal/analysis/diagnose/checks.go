package diagnose

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// hasChecks reports whether the play's instruction has checks on turns or on tool
// calls. Its turns need hold no answer, so the analyses of answers do not apply.
func (k *cellWithControls) hasChecks(ctx context.Context, p play) (bool, error) {
	if k.cell.Setting == sim.Script {
		return true, nil
	}
	if !report.MayHaveChecks(k.cell.Task) {
		return false, nil
	}
	c, err := k.st.Conversation(ctx, p.id)
	return err == nil && c.Checked() != nil, err
}

// failedCheck reports whether a failure is by such a check, and not by its answer alone.
func (k *cellWithControls) failedCheck(ctx context.Context, p play) (bool, error) {
	if !p.checked || k.cell.Setting == sim.Script || slices.ContainsFunc(p.turns, failsChecks) {
		return p.checked, nil
	}
	c, err := k.st.Conversation(ctx, p.id)
	if err != nil || c.Checked() == nil {
		return false, err
	}
	return slices.ContainsFunc(c.Checked().Checks, func(k transcript.Check) bool { return !k.Passed }), nil
}

func failsChecks(t transcript.TurnSummary) bool {
	passed, checked := report.Checks(t)
	return checked && !passed
}

func (p play) actedEarly() bool {
	return slices.ContainsFunc(p.turns, func(t transcript.TurnSummary) bool { return t.ActedEarly })
}

func (p play) looped() bool {
	return slices.ContainsFunc(p.turns, func(t transcript.TurnSummary) bool { return t.OverLimit })
}

func (p play) calledTools() bool {
	return slices.ContainsFunc(p.turns, func(t transcript.TurnSummary) bool { return t.CalledTools })
}
