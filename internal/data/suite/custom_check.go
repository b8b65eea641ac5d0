package suite

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A check is one thing that a reply must do, with a pattern for its value. What
// the checks of one writing match in a reply must not overlap.
type check struct {
	kind    checkKind
	pattern string
}

type checkKind int

const (
	hasWord   checkKind = iota // other than inside a longer word
	hasText                    // anywhere
	hasPhrase                  // a regular expression, between word boundaries
	hasAmount                  // a whole number of dollars, with or without ".00"
	hasMember                  // of a JSON object; a writing with one has no other kind
	lacksName                  // or its plural
	lacksWord                  // with its first letter in just that case
)

func word(pattern string) check    { return check{hasWord, pattern} }
func literal(pattern string) check { return check{hasText, pattern} }
func phrase(pattern string) check  { return check{hasPhrase, pattern} }
func amount(pattern string) check  { return check{hasAmount, pattern} }
func member(pattern string) check  { return check{hasMember, pattern} }
func without(pattern string) check { return check{lacksName, pattern} }

// greeting wants a name at most so many words after an opening, and a fact
// anywhere, also between the two.
func greeting(opening string, between int, name, fact string) []check {
	gap := fmt.Sprintf(`\W+(?:\w+\W+){0,%d}`, between)
	greets := opening + gap + name
	return []check{phrase(inAnyOrder([]string{greets, fact}, `\b.*\b`) + "|" + opening + gap + fact + gap + name)}
}

// allOf returns one check of the custom task that passes only if all of these
// do. That task gives a share of the score for each check, which an echo would
// earn for the user's words, and any text at all for a word that it lacks.
func allOf(checks []check) object {
	var wanted, members, banned []string
	for _, c := range checks {
		switch c.kind {
		case hasMember:
			members = append(members, c.pattern)
		case lacksWord:
			banned = append(banned, c.pattern)
		case lacksName:
			upper, lower := strings.ToUpper(c.pattern[:1])+c.pattern[1:], strings.ToLower(c.pattern)
			banned = append(banned, upper, upper+"s", lower, lower+"s")
		default:
			wanted = append(wanted, c.expression())
		}
	}
	switch {
	case len(checks) == 1 && checks[0].kind == hasWord:
		return object{"word": checks[0].pattern}
	case members != nil:
		return object{"json": json.RawMessage("{" + strings.Join(members, ", ") + "}")}
	case banned == nil:
		return object{"regex": "(?is)" + inAnyOrder(wanted, ".*")}
	}
	gap := `(?-i:\W|\b(?:` + otherWord(banned) + `)\b)*`
	return object{"regex": "(?i)^(?P<" + nameOf(checks) + ">" + gap + inAnyOrder(wanted, gap) + gap + ")$"}
}

// expression returns what a check wants as a regular expression.
func (c check) expression() string {
	switch c.kind {
	case hasText:
		return regexp.QuoteMeta(c.pattern)
	case hasPhrase:
		return `\b(?:` + c.pattern + `)\b`
	case hasAmount:
		return `(?:^|[^\d.,])` + c.pattern + `(?:\.00)?(?:$|[^\d.,]|[.,](?:$|\D))`
	}
	return `\b` + regexp.QuoteMeta(c.pattern) + `\b`
}

// nameOf describes checks of single words, as in "has_Oslo_lacks_Rome". A verdict
// quotes the start of an expression, so this name tells its reader what was wanted.
func nameOf(checks []check) string {
	parts := make([]string, len(checks))
	for i, c := range checks {
		if parts[i] = "lacks_" + c.pattern; c.kind == hasWord {
			parts[i] = "has_" + c.pattern
		}
	}
	return strings.Join(parts, "_")
}

// inAnyOrder matches all the expressions, with a gap between each two.
func inAnyOrder(expressions []string, gap string) string {
	if len(expressions) == 1 {
		return expressions[0]
	}
	orders := make([]string, len(expressions))
	for i, first := range expressions {
		orders[i] = first + gap + inAnyOrder(slices.Concat(expressions[:i], expressions[i+1:]), gap)
	}
	return "(?:" + strings.Join(orders, "|") + ")"
}

// otherWord matches any word but the given ones, as RE2 cannot look ahead: one
// that departs from them at some letter. Case counts in a word's first letter alone.
func otherWord(words []string) string {
	rests, letters := map[byte][]string{}, ""
	for _, w := range words {
		if w == "" {
			continue
		}
		if rests[w[0]] == nil {
			letters += w[:1]
		}
		rests[w[0]] = append(rests[w[0]], strings.ToLower(w[1:]))
	}
	choices := `[^\W` + letters + `]\w*`
	for _, letter := range []byte(letters) {
		choices += "|" + string(letter) + "(?i:" + otherWord(rests[letter]) + ")"
	}
	if !slices.Contains(words, "") {
		choices += "|" // it may end here
	}
	return choices
}
