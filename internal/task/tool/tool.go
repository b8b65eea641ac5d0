// Package tool gives a model the tools of a record: those with fixed results, and
// those of an MCP server.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Set is the tools that a record offers. It is safe for concurrent use.
type Set struct {
	fixed  []*tool
	Server []string // the command of an MCP server, or nil
}

// A tool is one function, with fixed results or else a server's.
type tool struct {
	spec   chat.ToolSpec
	schema *schema
	cases  []fixedResult // nil for a server's

	readOnly bool // of a server's: it says that the tool changes nothing
}

// A fixedResult answers the calls whose arguments have the given values.
type fixedResult struct {
	when   Pattern
	result string
}

// Empty reports whether the record offers no tools.
func (s *Set) Empty() bool { return len(s.fixed) == 0 && s.Server == nil }

// What a forecast takes a server's descriptions and longest result to be, in bytes.
const (
	serverSpecs  = 8 << 10
	serverResult = 4 << 10
)

// Traits returns those that the tools decide.
func (s *Set) Traits() task.ToolTraits {
	t := task.ToolTraits{Offered: !s.Empty(), Server: s.Server != nil}
	if t.Server {
		t.SpecBytes, t.ResultBytes = serverSpecs, serverResult
	}
	for _, f := range s.fixed {
		t.SpecBytes += len(f.spec.Name) + len(f.spec.Description) + len(f.spec.Parameters)
		for _, c := range f.cases {
			t.ResultBytes = max(t.ResultBytes, len(c.result))
		}
	}
	return t
}

// Open returns the tools of one conversation, and starts the server if there is one.
// A tool of the record's stands in for the server's of the same name.
func (s *Set) Open(ctx context.Context, env task.Env) (*Session, error) {
	open := &Session{tools: s.fixed}
	if s.Server == nil {
		return open, nil
	}
	if !env.AllowCommands {
		return nil, errNotAllowed
	}
	var err error
	if open.server, err = startServer(ctx, s.Server); err != nil {
		return nil, err
	}
	open.tools = s.with(open.server.tools)
	return open, nil
}

var errNotAllowed = errors.New("an MCP server is a program on this machine; if you trust the data file, pass --allow-commands")

func (s *Set) with(served []*tool) List {
	all := List(slices.Clone(s.fixed))
	for _, t := range served {
		if all.find(t.spec.Name) == nil {
			all = append(all, t)
		}
	}
	return all
}

// List returns all the tools. It starts a server only if no record has had it asked before.
func (s *Set) List(ctx context.Context, env task.Env) (List, error) {
	if s.Server == nil {
		return s.fixed, nil
	}
	if !env.AllowCommands {
		return nil, errNotAllowed
	}
	served, err := servedTools(ctx, s.Server)
	return s.with(served), err
}

// Rejects reports whether a call could reach no tool, as far as the record tells.
func (s *Set) Rejects(call chat.ToolCall) bool {
	known := List(s.fixed)
	return (known.find(call.Name) != nil || s.Server == nil && !s.Empty()) && known.Rejection(call) != ""
}

// A List is the tools that a model is offered.
type List []*tool

// NewList returns the list of tools whose calls the caller answers itself.
func NewList(specs []chat.ToolSpec) (l List, err error) {
	for _, spec := range specs {
		t := &tool{spec: spec}
		if t.schema, err = compile(spec.Parameters); err != nil {
			return nil, fmt.Errorf("tool %s: %w", spec.Name, err)
		}
		l = append(l, t)
	}
	return l, nil
}

// Specs returns what the model is told of the tools.
func (l List) Specs() []chat.ToolSpec {
	specs := make([]chat.ToolSpec, len(l))
	for i, t := range l {
		specs[i] = t.spec
	}
	return specs
}

func (l List) find(name string) *tool {
	if i := slices.IndexFunc(l, func(t *tool) bool { return t.spec.Name == name }); i >= 0 {
		return l[i]
	}
	return nil
}

func (l List) names() string {
	names := make([]string, len(l))
	for i, t := range l {
		names[i] = t.spec.Name
	}
	return strings.Join(names, ", ")
}

// CouldCall returns an error if no right call has that name and those arguments.
func (l List) CouldCall(name string, with Pattern) error {
	t := l.find(name)
	if t == nil {
		return fmt.Errorf("there is no tool %q; the tools are %s", name, l.names())
	}
	return t.schema.hasKeys(with)
}

// Rejection is as [task.Tools.Rejection].
func (l List) Rejection(call chat.ToolCall) string {
	t := l.find(call.Name)
	if t == nil {
		return ErrorResult(fmt.Sprintf("there is no tool %q; the tools are %s", safetext.Line(call.Name, 100), l.names()))
	}
	if err := t.schema.validate(call.Arguments); err != nil {
		return ErrorResult(err.Error())
	}
	return ""
}

// ErrorResult words a failure as the model is shown it.
func ErrorResult(why string) string { return string(data.Encode(map[string]string{"error": why})) }

// A Session is the [task.Tools] of one conversation.
type Session struct {
	tools  List
	server *server // nil if there is none
}

func (s *Session) Specs() []chat.ToolSpec { return s.tools.Specs() }

func (s *Session) Rejection(call chat.ToolCall) string { return s.tools.Rejection(call) }

func (s *Session) HasSideEffects(name string) bool {
	t := s.tools.find(name)
	return t != nil && t.cases == nil && !t.readOnly
}

func (s *Session) Call(ctx context.Context, call chat.ToolCall) (string, error) {
	t := s.tools.find(call.Name)
	if t.cases == nil {
		return s.server.call(ctx, call.Name, json.RawMessage(orNoArguments(call.Arguments)))
	}
	for _, c := range t.cases {
		if c.when.Matches(call.Arguments) {
			return c.result, nil
		}
	}
	return ErrorResult("nothing was found for these arguments"), nil
}

func (s *Session) Close() {
	if s.server != nil {
		s.server.stop()
	}
}
