// Package math holds the word problems of the suite "hard". Each has a structure of its
// own, and an answer that is a positive whole number.
package math

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

func requests() []*dialog.Request {
	return []*dialog.Request{
		waterBill(), hike(), jamBoxes(), brine(), spellingBee(),
		lawn(), flour(), bandShare(), season(), cards(),
	}
}

// Templates returns the problems. No message of a record holds its answer, so an echo earns nothing.
func Templates() []gen.Template {
	templates := dialog.Templates(requests())
	for i, t := range templates {
		templates[i].Make = func(r *gen.Random, difficulty int) gen.Object {
			for {
				if record := t.Make(r, difficulty); !holdsAnswer(record) {
					return record
				}
			}
		}
	}
	return templates
}

func holdsAnswer(record gen.Object) bool {
	texts := []string{record["question"].(string)}
	for _, shard := range record["shards"].([]gen.Object) {
		texts = append(texts, shard["shard"].(string))
	}
	numbers := strings.FieldsFunc(strings.Join(texts, " "), func(r rune) bool { return !unicode.IsDigit(r) })
	return slices.Contains(numbers, record["answer"].(string))
}

// unsound is the result of values that make no fair problem: a division leaves a
// remainder that no rule settles, say, or a stock runs out. So is any result below it.
const unsound = 0

// problem completes a request, whose Full may be wrapped over several lines.
func problem(solve func(dialog.Values) int, q dialog.Request, facts ...dialog.Fact) *dialog.Request {
	q.Facts = facts
	q.Answer = func(v dialog.Values) string {
		if n := solve(v); n > unsound {
			return strconv.Itoa(n)
		}
		return ""
	}
	q.Fields = func(_ *gen.Random, full string, v dialog.Values, _ []dialog.Values) gen.Object {
		return gen.Object{"question": strings.Join(strings.Fields(full), " "), "answer": q.Answer(v)}
	}
	q.SoFar = func(_ *gen.Random, v dialog.Values) gen.Object { return gen.Object{"answer": q.Answer(v)} }
	return &q
}

// needed returns a fact that every problem has, with its values at difficulty 1.
func needed(name, topic string, values, small []dialog.Value, chat ...string) dialog.Fact {
	return dialog.Needed(name, topic, values, chat...).WithSmall(small)
}

// span returns the whole numbers from lo to hi.
func span(lo, hi int) []dialog.Value { return dialog.Numbers(lo, hi, 1) }

// tens returns the multiples of ten from lo to hi.
func tens(lo, hi int) []dialog.Value { return dialog.Numbers(lo, hi, 10) }

// holds returns the one value of a fact that has no figure. Its number is 1.
func holds() []dialog.Value { return dialog.Choices("1") }

// fractions returns parts of a whole. The number of each is its denominator.
func fractions() []dialog.Value { return dialog.Choices("half=2", "a third=3", "a quarter=4") }

// factor returns a fact's number, or 1 if it does not hold.
func factor(v dialog.Values, name string) int { return max(v.N(name), 1) }

func divideUp(n, by int) int { return (n + by - 1) / by }

// divideExactly returns n/by, or [unsound] if that leaves a remainder.
func divideExactly(n, by int) int {
	if n%by != 0 {
		return unsound
	}
	return n / by
}
