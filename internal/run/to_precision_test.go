package run_test

import (
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// dice is an engine that calls no model. It gives a conversation the score of a
// seeded throw: each template has a pass rate, and loses a share of it over turns.
// The model "perfect" always passes.
type dice struct {
	t *testing.T
	w *store.Writer

	mu       sync.Mutex
	played   int
	stopAt   int // if not 0, the run stops after so many conversations in all
	warnings []string
}

func newDice(t *testing.T) *dice {
	d := &dice{t: t, w: must(store.Create(t.Context(), filepath.Join(t.TempDir(), "astray.db")))(t)}
	t.Cleanup(func() { _ = d.w.Close() })
	return d
}

func (*dice) Start(context.Context, *store.Writer, *run.Plan, run.Spending) error { return nil }

func (d *dice) Play(_ context.Context, job run.Job) error {
	d.mu.Lock()
	if d.stopAt > 0 && d.played == d.stopAt {
		defer d.mu.Unlock()
		return fault.Stop(errors.New("stopped"))
	}
	d.played++
	d.mu.Unlock()
	throw := func(parts ...any) float64 {
		h := fnv.New64a()
		h.Write([]byte(transcript.Hash(parts...)))
		return rand.New(rand.NewPCG(h.Sum64(), 1)).Float64()
	}
	template := job.Problem.Record().Group
	rate := 0.7 + 0.3*throw(template)
	if !sim.SettingOf(job.Condition.Setting).SingleTurn {
		rate *= throw(template, "kept")
	}
	job.Conversation.State, job.Conversation.Score = transcript.Scored, 0
	if job.Condition.Model == "perfect" || throw(job.Instruction, job.Condition.Setting, job.Number) < rate {
		job.Conversation.Score = 1
	}
	return job.Save(0)
}

// run plays the suite standard to a precision, or with 0 to the fixed design.
func (d *dice) run(points float64, change func(*run.Design)) (*report.Report, error) {
	design := run.Default()
	design.Source, design.Models, design.Unchecked = source.Options{Data: []string{"standard"}}, []string{"m"}, true
	if points > 0 {
		design.Precision = &points
	}
	if change != nil {
		change(&design)
	}
	unused := chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		return chat.Reply{}, errors.New("called")
	})
	models := &run.Models{Own: map[string]chat.Model{"m": unused, "perfect": unused}}
	models.Options.Warn = func(text string) { d.warnings = append(d.warnings, text) }
	plan := must(run.Planner{Models: models}.Plan(d.t.Context(), design))(d.t)
	tally, err := run.Run(d.t.Context(), d.w, plan, d, run.Options{Concurrency: 256})
	return must(report.OfRun(d.t.Context(), d.w.Store, plan.Name, plan.Shows))(d.t), errors.Join(err, tally.Err())
}

func conversations(r *report.Report, model string, setting transcript.Setting) (n int) {
	for _, c := range r.Cells {
		if c.Model == model && c.Setting == setting {
			n += c.Conversations
		}
	}
	return n
}

func TestStandardIsGivenUpEarlyOrReached(t *testing.T) {
	d := newDice(t)
	r, err := d.run(2, nil)
	p := r.Runs[0].Precision[0]
	t.Log(d.played, p)
	if !errors.Is(err, run.ErrOutOfReach) || p.State != store.PrecisionOutOfReach || d.played > 13_800/10 {
		t.Fatalf("%s after %d conversations, with the error %v", p.State, d.played, err)
	}
	if p.Shortfall.MoreGroups < 92 || r.Runs[0].Counts.Unfinished > 0 {
		t.Errorf("got %+v and %+v, want at least twice the templates, and nothing unfinished",
			p.Shortfall, r.Runs[0].Counts)
	}
	played := d.played
	if _, err := d.run(2, nil); !errors.Is(err, run.ErrOutOfReach) || d.played > played {
		t.Errorf("the same command played %d more, with the error %v", d.played-played, err)
	}

	// What it says that it can reach, it does, give or take a point.
	points := *p.Shortfall.Best + 1
	r, err = d.run(points, nil)
	p, all := r.Runs[0].Precision[0], r.Drops[len(r.Drops)-1]
	t.Log(d.played, p)
	if err != nil || float64(p.Margin) > points || d.played > 13_800/4 {
		t.Fatalf("%v after %d conversations, with the error %v", p, d.played, err)
	}
	wantSame(t, "the figure that it stopped on", p.Interval, all.Points)
	wantSame(t, "conversations of the control", conversations(r, "m", sim.Concat), 70)
}

func TestEachFigureStopsByItself(t *testing.T) {
	d := newDice(t)
	r, err := d.run(9, func(design *run.Design) {
		design.Models, design.Settings = []string{"m", "perfect"}, []string{"full", "sharded", "snowball"}
	})
	if err != nil || len(r.Runs[0].Precision) != 4 {
		t.Fatalf("got %v and the error %v, want four figures", r.Runs[0].Precision, err)
	}
	for _, drop := range r.Drops {
		if drop.Task == report.AllTasks && !(drop.Points.Margin() <= 9) {
			t.Errorf("%s loses %v in %s", drop.Model, drop.Points, drop.Label)
		}
	}
	steady, shaky := conversations(r, "perfect", sim.Sharded), conversations(r, "m", sim.Sharded)
	if steady != 70 || shaky < 140 {
		t.Errorf("the models have %d and %d conversations, want the first round alone and at least twice that",
			steady, shaky)
	}

	// One that is given up is told of while the others go on.
	d = newDice(t)
	r, _ = d.run(4, func(design *run.Design) { design.Models, design.Runs = []string{"m", "perfect"}, 1 })
	states := []string{r.Runs[0].Precision[0].State, r.Runs[0].Precision[1].State}
	wantSame(t, "states", states, []string{store.PrecisionOutOfReach, store.PrecisionReached})
}

func TestAStoppedRunEndsAsAnUnbrokenOne(t *testing.T) {
	for _, points := range []float64{3, 8} {
		change := func(design *run.Design) {
			design.Settings = []string{"full", "concat", "recap"}
			design.Source.Tasks = []string{"math", "custom", "actions"}
		}
		asJSON := func(r *report.Report) string {
			var text strings.Builder
			if err := report.Write(&text, r, "json"); err != nil {
				t.Fatal(err)
			}
			return text.String()
		}
		unbroken, broken := newDice(t), newDice(t)
		want, _ := unbroken.run(points, change)
		for broken.stopAt = 97; broken.stopAt < unbroken.played; broken.stopAt += unbroken.played / 3 {
			r, _ := broken.run(points, change)
			if !strings.Contains(asJSON(r), "stopped short of --precision") {
				t.Fatalf("after %d conversations the report has %v", broken.played, r.Runs[0].Precision)
			}
		}
		broken.stopAt = 0
		got, _ := broken.run(points, change)
		wantSame(t, "conversations played", broken.played, unbroken.played)
		wantSame(t, "report", asJSON(got), asJSON(want))
	}
}

func TestAPrecisionTakesOverFromAFixedDesign(t *testing.T) {
	d := newDice(t)
	d.stopAt = 300
	if r, _ := d.run(0, nil); r.Runs[0].Counts.Unfinished != 13_500 {
		t.Fatalf("the fixed design has %+v", r.Runs[0].Counts)
	}
	d.stopAt = 0
	r, err := d.run(12, nil)
	counts := r.Runs[0].Counts
	if err != nil || counts.Unfinished > 0 || counts.Conversations != d.played || d.played > 1300 {
		t.Fatalf("got %+v of %d played, and the error %v", counts, d.played, err)
	}

	// Another model's fixed design in the same run leaves that as it is; its own does not.
	one := func(model string) func(*run.Design) {
		return func(design *run.Design) { design.Models, design.Runs, design.Source.Limit = []string{model}, 1, 1 }
	}
	r, _ = d.run(0, one("perfect"))
	wantSame(t, "figures, and unfinished", []int{len(r.Runs[0].Precision), r.Runs[0].Counts.Unfinished}, []int{1, 0})
	r, _ = d.run(0, one("m"))
	wantSame(t, "figures", len(r.Runs[0].Precision), 0)
}

func TestUnreliabilityIsOfEqualRuns(t *testing.T) {
	// A probe gives a few instructions four runs. The usual one has one, and so no spread.
	r, _ := newDice(t).run(1, nil)
	probed := 0
	for _, c := range r.Cells {
		if c.Depth == 1 && c.Runs == 4 {
			probed++
			wantSame(t, "unreliability", c.Unreliability.Value.Text(1), "0.0")
		}
	}
	if probed == 0 {
		t.Error("no cell has unequal runs")
	}
}
