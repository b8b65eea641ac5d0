package sim

import (
	"math/rand/v2"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// The settings in which the user sends one message.
const (
	Full          transcript.Setting = "full"           // the original request
	Concat        transcript.Setting = "concat"         // all shards, as one list
	ShuffleConcat transcript.Setting = "shuffle-concat" // those after the first in random order
)

var fullSetting = Setting{
	Name: Full, SingleTurn: true,
	NewUser: scripted(func(s Setup) []transcript.Turn {
		return []transcript.Turn{{User: s.Problem.Full(), Shards: everyShard(s.Problem), Last: true}}
	}),
}

var concatSetting = Setting{
	Name: Concat, Baseline: Full, SingleTurn: true, UsesShards: true,
	NewUser: scripted(func(s Setup) []transcript.Turn { return s.concat(everyShard(s.Problem)) }),
}

var shuffleConcatSetting = Setting{
	Name: ShuffleConcat, Baseline: Full, SingleTurn: true, UsesShards: true,
	Needs: "list of shards that can be reordered",
	Fits:  func(p task.Problem) bool { return !p.Record().KeepOrder },
	NewUser: scripted(func(s Setup) []transcript.Turn {
		order := everyShard(s.Problem)
		rest := order[1:]
		random := rand.New(rand.NewPCG(uint64(s.seed("shuffle", 0)), 0))
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		return s.concat(order)
	}),
}

func (s Setup) concat(order []int) []transcript.Turn {
	return []transcript.Turn{{User: s.Problem.Concat(order), Shards: order, Last: true}}
}
