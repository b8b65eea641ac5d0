package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// A Setting is the way in which the user reveals an instruction. Imported logs
// may bring settings that are not listed here.
type Setting string

// The settings that astray plays.
const (
	Full          Setting = "full"
	Concat        Setting = "concat"
	ShuffleConcat Setting = "shuffle-concat"
	Sharded       Setting = "sharded"
	Recap         Setting = "recap"
	Snowball      Setting = "snowball"
	Corrected     Setting = "corrected"
)

// Settings lists the settings in the order that reports show them.
var Settings = []Setting{Full, Concat, ShuffleConcat, Sharded, Recap, Snowball, Corrected}

// SingleTurn reports whether the user sends just one message.
func (s Setting) SingleTurn() bool { return s == Full || s == Concat || s == ShuffleConcat }

// The values of a [Condition] with no user model and no remedy.
const (
	ScriptedUser = "scripted"
	NoRemedy     = "none"
)

// A Condition is all that decides how an instruction is played and scored.
// Conversations under different conditions are never pooled.
//
// Its JSON is hashed, so a new field must be omitted when zero.
type Condition struct {
	Model       string   `json:"model"`
	Setting     Setting  `json:"setting"`
	Remedy      string   `json:"remedy"`
	Temperature *float64 `json:"temperature,omitempty"` // nil if unknown
	MaxTokens   int      `json:"max_tokens,omitempty"`
	Seed        int64    `json:"seed,omitempty"`
	Shards      int      `json:"shards,omitempty"` // groups that the shards are merged into; 0 for no merging

	User            string   `json:"user"` // a model, or ScriptedUser, as it is in any single-turn setting
	UserTemperature *float64 `json:"user_temperature,omitempty"`
	Judge           string   `json:"judge,omitempty"`
	JudgeAlways     bool     `json:"judge_always,omitempty"`

	// Fingerprints of what astray.yaml says of each model.
	ModelConfig string `json:"model_config,omitempty"`
	UserConfig  string `json:"user_config,omitempty"`
	JudgeConfig string `json:"judge_config,omitempty"`

	// Protocol is the version of the prompts that astray gives users, judges
	// and remedies. It is 0 in an imported condition.
	Protocol int  `json:"protocol,omitempty"`
	Imported bool `json:"imported,omitempty"`
}

// Hash identifies the condition.
func (c Condition) Hash() string { return Hash(c) }

// Control returns the condition that c is compared with in a single-turn
// setting: the same model, sampling and judge, with no user model or remedy.
func (c Condition) Control(s Setting) Condition {
	c.Setting, c.Remedy, c.Shards = s, NoRemedy, 0
	c.User, c.UserTemperature, c.UserConfig = ScriptedUser, nil, ""
	return c
}

// Hash identifies values by their JSON. They must have one.
func Hash(values ...any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(values); err != nil {
		panic(err)
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}
