// Package prose splits a model's reply into sentences and words, and says what
// each sentence does. Its cues are English. All of it takes linear time.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Sentence is a sentence, heading, list item or line of a formula.
type Sentence struct {
	Start, End int // byte offsets, without any list marker
	Line       int // from 0
	Words      []Word
	Intent     Intent

	Item   bool // its line is in a list
	LeadIn bool // it ends in a colon, or is a heading
	Code   bool // it is inside a fence
}

// A Word is a run of letters, in lower case. LaTeX commands keep their backslash.
type Word struct {
	Text       string
	Start, End int
}

// Split returns the sentences of text. A line break always ends one.
func Split(text string) []Sentence {
	lower := lowerASCII(text)
	sentences := make([]Sentence, 0, len(text)/48+2)
	words := make([]Word, 0, len(text)/5+2)
	offset, row, fenced := 0, -1, false
	for line := range strings.Lines(lower) {
		start, end := offset, offset+len(strings.TrimRight(line, " \t\r\n"))
		offset, row = offset+len(line), row+1
		if strings.Count(line, "```") == 1 && strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
			continue
		}
		skip, item, heading := marker(lower[start:end], len(sentences) == 0)
		for start += skip; start < end; {
			s := Sentence{Start: start, End: sentenceEnd(lower[:end], start), Line: row, Item: item, Code: fenced}
			first := len(words)
			words = appendWords(words, lower[:s.End], start)
			s.Words = words[first:len(words):len(words)]
			bare := strings.TrimRight(lower[start:s.End], closers)
			s.LeadIn = heading || strings.HasSuffix(bare, ":")
			if !fenced {
				s.Intent = intent(s.Words, strings.HasSuffix(bare, "?") || strings.HasSuffix(bare, "？"))
			}
			sentences = append(sentences, s)
			start = end - len(strings.TrimLeft(lower[s.End:end], " \t"))
		}
	}
	return sentences
}

// Tail returns the last 256 KiB of a reply, some 60,000 tokens. Reading no more
// than that bounds the memory that a runaway reply can take.
func Tail(reply string) string { return reply[max(0, len(reply)-256<<10):] }

// Words returns the words of text.
func Words(text string) []Word { return appendWords(nil, lowerASCII(text), 0) }

// closers may follow the mark that ends a sentence.
const closers = "*_)\"'”’"

// marker measures what opens a line: its indent, and a bullet, item number or heading mark.
func marker(line string, first bool) (length int, item, heading bool) {
	rest := strings.TrimLeft(line, " \t>")
	if after := strings.TrimLeft(rest, "#"); after != rest && strings.HasPrefix(after, " ") {
		rest, heading = strings.TrimLeft(after, " "), true
	}
	for _, bullet := range [...]string{"- ", "* ", "+ ", "• ", "•\u00a0", "*\t", "-\t"} {
		if after, ok := strings.CutPrefix(rest, bullet); ok {
			rest, item = strings.TrimLeft(after, " \t"), true
		}
	}
	numbered := strings.TrimPrefix(rest, "**")
	after := strings.TrimLeft(numbered, "0123456789")
	digits := numbered[:len(numbered)-len(after)]
	counts := digits == "1" || !first && 0 < len(digits) && len(digits) <= 2 // a reply may open with "18. That is all."
	if counts && (strings.HasPrefix(after, ". ") || strings.HasPrefix(after, ") ")) {
		rest, item = strings.TrimLeft(after[1:], " "), true
	}
	return len(line) - len(rest), item, heading
}

// sentenceEnd returns the end of the sentence that starts at start in line.
func sentenceEnd(line string, start int) int {
	for i := start; i < len(line); i++ {
		c := line[i]
		if c == "？"[0] && strings.HasPrefix(line[i:], "？") {
			return i + len("？")
		}
		if c != '.' && c != '?' && c != '!' || c == '!' && i > 0 && line[i-1] == '\\' {
			continue
		}
		rest := strings.TrimLeft(line[i+1:], closers)
		if strings.HasPrefix(rest, " ") && (c != '.' || !abbreviated(line[start:i])) {
			return len(line) - len(rest)
		}
	}
	return len(line)
}

// abbreviated reports whether a point after s would mark an abbreviation.
func abbreviated(s string) bool {
	s = s[max(0, len(s)-8):]
	switch s[strings.LastIndexAny(s, " (*")+1:] {
	case "mr", "mrs", "ms", "dr", "st", "vs", "e.g", "i.e", "approx", "rs", "sq":
		return true
	}
	return false
}

func appendWords(words []Word, s string, from int) []Word {
	for i := from; i < len(s); {
		start := i
		if s[i] == '\\' {
			i++
		}
		end, curly := wordEnd(s, i)
		if end == i {
			i = start + 1
			continue
		}
		text := s[start:end]
		if curly {
			text = strings.ReplaceAll(text, "’", "'")
		}
		words, i = append(words, Word{text, start, end}), end
	}
	return words
}

// wordEnd returns the end of the letters at start, and of apostrophes between them.
func wordEnd(s string, start int) (end int, curly bool) {
	end = start
	for i := start; i < len(s); {
		if c := s[i]; 'a' <= c && c <= 'z' {
			i++
			end = i
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r >= utf8.RuneSelf && unicode.IsLetter(r):
			end = i + size
		case (r == '\'' || r == '’') && i == end && i > start:
			curly = curly || r == '’'
		default:
			return end, curly
		}
		i += size
	}
	return end, curly
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
