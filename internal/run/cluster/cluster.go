// Package cluster plays a run on many machines, through Temporal.
//
// Each conversation is a workflow. Its activity, on any worker, is the loop of a
// local run, paused wherever that would write to the store: the workflow's
// history keeps what was paid for until the run collects it.
//
// This is the only package that imports the Temporal SDK.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sys/version"
)

// protocol is the version of what a run and its workers send each other.
const protocol = 2

// A Cluster is a connection to one namespace of a Temporal service.
type Cluster struct {
	client  client.Client
	address string
	name    string // of this process
	version string // only a run and a worker of one version work together
	note    func(string)
}

// Dial connects to Temporal at address, with the namespace, TLS settings and
// API key of the TEMPORAL_* variables. Note is told what the user should know,
// and may be called concurrently. The caller must Close the cluster.
func Dial(ctx context.Context, address string, note func(string)) (*Cluster, error) {
	if _, _, err := net.SplitHostPort(address); err != nil || strings.ContainsAny(address, "/@") {
		return nil, run.BadInput(errors.New("--temporal takes HOST:PORT, such as 127.0.0.1:7233; an API key goes in TEMPORAL_API_KEY"))
	}
	opts, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{DisableFile: true})
	if err != nil {
		return nil, run.BadInput(fmt.Errorf("the TEMPORAL_TLS variables: %w", err))
	}
	host, _ := os.Hostname() // it is only a label
	c := &Cluster{
		address: address,
		name:    fmt.Sprintf("%d@%s", os.Getpid(), host),
		version: fmt.Sprintf("%s (protocol %d)", version.String(), protocol),
		note:    note,
	}
	if opts.Namespace == "" {
		opts.Namespace = client.DefaultNamespace
	}
	opts.HostPort, opts.Identity, opts.DataConverter, opts.Logger = address, c.name, payloads(), &logger{note: note}
	opts.WorkerHeartbeatInterval = -1 // it reports on the host, for Temporal's own pages

	if c.client, err = client.DialContext(ctx, opts); err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s: %w\nCheck that it runs there (`make temporal` starts one), and TEMPORAL_TLS and TEMPORAL_API_KEY if it needs them", address, err)
	}
	if _, err := c.client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: opts.Namespace}); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use the namespace %q at %s: %w\nCheck TEMPORAL_NAMESPACE and TEMPORAL_API_KEY", opts.Namespace, address, err)
	}
	return c, nil
}

// Close ends the connection. Workflows go on.
func (c *Cluster) Close() { c.client.Close() }

// discoveryQueue is the task queue that workers of every version answer on.
const discoveryQueue = "astray"

// queue returns the task queue of this version's work.
func (c *Cluster) queue() string { return discoveryQueue + " " + c.version }

func (c *Cluster) notef(format string, args ...any) { c.note(fmt.Sprintf(format, args...)) }

// A logger passes on the SDK's complaints, which repeat, now and then.
type logger struct {
	note func(string)

	mu   sync.Mutex
	said time.Time
}

func (*logger) Debug(string, ...any) {}
func (*logger) Info(string, ...any)  {}

func (l *logger) Warn(text string, pairs ...any) { l.Error(text, pairs...) }

func (l *logger) Error(text string, pairs ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := 1; i < len(pairs); i += 2 {
		if err, ok := pairs[i].(error); ok && !errors.Is(err, context.Canceled) && time.Since(l.said) > time.Minute {
			l.said = time.Now()
			l.note(fmt.Sprintf("warning: Temporal: %s: %v", strings.TrimSuffix(text, "."), err))
		}
	}
}
