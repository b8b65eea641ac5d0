package signs

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

// maxMessage is the length from which a message is mostly pasted text, in bytes.
// Only its first and last sentence are then taken for the user's own words.
const maxMessage = 1200

// A message is what a user wrote, read for cues.
type message struct {
	sentences []sentence
	cues      cue // of them all
}

type sentence struct {
	text     string
	clauses  [][]prose.Word
	cues     cue
	question bool
}

func (m message) has(c cue) bool { return m.cues&c != 0 }

var (
	quotation    = lazyre.New("\"[^\"]*\"|“[^”]*”|`[^`\n]+`|(?m:^>.*)")
	unpunctuated = lazyre.New(`^(no|nope) (i|you|that|this|it|not)$`) // "no that is wrong"
	hesitation   = lazyre.New(`(?i)^\W*((oh|ah)\W+)?(sorry|(wait|actually)\W+no\b|no\W+(wait|actually|sorry))`)
)

func readMessage(text string) (m message) {
	long, own := len(text) > maxMessage, ""
	if long {
		start := strings.ToValidUTF8(text[:maxMessage/4], "")
		end := strings.ToValidUTF8(text[len(text)-maxMessage/4:], "")
		text, own = start+"\n"+end, withoutQuotations(start)+"\n"+withoutQuotations(end)
	} else {
		own = withoutQuotations(text)
	}
	if hesitation().MatchString(own[:min(len(own), 24)]) {
		m.cues |= mayChange
	}
	all := prose.Split(own)
	if long && len(all) > 2 {
		all = []prose.Sentence{all[0], all[len(all)-1]}
	}
	for _, split := range all {
		if split.Code {
			continue
		}
		s := sentence{text: text[split.Start:split.End], question: strings.Contains(own[split.Start:split.End], "?")}
		supposed := false
		for clause := range strings.FieldsFuncSeq(partClauses.Replace(own[split.Start:split.End]), endsClause) {
			words := plainWords(clause)
			if len(words) > 1 && len(s.clauses) == 0 && unpunctuated().MatchString(words[0].Text+" "+words[1].Text) {
				s.clauses, words = append(s.clauses, words[:1]), words[1:]
			}
			for i := range words {
				found := cues.At(words, i)
				if supposed = supposed || found&supposes != 0; supposed {
					found &^= faults | recalls | clarifies
				}
				s.cues |= found
			}
			if len(words) > 0 {
				s.clauses = append(s.clauses, words)
			}
		}
		m.sentences, m.cues = append(m.sentences, s), m.cues|s.cues
	}
	return m
}

// withoutQuotations turns each quotation into one word of the same length.
func withoutQuotations(text string) string {
	if !strings.ContainsAny(text, "\"“`>") {
		return text
	}
	return quotation().ReplaceAllStringFunc(text, func(q string) string { return strings.Repeat("x", len(q)) })
}

var partClauses = strings.NewReplacer(" but ", ", but ", " - ", ", ")

func endsClause(r rune) bool { return strings.ContainsRune(",;:()—–…", r) }
