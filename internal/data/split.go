package data

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
)

// A Split is a part of the records: all of them, those to train on, or those that are
// held out from training. It can be the value of a flag.
type Split string

// The splits.
const (
	All     Split = ""
	Train   Split = "train"
	HeldOut Split = "held-out"
)

// Holds reports whether a record is in the split. About a fifth of all groups are
// held out. Only a group's name decides, or the id of a record that has none, so it
// stays on its side in every command, run and file.
func (s Split) Holds(group, id string) bool {
	sum := sha256.Sum256([]byte(cmp.Or(group, id)))
	heldOut := binary.BigEndian.Uint64(sum[:])%5 == 0
	return s == All || heldOut == (s == HeldOut)
}

// Set reads a split's name.
func (s *Split) Set(name string) error {
	if *s = Split(name); *s != All && *s != Train && *s != HeldOut {
		return errors.New("want train or held-out")
	}
	return nil
}

func (s *Split) String() string { return string(*s) }

// Type names the kind of value, in a command's help.
func (*Split) Type() string { return "string" }
