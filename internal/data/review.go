package data

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Status says whether a record's shards are fit to be played.
type Status string

// The statuses that verification, or a person, gives.
const (
	Kept       Status = "kept"
	Rejected   Status = "rejected"
	Unverified Status = "unverified"
)

// Known reports whether s is one of the constants.
func (s Status) Known() bool { return s == Kept || s == Rejected || s == Unverified }

// ReviewFields are what `astray shard` notes in a record.
var ReviewFields = []string{"status", "reason", "sharded_by", "verified_by", "runs", "full", "concat", "shuffle_concat", "stamp"}

// playedFields are all that bears on the conversations of the tasks that a table can hold.
var playedFields = map[string][]string{
	"math":   {"group", "system", "question", "answer"},
	"custom": {"group", "system", "prompt", "checks", "tools", "mcp", "max_tool_calls", "always"},
}

// FitsTable reports whether a table's row can hold the whole record.
func (r *Record) FitsTable() bool { return playedFields[r.Task] != nil }

// Review returns the record's status and the reason for it. The status is empty
// if the record has not been reviewed.
func (r *Record) Review() (status Status, reason string, err error) {
	if !bytes.Contains(r.Raw, []byte(`"status"`)) && !bytes.Contains(r.Raw, []byte(`"sharded_by"`)) {
		return "", "", nil
	}
	f, err := parseFields(r.Raw)
	if err != nil {
		return "", "", r.Errorf("", "%w", err)
	}
	text, _ := f.text("status")
	reason, _ = f.text("reason")
	switch status = Status(strings.ToLower(strings.TrimSpace(text))); {
	case status.Known():
		return status, reason, nil
	case f["sharded_by"] == nil:
		return "", "", nil // a column of the user's own
	case status == "":
		return Unverified, "", nil
	}
	return "", "", r.Errorf("status", "is %q; want %s, %s or %s", text, Kept, Rejected, Unverified)
}

// Played returns the record without its review or anyone's notes, and spelled
// the same whichever form of file it was read from. Its conversations are
// stored under that, so they outlast every edit that would not change them.
func (r *Record) Played() *Record {
	f, _ := parseFields(r.Raw) // it has been parsed before
	played := *r
	if names := playedFields[r.Task]; names != nil {
		maps.DeleteFunc(f, func(name string, v json.RawMessage) bool {
			return !slices.Contains(names, name) || name == "group" && r.Group == "" ||
				slices.Contains(agentKeys, name) && IsBlank(v)
		})
		played.Shards = slices.Clone(r.Shards)
		shards := make([]map[string]any, len(r.Shards))
		for i, s := range r.Shards {
			played.Shards[i].ID = i + 1
			shards[i] = map[string]any{"shard_id": i + 1, "shard": s.Text, "wrong": s.Wrong, "assistant": s.Assistant}
			if s.Checks != "" {
				shards[i]["checks"] = asList(json.RawMessage(s.Checks))
			}
			maps.DeleteFunc(shards[i], func(_ string, v any) bool { return v == "" })
		}
		f["shards"] = Encode(shards)
	}
	if answer, _ := f.text("answer"); r.Task == "math" && answer != "" {
		f["answer"] = Encode("#### " + strings.TrimSpace(answer[strings.LastIndex(answer, "#")+1:]))
	}
	if r.Group != "" {
		f["group"] = Encode(r.Group)
	}
	if r.PlayAll {
		f["play_all"] = Encode(true)
	}
	if r.MustPass {
		f["must_pass"] = Encode(true)
	}
	for _, name := range ReviewFields {
		delete(f, name)
	}
	f["task_id"], f["task"] = Encode(r.ID), Encode(r.Task)

	var sorted map[string]any
	dec := json.NewDecoder(bytes.NewReader(Encode(f)))
	dec.UseNumber()
	_ = dec.Decode(&sorted) // it has just been encoded
	if f["tools"] != nil {  // a model sees the order of their keys
		sorted["tools"] = json.RawMessage(respell(nil, gjson.ParseBytes(f["tools"])))
	}
	played.Raw = Encode(sorted)
	return &played
}
