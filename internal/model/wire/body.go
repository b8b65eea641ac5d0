package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"sync"

	"github.com/astray-eval/astray/internal/model/fault"
)

// MaxResponse bounds the bytes of one response, streamed or not.
const MaxResponse = 64 << 20

// smallResponse is the size up to which any number of responses are read at once.
const smallResponse = 128 << 10

// A sizeClass lets only so many responses of up to a size be read at once.
type sizeClass struct {
	size   int
	places chan struct{}
}

// sizeClasses bound the larger responses of the whole process to 160 MiB. One
// that outgrows its class is not read on until it has a place in the next. So
// none fails on another's account, and one waits only for larger ones, of which
// the largest never waits.
var sizeClasses = [...]sizeClass{
	{512 << 10, make(chan struct{}, 64)},
	{2 << 20, make(chan struct{}, 16)},
	{8 << 20, make(chan struct{}, 4)},
	{MaxResponse, make(chan struct{}, 1)},
}

type progressKey struct{}

// WithProgress returns a context under which a client from [NewClient] calls
// arrived whenever more of a response has come.
func WithProgress(ctx context.Context, arrived func()) context.Context {
	return context.WithValue(ctx, progressKey{}, arrived)
}

// A body is that of a response. It keeps to MaxResponse and to sizeClasses, and its errors are faults.
type body struct {
	io.ReadCloser
	ctx     context.Context
	arrived func() // may be nil
	read    int
	kept    int // about how much of that its reader holds on to
	classes int // how many it has entered

	framing *framing // nil unless it is a stream of events

	mu     sync.Mutex    // Close may be called during Read
	place  chan struct{} // those of the class in which it has one, or nil
	closed bool
	leave  context.CancelFunc // ends a wait for a place; nil until the first
}

func newBody(ctx context.Context, resp *http.Response) *body {
	arrived, _ := ctx.Value(progressKey{}).(func())
	b := &body{ReadCloser: resp.Body, ctx: ctx, arrived: arrived}
	if IsEventStream(resp) {
		b.framing = new(framing)
	}
	return b
}

func (b *body) Read(p []byte) (int, error) {
	room := smallResponse
	if b.classes > 0 {
		room = sizeClasses[b.classes-1].size
	}
	if b.kept > room && b.classes < len(sizeClasses) {
		if err := b.grow(); err != nil {
			return 0, fault.Lost(err)
		}
	}
	n, err := b.ReadCloser.Read(p[:min(len(p), smallResponse)]) // so that no read passes over a class
	if b.read += n; b.read > MaxResponse {
		return 0, &fault.Error{Status: http.StatusOK, Message: fmt.Sprintf("the response is over %d MiB", MaxResponse>>20)}
	}
	if b.kept += n; b.framing != nil {
		b.kept -= b.framing.count(p[:n])
	}
	if n > 0 && b.arrived != nil {
		b.arrived()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Lost(err)
	}
	return n, err
}

// grow waits for a place in the next class, and gives up the one before.
func (b *body) grow() error {
	b.mu.Lock()
	if b.leave == nil {
		b.ctx, b.leave = context.WithCancel(b.ctx)
		context.AfterFunc(b.ctx, b.release) // even if no one closes it
	}
	if b.closed {
		b.leave()
	}
	b.mu.Unlock()
	next := sizeClasses[b.classes].places
	select {
	case next <- struct{}{}:
	case <-b.ctx.Done():
		return b.ctx.Err()
	}
	if b.classes++; b.classes == len(sizeClasses) {
		runtime.GC() // or the remains of several such responses pile up
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		<-next
		return http.ErrBodyReadAfterClose
	}
	if b.place != nil {
		<-b.place
	}
	b.place = next
	return nil
}

// release gives up its place for good.
func (b *body) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.place != nil {
		<-b.place
	}
	if b.place, b.closed = nil, true; b.leave != nil {
		b.leave()
	}
}

func (b *body) Close() error {
	b.release()
	return b.ReadCloser.Close()
}
