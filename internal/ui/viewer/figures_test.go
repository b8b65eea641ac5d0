package viewer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestFiguresOnAPageAgreeOrSayWhyNot(t *testing.T) {
	t.Parallel()
	// Math loses 60% and code nothing, so the mean drop is 30%, though 75 to 45 is 40%.
	path := write(t, plain("m", "math", sim.Full, 1), plain("m", "math", sim.Sharded, 0.4),
		plain("m", "code", sim.Full, 0.5), plain("m", "code", sim.Sharded, 0.5))
	for _, page := range []string{serve(t, path).page("/"), reportOf(t, path, "")} {
		wantText(t, page, "drop 30%", "75.0 → 45.0", "is the mean of the tasks' drops")
	}

	// The second instruction is scored only in full.
	full, sharded := plain("m", "math", sim.Full, 1), plain("m", "math", sim.Sharded, 0)
	full.Score = func(i, _ int) float64 { return []float64{0.8, 1}[i] }
	sharded.Score = func(i, _ int) float64 { return []float64{0.2, reporttest.Failed}[i] }
	page := serve(t, write(t, full, sharded)).page("/")
	wantText(t, page, "full 80.0 the request", "sharded 20.0 its pieces", "math 80.0 → 20.0", "Scores beside a drop rest on")
	wantNoText(t, page, "mean of the tasks' drops")
}

func TestARunOfErrorsHasNoChart(t *testing.T) {
	t.Parallel()
	path := write(t, plain("m", "math", sim.Full, reporttest.Failed), plain("m", "math", sim.Sharded, reporttest.Failed))
	s := serve(t, path)
	page := s.page("/")
	if strings.Contains(page+reportOf(t, path, ""), `<svg class="chart"`) {
		t.Error("there is a chart")
	}
	wantText(t, page, "Read the errors", "errors 4")
	wantText(t, s.page(linksOf(page, "outcome=error")[0]), "4 conversations", "status 500")
}

func TestDoubtIsCountedAndMarked(t *testing.T) {
	t.Parallel()
	doubted := plain("m", "math", sim.Sharded, 0)
	doubted.Edit = func(c *transcript.Conversation) { c.Unsure = true }
	s := serve(t, write(t, plain("m", "math", sim.Full, 1), doubted))
	wantText(t, s.page("/"), "in doubt 2")
	wantText(t, s.page(linksOf(s.page("/"), "outcome=unsure")[0]), "2 conversations", "Failed in doubt")
	if n := strings.Count(s.page("/grid"), `<a class="box failed unsure"`); n != 2 {
		t.Errorf("the grid marks %d boxes, want 2", n)
	}
}

func TestCompareListsAllThatGotWorse(t *testing.T) {
	t.Parallel()
	scored := func(run, model string, score func(i, _ int) float64) reporttest.Cell {
		c := plain(model, "math", sim.Sharded, 0)
		c.Run, c.Instructions, c.Score = run, 33, score
		return c
	}
	next := func(i, _ int) float64 { // the first three gain most, and then each loses more than the last
		if i < 3 {
			return 1
		}
		return 0.4 - float64(i)/100
	}
	before := scored("before", "m", reporttest.Always(0.4))
	path := write(t, before, scored("after", "m", next))
	reporttest.Write(t, path, scored("before", "m", reporttest.Always(reporttest.NotBegun))) // repeated, with nothing to play
	s := serve(t, path)
	var want []string
	for i := 32; i >= 3; i-- {
		want = append(want, fmt.Sprintf("q%05d", i))
	}
	wantAll := func(page string) {
		t.Helper()
		wantText(t, page, "before: m → after: m", "Got worse, worst first: 30", "Got better, best first: 3")
		worse, better, _ := strings.Cut(page, "Got better")
		if got := regexp.MustCompile(`q\d{5}`).FindAllString(worse, -1); !slices.Equal(got, want) {
			t.Errorf("these got worse: %v, want %v", got, want)
		}
		if strings.Contains(worse, ` gain"`) || strings.Contains(better, ` loss"`) || strings.Count(better, ` gain"`) != 3 {
			t.Errorf("gains and losses are not told apart:\n%s", page)
		}
	}
	wantAll(s.page("/compare"))
	wantAll(s.page("/compare?run=before"))

	reporttest.Write(t, path, scored("before", "n", next), scored("after", "n", next))
	wantText(t, s.page("/compare"), "worst first: 10 of 30")
	wantAll(s.page(linksOf(s.page("/compare"), "base=")[0]))
}

func TestAnImportedFailureHasAReasonAndTheExpectedAnswer(t *testing.T) {
	t.Parallel()
	imported := func(task string, describe func(int, *store.Instruction)) reporttest.Cell {
		c := cell("r", "m", sim.Sharded, 0)
		played := c.Edit
		c.Imported, c.Task, c.Instructions, c.Runs, c.Describe = true, task, 1, 1, describe
		c.Edit = func(c *transcript.Conversation) {
			played(c)
			c.Turns[2].Grade().Why = ""
		}
		return c
	}
	s := serve(t, write(t, imported("math", cell("r", "m", sim.Sharded, 0).Describe), imported("code", nil),
		imported("database", func(_ int, in *store.Instruction) { in.Record = []byte(`{"reference_sql": "SELECT 1"}`) })))
	wantText(t, s.page("/conversations/1"), "By astray's rules: answered 41; expected 42.")
	wantText(t, s.page("/conversations/2"), "imported without this instruction's --data")
	wantText(t, s.page("/conversations/3"), "astray regrade", "Expected query: SELECT 1")
}

// ratedCell has four dialogues of mt-bench, whose two turns are rated so, and one point lower.
func ratedCell(model string, rating float64) reporttest.Cell {
	c := plain(model, "mt-bench", sim.Benchmark, 0)
	c.Instructions = 4
	c.Describe = func(i int, in *store.Instruction) {
		in.Record = fmt.Appendf(nil, `{"task_id": %q, "task": "mt-bench", "category": %q,
			"turns": [{"user": "a", "rated": true}, {"user": "b", "rated": true}]}`, in.TaskID, []string{"math", "writing"}[i%2])
	}
	c.Play = func(i, _ int) (v transcript.Conversation) {
		for _, rating := range []float64{rating, rating - 1} {
			why := fmt.Sprintf("rated %v of 10: it is vague", rating)
			v.Turns = append(v.Turns, transcript.Turn{
				User: fmt.Sprint("Question ", i), Steps: transcript.Replied(transcript.Reply{Text: "Well."}),
				Scores: []transcript.Score{{Name: transcript.RatingScore, Value: new(rating / 10), Sure: true, Why: why}},
			})
		}
		v.End(transcript.AllSaid, 2, transcript.Score{Name: transcript.BenchmarkScore, Value: new((rating - 0.5) / 10), Sure: true})
		return v
	}
	return c
}

func TestABenchmarkShowsItsOwnFigures(t *testing.T) {
	t.Parallel()
	path := write(t, ratedCell("m", 8), ratedCell("n", 5))
	s, file := serve(t, path), reportOf(t, path, "")
	for _, page := range []string{s.page("/"), file} {
		wantText(t, page, "rank model mt-bench score, of 10 mean of records", "m 7.50 75.0", "n 4.50 45.0",
			"is not the benchmark's own figure")
		wantNoText(t, page, "Scripts passed", "Aptitude and unreliability are left out", "People seldom say")
	}
	for _, page := range []string{s.page("/model?model=m"), file} {
		wantText(t, page, "mt-bench by turn", "Out of 10.", "turn 2 7.00 · n = 4", "writing 7.50 · n = 2")
	}
	wantText(t, file, "Example conversations", "Rated 8 of 10 it is vague")
	if n := strings.Count(file, `<article class="card thread">`); n != maxExamples {
		t.Errorf("the report has %d examples, want %d", n, maxExamples)
	}
	wantText(t, s.page(linksOf(s.page("/model?model=n"), "/conversations/")[0]), "Rated 4 of 10")
}
