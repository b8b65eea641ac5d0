//go:build !linux

package child

import (
	"os"
	"os/exec"
)

// Elsewhere a child stays in astray's process group, so that Ctrl-C and a
// closed terminal reach it too.

func tether(*exec.Cmd) {}

func sweep(*os.Process) {}
