package wire

import (
	"context"
	"encoding/json"
)

type earlyKey struct{}

// WithEarlyState returns a context under which a client tells f a reply's State so
// far, or nil if it has none, just before it streams the first tool call. If the
// reply then reasons again, f is told anew, before the next call or at the end.
// A client that cannot know the State by then does not call f.
func WithEarlyState(ctx context.Context, f func(state json.RawMessage)) context.Context {
	return context.WithValue(ctx, earlyKey{}, f)
}

// FilterEarlyState returns a context under which only the states that pass are told.
func FilterEarlyState(ctx context.Context, passes func(state json.RawMessage) bool) context.Context {
	listener := EarlyStateOf(ctx).listener
	if listener == nil {
		return ctx
	}
	return WithEarlyState(ctx, func(state json.RawMessage) {
		if passes(state) {
			listener(state)
		}
	})
}

// An EarlyState is a client's side of [WithEarlyState], for one reply.
type EarlyState struct {
	listener func(json.RawMessage) // may be nil
	told     bool
	thoughts int
}

// EarlyStateOf returns the EarlyState for a call under ctx.
func EarlyStateOf(ctx context.Context) EarlyState {
	listener, _ := ctx.Value(earlyKey{}).(func(json.RawMessage))
	return EarlyState{listener: listener}
}

// Tell is called before each tool call is streamed, and at the end of a reply that
// has any. Thoughts measures, in any unit, the reasoning that the State holds so far.
func (e *EarlyState) Tell(thoughts int, state func() json.RawMessage) {
	if e.listener != nil && (!e.told || thoughts > e.thoughts) {
		e.told, e.thoughts = true, thoughts
		e.listener(state())
	}
}
