package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// Limits on a check, far above any real one.
const (
	maxItems  = 100
	maxNumber = 1e6
)

// ParseRating reads a [RatingCheck] as users write it.
func ParseRating(raw json.RawMessage) (Check, error) {
	f, err := fieldsOf(raw, "criteria", "pass_mark", "min", "max", "reference")
	if err != nil {
		return nil, fmt.Errorf(`%w, as in {"criteria": "It is clear and right.", "pass_mark": 7}`, err)
	}
	low, high := f.number("min", 1), f.number("max", 10)
	k := RatingCheck{Scale{f.text("criteria"), int(low), int(high)}, f.number("pass_mark", math.NaN()), f.text("reference")}
	switch {
	case f.err != nil:
		return nil, f.err
	case k.Criteria == "":
		return nil, errors.New(`"criteria" is missing or empty; say what the reply is rated on`)
	case float64(k.Min) != low || float64(k.Max) != high || low >= high:
		return nil, errors.New(`"min" and "max" must be whole numbers, and "min" the lower`)
	case !(low < k.PassMark && k.PassMark <= high):
		return nil, fmt.Errorf(`"pass_mark" must be the least rating that passes: above %d, and at most %d`, k.Min, k.Max)
	}
	return k, nil
}

// ParseChecklist reads a [ChecklistCheck] as users write it. Its items may stand alone,
// and be a list or the lines of a text.
func ParseChecklist(raw json.RawMessage) (Check, error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		raw = data.Encode(map[string]json.RawMessage{"items": raw})
	}
	f, err := fieldsOf(raw, "items", "pass_mark", "reference")
	if err != nil {
		return nil, err
	}
	k := ChecklistCheck{PassMark: f.number("pass_mark", 1), Reference: f.text("reference")}
	var items []json.RawMessage
	if json.Unmarshal(f.values["items"], &items) != nil {
		for line := range strings.Lines(f.text("items")) {
			if strings.TrimSpace(line) != "" {
				items = append(items, data.Encode(line))
			}
		}
	}
	switch {
	case f.err != nil:
		return nil, f.err
	case len(items) == 0 || len(items) > maxItems:
		return nil, fmt.Errorf(`has %d "items"; want 1 to %d`, len(items), maxItems)
	case k.PassMark <= 0 || k.PassMark > 1:
		return nil, errors.New(`"pass_mark" must be the share of the weight that passes: above 0 and at most 1, such as 0.8`)
	}
	for i, raw := range items {
		item, err := parseItem(raw)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		k.Items = append(k.Items, item)
	}
	return k, nil
}

func parseItem(raw json.RawMessage) (Item, error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		raw = data.Encode(map[string]json.RawMessage{"text": raw})
	}
	f, err := fieldsOf(raw, "text", "weight")
	if err != nil {
		return Item{}, fmt.Errorf("%w; in YAML, put a text that has a colon in quotes", err)
	}
	item := Item{f.text("text"), f.number("weight", 1)}
	if item.Text == "" || item.Weight <= 0 {
		err = errors.New(`want a text, or an object with a "text" and a "weight" above 0`)
	}
	return item, cmp.Or(f.err, err)
}

// fields are those of a JSON object. Reading one of the wrong type sets err.
type fields struct {
	values map[string]json.RawMessage
	err    error
}

// fieldsOf reads an object that has no other keys than the known ones.
func fieldsOf(raw json.RawMessage, known ...string) (*fields, error) {
	f := new(fields)
	if json.Unmarshal(raw, &f.values) != nil {
		return nil, errors.New("want an object")
	}
	maps.DeleteFunc(f.values, func(_ string, v json.RawMessage) bool { return data.IsBlank(v) })
	for _, key := range slices.Sorted(maps.Keys(f.values)) {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("has the key %q; use %s", key, strings.Join(known, ", "))
		}
	}
	return f, nil
}

// text returns a text, or a number as it is written.
func (f *fields) text(key string) (text string) {
	var n json.Number
	if v := f.values[key]; v != nil && json.Unmarshal(v, &text) != nil {
		if json.Unmarshal(v, &n) != nil {
			f.err = fmt.Errorf("%q must be a text", key)
		}
		return n.String()
	}
	return strings.TrimSpace(text)
}

func (f *fields) number(key string, absent float64) float64 {
	if f.values[key] == nil {
		return absent
	}
	var n json.Number
	_ = json.Unmarshal(f.values[key], &n) // it then stays empty, which is no number
	v, err := n.Float64()
	if err != nil || math.Abs(v) > maxNumber {
		f.err = fmt.Errorf("%q must be a number of at most a million", key)
	}
	return v
}
