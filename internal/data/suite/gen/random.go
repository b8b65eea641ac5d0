package gen

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A Random is a stream of numbers. It uses only PCG's raw output, which the
// algorithm fixes; the methods of [rand.Rand] may differ between releases.
type Random struct{ *rand.PCG }

// NewRandom returns the stream that a seed names.
func NewRandom(seed string) *Random {
	sum := sha256.Sum256([]byte(seed))
	return &Random{rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))}
}

// Below returns a number from 0 to n-1.
func (r *Random) Below(n int) int {
	hi, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(hi)
}

// Between returns a number from lo to hi, both included.
func (r *Random) Between(lo, hi int) int { return lo + r.Below(hi-lo+1) }

// OneOf returns one of the items.
func OneOf[T any](r *Random, items []T) T { return items[r.Below(len(items))] }

// Shuffled returns a copy of the items in random order.
func Shuffled[T any](r *Random, items []T) []T {
	items = slices.Clone(items)
	for i := range items {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}

// List returns from lo to hi items.
func List[T any](r *Random, lo, hi int, item func() T) []T {
	items := make([]T, r.Between(lo, hi))
	for i := range items {
		items[i] = item()
	}
	return items
}

// Text returns from lo to hi characters of an ASCII alphabet.
func Text(r *Random, lo, hi int, alphabet string) string {
	return string(List(r, lo, hi, func() byte { return alphabet[r.Below(len(alphabet))] }))
}
