package bleu

import (
	"math"
	"strings"
	"testing"
)

func TestTokenize(t *testing.T) {
	for text, want := range map[string]string{
		"It's 1,000.50, e.g. (a-b)!":     "It's 1,000.50 , e . g . ( a-b ) !",
		"1990-95 .5 5.":                  "1990 - 95 . 5 5 .",
		"a..5":                           "a . .5",
		"co-\nop<skipped> &amp;lt; a-\n": "coop < a-",
		"é,é\u00a0x\x1fy":                "é , é x y",
	} {
		if got := strings.Join(tokenize(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestScore(t *testing.T) {
	const today, early = "the red boat left the north pier today", "the red boat left the north pier early"
	for _, c := range []struct {
		text string
		refs []string
		want float64
	}{
		{today, []string{early}, 0.8409},
		{today, []string{early, today}, 1},
		{today, []string{today, early}, 1},
		{"", []string{today}, 0},
		{"a b c", []string{"a b c"}, 0},
		{"A B C D", []string{"a b c d"}, 0},
		{"a b c d", []string{"a b c d e f g h"}, math.Exp(-1)},
		{"a b c d e", []string{"a b c d e f", "a b c d"}, 1},                // the shorter of two equally close lengths
		{"a a a a", []string{"a x a y", "a z"}, math.Pow(2./4/6/8/8, 0.25)}, // clipped by one reference, then smoothed
	} {
		got := Compare(c.text, c.refs).Score()
		if exact := c.want == 0 || c.want == 1; math.Abs(got-c.want) > 5e-5 || exact && got != c.want {
			t.Errorf("%q against %q: got %v, want %v", c.text, c.refs, got, c.want)
		}
	}
}
