package retry

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A limit decides whether a server takes a request now, given how many it is serving.
type limit func(busy int) bool

func bucket(rate, burst float64) limit {
	tokens, last := burst, time.Now()
	return func(int) bool {
		tokens, last = min(burst, tokens+rate*time.Since(last).Seconds()), time.Now()
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}
}

func fixedWindow(n int, length time.Duration) limit {
	var window time.Time
	used := 0
	return func(int) bool {
		if now := time.Now().Truncate(length); now != window {
			window, used = now, 0
		}
		used++
		return used <= n
	}
}

func slidingWindow(n int) limit {
	var taken []time.Time
	return func(int) bool {
		for len(taken) > 0 && time.Since(taken[0]) >= time.Second {
			taken = taken[1:]
		}
		if len(taken) == n {
			return false
		}
		taken = append(taken, time.Now())
		return true
	}
}

// A load is some calls against a limited server.
type load struct {
	calls, workers      int
	latency, retryAfter time.Duration
	opts                Options
}

// run returns the calls served a second, and the share of requests refused.
func (l load) run(t *testing.T, allow limit) (rate, refusedShare float64) {
	var mu sync.Mutex
	busy, refused, random := 0, 0, rand.New(rand.NewPCG(1, 2))
	l.opts.Concurrency = l.workers
	m := New(l.opts).Wrap(chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		time.Sleep(time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		if !allow(busy) {
			refused++
			return chat.Reply{}, &fault.Error{Class: fault.Throttled, Status: http.StatusTooManyRequests, Wait: l.retryAfter}
		}
		busy++
		latency := time.Duration(float64(l.latency) * (0.8 + 0.4*random.Float64()))
		mu.Unlock()
		time.Sleep(latency)
		mu.Lock()
		busy--
		return chat.Reply{}, nil
	}))
	start := time.Now()
	var started atomic.Int64
	var wg sync.WaitGroup
	for range l.workers {
		wg.Go(func() {
			for started.Add(1) <= int64(l.calls) {
				if _, err := m.Complete(t.Context(), chat.Request{}); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	return float64(l.calls) / time.Since(start).Seconds(), float64(refused) / float64(refused+l.calls)
}

func TestPaceSettlesJustUnderAnyKindOfLimit(t *testing.T) {
	limits := map[string]func() limit{
		"bucket of 50":   func() limit { return bucket(50, 50) },
		"bucket of 5":    func() limit { return bucket(50, 5) },
		"fixed window":   func() limit { return fixedWindow(50, time.Second) },
		"sliding window": func() limit { return slidingWindow(50) },
	}
	for name, newLimit := range limits {
		for _, l := range []load{
			{workers: 8, latency: 5 * time.Millisecond}, {workers: 8, latency: 100 * time.Millisecond},
			{workers: 32, latency: 20 * time.Millisecond}, {workers: 64, latency: 500 * time.Millisecond},
		} {
			for _, l.retryAfter = range []time.Duration{0, time.Second} {
				t.Run(fmt.Sprint(name, " ", l.workers, " ", l.latency, " ", l.retryAfter), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						l.calls = 2000
						rate, refused := l.run(t, newLimit())
						t.Logf("%.1f calls a second, %.1f%% refused", rate, 100*refused)
						if rate < 0.85*50 || refused >= 0.05 {
							t.Error("want 42.5 or more, and under 5%")
						}
					})
				})
			}
		}
	}
}

func TestPaceUnderOtherLimits(t *testing.T) {
	chance := func(p float64) func() limit {
		return func() limit {
			random := rand.New(rand.NewPCG(3, 4))
			return func(int) bool { return random.Float64() >= p }
		}
	}
	const ms = time.Millisecond
	for _, c := range []struct {
		name              string
		limit             func() limit
		load              load
		minRate, maxShare float64
	}{
		{"4 at once", func() limit { return func(busy int) bool { return busy < 4 } }, load{calls: 2000, workers: 32, latency: 100 * ms}, 28, 0.08},
		{"4 at once, slow", func() limit { return func(busy int) bool { return busy < 4 } }, load{calls: 1000, workers: 32, latency: 5000 * ms}, 0.56, 0.12},
		{"60 a minute", func() limit { return bucket(1, 60) }, load{calls: 1000, workers: 16, latency: 2000 * ms, retryAfter: time.Second}, 0.85, 0.08},
		{"500 in each minute", func() limit { return fixedWindow(500, time.Minute) }, load{calls: 5000, workers: 32, latency: 1000 * ms}, 7, 0.08},
		// 8 workers could make 380 calls a second. Slowing down does not help, so it must not last.
		{"2% by chance", chance(0.02), load{calls: 5000, workers: 8, latency: 20 * ms, retryAfter: ms}, 250, 1},
		{"5% by chance", chance(0.05), load{calls: 5000, workers: 8, latency: 20 * ms, retryAfter: ms}, 250, 1},
		{"20% by chance", chance(0.2), load{calls: 5000, workers: 8, latency: 20 * ms, retryAfter: ms}, 250, 1},
		{"told the limit", func() limit { return bucket(50, 2) }, load{calls: 500, workers: 32, latency: 20 * ms, opts: Options{RequestsPerSecond: 50}}, 49, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				rate, refused := c.load.run(t, c.limit())
				t.Logf("%.2f calls a second, %.1f%% refused", rate, 100*refused)
				if rate < c.minRate || refused > c.maxShare {
					t.Errorf("want %v or more, and at most %v%%", c.minRate, 100*c.maxShare)
				}
			})
		})
	}
}

func TestPaceMakesUpForLateWakeUps(t *testing.T) {
	p, start := newPacer(50, 1), time.Now()
	for now := start; now.Sub(start) < 10*time.Second; {
		if s, wait := p.admit(start, now); s == nil {
			now = now.Add(wait + 40*time.Millisecond)
		}
	}
	if p.sends < 490 || p.sends > 502 {
		t.Errorf("sent %d calls in 10 s, want 50 a second", p.sends)
	}
}

func TestPaceRecoversWhenALimitIsLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tight, lifted := bucket(5, 5), time.Now().Add(20*time.Second)
		rate, _ := load{calls: 10_000, workers: 8, latency: 20 * time.Millisecond}.run(t, func(busy int) bool {
			return time.Now().After(lifted) || tight(busy)
		})
		if took := 10_000 / rate; took > 100 { // 20 s limited, and 26 s at full speed; at the old pace, 2,000 s
			t.Errorf("took %.0f s", took)
		}
	})
}
