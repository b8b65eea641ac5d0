//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// kill ends the process, and with it any that it started while unconfined.
func kill(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // it may have gone already
}

// explainExit says why a process ended before it replied.
func explainExit(state *os.ProcessState, limit time.Duration) error {
	status, _ := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return stopped("exited with status %d", state.ExitCode())
	}
	switch signal := status.Signal(); signal {
	case syscall.SIGPROF, syscall.SIGXCPU:
		return outOfCPU(limit)
	case syscall.SIGKILL, syscall.SIGTERM, syscall.SIGHUP:
		// Confined code can send no signal: this was a user, or a machine out of memory.
		return fmt.Errorf("something else ended the Python process (%v)", signal)
	default:
		return stopped("crashed Python (%v)", signal)
	}
}
