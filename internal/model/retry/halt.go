package retry

import (
	"context"
	"errors"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A Halt stops the calls of several endpoints at the first error that stops a
// run. A nil *Halt never does.
type Halt struct {
	ctx  context.Context
	stop context.CancelCauseFunc
}

// NewHalt returns a Halt that has seen no error.
func NewHalt() *Halt {
	ctx, stop := context.WithCancelCause(context.Background())
	return &Halt{ctx, stop}
}

// Stop stops the run with err, unless it has stopped already.
func (h *Halt) Stop(err error) {
	if h != nil {
		h.stop(fault.Stop(err))
	}
}

// Err returns the error that stopped the run, or nil.
func (h *Halt) Err() error {
	if h == nil {
		return nil
	}
	return context.Cause(h.ctx)
}

// A failure is an error with the name of the model that it came from, which
// after a halt need not be the one that was called.
type failure struct {
	model string
	err   error
}

func (f *failure) Error() string { return f.model + ": " + f.err.Error() }
func (f *failure) Unwrap() error { return f.err }

// note names the endpoint in err, and halts the run if err calls for that.
func (e *Endpoint) note(err error) error {
	if _, named := errors.AsType[*failure](err); named || errors.Is(err, context.Canceled) {
		return err
	}
	err = &failure{e.Name, err}
	if e.Halt != nil && fault.Stops(err) {
		e.Halt.stop(err)
	}
	return err
}

// Gate returns next, which sends nothing once the run has stopped. Wrap does
// that too: this is for behind a wrapper in which calls may wait.
func (e *Endpoint) Gate(next chat.Model) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if err := e.Halt.Err(); err != nil {
			return chat.Reply{}, err
		}
		reply, err := next.Complete(ctx, req)
		if fault.Stops(err) {
			err = e.note(err)
		}
		return reply, err
	})
}

// sleep waits for d, unless the run stops first.
func (h *Halt) sleep(ctx context.Context, d time.Duration) error {
	if h == nil {
		return fault.Sleep(ctx, d)
	}
	t := time.NewTimer(d)
	defer t.Stop()
	select {
	case <-t.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-h.ctx.Done():
		return h.Err()
	}
}
