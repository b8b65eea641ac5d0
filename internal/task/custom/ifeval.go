package custom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// parseIFEval returns the check that a reply follows one of IFEval's instructions.
// The value is an object, or just the id of one that takes no kwargs.
func parseIFEval(value json.RawMessage) (check, error) {
	var f struct {
		ID     string
		Kwargs map[string]json.RawMessage
		Loose  bool
	}
	dec := json.NewDecoder(bytes.NewReader(value))
	dec.DisallowUnknownFields()
	if json.Unmarshal(value, &f.ID) != nil && dec.Decode(&f) != nil || f.ID == "" {
		return check{}, errors.New(`ifeval: want an "id", and at most an object of "kwargs" and "loose": true, ` +
			`as in {"id": "detectable_format:number_bullet_lists", "kwargs": {"num_bullets": 3}}`)
	}
	maps.DeleteFunc(f.Kwargs, isNull)
	kwargs := data.Encode(f.Kwargs)
	instruction, err := ifeval.Parse(f.ID, kwargs, ifeval.Original)
	if err != nil {
		return check{}, fmt.Errorf("ifeval: %w", err)
	}
	c, follows := check{kind: kindIFEval, name: kindIFEval + " " + f.ID}, instruction.Strict
	if len(f.Kwargs) > 0 {
		c.name += " " + safetext.Line(string(kwargs), 120)
	}
	if f.Loose {
		c.name, follows = c.name+" loose", instruction.Loose
	}
	c.test = func(s sample) result {
		r := follows(s.text)
		if r.Passed && !r.Unsure {
			return result{pass: true}
		}
		// An instruction holds for every reply, so an earlier one cannot stand in for this.
		return result{pass: r.Passed, note: r.Why, unsure: r.Unsure, rival: true}
	}
	return c, nil
}
