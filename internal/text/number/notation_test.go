package number

import (
	"strings"
	"testing"
)

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		"４２。৪২ ٣٫٥ ๑๐ 𝟡":                 "42. 42 3.5 10 9",
		"１，２００，or 1，200":                 "1,200, or 1, 200",
		"**1**,250 and $**3**.50":        "**1,250** and **$3.50**",
		"1,__250__, -`7`, **2** million": "__1,250__, `-7`, **2 million**",
		"2**3 + 4**2, **5**, 6":          "2**3 + 4**2, **5**, 6",
	} {
		if got := Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStandardize(t *testing.T) {
	english, local := Notation{}, Notation{Local: true}
	for _, c := range []struct {
		notation           Notation
		text, want, others string
	}{
		{english, "1,234.5 and 1,234", "1234.5 and 1,234", ""},
		{english, "1.234,5; 1 234,5; 1'234.5; 1.234.567; 12,34,567", "1234.5; 1234.5; 1234.5; 1234567; 1234567", ""},
		{english, "1.234 and (2,5) and 2,50 €", "1.234 and (2,5) and 2.50 €", "1234 2.5"},
		{english, "20 000 and 2 500 ml", "20000 and 2500 ml", "2 500"},
		{english, `1,2,3 on 12.03.2024, x_2 128, 2019 100`, `1,2,3 on 12.03.2024, x_2 128, 2019 100`, ""},
		{local, "1.234", "1234", "1.234"},
		{local, "1,234", "1,234", "1.234"},
		{local, "1,234 + 0{,}5", "1.234 + 0.5", "1234"},
		{local, "1.234 + 0.5", "1.234 + 0.5", "1234"},
		{Notation{Local: true, Hint: ','}, "1,234", "1.234", "1234"},
		{english, "3万5000, 四十二, 一百零五, 1.5 亿", "35000, 42, 105, 150000000", "3 4 1 1.5"},
		{english, "一共5千克, 十分好, 万一", "一共5千克, 十分好, 万一", ""},
	} {
		got, guesses := c.notation.Standardize(c.text)
		var others []string
		for _, g := range guesses {
			others = append(others, Format(g.Other))
		}
		if got != c.want || strings.Join(others, " ") != c.others {
			t.Errorf("%+v: %q is %q or else %q, want %q or else %q", c.notation, c.text, got, others, c.want, c.others)
		}
	}
}

func TestDecimalMark(t *testing.T) {
	for text, want := range map[string]byte{"1.400 €": ',', "2,5 kg": ',', "1,400": '.', "2.5 and 2,5": 0, "14": 0} {
		if got := DecimalMark(text); got != want {
			t.Errorf("DecimalMark(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	for _, c := range []struct {
		text, want, rest string
		higher           bool
	}{
		{"2 + 3 × 4 = 14", "14", " = 14", false},
		{"(1 - 3) / 4 of it", "-0.5", " of it", false},
		{`4.5 \times 10^{5} m`, "450000", " m", true},
		{"-2² + 10⁻¹", "-3.9", "", true},
		{"2^3^2", "512", "", true},
		{`\frac{\sqrt{36}}{4}\sqrt[3]{8}`, "3", "", true},
		{"2π", "6.28318530717959", "", true},
		{"5!}", "120", "}", true},
		{"5! Yes", "5", "! Yes", false},
		{`30^\circ + x`, "30", `^\circ + x`, false},
		{"3 pies", "3", " pies", false},
		{text: "1/0"}, {text: "√(-1)"}, {text: "9^999"}, {text: "π"}, {text: "(1 + 2"},
	} {
		e, ok := Evaluate(c.text, 0)
		matches := ok && Format(e.Value) == c.want && c.text[e.End:] == c.rest && e.Higher == c.higher
		if !matches && (ok || c.want != "") {
			t.Errorf("Evaluate(%q) = %+v, %v; want %q before %q", c.text, e, ok, c.want, c.rest)
		}
	}
}
