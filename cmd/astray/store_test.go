package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/testkit"
)

// storeBytes returns the store's file and those beside it, joined.
func (sh *shell) storeBytes() (all []byte) {
	sh.t.Helper()
	names, _ := filepath.Glob(sh.path("astray.db*")) // the pattern is valid
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			sh.t.Fatal(err)
		}
		all = append(all, data...)
	}
	return all
}

func TestNewerStoreIsLeftAlone(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.ok(runArgs(server, "--runs", "1")...)
	calls, newer := len(server.Calls()), sh.storeBytes()
	const userVersion = 60 // its offset in a SQLite file
	binary.BigEndian.PutUint32(newer[userVersion:], 999)
	sh.write("astray.db", string(newer))
	for _, args := range [][]string{runArgs(server), runArgs(server, "--dry-run"), {"report"}, {"regrade"}} {
		wantText(t, sh.exits(2, args...).stderr, "newer version", "upgrade")
	}
	if !bytes.Equal(sh.storeBytes(), newer) || len(server.Calls()) != calls {
		t.Error("the store was changed, or a call was made")
	}
}

func TestARunsStoreCanBeReadButNotWritten(t *testing.T) {
	const looks = 3
	step, paused := make(chan bool), make(chan bool)
	var n atomic.Int32
	sh, server := sumsShell(t, 10, func(c testkit.Call) testkit.Answer {
		if i := n.Add(1); i%40 == 0 && i <= 40*looks {
			paused <- true
			select {
			case <-step:
			case <-t.Context().Done():
			}
		}
		return carefulAdder(c)
	})
	args := runArgs(server, "--runs", "3", "--concurrency", "1")
	run := sh.command(args...)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for look := 1; look <= looks; look++ {
		<-paused
		wantSame(t, "calls reported", sh.readReport().Usage.Calls, 40*look-1)
		if look == 1 {
			wantText(t, sh.exits(1, args...).stderr, "in use by another", "--store")
			wantText(t, sh.exits(1, "regrade").stderr, "in use by another")
			wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "already stored")
		}
		step <- true
		if look == looks { // and once in the midst of writes
			sh.ok("report")
		}
	}
	if err := run.Wait(); err != nil {
		t.Fatal(err)
	}
	wantSame(t, "calls", []int{len(server.Calls()), sh.readReport().Usage.Calls}, []int{180, 180})
}

func TestEchoedKeyIsInNoStoreReportOrError(t *testing.T) {
	const key = "sk-very/secret+0123456789"
	sh, server := sumsShell(t, 4, func(c testkit.Call) testkit.Answer {
		switch heard := c.Heard(); {
		case c.Model != "m":
			return testkit.Answer{Text: `{"kind": "discussion", "shard_id": null, "message": "it is ` + key + `"}`}
		case strings.Contains(heard, boxName(0)):
			return testkit.Answer{Status: 400, Text: "bad request from " + key}
		case strings.Contains(heard, boxName(1)):
			return testkit.Answer{Status: 500, Text: "failed for " + key}
		case strings.Contains(heard, boxName(2)):
			return testkit.Answer{Body: fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"content": "?", "reasoning": %[1]q}}]}`, key)}
		}
		return testkit.Answer{Text: "Is your key " + key + "?"}
	})
	sh.env = append(sh.env, "OPENAI_API_KEY="+key, "ASTRAY_PATIENCE=10s")
	out := sh.exits(1, runArgs(server, "--send-key", "--runs", "1", "--user-model", server.Model("u"), "--judge-model", server.Model("j"), "--judge", "always")...)
	all := out.stdout + out.stderr
	for _, format := range report.Formats {
		all += sh.ok("report", "--format", format).stdout
	}
	stored := string(sh.storeBytes())
	wantText(t, all, "[redacted]")
	wantText(t, stored, "Is your key [redacted]", "bad request from [redacted]", "failed for [redacted]")
	if strings.Contains(all+stored, "0123456789") {
		t.Error("the key is in the store or the output")
	}
}
