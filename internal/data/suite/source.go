package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// An object is a JSON object. Its keys are written in sorted order.
type object = map[string]any

// A source yields the records of one task, in order.
type source struct {
	suite, task string
	prefix      string   // of every id
	decks       []*deck  // that are not used up, next first
	recent      []string // the golds of the latest records
}

func newSource(s suite, p part, o Options) *source {
	src := &source{suite: s.name, task: p.task, prefix: fmt.Sprintf("%s-s%d-%s", s.name, o.Seed, p.task)}
	if s.fixed {
		src.prefix = s.name + "-" + p.task
	}
	for _, t := range p.templates(s.level) {
		src.decks = append(src.decks, &deck{template: t, rand: gen.NewRandom(src.prefix + "/" + t.name), seen: map[uint64]bool{}})
	}
	return src
}

func (s *source) groups() (names []string) {
	for _, d := range s.decks {
		names = append(names, d.template.name)
	}
	return names
}

// maxRecent is the number of records before it whose gold a record avoids, so
// that no constant answer is right in more than one of twenty.
const maxRecent = 24

// record deals an instance even if it is not wanted, since later ones avoid its gold.
func (s *source) record(i int, wanted func(group string) bool) (*data.Record, error) {
	for len(s.decks) > 0 {
		d := s.decks[0]
		s.decks = s.decks[1:]
		if v := d.deal(s.recent); v != nil {
			s.decks = append(s.decks, d)
			s.recent = append(s.recent[max(len(s.recent)+1-maxRecent, 0):], v.gold)
			if !wanted(d.template.name) {
				return nil, nil
			}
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
		// A lucky guess must not end a conversation before the facts are known.
		"play_all": true,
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
	rand     *gen.Random
	seen     map[uint64]bool
}

// maxAvoided is how many instances a deal passes over for their gold.
const maxAvoided = 100

// deal returns an instance whose gold is none of those to avoid, if it finds
// one, or nil if the template is used up.
func (d *deck) deal(avoid []string) *values {
	var avoided []*values
	for draws := 0; draws < maxDraws && len(avoided) < maxAvoided; draws++ {
		switch v := d.template.draw(d.rand); {
		case v == nil || d.seen[v.key()]:
		case slices.Contains(avoid, v.gold):
			avoided = append(avoided, v)
		case d.take(v):
			return v
		}
	}
	if i := slices.IndexFunc(avoided, d.take); i >= 0 {
		return avoided[i]
	}
	return nil
}

// take completes an instance and notes it as dealt, unless it has no wrong version.
func (d *deck) take(v *values) bool {
	if !v.addSlips(d.rand) {
		return false
	}
	d.seen[v.key()] = true
	return true
}
