package judgecheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Trial is some examples, and what some judges have said of them so far. Each reply
// of a judge is kept by its request, so the verdicts can be read again at no cost.
type Trial struct {
	examples []Example
	judges   []transcript.JudgeID

	mu      sync.Mutex
	replies map[string]reply // by the hash of the judge and the request
}

// A reply is the memo of one call.
type reply struct {
	Text   string      `json:"text"`
	Finish chat.Finish `json:"finish,omitempty"`
	Usage  chat.Usage  `json:"usage"`
}

const memoKind = "judge check"

// Open returns a trial with the replies that the store has. The store may be nil.
func Open(ctx context.Context, st *store.Store, examples []Example, judges []transcript.JudgeID) (t *Trial, err error) {
	t = &Trial{examples: examples, judges: judges, replies: make(map[string]reply)}
	if st != nil {
		t.replies, err = store.Memos[reply](ctx, st, memoKind)
	}
	return t, err
}

func keyOf(j transcript.JudgeID, req chat.Request) string {
	return transcript.Hash(j, req.Messages, req.Schema)
}

func (t *Trial) recall(key string) (reply, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, ok := t.replies[key]
	return r, ok
}

// A missingReply is the error of a request that has not been answered yet.
type missingReply struct {
	key   string
	bytes int // of the request
}

func (missingReply) Error() string { return "the judge has not been asked" }

// stored returns a judge that gives only the replies that are kept. It shows seen each one.
func (t *Trial) stored(j transcript.JudgeID, seen func(key string, r reply)) task.Judge {
	return task.Judge{Name: j.Name, Model: chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		key := keyOf(j, req)
		r, ok := t.recall(key)
		if !ok {
			missing := missingReply{key: key}
			for _, m := range req.Messages {
				missing.bytes += len(m.Content)
			}
			return chat.Reply{}, missing
		}
		seen(key, r)
		return chat.Reply{Text: r.Text, Finish: r.Finish}, nil
	})}
}

func (e Example) ask(ctx context.Context, judges ...task.Judge) (judge.Outcome, error) {
	return e.Check.Apply(ctx, task.Env{Judges: judges}, e.Case)
}

// A question is an example that one judge is yet to answer.
type question struct {
	example *Example
	judge   int
	bytes   int
}

// survey returns the distinct questions that are left, and what the others have cost.
func (t *Trial) survey(ctx context.Context) (left []question, spent run.Spending) {
	seen, first := make(map[string]bool), make(map[string]bool) // the keys of requests
	isNew := func(key string) bool {
		defer func() { seen[key] = true }()
		return !seen[key]
	}
	for i := range t.examples {
		for n, j := range t.judges {
			key := "" // of the question's first request
			_, err := t.examples[i].ask(ctx, t.stored(j, func(k string, r reply) {
				if key = cmp.Or(key, k); isNew(k) {
					spent.AddCalls(j.Name, r.Usage, ask.MaxTokens)
				}
			}))
			missing, ok := errors.AsType[missingReply](err)
			if ok && isNew(missing.key) {
				left = append(left, question{&t.examples[i], n, missing.bytes})
			}
			first[cmp.Or(key, missing.key)] = true
		}
	}
	spent.Work = memoKind + " " + transcript.Hash(slices.Sorted(maps.Keys(first)))
	return left, spent
}

// Forecasts returns what each judge will still use. A question counts as a conversation.
func (t *Trial) Forecasts(ctx context.Context) []run.Forecast {
	forecasts := make([]run.Forecast, len(t.judges))
	for n, j := range t.judges {
		forecasts[n] = run.Forecast{Condition: transcript.Condition{}.WithJudges(j), Planned: len(t.examples)}
	}
	left, _ := t.survey(ctx)
	for _, q := range left {
		f := &forecasts[q.judge]
		f.Left, f.Outlook = f.Left+1, f.Add(sim.QuestionOutlook(q.bytes))
	}
	return forecasts
}

// Options say how the judges are asked.
type Options struct {
	Concurrency int
	Progress    func(done, all int)
}

// maxFailures is the number of failed questions after which no more are asked.
const maxFailures = 10

// Play asks the questions that are left, and stores each reply as it arrives. One
// that cannot be read is a finding like any other, and is not asked for again.
func (t *Trial) Play(ctx context.Context, w *store.Writer, models *run.Models, o Options) error {
	left, spent := t.survey(ctx)
	if len(left) == 0 {
		return nil
	}
	if err := models.Start(ctx, w, spent); err != nil {
		return err
	}
	judges, err := models.OpenJudges(ctx, transcript.Condition{}.WithJudges(t.judges...))
	if err != nil {
		return err
	}
	for n := range judges {
		judges[n].Model = t.keeping(w, t.judges[n], judges[n].Model)
	}

	// Calls in flight are paid for, so a failure does not cancel them.
	calls, release := interrupt.Calls(ctx)
	defer release()
	g, going := errgroup.WithContext(ctx)
	g.SetLimit(o.Concurrency)
	var mu sync.Mutex
	var failure error
	done, failures := 0, 0
	for _, q := range left {
		g.Go(func() error {
			if going.Err() != nil {
				return going.Err()
			}
			_, err := q.example.ask(calls, judges[q.judge])
			mu.Lock()
			defer mu.Unlock()
			if err == nil || errors.Is(err, ask.ErrUnusable) {
				done++
				o.Progress(done, len(left))
				return nil
			}
			failure = fmt.Errorf("%s, on %s: %w", judges[q.judge].Name, q.example.ID, err)
			if failures++; fault.Stops(err) || failures >= maxFailures {
				return failure
			}
			return nil
		})
	}
	if err := cmp.Or(g.Wait(), failure); err != nil {
		return fmt.Errorf("%w\nStopped with %d of %d questions left; the same command resumes", err, len(left)-done, len(left))
	}
	return nil
}

// keeping returns m, which then stores its replies and answers from those if it can.
func (t *Trial) keeping(w *store.Writer, j transcript.JudgeID, m chat.Model) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		key := keyOf(j, req)
		if r, ok := t.recall(key); ok {
			return chat.Reply{Text: r.Text, Finish: r.Finish}, nil
		}
		said, err := m.Complete(ctx, req)
		if err != nil {
			return said, err
		}
		r := reply{said.Text, said.Finish, said.Usage}
		if err := w.PutMemo(memoKind, key, r); err != nil {
			return said, fault.Stop(err)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.replies[key] = r
		return said, nil
	})
}
