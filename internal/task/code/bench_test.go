//go:build unix

package code

import (
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/task/code/sandbox"
)

// cpuOf returns the CPU time that f takes, in this process and its children.
func cpuOf(b *testing.B, f func()) time.Duration {
	now := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var u syscall.Rusage
			if err := syscall.Getrusage(who, &u); err != nil {
				b.Fatal(err)
			}
			total += time.Duration(u.Utime.Nano() + u.Stime.Nano())
		}
		return total
	}
	before := now()
	f()
	return now() - before
}

// BenchmarkTenTests gives the CPU time of grading in bare starts of the same Python.
func BenchmarkTenTests(b *testing.B) {
	needSandbox(b)
	python, err := sandbox.Python()
	if err != nil {
		b.Fatal(err)
	}
	var pairs []string
	for n := range 10 {
		pairs = append(pairs, strconv.Itoa(n), strconv.Itoa(2*n))
	}
	p := mustLoad(b, object{"public_test_cases": testsJSON(pairs...)})
	for _, c := range []struct{ name, code string }{{"plain", right}, {"imports-typing", "from typing import List\n" + right}} {
		b.Run(c.name, func(b *testing.B) {
			var grading, starting time.Duration
			for b.Loop() {
				grading += cpuOf(b, func() {
					if v := grade(b, p, fence(c.code)); v.Score != 1 {
						b.Fatal(v.Why)
					}
				})
				starting += cpuOf(b, func() {
					if err := exec.Command(python, "-c", "pass").Run(); err != nil {
						b.Fatal(err)
					}
				})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(grading.Seconds()*1000/float64(b.N), "cpu-ms/grade")
			b.ReportMetric(float64(grading)/float64(starting), "starts/grade")
		})
	}
}
