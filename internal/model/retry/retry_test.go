package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// outages are the ways in which a server is down.
var outages = map[string]*fault.Error{
	"refused connection": {Class: fault.Transient, Unsent: true, Err: errors.New("connection refused")},
	"lost connection":    {Class: fault.Transient, Err: io.EOF},
	"timeout":            {Class: fault.Transient, Err: context.DeadlineExceeded},
	"garbled":            fault.Garbled("no choices", nil),
	"429":                {Class: fault.Throttled, Status: 429},
	"429 for 20 s":       {Class: fault.Throttled, Status: 429, Wait: 20 * time.Second},
	"500":                {Class: fault.Transient, Status: 500},
	"503 for 1 ms":       {Class: fault.Transient, Status: 503, Wait: time.Millisecond},
	"529":                {Class: fault.Transient, Status: 529},
}

// downFor returns a model that answers in a second, but fails with f for a
// time, after its first five seconds.
func downFor(length time.Duration, f *fault.Error, calls *atomic.Int64) chat.Model {
	from := time.Now().Add(5 * time.Second)
	return chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		calls.Add(1)
		if since := time.Since(from); since >= 0 && since < length {
			time.Sleep(10 * time.Millisecond)
			return chat.Reply{}, f
		}
		time.Sleep(time.Second)
		return chat.Reply{}, nil
	})
}

// converse has each of some workers play five conversations of three turns, and
// returns the error at which each stopped.
func converse(ctx context.Context, opts Options, next chat.Model) []error {
	m := New(opts).Wrap(next)
	play := func() (err error) {
		var req chat.Request
		for turn := 0; turn < 3 && err == nil; turn++ {
			_, err = m.Complete(ctx, req)
			req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant})
		}
		return err
	}
	errs := make([]error, opts.Concurrency)
	var wg sync.WaitGroup
	for w := range errs {
		wg.Go(func() {
			for i := 0; i < 5 && errs[w] == nil; i++ {
				if opts.Once {
					errs[w] = Restart(ctx, play)
				} else {
					errs[w] = play()
				}
			}
		})
	}
	wg.Wait()
	return errs
}

// eachOutage runs a test, on a fake clock, for every kind of outage and of endpoint.
func eachOutage(t *testing.T, test func(*testing.T, *fault.Error, Options)) {
	for name, f := range outages {
		for _, opts := range []Options{{Concurrency: 1}, {Concurrency: 16}, {Concurrency: 1, Once: true}, {Concurrency: 16, Once: true}} {
			t.Run(fmt.Sprintf("%s, %d workers, stateful %v", name, opts.Concurrency, opts.Once), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					opts.Halt = NewHalt()
					test(t, f, opts)
				})
			})
		}
	}
}

func TestTwoMinuteOutageLosesNoConversation(t *testing.T) {
	eachOutage(t, func(t *testing.T, f *fault.Error, opts Options) {
		var calls, warnings atomic.Int64
		opts.Warn = func(string) { warnings.Add(1) }
		start := time.Now()
		if err := errors.Join(converse(t.Context(), opts, downFor(2*time.Minute, f, &calls))...); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start); took > 4*time.Minute {
			t.Errorf("took %v, for 15 s of work", took)
		}
		if each := calls.Load() / int64(opts.Concurrency); each > 70 {
			t.Errorf("each worker made %d calls, for 15 replies", each)
		}
		if warnings.Load() != 1 {
			t.Errorf("%d warnings, want 1", warnings.Load())
		}
	})
}

func TestLongOutageStopsTheRunAndFailsNoConversation(t *testing.T) {
	eachOutage(t, func(t *testing.T, f *fault.Error, opts Options) {
		start := time.Now()
		for _, err := range converse(t.Context(), opts, downFor(time.Hour, f, new(atomic.Int64))) {
			if !fault.Stops(err) || !strings.Contains(err.Error(), "resume") {
				t.Fatalf("got %v", err)
			}
		}
		if took := time.Since(start); took < DefaultPatience || took > 2*DefaultPatience {
			t.Errorf("stopped after %v", took)
		}
	})
}

func TestRequestThatAlwaysFailsFailsAlone(t *testing.T) {
	for _, name := range []string{"lost connection", "timeout", "garbled", "429", "500", "529"} {
		synctest.Test(t, func(t *testing.T) {
			m := New(Options{Halt: NewHalt()}).Wrap(chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
				time.Sleep(10 * time.Millisecond)
				if req.Conversation == "poison" {
					return chat.Reply{}, outages[name]
				}
				return chat.Reply{}, nil
			}))
			others, stop := context.WithCancel(t.Context())
			var wg sync.WaitGroup
			wg.Go(func() {
				for fault.Sleep(others, time.Second) == nil {
					if _, err := m.Complete(t.Context(), chat.Request{}); err != nil {
						t.Errorf("%s: another call got %v", name, err)
					}
				}
			})
			time.Sleep(2 * time.Second)
			if _, err := m.Complete(t.Context(), chat.Request{Conversation: "poison"}); err == nil || fault.Stops(err) {
				t.Errorf("%s: got %v", name, err)
			}
			stop()
			wg.Wait()
		})
	}
}

func TestServersWaitIsKeptUnlessItIsVeryLong(t *testing.T) {
	for wait, stops := range map[time.Duration]bool{7 * time.Second: false, 10 * time.Minute: false, time.Hour: true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := New(Options{}).Wrap(chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
				if time.Since(start) == 0 {
					return chat.Reply{}, &fault.Error{Class: fault.Throttled, Status: http.StatusTooManyRequests, Wait: wait}
				}
				return chat.Reply{}, nil
			})).Complete(t.Context(), chat.Request{})
			if took := time.Since(start); fault.Stops(err) != stops || !stops && took != wait {
				t.Errorf("asked to wait %v: got %v after %v", wait, err, took)
			}
		})
	}
}

func TestFatalErrorStopsWithinOneCallAWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 16
		var late atomic.Int64
		revoked := time.Now().Add(5 * time.Second)
		errs := converse(t.Context(), Options{Name: "m", Concurrency: workers, Halt: NewHalt()},
			chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
				defer time.Sleep(time.Second)
				switch {
				case time.Now().Before(revoked):
					return chat.Reply{}, nil
				case late.Add(1) == workers/2:
					return chat.Reply{}, &fault.Error{Class: fault.Fatal, Message: "bad key"}
				}
				time.Sleep(time.Millisecond)
				return chat.Reply{}, outages["429 for 20 s"]
			}))
		for _, err := range errs {
			if !fault.Stops(err) || err.Error() != "m: bad key" {
				t.Errorf("got %v", err)
			}
		}
		if late.Load() > workers || time.Since(revoked) > 2*time.Second {
			t.Errorf("%d calls, and stopped after %v", late.Load(), time.Since(revoked))
		}
	})
}

func TestServingRetriesOnlyALostConnection(t *testing.T) {
	for name, f := range outages {
		synctest.Test(t, func(t *testing.T) {
			calls, want := 0, 1
			if strings.HasSuffix(name, "connection") {
				want = servingTries
			}
			_, err := New(Options{Serving: true}).Wrap(chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
				calls++
				return chat.Reply{}, f
			})).Complete(t.Context(), chat.Request{})
			if fault.As(err) != f || calls != want {
				t.Errorf("%s: got %v after %d calls, want %d", name, err, calls, want)
			}
		})
	}
}

func TestOnlyABadSampleIsDrawnWithAnotherSeed(t *testing.T) {
	for message, wantSeeds := range map[string]int{
		"Failed to parse input at pos 22: your lost\ufffdo":                            4,
		"The model produced output that does not match the expected peg-native format": 4,
		"The server had an error": 1,
	} {
		synctest.Test(t, func(t *testing.T) {
			calls, seeds := 0, make(map[int64]bool)
			m := New(Options{Concurrency: 1, Halt: NewHalt()}).Wrap(chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
				seeds[*req.Seed] = true
				if calls++; calls < 4 {
					return chat.Reply{}, &fault.Error{Class: fault.Transient, Status: 500, Message: message}
				}
				return chat.Reply{}, nil
			}))
			seed := int64(7)
			if _, err := m.Complete(t.Context(), chat.Request{Seed: &seed}); err != nil || len(seeds) != wantSeeds || seed != 7 {
				t.Errorf("after %q: error %v, %d seeds, and the caller's is %d; want %d seeds", message, err, len(seeds), seed, wantSeeds)
			}
		})
	}
}
