package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/task"
)

// DefaultConcurrency is the number of conversations that a run keeps open unless
// the user gives one.
const DefaultConcurrency = 128

// A Run is the side of a cluster that plans, and writes the store.
type Run struct {
	*Cluster
	models *run.Models
	env    task.Env

	watch       func()        // starts to look out for workers, once
	workerFound chan struct{} // closed when the first has answered

	w      *store.Writer
	setup  setup
	budget *budget.Budget // nil for none
	lost   atomic.Int64
	warned sync.Map
}

// NewRun returns a run for the cluster's workers, which is of use until ctx ends.
// It describes the local models, and opens none.
func (c *Cluster) NewRun(ctx context.Context, local *run.Local) *Run {
	r := &Run{Cluster: c, models: local.Models, env: local.Env, workerFound: make(chan struct{})}
	r.watch = sync.OnceFunc(func() { go c.watch(ctx, sync.OnceFunc(func() { close(r.workerFound) })) })
	r.models.Remote = make(map[string]model.Info)
	return r
}

// Planner returns a planner that has the workers check what this machine cannot.
func (r *Run) Planner() run.Planner {
	return run.Planner{Models: r.models, Env: r.env, Examine: r.examine}
}

// Play is [run.Run] on the workers. It first collects what an earlier start
// of the run left on Temporal.
func (r *Run) Play(ctx context.Context, w *store.Writer, plan *run.Plan, opts run.Options) (tally run.Tally, err error) {
	r.w, ctx = w, interrupt.Brief(ctx)
	if err = r.collect(ctx, plan.Name); err == nil {
		tally, err = run.Run(ctx, w, plan, engine{r}, opts)
	}
	if n := r.lost.Load(); n > 0 {
		r.notef("warning: %d turns were taken from a worker that fell silent; a call that it had in flight may be billed twice", n)
	}
	if n, _ := Uncollected(context.WithoutCancel(ctx), w.Store, plan.Name); n > 0 {
		r.notef("%d conversations are still on Temporal, and the same command collects them.", n)
	}
	return tally, err
}

func (r *Run) awaitWorker(ctx context.Context) error {
	r.watch()
	select {
	case <-r.workerFound:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// start starts a workflow, once.
func (r *Run) start(ctx context.Context, id, name string, in any) error {
	return retryTransient(ctx, func() error {
		_, err := r.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: r.queue(), WorkflowTaskTimeout: taskTimeout,
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, name, in)
		return err
	})
}

func (r *Run) result(ctx context.Context, id string, out any) error {
	return retryTransient(ctx, func() error { return r.client.GetWorkflow(ctx, id, "").Get(ctx, out) })
}

// ask has a worker answer one request, through a [oneShotWorkflow].
func (r *Run) ask(ctx context.Context, name string, in, out any) error {
	if err := r.awaitWorker(ctx); err != nil {
		return err
	}
	id := newID(name)
	err := r.start(ctx, id, name, in)
	if err == nil {
		err = r.result(ctx, id, out)
	}
	return r.broken(err)
}

// broken words an error of Temporal's own, which stops the run.
func (r *Run) broken(err error) error {
	if err == nil {
		return nil
	}
	return fault.Stop(fmt.Errorf("using Temporal at %s: %w", r.address, err))
}

// engine is a Run as a [run.Engine].
type engine struct{ *Run }

func (e engine) Start(ctx context.Context, w *store.Writer, plan *run.Plan, spent run.Spending) error {
	e.setup = setup{ID: rand.Text(), SQLTimeout: e.env.SQLTimeout}
	// Temporal keeps the reservations, and the next start collects what they became.
	var err error
	if e.budget, err = e.models.NewBudget(ctx, w, spent, false); err != nil {
		return err
	}
	e.setup.Capped = e.budget != nil
	var names []string
	for _, c := range plan.Conditions {
		names = append(names, roles(c)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		info, err := e.models.Describe(name)
		if err != nil {
			return err
		}
		m := newModelSpec(e.models, name)
		m.Identity, m.Price = info.Identity, info.Price
		e.setup.Models = append(e.setup.Models, m)
	}
	return e.awaitWorker(ctx)
}

func (e engine) Play(ctx context.Context, job run.Job) error {
	c := job.Conversation
	if err := endHere(ctx, job); err != nil || c.State.Over() {
		return err
	}
	for out := (outcome{}); !c.State.Over(); {
		allowance, settle, err := e.reserveBudget(ctx, job, out.Short)
		if err != nil {
			return err
		}
		before := c.Spend.Charged()
		if err = job.BeforeCall(); err == nil {
			out, err = e.send(ctx, job, before+allowance)
		}
		if fault.Stops(err) || ctx.Err() != nil {
			settle(allowance) // its workflow may be spending that yet
		} else {
			settle(c.Spend.Charged() - before)
		}
		switch {
		case err != nil:
			return err
		case out.Stop != "":
			return fault.Stop(errors.New(out.Stop))
		case out.Failure != "":
			return errors.New(out.Failure)
		}
	}
	return nil
}

// endHere ends a conversation that has no turn left to play or to score, such as
// the recap of a solved one. Any other is left for a worker.
func endHere(ctx context.Context, job run.Job) error {
	opts := sim.Options{Hooks: sim.Hooks{Save: job.Save, BeforeScoring: func() error { return errPaused }}}
	pause := chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) { return chat.Reply{}, errPaused })
	for _, j := range job.Condition.Judges() {
		opts.Env.Judges = append(opts.Env.Judges, task.Judge{Name: j.Name, Model: pause})
	}
	if err := sim.NewEpisode(job.Setup, job.Conversation, opts).Score(ctx); !errors.Is(err, errPaused) {
		return err
	}
	return nil
}

// send has one workflow play the job's conversation, and saves how far it came.
func (r *Run) send(ctx context.Context, job run.Job, ceiling float64) (outcome, error) {
	c := job.Conversation
	o := order{
		Setup: r.setup, Record: string(job.Problem.Record().Raw), Instruction: job.Instruction, Scoring: job.Scoring().Hash(),
		Condition: job.Condition, Number: job.Number, MoreRoom: job.MoreRoom, Conversation: *c, Ceiling: ceiling,
	}
	if !fits(o, maxPayload) {
		return outcome{Failure: outgrown}, nil
	}
	id := newID(playName)
	if err := r.w.PutMemo(ticketKind, id, ticket{job.Run.Name, job.Key, c.Spend, job.Scoring(), r.version}); err != nil {
		return outcome{}, fault.Stop(err)
	}
	if err := r.start(ctx, id, playName, o); err != nil {
		return outcome{}, r.broken(err)
	}
	out, err := r.await(ctx, id, job.BeforeCall)
	if err != nil {
		return out, r.broken(err)
	}
	if !out.blank() {
		*c = out.Conversation
		if err := job.Save(0); err != nil {
			return out, err
		}
	}
	if err := r.w.DeleteMemo(ticketKind, id); err != nil {
		return out, fault.Stop(err)
	}
	return out, nil
}
