package remedy

import (
	"context"

	"github.com/astray-eval/astray/chat"
)

// AutoOptions configures [Auto]. The zero value is ready to use.
type AutoOptions struct {
	Rewriter chat.Model // nil for the wrapped model itself
}

// Auto gathers the user's turns, word for word, into one request and leaves
// out the model's earlier guesses. It keeps any reply that the user points back
// at or reacts to, quotes a question that the user answers, applies or marks
// corrections, and starts afresh when the user announces a new topic.
//
// Rules do all that. Only after a correction that they cannot apply does Auto
// make a call of its own, at most one a turn, to have the withdrawn fact taken
// out; it uses the result only if the other facts survived. If that call fails,
// the model gets the plain conversation, as it does when the chat is long, is
// not in English or has several users. The rules may improve from one version
// to the next.
func Auto(opts AutoOptions) Remedy {
	return revising(func(ctx context.Context, next chat.Model, req chat.Request) (substitute, error) {
		c := split(req.Messages)
		p, ok := newPlan(c.turns)
		if !ok {
			return substitute{}, nil
		}
		gathered := p.gather(c.opening)
		if !p.needsRewrite() {
			return gathered, nil
		}
		text, usage, err := rewrite(ctx, orModel(opts.Rewriter, next), req, c.turns[p.topic:])
		if err != nil || text == "" {
			return substitute{usage: usage}, ctx.Err()
		}
		if faithful(text, p.steps[p.topic:]) {
			gathered.messages[lastUser(gathered.messages)].Content = text
			gathered.restated = text
		}
		gathered.usage = usage
		return gathered, nil
	})
}
