// Package interrupt stops a program on a signal without wasting the calls that
// it has paid for.
//
// The first signal ends the program's context, so that no new call starts. Calls
// in flight go on until a second signal.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// exitDelay is how long a program with nothing to finish has to end by itself.
	exitDelay = time.Second
	// briefGrace is how long calls go on where nobody can give a second signal.
	briefGrace = 2 * time.Second
)

type watcher struct {
	say       func(string)
	abandoned context.Context // ends at the second signal
	finishing atomic.Bool     // the program has work that it must end itself
}

type watcherKey struct{}

func watcherOf(ctx context.Context) *watcher {
	w, _ := ctx.Value(watcherKey{}).(*watcher)
	return w
}

// Watch returns a context that ends on SIGINT, SIGTERM or SIGHUP. If the program
// then goes on, as it does while it reads standard input, Watch calls exit, unless
// [LetFinish] or [Calls] has asked it to wait for a second signal. Say tells the user.
func Watch(say func(string), exit func()) context.Context {
	abandoned, abandon := context.WithCancel(context.Background())
	w := &watcher{say: say, abandoned: abandoned}
	ctx, stop := context.WithCancel(context.WithValue(context.Background(), watcherKey{}, w))
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		signal.Ignore(syscall.SIGPIPE) // Ctrl-C also ends whatever reads the output, such as tee
		stop()
		idle := time.AfterFunc(exitDelay, func() {
			if !w.finishing.Load() {
				exit()
			}
		})
		awaitSecond(signals)
		idle.Stop()
		abandon()
		time.AfterFunc(exitDelay, exit)
	}()
	return ctx
}

// awaitSecond returns when the user insists. A closing terminal sends SIGHUP
// twice, and timeout(1) does so with SIGTERM, so those repeats do not count.
func awaitSecond(signals <-chan os.Signal) {
	first := time.Now()
	for s := range signals {
		if s == os.Interrupt || s == syscall.SIGTERM && time.Since(first) > exitDelay {
			return
		}
	}
}

// LetFinish says that the program has work to finish after the first signal.
func LetFinish(ctx context.Context) {
	if w := watcherOf(ctx); w != nil {
		w.finishing.Store(true)
	}
}

// Brief returns ctx, under which [Calls] waits only for a moment. It is for
// calls that go on elsewhere, and lose nothing if the program ends.
func Brief(ctx context.Context) context.Context {
	LetFinish(ctx)
	return context.WithValue(ctx, watcherKey{}, nil)
}

// Calls returns the context for paid calls, and the function to call once they
// are over. It outlasts ctx: until a second signal if ctx is from [Watch], and
// else by two seconds.
func Calls(ctx context.Context) (calls context.Context, done func()) {
	LetFinish(ctx)
	calls, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() {
		w := watcherOf(ctx)
		if w == nil {
			time.AfterFunc(briefGrace, cancel)
			return
		}
		w.say("Stopping: waiting for the calls in flight, which are paid for. Ctrl-C again abandons them.")
		context.AfterFunc(w.abandoned, cancel)
	})
	return calls, func() { unwatch(); cancel() }
}

// Abandoned reports whether a second signal has ended the calls in flight.
func Abandoned(ctx context.Context) bool {
	w := watcherOf(ctx)
	return w != nil && w.abandoned.Err() != nil
}
