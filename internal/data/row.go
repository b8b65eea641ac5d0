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
	shardColumns      = []string{"shard", "wrong", "assistant"} // each with a number
	structuredColumns = []string{"checks", "always", "tools", "mcp"}

	looksLikeList = lazyre.New(`^\[\s*['"{][^\n]*['"}]\s*,\s*['"{][^\n]*$`)
	roundedNumber = lazyre.New(`^\d[.,]\d+E\+\d\d$`)
)

// An Object is one JSON object, YAML mapping or table row.
type Object struct {
	Raw json.RawMessage // compact JSON; a row's is an object of strings, keyed by [Key]
	Pos Position
	Row int // counts a table's rows of data from 1; 0 if it came from no table

	CommaDecimals bool // the table may come from a country that writes 3,5
}

// Record reads the object as a record. Unlike [Parse], it refuses a key that
// looks like one of astray's and would be ignored, and spells a script the same
// whichever form of file it came from.
func (o Object) Record() (*Record, error) {
	rec, err := o.parse()
	if err != nil || rec.IsBenchmark() {
		return rec, err
	}
	if err := rec.refuseIgnored(); err != nil {
		return nil, err
	}
	return rec.canonical()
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

// isScript reports whether the row names the task script, or names none and has
// a user's turns. A goal beside a prompt is only a note.
func (r row) isScript() bool {
	if r["task"] != "" {
		return strings.EqualFold(r["task"], "script")
	}
	return r.hasNumbered("user") || r["prompt"]+r["question"] == "" && r["goal"]+r["turns"] != ""
}

// hasNumbered reports whether a numbered column with one of the names is filled.
func (r row) hasNumbered(names ...string) bool {
	for key, cell := range r {
		if name, _ := splitNumbered(key); cell != "" && slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// IsScript reports whether the object is meant as a script, be it valid or not.
func (o Object) IsScript() bool {
	cells, _ := asCells(o.Raw)
	return cells.isScript()
}

// asCells returns an object's fields as text, and the keys of those that are lists
// or objects. The row is nil if two fields have one key.
func asCells(raw []byte) (cells row, nested []string) {
	f, _ := parseFields(raw) // Parse says what is wrong
	names := slices.Sorted(maps.Keys(f))
	cells = row{"id": ""}
	for i, key := range Keys(names) {
		text, err := scalarText(f[names[i]])
		if err != nil {
			text, nested = string(f[names[i]]), append(nested, key)
		}
		if cells[key] != "" {
			return nil, nil
		}
		cells[key] = strings.TrimSpace(text)
	}
	return cells, nested
}

// asRow returns an object as cells if it is a table's row that was saved as JSON
// or YAML. Such an object is flat, with shards or a script, or else it has numbered
// fields, and nests only its checks and tools.
func asRow(raw []byte) row {
	cells, nested := asCells(raw)
	for _, key := range nested {
		if name, _ := splitNumbered(key); name != "check" && !slices.Contains(structuredColumns, key) {
			return nil
		}
	}
	if cells.hasNumbered("shard", "user") || nested == nil && cells.isScript() {
		return cells
	}
	for key := range cells {
		name, _ := splitNumbered(key)
		if nested == nil && (key == "shards" || slices.Contains(shardColumns, name)) {
			return cells
		}
	}
	return nil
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
	out := map[string]any{"task_id": rec.ID}
	take := cells.takeInstruction
	if cells.isScript() {
		take = cells.takeScript
	}
	if err := take(rec, checkReader{o.CommaDecimals}, out); err != nil {
		return nil, err
	}
	for key, cell := range cells {
		out[key] = cell
	}
	return Parse(Encode(out), o.Pos)
}

// takeInstruction moves to out the cells of any task but script.
func (r row) takeInstruction(rec *Record, reader checkReader, out map[string]any) (err error) {
	task := cmp.Or(strings.ToLower(r.take("task")), "custom")
	out["task"] = task
	if out["shards"], err = r.takeShards(reader); err != nil {
		return rec.Errorf("shards", "%w", err)
	}
	if err := r.takeGold(rec, task, reader, out); err != nil || task != "custom" {
		return err
	}
	return r.takeStructured(rec, reader, out)
}

// takeStructured moves to out the cells that hold a list, an object or a count.
func (r row) takeStructured(rec *Record, reader checkReader, out map[string]any) (err error) {
	for _, key := range structuredColumns {
		switch cell := r.take(key); {
		case cell == "" || cell == "null":
		case key == "tools":
			out[key], err = toolsInCell(cell)
		case key == "mcp":
			out[key], err = commandInCell(cell)
		default:
			out[key], err = reader.cell(cell)
		}
		if err != nil {
			return rec.Errorf(key, "%w", err)
		}
	}
	if n, ok := wholeNumber(r["max_tool_calls"]); ok {
		out["max_tool_calls"] = n
		delete(r, "max_tool_calls")
	}
	return nil
}

// takeGold moves the prompt, answer and checks to out, in the form that the task wants.
func (r row) takeGold(rec *Record, task string, reader checkReader, out map[string]any) (err error) {
	if task != "custom" && task != "math" {
		return nil
	}
	prompt, question := r.take("prompt"), r.take("question")
	switch {
	case prompt == "" && question == "":
		return rec.Errorf("prompt", `missing; put the whole request in a column "prompt" or "question", `+
			`or a script's messages in "user 1", "user 2", …`)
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
		if reader.commaDecimals {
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
	out["checks"], err = r.takeChecks(rec, reader)
	return err
}

// takeChecks returns the check of the answer, if there is one, then those of the column "checks".
func (r row) takeChecks(rec *Record, reader checkReader) ([]json.RawMessage, error) {
	checks, err := reader.cell(r.take("checks"))
	if err != nil {
		return nil, rec.Errorf("checks", "%w", err)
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

// takeNumbered moves the numbered columns with the given names into items, by
// their numbers. A column such as "check 2" gives the field "checks".
func (r row) takeNumbered(items map[int]map[string]any, reader checkReader, names ...string) error {
	for _, key := range slices.Sorted(maps.Keys(r)) {
		name, n := splitNumbered(key)
		if !slices.Contains(names, name) {
			continue
		}
		cell := r.take(key)
		var value any = cell
		if name == "check" {
			checks, err := reader.cell(cell)
			if err != nil {
				return fmt.Errorf(`"check %d": %w`, n, err)
			}
			if len(checks) == 0 {
				continue
			}
			name, value = "checks", checks
		}
		if items[n] == nil {
			items[n] = map[string]any{}
		}
		items[n][name] = value
	}
	return nil
}

// takeShards gathers the shards in the order of their numbers, skipping blanks.
func (r row) takeShards(reader checkReader) ([]map[string]any, error) {
	listed, err := splitShards(r.take("shards"))
	if err != nil {
		return nil, err
	}
	if len(listed) > 0 && r.hasNumbered("shard") {
		return nil, errors.New(`both "shards" and numbered shard columns are filled; keep one`)
	}
	byNumber := map[int]map[string]any{}
	for i, fields := range listed {
		byNumber[i+1] = fields
	}
	if err := r.takeNumbered(byNumber, reader, append([]string{"check"}, shardColumns...)...); err != nil {
		return nil, err
	}
	var shards []map[string]any
	for i, n := range slices.Sorted(maps.Keys(byNumber)) {
		switch shard := byNumber[n]; {
		case shard["shard"] != nil || n >= 1 && n <= len(listed):
		case shard["checks"] != nil:
			return nil, fmt.Errorf(`"check %d" is filled, but there is no "shard %[1]d" or "user %[1]d" for it`, n)
		default:
			return nil, fmt.Errorf(`"wrong %d" or "assistant %[1]d" is filled, but shard %[1]d is empty`, n)
		}
		byNumber[n]["shard_id"] = i + 1
		shards = append(shards, byNumber[n])
	}
	return shards, nil
}

// splitShards reads a cell that holds a list of shards, or one shard a line.
func splitShards(cell string) (shards []map[string]any, err error) {
	items, ok := ListInCell(cell)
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
