package stats

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Number is a figure that may be unknown: NaN in Go, so that it is neither
// less nor more than anything, and null in JSON.
type Number float64

// Unknown is the unknown Number. Test for it with [Number.Known].
var Unknown = Number(math.NaN())

// Round returns v without the rounding error of its last digits.
func Round(v float64) Number {
	if math.IsInf(v, 0) {
		return Unknown
	}
	if math.Abs(v) < 1e-10 {
		return 0 // never −0
	}
	return Number(math.Round(v*1e10) / 1e10)
}

// Known reports whether n has a value.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) }

// Text returns n with the given number of decimals, or a dash if it is unknown.
func (n Number) Text(decimals int) string {
	if !n.Known() {
		return "–"
	}
	text := strconv.FormatFloat(float64(n), 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// MarshalJSON writes an unknown number as null.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads null as unknown.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Unknown
	return json.Unmarshal(text, (*float64)(n))
}

// An Interval is a figure and its 95% bounds, which are known or unknown together.
type Interval struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

// Exactly returns v with unknown bounds.
func Exactly(v float64) Interval { return Interval{Round(v), Unknown, Unknown} }

// Bounded reports whether the bounds are known.
func (i Interval) Bounded() bool { return i.Low.Known() }

// Margin returns the distance from the figure to its farther bound.
func (i Interval) Margin() Number { return Round(float64(max(i.Value-i.Low, i.High-i.Value))) }

// Text returns the figure with the given number of decimals, and its bounds if
// they are known: "58.7 [52, 66]". Bounds are rounded outwards, and keep a
// decimal where that would hide on which side of zero they are.
func (i Interval) Text(decimals int) string {
	if !i.Bounded() {
		return i.Value.Text(decimals)
	}
	low, high := Number(math.Floor(float64(i.Low))).Text(0), Number(math.Ceil(float64(i.High))).Text(0)
	if 0 < i.Low && i.Low < 1 {
		low = max(0.1, Number(math.Floor(float64(10*i.Low))/10)).Text(1)
	}
	if -1 < i.High && i.High < 0 {
		high = min(-0.1, Number(math.Ceil(float64(10*i.High))/10)).Text(1)
	}
	return fmt.Sprintf("%s [%s, %s]", i.Value.Text(decimals), low, high)
}

func (i Interval) String() string { return i.Text(1) }
