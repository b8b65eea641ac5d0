//go:build unix

package custom

import (
	"os/exec"
	"syscall"
)

// isolate gives cmd its own process group, so that a timeout ends its children
// too, and so that Ctrl-C cannot pass for a failed check.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
