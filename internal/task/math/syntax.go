package math

import "strings"

// isOperand reports whether an operator joins ts[i:end+1] to something else.
func isOperand(ts tokens, i, end int) bool {
	const reach = 12 // tokens, as in "60 grams per cat (at each feeding) × 3"
	for ts.at(i-1).kind == opening || ts.at(i-1).text == "by" {
		i--
	}
	if ts.at(i-1).kind == operator || isCoefficient(ts, end) {
		return true
	}
	words, depth := 0, 0
	for j := end + 1; j <= end+reach && words <= 4; j++ {
		switch t := ts.at(j); {
		case t.kind == opening:
			depth++
		case t.kind == closing:
			depth = max(0, depth-1)
		case depth > 0:
		case t.kind == word && t.cues&(subordinates|asserts) == 0:
			words++
		default:
			return t.kind == operator
		}
	}
	return false
}

// isCoefficient reports whether a variable follows the numeral at i, as in "5x" or "2n".
func isCoefficient(ts tokens, i int) bool {
	next := ts.at(i + 1)
	touches := len(next.text) == 1 && next.start == ts[i].num.End
	const variables = "abeinqrz" // other letters are more often units
	return next.text == "x" || next.text == "y" || touches && strings.Contains(variables, next.text)
}

// isLabel reports whether the numeral at i names a thing, as in "Step 2" or "Truck 1:".
func isLabel(ts tokens, i int) bool {
	const largest = 31
	before := ts.at(i - 1)
	if i == 0 {
		return ts.at(1).kind == colon && ts.at(2).kind == word
	}
	if before.kind != word || ts[i].money || ts[i].bold && !before.bold || approximate(ts[i].num.Value) > largest {
		return false
	}
	return before.cues&labels != 0 && ts.at(i-2).cues&determines == 0 || i == 1 && ts.at(i+1).kind == colon
}

// isPronoun reports whether the numeral at i is the "one" of "one of them" or "no one".
func isPronoun(ts tokens, i int) bool {
	if n := ts[i].num; !n.Spelled || n.End-n.Start != len("one") || approximate(n.Value) != 1 {
		return false
	}
	switch ts.at(i + 1).text {
	case "of", "more", "moment":
		return true
	}
	before := ts.at(i - 1)
	return before.kind == word && before.cues&(asserts|softens) == 0
}

// isDenied reports whether ts[j] ends "not", "not the", "instead of" or the like.
func isDenied(ts tokens, j int) bool {
	switch ts.at(j).text {
	case "of", "than", "the", "be":
		j--
	}
	return ts.at(j).cues&denies != 0
}

// isTotalOf reports whether ts[j] ends "a total of", "comes to" or "adds up to".
func isTotalOf(ts tokens, j int) bool {
	switch link, before := ts.at(j).text, ts.at(j-1); before.text {
	case "comes", "up", "down", "equal":
		return link == "to"
	default:
		return link == "of" && before.cues&sums != 0
	}
}

// isRanged reports whether ts[i:end+1] is one of two values offered together.
func isRanged(ts tokens, i, end int) bool {
	return opensPair(ts, i-2) || opensPair(ts, i-3) || opensPair(ts, end) || isInSeries(ts, i) ||
		opensList(ts, i) || opensList(ts, i-2) || opensList(ts, i-3) || opensList(ts, i-4)
}

// opensList reports whether the numeral at i is followed by another value for
// the same thing: "5, -1", "5 and -1" or "x = 5 or x = -1".
func opensList(ts tokens, i int) bool {
	links := func(t *token) bool { return t.kind == pause || t.text == "and" || t.text == "or" }
	if ts.at(i).kind != numeral || !links(ts.at(i+1)) || ts.at(i+1).text == "or" && ts.at(i+2).kind == numeral {
		return false
	}
	next := i + 2
	if name := ts.at(next).text; ts.at(next+1).kind == equals && len(name) == 1 && name == ts.at(i-2).text {
		next += 2
	} else if links(ts.at(next)) {
		next++
	}
	after := ts.at(next + 1)
	return ts.at(next).kind == numeral && !same(ts[i].num.Value, ts[next].num.Value) && ts[i].boxed == ts[next].boxed &&
		(after.kind == nothing || after.kind == closing || links(after) || ts[next].boxed && !after.boxed)
}

// isInSeries reports whether the numeral at i is one of "17, 18 or 19".
func isInSeries(ts tokens, i int) bool {
	const reach = 12
	numerals, or := 1, false
	for _, step := range [...]int{-1, +1} {
		for n := 1; n <= reach; n++ {
			t := ts.at(i + n*step)
			if t.kind == numeral {
				numerals++
			} else if or = or || t.text == "or"; t.kind != pause && t.text != "or" {
				break
			}
		}
	}
	return or && numerals > 2
}

// opensPair reports whether the numeral at i opens "18-20", "18 to 20",
// "between 18 and 20" or "18 days or 20 days".
func opensPair(ts tokens, i int) bool {
	link, unit := i+1, ""
	if ts.at(link+1).text == "or" {
		link, unit = link+1, ts.at(link).text
	}
	first, second := ts.at(i), ts.at(link+1)
	if first.kind != numeral || second.kind != numeral || same(first.num.Value, second.num.Value) {
		return false
	}
	switch before, after := ts.at(i-1), ts.at(link+2); ts.at(link).text {
	case "or": // but "$240 or $20 a month" and "0.5 or 50%" each say one thing twice
		rate := after.text == "per" || after.text == "each" || after.text == "a"
		return first.num.Percent == second.num.Percent && (unit == after.text || unit == "" && !rate)
	case "to":
		rises := first.money == second.money && first.num.Value.Cmp(second.num.Value) < 0
		return rises && before.text != "from" && before.cues&operates == 0
	case "and":
		return before.text == "between"
	}
	return ts.at(link).kind == dash
}
