package math

import (
	"math/big"
	"strings"
)

// A measure is a unit that people mix with others of its dimension, as in
// "3 hours and 47 minutes".
type measure struct {
	dimension string
	size      int64 // in the dimension's smallest unit
}

var measures = map[string]measure{
	"second": {"time", 1}, "sec": {"time", 1}, "minute": {"time", 60}, "min": {"time", 60},
	"hour": {"time", 3600}, "hr": {"time", 3600}, "h": {"time", 3600}, "day": {"time", 86400}, "week": {"time", 604800},
	"month": {"calendar", 1}, "year": {"calendar", 12},
	"inch": {"length", 1}, "inche": {"length", 1}, "foot": {"length", 12}, "feet": {"length", 12}, "ft": {"length", 12},
	"ounce": {"weight", 1}, "oz": {"weight", 1}, "pound": {"weight", 16}, "lb": {"weight", 16},
	"cent": {"money", 1}, "dollar": {"money", 100},
}

func measureOf(word string) measure { return measures[strings.TrimSuffix(word, "s")] }

// multipliers follow a number, in the case in which they are written. A reply has
// then given two values: "3 dozen" answers both "how many eggs" and "how many dozen".
var multipliers = map[string]int64{
	"dozen": 12, "dozens": 12, "k": 1e3, "K": 1e3, "M": 1e6, "bn": 1e9,
	"lakh": 1e5, "lakhs": 1e5, "crore": 1e7, "crores": 1e7,
}

// A quantity is a number with the unit that follows it.
type quantity struct {
	value   *big.Rat // in the smallest of its units
	measure measure  // that unit, if it is one
	largest int64    // the size of its largest unit
	times   int64    // the multiplier that follows it, or 0
	end     int      // the index of its last numeral
}

// readQuantity reads the numeral at i, and any in smaller units that continue it.
func readQuantity(ts tokens, i int) quantity {
	m := measureOf(ts.at(i + 1).text)
	q := quantity{value: ts[i].num.Value, measure: m, largest: m.size, end: i}
	for q.measure.size > 0 {
		next := q.end + 2
		if ts.at(next).kind == pause {
			next++
		}
		if ts.at(next).text == "and" {
			next++
		}
		m := measureOf(ts.at(next + 1).text)
		if ts.at(next).kind != numeral || m.dimension != q.measure.dimension || m.size >= q.measure.size {
			break
		}
		ratio, rest := big.NewRat(q.measure.size/m.size, 1), ts[next].num.Value
		if rest.Cmp(ratio) >= 0 { // "2 hours, 120 minutes" says one thing twice
			break
		}
		q.value, q.measure, q.end = ratio.Add(ratio.Mul(ratio, q.value), rest), m, next
	}
	return q
}

// in returns q in the unit of the given size.
func (q quantity) in(size int64) *big.Rat {
	r := big.NewRat(q.measure.size, size)
	return r.Mul(r, q.value)
}

// is reports whether q is want, in its smallest or its largest unit, or multiplied out.
func (q quantity) is(want *big.Rat) bool {
	return same(q.value, want) ||
		q.largest > q.measure.size && same(q.in(q.largest), want) ||
		q.times > 0 && same(new(big.Rat).Mul(q.value, big.NewRat(q.times, 1)), want)
}

// converts reports whether q and r are one amount in different units. A
// decimal may have been rounded, as 227 minutes are to 3.78 hours.
func (q quantity) converts(r quantity) bool {
	if q.measure.dimension != r.measure.dimension || q.largest == r.largest {
		return false
	}
	if q.value.IsInt() && r.value.IsInt() {
		return same(q.in(r.measure.size), r.value)
	}
	ratio := approximate(q.in(r.measure.size)) / approximate(r.value)
	return 0.98 < ratio && ratio < 1.02
}

// same is Cmp without its allocations.
func same(a, b *big.Rat) bool {
	if a.IsInt() || b.IsInt() {
		return a.IsInt() == b.IsInt() && a.Num().Cmp(b.Num()) == 0
	}
	return a.Cmp(b) == 0
}
