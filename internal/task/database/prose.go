package database

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// scanProse finds statements outside fences, where only SQLite's grammar can
// tell them from English and say where they end. text is at start in the reply.
func (f *finder) scanProse(text string, start int) {
	for pos := 0; pos < len(text) && f.parsed <= maxParsed; {
		end := pos
		for end < len(text) && sqlbox.IsWordByte(text[end]) {
			end++
		}
		n := 0
		if word := (sqlbox.Token{Text: text[pos:end], Start: start + pos}); startsQuery(word) || startsChange(word) {
			const maxLead = 500
			before := text[max(0, pos-maxLead):pos]
			n = f.statementAt(word, before[strings.LastIndexByte(before, '\n')+1:], text[pos:])
		}
		pos = max(pos+n, end, pos+1)
	}
}

// statementAt adds the statement that text starts with, if it does, and returns
// its length. lead is what stands before it on its line.
func (f *finder) statementAt(first sqlbox.Token, lead, text string) int {
	const maxLen = 16 << 10
	text = text[:min(len(text), maxLen)]
	if strings.Contains(" "+lead, " --") || strings.LastIndex(lead, "/*") > strings.LastIndex(lead, "*/") {
		return 0 // in a comment
	}
	lead = strings.TrimSpace(lead)
	quoted := strings.HasSuffix(lead, "`") && strings.Count(lead, "`")%2 == 1
	if quoted {
		text, _, _ = strings.Cut(text, "`")
	} else if strings.HasSuffix(lead, "**") {
		text, _, _ = strings.Cut(text, "**")
	} else if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(lead, `"`) && strings.Count(line, `"`)%2 == 1 {
		text = line[:strings.LastIndexByte(line, '"')]
	}
	ownLine := strings.Trim(lead, "`*>") == "" || strings.HasSuffix(lead, "*/") || strings.HasSuffix(lead, ";")
	shouted := first.Text == strings.ToUpper(first.Text)
	setOff := ownLine || quoted || strings.HasSuffix(lead, ":")
	if !shouted && !setOff && !endsInSemicolon(text) {
		return 0
	}

	tokens, valid := f.longest(text)
	if len(tokens) == 0 {
		return 0
	}
	n := tokens[len(tokens)-1].End()
	after := strings.TrimLeft(text[n:], " ")
	hasFrom := has(tokens, "from")
	switch {
	case !valid && (!shouted || !setOff || !hasFrom || !finished(tokens)):
		f.fragments = f.fragments || shouted && hasFrom
		if shouted && hasFrom {
			return n // its subqueries are no answer either
		}
		return 0
	case startsQuery(first) && !hasFrom && (!ownLine || quoted || !shouted && !strings.HasPrefix(after, ";")):
		return 0 // such as `SELECT name` in an explanation
	case !shouted && (strings.HasPrefix(after, "?") || first.Text != strings.ToLower(first.Text) && strings.HasPrefix(after, ".")):
		return 0 // such as "Select one from these."
	}
	inline := (quoted || !ownLine) && !strings.HasPrefix(after, ";")
	intro := strings.TrimRight(lead, "`*\" ")
	announced := ownLine || strings.HasSuffix(intro, ":") || strings.HasSuffix(intro, ">")
	f.add(candidate{text: text[:n], start: first.Start, first: first, inline: inline, cited: inline && !announced})
	return n
}

func endsInSemicolon(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return strings.HasSuffix(strings.TrimSpace(line), ";")
}

// longest returns the longest valid statement that text starts with and that
// ends where a line or sentence does. Failing that, it returns the paragraph.
func (f *finder) longest(text string) (tokens []sqlbox.Token, valid bool) {
	const maxEnds = 200
	var ends []int // as counts of tokens
	paragraph := 0
	for t := range sqlbox.Tokens(text) {
		if t.Is(";") || strings.HasPrefix(text[t.Start:], "</") || len(ends) == maxEnds {
			break
		}
		if n := len(tokens); n > 0 {
			gap := text[tokens[n-1].End():t.Start]
			if paragraph == 0 && strings.Count(gap, "\n") > 1 && mayEnd(text, gap, t) {
				paragraph = n
			}
			if mayEnd(text, gap, t) {
				ends = append(ends, n)
			}
		}
		tokens = append(tokens, t)
	}
	ends = append(ends, len(tokens))
	for _, n := range slices.Backward(ends) {
		if !tokens[n-1].Is("?") && !endsInHeading(text, tokens[:n]) && f.parses(text[:tokens[n-1].End()]) {
			return tokens[:n], true
		}
	}
	if paragraph > 0 {
		tokens = tokens[:paragraph]
	}
	return tokens, false
}

// endsInHeading reports whether the last token is a word in a paragraph of its
// own, which SQLite would take for an alias.
func endsInHeading(text string, tokens []sqlbox.Token) bool {
	n := len(tokens)
	return n > 1 && sqlbox.IsWordByte(tokens[n-1].Text[0]) && !tokens[n-1].Is("asc", "desc") && finished(tokens[:n-1]) &&
		strings.Count(text[tokens[n-2].End():tokens[n-1].Start], "\n") > 1
}

// mayEnd reports whether a statement may end before next. It may not where the
// query goes on, since the valid start of a broken query is not the answer.
func mayEnd(text, gap string, next sqlbox.Token) bool {
	if strings.Contains(gap, "\n") {
		sentenceCase := next.Text != strings.ToUpper(next.Text) && next.Text != strings.ToLower(next.Text)
		return sentenceCase || !continues(next) || next.Is("(") && strings.Count(gap, "\n") > 1
	}
	rest := text[next.End():]
	switch {
	case next.Is(".", "!", "?"):
		return gap == "" && (rest == "" || rest[0] <= ' ')
	case next.Is("—", "–"):
		return true
	}
	// With these words a sentence goes on after a query.
	return slices.Contains([]string{"to", "which", "will", "should", "gives", "returns"}, next.Text)
}
