package run

import "fmt"

// An InputError is the fault of what was asked for, and trying again will not help.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// BadInput returns err as an [InputError].
func BadInput(err error) error { return InputError{err} }

// StatefulError says why a stateful app cannot be used for something.
func StatefulError(name, why string) error {
	return fmt.Errorf("%s is stateful: it keeps the history itself, and %s; use a stateless app, which is sent the whole history", name, why)
}
