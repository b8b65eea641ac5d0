// Package ask gets a JSON object from a model that may need telling twice.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// Limits on one question to a user or judge model.
const (
	Tries     = 2    // calls for one usable reply
	MaxTokens = 2000 // of a reply, unless the run's limit is higher
)

// ErrUnusable marks a model that answered, but never as it was asked to.
var ErrUnusable = errors.New("no usable reply")

// JSON sends req and decodes the JSON object in the reply, fenced or not. A
// reply without one, or one that check refuses, goes back to the model with
// the reason; after tries calls in all, the error wraps [ErrUnusable].
func JSON[T any](ctx context.Context, m chat.Model, req chat.Request, tries int, check func(T) error) (T, error) {
	var zero T
	var fault error
	for range tries {
		reply, err := m.Complete(ctx, req)
		if err != nil {
			return zero, err
		}
		text := reply.Text
		if !json.Valid([]byte(text)) { // else a <think> tag is part of a value
			text, _ = SplitReasoning(text)
		}
		var v T
		if fault = decode(text, &v); fault == nil {
			fault = check(v)
		}
		if fault == nil {
			return v, nil
		}
		if reply.Finish == chat.CutOff {
			req.MaxTokens *= 4 // a reasoning model may not have come to its answer
		}
		req.Messages = append(slices.Clip(req.Messages),
			chat.Message{Role: chat.Assistant, Content: OrPlaceholder(text)},
			chat.Message{Role: chat.User, Content: fmt.Sprintf("That will not do: %v. Reply again, with the JSON object alone.", fault)})
	}
	return zero, fmt.Errorf("%w in %d tries: %w", ErrUnusable, tries, fault)
}

// decode fills v from the last outermost JSON object in text.
func decode(text string, v any) error {
	const maxStarts = 100 // bounds the work on a reply that is all braces
	var last json.RawMessage
	for range maxStarts {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&object) != nil {
			text = text[start+1:]
			continue
		}
		last, text = object, text[start+len(object):]
	}
	if last == nil {
		return errors.New("the reply holds no complete JSON object")
	}
	return json.Unmarshal(last, v)
}
