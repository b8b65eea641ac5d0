package math

import (
	"strings"
	"unicode"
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
	text string // of a word
	stem string // of a word of substance
	kind tokenKind
	cues cue            // of the phrases that start at a word
	num  *number.Number // of a numeral

	start int // its offset in the text

	money, bold, boxed bool
	computed           bool // the numeral is a whole expression, such as 2√3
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

	start       int  // of the token that is being read
	parsed      int  // no expression with a power or a root starts before this offset
	hasBox      bool // the sentence has \boxed
	equation    bool // the sentence has an equals sign
	numerals    int  // so far in it
	money, bold bool
	box         int // the depth of braces inside \boxed
}

// sentence returns tokens that are valid until the next call.
func (l *lexer) sentence(s prose.Sentence) tokens {
	*l = lexer{text: l.text, numbers: l.numbers, out: l.out[:0], equation: strings.Contains(l.text[s.Start:s.End], "=")}
	if !mayBeHigher(l.text[s.Start:s.End]) {
		l.parsed = s.End
	}
	w := 0
	for i := s.Start; i < s.End; {
		for len(l.numbers) > 0 && l.numbers[0].Start < i {
			l.numbers = l.numbers[1:]
		}
		for w < len(s.Words) && s.Words[w].Start < i {
			w++
		}
		l.start = i
		if i >= l.parsed {
			if end := l.expression(i, s.End); end > i {
				i = end
				continue
			}
		}
		switch {
		case l.text[i] == ' ':
			i++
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

// mayBeHigher is a quick test for the signs of a power, a root, a factorial or π.
func mayBeHigher(s string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case c == '^', c == '\\', c >= utf8.RuneSelf, c == 'q' && i > 0 && s[i-1] == 's':
			return true
		case isDigit(c):
			rest := strings.TrimLeft(s[i+1:min(len(s), i+5)], " *")
			if strings.HasPrefix(rest, "pi") || strings.HasPrefix(s[i+1:], "**") && rest != "" && isDigit(rest[0]) {
				return true
			}
		}
	}
	return false
}

// expression reads one with a power or a root at i as a single numeral, and
// returns its end. With none there, it returns i.
func (l *lexer) expression(i, limit int) int {
	first, _ := utf8.DecodeRuneInString(l.text[i:])
	opens := len(l.numbers) > 0 && l.numbers[0].Start == i || strings.ContainsRune(`(\spπ√`, first) // sqrt, pi
	if !opens || strings.HasPrefix(l.text[i:], `\ `) {
		return i
	}
	start := i
	if n := len(l.out); i > 0 && l.text[i-1] == '-' && (n == 0 || l.out[n-1].kind == dash || l.out[n-1].kind == pause) {
		start-- // its sign was taken for punctuation
	}
	e, ok := number.Evaluate(l.text[:limit], start)
	if l.parsed = e.End; !ok || !e.Higher {
		return i
	}
	if n := len(l.out); start < i && n > 0 {
		l.out = l.out[:n-1]
	}
	l.emit(token{kind: numeral, computed: true, num: &number.Number{Value: e.Value, Start: start, End: e.End}})
	l.numerals++
	return e.End
}

func (l *lexer) emit(t token) {
	t.start = l.start
	t.money, t.bold, t.boxed = l.money, l.bold, l.box > 0
	l.out, l.money = append(l.out, t), false
}

func (l *lexer) word(words []prose.Word, i int) {
	switch w := words[i].Text; w {
	case `\times`, `\cdot`, `\div`, `\frac`, `\dfrac`, "plus", "minus", "divided", "multiplied",
		`\pm`, `\sqrt`, `\pi`, `\binom`, `\log`, `\ln`, `\sin`, `\cos`, `\tan`, "squared", "cubed", "π":
		l.emit(token{kind: operator})
	case `\le`, `\leq`, `\ge`, `\geq`, `\lt`, `\gt`, `\ne`, `\neq`:
		l.inequality()
	case `\approx`, `\rightarrow`, `\to`, "equals":
		l.emit(token{kind: equals})
	case `\boxed`, `\fbox`:
		l.box, l.hasBox = 1, true
	case "x", "times", "log", "ln", "sin", "cos", "tan":
		if l.operates(w, words[i].End) {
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

// operates reports whether a word that ends at end is an operator there, as in "3 x 4" or "log(4)".
func (l *lexer) operates(word string, end int) bool {
	if word != "x" && word != "times" {
		return strings.HasPrefix(l.text[end:], "(")
	}
	rest := strings.TrimLeft(l.text[end:], ` \$(`)
	spelled := len(l.numbers) > 0 && l.numbers[0].Start == end+1
	return len(l.out) > 0 && (spelled || rest != "" && isDigit(rest[0]))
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
	case '<', '>', '≤', '≥', '≠':
		if strings.HasSuffix(before, " ") || l.box > 0 {
			l.inequality()
		}
	case '_':
		if strings.HasPrefix(after, "_") {
			l.bold = !l.bold
			return 2
		}
		if before == "" || strings.HasSuffix(before, " ") {
			break
		}
		fallthrough
	case '^': // an index or an exponent is no claim, and the 18 of 18 m^2 no operand
		if r == '^' && endsInDigit(before) && !isSuffix(after) {
			l.emit(token{kind: operator})
		}
		if l.box > 0 && strings.HasPrefix(after, "{") {
			l.box++
		}
		return len(l.text) - i - len(strings.TrimLeft(strings.TrimPrefix(after, "{"), "0123456789"))
	case '+', '×', '÷', '·', '−', '±', '√':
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
		if endsInDigit(before) && after != "" && isDigit(after[0]) && !strings.HasPrefix(after, "00") {
			l.emit(token{kind: operator}) // a ratio, or a time of day
		} else {
			l.emit(token{kind: colon})
		}
	case '(':
		l.emit(token{kind: opening})
	case ')':
		l.emit(token{kind: closing})
	case '{', '}':
		l.brace(r, after)
	}
	return size
}

// inequality reads the sign of "x > 5", which makes 5 a bound and not a value.
func (l *lexer) inequality() {
	if l.box > 0 || l.followsVariable() {
		l.emit(token{kind: operator})
	}
}

// ambiguous reads a mark that is an operator only before a number or a
// variable, and otherwise emphasis, "per", a hyphen or a dash.
func (l *lexer) ambiguous(mark rune, before, after string) {
	rest := strings.TrimLeft(after, " \u00a0\\$(")
	spaced := strings.HasPrefix(after, " ") || strings.HasPrefix(after, "\u00a0")
	operand := rest != "" && (isDigit(rest[0]) || spaced && (len(rest) == 1 || rest[1] == ' '))
	switch isDash := mark == '-' || mark == '–'; {
	case isDash && operand && (l.equation || spaced && l.followsVariable()),
		isDash && l.box > 0 && l.out.at(len(l.out)-1).boxed && len(rest) > 1 && !isWordStart(rest):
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
	case r == '}' && strings.HasPrefix(after, "{") && l.box != 2: // the bar of a fraction
		l.emit(token{kind: operator})
		l.box = max(0, l.box-1)
	case l.box == 0:
	case r == '{':
		l.box++
	case l.box <= 2:
		l.box = 0
	default:
		l.box--
	}
}

// followsVariable reports whether the last token is one small letter.
func (l *lexer) followsVariable() bool {
	last := l.out.at(len(l.out) - 1)
	return len(last.text) == 1 && l.text[last.start] == last.text[0]
}

// isWordStart reports whether s starts with two letters, and so with no variable.
func isWordStart(s string) bool {
	return len(s) > 1 && unicode.IsLetter(rune(s[0])) && unicode.IsLetter(rune(s[1]))
}

// isSuffix reports whether what is raised after a number is a degree sign or the end of an ordinal.
func isSuffix(raised string) bool {
	raised = strings.TrimPrefix(raised, "{")
	return raised == "" || raised[0] == '\\' || raised[0] == 'o' || isWordStart(raised)
}

func endsInDigit(s string) bool { return s != "" && isDigit(s[len(s)-1]) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
