// Package data defines the record, which is one instruction to play.
package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A Record is one instruction.
type Record struct {
	ID     string
	Task   string
	Group  string  // records that are not independent share one; may be empty
	Shards []Shard // may be empty
	// PlayAll says that every shard is sent, even after a right answer.
	PlayAll bool
	// KeepOrder says that its shards point back at each other, and so keep their order and words.
	KeepOrder bool
	// MustPass says that one failed conversation of it fails a run or a gate.
	MustPass bool
	Script   *Script         // of the task script, and of a benchmark
	Raw      json.RawMessage // the whole record as a JSON object, for its task to decode
	Pos      Position
}

// BenchmarkTasks are the tasks of the published benchmarks. Their records are scripts
// with fields of their own, which package benchmark reads.
var BenchmarkTasks = []string{
	"ifeval", "mathchat", "mt-bench", "mt-bench-101", "mt-consistency", "mt-eval", "mt-eval-single",
	"multi-if", "multichallenge", "structflow",
}

// IsBenchmark reports whether the record is of one of the [BenchmarkTasks].
func (r *Record) IsBenchmark() bool { return slices.Contains(BenchmarkTasks, r.Task) }

// A Shard is one piece of an instruction. The first states the goal.
type Shard struct {
	ID        int
	Text      string
	Wrong     string // a mistaken version of Text, or empty
	Assistant string // a fixed reply that stands just before this shard, or empty
	Checks    string // a JSON list of checks on the reply to it, or empty
}

// A Position is where a record starts. Line is 0 if it came from no file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// An Error is a fault in a data file, placed as closely as it can be.
type Error struct {
	Pos   Position
	ID    string // of the record, if known
	Field string
	Err   error
}

func (e *Error) Error() string {
	var b bytes.Buffer
	if e.Pos.File != "" {
		fmt.Fprintf(&b, "%s: ", e.Pos)
	}
	if e.ID != "" {
		fmt.Fprintf(&b, "record %q: ", e.ID)
	}
	if e.Field != "" {
		fmt.Fprintf(&b, "field %q: ", e.Field)
	}
	b.WriteString(e.Err.Error())
	return b.String()
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] about one of the record's fields.
func (r *Record) Errorf(field, format string, args ...any) error {
	return &Error{Pos: r.Pos, ID: r.ID, Field: field, Err: fmt.Errorf(format, args...)}
}

// Decode fills v, a pointer to a struct, from the record's fields.
func (r *Record) Decode(v any) error {
	err := json.Unmarshal(r.Raw, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return r.Errorf(wrong.Field, "found a JSON %s, want %s", wrong.Value, wrong.Type)
	}
	if err != nil {
		return r.Errorf("", "%w", err)
	}
	return nil
}
