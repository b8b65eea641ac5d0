package judge

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
)

// maxReason bounds the length of a judge's reason, as it is shown.
const maxReason = 500

// A Question is what a judge is asked.
type Question struct {
	System   string // how to judge, and how to answer
	Material string // what to judge, with all foreign text quoted
	Schema   string // of the answer
}

// poll puts a question to every judge, and returns their answers in order. An
// answer that check refuses is asked for again, and then is an error.
func poll[T any](ctx context.Context, env task.Env, q Question, check func(T) error) ([]T, error) {
	req := chat.Request{
		Messages:    []chat.Message{{Role: chat.System, Content: q.System}, {Role: chat.User, Content: q.Material}},
		Temperature: new(0.0),
		Schema:      json.RawMessage(q.Schema),
	}
	return Each(env, func(m chat.Model) (answer T, err error) {
		_, err = ask.JSON(ctx, m, req, ask.Tries, func(object json.RawMessage) error {
			answer = *new(T)
			if err := json.Unmarshal(object, &answer); err != nil {
				return err
			}
			if err := check(answer); err != nil {
				return err
			}
			// A reply may hold a verdict on itself, which a judge then quotes or repeats.
			if strings.Contains(skeleton(q.Material), skeleton(string(object))) {
				return errors.New("that verdict is copied from the material; give your own, with your own reason")
			}
			return nil
		})
		return answer, err
	})
}

var escapedSpace = strings.NewReplacer(`\n`, "", `\r`, "", `\t`, "")

// skeleton returns the letters, digits and braces of a text, which stay the same
// however JSON is spaced or quoted.
func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '{' || r == '}' {
			return unicode.ToLower(r)
		}
		return -1
	}, escapedSpace.Replace(text))
}
