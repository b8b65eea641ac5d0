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

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// DefaultConcurrency is the number of conversations that a run keeps open unless
// the user gives one.
const DefaultConcurrency = 128

// A Run is the side of a cluster that plans, and writes the store.
type Run struct {
	*Cluster
	stage *run.Stage

	watch   func()        // starts to look out for workers, once
	staffed chan struct{} // closed when the first has answered

	w      *store.Writer
	setup  setup
	budget *budget.Budget // nil for none
	lost   atomic.Int64
	warned sync.Map
}

// NewRun readies stage to plan a run for the cluster's workers. The stage opens
// no model. The run is of use until ctx ends.
func (c *Cluster) NewRun(ctx context.Context, stage *run.Stage) *Run {
	r := &Run{Cluster: c, stage: stage, staffed: make(chan struct{})}
	r.watch = sync.OnceFunc(func() { go c.watch(ctx, sync.OnceFunc(func() { close(r.staffed) })) })
	stage.Examine, stage.Elsewhere = r.examine, make(map[string]model.Info)
	return r
}

// Play is [run.Run] on the workers. It first collects what an earlier start
// of the run left on Temporal.
func (r *Run) Play(ctx context.Context, w *store.Writer, plan *run.Plan, opts run.Options) (tally run.Tally, err error) {
	r.w = w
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
	case <-r.staffed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// start starts a workflow, once.
func (r *Run) start(ctx context.Context, id, name string, in any) error {
	return persist(ctx, func() error {
		_, err := r.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: r.queue(), WorkflowTaskTimeout: taskTimeout,
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, name, in)
		return err
	})
}

func (r *Run) result(ctx context.Context, id string, out any) error {
	return persist(ctx, func() error { return r.client.GetWorkflow(ctx, id, "").Get(ctx, out) })
}

// ask sends a worker on an [errand].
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

func (e engine) Start(ctx context.Context, plan *run.Plan, spent transcript.Spend) error {
	e.setup = setup{ID: rand.Text(), SQLTimeout: e.stage.Env.SQLTimeout}
	if limit := e.stage.Budget; limit != nil {
		e.setup.Capped, e.budget = true, budget.New(*limit, spent.Charged())
	}
	var names []string
	for _, c := range plan.Conditions {
		names = append(names, roles(c)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		info, err := e.stage.Describe(name)
		if err != nil {
			return err
		}
		m := newModel(e.stage, name)
		m.Identity, m.Price = info.Identity, info.Price
		e.setup.Models = append(e.setup.Models, m)
	}
	return e.awaitWorker(ctx)
}

func (e engine) Play(ctx context.Context, job run.Job) error {
	c := job.Conversation
	if c.Settle(); sim.Next(c.Turns) == sim.Done { // as the recap of a solved conversation is
		return job.Save(0)
	}
	for out := (outcome{}); c.State != transcript.Scored; {
		allowance, settle, err := e.grant(ctx, job, out.Short)
		if err != nil {
			return err
		}
		before := c.Spend.Charged()
		if err = job.Stopped(); err == nil {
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

// send has one workflow play the job's conversation, and saves how far it came.
func (r *Run) send(ctx context.Context, job run.Job, ceiling float64) (outcome, error) {
	c, scene := job.Conversation, job.Scene
	o := order{
		Setup: r.setup, Record: string(scene.Problem.Record().Raw), Instruction: job.Instruction,
		Condition: scene.Condition, Number: scene.Number, Conversation: *c, Ceiling: ceiling,
	}
	if !fits(o, maxPayload) {
		return outcome{Failure: outgrown}, nil
	}
	id := newID(playName)
	if err := r.w.PutMemo(ticketKind, id, ticket{job.Run.Name, job.Key, c.Spend, r.version}); err != nil {
		return outcome{}, fault.Stop(err)
	}
	if err := r.start(ctx, id, playName, o); err != nil {
		return outcome{}, r.broken(err)
	}
	out, err := r.await(ctx, id, job.Stopped)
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
