package math

import (
	"cmp"
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// flour follows a stock from day to day, with rules that depend on its level.
func flour() *dialog.Request {
	return problem(solveFlour, dialog.Request{
		Name: "flour",
		Goal: []string{
			"my bakery's week runs 7 days, Monday to Sunday. how many kg of flour will be left at the end of it?",
			"how many kg of flour will my bakery have left after the 7 days from Monday to Sunday?",
			"planning my bakery's flour for 7 days, Monday through Sunday. how many kg are left at the end?",
		},
		Closing: []string{"That's all there is. So what's the answer?", "I've told you everything now, final figure?"},
		Remarks: []string{
			"I get up at 4 every day, send help", "the rye loaf is our best seller", "the oven is 15 years old",
			"we have 3 people behind the counter", "flour gets absolutely everywhere", "a baguette is $4 here",
		},
		Full: `My bakery's week has 7 days, from Monday to Sunday. On Monday morning the storeroom holds {{.stock}} kg
			of flour{{with .cellar}}, and the cellar holds a further {{.}} kg that count as stock too{{end}}.
			Bread normally takes {{.daily}} kg a day{{with .weekend}}, but on Saturday and on Sunday it takes {{.}} kg
			instead{{end}}.
			{{if .closed}}On Wednesday I bake no bread, though everything else goes on.{{end}}
			{{with .starter}}Feeding the sourdough starter takes a separate {{.}} kg on each of the 7 days.{{end}}
			{{with .pizza}}Each day from Thursday on, pizza takes {{.}} kg as well.{{end}}
			{{with .class}}A baking class uses {{.}} kg on Monday, and as much again on Friday.{{end}}
			{{with .lent}}On Tuesday I lend {{.}} kg to a cafe, and will not get it back this week.{{end}}
			{{with .wedding}}A wedding order takes an extra {{.}} kg on Saturday.{{end}}
			{{with .delivery}}The mill delivers {{.}} kg on Tuesday morning and again on Friday
			morning{{with $.short}}, though Friday's load is {{.}} kg short{{end}}.{{end}}
			{{with .topup}}Whenever a day ends with less than 200 kg in stock, a top-up of {{.}} kg arrives the next
			morning, besides any other delivery.{{end}}
			{{with .donated}}First thing on Thursday, before any flour arrives or is used that day, I donate {{.}} of
			my whole stock.{{end}}
			How many kg of flour are left at the end of {{if .saturday}}Saturday{{else}}Sunday{{end}}?`,
	},
		needed("stock", "what's in the storeroom at the start", dialog.Numbers(380, 600, 5), span(40, 99),
			"the storeroom has {{.stock}} kg on Monday morning", "I start Monday with {{.stock}} kg in the storeroom"),
		needed("daily", "the normal daily amount for bread", span(20, 40), span(2, 5),
			"bread normally takes {{.daily}} kg a day", "normally I use {{.daily}} kg each day for bread"),
		dialog.Optional("cellar", "the flour in the cellar", span(20, 80),
			"besides the storeroom I start the week with {{.cellar}} kg in the cellar, that's stock too",
			"the cellar has {{.cellar}} kg on Monday morning, count it as stock along with the storeroom").
			After("stock", "that's without the {{.cellar}} kg in the cellar, which is stock too"),
		dialog.Optional("weekend", "the weekend amount for bread", span(42, 60),
			"on Saturday and Sunday bread takes {{.weekend}} kg a day instead of the normal amount",
			"weekend bread is {{.weekend}} kg each day (Sat and Sun), in place of the usual").
			After("daily", "on Saturday and Sunday it's {{.weekend}} a day instead"),
		dialog.Optional("starter", "the sourdough starter", span(2, 5),
			"the sourdough starter eats a separate {{.starter}} kg every single day, bread or no bread",
			"apart from bread, {{.starter}} kg a day goes to the sourdough starter, all 7 days"),
		dialog.Optional("pizza", "the pizza", span(6, 15),
			"every day from Thursday on (Thursday too) pizza takes {{.pizza}} kg, on top of the rest",
			"pizza uses its own {{.pizza}} kg a day, Thursday through Sunday"),
		dialog.Optional("class", "the baking class", span(5, 14),
			"a baking class uses {{.class}} kg each time, on Monday and on Friday",
			"baking class meets Monday and Friday and takes {{.class}} kg of my flour per session"),
		dialog.Optional("lent", "the flour for the cafe", span(10, 35),
			"on Tuesday I lend a cafe {{.lent}} kg, not coming back this week",
			"a cafe borrows {{.lent}} kg on Tuesday and returns it next month"),
		dialog.Optional("wedding", "the wedding order", span(15, 45),
			"a wedding order takes an extra {{.wedding}} kg on Saturday",
			"Saturday's wedding order needs {{.wedding}} kg of its own"),
		dialog.Optional("delivery", "the mill's normal loads", dialog.Numbers(40, 90, 5),
			"the mill delivers Tuesday and Friday mornings, normally {{.delivery}} kg each time",
			"a normal load from the mill is {{.delivery}} kg, and one comes Tuesday morning, one Friday morning"),
		dialog.Optional("short", "Friday's load being short", span(8, 25),
			"the mill's Friday load will be {{.short}} kg short",
			"Friday's load from the mill is short by {{.short}} kg").
			Needing("delivery").After("delivery", "the Friday one will be {{.short}} kg short though"),
		dialog.Optional("topup", "the top-ups", tens(50, 120),
			"whenever a day ends with under 200 kg in stock, a top-up of {{.topup}} kg arrives next morning, "+
				"besides any other delivery",
			"each time I end a day below 200 kg, I get a {{.topup}} kg top-up the morning after, "+
				"separate from other deliveries"),
		dialog.Optional("donated", "the donation", fractions(),
			"first thing Thursday, before any flour arrives or gets used that day, "+
				"I donate {{.donated}} of my whole stock",
			"I'm donating {{.donated}} of all the stock I have when Thursday starts, before anything else that day"),
		dialog.Overturning("closed", "Wednesday's bread", holds(),
			"oh and no bread gets baked on Wednesday, though anything else carries on",
			"I skip the bread on Wednesday. only the bread, nothing else changes"),
		dialog.Overturning("saturday", "the day I want the figure for", holds(),
			"actually I need what's left at the end of Saturday, not Sunday",
			"stocktake is Saturday night, so give me the figure for the end of Saturday instead"),
	)
}

func solveFlour(v dialog.Values) int {
	const thursday = 3
	bread, weekend, pizza := v.N("daily"), cmp.Or(v.N("weekend"), v.N("daily")), v.N("pizza")
	changes := []int{ // from Monday
		-bread - v.N("class"),
		-bread - v.N("lent") + v.N("delivery"),
		-bread * (1 - v.N("closed")),
		-bread - pizza,
		-bread - pizza - v.N("class") + v.N("delivery") - v.N("short"),
		-weekend - pizza - v.N("wedding"),
		-weekend - pizza,
	}
	stock := v.N("stock") + v.N("cellar")
	for day, change := range changes[:len(changes)-v.N("saturday")] {
		if day > 0 && stock < 200 {
			change += v.N("topup")
		}
		if parts := v.N("donated"); parts > 0 && day == thursday {
			if stock%parts != 0 {
				return unsound
			}
			stock -= stock / parts
		}
		if stock += change - v.N("starter"); stock <= 0 {
			return unsound
		}
	}
	return stock
}

// cards works backward from the end of a year to its start.
func cards() *dialog.Request {
	return problem(solveCards, dialog.Request{
		Name: "cards",
		Goal: []string{
			"what was the size of my trading card collection at the start of last year?",
			"help me work backward to the count of trading cards I owned when last year began",
			"I never counted my trading cards at the start of last year. can you work out what I had then?",
		},
		Closing: []string{
			"Nothing else happened all year. So what's the answer?", "Those were the only changes. Final number?",
		},
		Remarks: []string{
			"I've been collecting since I was 8",
			"the dragon ones are my favourite", "I should really keep better records",
			"the card shop is 20 minutes from here", "my mum thinks it's a waste of money", "my best card is from 1999",
		},
		Full: `Here is all that happened to my trading cards last year.
			{{with .packs}}In January I bought {{.}} packs of 5 cards.{{end}}
			{{with .sister}}In February I gave my sister {{.}} of the cards I then had.{{end}}
			{{with .won}}In March I won {{.}} cards.{{end}}
			{{with .traded}}In April I traded away {{.}} cards and got 2 in return for each.{{end}}
			{{with .uncle}}In May a gift from my uncle {{.}} my collection.{{end}}
			In June I sold {{.sold}} cards.
			{{with .cousins}}In July I gave 6 cards to each of {{.}} cousins.{{end}}
			{{with .flood}}In August a flood destroyed {{.}} of the cards I then had.{{end}}
			{{with .birthday}}In September I got {{.}} cards for my birthday.{{end}}
			{{with .swaps}}In October I made {{.}} swaps, each time giving 4 cards for 1.{{end}}
			{{with .lost}}In November I lost {{.}} cards on a bus.{{end}}
			{{with .calendar}}In December an advent calendar brought me 2 cards a day for {{.}} days.{{end}}
			At the very end of the year I counted {{.end}} cards{{with .borrowed}}, but {{.}} of those were a friend's,
			mixed in only for that count, and never mine{{end}}.
			{{with .value}}At ${{.}} a card, how many dollars were my cards worth {{else}}How many cards did I
			own{{end}} at the start of the year?`,
	},
		needed("end", "my count at the end of the year", span(120, 300), span(5, 60),
			"at the very end of the year I counted {{.end}} cards",
			"my count at the very end of the year was {{.end}}"),
		needed("sold", "the cards I sold", span(20, 90), span(3, 30),
			"I sold {{.sold}} cards in June", "in June {{.sold}} of my cards got sold"),
		dialog.Optional("packs", "the packs I bought", span(2, 9),
			"in January I bought {{.packs}} packs of 5 cards", "bought {{.packs}} packs in January, 5 cards a pack"),
		dialog.Optional("sister", "what I gave my sister", fractions(),
			"in February I gave my sister {{.sister}} of the cards I had then",
			"my sister got {{.sister}} of my collection as it stood in February"),
		dialog.Optional("won", "the cards I won", span(5, 30),
			"won {{.won}} cards in March", "in March I won {{.won}} cards at a tournament").
			After("sister", "the month after that I won {{.won}} cards"),
		dialog.Optional("traded", "the April trade", span(4, 18),
			"in April I traded away {{.traded}} cards and got 2 back for each",
			"April trade: I handed over {{.traded}} cards and received twice as many"),
		dialog.Optional("uncle", "my uncle's gift", dialog.Choices("doubled=2", "tripled=3"),
			"in May a gift from my uncle {{.uncle}} my collection",
			"my collection {{.uncle}} in May thanks to my uncle's gift"),
		dialog.Optional("cousins", "what I gave my cousins", span(2, 7),
			"in July I gave {{.cousins}} cousins 6 cards each", "{{.cousins}} cousins each got 6 of my cards in July").
			After("sold", "a month later I gave {{.cousins}} cousins 6 cards each"),
		dialog.Optional("flood", "the flood", fractions(),
			"a flood in August destroyed {{.flood}} of the cards I had then",
			"lost {{.flood}} of what I had in August to a flood, still hurts"),
		dialog.Optional("birthday", "my birthday cards", span(8, 35),
			"got {{.birthday}} trading cards for my birthday in September",
			"September birthday brought me {{.birthday}} trading cards").
			After("flood", "the month after that I got {{.birthday}} trading cards for my birthday"),
		dialog.Optional("swaps", "the October swaps", span(2, 9),
			"in October I did {{.swaps}} swaps, each time giving 4 cards for 1",
			"{{.swaps}} swaps in October, each one 4 of mine for 1 of theirs"),
		dialog.Optional("lost", "the cards I lost on the bus", span(3, 20),
			"lost {{.lost}} cards on the bus in November",
			"in November I left {{.lost}} cards on a bus, gone for good"),
		dialog.Optional("calendar", "the advent calendar", span(10, 24),
			"in December an advent calendar gave me 2 cards a day for {{.calendar}} days",
			"December's advent calendar added 2 cards daily over {{.calendar}} days"),
		dialog.Overturning("borrowed", "my friend's cards", span(6, 25),
			"my end-of-year count includes {{.borrowed}} of a friend's cards, "+
				"mixed in just for that count and never mine",
			"turns out {{.borrowed}} cards in the year-end count were my friend's. "+
				"they only got in the pile as I was counting"),
		dialog.Overturning("value", "the value of a card", span(2, 6),
			"what I really want is how many dollars my cards were worth at the start of the year, "+
				"at ${{.value}} a card",
			"give me the starting collection's value in dollars instead of the count, taking each card as ${{.value}}"),
	)
}

func solveCards(v dialog.Values) int {
	// Each month, from January, multiplies the cards by times/over and then adds some.
	type month struct{ times, over, adds int }
	adds := func(n int) month { return month{1, 1, n} }
	loses := func(fraction string) month { return month{max(v.N(fraction)-1, 1), factor(v, fraction), 0} }
	months := []month{
		adds(5 * v.N("packs")), loses("sister"), adds(v.N("won")), adds(v.N("traded")),
		{factor(v, "uncle"), 1, 0}, adds(-v.N("sold")), adds(-6 * v.N("cousins")), loses("flood"),
		adds(v.N("birthday")), adds(-3 * v.N("swaps")), adds(-v.N("lost")), adds(2 * v.N("calendar")),
	}
	owned := v.N("end") - v.N("borrowed")
	for _, m := range slices.Backward(months) {
		// There must be cards enough for April's trade.
		if owned = divideExactly(owned-m.adds, m.times) * m.over; owned <= v.N("traded") {
			return unsound
		}
	}
	return owned * factor(v, "value")
}
