package sim

import (
	"context"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// Snowball is the setting [Sharded], with all that the user has said repeated
// before each new turn.
const Snowball transcript.Setting = "snowball"

var snowballSetting = Setting{
	Name: Snowball, Baseline: Full, Improves: Sharded, UsesShards: true, MergesShards: true, ModelUser: true,
	Needs: "single request to repeat", Fits: asksOneThing,
	NewUser: func(s Setup, m chat.Model) User { return snowballUser{newShardedUser(s, m)} },
}

type snowballUser struct{ User }

func (u snowballUser) Speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	turn, why, err := u.User.Speak(ctx, turns)
	if err != nil || len(turns) == 0 {
		return turn, why, err
	}
	var b strings.Builder
	b.WriteString("So far I have told you:")
	for _, t := range turns {
		b.WriteString("\n- " + t.OwnWords())
	}
	turn.NewText, turn.User = turn.User, b.String()+"\n\nAnd now: "+turn.User
	return turn, why, nil
}
