package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// A Setting names the way in which the user reveals an instruction. Package sim
// lists those that astray plays; imported logs may bring others.
type Setting string

// The values of a [Condition] with no user model and no remedy.
const (
	ScriptedUser = "scripted"
	NoRemedy     = "none"
)

// A Condition says how an instruction is played, and who judges the replies.
// Only the first identifies a conversation: see [Condition.Unjudged].
//
// Its JSON is hashed, so a new field must be omitted when zero.
type Condition struct {
	Model       string   `json:"model"`
	Setting     Setting  `json:"setting"`
	Remedy      string   `json:"remedy"`
	Temperature *float64 `json:"temperature,omitempty"` // nil if unknown
	MaxTokens   int      `json:"max_tokens,omitempty"`
	Seed        int64    `json:"seed,omitempty"`
	Shards      int      `json:"shards,omitempty"`   // groups that the shards are merged into; 0 for no merging
	PlayAll     bool     `json:"play_all,omitempty"` // a right answer never ends a conversation early

	User            string   `json:"user"` // a model, or ScriptedUser, as it is in any single-turn setting
	UserTemperature *float64 `json:"user_temperature,omitempty"`
	Persona         string   `json:"persona,omitempty"` // of a model user
	Judge           string   `json:"judge,omitempty"`   // or several: see [Condition.Judges]
	JudgeAlways     bool     `json:"judge_always,omitempty"`
	// JudgeAlias is a judge that is Model with other settings, which neither their
	// names nor their fingerprints show.
	JudgeAlias string `json:"judge_alias,omitempty"`

	// Fingerprints of what astray.yaml says of each model.
	ModelConfig string `json:"model_config,omitempty"`
	UserConfig  string `json:"user_config,omitempty"`
	JudgeConfig string `json:"judge_config,omitempty"`

	// These rise when astray changes the wording of the setting, of the remedy,
	// or of the model user's prompt.
	SettingVersion int `json:"protocol,omitempty"` // from 1; 0 in a log
	RemedyRevision int `json:"remedy_revision,omitempty"`
	UserRevision   int `json:"user_revision,omitempty"`

	Imported bool `json:"imported,omitempty"`
}

// Hash identifies the condition, with its judge.
func (c Condition) Hash() string { return Hash(c) }

// Unjudged returns the part of c that decides what the model is sent.
// Conversations that differ in it are never pooled.
func (c Condition) Unjudged() Condition { return c.WithJudgeOf(Scoring{}) }

// WithJudgeOf returns c with the scoring's judge in place of its own.
func (c Condition) WithJudgeOf(s Scoring) Condition {
	c.Judge, c.JudgeAlways, c.JudgeConfig, c.JudgeAlias = s.Judge, s.JudgeAlways, s.JudgeConfig, s.JudgeAlias
	return c
}

// Scoring returns the scoring by c's judge and the given versions of the scorers.
func (c Condition) Scoring(scorers string) Scoring {
	return Scoring{
		Scorers: scorers, Judge: c.Judge, JudgeAlways: c.JudgeAlways, JudgeConfig: c.JudgeConfig, JudgeAlias: c.JudgeAlias,
	}
}

// Hash identifies values by their JSON. They must have one.
func Hash(values ...any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(values); err != nil {
		panic(err)
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}

// HashBytes identifies text that is encoded already.
func HashBytes(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}
