package data

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	numberedColumn = lazyre.New(`^(shard|wrong|assistant)_(\d{1,6})$`)
	looksLikeList  = lazyre.New(`^\[\s*['"{][^\n]*['"}]\s*,\s*['"{][^\n]*$`)
	roundedNumber  = lazyre.New(`^\d[.,]\d+E\+\d\d$`)
)

// An Object is one JSON object, YAML mapping or table row.
type Object struct {
	Raw json.RawMessage // compact JSON; a row's is an object of strings, keyed by [Key]
	Pos Position
	Row int // counts a table's rows of data from 1; 0 if it came from no table

	CommaDecimals bool // the table may come from a country that writes 3,5
}

// Record reads the object as a record. Unlike [Parse], it refuses a key that
// looks like one of astray's and would be ignored.
func (o Object) Record() (*Record, error) {
	rec, err := o.parse()
	if err != nil {
		return nil, err
	}
	if err := rec.refuseIgnored(); err != nil {
		return nil, err
	}
	return rec, nil
}

func (o Object) parse() (*Record, error) {
	if o.Row > 0 {
		return parseRow(o)
	}
	rec, err := Parse(o.Raw, o.Pos)
	if err != nil || len(rec.Shards) == 0 {
		if cells := asRow(o.Raw); cells != nil {
			return parseRow(Object{Raw: Encode(cells), Pos: o.Pos})
		}
	}
	return rec, err
}

// A row is a table's cells by column key. A blank cell is absent.
type row map[string]string

// take removes a cell and returns it.
func (r row) take(key string) string {
	cell := r[key]
	delete(r, key)
	return cell
}

// asRow returns an object as cells if it is a table's row that was saved as JSON
// or YAML: flat, with its shards in numbered fields or in one text.
func asRow(raw []byte) row {
	f, err := parseFields(raw)
	if err != nil {
		return nil
	}
	cells, hasShards := row{"id": ""}, false
	for name, value := range f {
		text, err := scalarText(value)
		key := Key(name)
		if err != nil || cells[key] != "" {
			return nil
		}
		cells[key] = strings.TrimSpace(text)
		hasShards = hasShards || key == "shards" || numberedColumn().MatchString(key)
	}
	if !hasShards {
		return nil
	}
	return cells
}

// parseRow makes a record of a table's row. Columns that it does not know become
// string fields of the record.
func parseRow(o Object) (*Record, error) {
	rec := &Record{Raw: o.Raw, Pos: o.Pos}
	var cells row
	if err := rec.Decode(&cells); err != nil {
		return nil, err
	}
	_, hasID := cells["id"]
	_, hasTaskID := cells["task_id"]
	maps.DeleteFunc(cells, func(_, cell string) bool { return cell == "" })

	switch rec.ID = cmp.Or(cells.take("task_id"), cells["id"]); {
	case !hasID && !hasTaskID:
		rec.ID = strconv.Itoa(o.Row)
	case rec.ID == "":
		return nil, rec.Errorf("id", "empty; give every row an id of its own")
	case roundedNumber().MatchString(rec.ID):
		return nil, rec.Errorf("id", "a spreadsheet has rounded this long number; format the column as text and enter it again")
	}
	shards, err := cells.takeShards()
	if err != nil {
		return nil, rec.Errorf("shards", "%w", err)
	}
	task := cmp.Or(strings.ToLower(cells.take("task")), "custom")
	out := map[string]any{"task_id": rec.ID, "task": task, "shards": shards}
	if err := cells.takeGold(rec, task, o.CommaDecimals, out); err != nil {
		return nil, err
	}
	for key, cell := range cells {
		out[key] = cell
	}
	return Parse(Encode(out), o.Pos)
}

// takeGold moves the prompt, answer and checks to out, in the form that the task wants.
func (r row) takeGold(rec *Record, task string, commaDecimals bool, out map[string]any) (err error) {
	if task != "custom" && task != "math" {
		return nil
	}
	prompt, question := r.take("prompt"), r.take("question")
	switch {
	case prompt == "" && question == "":
		return rec.Errorf("prompt", `missing; put the whole request in a column "prompt" or "question"`)
	case prompt != "" && question != "" && prompt != question:
		return rec.Errorf("prompt", `the columns "prompt" and "question" differ; keep one`)
	case r["answer"] == "" && (r["checks"] == "" || task == "math"):
		return rec.Errorf("answer", `missing; put the right answer in a column "answer"`)
	}
	kind := Key(r["check"])
	if kind == "" || kind == "number" {
		if roundedNumber().MatchString(r["answer"]) {
			return rec.Errorf("answer", "a spreadsheet has rounded %s; format the column as text and enter it again", r["answer"])
		}
		if commaDecimals {
			if r["answer"], err = pointDecimal(r["answer"]); err != nil {
				return rec.Errorf("answer", "%w", err)
			}
		}
	}
	if task == "math" {
		out["question"] = cmp.Or(prompt, question)
		if number, ok := bareNumber(r["answer"]); ok {
			r["answer"] = "#### " + number
		}
		return nil
	}
	out["prompt"] = cmp.Or(prompt, question)
	out["checks"], err = r.takeChecks(rec)
	return err
}

// takeChecks returns the check of the answer, if there is one, then those of the column "checks".
func (r row) takeChecks(rec *Record) ([]json.RawMessage, error) {
	var checks []json.RawMessage
	if cell := r.take("checks"); cell != "" {
		if strings.HasPrefix(cell, "{") {
			cell = "[" + cell + "]"
		}
		var ok bool
		if checks, ok = listInCell(cell); !ok && cell != "null" {
			return nil, rec.Errorf("checks", `want a JSON list such as [{"contains": "Friday"}]`)
		}
	}
	if r["answer"] == "" {
		return checks, nil
	}
	check, err := answerCheck(r["check"], r["answer"])
	if err != nil {
		return nil, rec.Errorf("answer", "%w", err)
	}
	return slices.Insert(checks, 0, Encode(check)), nil
}

// takeShards gathers the shards in the order of their numbers, skipping blanks.
func (r row) takeShards() ([]map[string]any, error) {
	byNumber := map[int]map[string]any{}
	set := func(n int, field, text string) {
		if byNumber[n] == nil {
			byNumber[n] = map[string]any{}
		}
		byNumber[n][field] = text
	}
	listed, err := splitShards(r.take("shards"))
	if err != nil {
		return nil, err
	}
	for i, fields := range listed {
		byNumber[i+1] = fields
	}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		m := numberedColumn().FindStringSubmatch(key)
		if m == nil {
			continue
		}
		if m[1] == "shard" && len(listed) > 0 {
			return nil, errors.New(`both "shards" and numbered shard columns are filled; keep one`)
		}
		n, _ := strconv.Atoi(m[2]) // six digits at most
		set(n, m[1], r.take(key))
	}
	var shards []map[string]any
	for i, n := range slices.Sorted(maps.Keys(byNumber)) {
		if byNumber[n]["shard"] == nil && n > len(listed) {
			return nil, fmt.Errorf(`"wrong %d" or "assistant %[1]d" is filled, but shard %[1]d is empty`, n)
		}
		byNumber[n]["shard_id"] = i + 1
		shards = append(shards, byNumber[n])
	}
	return shards, nil
}

// splitShards reads a cell that holds a list of shards, or one shard a line.
func splitShards(cell string) (shards []map[string]any, err error) {
	items, ok := listInCell(cell)
	notShard := func(item json.RawMessage) bool { return item[0] != '"' && item[0] != '{' && string(item) != "null" }
	if ok && !slices.ContainsFunc(items, notShard) {
		for _, item := range items {
			var text string
			fields := map[string]any{}
			if json.Unmarshal(item, &text) == nil {
				fields["shard"] = text
			} else {
				_ = json.Unmarshal(item, &fields) // it is an object
			}
			shards = append(shards, fields)
		}
		return shards, nil
	}
	if looksLikeList().MatchString(cell) {
		return nil, errors.New("the cell is a broken list; mend it, or write one shard a line")
	}
	for line := range strings.Lines(cell) {
		if line = strings.TrimSpace(line); line != "" && cell != "null" {
			shards = append(shards, map[string]any{"shard": line})
		}
	}
	return shards, nil
}
