package database

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/transcript"
)

const fence = "```"

// A candidate is a statement found in a reply.
type candidate struct {
	text   string
	start  int // in the reply
	first  sqlbox.Token
	part   int  // which fence, or stretch of prose between fences, holds it
	inline bool // within a sentence, with no semicolon
	cited  bool // inline, and not announced by a colon either
}

func (c candidate) fenced() bool { return c.part%2 == 1 }
func (c candidate) query() bool  { return !startsChange(c.first) }

// Read takes the reply's last complete query that is no aside. It is unsure if
// there are others.
func (p *problem) Read(reply string) task.Reading { return settle.OwnTurn(reply, read) }

func read(reply string) task.Reading {
	var f finder
	defer f.grammar.Close()
	f.scan(reply)
	if len(f.found) == 0 {
		return task.Reading{Kind: task.Classify(reply), Sure: !f.fragments && !strings.Contains(reply, fence)}
	}
	answer, alone := choose(reply, f.found)
	if answer.cited && settle.Confirms(reply) { // it may quote only a part of the query that stands
		return task.Reading{Kind: task.Classify(reply)}
	}
	sure := alone && !answer.cited && f.parsed <= maxParsed && !f.overflowed
	return task.Reading{Kind: transcript.Attempt, Answer: answer.text, Sure: sure}
}

// choose returns the statement that counts, and whether it has no rival.
func choose(reply string, found []candidate) (answer candidate, alone bool) {
	answer, alone = found[0], true
	role := settle.RoleAfter(reply[:answer.start])
	for i, c := range found[1:] {
		if c.explains(answer) {
			continue
		}
		next := settle.RoleAfter(reply[found[i].start+len(found[i].text) : c.start])
		rival := c.query() && answer.query() && words(c.text) != words(answer.text)
		alone = alone && !rival
		mends := rival && role == settle.Rejected && next != settle.Rejected
		if mends || c.replaces(answer) && (!rival || !next.Aside(role)) {
			answer, role = c, next
		}
	}
	return answer, alone && role != settle.Rejected
}

// replaces reports whether c is the answer rather than an earlier statement.
// An aside is not: a query in a sentence after a fence, or an index to create.
func (c candidate) replaces(earlier candidate) bool {
	switch {
	case !earlier.query():
		return true
	case !c.query():
		return destroys(c.first) && c.part == earlier.part && !c.inline
	}
	return !c.inline || !earlier.fenced()
}

// explains reports whether c only quotes a part of an earlier query: a
// subquery, a phrase, or columns without their table.
func (c candidate) explains(earlier candidate) bool {
	part, whole := words(c.text), words(earlier.text)
	columns := c.query() && earlier.query() && !strings.Contains(part, " from ") && strings.Contains(whole, " from ")
	return columns || strings.Contains(whole, " ("+part+") ") || c.inline && strings.Contains(whole, part)
}

// words returns the tokens of sql with spaces around each, and no semicolon. All
// but quoted ones are in lower case.
func words(sql string) string {
	var b strings.Builder
	for t := range sqlbox.Tokens(sql) {
		if sqlbox.IsWordByte(t.Text[0]) {
			t.Text = strings.ToLower(t.Text)
		}
		if !t.Is(";") {
			b.WriteString(" " + t.Text)
		}
	}
	return b.String() + " "
}

// A finder collects a reply's statements, in order.
type finder struct {
	found      []candidate
	part       int  // being scanned
	fragments  bool // it passed over something that began as a query
	overflowed bool // it forgot early statements
	grammar    sqlbox.Grammar
	parsed     int // bytes given to the grammar
}

// maxParsed bounds the work on one reply. Only one made to waste time reaches it.
const maxParsed = 4 << 20

func (f *finder) parses(sql string) bool {
	const overhead = 200 // what a call costs, in bytes
	f.parsed += len(sql) + overhead
	return f.parsed <= maxParsed && f.grammar.Accepts(sql)
}

func (f *finder) add(c candidate) {
	const maxKept = 100
	c.part = f.part
	if f.found = append(f.found, c); len(f.found) > maxKept {
		f.found, f.overflowed = f.found[1:], true
	}
}

func (f *finder) scan(reply string) {
	parts := strings.Split(reply, fence)
	start := 0
	for i, part := range parts {
		if f.part = i; i%2 == 0 {
			f.scanProse(part, start)
		} else {
			body := strings.TrimRight(part, "`")
			block := dropLanguage(strings.TrimLeft(body, "`"))
			f.scanBlock(block, start+len(body)-len(block), i < len(parts)-1)
		}
		start += len(part) + len(fence)
	}
}

// dropLanguage removes the word that follows an opening fence, unless it is SQL.
func dropLanguage(block string) string {
	for t := range sqlbox.Tokens(block) {
		if sqlbox.IsWordByte(t.Text[0]) && strings.TrimLeft(block[:t.Start], " ") == "" && !startsQuery(t) && !startsChange(t) {
			return block[t.End():]
		}
		break
	}
	return block
}

func startsQuery(t sqlbox.Token) bool { return t.Is("select", "with") }

func startsChange(t sqlbox.Token) bool { return destroys(t) || t.Is("create", "insert", "pragma") }

func destroys(t sqlbox.Token) bool {
	return t.Is("drop", "delete", "update", "alter", "attach", "vacuum", "truncate")
}

// scanBlock finds the statements in a fence. There a query with a syntax error
// is still the model's answer, unless the fence was cut off.
func (f *finder) scanBlock(block string, start int, closed bool) {
	for _, s := range f.statements(block) {
		text := block[s[0].Start:s[len(s)-1].End()]
		isQuery := (startsQuery(s[0]) || len(s) > 1 && s[0].Is("(") && startsQuery(s[1])) && has(s, "select") // Python has a with too
		switch {
		case startsChange(s[0]), isQuery && finished(s) && (closed || f.parses(text)):
			f.add(candidate{text: text, start: start + s[0].Start, first: s[0]})
		case isQuery, s[0].Is("with") && !closed:
			f.fragments = true
		default:
			f.scanProse(text, start+s[0].Start)
		}
	}
}

// statements splits a fence at its semicolons, and where a line starts a query
// after one that is whole without a semicolon.
func (f *finder) statements(block string) [][]sqlbox.Token {
	var all [][]sqlbox.Token
	for _, s := range sqlbox.Statements(block) {
		from, depth := 0, 0
		for i, t := range s {
			switch {
			case t.Is("("):
				depth++
			case t.Is(")"):
				depth--
			case i > from && depth == 0 && startsQuery(t) && startsQuery(s[from]) &&
				strings.Contains(block[s[i-1].End():t.Start], "\n") && f.parses(block[s[from].Start:s[i-1].End()]):
				all, from = append(all, s[from:i]), i
			}
		}
		all = append(all, s[from:])
	}
	return all
}

func has(s []sqlbox.Token, keyword string) bool {
	return slices.ContainsFunc(s, func(t sqlbox.Token) bool { return t.Is(keyword) })
}

// finished reports whether a statement neither breaks off nor leaves a gap.
func finished(s []sqlbox.Token) bool {
	for i, t := range s {
		if t.Is("…") || i > 0 && t.Is(".") && s[i-1].Is(".") {
			return false
		}
	}
	last := s[len(s)-1]
	return !last.Unclosed && !last.Is("select", "by", "as", "in", "like", "not", ".") && (last.Is(")", "*") || !continues(last))
}

// continues reports whether t can only carry a query on.
func continues(t sqlbox.Token) bool {
	return t.Is("from", "where", "and", "or", "join", "inner", "left", "on", "group", "order", "having", "limit",
		"union", "intersect", "except", "fetch", ",", "(", ")", "=", "<", ">")
}
