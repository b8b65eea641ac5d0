package math

import (
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

type tokenKind uint8

const (
	nothing tokenKind = iota // beyond either end of a sentence
	word
	numeral
	operator
	equals
	dash  // a hyphen or range, with no space around it
	pause // a comma, semicolon or long dash
	colon
	opening
	closing
)

// A token is a piece of a sentence, with Markdown and LaTeX reduced to flags.
type token struct {
	kind tokenKind
	text string         // of a word
	stem string         // of a word of substance
	cues cue            // of the phrases that start at a word
	num  *number.Number // of a numeral

	money, bold, boxed bool
}

type tokens []token

// at returns the token at i, or one of kind nothing.
func (ts tokens) at(i int) *token {
	if i < 0 || i >= len(ts) {
		return &edge
	}
	return &ts[i]
}

var edge token

// A lexer turns the sentences of one text into tokens, in order.
type lexer struct {
	text    string
	numbers []number.Number // those not yet passed
	out     tokens

	equation    bool // the sentence has an equals sign
	numerals    int  // so far in it
	money, bold bool
	box         int // the depth of braces inside \boxed
}

// sentence returns tokens that are valid until the next call.
func (l *lexer) sentence(s prose.Sentence) tokens {
	*l = lexer{text: l.text, numbers: l.numbers, out: l.out[:0], equation: strings.Contains(l.text[s.Start:s.End], "=")}
	w := 0
	for i := s.Start; i < s.End; {
		for len(l.numbers) > 0 && l.numbers[0].Start < i {
			l.numbers = l.numbers[1:]
		}
		for w < len(s.Words) && s.Words[w].Start < i {
			w++
		}
		switch {
		case len(l.numbers) > 0 && l.numbers[0].Start == i:
			n := &l.numbers[0]
			l.money = l.money || strings.ContainsAny(l.text[n.Start:n.End], "$€£")
			l.emit(token{kind: numeral, num: n})
			l.numerals++
			i = n.End
		case w < len(s.Words) && s.Words[w].Start == i:
			l.word(s.Words, w)
			i = s.Words[w].End
		default:
			i += l.symbol(i)
		}
	}
	return l.out
}

func (l *lexer) emit(t token) {
	t.money, t.bold, t.boxed = l.money, l.bold, l.box > 0
	l.out, l.money = append(l.out, t), false
}

func (l *lexer) word(words []prose.Word, i int) {
	switch w := words[i].Text; w {
	case `\times`, `\cdot`, `\div`, `\frac`, `\dfrac`, "plus", "minus", "divided", "multiplied":
		l.emit(token{kind: operator})
	case `\approx`, `\rightarrow`, `\to`, "equals":
		l.emit(token{kind: equals})
	case `\boxed`, `\fbox`:
		l.box = 1
	case "x", "times":
		if rest := strings.TrimLeft(l.text[words[i].End:], ` \$(`); len(l.out) > 0 && rest != "" && isDigit(rest[0]) {
			l.emit(token{kind: operator})
			return
		}
		fallthrough
	default:
		if w[0] != '\\' {
			l.emit(token{kind: word, text: w, stem: stemOf(w), cues: cues.At(words, i)})
		}
	}
}

// symbol reads the punctuation at i and returns its length.
func (l *lexer) symbol(i int) int {
	r, size := utf8.DecodeRuneInString(l.text[i:])
	before, after := l.text[:i], l.text[i+size:]
	switch r {
	case '\\': // \( \[ \, and the like only lay out a formula
		if after != "" && strings.IndexByte("()[],;:! ", after[0]) >= 0 {
			return 2
		}
	case '$', '€', '£', '¥', '₹':
		l.money = after != "" && isDigit(after[0])
	case '=', '≈', '→':
		l.emit(token{kind: equals})
	case '^': // an exponent is no claim, and the 18 of 18 m^2 no operand
		if l.box > 0 && strings.HasPrefix(after, "{") {
			l.box++
		}
		return len(l.text) - i - len(strings.TrimLeft(strings.TrimPrefix(after, "{"), "0123456789"))
	case '+', '×', '÷', '·', '−':
		l.emit(token{kind: operator})
	case '*':
		if strings.HasPrefix(after, "*") {
			l.bold = !l.bold
			return 2
		}
		fallthrough
	case '/', '-', '–':
		l.ambiguous(r, before, after)
	case ',', ';', '—', '|':
		l.emit(token{kind: pause})
	case ':':
		l.emit(token{kind: colon})
	case '(':
		l.emit(token{kind: opening})
	case ')':
		l.emit(token{kind: closing})
	case '{', '}':
		l.brace(r, after)
	}
	return size
}

// ambiguous reads a mark that is an operator only before a number or a
// variable, and otherwise emphasis, "per", a hyphen or a dash.
func (l *lexer) ambiguous(mark rune, before, after string) {
	rest := strings.TrimLeft(after, " \u00a0\\$(")
	spaced := strings.HasPrefix(after, " ") || strings.HasPrefix(after, "\u00a0")
	operand := rest != "" && (isDigit(rest[0]) || spaced && (len(rest) == 1 || rest[1] == ' '))
	switch isDash := mark == '-' || mark == '–'; {
	case isDash && operand && l.equation:
		l.emit(token{kind: operator})
	case isDash && !spaced && !strings.HasSuffix(before, " "):
		l.emit(token{kind: dash})
	case mark == '*' && !spaced && (before == "" || strings.HasSuffix(before, " ")):
	case operand && (l.equation || l.numerals > 0):
		l.emit(token{kind: operator})
	case isDash:
		l.emit(token{kind: pause})
	}
}

func (l *lexer) brace(r rune, after string) {
	switch {
	case r == '}' && strings.HasPrefix(after, "{") && l.box == 0: // the bar of a fraction
		l.emit(token{kind: operator})
	case l.box == 0:
	case r == '{':
		l.box++
	case l.box <= 2:
		l.box = 0
	default:
		l.box--
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
