package number

import (
	"iter"
	"math/big"
	"slices"
	"strings"
)

// A Notation is what is known of how a text marks decimals. The zero value is
// English: a point marks decimals, and a comma groups digits or parts a list.
type Notation struct {
	// Local says that the text's language may have a decimal comma.
	Local bool
	// Hint is the decimal mark to expect of such a text if it shows none, or 0.
	Hint byte
}

// A Guess is a number that was read as Value, but may have meant Other.
type Guess struct {
	Value, Other *big.Rat
	Open         bool // nothing in the text or its language speaks for either
}

// Standardize rewrites the numbers of a text from [Fold] so that [Find] reads
// them: 1.234,5 and 1 234,5 and 1'234.5 all become 1234.5, and 3万 becomes 30000.
func (n Notation) Standardize(text string) (string, []Guess) {
	text, guesses := standardizeHan(text)
	shown := byte(0)
	if n.Local {
		shown = shownMark(text, false)
	}
	var b strings.Builder
	done := 0 // text[:done] is in b
	for r := range runs(text) {
		decimal, other, open := n.read(r, shown)
		if other != invalid {
			guesses = append(guesses, Guess{r.value(decimal), r.value(other), open})
		}
		if decimal == invalid {
			continue
		}
		if r.marks == " " && r.groups[1][0] != '0' { // "2 500 ml bottles"
			for _, group := range r.groups {
				part, _ := new(big.Rat).SetString(group)
				guesses = append(guesses, Guess{Value: r.value(decimal), Other: part})
			}
		}
		if !r.isStandard(decimal) {
			b.WriteString(text[done:r.start])
			b.WriteString(r.plain(decimal))
			done = r.end
		}
	}
	if done == 0 {
		return text, guesses
	}
	return b.String() + text[done:], guesses
}

// DecimalMark returns the mark that a request in a [Notation.Local] language
// has for decimals, or 0 if it does not tell. It takes the point of 1.400 to
// group digits, since people seldom write three decimals.
func DecimalMark(request string) byte { return shownMark(request, true) }

// shownMark returns the decimal mark that all of a text's numbers agree on, or 0.
func shownMark(text string, preferWhole bool) (mark byte) {
	for r := range runs(text) {
		last, shown := r.marks[len(r.marks)-1], byte(0)
		switch whole, fraction := r.fits(asWhole), r.fits(asFraction); {
		case !isMark(last):
		case whole && (!fraction || preferWhole):
			shown = '.' + ',' - last
		case fraction && !whole:
			shown = last
		}
		if shown != 0 && mark != 0 && shown != mark {
			return 0
		}
		mark = max(mark, shown)
	}
	return mark
}

// A reading says what the last separator of a run does.
type reading int

const (
	invalid    reading = iota // the run is not one number
	asWhole                   // it groups digits
	asFraction                // it marks decimals
)

// read returns the likelier reading of a run, and the other if there is one.
func (n Notation) read(r run, shown byte) (best, other reading, open bool) {
	last := r.marks[len(r.marks)-1]
	switch whole, fraction := r.fits(asWhole), r.fits(asFraction); {
	case !whole && !fraction:
		return invalid, invalid, false
	case !fraction, whole && !n.Local && last == ',':
		return asWhole, invalid, false
	case !whole && !n.Local && r.marks == "," && !r.priced: // as in the point (2,5)
		return invalid, asFraction, false
	case !whole:
		return asFraction, invalid, false
	case !n.Local, shown == last:
		return asFraction, asWhole, false
	case shown == 0 && n.Hint == last: // models do not always follow the user's notation
		return asFraction, asWhole, true
	}
	return asWhole, asFraction, last == ',' && shown == 0 && n.Hint == 0
}

// A run is two or more groups of digits, with a separator between each pair.
type run struct {
	start, end int
	groups     []string
	marks      string // a point, a comma, a space or, for the separators that only ever group, an apostrophe
	priced     bool   // a currency sign follows
}

var separators = [...]struct{ text, mark string }{
	{`,\!`, ","}, {",", ","}, {"{,}", ","}, {".", "."}, {"{.}", "."}, {" ", " "}, {"'", "'"}, {"’", "'"},
	{`\,`, "'"}, {`\ `, "'"}, {"\u00a0", "'"}, {"\u2009", "'"}, {"\u202f", "'"},
}

// runs yields the runs of a text. Each is valid until the next.
func runs(text string) iter.Seq[run] {
	return func(yield func(run) bool) {
		var groups []string
		for i := 0; i < len(text); i++ {
			if !isDigit(text[i]) {
				continue
			}
			r := run{start: i, end: skip(text, i, isDigit), groups: groups[:0]}
			before := at(text, i-1)
			for before != '_' && before != '^' && r.extend(text) { // an index or an exponent stands apart
			}
			i, groups = r.end, r.groups
			if r.marks == "" || r.end-r.start > maxDigits {
				continue
			}
			rest := strings.TrimLeft(text[r.end:min(len(text), r.end+8)], " \u00a0\u202f*")
			r.priced = strings.HasPrefix(rest, "€") || strings.HasPrefix(rest, "₽")
			if !yield(r) {
				return
			}
		}
	}
}

// extend takes in the next separator and group, if there are any.
func (r *run) extend(text string) bool {
	if !isDigit(at(text, r.end+1)) && !isDigit(at(text, r.end+2)) && !isDigit(at(text, r.end+3)) {
		return false
	}
	for _, sep := range &separators {
		from := r.end + len(sep.text)
		if !isDigit(at(text, from)) || text[r.end:from] != sep.text || len(r.marks) > maxDigits {
			continue
		}
		end := skip(text, from, isDigit)
		if len(r.groups) == 0 {
			r.groups = append(r.groups, text[r.start:r.end])
		}
		if !isMark(sep.mark[0]) && (end-from != 3 || !r.canGroup() || strings.ContainsAny(r.marks, ".,")) {
			return false
		}
		r.groups, r.marks, r.end = append(r.groups, text[from:end]), r.marks+sep.mark, end
		return true
	}
	return false
}

func (r *run) canGroup() bool { return len(r.groups[0]) <= 3 && r.groups[0][0] != '0' }

// fits reports whether the run is well formed on the given reading.
func (r *run) fits(as reading) bool {
	marks, groups := r.marks, r.groups[1:]
	if as == asFraction {
		n := len(marks) - 1
		if !isMark(marks[n]) || strings.IndexByte(marks, marks[n]) < n {
			return false
		}
		marks, groups = marks[:n], groups[:n]
	}
	if marks == "" {
		return true
	}
	size := len(groups[0]) // 2 in India's 12,34,567
	return r.canGroup() && strings.Count(marks, marks[:1]) == len(marks) && len(groups[len(groups)-1]) == 3 &&
		(size == 3 || size == 2 && marks[0] == ',' && len(r.groups[0]) <= 2) &&
		!slices.ContainsFunc(groups[:len(groups)-1], func(g string) bool { return len(g) != size })
}

// isStandard reports whether [Find] reads the run in that way as it stands.
func (r *run) isStandard(as reading) bool {
	if as == asFraction {
		return r.marks == "." && r.end-r.start == len(r.groups[0])+1+len(r.groups[1])
	}
	return r.marks == ","
}

// plain writes the run with no separator but a decimal point.
func (r *run) plain(as reading) string {
	if n := len(r.marks); as == asFraction {
		return strings.Join(r.groups[:n], "") + "." + r.groups[n]
	}
	return strings.Join(r.groups, "")
}

// value is nil if the run is not one number.
func (r *run) value(as reading) *big.Rat {
	if as == invalid {
		return nil
	}
	value, _ := new(big.Rat).SetString(r.plain(as))
	return value
}
