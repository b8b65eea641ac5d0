package actions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// flag returns an optional fact that just holds or does not.
func flag(name, topic string, chat ...string) dialog.Fact {
	return dialog.Optional(name, topic, dialog.Choices("yes"), chat...)
}

// choices is [dialog.Choices] of a list that is joined by |.
func choices(list string) []dialog.Value { return dialog.Choices(strings.Split(list, "|")...) }

// day returns the date of a day of the year in which all requests play; 1 is January 1.
func day(n int) time.Time { return time.Date(2031, time.January, n, 0, 0, 0, 0, time.UTC) }

// date returns a day of the year as a function takes it.
func date(n int) string { return day(n).Format(time.DateOnly) }

// dates returns days from March to October, as people say them.
func dates() (values []dialog.Value) {
	for n := 64; n < 300; n += 11 {
		values = append(values, dialog.Value{Text: day(n).Format("January 2, 2006"), Code: date(n), N: n})
	}
	return values
}

// clock returns minutes since midnight as a function takes them.
func clock(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

// times returns the times of day from lo to hi, which are minutes since midnight, as people say them.
func times(lo, hi, step int) (values []dialog.Value) {
	for n := lo; n <= hi; n += step {
		text := day(1).Add(time.Duration(n) * time.Minute).Format("3:04 pm")
		values = append(values, dialog.Value{Text: text, Code: clock(n), N: n})
	}
	return values
}

// verbatim returns the values said just as a function takes them.
func verbatim(values []dialog.Value) (same []dialog.Value) {
	for _, v := range values {
		v.Text = v.Code
		same = append(same, v)
	}
	return same
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func divideUp(n, by int) int { return (n + by - 1) / by }

// present returns the values that are not zero, as those of absent facts are.
func present[T comparable](values ...T) []T {
	var zero T
	return slices.DeleteFunc(values, func(value T) bool { return value == zero })
}

// An extra is a call that one optional fact asks for.
type extra struct {
	fact, function string
	args           args
}

// asked returns the calls whose facts hold.
func asked(v dialog.Values, extras []extra) (calls []call) {
	for _, e := range extras {
		if v.Has(e.fact) {
			calls = append(calls, call{e.function, e.args})
		}
	}
	return calls
}
