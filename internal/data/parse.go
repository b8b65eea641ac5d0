package data

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxShards is far above the dozen that an instruction has at most in practice.
const maxShards = 1000

// fields are the members of a JSON object, by name in lower case, without those that are null.
type fields map[string]json.RawMessage

func parseFields(raw []byte) (fields, error) {
	dec := json.NewDecoder(bytes.NewReader(raw))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("want an object")
	}
	f := fields{}
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := dec.Decode(&value); err != nil {
			return nil, err
		}
		name, _ := token.(string)
		switch key := strings.ToLower(name); {
		case string(value) == "null":
		case f[key] != nil:
			return nil, fmt.Errorf("the key %q stands twice; keep one", name)
		default:
			f[key] = value
		}
	}
	_, err := dec.Token()
	return f, err
}

// text returns the first of the named fields that is present, or "".
func (f fields) text(names ...string) (string, error) {
	for _, name := range names {
		if f[name] != nil {
			return scalarText(f[name])
		}
	}
	return "", nil
}

// scalarText returns a JSON string, or a number or boolean as it is written.
func scalarText(value json.RawMessage) (string, error) {
	switch value[0] {
	case '"':
		var s string
		err := json.Unmarshal(value, &s)
		return s, err
	case '{', '[', 'n':
		return "", fmt.Errorf("found %s, want text", Describe(value))
	}
	return string(value), nil
}

// truth reads true or false as people and spreadsheets write it. No value is false.
func truth(value json.RawMessage) (is, ok bool) {
	if value == nil {
		return false, true
	}
	text, err := scalarText(value)
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "x", "✓", "✔":
		return true, true
	case "false", "f", "no", "n", "off", "0", "0.0", "":
		return false, err == nil
	}
	return false, false
}

// wholeNumber reads an integer. Data frames turn a column of them that has a gap into 1.0, 2.0.
func wholeNumber(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return n, err == nil
}

// Parse reads a record from its JSON object. Its error is an [*Error].
//
// A record with no task is a script if it has turns or a goal, and custom if it has
// a prompt and checks or an answer. The Raw of a custom record is rewritten to the full form.
func Parse(raw []byte, pos Position) (*Record, error) {
	r := &Record{Raw: raw, Pos: pos}
	f, err := parseFields(raw)
	if err != nil {
		return nil, r.Errorf("", "%w", err)
	}
	if err := r.parseNames(f); err != nil {
		return nil, err
	}
	if err := r.parseShards(f["shards"]); err != nil {
		return nil, err
	}
	if text, err := f.text("play_all"); err != nil || text != "" {
		if r.PlayAll, err = strconv.ParseBool(text); err != nil {
			return nil, r.Errorf("play_all", "want true or false")
		}
	}
	// A stored record may have a note under these names, so only a file's is refused if it is no truth value.
	r.MustPass, _ = truth(f["must_pass"])
	r.KeepOrder, _ = truth(f["keep_order"])
	switch {
	case r.Task == "custom":
		err = r.expandCustom(f)
	case r.Task == "script", r.IsBenchmark():
		err = r.parseScript(f)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Record) parseNames(f fields) (err error) {
	if r.ID, err = f.text("task_id", "id"); err != nil {
		return r.Errorf("task_id", "%w", err)
	}
	if strings.TrimSpace(r.ID) == "" {
		if key := f.wrapper(); key != "" {
			return r.Errorf(key, "the records are inside this field; make their list the whole file")
		}
		return r.Errorf("task_id", "missing; give every record an id of its own")
	}
	if r.Group, err = f.text("group"); err != nil {
		return r.Errorf("group", "%w", err)
	}
	if r.Task, err = f.text("task"); err != nil {
		return r.Errorf("task", "%w", err)
	}
	r.Task = strings.ToLower(strings.TrimSpace(r.Task))
	if r.Task != "" {
		return nil
	}
	if f["prompt"] == nil && f["question"] == nil && (f["turns"] != nil || f["goal"] != nil) {
		r.Task = "script"
		return nil
	}
	if f["prompt"] == nil && f["question"] == nil || f["checks"] == nil && f["answer"] == nil {
		return r.Errorf("task", `missing; name the task, or give "prompt" and "checks" or "answer" for a custom one, `+
			`or "turns" and no "prompt" for a script`)
	}
	if answer, _ := f.text("answer"); strings.Contains(answer, "####") && f["prompt"] == nil {
		return r.Errorf("task", `missing; an answer that ends in "#### NUMBER" needs "task": "math"`)
	}
	r.Task = "custom"
	return nil
}

// parseShards reads the shards, if there are any: not every setting uses them.
func (r *Record) parseShards(raw json.RawMessage) error {
	var list []json.RawMessage
	if raw != nil && json.Unmarshal(raw, &list) != nil {
		return r.Errorf("shards", "found %s, want a list", Describe(raw))
	}
	if len(list) > maxShards {
		return r.Errorf("shards", "more than the limit of %d", maxShards)
	}
	// A summary's shards are lists of documents, and a translation's may be blank lines.
	mayBeBlank := r.Task == "summary" || r.Task == "translation"
	seen := map[int]bool{}
	for i, raw := range list {
		s, err := parseShard(raw, i+1)
		switch {
		case err != nil:
			return r.Errorf("shards", "shard %d: %w", i+1, err)
		case strings.TrimSpace(s.Text) == "" && !mayBeBlank:
			return r.Errorf("shards", `shard %d has no text; want a string, or an object with "shard"`, i+1)
		case seen[s.ID]:
			return r.Errorf("shards", "two shards have the shard_id %d", s.ID)
		}
		seen[s.ID] = true
		r.Shards = append(r.Shards, s)
	}
	return nil
}

// parseShard reads a string or an object. Its id is place unless it names one.
func parseShard(raw json.RawMessage, place int) (Shard, error) {
	if raw[0] != '{' {
		text, err := scalarText(raw)
		return Shard{ID: place, Text: text}, err
	}
	f, err := parseFields(raw)
	if err != nil {
		return Shard{}, err
	}
	id, idErr := f.text("shard_id")
	text, textErr := f.text("shard", "shard_text")
	wrong, wrongErr := f.text("wrong")
	assistant, assistantErr := f.text("assistant")
	if err := cmp.Or(idErr, textErr, wrongErr, assistantErr); err != nil {
		return Shard{}, err
	}
	if id != "" {
		var ok bool
		if place, ok = wholeNumber(id); !ok {
			return Shard{}, fmt.Errorf("shard_id is %q, want a whole number", id)
		}
	}
	return Shard{ID: place, Text: text, Wrong: wrong, Assistant: assistant, Checks: f.checks()}, nil
}

// wrapper returns the key under which an object holds a list of records, or "".
func (f fields) wrapper() string {
	for _, key := range slices.Sorted(maps.Keys(f)) {
		var list []struct{ Shards json.RawMessage }
		if json.Unmarshal(f[key], &list) == nil && len(list) > 0 && list[0].Shards != nil {
			return key
		}
	}
	return ""
}
