//go:build !unix

package sandbox

import (
	"os"
	"time"
)

func kill(p *os.Process) {
	_ = p.Kill() // it may have gone already
}

func explainExit(state *os.ProcessState, _ time.Duration) error {
	return stopped("exited with status %d", state.ExitCode())
}
