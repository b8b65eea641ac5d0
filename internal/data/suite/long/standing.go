package long

import (
	"slices"
	"strings"
)

// A rulebook is a scenario of standing instructions. Each holds for one thing, such
// as a client, and a question gives new matter to apply them to.
type rulebook struct {
	opening string   // says what is to be done when there is no instruction
	scopes  []string // each thing, as it stands after "for"
	every   string   // all of them, as in "each client"
	rules   []rule   // the simplest first

	// part draws what is asked about a thing. Its answer gets the value of each rule
	// for that thing, which is "" if there is none.
	part func(thing int) (name string, answer func(values []string) string)
	ask  string

	match   string
	options []string
}

// A rule is a kind of instruction. A thing has at most one of each kind.
type rule struct {
	topic  string // names it, after "the instruction about"
	set    string // wordings, with the value as {1}
	values []string
}

const maxRules = 4

// A policy is the value of each rule for one thing, and policies are those of all.
type (
	policy   [maxRules]string
	policies [maxThings]policy
)

// scenario has the instructions added, changed, lifted and copied.
func (b rulebook) scenario(d dice) scenario[policies] {
	rules := b.rules[:min(len(b.rules), d.asked+1)]
	draw := func() (k int, value, words string) {
		k = d.Below(len(rules))
		value = rules[k].values[d.Below(len(rules[k].values))]
		return k, value, d.say(rules[k].set, value)
	}
	var start policies
	first := make([]string, d.things)
	for i := range first {
		k, value, words := draw()
		start[i][k], first[i] = value, fill("For {1}, {2}.", b.scopes[i], words)
	}
	topics := list(len(rules), func(k int) string { return rules[k].topic })
	return scenario[policies]{
		opening: fill("{1} I'll give you standing instructions about {2}. A new one replaces only that on the same point. "+
			"Lifting one leaves none on that point: nothing older comes back. {3}", b.opening, topics, strings.Join(first, " ")),
		start: start,
		events: []func(policies) event[policies]{
			func(s policies) event[policies] {
				i := d.one()
				k, value, words := draw()
				wordings := "for {1}, {2} from now on|new instruction for {1}: {2}|going forward, for {1}, {2}"
				if s[i][k] != "" {
					wordings = "for {1}, I'm changing the instruction about {3}: {2}|" +
						"for {1}, {2}, in place of what I said about {3}"
				}
				return always(d.say(wordings, b.scopes[i], words, rules[k].topic), func(s *policies) { s[i][k] = value })
			},
			func(policies) event[policies] {
				i, k := d.one(), d.Below(len(rules))
				return always(d.say("for {1}, drop the instruction about {2}|the instruction about {2} no longer applies for {1}|"+
					"I'm lifting the instruction about {2} for {1}", b.scopes[i], rules[k].topic),
					func(s *policies) { s[i][k] = "" })
			},
			func(s policies) event[policies] {
				a, from := d.two()
				k := d.Below(len(rules))
				return when(s[from][k] != "", d.say("take the instruction about {3} that I have right now for {2}, and use it for "+
					"{1} too (later changes to one won't affect the other)", b.scopes[a], b.scopes[from], rules[k].topic),
					func(s *policies) { s[a][k] = s[from][k] })
			},
			func(policies) event[policies] {
				x, y := d.two()
				return when(d.Below(2) == 0,
					d.say("swap all the current instructions for {1} with those for {2}", b.scopes[x], b.scopes[y]),
					func(s *policies) { s[x], s[y] = s[y], s[x] })
			},
			func(policies) event[policies] {
				k, value, words := draw()
				return when(d.Below(2) == 0, d.say("give {1} this instruction, in place of any they have about {3}: {2}",
					b.every, words, rules[k].topic), func(s *policies) {
					for i := range d.things {
						s[i][k] = value
					}
				})
			},
			func(policies) event[policies] {
				i := d.one()
				return when(d.Below(4) == 0,
					d.say("clean slate for {1}: no instructions at all|cancel every instruction for {1}", b.scopes[i]),
					func(s *policies) { s[i] = policy{} })
			},
		},
		part: func(i int) part[policies] {
			name, answer := b.part(i)
			return part[policies]{name, func(s policies) string { return answer(s[i][:]) }}
		},
		ask: b.ask, match: b.match, options: b.options,
	}
}

// joined returns the words that are not empty, with spaces between them.
func joined(words ...string) string { return strings.Join(without(words, ""), " ") }

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
