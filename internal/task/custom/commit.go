package custom

import (
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

// read finds the option that a reply commits to. Which options are accepted has
// no part in that; it only tells whether another reading would change the score.
func (c *choice) read(reply string) finding {
	reply = prose.Tail(reply)
	whole, own := c.readText(reply), settle.BeforeNextTurn(reply)
	if at := nextQuestion().FindStringIndex(own); at != nil {
		own = own[:at[0]]
	}
	if own != reply { // the rest may be a turn that the model made up
		if f := c.readText(own); f.commits && f.sure {
			f.sure = f.right == whole.right
			return f
		}
	}
	return whole
}

var nextQuestion = lazyre.New(`\n[#>*_ ]*(?:Q|Question)[*_]* ?:`)

// readText is read for the text of one turn.
func (c *choice) readText(text string) finding {
	if strings.Contains(text, "~~") {
		text = struckText().ReplaceAllString(text, "")
	}
	t := tokenize(strings.TrimSpace(withoutMarkdown(text)))
	all := c.mentions(t)
	best, sure := c.settle(t, all)
	if best < 0 {
		return c.readUndecided(t, all)
	}
	m := all[best]
	f := finding{commits: true, anyText: c.open, answer: t.span(m.start, m.end)}
	f.right = c.accepted[m.option] && !m.several
	noReadingIsRight := !f.right && m.stance >= claimed && !slices.ContainsFunc(all, c.couldBeRight)
	f.sure = (sure || noReadingIsRight) && !m.unclear
	switch {
	case c.open && !f.right:
		isOther := !c.holdsLoosely(f.answer) || strings.HasPrefix(fold(f.answer), "non-")
		f.sure = f.sure && isOther || !c.holdsLoosely(t.text)
		if f.remark = c.mayBeRemark(t, m); f.remark {
			f.answer = t.text
		}
	case c.polar && m.opens && m.option == 0 && len(t.list) > 2:
		// "Yes, that still holds" and "Yes, it cannot" may agree with a no.
		_, to := t.sentence(m.start, m.end)
		own, rest := t.signsIn(m.end, to), t.signsIn(m.end, len(t.list))
		denies := own&negates != 0 || rest&negates != 0 && rest&contrasts != 0
		f.sure = f.sure && !denies && (f.right || own&recalls == 0 && t.isEnglish())
	}
	return f
}

// mayBeRemark reports whether what looks like another name may be a word of a remark.
func (c *choice) mayBeRemark(t tokens, m mention) bool {
	if t.words(0, len(t.list)) == m.end-m.start { // "Sydney." and "Gerne." look alike
		return !c.english && t.endsSentence(len(t.list)-1)
	}
	asserted := m.stance >= subject && t.isEnglish() && t.signsIn(0, len(t.list))&recalls == 0
	return m.option < 0 && m.stance < labelled && !asserted
}

func (c *choice) grade(answer string) finding { return c.read(answer) }

func (c *choice) couldBeRight(m mention) bool { return c.accepted[m.option] && m.stance != rejected }

// settle returns the index of the mention that stands, or -1, and whether the
// reply has a form that leaves no doubt of it.
func (c *choice) settle(t tokens, all []mention) (best int, sure bool) {
	best, sure = strongest(t, all)
	if best < 0 {
		return -1, false
	}
	english, between, from := t.isEnglish(), sign(0), all[best].end
	for i := best + 1; i < len(all); i++ {
		m, chosen := all[i], all[best]
		between, from = between|t.signsIn(from, m.start), m.end
		switch rival := m.option != chosen.option || m.several != chosen.several; {
		case !rival && m.stance == rejected:
			best, sure, between = i, false, revises
		case !rival || m.stance == rejected:
		case between&revises != 0 && m.stance >= named && (m.stance >= claimed || t.endsSentence(t.skipClosers(m.end))):
			best, sure, between = i, false, 0
		case m.stance >= picked, m.stance == supposed, between&(revises|contrasts) != 0, !english,
			t.endsSentence(t.skipClosers(m.end)) && (m.heads || t.is(m.start-1, ",") && !c.open),
			chosen.stance < labelled && (m.stance >= claimed || m.heads),
			chosen.stance < picked && (!c.open || len(c.given) == 0 || m.stance == subject):
			sure = false
		}
	}
	m := all[best]
	if m.stance == rejected {
		return -1, false
	}
	from, to := t.sentence(m.start, m.end)
	final := slices.ContainsFunc(t.list[from:m.start], func(w prose.Word) bool { return w.Text == "final" })
	contested := slices.ContainsFunc(all[:best], func(earlier mention) bool {
		asStrong := m.stance < picked || earlier.stance >= m.stance && !final
		return earlier.option != m.option && earlier.stance != rejected && asStrong
	})
	if m.stance < picked {
		sure = sure && english && c.answersPlainly(t, m)
	}
	return best, sure && !contested && !m.hedged && t.signsIn(to, len(t.list))&revises == 0
}

// answersPlainly reports whether a mention that nothing marks as the answer is
// one all the same: it is the point of the reply's first sentence.
func (c *choice) answersPlainly(t tokens, m mention) bool {
	from, to := t.sentence(m.start, m.end)
	if m.bare || t.words(0, from) > 2 {
		return false
	}
	onTopic := func(start, end int) bool {
		return slices.ContainsFunc(t.list[start:end], func(w prose.Word) bool { return c.stems[prose.Stem(w.Text)] })
	}
	switch m.stance {
	case claimed: // "The capital is Ottawa"
		whole := !c.open && t.words(m.end, len(t.list)) == 0
		return !t.isWord(m.end) && (whole || onTopic(from, m.start) || t.speaksForItself(from, m.start))
	case subject: // "Ottawa is the capital"
		return onTopic(m.end, to)
	}
	// "This goes to billing"
	return t.words(m.end, len(t.list)) == 0 && to-from < 8 && t.is(m.start-1, "to", "in", "at", "by", "with") &&
		!t.is(m.start-2, "close", "next", "opposed", "compared", "contrary")
}

// strongest returns the mention with the strongest stance: of those that state an
// answer the last, and otherwise the first. It is -1 if the reply only weighs options.
func strongest(t tokens, all []mention) (best int, sure bool) {
	best = -1
	for i := 1; i < len(all); i++ {
		if a, b := &all[i-1], &all[i]; a.heads && b.heads && b.option == a.option+1 && a.option >= 0 {
			// The reply goes through the options, so its first and last lines are no answers.
			if a.opens && a.option == 0 && (t.is(b.start-1, "\n") || t.is(b.start-2, "\n") || i+1 < len(all)) {
				a.stance, a.opens = named, false
			}
			if b.closes && a.stance == named {
				b.stance, b.closes = named, false
			}
		}
	}
	for i, m := range all {
		if m.stance >= named && (best < 0 || m.stance > all[best].stance || m.stance >= max(picked, all[best].stance)) {
			best = i
		}
	}
	if best < 0 || all[best].stance >= picked {
		return best, true
	}
	first := all[best]
	rivalled := slices.ContainsFunc(all, func(m mention) bool {
		return m.option >= 0 && first.option >= 0 && m.option != first.option && m.stance >= named && !m.bare
	})
	_, firstEnd := t.sentence(0, 0)
	if t.words(0, len(t.list)) <= longReply || first.start < firstEnd && !first.bare {
		last := all[len(all)-1]
		switch {
		case first.stance > named || !rivalled:
			return best, true
		case last.stance == named && !last.heads && !last.apart && t.words(last.end, len(t.list)) == 0:
			return len(all) - 1, false
		}
		return -1, false
	}
	// A long reply concludes in its last sentence, if it is finished.
	from, _ := t.sentence(len(t.list)-1, len(t.list))
	last := slices.IndexFunc(all, func(m mention) bool { return m.start >= from && m.stance >= named && !m.bare })
	switch finished := !t.isWord(len(t.list) - 1); {
	case finished && last >= 0:
		return last, false
	case finished && !first.bare && !rivalled:
		return best, false
	}
	return -1, false
}

// longReply is the number of words from which a reply is taken to reason before it answers.
const longReply = 60

// readUndecided reads a reply that stands behind no option.
func (c *choice) readUndecided(t tokens, all []mention) finding {
	left := map[int]bool{}
	for option := range c.names {
		left[option] = true
	}
	for _, m := range all {
		if m.stance == rejected && !m.several {
			delete(left, m.option)
		}
	}
	switch {
	case c.open && len(left) == 0:
		return finding{commits: true, answer: t.text}
	case c.open:
		return finding{anyText: true, absent: !c.holdsLoosely(t.text)}
	case len(left) == 1 && len(all) > 0:
		for option := range left {
			return finding{commits: true, answer: c.names[option], right: c.accepted[option]}
		}
	}
	mayBeNo := c.polar && t.signsIn(0, len(t.list))&negates != 0 // as a refusal is
	return finding{absent: len(all) == 0 && !mayBeNo}
}

// holdsLoosely reports whether text may have an accepted name in another spelling,
// inflection or script.
func (c *choice) holdsLoosely(text string) bool {
	text = skeleton(text)
	notLatin := func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }
	return strings.ContainsFunc(text, notLatin) != strings.ContainsFunc(c.golds[0], notLatin) ||
		slices.ContainsFunc(c.parts, func(part string) bool { return strings.Contains(text, part) })
}
