package compare

import (
	"encoding/xml"
	"errors"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// sharded is 20 instructions of 10 runs, which pass about so many times.
func sharded(run, model string, passes int) rt.Cell {
	return rt.Cell{
		Run: run, Condition: transcript.Condition{Model: model, Setting: sim.Sharded}, Instructions: 20, Runs: 10,
		Score: rt.Passes(func(i int) int { return passes + (i+passes)%2 }),
	}
}

func with(c rt.Cell, change func(*rt.Cell)) rt.Cell {
	change(&c)
	return c
}

// losing gives the first n conversations the given fate.
func losing(c rt.Cell, n int, fate float64) rt.Cell {
	score := c.Score
	c.Score = func(i, run int) float64 {
		if run*c.Instructions+i < n {
			return fate
		}
		return score(i, run)
	}
	return c
}

func TestGate(t *testing.T) {
	base := sharded("base", "m", 7)
	few := func(c *rt.Cell) { c.Instructions = 9 }
	for name, c := range map[string]struct {
		base, next rt.Cell
		want       Outcome
		says       string
	}{
		"unchanged":            {base, sharded("new", "m", 7), Passed, "no clear change"},
		"better":               {base, sharded("new", "m", 9), Passed, "rose by 20.0"},
		"worse":                {base, sharded("new", "m", 4), Failed, "fell by 30.0"},
		"worse by the limit":   {base, sharded("new", "m", 6), Passed, "fell by 10.0"},
		"under another name":   {base, sharded("new", "other", 4), Failed, "fell by 30.0"},
		"worse with a remedy":  {base, with(sharded("new", "m", 4), func(c *rt.Cell) { c.Remedy = "auto" }), Failed, "sharded → sharded + auto"},
		"too few":              {base, with(sharded("new", "m", 0), few), Undecided, "COULD NOT TELL"},
		"5% errors":            {base, losing(sharded("new", "m", 7), 10, rt.Failed), Passed, "190 of 200 scored"},
		"more errors":          {base, losing(sharded("new", "m", 7), 11, rt.Failed), Failed, "189 of 200 scored, 11 errors"},
		"nothing but errors":   {base, losing(sharded("new", "m", 7), 200, rt.Failed), Failed, "0 of 200 scored"},
		"stopped early":        {base, losing(sharded("new", "m", 7), 11, rt.NotBegun), Failed, "11 unfinished"},
		"errors in the base":   {losing(base, 11, rt.Failed), sharded("new", "m", 7), Failed, "base:m has 189 of 200"},
		"another temperature":  {base, with(sharded("new", "m", 7), func(c *rt.Cell) { c.Temperature = new(0.0) }), Passed, "temperature 1 → temperature 0"},
		"a large fall, unsure": {base, with(base, func(c *rt.Cell) { c.Run, c.Score = "new", rt.Passes(func(i int) int { return 10 * min(i%5/2, 1) }) }), Passed, "no clear change"},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := Run(t.Context(), rt.Open(t, c.base, c.next), Options{"base", "new", new(10.0)})
			if err != nil {
				t.Fatal(err)
			}
			var text, junit strings.Builder
			if err := errors.Join(Write(&text, r, "table"), WriteJUnit(&junit, r)); err != nil {
				t.Fatal(err)
			}
			if r.Gate.Outcome != c.want || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), c.says) {
				t.Errorf("the gate %s, want %s and %q:\n%s", r.Gate.Outcome, c.want, c.says, &text)
			}
			var parsed struct {
				Suite junitSuite `xml:"testsuite"`
			}
			err = xml.Unmarshal([]byte(junit.String()), &parsed)
			failed := slices.ContainsFunc(parsed.Suite.Cases, func(c junitCase) bool { return c.Failure != nil })
			if err != nil || failed != (c.want == Failed) || failed != (parsed.Suite.Failures > 0) {
				t.Errorf("JUnit disagrees (%v):\n%s", err, &junit)
			}
		})
	}
}

func TestSidesAreRunsOrModels(t *testing.T) {
	const a, b = "openai/a@http://127.0.0.1:1/v1", "ollama/b:7b"
	st := rt.Open(t, sharded("old", a, 1), sharded("old", b, 2), sharded("mid", a, 4), sharded("mid", b, 6), sharded("new", a, 9))
	for args, want := range map[[2]string]string{
		{"old", "mid"}:               "40.0 30.0",
		{"old", "new"}:               "80.0",
		{a, b}:                       "20.0",
		{"openai/a", "b:7b"}:         "20.0",
		{"old:" + b, "new:openai/a"}: "70.0",
		{"old:a", a}:                 "80.0",
	} {
		r, err := Run(t.Context(), st, Options{Base: args[0], New: args[1]})
		if err != nil {
			t.Fatal(args, err)
		}
		var got []string
		for _, c := range r.Comparisons {
			got = append(got, c.Differences[0].Points.Value.Text(1))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v: got %v, want %s", args, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	rewrite := func(c *rt.Cell) { c.Describe = func(_ int, in *store.Instruction) { in.Hash += "'" } }
	st := rt.Open(t, sharded("base", "m", 5),
		with(sharded("code", "m", 5), func(c *rt.Cell) { c.Task = "code" }),
		with(sharded("rewritten", "m", 5), rewrite),
		with(with(sharded("log", "m", 5), rewrite), func(c *rt.Cell) { c.Imported = true }),
		with(sharded("full", "m", 5), func(c *rt.Cell) { c.Setting = sim.Full }),
		sharded("two", "x", 5), sharded("two", "y", 5))
	for args, want := range map[[2]string]string{
		{"base", "code"}:      "no instruction in common",
		{"base", "rewritten"}: "20 share an id, but not their content",
		{"base", "full"}:      "scored in the same setting",
		{"full", "full"}:      "the gate is on sharded",
		{"base", "two"}:       "RUN:MODEL",
		{"base", "typo"}:      `no run or model "typo"`,
	} {
		if _, err := Run(t.Context(), st, Options{args[0], args[1], new(5.0)}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
	if _, err := Run(t.Context(), st, Options{Base: "log", New: "base"}); err != nil {
		t.Errorf("an imported run pairs by id alone, but got %v", err)
	}
}

func TestOverallIsTheMeanOverTasks(t *testing.T) {
	code := func(c *rt.Cell) { c.Task, c.Instructions = "code", 10 }
	broken := with(sharded("new", "m", 7), func(c *rt.Cell) {
		c.Score = rt.Passes(func(i int) int { return map[bool]int{false: 7 + (i+7)%2}[i == 3] })
	})
	st := rt.Open(t, sharded("base", "m", 7), with(sharded("base", "m", 7), code), broken, with(sharded("new", "m", 5), code))
	r, err := Run(t.Context(), st, Options{Base: "base", New: "new"})
	if err != nil {
		t.Fatal(err)
	}
	c := r.Comparisons[0]
	var got []string
	for _, d := range c.Differences {
		got = append(got, d.Task+" "+d.Points.Value.Text(2))
	}
	if want := []string{"code -20.00", "math -3.50", "all -11.75"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := (Change{"math", "q00003", "sharded", 70, 0}); c.Changed[0] != want || len(c.Changed) != maxChanged {
		t.Errorf("got %v, want %d that begin with %v", c.Changed, maxChanged, want)
	}
}

// simulated is a model that plays 10 runs of instructions with these pass rates.
func simulated(r *rand.Rand, rates []float64) *report.Model {
	c := &report.Cell{Identity: report.Identity{Task: "math", Setting: sim.Sharded}, Depth: 10}
	for i, rate := range rates {
		id := strconv.Itoa(1000 + i)
		runs := make([]float64, c.Depth)
		for n := range runs {
			if r.Float64() < rate {
				runs[n] = 100
			}
		}
		slices.Sort(runs)
		c.Scores = append(c.Scores, report.Scores{Instruction: &store.Instruction{TaskID: id, Hash: id}, Runs: runs})
	}
	return &report.Model{Cells: []*report.Cell{c}, Series: []*report.Series{{}}}
}

// failures returns the percentage of 400 gates at 5 points that fail, and the
// mean regression that they say they could detect.
func failures(instructions int, worsen func(r *rand.Rand, rate float64) float64) (percent, detectable float64) {
	const trials = 400
	r := rand.New(rand.NewPCG(5, 6))
	for range trials {
		before, after := make([]float64, instructions), make([]float64, instructions)
		for i := range before {
			before[i] = 0.2 + 0.8*r.Float64()
			after[i] = worsen(r, before[i])
		}
		result := of([][2]*report.Model{{simulated(r, before), simulated(r, after)}}, new(5.0))
		if result.Gate.Outcome == Failed {
			percent += 100.0 / trials
		}
		detectable += float64(result.Comparisons[0].Differences[0].Detectable) / trials
	}
	return percent, detectable
}

func falling(points float64) func(*rand.Rand, float64) float64 {
	return func(_ *rand.Rand, rate float64) float64 { return rate - points/100 }
}

func TestGateSparesUnchangedModels(t *testing.T) {
	for _, instructions := range []int{10, 30, 100} {
		got, _ := failures(instructions, falling(0))
		if t.Logf("%d instructions: %.2f%% fail", instructions, got); got > 5 {
			t.Error("want at most 5%")
		}
	}
}

func TestGateCatchesATenPointFall(t *testing.T) {
	for name, worsen := range map[string]func(*rand.Rand, float64) float64{
		"even": falling(10),
		"a third of the instructions halve": func(r *rand.Rand, rate float64) float64 {
			if r.IntN(3) == 0 {
				return rate / 2
			}
			return rate
		},
	} {
		got, _ := failures(100, worsen)
		if t.Logf("%s: %.2f%% caught", name, got); got < 95 {
			t.Error("want at least 95%")
		}
	}
}

func TestDetectableIsCaughtFourTimesInFive(t *testing.T) {
	for _, instructions := range []int{20, 100} {
		_, detectable := failures(instructions, falling(0))
		got, _ := failures(instructions, falling(detectable))
		if t.Logf("%d instructions: a fall of %.1f is caught %.1f%% of the time", instructions, detectable, got); got < 72 || got > 88 {
			t.Error("want about 80%")
		}
	}
}

func TestExampleWorkflowIsValid(t *testing.T) {
	workflow := filepath.Join(testkit.Root(t), "examples", "github-actions.yml")
	if out, err := exec.CommandContext(t.Context(), testkit.Program(t, "actionlint"), workflow).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
