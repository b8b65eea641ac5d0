package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/tool"
	"github.com/astray-eval/astray/internal/transcript"
)

// Limits on the tool calls of one turn.
const (
	defaultMaxCalls = 25
	highestMaxCalls = 1000
)

// An agent is what custom records and scripts have in common: tools, and checks
// on each turn and on the whole conversation.
type agent struct {
	rec    *data.Record
	system string
	tools  *tool.Set

	always []check
	onTurn [][]check // by the index of the shard, or of the script's turn
	atEnd  []check

	traits task.Traits // as far as the above decide them
}

// newAgent reads the record's system prompt, tools, and checks on every reply.
func newAgent(rec *data.Record) (a *agent, err error) {
	var f struct {
		System string          `json:"system"`
		Always json.RawMessage `json:"always"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	a = &agent{rec: rec, system: f.System}
	if a.tools, err = tool.Parse(rec); err != nil {
		return nil, err
	}
	if a.always, err = a.parseList(f.Always, ""); err != nil {
		return nil, rec.Errorf("always", "%w", err)
	}
	return a, nil
}

// parseList reads checks on the reply to a message, which may offer the answers to choose from.
func (a *agent) parseList(raw json.RawMessage, message string) (checks []check, err error) {
	list, err := data.Objects(raw)
	if err != nil {
		return nil, fmt.Errorf(`%w of checks, such as [{"contains": "Friday"}]`, err)
	}
	if list, _, err = unwrapAll(list); err != nil {
		return nil, err
	}
	return (&problem{Plain: task.Plain{Rec: a.rec}, agent: a, prompt: message}).parseChecks(list)
}

// checks yields each check, with the field that holds it.
func (a *agent) checks() iter.Seq2[string, check] {
	turns := "shards"
	if a.rec.Script != nil {
		turns = "turns"
	}
	return func(yield func(string, check) bool) {
		fields := []string{"always", turns, "checks"}
		for i, list := range [][]check{a.always, slices.Concat(a.onTurn...), a.atEnd} {
			for _, c := range list {
				if !yield(fields[i], c) {
					return
				}
			}
		}
	}
}

// finish works out the traits, once all checks are read.
func (a *agent) finish() error {
	t := task.Traits{Tools: a.tools.Traits()}
	for _, c := range a.checks() {
		t.Tools.Checked = t.Tools.Checked || c.calls != nil
		t.GradeIsSlow = t.GradeIsSlow || c.kind == kindCommand
		t.ChecksByLLM = t.ChecksByLLM || c.kind == kindRubric
	}
	for _, list := range a.onTurn {
		t.MoreQuestions = max(t.MoreQuestions, countRated(list))
	}
	t.MoreQuestions += countRated(a.always) + countRated(a.atEnd)
	var f struct {
		Limit json.RawMessage `json:"max_tool_calls"`
	}
	if err := a.rec.Decode(&f); err != nil {
		return err
	}
	switch {
	case !data.IsBlank(f.Limit):
		n, err := strconv.Atoi(strings.TrimSuffix(strings.Trim(string(f.Limit), `"`), ".0"))
		if err != nil || n < 1 || n > highestMaxCalls {
			return a.rec.Errorf("max_tool_calls", "want a whole number from 1 to the limit of %d", highestMaxCalls)
		}
		t.Tools.MaxCalls = n
	case t.Tools.Offered || t.Tools.Checked:
		t.Tools.MaxCalls = defaultMaxCalls
	}
	a.traits = t
	return nil
}

func (a *agent) System() string { return a.system }

func (a *agent) Rejects(call chat.ToolCall) bool { return a.tools.Rejects(call) }

func (a *agent) OpenTools(ctx context.Context, env task.Env, _ []transcript.Turn) (task.Tools, error) {
	session, err := a.tools.Open(ctx, env)
	if err != nil {
		return nil, err
	}
	return session, nil
}

func (a *agent) Commands() (commands [][]string) {
	if a.tools.Server != nil {
		commands = append(commands, a.tools.Server)
	}
	for _, c := range a.checks() {
		if c.kind == kindCommand {
			commands = append(commands, c.command)
		}
	}
	return commands
}

// Check finds a missing judge or permission, a program that cannot work, and a
// check that names a tool or an argument that there is not.
func (a *agent) Check(ctx context.Context, env task.Env) (warnings []string, err error) {
	tools, err := a.tools.List(ctx, env)
	if err != nil {
		return nil, a.rec.Errorf("mcp", "%w", err)
	}
	for field, c := range a.checks() {
		if err := c.try(ctx, env, tools); err != nil {
			return nil, a.rec.Errorf(field, "check %s: %w", c.name, err)
		}
	}
	return nil, nil
}

// try finds what would keep the check from giving a right verdict. With no tools
// listed, its calls are those of an app's own.
func (c check) try(ctx context.Context, env task.Env, tools tool.List) error {
	switch err := c.permitted(env); {
	case err != nil:
		return err
	case c.kind == kindCommand:
		return tryCommand(ctx, c.command)
	case c.calls != nil && tools != nil:
		return tools.CouldCall(c.calls.name, c.calls.with)
	}
	return nil
}

func (c check) permitted(env task.Env) error {
	switch {
	case len(env.Judges) == 0 && c.needsJudge():
		return fmt.Errorf("a %s check needs a judge; name one with --judge-model", c.kind)
	case !env.AllowCommands && c.kind == kindCommand:
		return errors.New("a command check runs a program on this machine; if you trust the data file, pass --allow-commands")
	}
	return nil
}

func (p *problem) parseChecks(list []json.RawMessage) (checks []check, err error) {
	if len(list) > maxChecks {
		return nil, fmt.Errorf("has %d entries; the limit is %d", len(list), maxChecks)
	}
	for i, raw := range list {
		c, err := p.parseCheck(raw)
		if err != nil {
			return nil, fmt.Errorf("check %d: %w", i+1, err)
		}
		checks = append(checks, c)
	}
	return checks, nil
}
