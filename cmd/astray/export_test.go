package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTrainingDataIsSplitByInstruction(t *testing.T) {
	sh, server := sumsShell(t, 12, forgetfulAdder)
	sh.ok(runArgs(server, "--setting", "full,sharded", "--runs", "2")...)
	for _, format := range []string{"sft", "dpo"} {
		wantSame(t, "a warning", strings.Contains(sh.ok("export", "--format", format).stderr, "warning"), false)
		ids := func(split ...string) (ids []string) {
			for _, e := range sh.trainingExamples(format, split...) {
				ids = append(ids, e.ID)
			}
			return ids
		}
		all, parts := ids(), append(ids("--split", "train"), ids("--split", "held-out")...)
		if slices.Sort(parts); len(all) < 12 || !slices.Equal(all, parts) {
			t.Errorf("%s: all is %v, and the splits hold %v", format, all, parts)
		}
	}
	wantText(t, sh.exits(2, "export").stderr, "lic, sft, dpo")
	wantText(t, sh.exits(2, "export", "--format", "sft", "--split", "test").stderr, "train or held-out")
	wantText(t, sh.exits(2, "export", "absent", "--format", "sft").stderr, `no run "absent"`)
}

func TestTrainingDataWarnsOfBenchmarkItems(t *testing.T) {
	sh := newShell(t)
	sharded := logLine("a", 0, "How many?", "", "It is 4.", "0")
	full := strings.Replace(logLine("b", 1, "It is 3.", "1"), `"sharded"`, `"full"`, 1)
	sh.write("log.jsonl", strings.ReplaceAll(sharded+full, "box-0", "sharded-GSM8K-1"))
	sh.ok("import", "log.jsonl")
	wantText(t, sh.ok("export", "--format", "sft").stderr, "(full: 1, repaired: 1)", "benchmark items (GSM8K: 2)")
	wantText(t, sh.ok("export", "--format", "dpo").stderr, "(repaired: 1)")
}
