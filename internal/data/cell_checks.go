package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	bullet      = lazyre.New(`^[-*•–][\s\p{Zs}]+`)
	typedCheck  = lazyre.New(`(?s)^(\pL+(?:[\p{Zs}_-]\pL+)?)\p{Zs}*[:：](.*)$`)
	blockScalar = lazyre.New(`^[|>][+-]?$`)
	secondCheck = lazyre.New(`(?i)[;,]\s*((not[ _]?)?(contains|called)|regex|rubric|equals):`)
	twoTexts    = lazyre.New(`^\[?["'“‘].*["'”’]\s*([,;]|or|and)\s*["'“‘].*["'”’]\]?$`)

	// nestingKinds are the checks whose value may be a list or an object. The rest take text.
	nestingKinds = []string{"called", "not_called", "json", "command", "answer", "all", "ifeval", "rating", "checklist"}
)

// A checkReader reads the checks in a table's cells. The task says which kinds exist.
type checkReader struct {
	commaDecimals bool // as in [Object]
}

// cell reads a list of checks, or one check a line.
func (r checkReader) cell(cell string) (checks []json.RawMessage, err error) {
	if cell == "null" {
		return nil, nil
	}
	if items, ok := ListInCell("[" + cell + "]"); ok && strings.HasPrefix(cell, "{") {
		return items, nil
	}
	if strings.HasPrefix(cell, "[") {
		return r.list(cell)
	}
	for _, entry := range splitEntries(cell) {
		check, err := r.entry(entry)
		if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// list reads a list in brackets, whose strings are each a typed check.
func (r checkReader) list(cell string) (checks []json.RawMessage, err error) {
	value, err := valueInCell(cell)
	if err == nil && json.Unmarshal(value, &checks) != nil {
		err = errors.New("is no list")
	}
	if err != nil {
		return nil, fmt.Errorf(`%w; want a JSON list such as [{"contains": "Friday"}], or one check a line`, err)
	}
	for i, check := range checks {
		var text string
		if check[0] == '"' && json.Unmarshal(check, &text) == nil {
			if checks[i], err = r.entry(strings.TrimSpace(text)); err != nil {
				return nil, err
			}
		}
	}
	return checks, nil
}

// splitEntries returns each check's line, with the indented lines that go on with its value.
func splitEntries(cell string) (entries []string) {
	lines := strings.Split(strings.ReplaceAll(cell, "\r\n", "\n"), "\n")
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		first := strings.TrimSpace(lines[start])
		if first == "" {
			continue
		}
		if mayGoOn(first) {
			for end < len(lines) && (lines[end] == "" || strings.ContainsAny(lines[end][:1], " \t]}")) {
				end++
			}
		}
		entries = append(entries, strings.TrimSpace(strings.Join(lines[start:end], "\n")))
	}
	return entries
}

// mayGoOn reports whether a check's line leaves its value open.
func mayGoOn(line string) bool {
	kind, value := splitKind(bullet().ReplaceAllString(line, ""))
	value = strings.TrimSpace(value)
	if opensValue(value) && (kind == "" || slices.Contains(nestingKinds, kind)) {
		return strings.Count(value, "{")+strings.Count(value, "[") > strings.Count(value, "}")+strings.Count(value, "]")
	}
	return value == "" || blockScalar().MatchString(value)
}

// splitKind cuts "Not called: refund" at its colon. With no kind, the value is the whole text.
func splitKind(text string) (kind, value string) {
	m := typedCheck().FindStringSubmatch(text)
	if m == nil {
		return "", text
	}
	return joinWords(m[1]), m[2]
}

// entry reads one check, such as "contains: order number".
func (r checkReader) entry(entry string) (json.RawMessage, error) {
	kind, rest := splitKind(bullet().ReplaceAllString(entry, ""))
	text := strings.TrimSpace(rest)
	// After a dash, straight quotes are those of a YAML list, and may hold escapes.
	yamlQuotes := strings.HasPrefix(entry, "- ") && strings.IndexAny(text, `"'`) == 0

	var check json.RawMessage
	var err error
	switch {
	case kind == "" && strings.HasPrefix(text, "{"):
		check, err = valueInCell(text)
	case kind == "":
		err = errors.New(`names no kind of check; write one a line, such as "contains: order number", ` +
			`"not_called: refund" or "rubric: It is polite."`)
	case text == "":
		err = errors.New("has no value after its colon")
	case opensValue(text) && slices.Contains(nestingKinds, kind):
		if check, err = valueInCell(text); err == nil {
			check = Encode(fields{kind: check})
		}
	case yamlQuotes || strings.Contains(rest, "\n"):
		check, err = valueInCell(kind + ": " + rest)
	default:
		check, err = r.textCheck(kind, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", excerpt(entry), err)
	}
	return check, nil
}

// textCheck makes a check of the rest of a line, as it is but for one pair of quotes.
// It refuses what seems to be several checks, since a "not" of them all would always pass.
func (r checkReader) textCheck(kind, line string) (_ json.RawMessage, err error) {
	text, quoted := unquote(line)
	var value any = text
	switch {
	case !quoted && secondCheck().MatchString(line),
		slices.Contains([]string{"contains", "not_contains", "word"}, kind) && twoTexts().MatchString(line):
		err = errors.New(`seems to be several checks; give each a line of its own, ` +
			`or write one text as JSON: {"contains": "a, b"}`)
	case (kind == "called" || kind == "not_called") && strings.ContainsAny(text, " \t,;({"):
		err = errors.New(`want one tool's name, or an object such as {name: refund, with: {order: "5512"}, times: 1}`)
	case kind == "command":
		value, err = splitCommand(text)
	case kind == "json":
		value, err = valueInCell(line)
	case (kind == "number" || kind == "answer") && r.commaDecimals:
		value, err = pointDecimal(text)
	}
	if err != nil {
		return nil, err
	}
	return Encode(map[string]any{kind: value}), nil
}
