//go:build !unix

package custom

import "os/exec"

// isolate does nothing here: a timeout ends the program but not its children.
func isolate(*exec.Cmd) {}
