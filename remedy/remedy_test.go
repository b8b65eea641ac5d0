package remedy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/remedy"
)

// A recorder is a model that gives its replies in order, then "done".
type recorder struct {
	replies []chat.Reply
	errs    []error
	calls   []chat.Request
}

func (r *recorder) Complete(_ context.Context, req chat.Request) (reply chat.Reply, err error) {
	n := len(r.calls)
	r.calls = append(r.calls, req)
	reply.Text = "done"
	if n < len(r.replies) {
		reply = r.replies[n]
	}
	if n < len(r.errs) {
		err = r.errs[n]
	}
	reply.Usage = chat.Usage{Calls: 1, OutputTokens: 10}
	return reply, err
}

// shown returns the messages of the last call.
func (r *recorder) shown() []chat.Message { return r.calls[len(r.calls)-1].Messages }

// dialogue makes messages of the user and the assistant in turn.
func dialogue(texts ...string) []chat.Message {
	messages := make([]chat.Message, len(texts))
	for i, text := range texts {
		messages[i] = chat.Message{Role: []chat.Role{chat.User, chat.Assistant}[i%2], Content: text}
	}
	return messages
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func apply(t fataler, name string, model chat.Model, messages []chat.Message) chat.Reply {
	t.Helper()
	r, err := remedy.ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := r(model).Complete(context.Background(), chat.Request{Messages: messages})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantMessages(t *testing.T, got, want []chat.Message) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the model was shown (-want +got):\n%s", diff)
	}
}

var fence = dialogue("What will the paint cost?", "I guess $50.", "The fence takes 3 tins.", "Then $75.", "A tin costs $18.")

func TestUnknownNameListsTheKnown(t *testing.T) {
	if _, err := remedy.ByName("cure"); err == nil || !strings.Contains(err.Error(), "none, hint, remind, user-only, restate, auto") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyHintTouchesAFirstTurn(t *testing.T) {
	first := []chat.Message{
		{Role: chat.System, Content: "Be brief."},
		{Role: chat.Assistant, Content: "How can I help?"},
		{Role: chat.User, Content: "Here is a text."},
		{Role: chat.User, Content: "Actually, what is the weather?"},
		{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "weather"}}},
		{Role: chat.Tool, ToolCallID: "1", Content: "rain"},
	}
	for _, name := range remedy.Names() {
		model := new(recorder)
		reply := apply(t, name, model, first)
		if same := cmp.Equal(first, model.shown()); same == (name == "hint") || len(model.calls) != 1 || reply.Restated != "" {
			t.Errorf("%s: %d calls, restated %q, shown %+v", name, len(model.calls), reply.Restated, model.shown())
		}
	}
}

func TestSimpleRemedies(t *testing.T) {
	system := func(text string) []chat.Message { return []chat.Message{{Role: chat.System, Content: text}} }
	hint := remedy.Hint(remedy.HintOptions{Text: "Ask."})
	for name, tc := range map[string]struct {
		remedy   remedy.Remedy
		in, want []chat.Message
	}{
		"hint":                     {hint, fence, append(system("Ask."), fence...)},
		"hint joins system prompt": {hint, append(system("Be brief."), fence...), append(system("Be brief.\n\nAsk."), fence...)},
		"user-only": {remedy.UserOnly(remedy.UserOnlyOptions{Placeholder: "…"}), fence,
			dialogue("What will the paint cost?", "…", "The fence takes 3 tins.", "…", "A tin costs $18.")},
		"remind": {remedy.Remind(remedy.RemindOptions{Intro: "So far:"}), fence, append(fence[:4:4],
			dialogue("So far:\n- What will the paint cost?\n- The fence takes 3 tins.\n\nAnd now:\nA tin costs $18.")...)},
	} {
		t.Run(name, func(t *testing.T) {
			model := new(recorder)
			if _, err := tc.remedy(model).Complete(t.Context(), chat.Request{Messages: tc.in}); err != nil {
				t.Fatal(err)
			}
			wantMessages(t, model.shown(), tc.want)
		})
	}
}

func TestRestate(t *testing.T) {
	model := &recorder{replies: []chat.Reply{{Text: "<think>hm</think> Price 3 tins at $18."}}}
	reply, err := remedy.Restate(remedy.RestateOptions{})(model).Complete(t.Context(), chat.Request{
		Messages: fence, Tools: []chat.ToolSpec{{Name: "f"}}, Schema: json.RawMessage(`{}`), Conversation: "c", MaxTokens: 5,
		Extra: chat.Fields{"stop": json.RawMessage(`"."`)}, Stream: func(chat.Delta) error { return nil },
	})
	if err != nil || reply.Restated != "Price 3 tins at $18." || reply.Usage != (chat.Usage{Calls: 2, OutputTokens: 20}) {
		t.Fatalf("got %+v, %v", reply, err)
	}
	wantMessages(t, model.shown(), dialogue("Price 3 tins at $18."))
	rewrite, answer := model.calls[0], model.calls[1]
	if rewrite.Stream != nil || rewrite.Tools != nil || rewrite.Schema != nil || rewrite.Extra != nil || rewrite.Conversation != "" || rewrite.MaxTokens <= 5 {
		t.Errorf("the rewriting call took on the answer's settings: %+v", rewrite)
	}
	if answer.Stream == nil || answer.Tools == nil || answer.Schema == nil || answer.Extra == nil || answer.MaxTokens != 5 {
		t.Errorf("the answering call lost settings: %+v", answer)
	}
	if seen := fmt.Sprint(rewrite.Messages); strings.Contains(seen, "$75") || !strings.Contains(seen, "3 tins") {
		t.Errorf("the rewriter must see the user's turns alone: %s", seen)
	}
}

func TestAnotherModelCanRewrite(t *testing.T) {
	rewriter, model := &recorder{replies: []chat.Reply{{Text: "All in one."}}}, new(recorder)
	if _, err := remedy.Restate(remedy.RestateOptions{Rewriter: rewriter})(model).Complete(t.Context(), chat.Request{Messages: fence}); err != nil || len(model.calls) != 1 {
		t.Fatalf("%d calls, %v", len(model.calls), err)
	}
	wantMessages(t, model.shown(), dialogue("All in one."))
}

func TestUnusableRewriteLeavesThePlainConversation(t *testing.T) {
	for _, bad := range []chat.Reply{
		{Text: " "}, {Text: "<think>so"}, {Text: "What will", Finish: chat.CutOff}, {Text: "No.", Finish: chat.Refused},
	} {
		model := &recorder{replies: []chat.Reply{bad}}
		if reply := apply(t, "restate", model, fence); reply.Usage.Calls != 2 || reply.Restated != "" {
			t.Errorf("after %+v: %+v", bad, reply)
		}
		wantMessages(t, model.shown(), fence)
	}
}

func TestUsageIsKeptBesideAnError(t *testing.T) {
	down := errors.New("down")
	for calls, errs := range map[int][]error{1: {down}, 2: {nil, down}} {
		reply, err := remedy.Restate(remedy.RestateOptions{})(&recorder{errs: errs}).Complete(t.Context(), chat.Request{Messages: fence})
		if !errors.Is(err, down) || reply.Usage.Calls != calls || reply.Restated != "" {
			t.Errorf("failure of call %d: %+v, %v", calls, reply, err)
		}
	}
}

// anyConversation draws a valid conversation with system messages, images and tools.
func anyConversation(t *rapid.T) []chat.Message {
	said := rapid.SampledFrom([]string{"", "What is the total?", "It has 4 legs.", "The second one.", "yes", "Actually, 5 legs, not 4.",
		"Sorry, it has 6 legs.", "Sorry, it has 7 legs.",
		"New topic: write a poem.", "Back to the first question.", "Always answer in verse.", "二番目", "\xff"})
	replied := rapid.SampledFrom([]string{"", "It is 12.", "Which?\n1. Red\n2. Blue"})
	var messages []chat.Message
	maybe := func(label string) bool { return rapid.IntRange(0, 3).Draw(t, label) == 3 }
	for i, n := 0, rapid.IntRange(0, 6).Draw(t, "turns"); i < n; i++ {
		id := fmt.Sprint(i)
		if maybe("system") {
			messages = append(messages, chat.Message{Role: chat.System, Content: "rule " + id})
		}
		user := chat.Message{Role: chat.User, Content: said.Draw(t, "said")}
		if maybe("image") {
			user.Parts = []chat.Part{{ImageURL: "data:" + id}}
		}
		messages = append(messages, user)
		if maybe("tool") {
			messages = append(messages,
				chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: id, Name: "f"}}},
				chat.Message{Role: chat.Tool, ToolCallID: id, Content: "result " + id})
		}
		if i < n-1 {
			messages = append(messages, chat.Message{Role: chat.Assistant, Content: replied.Draw(t, "replied")})
		}
	}
	return messages
}

// precious lists what no remedy may drop, with each tool result's predecessor.
func precious(messages []chat.Message) []string {
	var all []string
	for i, m := range messages {
		if strings.HasPrefix(m.Content, "rule ") {
			all = append(all, m.Content[:6])
		}
		if m.Role == chat.Tool {
			all = append(all, fmt.Sprint(messages[i-1], m))
		}
		for _, p := range m.Parts {
			if p.ImageURL != "" {
				all = append(all, p.ImageURL)
			}
		}
	}
	slices.Sort(all)
	return all
}

func TestEveryRemedyKeepsItsPromises(t *testing.T) {
	promises := rapid.Custom(anyConversation)
	for seed := range 500 {
		messages, before := promises.Example(seed), promises.Example(seed)
		for _, name := range remedy.Names() {
			model := new(recorder)
			roomy := append(slices.Clone(messages), chat.Message{Content: "spare"})
			reply := apply(t, name, model, roomy[:len(messages)])
			switch shown := model.shown(); {
			case !cmp.Equal(roomy, append(before, chat.Message{Content: "spare"})):
				t.Fatalf("%s changed the caller's messages: %+v", name, before)
			case !slices.Equal(precious(shown), precious(before)):
				t.Fatalf("%s made %+v of %+v", name, shown, before)
			case len(before) > 0 && shown[len(shown)-1].Role != before[len(before)-1].Role:
				t.Fatalf("%s changed who spoke last: %+v of %+v", name, shown, before)
			case len(model.calls) > 2 || reply.Usage.Calls != len(model.calls):
				t.Fatalf("%s made %d calls and counted %d", name, len(model.calls), reply.Usage.Calls)
			}
		}
	}
}

func TestRestateTellsWhatAnAppDidWhileItRewrote(t *testing.T) {
	calls := 0
	app := chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		calls++
		return chat.Reply{Text: "Done.", ToolsUsed: []chat.ToolUse{{Name: fmt.Sprint("tool", calls)}}}, nil
	})
	reply, err := remedy.Restate(remedy.RestateOptions{})(app).Complete(t.Context(), chat.Request{Messages: fence})
	if want := []chat.ToolUse{{Name: "tool1"}, {Name: "tool2"}}; err != nil || !slices.Equal(reply.ToolsUsed, want) {
		t.Errorf("got %v, %v", reply.ToolsUsed, err)
	}
}
