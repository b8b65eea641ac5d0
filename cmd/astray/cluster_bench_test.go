//go:build unix

package main

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

// BenchmarkCluster reports the calls a second of one worker and of three, each
// held back by the model's latency, and then of workers that nothing but
// Temporal holds back.
func BenchmarkCluster(b *testing.B) {
	const slots, latency = 4, 2 * time.Second
	address := testkit.Temporal(b, "one", "three", "instant")
	one := throughput(lab{b, address, "one"}, 1, slots, latency, 16)
	three := throughput(lab{b, address, "three"}, 3, slots, latency, 48)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one, "calls/s-of-1")
	b.ReportMetric(three, "calls/s-of-3")
	b.ReportMetric(three/one, "times")
	b.ReportMetric(throughput(lab{b, address, "instant"}, 3, 16, 0, 100), "calls/s-at-most")
}

// throughput plays conversations of four turns, and is timed from the first call
// to the end of the run.
func throughput(l lab, workers, slots int, latency time.Duration, conversations int) float64 {
	start := sync.OnceValue(time.Now)
	sh, server := l.sums(conversations, func(c testkit.Call) testkit.Answer {
		start()
		time.Sleep(latency)
		return carefulAdder(c)
	})
	for range workers {
		defer l.worker("", "--concurrency", fmt.Sprint(slots)).kill()
	}
	sh.ok(l.on(runArgs(server, "--setting", "sharded", "--runs", "1")...)...)
	wantSame(l.t, "calls", len(server.Calls()), 4*conversations)
	return float64(len(server.Calls())) / time.Since(start()).Seconds()
}
