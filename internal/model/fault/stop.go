// Package fault sorts the failures of model calls by what to do about them.
package fault

import "errors"

// Stops reports whether err would befall every later call too, so that the
// whole run should stop: a bad key, an unknown model, a spent budget. Any
// other error fails one conversation.
func Stops(err error) bool {
	var s interface{ StopsRun() bool }
	return errors.As(err, &s) && s.StopsRun()
}

// Stop returns err as one for which [Stops] holds.
func Stop(err error) error { return stop{err} }

type stop struct{ error }

func (s stop) Unwrap() error { return s.error }
func (stop) StopsRun() bool  { return true }
