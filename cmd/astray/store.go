package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/store"
)

// read calls use with the store open for reading.
func (g *globals) read(cmd *cobra.Command, use func(*store.Store) error) error {
	st, err := store.Open(cmd.Context(), g.store)
	if err != nil {
		return badInput(err)
	}
	return errors.Join(use(st), st.Close())
}

// readIfAny is read for a dry run, which makes no store: without one, use gets nil.
func (g *globals) readIfAny(cmd *cobra.Command, use func(*store.Store) error) error {
	st, err := store.Open(cmd.Context(), g.store)
	if err == nil {
		defer st.Close()
	} else if !errors.Is(err, store.ErrNotFound) {
		return badInput(err)
	}
	return use(st)
}

// write calls use with the store open for writing, making it if need be.
func (g *globals) write(cmd *cobra.Command, use func(*store.Writer) error) error {
	w, err := store.Create(cmd.Context(), g.store)
	if errors.Is(err, store.ErrBusy) {
		return err
	}
	if err != nil {
		return badInput(err)
	}
	if err = errors.Join(use(w), w.Close()); cmd.Context().Err() != nil && w.Err() != nil {
		return fmt.Errorf("interrupted, and %w: %w", errNotStored, w.Err())
	}
	return err
}

var errNotStored = errors.New("the last replies could not be stored")

// runArg returns the run that args name, or "" for the latest.
func runArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
