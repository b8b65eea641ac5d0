// Package sandbox runs Python on untrusted code, with no network, no environment,
// no new processes, no files but its scratch folder, Python's own and the time
// zones, and limits on CPU time, memory and output.
package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Limits on every process.
const (
	maxMemory       = 1 << 30
	maxReply        = 32 << 20
	maxFileSize     = 16 << 20
	maxScratchSize  = 64 << 20
	maxScratchFiles = 1000
	maxOpenFiles    = 64
	maxThreads      = 128
	threadStack     = 8 << 20

	// leeway is how many times its limit a call may go on. The same work takes up
	// to about twice the CPU time on a core that is shared, and only a call that
	// is let finish shows whether it came that close.
	leeway = 2.5
)

// Options say what to run.
type Options struct {
	// Script is trusted Python that defines handle(request: str) -> str. What it
	// and the code that it runs print is discarded.
	Script string
	// CPU is the processor time that one call may use. A call may also sleep for
	// [leeway] times that long. Time spent waiting for a processor counts as neither.
	CPU time.Duration
	// Alone waits until no other process is alive, and lets none start.
	Alone bool
	// Unsafe runs the script unconfined if no sandbox works here.
	Unsafe bool
}

// Stopped is the error of a call that failed through its own fault: it passed a
// limit, crashed or exited.
type Stopped struct {
	Reason string // a predicate, such as "used more than 6s of CPU"
}

func (s *Stopped) Error() string { return s.Reason }

func stopped(format string, args ...any) error { return &Stopped{fmt.Sprintf(format, args...)} }

// ErrBusy is wrapped by the error of a call that passed its CPU limit by so
// little that other work on the machine may be the cause.
var ErrBusy = errors.New("the machine is too busy to time the code")

// ErrUnavailable is wrapped by the error for a system where no sandbox works.
var ErrUnavailable = errors.New("no working sandbox")

// Check reports what would keep [Start] from working: there is no Python, or no
// sandbox and unsafe is false.
func Check(unsafe bool) error {
	_, _, err := choose(unsafe)
	return err
}

func choose(unsafe bool) (py *python, confined bool, err error) {
	if py, err = findPython(); err != nil {
		return nil, false, err
	}
	if err = proven(); err != nil && !unsafe {
		return nil, false, fmt.Errorf("%w: %w; --unsafe-code runs the models' code without one, with all your rights", ErrUnavailable, err)
	}
	return py, err == nil, nil
}

// slots bounds the processes that are alive at once, and so their memory.
var (
	slotCount = int64(runtime.GOMAXPROCS(0))
	slots     = semaphore.NewWeighted(slotCount)
)

// Start runs a script, first waiting until fewer processes are alive than there
// are processors. The caller must close the process.
func Start(ctx context.Context, opts Options) (*Process, error) {
	py, confined, err := choose(opts.Unsafe)
	if err != nil {
		return nil, err
	}
	n := int64(1)
	if opts.Alone {
		n = slotCount
	}
	if err := slots.Acquire(ctx, n); err != nil {
		return nil, err
	}
	return start(ctx, py, confined, opts, func() { slots.Release(n) })
}

//go:embed canary.py
var canary string

// proven is nil if the sandbox holds, which is tried once.
var proven = sync.OnceValue(func() error {
	py, err := findPython()
	if err != nil {
		return err
	}
	return prove(py, true)
})

// prove has a canary try what the sandbox must forbid, since a kernel can accept
// rules and apply none.
func prove(py *python, confined bool) error {
	outside, err := os.MkdirTemp("", "astray-canary-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(outside) }() // a leftover is harmless
	if err := os.WriteFile(filepath.Join(outside, "secret"), []byte("x"), 0o600); err != nil {
		return err
	}
	ctx := context.Background()
	p, err := start(ctx, py, confined, Options{Script: canary, CPU: 10 * time.Second}, func() {})
	if err != nil {
		return err
	}
	defer p.Close()
	escapes, err := p.Call(ctx, []byte(outside))
	if err != nil {
		return fmt.Errorf("the canary failed: %s", err.Error()) // not wrapped: it is no verdict
	}
	if len(escapes) > 0 {
		return fmt.Errorf("the canary could %s", escapes)
	}
	return nil
}
