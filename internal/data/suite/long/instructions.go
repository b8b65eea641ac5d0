package long

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// The scenarios in this file have standing instructions.

// signOffs has words put around a text.
func signOffs(d dice) scenario[policies] {
	names := d.names(people)
	greetings := strings.Fields("hello hey howdy ahoy greetings hola salut yo")
	endings := strings.Fields("cheers thanks regards ciao bye love hugs peace")
	tags := strings.Fields("#home #work #club #urgent #fyi #family")
	texts := strings.Split("lunch is ready,call me soon,the bus is late,see you tonight,bring the keys,the shop is shut,"+
		"dinner at eight,the film was great,meet me outside,your parcel came,the door is open,good luck today", ",")
	return rulebook{
		opening: "I'll ask you to write out short texts to my friends. Use just my words, with no names or punctuation, " +
			"and add only what my instructions for that friend call for.",
		scopes: mapped("texts to {1}", names), every: "each friend",
		rules: []rule{
			{"the closing word", `put the closing word "{1}" after my words|use "{1}" as the closing word`, endings},
			{"the opening word", `start with the opening word "{1}"|use "{1}" as the opening word`, greetings},
			{"the hashtag", "put the hashtag {1} at the very end, after any closing word", tags},
		},
		part: func(i int) (string, func([]string) string) {
			text := gen.OneOf(d.Random, texts)
			return fill(`"{1}" to {2}`, text, names[i]), func(v []string) string { return joined(v[1], text, v[0], v[2]) }
		},
		ask:   "Write out {1}.|How does it read if I send {1}?",
		match: "text", options: slices.Concat(greetings, endings, tags),
	}.scenario(d)
}

// units has a length lengthened, converted and marked.
func units(d dice) scenario[policies] {
	names := d.names(`rope chain cable hose ribbon pipe wire tape fabric netting felt cord carpet lace twine foil vinyl canvas`)
	perMetre := map[string]int{"": 1, "dm": 10, "cm": 100, "mm": 1000}
	return rulebook{
		opening: `I'll give you lengths in metres to write on order slips. With no instruction, a slip is just the number ` +
			`and "m", like "4 m". Always abbreviate the unit.`,
		scopes: names, every: "each material",
		rules: []rule{
			{"the unit", "write the length in {1}|give lengths in {1}", []string{"cm", "mm", "dm"}},
			{"spare length", "add {1} metres of spare length|order {1} metres spare on top of what I say", numerals(2, 9)},
			{"the word after the unit", `write "{1}" after the unit`, []string{"rolled", "folded", "boxed", "loose"}},
		},
		part: func(i int) (string, func([]string) string) {
			n := d.size()
			return fill("{1} metres of {2}", n, names[i]), func(v []string) string {
				return joined(strconv.Itoa((n+whole(v[1]))*perMetre[v[0]]), cmp.Or(v[0], "m"), v[2])
			}
		},
		ask:   "What goes on the slip for {1}?|Write the slip for {1}.",
		match: "text", options: []string{"rolled", "folded", "boxed", "loose"},
	}.scenario(d)
}

// fileNames has letter case, joining and order.
func fileNames(d dice) scenario[policies] {
	const upper, title = "capital letters only", "a capital first letter on each word, and the rest in lower case"
	names := d.names(birds)
	signs := map[string]string{"": " ", "hyphens": "-", "plus signs": "+", "dots": "."}
	return rulebook{
		opening: "I'll give you words to make into file names for my projects. With no instruction, a file name is just my " +
			"words as I give them: in lower case, with spaces between, and with no project name or extension.",
		scopes: mapped("project {1}", names), every: "each project",
		rules: []rule{
			{"letter case", "use {1}", []string{upper, title}},
			{"joining words", "join the words with {1} and no spaces", []string{"hyphens", "plus signs", "dots"}},
			{"word order", "put my words in {1} order", []string{"reverse", "alphabetical"}},
		},
		part: func(i int) (string, func([]string) string) {
			given := d.pick(nouns, min(d.asked+1, 3))
			return fill(`"{1}" in project {2}`, strings.Join(given, " "), names[i]), func(v []string) string {
				words := slices.Clone(given)
				switch v[2] {
				case "reverse":
					slices.Reverse(words)
				case "alphabetical":
					slices.Sort(words)
				}
				for k, w := range words {
					switch v[0] {
					case upper:
						words[k] = strings.ToUpper(w)
					case title:
						words[k] = strings.ToUpper(w[:1]) + w[1:]
					}
				}
				return strings.Join(words, signs[v[1]])
			}
		},
		ask: "What's the file name for {1}?|Make the file name for {1}.", match: "exact",
	}.scenario(d)
}

// dates has a format put together from several choices.
func dates(d dice) scenario[policies] {
	const dayFirst, monthFirst = "day, month, year", "month, day, year"
	names, months := d.names(towns), []string{"October", "November", "December"}
	signs := map[string]string{"": "-", "slashes": "/", "dots": "."}
	return rulebook{
		opening: "I'll ask you to write dates for our branches. With no instruction, a date is year, month, day, in digits " +
			"with hyphens, like 2030-11-25.",
		scopes: mapped("the {1} branch", names), every: "each branch",
		rules: []rule{
			{"the order of the parts", "put the parts in the order {1}", []string{dayFirst, monthFirst}},
			{"the separator", "separate the parts with {1}|use {1} as the separator", []string{"slashes", "dots"}},
			{"the year", "write only the last {1} digits of the year", []string{"two"}},
			{"the month", "write the month as {1}", []string{"its first three letters", "its full name"}},
		},
		part: func(i int) (string, func([]string) string) {
			y, m, day := d.Between(2032, 2059), d.Below(len(months)), strconv.Itoa(d.Between(13, 30))
			return fill("{1} {2} {3} for {4}", day, months[m], y, names[i]), func(v []string) string {
				year, month := strconv.Itoa(y), strconv.Itoa(10+m)
				if v[2] != "" {
					year = year[2:]
				}
				if v[3] == "its full name" {
					month = months[m]
				} else if v[3] != "" {
					month = months[m][:3]
				}
				parts := []string{year, month, day}
				switch v[0] {
				case dayFirst:
					parts = []string{day, month, year}
				case monthFirst:
					parts = []string{month, day, year}
				}
				return strings.Join(parts, signs[v[1]])
			}
		},
		ask: "Write {1}.|How do I write {1}?", match: "text",
	}.scenario(d)
}

// quotes has sums that are done in a fixed order.
func quotes(d dice) scenario[policies] {
	names := d.names(people)
	return rulebook{
		opening: "I'll give you list prices to turn into quotes for my clients. Start from the list price, take off the " +
			"client's discount if any, and add their delivery fee if any.",
		scopes: names, every: "each client",
		rules: []rule{
			{"the delivery fee", "charge a delivery fee of ${1}|make the delivery fee ${1}", numerals(2, d.step)},
			{"the discount", "give a discount of ${1}|make the discount ${1}", numerals(2, d.least)},
			{"rounding", "round the final quote up to a multiple of {1} (unless it is one)", []string{"5", "10", "25"}},
			{"doubling", "count the list price {1}, before any discount or fee", []string{"double"}},
		},
		part: func(i int) (string, func([]string) string) {
			price := d.size() + 1
			return fill("{1} at a list price of ${2}", names[i], price), func(v []string) string {
				n, unit := price+whole(v[0])-whole(v[1]), max(whole(v[2]), 1)
				if v[3] != "" {
					n += price
				}
				return strconv.Itoa((n + unit - 1) / unit * unit)
			}
		},
		ask: "What do I quote {1}?|How many dollars is the quote for {1}?",
	}.scenario(d)
}

// lists has numbers filtered, sorted and cut short.
func lists(d dice) scenario[policies] {
	names := d.names(people)
	return rulebook{
		opening: "I'll give you lists of readings to pass on to colleagues. With no instruction, pass a list on as it is. " +
			"Otherwise do any leaving out first, then any ordering, and any shortening last.",
		scopes: mapped("lists for {1}", names), every: "each colleague",
		rules: []rule{
			{"ordering", "order the numbers {1}", []string{"from low to high", "from high to low", "backwards from how I give them"}},
			{"leaving out", "leave out the {1}", []string{"odd numbers", "even numbers", "largest number", "smallest number"}},
			{"shortening", "shorten the result to its {1}", []string{"first two numbers", "last two numbers"}},
		},
		part: func(i int) (string, func([]string) string) {
			var given []int
			for k, n := range d.order(48)[:2*min(d.asked+1, 3)] {
				given = append(given, 2*(n+1)+k%2) // as many odd as even, and no two the same
			}
			given = gen.Shuffled(d.Random, given)
			return fill("[{1}] for {2}", commas(given), names[i]), func(v []string) string { return commas(passOn(given, v)) }
		},
		ask: "Pass on {1}.|What gets passed on from {1}?",
	}.scenario(d)
}

// passOn applies the rules of [lists].
func passOn(given []int, values []string) []int {
	numbers := slices.DeleteFunc(slices.Clone(given), func(n int) bool {
		switch values[1] {
		case "odd numbers":
			return n%2 == 1
		case "even numbers":
			return n%2 == 0
		case "largest number":
			return n == slices.Max(given)
		}
		return values[1] == "smallest number" && n == slices.Min(given)
	})
	if strings.HasPrefix(values[0], "from") {
		slices.Sort(numbers)
	}
	if values[0] != "" && values[0] != "from low to high" {
		numbers = reversed(numbers)
	}
	switch values[2] {
	case "first two numbers":
		return numbers[:2]
	case "last two numbers":
		return numbers[len(numbers)-2:]
	}
	return numbers
}

// menus has sets of things to leave out, which grow and shrink.
func menus(d dice) scenario[rows] {
	const mostLeftOut = 3
	names, dish := d.names(people), d.pick(foods, min(d.asked+3, 6))
	food := func() string { return gen.OneOf(d.Random, dish) }
	var start rows
	for i := range names {
		start[i] = []string{food()}
	}
	return scenario[rows]{
		opening: fill("I make lunch bowls for my regulars. A bowl has, in this order: {1}. Some things are always to be left out "+
			"for some people, until I say otherwise. For now, leave out {2}.", strings.Join(dish, ", "),
			d.each(func(i int) string { return fill("the {1} for {2}", start[i][0], names[i]) })),
		start: start,
		events: []func(rows) event[rows]{
			func(s rows) event[rows] {
				i, f := d.one(), food()
				return when(len(s[i]) < mostLeftOut, d.say("no more {2} for {1}|from now on leave out the {2} for {1}|"+
					"{1} has gone off {2}, so skip that", names[i], f), func(s *rows) { s[i] = with(s[i], f) })
			},
			func(rows) event[rows] {
				i, f := d.one(), food()
				return always(d.say("{1} can have {2} again|stop leaving out the {2} for {1}", names[i], f),
					func(s *rows) { s[i] = without(s[i], f) })
			},
			func(rows) event[rows] {
				i, f := d.one(), food()
				return always(d.say("start afresh for {1}: the only thing to leave out is the {2}", names[i], f),
					func(s *rows) { s[i] = []string{f} })
			},
			func(rows) event[rows] {
				a, b := d.two()
				return always(
					d.say("{1} now wants exactly the bowl that {2} gets today, and will stick with it whatever {2} does later",
						names[a], names[b]), func(s *rows) { s[a] = s[b] })
			},
			func(rows) event[rows] {
				f := food()
				return always(d.say("everyone who was skipping the {1} wants that back in", f), func(s *rows) {
					for i := range s {
						s[i] = without(s[i], f)
					}
				})
			},
		},
		part: named(names, func(s rows, i int) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(dish), func(f string) bool { return slices.Contains(s[i], f) }), ", ")
		}),
		options: dish,
		ask: "What goes in the bowl, in the usual order, for {1}? Name only what goes in.|" +
			"List just what goes in, in the bowl's order, for {1}.",
	}
}

// tickets has instructions that hold only while someone is away.
func tickets(d dice) scenario[desk] {
	topics := d.names(`billing login shipping refund printer network password invoice warranty privacy email backup
		licence payroll booking security hardware upgrade`)
	staff := d.pick(people, d.things+4)
	someone := func() int { return d.Below(len(staff)) }
	start := desk{owner: d.row(someone)}
	return scenario[desk]{
		opening: "You route our support tickets. A ticket goes to the owner of its topic. While an owner is away it goes to " +
			"their cover, but they stay the owner. Nobody is away yet. The owners: " +
			d.each(func(i int) string { return staff[start.owner[i]] + " for " + topics[i] }) + ".",
		start: start,
		events: []func(desk) event[desk]{
			func(desk) event[desk] {
				i, p := d.one(), someone()
				return always(d.say("{2} owns {1} from now on|make {2} the owner of {1}", topics[i], staff[p]),
					func(s *desk) { s.owner[i] = p })
			},
			func(s desk) event[desk] {
				a, b := d.twoOf(len(staff))
				// Nobody who covers is away, so no ticket is passed on twice.
				return when(s.cover[a] == 0 && s.cover[b] == 0 && !slices.Contains(s.cover[:], a+1),
					d.say("{1} is away until I say otherwise, and {2} is the cover|{1} went on leave, with {2} covering", staff[a], staff[b]),
					func(s *desk) { s.cover[a] = b + 1 })
			},
			func(desk) event[desk] {
				p := someone()
				return always(d.say("{1} is back|{1} has returned, no more cover needed there", staff[p]),
					func(s *desk) { s.cover[p] = 0 })
			},
			func(s desk) event[desk] {
				a, b := d.twoOf(len(staff))
				return when(s.cover[a] > 0 && s.cover[b] == 0, d.say("{2} takes over as the cover for {1}", staff[a], staff[b]),
					func(s *desk) { s.cover[a] = b + 1 })
			},
			func(desk) event[desk] {
				a, b := d.two()
				return always(d.say("the topics {1} and {2} swap owners", topics[a], topics[b]),
					func(s *desk) { s.owner[a], s.owner[b] = s.owner[b], s.owner[a] })
			},
		},
		part: named(topics, func(s desk, i int) string {
			if cover := s.cover[s.owner[i]]; cover > 0 {
				return staff[cover-1]
			}
			return staff[s.owner[i]]
		}),
		options: staff,
		ask:     "Who gets a new ticket now on {1}?|To whom do you route a ticket on {1}?",
	}
}

type desk struct {
	owner row
	cover [maxThings + 4]int // by person, 1 more than who covers; 0 if the person is here
}

// tallies has counts to keep, and instructions on how to report them.
func tallies(d dice) scenario[counts] {
	names, marks := d.names(birds), strings.Fields("rare ringed nesting noisy shy migrating")
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	start := counts{seen: d.row(d.size)}
	return scenario[counts]{
		opening: "Keep my bird tallies, and report them the way I ask. A report is just the number, unless I've given a " +
			"standing instruction for that bird. A bird has at most one tag, and a new one replaces the old. So far: " +
			d.pairs("{1} {2}", names, start.seen) + ".",
		start: start,
		events: []func(counts) event[counts]{
			func(counts) event[counts] {
				i, n := d.one(), d.amount()
				return always(d.say("{2} more for the {1} tally|add {2} {1} sightings|{1}: saw another {2}", names[i], n),
					func(s *counts) { s.seen[i] += n })
			},
			func(counts) event[counts] {
				i, mark := d.one(), gen.OneOf(d.Random, marks)
				return always(d.say(`whenever you report {1}, put the tag "{2}" after the number|`+
					`from now on {1} reports get the tag "{2}" after the number`, names[i], mark), func(s *counts) { s.tag[i] = mark })
			},
			func(counts) event[counts] {
				i := d.one()
				return always(d.say("no more tag on {1} reports|stop tagging {1}", names[i]), func(s *counts) { s.tag[i] = "" })
			},
			func(counts) event[counts] {
				i := d.one()
				return always(
					d.say("keep the exact {1} tally, but from now on report it rounded down to a multiple of ten", names[i]),
					func(s *counts) { s.rounded[i] = true })
			},
			func(counts) event[counts] {
				i := d.one()
				return always(d.say("stop rounding {1} reports|no more rounding for {1}", names[i]),
					func(s *counts) { s.rounded[i] = false })
			},
			func(counts) event[counts] {
				i, n := d.one(), d.size()
				return always(d.say("I checked my notebook, and the exact {1} tally is now {2}", names[i], n),
					func(s *counts) { s.seen[i] = n })
			},
		},
		part: named(names, func(s counts, i int) string {
			n := s.seen[i]
			if s.rounded[i] {
				n -= n % 10
			}
			return joined(strconv.Itoa(n), s.tag[i])
		}),
		ask:   "Give me the report for {1}, without any bird's name.|Report on {1}, leaving out bird names.",
		match: "text", options: marks,
	}
}

type counts struct {
	seen    row
	tag     [maxThings]string
	rounded [maxThings]bool
}

// numerals returns the numbers from lo to hi, in digits.
func numerals(lo, hi int) (all []string) {
	for n := lo; n <= hi; n++ {
		all = append(all, strconv.Itoa(n))
	}
	return all
}

// whole returns the number that a rule's value is, or 0 if there is none.
func whole(value string) int {
	n, _ := strconv.Atoi(value)
	return n
}

func commas(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}
