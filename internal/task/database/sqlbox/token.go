package sqlbox

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// A Token is a word, a quoted string or name, or one byte of punctuation.
type Token struct {
	Text     string
	Start    int  // in bytes
	Unclosed bool // its closing quote is missing
}

// End returns the offset just past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is one of the words, ignoring case.
func (t Token) Is(words ...string) bool {
	for _, w := range words {
		if strings.EqualFold(t.Text, w) {
			return true
		}
	}
	return false
}

// Tokens yields the tokens of sql, skipping white space and comments.
func Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for pos := 0; pos < len(sql); {
			rest, n, closed, skip := sql[pos:], 1, true, false
			switch c := rest[0]; {
			case c <= ' ':
				skip = true
			case strings.HasPrefix(rest, "--"):
				n, _ = through(rest, 2, "\n")
				skip = true
			case strings.HasPrefix(rest, "/*"):
				n, _ = through(rest, 2, "*/")
				skip = true
			case c == '\'' || c == '"' || c == '`': // a doubled quote makes two tokens, harmlessly
				n, closed = through(rest, 1, rest[:1])
			case c == '[':
				n, closed = through(rest, 1, "]")
			case IsWordByte(c):
				for n < len(rest) && IsWordByte(rest[n]) {
					n++
				}
			}
			if !skip && !yield(Token{rest[:n], pos, !closed}) {
				return
			}
			pos += n
		}
	}
}

// through returns the offset just past the first end in s[from:], or else len(s).
func through(s string, from int, end string) (n int, found bool) {
	if i := strings.Index(s[from:], end); i >= 0 {
		return from + i + len(end), true
	}
	return len(s), false
}

// IsWordByte reports whether c can be part of a keyword, name or number.
func IsWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Statements splits sql at its semicolons into statements that are not empty.
func Statements(sql string) [][]Token {
	var all [][]Token
	ended := true
	for t := range Tokens(sql) {
		switch {
		case t.Text == ";":
			ended = true
		case ended:
			all, ended = append(all, []Token{t}), false
		default:
			all[len(all)-1] = append(all[len(all)-1], t)
		}
	}
	return all
}
