package remedy

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// gather builds the messages that the plan calls for: each run of turns whose
// replies are left out becomes one message.
func (p plan) gather(opening []chat.Message) substitute {
	messages := slices.Clone(opening)
	var run []step
	var restated []string
	for i, s := range p.steps {
		old := i < p.topic
		if old && !s.pinned() && len(media(s.user)) == 0 {
			messages = append(messages, s.instructions()...)
			continue
		}
		if run = append(run, s); !old && !s.keepReply {
			messages = append(messages, s.instructions()...)
			continue
		}
		request := oneRequest(run)
		messages = append(append(messages, request), s.after...)
		if run = nil; !old {
			restated = append(restated, request.Content)
		}
	}
	if slices.EqualFunc(messages[len(opening):], p.original(), sameText) {
		return substitute{}
	}
	return substitute{messages: messages, restated: strings.Join(restated, "\n")}
}

// original returns the turns as they came.
func (p plan) original() []chat.Message {
	var messages []chat.Message
	for _, s := range p.steps {
		messages = append(append(messages, s.user), s.after...)
	}
	return messages
}

func sameText(a, b chat.Message) bool { return a.Role == b.Role && a.Content == b.Content }

// oneRequest words a run of turns as the user might have written them at once:
// as a paragraph, if each is a sentence or two. Small models copy a list's bullets.
func oneRequest(run []step) chat.Message {
	run = slices.DeleteFunc(slices.Clone(run), func(s step) bool { return s.applied })
	if questionGoesLast(run) {
		run = slices.Concat(run[1:], run[:1])
	}
	separator := " "
	var pieces []chat.Message
	for i, s := range run {
		if !isProse(s.user.Content) || s.corrects && i > 0 {
			separator = "\n"
		}
		pieces = append(pieces, s.wording(i > 0))
		if s.quoteReply && !s.keepReply && i < len(run)-1 {
			pieces = append(pieces, chat.Message{Content: strings.TrimSpace(s.reply())})
		}
	}
	return join(pieces, separator)
}

// questionGoesLast reports whether the run is a question and then facts that
// can stand before it. Models tend to answer what they read last.
func questionGoesLast(run []step) bool {
	for i, s := range run {
		asks := i == 0 && s.said.asks() && len(sentences(s.user.Content)) == 1
		states := i > 0 && !strings.Contains(s.user.Content, "?")
		if !asks && !states || s.corrects || s.quoteReply || len(s.user.Parts) > 0 || !isProse(s.user.Content) || s.said.leans() {
			return false
		}
	}
	return true
}

// isProse reports whether text is one line of finished sentences.
func isProse(text string) bool {
	return text != "" && !strings.Contains(text, "\n") && strings.ContainsAny(text[len(text)-1:], ".!?")
}

// wording returns the user's message as part of a gathered request, which it
// opens unless it follows others.
func (s step) wording(follows bool) chat.Message {
	var before, after string
	if follows && s.corrects {
		before = "Correction (this wins over anything above that differs): "
	}
	if s.picked != "" {
		after = " (That is: " + s.picked + ")"
	}
	for _, wish := range s.standing {
		after += "\n" + wish
	}
	s.user.Content = s.text
	return surround(before, s.user, after)
}
