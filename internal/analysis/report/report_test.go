package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// cell is 20 instructions of 10 runs, half of which pass one time more than
// given and half one time less.
func cell(setting transcript.Setting, passes int, changes ...func(*rt.Cell)) rt.Cell {
	c := rt.Cell{Condition: transcript.Condition{Setting: setting}, Instructions: 20, Runs: 10}
	c.Score = rt.Passes(func(i int) int { return passes + 1 - 2*(i%2) })
	for _, change := range changes {
		change(&c)
	}
	return c
}

func task(name string) func(*rt.Cell)      { return func(c *rt.Cell) { c.Task = name } }
func remedy(name string) func(*rt.Cell)    { return func(c *rt.Cell) { c.Remedy = name } }
func temperature(t float64) func(*rt.Cell) { return func(c *rt.Cell) { c.Temperature = &t } }
func size(instructions, runs int) func(*rt.Cell) {
	return func(c *rt.Cell) { c.Instructions, c.Runs = instructions, runs }
}
func scoring(score func(i, run int) float64) func(*rt.Cell) {
	return func(c *rt.Cell) { c.Score = score }
}
func editing(edit func(*transcript.Conversation)) func(*rt.Cell) {
	return func(c *rt.Cell) { c.Edit = edit }
}

func buildFrom(t testing.TB, st *store.Store) *report.Report {
	t.Helper()
	runs, err := st.Runs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.Build(t.Context(), st, runs, report.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func build(t *testing.T, cells ...rt.Cell) *report.Report {
	t.Helper()
	return buildFrom(t, rt.Open(t, cells...))
}

func write(t testing.TB, r *report.Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, r, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// wantText ignores how lines are wrapped and columns are padded.
func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func drops(r *report.Report) (rows []string) {
	for _, d := range r.Drops {
		rows = append(rows, fmt.Sprintf("%s %s: %s %s%%", d.Task, d.Label, d.Points.Value.Text(1), d.Percent.Value.Text(1)))
	}
	return rows
}

func TestFiguresOfKnownExamples(t *testing.T) {
	for want, passes := range map[[3]stats.Number][]int{
		{90, 90, 0}:  {10, 10, 10, 10, 10, 10, 10, 10, 10, 0},
		{60, 90, 90}: {6, 6, 6, 7, 7, 7, 7, 7, 7, 0},
	} {
		c := build(t, cell("full", 0, size(10, 10), scoring(rt.Passes(func(i int) int { return passes[i] })))).Cells[0]
		wantEqual(t, [3]stats.Number{c.Performance.Value, c.Aptitude.Value, c.Unreliability.Value}, want)
		wantEqual(t, [2]stats.Number{c.Pass(1).Value, c.Pass(10).Value}, [2]stats.Number{want[0], want[0] * (1 - want[2]/90)})
	}
}

func TestPartialCreditIsNoPass(t *testing.T) {
	c := build(t, cell("full", 0, scoring(rt.Always(0.99)))).Cells[0]
	wantEqual(t, []stats.Number{c.Performance.Value, c.Pass(1).Value}, []stats.Number{99, 0})
}

func TestOverallDropIsTheMeanOfTheTasks(t *testing.T) {
	r := build(t, cell("full", 8), cell("concat", 6), cell("sharded", 4),
		cell("full", 4, task("code"), size(10, 10)), cell("sharded", 3, task("code"), size(10, 10)))
	wantEqual(t, drops(r), []string{"code sharded: 10.0 25.0%", "math sharded: 40.0 50.0%", "all sharded: 25.0 37.5%"})
	wantText(t, write(t, r, "table"), "concat keeps", " 75 [", "math concat: keeps only 75% of full")
}

func TestNoPercentWhereFullIsZero(t *testing.T) {
	zero := scoring(rt.Always(0))
	r := build(t, cell("full", 8), cell("sharded", 4), cell("full", 0, task("code"), zero), cell("sharded", 0, task("code"), zero))
	wantEqual(t, drops(r), []string{"code sharded: 0.0 –%", "math sharded: 40.0 50.0%", "all sharded: 20.0 50.0%"})
	wantText(t, write(t, r, "table"), "code sharded: the score in full cannot be told from 0")
}

func TestDropIsOnInstructionsScoredInBoth(t *testing.T) {
	hard := func(fate float64) func(*rt.Cell) {
		return scoring(func(i, _ int) float64 { return []float64{1, fate}[i%2] })
	}
	wantEqual(t, drops(build(t, cell("full", 0, hard(0)), cell("sharded", 0, hard(rt.Failed))))[0], "math sharded: 0.0 0.0%")
}

func TestGroupsAreTheUnits(t *testing.T) {
	for groups, bounded := range map[int]bool{9: false, 10: true} {
		grouped := func(c *rt.Cell) {
			c.Describe = func(i int, in *store.Instruction) { in.Group = fmt.Sprint(i % groups) }
		}
		r := build(t, cell("full", 8, grouped), cell("sharded", 4, grouped))
		wantEqual(t, []bool{r.Cells[0].Performance.Bounded(), r.Drops[0].Points.Bounded()}, []bool{bounded, bounded})
	}
}

func TestBaselines(t *testing.T) {
	user := func(c *rt.Cell) { c.User, c.UserTemperature = "u", new(0.5) }
	logged := func(judge string) func(*rt.Cell) { return func(c *rt.Cell) { c.Imported, c.Judge = true, judge } }
	for name, c := range map[string]struct {
		cells       []rt.Cell
		drop, warns string
	}{
		"its own temperature": {[]rt.Cell{cell("full", 9), cell("full", 8, temperature(0)), cell("sharded", 4, temperature(0))}, "math sharded, temperature 0: 40.0 50.0%", ""},
		"another temperature": {[]rt.Cell{cell("full", 8), cell("sharded", 4, temperature(0))}, "math sharded, temperature 0: 40.0 50.0%", "compared with full at temperature 1"},
		"a model user":        {[]rt.Cell{cell("full", 8), cell("sharded", 4, user)}, "math sharded: 40.0 50.0%", ""},
		"full with no remedy": {[]rt.Cell{cell("full", 8), cell("full", 5, remedy("hint")), cell("sharded", 4, remedy("hint"))}, "math sharded + hint: 40.0 50.0%", ""},
		"full with a remedy":  {[]rt.Cell{cell("full", 8, remedy("hint")), cell("sharded", 4, remedy("hint"))}, "math sharded + hint: 40.0 50.0%", "compared with full at remedy hint"},
		"imported":            {[]rt.Cell{cell("full", 8, logged("")), cell("sharded", 4, user, logged("j"))}, "math sharded: 40.0 50.0%", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := build(t, c.cells...)
			wantEqual(t, drops(r)[0], c.drop)
			if got := strings.Join(r.Runs[0].Models[0].Warnings, " "); !strings.Contains(got, c.warns) || c.warns == "" && got != "" {
				t.Errorf("warns %q, want %q", got, c.warns)
			}
		})
	}
	other := func(c *rt.Cell) { c.Model = "other" }
	wantEqual(t, len(build(t, cell("full", 8, other), cell("full", 8, task("code")), cell("sharded", 4)).Drops), 0)
}

func TestRemedyClosesItsShareOfTheGap(t *testing.T) {
	rewriting := editing(func(c *transcript.Conversation) {
		c.Spend.Model = c.Spend.Model.Add(chat.Usage{Calls: 3, Metered: 3, InputTokens: 60})
		c.Turns[0].Reply().Millis += 1500
	})
	r := build(t, cell("full", 9), cell("sharded", 1), cell("sharded", 7, remedy("restate"), rewriting),
		cell("full", 5, task("code")), cell("sharded", 5, task("code")), cell("sharded", 4, task("code"), remedy("restate"), rewriting))
	var got []string
	for _, g := range r.Remedies {
		got = append(got, fmt.Sprint(g.Task, " ", g.GapClosed.Value, g.GapClosed.Bounded(), g.Points.Value, g.ExtraCalls, g.ExtraTokens, g.ExtraSeconds))
	}
	wantEqual(t, got, []string{"code NaN false -10 1 20 0.5", "math 75 true 60 1 20 0.5", "all 62.5 true 25 1 20 0.5"})
	wantText(t, write(t, r, "table"), "gap closed", "+1.00 +20 +0.50", "Performance by remedy")
}

func TestErrorsStayBesideTheScore(t *testing.T) {
	r := build(t, cell("sharded", 0, size(1, 8), scoring(func(_, run int) float64 { return []float64{1, rt.NotBegun, rt.Failed}[min(run, 2)] })))
	c := r.Cells[0]
	wantEqual(t, []any{c.Conversations, c.Errors, c.Unfinished, c.Performance.Value}, []any{1, 6, 1, stats.Number(100)})
	for _, format := range []string{"table", "markdown"} {
		wantText(t, write(t, r, format), "1 of 8 scored, 6 errors, 1 unfinished", "status 500")
	}
	r = build(t, cell("full", 8), cell("sharded", 0, scoring(rt.Always(rt.Failed))))
	wantEqual(t, []bool{r.Cells[1].Performance.Value.Known(), r.Drops[0].Points.Value.Known()}, []bool{false, false})
}

func TestWeaknessesAreCounted(t *testing.T) {
	r := build(t, cell("sharded", 5, editing(func(c *transcript.Conversation) {
		c.Unsure = c.Score == 0
		c.Turns[2].Reply().Finish, c.Turns[1].UserFault, c.Turns[2].Reply().Dropped = chat.CutOff, "empty", []string{"temperature"}
	})))
	wantText(t, write(t, r, "table"), "100 of 200 verdicts are unsure (50%)", "200 of 200 conversations rest on a reply that was cut off",
		"200 of 600 user turns were replaced", "200 of 600 requests had a setting refused")
}

func TestVerdicts(t *testing.T) {
	noisy := scoring(rt.Passes(func(i int) int { return 10 * (i / 2 % 2) }))
	judged := func(c *rt.Cell) { c.Judge = "j" }
	doubtful := func(n int) func(*rt.Cell) { // the first so many wrong conversations
		return editing(func(c *transcript.Conversation) {
			if c.Unsure = c.Score == 0 && n > 0; c.Unsure {
				n--
			}
		})
	}
	for want, cells := range map[string][]rt.Cell{
		"gets lost over several turns: it scores 90.0":                              {cell("full", 9), cell("sharded", 2, doubtful(20))},
		"80 doubtful conversations counted as right; --judge-model would settle it": {cell("full", 8), cell("sharded", 4, doubtful(80))},
		"reading the unsure ones in astray view would settle it":                    {cell("full", 8, judged), cell("sharded", 4, judged, doubtful(80))},
		"may come from doubtful verdicts":                                           {cell("full", 4, doubtful(80)), cell("sharded", 8)},
		"100.0 in full and 100.0 in sharded, and the loss could be anything from":   {cell("full", 11, size(30, 10)), cell("sharded", 11, size(30, 10))},
		"gets lost over several turns: it scores 80.0 in full and 40.0 in sharded":  {cell("full", 8), cell("sharded", 4)},
		"does better over several turns":                                            {cell("full", 4), cell("sharded", 8)},
		"no clear loss":                                                             {cell("full", 8, size(60, 10)), cell("sharded", 8, size(60, 10))},
		"too few runs to tell: the model scores":                                    {cell("full", 8, size(4, 10)), cell("sharded", 1, size(4, 10))},
		"which more instructions would narrow":                                      {cell("full", 6), cell("sharded", 0, noisy)},
		"too low in full to tell":                                                   {cell("full", 1), cell("sharded", 1)},
		"add full":                                                                  {cell("sharded", 4)},
		"add sharded":                                                               {cell("full", 4), cell("concat", 4)},
		"no score yet (0 of 200 scored, 200 unfinished)":                            {cell("full", 0, scoring(rt.Always(rt.NotBegun)))},
	} {
		wantText(t, build(t, cells...).Runs[0].Models[0].Verdict, want)
	}
}

func TestPassKNeverRisesWithK(t *testing.T) {
	// The instructions that fail have fewer runs.
	unequal := scoring(func(i, run int) float64 {
		if i%2 == 1 && run >= 6 {
			return rt.Failed
		}
		return float64(1 - i%2)
	})
	passes := build(t, cell("sharded", 0, unequal)).Cells[0].PassK
	if len(passes) < 6 || !slices.IsSortedFunc(passes, func(a, b report.PassK) int { return int(b.Value - a.Value) }) {
		t.Errorf("pass^k is %v", passes)
	}
}

func TestAGainMustHoldBeyondDoubt(t *testing.T) {
	unsure := editing(func(c *transcript.Conversation) { c.Unsure = c.Score == 0 })
	r := build(t, cell("full", 9), cell("sharded", 3, unsure), cell("sharded", 8, remedy("restate")))
	wantEqual(t, r.Remedies[0].Helps(), false)
	wantText(t, write(t, r, "table"), "The gain is not shown")
	wantEqual(t, build(t, cell("full", 9), cell("sharded", 3), cell("sharded", 8, remedy("restate"), unsure)).Remedies[0].Helps(), true)
}

func TestUsageCountsAConversationOnce(t *testing.T) {
	priced := editing(func(c *transcript.Conversation) {
		c.Spend.Model.Priced, c.Spend.Model.USD = 1, 0.01
		c.Spend.Judge = chat.Usage{Calls: 1}
	})
	r := build(t, cell("full", 5, priced), cell("full", 5, priced, size(30, 10), func(c *rt.Cell) { c.Data = "d2" }))
	wantEqual(t, r.Usage.Roles.Model, report.Usage{Calls: 300, InputTokens: new(3000), OutputTokens: new(1500), USD: new(3.0)})
	wantEqual(t, r.Usage.Usage, report.Usage{Calls: 600})
	wantText(t, write(t, r, "table"), "300 of 300 scored", "judge 300 unknown unknown unknown", "total 600 at least 3,000 at least 1,500 at least 3.00")

	unlogged := editing(func(c *transcript.Conversation) { c.Spend = transcript.Spend{} })
	wantEqual(t, build(t, cell("full", 5, unlogged)).Usage.Usage, report.Usage{})
}

func TestOrderOfPlayChangesNothing(t *testing.T) {
	stored := func(place func(i, n int) int) string {
		var cells []rt.Cell
		for k, setting := range []transcript.Setting{"full", "sharded", "full", "sharded"} {
			cells = append(cells, cell(setting, 0, task([]string{"math", "code"}[k/2]), func(c *rt.Cell) {
				c.Score = func(i, run int) float64 { return math.Abs(math.Sin(float64(k + place(i, 20)*place(run, 10)))) }
				c.Describe = func(i int, in *store.Instruction) {
					in.TaskID, in.Group = fmt.Sprint(place(i, 20)), fmt.Sprint(place(i, 20)%12)
					in.Hash = in.Task + in.TaskID
				}
			}))
		}
		if place(0, 2) == 1 {
			slices.Reverse(cells)
		}
		return write(t, build(t, cells...), "json")
	}
	wantEqual(t, stored(func(i, n int) int { return n - 1 - i }), stored(func(i, _ int) int { return i }))
}

// BenchmarkReport reports on about 200,000 conversations, in two shapes.
func BenchmarkReport(b *testing.B) {
	for name, shape := range map[string]struct{ models, tasks, instructions, runs int }{
		"15 models":          {15, 6, 75, 10},
		"20000 instructions": {1, 1, 20000, 5},
	} {
		b.Run(name, func(b *testing.B) {
			settings := []transcript.Setting{"full", "sharded", "concat"}[:min(shape.models+1, 3)]
			r := rand.New(rand.NewPCG(1, 2))
			var cells []rt.Cell
			for i := range shape.models * shape.tasks {
				for _, setting := range settings {
					cells = append(cells, cell(setting, 0, size(shape.instructions, shape.runs), task(fmt.Sprint("task", i%shape.tasks)),
						scoring(func(int, int) float64 { return float64(r.IntN(2)) }), func(c *rt.Cell) { c.Model = fmt.Sprint("m", i/shape.tasks) }))
				}
			}
			st := rt.Open(b, cells...)
			b.ReportAllocs()
			for b.Loop() {
				write(b, buildFrom(b, st), "table")
			}
		})
	}
}
