package suite

import (
	"fmt"
	"hash/fnv"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A scaledPart is one task of a suite whose records have a difficulty.
type scaledPart struct {
	suite     string // that names its records, which other suites may borrow
	task      string
	templates func() []gen.Template
	levels    []int // the difficulties that it spans, unless one is asked for
}

var everyLevel = []int{1, 2, 3, 4, 5}

// at returns the parts with other difficulties.
func at(parts []scaledPart, levels ...int) (changed []scaledPart) {
	for _, p := range parts {
		p.levels = levels
		changed = append(changed, p)
	}
	return changed
}

// A scaledSource yields the records of one such task. Templates take turns, and each
// goes through the difficulties from another one, so that any prefix has all of both.
//
// A record depends only on the seed, its template, its difficulty and its number among
// those. So a run of one difficulty, one split or the track shares it with any other.
type scaledSource struct {
	scaledPart
	seed    int64
	all     []gen.Template
	streams map[string]*stream
}

// A stream deals the records of one template at one difficulty.
type stream struct {
	rand *gen.Random
	seen map[uint64]bool
}

// maxRepeats is how many records in a row may be old ones before a template counts as used up.
const maxRepeats = 100

func newScaledSource(p scaledPart, o Options) *scaledSource {
	if o.Difficulty > 0 {
		p.levels = []int{o.Difficulty}
	}
	return &scaledSource{scaledPart: p, seed: o.Seed, all: p.templates(), streams: make(map[string]*stream)}
}

func (s *scaledSource) record(i int, wanted func(group string) bool) (*data.Record, error) {
	place, round := i%len(s.all), i/len(s.all)
	t, difficulty := s.all[place], s.levels[(place+round)%len(s.levels)]
	if !wanted(t.Name) {
		return nil, nil
	}
	prefix := fmt.Sprintf("%s-s%d-%s-d%d", s.suite, s.seed, t.Name, difficulty)
	if s.streams[prefix] == nil {
		s.streams[prefix] = &stream{gen.NewRandom(prefix), make(map[uint64]bool)}
	}
	own := s.streams[prefix]
	for range maxRepeats {
		fields := t.Make(own.rand, difficulty)
		digest := fnv.New64a()
		_, _ = digest.Write(data.Encode(fields["shards"])) // a hash takes all
		if own.seen[digest.Sum64()] {
			continue
		}
		own.seen[digest.Sum64()] = true
		fields["task_id"], fields["task"] = fmt.Sprintf("%s-%d", prefix, len(own.seen)), s.task
		fields["group"], fields["difficulty"] = t.Name, difficulty
		raw, err := marshal(fields)
		if err != nil {
			return nil, fmt.Errorf("suite %s: template %s: %w", s.suite, t.Name, err)
		}
		return data.Parse(raw, data.Position{File: s.suite})
	}
	return nil, fmt.Errorf("suite %s has only %d different %s records; ask for fewer", s.suite, i, s.task)
}

func (s *scaledSource) groups() (names []string) {
	for _, t := range s.all {
		names = append(names, t.Name)
	}
	return names
}
