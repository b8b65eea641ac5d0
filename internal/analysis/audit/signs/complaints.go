package signs

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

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
		no := i == 0 && m.opensWithNo()
		if s.question && !no || s.cues&elsewhere != 0 {
			continue
		}
		rejected := s.rejected()
		if (s.cues&recalls != 0 || s.cues&wanted != 0 && rejected != nil) && !turnsAround().MatchString(s.text) {
			return Correction, s.text
		}
		if m.has(mayChange) || slices.ContainsFunc(earlier, func(e *exchange) bool { return e.user.hasAll(rejected) }) {
			continue
		}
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
var turnsAround = lazyre.New(`(?i) but (now|actually|meant|I|we|let)\b`)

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
	claims := s.clauses
	if s.question && len(claims) > 0 {
		claims = claims[:len(claims)-1]
	}
	if s.cues&(supposes|elsewhere) != 0 || len(claims) == 0 {
		return false
	}
	if first := claims[0]; len(first) <= 2 && (first[0].Text == "wrong" || first[0].Text == "incorrect") {
		return true
	}
	return slices.ContainsFunc(claims, func(words []prose.Word) bool {
		clause := joined(words)
		contrary := s.cues&wanted != 0 && words[0].Text == "you" && strings.Contains(s.text, " but you ")
		blamed := strings.Contains(clause, "you") && blame().MatchString(clause)
		return (contrary || blamed) && !noBlame().MatchString(clause)
	})
}

var (
	blame = lazyre.New(`^(you|your (` + work + `)|(the|that|this|those|what) (\w+ ){0,3}you) (\S+ ){0,9}` +
		`(` + wrong + `|incorrectly|(is|are) off|not (` + right + `)|(made|is) an? (\w+ )?(mistake|error))\b`)
	// A customer's "you" may be the shop.
	noBlame = lazyre.New(`\b(not|never|nothing) (\w+ )?(` + wrong + `)|` +
		`you (sent|shipped|delivered|charged|billed|said|say|mean|` +
		`(are|were) (right|an?)|know|need|can|should|must|will|may)\b`)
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
