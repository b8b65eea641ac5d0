package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// lastHeard returns the user's messages in a server's latest call.
func lastHeard(server *testkit.Server) []string {
	calls := server.Calls()
	return calls[len(calls)-1].Said("user")
}

const (
	goalQaa = "How many beads are in box Qaa?"
	redQaa  = "It holds 100 red beads."
	restQaa = "It holds 2000 green beads.\nIt holds 30000 blue beads."
)

func TestGradualShardingMergesNeighbours(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.ok(runArgs(server, "--setting", "full,sharded", "--shards", "8,2", "--runs", "1", "--concurrency", "1")...)
	wantSame(t, "turns", lastHeard(server), []string{goalQaa + "\n" + redQaa, restQaa})
	wantSame(t, "calls", len(server.Calls()), 1+4+2)
}

func TestSnowballRepeatsEachTurnOnce(t *testing.T) {
	sh, server := sumsShell(t, 1, forgetfulAdder)
	sh.ok(runArgs(server, "--setting", "snowball", "--runs", "1")...)
	wantSame(t, "performance", *sh.onlyCell("snowball").Performance.Value, 100)
	wantSame(t, "mentions in the last turn", strings.Count(lastHeard(server)[3], redQaa), 1)
}

func TestShuffleConcatKeepsTheGoalFirst(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.ok(runArgs(server, "--setting", "shuffle-concat", "--runs", "30")...)
	orders := make(map[string]bool)
	for _, c := range server.Calls() {
		orders[c.Heard()] = true
		wantSame(t, "first bullet", strings.Split(c.Heard(), "\n")[1], "- "+goalQaa)
	}
	wantSame(t, "orders", len(orders), 6)
}

func TestRecapCostsOneCallForEachUnsolvedConversation(t *testing.T) {
	sh, server := sumsShell(t, 5, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), boxName(0)) {
			return carefulAdder(c)
		}
		return forgetfulAdder(c)
	})
	sh.ok(runArgs(server, "--setting", "sharded", "--runs", "2")...)
	before := len(server.Calls())
	recap := runArgs(server, "--setting", "recap", "--runs", "2")
	wantText(t, sh.ok(append(recap, "--dry-run")...).stdout, "Expect 8 to 8 calls")
	sh.ok(recap...)
	wantSame(t, "calls", len(server.Calls())-before, 8)
	wantSame(t, "turns", len(lastHeard(server)), 5)
	wantSame(t, "sharded", *sh.onlyCell("sharded").Performance.Value, 20)
	wantSame(t, "recap", *sh.onlyCell("recap").Performance.Value, 100)
	wantSame(t, "usage", sh.readReport().Usage.Calls, len(server.Calls()))
}

func TestNoAttemptEndsTheConversationBeforeTheCorrection(t *testing.T) {
	sh, server := sumsShell(t, 1, func(testkit.Call) testkit.Answer { return answerIs(32100) })
	sh.ok(runArgs(server, "--setting", "corrected", "--runs", "30")...)
	var at []int
	for _, c := range server.Calls() {
		said := c.Said("user")
		if last := said[len(said)-1]; strings.Contains(last, redQaa) {
			wantSame(t, "the second turn", said[1], "It holds 7 red beads.")
			at = append(at, len(said))
		}
	}
	wantSame(t, "corrections", len(at), 30)
	slices.Sort(at)
	wantSame(t, "their turns", slices.Compact(at), []int{3, 4, 5})
}

func TestFixedRepliesStandInForTheModel(t *testing.T) {
	sh, server := sumsShell(t, 0, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "Tea it is."} })
	sh.write("sums.jsonl", `{"task_id": "a", "task": "custom", "prompt": "Order tea.", "checks": [{"contains": "tea"}],
		"shards": ["Order a drink.", {"shard": "The second.", "assistant": "Coffee or tea?"}]}`)
	sh.ok(runArgs(server, "--setting", "sharded", "--runs", "1")...)
	wantSame(t, "calls", len(server.Calls()), 1)
	wantSame(t, "history", server.Calls()[0].Said("assistant"), []string{"Coffee or tea?"})
}

func TestSweepsPayForControlsOnce(t *testing.T) {
	sh, server := sumsShell(t, 1, func(c testkit.Call) testkit.Answer { return carefulAdder(c) })
	sh.ok(runArgs(server, "--setting", "full,sharded", "--runs", "1", "--temperature", "0,1",
		"--user-model", server.Model("user"), "--user-temperature", "0,0.5")...)
	var cells []string
	for _, c := range sh.readReport().Cells {
		cell := fmt.Sprint(c.Setting, " ", *c.Temperature)
		if c.UserTemperature != nil {
			cell += fmt.Sprint(" ", *c.UserTemperature)
		}
		cells = append(cells, cell)
	}
	slices.Sort(cells)
	wantSame(t, "cells", cells, []string{"full 0", "full 1", "sharded 0 0", "sharded 0 0.5", "sharded 1 0", "sharded 1 0.5"})
}
