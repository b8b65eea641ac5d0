//go:build unix

package main

import (
	"testing"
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
