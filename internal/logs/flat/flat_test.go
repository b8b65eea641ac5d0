package flat

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestToolCallsAndOtherScoresStayFlat(t *testing.T) {
	c := new(store.Conversation)
	call := transcript.Step{RunsTools: true, Results: []string{"sunny"}}
	call.ToolCalls = []transcript.ToolCall{{Name: "weather", Arguments: "{}"}}
	c.Turns = []transcript.Turn{{
		Steps:  append([]transcript.Step{call}, transcript.Replied(transcript.Reply{Text: "Sunny."})...),
		Scores: []transcript.Score{{Name: "polite", Value: new(0.5)}},
	}}
	var out strings.Builder
	if err := Turns(identity{}, c)[0].write(&out); err != nil {
		t.Fatal(err)
	}
	var got map[string]any
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	if got["score_polite"] != 0.5 || got["reply"] != "Sunny." || got["tool_calls"] != `[{"name":"weather","arguments":"{}","result":"sunny","ran":true}]` {
		t.Errorf("got %s", &out)
	}
}
