package database

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

func table(rows, columns int, cell func(r, c int) int) []sqlbox.Row {
	t := make([]sqlbox.Row, rows)
	for r := range t {
		for c := range columns {
			t[r] = append(t[r], int64(cell(r, c)))
		}
	}
	return t
}

func shuffled(rng *rand.Rand, t []sqlbox.Row) []sqlbox.Row {
	rows, columns := rng.Perm(len(t)), rng.Perm(len(t[0]))
	return table(len(t), len(t[0]), func(r, c int) int { return int(t[rows[r]][columns[c]].(int64)) })
}

// bruteForce tries every order of the columns after those chosen.
func bruteForce(want, got []sqlbox.Row, chosen []int) bool {
	if width := len(want[0]); len(chosen) == width {
		return len(without(want, table(len(got), width, func(r, c int) int { return int(got[r][chosen[c]].(int64)) }))) == 0
	}
	for c := range want[0] {
		if !slices.Contains(chosen, c) && bruteForce(want, got, append(chosen, c)) {
			return true
		}
	}
	return false
}

func TestCompareAgreesWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	outcomes := map[bool]int{}
	for range 500 {
		want := table(2+rng.IntN(4), 1+rng.IntN(4), func(int, int) int { return rng.IntN(2) })
		got := shuffled(rng, want)
		c := rng.IntN(len(got[0]))
		got[0][c], got[1][c] = got[1][c], got[0][c] // each column keeps its values
		why, err := compare(want, got, false)
		same := bruteForce(want, got, nil)
		if outcomes[same]++; err != nil || (why == "") != same {
			t.Fatalf("%v against %v: %q, %v", got, want, why, err)
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("the tables were too one-sided: %v", outcomes)
	}
}

func TestCompareWideResults(t *testing.T) {
	const n = 24
	rng := rand.New(rand.NewPCG(3, 4))
	// rings gives every row and column two ones, so that only a search tells them apart.
	rings := func(size int) []sqlbox.Row {
		return table(n, n, func(r, c int) int {
			if c == r || c == r/size*size+(r+1)%size {
				return 1
			}
			return 0
		})
	}
	for name, want := range map[string][]sqlbox.Row{
		"constant": table(n, n, func(int, int) int { return 0 }),
		"twins":    table(n, n, func(r, c int) int { return (r + c) % 2 }),
		"random":   table(n, n, func(int, int) int { return rng.IntN(2) }),
		"ring":     rings(n),
	} {
		got := shuffled(rng, want)
		if why, err := compare(want, got, false); why != "" || err != nil {
			t.Errorf("%s, shuffled: %q, %v", name, why, err)
		}
		got[n-1][n-1] = int64(7)
		if why, err := compare(want, got, false); why == "" || err != nil {
			t.Errorf("%s, changed: %q, %v", name, why, err)
		}
	}
	if why, err := compare(rings(n), rings(n/2), false); why == "" || err != nil {
		t.Errorf("one ring against two: %q, %v", why, err)
	}
	numbers := map[any]int32{}
	if _, err := sameRows(columnsOf(rings(n), numbers), columnsOf(rings(n/2), numbers), 0); !errors.Is(err, errTooAlike) {
		t.Errorf("a search that gives up returns %v", err)
	}
}
