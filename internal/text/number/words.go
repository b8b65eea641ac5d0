package number

import "math/big"

// A class says where a word can stand in a spelled-out number.
type class int

const (
	none    class = iota
	unit          // one to nine
	teen          // zero, and ten to nineteen
	ten           // twenty to ninety
	hundred       // multiplies what is below a hundred
	power         // thousand and up
	part          // a denominator
)

type word struct {
	class class
	value int64
}

var vocabulary = map[string]word{
	"one": {unit, 1}, "two": {unit, 2}, "three": {unit, 3}, "four": {unit, 4}, "five": {unit, 5},
	"six": {unit, 6}, "seven": {unit, 7}, "eight": {unit, 8}, "nine": {unit, 9},
	"zero": {teen, 0}, "ten": {teen, 10}, "eleven": {teen, 11}, "twelve": {teen, 12},
	"thirteen": {teen, 13}, "fourteen": {teen, 14}, "fifteen": {teen, 15}, "sixteen": {teen, 16},
	"seventeen": {teen, 17}, "eighteen": {teen, 18}, "nineteen": {teen, 19},
	"twenty": {ten, 20}, "thirty": {ten, 30}, "forty": {ten, 40}, "fifty": {ten, 50},
	"sixty": {ten, 60}, "seventy": {ten, 70}, "eighty": {ten, 80}, "ninety": {ten, 90},
	"hundred": {hundred, 100}, "thousand": {power, 1e3}, "million": {power, 1e6},
	"billion": {power, 1e9}, "trillion": {power, 1e12},
	"half": {part, 2}, "third": {part, 3}, "thirds": {part, 3}, "quarter": {part, 4}, "quarters": {part, 4},
	"fourth": {part, 4}, "fourths": {part, 4}, "fifth": {part, 5}, "fifths": {part, 5},
	"sixth": {part, 6}, "sixths": {part, 6}, "seventh": {part, 7}, "sevenths": {part, 7},
	"eighth": {part, 8}, "eighths": {part, 8}, "ninth": {part, 9}, "ninths": {part, 9},
	"tenth": {part, 10}, "tenths": {part, 10},
}

// openings spares most words the look-up in the vocabulary.
var openings = func() (set [1 << 10]bool) {
	for w := range vocabulary {
		set[opening(w)] = true
	}
	return set
}()

// opening packs a word's first and third letters, whatever their case.
func opening(word string) int { return int(word[0]&31)<<5 | int(word[2]&31) }

// lookup returns the number word at i, of class none if there is another word.
func lookup(s string, i int) (word, int) {
	var lower [len("seventeen")]byte
	end := skip(s, i, isLetter)
	if end-i < len("one") || end-i > len(lower) || !openings[opening(s[i:end])] {
		return word{}, end
	}
	for j := i; j < end; j++ {
		lower[j-i] = s[j] | 0x20
	}
	return vocabulary[string(lower[:end-i])], end
}

// following returns the number word after the space or hyphen at i.
func following(s string, i int) (word, int) {
	if c := at(s, i); c != ' ' && c != '-' {
		return word{}, i
	}
	return lookup(s, i+1)
}

// words reads a spelled-out number.
func words(s string, i int) (*big.Rat, int) {
	if n := wordAt(s, i, "half a"); n > 0 {
		if factor, end := scale(s, i+n, false); factor != 0 {
			return big.NewRat(factor, 2), end
		}
	}
	whole, end := cardinal(s, i)
	if end == i {
		return nil, i
	}
	value := new(big.Rat).SetInt64(whole)
	if n := wordAt(s, end+1, "and a half"); n > 0 && s[end] == ' ' {
		factor, next := scale(s, end+1+n, false)
		value.Add(value, big.NewRat(1, 2))
		return value.Mul(value, big.NewRat(max(factor, 1), 1)), next
	}
	// "Three quarters" are coins and "two third graders" children, so a
	// fraction agrees in number, and quarters need a hyphen or "of".
	if w, next := following(s, end); w.class == part && 0 < whole && whole < w.value {
		plural := s[next-1]|0x20 == 's'
		coins := s[end+1]|0x20 == 'q' && s[end] != '-' && wordAt(s, next+1, "of") == 0
		if plural == (whole > 1) && !coins {
			return value.SetFrac64(whole, w.value), next
		}
	}
	return value, end
}

// cardinal reads a whole number such as "two thousand and forty-one". With
// none at i, end is i.
func cardinal(s string, i int) (value int64, end int) {
	var total, group int64
	last, ceiling := none, int64(1e15)
	end = i
	for w, next := lookup(s, i); ; {
		opens := last == none || last == hundred || last == power
		switch {
		case w.class == unit && (opens || last == ten), (w.class == teen || w.class == ten) && opens:
			group += w.value
		case w.class == hundred && group < 100 && last != power:
			group = max(group, 1) * 100
		case w.class == power && w.value < ceiling && last != power:
			total, group, ceiling = total+max(group, 1)*w.value, 0, w.value
		default:
			return total + group, end
		}
		last, end = w.class, next
		if last >= hundred && wordAt(s, end+1, "and") > 0 && s[end] == ' ' {
			next += len(" and")
		}
		if w, next = following(s, next); w.class >= hundred && wordAt(s, end+1, "and") > 0 {
			return total + group, end
		}
	}
}
