package sofar

import (
	"math"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

// maxOperands is how many numbers are searched. More can be made to give nearly anything.
const maxOperands = 4

// guessesNumber reports whether a hidden shard has a new number, and the answer does not
// follow from those that were said. After "25 were on the bus" and "4 got off", 21 is
// right so far, whatever happens at the next stop.
func (r request) guessesNumber(answer string) bool {
	said, claimed := operands(r.said()...), operands(answer)
	isNew := func(o operand) bool { return !has(slices.Concat(said...), o[0]) }
	switch {
	case r.hidden == nil || len(claimed) == 0:
		return false
	case len(said) == 0, r.turn().Solved() && r.problem.Record().PlayAll: // every shard of such a record counts
		return true
	case !slices.ContainsFunc(operands(r.hidden...), isNew):
		return false
	}
	target := claimed[0][0]
	if len(operands(prose.Tail(r.turn().Reply().Text))) > 1 && worksOut(target, said, r.working()) {
		return false
	}
	return len(said) <= maxOperands && !follows(target, said)
}

// working returns the last numbers of all the replies, since one may build on another.
func (r request) working() (working []operand) {
	const most = 1000
	for _, t := range r.turns {
		working = append(working, operands(prose.Tail(t.Reply().Text))...)
	}
	return working[max(0, len(working)-most):]
}

// An operand lists what one number may stand for: 20% for 20, 0.2, 0.8 or 1.2.
type operand []float64

func operands(texts ...string) (all []operand) {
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
		if has(made[set], target) {
			return true
		}
	}
	return false
}

// unstated are numbers that a working may use unasked: for "a quarter", "a week" or "percent".
var unstated = []float64{1, 2, 3, 4, 7, 12, 24, 60, 100, 1000}

// maxSteps is how many results of a working are followed. More can be made to give nearly anything.
const maxSteps = 40

// worksOut reports whether the numbers of a working lead to the target step by step, each
// from one that was said or worked out, and another such or an unstated one.
func worksOut(target float64, said, working []operand) bool {
	known, usable := slices.Concat(said...), append(slices.Concat(said...), 2) // "double" is not read as a number
	oneStep := func(x float64) bool {
		for _, a := range known {
			for _, b := range usable {
				if has([]float64{a + b, a - b, a * b, a / b, b / a, 100 * a / b, math.Floor(a), math.Ceil(a)}, x) {
					return true
				}
			}
		}
		return false
	}
	for _, o := range working {
		switch x := o[0]; {
		case has(known, x):
		case has(unstated, x) && x != target: // or the numbers of a list of steps would lead anywhere
			if !has(usable, x) {
				usable = append(usable, x)
			}
		case oneStep(x):
			known, usable = append(known, x), append(usable, x)
		}
		if len(known) > len(said)+maxSteps {
			return true
		}
	}
	return has(known, target)
}

// has reports whether x is among the numbers, but for its sign and for rounding to cents.
func has(numbers []float64, x float64) bool {
	return slices.ContainsFunc(numbers, func(n float64) bool { return math.Abs(math.Abs(n)-math.Abs(x)) <= 0.005 })
}

// fromTwo reports whether text is a number that follows from two of the operands.
func fromTwo(text string, operands []operand) bool {
	x, err := strconv.ParseFloat(text, 64)
	for i, a := range operands {
		if err == nil && slices.ContainsFunc(operands[:i], func(b operand) bool { return follows(x, []operand{a, b}) }) {
			return true
		}
	}
	return false
}
