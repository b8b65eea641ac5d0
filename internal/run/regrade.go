package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// Regraded counts what regrading did to a run's conversations.
type Regraded struct {
	Total      int // read again
	Changed    int // of those, now with another score
	Unfinished int // with turns left to play, as when a verdict that ended one no longer holds
	NoRecord   int // imported without their instruction
	Failed     int // could not be graded, and were left as they were
	LastError  error
}

// Regrade scores a run's stored replies again, by today's rules. It calls no
// model but each cell's judge, and that only with questions that are new.
func (l *Local) Regrade(ctx context.Context, w *store.Writer, run store.Run, concurrency int) (Regraded, error) {
	cells, err := w.Cells(ctx, run.ID)
	if err != nil {
		return Regraded{}, err
	}
	instructions, err := w.Instructions(ctx, run.ID)
	if err != nil {
		return Regraded{}, err
	}
	r := &regrader{Local: l, w: w, cells: make(map[storedKey]store.Cell), scorers: make(map[string]string)}
	for _, c := range cells {
		r.cells[storedKey{c.ConditionID, c.Task}] = c
	}
	spent := Spending{Work: runWork(run.Name)}
	ids := make(map[int64][]int64) // by instruction
	err = w.EachResult(ctx, run.ID, func(found *store.Result) {
		spent.Add(r.cells[storedKey{found.ConditionID, instructions[found.Instruction].Task}].Condition, found.Spend)
		if neverBegan := found.State == transcript.Void && len(found.Summaries) == 0; found.State != transcript.Failed && !neverBegan {
			ids[found.Instruction] = append(ids[found.Instruction], found.ID)
		}
	})
	if err == nil {
		err = l.Models.Start(ctx, w, spent)
	}
	if err != nil {
		return Regraded{}, err
	}
	if err = r.regradeAll(ctx, ids, concurrency); err == nil && r.counts.Failed == 0 {
		err = r.noteScorers()
	}
	imported := slices.ContainsFunc(cells, func(c store.Cell) bool { return c.Condition.Imported })
	if imported && r.counts.Total > 0 && !run.Notes.Regraded {
		run.Notes.Regraded = true
		_, noted := w.StartRun(run.Name, run.Notes)
		err = errors.Join(err, noted)
	}
	return r.counts, err
}

// StoredProblem makes a stored instruction playable. It returns nil if the
// store lacks its record.
func StoredProblem(ctx context.Context, st *store.Store, instruction int64) (task.Problem, error) {
	in, err := st.Instruction(ctx, instruction)
	if err != nil || in.Record == nil {
		return nil, err
	}
	return catalog.LoadJSON(in.Record)
}

type regrader struct {
	*Local
	w       *store.Writer
	cells   map[storedKey]store.Cell
	scorers map[string]string // today's, by task

	mu     sync.Mutex
	counts Regraded
}

// regradeAll regrades conversations, whose ids are listed by instruction.
func (r *regrader) regradeAll(ctx context.Context, ids map[int64][]int64, concurrency int) error {
	calls, done := interrupt.Calls(ctx)
	defer done()
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(concurrency)
	for instruction, ids := range ids {
		problem, err := StoredProblem(ctx, r.w.Store, instruction)
		if problem != nil {
			r.scorers[problem.Record().Task] = sim.Setup{Problem: problem}.Scoring().Scorers
		}
		for _, id := range ids {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				r.count(func(n *Regraded) { n.Failed, n.LastError = n.Failed+1, err })
			case problem == nil:
				r.count(func(n *Regraded) { n.NoRecord++ })
			default:
				g.Go(func() error { return r.regrade(calls, problem, id) })
			}
		}
	}
	g.Go(ctx.Err)
	return g.Wait()
}

// noteScorers records that today's scorers have scored the run, so that it is
// not scored once more when it is next played.
func (r *regrader) noteScorers() error {
	for _, c := range r.cells {
		if today := r.scorers[c.Task]; !c.Condition.Imported && today != "" && today != c.Scorers {
			c.Scorers = today
			if err := r.w.NoteRegraded(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *regrader) regrade(ctx context.Context, problem task.Problem, id int64) error {
	c, err := r.w.Conversation(ctx, id)
	if err != nil {
		return err
	}
	setup := sim.Setup{Problem: problem, Condition: r.cells[storedKey{c.ConditionID, problem.Record().Task}].Condition, Number: c.Number}
	env := r.Env
	if !setup.Condition.Imported {
		env = r.Models.withJudges(env, setup.Condition.Judges())
	}
	before := c.Conversation
	failure := rescore(ctx, setup, env, &c.Conversation)
	if err := r.w.Save(c, 0); err != nil {
		return err
	}
	if fault.Stops(failure) || ctx.Err() != nil {
		return failure
	}
	r.count(func(n *Regraded) {
		switch {
		case failure != nil:
			n.Failed, n.LastError = n.Failed+1, fmt.Errorf("conversation %d: %w", id, failure)
			return
		case !c.State.Over():
			n.Unfinished++
		case before.State.Over() && (c.Score != before.Score || c.State != before.State):
			n.Changed++
		}
		n.Total++
	})
	return nil
}

// rescore scores c's replies afresh, up to the turn that now ends it. After an
// error, c has its old scores, and what the judge was paid for meanwhile.
func rescore(ctx context.Context, s sim.Setup, env task.Env, c *transcript.Conversation) error {
	fresh := *c
	fresh.Turns = transcript.CloneTurns(c.Turns)
	correction := slices.IndexFunc(c.Turns, func(t transcript.Turn) bool { return t.Correction })
	for i := range fresh.Turns {
		t := &fresh.Turns[i]
		t.ScoredBy = ""
		if s.Condition.Imported { // a log may go on after a right answer for no reason of the task's
			t.MustContinue = !t.Last && (s.PlaysAll() || i < correction)
		}
	}
	err := sim.NewEpisode(s, &fresh, sim.Options{Env: env}).Score(ctx)
	if err == nil {
		*c = fresh
		return nil
	}
	c.Spend = fresh.Spend
	for i := range c.Turns {
		c.Turns[i].Judgments = fresh.Turns[i].Judgments
	}
	return err
}

func (r *regrader) count(change func(*Regraded)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.counts)
}
