package sim

import (
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Corrected is the setting in which the user gives one shard wrongly, and puts
// it right in some later turn.
const Corrected transcript.Setting = "corrected"

var correctedSetting = Setting{
	Name: Corrected, Baseline: Full, UsesShards: true,
	Needs:   `shard with a "wrong" version`,
	Fits:    func(p task.Problem) bool { return len(withWrongVersion(p)) > 0 },
	NewUser: scripted(correctedScript),
}

// withWrongVersion returns the indexes of the shards that can be given wrongly.
func withWrongVersion(p task.Problem) []int {
	return slices.DeleteFunc(everyShard(p), func(i int) bool { return p.Record().Shards[i].Wrong == "" })
}

func correctedScript(s Setup) []transcript.Turn {
	p := s.Problem
	turns := turnsOf(p, group(p.Record().Shards, 0))
	candidates := withWrongVersion(p)
	wrong := candidates[int(s.seed("wrong", 0))%len(candidates)]
	at := wrong + 1 + int(s.seed("correction", 0))%(len(turns)-wrong)

	shard := p.Record().Shards[wrong]
	turns[wrong].User, turns[wrong].Wrong = shard.Wrong, true
	for i := range at {
		turns[i].MustContinue = true
	}
	return s.finishScript(slices.Insert(turns, at, transcript.Turn{
		User:       fmt.Sprintf("Sorry, I was wrong when I said \"%s\". It should be: %s", shard.Wrong, shard.Text),
		Correction: true,
	}))
}
