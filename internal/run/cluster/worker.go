package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// WorkerOptions are a worker's own configuration.
type WorkerOptions struct {
	Providers model.Options // its Concurrency is the number of steps at once
	Env       task.Env
	Commands  []string // that records' checks may run, each with any further arguments
}

type worker struct {
	*Cluster
	WorkerOptions
	life context.Context // ends when it is told to stop

	calls, scored atomic.Int64

	mu       sync.Mutex
	sessions map[string]*session
}

// pollers is the number of requests for work that wait on each queue, of which
// Temporal makes four partitions.
const pollers = 4

// Work plays the turns of any run until ctx ends, and then finishes those that
// it has begun.
func (c *Cluster) Work(ctx context.Context, opts WorkerOptions) error {
	life, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := &worker{Cluster: c, WorkerOptions: opts, life: life, sessions: make(map[string]*session)}

	greeter := sdk.New(c.client, discoveryQueue, sdk.Options{LocalActivityWorkerOnly: true, OnFatalError: fail})
	player := sdk.New(c.client, c.queue(), sdk.Options{
		MaxConcurrentActivityExecutionSize: opts.Providers.Concurrency,
		MaxConcurrentActivityTaskPollers:   pollers,
		MaxConcurrentWorkflowTaskPollers:   2 * pollers, // half are for its sticky queue
		StickyScheduleToStartTimeout:       stickyTimeout,
		DeadlockDetectionTimeout:           taskTimeout, // a model may have all of the CPU
		WorkerStopTimeout:                  stepTimeout,
		OnFatalError:                       fail,
	})
	greeter.RegisterWorkflowWithOptions(c.greet, workflow.RegisterOptions{Name: greetName})
	for name, f := range map[string]any{
		greetName: c.greet, playName: play, paceName: pace,
		examineName: oneShotWorkflow[checkRequest, []finding](examineName), describeName: oneShotWorkflow[modelSpec, description](describeName),
	} {
		player.RegisterWorkflowWithOptions(f, workflow.RegisterOptions{Name: name})
	}
	for name, f := range map[string]any{playName: w.play, examineName: w.examine, describeName: w.describe} {
		player.RegisterActivityWithOptions(f, activity.RegisterOptions{Name: name})
	}

	err := cmp.Or(greeter.Start(), player.Start())
	if err == nil {
		c.notef("Worker %s, version %s, takes %d turns at once from %s.", c.name, c.version, opts.Providers.Concurrency, c.address)
		<-life.Done()
		c.notef("Finishing the turns under way. Another Ctrl-C leaves them to other workers, to be paid for again.")
	}
	var stopped sync.WaitGroup
	stopped.Go(greeter.Stop)
	stopped.Go(player.Stop)
	stopped.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeIdle()
	c.notef("This worker made %d calls and scored %d conversations.", w.calls.Load(), w.scored.Load())
	if ctx.Err() != nil {
		return nil
	}
	return cmp.Or(err, context.Cause(life))
}

// env returns what graders get, once [worker.check] has allowed a record's commands.
func (w *worker) env(sqlTimeout time.Duration) task.Env {
	env := w.Env
	env.SQLTimeout, env.AllowCommands = cmp.Or(sqlTimeout, env.SQLTimeout), len(w.Commands) > 0
	return env
}

func (w *worker) attribute(err error) string { return fmt.Sprintf("on the worker %s: %v", w.name, err) }

// play is the activity that takes a conversation as far as its next paid step.
func (w *worker) play(ctx context.Context, o order) error {
	s, ctx := w.begin(ctx)
	defer s.end()
	return s.deliver(w.outcome(ctx, s, o))
}

func (w *worker) outcome(ctx context.Context, s *step, o order) outcome {
	before := o.Conversation
	before.Turns = transcript.CloneTurns(before.Turns)
	s.allowance = o.Ceiling - before.Spend.Charged()

	var out outcome
	ses, err := w.enter(o.Setup)
	if err == nil {
		defer w.leave(ses)
		err = w.advance(ctx, ses, &o)
		out.Warnings = ses.takeWarnings()
	} else {
		err = fault.Stop(err)
	}
	out.Conversation = o.Conversation
	w.calls.Add(int64(o.Conversation.Spend.Total().Calls - before.Spend.Total().Calls))

	switch {
	case err == nil:
		w.scored.Add(1)
	case s.short > 0:
		out.Short = s.short
	case fault.Stops(err) && w.life.Err() == nil:
		out.Stop = w.attribute(err)
	case !fault.Stops(err) && !errors.Is(err, errPaused) && ctx.Err() == nil:
		out.Failure = err.Error()
	}
	if !fits(out, maxPayload) {
		out.Conversation.Turns = before.Turns
		out.Conversation.Reopen()
		out.Failure = outgrown
	} else if !out.over() && !fits(o, maxPayload) {
		out.Failure = outgrown
	}
	return out
}

// advance plays the order's conversation on, in place. It pauses once something
// is paid for, before it would pay again or risk the reply on a slow grader.
//
// A conversation with a stateful app or an MCP server has no such point, since no
// other worker could go on with it.
func (w *worker) advance(ctx context.Context, ses *session, o *order) error {
	setup, err := w.prepare(ses, o)
	if err != nil {
		return fault.Stop(err)
	}
	players, err := ses.local.Open(w.life, o.Condition)
	if err != nil {
		return fault.Stop(err)
	}
	paid := false
	return ses.local.Play(ctx, run.Job{Setup: setup, Conversation: &o.Conversation, Hooks: sim.Hooks{
		Save: func(int) error {
			paid = !players.Stateful && !setup.Problem.Traits().Tools.Server
			return nil
		},
		BeforeCall: func() error {
			if paid {
				return errPaused
			}
			return context.Cause(stepOf(ctx).mayCall)
		},
		BeforeScoring: func() error {
			if paid && setup.Problem.Traits().GradeIsSlow {
				return errPaused
			}
			return nil
		},
	}})
}

// prepare returns the setup of an order, if this worker can both play and grade it.
func (w *worker) prepare(ses *session, o *order) (sim.Setup, error) {
	for _, name := range roles(o.Condition) {
		if _, adopted := ses.local.Models.Options.Models[name]; !adopted {
			return sim.Setup{}, fmt.Errorf("the run did not describe the model %s", name)
		}
	}
	p, err := catalog.LoadJSON([]byte(o.Record))
	if err != nil {
		return sim.Setup{}, err
	}
	setup := sim.Setup{Problem: p, Condition: o.Condition, Number: o.Number, MoreRoom: o.MoreRoom}
	if run.Instruction(p).Hash != o.Instruction || !run.IsCurrent(o.Condition) || setup.Scoring().Hash() != o.Scoring {
		return setup, fmt.Errorf("it words or grades the record %q otherwise than the run does, "+
			"so it is another version of astray; install the same on both", p.Record().ID)
	}
	return setup, ses.checked(o.Instruction, func() error {
		_, err := w.check(w.life, p, o.Condition.Judge != "", o.Setup.SQLTimeout)
		return err
	})
}
