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
		`Here it is, {braces} aside: {"pass": true}.`,
		`{"pass": true} So: {"pass": true}`,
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

func TestJSONTakesNoYesThatMayBeANo(t *testing.T) {
	for _, text := range []string{
		`{"pass": false} A pass would read {"pass": true}.`,
		`No. A pass would read {"pass": true}.`,
		`{"pass": true} On second thought: {"pass": fal`,
		`{"checks": [{"pass": true}, {"pass": fal`,
	} {
		var asked []chat.Request
		if v, err := JSON(t.Context(), saying(&asked, chat.Reply{Text: text}), chat.Request{}, 1, hasVerdict); !errors.Is(err, ErrUnusable) {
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
		{"[THINK]5?[/THINK]4", "4", "5?"},
		{"◁think▷5?◁/think▷4", "4", "5?"},
		{"<seed:think>5?</seed:think>4", "4", "5?"},
		{"<|channel|>analysis<|message|>5?<|end|><|start|>assistant<|channel|>final<|message|>4<|return|>", "4", "5?"},
		{"<|channel|>analysis<|message|>5, but", "", "5, but"},
		{"analysisIs it 5?assistantfinal4", "4", "Is it 5?"},
		{"<think>a ``` and the word \"</think>\"</think>`4`", "`4`", "a ``` and the word \"</think>\""},
		{"<think>so it is 4 </think> four", "four", "so it is 4"},
	} {
		if text, reasoning := SplitReasoning(c.reply); text != c.text || reasoning != c.reasoning {
			t.Errorf("%q: got %q and %q, want %q and %q", c.reply, text, reasoning, c.text, c.reasoning)
		}
	}
}

func TestAMarkerThatIsOnlyQuotedStays(t *testing.T) {
	for _, reply := range []string{
		`Use s.split("</think>") for that.`,
		"```xml\n<think>\n</think>\n```",
		"Strip `<think>…</think>` first.",
		"The <think> tag opens it, and it ends with </think>.",
		`{"stop": ["</think>", "<|im_end|>"]}`,
		"ChatML ends a turn with <|im_end|> and a line break.",
	} {
		if got := Said(reply); got != reply {
			t.Errorf("%q became %q", reply, got)
		}
	}
	if got := Said("It is 4.<|im_end|>\n<|im_start|>user\nAnd 5?"); got != "It is 4." {
		t.Errorf("a made-up turn stays in %q", got)
	}
}
