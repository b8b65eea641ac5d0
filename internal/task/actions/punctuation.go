package actions

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A likeness says how alike two strings are. A greater one is more so.
type likeness int

const (
	different likeness = iota
	perhaps            // they differ in punctuation that may or may not matter
	alike
)

// compareStrings ignores case, spaces, the kind of quote, and such punctuation
// as only sets words apart.
func compareStrings(a, b string) likeness {
	if a == b {
		return alike
	}
	if x, y := numberIn(a), numberIn(b); x != nil && y != nil {
		return likenessIf(x.Cmp(y) == 0, alike)
	}
	x, y := split(a), split(b)
	if string(x.runes) != string(y.runes) {
		return different
	}
	result, kind := alike, kindOfStrings(a, b)
	for i := range x.gaps {
		if x.gaps[i] != y.gaps[i] {
			result = min(result, compareGaps(x, y, i, kind))
		}
	}
	return result
}

func likenessIf(ok bool, l likeness) likeness {
	if ok {
		return l
	}
	return different
}

var (
	decimal   = lazyre.New(`^[+-]?((\d+|\d{1,3}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$`)
	thousands = lazyre.New(`\b\d{1,3}(,\d{3})+\b`)
	date      = lazyre.New(`\b(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d)(\b|T)`)
	address   = lazyre.New(`^\S*(\w@\w|://)\S*$|^[.~]*/\S+$`)
)

// numberIn returns the number that s spells, or nil.
func numberIn(s string) *big.Rat {
	const maxLen = 400
	if s = strings.TrimSpace(s); len(s) > maxLen || !decimal().MatchString(s) {
		return nil
	}
	n, _ := new(big.Rat).SetString(strings.ReplaceAll(s, ",", ""))
	return n
}

// A spelling is a string taken apart into the runes that always count, and the
// gaps of spaces and punctuation before, between and after them.
type spelling struct {
	runes []rune
	gaps  []string
}

func split(s string) spelling {
	s = thousands().ReplaceAllStringFunc(s, func(n string) string { return strings.ReplaceAll(n, ",", "") })
	s = strings.ReplaceAll(strings.TrimSpace(strings.ToValidUTF8(s, "\uFFFD")), "**", "^")
	var out spelling
	from := 0
	for i, r := range s {
		if unicode.IsSpace(r) || strings.ContainsRune(",./-_*^", r) {
			continue
		}
		out.gaps, from = append(out.gaps, s[from:i]), i+utf8.RuneLen(r)
		if strings.ContainsRune(`'‘’“”`, r) {
			r = '"'
		}
		out.runes = append(out.runes, unicode.ToLower(r))
	}
	out.gaps = append(out.gaps, s[from:])
	return out
}

// at returns the rune with index i, or a space if there is none.
func (s spelling) at(i int) rune {
	if i < 0 || i >= len(s.runes) {
		return ' '
	}
	return s.runes[i]
}

// marks returns gap i without its spaces.
func (s spelling) marks(i int) string { return strings.Join(strings.Fields(s.gaps[i]), "") }

// prefix returns the sign or point with which gap i begins a number, as in "at -5" and ".5".
func (s spelling) prefix(i int) string {
	gap, before := s.gaps[i], s.at(i-1)
	rest := strings.TrimSuffix(strings.TrimSuffix(gap, "."), "-")
	if !unicode.IsDigit(s.at(i)) || rest == "" && (unicode.IsLetter(before) || unicode.IsDigit(before) || before == ')') {
		return ""
	}
	return gap[len(rest):]
}

// operand reports whether rune i is a digit, a bracket or a letter on its own.
func (s spelling) operand(i int) bool {
	r := s.at(i)
	joined := unicode.IsLetter(s.at(i-1)) && s.gaps[i] == "" || unicode.IsLetter(s.at(i+1)) && s.gaps[i+1] == ""
	return unicode.IsDigit(r) || r == '(' || r == ')' || unicode.IsLetter(r) && !joined
}

// A stringKind is what strings are, as far as that decides which marks count.
type stringKind int

const (
	wordsKind stringKind = iota
	dateKind
	formulaKind
	addressKind // of mail, of the web or of a file
)

func kindOfStrings(a, b string) stringKind {
	switch {
	case address().MatchString(a) || address().MatchString(b):
		return addressKind
	case date().MatchString(a) && date().MatchString(b):
		return dateKind
	case strings.ContainsAny(a+b, "+=*^<>"):
		return formulaKind
	}
	return wordsKind
}

// compareGaps compares gap i of two spellings that have the same runes.
func compareGaps(x, y spelling, i int, kind stringKind) likeness {
	a, b := x.marks(i), y.marks(i)
	both, inner := a+b, 0 < i && i < len(x.runes)
	switch {
	case inner && unicode.IsDigit(x.at(i-1)) && unicode.IsDigit(x.at(i)):
		return compareBetweenDigits(x, y, i, kind)
	case a == b:
		return alike
	case x.prefix(i) != y.prefix(i), strings.Contains(both, "^"):
		return different
	case kind == formulaKind && strings.Contains(both, "-") && !unicode.IsLetter(x.at(i-1)) && x.operand(i): // a minus
		return different
	case kind == addressKind && (inner || i == 0):
		return likenessIf(!inner, perhaps)
	case !inner && strings.Contains(both, "*"):
		return perhaps
	case !inner, both == "*": // 3*x is 3x
		return alike
	case strings.Contains(both, "*"):
		return different
	case !strings.ContainsAny(both, "-/"):
		return alike
	}
	operands := x.operand(i-1) && y.operand(i-1) && x.operand(i) && y.operand(i)
	switch {
	case kind == formulaKind:
		return likenessIf(!operands, perhaps)
	case operands && strings.Contains(both, "/") && strings.Contains(both, "-"):
		return different
	case operands: // x-3 is not x3, but B-52 is B52
		return perhaps
	}
	return alike
}

// compareBetweenDigits is [compareGaps] for a gap with a digit on each side.
func compareBetweenDigits(x, y spelling, i int, kind stringKind) likeness {
	a, b := x.marks(i), y.marks(i)
	both, parted := a+b, x.gaps[i] != "" && y.gaps[i] != ""
	switch {
	case parted && (a == b || both == "," || kind == dateKind):
		return alike
	case kind != wordsKind || strings.Contains(both, ".") || x.prefix(i) != y.prefix(i):
		return different
	case parted:
		return likenessIf(a == "" || b == "", perhaps)
	}
	// Long numbers, such as a telephone's, are grouped at will.
	const long = 7
	from, to := i, i
	for i-from < long && unicode.IsDigit(x.at(from-1)) {
		from--
	}
	for to-i < long && unicode.IsDigit(x.at(to)) {
		to++
	}
	return likenessIf(to-from >= long, perhaps)
}

// stringKey is the same only for strings that are alike, though not for all of them.
func stringKey(s string) string {
	if n := numberIn(s); n != nil {
		return "#" + n.String()
	}
	if strings.ContainsAny(s, "0123456789*^/-@") {
		return strings.ToLower(s)
	}
	return string(split(s).runes)
}
