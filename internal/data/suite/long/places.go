package long

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// The scenarios in this file keep track of who or what is where.

// oneOf returns the answer function of things whose numbers are indexes of options.
func oneOf(options []string) func(row, int) string {
	return func(s row, i int) string { return options[s[i]] }
}

// loans has things change hands, one at a time or all that someone holds.
func loans(d dice) scenario[row] {
	tools := d.names(`drill ladder tent projector kayak camera saw trailer telescope mixer speaker tripod wheelbarrow
		scooter grill hammock cooler sander`)
	friends := d.pick(people, d.things+3)
	someone := func() int { return d.Below(len(friends)) }
	start := d.row(someone)
	return scenario[row]{
		opening: "My friends and I share some gear, and I lose track of who has what. At the moment " +
			d.each(func(i int) string { return fill("{1} has the {2}", friends[start[i]], tools[i]) }) + ".",
		start: start,
		events: []func(row) event[row]{
			func(row) event[row] {
				i, p := d.one(), someone()
				return always(d.say("{2} has the {1} now|the {1} went to {2}|{2} picked up the {1}", tools[i], friends[p]),
					func(s *row) { s[i] = p })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("the {1} was handed to whoever has the {2}|the person with the {2} took the {1} as well",
					tools[a], tools[b]), func(s *row) { s[a] = s[b] })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("the people with the {1} and the {2} swapped those two things", tools[a], tools[b]),
					func(s *row) { s[a], s[b] = s[b], s[a] })
			},
			func(row) event[row] {
				a, b := d.twoOf(len(friends))
				return always(
					d.say("{1} gave all the gear they had to {2}|{2} collected everything that {1} had", friends[a], friends[b]),
					func(s *row) { replace(s, a, b) })
			},
		},
		part: named(mapped("the {1}", tools), oneOf(friends)), options: friends,
		ask: "Who has {1} now?|Who's got {1} at this point?",
	}
}

// seating has a permutation, changed by name and by place.
func seating(d dice) scenario[row] {
	guests := d.pick(people, 2*d.things+2)
	var start row
	var seats []string
	for i := range d.things {
		start[i], seats = i, append(seats, "seat "+strconv.Itoa(i+1))
	}
	seatOf := func(s *row, guest int) int { return slices.Index(s[:d.things], guest) }
	return scenario[row]{
		opening: "I'm doing the seating plan for a dinner. So far I have " +
			d.each(func(i int) string { return guests[i] + " in " + seats[i] }) + ".",
		start: start,
		events: []func(row) event[row]{
			func(s row) event[row] {
				i, g := d.one(), d.Below(len(guests))
				return when(seatOf(&s, g) < 0, d.say("take whoever is in {1} off the plan for now, {2} gets that seat|"+
					"give {1} to {2}, the person there goes on the waiting list", seats[i], guests[g]), func(s *row) { s[i] = g })
			},
			func(s row) event[row] {
				a, b := d.two()
				x, y := s[a], s[b]
				return always(d.say("{1} and {2} swap seats|let {1} trade places with {2}", guests[x], guests[y]), func(s *row) {
					if a, b := seatOf(s, x), seatOf(s, y); a >= 0 && b >= 0 {
						s[a], s[b] = y, x
					}
				})
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("swap the people in {1} and {2}|whoever is in {1} changes places with whoever is in {2}",
					seats[a], seats[b]), func(s *row) { s[a], s[b] = s[b], s[a] })
			},
			func(s row) event[row] {
				old, g := s[d.one()], d.Below(len(guests))
				return when(seatOf(&s, g) < 0,
					d.say("{1} cancelled, and {2} takes that seat|{2} is coming in place of {1}, same seat",
						guests[old], guests[g]), func(s *row) { replace(s, old, g) })
			},
			func(row) event[row] {
				o := d.order(d.things)
				a, b, c := o[0], o[1], o[2]
				return always(d.say("three people move at once: from {1} to {2}, from {2} to {3}, and from {3} to {1}",
					seats[a], seats[b], seats[c]), func(s *row) { s[b], s[c], s[a] = s[a], s[b], s[c] })
			},
		},
		part: named(seats, oneOf(guests)), options: guests,
		ask: "Who is in {1} now?|Who have I got in {1}?",
	}
}

// route has positions on a ring, and a direction for each.
func route(d dice) scenario[trams] {
	names, stops := d.names(colours), d.pick(trees, d.things/2+5)
	start := trams{at: d.row(func() int { return d.Below(len(stops)) }), way: d.row(func() int { return 1 })}
	move := func(s *trams, i, n int) { s.at[i] = (s.at[i] + s.way[i]*n + len(stops)) % len(stops) }
	return scenario[trams]{
		opening: fill("I'm dispatching trams on a loop. Clockwise, the stops are {1}, and then {2} again. All trams face "+
			"clockwise at first, and each goes the way it faces until I say it turns round. Now {3}.",
			strings.Join(stops, ", "), stops[0],
			d.each(func(i int) string { return fill("the {1} tram is at {2}", names[i], stops[start.at[i]]) })),
		start: start,
		events: []func(trams) event[trams]{
			func(trams) event[trams] {
				i := d.one()
				return always(d.say("the {1} tram went on to its next stop|{1} moved on one stop", names[i]),
					func(s *trams) { move(s, i, 1) })
			},
			func(trams) event[trams] {
				i, stop := d.one(), d.Below(len(stops))
				return always(d.say("the {1} tram carried on as far as {2}|{1} has now reached {2}", names[i], stops[stop]),
					func(s *trams) { s.at[i] = stop })
			},
			func(trams) event[trams] {
				i, n := d.one(), d.Between(2, 5)
				return always(d.say("the {1} tram went {2} stops further|{1} moved on {2} stops", names[i], n),
					func(s *trams) { move(s, i, n) })
			},
			func(trams) event[trams] {
				i, n := d.one(), d.Between(2, 4)
				return always(
					d.say("the {1} tram turned round and then went {2} stops|{1} turned round, then did {2} stops", names[i], n),
					func(s *trams) { s.way[i] = -s.way[i]; move(s, i, n) })
			},
			func(trams) event[trams] {
				a, b := d.two()
				return always(d.say("the {1} tram carried on to the stop where the {2} one is standing", names[a], names[b]),
					func(s *trams) { s.at[a] = s.at[b] })
			},
		},
		part: named(names, func(s trams, i int) string { return stops[s.at[i]] }), options: stops,
		ask: "What's the current stop of {1}?|At which stop would I find {1} now?",
	}
}

type trams struct{ at, way row }

// teams has an answer that is found by following a chain.
func teams(d dice) scenario[row] {
	staff, offices := d.names(people), d.pick(towns, d.things+3)
	office := func() int { return d.Below(len(offices)) }
	// A number of 0 or more is an office, and -1-i is the colleague i.
	var leader func(s row, i int) int
	leader = func(s row, i int) int {
		if s[i] >= 0 {
			return i
		}
		return leader(s, -1-s[i])
	}
	shadows := func(s row, a, b int) bool {
		for a != b && s[a] < 0 {
			a = -1 - s[a]
		}
		return a == b
	}
	start := d.row(office)
	return scenario[row]{
		opening: "Help me keep track of where my staff are. Each is either posted to an office or shadows one colleague. " +
			"Someone who shadows is always wherever that colleague is, and moves with them. A new posting or shadowing " +
			"replaces that person's old one. The postings now: " +
			d.each(func(i int) string { return staff[i] + " in " + offices[start[i]] }) + ".",
		start: start,
		events: []func(row) event[row]{
			func(row) event[row] {
				i, o := d.one(), office()
				return always(
					d.say("{1} is now posted to {2}|I'm posting {1} to {2}|new posting for {1}: {2}", staff[i], offices[o]),
					func(s *row) { s[i] = o })
			},
			func(s row) event[row] {
				a, b := d.two()
				return when(!shadows(s, b, a), d.say("{1} shadows {2} from now on|I've told {1} to shadow {2}", staff[a], staff[b]),
					func(s *row) {
						if !shadows(*s, b, a) {
							s[a] = -1 - b
						}
					})
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("{1} gets a fixed posting, to the office where {2} is today", staff[a], staff[b]),
					func(s *row) { s[a] = s[leader(*s, b)] })
			},
			func(row) event[row] {
				a, b := d.twoOf(len(offices))
				return always(d.say("everyone who is posted to {1} gets posted to {2} instead", offices[a], offices[b]),
					func(s *row) { replace(s, a, b) })
			},
		},
		part: named(staff, func(s row, i int) string { return offices[s[leader(s, i)]] }), options: offices,
		ask: "In which office would I find {1} now?|What's the current office for {1}?",
	}
}

// renames has events that know a thing only by its latest name, and questions only by its first.
func renames(d dice) scenario[row] {
	first, later := d.names(trees), d.pick(birds, d.things+8)
	all := slices.Concat(first, later)
	var start row
	for i := range first {
		start[i] = i
	}
	unused := func(s row) (name int, ok bool) {
		name = len(first) + d.Below(len(later))
		return name, !slices.Contains(s[:d.things], name)
	}
	return scenario[row]{
		opening: "We keep renaming our meeting rooms. Their original names are " + d.each(func(i int) string { return first[i] }) +
			". When I tell you of a change I'll use the names that the rooms have at that time. A name that's been dropped " +
			"can be given to another room later.",
		start: start,
		events: []func(row) event[row]{
			func(s row) event[row] {
				old := s[d.one()]
				name, ok := unused(s)
				return when(ok,
					d.say("{1} is now called {2}|we renamed {1} to {2}|{2} is the new name of {1}", all[old], all[name]),
					func(s *row) { replace(s, old, name) })
			},
			func(s row) event[row] {
				i := d.one()
				name, ok := unused(s)
				return when(ok, d.say("the room whose original name was {1} is called {2} from today", first[i], all[name]),
					func(s *row) { s[i] = name })
			},
			func(s row) event[row] {
				a, b := d.two()
				x, y := s[a], s[b]
				return always(d.say("{1} and {2} have swapped names|the rooms now called {1} and {2} trade names", all[x], all[y]),
					func(s *row) { replace(s, x, -1); replace(s, y, x); replace(s, -1, y) })
			},
			func(s row) event[row] {
				a, b := d.two()
				x, y := s[a], s[b]
				name, ok := unused(s)
				return when(ok,
					d.say("{1} becomes {3}, and its old name goes to the room that was {2} until now", all[x], all[y], all[name]),
					func(s *row) { replace(s, x, name); replace(s, y, x) })
			},
		},
		part: named(first, oneOf(all)), options: all,
		ask: "What's the current name for what was originally {1}?|Going by original names, what do we now call {1}?",
	}
}

// rows are a list of words for each thing.
type rows [maxThings][]string

// queues has lists that are served at the front and joined at the back.
func queues(d dice) scenario[rows] {
	count := d.things/2 + 1
	desks, customers := d.pick(colours, count), strings.Fields(people)
	var start rows
	for i, name := range d.pick(people, 2*count) {
		start[i/2] = append(start[i/2], name)
	}
	const longest = 5
	hasRoom := func(s rows, i int) bool { return len(s[i]) < longest }
	newcomer := func(s rows) (name string, ok bool) {
		name = gen.OneOf(d.Random, customers)
		return name, !slices.ContainsFunc(s[:], func(queue []string) bool { return slices.Contains(queue, name) })
	}
	leave := func(s *rows, name string) {
		for i := range count {
			s[i] = without(s[i], name)
		}
	}
	return scenario[rows]{
		opening: "I'm watching the queues at our service desks. From front to back, " + list(count, func(i int) string {
			return fill("the {1} desk has {2} then {3}", desks[i], start[i][0], start[i][1])
		}) + ". Anyone who has been served leaves the queue.",
		start: start,
		events: []func(rows) event[rows]{
			func(s rows) event[rows] {
				i := d.Below(count)
				name, ok := newcomer(s)
				return when(ok && hasRoom(s, i), d.say("{2} joined the back of the {1} queue|{2} came in and lined up last at {1}",
					desks[i], name), func(s *rows) { s[i] = with(s[i], name) })
			},
			func(s rows) event[rows] {
				i := d.Below(count)
				return when(len(s[i]) > 1, d.say("the {1} desk served the person at the front|first in line at {1} has been served",
					desks[i]), func(s *rows) { s[i] = s[i][min(1, len(s[i])):] })
			},
			func(s rows) event[rows] {
				i := d.Below(count)
				name := gen.OneOf(d.Random, s[i])
				return when(len(s[i]) > 1, d.say("{1} gave up and went home|{1} got tired of waiting and left", name),
					func(s *rows) { leave(s, name) })
			},
			func(s rows) event[rows] {
				a, b := d.twoOf(count)
				name := gen.OneOf(d.Random, s[a])
				return when(len(s[a]) > 1 && hasRoom(s, b), d.say("{1} moved over to the back of the {2} queue", name, desks[b]),
					func(s *rows) { leave(s, name); s[b] = with(s[b], name) })
			},
			func(s rows) event[rows] {
				i := d.Below(count)
				return when(len(s[i]) > 1, d.say("the last person at {1} was let through to the front of that queue", desks[i]),
					func(s *rows) { s[i] = lastFirst(s[i]) })
			},
		},
		things: count,
		part:   named(desks, func(s rows, i int) string { return strings.Join(s[i], ", ") }), options: customers,
		ask: "Who is queuing now, from front to back, at {1}?|Name everyone in line, front first, at {1}.",
	}
}

func lastFirst(words []string) []string {
	last := max(len(words)-1, 0)
	return slices.Concat(words[last:], words[:last])
}

// document has lines of words, edited by content and by position.
func document(d dice) scenario[rows] {
	words := strings.Fields(nouns)
	var start rows
	var lines []string
	for i := range d.things {
		start[i], lines = d.pick(nouns, min(d.asked+1, 3)), append(lines, "line "+strconv.Itoa(i+1))
	}
	const longest = 5
	fresh := func(line []string) (word string, ok bool) {
		word = gen.OneOf(d.Random, words)
		return word, !slices.Contains(line, word)
	}
	substitute := func(line []string, old, next string) []string {
		if at := slices.Index(line, old); at >= 0 {
			return slices.Replace(slices.Clone(line), at, at+1, next)
		}
		return line
	}
	return scenario[rows]{
		opening: "I'm editing a poem that is just nouns. Keep the current text for me: " +
			d.each(func(i int) string { return fill(`{1} is "{2}"`, lines[i], strings.Join(start[i], " ")) }) + ".",
		start: start,
		events: []func(rows) event[rows]{
			func(s rows) event[rows] {
				i := d.one()
				word, ok := fresh(s[i])
				return when(ok && len(s[i]) < longest, d.say(`add "{2}" to the end of {1}|{1} gets "{2}" as an extra last word`,
					lines[i], word), func(s *rows) { s[i] = with(s[i], word) })
			},
			func(s rows) event[rows] {
				i := d.one()
				old := gen.OneOf(d.Random, s[i])
				word, ok := fresh(s[i])
				return when(ok, d.say(`in {1}, change "{2}" to "{3}"|use "{3}" instead of "{2}" in {1}`, lines[i], old, word),
					func(s *rows) { s[i] = substitute(s[i], old, word) })
			},
			func(s rows) event[rows] {
				i := d.one()
				return when(len(s[i]) > 2, d.say("cut the first word of {1}|{1} loses its opening word", lines[i]),
					func(s *rows) { s[i] = s[i][min(1, len(s[i])):] })
			},
			func(rows) event[rows] {
				a, b := d.two()
				return always(d.say("swap the texts of {1} and {2}|{1} and {2} change places", lines[a], lines[b]),
					func(s *rows) { s[a], s[b] = s[b], s[a] })
			},
			func(rows) event[rows] {
				i := d.one()
				return always(d.say("move the last word of {1} to the start of that line", lines[i]),
					func(s *rows) { s[i] = lastFirst(s[i]) })
			},
			func(rows) event[rows] {
				i, text := d.one(), d.pick(nouns, 3)
				return always(d.say(`rewrite {1} as "{2}"|scrap {1}, it now reads "{2}"`, lines[i], strings.Join(text, " ")),
					func(s *rows) { s[i] = text })
			},
			func(s rows) event[rows] {
				old := gen.OneOf(d.Random, s[d.one()])
				word, ok := fresh(slices.Concat(s[:]...))
				return when(ok, d.say(`replace "{1}" with "{2}" wherever it is in the poem right now`, old, word), func(s *rows) {
					for i := range s {
						s[i] = substitute(s[i], old, word)
					}
				})
			},
		},
		part: named(lines, func(s rows, i int) string { return strings.Join(s[i], " ") }), options: words,
		ask: "What's the text now of {1}?|Read me {1}.",
	}
}
