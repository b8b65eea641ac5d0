package custom

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// parseRated returns a check of the kind rating or checklist.
func parseRated(kind string, value json.RawMessage) (c check, err error) {
	parse := judge.ParseRating
	if kind == kindChecklist {
		parse = judge.ParseChecklist
	}
	if c.rated, err = parse(value); err != nil {
		return c, fmt.Errorf("%s: %w", kind, err)
	}
	c.kind, c.name = kind, kind+" "+safetext.Line(describe(value), 120)
	return c, nil
}

// needsJudge reports whether the check has no verdict without one.
func (c check) needsJudge() bool { return c.kind == kindRubric || c.rated != nil }

// countRated returns the number of ratings and checklists, each of which is a question of its own.
func countRated(checks []check) (n int) {
	for _, c := range checks {
		if c.rated != nil {
			n++
		}
	}
	return n
}

// applyRated fills in the results of the ratings and checklists.
func applyRated(ctx context.Context, env task.Env, checks []check, results []result, shown func() judge.Case) error {
	for i, c := range checks {
		if c.rated == nil {
			continue
		}
		o, err := c.rated.Apply(ctx, env, shown())
		if err != nil {
			return fmt.Errorf("check %s: %w", c.name, err)
		}
		results[i] = result{pass: o.Met, note: o.Why, unsure: o.Unsure}
	}
	return nil
}

// caseOf returns an answer as the judges see it. An early one is held to the whole
// request, as it is by every other check.
func (p *problem) caseOf(env task.Env, answer string) judge.Case {
	c := judge.Case{Reply: answer}
	if env.Conversation != nil {
		c.Conversation = env.Conversation()
	} else {
		c.Conversation = []chat.Message{{Role: chat.System, Content: p.system}, {Role: chat.User, Content: p.prompt}}
	}
	if !slices.ContainsFunc(c.Conversation, func(m chat.Message) bool { return m.Content == p.prompt }) {
		c.Facts = []string{"The user's whole request, to which the reply is held: " + task.Quote(p.prompt)}
	}
	return c
}
