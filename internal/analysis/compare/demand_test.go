package compare

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestVoidConversationsMeetNoDemand(t *testing.T) {
	for void, want := range map[int][2]Outcome{1: {Passed, Passed}, 2: {Failed, Passed}, 4: {Failed, Failed}} {
		cell := rt.Scripts(1, 4, func(_, run int) transcript.Conversation {
			if run < void {
				return rt.Void()
			}
			return rt.Checked(2)
		})
		cell.Describe = func(_ int, in *store.Instruction) {
			in.Record = []byte(`{"id": "a", "must_pass": true, "turns": ["Hello."], "always": [{"contains": "Reply"}]}`)
		}
		st := rt.Open(t, cell)
		run, err := st.Run(t.Context(), "")
		if err != nil {
			t.Fatal(err)
		}
		r, err := report.Build(t.Context(), st, []store.Run{run}, report.Options{})
		if err != nil {
			t.Fatal(err)
		}
		required, err := MustPass(t.Context(), st, run.ID, r.Cells)
		if err != nil || len(required) != 1 {
			t.Fatal(required, err)
		}
		least := MinScore(r.Runs[0].Models[0].Series[0], 50)
		if got := [2]Outcome{least.Outcome, required[0].Outcome}; got != want || least.Outcome == Failed && !strings.Contains(least.Why, "void") {
			t.Errorf("%d of 4 void: got %v and %v, want %v", void, least, required, want)
		}
	}
}
