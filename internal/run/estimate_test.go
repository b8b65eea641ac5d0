package run_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/remedy"
)

// An erratic cast answers at random in every role, and counts what it is sent.
type erratic struct {
	random *rand.Rand
	golds  []string
	left   int // calls until it stops the run
	used   chat.Usage
}

var (
	hiddenShard = regexp.MustCompile(`\{"shard_id": (\d+), "shard": (".*")\}`)
	goldNumber  = regexp.MustCompile(`#### ([\d.]+)`)
)

func (e *erratic) as(choices func(chat.Request) []string) chat.Model {
	return chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		if e.left--; e.left < 0 {
			return chat.Reply{}, fault.Stop(errors.New("stopped"))
		}
		texts := choices(req)
		reply := chat.Reply{Text: texts[e.random.IntN(len(texts))], Usage: chat.Usage{Calls: 1, Metered: 1}}
		for _, m := range req.Messages {
			reply.Usage.InputTokens += len(m.Content)/4 + 4
		}
		reply.Usage.OutputTokens = len(reply.Text)/4 + 1
		e.used = e.used.Add(reply.Usage)
		return reply, nil
	})
}

func (e *erratic) models() map[string]chat.Model {
	models := map[string]chat.Model{
		"model": e.as(func(req chat.Request) []string {
			return append([]string{"", "Which one?", "12 or 13, then 14", strings.Repeat("hmm ", req.MaxTokens-1)}, e.golds...)
		}),
		"user": e.as(func(req chat.Request) []string {
			texts := []string{"", `{"shard_id": null, "message": "no idea"}`}
			for _, m := range hiddenShard.FindAllStringSubmatch(req.Messages[1].Content, 2) {
				texts = append(texts, fmt.Sprintf(`{"shard_id": %s, "message": %s}`, m[1], m[2]))
			}
			return texts
		}),
		"judge": e.as(func(req chat.Request) []string {
			if len(req.Messages) > 2 { // a second try, without which the conversation would fail
				return []string{`{"kind": "discussion"}`}
			}
			return []string{"hard to say", `{"kind": "hedge"}`, `{"kind": "answer_attempt", "answer": "*"}`}
		}),
	}
	models["juror"] = models["judge"]
	return models
}

func randomDesign(random *rand.Rand) run.Design {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	d := run.Default()
	d.Source = source.Options{Data: []string{"easy"}, Tasks: []string{"math"}, Limit: 1 + random.IntN(2), Seed: random.Int64N(100)}
	if random.IntN(3) == 0 {
		d.Source.Tasks = []string{"custom"}
		d.Source.Data = []string{pick("easy", "traps")}
	}
	d.Models, d.Runs, d.MaxTokens = []string{"model"}, 1+random.IntN(2), 20+random.IntN(200)
	d.Settings = []string{pick("sharded", "snowball", "recap", "full"), pick("sharded", "recap", "concat", "shuffle-concat")}
	if d.Source.Tasks[0] == "math" && random.IntN(3) == 0 {
		d.Settings[0] = "corrected"
	}
	d.Remedies, d.Shards = []string{pick("none", pick(remedy.Names()...))}, []int{random.IntN(4)}
	d.UserModel, d.JudgeModels = pick("", "user"), strings.Fields(pick("", "judge", "judge juror"))
	d.JudgeAlways = len(d.JudgeModels) > 0 && random.IntN(2) == 0
	return d
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func TestDryRunsRangeHoldsWhatIsUsed(t *testing.T) {
	w := must(store.Create(t.Context(), filepath.Join(t.TempDir(), "astray.db")))(t)
	defer w.Close()
	for seed := range uint64(40) {
		e := &erratic{random: rand.New(rand.NewPCG(seed, 0))}
		d := randomDesign(e.random)
		d.Name = fmt.Sprint(seed)
		local := &run.Local{Models: &run.Models{Own: e.models()}}
		plan := must(local.Planner().Plan(t.Context(), d))(t)
		for _, p := range plan.Problems {
			if m := goldNumber.FindSubmatch(p.Record().Raw); m != nil {
				e.golds = append(e.golds, fmt.Sprintf("The answer is %s.", m[1]))
			}
		}
		if e.left = e.random.IntN(12); seed%2 == 0 { // then the dry run is of what is left
			_, _ = run.Run(t.Context(), w, plan, local, run.Options{})
		}
		if seed%4 == 3 { // then it is of scoring again, and of what that continues
			e.left = 1 << 30
			must(run.Run(t.Context(), w, plan, local, run.Options{}))(t)
			d.JudgeModels, d.JudgeAlways = []string{"judge"}, !d.JudgeAlways
			plan = must(local.Planner().Plan(t.Context(), d))(t)
		}
		want := must(local.Models.Estimate(must(run.DryRun(t.Context(), w.Store, plan))(t)))(t)

		e.left, e.used = 1<<30, chat.Usage{}
		if err := must(run.Run(t.Context(), w, plan, local, run.Options{}))(t).Err(); err != nil {
			t.Fatal(err)
		}
		for used, r := range map[*int]run.Range[int]{&e.used.Calls: want.Calls, &e.used.InputTokens: want.InputTokens, &e.used.OutputTokens: want.OutputTokens} {
			if *used < r.Low || *used > r.High || r.Likely < r.Low || r.Likely > r.High {
				t.Errorf("seed %d: used %d, outside %+v, for %+v", seed, *used, r, d)
			}
		}
	}
}
