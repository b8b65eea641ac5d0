package remedy

import (
	"slices"
	"strings"
)

const (
	// maxTurns is the longest chat that Auto takes for one request.
	maxTurns = 24
	// maxRewrite is the most bytes that Auto asks a model to copy faithfully.
	maxRewrite = 4000
)

// A plan says what [Auto] does with each turn. It is worked out from the first
// turn on every request, so a reply that one turn needs stays in later ones.
type plan struct {
	steps []step
	topic int // the step at which the present topic begins
}

type step struct {
	turn
	text       string // the user's, with later corrections applied
	applied    bool   // it was a correction, and is now part of an earlier step
	said       utterance
	answer     answer
	keepReply  bool
	quoteReply bool     // its reply is a question, which goes into the request before its answer
	corrects   bool     // it takes back something that the user said
	picked     string   // the list item that it chooses, where that is certain
	standing   []string // wishes that carry over from earlier topics
}

// newPlan reads the turns. It declines those that the rules do not cover.
func newPlan(turns []turn) (p plan, ok bool) {
	if len(turns) < 2 || len(turns) > maxTurns {
		return plan{}, false
	}
	var gists []string
	for _, t := range turns {
		if string(t.user.Extra["name"]) != string(turns[0].user.Extra["name"]) {
			return plan{}, false
		}
		s := step{turn: t, text: t.user.Content, said: newUtterance(t.user.Content), answer: newAnswer(t.reply()), keepReply: t.pinned()}
		p.steps, gists = append(p.steps, s), append(gists, s.said.gist)
	}
	if foreign(strings.Join(gists, " ")) {
		return plan{}, false
	}
	for i := 1; i < len(turns); i++ {
		p.read(i)
	}
	p.steps[len(turns)-1].keepReply = true // a tool loop or a prefill under way
	for i := p.topic; i < len(turns); i++ {
		if p.steps[i].corrects {
			p.amend(i)
		}
	}
	for _, s := range p.steps[:p.topic] {
		p.steps[p.topic].standing = append(p.steps[p.topic].standing, s.said.standingWishes()...)
	}
	return p, true
}

// read decides what step i needs of the steps before it.
func (p *plan) read(i int) {
	s, previous := &p.steps[i], &p.steps[i-1]
	known := vocabulary(p.steps[p.topic:i])
	switch {
	case s.said.recalls() || p.resumesOldTopic(i, known):
		p.topic = 0
		for j := range i {
			p.steps[j].keepReply = true
		}
		return
	case s.said.changesTopic(known) && !slices.ContainsFunc(p.steps[p.topic:i], step.suppliesMaterial):
		p.topic, previous.keepReply = i, true // kept in case the old topic returns
		return
	case p.converses(i):
		previous.keepReply = true
		return
	case p.answersQuestion(i, known):
		previous.quoteReply, s.picked = true, s.said.pickFrom(previous.answer.alternatives)
	case s.said.picks(previous.answer):
		p.keepChoices(i)
	case s.said.pointsAt(previous.answer, known):
		previous.keepReply = true
		// A question about a reply is settled by its answer, and is not asked again.
		s.keepReply = s.keepReply || s.said.asks()
	case s.said.requests() || s.said.mayChangeTopic(known):
		// A follow-up or an unannounced topic: either way, a request of its own.
		previous.keepReply = true
	}
	s.corrects = s.said.corrects()
	for j := p.topic; j < i; j++ {
		if !p.steps[j].quoteReply && s.said.borrowsFrom(p.steps[j].answer, known) {
			p.steps[j].keepReply = true
		}
	}
}

// converses reports whether the steps before i are a game, a lesson or a talk,
// with no one request that the replies could be guesses at.
func (p plan) converses(i int) bool {
	before := p.steps[p.topic:i]
	return slices.ContainsFunc(before, func(s step) bool { return s.said.opensExchange() }) ||
		before[0].said.confides() && !slices.ContainsFunc(before, func(s step) bool { return s.said.wants() })
}

// answersQuestion reports whether step i answers a reply that did nothing but
// ask about a request. That request is then still to be carried out.
func (p plan) answersQuestion(i int, known wordSet) bool {
	said, question := p.steps[i].said, p.steps[i-1].answer
	if !question.bare || p.steps[i-1].keepReply || said.requests() || said.discusses() ||
		!said.picks(question) && !said.pointsAt(question, known) ||
		said.picks(question) && !question.offers { // it may choose from an earlier list
		return false
	}
	requested := false
	for j := i - 1; j >= p.topic && !p.steps[j].keepReply; j-- {
		if p.steps[j].said.invitesQuestions() {
			return false
		}
		requested = requested || p.steps[j].said.requests() || p.steps[j].said.wishes()
	}
	return requested
}

// keepChoices keeps the replies that step i may be choosing from.
func (p *plan) keepChoices(i int) {
	s, previous := &p.steps[i], &p.steps[i-1]
	previous.keepReply = true
	if previous.answer.offers {
		if previous.answer.oneList && !previous.answer.outOfOrder {
			s.picked = s.said.pickFrom(previous.answer.items)
		}
		return
	}
	for j := p.topic; j < i; j++ {
		if a := p.steps[j].answer; a.offers || len(a.items) > 1 {
			p.steps[j].keepReply = true
		}
	}
}

// resumesOldTopic reports whether step i speaks of a dropped topic and not of
// the present one, whose words are known.
func (p plan) resumesOldTopic(i int, known wordSet) bool {
	words := p.steps[i].said.content
	return p.topic > 0 && known.shared(words) == 0 && vocabulary(p.steps[:p.topic]).shared(words) >= 2
}

// needsRewrite reports whether the present topic is one short request, in
// prose alone, that holds something the user took back, and whether rules
// could tell a good rewrite of it from a bad one.
func (p plan) needsRewrite() bool {
	steps := p.steps[p.topic:]
	size := 0
	for i, s := range steps {
		size += len(s.user.Content)
		if s.keepReply && i < len(steps)-1 || s.quoteReply || len(s.user.Parts) > 0 || len(s.standing) > 0 || strings.Contains(s.user.Content, "```") {
			return false
		}
	}
	return size <= maxRewrite && slices.ContainsFunc(steps, func(s step) bool { return s.corrects }) && settle(steps).certain
}

// vocabulary returns the content words that the user has used in steps.
func vocabulary(steps []step) wordSet {
	all := wordSet{}
	for _, s := range steps {
		for w := range s.said.content {
			all[w] = true
		}
	}
	return all
}
