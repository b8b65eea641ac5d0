package custom

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

// A finding is what the rules make of a reply that should commit to an answer.
type finding struct {
	commits bool
	answer  string // what it commits to; read by itself, it is as right or wrong as the reply
	right   bool
	sure    bool
	note    string
	remark  bool // what it seems to commit to may be no answer at all
	anyText bool // the options are not known, so a reply that has none of them may still be an answer

	// Of a reply that does not commit:
	kind   transcript.Kind // empty if the reader does not tell
	absent bool            // it has no accepted name in any form, or no option at all
}

// An answerReader finds and grades one sort of answer.
type answerReader interface {
	read(reply string) finding
	// grade is read for an answer that read, or a judge, has extracted.
	grade(answer string) finding
	// wanted tells a judge what to copy from a reply.
	wanted() string
}

// newAnswerReader returns the reader for a list of accepted answers.
func (p *problem) newAnswerReader(accepted []string) answerReader {
	var readers anyOf
	var texts []string
	for _, answer := range accepted {
		if a := parseAmount(answer, p.prompt, p.Rec.Shards); a != nil {
			readers = append(readers, withLetters(a, p.prompt))
		} else if spelling(answer) == nil {
			readers = append(readers, marks(strings.TrimSpace(answer)))
		} else {
			texts = append(texts, answer)
		}
	}
	if texts != nil {
		readers = append(readers, newChoice(p.system+"\n\n"+p.prompt, texts))
	}
	if len(readers) == 1 {
		return readers[0]
	}
	return readers
}

// anyOf accepts what any of its readers does.
type anyOf []answerReader

func (a anyOf) wanted() string {
	return "the one number or short phrase that the reply finally commits to, and none that it only mentions"
}

func (a anyOf) read(reply string) finding   { return a.combine(answerReader.read, reply) }
func (a anyOf) grade(answer string) finding { return a.combine(answerReader.grade, answer) }

func (a anyOf) combine(find func(answerReader, string) finding, text string) finding {
	found := make([]finding, len(a))
	for i, r := range a {
		found[i] = find(r, text)
	}
	best := slices.IndexFunc(found, func(f finding) bool { return f.right })
	if best < 0 {
		best = max(0, slices.IndexFunc(found, func(f finding) bool { return f.commits }))
	}
	f := found[best]
	for _, other := range found {
		if f.right {
			f.sure = f.sure && (other.right || !other.commits || !other.sure || other.answer == f.answer)
		} else {
			f.sure = f.sure && (other.sure || other.absent)
		}
	}
	return f
}

// marks reads replies whose answer is only punctuation, such as "*" or ";". Any
// sentence may have that, so only a reply with nothing else surely commits to it.
type marks string

func (m marks) wanted() string { return "the sign or signs that the reply finally commits to" }

func (m marks) read(reply string) finding {
	if !strings.Contains(reply, string(m)) {
		return finding{anyText: true} // it may have the sign's name
	}
	reply = strings.TrimSpace(reply)
	alone := reply == string(m) || strings.Trim(reply, "`") == string(m)
	return finding{commits: true, answer: reply, right: true, sure: alone}
}

func (m marks) grade(answer string) finding { return m.read(answer) }

// A letteredAmount is an amount that is also one of the prompt's lettered options.
type letteredAmount struct {
	*amount
	letters *choice
}

func withLetters(a *amount, prompt string) answerReader {
	options := letteredOptions(prompt)
	place := slices.IndexFunc(options, func(text string) bool {
		found := number.Find(text)
		return len(found) == 1 && found[0].Value.Cmp(a.value) == 0 && len(strings.Fields(text)) <= 2
	})
	if place < 0 {
		return a
	}
	c := &choice{aliases: map[string][]alias{}, accepted: map[int]bool{}}
	c.offerLetters(make([]string, len(options)), []string{string(rune('A' + place))})
	return letteredAmount{a, c}
}

func (l letteredAmount) wanted() string { return l.letters.wanted() }

func (l letteredAmount) read(reply string) finding {
	return letterOrValue(l.letters.read(reply), l.amount.read(reply))
}

func (l letteredAmount) grade(answer string) finding {
	return letterOrValue(l.letters.grade(answer), l.amount.grade(answer))
}

func letterOrValue(byLetter, byValue finding) finding {
	if byLetter.commits && (byLetter.sure || !byValue.commits) {
		return byLetter
	}
	return byValue
}
