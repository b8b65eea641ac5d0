package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/facts"
	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

// Sharded is the setting in which the user reveals one shard a turn.
const Sharded transcript.Setting = "sharded"

var shardedSetting = Setting{
	Name: Sharded, Baseline: Full, UsesShards: true, MergesShards: true, ModelUser: true,
	NewUser: newShardedUser,
}

func newShardedUser(s Setup, m chat.Model) User {
	if m != nil && !Scripted(s.Problem) {
		return modelUser{Setup: s, model: m}
	}
	return scriptedUser{setup: s, script: func(s Setup) []transcript.Turn {
		return s.finishScript(turnsOf(s.Problem, s.groups()))
	}}
}

// PlaysAll reports whether every shard is sent, even after a right answer.
func (s Setup) PlaysAll() bool {
	return s.Condition.PlayAll || s.Problem.Record().PlayAll || s.Problem.Traits().PlayAll
}

// mustReach returns the shards that are sent even after a right answer: questions
// that are no part of the request, such as "Are you sure?".
func (s Setup) mustReach() (indexes []int) {
	var request facts.Set
	for i, shard := range s.Problem.Record().Shards {
		if i == 0 || !isQuestion(shard.Text) {
			continue
		}
		if request == nil {
			request = facts.In(s.Problem.Full())
		}
		shared := func(w prose.Word) bool { return prose.Stem(w.Text) != "" && request[strings.ToLower(w.Text)] }
		if !slices.ContainsFunc(prose.Words(shard.Text), shared) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func isQuestion(message string) bool {
	return strings.HasSuffix(strings.TrimSpace(message), "?") || strings.HasSuffix(strings.TrimSpace(message), "？")
}

// lastNeeded returns the index of the last turn that is sent even after a right answer.
func (s Setup) lastNeeded(turns []transcript.Turn) int {
	if s.PlaysAll() {
		return len(turns) - 1
	}
	needed := s.mustReach()
	for i, t := range slices.Backward(turns) {
		if slices.ContainsFunc(t.Shards, func(shard int) bool { return slices.Contains(needed, shard) }) {
			return i
		}
	}
	return 0
}

// groups returns the shards, by index, that each turn reveals.
func (s Setup) groups() [][]int { return group(s.Problem.Record().Shards, s.Condition.Shards) }

// group joins neighbouring shards into at most k groups of about one size; 0
// joins none. A shard that points back at a fixed reply always opens a group.
func group(shards []data.Shard, k int) [][]int {
	n := len(shards)
	k = min(cmp.Or(k, n), n)
	var groups [][]int
	for i, s := range shards {
		if i == 0 || i*k/n != (i-1)*k/n || s.Assistant != "" {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	return groups
}

// turnsOf returns a turn for each group of shards.
func turnsOf(p task.Problem, groups [][]int) []transcript.Turn {
	turns := make([]transcript.Turn, len(groups))
	for i, g := range groups {
		turns[i] = transcript.Turn{User: p.Turn(g), Shards: g}
	}
	return turns
}

// finishScript marks the last turn and those that cannot end the conversation,
// and fills in the record's fixed replies.
func (s Setup) finishScript(turns []transcript.Turn) []transcript.Turn {
	p, last := s.Problem, len(turns)-1
	needed := s.lastNeeded(turns)
	turns[last].Last = true
	for i := range last {
		turns[i].MustContinue = turns[i].MustContinue || i < needed
		if next := turns[i+1].Shards; len(next) > 0 {
			if fixed := p.Record().Shards[next[0]].Assistant; fixed != "" {
				turns[i].Steps = transcript.Replied(transcript.Reply{Text: fixed, Fixed: true})
			}
		}
	}
	return turns
}
