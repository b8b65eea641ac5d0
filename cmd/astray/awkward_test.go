package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// The tasks' own tests never see a reply's reasoning, so this one grades whole replies.
func TestNoAwkwardReplyIsMisjudgedWhileSure(t *testing.T) {
	testkit.Program(t, "python3", "python")
	text, err := os.ReadFile(testkit.Shared(t, "replies", "awkward.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	type example struct {
		Record map[string]json.RawMessage
		Reply  string
		Expect float64
	}
	var examples []example
	var records, replies strings.Builder
	for line := range strings.Lines(string(text)) {
		var e example
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		e.Record["task_id"] = fmt.Appendf(nil, `"%d"`, len(examples))
		_ = json.NewEncoder(&records).Encode(e.Record) // it came from JSON
		_ = json.NewEncoder(&replies).Encode(map[string]any{"task_id": e.Record["task_id"], "reply": e.Reply})
		examples = append(examples, e)
	}
	sh := newShell(t)
	sh.write("records.jsonl", records.String())
	sh.write("replies.jsonl", replies.String())
	out := json.NewDecoder(strings.NewReader(sh.ok("grade", "--data=records.jsonl", "replies.jsonl").stdout))
	wrong := 0
	for _, e := range examples {
		var got struct {
			Score float64
			Sure  bool
		}
		if err := out.Decode(&got); err != nil {
			t.Fatal(err)
		}
		if math.Abs(got.Score-e.Expect) > 1e-6 {
			if wrong++; got.Sure {
				t.Errorf("%q: a sure %v, want %v", e.Reply, got.Score, e.Expect)
			}
		}
	}
	if wrong > len(examples)/10 {
		t.Errorf("%d of %d are misjudged", wrong, len(examples))
	}
}
