//go:build unix && !linux

package sandbox

import "syscall"

// detached keeps the terminal and its Ctrl-C from the process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
