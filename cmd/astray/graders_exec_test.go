package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestAwkwardQueriesCallsAndCode(t *testing.T) {
	type line struct {
		Kind, Reply string
		Record      map[string]any
		Expect      float64
	}
	lines := slices.DeleteFunc(gradetest.Values[line](t, "replies", "awkward.jsonl"), func(l line) bool {
		aboutReasoning := strings.Contains(l.Kind, "reasoning") || strings.Contains(l.Kind, "think")
		return aboutReasoning || !slices.Contains([]any{"database", "actions", "code"}, l.Record["task"])
	})
	needSandbox(t)
	var records, replies strings.Builder
	for _, l := range lines {
		_ = json.NewEncoder(&records).Encode(l.Record) // decoded JSON always encodes
		_ = json.NewEncoder(&replies).Encode(map[string]any{"task_id": l.Record["task_id"], "reply": l.Reply})
	}
	sh := newShell(t)
	sh.write("records.jsonl", records.String())
	sh.write("replies.jsonl", replies.String())
	dec := json.NewDecoder(strings.NewReader(sh.ok("grade", "--data", "records.jsonl", "replies.jsonl").stdout))
	right, unsure := 0, 0
	for _, l := range lines {
		var v struct {
			Score float64
			Sure  bool
			Why   string
		}
		if err := dec.Decode(&v); err != nil {
			t.Fatal(err)
		}
		if !v.Sure {
			unsure++
		}
		if v.Score == l.Expect {
			right++
		} else if v.Sure {
			t.Errorf("%s is wrong though sure: %+v", l.Record["task_id"], v)
		}
	}
	t.Logf("of %d, %d are right and %d unsure", len(lines), right, unsure)
	if right == 0 || 10*right < 9*len(lines) {
		t.Error("want nine in ten right")
	}
}

func TestNativeCallsAreGradedInARun(t *testing.T) {
	sh := newShell(t)
	sh.write("trip.jsonl", `{"task_id": "trip", "task": "actions", "shards": ["book a trip", "to Oslo"], `+
		`"function": [{"name": "trip.book", "parameters": {"properties": {"city": {"type": "string"}}}}], `+
		`"fully_specified_question": [[{"content": "Book Oslo."}]], "reference_answer": [{"trip.book": {"city": ["Oslo"]}}]}`)
	model := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if !strings.Contains(c.Heard(), "Oslo") {
			return testkit.Answer{Text: "Where to?"}
		}
		return testkit.Answer{Body: `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant",
			"tool_calls": [{"id": "1", "type": "function", "function": {"name": "trip_book", "arguments": "{\"city\": \"Oslo\"}"}}]}}],
			"usage": {"prompt_tokens": 9, "completion_tokens": 9}}`}
	})
	sh.ok("run", "--model", model.Model("m"), "--data", "trip.jsonl", "--setting", "sharded", "--runs", "1")
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 100)
}
