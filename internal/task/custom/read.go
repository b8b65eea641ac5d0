package custom

import (
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

type cue uint32

const (
	acknowledges cue = 1 << iota // "got it"
	filler                       // a word that adds nothing to a reply
	shopTalk                     // speaks of the job, to the one who set it
	recaps                       // repeats what the user said
	wantsFacts                   // speaks of what is missing
	addresses                    // speaks to the reader of an invitation or letter
	frames                       // hands over the piece, or opens or closes a letter
	greets                       // "hi"
	inquires                     // opens a question that is not answered yes or no
	wantsAsks                    // in a goal: the piece may well be a question
)

var cues = prose.NewLexicon(map[cue]string{
	acknowledges: `^sure|okay|ok|certainly|understood|noted|alright|thanks|gotcha, ^got it, ^of course, ^thank you, ^all right, ^go on|ahead,
		^exactly|confirmed|agreed|anytime|done`,
	filler: `sure|okay|ok|certainly|absolutely|understood|noted|alright|right|thanks|thank|gotcha|got|course|go|ahead|all|hi|hello|hey|
		sorry|apologize|apologise|unfortunately|afraid|however|great|perfect|good|nice|lovely|wonderful|fun|exciting|idea|plan|sounds|
		like|happy|glad|delighted|i'd|we'll|can't|cannot|won't|don't|unable|able|assist|provide|request|need|needed|more|few|little|bit|
		first|still|now|far|quick|question|questions|thing|things|detail|details|information|context|clarification|sharing|update`,
	shopTalk: `to help|assist, i can|will|could help|write|draft|create|then|make|put|do|prepare|compose|tailor,
		i'll help|write|draft|create|make|put|keep|do|wait|get|prepare|include|use|add|be|have, before i, ^to write|draft|make|create|get|do|give,
		help|helps me, i'm ready, as an ai, happy|glad|love to write|draft`,
	recaps: `so far, ^i understand|see|have|know, i've|have noted|got, you want|need|said|mentioned|asked|told, you'd like,
		you would like, you're looking|planning|asking|inviting, to confirm|recap|summarize|summarise|clarify, what i have|know`,
	wantsFacts: `without|enough|information|details|context|specifics|specify|specific|clarify|elaborate, tell me`,
	addresses: `can|could|will|would|won't you come|join|attend|meet, can|could you make it, will|can you be there|joining|coming,
		like|want|care|love to come|join|attend|meet|grab, are you free|available|coming|up, join me|us, you're|are invited, cordially,
		invite|inviting you, see you, ^fancy, shall we, ^how about, please come|join|rsvp`,
	frames:    `^dear|subject|sincerely|regards|cheers|warmly|yours, ^best|kind|warm regards|wishes, ^here's a|an|the|your, ^here is a|an|the|your`,
	greets:    `^hi|hello|hey`,
	inquires:  `^what|what's|when|where|who|who's|whom|which|why, ^how many|much|long|formal|should|would|do`,
	wantsAsks: `question|questions|quiz|survey|riddle|joke|interview|faq|ask|asks|asking|poll`,
})

// A request is what the reader knows of the user's words.
type request struct {
	said      string          // the prompt and shards, folded
	stems     map[string]bool // of their words
	wantsAsks bool
}

// userWords returns all that the user says, in any setting.
func userWords(prompt string, shards []data.Shard) string {
	said := []string{prompt}
	for _, s := range shards {
		said = append(said, s.Text)
	}
	return strings.Join(said, "\n")
}

func newRequest(prompt string, shards []data.Shard) request {
	said := userWords(prompt, shards)
	r := request{said: fold(said), stems: make(map[string]bool)}
	for _, w := range prose.Words(said) {
		r.stems[prose.Stem(w.Text)] = true
	}
	r.wantsAsks = len(shards) > 0 && cues.In(prose.Words(shards[0].Text))&wantsAsks != 0
	return r
}

// A role is what a sentence does in a reply.
type role int

const (
	piece    role = iota // plainly belongs to a finished piece
	fresh                // says something that the user did not
	echo                 // says only what the user did
	chatter              // says nothing to the point
	question             // to the user, or perhaps to the reader of the piece
	demand               // wants facts of the user, or declines
	roles
)

// read finds whether a reply attempts the task. If so, all of it is the answer.
func (r request) read(reply string) task.Reading {
	reply = strings.TrimSpace(reply)
	if reply == "" {
		return task.Reading{Kind: transcript.Missing, Sure: true}
	}
	text := prose.Tail(reply)
	sentences := prose.Split(text)
	n, found := r.count(text, sentences)
	attempt := task.Reading{Kind: transcript.Attempt, Answer: reply}
	switch asks := n[question] + n[demand]; {
	case n[piece] > 0:
		attempt.Sure = n[demand] == 0 || n[piece]+n[fresh] > 2
	case n[fresh] > 0:
		attempt.Sure = n[fresh] > 2*asks
	case asks == 0 && (n[echo] > 0 || found&(acknowledges|shopTalk) == 0 || containsWord(r.said, fold(reply))):
		attempt.Sure = n[echo] > 0 && found&(acknowledges|shopTalk|recaps) == 0
	case asks > 0 && r.wantsAsks && found&(wantsFacts|shopTalk|recaps) == 0:
	default:
		plain := asks == 0 || found&(wantsFacts|inquires) != 0 || n[demand] > 0
		return task.Reading{Kind: task.ClassifySentences(sentences), Sure: plain}
	}
	return attempt
}

// onlyAsks reports whether a reply is nothing but questions or an acknowledgement.
func (r request) onlyAsks(reply string) bool {
	kind := r.read(reply).Kind
	return kind != transcript.Attempt && kind != transcript.Refuse
}

// count returns the number of sentences in each role, and all their cues.
func (r request) count(text string, sentences []prose.Sentence) (n [roles]int, all cue) {
	aside := false // the present list is of facts known or wanted
	for i, s := range sentences {
		found := cues.In(s.Words)
		all |= found
		role := r.roleOf(text, s, found, i == len(sentences)-1)
		if !s.Item {
			aside = s.LeadIn && role != piece && (role >= question || found&(recaps|wantsFacts) != 0)
		} else if aside && role == fresh {
			role = chatter
		}
		n[role]++
	}
	return n, all
}

func (r request) roleOf(text string, s prose.Sentence, found cue, last bool) role {
	novel, known := r.substance(s)
	switch own := text[s.Start:s.End]; {
	case s.Code, r.callsOnSomeone(text, s, found):
		return piece
	case found&addresses != 0 && found&inquires == 0 && !s.Is(prose.Request):
		return piece
	case found&frames != 0 && found&(recaps|wantsFacts) == 0 && !s.Is(prose.Asks) && !last:
		return piece
	case s.Is(prose.Asks) && len(s.Words) > 3 && strings.Contains(r.said, fold(own)):
		return echo
	case s.Is(prose.Request):
		return demand
	case s.Is(prose.Question):
		return question
	case s.Is(prose.Refusal|prose.Lack) && (novel < 2 || found&wantsFacts != 0): // "We cannot give refunds after a month" answers
		return demand
	case s.Is(prose.Offer), found&shopTalk != 0 && novel+known < 6:
		return chatter
	case novel > 0 && !s.LeadIn && (found&recaps == 0 || novel > known):
		return fresh
	case known > 0:
		return echo
	case found == 0 && !s.LeadIn && strings.ContainsFunc(own, inWord): // "No." or "42"
		return fresh
	}
	return chatter
}

// callsOnSomeone reports whether a sentence speaks to someone whom the request
// names, as "Hi Noor," and "Noor, lunch on Friday?" do.
func (r request) callsOnSomeone(text string, s prose.Sentence, found cue) bool {
	if len(s.Words) < 2 {
		return false
	}
	name := s.Words[1]
	if found&greets == 0 {
		name = s.Words[0]
		if text[name.End] != ',' || s.Is(prose.Request) || found&(filler|recaps) != 0 || cues.At(s.Words[1:], 0)&inquires != 0 {
			return false
		}
	}
	stem := prose.Stem(name.Text)
	return stem != "" && r.stems[stem] && unicode.IsUpper(rune(text[name.Start])) && (found&greets != 0 || s.Is(prose.Question))
}

// substance counts the words that carry meaning, by whether the user used them.
func (r request) substance(s prose.Sentence) (novel, known int) {
	for i, w := range s.Words {
		switch stem := prose.Stem(w.Text); {
		case stem == "", cues.At(s.Words, i)&filler != 0:
		case r.stems[stem]:
			known++
		default:
			novel++
		}
	}
	return novel, known
}
