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
	return Each(env, func(m chat.Model) (T, error) { return Ask(ctx, m, req, ask.Tries, check) })
}

// Ask is [ask.JSON] for a request whose last message has what is to be judged. That may
// hold a verdict on itself, or the end of one, which a judge then quotes or repeats.
// Such an answer is refused.
func Ask[T any](ctx context.Context, m chat.Model, req chat.Request, tries int, check func(T) error) (T, error) {
	var said string
	recorded := chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := m.Complete(ctx, req)
		said = reply.Text
		return reply, err
	})
	material := skeleton(req.Messages[len(req.Messages)-1].Content)
	var answer T
	_, err := ask.JSON(ctx, recorded, req, tries, func(object json.RawMessage) error {
		var v T
		if err := json.Unmarshal(object, &v); err != nil {
			return err
		}
		if err := check(v); err != nil {
			return err
		}
		if strings.Contains(material, skeleton(string(object))) {
			return errors.New("that is copied from the text which you are to judge; give your own verdict")
		}
		if at := strings.LastIndex(said, string(object)); at >= 0 && strings.Contains(said[at+len(object):], `":`) {
			return errors.New("the JSON object goes on after its end; escape the quotes in its strings")
		}
		answer = v
		return nil
	})
	return answer, err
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
