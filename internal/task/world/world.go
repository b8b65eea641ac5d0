// Package world is the task in which a model serves a customer with the tools of a
// small simulated system, and is graded by the state in which it leaves that.
package world

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/tool"
	"github.com/astray-eval/astray/internal/transcript"
)

// maxCalls is the limit on the tool calls of one turn.
const maxCalls = 25

// resultBytes is what a forecast takes the longest result to be.
const resultBytes = 600

// A state is one world at one moment. It is read from JSON, and then changes only by
// its functions, in a way that depends on nothing but their arguments.
type state interface {
	functions() []function
	// tally describes all that a customer would care about, without generated ids.
	tally() tally
}

var worlds = map[string]func() state{
	"bank":     func() state { return &bank{deeds: tally{}} },
	"calendar": func() state { return &calendar{} },
	"shop":     func() state { return &shop{deeds: tally{}} },
	"travel":   func() state { return &travel{deeds: tally{}} },
}

// fields are those of a record.
type fields struct {
	World     string          `json:"world"`
	System    string          `json:"system"`
	Prompt    string          `json:"prompt"`
	State     json.RawMessage `json:"state"`
	Offered   []string        `json:"offered_tools"` // all, if it is empty
	Reference []struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"reference_calls"`
}

type problem struct {
	task.Plain
	fields fields
	tools  tool.List
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	p := &problem{Plain: task.Plain{Rec: rec}}
	f := &p.fields
	switch err := rec.Decode(f); {
	case err != nil:
		return nil, err
	case worlds[f.World] == nil:
		return nil, rec.Errorf("world", "is %q; use one of %s", f.World, strings.Join(slices.Sorted(maps.Keys(worlds)), ", "))
	case strings.TrimSpace(f.Prompt) == "":
		return nil, rec.Errorf("prompt", "is missing or empty; give the whole request as one message")
	case data.IsBlank(f.State):
		return nil, rec.Errorf("state", "is missing or empty; give what the world holds at the start")
	case len(f.Reference) == 0:
		return nil, rec.Errorf("reference_calls", `is missing or empty; give the "name" and "arguments" of each right call`)
	}
	s, err := p.initialState()
	if err != nil {
		return nil, rec.Errorf("state", "%w", err)
	}
	if p.tools, err = offer(s.functions(), f.Offered); err != nil {
		return nil, rec.Errorf("offered_tools", "%w", err)
	}
	return p, nil
}

func (p *problem) initialState() (state, error) {
	s, decoder := worlds[p.fields.World](), json.NewDecoder(bytes.NewReader(p.fields.State))
	decoder.DisallowUnknownFields()
	return s, decoder.Decode(s)
}

// offer returns the named functions as tools, or all of them if none is named.
func offer(functions []function, names []string) (tool.List, error) {
	var all []string
	var specs []chat.ToolSpec
	for _, f := range functions {
		if all = append(all, f.name); len(names) == 0 || slices.Contains(names, f.name) {
			specs = append(specs, f.spec())
		}
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(all, ", "))
		}
	}
	return tool.NewList(specs)
}

func (p *problem) Traits() task.Traits {
	tools := task.ToolTraits{Offered: true, Checked: true, World: true, MaxCalls: maxCalls, ResultBytes: resultBytes}
	for _, spec := range p.tools.Specs() {
		tools.SpecBytes += len(spec.Name) + len(spec.Description) + len(spec.Parameters)
	}
	return task.Traits{PlayAll: true, ChecksOnly: true, Tools: tools}
}

func (p *problem) System() string { return p.fields.System }

func (p *problem) Full() string { return p.fields.Prompt }

func (*problem) Read(reply string) task.Reading {
	return task.Reading{Kind: task.Classify(reply), Sure: true}
}

func (*problem) Grade(context.Context, task.Env, string) (task.Verdict, error) {
	return task.Verdict{}, errors.New("a world is graded by its state, and has no answer")
}

// Check finds reference calls that fail, or that change nothing.
func (p *problem) Check(context.Context, task.Env) (warnings []string, err error) {
	_, err = p.gold()
	return nil, err
}

func (p *problem) Rejects(call chat.ToolCall) bool { return p.tools.Rejection(call) != "" }

func (p *problem) OpenTools(_ context.Context, _ task.Env, turns []transcript.Turn) (task.Tools, error) {
	s := p.open()
	for _, t := range turns {
		s.replay(t)
	}
	return s, nil
}
