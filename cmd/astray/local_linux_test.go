package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
	"github.com/astray-eval/astray/internal/testkit"
)

// localShell has a hub that serves only the fallback model, and the real
// llama-server behind a script that notes its process id.
func localShell(t *testing.T) *shell {
	program, err := local.FindServer()
	if err != nil {
		testkit.Missing(t, "llama-server")
	}
	hub := tinymodel.NewHub(t, map[string]tinymodel.Files{local.FallbackModel: tinymodel.New()})
	sh := newShell(t)
	sh.write("tasks.jsonl", invitationRecord)
	sh.write("server", "#!/bin/sh\necho $$ > pid.new && mv pid.new pid\nexec \"$REAL_SERVER\" \"$@\"\n")
	if err := os.Chmod(sh.path("server"), 0o755); err != nil {
		t.Fatal(err)
	}
	sh.env = append(sh.env, "HF_ENDPOINT="+hub.URL, "ASTRAY_LLAMA_SERVER="+sh.path("server"), "REAL_SERVER="+program, "LLAMA_ARG_THREADS=1")
	return sh
}

// serverRuns reports whether the last llama-server is alive. A zombie has no command line.
func (sh *shell) serverRuns() bool {
	pid, err := os.ReadFile(sh.path("pid"))
	if err != nil {
		return false
	}
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%s/cmdline", strings.TrimSpace(string(pid))))
	return len(line) > 0
}

func (sh *shell) awaitServer(runs bool) {
	sh.t.Helper()
	for deadline := time.Now().Add(time.Minute); sh.serverRuns() != runs; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			sh.t.Fatalf("llama-server running: %t, want %t", !runs, runs)
		}
	}
}

func TestRunGetsAndServesTheDefaultModel(t *testing.T) {
	sh := localShell(t)
	out := sh.ok("run", "--data", "tasks.jsonl", "--setting", "sharded", "--runs", "2", "--max-tokens", "4")
	wantText(t, out.stderr, "using the smaller "+local.FallbackModel)
	if sh.serverRuns() {
		t.Error("llama-server is still running")
	}
	var report scoredCells
	if sh.json(&report, "report", "--format", "json"); len(report.Cells) != 1 || report.Cells[0].Conversations != 2 {
		t.Errorf("cells: %+v", report.Cells)
	}
}

func TestAKilledRunLeavesNoServer(t *testing.T) {
	sh := localShell(t)
	run := sh.command("run", "--data", "tasks.jsonl", "--runs", "100")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	sh.awaitServer(true)
	if err := run.Process.Kill(); err != nil || run.Wait() == nil {
		t.Fatal("the run had already ended:", err)
	}
	sh.awaitServer(false)
}
