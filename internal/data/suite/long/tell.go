package long

import (
	"cmp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// How often an event, and the turns up to a checkpoint, are drawn before giving up.
const (
	maxEvents    = 30
	maxStretches = 24
)

// A telling is a conversation up to a checkpoint. It is copied by assignment.
type telling[S any] struct {
	state S
	// missed has, for each event that has made no difference to an answer yet, the
	// state that there would be without it.
	missed []S
	heard  row // by thing, the last turn that changed it or asked about it
	steps  []step[S]
}

// A step is a turn, with what it does or asks.
type step[S any] struct {
	turn
	apply func(*S)
	parts []part[S]
}

// tell draws a conversation about a scenario. It fails if it is left with an event
// that no question depends on.
func tell[S any](d dice, sc scenario[S]) (conversation, bool) {
	t := telling[S]{state: sc.start, steps: []step[S]{{turn: turn{text: sc.opening}}}}
	checkpoints := d.checkpoints()
	for i, at := range checkpoints {
		// Few events wait for a later question, and none at the end.
		mayWait := min(max(d.asked-1, 1), len(checkpoints)-1-i)
		var ok bool
		if t, ok = t.upTo(at, mayWait, d, sc); !ok {
			return conversation{}, false
		}
	}
	c := conversation{match: sc.match, options: sc.options}
	asides, said := gen.Shuffled(d.Random, remarks), 0
	for _, s := range t.steps {
		if s.text == "" {
			s.text, said = asides[said%len(asides)], said+1
		}
		c.turns = append(c.turns, s.turn)
	}
	c.answersWithout = func(unsaid func(int) bool) (answers []string) {
		state := sc.start
		for i, s := range t.steps {
			if s.parts != nil {
				answers = append(answers, answerTo(s.parts, state))
			} else if s.isEvent && !unsaid(i) {
				s.apply(&state)
			}
		}
		return answers
	}
	return c, true
}

// upTo adds the turns up to a checkpoint, and the checkpoint. If its question cannot
// depend on enough of the events, it draws again, in time with more remarks among them.
func (t telling[S]) upTo(checkpoint, mayWait int, d dice, sc scenario[S]) (telling[S], bool) {
	free := checkpoint - 1 - len(t.steps)
	for try := range maxStretches {
		parts := make([]part[S], cmp.Or(sc.things, d.things))
		for i := range parts {
			parts[i] = sc.part(i)
		}
		remarkCount := try * free / maxStretches
		if d.Below(3) == 0 {
			remarkCount = max(remarkCount, 1)
		}
		next := t
		for _, n := range d.order(free) {
			if n < remarkCount || !next.addEvent(d, sc, parts) {
				next.steps = append(next.steps, step[S]{}) // a remark, which gets its words at the end
			}
		}
		waiting := len(next.missed)
		next.addQuestion(d, sc, parts)
		if waiting > len(t.missed) && len(next.missed) < waiting && len(next.missed) <= mayWait {
			return next, true
		}
	}
	return t, false
}

// addEvent adds an event that changes an answer, and hides no earlier event that is yet
// to be asked about. It mostly spares the things that were heard of longest ago, so
// that later questions reach far back.
func (t *telling[S]) addEvent(d dice, sc scenario[S], parts []part[S]) bool {
	before := answersTo(parts, t.state)
	var spared []int
	if d.Below(6) > 0 {
		spared = t.byLastHeard(d, len(parts))[:len(parts)/3]
	}
draw:
	for range maxEvents {
		e := sc.events[d.Below(min(d.kinds, len(sc.events)))](t.state)
		// The same words twice in a row could pass for one message that was sent again.
		if previous := t.steps[len(t.steps)-1].text; e.apply == nil || strings.Contains(strings.ToLower(previous), strings.ToLower(e.text)) {
			continue
		}
		state := t.state
		e.apply(&state)
		after := answersTo(parts, state)
		if slices.Equal(before, after) || slices.ContainsFunc(spared, func(i int) bool { return before[i] != after[i] }) {
			continue
		}
		missed := slices.Clone(t.missed)
		for i := range missed {
			if e.apply(&missed[i]); gives(missed[i], parts, after) && !gives(t.missed[i], parts, before) {
				continue draw
			}
		}
		t.state, t.missed = state, append(missed, t.state)
		t.steps = append(t.steps, step[S]{turn: turn{text: d.chatty(e.text), isEvent: true}, apply: e.apply})
		for i := range parts {
			if before[i] != after[i] {
				t.heard[i] = len(t.steps)
			}
		}
		return true
	}
	return false
}

// addQuestion asks about the thing that was heard of longest ago, if it asks about
// several, and about those that show the most of the waiting events.
func (t *telling[S]) addQuestion(d dice, sc scenario[S], parts []part[S]) {
	left := t.byLastHeard(d, len(parts))
	var asked []part[S]
	for n := range d.asked {
		best, fewest := 0, t.notShownBy(parts[left[0]])
		for i := 1; i < len(left) && (n > 0 || d.asked == 1); i++ {
			if missed := t.notShownBy(parts[left[i]]); len(missed) < len(fewest) {
				best, fewest = i, missed
			}
		}
		asked, t.missed, t.heard[left[best]] = append(asked, parts[left[best]]), fewest, len(t.steps)+1
		left = slices.Delete(left, best, best+1)
	}
	asked = gen.Shuffled(d.Random, asked)
	text := d.say(sc.ask, list(len(asked), func(i int) string { return asked[i].name }))
	if len(asked) > 1 {
		text += " " + d.say(inOrder)
	}
	t.steps = append(t.steps, step[S]{turn: turn{text: text, answer: answerTo(asked, t.state)}, parts: asked})
}

// notShownBy returns those of the missed states that give the part its right answer.
func (t *telling[S]) notShownBy(p part[S]) []S {
	right := p.answer(t.state)
	return slices.DeleteFunc(slices.Clone(t.missed), func(s S) bool { return p.answer(s) != right })
}

// byLastHeard returns the indexes of n things, from that which was heard of longest ago.
func (t *telling[S]) byLastHeard(d dice, n int) []int {
	order := d.order(n)
	slices.SortStableFunc(order, func(a, b int) int { return t.heard[a] - t.heard[b] })
	return order
}

func answersTo[S any](parts []part[S], s S) []string {
	answers := make([]string, len(parts))
	for i, p := range parts {
		answers[i] = p.answer(s)
	}
	return answers
}

func answerTo[S any](parts []part[S], s S) string { return strings.Join(answersTo(parts, s), "; ") }

// gives reports whether the parts have the given answers in a state.
func gives[S any](s S, parts []part[S], answers []string) bool {
	for i, p := range parts {
		if p.answer(s) != answers[i] {
			return false
		}
	}
	return true
}
