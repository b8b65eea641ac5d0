package suite

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A values is one instance of a template: an option for each of its blanks.
type values struct {
	template *template
	picks    []int
	salt     uint64            // seeds whatever is not a fact, such as test inputs
	derived  map[string]string // computed by solve, for use in patterns
	gold     string
	unsound  bool
	slips    []*values // by shard: this instance with that shard's fact mistaken, or nil
}

func (v *values) option(name string) option {
	i := v.template.index(name)
	if i < 0 {
		panic(fmt.Sprintf("template %s has no blank %q", v.template.name, name))
	}
	return v.template.blanks[i].options[v.picks[i]]
}

// has reports whether the blank exists at the template's level.
func (v *values) has(name string) bool { return v.template.index(name) >= 0 }

// n returns a blank's value as a number.
func (v *values) n(name string) int { return v.option(name).number }

// optional is n, or 0 if the blank does not exist at the template's level.
func (v *values) optional(name string) int { return v.or(name, 0) }

// or is n, or otherwise if the blank does not exist at the template's level.
func (v *values) or(name string, otherwise int) int {
	if !v.has(name) {
		return otherwise
	}
	return v.n(name)
}

// is reports whether the blank exists and has the given value.
func (v *values) is(name, value string) bool { return v.has(name) && v.s(name) == value }

// literal returns a blank that is a number or Python's None.
func (v *values) literal(name string) any {
	if v.is(name, "None") {
		return nil
	}
	return v.n(name)
}

// s returns a blank's value.
func (v *values) s(name string) string { return v.option(name).value }

// set gives patterns a computed value to use.
func (v *values) set(name string, value any) {
	if v.derived == nil {
		v.derived = map[string]string{}
	}
	v.derived[name] = fmt.Sprint(value)
}

// need rejects the instance unless ok.
func (v *values) need(ok bool) { v.unsound = v.unsound || !ok }

// div returns a/b, and rejects the instance unless that is a whole number above 0.
func (v *values) div(a, b int) int {
	if a <= 0 || b <= 0 || a%b != 0 {
		v.need(false)
		return 1
	}
	return a / b
}

// percent returns p percent of n, which must come out whole.
func (v *values) percent(p, n int) int { return v.div(p*n, 100) }

// random returns a stream that does not depend on the facts.
func (v *values) random() *gen.Random { return gen.NewRandom(strconv.FormatUint(v.salt, 10)) }

// key tells instances of one template apart.
func (v *values) key() uint64 {
	h := fnv.New64a()
	fmt.Fprint(h, v.picks, v.gold)
	return h.Sum64()
}

// fill returns a pattern with its blanks filled in.
func (v *values) fill(pattern string) string {
	var b strings.Builder
	for pattern != "" {
		var before, inside string
		before, inside, pattern = nextBlank(pattern)
		b.WriteString(before)
		name, _, _ := strings.Cut(inside, ":")
		if text, ok := v.derived[name]; ok {
			b.WriteString(text)
		} else if name, hidden := strings.CutPrefix(name, "="); hidden {
			b.WriteString(v.option(name).value)
		} else if name != "" {
			b.WriteString(v.option(name).text)
		}
	}
	return b.String()
}

// request returns all the shards as one paragraph.
func (v *values) request() string { return v.fill(strings.Join(v.template.shards, " ")) }

// with returns the instance with one blank changed, or nil if that is not sound.
func (v *values) with(blank, pick int) *values {
	picks := slices.Clone(v.picks)
	picks[blank] = pick
	return v.template.instance(picks, v.salt)
}

// addSlips finds, for each later shard, a mistaken fact that leads to another
// gold answer. It returns false if the user states facts and none has one.
func (v *values) addSlips(r *gen.Random) bool {
	t, tried, found := v.template, false, false
	v.slips = make([]*values, len(t.shards))
	for i, b := range t.blanks[:t.spoken] {
		if b.shard == 0 || v.slips[b.shard] != nil || t.slip != "" && t.slip != b.name {
			continue
		}
		tried = true
		start := r.Below(len(b.options))
		for step := range b.options {
			pick := (start + step) % len(b.options)
			if b.options[pick].text == v.gold {
				continue // it would give the answer away
			}
			if w := v.with(i, pick); w != nil && w.gold != v.gold {
				v.slips[b.shard], found = w, true
				break
			}
		}
	}
	return found || !tried
}

type shard struct {
	ID        int    `json:"shard_id"`
	Text      string `json:"shard"`
	Wrong     string `json:"wrong,omitempty"`
	Assistant string `json:"assistant,omitempty"`
}

func (v *values) shards() []shard {
	shards := make([]shard, len(v.template.shards))
	for i, pattern := range v.template.shards {
		shards[i] = shard{ID: i + 1, Text: v.fill(pattern)}
		if i < len(v.slips) && v.slips[i] != nil {
			shards[i].Wrong = v.slips[i].fill(pattern)
		}
		if i < len(v.template.replies) {
			shards[i].Assistant = v.fill(v.template.replies[i])
		}
	}
	return shards
}
