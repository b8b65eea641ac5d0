package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

// BenchmarkAuditByRule reports the processor time and the peak memory of a first
// audit. A conversation has four turns and 3 kB of text, and one in ten has a sign.
func BenchmarkAuditByRule(b *testing.B) {
	for _, n := range []int{25_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			sh := newShell(b)
			writeLargeLog(b, sh.path("chats.jsonl"), n)
			for i := 0; b.Loop(); i++ {
				cmd := sh.command("audit", "chats.jsonl", "--format", "json", "--store", fmt.Sprint(i, ".db"))
				out, err := cmd.Output()
				if want := fmt.Sprintf(`"conversations": %d,`, n); err != nil || !strings.Contains(string(out), want) {
					b.Fatalf("%v, and the report lacks %s", err, want)
				}
				state := cmd.ProcessState
				b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "cpu-s")
				b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}

func writeLargeLog(b *testing.B, path string, n int) {
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(f)
	for i := range n {
		var said []any
		for turn, topic := range []string{"hotel", "flight", "car", "dinner"} {
			message := fmt.Sprintf("Please find a %s for trip %d, at no more than %d euros.", topic, i, 90+turn)
			if turn == 3 && i%10 == 0 {
				message = "No, I said a small car!"
			}
			var reply strings.Builder
			for option := range 9 {
				fmt.Fprintf(&reply, "The %s %s costs %d euros, and its %s reviews are mostly good. ",
					topic, boxName(i+9*turn+option), i%70+option, topic)
			}
			said = append(said, message, reply.String())
		}
		fmt.Fprint(w, chatLine(fmt.Sprint("trip-", i), said...))
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		b.Fatal(err)
	}
}
