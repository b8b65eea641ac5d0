//go:build unix

package main

import (
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestPrecisionOutlivesAKill(t *testing.T) {
	d := newDam(400) // in the third round
	sh, server := sumsShell(t, 60, d.before(t, unevenAdder))
	args := runArgs(server, "--precision", "11", "--concurrency", "4")
	p := sh.background(args...)
	d.holds(t, 4)
	p.kill()
	d.open()
	wantSame(t, "state", sh.onlyPrecision().State, "unfinished")
	sh.ok(args...)
	wantSame(t, "calls made twice", sh.wantLocalResults(server, args), 4)
}

func TestPrecisionOnACluster(t *testing.T) {
	l := lab{t, testkit.Temporal(t, "precision"), "precision"}
	sh, server := l.sums(50, unevenAdder)
	l.worker("")
	args := runArgs(server, "--setting", "full", "--precision", "11")
	wantText(t, sh.ok(l.on(args...)...).stdout, "Stopped by --precision 11")
	if n := sh.onlyCell("full").Conversations; n <= 40 {
		t.Errorf("%d conversations, want more than the first round", n)
	}
	wantSame(t, "calls made twice", sh.wantLocalResults(server, args), 0)
}
