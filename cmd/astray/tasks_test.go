package main

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestSummaryIsJudgedOnceAtItsEnd(t *testing.T) {
	const record = `{"task_id": "ID", "task": "summary", "domain": "news", "query": "What changed?",
		"documents": [{"document_index": 3, "document_text": "Fares rose."}, {"document_index": 14, "document_text": "A pier shut."}],
		"insights": [{"insight_id": "a", "insight": "ID fares rose."}, {"insight_id": "b", "insight": "A pier shut."}],
		"insightid2ref_citations": {"a": [3], "b": [14, 99]}, "shards": [{"doc_idxs": [3]}, {"doc_idxs": [14]}]}`
	sh := newShell(t)
	sh.write("news.json", "["+strings.ReplaceAll(record, "ID", "Bus")+","+strings.ReplaceAll(record, "ID", "Ferry")+"]")
	model := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "- Dearer [3]\n- Shut [14]"} })
	judge := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), "Bus") {
			return testkit.Answer{Text: `{"reason": "hard to say"}`}
		}
		return testkit.Answer{Text: `{"insights": [{"insight": 1, "coverage": "partial", "bullet": 1}, {"insight": 2, "coverage": "full", "bullet": 2}]}`}
	})
	args := []string{"run", "--model", model.Model("m"), "--data", "news.json", "--setting", "sharded", "--runs", "1"}
	wantText(t, sh.exits(2, args...).stderr, "--judge-model")
	wantSame(t, "calls with no judge", len(model.Calls()), 0)

	sh.exits(1, append(args, "--judge-model", judge.Model("j"))...)
	cell := sh.onlyCell("sharded")
	wantSame(t, "errors", cell.Errors, 1)
	wantSame(t, "performance", int(*cell.Performance.Value), 58) // (0.5×1 + 1×⅔) / 2
	wantSame(t, "judge calls", len(judge.Calls()), 1+3)
}

func TestAnEmptyLastTranslationScoresNothing(t *testing.T) {
	sh := newShell(t)
	sh.write("note.json", `[{"task_id": "note", "task": "translation", "document_de": "Der Hafen ist zu. Danke.",
		"document_en": "The harbour is closed. Thanks.", "shards": ["Der Hafen ist zu.", "Danke."]}]`)
	model := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if len(c.Said("user")) == 2 {
			return testkit.Answer{Text: " "}
		}
		return testkit.Answer{Text: "The harbour is closed."}
	})
	sh.ok("run", "--model", model.Model("m"), "--data", "note.json", "--setting", "sharded", "--runs", "1")
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 0)
}
