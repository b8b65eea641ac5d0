package agent

import (
	"fmt"
	"strconv"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

type fact dialog.Fact

// needed returns a fact that every request of its kind has.
func needed(name, topic string, values []dialog.Value, chat ...string) fact {
	return fact{Name: name, Topic: topic, Values: values, Chat: chat}
}

func optional(name, topic string, values []dialog.Value, chat ...string) fact {
	return fact{Name: name, Topic: topic, Values: values, Chat: chat, Optional: true}
}

// wish returns an optional fact that holds or does not.
func wish(name, topic string, chat ...string) fact {
	return optional(name, topic, dialog.Choices("true"), chat...)
}

func (f fact) small(values []dialog.Value) fact { f.Small = values; return f }

func (f fact) overturning() fact { f.Overturns = true; return f }

func (f fact) after(name, followUp string) fact { f.Follows, f.FollowUp = name, followUp; return f }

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
