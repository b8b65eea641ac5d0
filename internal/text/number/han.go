package number

import (
	"math/big"
	"strings"
	"unicode/utf8"
)

// hanNumerals are the digits and powers of ten of Chinese and Japanese, and
// the powers that Korean writes after digits.
var hanNumerals = map[rune]int64{
	'零': 0, '一': 1, '二': 2, '两': 2, '兩': 2, '三': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9,
	'十': 10, '百': 100, '千': 1e3, '万': 1e4, '萬': 1e4, '亿': 1e8, '億': 1e8,
	'백': 100, '천': 1e3, '만': 1e4, '억': 1e8,
}

// standardizeHan writes 3万5000 and 四十二 in digits. A numeral that stands
// alone is left as it is, since it is as often part of a word.
func standardizeHan(text string) (string, []Guess) {
	if !hasHan(text) {
		return text, nil
	}
	var b strings.Builder
	var guesses []Guess
	for i := 0; i < len(text); {
		value, lead, end := hanNumber(text, i)
		if value == nil {
			b.WriteString(text[i:end])
		} else {
			b.WriteString(Format(value))
			guesses = append(guesses, Guess{Value: value, Other: lead}) // the question may ask how many 万
		}
		i = end
	}
	return b.String(), guesses
}

// hasHan reports whether text has Chinese, Japanese or Korean characters.
func hasHan(text string) bool {
	for i := range len(text) {
		if 0xe3 <= text[i] && text[i] <= 0xed { // the first bytes of U+3000 to U+DFFF
			return true
		}
	}
	return false
}

// hanNumber reads a number with a power of ten at i; lead is its first digits.
// With none there, value is nil and end is the next place worth trying.
func hanNumber(s string, i int) (value, lead *big.Rat, end int) {
	var total, group big.Rat // above and below ten thousand
	var digit *big.Rat       // not yet multiplied
	parts, powers := 0, 0
	for end = i; end < len(s) && parts < 32; parts++ {
		r, size := utf8.DecodeRuneInString(s[end:])
		n, ok := hanNumerals[r]
		next := end + size
		if r == ' ' && (digit != nil && startsWithPower(s[next:]) || // 3 万
			powers > 0 && digit == nil && startsWithPower(s[skip(s, next, isDigit):])) { // 3만 5천
			end = next
			continue
		}
		if isDigit(s[end]) && digit == nil {
			if digit, next = decimal(s, end); digit == nil {
				return nil, nil, next
			}
		} else if ok && n < 10 && (digit == nil || digit.Sign() == 0) {
			digit = big.NewRat(n, 1)
		} else if ok && n >= 10 && (parts > 0 || n == 10) && !isUnitPrefix(r, s[next:]) {
			if digit == nil {
				digit = new(big.Rat)
				if n < 1e4 {
					digit.SetInt64(1)
				}
			}
			if power := big.NewRat(n, 1); n < 1e4 {
				group.Add(&group, power.Mul(power, digit))
			} else {
				total.Add(&total, power.Mul(power, group.Add(&group, digit)))
				group.SetInt64(0)
			}
			digit, powers = nil, powers+1
		} else {
			break
		}
		if end = next; lead == nil {
			lead = digit
		}
	}
	if powers == 0 || parts < 2 {
		return nil, nil, max(end, i+1)
	}
	if digit != nil {
		total.Add(&total, digit)
	}
	return total.Add(&total, &group), lead, end
}

func startsWithPower(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return hanNumerals[r] >= 10
}

// isUnitPrefix reports whether a power starts a word such as 千克 (kilogram) or 百分比 (percentage).
func isUnitPrefix(power rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return power == '千' && strings.ContainsRune("克米瓦卡焦", next) || power == '百' && next == '分'
}
