package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A random is a stream of numbers. It uses only PCG's raw output, which the
// algorithm fixes; the methods of [rand.Rand] may differ between releases.
type random struct{ pcg *rand.PCG }

func newRandom(seed string) *random {
	sum := sha256.Sum256([]byte(seed))
	return &random{rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))}
}

// below returns a number from 0 to n-1.
func (r *random) below(n int) int {
	hi, _ := bits.Mul64(r.pcg.Uint64(), uint64(n))
	return int(hi)
}

// between returns a number from lo to hi, both included.
func (r *random) between(lo, hi int) int { return lo + r.below(hi-lo+1) }

func oneOf[T any](r *random, items []T) T { return items[r.below(len(items))] }

func shuffled[T any](r *random, items []T) []T {
	items = slices.Clone(items)
	for i := range items {
		j := r.below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}
