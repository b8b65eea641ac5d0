// Package lic reads and writes the log format of the paper's authors: JSON
// Lines, one conversation a line.
package lic

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/transcript/format1"
)

// A record is one line of a log.
type record struct {
	ID          name   `json:"conv_id"`
	Type        string `json:"conv_type"`
	Task        string `json:"task"`
	TaskID      name   `json:"task_id"`
	Dataset     string `json:"dataset_fn"`
	Model       string `json:"assistant_model"`
	SystemModel string `json:"system_model"`
	UserModel   string `json:"user_model"`
	GitVersion  string `json:"git_version"`
	verdict
	Trace  []message `json:"trace"`
	Astray *extra    `json:"astray,omitempty"`
}

// noModel stands in a log for a user or judge that no model played.
const noModel = "NA"

// extra is what astray knows of a conversation and the format has no field for.
type extra struct {
	Condition transcript.Condition `json:"condition"`
	Data      []string             `json:"data"` // of each cell that holds it
	Scripted  bool                 `json:"scripted,omitempty"`
	Version   string               `json:"instruction,omitempty"` // tells apart two wordings of one task_id
	Group     string               `json:"group,omitempty"`
	Shards    int                  `json:"shards,omitempty"`

	// The conversation is in the form that every release reads. Its turns lack
	// what the trace holds.
	format1.Conversation
	More *more `json:"more,omitempty"`
}

// more is what that form has no field for: each turn's steps before its last,
// and the scores of other scorers than the answer's.
type more struct {
	Steps      map[int][]transcript.Step  `json:"steps,omitempty"` // by the index of the turn
	TurnScores map[int][]transcript.Score `json:"turn_scores,omitempty"`
	Scores     []transcript.Score         `json:"scores,omitempty"`
}

// A verdict has either field set, or both, or neither if nothing was graded.
type verdict struct {
	Correct *bool    `json:"is_correct"`
	Score   *float64 `json:"score"`
}

func verdictOf(score float64) verdict { return verdict{new(score >= 1), &score} }

func (v verdict) value() (float64, error) {
	switch {
	case v.Score != nil && (*v.Score < 0 || *v.Score > 1):
		return 0, errors.New("the score is not between 0 and 1")
	case v.Score != nil:
		return *v.Score, nil
	case v.Correct != nil && *v.Correct:
		return 1, nil
	}
	return 0, nil
}

type message struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"` // text, or an event if the role is "log"
	Cost    *float64        `json:"cost_usd,omitempty"`
}

// The types of event that astray understands.
const (
	shardRevealed = "shard_revealed"
	hintRevealed  = "hint_revealed" // its older name
	verification  = "system-verification"
	evaluation    = "answer-evaluation"
	completed     = "conversation-completed"
)

type revealEvent struct {
	Type    string `json:"type"`
	ShardID name   `json:"shard_id"`
	HintID  name   `json:"hint_id"`
}

type verificationEvent struct {
	Type     string `json:"type"`
	Response struct {
		Kind transcript.Kind `json:"response_type"`
	} `json:"response"`
}

type evaluationEvent struct {
	Type   string          `json:"type"`
	Answer json.RawMessage `json:"exact_answer"`
	verdict
	Return json.RawMessage `json:"evaluation_return"`
}

// A name is a JSON string, or the digits of a number that stands for one.
type name string

func (n *name) UnmarshalJSON(b []byte) error {
	if b[0] == '-' || '0' <= b[0] && b[0] <= '9' {
		*n = name(b)
		return nil
	}
	return json.Unmarshal(b, (*string)(n))
}

// taskName returns today's name of a logged task.
func taskName(logged string) string {
	switch logged {
	case "apis":
		return "actions"
	case "python":
		return "code"
	}
	return logged
}

// lazy is what the authors' newer logs call the setting sharded.
const lazy transcript.Setting = "lazy"

// fold makes an id equal to its form in some logs, which has "-" for "/".
func fold(id string) string { return strings.ReplaceAll(id, "/", "-") }

var (
	lazyID = lazyre.New(
		`^(?:[Ll]azy-?(GSM8K|BFCL|HumanEval|livecodebench|spider|totto|summary)|(livecodebench))([-/_])`)
	foldedID = lazyre.New(`^(sharded-(?:GSM8K|BFCL|HumanEval|livecodebench))-`)
)

// publishedID returns one of the paper's ids as its data set spells it:
// "sharded-GSM8K/856" for "sharded-GSM8K-856" or "LazyGSM8K/856". Any other id
// stays as it is.
func publishedID(id string) string {
	return foldedID().ReplaceAllString(lazyID().ReplaceAllString(id, "sharded-$1$2$3"), "$1/")
}

// An instructionKey is the same for every spelling of an instruction's id.
type instructionKey struct{ task, id, version string }

func keyOf(task, id, version string) instructionKey {
	return instructionKey{task, fold(publishedID(id)), version}
}

var temperatureSuffix = lazyre.New(`-(t|at|ut)(\d+(?:\.\d+)?)$`)

// parseType reads a conv_type, such as "sharded-at0.5-ut1.0". One that astray
// does not know becomes a setting of that name.
func parseType(logged string) transcript.Condition {
	c := transcript.Condition{Remedy: transcript.NoRemedy, User: transcript.ScriptedUser, Imported: true}
	for m := temperatureSuffix().FindStringSubmatch(logged); m != nil; m = temperatureSuffix().FindStringSubmatch(logged) {
		t, err := strconv.ParseFloat(m[2], 64)
		if err != nil {
			break
		}
		if logged = strings.TrimSuffix(logged, m[0]); m[1] == "ut" {
			c.UserTemperature = &t
		} else {
			c.Temperature = &t
		}
	}
	if c.Setting = transcript.Setting(logged); logged == "recap-concat" {
		c.Setting = sim.Recap
	}
	return c
}

// formatType returns a conv_type that other tools will not pool with that of
// another treatment. The paper's temperature, 1, needs no suffix.
func formatType(c transcript.Condition) string {
	text := string(c.Setting)
	if c.Setting == sim.Recap {
		text = "recap-concat"
	}
	if c.Remedy != transcript.NoRemedy {
		text += "-" + c.Remedy
	}
	if c.Shards > 0 {
		text += "-k" + strconv.Itoa(c.Shards)
	}
	if c.Persona != "" {
		text += "-p" + transcript.Hash(c.Persona)[:6]
	}
	usual := func(t *float64) bool { return t == nil || *t == 1 && !c.Imported }
	if usual(c.Temperature) && usual(c.UserTemperature) {
		return text
	}
	if sim.SettingOf(c.Setting).SingleTurn {
		return text + suffix("-t", c.Temperature)
	}
	return text + suffix("-at", c.Temperature) + suffix("-ut", c.UserTemperature)
}

// suffix writes a temperature as Python does.
func suffix(prefix string, t *float64) string {
	if t == nil {
		return ""
	}
	digits := strconv.FormatFloat(*t, 'f', -1, 64)
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return prefix + digits
}
