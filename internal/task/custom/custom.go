// Package custom holds the two tasks that users grade by checks of their own: custom,
// which is one request, and script, which is a whole conversation.
package custom

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/transcript"
)

// grading counts the changes to how this package, and those that it uses, read and grade.
const grading = 1 + math.Grading + ifeval.Grading

// maxChecks bounds the work of grading one reply.
const maxChecks = 1000

type problem struct {
	task.Plain
	*agent
	prompt       string
	checks       []check // on the answer's text; those on calls are the agent's, at the end
	allOrNothing bool    // the checks came in an "all"
	request      func() request
	echoPasses   func() bool // the user's own words have all that the checks want, and they want something
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Prompt string `json:"prompt"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	checks, _, err := rec.Checks()
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Prompt) == "" {
		return nil, rec.Errorf("prompt", "is missing or empty; give the whole request as one message")
	}
	p := &problem{Plain: task.Plain{Rec: rec}, prompt: f.Prompt}
	if p.agent, err = newAgent(rec); err != nil {
		return nil, err
	}
	p.request = sync.OnceValue(func() request { return newRequest(f.Prompt, rec.Shards) })
	p.echoPasses = sync.OnceValue(func() bool {
		said := newSample(userWords(f.Prompt, rec.Shards))
		return p.count(kindNotContains) < len(p.checks) && !slices.ContainsFunc(p.checks, func(c check) bool {
			return c.test != nil && c.kind != kindNotContains && !c.test(said).pass
		})
	})
	if checks, p.allOrNothing, err = unwrapAll(checks); err != nil {
		return nil, rec.Errorf("checks", "%w", err)
	}
	if len(checks) == 0 {
		return nil, rec.Errorf("checks", `is missing or empty; give at least one, such as [{"contains": "Friday"}], or an "answer" in its place`)
	}
	parsed, err := p.parseChecks(checks)
	if err != nil {
		return nil, rec.Errorf("checks", "%w", err)
	}
	for _, c := range parsed {
		if c.calls != nil {
			p.atEnd = append(p.atEnd, c)
		} else {
			p.checks = append(p.checks, c)
		}
	}
	if err := p.parseShardChecks(); err != nil {
		return nil, err
	}
	return p, p.finish()
}

func (p *problem) Full() string { return p.prompt }

func (p *problem) Traits() task.Traits {
	traits := p.traits
	traits.PlayAll, traits.ChecksOnly = true, p.checks == nil
	traits.Scripted = p.onTurn != nil // a shard's checks are written for its place in the order
	traits.GradeByLLM = slices.ContainsFunc(p.checks, check.needsJudge)
	traits.MoreQuestions += max(countRated(p.checks)+min(p.count(kindRubric), 1)-1, 0)
	traits.GradeIsSlow = traits.GradeIsSlow || p.count(kindCommand) > 0
	traits.Revisions.Grading = grading
	switch reader := p.soleAnswer(); {
	case traits.ChecksOnly:
	case reader != nil:
		traits.Answer = reader.wanted()
	case p.count(kindRubric) == 0: // else the call that grades a reply also tells whether it is an answer
		traits.Answer = "the whole reply, word for word"
	}
	return traits
}

// count returns the number of checks of one kind.
func (p *problem) count(kind string) (n int) {
	for _, c := range p.checks {
		if c.kind == kind {
			n++
		}
	}
	return n
}

// soleAnswer returns the reader of a problem whose only check is of the answer that
// a reply commits to, or nil. Such an answer is extracted; others are the whole reply.
func (p *problem) soleAnswer() answerReader {
	if len(p.checks) != 1 || p.checks[0].reader == nil {
		return nil
	}
	return p.checks[0].reader()
}

func (p *problem) Read(reply string) task.Reading {
	reader := p.soleAnswer()
	if reader == nil {
		return p.admit(reply, p.request().read(reply))
	}
	f := reader.read(reply)
	switch {
	case f.commits:
		return task.Reading{Kind: transcript.Attempt, Answer: f.answer, Sure: f.sure}
	case f.kind != "":
		return task.Reading{Kind: f.kind, Sure: f.sure}
	}
	form := p.request().read(reply)
	if form.Kind == transcript.Attempt && !f.anyText {
		return task.Reading{Kind: task.Classify(reply)} // it may name an option in words of its own
	}
	form.Sure = form.Sure && f.absent
	return form
}

// Grade scores the share of checks that the answer passes.
func (p *problem) Grade(ctx context.Context, env task.Env, answer string) (task.Verdict, error) {
	if err := p.permitted(env); err != nil {
		return task.Verdict{}, err
	}
	v, noAnswer, err := p.grade(ctx, env, answer)
	if err != nil || !noAnswer {
		return v, err
	}
	// Only the judge could tell that the reply is not what a rubric asks for.
	earlier, before, ok := p.earlierAnswer(env)
	unsure := v.Unsure
	if !ok {
		return task.Verdict{Why: "the reply gives no answer; " + v.Why, Unsure: unsure, OnlyOmits: true}, nil
	}
	env.Conversation = func() []chat.Message { return before }
	if v, noAnswer, err = p.grade(ctx, env, earlier); noAnswer {
		v.Score = 0
	}
	v.Why, v.OnlyOmits = "the reply gives no answer, so an earlier one stands; "+v.Why, v.Score < 1
	v.Unsure = v.Unsure || unsure
	return v, err
}

// grade also reports whether the reply fails a rubric and only asks or acknowledges.
func (p *problem) grade(ctx context.Context, env task.Env, answer string) (v task.Verdict, noAnswer bool, err error) {
	results, s := make([]result, len(p.checks)), newSample(answer)
	for i, c := range p.checks {
		switch c.kind {
		case kindRubric, kindRating, kindChecklist: // judged below, once nothing free can fail
		case kindCommand:
			results[i], err = runCommand(ctx, c.command, answer, commandTimeout)
		default:
			results[i] = c.test(s)
		}
		if err != nil {
			return v, false, fmt.Errorf("check %s: %w", c.name, err)
		}
	}
	remark, err := p.consult(ctx, env, answer, results)
	if err == nil {
		err = applyRated(ctx, env, p.checks, results, func() judge.Case { return p.caseOf(env, answer) })
	}
	if err != nil {
		return v, false, err
	}
	if v = p.verdict(results); v.Score == 1 {
		return v, false, nil
	}
	forbidden := false
	for i, r := range results {
		forbidden = forbidden || !r.pass && p.checks[i].kind == kindNotContains
	}
	switch judged := p.count(kindRubric) > 0 && !forbidden; {
	case judged && remark != nil:
		v.Unsure = v.Unsure || remark.Unsure
		return v, remark.Met, nil
	case judged && p.request().onlyAsks(answer):
		return v, true, nil
	}
	v.OnlyOmits = p.onlyOmits(env, answer, results)
	return v, false, nil
}

// verdict names each failed check, and each passed one that has a reason to give.
func (p *problem) verdict(results []result) task.Verdict {
	var why strings.Builder
	passed, unsure := 0, false
	for i, r := range results {
		unsure = unsure || r.unsure
		outcome := "failed"
		if r.pass {
			outcome = "passed"
			passed++
		}
		if r.note != "" {
			fmt.Fprintf(&why, "; %s %s (%s)", outcome, p.checks[i].name, r.note)
		} else if !r.pass {
			fmt.Fprintf(&why, "; %s %s", outcome, p.checks[i].name)
		}
	}
	score := float64(passed) / float64(len(results))
	if p.allOrNothing && score < 1 {
		score = 0
	}
	return task.Verdict{
		Score:  score,
		Why:    fmt.Sprintf("checks passed: %d of %d%s", passed, len(results), &why),
		Unsure: unsure,
	}
}

// Check finds a missing judge or permission, and a program that cannot work.
func (p *problem) Check(ctx context.Context, env task.Env) (warnings []string, err error) {
	if err := p.permitted(env); err != nil {
		return nil, p.Rec.Errorf("checks", "%w", err)
	}
	for i, c := range p.checks {
		if c.kind != kindCommand {
			continue
		}
		if err := tryCommand(ctx, c.command); err != nil {
			return nil, p.Rec.Errorf("checks", "check %d: %w", i+1, err)
		}
	}
	if _, err := p.agent.Check(ctx, env); err != nil {
		return nil, err
	}
	if p.Rec.IgnoresAnswer() {
		warnings = append(warnings, `"answer" is not checked where there are "checks"; add {"answer": …} to them`)
	}
	return warnings, nil
}

func (p *problem) permitted(env task.Env) error {
	for _, c := range p.checks {
		if err := c.permitted(env); err != nil {
			return err
		}
	}
	return nil
}
