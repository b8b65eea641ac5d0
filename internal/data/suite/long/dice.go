package long

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// dice draw the numbers, names and words of a conversation at one level.
type dice struct {
	*gen.Random
	level
}

func newDice(r *gen.Random, difficulty int) dice { return dice{r, levels[difficulty-1]} }

func (d dice) size() int   { return d.Between(d.least, d.most) }
func (d dice) amount() int { return d.Between(2, d.step) }
func (d dice) one() int    { return d.Below(d.things) }

// two returns two different things.
func (d dice) two() (a, b int) { return d.twoOf(d.things) }

func (d dice) twoOf(n int) (a, b int) {
	a = d.Below(n)
	return a, (a + d.Between(1, n-1)) % n
}

// order returns the numbers below n in random order.
func (d dice) order(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return gen.Shuffled(d.Random, all)
}

// row returns a number from draw for each thing.
func (d dice) row(draw func() int) (r row) {
	for i := range d.things {
		r[i] = draw()
	}
	return r
}

// names returns a word of the pool for each thing.
func (d dice) names(pool string) []string { return d.pick(pool, d.things) }

// pick returns n different words of the pool.
func (d dice) pick(pool string, n int) []string {
	return gen.Shuffled(d.Random, strings.Fields(pool))[:n]
}

// say returns one of the wordings, which "|" separates, filled in.
func (d dice) say(wordings string, args ...any) string {
	return fill(gen.OneOf(d.Random, strings.Split(wordings, "|")), args...)
}

// fill puts the arguments in place of {1}, {2} and so on.
func fill(text string, args ...any) string {
	for i, arg := range args {
		text = strings.ReplaceAll(text, "{"+string(rune('1'+i))+"}", fmt.Sprint(arg))
	}
	return text
}

// each lists a phrase for each thing.
func (d dice) each(phrase func(i int) string) string { return list(d.things, phrase) }

// pairs lists a phrase for each thing, filled in with its name and its number.
func (d dice) pairs(phrase string, names []string, numbers row) string {
	return d.each(func(i int) string { return fill(phrase, names[i], numbers[i]) })
}

// list joins n phrases as "a, b and c".
func list(n int, phrase func(i int) string) string {
	phrases := make([]string, n)
	for i := range phrases {
		phrases[i] = phrase(i)
	}
	if n == 1 {
		return phrases[0]
	}
	return strings.Join(phrases[:n-1], ", ") + " and " + phrases[n-1]
}

// chatty sometimes puts a word or two before a message.
func (d dice) chatty(text string) string {
	return d.say("||||||ok, |oh, |btw, |next thing: |update: |right, |one more: |so, ") + text
}

// mapped returns each name in a phrase.
func mapped(phrase string, names []string) (phrases []string) {
	for _, name := range names {
		phrases = append(phrases, fill(phrase, name))
	}
	return phrases
}

// without returns a copy of a list that lacks an item.
func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(other T) bool { return other == item })
}

// with returns a copy of a list, with an item at its end.
func with[T any](items []T, item T) []T { return append(slices.Clip(items), item) }
