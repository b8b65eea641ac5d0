package sim

import (
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// Script is the setting in which scripts play, and nothing else.
const Script transcript.Setting = "script"

var scriptSetting = Setting{
	Name: Script, Scripts: true, ModelUser: true,
	NewUser: func(s Setup, m chat.Model) User {
		if s.HasGoal() {
			return goalUser{Setup: s, model: m}
		}
		return scriptedUser{setup: s, script: fixedTurns}
	},
}

func fixedTurns(s Setup) []transcript.Turn {
	script := s.Problem.Record().Script.Turns
	turns := make([]transcript.Turn, len(script))
	for i, t := range script {
		last := i == len(script)-1
		turns[i] = transcript.Turn{User: t.User, Last: last, MustContinue: !last}
		if t.Reply != "" {
			turns[i].Steps = transcript.Replied(transcript.Reply{Text: t.Reply, Fixed: true})
		}
	}
	return turns
}
