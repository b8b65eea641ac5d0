package diagnose

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// spoken returns a conversation with one shard a turn, and a word for each
// reply: ? asks, ! is right, - takes the answer back, and any other is a wrong answer.
func spoken(replies string) (c transcript.Conversation) {
	for i, word := range strings.Fields(replies) {
		grade := transcript.Score{Name: transcript.AnswerScore, Kind: transcript.Attempt, Answer: word, Sure: true, Value: new(0.0)}
		switch word[0] {
		case '?':
			grade = transcript.Score{Name: transcript.AnswerScore, Kind: transcript.Clarification, Sure: true}
		case '-':
			grade.Kind, grade.Answer = transcript.Discussion, ""
		case '!':
			grade.Value = new(1.0)
		}
		c.Turns = append(c.Turns, transcript.Turn{Shards: []int{i}, Steps: transcript.Replied(transcript.Reply{Text: word}), Scores: []transcript.Score{grade}})
	}
	c.Turns[len(c.Turns)-1].Last = true
	c.End(transcript.AllSaid, len(c.Turns), transcript.StandingAnswer(c.Turns))
	return c
}

func control(setting transcript.Setting, instructions, passes int) rt.Cell {
	return rt.Cell{Condition: transcript.Condition{Setting: setting}, Instructions: instructions, Runs: 4, Score: rt.Passes(func(int) int { return passes })}
}

// sharded gives each instruction of three shards the same runs.
func sharded(instructions int, runs ...transcript.Conversation) rt.Cell {
	return rt.Cell{
		Condition: transcript.Condition{Setting: sim.Sharded}, Instructions: instructions, Runs: len(runs),
		Score: func(_, run int) float64 { return float64(run) }, // tells Edit which run it has
		Edit:  func(c *transcript.Conversation) { *c = runs[int(c.Score)] },
	}
}

func build(t testing.TB, st *store.Store) *Report {
	t.Helper()
	runs, err := st.Runs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	figures, err := report.Build(t.Context(), st, runs, report.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Build(t.Context(), st, figures.Runs[0], Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestCauses(t *testing.T) {
	with := func(replies string, change func(turns []transcript.Turn)) transcript.Conversation {
		c := spoken(replies)
		change(c.Turns)
		c.End(transcript.AllSaid, len(c.Turns), transcript.StandingAnswer(c.Turns))
		return c
	}
	for name, c := range map[string]struct {
		played       transcript.Conversation
		full, concat int // passes of 4
		want         Cause
	}{
		"new mistakes":         {spoken("a b c"), 4, 4, Other},
		"sticks":               {spoken("a b b"), 4, 4, Repeated},
		"goes back":            {spoken("a b a"), 4, 4, Repeated},
		"repeats, then moves":  {spoken("a a b"), 4, 4, Other},
		"right, then wrong":    {spoken("! a a"), 4, 4, GaveUp},
		"takes back a right":   {spoken("a ! -"), 4, 4, GaveUp},
		"takes back a repeat":  {spoken("a a -"), 4, 4, Other},
		"takes back, repeats":  {spoken("a - a"), 4, 4, Repeated},
		"one answer only":      {spoken("a ? ?"), 4, 4, Other},
		"only asks":            {spoken("? ? ?"), 4, 4, NeverAnswered},
		"too hard":             {spoken("a a a"), 1, 0, FailsInFull},
		"half right in full":   {spoken("a a a"), 2, 2, Repeated},
		"badly sharded":        {spoken("a a a"), 4, 1, Reworded},
		"a shard is unsaid":    {spoken("a a"), 4, 4, UserAtFault},
		"the user misbehaves":  {with("a a a", func(ts []transcript.Turn) { ts[1].UserFault = "empty" }), 4, 4, UserAtFault},
		"cut off at the end":   {with("? ? ?", func(ts []transcript.Turn) { ts[2].Reply().Finish = chat.CutOff }), 0, 0, CutOff},
		"cut off, then asks":   {with("a b ?", func(ts []transcript.Turn) { ts[1].Reply().Finish = chat.CutOff }), 4, 4, CutOff},
		"cut off earlier":      {with("a b c", func(ts []transcript.Turn) { ts[0].Reply().Finish = chat.CutOff }), 4, 4, Other},
		"partly right, no hit": {with("a b c", func(ts []transcript.Turn) { ts[2].Grade().Value = new(0.9) }), 4, 4, Other},
	} {
		t.Run(name, func(t *testing.T) {
			st := rt.Open(t, control(sim.Full, 1, c.full), control(sim.Concat, 1, c.concat), sharded(1, c.played))
			bin := build(t, st).Diagnoses[0].Causes[0]
			stored, err := st.Conversation(t.Context(), bin.Conversations[0])
			if err != nil {
				t.Fatal(err)
			}
			figures, err := report.OfRun(t.Context(), st, "", nil)
			if err != nil {
				t.Fatal(err)
			}
			m := figures.Runs[0].Models[0]
			alone, err := CauseIn(t.Context(), st, stored, m, m.Main().Cells[0])
			if bin.Cause != c.want || alone != c.want || err != nil {
				t.Errorf("got %s, and alone %s (%v); want %s", bin.Cause, alone, err, c.want)
			}
		})
	}
}

func TestAdviceFollowsTheFigures(t *testing.T) {
	right, stuck := spoken("? ? !"), spoken("a a a")
	plain := sharded(12, right, stuck) // it repeats itself, and answers too early
	unsure := spoken("a a a")
	unsure.Turns[2].Grade().Sure = false
	unsure.End(transcript.AllSaid, 3, transcript.StandingAnswer(unsure.Turns))
	const hint = "Measure --remedy none,hint:"
	with := func(remedy string, runs ...transcript.Conversation) rt.Cell {
		c := sharded(12, runs...)
		c.Remedy = remedy
		return c
	}
	for name, c := range map[string]struct {
		cells []rt.Cell
		want  []string // how each sentence starts
	}{
		"none measured": {[]rt.Cell{plain}, []string{"Measure --remedy none,auto:"}},
		"one helps": {
			[]rt.Cell{plain, with("auto", right, right), with("user-only", stuck, stuck)},
			[]string{
				"Use the remedy auto: in this run, sharded + auto gains 50 ",
				"Avoid what did harm in this run: sharded + user-only",
			},
		},
		"a gain in doubt": {
			[]rt.Cell{sharded(12, right, unsure), with("auto", right, right)},
			[]string{"No clear gain in this run: sharded + auto changes the score by 50 ", hint},
		},
		"user-only helps": {[]rt.Cell{plain, with("user-only", right, right)}, []string{"Use the remedy user-only:"}},
		"no difference": {
			[]rt.Cell{plain, with("auto", right, stuck)},
			[]string{"No clear gain in this run: sharded + auto", hint},
		},
		"none is left": {
			[]rt.Cell{plain, with("auto", stuck, stuck), with("hint", stuck, stuck)},
			[]string{"Avoid"},
		},
		"no baseline": {
			[]rt.Cell{with("auto", right, stuck)},
			[]string{"There is nothing to compare sharded + auto with", hint},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := build(t, rt.Open(t, append(c.cells, control(sim.Full, 12, 4))...)).Leading()[0]
			if !d.Has(Repeats) || !slices.EqualFunc(d.Advice, c.want, strings.HasPrefix) {
				t.Errorf("for the flaws %v, got %q, want %q", d.Findings, d.Advice, c.want)
			}
		})
	}
}

func TestPooledAdviceAsksForNothingThatWasMeasured(t *testing.T) {
	var cells []rt.Cell
	for _, model := range []string{"a", "b"} {
		for _, remedy := range []string{"none", "auto"} {
			c := sharded(12, spoken("a a a"))
			c.Model, c.Remedy = model, remedy
			cells = append(cells, c)
		}
	}
	want := []string{"This run has measured remedies", "Measure --remedy none,hint:"}
	if got := build(t, rt.Open(t, cells...)).Pooled.Advice; !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPartialCreditFailsInFullOnlyIfFullIsNoBetter(t *testing.T) {
	for score, want := range map[float64]bool{36: true, 45: true, 20: false} {
		if got := mostDoAsBadly([]float64{38, 40, 42}, score); got != want {
			t.Errorf("%v against about 40: got %v", score, got)
		}
	}
}

func summary(bins []Bin) (texts []string) {
	for _, b := range bins {
		texts = append(texts, fmt.Sprintf("%s: %s of %d", b.Label, b.Value.Text(0), len(b.Conversations)))
	}
	return texts
}

func TestAnalysesOfKnownConversations(t *testing.T) {
	failure := spoken("a")
	failure.Fail(fmt.Errorf("status 500"))
	d := build(t, rt.Open(t, control(sim.Full, 10, 4), sharded(10,
		spoken("? ? !"), spoken("? bb !!"), spoken("aaa bbb ccc"), spoken("aaaa bbbbbb cccccccc"), spoken("!!!!!!!!!"), failure,
	))).Diagnoses[0]

	var bloat, attempts []Bin
	for _, g := range d.Bloat {
		bloat = append(bloat, g.Bin)
	}
	for _, turn := range d.Turns {
		attempts = append(attempts, turn.Kinds[transcript.Attempt])
	}
	for name, c := range map[string]struct {
		got  []Bin
		want []string
	}{
		"first attempt": {d.FirstAttempt, []string{"20–40%: 33 of 30", "60–80%: 100 of 10", "80–100%: 100 of 10"}},
		"recovery":      {d.Recovery.Bins, []string{"no attempt: 100 of 10", "a wrong first attempt: 33 of 30"}},
		"bloat":         {bloat, []string{"1: 4 of 50", "2: 4 of 30", "3: 6 of 20", "right: 4 of 30"}},
		"verbosity":     {d.Verbosity.Bins, []string{"shortest: 100 of 10", "short: 100 of 10", "median: 0 of 10", "long: 0 of 10", "longest: 100 of 10"}},
		"attempts":      {attempts, []string{"answer_attempt: 60 of 30", "answer_attempt: 75 of 30", "answer_attempt: 100 of 40"}},
	} {
		if diff := cmp.Diff(c.want, summary(c.got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if got, want := []int{d.Conversations, d.Failed, d.Unscored}, []int{50, 20, 10}; !slices.Equal(got, want) {
		t.Errorf("scored, failed and unscored: got %v, want %v", got, want)
	}
	if l := d.Losses[0]; l.Full != 100 || l.Own != 60 || len(l.Failed) != 2 {
		t.Errorf("the first loss is %+v", l)
	}
}

func TestSaysWhatABareLogCannotShow(t *testing.T) {
	log := sharded(10, spoken("a b c"))
	log.Imported, log.Describe = true, func(_ int, in *store.Instruction) { in.Shards = 0 }
	d := build(t, rt.Open(t, log)).Diagnoses[0]
	for _, want := range []string{"no score in full", "no score in concat", "--data", "number of shards is unknown", "token limit", "two or more runs"} {
		if !strings.Contains(strings.Join(d.Unknown, "\n"), want) {
			t.Errorf("%q is missing from %q", want, d.Unknown)
		}
	}
	if len(d.FirstAttempt) > 0 || len(d.Suspects) > 0 || d.Recovery.Bins[0].Count != 10 {
		t.Errorf("got first attempts %v, suspects %v and recovery %v", d.FirstAttempt, d.Suspects, d.Recovery)
	}
}

// The model here guesses and rambles at random, and neither bears on its score.
func TestChanceIsSeldomCalledAFlaw(t *testing.T) {
	const trials = 200
	r, flawed := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		s := newSurvey()
		for i := range 30 {
			rate := r.Float64()
			draw := func() float64 { return 100 * float64(int(rate+r.Float64())) }
			sub := &instructionScores{instruction: &store.Instruction{Shards: 3}, full: []float64{draw(), draw(), draw(), draw(), draw()}}
			sub.unit.Name = fmt.Sprint(i)
			runs := make([]play, 5)
			for n := range runs {
				c := spoken([]string{"?", "a"}[r.IntN(2)] + " ? " + strings.Repeat("b", 1+r.IntN(50)))
				runs[n] = play{score: draw(), turns: c.Summaries(), instructionScores: sub}
				s.addTiming(runs[n])
			}
			s.addVerbosity(runs)
		}
		var d Diagnosis
		if s.conclude(&d, nil); len(d.Findings) > 0 {
			flawed++
		}
	}
	if t.Logf("a flaw is named in %d of %d", flawed, trials); flawed > trials/20 {
		t.Error("want at most 5%")
	}
}

// BenchmarkDiagnose reads 15 models' 202,500 conversations, report included.
func BenchmarkDiagnose(b *testing.B) {
	var runs []transcript.Conversation
	for _, replies := range []string{"? ? !", "a b !", "a a a", "? b c", "? ? ?"} {
		runs = append(runs, spoken(replies), spoken(replies))
	}
	var cells []rt.Cell
	for i := range 15 * 6 {
		for _, c := range []rt.Cell{control(sim.Full, 75, 8), control(sim.Concat, 75, 8), sharded(75, runs...)} {
			c.Model, c.Task, c.Runs = fmt.Sprint("m", i/6), fmt.Sprint("task", i%6), len(runs)
			cells = append(cells, c)
		}
	}
	st := rt.Open(b, cells...)
	b.ReportAllocs()
	for b.Loop() {
		build(b, st).Page()
	}
}
