// Package bleu scores one text against references as sacreBLEU's corpus BLEU
// does by default: tokenizer 13a, case kept, 4-grams, exp smoothing and the
// closest reference length.
package bleu

import (
	"fmt"
	"math"
)

const order = 4

// A Result holds the counts that a score comes from.
type Result struct {
	Matched, Total [order]int // n-grams of the text, by n-1
	Length         int        // of the text, in tokens
	RefLength      int        // of the reference closest in length, the shorter of two
}

// Compare counts the n-grams that text shares with the references.
func Compare(text string, references []string) Result {
	tokens := tokenize(text)
	r := Result{Length: len(tokens)}
	index := newIndex(tokens)
	allowed := make([]int, len(index.grams)) // the most that any one reference holds
	for i, reference := range references {
		ref := tokenize(reference)
		gap, best := abs(len(ref)-r.Length), abs(r.RefLength-r.Length)
		if i == 0 || gap < best || gap == best && len(ref) < r.RefLength {
			r.RefLength = len(ref)
		}
		for id, n := range index.count(ref) {
			allowed[id] = max(allowed[id], n)
		}
	}
	for id, g := range index.grams {
		r.Total[g.size-1] += g.count
		r.Matched[g.size-1] += min(g.count, allowed[id])
	}
	return r
}

// Score returns BLEU, from 0 to 1. It is 0 for a text of fewer than 4 tokens.
func (r Result) Score() float64 {
	if r.Matched[0] == 0 || r.Total[order-1] == 0 {
		return 0
	}
	logs, smoothed := 0.0, 1.0
	for n := range order {
		matched := float64(r.Matched[n])
		if matched == 0 {
			smoothed /= 2
			matched = smoothed
		}
		logs += math.Log(matched / float64(r.Total[n]))
	}
	brevity := min(0, 1-float64(r.RefLength)/float64(r.Length))
	return math.Exp(brevity + logs/order)
}

// String gives the score with its reasons.
func (r Result) String() string {
	return fmt.Sprintf("BLEU %.1f: 1- to 4-grams matched %d/%d, %d/%d, %d/%d, %d/%d; %d tokens against the reference's %d",
		100*r.Score(), r.Matched[0], r.Total[0], r.Matched[1], r.Total[1], r.Matched[2], r.Total[2], r.Matched[3], r.Total[3],
		r.Length, r.RefLength)
}

func abs(n int) int { return max(n, -n) }

// An index numbers a text's n-grams. A longer one is keyed by the numbers of
// its prefix and its last word, so each word is hashed once.
type index struct {
	words  map[string]int32
	longer map[[2]int32]int32
	grams  []gram
}

type gram struct{ size, count int }

func newIndex(tokens []string) *index {
	x := &index{
		words:  make(map[string]int32, len(tokens)),
		longer: make(map[[2]int32]int32, (order-1)*len(tokens)),
		grams:  make([]gram, 0, order*len(tokens)),
	}
	words := make([]int32, len(tokens))
	for i, token := range tokens {
		words[i] = add(x, x.words, token, 1)
	}
	for i, id := range words {
		for n := 1; n < order && i+n < len(words); n++ {
			id = add(x, x.longer, [2]int32{id, words[i+n]}, n+1)
		}
	}
	return x
}

// add counts one occurrence of an n-gram and returns its number.
func add[K comparable](x *index, ids map[K]int32, key K, size int) int32 {
	id, ok := ids[key]
	if !ok {
		id = int32(len(x.grams))
		ids[key] = id
		x.grams = append(x.grams, gram{size: size})
	}
	x.grams[id].count++
	return id
}

// count returns how often each indexed n-gram occurs in another text.
func (x *index) count(tokens []string) []int {
	const unknown = -1
	words := make([]int32, len(tokens))
	for i, token := range tokens {
		id, ok := x.words[token]
		if !ok {
			id = unknown
		}
		words[i] = id
	}
	counts := make([]int, len(x.grams))
	for i, id := range words {
		for n, ok := 1, id != unknown; ok; n++ {
			counts[id]++
			if n == order || i+n == len(words) {
				break
			}
			id, ok = x.longer[[2]int32{id, words[i+n]}]
		}
	}
	return counts
}
