package remedy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestAutoPutsARequestInOnePlace(t *testing.T) {
	for name, tc := range map[string]struct {
		said []string
		want string
	}{
		"details of a question": {
			[]string{"What will it cost?", "It takes 3 tins.", "A tin is $18."}, "What will it cost? It takes 3 tins. A tin is $18.",
		},
		"short details": {[]string{"Write a poem.", "About cats.", "Four lines."}, "Write a poem. About cats. Four lines."},
		"one detail that names the subject": {
			[]string{"How many stamps do I own?", "I have 12 old stamps."}, "How many stamps do I own? I have 12 old stamps.",
		},
		"a correction stays after what it corrects": {
			[]string{"Price my paint.", "It takes 3 tins.", "Oops, 4 tins.", "A tin is $18."},
			"Price my paint. It takes 3 tins. Oops, 4 tins. A tin is $18.",
		},
		"what is not prose keeps its lines": {
			[]string{"Why does this fail?", "x = 1\ny = x / 0", "in python"}, "Why does this fail?\n\nx = 1\ny = x / 0\n\nin python",
		},
		"another script": {[]string{"一共多少钱？", "我买了三本书。", "每本十元。"}, "一共多少钱？ 我买了三本书。 每本十元。"},
	} {
		t.Run(name, func(t *testing.T) {
			messages := dialogue(strings.Split(strings.Join(tc.said, "|A guess.|"), "|")...)
			shown, restated := autoShows(t, messages)
			notice, request, _ := strings.Cut(shown[len(shown)-1].Content, "\n\n")
			if request != tc.want || restated != tc.want {
				t.Errorf("the request is %q, and restated %q; want %q", request, restated, tc.want)
			}
			if !strings.Contains(notice, "repeats my earlier messages") || strings.ContainsAny(notice, "0123456789") {
				t.Errorf("the line above it is %q", notice)
			}
		})
	}
}

func TestAutoLeavesOtherConversations(t *testing.T) {
	// then adds a reply and a message to a request that has come in two pieces.
	then := func(reply, message string) []chat.Message {
		return dialogue("Plan a trip.", "Try Rome.", "The trip is in May.", reply, message)
	}
	const reply, detail = "Try Oslo.", "We have two children."
	if _, restated := autoShows(t, then(reply, detail)); restated == "" {
		t.Fatal("the conversation that the others differ from is left alone too")
	}
	named, picture := then(reply, detail), then(reply, "")
	named[4].Extra = chat.Fields{"name": json.RawMessage(`"another"`)}
	picture[4].Parts = []chat.Part{{ImageURL: "data:1"}}
	for name, messages := range map[string][]chat.Message{
		"a second question":       then(reply, "Wie weit ist das?"),
		"a question, and more":    then(reply, "Is that far? We would drive."),
		"a second request":        then(reply, "Write a poem about owls."),
		"a detail of the second":  append(then(reply, "Write a poem about owls."), dialogue("", "Hoot.", detail)[1:]...),
		"a correction":            then(reply, "Sorry, the trip is in June."),
		"a second order":          dialogue("Cancel order 1001.", "It is cancelled.", "Oops, cancel order 1002."),
		"an edit":                 then(reply, "Make it shorter, please."),
		"a word":                  then(reply, "Danke."),
		"a short answer":          then("Mit dem Zug oder dem Auto?", "Mit dem Zug."),
		"a pick":                  then("1. Rome\n2. Oslo", "La deuxième."),
		"a response to the reply": dialogue("Book a table for 2.", "Booked: QX7.", "We are 4 people now."),
		"a deed of a tool": slices.Insert(then("Booked.", detail), 3,
			chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "book"}}},
			chat.Message{Role: chat.Tool, ToolCallID: "1", Content: "booked"}),
		"two users":                  named,
		"a picture with no words":    picture,
		"a request that is repeated": then(reply, "Plan a trip. "+detail),
		"a long document":            append(dialogue(strings.Repeat("A line of a guide. ", 1000), reply), then(reply, detail)...),
		"a long chat":                dialogue(append(slices.Repeat([]string{"I walked on.", "A door."}, 40), "I open it.")...),
		"messages with no reply yet": slices.Concat(dialogue("Plan a trip."), dialogue("The trip is in May."), dialogue(detail)),
	} {
		if shown, restated := autoShows(t, messages); !cmp.Equal(shown, messages) || restated != "" {
			t.Errorf("%s became %+v", name, shown)
		}
	}
}

func TestAutoShowsOneRequestThroughoutATurnWithTools(t *testing.T) {
	loop := []chat.Message{
		{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "multiply"}}, State: json.RawMessage(`"signed"`)},
		{Role: chat.Tool, ToolCallID: "1", Content: "54"},
	}
	first, _ := autoShows(t, fence)
	second, _ := autoShows(t, slices.Concat(fence, loop))
	wantMessages(t, second, slices.Concat(first, loop))
}

// autoShows returns what the model gets, once it has checked that nothing is lost.
func autoShows(t *testing.T, messages []chat.Message) (shown []chat.Message, restated string) {
	t.Helper()
	model := new(recorder)
	reply := apply(t, "auto", model, messages)
	if err := checkLossless(messages, model.shown()); err != nil || len(model.calls) != 1 {
		t.Fatalf("%v, in %d calls; of %+v it made %+v", err, len(model.calls), messages, model.shown())
	}
	return model.shown(), reply.Restated
}

// checkLossless wants each message as it was and where it was. Only the user's last
// may have more: the user's earlier messages, each once, and one line that is no one's.
func checkLossless(messages, shown []chat.Message) error {
	if len(shown) != len(messages) {
		return fmt.Errorf("%d messages became %d", len(messages), len(shown))
	}
	var said []string
	for i, m := range messages {
		got := shown[i]
		if m.Role == chat.User {
			said = append(said, m.Content)
		}
		isLast := m.Role == chat.User && !slices.ContainsFunc(messages[i+1:], func(m chat.Message) bool { return m.Role == chat.User })
		if isLast && got.Content != m.Content {
			if err := checkRepeats(got, m, said); err != nil {
				return err
			}
			got.Content, got.Parts = m.Content, m.Parts
		}
		if !cmp.Equal(got, m) {
			return fmt.Errorf("message %d changed", i)
		}
	}
	return nil
}

func checkRepeats(got, original chat.Message, said []string) error {
	_, request, _ := strings.Cut(got.Content, "\n\n")
	words, want := strings.Fields(request), strings.Fields(strings.Join(said, " "))
	slices.Sort(words)
	slices.Sort(want)
	switch {
	case !slices.Equal(words, want):
		return fmt.Errorf("the last message has the words %q, want %q", words, want)
	case slices.ContainsFunc(said, func(text string) bool { return !strings.Contains(request, text) }):
		return fmt.Errorf("%q lacks one of %q as it was written", request, said)
	case len(original.Parts) == 0:
		return nil
	}
	var text string
	for _, p := range got.Parts {
		text += p.Text
	}
	lacks := func(p chat.Part) bool {
		return !slices.ContainsFunc(got.Parts, func(q chat.Part) bool { return cmp.Equal(p, q) })
	}
	if text != got.Content || slices.ContainsFunc(original.Parts, lacks) {
		return fmt.Errorf("the parts of the last message became %+v", got.Parts)
	}
	return nil
}

// anyWords draws a conversation as anyConversation does, with any text in its messages.
func anyWords(t *rapid.T) []chat.Message {
	messages := anyConversation(t)
	for i := range messages {
		m := &messages[i]
		if m.Role == chat.User && rapid.Bool().Draw(t, "detail") {
			m.Content = fmt.Sprintf(" Detail number %d is this.", i)
		}
		if m.Content = rapid.String().Draw(t, "text") + m.Content; m.Parts != nil && m.Content != "" {
			m.Parts = append(m.Parts, chat.Part{Text: m.Content})
		}
	}
	return messages
}

func TestAutoLosesNothing(t *testing.T) {
	conversations, changed := rapid.Custom(anyWords), 0
	for seed := range 3000 {
		if _, restated := autoShows(t, conversations.Example(seed)); restated != "" {
			changed++
		}
	}
	if changed < 50 {
		t.Errorf("only %d conversations were changed, too few to show anything", changed)
	}
}

func TestAutoLosesNothingOfRealChats(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "chats"), "*.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatal("no chats:", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var requests, changed int
		for line := range strings.Lines(string(data)) {
			messages := messagesOf(t, line)
			for end, m := range messages {
				if m.Role != chat.User && m.Role != chat.Tool {
					continue
				}
				requests++
				if _, restated := autoShows(t, messages[:end+1]); restated != "" {
					changed++
				}
			}
		}
		t.Logf("%s: %d of %d requests changed", filepath.Base(file), changed, requests)
	}
}

// messagesOf reads a line that has messages in OpenAI's format.
func messagesOf(t *testing.T, line string) (messages []chat.Message) {
	var logged struct {
		Messages []struct {
			Role       chat.Role
			Content    string
			ToolCallID string `json:"tool_call_id"`
			ToolCalls  []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	if err := json.Unmarshal([]byte(line), &logged); err != nil {
		t.Fatal(err)
	}
	for _, m := range logged.Messages {
		message := chat.Message{Role: m.Role, Content: m.Content, ToolCallID: m.ToolCallID}
		for _, call := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls,
				chat.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		messages = append(messages, message)
	}
	return messages
}
