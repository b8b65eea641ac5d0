// Package number finds the numbers in prose, Markdown and LaTeX, as exact rationals.
package number

import (
	"math/big"
	"strings"
)

// A Number is one number in a text.
type Number struct {
	Value *big.Rat

	// Start and End are its byte offsets. They take in a sign and a scale such
	// as "million", but no unit, percent sign or leading currency sign.
	Start, End int

	Spelled bool // written in words; a lone "one" is often a pronoun
	Percent bool // "40%" has the Value 40
	Ordinal bool // "2nd" has the Value 2
}

// Find returns the numbers in text, in order, in time linear in its length.
//
// It reads 1,198.00, 3{,}360, 3,\!360, −7, .5, 1e3, 1/2, 2 1/2, ½, \frac{1}{2},
// 2.5 million, $40k and English words such as "forty-two" or "two thirds". It
// passes over digits that end a name (x1) and runs of more than 400 digits.
func Find(text string) []Number {
	var found []Number
	floor := 0 // where the previous number ends
	for i := 0; i < len(text); {
		if text[i] == ' ' {
			i++
			continue
		}
		value, end, spelled := scan(text, i)
		if value == nil {
			i = end
			continue
		}
		n := Number{Value: value, Start: i, End: end, Spelled: spelled}
		if start, ok := sign(text, i); ok && start >= floor {
			n.Start = start
			value.Neg(value)
		}
		n.Percent = isPercent(text[end:])
		n.Ordinal = wordAt(text, end, "st", "nd", "rd", "th") > 0
		found = append(found, n)
		i, floor = end, end
	}
	return found
}

// Parse returns the value of a text that is one number and nothing else, but
// for spaces and a currency or percent sign.
func Parse(text string) (*big.Rat, bool) {
	text = Fold(text)
	found := Find(text)
	if len(found) != 1 {
		return nil, false
	}
	n := found[0]
	if strings.Trim(text[:n.Start], " \t\r\n+\\"+currencies) != "" || strings.Trim(text[n.End:], " \t\r\n\\%"+currencies) != "" {
		return nil, false
	}
	return n.Value, true
}

// Format writes r as a decimal if that is exact, else as a fraction.
func Format(r *big.Rat) string {
	if r.IsInt() {
		return r.Num().String()
	}
	if places, exact := r.FloatPrec(); exact {
		return r.FloatString(places)
	}
	return r.String()
}

// scan reads the unsigned number that starts at i. With none there, value is
// nil and end, which is past i, is the next place worth trying.
func scan(s string, i int) (value *big.Rat, end int, spelled bool) {
	switch c := s[i]; {
	case isDigit(c), c == '.' && isDigit(at(s, i+1)) && startsDecimal(s, i):
		value, end = digits(s, i)
	case c == '\\':
		if value, end = latexFraction(s, i); value == nil {
			end = skip(s, i+1, isLetter) // a command, which digits may follow: \times3
		}
	case isLetter(c):
		if value, end = words(s, i); value != nil {
			return value, end, true
		}
		end = skip(s, i, isLetter)
		if !precedesNumber(s, i, end) {
			end = skip(s, end, func(c byte) bool { return isLetter(c) || isDigit(c) })
		}
	case c >= 0x80:
		value, end = vulgarFraction(s, i)
	}
	return value, max(end, i+1), false
}

// startsDecimal reports whether the point at i opens a number, as in ".5".
func startsDecimal(s string, i int) bool {
	before := at(s, i-1)
	return !isDigit(before) && !isLetter(before) && before != '.' && before != ')'
}

// precedesNumber reports whether digits that touch the word s[i:end] are a
// number all the same, as in 3x4 and USD20.
func precedesNumber(s string, i, end int) bool {
	if !isDigit(at(s, end)) {
		return false
	}
	return isDigit(at(s, i-1)) || wordAt(s[:end], i, "usd", "eur", "gbp", "inr", "rs") > 0
}

const currencies = "$€£¥₹"

// cutCurrency removes a currency sign from the end of s.
func cutCurrency(s string) (string, bool) {
	if last := at(s, len(s)-1); last != '$' && last < 0x80 {
		return s, false
	}
	for _, c := range [...]string{`\$`, "$", "€", "£", "¥", "₹"} {
		if rest, ok := strings.CutSuffix(s, c); ok {
			return rest, true
		}
	}
	return s, false
}

// sign finds the minus sign of the number at i. A dash that follows an operand
// is a subtraction, a range or a hyphen.
func sign(s string, i int) (start int, negative bool) {
	before, _ := cutCurrency(s[:i])
	for _, dash := range [...]string{"-", "−", "–"} {
		if rest, ok := strings.CutSuffix(before, dash); ok {
			last := at(rest, len(rest)-1)
			if last == ' ' && isDigit(at(rest, len(rest)-2)) {
				return 0, false
			}
			return len(rest), !isDigit(last) && !isLetter(last) && strings.IndexByte(")]}%-", last) < 0
		}
	}
	for _, word := range [...]string{"negative ", "is minus "} {
		if start := len(before) - len(word); start >= 0 && strings.EqualFold(before[start:], word) {
			return start + strings.Index(word[:len(word)-1], " ") + 1, true
		}
	}
	return 0, false
}

func isPercent(rest string) bool {
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, " "), `\`)
	return at(rest, 0) == '%' || wordAt(rest, 0, "percent", "per cent") > 0
}

// wordAt returns the length of the given word that stands at i, in any case, or 0.
func wordAt(s string, i int, words ...string) int {
	for _, w := range words {
		if end := i + len(w); end <= len(s) && s[i]|0x20 == w[0] && !isLetter(at(s, end)) && strings.EqualFold(s[i:end], w) {
			return len(w)
		}
	}
	return 0
}

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// skip returns the first offset from i on whose byte is not of the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
