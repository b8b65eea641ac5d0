//go:build unix

package main

import "testing"

func testGatesOnWorkers(t *testing.T, l lab) {
	sh, server := l.sums(2, forgetfulAdder)
	l.worker("")
	args := l.on(runArgs(server, "--setting=full,sharded", "--runs=1")...)
	wantText(t, sh.exits(3, append(args, "--min-score=50")...).stderr, "sharded is 0.0, below --min-score 50")
	wantText(t, sh.ok(args...).stderr, "Nothing was played")
	sh.write("sums.jsonl", `{"id": "a", "must_pass": true, "turns": ["Hello."], "checks": [{"contains": "goodbye"}]}`)
	wantText(t, sh.exits(3, args...).stderr, "must_pass record a failed", "goodbye")
}
