package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestTrainingDataIsSplitByInstruction(t *testing.T) {
	sh, server := sumsShell(t, 12, forgetfulAdder)
	sh.ok(runArgs(server, "--setting", "full,sharded", "--runs", "2")...)
	for format, fields := range map[string]string{"sft": `{"messages":[{"role":"system"`, "dpo": `{"prompt":[{"role":"system"`} {
		ids := func(split ...string) (ids []string) {
			out := sh.ok(append([]string{"export", "--format", format}, split...)...)
			wantSame(t, "a warning", strings.Contains(out.stderr, "warning"), false)
			for line := range strings.Lines(out.stdout) {
				var e struct {
					ID string `json:"task_id"`
				}
				if err := json.Unmarshal([]byte(line), &e); err != nil || !strings.HasPrefix(line, fields) {
					t.Fatal(err, line)
				}
				ids = append(ids, e.ID)
			}
			return ids
		}
		all, parts := ids(), append(ids("--split", "train"), ids("--split", "held-out")...)
		if slices.Sort(parts); len(all) != 12 || !slices.Equal(all, parts) {
			t.Errorf("%s: all is %v, and the splits hold %v", format, all, parts)
		}
	}
	wantText(t, sh.exits(2, "export").stderr, "lic, sft or dpo")
	wantText(t, sh.exits(2, "export", "--format", "sft", "--split", "test").stderr, "train or held-out")
	wantText(t, sh.exits(2, "export", "absent", "--format", "sft").stderr, `no run "absent"`)
}

func TestTrainingDataWarnsOfBenchmarkItems(t *testing.T) {
	sh := newShell(t)
	sh.write("log.jsonl", strings.Replace(logLine("a", 1, "How many?", "", "It is 3.", "1"), "box-0", "sharded-GSM8K-1", 1))
	sh.ok("import", "log.jsonl")
	wantText(t, sh.ok("export", "--format", "sft").stderr, "successful: 1", "benchmark items (GSM8K: 1)")
	wantText(t, sh.ok("export", "--format", "dpo").stderr, "no examples")
}
