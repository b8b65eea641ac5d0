package benchmark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/internal/data"
)

// A converter turns the rows of a benchmark's files into records.
type converter struct {
	benchmark *Benchmark
	rows      map[string][]data.Object // by the file's name

	pos     data.Position // of the row in hand
	records []*data.Record
	placed  map[string]data.Position // by id
	err     error                    // the first fault, after which nothing is read

	unplayable error // of the first record that is well formed, and yet cannot be scored
}

// eachRow decodes each row of a file for use, whose error it places.
func eachRow[T any](c *converter, file string, use func(row T) error) {
	for _, o := range c.rows[file] {
		if c.err != nil {
			return
		}
		c.pos = o.Pos
		var row T
		err := (&data.Record{Raw: o.Raw, Pos: o.Pos}).Decode(&row)
		if err == nil {
			err = use(row)
		}
		if _, placed := errors.AsType[*data.Error](err); err != nil && !placed {
			err = &data.Error{Pos: o.Pos, Err: err}
		}
		c.err = err
	}
}

// id returns the id of a record or group, given the original's.
func (c *converter) id(own ...any) string {
	id := c.benchmark.Name
	for _, part := range own {
		id += fmt.Sprint("-", part)
	}
	return id
}

// add adds a record that was made of the row in hand.
func (c *converter) add(r record) error {
	if r.Task == "" {
		r.Task = c.benchmark.Name
	}
	if first, ok := c.placed[r.ID]; ok {
		return fmt.Errorf("its id is missing, or is also that of %s", first)
	}
	rec, err := data.Parse(data.Encode(r), c.pos)
	if err != nil {
		return err
	}
	_, err = c.benchmark.load(rec)
	c.unplayable = cmp.Or(c.unplayable, err)
	c.records, c.placed[r.ID] = append(c.records, rec), c.pos
	return nil
}

// rules pairs the ids of instructions with their arguments.
func rules(ids []string, kwargs []json.RawMessage) (all []rule, err error) {
	if len(ids) == 0 || len(ids) != len(kwargs) {
		return nil, fmt.Errorf("it has %d instructions and %d sets of kwargs; want as many of each, and at least one", len(ids), len(kwargs))
	}
	for i, id := range ids {
		all = append(all, rule{id, kwargs[i]})
	}
	return all, nil
}

// A label is an id that a file may write as a string or as a number.
type label string

func (l *label) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*string)(l)) == nil {
		return nil
	}
	return json.Unmarshal(text, (*json.Number)(l))
}
