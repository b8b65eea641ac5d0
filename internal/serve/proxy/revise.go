package proxy

import (
	"context"
	"errors"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
	"github.com/astray-eval/astray/remedy"
)

const noRemedy = "none"

func (p *proxy) checkRemedy(name string) error {
	_, err := remedy.ByName(name)
	if err == nil && p.Stateful && name != noRemedy {
		return errors.New("this proxy's model keeps the history itself, so it takes no remedy but none")
	}
	return err
}

// A revision is what a remedy makes of a request.
type revision struct {
	changed  bool
	messages []chat.Message // nil if they are as they were, or only a call could tell what they become
	restated string
	usage    chat.Usage // of the remedy's own calls
}

// revise has the remedy revise the request. Its own calls go to helper. If that
// is nil, none is made, and a remedy that needs one counts as making a change.
//
// The server has most of a stored conversation, so that is never revised.
func (x *exchange) revise(ctx context.Context, helper chat.Model) error {
	if x.remedy == noRemedy || x.request.Stored {
		return nil
	}
	wrap, err := remedy.ByName(x.remedy)
	if err != nil {
		return err
	}
	const forReply = "reply" // marks the call for the reply, since a remedy's own have no conversation
	req, rev := x.request.Request, &x.revision
	req.Conversation = forReply
	reply, err := wrap(chat.ModelFunc(func(ctx context.Context, call chat.Request) (chat.Reply, error) {
		switch {
		case call.Conversation != forReply && helper != nil:
			return helper.Complete(ctx, call)
		case call.Conversation != forReply:
			rev.changed = true
		case !slices.EqualFunc(call.Messages, req.Messages, api.Same):
			rev.changed, rev.messages = true, keepLastState(call.Messages, req.Messages)
		}
		return chat.Reply{}, nil
	})).Complete(ctx, req)
	rev.restated, rev.usage = reply.Restated, reply.Usage
	if !x.shadow {
		x.reply.Restated = rev.restated
	}
	return err
}

// keepLastState gives the last reply its state back, if that reply called tools. A
// remedy drops it where the user has added words to the results, but the model is
// still in the midst of that reply, and APIs require its reasoning.
func keepLastState(revised, original []chat.Message) []chat.Message {
	i, j := lastReply(revised), lastReply(original)
	if min(i, j) >= 0 && len(revised[i].ToolCalls) > 0 && api.Same(revised[i], original[j]) {
		revised = slices.Clone(revised)
		revised[i].State = original[j].State
	}
	return revised
}

func lastReply(messages []chat.Message) int {
	for i, m := range slices.Backward(messages) {
		if m.Role == chat.Assistant {
			return i
		}
	}
	return -1
}

// shown returns the messages that the model gets, and whether they are the remedy's.
func (x *exchange) shown() (_ []chat.Message, revised bool) {
	if x.shadow || x.revision.messages == nil {
		return x.request.Messages, false
	}
	return x.revision.messages, true
}
