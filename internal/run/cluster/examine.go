package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/task/database"
)

// A checkRequest asks a worker whether it can grade some records.
type checkRequest struct {
	Records    []string
	Judged     bool // the run has a judge
	SQLTimeout time.Duration
}

// A finding is a [source.Finding] in a payload.
type finding struct {
	Warnings   []string
	Field      string
	Fault      string // empty if the record is usable
	NoDatabase bool
}

func (f finding) Error() string     { return f.Fault }
func (f finding) Is(err error) bool { return f.NoDatabase && err == database.ErrNoDatabase }

// Bounds on the check requests of a run.
const (
	examRecords = 50
	examBytes   = 1 << 20 // unless it is of one record
	openExams   = 8
)

// examine checks records as a local run does. Those that fail may only lack what
// the workers have, such as databases, so a worker has the last word on them.
func (r *Run) examine(ctx context.Context, env task.Env, problems []task.Problem) ([]source.Finding, error) {
	env.AllowCommands = false // a check runs a record's commands, which is for workers alone
	findings, err := source.Examine(ctx, env, problems)
	if err != nil {
		return nil, err
	}
	var batches [][]int
	size := 0
	for i, p := range problems {
		rec := p.Record()
		if !portable(p) {
			findings[i].Err = rec.Errorf("", "too large for --temporal: with its turns it passes %.1f MB, compressed; play it without --temporal", maxRecord/1e6)
			continue
		}
		if findings[i].Err == nil {
			continue
		}
		if size += len(rec.Raw); batches == nil || size > examBytes || len(batches[len(batches)-1]) == examRecords {
			batches, size = append(batches, nil), len(rec.Raw)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], i)
	}

	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(openExams)
	for _, batch := range batches {
		g.Go(func() error {
			e := checkRequest{Judged: len(env.Judges) > 0, SQLTimeout: env.SQLTimeout}
			for _, i := range batch {
				e.Records = append(e.Records, string(problems[i].Record().Raw))
			}
			var found []finding
			err := r.ask(ctx, examineName, e, &found)
			for j, f := range found {
				i := batch[j]
				if findings[i] = (source.Finding{Warnings: f.Warnings}); f.Fault != "" {
					findings[i].Err = problems[i].Record().Errorf(f.Field, "%w", f)
				}
			}
			return err
		})
	}
	return findings, g.Wait()
}

// portable reports whether a problem and the user's turns leave room for replies.
func portable(p task.Problem) bool {
	shards := make([]int, len(p.Record().Shards))
	for i := range shards {
		shards[i] = i
	}
	raw := string(p.Record().Raw)
	return fits([]string{raw, p.Full()}, maxRecord) && fits([]string{raw, p.Concat(shards)}, maxRecord)
}

// examine is the activity that answers a checkRequest.
func (w *worker) examine(ctx context.Context, e checkRequest) ([]finding, error) {
	s, ctx := w.begin(ctx)
	defer s.end()
	found := make([]finding, len(e.Records))
	for i, record := range e.Records {
		if err := s.mayCall.Err(); err != nil {
			return nil, err
		}
		f := &found[i]
		p, err := catalog.LoadJSON([]byte(record))
		if err == nil {
			f.Warnings, err = w.check(ctx, p, e.Judged, e.SQLTimeout)
		}
		if placed, ok := errors.AsType[*data.Error](err); ok {
			f.Field, err = placed.Field, placed.Err
		}
		if err != nil {
			f.Fault, f.NoDatabase = w.attribute(err), errors.Is(err, database.ErrNoDatabase)
		}
	}
	return found, nil
}

// check finds what would keep this worker from grading p rightly, or at all.
// Nothing of p may be graded unless it passes.
func (w *worker) check(ctx context.Context, p task.Problem, judged bool, sqlTimeout time.Duration) (warnings []string, err error) {
	if c, ok := p.(task.Commander); ok {
		for _, command := range c.Commands() {
			if !w.allows(command) {
				return nil, p.Record().Errorf("checks", "a worker runs only the commands that it names; if you trust this one, start it with --allow-command %q", strings.Join(command, " "))
			}
		}
	}
	env := w.env(sqlTimeout)
	if judged {
		env.Judges = []task.Judge{{Model: chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
			return chat.Reply{}, fmt.Errorf("the check of %q called the judge", p.Record().ID)
		})}}
	}
	return p.Check(ctx, env)
}

// allows reports whether a command starts with the words of an allowed one.
func (w *worker) allows(command []string) bool {
	return slices.ContainsFunc(w.Commands, func(allowed string) bool {
		words := strings.Fields(allowed)
		return len(words) > 0 && len(words) <= len(command) && slices.Equal(words, command[:len(words)])
	})
}
