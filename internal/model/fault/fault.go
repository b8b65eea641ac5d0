package fault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Class says what to do about a failed call.
type Class int

// The classes of failure.
const (
	Rejected  Class = iota // this request will never do; others may
	Overflow               // the conversation is too long for the model
	Filtered               // a content filter, and not the model, refused the request
	Transient              // worth another try
	Throttled              // worth another try, more slowly
	Fatal                  // every later call would fail too
)

// An Error is a failed call.
type Error struct {
	Class  Class
	Status int           // the HTTP status, or 0 if there was no response
	Body   []byte        // the start of the response
	Wait   time.Duration // how long the server asked to be left alone, or 0

	// What the server said, as far as it did.
	Type, Code, Param, Message string

	Advice string // what the user can do about it
	Unsent bool   // no connection was made, so nothing was billed
	Begun  bool   // it came after a status of success, so the call may be billed
	Redraw bool   // what the model wrote is to blame: see BadSample
	Err    error  // the cause, where it was not the server's word
}

func (e *Error) Error() string {
	const maxMessage = 400
	var parts []string
	if e.Status != 0 {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))))
	}
	if e.Message != "" {
		parts = append(parts, safetext.Line(e.Message, maxMessage))
	}
	if e.Err != nil {
		parts = append(parts, safetext.Line(e.Err.Error(), maxMessage))
	}
	text := strings.Join(parts, ": ")
	if e.Advice != "" {
		text = strings.TrimSuffix(text, ".") + "; " + e.Advice
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// StopsRun is for [Stops].
func (e *Error) StopsRun() bool { return e.Class == Fatal }

// With returns a copy of e in another class, with advice.
func (e *Error) With(class Class, advice string) *Error {
	c := *e
	c.Class, c.Advice = class, advice
	return &c
}

// TimedOut reports whether the server took the request and did not answer in time.
func (e *Error) TimedOut() bool { return !e.Unsent && errors.Is(e.Err, context.DeadlineExceeded) }

// BadSample reports whether the server could not use what its own model wrote,
// such as invalid UTF-8. The same seed would draw the same again.
func (e *Error) BadSample() bool {
	return e.Redraw || e.Status == http.StatusInternalServerError &&
		slices.ContainsFunc(badSamples, func(words string) bool { return strings.HasPrefix(e.Message, words) })
}

// badSamples are how llama-server and Ollama begin to say so.
var badSamples = []string{
	"Failed to parse input at pos", "The model produced output that does not match",
	"Failed to parse tool call arguments", "error parsing tool call",
}

// As returns the *Error in err's chain, or nil.
func As(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}

// Lost describes a connection that could not be made, broke or timed out.
func Lost(err error) *Error {
	if e := As(err); e != nil {
		return e
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // the URL may hold a secret
	}
	op, ok := errors.AsType[*net.OpError](err)
	return &Error{Class: Transient, Err: err, Unsent: ok && (op.Op == "dial" || op.Op == "proxyconnect")}
}

// Garbled describes a response that claimed success but holds no whole reply.
func Garbled(what string, body []byte) *Error {
	// Copies, so that the error does not keep a huge response in memory.
	what, body = strings.Clone(what[:min(len(what), maxBody)]), bytes.Clone(body[:min(len(body), maxBody)])
	return &Error{Class: Transient, Status: http.StatusOK, Message: what, Body: body}
}

// Retryable reports whether the same call might succeed later.
func Retryable(err error) bool {
	e := As(err)
	return e != nil && (e.Class == Transient || e.Class == Throttled) && !Stops(err)
}

// FirstDelay is how long the first back-off lasts at most.
const FirstDelay = 50 * time.Millisecond

// Backoff returns a jittered wait for after a number of failures, counted
// from 1. It grows by half each time, from first to 200 times that.
func Backoff(first time.Duration, failures int) time.Duration {
	d := float64(first) * min(math.Pow(1.5, float64(failures-1)), 200)
	return time.Duration(d * (0.5 + rand.Float64()/2))
}

// Delay returns how long to wait after err, the last of a number of failures:
// a back-off, or what the server asked for if that is more.
func Delay(err error, failures int) time.Duration {
	backoff := Backoff(FirstDelay, failures)
	if e := As(err); e != nil {
		return max(e.Wait, backoff)
	}
	return backoff
}

// Sleep waits for d, or until ctx ends and returns its cause.
func Sleep(ctx context.Context, d time.Duration) error {
	t := time.NewTimer(d)
	defer t.Stop()
	select {
	case <-t.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
