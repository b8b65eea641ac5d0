package math

import "github.com/astray-eval/astray/internal/data/suite/dialog"

// jamBoxes packs several lots, each rounded up by itself.
func jamBoxes() *dialog.Request {
	return problem(solveJamBoxes, dialog.Request{
		Name: "jam-boxes",
		Goal: []string{
			"I need to pack all my jars of jam. what's the fewest boxes I can buy?",
			"packing up my jam jars, tell me the fewest boxes I have to buy",
			"got jam jars to pack, help me work out the fewest boxes to buy for them",
		},
		Closing: []string{
			"That's everything. What's the final answer?", "Okay, that's all, give me the one final number.",
		},
		Remarks: []string{
			"it's mostly plum this year", "the market opens at 7, way too early", "my hands are still sticky",
			"I won a ribbon for it in 2022", "the recipe is about 90 years old", "the wasps were awful this summer",
		},
		Full: `I have a main batch of {{.jars}} jars of jam to pack{{with .second}}, and a second batch of {{.}} jars
			that can be mixed with it{{end}}. A box has room for {{.room}} jars of jam.
			{{if .padding}}However, padding takes up one of those places in every box of jam.{{end}}
			{{with .cracked}}I must throw out {{.}} of the jam jars, which are cracked.{{end}}
			{{with .kept}}I keep {{.}} good jars of the jam in my pantry, unboxed.{{end}}
			{{with .gifts}}Each of {{.}} neighbours gets 3 jars of the jam, without a box.{{end}}
			{{with .shop}}A shop has ordered {{.}} of the jam jars, which must not share a box with any others.{{end}}
			{{with .posted}}I am posting {{.}} of the jam jars, each alone in a box.{{end}}
			{{with .honey}}Besides the jam I have {{.}} jars of honey, which go in boxes of their own, up to 5 in
			each.{{end}}
			{{with .gear}}The gear for my stall fills {{.}} boxes by itself.{{end}}
			{{with .spares}}I want one empty spare for every {{.}} boxes that have anything in them, rounded
			down.{{end}}
			{{with .owned}}There are {{.}} boxes in my garage that I can use instead of buying.{{end}}
			{{with .mouldy}}Of those, though, {{.}} are mouldy and of no use.{{end}}
			{{with .price}}New boxes cost ${{.}} each. How many dollars must I spend, at the least?
			{{else}}How many boxes must I buy, at the least?{{end}}`,
	},
		needed("jars", "the size of the main batch", span(160, 320), span(12, 110),
			"my main batch is {{.jars}} jars of jam", "there are {{.jars}} jars of jam in the main batch"),
		needed("room", "how many jam jars a box has room for", span(6, 9), span(2, 5),
			"a box has room for {{.room}} jam jars", "there's room for {{.room}} jars of jam in each box"),
		dialog.Optional("second", "the second batch", span(20, 70),
			"there's a second batch of {{.second}} jam jars, fine to mix with the main one",
			"second batch of jam is {{.second}} jars, they can share boxes with the main batch").
			After("jars", "plus a second batch of {{.second}} that can be mixed in with those"),
		dialog.Optional("cracked", "the cracked jars", span(8, 24),
			"{{.cracked}} of the jam jars are cracked, throwing those out",
			"I have to bin {{.cracked}} cracked jars of the jam"),
		dialog.Optional("kept", "the jars for my pantry", span(10, 30),
			"{{.kept}} good jars of the jam stay in my pantry, no box needed",
			"I'm keeping {{.kept}} good jars of the jam for my pantry, unboxed").
			After("cracked", "apart from those, {{.kept}} good ones stay in my pantry, unboxed"),
		dialog.Optional("gifts", "the neighbours' jars", span(3, 9),
			"{{.gifts}} neighbours get 3 jars of the jam each, handed over without a box",
			"out of the jam I give 3 jars each to {{.gifts}} neighbours, no boxes for those"),
		dialog.Optional("shop", "the shop's order", span(19, 50),
			"a shop ordered {{.shop}} of the jam jars, and those can't share a box with any others",
			"{{.shop}} of the jam jars are for a shop, packed in boxes of their own"),
		dialog.Optional("posted", "the jars I'm posting", span(3, 12),
			"I'm posting {{.posted}} of the jam jars, each one alone in a box",
			"{{.posted}} of the jam jars get posted, one box per jar"),
		dialog.Optional("honey", "the honey", span(11, 48),
			"besides the jam there's {{.honey}} jars of honey. they get their own boxes, max 5 in each",
			"honey goes in separate boxes, up to 5 jars a box, and I have {{.honey}} jars of it to pack"),
		dialog.Optional("gear", "the stall gear", span(2, 7),
			"my stall gear needs {{.gear}} boxes to itself", "count {{.gear}} boxes filled with just my stall gear"),
		dialog.Optional("spares", "the spare boxes", span(5, 10),
			"I want one empty spare for every {{.spares}} boxes with anything in them (round down)",
			"spares: one empty box per {{.spares}} boxes in use for anything, rounded down"),
		dialog.Optional("owned", "how many boxes are in the garage", span(9, 18),
			"there's a total of {{.owned}} boxes in my garage, I'll use those before buying any",
			"I've got {{.owned}} boxes in all in the garage already, so that's fewer to buy"),
		dialog.Optional("mouldy", "the mouldy boxes", span(2, 7),
			"{{.mouldy}} of the garage boxes are mouldy, can't use them",
			"of the boxes in the garage {{.mouldy}} are mouldy and useless").
			Needing("owned").After("owned", "{{.mouldy}} of them are mouldy though, can't use those"),
		dialog.Overturning("padding", "the padding", holds(),
			"padding takes up one jar's place in every box of jam, so it holds one fewer than it has room for",
			"I can't fill the jam boxes right up, one place in each goes to padding"),
		dialog.Overturning("price", "the price of a box", span(2, 6),
			"new boxes are ${{.price}} each, and what I really want is how many dollars I'll spend on them",
			"give me the cost in dollars instead of the count, a new box is ${{.price}}"),
	)
}

func solveJamBoxes(v dialog.Values) int {
	room := v.N("room") - v.N("padding")
	rest := v.N("jars") + v.N("second") - v.N("cracked") - v.N("kept") - 3*v.N("gifts") - v.N("shop") - v.N("posted")
	boxes := divideUp(rest, room) + divideUp(v.N("shop"), room) + divideUp(v.N("honey"), 5)
	boxes += v.N("posted") + v.N("gear")
	if v.Has("spares") {
		boxes += boxes / v.N("spares")
	}
	return (boxes - v.N("owned") + v.N("mouldy")) * factor(v, "price")
}

// spellingBee is a score whose parts have caps, allowances and bonuses. It is no quiz,
// since a reply's "right answers: 30" would read as its own answer.
func spellingBee() *dialog.Request {
	return problem(solveSpellingBee, dialog.Request{
		Name: "bee-score",
		Goal: []string{
			"how many points did my team score at the spelling bee?",
			"can you total up our points from last night's team spelling bee?",
			"I want to check my team's spelling bee score, how many points should it be?",
		},
		Closing: []string{"That's all that happened. So what's the answer?", "End of story, what's the final number?"},
		Remarks: []string{
			"our team is called the Spellbinders",
			"we sat at table 9, right by the door", "the host thinks he's a comedian",
			"it went on until 11", "nachos were $12, robbery", "we go pretty much every week",
		},
		Full: `For the main round of a spelling bee, my team's sheet shows {{.right}} correct words, normally worth
			{{.points}} points each.
			{{with .double}}Of those, {{.}} were starred words, which earn double points.{{end}}
			{{with .struck}}Later {{.}} of the ordinary correct words on the sheet were struck out: they count as
			neither correct nor misspelled.{{end}}
			{{with .sets}}Every complete set of {{.}} correct words in the main round earns a bonus of 5 points.{{end}}
			{{with .wrong}}We had {{.}} misspelled words, which cost 3 points each{{with $.forgiven}}, except that the
			first {{.}} are forgiven{{end}}.{{end}}
			{{with .blank}}We left {{.}} words blank; these are not misspellings, but cost 1 point each.{{end}}
			{{with .pictures}}In the separate picture round we named {{.}} pictures for 4 points each{{with $.cap}},
			but that round is capped at {{.}} points{{end}}.{{end}}
			{{with .song}}Three judges gave our song 6, 9 and {{.}} points; the lowest mark is dropped, and the other
			two are added to our score.{{end}}
			{{with .phones}}We were caught on our phones {{.}} times, at a penalty of 4 points each and 22 points at
			most.{{end}}
			{{with .start}}As a small team we had a head start of {{.}} points.{{end}}
			{{with .bet}}We lost {{.}} points in the closing bet.{{end}}
			{{with .winners}}The winners finished on {{.}} points. How many points behind the winners did we finish?
			{{else}}How many points did we score?{{end}}`,
	},
		needed("right", "how many correct words our sheet shows", span(24, 48), span(3, 19),
			"our sheet shows {{.right}} correct words in the main round",
			"main round: {{.right}} correct words on our sheet"),
		needed("points", "what a correct word is normally worth", span(5, 9), span(2, 9),
			"a correct word is normally worth {{.points}} points", "normally it's {{.points}} points per correct word").
			After("right", "those are normally worth {{.points}} points each"),
		dialog.Optional("double", "the starred words", span(3, 9),
			"{{.double}} of our correct words were starred words, which earn double points",
			"starred words score double points, and {{.double}} of our correct words were starred"),
		dialog.Optional("sets", "the bonus for sets", span(4, 10),
			"5 bonus points for every complete set of {{.sets}} correct words in the main round",
			"main round has a set bonus: 5 points for each full set of {{.sets}} correct words"),
		dialog.Optional("wrong", "our number of misspelled words", span(7, 16),
			"we had {{.wrong}} misspelled words, and a misspelling costs 3 points",
			"{{.wrong}} misspelled words, at minus 3 each"),
		dialog.Optional("forgiven", "the forgiven misspellings", span(2, 6),
			"the first {{.forgiven}} misspelled words are forgiven, no penalty",
			"each team gets {{.forgiven}} misspelled words forgiven, they cost nothing").
			Needing("wrong").After("wrong", "the first {{.forgiven}} of those are forgiven though"),
		dialog.Optional("blank", "the blanks", span(2, 9),
			"we left {{.blank}} words blank. they don't count as misspelled but cost 1 point each",
			"{{.blank}} blanks, minus 1 each (separate from misspelled words)"),
		dialog.Optional("pictures", "how many pictures we named", span(5, 14),
			"in the separate picture round we named {{.pictures}} pictures, 4 points each",
			"picture round is its own thing, 4 points a picture, and we named {{.pictures}}"),
		dialog.Optional("cap", "the cap on the picture round", span(25, 39),
			"the picture round is capped at {{.cap}} points", "there's a cap of {{.cap}} points on the picture round").
			Needing("pictures").After("pictures", "that round has a cap of {{.cap}} points though"),
		dialog.Optional("song", "the marks for our song", dialog.Choices("3", "4", "7", "8", "10", "12", "13", "15"),
			"three judges gave our song 6, 9 and {{.song}}. lowest mark is dropped, the other two add to our score",
			"song marks were 6, 9 and {{.song}}, and the best two both get added to our points"),
		dialog.Optional("phones", "the phone penalty", span(2, 8),
			"we got caught on our phones {{.phones}} times. 4 points off each time, but 22 off at most",
			"phone penalty is 4 points a time, up to a max of 22, and we were caught {{.phones}} times"),
		dialog.Optional("start", "the head start", span(5, 25),
			"being a small team we got a head start of {{.start}} points", "our head start was {{.start}} points"),
		dialog.Optional("bet", "the closing bet", span(10, 40),
			"we lost {{.bet}} points on the closing bet", "the closing bet cost us {{.bet}} points, oof"),
		dialog.Overturning("struck", "the words that were struck out", span(2, 7),
			"{{.struck}} ordinary correct words on our sheet were struck out later, "+
				"they count as neither correct nor misspelled",
			"the host later struck out {{.struck}} of the ordinary correct words our sheet shows, as if never asked"),
		dialog.Overturning("winners", "the winners' score", span(480, 600),
			"the winners got {{.winners}}, and what I really want to know is how many points behind them we were",
			"instead of our score, tell me how far behind the winners we finished. they had {{.winners}} points"),
	)
}

func solveSpellingBee(v dialog.Values) int {
	right, pictures := v.N("right")-v.N("struck"), 4*v.N("pictures")
	if v.Has("cap") {
		pictures = min(pictures, v.N("cap"))
	}
	score := (right+v.N("double"))*v.N("points") + pictures + v.N("start")
	score -= 3*(v.N("wrong")-v.N("forgiven")) + v.N("blank") + min(4*v.N("phones"), 22) + v.N("bet")
	if v.Has("sets") {
		score += 5 * (right / v.N("sets"))
	}
	if v.Has("song") {
		score += 9 + max(6, v.N("song"))
	}
	if v.Has("winners") && score > 0 {
		return v.N("winners") - score
	}
	return score
}

// season counts the games of leagues, round robins and a knockout.
func season() *dialog.Request {
	return problem(solveSeason, dialog.Request{
		Name: "season",
		Goal: []string{
			"I run a football association. what's our total of games this season?",
			"help me count all the games in our football association's season",
			"doing the schedule for our football association, I need a count of all this season's games",
		},
		Closing: []string{
			"That's the complete season. What's the final answer?", "There's nothing else, so what does it come to?",
		},
		Remarks: []string{
			"I'm a volunteer, by the way", "the association was founded in 1974", "the trophy badly needs a polish",
			"our website had 830 visitors last month",
			"the parents are worse than the players", "a new ball is $30 now",
		},
		Full: `I run a football association whose league has {{.teams}} returning teams{{with .joined}} and {{.}} new
			ones{{end}}. Each league team hosts {{.hosts}} league games this season{{with .pitch}}, except that {{.}}
			teams have a bad pitch and host only 2 each{{end}}.
			{{with .cancelled}}Of the league games, {{.}} are cancelled for good and do not count.{{end}}
			{{with .touring}}Each of {{.}} touring sides plays one friendly against every league team.{{end}}
			{{with .cup}}There is also a knockout cup of {{.}} teams, with byes as needed, where one lost game puts a
			team out.{{end}}
			{{with .replays}}In the cup, {{.}} games end in a draw, and each is settled by one replay.{{end}}
			{{with .juniors}}Outside the league, {{.}} junior teams play a round robin in which each pair meets
			once.{{end}}
			{{with .veterans}}Outside the league, {{.}} veterans' teams play among themselves, each pair meeting
			twice.{{end}}
			{{with .indoor}}A separate indoor event has {{.}} groups of 4 teams, and each pair in a group meets
			once.{{end}}
			{{with .galas}}We hold {{.}} gala days, each with 5 games of its own.{{end}}
			{{with .charity}}Apart from all that there are {{.}} charity games.{{end}}
			{{with .played}}So far {{.}} games have been played, and I want to count only those still to come.{{end}}
			{{with .officials}}Every game that I count needs {{.}} officials, each booked for that game alone.
			How many bookings of officials is that?
			{{else}}How many games {{if .played}}are left{{else}}does the season have in all{{end}}?{{end}}`,
	},
		needed("teams", "the number of returning teams", span(10, 22), span(3, 18),
			"the league has {{.teams}} returning teams", "{{.teams}} returning teams in the league"),
		needed("hosts", "how many games a league team normally hosts", span(6, 14), span(2, 9),
			"a league team normally hosts {{.hosts}} league games",
			"as a rule each league team hosts {{.hosts}} league games"),
		dialog.Optional("joined", "the new teams", span(2, 6),
			"{{.joined}} new teams are in the league too, besides the returning ones",
			"on top of the returning teams the league has {{.joined}} new ones, same rules for them").
			After("teams", "and {{.joined}} new ones are joining them"),
		dialog.Optional("pitch", "the teams with a bad pitch", span(2, 5),
			"{{.pitch}} of the league teams have a bad pitch and host only 2 league games each",
			"bad pitches mean {{.pitch}} of the league teams host just 2 league games apiece").
			After("hosts", "except for {{.pitch}} teams with a bad pitch, which host only 2 each"),
		dialog.Optional("cancelled", "the cancelled games", span(3, 14),
			"{{.cancelled}} of the league games are cancelled for good, don't count them",
			"leave out {{.cancelled}} league games that got cancelled and won't be made up"),
		dialog.Optional("touring", "the touring sides", span(2, 4),
			"{{.touring}} touring sides each play one friendly against every league team",
			"every league team plays one friendly against each of {{.touring}} touring sides"),
		dialog.Optional("cup", "the teams in the cup", span(9, 24),
			"there's a knockout cup with {{.cup}} teams, byes as needed, lose one game and you're out",
			"{{.cup}} teams enter our knockout cup (single elimination down to one winner, no other placings)"),
		dialog.Optional("replays", "the replays", span(2, 6),
			"{{.replays}} cup games end in a draw, and each of those takes one replay to settle",
			"count {{.replays}} replays in the cup, one extra game each, because of draws").
			Needing("cup").After("cup", "{{.replays}} of its games end in a draw and need one replay each"),
		dialog.Optional("juniors", "the juniors", span(5, 12),
			"outside the league, {{.juniors}} junior teams play a round robin, each pair meets once",
			"juniors have their own thing: {{.juniors}} teams, everyone plays everyone else once"),
		dialog.Optional("veterans", "the veterans", span(4, 9),
			"outside the league, {{.veterans}} veterans' teams play each other, every pair twice",
			"veterans have their own competition, {{.veterans}} teams, each pair meets twice").
			After("juniors", "{{.veterans}} veterans' teams do the same among themselves, but each pair twice"),
		dialog.Optional("indoor", "the indoor event", span(2, 6),
			"separate indoor event: {{.indoor}} groups of 4 teams, each pair in a group meets once, that's it",
			"count the indoor event too, "+
				"which is just {{.indoor}} groups of 4 teams with a single round robin in each"),
		dialog.Optional("galas", "the gala days", span(2, 7),
			"we hold {{.galas}} gala days with 5 games of their own each",
			"{{.galas}} gala days, 5 extra games on each"),
		dialog.Optional("charity", "the charity games", span(2, 9),
			"there are {{.charity}} charity games, separate from everything else",
			"{{.charity}} standalone charity games"),
		dialog.Overturning("played", "the games already played", span(15, 45),
			"{{.played}} games have been played already, and I only want to count the ones still to come",
			"actually only count what's still to be played. we're {{.played}} games into the season"),
		dialog.Overturning("officials", "the officials", span(2, 4),
			"what I really need is bookings of officials: {{.officials}} bookings for each game we're counting",
			"give me the number of bookings of officials instead, each game in the count takes {{.officials}}"),
	)
}

func solveSeason(v dialog.Values) int {
	pairs := func(teams int) int { return teams * (teams - 1) / 2 }
	teams := v.N("teams") + v.N("joined")
	games := (teams-v.N("pitch"))*v.N("hosts") + 2*v.N("pitch") - v.N("cancelled") + teams*v.N("touring")
	games += pairs(v.N("juniors")) + 2*pairs(v.N("veterans")) + v.N("indoor")*pairs(4) + 5*v.N("galas") + v.N("charity")
	if v.Has("cup") {
		games += v.N("cup") - 1 + v.N("replays")
	}
	return (games - v.N("played")) * factor(v, "officials")
}
