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

// byChecks reports whether such checks gave the play its score. Those on a shard may
// apply in only some runs of an instruction.
func (p play) byChecks() bool {
	return p.checked || slices.ContainsFunc(p.turns, func(t transcript.TurnSummary) bool {
		_, checked := report.Checks(t)
		return checked
	})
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
