package world

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// A tally describes a state: how often each statement holds, or how many there are
// of what it names. So neither the order of deeds nor their division into calls shows.
type tally map[string]int

func (t tally) add(n int, format string, a ...any) {
	if n != 0 {
		t[fmt.Sprintf(format, a...)] += n
	}
}

// differences words the first few ways in which t is not what is wanted, or returns "".
func (t tally) differences(want tally) string {
	const most = 5
	both := maps.Clone(want)
	maps.Copy(both, t)
	var all []string
	for _, entry := range slices.Sorted(maps.Keys(both)) {
		switch got, want, entry := t[entry], want[entry], safetext.Line(entry, 200); {
		case got == want:
		case got == 0 && want == 1:
			all = append(all, "missing: "+entry)
		case got == 1 && want == 0:
			all = append(all, "unwanted: "+entry)
		default:
			all = append(all, fmt.Sprintf("%s: %d, want %d", entry, got, want))
		}
	}
	if more := len(all) - most; more > 0 {
		all = append(all[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(all, "; ")
}

// gold returns the state that the reference calls lead to.
func (p *problem) gold() (tally, error) {
	s := p.open()
	before := s.state.tally()
	for i, c := range p.fields.Reference {
		call := chat.ToolCall{Name: c.Name, Arguments: string(c.Arguments)}
		if rejection := s.Rejection(call); rejection != "" {
			return nil, p.Rec.Errorf("reference_calls", "call %d is rejected: %s", i+1, rejection)
		}
		if _, err := s.run(call); err != nil {
			return nil, p.Rec.Errorf("reference_calls", "call %d fails: %w", i+1, err)
		}
	}
	after := s.state.tally()
	if maps.Equal(before, after) {
		return nil, p.Rec.Errorf("reference_calls", "they change nothing, so a model that does nothing would pass")
	}
	return after, nil
}

// CheckTurn gives no score, since only the final state counts.
func (*problem) CheckTurn(context.Context, task.Env, []transcript.Turn) (*transcript.Score, error) {
	return nil, nil
}

// CheckEnd compares the state that the conversation's calls lead to with the gold.
func (p *problem) CheckEnd(
	_ context.Context, _ task.Env, turns []transcript.Turn, _ transcript.Ending,
) (*transcript.Score, error) {
	want, err := p.gold()
	if err != nil {
		return nil, err
	}
	s := p.open()
	var checks []transcript.Check
	history := []tally{s.state.tally()}
	for i, t := range turns {
		s.replay(t)
		history, checks = append(history, s.state.tally()), append(checks, task.OverLimit(t, i+1)...)
	}
	verdict := transcript.Check{Name: "final_state", Why: history[len(turns)].differences(want)}
	verdict.Passed = verdict.Why == ""
	if turn := spoiledIn(history, want); turn < p.finishedIn(turns) {
		verdict.Early = turn
	}
	cutOff := turns[len(turns)-1].Reply().Finish == chat.CutOff
	if verdict.Unsure = cutOff && !verdict.Passed && verdict.Early == 0; verdict.Unsure {
		verdict.Why += "; the reply was cut off by the token limit"
	}
	return task.AllOrNothing(append(checks, verdict)), nil
}

// spoiledIn returns the first turn that added something unwanted which then stayed to
// the end, or 0. The history has the state at the start, and after each turn.
func spoiledIn(history []tally, want tally) (first int) {
	for entry := range history[len(history)-1] {
		since := len(history)
		for since > 0 && history[since-1][entry] > want[entry] {
			since--
		}
		if since > 0 && since < len(history) && (first == 0 || since < first) {
			first = since
		}
	}
	return first
}

// finishedIn returns the turn, from 1, by which the user had said all. A recap comes later.
func (p *problem) finishedIn(turns []transcript.Turn) int {
	said := map[int]bool{}
	for i, t := range turns {
		for _, shard := range t.Shards {
			said[shard] = true
		}
		if len(said) > 0 && len(said) == len(p.Rec.Shards) {
			return i + 1
		}
	}
	return len(turns)
}
