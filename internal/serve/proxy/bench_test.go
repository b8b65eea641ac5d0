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
// and through the proxy with user-only. It reports the median time that the
// proxy adds to the first token and to the whole reply, and fails if the heap
// grows from round to round. Client, proxy and model share the process.
func BenchmarkStreams(b *testing.B) {
	direct := serve(b, http.HandlerFunc(paced))
	proxied := front(b, direct, "user-only", proxy.Options{Log: slog.New(slog.NewTextHandler(io.Discard, nil))})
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

func paced(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	began := time.Now()
	for i := range tokens {
		sendText(w, "token ")
		time.Sleep(time.Until(began.Add(time.Duration(i+1) * gap)))
	}
	sendEnd(w, "stop")
}

// fiveTurns is a request of about 3 kB.
var fiveTurns = `{"model":"x","stream":true,"messages":[` + strings.Repeat(
	`{"role":"user","content":"`+strings.Repeat("fact ", 20)+`"},{"role":"assistant","content":"`+strings.Repeat("guess ", 100)+`"},`, 4) +
	`{"role":"user","content":"one more fact"}]}`

type timings struct {
	mu           sync.Mutex
	first, whole []time.Duration
}

// round starts the streams evenly over the length of one, as independent users would.
func (t *timings) round(b *testing.B, client *http.Client, url string) {
	var wg sync.WaitGroup
	for i := range streams {
		wg.Go(func() {
			time.Sleep(time.Duration(i) * tokens * gap / streams)
			for range repeats {
				t.stream(b, client, url)
			}
		})
	}
	wg.Wait()
}

func (t *timings) stream(b *testing.B, client *http.Client, url string) {
	began := time.Now()
	resp, err := client.Post(url+completions, "application/json", strings.NewReader(fiveTurns))
	if err != nil {
		b.Error(err)
		return
	}
	defer resp.Body.Close()
	var first time.Duration
	got := 0
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if bytes.Contains(lines.Bytes(), []byte(`"token "`)) {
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
