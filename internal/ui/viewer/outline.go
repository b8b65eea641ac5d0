package viewer

import (
	"slices"
	"strconv"
)

// minOutline is the fewest turns for which a conversation has an outline.
const minOutline = 6

// Outline returns a box for each turn, or nil for a short conversation.
func (t *thread) Outline() (boxes []box) {
	if len(t.Turns) < minOutline {
		return nil
	}
	for _, one := range t.Turns {
		b := box{Outcome: one.Outcome(), Title: "Turn " + strconv.Itoa(one.Number), Href: anchor(t.ID, one.Number)}
		if b.Outcome != "" {
			b.Title += ": " + b.Outcome
		}
		boxes = append(boxes, b)
	}
	return boxes
}

// Shortfalls counts the turns that have failed, wholly or in part.
func (t *thread) Shortfalls() (n int) {
	for _, one := range t.Turns {
		if outcome := one.Outcome(); outcome == failed || outcome == partial {
			n++
		}
	}
	return n
}

// Outcome returns the worst verdict on the turn, or "" if it has none.
func (t turn) Outcome() string {
	switch {
	case t.Flagged || slices.ContainsFunc(t.Checks, func(v verdict) bool { return !v.Passed }):
		return failed
	case t.Attempt != nil:
		return t.Attempt.Box.Outcome
	case len(t.Checks) > 0:
		return passed
	}
	return ""
}
