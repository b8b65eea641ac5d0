package lic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/transcript/format1"
)

// parse reads one line of a log.
func parse(line []byte) (*record, error) {
	if !utf8.Valid(line) {
		return nil, errors.New("a byte that is not UTF-8; save the file as UTF-8")
	}
	var r record
	err := json.Unmarshal(line, &r)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal(replaceNaN(line, "null"), &r)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return nil, fmt.Errorf("found a JSON %s, want an object with a conversation", wrong.Value)
		}
		return nil, fmt.Errorf("field %q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "verdict."), wrong.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	if r.Trace == nil {
		return nil, errors.New(`field "trace" is missing, so this is no conversation; instructions go after --data`)
	}
	for _, field := range [][2]string{{"conv_type", r.Type}, {"task", r.Task}, {"task_id", string(r.TaskID)}, {"assistant_model", r.Model}} {
		if strings.TrimSpace(field[1]) == "" {
			return nil, fmt.Errorf("field %q is missing or empty", field[0])
		}
	}
	if r.verdict == (verdict{}) && r.Astray == nil {
		if err := checkVerdict(line); err != nil {
			return nil, err
		}
	}
	if r.Task = taskName(r.Task); r.ID == "" {
		r.ID = name(transcript.Hash(r))
	}
	return &r, nil
}

// checkVerdict tells a null verdict, which means that no answer was attempted,
// from one that is absent or could not be computed.
func checkVerdict(line []byte) error {
	var v struct {
		Correct json.RawMessage `json:"is_correct"`
		Score   json.RawMessage `json:"score"`
	}
	if json.Unmarshal(replaceNaN(line, `"NaN"`), &v) != nil || string(v.Score) == `"NaN"` {
		return errors.New(`field "score" is not a number`)
	}
	if v.Correct == nil && v.Score == nil {
		return errors.New(`fields "is_correct" and "score" are both missing; null means that no answer was attempted`)
	}
	return nil
}

// replaceNaN replaces the numbers that Python writes and JSON lacks.
func replaceNaN(line []byte, with string) []byte {
	out := make([]byte, 0, len(line))
	quoted := false
scan:
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '"':
			quoted = !quoted
		case quoted && line[i] == '\\' && i+1 < len(line):
			out = append(out, line[i])
			i++
		case !quoted:
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(line[i:], []byte(word)) {
					out, i = append(out, with...), i+len(word)-1
					continue scan
				}
			}
		}
		out = append(out, line[i])
	}
	return out
}

// condition returns how the conversation was played.
func (r *record) condition() transcript.Condition {
	if r.Astray != nil {
		c := r.Astray.Condition
		c.Model, c.Imported = r.Model, true
		return c
	}
	c := parseType(r.Type)
	if c.Model = r.Model; !sim.SettingOf(c.Setting).SingleTurn {
		c.User, c.Judge = cmp.Or(helper(r.UserModel), c.User), helper(r.SystemModel)
	}
	return c
}

// helper returns the name of a user or judge model, which the authors' logs
// have both with "t-" and without.
func helper(logged string) string {
	if logged == noModel {
		return ""
	}
	return strings.TrimPrefix(logged, "t-")
}

// conversation returns the transcript, with the verdict that was logged. The
// instruction may be nil.
func (r *record) conversation(instruction *data.Record) (transcript.Conversation, error) {
	var t trace
	for i, m := range r.Trace {
		if err := t.add(m); err != nil {
			return transcript.Conversation{}, fmt.Errorf(`field "trace", message %d: %w`, i+1, err)
		}
	}
	score, err := r.value()
	if err != nil {
		return transcript.Conversation{}, fmt.Errorf(`field "score": %w`, err)
	}
	scoring := format1.ScoringOf(r.condition())
	c := format1.Conversation{Turns: t.turns, Spend: t.spend, State: transcript.Scored, Score: score}
	if r.Astray != nil {
		return r.Astray.restore(c, scoring)
	}
	if n := len(c.Turns); n > 0 && c.Turns[n-1].Reply == nil {
		c.Turns = c.Turns[:n-1] // the user had the last word
	}
	if len(c.Turns) == 0 {
		return transcript.Conversation{}, errors.New(`field "trace" has no reply of the assistant`)
	}
	t.placeShards(instruction, r.condition().Setting)
	for i := range c.Turns {
		turn := &c.Turns[i]
		if turn.Grade.Kind == "" {
			turn.Grade.Kind = task.Classify(turn.Reply.Text)
		}
		turn.Last = i == len(c.Turns)-1
		turn.MustContinue = turn.Grade.Score != nil && *turn.Grade.Score >= 1 && !turn.Last // the authors' loop often went on
	}
	graded := slices.ContainsFunc(c.Turns, func(t format1.Turn) bool { return t.Grade.Score != nil })
	if last := c.Turns[len(c.Turns)-1].Grade; !graded && score > 0 {
		last.Kind, last.Score = transcript.Attempt, &score
	}
	return c.Upgrade(scoring), nil
}

// restore completes a conversation that astray exported.
func (x *extra) restore(c format1.Conversation, scoring transcript.Scoring) (transcript.Conversation, error) {
	if len(x.Turns) != len(c.Turns) || len(x.Data) == 0 || x.Condition.Setting == "" || x.State < transcript.Unfinished || x.State > transcript.Failed {
		return transcript.Conversation{}, errors.New(`field "astray" does not fit the trace; remove it to import the trace alone`)
	}
	for i, logged := range c.Turns {
		t := x.Turns[i]
		t.System, t.User, t.Logs = logged.System, logged.User, logged.Logs
		if t.Reply != nil && logged.Reply != nil {
			t.Reply.Text = logged.Reply.Text
		}
		if t.Grade != nil && logged.Grade != nil {
			t.Grade.Answer, t.Grade.Score, t.Grade.Why = logged.Grade.Answer, logged.Grade.Score, cmp.Or(t.Grade.Why, logged.Grade.Why)
		}
		c.Turns[i] = t
	}
	c.Spend, c.State, c.Unsure, c.Error = x.Spend, x.State, x.Unsure, x.Error
	restored := c.Upgrade(scoring)
	if m := x.More; m != nil {
		restored.Scores = append(restored.Scores, m.Scores...)
		for i := range restored.Turns {
			t := &restored.Turns[i]
			t.Steps, t.Scores = append(m.Steps[i], t.Steps...), append(t.Scores, m.TurnScores[i]...)
			if slices.ContainsFunc(t.Steps, func(s transcript.Step) bool { return len(s.Results) > len(s.ToolCalls) }) {
				return restored, fmt.Errorf(`field "astray" has more results than tool calls in turn %d`, i+1)
			}
		}
	}
	return restored, nil
}

// A trace gathers messages into turns, of one reply and one grade each.
// Their Shards are ids until placeShards.
type trace struct {
	turns  []format1.Turn
	spend  transcript.Spend
	system string
	early  format1.Turn // takes the events before the first message of the user
}

func (t *trace) last() *format1.Turn {
	if len(t.turns) == 0 {
		return &t.early
	}
	return &t.turns[len(t.turns)-1]
}

func (t *trace) add(m message) error {
	if m.Role == "log" {
		pay(&t.spend.Judge, m.Cost)
		return t.addEvent(m)
	}
	turn := t.last()
	if m.Role != "user" && m.Role != "assistant" && (m.Role != "system" || len(t.turns) > 0) {
		turn.Logs = append(turn.Logs, data.Encode(m))
		return nil
	}
	var text string
	if len(m.Content) > 0 && json.Unmarshal(m.Content, &text) != nil {
		return errors.New("its content is not text")
	}
	switch {
	case m.Role == "system":
		t.system = join(t.system, text)
	case m.Role == "user":
		pay(&t.spend.User, m.Cost)
		if len(t.turns) == 0 {
			t.early.System = t.system
			t.turns = append(t.turns, t.early)
		} else if turn.Reply != nil {
			t.turns = append(t.turns, format1.Turn{})
		}
		t.last().User = join(t.last().User, text)
	case len(t.turns) == 0:
		return errors.New("the assistant speaks before the user")
	default:
		t.spend.Model = t.spend.Model.Add(call(m.Cost))
		if turn.Reply != nil { // a second reply to one message
			t.turns = append(t.turns, format1.Turn{})
			turn = t.last()
		}
		turn.Reply = new(transcript.Reply)
		turn.Reply.Text, turn.Reply.Reasoning = ask.SplitReasoning(text)
		turn.Grade = &format1.Grade{Sure: true}
	}
	return nil
}

func (t *trace) addEvent(m message) error {
	turn := t.last()
	var event revealEvent
	_ = json.Unmarshal(m.Content, &event) // what has no type is kept as it is
	switch {
	case event.Type == shardRevealed || event.Type == hintRevealed:
		if id, err := strconv.ParseFloat(string(cmp.Or(event.ShardID, event.HintID)), 64); err == nil && 0 <= id && id < math.MaxInt32 {
			turn.Shards = append(turn.Shards, int(id))
		}
	case event.Type == verification && turn.Grade != nil:
		var e verificationEvent
		if json.Unmarshal(m.Content, &e) == nil && turn.Grade.Score == nil {
			turn.Grade.Kind = e.Response.Kind
		}
	case event.Type == evaluation && turn.Grade != nil:
		var e evaluationEvent
		if err := json.Unmarshal(m.Content, &e); err != nil {
			return errors.New("its verdict is neither true, false, a number nor null")
		}
		score, err := e.value()
		if err != nil {
			return err
		}
		var result struct{ Error json.RawMessage }
		_ = json.Unmarshal(e.Return, &result) // the reason is optional
		*turn.Grade = format1.Grade{Kind: transcript.Attempt, Answer: plain(e.Answer), Sure: true, Score: &score, Why: plain(result.Error)}
	case event.Type != completed:
		turn.Logs = append(turn.Logs, data.Encode(m))
	}
	return nil
}

// placeShards turns the logged ids into indexes of the shards first revealed.
// The oldest logs name no shard for the first turn, and count the others from 1.
func (t *trace) placeShards(instruction *data.Record, setting transcript.Setting) {
	first, numbered := 0, len(t.turns[0].Shards) > 0
	if numbered {
		first = min(slices.Min(t.turns[0].Shards), 1)
	} else {
		t.turns[0].Shards = []int{0}
	}
	seen := make(map[int]bool)
	for i := range t.turns {
		ids := t.turns[i].Shards
		t.turns[i].Shards = nil
		for _, id := range ids {
			index := id - first
			if instruction != nil && numbered {
				index = slices.IndexFunc(instruction.Shards, func(s data.Shard) bool { return s.ID == id })
			}
			if index >= 0 && !seen[index] && (instruction == nil || index < len(instruction.Shards)) {
				t.turns[i].Shards, seen[index] = append(t.turns[i].Shards, index), true
			}
		}
	}
	if sim.SettingOf(setting).SingleTurn {
		t.turns[0].Shards = nil
		for i := 0; instruction != nil && i < len(instruction.Shards); i++ {
			t.turns[0].Shards = append(t.turns[0].Shards, i)
		}
	}
}

// call returns the usage of one call, whose cost may be unknown. The authors'
// code logs 0 for a model that it has no price for.
func call(cost *float64) chat.Usage {
	if cost == nil || *cost <= 0 {
		return chat.Usage{Calls: 1}
	}
	return chat.Usage{Calls: 1, Priced: 1, USD: *cost}
}

// pay counts a step as a call if it cost something.
func pay(u *chat.Usage, cost *float64) {
	if cost != nil && *cost > 0 {
		*u = u.Add(call(cost))
	}
}

func join(a, b string) string {
	if a == "" {
		return b
	}
	return a + "\n\n" + b
}

// plain returns a JSON string, a list of them, or else the JSON itself, as text.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var list []string
	if json.Unmarshal(value, &list) == nil {
		return strings.Join(list, "; ")
	}
	return string(value)
}
