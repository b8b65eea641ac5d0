package shard

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"

	"github.com/astray-eval/astray/internal/text/facts"
)

var (
	itemNumber = regexp.MustCompile(`(?m)^[ \t]*\(?\d{1,2}[.)][ \t]`)
	// An apostrophe opens a quotation only after a space, and closes one only before no letter.
	quotation = regexp.MustCompile("(?s:```.*?```)|`[^`\n]+`|“[^“”]+”|«[^«»]+»|„[^„“”]+[“”]|「[^「」]+」|" +
		`\B"[^"\n]+"\B|\B['‘][^'‘’\n\s][^'‘’\n]*['’]\B`)
	token = regexp.MustCompile(`[A-Za-z0-9]+(?:[-_.@/+:]+[A-Za-z0-9]+)*`)
	code  = regexp.MustCompile(`^[A-Za-z]\w*\d|^[A-Z]+-\d|^0\d\d|[_@]|://`)
)

// A passage is a text, and what a rewording of it must neither drop nor add.
type passage struct {
	text   string // without the numbers of a list's items
	folded string

	numbers  tally
	codes    []string  // such as order numbers, identifiers and addresses
	quotes   []string  // folded, and without their marks
	mentions facts.Set // its words and codes
}

func newPassage(texts ...string) passage {
	p := passage{text: itemNumber.ReplaceAllString(norm.NFC.String(strings.Join(texts, "\n")), "")}
	p.folded, p.numbers, p.mentions = fold(p.text), newTally(p.text), facts.In(p.text)
	for _, t := range token.FindAllString(p.text, -1) {
		if p.mentions[strings.ToLower(t)] = true; code.MatchString(t) {
			p.codes = append(p.codes, t)
		}
	}
	for _, q := range quotation.FindAllString(p.text, -1) {
		p.quotes = append(p.quotes, fold(strings.Trim(q, "`\"'“”‘’«»„「」.,!? \n")))
	}
	return p
}

// lacks returns the names, codes and quotations of q that p does not
// have. The context helps to tell a name from a word that opens a sentence.
func (p passage) lacks(q passage, context string) []string {
	missing := p.mentions.Lacks(slices.Concat(q.codes, facts.Names(q.text, context)))
	for _, quote := range q.quotes {
		if !strings.Contains(p.folded, quote) {
			missing = append(missing, quote)
		}
	}
	seen := make(map[string]bool)
	return slices.DeleteFunc(missing, func(fact string) (again bool) {
		again, seen[fact] = seen[fact], true
		return again
	})
}

var straighten = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// fold removes the differences that copying a text may make: case, spacing,
// the encoding of accents and the shape of quotes.
func fold(text string) string {
	return strings.ToLower(straighten.Replace(strings.Join(strings.Fields(norm.NFC.String(text)), " ")))
}

// words returns the words of text in lower case. In a script without spaces,
// they are as Unicode cuts them: mostly one character each.
func words(text string) (all []string) {
	for segments := uax29.FromString(strings.ToLower(norm.NFC.String(text))); segments.Next(); {
		all = slices.AppendSeq(all, strings.FieldsFuncSeq(segments.Value(), func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
		}))
	}
	return all
}

var commonWords = strings.Fields(`a an the and or but if so of to in on at by for from with as is are was were be been am has have had do does did
	it its i me my we our you your he his him she her they their them this that these those there what how will would can should not no also s t`)

// stems returns the starts of text's words, but for the commonest.
func stems(text string) map[string]bool {
	set := make(map[string]bool)
	for _, w := range words(text) {
		if !slices.Contains(commonWords, w) {
			set[stem(w)] = true
		}
	}
	return set
}

func stem(word string) string {
	runes := []rune(strings.TrimSuffix(word, "s"))
	return string(runes[:min(len(runes), 4)])
}

// share returns the part of a that is in b, or 1 if a is empty.
func share(a, b map[string]bool) float64 {
	if len(a) == 0 {
		return 1
	}
	n := 0
	for stem := range a {
		if b[stem] {
			n++
		}
	}
	return float64(n) / float64(len(a))
}
