package long

import "strconv"

// The scenarios in this file keep track of numbers.

func number(s row, i int) string { return strconv.Itoa(s[i]) }

// ledger has money come and go, and the latest payment of an envelope corrected.
func ledger(d dice) scenario[books] {
	names := d.names(`rent food travel gifts books repairs garden pets clothes music sports phone health savings fuel
		hobbies school charity`)
	start := books{balance: d.row(d.size)}
	return scenario[books]{
		opening: "I keep my cash in envelopes, and I'd like you to track what's in each. Right now, in dollars: " +
			d.pairs("{1} has {2}", names, start.balance) + ".",
		start: start,
		events: []func(books) event[books]{
			func(books) event[books] {
				i, n := d.one(), d.amount()
				return always(d.say("I put ${2} into {1}|add ${2} to the {1} envelope|{1} gets another ${2}", names[i], n),
					func(s *books) { s.balance[i] += n })
			},
			func(s books) event[books] {
				i, n := d.one(), d.amount()
				return when(s.balance[i] > n,
					d.say("I spent ${2} from {1}|just paid ${2} out of the {1} envelope|spent ${2} of the {1} money", names[i], n),
					func(s *books) { s.balance[i], s.spent[i] = s.balance[i]-n, n })
			},
			func(s books) event[books] {
				a, b := d.two()
				n := d.amount()
				return when(s.balance[a] > n,
					d.say("I moved ${3} from {1} to {2}|{2} gets ${3} out of the {1} envelope", names[a], names[b], n),
					func(s *books) { s.balance[a], s.balance[b], s.spent[a] = s.balance[a]-n, s.balance[b]+n, 0 })
			},
			func(books) event[books] {
				i, n := d.one(), d.size()
				return always(d.say("I counted {1} and there's actually ${2} in it, go with that|"+
					"after a recount, {1} holds exactly ${2}", names[i], n),
					func(s *books) { s.balance[i], s.spent[i] = n, 0 })
			},
			func(s books) event[books] {
				i := d.one()
				return when(s.spent[i] > 0, d.say("my last purchase from {1} was refunded in full, and the money is back in there|"+
					"I returned the last thing I paid for out of {1}, so that money goes back in", names[i]),
					func(s *books) { s.balance[i], s.spent[i] = s.balance[i]+s.spent[i], 0 })
			},
		},
		part: named(names, func(s books, i int) string { return number(s.balance, i) }),
		ask:  "How many dollars are there now in {1}?|What's the balance of {1} at this point?",
	}
}

type books struct {
	balance row
	spent   row // the last purchase, while it is clear which that is and it can be refunded
}

// stock has what is available depend on what is on the shelf and what is reserved.
func stock(d dice) scenario[shelves] {
	names, box := d.names(goods), d.Between(3, 12)
	start := shelves{held: d.row(d.size)}
	return scenario[shelves]{
		opening: fill("Help me run my shop's stockroom. We have {1}. Nothing is reserved yet. Reserved pieces stay in the "+
			"stockroom but don't count as available. A full box always has {2} pieces.", d.pairs("{2} {1}", names, start.held), box),
		start: start,
		events: []func(shelves) event[shelves]{
			func(s shelves) event[shelves] {
				i, n := d.one(), d.amount()
				return when(s.available(i) > n, d.say("sold {2} {1} to a walk-in customer|{2} of the available {1} just got sold",
					names[i], n), func(s *shelves) { s.held[i] -= n })
			},
			func(s shelves) event[shelves] {
				i, n := d.one(), d.amount()
				return when(s.available(i) > n, d.say("a new order came in, reserve {2} {1} for it|"+
					"new reservation: {2} {1}", names[i], n), func(s *shelves) { s.reserved[i] += n })
			},
			func(shelves) event[shelves] {
				i, n := d.one(), d.Between(2, 5)
				return always(d.say("{2} full boxes of {1} were delivered|the van brought {1}, {2} full boxes", names[i], n),
					func(s *shelves) { s.held[i] += n * box })
			},
			func(s shelves) event[shelves] {
				i := d.one()
				return when(s.reserved[i] > 0,
					d.say("all reservations for {1} are cancelled|release all the reserved {1}", names[i]),
					func(s *shelves) { s.reserved[i] = 0 })
			},
			func(s shelves) event[shelves] {
				i, n := d.one(), d.size()
				return when(n > s.reserved[i], d.say("stocktake: there are {2} {1} in the stockroom, counting any reserved ones",
					names[i], n), func(s *shelves) { s.held[i] = n })
			},
		},
		part: named(names, func(s shelves, i int) string { return strconv.Itoa(s.available(i)) }),
		ask:  "How many are available now of the {1}?|What's the available count for {1}?",
	}
}

type shelves struct{ held, reserved row }

func (s shelves) available(i int) int { return s.held[i] - s.reserved[i] }

// tanks has amounts that a capacity bounds.
func tanks(d dice) scenario[row] {
	names, capacity := d.names(colours), d.row(d.size)
	var start row
	for i := range names {
		start[i] = d.Between(2, capacity[i]-1)
	}
	return scenario[row]{
		opening: "Please track the water in my tanks. A tank never holds more than its capacity: any extra that's added " +
			"spills and is lost. In litres: " +
			d.each(func(i int) string { return fill("{1} has {2} (capacity {3})", names[i], start[i], capacity[i]) }) + ".",
		start: start,
		events: []func(row) event[row]{
			func(row) event[row] {
				i, n := d.one(), d.amount()
				return always(
					d.say("I ran {2} litres from the hose into the {1} tank|{2} litres of rain went into {1}", names[i], n),
					func(s *row) { s[i] = min(s[i]+n, capacity[i]) })
			},
			func(s row) event[row] {
				i, n := d.one(), d.amount()
				return when(s[i] > n, d.say("used {2} litres from the {1} tank|{1} leaked {2} litres", names[i], n),
					func(s *row) { s[i] -= n })
			},
			func(row) event[row] {
				i := d.one()
				return always(d.say("I filled the {1} tank to the brim from the hose|{1} is now completely full", names[i]),
					func(s *row) { s[i] = capacity[i] })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(
					d.say("I pumped from {1} into {2}, stopping as soon as {2} was full or {1} was empty", names[a], names[b]),
					func(s *row) { n := min(s[a], capacity[b]-s[b]); s[a], s[b] = s[a]-n, s[b]+n })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("I tipped everything in {1} into {2}, never mind any spill", names[a], names[b]),
					func(s *row) { s[a], s[b] = 0, min(s[a]+s[b], capacity[b]) })
			},
		},
		part: named(names, number),
		ask:  "How many litres are there now in {1}?|What's the level in {1}, in litres?",
	}
}

// schedule has dates that are set by one another.
func schedule(d dice) scenario[row] {
	const days = 31
	names := d.names(`audit launch demo interview workshop checkup party rehearsal delivery inspection exam concert
		haircut picnic briefing webinar tasting photoshoot`)
	day := func() int { return d.Between(1, days) }
	fits := func(n int) bool { return 1 <= n && n <= days }
	start := d.row(day)
	return scenario[row]{
		opening: "Keep my March calendar for me. Several things can share a day, weekends count like any day, and a thing " +
			"only moves when I say so. So far: " + d.pairs("the {1} on March {2}", names, start) + ".",
		start: start,
		events: []func(row) event[row]{
			func(row) event[row] {
				i, n := d.one(), day()
				return always(d.say("the {1} is now on March {2}|move the {1} to March {2}|they rebooked the {1} for March {2}",
					names[i], n), func(s *row) { s[i] = n })
			},
			func(s row) event[row] {
				i, n := d.one(), d.Between(2, 5)
				return when(fits(s[i]+n), d.say("the {1} is postponed by {2} days|make the {1} {2} days later", names[i], n),
					func(s *row) { s[i] += n })
			},
			func(s row) event[row] {
				i := d.one()
				return when(fits(s[i]-7), d.say("the {1} will be a week earlier|make the {1} one week sooner", names[i]),
					func(s *row) { s[i] -= 7 })
			},
			func(s row) event[row] {
				a, b := d.two()
				n := d.Between(2, 9)
				return when(fits(s[b]+n), d.say("put the {1} {3} days after the date that the {2} has now", names[a], names[b], n),
					func(s *row) { s[a] = s[b] + n })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("swap the dates of the {1} and the {2}|the {1} and the {2} trade days", names[a], names[b]),
					func(s *row) { s[a], s[b] = s[b], s[a] })
			},
			func(row) event[row] {
				from, to := d.twoOf(days)
				return always(d.say("I'm out on March {1}, so move all I have that day to March {2}", from+1, to+1),
					func(s *row) { replace(s, from+1, to+1) })
			},
		},
		part: named(mapped("the {1}", names), number),
		ask:  "What day of March do I have now for {1}? Day numbers are enough.|Tell me the day number in March for {1}.",
	}
}

// replace gives another number to every thing that has the old one.
func replace(r *row, old, next int) {
	for i := range r {
		if r[i] == old {
			r[i] = next
		}
	}
}

// league has points that follow from results by a rule.
func league(d dice) scenario[row] {
	names, start := d.names(towns), d.row(d.size)
	win := d.Between(3, 5)
	return scenario[row]{
		opening: fill("I need a points table kept for our league. A win is worth {1} points, a draw 1 point to each side, and "+
			"a loss nothing. The points so far: {2}.", win, d.pairs("{1} {2}", names, start)),
		start: start,
		events: []func(row) event[row]{
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("{1} beat {2}|{2} lost to {1}|{1} won away at {2}", names[a], names[b]),
					func(s *row) { s[a] += win })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("{1} and {2} drew|it ended level between {1} and {2}", names[a], names[b]),
					func(s *row) { s[a]++; s[b]++ })
			},
			func(row) event[row] {
				a, b := d.two()
				x, y := d.twoOf(6)
				winner := a
				if y > x {
					winner = b
				}
				return always(d.say("final score: {1} {3}, {2} {4}|{1} scored {3} and {2} scored {4} in their match",
					names[a], names[b], x, y), func(s *row) { s[winner] += win })
			},
			func(s row) event[row] {
				i, n := d.one(), d.Between(2, 9)
				return when(s[i] > n, d.say("{1} were docked {2} points|the committee took {2} points off {1}", names[i], n),
					func(s *row) { s[i] -= n })
			},
			func(row) event[row] {
				a, b := d.two()
				return always(d.say("{1} played {2}, and the side that had fewer points going in won (if they were level, {1} won)",
					names[a], names[b]), func(s *row) {
					if s[a] <= s[b] {
						s[a] += win
					} else {
						s[b] += win
					}
				})
			},
			func(row) event[row] {
				i, n := d.one(), d.size()
				return always(d.say("after an appeal, the official total for {1} is now {2} points", names[i], n),
					func(s *row) { s[i] = n })
			},
		},
		part: named(names, number),
		ask:  "What's the points total now for {1}?|How many points does the table show for {1}?",
	}
}

// undo has a history for each value.
func undo(d dice) scenario[sliders] {
	names := d.names(`brightness contrast saturation warmth tint sharpness grain shadows highlights vignette exposure
		clarity blur fade glow hue haze texture`)
	first := d.row(d.size)
	var start sliders
	for i := range names {
		start[i].values = []int{first[i]}
	}
	return scenario[sliders]{
		opening: "I'm editing a photo, please track the sliders. Each slider has its own undo history. Undo steps that " +
			"slider back by one change, and undoing again steps further back. Redo restores the change last undone. " +
			"They start at: " + d.pairs("{1} {2}", names, first) + ".",
		start: start,
		events: []func(sliders) event[sliders]{
			func(s sliders) event[sliders] {
				i, n := d.one(), d.size()
				return always(d.say("set {1} to {2}|let's try {1} at {2}|{1} goes to {2}", names[i], n),
					func(s *sliders) { s[i].set(n) })
			},
			func(s sliders) event[sliders] {
				i := d.one()
				return when(s[i].at > 0, d.say("undo on {1}|nope, hit undo once for {1}|one undo for {1} please", names[i]),
					func(s *sliders) { s[i].at = max(s[i].at-1, 0) })
			},
			func(sliders) event[sliders] {
				i, n := d.one(), d.amount()
				return always(d.say("raise {1} by {2}|{1} needs to go up by {2}", names[i], n),
					func(s *sliders) { s[i].set(s[i].value() + n) })
			},
			func(s sliders) event[sliders] {
				i := d.one()
				return when(s[i].at < len(s[i].values)-1, d.say("redo on {1}|hit redo once for {1}", names[i]),
					func(s *sliders) { s[i].at = min(s[i].at+1, len(s[i].values)-1) })
			},
			func(s sliders) event[sliders] {
				i := d.one()
				return when(s[i].at > 1, d.say("undo twice on {1}|two undos for {1}", names[i]),
					func(s *sliders) { s[i].at = max(s[i].at-2, 0) })
			},
		},
		part: named(names, func(s sliders, i int) string { return strconv.Itoa(s[i].value()) }),
		ask:  "What's the current value of {1}?|What number do I have now for {1}?",
	}
}

type sliders [maxThings]slider

type slider struct {
	values []int
	at     int
}

func (s slider) value() int { return s.values[s.at] }
func (s *slider) set(n int) { s.values, s.at = with(s.values[:s.at+1], n), s.at+1 }

// sheet has values that follow others, until they are frozen.
func sheet(d dice) scenario[cells] {
	names := d.names(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda sigma tau phi chi psi omega rho`)
	start := cells{plus: d.row(d.size)}
	return scenario[cells]{
		opening: "Act as my little spreadsheet. A cell holds either a plain number or a formula. A formula stays live: when " +
			"the cell it uses changes, so does its value. Whatever I put in a cell replaces what it held. The cells are " +
			d.pairs("{1} = {2}", names, start.plus) + ".",
		start: start,
		events: []func(cells) event[cells]{
			func(cells) event[cells] {
				i, n := d.one(), d.size()
				return always(d.say("type {2} into {1}|{1} is now the plain number {2}|overwrite {1} with {2}", names[i], n),
					func(s *cells) { s.uses[i], s.plus[i] = 0, n })
			},
			func(s cells) event[cells] {
				a, b := d.two()
				n := d.amount()
				return when(!s.dependsOn(b, a), d.say("give {1} the formula {2} + {3}|{1} becomes a formula: {2} plus {3}",
					names[a], names[b], n), func(s *cells) { s.link(a, b, n) })
			},
			func(cells) event[cells] {
				a, b := d.two()
				return always(d.say("paste the current value of {2} into {1} as a plain number", names[a], names[b]),
					func(s *cells) { s.uses[a], s.plus[a] = 0, s.value(b) })
			},
			func(s cells) event[cells] {
				i, n := d.one(), d.amount()
				return when(s.uses[i] == 0, d.say("increase the number in {1} by {2}|add {2} to the number in {1}", names[i], n),
					func(s *cells) { s.plus[i] += n })
			},
			func(s cells) event[cells] {
				a, b := d.two()
				return when(s.uses[a] > 0 && !s.dependsOn(b, a),
					d.say("edit the formula in {1} to use {2} instead, still adding the same amount", names[a], names[b]),
					func(s *cells) { s.link(a, b, s.plus[a]) })
			},
		},
		part: named(names, func(s cells, i int) string { return strconv.Itoa(s.value(i)) }),
		ask:  "What value is showing now in {1}?|What number do I see in {1}?",
	}
}

type cells struct {
	uses row // 1 more than the cell that a formula uses; 0 for a plain number
	plus row
}

func (s *cells) value(i int) int {
	if s.uses[i] == 0 {
		return s.plus[i]
	}
	return s.plus[i] + s.value(s.uses[i]-1)
}

func (s *cells) dependsOn(a, b int) bool {
	return a == b || s.uses[a] > 0 && s.dependsOn(s.uses[a]-1, b)
}

// link gives cell a a formula, unless that would be circular.
func (s *cells) link(a, b, plus int) {
	if !s.dependsOn(b, a) {
		s.uses[a], s.plus[a] = b+1, plus
	}
}

// vote asks for sums over those who have chosen each option.
func vote(d dice) scenario[ballots] {
	voters, cities := d.names(people), d.pick(towns, d.things/2+1)
	start := ballots{shares: d.row(d.size)}
	for i := range voters {
		start.choice[i] = i % len(cities)
	}
	return scenario[ballots]{
		opening: "We're voting on where to open an office. Each partner's vote counts as many times as the shares they hold " +
			"at that moment, and they can change their mind. Right now " + d.each(func(i int) string {
			return fill("{1} ({2} shares) backs {3}", voters[i], start.shares[i], cities[start.choice[i]])
		}) + ".",
		start: start,
		events: []func(ballots) event[ballots]{
			func(ballots) event[ballots] {
				i, c := d.one(), d.Below(len(cities))
				return always(d.say("{1} switched to {2}|{1} now backs {2}|{2} has won {1} over", voters[i], cities[c]),
					func(s *ballots) { s.choice[i] = c })
			},
			func(ballots) event[ballots] {
				i, n := d.one(), d.amount()
				return always(d.say("{1} was issued {2} new shares|{1} got {2} more shares, newly issued", voters[i], n),
					func(s *ballots) { s.shares[i] += n })
			},
			func(s ballots) event[ballots] {
				a, b := d.two()
				n := d.amount()
				return when(s.shares[a] > n,
					d.say("{1} sold {3} shares to {2}|{2} bought {3} shares from {1}", voters[a], voters[b], n),
					func(s *ballots) { s.shares[a] -= n; s.shares[b] += n })
			},
			func(s ballots) event[ballots] {
				a, b := d.two()
				return when(s.choice[b] >= 0, d.say("{1} switched to the city that {2} backs at the moment", voters[a], voters[b]),
					func(s *ballots) { s.choice[a] = s.choice[b] })
			},
			func(ballots) event[ballots] {
				i := d.one()
				return always(d.say("{1} is abstaining for the time being|{1} backs no city for now", voters[i]),
					func(s *ballots) { s.choice[i] = -1 })
			},
		},
		things: len(cities),
		part: named(cities, func(s ballots, city int) string {
			sum := 0
			for i := range voters {
				if s.choice[i] == city {
					sum += s.shares[i]
				}
			}
			return strconv.Itoa(sum)
		}),
		ask: "How many shares are behind {1} now?|What's the tally, in shares, for {1}?",
	}
}

type ballots struct{ shares, choice row }

// timesheet books time to a project that most events do not name.
func timesheet(d dice) scenario[hours] {
	names := d.names(birds)
	start := hours{minutes: d.row(d.size), on: d.one()}
	start.before = start.on
	return scenario[hours]{
		opening: fill("Keep my timesheet. The minutes logged on my projects so far: {1}. I'm working on {2} now, and I stay on "+
			"a project until I say I've switched.", d.pairs("{1} {2}", names, start.minutes), names[start.on]),
		start: start,
		events: []func(hours) event[hours]{
			func(hours) event[hours] {
				n := d.amount()
				return always(
					d.say("log {1} more minutes on what I'm working on|did another {1} minutes on the current project", n),
					func(s *hours) { s.minutes[s.on] += n })
			},
			func(s hours) event[hours] {
				i, n := d.one(), d.amount()
				return when(i != s.on, d.say("I switched to {1} and did {2} minutes on it|switched over to {1}, log {2} more minutes there",
					names[i], n), func(s *hours) { s.switchTo(i); s.minutes[i] += n })
			},
			func(s hours) event[hours] {
				i, n := d.one(), d.amount()
				return when(i != s.on,
					d.say("I did {2} more minutes on the current project, and then switched to {1}", names[i], n),
					func(s *hours) { s.minutes[s.on] += n; s.switchTo(i) })
			},
			func(s hours) event[hours] {
				i, n := d.one(), d.amount()
				return when(i != s.on && s.minutes[i] > n,
					d.say("I'm not switching, but take {2} minutes off {1}, I overcounted", names[i], n),
					func(s *hours) { s.minutes[i] -= n })
			},
			func(s hours) event[hours] {
				n := d.amount()
				return when(s.before != s.on,
					d.say("I switched back to the project I was on just before this one, and did {1} minutes", n),
					func(s *hours) { s.switchTo(s.before); s.minutes[s.on] += n })
			},
		},
		part: named(names, func(s hours, i int) string { return number(s.minutes, i) }),
		ask:  "How many minutes are logged now on {1}?|What does the timesheet show for {1}, in minutes?",
	}
}

type hours struct {
	minutes    row
	on, before int
}

func (s *hours) switchTo(i int) { s.on, s.before = i, s.on }
