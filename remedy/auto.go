package remedy

import (
	"context"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// AutoOptions configures [Auto]. The zero value is ready to use.
type AutoOptions struct {
	Rewriter chat.Model // nil for the wrapped model itself
}

// Auto gathers the user's turns, word for word, into one request and leaves
// out the model's earlier guesses. It keeps any reply that the user points back
// at, marks corrections so that they win, and starts afresh when the user
// announces a new topic.
//
// Rules do all that. Only after a correction does Auto make a call of its own,
// at most one a turn, to have the withdrawn fact taken out; it uses the result
// only if the other facts survived. If that call fails, the model gets the
// plain conversation, as it does when the chat is long, is not in English or
// has several users. The rules may improve from one version to the next.
func Auto(opts AutoOptions) Remedy {
	return revising(func(ctx context.Context, next chat.Model, req chat.Request) (revision, error) {
		c := split(req.Messages)
		p, ok := newPlan(c.turns)
		if !ok {
			return revision{}, nil
		}
		gathered := p.gather(c.opening)
		if !p.needsRewrite() {
			return gathered, nil
		}
		text, usage, err := rewrite(ctx, orModel(opts.Rewriter, next), req, c.turns[p.topic:])
		if err != nil || text == "" {
			return revision{usage: usage}, ctx.Err()
		}
		if faithful(text, p.steps[p.topic:]) {
			gathered.messages[lastUser(gathered.messages)].Content = text
			gathered.restated = text
		}
		gathered.usage = usage
		return gathered, nil
	})
}

// gather builds the messages that the plan calls for: each run of turns whose
// replies are left out becomes one message.
func (p plan) gather(opening []chat.Message) revision {
	messages := slices.Clone(opening)
	var run []chat.Message
	var restated []string
	for i, s := range p.steps {
		old := i < p.topic
		if !old || s.pinned() || len(media(s.user)) > 0 {
			run = append(run, s.wording(len(run) > 0))
		} else {
			messages = append(messages, s.instructions()...)
			continue
		}
		if !old && !s.keepReply {
			messages = append(messages, s.instructions()...)
			continue
		}
		request := join(run, "\n")
		messages = append(append(messages, request), s.after...)
		if run = nil; !old {
			restated = append(restated, request.Content)
		}
	}
	if slices.EqualFunc(messages[len(opening):], p.original(), sameText) {
		return revision{}
	}
	return revision{messages: messages, restated: strings.Join(restated, "\n")}
}

// original returns the turns as they came.
func (p plan) original() []chat.Message {
	var messages []chat.Message
	for _, s := range p.steps {
		messages = append(append(messages, s.user), s.after...)
	}
	return messages
}

func sameText(a, b chat.Message) bool { return a.Role == b.Role && a.Content == b.Content }

// wording returns the user's message as part of a gathered request, which it
// opens unless it follows others.
func (s step) wording(follows bool) chat.Message {
	var before, after string
	switch {
	case follows && s.corrects:
		before = "- Correction (this wins over anything above that differs): "
	case follows:
		before = "- "
	}
	if s.picked != "" {
		after = " (That is: " + s.picked + ")"
	}
	if len(s.standing) > 0 {
		after += "\n- " + strings.Join(s.standing, "\n- ")
	}
	return surround(before, s.user, after)
}
