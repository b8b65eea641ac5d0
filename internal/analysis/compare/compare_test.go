package compare

import (
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	sized := func(instructions, runs, passes int, run string) rt.Cell {
		return with(sharded(run, "m", 0), func(c *rt.Cell) {
			c.Instructions, c.Runs, c.Score = instructions, runs, rt.Passes(func(int) int { return passes })
		})
	}
	perfect := sized(20, 10, 10, "base")
	in := func(s transcript.Setting, c rt.Cell) rt.Cell {
		c.Setting = s
		return c
	}
	// spoiling stores as void the runs that score 0.
	spoiling := func(c rt.Cell) rt.Cell {
		c.Edit = func(v *transcript.Conversation) {
			if v.Score == 0 {
				v.MakeVoid(transcript.NeverEnded, len(v.Turns), "the user never ended")
			}
		}
		return c
	}
	oneGets := func(score float64) rt.Cell {
		return with(sized(30, 10, 10, "new"), func(c *rt.Cell) {
			c.Score = func(i, _ int) float64 { return map[bool]float64{true: score, false: 1}[i == 3] }
		})
	}
	edited := with(sharded("new", "m", 7), func(c *rt.Cell) {
		c.Describe = func(i int, in *store.Instruction) { in.Hash += map[int]string{4: "'"}[i] }
	})
	for name, c := range map[string]struct {
		base, next rt.Cell
		want       Outcome
		says       string
	}{
		"unchanged":                    {base, sharded("new", "m", 7), Passed, "no clear change"},
		"better":                       {base, sharded("new", "m", 9), Passed, "rose by 20.0"},
		"worse":                        {base, sharded("new", "m", 4), Failed, "fell by 30.0"},
		"worse by the limit":           {base, sharded("new", "m", 6), Passed, "fell by 10.0"},
		"under another name":           {base, sharded("new", "other", 4), Failed, "fell by 30.0"},
		"worse with a remedy":          {base, with(sharded("new", "m", 4), func(c *rt.Cell) { c.Remedy = "auto" }), Failed, "sharded → sharded + auto"},
		"one case, 4 runs":             {sized(1, 4, 4, "base"), sized(1, 4, 0, "new"), Failed, "q00000 fell from 100.0 to 0.0"},
		"one case, 3 runs":             {sized(1, 3, 3, "base"), sized(1, 3, 0, "new"), Undecided, "too few runs to tell"},
		"one case, the same":           {sized(1, 4, 4, "base"), sized(1, 4, 4, "new"), Passed, "The gate passed"},
		"one case, a slip":             {sized(1, 10, 10, "base"), sized(1, 10, 9, "new"), Passed, "The gate passed"},
		"one run, 6 cases":             {sized(6, 1, 1, "base"), sized(6, 1, 0, "new"), Failed, "fell by 100.0"},
		"one run, 5 cases":             {sized(5, 1, 1, "base"), sized(5, 1, 1, "new"), Undecided, "too few runs to tell"},
		"one run, a few flip":          {sized(20, 1, 1, "base"), losing(sized(20, 1, 1, "new"), 3, 0), Passed, "too few for one broken instruction"},
		"unequal runs":                 {sized(1, 2, 2, "base"), sized(1, 12, 0, "new"), Failed, "over 2 and 12 runs"},
		"a base of 0":                  {sized(20, 10, 0, "base"), sized(20, 10, 0, "new"), Undecided, "BASE is too low"},
		"up from 0":                    {sized(20, 10, 0, "base"), sized(20, 10, 9, "new"), Passed, "did not fall"},
		"in full":                      {in(sim.Full, base), in(sim.Full, sharded("new", "m", 4)), Failed, "Performance in full"},
		"one case breaks":              {perfect, oneGets(0), Failed, "Instruction q00003 fell from 100.0 to 0.0"},
		"one case scores less":         {perfect, oneGets(0.7), Failed, "Instruction q00003 fell from 100.0 to 70.0"},
		"one case is within the limit": {perfect, oneGets(0.9), Passed, "within the limit"},
		"one case is all errors":       {perfect, oneGets(rt.Failed), Undecided, "has not scored (q00003)"},
		"one case is void":             {perfect, spoiling(oneGets(0)), Failed, "void rose from 0.0% to 100.0% for instruction q00003"},
		"more are void":                {perfect, spoiling(sized(20, 10, 9, "new")), Failed, "void rose from 0.0% to 10.0% in sharded"},
		"all are void":                 {perfect, spoiling(sized(20, 10, 0, "new")), Failed, "void rose from 0.0% to 100.0% in sharded"},
		"some were void":               {spoiling(sized(20, 10, 8, "base")), spoiling(sized(20, 10, 8, "new")), Passed, "40 void"},
		"many were void":               {spoiling(sized(20, 10, 5, "base")), spoiling(sized(20, 10, 5, "new")), Undecided, "100 of 200 conversations are void"},
		"a case is dropped":            {base, with(sharded("new", "m", 7), func(c *rt.Cell) { c.Instructions = 19 }), Undecided, "NEW lacks or has not scored (q00019)"},
		"a case is edited":             {base, edited, Undecided, "different content in NEW (q00004)"},
		"5% errors":                    {base, losing(sharded("new", "m", 7), 10, rt.Failed), Passed, "190 of 200 scored"},
		"more errors":                  {base, losing(sharded("new", "m", 7), 11, rt.Failed), Failed, "189 of 200 scored, 11 errors"},
		"nothing but errors":           {base, losing(sharded("new", "m", 7), 200, rt.Failed), Failed, "0 of 200 scored"},
		"stopped early":                {base, losing(sharded("new", "m", 7), 11, rt.NotBegun), Failed, "11 unfinished"},
		"errors in the base":           {losing(base, 11, rt.Failed), sharded("new", "m", 7), Failed, "base:m has 189 of 200"},
		"another temperature":          {base, with(sharded("new", "m", 7), func(c *rt.Cell) { c.Temperature = new(0.0) }), Passed, "temperature 1 → temperature 0"},
		"some rise, more fall":         {base, with(base, func(c *rt.Cell) { c.Run, c.Score = "new", rt.Passes(func(i int) int { return 10 * min(i%5/2, 1) }) }), Failed, "fell by 15.0"},
	} {
		t.Run(name, func(t *testing.T) {
			st := rt.Open(t, c.base, c.next)
			for _, strict := range []bool{false, true} {
				r, err := Run(t.Context(), st, Options{"base", "new", new(10.0), strict})
				if err != nil {
					t.Fatal(err)
				}
				var text, junit strings.Builder
				if err := errors.Join(Write(&text, r, "table"), WriteJUnit(&junit, r), Write(io.Discard, r, "json")); err != nil {
					t.Fatal(err)
				}
				if r.Gate.Outcome != c.want || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), c.says) {
					t.Fatalf("the gate %s, want %s and %q:\n%s", r.Gate.Outcome, c.want, c.says, &text)
				}
				var parsed struct {
					Suite junitSuite `xml:"testsuite"`
				}
				err = xml.Unmarshal([]byte(junit.String()), &parsed)
				failed := slices.ContainsFunc(parsed.Suite.Cases, func(c junitCase) bool { return c.Failure != nil })
				want := c.want == Failed || strict && c.want == Undecided
				if err != nil || failed != want || failed != (parsed.Suite.Failures > 0) {
					t.Errorf("JUnit disagrees (%v):\n%s", err, &junit)
				}
			}
		})
	}
}

func TestADroppedTaskIsMissingButADroppedSettingIsNot(t *testing.T) {
	base := sharded("base", "m", 7)
	st := rt.Open(t, base, sharded("new", "m", 7),
		with(base, func(c *rt.Cell) { c.Setting = sim.Full }),
		with(base, func(c *rt.Cell) { c.Task, c.Setting, c.Instructions = "script", sim.Script, 1 }))
	r, err := Run(t.Context(), st, Options{Base: "base", New: "new"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := r.Comparisons[0].Missing, []Missing{{"script", "q00000", false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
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
		{"base", "two"}:       "RUN:MODEL",
		{"base", "typo"}:      `no run or model "typo"`,
	} {
		if _, err := Run(t.Context(), st, Options{args[0], args[1], new(5.0), false}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), want) {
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
	if want := (Change{"math", "q00003", "sharded", 70, 0, false}); c.Changed[0] != want || len(c.Changed) != maxChanged {
		t.Errorf("got %v, want %d that begin with %v", c.Changed, maxChanged, want)
	}
}

func TestExampleWorkflowIsValid(t *testing.T) {
	workflow := filepath.Join(testkit.Root(t), "examples", "github-actions.yml")
	if out, err := exec.CommandContext(t.Context(), testkit.Program(t, "actionlint"), workflow).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
