//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestKillingARunLosesOnlyTheCallsInFlight(t *testing.T) {
	const kills, concurrency = 20, 4
	var left atomic.Int32 // calls until the kill
	due := make(chan bool, 1)
	sh, server := sumsShell(t, 10, func(c testkit.Call) testkit.Answer {
		if left.Add(-1) == 0 {
			due <- true
		}
		time.Sleep(5 * time.Millisecond)
		return shakyAdder(c)
	})
	args := runArgs(server, "--setting", "full,sharded,recap", "--runs", "12", "--concurrency", fmt.Sprint(concurrency))
	sh.ok(append(args, "--store", "unbroken.db")...)
	unbroken := len(server.Calls())

	random := rand.New(rand.NewPCG(1, 2))
	for i := range kills {
		left.Store(random.Int32N(15) + 1)
		cmd := sh.command(args...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if i%4 != 0 { // the others die while they start
			<-due
		}
		time.Sleep(time.Duration(random.IntN(12000)) * time.Microsecond)
		if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
			t.Fatalf("kill %d came too late: %v", i, err)
		}
		left.Store(0)
		select {
		case <-due:
		default:
		}
	}
	sh.ok(args...)
	wantSame(t, "report", sh.readReport(), sh.readReport("--store", "unbroken.db"))
	if repeated := len(server.Calls()) - 2*unbroken; repeated > kills*concurrency {
		t.Errorf("%d calls were repeated, want at most %d", repeated, kills*concurrency)
	}
}

func TestInterruptKeepsTheRepliesInFlight(t *testing.T) {
	reached, release := make(chan bool), make(chan bool)
	var n atomic.Int32
	sh, server := sumsShell(t, 10, func(c testkit.Call) testkit.Answer {
		if n.Add(1) == 20 {
			close(reached)
			<-release
		}
		return carefulAdder(c)
	})
	args := runArgs(server, "--runs", "1", "--concurrency", "1")
	cmd := sh.command(args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached

	// Meanwhile the store can be read, but not written.
	wantText(t, sh.exits(1, args...).stderr, "in use by another")
	for _, c := range sh.readReport().Cells {
		if c.Conversations < 3 || c.Conversations > 4 {
			t.Errorf("%s has %d conversations after 19 calls; want every cell in step, at 3 or 4", c.Setting, c.Conversations)
		}
	}

	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond)
	close(release)
	_ = cmd.Wait()
	wantSame(t, "exit code", cmd.ProcessState.ExitCode(), 1)
	wantText(t, stderr.String(), "same command resumes")
	sh.ok(args...)
	wantSame(t, "calls", len(server.Calls()), 10*(1+1+4))
}

func TestFullDiskStopsTheRunResumably(t *testing.T) {
	sh, server := sumsShell(t, 20, shakyAdder)
	args := runArgs(server, "--runs", "3")

	// The child inherits a limit on file size, which fails writes as a full disk does.
	cmd := sh.command(args...)
	cmd.Args = append([]string{"sh", "-c", `trap "" ` + fmt.Sprint(int(syscall.SIGXFSZ)) + `; ulimit -f 800; exec "$@"`, "sh"}, cmd.Args...)
	cmd.Path = testkit.Program(t, "sh")
	out, _ := cmd.CombinedOutput()
	wantSame(t, "exit code", cmd.ProcessState.ExitCode(), 1)
	wantText(t, string(out), "full", "same command")

	sh.ok(args...)
	sh.ok(append(args, "--store", "roomy.db")...)
	wantSame(t, "report", sh.readReport(), sh.readReport("--store", "roomy.db"))
}
