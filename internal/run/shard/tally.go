package shard

import (
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/number"
)

// Words that stand for a number: always, or only in some of their uses.
var (
	numberWords = map[string]string{"twice": "2", "thrice": "3", "half": "0.5", "dozen": "12"}
	looseWords  = map[string]string{
		"single": "1", "once": "1", "double": "2", "doubled": "2", "doubles": "2", "triple": "3", "tripled": "3", "triples": "3",
		"quadruple": "4", "halved": "0.5", "halves": "0.5", "quarter": "0.25", "dozens": "12",
		"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th",
		"sixth": "6th", "seventh": "7th", "eighth": "8th", "ninth": "9th", "tenth": "10th",
	}
	singular = strings.Fields("a an each every per this another")
)

var (
	// "One" is a pronoun in "which one" and in "a red one costs".
	beforePronoun = regexp.MustCompile(`(?i)\b(?:each|every|which|that|this|the|no|any|another) $`)
	afterPronoun  = regexp.MustCompile(`^ \pL*[^s\PL]s\b`)
	counted       = regexp.MustCompile(`^[ -]\pL`)
)

// A tally holds the numbers of a text, each spelled one way.
type tally struct {
	// stated has the distinct things that each number counts, so that "10 candles
	// for $10" needs two mentions to survive, and "10 days … those 10 days" one.
	stated   map[string]map[string]bool
	mentions map[string]int  // how often the text may be taken to say each
	singles  map[string]bool // the things that it has one of, as in "per batch"
}

func newTally(text string) tally {
	t := tally{make(map[string]map[string]bool), make(map[string]int), make(map[string]bool)}
	for _, n := range number.Find(text) {
		t.addNumber(n, text)
	}
	all := words(text)
	for i, w := range all {
		if i > 0 && slices.Contains(singular, all[i-1]) {
			t.singles[stem(w)] = true
		}
		if value := numberWords[w]; value != "" {
			t.state(value, w)
			t.mentions[value]++
		} else if value := looseWords[w]; value != "" {
			t.mentions[value]++
		}
	}
	return t
}

func (t tally) addNumber(n number.Number, text string) {
	before, after := text[max(0, n.Start-10):n.Start], text[n.End:min(len(text), n.End+40)]
	value, hundred := number.Format(n.Value), big.NewRat(100, 1)
	for _, suffix := range []string{"", "st", "nd", "rd", "th"} {
		t.mentions[value+suffix]++
	}
	thing := ""
	if next := words(after); len(next) > 0 && counted.MatchString(after) && !slices.Contains(commonWords, next[0]) {
		thing = stem(next[0])
	}
	if n.Percent || thing == "cent" {
		t.mentions[number.Format(new(big.Rat).Quo(n.Value, hundred))]++
	} else if strings.HasPrefix(value, "0.") {
		t.mentions[number.Format(new(big.Rat).Mul(n.Value, hundred))]++
	}
	switch {
	case n.Ordinal:
		t.state(value+strings.ToLower(after[:2]), "")
	case value == "1" && n.Spelled && (thing == "" || beforePronoun.MatchString(before) || afterPronoun.MatchString(after)):
	case value == "1" && thing == stem("dozen"):
	case strings.HasSuffix(before, "$"):
		t.state(value, "$")
	default:
		t.state(value, thing)
	}
}

func (t tally) state(value, thing string) {
	if t.stated[value] == nil {
		t.stated[value] = make(map[string]bool)
	}
	t.stated[value][thing] = true
}

// drops returns the numbers that the original states and t has too seldom.
func (t tally) drops(original tally) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(original.stated)), func(value string) bool {
		things := original.stated[value]
		switch {
		case value == "1":
			return t.mentions[value] > 0 || share(things, t.singles) == 1
		case things[""]:
			return t.mentions[value] > 0
		}
		return t.mentions[value] >= len(things)
	})
}

// swaps returns two numbers of which each counts in t what only the other counts in
// the original, as "3 pears and 5 plums" does for "5 pears and 3 plums". Or it returns nil.
func (t tally) swaps(original tally) []string {
	takes := func(value, other string) bool {
		for thing := range original.stated[other] {
			if thing != "" && t.stated[value][thing] && !original.stated[value][thing] {
				return true
			}
		}
		return false
	}
	values := slices.Sorted(maps.Keys(original.stated))
	for i, a := range values {
		for _, b := range values[:i] {
			if takes(a, b) && takes(b, a) {
				return []string{b, a}
			}
		}
	}
	return nil
}

// adds returns the numbers that t states and the original has not. Any text may
// be said to have a 1: "a pen" is one pen.
func (t tally) adds(original tally) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.stated)), func(value string) bool { return value == "1" || original.mentions[value] > 0 })
}
