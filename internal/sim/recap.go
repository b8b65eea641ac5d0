package sim

import (
	"context"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Recap is the setting [Sharded], with one more turn that restates every shard
// if the conversation would end unsolved.
const Recap transcript.Setting = "recap"

var recapSetting = Setting{
	Name: Recap, Baseline: Full, Improves: Sharded, Extends: Sharded,
	UsesShards: true, MergesShards: true, ModelUser: true,
	Needs: "single request to repeat", Fits: asksOneThing,
	NewUser: func(s Setup, m chat.Model) User { return recapUser{newShardedUser(s, m), s.Problem} },
}

type recapUser struct {
	sharded User
	problem task.Problem
}

func (u recapUser) allRevealed(turns []transcript.Turn) bool {
	return len(revealed(turns)) == len(u.problem.Record().Shards)
}

func (u recapUser) Ending(turns []transcript.Turn) transcript.Ending {
	why := u.sharded.Ending(turns)
	// An earlier right answer may stand, if the last reply made no attempt.
	if why == "" && !turns[len(turns)-1].MustContinue && u.allRevealed(turns) && *transcript.StandingAnswer(turns).Value >= 1 {
		return transcript.Solved
	}
	return why
}

func (u recapUser) Speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	if u.allRevealed(turns) {
		text := "Let me put it all together. " + u.problem.Concat(everyShard(u.problem))
		return transcript.Turn{User: text, Last: true}, "", nil
	}
	turn, why, err := u.sharded.Speak(ctx, turns)
	turn.Last = false
	return turn, why, err
}
