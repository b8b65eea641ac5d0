// Package confine is the step between the program and the Python that it starts:
// a second run of the program's own binary, which restricts itself and then
// becomes Python.
//
// The step runs in this package's init, so that it works in any binary. The
// package imports next to nothing, so that Go runs it before the costly inits of
// other packages, and before any that have effects.
package confine

// Marker is the environment variable that turns a run of the binary into the
// step. Its arguments are then those of the program to become.
const Marker = "ASTRAY_SANDBOX_STEP"

// The files that the step expects to be open.
const (
	RulesetFD = 3 // a Landlock ruleset
	FilterFD  = 4 // a pipe that holds a seccomp filter
)
