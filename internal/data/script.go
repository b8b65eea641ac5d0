package data

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Limits on the turns of one conversation.
const (
	MaxTurns        = 1000
	defaultMaxTurns = 20 // of a user with a goal
)

// A Script is the user's part of a conversation: fixed turns, or else a goal that
// a model pursues.
type Script struct {
	Turns []ScriptTurn

	Goal     string
	Persona  string // may be empty
	MaxTurns int
}

// A ScriptTurn is one fixed message of the user's.
type ScriptTurn struct {
	User   string
	Reply  string // a fixed reply, in place of the model's, or empty
	Checks string // a JSON list of checks on the model's reply, or empty
}

func (r *Record) parseScript(f fields) (err error) {
	s := &Script{MaxTurns: defaultMaxTurns}
	if s.Goal, err = f.text("goal"); err != nil {
		return r.Errorf("goal", "%w", err)
	}
	if s.Persona, err = f.text("persona"); err != nil {
		return r.Errorf("persona", "%w", err)
	}
	limit, err := f.text("max_turns")
	whole := true
	if limit != "" {
		s.MaxTurns, whole = wholeNumber(limit)
	}
	if err != nil || !whole || s.MaxTurns < 1 || s.MaxTurns > MaxTurns {
		return r.Errorf("max_turns", "want a whole number from 1 to the limit of %d", MaxTurns)
	}
	if s.Turns, err = parseTurns(f["turns"]); err != nil {
		return r.Errorf("turns", "%w", err)
	}
	switch s.Goal = strings.TrimSpace(s.Goal); {
	case s.Goal == "" && s.Turns == nil:
		return r.Errorf("turns", `missing; list the user's messages, or give a "goal" for --user-model to pursue`)
	case s.Goal != "" && s.Turns != nil:
		return r.Errorf("goal", `a script has fixed "turns" or a "goal"; keep one`)
	case s.Goal == "" && (s.Persona != "" || limit != ""):
		return r.Errorf("turns", `"persona" and "max_turns" go with a "goal", and fixed turns are sent as they are`)
	}
	r.Script = s
	return nil
}

func parseTurns(raw json.RawMessage) (turns []ScriptTurn, err error) {
	var list []json.RawMessage
	if raw != nil && json.Unmarshal(raw, &list) != nil {
		return nil, fmt.Errorf("found %s, want a list", Describe(raw))
	}
	if len(list) > MaxTurns {
		return nil, fmt.Errorf("has %d turns; the limit is %d", len(list), MaxTurns)
	}
	for i, raw := range list {
		t, err := parseTurn(raw)
		switch {
		case err != nil:
		case strings.TrimSpace(t.User) == "":
			err = errors.New("has no message; " + turnForm)
		case t.Reply != "" && t.Checks != "":
			err = errors.New(`its checks would read your own "reply", and not the model's; keep one of the two`)
		case t.Reply != "" && i == len(list)-1:
			err = errors.New(`the last reply must be the model's; remove "reply", or add a turn`)
		}
		if err != nil {
			return nil, fmt.Errorf("turn %d: %w", i+1, err)
		}
		turns = append(turns, t)
	}
	return turns, nil
}

// parseTurn reads a string or an object.
func parseTurn(raw json.RawMessage) (ScriptTurn, error) {
	if raw[0] != '{' {
		text, err := scalarText(raw)
		return ScriptTurn{User: text}, err
	}
	f, err := parseFields(raw)
	if err != nil {
		return ScriptTurn{}, err
	}
	user, userErr := f.text("user")
	reply, replyErr := f.text("reply")
	return ScriptTurn{User: user, Reply: reply, Checks: f.checks()}, cmp.Or(userErr, replyErr)
}

// checks returns the field "checks" as it is written, or "" if it holds nothing.
// The task says what is wrong with it.
func (f fields) checks() string {
	var list []json.RawMessage
	if raw := f["checks"]; string(raw) != `""` && (json.Unmarshal(raw, &list) != nil || len(list) > 0) {
		return string(raw)
	}
	return ""
}
