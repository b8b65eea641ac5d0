package child

import (
	"os"
	"os/exec"
	"syscall"
)

// tether has the kernel kill cmd when astray dies. That makes it safe to give
// cmd a process group of its own, out of the reach of Ctrl-C.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// sweep kills whatever p started and left behind.
func sweep(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // usually there is nothing
}
