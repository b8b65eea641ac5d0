// Package shard turns single-turn prompts into sharded records: it drafts the
// shards, checks them by rule, and verifies that a model does as well with them
// as with the prompt.
package shard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// Who made a record's shards, if no model did.
const (
	byRules = "rules"
	given   = "given" // they came with the file
)

// An Entry is one prompt on its way to being a verified record.
type Entry struct {
	Review

	// Err, if not nil, is why the entry has no shards.
	Err error

	fields  map[string]json.RawMessage // to be written, besides the review
	problem task.Problem               // of the record as it is played; until it is sharded, with stand-ins
	sharded bool
	byHand  bool // a person has set the status, and it stands
}

// A Review says how a record's shards were made, and how they fared.
type Review struct {
	Status     data.Status
	Reason     string
	ShardedBy  string
	VerifiedBy string

	// Runs of each setting, and their mean scores from 0 to 100.
	Runs                        int
	Full, Concat, ShuffleConcat float64

	stamp stamp
}

// A stamp is the last status that astray gave, and what it was given for, so
// that a person's edits can be told from it.
type stamp struct {
	status     data.Status
	content    string // a hash of the record
	conditions string // a hash of how it was verified; empty if it was not
}

func (s stamp) String() string {
	return strings.TrimRight(fmt.Sprintf("%s-%s-%s", s.status, s.content, s.conditions), "-")
}

func parseStamp(text string) stamp {
	parts := append(strings.Split(text, "-"), "", "")
	return stamp{data.Status(parts[0]), parts[1], parts[2]}
}

func shortHash(v any) string { return transcript.Hash(v)[:8] }

// Record returns the entry's record as it is played.
func (e *Entry) Record() *data.Record { return e.problem.Record() }

// Sharded reports whether the entry has shards, and so is fit to be written.
func (e *Entry) Sharded() bool { return e.sharded }

// adopt makes rec the entry's record.
func (e *Entry) adopt(rec *data.Record) (err error) {
	e.problem, err = catalog.Load(rec.Played())
	return err
}

// setShards completes an entry that had none.
func (e *Entry) setShards(shards []string, by string) {
	fields := maps.Clone(e.fields)
	fields["shards"] = encode(shards)
	rec, err := data.Parse(encode(fields), e.Record().Pos)
	if err == nil {
		err = e.adopt(rec)
	}
	if e.Err = err; err == nil {
		e.sharded, e.ShardedBy = true, by
		e.mark(data.Unverified, "", "")
	}
}

// fail notes why the entry cannot be sharded.
func (e *Entry) fail(err error) { e.Err = e.Record().Errorf("", "%w", err) }

// mark gives the entry a status, for its content and the given conditions.
func (e *Entry) mark(status data.Status, reason, conditions string) {
	e.Status, e.Reason, e.stamp = status, reason, stamp{status, shortHash(e.Record().Raw), conditions}
}

// reconcile settles the status of a record that came with shards, in the light
// of what a person may have done to it since it was stamped.
func (e *Entry) reconcile() {
	e.ShardedBy = cmp.Or(e.ShardedBy, given)
	edited := e.stamp.content != shortHash(e.Record().Raw)
	if edited {
		e.VerifiedBy, e.Runs = "", 0
	}
	switch overruled := e.Status != e.stamp.status; {
	case overruled && (e.Status == data.Kept || e.Status == data.Rejected):
		e.byHand = true
		if e.Status == data.Kept || e.Reason == "" {
			e.Reason = "set by hand"
		}
	case edited:
		e.mark(data.Unverified, "", "")
		if !e.Record().FitsTable() {
			return // the other tasks' prompts have examples and tables that shards leave out
		}
		if err := originalOf(e.problem).check(texts(e.Record().Shards)); err != nil {
			e.mark(data.Rejected, err.Error(), "")
		}
	case overruled:
		e.mark(data.Unverified, "", "")
	}
}

// needsVerifying reports whether the entry's status is open under the given conditions.
func (e *Entry) needsVerifying(conditions string) bool {
	byRule := e.Status == data.Rejected && e.stamp.conditions == ""
	settled := e.Status != data.Unverified && e.stamp.conditions == conditions
	return e.sharded && !e.byHand && !byRule && !settled
}

// texts returns what each shard says, with any fixed reply that it points back at.
func texts(shards []data.Shard) []string {
	all := make([]string, len(shards))
	for i, s := range shards {
		if all[i] = s.Text; s.Assistant != "" {
			all[i] = s.Assistant + "\n" + s.Text
		}
	}
	return all
}

// encode returns v as JSON that leaves <, > and & as they are.
func encode(v any) json.RawMessage {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // callers pass only texts, numbers, valid JSON, and lists and maps of those
	return json.RawMessage(strings.TrimSuffix(b.String(), "\n"))
}

// plain returns a JSON string's text, or any other value as it is written.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
