// Package code is the task of writing one Python function, graded by its tests.
package code

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

const system = `You are an experienced Python programmer. Write one Python function that does what the user wants. ` +
	`It should take its inputs as parameters and return its result, using only the standard library. ` +
	`Give the complete function, with any imports and helpers, in a python code block.`

type problem struct {
	task.Plain
	full      string
	name      string // of the function, which a sharded conversation never says
	given     string // the imports and helpers that the prompt has above the function
	public    []test
	private   json.RawMessage // decoded at each use, since it can be megabytes
	reference string
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Prompt    string          `json:"prompt"`
		Question  string          `json:"question_content"`
		Starter   string          `json:"starter_code"`
		Metadata  json.RawMessage `json:"metadata"`
		Public    json.RawMessage `json:"public_test_cases"`
		Private   json.RawMessage `json:"private_test_cases"`
		Reference string          `json:"reference_solution"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	p := &problem{Plain: task.Plain{Rec: rec}, private: f.Private, reference: f.Reference}
	if p.full = request(f.Prompt, f.Question, f.Starter); p.full == "" {
		return nil, rec.Errorf("prompt", `missing; a code record needs "prompt" or "question_content"`)
	}
	var metadata struct {
		Name string `json:"func_name"`
	}
	if json.Unmarshal(unquote(f.Metadata), &metadata) != nil || metadata.Name == "" {
		return nil, rec.Errorf("metadata.func_name", "missing; name the function that the tests call")
	}
	p.name = metadata.Name
	if above, _, found := strings.Cut(f.Prompt, "\ndef "+p.name+"("); found && startsAsCode().MatchString(above) {
		p.given = above
	}
	var err error
	if p.public, err = decodeTests(f.Public); err != nil {
		return nil, rec.Errorf("public_test_cases", "%w", err)
	}
	if len(p.public) == 0 {
		return nil, rec.Errorf("public_test_cases", "missing; with no test, any code would pass")
	}
	return p, nil
}

// request words the original instruction, or returns "" if there is none.
func request(prompt, question, starter string) string {
	fenced := func(code string) string { return "```python\n" + code + "\n```" }
	switch {
	case question != "" && starter != "":
		return question + "\n\nStart from this code:\n\n" + fenced(starter)
	case question != "":
		return question
	case startsAsCode().MatchString(prompt):
		return "Complete this Python function:\n\n" + fenced(prompt)
	case strings.TrimSpace(prompt) == "":
		return ""
	}
	return prompt
}

var startsAsCode = lazyre.New(`^\s*(def |class |import |from \S+ import |\w+ = )`)

func (p *problem) HasRightAnswer() bool { return true }

func (p *problem) Traits() task.Traits {
	return task.Traits{
		GradeIsSlow: true,
		Answer:      "the complete Python code of the solution, with its imports and helper functions",
		Revisions:   task.Revisions{Grading: 1},
	}
}

func (p *problem) System() string { return system }

func (p *problem) Full() string { return p.full }

func (p *problem) privateTests() ([]test, error) {
	tests, err := decodeTests(p.private)
	if err != nil {
		return nil, p.Rec.Errorf("private_test_cases", "%w", err)
	}
	return tests, nil
}

func (p *problem) Check(ctx context.Context, env task.Env) (warnings []string, err error) {
	if err := sandbox.Check(env.UnsafeCode); err != nil {
		return nil, &data.Error{Pos: p.Rec.Pos, ID: p.Rec.ID, Err: err}
	}
	if _, err := p.privateTests(); err != nil {
		return nil, err
	}
	if p.reference == "" {
		return nil, nil
	}
	verdict, err := p.run(ctx, env, []string{p.reference})
	if err != nil {
		return nil, fmt.Errorf("running the reference solution of %q: %w", p.Rec.ID, err)
	}
	if verdict.Score != 1 {
		return nil, p.Rec.Errorf("reference_solution", "fails its own tests: %s", verdict.Why)
	}
	return nil, nil
}
