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
	"github.com/astray-eval/astray/internal/text/lazyre"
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

var (
	objectStart = lazyre.New(`\{\s*"|\{\s*\}`)
	denial      = lazyre.New(`(?i)\b(no|not|never|false|fail\w*|wrong|incorrect)\b|n['’]t\b`)
)

// decode fills v from the one JSON object in text. It refuses a text that might
// mean something else: one with a second or a broken object, or with a denial
// around it, as in `No. A pass would read {"pass": true}`.
func decode(text string, v any) error {
	at := objectStart().FindStringIndex(text)
	var object json.RawMessage
	if at == nil || json.NewDecoder(strings.NewReader(text[at[0]:])).Decode(&object) != nil {
		return errors.New("the reply holds no complete JSON object")
	}
	around := strings.ReplaceAll(text, string(object), " ") // it may be said twice
	switch {
	case objectStart().MatchString(around):
		return errors.New("the reply holds more than one JSON object")
	case denial().MatchString(around):
		return errors.New("the reply says more than its JSON object")
	}
	return json.Unmarshal(object, v)
}
