package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/astray-eval/astray/internal/data"
)

// An object is a JSON object. Its keys are written in sorted order.
type object = map[string]any

// A source yields the records of one task, in order.
type source struct {
	suite, task string
	prefix      string // of every id
	count       int
	decks       []*deck // that are not used up, next first
}

func newSource(s suite, p part, o Options) *source {
	src := &source{suite: s.name, task: p.task, prefix: fmt.Sprintf("%s-s%d-%s", s.name, o.Seed, p.task)}
	if s.fixed {
		src.prefix = s.name + "-" + p.task
	}
	for _, t := range p.templates(s.level) {
		src.decks = append(src.decks, &deck{template: t, rand: newRandom(src.prefix + "/" + t.name), seen: map[uint64]bool{}})
	}
	src.count = cmp.Or(o.Count, s.rounds*len(src.decks))
	return src
}

// record returns record i. Calls must come in order, from 0.
func (s *source) record(i int) (*data.Record, error) {
	for len(s.decks) > 0 {
		d := s.decks[0]
		s.decks = s.decks[1:]
		if v := d.deal(); v != nil {
			s.decks = append(s.decks, d)
			return s.encode(i, v)
		}
	}
	return nil, fmt.Errorf("suite %s has only %d different %s records; ask for fewer", s.suite, i, s.task)
}

func (s *source) encode(i int, v *values) (*data.Record, error) {
	fields := object{
		"task_id": fmt.Sprintf("%s-%d", s.prefix, i+1),
		"task":    s.task,
		"group":   v.template.name,
		"shards":  v.shards(),
	}
	v.template.finish(v, fields)
	raw, err := marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("suite %s: template %s: %w", s.suite, v.template.name, err)
	}
	return data.Parse(raw, data.Position{File: s.suite})
}

// marshal is [json.Marshal] without its escapes for HTML.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// maxDraws is how many draws may fail before a template counts as used up. Its
// conditions hold in at least one draw of 50.
const maxDraws = 5000

// A deck deals instances of one template, and never the same one twice.
type deck struct {
	template *template
	rand     *random
	seen     map[uint64]bool
}

// deal returns nil if the template is used up.
func (d *deck) deal() *values {
	for range maxDraws {
		if v := d.template.draw(d.rand); v != nil && !d.seen[v.key()] && v.addSlips(d.rand) {
			d.seen[v.key()] = true
			return v
		}
	}
	return nil
}
