package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

// BenchmarkRateLimit plays 1,500 calls against servers that allow 50 a second,
// and are not known to. It fails below 85% of that rate, or at 5% refused.
func BenchmarkRateLimit(b *testing.B) {
	const limit, calls = 50, 1500
	window := func() func() bool {
		var second int64
		used := 0
		return func() bool {
			if now := time.Now().Unix(); now != second {
				second, used = now, 0
			}
			used++
			return used <= limit
		}
	}
	for _, c := range []struct {
		name, retryAfter string
		allow            func() func() bool
	}{
		{"bucket", "", func() func() bool { return rate.NewLimiter(limit, 10).Allow }},
		{"window", "1", window},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				var mu sync.Mutex
				var first, last time.Time
				allow, served, refused := c.allow(), 0, 0
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					mu.Lock()
					if last = time.Now(); first.IsZero() {
						first = last
					}
					if !allow() {
						refused++
						mu.Unlock()
						w.Header().Set("Retry-After", c.retryAfter)
						w.WriteHeader(http.StatusTooManyRequests)
						return
					}
					served++
					mu.Unlock()
					time.Sleep(50 * time.Millisecond)
					_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "What else is in the box?"}}]}`)
				}))
				sh := newShell(b)
				sh.writeSums("sums.jsonl", 25)
				sh.ok("run", "--model", "openai/m@"+server.URL, "--data", "sums.jsonl", "--runs", fmt.Sprint(calls/25/6))
				server.Close()

				share := 100 * float64(served) / last.Sub(first).Seconds() / limit
				refusals := 100 * float64(refused) / float64(served+refused)
				b.ReportMetric(share, "%of-limit")
				b.ReportMetric(refusals, "%refused")
				if share < 85 || refusals >= 5 {
					b.Errorf("%.1f%% of the limit, with %.1f%% refused", share, refusals)
				}
			}
		})
	}
}
