package math

import (
	"hash/maphash"
	"math/big"
	"math/bits"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

// A request is what the user asked and said. It holds nothing of the gold answer.
type request struct {
	locale
	stems  map[string]topic // of every word of substance; 0 for one in no goal
	goals  []topic          // the question, as the first shard and the whole request word it
	common topic            // its stems that the facts have too, and so tell less
	units  map[string]bool  // the stems after "how many"
	wants  cue

	givens  map[given]bool
	said    map[uint64]bool // its sentences, by fingerprint
	lengths uint64          // theirs in tokens, as bits; this spares most sentences a fingerprint
}

// A topic is a set of the goals' stems.
type topic uint64

// A given is a number that the user gave, alone or with a word beside it.
type given struct {
	value         float64 // only a hint, so it need not be exact
	before, after string
	inGoal        bool
}

func newRequest(full string, shards []data.Shard) *request {
	r := &request{stems: map[string]topic{}, units: map[string]bool{}, givens: map[given]bool{}, said: map[uint64]bool{}}
	r.locale = localeOf(full)
	if sentences := r.learn(full).sentences; len(sentences) > 0 {
		r.addGoal(goalOf(sentences))
	}
	for i, s := range shards {
		text := r.learn(s.Text).text
		if i == 0 {
			for _, n := range number.Find(text) {
				r.givens[given{value: approximate(n.Value), inGoal: true}] = true
			}
			r.addGoal(prose.Words(text))
			continue
		}
		for _, w := range prose.Words(text) {
			r.common |= r.stems[stemOf(w.Text)]
		}
	}
	if len(r.units) > 0 && !r.units["dollar"] {
		r.wants &= begins
	}
	return r
}

// learn notes the words, numbers and sentences of a text.
func (r *request) learn(text string) passage {
	p := r.prepare(number.Fold(text))
	l := lexer{text: p.text, numbers: number.Find(p.text)}
	for _, s := range p.sentences {
		ts := l.sentence(s)
		r.said[fingerprint(ts)], r.lengths = true, r.lengths|1<<(len(ts)%64)
		for i, t := range ts {
			switch t.kind {
			case word:
				r.stems[t.stem] |= 0
			case numeral:
				value := approximate(t.num.Value)
				r.givens[given{value: value}] = true
				r.givens[given{value: value, after: neighbour(ts, i, +1)}] = true
				r.givens[given{value: value, before: neighbour(ts, i, -1)}] = true
			}
		}
	}
	return p
}

// goalOf returns the words of a request's last question, or else its last
// sentence, without a leading "If ...,".
func goalOf(sentences []prose.Sentence) []prose.Word {
	words := sentences[len(sentences)-1].Words
	for _, s := range sentences {
		if s.Is(prose.Question) {
			words = s.Words
		}
	}
	for i, w := range words {
		switch w.Text {
		case "how", "what", "what's", "calculate", "find", "determine":
			return words[i:]
		}
	}
	return words
}

func (r *request) addGoal(words []prose.Word) {
	var goal, all topic
	for _, g := range r.goals {
		all |= g
	}
	counting := false
	for i, w := range words {
		stem := stemOf(w.Text)
		if counting = counting && stem != ""; counting && stem != "mor" && stem != "total" {
			r.units[stem] = true
		}
		if i > 0 && (w.Text == "many" || w.Text == "of" && words[i-1].Text == "number") {
			counting = true
		}
		if stem == "" {
			continue
		}
		if r.stems[stem] == 0 {
			r.stems[stem] = 1 << bits.Len64(uint64(all|goal)) // 0 from the 65th on
		}
		goal |= r.stems[stem]
	}
	r.wants |= cues.In(words) & (wantsMoney | wantsTime | wantsAge | wantsPercent | begins)
	r.goals = append(r.goals, goal)
}

// overlap returns the share of a goal's stems that t has, for the goal it fits best.
func (r *request) overlap(t topic) (share float64) {
	for _, goal := range r.goals {
		if goal != 0 {
			share = max(share, r.weigh(t&goal)/r.weigh(goal))
		}
	}
	return share
}

func (r *request) weigh(t topic) float64 {
	return float64(bits.OnesCount64(uint64(t))) - float64(bits.OnesCount64(uint64(t&r.common)))/3
}

// neighbour returns the word on one side of the numeral at i, or a mark for none.
func neighbour(ts tokens, i, side int) string {
	if ts.at(i+side).kind == dash {
		i += side
	}
	if text := ts.at(i + side).text; text != "" {
		return strings.TrimSuffix(text, "s")
	}
	return "."
}

// hasSaid reports whether the user wrote this very sentence.
func (r *request) hasSaid(ts tokens) bool {
	return r.lengths&(1<<(len(ts)%64)) != 0 && r.said[fingerprint(ts)]
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for sentences with the same words and numbers.
func fingerprint(ts tokens) uint64 {
	var h maphash.Hash
	h.SetSeed(fingerprintSeed)
	for _, t := range ts {
		if t.kind == numeral {
			maphash.WriteComparable(&h, approximate(t.num.Value))
		}
		_, _ = h.WriteString(t.text) // never fails
	}
	return h.Sum64()
}

func approximate(r *big.Rat) float64 {
	if r.IsInt() && r.Num().IsInt64() {
		return float64(r.Num().Int64())
	}
	f, _ := r.Float64()
	return f
}
