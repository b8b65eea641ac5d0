package math

import (
	"math/big"
	"slices"

	"github.com/astray-eval/astray/internal/text/number"
)

func (p *problem) HasRightAnswer() bool       { return true }
func (p *problem) Names(text string) []string { return Numbers(text) }

func (p *problem) Rivals(answer string) []string {
	return slices.DeleteFunc(Neighbours(answer), func(rival string) bool {
		v := p.question.Grade(rival)
		return v.Score > 0 || v.Unsure
	})
}

// Numbers returns the numbers in a text, each in one spelling. It passes over
// the word "one", which is mostly a pronoun.
func Numbers(text string) (names []string) {
	for _, n := range number.Find(number.Fold(text)) {
		if name := number.Format(n.Value); !n.Ordinal && (!n.Spelled || name != "1") {
			names = append(names, name)
		}
	}
	return names
}

// Neighbours returns numbers that a slip could make of an answer's: as round as
// it is, and of the same sign. For 1200 they run from 900 to 1500.
func Neighbours(answer string) (near []string) {
	found := number.Find(number.Fold(answer))
	if len(found) == 0 {
		return nil
	}
	n := found[0]
	step := stepOf(n.Value)
	for _, k := range [...]int64{-3, -2, -1, 1, 2, 3} {
		v := new(big.Rat).Mul(step, big.NewRat(k, 1))
		if v.Add(v, n.Value); v.Sign() == 0 || v.Sign() < 0 != (n.Value.Sign() < 0) {
			continue
		}
		if n.Percent {
			near = append(near, number.Format(v)+"%")
		} else {
			near = append(near, number.Format(v))
		}
	}
	return near
}

// stepOf returns the size of a number's last digit that is not a trailing zero,
// or of its second digit if that is smaller.
func stepOf(v *big.Rat) *big.Rat {
	if !v.IsInt() {
		return new(big.Rat).SetFrac(big.NewInt(1), v.Denom())
	}
	digits := new(big.Int).Abs(v.Num()).String()
	step := big.NewRat(1, 1)
	for i := len(digits) - 1; i > 1 && digits[i] == '0'; i-- {
		step.Mul(step, big.NewRat(10, 1))
	}
	return step
}
