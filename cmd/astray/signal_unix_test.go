//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

// runBehindDam returns the arguments of a run whose server answers four calls, and holds the rest.
func runBehindDam(t *testing.T) (sh *shell, server *testkit.Server, d *dam, args []string) {
	d = newDam(4)
	sh, server = sumsShell(t, 20, d.before(t, carefulAdder))
	return sh, server, d, runArgs(server, "--setting", "full", "--runs", "1", "--concurrency", "4")
}

func TestASignalWaitsForTheCallsInFlight(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			sh, server, d, args := runBehindDam(t)
			run := sh.background(args...)
			d.holds(t, 4)
			run.signal(signal)
			run.says("waiting for the calls in flight")
			if signal == syscall.SIGHUP {
				run.signal(signal) // as a closing terminal does
			}
			time.Sleep(2500 * time.Millisecond) // longer than any grace
			d.open()
			wantText(t, run.exits(1), "every reply is stored")
			wantSame(t, "calls", len(server.Calls()), 8)
			sh.ok(args...)
			wantSame(t, "calls after resuming", len(server.Calls()), 20)
		})
	}
}

func TestASecondInterruptAbandonsThem(t *testing.T) {
	sh, _, d, args := runBehindDam(t)
	run := sh.background(args...)
	d.holds(t, 4)
	run.signal(os.Interrupt)
	run.says("Ctrl-C again")
	run.signal(os.Interrupt)
	if said := run.exits(1); !strings.Contains(said, "abandoned, and may be billed") || strings.Contains(said, "every reply is stored") {
		t.Errorf("it said:\n%s", said)
	}
}

func TestAnInterruptEndsTheRetries(t *testing.T) {
	sh, server := sumsShell(t, 4, func(testkit.Call) testkit.Answer { return testkit.Answer{Status: 429, Text: "slow down"} })
	run := sh.background(runArgs(server)...)
	eventually(t, "a call", func() bool { return len(server.Calls()) > 0 })
	run.signal(os.Interrupt)
	wantText(t, run.exits(1), "interrupted")
}

func TestNohupIsObeyed(t *testing.T) {
	sh, server, d, args := runBehindDam(t)
	cmd := sh.command(args...)
	nohup := exec.CommandContext(t.Context(), "nohup", cmd.Args...)
	nohup.Dir, nohup.Env = cmd.Dir, cmd.Env
	if err := nohup.Start(); err != nil {
		t.Fatal(err)
	}
	d.holds(t, 4)
	if err := nohup.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	time.Sleep(100 * time.Millisecond)
	d.open()
	wantSame(t, "error", nohup.Wait(), nil)
	wantSame(t, "calls", len(server.Calls()), 20)
}

func TestAnInterruptIsHeardWhileReadingStandardInput(t *testing.T) {
	for _, line := range []string{"run --model openai/m@http://127.0.0.1:1 --data -", "grade --data demo -", "shard -", "import -"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			cmd := newShell(t).command(strings.Fields(line)...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			in, err := cmd.StdinPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err == nil { // more than a pipe holds, so it is reading by the time that this returns
				_, err = in.Write([]byte(strings.Repeat(" ", 1<<20)))
			}
			if err == nil {
				err = cmd.Process.Signal(os.Interrupt)
			}
			if err != nil {
				t.Fatal(err)
			}
			_ = cmd.Wait()
			wantSame(t, "exit code", cmd.ProcessState.ExitCode(), 1)
			wantText(t, stderr.String(), "interrupted")
		})
	}
}
