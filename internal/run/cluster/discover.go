package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"github.com/astray-eval/astray/internal/model/fault"
)

// A greeting is how a worker introduces itself. All versions read it, so it
// must not change.
type greeting struct{ Name, Version string }

// greet is a workflow with no activity, so that even a busy worker answers.
func (c *Cluster) greet(workflow.Context) (greeting, error) { return greeting{c.name, c.version}, nil }

var errNoWorker = errors.New("no worker answers")

// pingWorker greets any one worker of a queue. An error other than errNoWorker is Temporal's.
func (c *Cluster) pingWorker(ctx context.Context, queue string, patience time.Duration) (g greeting, _ error) {
	run, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: newID(greetName), TaskQueue: queue, WorkflowExecutionTimeout: patience, WorkflowTaskTimeout: taskTimeout,
	}, greetName)
	if err == nil {
		err = run.Get(ctx, &g)
	}
	if isCutShort(err) {
		err = errNoWorker
	}
	return g, err
}

// watch tells the user whenever there is no worker, or one of another version,
// until ctx ends. It calls found each time that a worker answers.
func (c *Cluster) watch(ctx context.Context, found func()) {
	const hasty, patient = 2 * time.Second, 10 * time.Second
	refused := make(map[greeting]bool)
	var said string
	for patience := hasty; ; patience = patient {
		g, err := c.pingWorker(ctx, c.queue(), patience)
		var trouble string
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			found()
		case errors.Is(err, errNoWorker):
			trouble = "No worker answers, so the run is waiting for a worker. Start one with: astray worker --temporal " + c.address
		default:
			trouble = fmt.Sprintf("The run is waiting for Temporal at %s: %v", c.address, err)
		}
		if trouble != said {
			c.note(cmp.Or(trouble, "The worker "+g.Name+" answers."))
			said = trouble
		}
		if g, err := c.pingWorker(ctx, discoveryQueue, hasty); err == nil && g.Version != c.version && !refused[g] {
			refused[g] = true
			c.notef("warning: the worker %s is refused: its version is %s, and this run's is %s. Install the same astray on both.", g.Name, g.Version, c.version)
		}
		if !errors.Is(err, errNoWorker) {
			_ = fault.Sleep(ctx, patient)
		}
	}
}

func newID(kind string) string { return "astray-" + kind + "-" + rand.Text() }
