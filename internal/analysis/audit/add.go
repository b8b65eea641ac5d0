// Package audit keeps the conversations of chat logs as a run, and reports where
// they went wrong. Package review has a judge read them.
package audit

import (
	"context"
	"errors"

	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/logs/chatlog"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Logs are the files to audit.
type Logs struct {
	Paths   []string
	Skipped func(error)       // gets each part of them that cannot be read
	Retried func(replies int) // gets each conversation's [chatlog.Conversation.Retries]; may be nil
}

// ErrEmpty marks logs that hold no conversation.
var ErrEmpty = errors.New("the logs hold no conversation")

// A ReadError is a fault of the logs, and not of the store.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// Each calls visit with each conversation of the logs, as yet without its signs.
func (l Logs) Each(ctx context.Context, visit func(*store.Logged) error) error {
	var visitErr error
	empty := true
	err := chatlog.Read(ctx, l.Paths, func(c chatlog.Conversation) error {
		empty = false
		if l.Retried != nil {
			l.Retried(c.Retries)
		}
		visitErr = visit(&store.Logged{Origin: c.ID, Place: c.Place, Model: c.Model, Logged: transcript.Logged{
			System: c.System, Tools: c.Tools, Greeting: c.Greeting, Turns: c.Turns, Media: c.Media,
		}})
		return visitErr
	}, l.Skipped)
	switch {
	case visitErr != nil:
		return visitErr
	case err != nil:
		return ReadError{err}
	case empty:
		return ReadError{ErrEmpty}
	}
	return nil
}

// Added is an audit, and those of its conversations that some logs hold.
type Added struct {
	Run     store.Run
	IDs     map[int64]bool
	Earlier int // the run's other conversations, which earlier logs held
}

// batchBytes is the text that one commit takes.
const batchBytes = 1 << 20

// Add finds the signs in the logs' conversations, and stores them in the named
// run. A conversation that the run has already is brought up to date.
func Add(ctx context.Context, w *store.Writer, name string, logs Logs) (Added, error) {
	a := Added{IDs: make(map[int64]bool)}
	var batch store.LoggedBatch
	save := func() (err error) {
		if a.Run.ID == 0 { // not before now, so that logs with nothing in them leave no run
			if a.Run, err = start(ctx, w, name); err != nil {
				return err
			}
		}
		ids, err := w.SaveLogged(a.Run, &batch)
		for _, id := range ids {
			a.IDs[id] = true
		}
		return err
	}
	hashes := make(map[string]bool)
	err := logs.Each(ctx, func(c *store.Logged) error {
		for _, s := range signs.Find(c.Turns) {
			c.Signs = append(c.Signs, transcript.Finding{Turn: s.Turn, Kind: s.Kind, Quote: s.Quote})
		}
		err := batch.Add(c)
		if hashes[c.Hash] = true; err == nil && batch.Bytes >= batchBytes {
			err = save()
		}
		return err
	})
	if err == nil {
		err = save()
	}
	if err != nil {
		return a, err
	}

	// A conversation with no id of its own would be there twice once it has moved.
	var moved []int64
	err = w.EachLogged(ctx, a.Run, func(c *store.Logged) {
		switch {
		case a.IDs[c.ID]:
		case c.Origin == c.Place && hashes[c.Hash]:
			moved = append(moved, c.ID)
		default:
			a.Earlier++
		}
	})
	if err == nil && moved != nil {
		err = w.DeleteLogged(moved)
	}
	return a, err
}

// start makes the audit, or makes it the latest run and keeps its notes.
func start(ctx context.Context, w *store.Writer, name string) (store.Run, error) {
	run, err := w.Run(ctx, name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return run, err
	}
	if run.Notes.Audit == nil {
		return w.StartAudit(name, store.AuditNotes{})
	}
	return w.StartAudit(name, *run.Notes.Audit)
}
