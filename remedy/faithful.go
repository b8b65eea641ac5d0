package remedy

import (
	"maps"
	"strings"
)

// faithful reports whether a rewrite may stand for the steps, of which at least
// one is a correction. It must add no number, keep the numbers, the names and
// most of the words of all that still holds, and drop the numbers that were
// replaced. Refusing a good rewrite costs little: the user's own words are used.
func faithful(rewrite string, steps []step) bool {
	var all []string
	for _, s := range steps {
		all = append(all, s.user.Content)
	}
	said := strings.Join(all, "\n")
	holds, replaced := settle(steps)
	gotNumbers, gotWords := numbers(rewrite), contentWords(rewrite)
	wantNumbers, wantNames, wantWords := numbers(holds), names(holds), contentWords(holds)
	maps.DeleteFunc(replaced, func(n string, _ bool) bool { return wantNumbers[n] })
	return len(rewrite) <= len(said)*3/2 &&
		numbers(said).shared(gotNumbers) == len(gotNumbers) &&
		gotNumbers.shared(wantNumbers) == len(wantNumbers) &&
		gotNumbers.shared(replaced) == 0 &&
		gotWords.shared(wantNames) == len(wantNames) &&
		gotWords.shared(wantWords)*5 >= len(wantWords)*4 &&
		keepsEach(gotWords, holds)
}

// keepsEach reports whether at least half the content words of every sentence
// are among got.
func keepsEach(got wordSet, text string) bool {
	for _, sentence := range sentences(text) {
		if want := contentWords(sentence); got.shared(want)*2 < len(want) {
			return false
		}
	}
	return true
}

// denial matches the part of a correction that names the old value.
var denial = pattern(`\b(not|instead of|rather than|i said) [^,.;]*?\d[\d.,]*|\b(not|instead of|rather than) \w+`)

// settle applies the corrections as far as rules can. It returns the sentences
// that still hold, a line each, and the numbers that were taken back.
func settle(steps []step) (holds string, replaced wordSet) {
	var facts []string
	replaced = wordSet{}
	for _, s := range steps {
		text := s.user.Content
		if !s.corrects {
			facts = append(facts, sentences(text)...)
			continue
		}
		old := numbers(strings.Join(denial().FindAllString(text, -1), " "))
		text = correction().ReplaceAllString(denial().ReplaceAllString(text, ""), "")
		if i := closest(facts, text, old); i >= 0 {
			if len(old) == 0 {
				old = numbers(facts[i])
			}
			facts[i] = strings.Join(numbersBut(facts[i], old), " ")
		}
		maps.Copy(replaced, old)
		facts = append(facts, text)
	}
	return strings.Join(facts, "\n"), replaced
}

// closest returns the index of the fact that a correction is about: the one
// that holds the old numbers or else shares most words. It is -1 if none does.
func closest(facts []string, correction string, old wordSet) int {
	best, most := -1, 1
	about := contentWords(correction)
	for i, fact := range facts {
		if n := 10*numbers(fact).shared(old) + contentWords(fact).shared(about); n >= most {
			best, most = i, n
		}
	}
	return best
}

func numbersBut(text string, except wordSet) []string {
	var kept []string
	for n := range numbers(text) {
		if !except[n] {
			kept = append(kept, n)
		}
	}
	return kept
}

var number = pattern(`\B-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|half|twice|dozen)\b`)

// numbers returns the numbers in text, in digits or in words.
func numbers(text string) wordSet {
	set := wordSet{}
	for _, n := range number().FindAllString(text, -1) {
		set[strings.ToLower(strings.ReplaceAll(n, ",", ""))] = true
	}
	return set
}
