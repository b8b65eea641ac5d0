package sofar

import (
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/text/number"
)

// maxOperands is how many numbers are searched. More can be made to give nearly anything.
const maxOperands = 4

// guessesNumber reports whether a hidden shard has a number, and the answer does not
// follow from those that were said. After "25 were on the bus" and "4 got off", 21 is
// right so far, whatever happens at the next stop.
func (r request) guessesNumber(answer string) bool {
	said := operands(r.said())
	switch {
	case len(operands(r.hidden)) == 0 && len(said) > 0:
		return false
	case r.turn().Solved() && r.problem.Record().PlayAll: // every shard counts
		return true
	case r.turn().Solved() && len(said) > 1: // the hidden number may be one that all know, as the days of a week
		return false
	case len(said) > maxOperands:
		return false
	}
	claimed := operands([]string{answer})
	return len(claimed) > 0 && !follows(claimed[0][0], said)
}

// An operand lists what one number may stand for: 20% for 20, 0.2, 0.8 or 1.2.
type operand []float64

func operands(texts []string) (all []operand) {
	for _, text := range texts {
		for _, n := range number.Find(text) {
			x, _ := n.Value.Float64()
			if n.Percent {
				all = append(all, operand{x, x / 100, 1 - x/100, 1 + x/100})
			} else {
				all = append(all, operand{x})
			}
		}
	}
	return all
}

// follows reports whether +, −, × and ÷ make the target from some of the operands, each used once.
func follows(target float64, operands []operand) bool {
	made := make([][]float64, 1<<len(operands)) // by the set of operands that is used, a bit for each
	for i, o := range operands {
		made[1<<i] = o
	}
	for set := range made {
		for left := (set - 1) & set; left > set^left; left = (left - 1) & set {
			for _, a := range made[left] {
				for _, b := range made[set^left] {
					made[set] = append(made[set], a+b, math.Abs(a-b), a*b, a/b, b/a)
				}
			}
		}
		// It may be rounded to cents.
		if slices.ContainsFunc(made[set], func(x float64) bool { return math.Abs(x-math.Abs(target)) <= 0.005 }) {
			return true
		}
	}
	return false
}
