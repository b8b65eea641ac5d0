package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
)

// Each file holds the run that playFixture makes, as one format keeps it.
const fixtureName = "testdata/format-%d.db"

func playFixture(sh *shell, more ...string) {
	sh.writeSums("sums.jsonl", 3)
	sh.ok(append(runArgs(testkit.NewServer(sh.t, forgetfulAdder), "--runs", "2", "--setting", "full,sharded"), more...)...)
}

func TestStoresOfEveryFormatOpenWhole(t *testing.T) {
	if os.Getenv("ASTRAY_WRITE_FIXTURE") != "" {
		sh := newShell(t)
		playFixture(sh)
		file, err := os.OpenFile(fmt.Sprintf(fixtureName, store.Format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if _, err := file.Write(sh.storeBytes()); err != nil {
			t.Fatal(err)
		}
	}
	for format := 1; format <= store.Format; format++ {
		old, err := os.ReadFile(fmt.Sprintf(fixtureName, format))
		if err != nil {
			t.Fatalf("%v; ASTRAY_WRITE_FIXTURE=1 makes this test write the newest", err)
		}
		sh := newShell(t)
		sh.write("astray.db", string(old))
		wantWhole := func() {
			r := sh.readReport("sums")
			var got []string
			for _, c := range r.Cells {
				got = append(got, fmt.Sprint(c.Setting, " ", c.Conversations, " ", *c.Performance.Value))
			}
			wantSame(t, "cells", strings.Join(got, ", "), "full 6 100, sharded 6 0")
			wantSame(t, "calls", r.Usage.Calls, 30)
			logs := sh.ok("export", "sums", "--format", "lic").stdout
			wantSame(t, "conversations", strings.Count(logs, "\n"), 12)
			wantText(t, logs, "It holds 2002 green beads.", "The answer is 32106.")
		}
		wantWhole()
		wantText(t, sh.ok("regrade").stdout, "Regraded 12 conversations: 0 changed")
		playFixture(sh, "--name", "later")
		wantWhole()
	}
}
