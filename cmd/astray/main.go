// Astray measures, explains and helps to fix what a language model loses when
// a request reaches it over several turns.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/text/safetext"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(175) // the heap is small, and each cycle scans every conversation's stack
	}
	ctx := interrupt.Watch(func(text string) { fmt.Fprintln(os.Stderr, "\n"+text) }, func() { exit(errors.New("interrupted")) })
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		exit(err)
	}
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, "astray:", safetext.Terminal(err.Error()))
	os.Exit(exitCode(err))
}

// An exitError is an error that chooses the program's exit code.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// badInput marks err, if not nil, as the fault of the command line or a file.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return exitError{err, 2}
}

// badInputf is [badInput] of a new error.
func badInputf(format string, args ...any) error { return badInput(fmt.Errorf(format, args...)) }

// gateFailed marks err as the verdict of a gate.
func gateFailed(err error) error { return exitError{err, 3} }

func exitCode(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	if _, bad := errors.AsType[run.InputError](err); bad || errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrNameTaken) {
		return 2
	}
	return 1
}
