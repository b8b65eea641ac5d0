//go:build unix

// Bench sets astray beside a bare Go client and Inspect AI. All three play the
// same five-turn conversations against one loopback model. See docs/figures.md.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

var (
	astray = flag.String("astray", "bin/astray", "the `program` to measure")
	python = flag.String("python", "", "a `Python` that has inspect-ai (default: Inspect is left out)")
	parts  = flag.String("parts", "cpu,throughput,scale,start", "what to measure")
	large  = flag.Int("large", 200_000, "`conversations` in the larger run of the part scale")
)

// atOnce is how many conversations each client keeps open.
const atOnce = 256

// slowModel is the latency at which calls a second are counted.
const slowModel = 200 * time.Millisecond

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "bare" {
		if err := playBare(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	b, err := newBench()
	if err != nil {
		return err
	}
	defer b.close()
	for _, part := range []struct {
		name    string
		measure func() error
	}{{"cpu", b.cpu}, {"throughput", b.throughput}, {"scale", b.scale}, {"start", b.start}} {
		if slices.Contains(strings.Split(*parts, ","), part.name) {
			if err := part.measure(); err != nil {
				return err
			}
		}
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\nmeasure\tresult\ttarget\t")
	missed := 0
	for _, t := range b.targets {
		bound, verdict := "at most", "met"
		if t.floor {
			bound = "at least"
		}
		if t.floor && t.got < t.want || !t.floor && t.got > t.want {
			verdict = "MISSED"
			missed++
		}
		fmt.Fprintf(w, "%s\t%.3g\t%s %g\t%s\n", t.name, t.got, bound, t.want, verdict)
	}
	if err := w.Flush(); err != nil || missed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d targets missed", missed, len(b.targets))
}

// A target is a figure and its bound.
type target struct {
	name      string
	got, want float64
	floor     bool // want is the least allowed
}

func (b *bench) atMost(name string, got, want float64) {
	b.targets = append(b.targets, target{name, got, want, false})
}

// cpu measures what a call costs each client when the model answers at once.
func (b *bench) cpu() error {
	perCall := make(map[string]float64)
	for _, c := range b.clients() {
		// Start-up is left out, by taking a short run from a long one.
		short, err := b.play(c, 0, 1)
		if err != nil {
			return err
		}
		long, err := b.play(c, 0, 1+c.runs)
		if err != nil {
			return err
		}
		if long.cpu <= short.cpu {
			return fmt.Errorf("%s took less CPU for more calls; try again on a quiet machine", c.name)
		}
		perCall[c.name] = (long.cpu - short.cpu).Seconds() * 1e3 / float64(long.calls-short.calls)
		fmt.Printf("%-8s %.3f ms of CPU a call\n", c.name, perCall[c.name])
	}
	b.atMost("CPU a call, astray / bare", perCall["astray"]/perCall["bare"], 5)
	if inspect, ok := perCall["inspect"]; ok {
		b.atMost("CPU a call, astray / Inspect", perCall["astray"]/inspect, 0.1)
	}
	return nil
}

// throughput measures how busy each client keeps a model that takes 200 ms.
func (b *bench) throughput() error {
	rate := make(map[string]float64)
	for _, c := range b.clients() {
		u, err := b.play(c, slowModel, max(c.runs/2, 1))
		if err != nil {
			return err
		}
		rate[c.name] = float64(u.calls) / u.serving.Seconds()
		fmt.Printf("%-8s %.0f calls/s at 200 ms, in %.0f MB\n", c.name, rate[c.name], u.megabytes)
	}
	b.targets = append(b.targets, target{"calls/s at 200 ms, astray / bare", rate["astray"] / rate["bare"], 0.9, true})
	return nil
}

// scale measures a study of the paper's size against one a tenth of it.
func (b *bench) scale() error {
	runs := max(*large/problems/10, 1)
	var used [2]usage
	for i, n := range []int{runs, 10 * runs} {
		u, err := b.play(b.astrayClient(), 0, n)
		if err != nil {
			return err
		}
		used[i] = u
		fmt.Printf("astray   %d conversations in %.1f s (%.1f s of CPU) and %.0f MB\n",
			n*problems, u.wall.Seconds(), u.cpu.Seconds(), u.megabytes)
	}
	b.atMost("time of the large run / the small", used[1].wall.Seconds()/used[0].wall.Seconds(), 12)
	b.atMost("memory of the large run, MB", used[1].megabytes, 200)
	resume, err := measure(b.astrayRun(0, 10*runs))
	if err != nil {
		return err
	}
	report, err := measure(b.command(*astray, "report", "--store", b.store()))
	b.atMost("resuming it, with its report, s", resume.wall.Seconds(), 3)
	b.atMost("reporting on it, s", report.wall.Seconds(), 3)
	return err
}

// start measures the median time of astray --help.
func (b *bench) start() error {
	times := make([]float64, 21)
	for i := range times {
		u, err := measure(b.command(*astray, "--help"))
		if err != nil {
			return err
		}
		times[i] = u.wall.Seconds() * 1e3
	}
	slices.Sort(times)
	b.atMost("astray --help, ms", times[len(times)/2], 50)
	return nil
}
