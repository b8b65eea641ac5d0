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
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// A Remedy wraps a model. The result is as safe for concurrent use as next is.
type Remedy func(next chat.Model) chat.Model

var named = []struct {
	name     string
	remedy   Remedy
	revision int
}{
	{"none", func(next chat.Model) chat.Model { return next }, 0},
	{"hint", Hint(HintOptions{}), 0},
	{"remind", Remind(RemindOptions{}), 0},
	{"user-only", UserOnly(UserOnlyOptions{}), 0},
	{"restate", Restate(RestateOptions{}), 0},
	{"auto", Auto(AutoOptions{}), 1},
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

// Revision counts the changes to what the named remedy shows a model. Results
// of different revisions are not comparable. It is 0 for an unknown name.
func Revision(name string) int {
	for _, n := range named {
		if n.name == name {
			return n.revision
		}
	}
	return 0
}

// A substitute is what a remedy shows the model in place of the conversation.
// The zero substitute leaves the conversation as it is.
type substitute struct {
	messages []chat.Message
	restated string
	usage    chat.Usage     // of the calls made to arrive at it
	used     []chat.ToolUse // by an application, during those calls

	// stable says that every turn is changed alike, so that the model's state
	// was made under this very history.
	stable bool
}

// revising returns the remedy that applies revise to every request.
func revising(revise func(ctx context.Context, next chat.Model, req chat.Request) (substitute, error)) Remedy {
	return func(next chat.Model) chat.Model {
		return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
			rev, err := revise(ctx, next, req)
			if err != nil {
				return chat.Reply{Usage: rev.usage}, err
			}
			if rev.stable {
				req.Messages = rev.messages
			} else if rev.messages != nil {
				req.Messages = withoutState(rev.messages)
			}
			reply, err := next.Complete(ctx, req)
			reply.Usage = reply.Usage.Add(rev.usage)
			if err == nil && rev.restated != "" {
				reply.Restated = rev.restated
			}
			if err == nil && len(rev.used) > 0 {
				reply.ToolsUsed = slices.Concat(rev.used, reply.ToolsUsed)
			}
			return reply, err
		})
	}
}

// withoutState drops the model's state from the messages before the user's last.
// A provider may refuse state that was made under another history. The state of
// the turn under way stays, since that was made under this one.
func withoutState(messages []chat.Message) []chat.Message {
	messages = slices.Clone(messages)
	for i := range max(lastUser(messages), 0) {
		messages[i].State = nil
	}
	return messages
}

// byRule is [revising] for a remedy that makes no call of its own.
func byRule(revise func([]chat.Message) substitute) Remedy {
	return revising(func(_ context.Context, _ chat.Model, req chat.Request) (substitute, error) {
		return revise(req.Messages), nil
	})
}
