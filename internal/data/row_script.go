package data

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// placeholder matches what people and data frames write for an empty cell.
var placeholder = lazyre.New(`(?i)^([-–—]|nan|#?n/a)$`)

// takeScript moves a script's cells to out.
func (r row) takeScript(rec *Record, reader checkReader, out map[string]any) (err error) {
	delete(r, "task")
	out["task"] = "script"
	if out["turns"], err = r.takeTurns(reader); err != nil {
		return rec.Errorf("turns", "%w", err)
	}
	return r.takeStructured(rec, reader, out)
}

// takeTurns gathers the turns in the order of their numbers, skipping blanks, or
// else takes the list in the column "turns".
func (r row) takeTurns(reader checkReader) (any, error) {
	byNumber := map[int]map[string]any{}
	if err := r.takeNumbered(byNumber, reader, "user", "reply", "check"); err != nil {
		return nil, err
	}
	if cell := r.take("turns"); cell != "" && cell != "null" {
		if len(byNumber) > 0 {
			return nil, errors.New(`both "turns" and numbered columns are filled; keep one`)
		}
		list, err := valueInCell(cell)
		if err != nil || list[0] != '[' {
			return nil, errors.New(`want a list such as ["Hello.", "It is 5512."], or the columns "user 1", "user 2", …`)
		}
		return list, nil
	}
	var turns []map[string]any
	for _, n := range slices.Sorted(maps.Keys(byNumber)) {
		for _, name := range []string{"user", "reply"} {
			if text, _ := byNumber[n][name].(string); placeholder().MatchString(text) {
				return nil, fmt.Errorf(`"%s %d" would be sent as the message %q; empty the cell, or write more`, name, n, text)
			}
		}
		switch turn := byNumber[n]; {
		case turn["user"] != nil:
			turns = append(turns, turn)
		case turn["reply"] != nil:
			return nil, fmt.Errorf(`"reply %d" is filled, but "user %[1]d" is empty`, n)
		default:
			return nil, fmt.Errorf(`"check %d" is filled, but "user %[1]d" is empty; checks at the end go in "checks"`, n)
		}
	}
	return turns, nil
}
