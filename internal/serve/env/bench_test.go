package env_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/serve/env"
)

// BenchmarkSteps has 256 sessions play math, each episode on a fresh problem, and sends
// the same steps to a bare echo server. The clients share the process with the servers.
// A reset takes time, and does not count as a step.
func BenchmarkSteps(b *testing.B) {
	for _, name := range []string{"easy", "standard"} {
		b.Run(name, func(b *testing.B) {
			benchmarkSteps(b, serve(b, suiteTask(name, "math"), env.Options{Split: data.Train}), true)
		})
	}
	b.Run("echo", func(b *testing.B) {
		server := httptest.NewServer(http.HandlerFunc(echo))
		defer server.Close()
		benchmarkSteps(b, server.URL, false)
	})
}

func echo(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	for err == nil {
		var raw []byte
		if _, raw, err = conn.Read(r.Context()); err == nil {
			err = conn.Write(r.Context(), websocket.MessageText, raw)
		}
	}
}

func benchmarkSteps(b *testing.B, url string, resets bool) {
	steps := [][]byte{
		[]byte(`{"type": "step", "data": {"content": "I need more to go on. What are the other amounts?"}}`),
		[]byte(`{"type": "step", "data": {"content": "First, 12 * 4 = 48. Then 48 - 5 = 43. The answer is 43."}}`),
	}
	clients := make([]client, 256)
	for i := range clients {
		clients[i] = dial(b, url)
	}
	send := func(c client, message []byte) (done bool) {
		err := c.Write(b.Context(), websocket.MessageText, message)
		if err == nil {
			_, message, err = c.Read(b.Context())
		}
		if err != nil || bytes.HasPrefix(message, []byte(`{"type":"error"`)) {
			b.Errorf("%v %s", err, message)
		}
		return bytes.Contains(message, []byte(`"done":true`))
	}
	var taken atomic.Int64
	var playing sync.WaitGroup
	b.ResetTimer()
	for _, c := range clients {
		playing.Go(func() {
			for done := resets; taken.Add(1) <= int64(b.N) && !b.Failed(); {
				if done {
					send(c, fmt.Appendf(nil, `{"type": "reset", "data": {"seed": %d}}`, rand.Int32()))
				}
				done = send(c, steps[rand.IntN(len(steps))])
			}
		})
	}
	playing.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
}
