// Package remedy keeps a model on track when a request reaches it over several
// turns. Each remedy wraps a [chat.Model] and changes what that model is shown.
//
// A remedy sees only the request and keeps no state, so one wrapped model
// serves any number of conversations. None drops a system message, an image, a
// tool call or its result, and all but [Hint] leave a first turn untouched. The
// Usage of a reply counts every call that was made for it.
package remedy

import (
	"context"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// A Remedy wraps a model. The result is as safe for concurrent use as next is.
type Remedy func(next chat.Model) chat.Model

var named = []struct {
	name   string
	remedy Remedy
}{
	{"none", func(next chat.Model) chat.Model { return next }},
	{"hint", Hint(HintOptions{})},
	{"remind", Remind(RemindOptions{})},
	{"user-only", UserOnly(UserOnlyOptions{})},
	{"restate", Restate(RestateOptions{})},
	{"auto", Auto(AutoOptions{})},
}

// Names lists what [ByName] accepts. The first is "none", which changes nothing.
func Names() []string {
	names := make([]string, len(named))
	for i, n := range named {
		names[i] = n.name
	}
	return names
}

// ByName returns the remedy that the command line knows by name, with its
// default options.
func ByName(name string) (Remedy, error) {
	for _, n := range named {
		if n.name == name {
			return n.remedy, nil
		}
	}
	return nil, fmt.Errorf("unknown remedy %q: use one of %s", name, strings.Join(Names(), ", "))
}

// A revision is what a remedy shows the model in place of the conversation.
// The zero revision leaves the conversation as it is.
type revision struct {
	messages []chat.Message
	restated string
	usage    chat.Usage // of the calls made to arrive at it
}

// revising returns the remedy that applies revise to every request.
func revising(revise func(ctx context.Context, next chat.Model, req chat.Request) (revision, error)) Remedy {
	return func(next chat.Model) chat.Model {
		return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
			rev, err := revise(ctx, next, req)
			if err != nil {
				return chat.Reply{Usage: rev.usage}, err
			}
			if rev.messages != nil {
				req.Messages = rev.messages
			}
			reply, err := next.Complete(ctx, req)
			reply.Usage = reply.Usage.Add(rev.usage)
			if err == nil && rev.restated != "" {
				reply.Restated = rev.restated
			}
			return reply, err
		})
	}
}

// byRule is [revising] for a remedy that makes no call of its own.
func byRule(revise func([]chat.Message) revision) Remedy {
	return revising(func(_ context.Context, _ chat.Model, req chat.Request) (revision, error) {
		return revise(req.Messages), nil
	})
}
