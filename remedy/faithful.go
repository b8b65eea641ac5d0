package remedy

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// faithful reports whether a rewrite may stand for the steps. It must add no
// number, keep the numbers, the names and most of the words of all that still
// holds, and drop what was taken back. Refusing a good rewrite costs little:
// the user's own words are used.
func faithful(rewrite string, steps []step) bool {
	size := 0
	for _, s := range steps {
		size += len(s.user.Content)
	}
	s := settle(steps)
	holds := strings.Join(s.facts, "\n")
	got, want, wantNames := contentWords(rewrite), contentWords(holds), names(holds)
	maps.DeleteFunc(s.withdrawn, func(w string, _ bool) bool { return want[w] })
	return len(rewrite) <= size*3/2 &&
		maps.Equal(numbers(rewrite), numbers(holds)) &&
		got.shared(wantNames) == len(wantNames) &&
		got.shared(s.withdrawn) == 0 &&
		got.shared(want)*5 >= len(want)*4 &&
		!slices.ContainsFunc(s.facts, func(fact string) bool {
			words := contentWords(fact)
			return got.shared(words)*2 < len(words)
		})
}

// A settlement is what rules make of a request's corrections. It is a yardstick
// for a rewrite, and no model sees it.
type settlement struct {
	facts     []string // the sentences that still hold, less any number replaced
	withdrawn wordSet  // the content words of those that do not
	certain   bool     // every correction was matched with a fact
}

func settle(steps []step) settlement {
	s := settlement{withdrawn: wordSet{}, certain: true}
	for _, step := range steps {
		if !step.corrects {
			s.facts = append(s.facts, sentences(step.user.Content)...)
		} else if !s.correct(step.said.gist) {
			s.certain = false
		}
	}
	return s
}

var (
	// denial matches the part of a correction that names the old value.
	denial     = pattern(`\b(not|instead of|rather than|i said) [^,.;]*?\d[\d.,]*|\b(not|instead of|rather than) \w+`)
	withdrawal = pattern(`\b(forget|ignore|disregard|scratch|never ?mind)\b( about| what i said)*`)
)

// correct applies a correction, and reports whether it could tell how.
func (s *settlement) correct(text string) bool {
	old := numbers(strings.Join(denial().FindAllString(text, -1), " "))
	withdraws := withdrawal().MatchString(text)
	for _, wording := range []*regexp.Regexp{denial(), withdrawal(), correction()} {
		text = wording.ReplaceAllString(text, "")
	}
	i := s.closest(contentWords(text), old)
	if i < 0 {
		return false
	}
	if len(old) == 0 {
		old = numbers(s.facts[i])
	}
	switch fresh := numbers(text); {
	case withdraws && len(fresh) == 0 && i > 0 && !strings.HasSuffix(s.facts[i], "?"): // never the request itself
		maps.Copy(s.withdrawn, contentWords(s.facts[i]))
		s.facts = slices.Delete(s.facts, i, i+1)
	case len(fresh) > 0 && len(fresh) == len(old):
		s.facts[i] = number().ReplaceAllStringFunc(s.facts[i], func(n string) string {
			if old.shared(numbers(n)) > 0 {
				return ""
			}
			return n
		})
		s.facts = append(s.facts, text)
	default:
		return false
	}
	return true
}

// closest returns the index of the fact that a correction is about, or -1: the
// one that holds the old numbers, if it names any, or else most of its words.
func (s *settlement) closest(about, old wordSet) int {
	best, most := -1, 0
	for i, fact := range s.facts {
		n := contentWords(fact).shared(about)
		fits := n > 0 && n*3 >= len(about)*2
		if len(old) > 0 {
			fits = numbers(fact).shared(old) == len(old)
		}
		if fits && n >= most {
			best, most = i, n
		}
	}
	return best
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
