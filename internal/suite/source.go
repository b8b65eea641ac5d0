package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/astray-eval/astray/internal/dataset"
)

// An object is a JSON object. Its keys are written in sorted order.
type object = map[string]any

// A source yields the records of one task, in order.
type source struct {
	suite, task string
	prefix      string // of every id
	count       int
	decks       []*deck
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
func (s *source) record(i int) (*dataset.Record, error) {
	v, err := s.decks[i%len(s.decks)].deal()
	if err != nil {
		return nil, fmt.Errorf("suite %s: %w", s.suite, err)
	}
	return s.encode(i, v)
}

func (s *source) encode(i int, v *values) (*dataset.Record, error) {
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
	return dataset.Parse(raw, dataset.Position{File: s.suite})
}

// marshal is [json.Marshal] without its escapes for HTML.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

const (
	maxDraws   = 5000 // a template's conditions hold in at least one draw of 50
	maxRepeats = 20   // in a row, before a template counts as used up
)

// A deck deals instances of one template, and avoids repeats while it can.
type deck struct {
	template *template
	rand     *random
	seen     map[uint64]bool // nil once the template is used up
}

func (d *deck) deal() (*values, error) {
	repeats := 0
	for range maxDraws {
		v := d.template.draw(d.rand)
		if v == nil {
			continue
		}
		if d.seen[v.key()] {
			if repeats++; repeats == maxRepeats {
				d.seen = nil
			}
			continue
		}
		if !v.addSlips(d.rand) {
			continue
		}
		if d.seen != nil {
			d.seen[v.key()] = true
		}
		return v, nil
	}
	return nil, fmt.Errorf("template %s: no instance in %d draws; try another seed", d.template.name, maxDraws)
}
