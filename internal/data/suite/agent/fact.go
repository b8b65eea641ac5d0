package agent

import (
	"fmt"
	"strconv"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// wish returns an optional fact that holds or does not.
func wish(name, topic string, chat ...string) dialog.Fact {
	return dialog.Optional(name, topic, dialog.Choices("true"), chat...)
}

// days returns days of May.
func days(numbers ...int) (values []dialog.Value) {
	for _, n := range numbers {
		values = append(values, dialog.Value{Text: fmt.Sprint("May ", n), Code: strconv.Itoa(n), N: n})
	}
	return values
}

// hours returns times of day, whose numbers are minutes.
func hours(numbers ...int) (values []dialog.Value) {
	for _, n := range numbers {
		values = append(values, dialog.Value{Text: fmt.Sprintf("%02d:00", n), Code: strconv.Itoa(n * hour), N: n * hour})
	}
	return values
}

// atMost reports whether n is within the limit that a fact sets, if that holds.
func atMost[N ~int](n N, v dialog.Values, name string) bool {
	return !v.Has(name) || int(n) <= v.N(name)
}
