//go:build unix

package main

import (
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

var modelLatency = flag.Duration("latency", 2*time.Second, "of the model in BenchmarkCluster/scaling")

func BenchmarkCluster(b *testing.B) {
	address := testkit.Temporal(b, "one", "three", "instant", "failover")

	// Calls a second of one worker and of three, held back by the model's latency.
	b.Run("scaling", func(b *testing.B) {
		const slots = 4
		one := throughput(lab{b, address, "one"}, 1, slots, *modelLatency, 8*slots)
		three := throughput(lab{b, address, "three"}, 3, slots, *modelLatency, 3*8*slots)
		b.ReportMetric(one, "calls/s-of-1")
		b.ReportMetric(three, "calls/s-of-3")
		b.ReportMetric(three/one, "times")
	})

	// Calls a second when the model answers at once.
	b.Run("ceiling", func(b *testing.B) {
		b.ReportMetric(throughput(lab{b, address, "instant"}, 3, 16, 0, 200), "calls/s")
	})

	// Seconds from a worker's death until another has made its calls again.
	b.Run("failover", func(b *testing.B) {
		const inFlight = 4
		l, d := lab{b, address, "failover"}, newDam(0)
		sh, server := l.sums(inFlight, d.before(b, carefulAdder))
		doomed := l.worker("")
		run := sh.background(l.on(runArgs(server, "--setting", "full", "--runs", "1")...)...)
		d.holds(b, inFlight)
		l.worker("")
		doomed.kill()
		killed := time.Now()
		d.holds(b, 2*inFlight)
		b.ReportMetric(time.Since(killed).Seconds(), "s")
		d.open()
		run.exits(0)
	})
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
