// Package actions is the task of calling functions from their schemas, after
// the Berkeley Function Calling Leaderboard.
package actions

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions/pycall"
)

const instructions = `You turn a user's request into calls of the functions described below.

Reply with nothing but the calls, as one list in Python syntax with every argument named:
[function_name(argument_name=value, ...), ...]
Include every call that the request needs. If no function fits, or a required value is missing, say so instead.

The functions, as JSON:
`

// A schema describes a value: a function's parameters, or one of them.
type schema struct {
	Type       any // a string, or in JSON Schema perhaps a list of them
	Items      *schema
	Properties map[string]*schema
	Required   []string
}

type problem struct {
	task.Plain
	system, request string
	functions       map[string]*schema
	undotted        map[string]string // each function's name, by that name with underscores for dots
	reference       []expectation
}

var (
	_ task.Merger     = (*problem)(nil)
	_ task.CallReader = (*problem)(nil)
)

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Question  [][]struct{ Content string }            `json:"fully_specified_question"`
		Reference []map[string]map[string]json.RawMessage `json:"reference_answer"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if len(f.Question) == 0 || len(f.Question[0]) == 0 || strings.TrimSpace(f.Question[0][0].Content) == "" {
		return nil, rec.Errorf("fully_specified_question", `want the request as [[{"content": "..."}]]`)
	}
	p := &problem{Plain: task.Plain{Rec: rec}, request: f.Question[0][0].Content}
	if err := p.loadFunctions(); err != nil {
		return nil, err
	}
	if err := p.loadReference(f.Reference); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *problem) loadFunctions() error {
	var parsed struct {
		Function []struct {
			Name       string
			Parameters schema
		}
	}
	if err := p.Rec.Decode(&parsed); err != nil {
		return err
	}
	if len(parsed.Function) == 0 {
		return p.Rec.Errorf("function", "want a list of function schemas")
	}
	p.functions, p.undotted = map[string]*schema{}, map[string]string{}
	for _, f := range parsed.Function {
		if f.Name == "" || pycall.NameLen(f.Name) != len(f.Name) {
			return p.Rec.Errorf("function", "%q cannot be called in Python syntax; use letters, digits, _ and dots", f.Name)
		}
		p.functions[f.Name] = &f.Parameters
		p.undotted[strings.ReplaceAll(f.Name, ".", "_")] = f.Name
	}

	var raw struct{ Function json.RawMessage }
	if err := p.Rec.Decode(&raw); err != nil {
		return err
	}
	system := bytes.NewBufferString(instructions)
	if err := json.Compact(system, raw.Function); err != nil {
		return p.Rec.Errorf("function", "%w", err)
	}
	p.system = system.String()
	return nil
}

func (p *problem) HasRightAnswer() bool { return true }

func (p *problem) Traits() task.Traits {
	return task.Traits{
		Answer:    "the function calls that the reply settles on, copied as written into one list: [f(a=1), g(b=2)]",
		Revisions: task.Revisions{Grading: 1},
	}
}

func (p *problem) System() string { return p.system }
func (p *problem) Full() string   { return p.request }

// Check writes out the reference's calls, then reads and grades them as a reply.
func (p *problem) Check(ctx context.Context, env task.Env) ([]string, error) {
	calls := make([]string, len(p.reference))
	for i, e := range p.reference {
		calls[i] = e.example().String()
	}
	v, err := p.Grade(ctx, env, list(calls))
	if err == nil && v.Score < 1 {
		err = p.Rec.Errorf("reference_answer", "fails its own grader: %s", v.Why)
	}
	return nil, err
}

func list(calls []string) string { return "[" + strings.Join(calls, ", ") + "]" }
