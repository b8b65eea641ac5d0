package proxy_test

import (
	"bufio"
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/serve/proxy"
)

const (
	streams = 200
	tokens  = 20
	gap     = 50 * time.Millisecond // between tokens, so a stream lasts a second
	repeats = 3                     // of each stream in a round
)

// BenchmarkStreams holds 200 streams open to a paced model, by turns directly
// and through the proxy with auto. It reports the median time that the
// proxy adds to the first token and to the whole reply, and fails if the heap
// grows from round to round. Client, proxy and model share the process.
func BenchmarkStreams(b *testing.B) {
	for _, c := range []struct {
		name   string
		client client
		server dialect
	}{
		{"chat", chatClient, chatServer},
		{"responses-translated", responsesClient, chatServer},
		{"messages-translated", messagesClient, chatServer},
		{"responses-forwarded", responsesClient, responsesServer},
		{"messages-forwarded", messagesClient, anthropicServer},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkStreams(b, c.client, c.server) })
	}
}

func benchmarkStreams(b *testing.B, c client, server dialect) {
	upstream := serve(b, paced(server))
	opts := proxy.Options{Remedy: "auto", Log: slog.New(slog.NewTextHandler(io.Discard, nil))}
	body := c.request(`"stream":true,`, fiveTurns)
	direct, proxied := target{upstream + c.path, body}, target{proxyOf(b, server.config(upstream), opts) + c.path, body}
	transport := &http.Transport{MaxIdleConnsPerHost: streams}
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport}

	var base, through timings
	new(timings).round(b, client, direct) // opens the connections
	new(timings).round(b, client, proxied)
	var heaps []float64
	for b.Loop() {
		base.round(b, client, direct)
		through.round(b, client, proxied)
		heaps = append(heaps, liveMiB())
	}
	first, last := heaps[0], heaps[len(heaps)-1]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(base.first), "direct-first-ms")
	b.ReportMetric(median(through.first)-median(base.first), "added-first-ms")
	b.ReportMetric(median(through.whole)-median(base.whole), "added-whole-ms")
	b.ReportMetric(first, "first-heap-MiB")
	b.ReportMetric(last, "last-heap-MiB")
	if last > first*1.1 {
		b.Errorf("the heap grows: %.1f MiB", heaps)
	}
}

// isToken reports whether an event holds one token of the reply.
func isToken(event []byte) bool { return bytes.Contains(event, []byte(`"token "`)) }

func paced(server dialect) http.HandlerFunc {
	events := server.stream(slices.Repeat([]string{"token "}, tokens), false)
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		next := time.Now()
		for _, event := range events {
			if server.send(w, event); isToken([]byte(event)) {
				next = next.Add(gap)
				time.Sleep(time.Until(next))
			}
		}
	}
}

// fiveTurns makes a request of about 3 kB.
var fiveTurns = strings.Repeat(`{"role":"user","content":"`+strings.Repeat("fact ", 20)+`"},`+
	`{"role":"assistant","content":"`+strings.Repeat("guess ", 100)+`"},`, 4) +
	`{"role":"user","content":"one more fact"}`

// A target is a request and where to post it.
type target struct{ url, body string }

type timings struct {
	mu           sync.Mutex
	first, whole []time.Duration
}

// round starts the streams evenly over the length of one, as independent users would.
func (t *timings) round(b *testing.B, client *http.Client, to target) {
	var wg sync.WaitGroup
	for i := range streams {
		wg.Go(func() {
			time.Sleep(time.Duration(i) * tokens * gap / streams)
			for range repeats {
				t.stream(b, client, to)
			}
		})
	}
	wg.Wait()
}

func (t *timings) stream(b *testing.B, client *http.Client, to target) {
	began := time.Now()
	resp, err := client.Post(to.url, "application/json", strings.NewReader(to.body))
	if err != nil {
		b.Error(err)
		return
	}
	defer resp.Body.Close()
	var first time.Duration
	got := 0
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if isToken(lines.Bytes()) {
			if got++; got == 1 {
				first = time.Since(began)
			}
		}
	}
	whole := time.Since(began)
	if got != tokens {
		b.Errorf("got %d tokens of %d", got, tokens)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.first, t.whole = append(t.first, first), append(t.whole, whole)
}

func median(times []time.Duration) (ms float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func liveMiB() float64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}
