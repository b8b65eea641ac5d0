package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
)

// BenchmarkEndlessResponses reports the peak memory of a run in which no response ends.
func BenchmarkEndlessResponses(b *testing.B) {
	const start = `{"choices":[{"delta":{"content":"`
	text := strings.Repeat("x", 4<<10)
	for _, c := range []struct {
		model, kind, first, rest string
		workers                  int
	}{
		{"openai/m@", "application/json", start, text, 16},
		{"openai/m@", "application/json", start, text, 64},
		{"openai/m@", "text/event-stream", "", "data: " + start + text + `"}}]}` + "\n\n", 16},
		{"anthropic/m@", "application/json", start, text, 16},
		{"google/m@", "application/json", start, text, 16},
		{"ollama/m@", "application/json", start, text, 16},
		{"app/bot", "text/event-stream", "", "data: " + text[:300] + "\n\n", 16},
	} {
		provider, _, _ := strings.Cut(c.model, "/")
		b.Run(fmt.Sprintf("%s,%s,%d", provider, c.kind[strings.Index(c.kind, "/")+1:], c.workers), func(b *testing.B) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.kind)
				more := strings.Repeat(c.rest, 16)
				for _, err := io.WriteString(w, c.first); err == nil; {
					_, err = io.WriteString(w, more)
				}
			}))
			defer server.Close()
			for b.Loop() {
				sh := newShell(b)
				sh.writeSums("sums.jsonl", c.workers)
				sh.write("astray.yaml", "apps:\n  bot: {url: "+server.URL+"}\n")
				cmd := sh.command("run", "--model", strings.Replace(c.model, "@", "@"+server.URL, 1), "--data", "sums.jsonl",
					"--setting", "full", "--runs", "1", "--concurrency", fmt.Sprint(c.workers))
				said, _ := cmd.CombinedOutput()
				wantText(b, string(said), "the response is over 64 MiB")
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}
