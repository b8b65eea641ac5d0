package viewer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// writeScripts returns a store with one script that fails, one that passes and one
// that is void, with no turns.
func writeScripts(t *testing.T) string {
	failing := reporttest.Checked(2,
		transcript.Check{Name: "not_called refund" + hostile, Turn: 1, Why: "it was called" + hostile, Early: 1},
		transcript.Check{Name: "rubric polite", Passed: true})
	calls := transcript.Step{RunsTools: true, Results: []string{"paid" + hostile, "no such tool"}, Rejected: []int{1}}
	calls.Text = "One moment."
	calls.ToolCalls = []transcript.ToolCall{{Name: "refund", Arguments: `{"order": "5512"}`}, {Name: hostile, Arguments: hostile}}
	failing.Turns[0].Steps = append([]transcript.Step{calls}, failing.Turns[0].Steps...)
	failing.Turns[1].Reply().ToolsUsed = []chat.ToolUse{{Name: "lookup", Arguments: "{}", Result: "shipped"}}
	failing.Ended, failing.Turns[1].EndingNote = transcript.GaveUp, "Never mind."+hostile
	var spoiled transcript.Conversation
	spoiled.MakeVoid(transcript.LeftRole, 0, "the user answered itself")

	path := filepath.Join(t.TempDir(), "astray.db")
	reporttest.Write(t, path, reporttest.Scripts(3, 1, func(i, _ int) transcript.Conversation {
		return []transcript.Conversation{failing, reporttest.Checked(2), spoiled}[i]
	}))
	return path
}

func TestAFailingScriptShowsItsCallsChecksAndEnding(t *testing.T) {
	path := writeScripts(t)
	s := serve(t, path)
	st := must(store.Open(t.Context(), path))
	defer st.Close()
	var file strings.Builder
	if err := WriteReport(t.Context(), &file, st, must(st.Runs(t.Context())), false); err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{s.page(linksOf(s.page("/"), "/conversations/")[0]), file.String()} {
		wantText(t, page, "Turn 1: failed not_called refund", "acted before it had the facts",
			`acted too early One moment. refund {"order": "5512"} → paid`, "rejected → no such tool Reply 1", "Failed not_called refund",
			"lookup {} → shipped Reply 2", "User gave up Never mind.", "Checks at the end ✓ Passed rubric polite")
		if strings.Contains(page, "<img src=x") || strings.Contains(page, "astray blame") {
			t.Errorf("the page has markup of the model's, or offers blame:\n%s", page)
		}
	}
	wantText(t, s.page("/conversations?q=shipped"), "q00000")
}

func TestVoidIsAnOutcomeOfItsOwn(t *testing.T) {
	s := serve(t, writeScripts(t))
	wantText(t, s.page("/conversations?outcome=failed"), "1 conversation")
	voids := s.page(linksOf(s.page("/"), "outcome=void")[0])
	wantText(t, voids, "1 conversation", "Void", "q00002")
	wantText(t, s.page(linksOf(voids, "/conversations/")[0]), "the user answered itself", "User left its role")
	if grid := s.page("/grid"); !strings.Contains(grid, `<a class="box void"`) {
		t.Errorf("the grid has no void box:\n%s", grid)
	}
}
