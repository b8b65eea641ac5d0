package number

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxDigits keeps the arithmetic, which is quadratic, from mattering.
const maxDigits = 400

// digits reads a number that starts with a digit or a point, with its fraction and scale.
func digits(s string, i int) (*big.Rat, int) {
	value, end := decimal(s, i)
	if value == nil {
		return nil, end
	}
	if value.IsInt() && at(s, i-1) != '/' {
		if den, next := denominator(s, end); den != nil {
			value, end = value.Quo(value, den), next
		} else if part, next := properFraction(s, end); part != nil {
			value, end = value.Add(value, part), next
		}
	}
	_, money := cutCurrency(s[:i])
	if factor, next := scale(s, end, money); factor != 0 {
		value, end = value.Mul(value, big.NewRat(factor, 1)), next
	}
	return value, end
}

// decimal reads digits with their separators, decimals and exponent.
func decimal(s string, i int) (*big.Rat, int) {
	end := skip(s, i, isDigit)
	plain := append(make([]byte, 0, 32), s[i:end]...)
	if 0 < end-i && end-i <= 3 && s[i] != '0' {
		for next := group(s, end); next > 0; next = group(s, end) {
			plain, end = append(plain, s[next-3:next]...), next
		}
	}
	from := end
	if at(s, end) == '.' && isDigit(at(s, end+1)) {
		end = skip(s, end+1, isDigit)
	}
	end = exponent(s, end)
	if plain = append(plain, s[from:end]...); len(plain) > maxDigits {
		return nil, end
	}
	if from == end && len(plain) <= 18 {
		n, _ := strconv.ParseInt(string(plain), 10, 64) // 18 digits always fit
		value := new(big.Rat)
		value.Num().SetInt64(n) // Rat.SetInt64 would allocate a denominator too
		return value, end
	}
	value, _ := new(big.Rat).SetString(string(plain))
	return value, end
}

// group returns the end of the separator and three digits at i, or 0.
func group(s string, i int) int {
	for _, sep := range [...]string{`,\!`, ",", "{,}", `\,`, "\u202f", "\u2009", "\u00a0"} {
		if from := i + len(sep); strings.HasPrefix(s[i:], sep) && skip(s, from, isDigit) == from+3 {
			return from + 3
		}
	}
	return 0
}

// exponent returns the end of an exponent of one or two digits at i, else i.
func exponent(s string, i int) int {
	if at(s, i)|0x20 != 'e' {
		return i
	}
	from := i + 1
	if c := at(s, from); c == '+' || c == '-' {
		from++
	}
	if end := skip(s, from, isDigit); from < end && end <= from+2 && !isLetter(at(s, end)) {
		return end
	}
	return i
}

// denominator reads "/4" at i, unless that is part of a date.
func denominator(s string, i int) (*big.Rat, int) {
	if at(s, i) != '/' || !isDigit(at(s, i+1)) {
		return nil, i
	}
	den, end := decimal(s, i+1)
	if den == nil || den.Sign() == 0 || at(s, end) == '/' && isDigit(at(s, end+1)) {
		return nil, i
	}
	return den, end
}

// properFraction reads the fraction of a mixed number, whose whole part ends at i.
func properFraction(s string, i int) (part *big.Rat, end int) {
	if n := wordAt(s, i+1, "and a half"); n > 0 && s[i] == ' ' {
		return big.NewRat(1, 2), i + 1 + n
	}
	if at(s, i) == ' ' {
		i++
	}
	switch c := at(s, i); {
	case c == '\\':
		part, end = latexFraction(s, i)
	case c >= utf8.RuneSelf:
		part, end = vulgarFraction(s, i)
	case isDigit(c):
		if num, next := decimal(s, i); num != nil && num.IsInt() {
			if part, end = denominator(s, next); part != nil {
				part.Quo(num, part)
			}
		}
	}
	if part == nil || part.Sign() <= 0 || part.Num().Cmp(part.Denom()) >= 0 {
		return nil, i
	}
	return part, end
}

// latexFraction reads \frac{1}{2} or \frac12, if both parts are plain numbers.
func latexFraction(s string, i int) (*big.Rat, int) {
	n := wordAt(s, i+1, "frac", "dfrac", "tfrac")
	if n == 0 {
		return nil, i
	}
	num, end := latexArgument(s, i+1+n)
	if num == nil {
		return nil, i
	}
	den, end := latexArgument(s, end)
	if den == nil || den.Sign() == 0 {
		return nil, i
	}
	return num.Quo(num, den), end
}

func latexArgument(s string, i int) (*big.Rat, int) {
	if isDigit(at(s, i)) {
		return big.NewRat(int64(s[i]-'0'), 1), i + 1
	}
	from := i + 1
	negative := at(s, from) == '-'
	if negative {
		from++
	}
	if at(s, i) != '{' || !isDigit(at(s, from)) {
		return nil, i
	}
	value, end := decimal(s, from)
	if value == nil || at(s, end) != '}' {
		return nil, i
	}
	if negative {
		value.Neg(value)
	}
	return value, end + 1
}

var vulgarFractions = map[rune][2]int64{
	'½': {1, 2}, '⅓': {1, 3}, '⅔': {2, 3}, '¼': {1, 4}, '¾': {3, 4},
	'⅕': {1, 5}, '⅖': {2, 5}, '⅗': {3, 5}, '⅘': {4, 5}, '⅙': {1, 6}, '⅚': {5, 6},
	'⅛': {1, 8}, '⅜': {3, 8}, '⅝': {5, 8}, '⅞': {7, 8},
}

func vulgarFraction(s string, i int) (*big.Rat, int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	if f, ok := vulgarFractions[r]; ok {
		return big.NewRat(f[0], f[1]), i + size
	}
	return nil, i + size
}

// scale reads " million" at i, or after money the letter that stands for it.
// Without a currency sign, 5k and 3M are as often lengths or names.
func scale(s string, i int, money bool) (factor int64, end int) {
	if money && !isLetter(at(s, i+1)) {
		switch at(s, i) {
		case 'k', 'K':
			return 1e3, i + 1
		case 'm', 'M':
			return 1e6, i + 1
		case 'B':
			return 1e9, i + 1
		}
	}
	from := i
	for _, gap := range [...]string{" ", `\text{`, " "} {
		if strings.HasPrefix(s[from:], gap) {
			from += len(gap)
		}
	}
	if w, end := lookup(s, from); w.class == hundred || w.class == power {
		if strings.Contains(s[i:from], "{") && at(s, end) == '}' {
			end++
		}
		return w.value, end
	}
	return 0, i
}
