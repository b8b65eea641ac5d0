package signs

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/prose"
)

// An exchange is the text of one turn.
type exchange struct{ user, reply passage }

// A passage is a text, and what has been worked out about it so far.
type passage struct {
	text   string
	tokens []string
	stems  string
	asked  *passage
	cues   cue // of what it asks
}

func (p *passage) split() []string {
	if p.tokens == nil {
		p.tokens = tokens(p.text)
	}
	return p.tokens
}

func (p *passage) gist() string {
	if p.stems == "" {
		p.stems = gistOf(p.split())
	}
	return p.stems
}

// topics counts the tokens that name something, up to three.
func (p *passage) topics() (n int) {
	for _, token := range p.split() {
		if prose.Stem(token) != "" && !isFiller(token) && !isNegation(token) {
			if n++; n == 3 {
				break
			}
		}
	}
	return n
}

// questions returns the sentences that ask for something or offer it.
func (p *passage) questions() *passage {
	if p.asked == nil {
		var asked strings.Builder
		text := prose.Tail(p.text)
		for _, s := range prose.Split(text) {
			if s.Is(prose.Asks | prose.Offer | prose.Lack) {
				asked.WriteString(text[s.Start:s.End] + "\n")
			}
			if s.Is(prose.Asks | prose.Lack) {
				p.cues |= cues.In(s.Words)
			}
		}
		p.asked = &passage{text: asked.String()}
	}
	return p.asked
}

// asks reports whether the text asks anything, with the given cues.
func (p *passage) asks(with cue) bool { return p.questions().text != "" && p.cues&with == with }

// hasAll reports whether there are any wanted tokens, and the text has them all.
func (p *passage) hasAll(wanted []string) bool {
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(t string) bool { return !slices.Contains(p.split(), t) })
}

// tokens returns the words, numbers and operators of text, in lower case. In
// scripts that put no space between words, each character is a token.
func tokens(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'") + " "
	all, start := make([]string, 0, len(text)/5), 0
	for i, r := range text {
		if 'a' <= r && r <= 'z' || r == '\'' && i > start {
			continue
		}
		alone := strings.ContainsRune("+=<>^/", r) || r == '-' && strings.ContainsAny(text[i+1:i+2], "0123456789") ||
			r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) {
			continue
		}
		if i > start {
			all = append(all, strings.TrimRight(text[start:i], "'"))
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if start = i + size; alone {
			all = append(all, text[i:start])
		}
	}
	return all
}

// gistOf returns the stems that decide what a message asks, in order, each as " stem,".
// "Could you cancel my order?" and "I want to cancel the order" have the same gist.
func gistOf(tokens []string) string {
	var gist strings.Builder
	for _, token := range tokens {
		stem := prose.Stem(token)
		switch token {
		case "not", "no", "or", "from", "he", "she", "his", "her", "who", "when", "where", "why", "how":
			stem = token
		}
		if stem != "" && !isFiller(token) {
			gist.WriteString(" " + stem + ",")
		}
	}
	return gist.String()
}

func isFiller(token string) bool {
	switch token {
	case "again", "ask", "asking", "still", "really", "want", "need", "like", "i'd", "hi", "hello", "hey", "ok", "okay":
		return true
	}
	return false
}

func isNegation(token string) bool {
	return token == "not" || token == "no" || token == "cannot" || strings.HasSuffix(token, "n't")
}
