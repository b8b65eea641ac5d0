package report

import (
	"fmt"
	"slices"
)

// minCurve is the fewest checked turns that make a curve.
const minCurve = 3

// HasCurve reports whether the cell's turns ask alike, so that their rates can be
// read as one score that changes. A script's turns each check something else.
func (c *Cell) HasCurve() bool { return !c.setting().Scripts && len(c.Turns) >= minCurve }

// findHalving sets the turn at which the score has halved, if it has.
//
// Each turn's rate is divided by what the same instructions scored on their first
// checked turn, since those that run longest may be harder from the start. The shares
// are then fitted by a curve that never rises, so that one bad turn is no halving.
func (c *Cell) findHalving() {
	if !c.HasCurve() {
		return
	}
	// A block is neighbouring turns that the fit gives one share.
	type block struct {
		turn       int // its first
		now, start float64
	}
	var fit []block
	for _, rate := range c.Turns {
		b := block{turn: rate.Turn}
		for _, s := range c.Scores {
			if rate.Turn <= len(s.turns) && s.turns[rate.Turn-1].checked > 0 {
				first := slices.IndexFunc(s.turns, func(t turnCount) bool { return t.checked > 0 })
				b.now, b.start = b.now+s.turns[rate.Turn-1].share(), b.start+s.turns[first].share()
			}
		}
		if b.start == 0 {
			continue
		}
		for n := len(fit); n > 0 && fit[n-1].now/fit[n-1].start < b.now/b.start; n-- {
			b, fit = block{fit[n-1].turn, fit[n-1].now + b.now, fit[n-1].start + b.start}, fit[:n-1]
		}
		fit = append(fit, b)
	}
	if i := slices.IndexFunc(fit, func(b block) bool { return b.now <= b.start/2 }); i >= 0 && c.startsHighEnough() {
		c.HalvedAt = &fit[i].turn
	}
}

func (t turnCount) share() float64 { return float64(t.passed) / float64(t.checked) }

func (c *Cell) startsHighEnough() bool { return c.Turns[0].Performance.Value >= lowScore }

// HalvingInWords says when the score by turn has halved, or returns "" if it has no curve.
func (c *Cell) HalvingInWords() string {
	switch {
	case !c.HasCurve():
		return ""
	case !c.startsHighEnough():
		return fmt.Sprintf("In %s, the score by turn starts too low to tell when it halves.", c.Label)
	case c.HalvedAt == nil:
		return fmt.Sprintf("In %s, the score by turn has not halved by turn %d.", c.Label, c.Turns[len(c.Turns)-1].Turn)
	}
	return fmt.Sprintf("In %s, the score by turn has halved at turn %d.", c.Label, *c.HalvedAt)
}
