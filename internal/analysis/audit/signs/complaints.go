package signs

import (
	"slices"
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
	long := len(text) > maxMessage
	if long {
		start, end := text[:maxMessage/4], text[len(text)-maxMessage/4:]
		text = strings.ToValidUTF8(start+"\n"+end, "")
	}
	own := text
	if strings.ContainsAny(text, "\"“`>") {
		// A quotation reads as one word. Offsets stay.
		own = quotation().ReplaceAllStringFunc(text, func(q string) string { return strings.Repeat("x", len(q)) })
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

var partClauses = strings.NewReplacer(" but ", ", but ", " - ", ", ")

func endsClause(r rune) bool { return strings.ContainsRune(",;:()—–…", r) }

// complaint returns the kind of sign that the message is by its words, and the
// sentence that shows it. The kind is empty if there is none.
func (m message) complaint(earlier []*exchange) (kind, quote string) {
	if m.has(ownChange) {
		return "", ""
	}
	for _, s := range m.sentences {
		if s.cues&faults != 0 || s.blames() {
			return Correction, s.text
		}
	}
	for _, s := range m.sentences {
		if s.saysAgain() && s.cues&elsewhere == 0 {
			return UserRepeats, s.text
		}
	}

	// What follows may as well be an answer, or users correcting themselves.
	reply := &earlier[len(earlier)-1].reply
	if reply.text == "" {
		return "", ""
	}
	for i, s := range m.sentences {
		if s.question || s.cues&elsewhere != 0 {
			continue
		}
		rejected := s.rejected()
		if (s.cues&recalls != 0 || s.cues&wanted != 0 && rejected != nil) && !turnsAround().MatchString(s.text) {
			return Correction, s.text
		}
		if m.has(mayChange) || slices.ContainsFunc(earlier, func(e *exchange) bool { return e.user.hasAll(rejected) }) {
			continue
		}
		no := i == 0 && m.opensWithNo()
		switch {
		case s.cues&clarifies != 0 && !reply.asks(asksWhich),
			no && !reply.asks(0),
			// It turns down what the reply stated, or took for granted, and not what it offered.
			i < 2 && rejected != nil && (no || reply.hasAll(rejected) || strings.Contains(s.text, " should ")) &&
				!reply.questions().hasAll(rejected):
			return Correction, s.text
		}
	}
	return "", ""
}

// turnsAround matches "I said blue, but I like red now", and not "…, but you chose red".
var turnsAround = lazyre.New(`(?i) but (now|actually|I|we|let)\b`)

// opensWith reports whether the first clause has only the given words.
func (s sentence) opensWith(words ...string) bool {
	return len(s.clauses) > 0 && !slices.ContainsFunc(s.clauses[0], func(w prose.Word) bool {
		return !slices.Contains(words, w.Text)
	})
}

func (m message) opensWithNo() bool {
	first := m.sentences[0]
	return first.opensWith("no", "nope") && len(first.clauses)+len(m.sentences) > 2 && !m.has(declines)
}

// saysAgain takes "Again, I have no receipt", and not "Again, but shorter".
func (s sentence) saysAgain() bool {
	return s.cues&restates != 0 || s.cues&again != 0 && s.opensWith("again", "once", "more", "one", "time") &&
		len(s.clauses) > 1 && s.cues&closes == 0 && !strings.Contains(s.text[:min(len(s.text), 20)], " but ")
}

// blames reports whether the sentence is such as "Wrong.", "You booked the wrong
// day", "The sum you gave is off" or "I wanted tea, but you put coffee".
func (s sentence) blames() bool {
	if s.question || s.cues&(supposes|elsewhere) != 0 || len(s.clauses) == 0 {
		return false
	}
	if first := s.clauses[0]; len(first) <= 2 && (first[0].Text == "wrong" || first[0].Text == "incorrect") {
		return true
	}
	return slices.ContainsFunc(s.clauses, func(words []prose.Word) bool {
		clause := joined(words)
		contrary := s.cues&wanted != 0 && words[0].Text == "you" && strings.Contains(s.text, " but you ")
		return (contrary || strings.Contains(clause, "you") && blame().MatchString(clause)) && !noBlame().MatchString(clause)
	})
}

var (
	blame = lazyre.New(`^(you|your (` + work + `)|(the|that|this|those|what) (\w+ ){0,3}you) (\S+ ){0,9}` +
		`(` + wrong + `|incorrectly|(is|are) off|not (` + right + `)|(made|is) an? (\w+ )?(mistake|error))\b`)
	// A customer's "you" may be the shop.
	noBlame = lazyre.New(`\b(not|never|nothing) (\w+ )?(` + wrong + `)|` +
		`you (sent|shipped|delivered|charged|billed|said|say|mean|(are|were) (right|an?)|know|need|can|should|must|will|may)\b`)
)

func joined(words []prose.Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return strings.Join(texts, " ")
}

var contrast = lazyre.New(`, not ([^,]+)|^Not ((?:the |that |[A-Z\d])[^,]*),|(?:s not|sn't) ([^,]+), it['’]?s `)

// rejected returns the few words that a sentence such as "Austin, not Boston" turns down, or nil.
func (s sentence) rejected() []string {
	if len(s.clauses) < 2 || s.cues&declines != 0 {
		return nil
	}
	match := contrast().FindStringSubmatch(s.text)
	if match == nil {
		return nil
	}
	rest := strings.Join(match[1:], "")
	named := slices.DeleteFunc(tokens(rest), func(token string) bool { return prose.Stem(token) == "" })
	if len(named) == 0 || len(named) > 3 {
		return nil
	}
	return named
}
