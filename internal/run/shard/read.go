package shard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
)

// maxPrompt is the size in bytes, some 25,000 tokens, of the longest prompt to be sharded.
const maxPrompt = 100 << 10

var errScript = errors.New(`a script has its own turns and needs no shards; give it to "astray run" as it is`)

// Columns name where a file has its prompts and answers, if not in the usual fields.
type Columns struct{ Prompt, Answer string }

// Read returns the entries of a file, and a fault for each row that is none.
// Its error is about the whole file.
func Read(path string, c Columns) (entries []*Entry, bad []error, err error) {
	objects, err := file.ReadColumns(path, c.Prompt, c.Answer)
	faults, ok := file.Invalid(err)
	if !ok && strings.Contains(err.Error(), "header") {
		return nil, nil, fmt.Errorf("%w\nIf the columns have other names, give them with --prompt-column and --answer-column", err)
	} else if !ok {
		return nil, nil, err
	}
	for _, fault := range faults {
		bad = append(bad, fault)
	}
	if len(objects)+len(bad) == 0 {
		return nil, nil, fmt.Errorf("%s holds no prompts", path)
	}
	if c.Prompt == "" && len(bad) == 0 && !slices.ContainsFunc(objects, func(o data.Object) bool { return !o.IsScript() }) {
		return nil, nil, fmt.Errorf("%s holds only scripts: %w", path, errScript)
	}
	if err := c.find(objects); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	first := make(map[string]data.Position)
	for i, o := range objects {
		e, err := c.entry(o, i+1)
		if err != nil {
			bad = append(bad, err)
		} else if at, seen := first[e.Record().ID]; seen {
			bad = append(bad, e.Record().Errorf("task_id", "duplicate id, first used at %s; give each record its own", at))
		} else {
			first[e.Record().ID], entries = o.Pos, append(entries, e)
		}
	}
	return entries, bad, nil
}

// An object is a row's cells or a record's fields, by lower-case name.
type object map[string]json.RawMessage

func newObject(raw json.RawMessage) object {
	var all object
	_ = json.Unmarshal(raw, &all) // the data set has read it as an object
	f := make(object, len(all))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if string(all[name]) != "null" {
			f[strings.ToLower(name)] = all[name]
		}
	}
	return f
}

func (f object) text(name string) string { return strings.TrimSpace(plain(f[name])) }

// named returns the field that a user means by a column's header, or "".
func (f object) named(header string) string {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if data.Key(name) == data.Key(header) {
			return name
		}
	}
	return ""
}

// setAside keeps fields of the user's own whose names astray needs.
func (f object) setAside(names ...string) {
	for _, name := range names {
		if f.text(name) != "" {
			f["original_"+name] = f[name]
		}
		delete(f, name)
	}
}

var shardColumn = regexp.MustCompile(`^shard(s|_\d+)$`)

func (f object) hasShards() bool {
	for name := range f {
		if text := f.text(name); shardColumn.MatchString(name) && text != "" && text != "[]" {
			return true
		}
	}
	return false
}

// find refuses a file in which no object has a prompt, or none an answer.
func (c Columns) find(objects []data.Object) error {
	all := make(object)
	for _, o := range objects {
		maps.Copy(all, newObject(o.Raw))
	}
	for _, want := range []struct {
		flag, column string
		usual        []string
	}{
		{"--prompt-column", c.Prompt, []string{"prompt", "question", "shards"}},
		{"--answer-column", c.Answer, []string{"answer", "checks", "shards"}},
	} {
		names := want.usual
		if want.column != "" {
			names = []string{want.column}
		}
		if len(all) > 0 && !slices.ContainsFunc(names, func(name string) bool { return all.named(name) != "" }) {
			found := slices.Sorted(maps.Keys(all))
			return fmt.Errorf("no column %q; with %s, name one of %s", names[0], want.flag, strings.Join(found[:min(len(found), 30)], ", "))
		}
	}
	return nil
}

// rename gives the prompt and the answer their usual names.
func (c Columns) rename(f object) {
	prompt, answer := f[f.named(c.Prompt)], f[f.named(c.Answer)]
	for _, column := range []string{c.Prompt, c.Answer} {
		if column != "" {
			delete(f, f.named(column))
		}
	}
	if c.Prompt != "" {
		if f.setAside("prompt", "question"); prompt != nil {
			f["prompt"] = prompt
		}
	}
	if c.Answer != "" {
		if f.setAside("answer"); answer != nil {
			f["answer"] = answer
		}
	}
}

// workedAnswer is how GSM8K ends its answers.
var workedAnswer = regexp.MustCompile(`####\s*[-−]?\$?[\d.,/]*\d$`)

// complete adds what a record needs and a mere prompt may lack, but for shards.
// The object is the nth of its file.
func (f object) complete(n int, row bool) {
	if !row && f["task_id"] == nil && f["id"] == nil {
		f["task_id"] = encode(strconv.Itoa(n))
	}
	if f.text("task") == "" {
		f["task"] = encode("custom")
		if workedAnswer.MatchString(f.text("answer")) && f.text("checks")+f.text("check") == "" {
			f["task"] = encode("math")
		}
	}
	if strings.EqualFold(f.text("task"), "math") && f.text("question") == "" && f["prompt"] != nil {
		f["question"] = f["prompt"]
		delete(f, "prompt")
	}
}

// standIns are the shards of a prompt that has none yet.
var standIns = []string{"goal", "first fact", "second fact"}

func (c Columns) entry(o data.Object, n int) (*Entry, error) {
	f := newObject(o.Raw)
	c.rename(f)
	if (data.Object{Raw: encode(f)}).IsScript() {
		return nil, &data.Error{Pos: o.Pos, ID: cmp.Or(f.text("task_id"), f.text("id")), Err: errScript}
	}
	f.complete(n, o.Row > 0)
	e := &Entry{sharded: f.hasShards()}
	if f["sharded_by"] == nil && (!e.sharded || !data.Status(strings.ToLower(f.text("status"))).Known()) {
		f.setAside(data.ReviewFields...)
	}
	if !e.sharded {
		f.prepare(o.Row > 0)
	}
	o.Raw = encode(f)
	rec, err := o.Record()
	if err != nil {
		return nil, err
	}
	if !e.sharded && !rec.FitsTable() {
		return nil, rec.Errorf("task", "is %q, and only math and custom prompts can be sharded; leave it out, or rename the column", rec.Task)
	}
	if !e.sharded && slices.ContainsFunc(rec.Shards, func(s data.Shard) bool { return s.Checks != "" }) {
		return nil, rec.Errorf("shards", `a column such as "check 1" is filled, but its shard is empty; add it after sharding`)
	}
	if rec, err = spellOutAnswer(rec); err != nil {
		return nil, err
	}
	if err := e.adopt(rec); err != nil {
		return nil, err
	}
	e.fields = writable(rec)
	if !e.sharded {
		if len(e.problem.Full()) > maxPrompt {
			e.fail(errors.New(`the prompt is longer than the limit of 100 KiB; move its background to "system"`))
		}
		return e, nil
	}
	if e.Review, err = readReview(rec); err != nil {
		return nil, err
	}
	e.reconcile()
	return e, nil
}

// prepare makes a record of a prompt with no shards. It trims the texts as a
// spreadsheet would, so that a review in one changes nothing.
func (f object) prepare(row bool) {
	for _, name := range []string{"prompt", "question", "system"} {
		if strings.HasPrefix(string(f[name]), `"`) {
			f[name] = encode(strings.ReplaceAll(f.text(name), "\r\n", "\n"))
		}
	}
	if f["shards"] = encode(standIns); row {
		f["shards"] = encode(strings.Join(standIns, "\n"))
	}
}

// spellOutAnswer gives a custom record's answer a check of its own kind, since
// only the checks are played and written.
func spellOutAnswer(rec *data.Record) (*data.Record, error) {
	if rec.Task != "custom" {
		return rec, nil
	}
	checks, implied, err := rec.Checks()
	if !implied {
		return rec, err
	}
	f := newObject(rec.Raw)
	f["checks"] = encode(checks)
	return data.Parse(encode(f), rec.Pos)
}

// writable returns the record's fields without its review, and without the
// short forms that would be ignored if a person edited them.
func writable(rec *data.Record) object {
	f := newObject(rec.Raw)
	f["task_id"], f["task"] = encode(rec.ID), encode(rec.Task)
	drop := data.ReviewFields
	if rec.Task == "custom" {
		drop = slices.Concat(drop, []string{"answer", "check", "question"})
	}
	if delete(f, "must_pass"); rec.MustPass {
		f["must_pass"] = encode(true)
	}
	if f.text("id") == rec.ID {
		delete(f, "id")
	}
	maps.DeleteFunc(f, func(name string, _ json.RawMessage) bool { return slices.Contains(drop, name) })
	return f
}

func readReview(rec *data.Record) (r Review, err error) {
	if r.Status, r.Reason, err = rec.Review(); err != nil {
		return r, err
	}
	f := newObject(rec.Raw)
	figure := func(name string) float64 {
		v, _ := json.Number(strings.Replace(f.text(name), ",", ".", 1)).Float64() // it is only shown
		return v
	}
	r.Status = cmp.Or(r.Status, data.Unverified)
	r.ShardedBy, r.VerifiedBy, r.stamp = f.text("sharded_by"), f.text("verified_by"), parseStamp(f.text("stamp"))
	r.Runs, r.Full, r.Concat, r.ShuffleConcat = int(figure("runs")), figure("full"), figure("concat"), figure("shuffle_concat")
	return r, nil
}
