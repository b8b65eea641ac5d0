package suite

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func expressionOf(checks ...check) *regexp.Regexp {
	return regexp.MustCompile(allOf(checks)["regex"].(string))
}

func TestAllOf(t *testing.T) {
	trap := expressionOf(word("Oslo"), word("June"), without("wallet"), check{lacksWord, "Write"})
	bill := expressionOf(word("Noor"), amount("34"), literal("a_b.pdf"))
	card := expressionOf(greeting("welcome to", 2, "Oslo", "harbor")...)
	for re, replies := range map[*regexp.Regexp]map[string]bool{
		trap: {
			"In June I move to Oslo.":                      true,
			"You could write:\n\n**OSLO**, in june — yay!": true,
			"Oslo: a wall, a Writer, June, wallet2.":       true,
			"I move to Oslo.":                              false,
			"Osloite in June.":                             false,
			"Oslo, my WALLET, June.":                       false,
			"Wallets! Oslo in June.":                       false,
			"Oslo in June\nwallet":                         false,
			"Write that I move to Oslo in June.":           false,
		},
		bill: {
			"$34.00, Noor.\nSee A_B.pdf": true,
			"Noor 34 a_b.pdf":            true,
			"Noor, $34.50, a_b.pdf":      false,
			"Noor, $34, a_bxpdf":         false,
		},
		card: {
			"Welcome to Oslo and its harbor!":   true,
			"The harbor says: welcome to Oslo!": true,
			"Welcome to the harbor of Oslo!":    true,
			"Welcome to Oslo!":                  false,
			"Oslo: welcome to the harbor!":      false,
		},
	} {
		for reply, want := range replies {
			if got := re.MatchString(reply); got != want {
				t.Errorf("%q: got %v", reply, got)
			}
		}
	}
}

func TestOtherWordMatchesAllButItsWords(t *testing.T) {
	r := newRandom("words")
	spell := func(letters string) string {
		w := make([]byte, r.between(1, 4))
		for i := range w {
			w[i] = oneOf(r, []byte(letters))
		}
		return string(w)
	}
	for range 100 {
		words := []string{spell("abA"), spell("abA"), spell("abA")}
		re := regexp.MustCompile("^(?:" + otherWord(words) + ")$")
		for range 100 {
			w := spell("abcAB")
			listed := slices.ContainsFunc(words, func(x string) bool { return x[0] == w[0] && strings.EqualFold(x, w) })
			if re.MatchString(w) == listed {
				t.Fatalf("%q against %q: matched is %v", w, words, listed)
			}
		}
	}
}

func TestCustomIsAllOrNothing(t *testing.T) {
	eachTemplate(t, 3, func(t *testing.T, s sample) {
		reply := s.perfect(t)
		if v := s.grade(t, "Sure! Here is one that you could write:\n\n"+reply+"\n\nEnjoy!"); v.Score != 1 {
			t.Errorf("%v: with a preamble, %q scores %v: %s", s, reply, v.Score, v.Why)
		}
		words := strings.Fields(reply)
		for i := range words {
			short := strings.Join(slices.Concat(words[:i], words[i+1:]), " ")
			if score := s.grade(t, short).Score; score != 0 && score != 1 {
				t.Errorf("%v: %q scores %v", s, short, score)
			}
		}
	}, "custom")
}
