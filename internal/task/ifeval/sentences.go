package ifeval

import (
	"encoding/json"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	punktdata "github.com/neurosnap/sentences/data"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Sentences counts sentences as NLTK 3.8 does, by the Punkt method (Kiss and Strunk 2006)
// with its English model. A line break ends none, and the "1." of a list often is one.
func Sentences(text string) int { return len(sentences(text)) }

// A punktModel is what Punkt learnt from its corpus. Words are in lower case.
type punktModel struct {
	AbbrevTypes  map[string]int // without their last period
	Collocations map[string]int // "a,b" if "a. b" is no break
	SentStarters map[string]int
	OrthoContext map[string]int // how a word was seen, in the bits below
}

const (
	upperFirst = 2 << iota // with a capital, at the start of a sentence
	upperInside
	upperElsewhere
	lowerFirst
	lowerInside
	lowerElsewhere

	seenUpper = upperFirst | upperInside | upperElsewhere
	seenLower = lowerFirst | lowerInside | lowerElsewhere
)

// Only the model comes from that module: its tokenizer divides otherwise than NLTK's.
var english = sync.OnceValue(func() *punktModel {
	var m punktModel
	if err := json.Unmarshal(punktdata.MustAsset("data/english.json"), &m); err != nil {
		panic(err)
	}
	return &m
})

const (
	endMarks = ".?!"
	nonWord  = `?!)";}]*:@'({[` // these end a token
)

var (
	closingMarks = lazyre.New(`^["')\]}]+(` + space + `+|--|$)`)
	numeral      = lazyre.New(`^-?[.,]?\p{Nd}[\p{Nd},.-]*$`)
)

func sentences(text string) (list []string) {
	start := 0
	for _, end := range append(sentenceEnds(text), len(text)) {
		sentence := strings.TrimSpace(text[start:end])
		if n := len(list); n > 0 { // closing quotes and brackets belong to the sentence before
			marks := strings.TrimSuffix(closingMarks().FindString(sentence), "--")
			list[n-1] += marks
			sentence = sentence[len(marks):]
		}
		if start = end; sentence != "" {
			list = append(list, sentence)
		}
	}
	return list
}

// sentenceEnds returns the offset after each mark that ends a sentence, but for the
// text's last. Of the marks in one run without spaces, only the last candidate is tried.
func sentenceEnds(text string) (ends []int) {
	for rest := text; ; {
		word, after := cutField(rest)
		if word == "" {
			return ends
		}
		rest = after
		next, _ := cutField(rest)
		start := len(text) - len(rest) - len(word)
		if len(word) > 1 && strings.IndexByte("?!", word[0]) >= 0 && strings.IndexByte(nonWord, word[1]) >= 0 {
			ends = append(ends, start+1) // NLTK tries this one too, as in "Bravo !!"
		}
		for i := len(word) - 1; i >= 0; i-- {
			var context string
			switch {
			case strings.IndexByte(endMarks, word[i]) < 0:
				continue
			case i == len(word)-1 && next != "":
				context = word + " " + next
			case i < len(word)-1 && strings.IndexByte(nonWord, word[i+1]) >= 0:
				context = word[:i+2]
			default:
				continue
			}
			if english().hasBreak(punktTokens(context)) {
				ends = append(ends, start+i+1)
			}
			break
		}
	}
}

// cutField returns the first run of text without white space, and what follows it.
func cutField(text string) (field, rest string) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// punktTokens divides punctuation from words, but leaves a word its period.
func punktTokens(text string) (tokens []string) {
	isRun := func(s string) bool { return strings.HasPrefix(s, "--") || strings.HasPrefix(s, "..") }
	endsWord := func(s string) bool { return s == "" || strings.IndexByte(nonWord, s[0]) >= 0 || isRun(s) }
	for field := range strings.FieldsSeq(text) {
		for field != "" {
			n := 1
			if isRun(field) {
				n = len(field) - len(strings.TrimLeft(field, field[:1]))
			} else if strings.IndexByte("(\"`{[:;&#*@)}]-,", field[0]) < 0 {
				for !endsWord(field[n:]) && (field[n] != ',' || !endsWord(field[n+1:])) {
					n++
				}
			}
			tokens, field = append(tokens, field[:n]), field[n:]
		}
	}
	return tokens
}

// hasBreak reports whether a sentence ends at any token but the last.
func (m *punktModel) hasBreak(tokens []string) bool {
	for i := 1; i < len(tokens); i++ {
		if m.breaks(tokens[i-1], tokens[i]) {
			return true
		}
	}
	return false
}

// breaks reports whether a sentence ends between two tokens.
func (m *punktModel) breaks(token, next string) bool {
	if !strings.HasSuffix(token, ".") {
		return token == "?" || token == "!"
	}
	word, nextWord := wordOf(token), wordOf(next)
	if m.isShortened(next) {
		nextWord = strings.ToLower(next)
	}
	first, _ := utf8.DecodeRuneInString(next)
	letter, size := utf8.DecodeRuneInString(token)
	initial := len(token) == size+1 && isWordRune(letter) && !unicode.IsDigit(letter)
	seen := m.OrthoContext[nextWord]
	continues := len(next) == 1 && strings.Contains(";:,.!?", next) ||
		isLower(first) && (seen&seenUpper != 0 || seen&lowerFirst == 0)
	switch {
	case m.Collocations[word+","+nextWord] != 0:
		return false
	case m.isShortened(token):
		starts := seen&seenLower != 0 && seen&upperInside == 0 || m.SentStarters[nextWord] != 0
		return !initial && isUpper(first) && starts
	case initial: // it belongs to a name, if the next word is one
		return !continues && (!isUpper(first) || seen&seenLower != 0)
	}
	return word != anyNumber || !continues
}

// isShortened reports whether a token is an abbreviation or an ellipsis.
func (m *punktModel) isShortened(token string) bool {
	word, ok := strings.CutSuffix(strings.ToLower(token), ".")
	lastPart := word[strings.LastIndexByte(word, '-')+1:]
	return ok && (strings.HasSuffix(word, ".") || m.AbbrevTypes[word] != 0 || m.AbbrevTypes[lastPart] != 0)
}

const anyNumber = "##number##"

// wordOf returns a token as the model lists it.
func wordOf(token string) string {
	if numeral().MatchString(token) {
		return anyNumber
	}
	return strings.ToLower(strings.TrimSuffix(token, "."))
}
