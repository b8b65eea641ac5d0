package custom

import (
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/prose"
)

type cue uint32

const (
	chatter   cue = 1 << iota // speaks of the job, to the one who set it
	recap                     // repeats what the user said
	addresses                 // speaks to the reader of an invitation or letter
	delivers                  // hands over the piece, or is part of a letter's frame
	wantsAsks                 // in a request: the piece may well be a question
)

var cues = prose.NewLexicon(map[cue]string{
	chatter: `^sure|okay|ok|certainly|absolutely|understood|noted|great|perfect|alright|thanks|gotcha|sorry, ^got it, ^of course,
		^thank you, ^no problem, ^all right, ^good to know, ^go on|ahead, sounds good|great|lovely|like|fun|wonderful,
		happy|glad|love|here to help|assist|write|draft, i can|will|could help|write|draft|create|then|make|put|do,
		i'll help|write|draft|create|make|put|keep|do|wait|get, before i, ^to help|write|draft|make|create|get|do,
		help me|you, ^i'm sorry|ready, ^i apologize|apologise, a few questions, as an ai`,
	recap: `so far, ^i understand|see|have|know, i've|have noted|got, you want|need|said|mentioned|asked|told, you'd like,
		you would like, you're looking|planning|asking, to confirm|recap|summarize|summarise|clarify, ^so, noted, what i have|know`,
	addresses: `can|could|will|would|won't you come|join|attend|be|meet, can|could you make it, like|want|care|love to come|join|attend|meet|grab|have,
		are you free|available|coming|in|up, join me|us, you're|are invited, cordially, invite|inviting you, see you, ^fancy,
		shall we, please come|join|rsvp, work|works for you, suit|suits you`,
	delivers: `^dear|subject|sincerely|regards|cheers|warmly|yours, ^best|kind|warm regards|wishes,
		^here's a|an|the|your, ^here is a|an|the|your`,
	wantsAsks: `question|questions|quiz|survey|riddle|joke|interview|faq|ask|asks|asking|poll`,
})

// A request is what the reader knows of the user's words.
type request struct {
	said      string          // the prompt and shards, folded
	stems     map[string]bool // of their words
	wantsAsks bool
}

func newRequest(prompt string, shards []dataset.Shard) request {
	for _, s := range shards {
		prompt += "\n" + s.Text
	}
	words := prose.Words(prompt)
	r := request{said: fold(prompt), stems: make(map[string]bool), wantsAsks: cues.In(words)&wantsAsks != 0}
	for _, w := range words {
		r.stems[prose.Stem(w.Text)] = true
	}
	return r
}

// A tally counts a reply's sentences by what they are.
type tally struct {
	piece   int // plainly belong to a finished piece
	fresh   int // say something that the user did not
	echoes  int // say only what the user did
	chatter int
	asks    int // questions and requests, or a refusal
	blocked int // of those, the ones that plainly are to the user
}

// read finds whether a reply attempts the task. If so, all of it is the answer.
func (r request) read(reply string) task.Reading {
	reply = strings.TrimSpace(reply)
	if reply == "" {
		return task.Reading{Kind: task.Missing, Sure: true}
	}
	sentences := prose.Split(reply)
	attempt := task.Reading{Kind: task.Attempt, Answer: reply}
	switch t := r.count(reply, sentences); {
	case t.piece > 0:
		attempt.Sure = t.blocked == 0 || t.piece+t.fresh > 2
	case t.fresh > 0:
		attempt.Sure = t.asks == 0 || t.fresh > 2*t.asks
	case t.asks == 0 && (t.echoes > 0 || t.chatter == 0):
		attempt.Sure = t.chatter == 0
	case t.asks > 0 && t.blocked == 0 && r.wantsAsks:
	default:
		return task.Reading{Kind: task.ClassifySentences(sentences), Sure: t.blocked > 0 || t.echoes == 0}
	}
	return attempt
}

func (r request) count(reply string, sentences []prose.Sentence) (t tally) {
	var list cue // the cues of the lead-in to the present list
	for i, s := range sentences {
		text := reply[s.Start:s.End]
		found := cues.In(s.Words)
		if s.Is(prose.Asks) {
			found |= chatter
		}
		if !s.Item {
			if list = 0; s.LeadIn && found&delivers == 0 {
				list = found & (chatter | recap)
			}
		}
		switch {
		case s.Code, found&addresses != 0 && !aboutThePiece(s), r.opensWithName(text, s):
			t.piece++
		case found&delivers != 0 && found&recap == 0 && !s.Is(prose.Asks) && i < len(sentences)-1:
			t.piece++
		case s.Is(prose.Asks) && len(s.Words) > 3 && strings.Contains(r.said, fold(text)):
			t.echoes++
		case s.Is(prose.Request | prose.Refusal | prose.Lack):
			t.asks++
			t.blocked++
		case s.Is(prose.Question):
			t.asks++
		case s.Is(prose.Offer), s.Item && list != 0, found&(chatter|recap) != 0 && r.novelty(s) < 5:
			t.chatter++
		case r.novelty(s) > 0 && !s.LeadIn, len(s.Words) == 0 && strings.ContainsFunc(text, unicode.IsDigit):
			t.fresh++
		case len(s.Words) > 0:
			t.echoes++
		}
	}
	return t
}

// aboutThePiece reports whether a sentence asks the user what to write, as in
// "What time should I invite you for?", though its words could address a guest.
func aboutThePiece(s prose.Sentence) bool {
	return s.Is(prose.Request | prose.Offer)
}

// opensWithName reports whether a sentence calls on someone whom the request
// names, as in "Hi Noor," or "Noor, lunch on Friday?".
func (r request) opensWithName(text string, s prose.Sentence) bool {
	if len(s.Words) < 2 {
		return false
	}
	switch s.Words[0].Text {
	case "hi", "hello", "hey":
		name := s.Words[1]
		stem := prose.Stem(name.Text)
		return stem != "" && r.stems[stem] && unicode.IsUpper(rune(text[name.Start-s.Start]))
	}
	return false
}

// novelty counts the words of substance that the user did not use.
func (r request) novelty(s prose.Sentence) (n int) {
	for _, w := range s.Words {
		if stem := prose.Stem(w.Text); stem != "" && !r.stems[stem] {
			n++
		}
	}
	return n
}
