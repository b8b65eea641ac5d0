package number

import (
	"math/big"
	"strings"
	"testing"
)

var findCases = []struct{ text, want string }{
	{"$120.00 and 46.0", "120 46"},
	{`$1,198.00, 3{,}360, 3,\!360, 3\,360 and 1,234,567`, "1198 3360 3360 3360 1234567"},
	{"1,2,3 and 12,34 and 1234,567", "1 2 3 12 34 1234 567"},
	{`\boxed{40\%}`, "40"},
	{`−7, -7, -$7, $-7, (-\$7), negative seven; it is minus 7`, "-7 -7 -7 -7 -7 -7 -7"},
	{"5-3, 5 - 3, 5 -3, 5–7, (1)-2, COVID-19, ten minus 7", "5 3 5 3 5 3 5 7 1 2 19 10 7"},
	{"- 7 apples", "7"},
	{`1/2, \frac{1}{2}, \dfrac{-3}{4}, \frac12, ½, 1/3`, "0.5 0.5 -0.75 0.5 0.5 1/3"},
	{`2 1/2, 2½, 2\frac{1}{2}, 2 and a half, 2 5/4`, "2.5 2.5 2.5 2.5 2 1.25"},
	{`\frac{6 + 2}{4}, 1/0, 3/4/2021`, "6 2 4 1 0 3 4 2021"},
	{`$2.5 million, 3 Thousand, 2 \text{ billion}, $40k, a 5k run, 2 millionaires`, "2500000 3000 2000000000 40000 5 2"},
	{".5, 1e3, 2.5E-1, 3eggs, it ends.5 more, 007, 010.5", "0.5 1000 0.25 3 5 7 10.5"},
	{`x1, GSM8K, 3x4, USD20, 2\times3, 答案是18`, "3 4 20 2 3 18"},
	{"Forty-two, one hundred and five, two thousand three hundred, a million", "42 105 2300 1000000"},
	{"one two, twenty thirty, someone often, five and six, zero", "1 2 20 30 5 6 0"},
	{"two thirds, one-half, two and a half, three quarters of it", "2/3 0.5 2.5 0.75"},
	{"two and a half million, 2 and a half million, half a million", "2500000 2500000 500000"},
	{"three quarters and two third graders", "3 2"},
	{"12345678901234567890123", "12345678901234567890123"},
	{strings.Repeat("9", maxDigits+1) + " 4", "4"},
}

func TestFind(t *testing.T) {
	for _, c := range findCases {
		var got []string
		for _, n := range Find(c.text) {
			got = append(got, Format(n.Value))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("Find(%.80q) = %s, want %s", c.text, got, c.want)
		}
	}
}

func TestFindPlacesAndMarks(t *testing.T) {
	const text = "On the 2nd, -$5 is ten percent of $2.5 million."
	want := []struct {
		text                      string
		spelled, percent, ordinal bool
	}{{"2", false, false, true}, {"-$5", false, false, false}, {"ten", true, true, false}, {"2.5 million", false, false, false}}
	found := Find(text)
	if len(found) != len(want) {
		t.Fatalf("found %d numbers, want %d", len(found), len(want))
	}
	for i, n := range found {
		if w := want[i]; text[n.Start:n.End] != w.text || n.Spelled != w.spelled || n.Percent != w.percent || n.Ordinal != w.ordinal {
			t.Errorf("found %q as %+v, want %+v", text[n.Start:n.End], n, w)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" $1,198.00 ": "1198", "40%": "40", "-7": "-7", "1/3": "1/3",
		"": "", "18 dollars": "", "1 2": "", "about 3": "",
	} {
		got := ""
		if value, ok := Parse(text); ok {
			got = Format(value)
		}
		if got != want {
			t.Errorf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
}

// FuzzFind checks that numbers come in order, inside the text, and that each
// one's value survives being written and read again.
func FuzzFind(f *testing.F) {
	for _, c := range findCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, n := range Find(text) {
			if n.Start < end || n.End <= n.Start || n.End > len(text) {
				t.Fatalf("span [%d,%d) after offset %d in %d bytes", n.Start, n.End, end, len(text))
			}
			end = n.End
			if written := Format(n.Value); len(written) <= maxDigits {
				if again, ok := Parse(written); !ok || again.Cmp(n.Value) != 0 {
					t.Fatalf("%q is %s, which reads back as %v", text[n.Start:n.End], written, again)
				}
			}
		}
	})
}

// FuzzFindInProse checks that a known amount is found, exactly, whatever surrounds its sentence.
func FuzzFindInProse(f *testing.F) {
	f.Add("So 3 +", int64(-119800), "million")
	f.Fuzz(func(t *testing.T, before string, cents int64, after string) {
		want := big.NewRat(cents, 100)
		lead := before + "\nIt costs "
		for _, n := range Find(lead + want.FloatString(2) + " in all.\n" + after) {
			if n.Start == len(lead) && n.Value.Cmp(want) == 0 {
				return
			}
		}
		t.Fatalf("%s was not found between %q and %q", want.FloatString(2), before, after)
	})
}
