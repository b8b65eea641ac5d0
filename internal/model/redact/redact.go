// Package redact keeps secrets out of what a model returns, even if its
// server echoes them.
package redact

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/sys/secret"
)

// Wrap returns next, with the secrets that its server is sent removed from its
// replies, streams and errors.
//
// To change a reply changes its score. So stand-ins that are no secret, and keys
// that the server is not sent and so cannot echo, are removed from errors alone.
func Wrap(next chat.Model, sent, unsent []string) chat.Model {
	inErrors, inReplies := newSets(sent, unsent)
	if len(inErrors) == 0 {
		return next
	}
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		s := stream{secrets: inReplies, next: req.Stream}
		if req.Stream != nil {
			req.Stream, ctx = s.write, wire.FilterEarlyState(ctx, s.allows)
		}
		reply, err := next.Complete(ctx, req)
		if err == nil {
			err = s.flush()
		}
		if err != nil {
			return chat.Reply{Usage: reply.Usage}, inErrors.error(err)
		}
		return inReplies.reply(reply), nil
	})
}

// A set removes its secrets from each thing that a model returns.
type set secret.Set

func newSets(sent, unsent []string) (inErrors, inReplies set) {
	return set(secret.NewSet(slices.Concat(sent, unsent))),
		set(secret.NewSet(slices.DeleteFunc(slices.Clone(sent), secret.IsStandIn)))
}

func (s set) text(text string) string { return secret.Set(s).Remove(text) }

func (s set) reply(r chat.Reply) chat.Reply {
	text, reasoning := s.text(r.Text), s.text(r.Reasoning)
	// State is of no use once it is changed, and may hold in pieces what the reply holds whole.
	if len(r.State) > 0 && (text != r.Text || reasoning != r.Reasoning || s.text(string(r.State)) != string(r.State)) {
		r.State = nil
	}
	r.Text, r.Reasoning, r.Finish = text, reasoning, chat.Finish(s.text(string(r.Finish)))
	r.Model, r.Refusal = s.text(r.Model), s.text(r.Refusal)
	s.fields(r.Extra)
	for i, c := range r.ToolCalls {
		r.ToolCalls[i] = s.call(c)
	}
	for i, u := range r.ToolsUsed {
		r.ToolsUsed[i] = chat.ToolUse{Name: s.text(u.Name), Arguments: s.text(u.Arguments), Result: s.text(u.Result)}
	}
	return r
}

func (s set) call(c chat.ToolCall) chat.ToolCall {
	s.fields(c.Extra)
	c.ID, c.Name, c.Arguments = s.text(c.ID), s.text(c.Name), s.text(c.Arguments)
	return c
}

func (s set) fields(f chat.Fields) {
	for key, value := range f {
		if clean := s.text(string(value)); s.text(key) != key || clean != string(value) && !json.Valid([]byte(clean)) {
			delete(f, key)
		} else if clean != string(value) {
			f[key] = json.RawMessage(clean)
		}
	}
}

// error returns err, or one like it whose whole chain is clean.
func (s set) error(err error) error {
	f := fault.As(err)
	if f == nil {
		if clean := s.text(err.Error()); clean != err.Error() && fault.Stops(err) {
			return &fault.Error{Class: fault.Fatal, Message: clean}
		} else if clean != err.Error() {
			return errors.New(clean)
		}
		return err
	}
	c := *f
	c.Body = []byte(s.text(string(f.Body)))
	for _, field := range []*string{&c.Type, &c.Code, &c.Param, &c.Message, &c.Advice} {
		*field = s.text(*field)
	}
	if f.Err != nil {
		c.Err = s.error(f.Err)
	}
	// A fault shortens its message, which could leave half a secret. So the
	// clean fault words itself anew, inside whatever was said around it.
	return &cleaned{s.text(strings.Replace(err.Error(), f.Error(), c.Error(), 1)), &c}
}

type cleaned struct {
	text  string
	fault *fault.Error
}

func (c *cleaned) Error() string { return c.text }
func (c *cleaned) Unwrap() error { return c.fault }
