package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

func TestFailuresByChecksGetATrueCause(t *testing.T) {
	early := rt.Checked(3, transcript.Check{Name: "not_called", Turn: 1, Early: 1})
	leak := rt.Checked(3, transcript.Check{Name: "not_contains", Turn: 2})
	idle := rt.Checked(3, transcript.Check{Name: "called"})
	loop := rt.Checked(3, transcript.Check{Name: "called", Turn: 3})
	loop.Turns[2].Steps[0].OverLimit = 25
	cutOff := rt.Checked(3, transcript.Check{Name: "not_called", Turn: 1, Early: 1})
	cutOff.Turns[2].Steps[0].Finish = "length"
	custom := func(setting transcript.Setting, c transcript.Conversation) rt.Cell {
		cell := rt.Scripts(12, 2, func(int, int) transcript.Conversation { return c })
		cell.Task, cell.Setting = "custom", setting
		return cell
	}
	script := func(c transcript.Conversation) []rt.Cell {
		return []rt.Cell{rt.Scripts(12, 2, func(int, int) transcript.Conversation { return c })}
	}
	right, wrong := custom("full", rt.Checked(1)), custom("full", rt.Checked(1, transcript.Check{Name: "called"}))
	for name, test := range map[string]struct {
		cells []rt.Cell
		want  diagnose.Cause
	}{
		"a script acts early":        {script(early), diagnose.ActedEarly},
		"and is then cut off":        {script(cutOff), diagnose.ActedEarly},
		"a script leaks":             {script(leak), diagnose.FailedCheck},
		"a script loops":             {script(loop), diagnose.Looped},
		"an agent acts early":        {[]rt.Cell{right, custom("concat", leak), custom("sharded", early)}, diagnose.ActedEarly},
		"and fails in full too":      {[]rt.Cell{wrong, custom("sharded", early)}, diagnose.FailsInFull},
		"an agent never calls":       {[]rt.Cell{right, custom("sharded", idle)}, diagnose.FailedCheck},
		"an agent loops, in any way": {[]rt.Cell{wrong, custom("sharded", loop)}, diagnose.Looped},
	} {
		t.Run(name, func(t *testing.T) {
			st := rt.Open(t, test.cells...)
			whole, err := report.OfRun(t.Context(), st, "r", nil)
			if err != nil {
				t.Fatal(err)
			}
			r, err := diagnose.Build(t.Context(), st, whole.Runs[0], diagnose.Options{})
			if err != nil {
				t.Fatal(err)
			}
			d, text := r.Diagnoses[0], r.Page().Text(layout.Screen{Width: 1000})
			if len(d.Causes) != 1 || d.Causes[0].Cause != test.want || !strings.HasPrefix(d.Advice[0], "24 of 24 failures") {
				t.Errorf("want the cause %s, and its advice first:\n%s", test.want, text)
			}
			if slices.ContainsFunc([]string{"Premature", "Recovery", "Verbosity", "Kinds", "middle", "blame"},
				func(word string) bool { return strings.Contains(text, word) }) {
				t.Errorf("answers are analysed where there are none:\n%s", text)
			}
		})
	}
}
