package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/experiment"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// wordings has the hash of all that reaches a model under each protocol.
var wordings = map[int]string{1: "a89ad74bd82be3bd38f9959d"}

// Stored conversations are reused while sim.Protocol stays the same, so new
// wording without a new protocol would pool results that are not comparable.
func TestWordingChangesOnlyWithTheProtocol(t *testing.T) {
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "judge" {
			return testkit.Answer{Text: `{"kind": "discussion", "answer": ""}`}
		}
		return testkit.Answer{Text: "Let me see."}
	})
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 1)
	sh.ok(runArgs(server, "--runs", "1", "--setting", strings.Join(experiment.SettingNames(), ","))...)
	sh.ok(runArgs(server, "--runs", "1", "--setting", "sharded,corrected", "--remedy", strings.Join(remedy.Names(), ","))...)
	sh.ok(runArgs(server, "--runs", "1", "--setting", "sharded", "--user-model", server.Model("user"), "--judge-model", server.Model("judge"), "--judge", "always")...)

	var requests []string
	for _, c := range server.Calls() {
		requests = append(requests, fmt.Sprint(c.Messages))
	}
	slices.Sort(requests)
	if got := transcript.Hash(requests); got != wordings[sim.Protocol] {
		t.Errorf("the wording of protocol %d has changed: raise sim.Protocol, and add %q to wordings", sim.Protocol, got)
	}
}
