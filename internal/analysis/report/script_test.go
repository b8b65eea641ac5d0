package report_test

import (
	"fmt"
	"strings"
	"testing"

	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

func refundIn(turn int) transcript.Check {
	return transcript.Check{Name: `not_called "refund"`, Turn: turn, Why: "it was called once"}
}

func passing(int, int) transcript.Conversation { return rt.Checked(3) }

func wantNoText(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("%q is in:\n%s", text, got)
		}
	}
}

func TestEachInstructionWeighsTheSameInATurnsRate(t *testing.T) {
	c := build(t, rt.Scripts(12, 4, func(i, run int) transcript.Conversation {
		switch {
		case i == 0 && run == 0:
			return rt.Checked(3, refundIn(3)) // its only run that reaches turn 3
		case i == 1:
			return rt.Checked(3)
		}
		return rt.Checked(2)
	})).Cells[0]
	var got []string
	for _, turn := range c.Turns {
		got = append(got, fmt.Sprint(turn.Turn, turn.Instructions, turn.Performance.Value, turn.Performance.Bounded()))
	}
	wantEqual(t, got, []string{"1 12 100 true", "2 12 100 true", "3 2 50 false"})
}

func TestAHundredTurnsTakeTenRowsThatHideNoDip(t *testing.T) {
	r := build(t, rt.Scripts(2, 1, func(int, int) transcript.Conversation { return rt.Checked(100, refundIn(37)) }))
	wantEqual(t, []int{len(r.Cells[0].Turns), len(r.Cells[0].TurnRanges())}, []int{100, 10})
	wantText(t, write(t, r, "table"), "script script 31–40 2 90.0 0.0 at turn 37")
}

func TestFailingCasesComeWorstFirstWithTheirCommonestCheck(t *testing.T) {
	st := rt.Open(t, rt.Scripts(30, 4, func(i, run int) transcript.Conversation {
		switch {
		case i == 20 && run == 0:
			return rt.Checked(3, refundIn(1))
		case i == 20:
			return rt.Checked(3, refundIn(2))
		case i == 21 && run < 2:
			return rt.Checked(3, transcript.Check{Name: `called "refund"`})
		case i < 12 && run == 3:
			return rt.Checked(3, refundIn(3))
		}
		return rt.Checked(3)
	}))
	r := buildFrom(t, st)
	m := r.Runs[0].Models[0]
	c, err := st.Conversation(t.Context(), m.Failing[0].Conversation)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, c.Checked().Checks, []transcript.Check{refundIn(2)})
	wantText(t, write(t, r, "table"), "Failing cases, worst first: 10 of 14", "14 of 30 scripts failed at least once",
		fmt.Sprintf(`q00020 4 of 4 %d turn 2: failed not_called "refund" (it was called once) q00021 2 of 4`, c.ID),
		`at the end: failed called "refund"`)
	wantText(t, write(t, r, "json"), `"task_id": "q00020", "runs": 4, "failed": 4, "turn": 2,`, `"turn": null`)
}

func TestOnlyRecordsWithChecksAreListedAsFailing(t *testing.T) {
	agent := cell("sharded", 0, task("custom"), size(2, 1))
	wantEqual(t, build(t, agent).Runs[0].Models[0].FailingCases, 0)
	agent.Play = func(int, int) transcript.Conversation {
		c := rt.Checked(2, transcript.Check{Name: `called "refund"`})
		c.Turns[0].Scores, c.Turns[1].Scores = c.Turns[0].Scores[:1], c.Turns[1].Scores[:1]
		return c
	}
	wantEqual(t, build(t, agent).Runs[0].Models[0].FailingCases, 2)
}

func TestAReportOfScriptsSpeaksOfNoShardsOrLoss(t *testing.T) {
	other := rt.Scripts(3, 5, passing)
	other.Model = "other"
	text := write(t, build(t, rt.Scripts(3, 5, passing), other), "table")
	wantText(t, text, "Every run of 3 scripts passed: the pass rate is 100%.", "model scripts", "other 100.0")
	wantNoText(t, text, "shard", "loss", "Loss", "full", "Warning")
}

func TestAVerdictHidesNeitherScriptsNorOtherTasks(t *testing.T) {
	scripts := rt.Scripts(3, 1, func(i, _ int) transcript.Conversation { return rt.Checked(3, refundIn(1)) })
	verdict := func(others ...rt.Cell) string { return build(t, append(others, scripts)...).Runs[0].Models[0].Verdict }
	wantText(t, verdict(cell("full", 8), cell("sharded", 2)), "3 of 3 scripts failed", "other tasks, the model gets lost")
	wantText(t, verdict(cell("full", 8)), "3 of 3 scripts failed", "scores 80.0 [")
	wantText(t, verdict(cell("sharded", 2, remedy("auto"))), "3 of 3 scripts failed", "add full")
}

func TestAVerdictOfPassingScriptsNamesOthersThatFail(t *testing.T) {
	hot := rt.Scripts(3, 1, func(int, int) transcript.Conversation { return rt.Checked(3, refundIn(1)) })
	hot.Temperature = new(2.0)
	wantText(t, build(t, rt.Scripts(3, 1, passing), hot).Runs[0].Models[0].Verdict, "some fail in script, temperature 2")
}

func TestVoidConversationsNeverFlatterInSilence(t *testing.T) {
	r := build(t, rt.Scripts(4, 2, func(i, run int) transcript.Conversation {
		if i == 0 || i == 1 && run == 0 {
			return rt.Void()
		}
		return rt.Checked(2)
	}))
	c := r.Cells[0]
	wantEqual(t, []int{c.Conversations, c.Void, c.NeverEnded, c.Unfinished, c.Errors, c.Planned()}, []int{5, 3, 3, 0, 0, 8})
	wantEqual(t, []int{len(c.AllVoid), c.AllVoid[0].Void, c.Scores[0].Void}, []int{1, 2, 1})
	wantEqual(t, c.Performance.Value, stats.Number(100))
	text := write(t, r, "table")
	wantText(t, text, "or 62.5% with the 3 void conversations counted as failed", "every run of q00000",
		"3 of 8 users never ended")
	wantNoText(t, text, "plays the rest")
}

func TestPersonasAreToldApartAndShareTheirFull(t *testing.T) {
	as := func(persona string) func(*rt.Cell) { return func(c *rt.Cell) { c.User, c.Persona = "u", persona } }
	long := "A customer who is in a great hurry, "
	r := build(t, cell("full", 8), cell("sharded", 6, as("")), cell("sharded", 4, as(long+"and rude")),
		cell("sharded", 2, as(long+"and kind")))
	labels := make(map[string]bool)
	for _, d := range r.Drops {
		labels[d.Label] = d.Points.Value > 0
	}
	wantEqual(t, len(labels), 3)
	text := write(t, r, "table")
	wantText(t, text, "60.0 in sharded, persona none", long+"and rude")
	wantNoText(t, text, "compared with")
}
