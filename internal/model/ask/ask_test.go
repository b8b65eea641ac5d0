package ask

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
)

type verdict struct{ Pass *bool }

func hasVerdict(v verdict) error {
	if v.Pass == nil {
		return errors.New(`"pass" is missing`)
	}
	return nil
}

// saying returns a model that gives the replies in turn, and notes its requests.
func saying(asked *[]chat.Request, replies ...chat.Reply) chat.Model {
	return chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		*asked = append(*asked, req)
		return replies[len(*asked)-1], nil
	})
}

func TestJSONFindsTheObject(t *testing.T) {
	for _, text := range []string{
		`{"pass": true}`,
		"```json\n{\"pass\": true}\n```",
		`At first I thought {"pass": false}, but {braces} aside: {"pass": true}.`,
		`<think>{"pass": false}</think>{"pass": true}`,
		`{"reason": "it wrote <think>", "pass": true}`,
		`{"pass": true, "detail": {"pass": false}}`,
	} {
		var asked []chat.Request
		v, err := JSON(t.Context(), saying(&asked, chat.Reply{Text: text}), chat.Request{}, 1, hasVerdict)
		if err != nil || !*v.Pass {
			t.Errorf("%s: got %+v, %v", text, v, err)
		}
	}
}

func TestJSONAsksAgainWithTheReason(t *testing.T) {
	var asked []chat.Request
	model := saying(&asked, chat.Reply{Text: `{"pass": tr`, Finish: chat.CutOff}, chat.Reply{Text: `{"reason": "hard to say"}`})
	_, err := JSON(t.Context(), model, chat.Request{MaxTokens: 10}, 2, hasVerdict)
	if !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), `"pass" is missing`) {
		t.Errorf("got %v, want ErrUnusable with the last reason", err)
	}
	if again := asked[1]; again.MaxTokens <= 10 || !strings.Contains(again.Messages[1].Content, "no complete JSON object") {
		t.Errorf("the second request is %+v, want more tokens and the reason", again)
	}
}

func TestSplitReasoning(t *testing.T) {
	for _, c := range []struct{ reply, text, reasoning string }{
		{" 4 ", " 4 ", ""},
		{"<think>2+2</think>\n4", "4", "2+2"},
		{"2+2</think>4", "4", "2+2"},
		{"<THINKING>it is 4, so", "", "it is 4, so"},
	} {
		if text, reasoning := SplitReasoning(c.reply); text != c.text || reasoning != c.reasoning {
			t.Errorf("%q: got %q and %q, want %q and %q", c.reply, text, reasoning, c.text, c.reasoning)
		}
	}
}
