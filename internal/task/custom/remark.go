package custom

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

func (p *problem) Admits(reply string, kind transcript.Kind) bool {
	return p.soleAnswer() == nil && p.admit(reply, task.Reading{Kind: kind, Sure: true}).Kind == transcript.Attempt
}

// admit decides whether the checks apply to a reply, given what its form says.
// They apply to a question, a refusal or an acknowledgement if it has forbidden
// text, or if it is what they ask for.
func (p *problem) admit(reply string, form task.Reading) task.Reading {
	attempt := task.Reading{Kind: transcript.Attempt, Answer: strings.TrimSpace(reply), Sure: true}
	judged := p.count(kindRubric) > 0
	if form.Kind == transcript.Missing || form.Kind == transcript.Attempt && form.Sure {
		return form
	}
	met, forbidden := p.meetsRules(attempt.Answer)
	switch {
	case forbidden, judged && (form.Kind == transcript.Attempt || !form.Sure):
		return attempt
	case !met, p.count(kindCommand) > 0:
		return form
	case !judged && countRated(p.checks) > 0: // a low rating cannot tell a question from a bad answer
		if form.Kind == transcript.Refuse {
			attempt.Sure = form.Sure
			return attempt
		}
		return form
	case judged && form.Kind == transcript.Discussion:
		return form
	case judged || !p.echoPasses():
		return attempt
	}
	// The checks look only for the user's words, which any recap has. So a reply
	// is what they ask for only if it meets them where it asks or declines.
	if met, _ := p.meetsRules(asking(reply)); met && form.Kind != transcript.Attempt {
		attempt.Sure = form.Kind == transcript.Refuse
		return attempt
	}
	form.Sure = false
	return form
}

// meetsRules reports whether a text passes every check that needs no judge or
// program, and whether it has text that one of them forbids.
func (p *problem) meetsRules(text string) (met, forbidden bool) {
	met = true
	s := newSample(text)
	for _, c := range p.checks {
		if c.test != nil && (met || c.kind == kindNotContains) && !c.test(s).pass {
			met, forbidden = false, forbidden || c.kind == kindNotContains
		}
	}
	return met, forbidden
}

// asking returns the sentences in which a reply asks or declines.
func asking(reply string) string {
	var b strings.Builder
	text := prose.Tail(reply)
	for _, s := range prose.Split(text) {
		if s.Is(prose.Asks | prose.Refusal | prose.Lack) {
			b.WriteString(text[s.Start:s.End] + "\n")
		}
	}
	return b.String()
}

// onlyOmits reports whether a reply that has failed some checks may be a remark on
// an earlier answer: it has nothing in the place of what it lacks, and is no new piece.
func (p *problem) onlyOmits(env task.Env, reply string, results []result) bool {
	partly := false
	for i, r := range results {
		if !r.pass && r.rival {
			return false
		}
		partly = partly || r.pass && p.checks[i].kind != kindNotContains
	}
	if p.isWholePiece(env, reply, partly) {
		return false
	}
	for i, r := range results {
		if c := p.checks[i]; !r.pass && c.rivalled != nil && c.rivalled(reply) {
			return false
		}
	}
	return true
}

// isWholePiece reports whether a reply plainly does the whole job again: it is
// code or a letter, or says again most of the request or of an earlier reply.
// Partly says that it has some of what the checks want.
func (p *problem) isWholePiece(env task.Env, reply string, partly bool) bool {
	text := prose.Tail(reply)
	stems := stemsOf(text)
	if strings.Contains(text, "```") {
		return true
	}
	if len(stems) < 4 {
		return false
	}
	n, found := p.request().count(text, prose.Split(text))
	letter := n[piece] > 0 && found&(frames|greets) != 0 && strings.Count(text, "\n") >= 2
	if letter && (partly || len(stems) >= 15) || partly && repeats(stems, stemsOf(p.prompt), 4) && !pointsBack(text) {
		return true
	}
	if !partly || env.Conversation == nil || pointsBack(text) {
		return false
	}
	return slices.ContainsFunc(env.Conversation(), func(m chat.Message) bool {
		return m.Role == chat.Assistant && repeats(stems, stemsOf(prose.Tail(m.Content)), 5)
	})
}

func pointsBack(text string) bool {
	t := tokenize(text)
	return t.signsIn(0, len(t.list))&recalls != 0
}

// stemsOf returns the words of a text that carry its topic.
func stemsOf(text string) map[string]bool {
	stems := map[string]bool{}
	t := tokenize(text)
	for i, w := range t.list {
		if stem := prose.Stem(w.Text); stem != "" && t.isWord(i) {
			stems[stem] = true
		}
	}
	return stems
}

// repeats reports whether a text has more than half of another's stems, and at least so many.
func repeats(text, other map[string]bool, least int) bool {
	shared := 0
	for stem := range other {
		if text[stem] {
			shared++
		}
	}
	return shared >= least && 2*shared > len(other)
}

// earlierAnswer returns the last reply of the conversation that did more than ask
// or acknowledge, and the messages before it.
func (p *problem) earlierAnswer(env task.Env) (reply string, before []chat.Message, ok bool) {
	if env.Conversation == nil {
		return "", nil, false
	}
	messages := env.Conversation()
	for i, m := range slices.Backward(messages) {
		if m.Role != chat.Assistant {
			continue
		}
		if kind := p.request().read(m.Content).Kind; kind == transcript.Attempt || kind == transcript.Refuse {
			return strings.TrimSpace(m.Content), messages[:i], true
		}
	}
	return "", nil, false
}
