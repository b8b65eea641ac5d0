package math

import (
	"cmp"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// waterBill has prices in tiers.
func waterBill() *dialog.Request {
	return problem(solveWaterBill, dialog.Request{
		Name: "water-bill",
		Goal: []string{
			"can you work out how many dollars we have to pay on this month's water bill?",
			"water bill time. I need to know how many dollars we have to pay this month",
			"help me figure out what we have to pay for water this month, in dollars",
		},
		Closing: []string{"That's all of it, so what's the final amount?", "Nothing else to add. Final figure please."},
		Remarks: []string{
			"their letters are so hard to read", "I was on hold with them for 35 minutes yesterday, never again",
			"we've lived here 6 years now", "my sister in another town paid $85 last month, lucky her",
			"the meter is behind the bins, of all places", "their office is on Mill Street, number 14",
		},
		Full: `Our water meter shows a usage of {{.used}} units this month.
			{{with .leak}}Of those, {{.}} came from a leak; the company strikes them off before working anything
			out.{{end}}
			{{with .pool}}Filling the pool took {{.}} units that the meter missed, and they are added to our
			usage.{{end}}
			The basic price of water is ${{.price}} per unit{{with .free}}, but the first {{.}} units used are
			free{{end}}.
			{{with .high}}Starting with the 41st unit used, a high rate of ${{.}} replaces the basic price.{{end}}
			{{with .penalty}}Starting with the 81st unit used, water costs a penalty rate of ${{.}} per unit
			instead.{{end}}
			{{with .discount}}We get a {{.}}% discount on the charge for the water itself, and on nothing else.{{end}}
			{{with .sewage}}Sewage is charged separately, at ${{.}} for every unit of usage, even any free ones.{{end}}
			{{with .standing}}The bill has a fixed standing charge of ${{.}}.{{end}}
			{{with .rent}}It includes 4 weeks of meter rental at ${{.}} a week.{{end}}
			{{with .late}}A late fee of ${{.}} is added.{{end}}
			{{with .credit}}A credit of ${{.}} on our account comes off the total.{{end}}
			{{with .landlord}}The landlord covers ${{.}} of the total, which we therefore do not pay.{{end}}
			{{with .split}}What remains in the end is split equally among {{.}} people, including me.
			How many dollars is my share?{{else}}How many dollars do we have to pay?{{end}}`,
	},
		needed("used", "the usage on the meter", span(85, 140), span(4, 19),
			"the meter says we used {{.used}} units", "usage on the meter is {{.used}} units this month"),
		needed("price", "the basic price", span(3, 8), span(2, 9),
			"basic price is ${{.price}} a unit", "they charge a basic price of ${{.price}} per unit of water").
			After("used", "basic price for those is ${{.price}} each"),
		dialog.Optional("pool", "the pool", span(6, 25),
			"filling the pool took {{.pool}} units that the meter missed, they get added to our usage",
			"the pool's {{.pool}} units aren't in the meter figure but they count as usage like the rest").
			After("used", "that misses the {{.pool}} units for the pool, which count as usage too"),
		dialog.Optional("free", "the free units", span(5, 18),
			"there's no water charge for the first {{.free}} units we use, those are free",
			"the first {{.free}} units of water used are free"),
		dialog.Optional("high", "the high rate", span(9, 13),
			"from the 41st unit used, a high rate of ${{.high}} a unit replaces the basic price",
			"there's a high rate, ${{.high}} a unit instead of the basic price, that starts at the 41st unit used").
			After("price", "from the 41st unit used, a high rate of ${{.high}} takes its place"),
		dialog.Optional("penalty", "the penalty rate", span(14, 20),
			"from the 81st unit used it's a penalty rate, ${{.penalty}} a unit in place of any other water price",
			"penalty rate is ${{.penalty}} a unit. starts at the 81st unit used and replaces any other water price"),
		dialog.Optional("discount", "the discount", dialog.Choices("10", "20", "25", "50"),
			"we get a {{.discount}}% discount, only on the charge for the water itself, nothing else on the bill",
			"discount is {{.discount}}% off what the water itself costs (not off any other charges)"),
		dialog.Optional("sewage", "the sewage charge", span(2, 5),
			"sewage is a separate charge, ${{.sewage}} for every unit of usage, even any free ones",
			"they bill sewage separately at ${{.sewage}} per unit of usage, no unit is ever free for that"),
		dialog.Optional("standing", "the standing charge", span(12, 45),
			"fixed standing charge of ${{.standing}} on the bill", "the standing charge is a flat ${{.standing}}"),
		dialog.Optional("rent", "the meter rental", span(2, 9),
			"meter rental is ${{.rent}} a week and this bill has 4 weeks of it",
			"we're billed for 4 weeks of meter rental, ${{.rent}} each week"),
		dialog.Optional("late", "the late fee", span(8, 30),
			"they slapped a ${{.late}} late fee on this bill", "late fee this time is ${{.late}}, ugh").
			After("standing", "and right under that there's a late fee of ${{.late}} to pay"),
		dialog.Optional("credit", "the credit on our account", span(15, 60),
			"we have a ${{.credit}} credit on the account that comes off the total",
			"our account is ${{.credit}} in credit, take that off the total"),
		dialog.Optional("landlord", "the landlord's part", span(20, 70),
			"the landlord covers ${{.landlord}} of the total so we don't pay that part",
			"${{.landlord}} of the total is paid by the landlord, not us"),
		dialog.Overturning("leak", "the leak", span(5, 20),
			"turns out {{.leak}} of the units on the meter were a leak, "+
				"they strike those off before working anything out",
			"the meter figure includes {{.leak}} units from a leak, and those don't count as usage for anything"),
		dialog.Overturning("split", "how many people split the bill", span(2, 4),
			"I only want my own share btw. "+
				"whatever's left to pay in the end is split equally by {{.split}} people incl. me",
			"{{.split}} people, me included, split the final amount evenly, and it's just my share I'm after"),
	)
}

func solveWaterBill(v dialog.Values) int {
	units := v.N("used") + v.N("pool") - v.N("leak")
	high := cmp.Or(v.N("high"), v.N("price"))
	penalty := cmp.Or(v.N("penalty"), high)
	water := (min(units, 40)-v.N("free"))*v.N("price") + max(min(units, 80)-40, 0)*high + max(units-80, 0)*penalty
	if water = divideExactly(water*(100-v.N("discount")), 100); water == unsound {
		return unsound
	}
	fees := units*v.N("sewage") + v.N("standing") + 4*v.N("rent") + v.N("late")
	return divideExactly(water+fees-v.N("credit")-v.N("landlord"), factor(v, "split"))
}

// bandShare divides a pot into shares, after payments into it and out of it.
func bandShare() *dialog.Request {
	return problem(solveBandShare, dialog.Request{
		Name: "band-share",
		Goal: []string{
			"my band has a booking and the money goes in a pot. how many dollars do I end up with?",
			"need help dividing up my band's pot from a booking, I want to know how many dollars I get",
			"how many dollars do I walk away with once my band shares out the pot from our booking?",
		},
		Closing: []string{"That's the lot. What do I end up with?", "No more details, so give me my final total."},
		Remarks: []string{
			"we mostly play covers", "our set has 18 songs in it", "money talk always gets awkward with this lot",
			"the place holds about 250 people", "we've been together 7 years", "my first gig ever paid $25, ha",
		},
		Full: `My band has a booking with a fee of ${{.fee}}, which goes into a pot.
			{{with .nights}}That fee is per night, and we play {{.}} nights; all other figures cover the whole
			booking.{{end}}
			{{with .agent}}Our agent takes {{.}}% of the fee money, and of nothing else.{{end}}
			{{with .tips}}Tips of ${{.}} go into the pot.{{end}}
			{{with .shirts}}We sell {{.}} shirts at $15 each, and all of that goes into the pot.{{end}}
			{{with .van}}The pot pays ${{.}} for the van before it is split.{{end}}
			{{with .hotel}}Before the split, the pot pays for {{.}} hotel rooms, each $60 for the whole stay.{{end}}
			{{with .songs}}For writing the songs I get ${{.}} from the pot before the split, on top of my share.{{end}}
			As a rule the pot is split equally among the band's {{.members}} members, of whom I am one.
			{{with .drummer}}The drummer, one of the other members, takes a flat ${{.}} from it first and gets no
			share.{{end}}
			{{if .sound}}Our sound engineer, who is not a member, also gets one ordinary share.{{end}}
			{{with .leader}}As the leader I am an exception: I get {{.}} shares instead of one.{{end}}
			{{with .fund}}Just before the split, after all other payments out of the pot, {{.}} of what is left goes to
			our album fund.{{end}}
			{{with .driving}}Afterwards every other band member, however paid, gives me ${{.}} of their own for
			driving.{{end}}
			{{with .debt}}At the very end I repay a debt of ${{.}} to my brother out of my money.{{end}}
			How many dollars do I end up with?`,
	},
		needed("fee", "the size of the booking fee", dialog.Numbers(1200, 4000, 100), span(12, 120),
			"the booking fee is ${{.fee}}", "venue pays a fee of ${{.fee}} into the pot"),
		needed("members", "the number of band members", span(4, 7), span(2, 5),
			"by default the pot is split evenly between the {{.members}} band members, me included",
			"there's {{.members}} of us in the band counting me, and as a rule we get equal shares"),
		dialog.Optional("agent", "the agent's cut", dialog.Numbers(5, 20, 5),
			"our agent takes {{.agent}}% of the fee money, and of nothing else",
			"agent's cut is {{.agent}}%, only on what we get in fees").
			After("fee", "our agent takes {{.agent}}% of that fee money, and of nothing else"),
		dialog.Optional("tips", "the tips", tens(60, 300),
			"tips come to ${{.tips}}, they go in the pot", "the pot gets the tips, ${{.tips}}"),
		dialog.Optional("shirts", "the shirts", dialog.Numbers(6, 30, 2),
			"we sell {{.shirts}} shirts at $15 each, all of it goes in the pot",
			"shirt money all goes into the pot: {{.shirts}} shirts, $15 apiece").
			After("tips", "same goes for all the shirt money, {{.shirts}} shirts at $15 each"),
		dialog.Optional("van", "the cost of the van", tens(80, 240),
			"the van costs ${{.van}}, paid from the pot before we split",
			"${{.van}} for the van comes out of the pot first"),
		dialog.Optional("hotel", "the hotel", span(2, 5),
			"the pot pays for {{.hotel}} hotel rooms before the split, each $60 for the whole stay",
			"hotel is {{.hotel}} rooms, $60 a room for the whole stay, out of the pot before we split").
			After("van", "the hotel gets paid the same way, {{.hotel}} rooms, each $60 for the whole stay"),
		dialog.Optional("songs", "my songwriting payment", tens(40, 150),
			"I get ${{.songs}} for songwriting, out of the pot before the split and on top of my share",
			"before splitting, the pot pays me ${{.songs}} for songwriting. I still get my share as well"),
		dialog.Optional("drummer", "the drummer's flat payment", tens(150, 300),
			"the drummer (a band member, not me) takes a flat ${{.drummer}} from the pot first and gets no share",
			"one of the other members, the drummer, gets a flat ${{.drummer}} out of the pot instead of a share"),
		dialog.Optional("sound", "the sound engineer's share", holds(),
			"our sound engineer isn't a band member but gets one ordinary share of the pot too",
			"one ordinary share goes to the sound engineer, who I don't count as a band member").
			After("members", "that doesn't count our sound engineer, who gets one ordinary share as well"),
		dialog.Optional("fund", "the album fund", dialog.Choices("a tenth=10", "a fifth=5", "a quarter=4"),
			"right before the split, after all other payments out of the pot, "+
				"{{.fund}} of what's left goes to our album fund",
			"album fund gets {{.fund}} of the pot. that's the last step before the split, "+
				"after any costs and flat payments"),
		dialog.Optional("driving", "what I get for driving", dialog.Numbers(10, 35, 5),
			"every other band member, however they're paid, gives me ${{.driving}} of their own for driving",
			"for driving I get ${{.driving}} from each other band member's own pocket, "+
				"whether they get a share or not"),
		dialog.Optional("debt", "the debt to my brother", span(25, 95),
			"at the very end I pay my brother the ${{.debt}} I owe him, so take that off my money",
			"I owe my brother ${{.debt}}, subtract it from my money last of all"),
		dialog.Overturning("nights", "the number of nights", span(2, 4),
			"oh, the booking fee is per night and we play {{.nights}} nights. "+
				"all other figures are for the whole booking",
			"we get the fee once per night, for {{.nights}} nights. everything else already covers the whole booking"),
		dialog.Overturning("leader", "my shares as leader", span(2, 3),
			"one exception to equal shares: as leader I get {{.leader}} shares instead of one",
			"being the leader I count as {{.leader}} people when the pot is split, so it's not quite even"),
	)
}

func solveBandShare(v dialog.Values) int {
	pot := v.N("fee")*factor(v, "nights")*(100-v.N("agent"))/100 + v.N("tips") + 15*v.N("shirts")
	pot -= v.N("van") + 60*v.N("hotel") + v.N("songs") + v.N("drummer")
	if parts := v.N("fund"); parts > 0 {
		pot = divideExactly(pot, parts) * (parts - 1)
	}
	others, mine := v.N("members")-1, factor(v, "leader")
	shares := others + mine + v.N("sound")
	if v.Has("drummer") {
		shares--
	}
	share := divideExactly(pot, shares)
	if share <= unsound {
		return unsound
	}
	return mine*share + v.N("songs") + others*v.N("driving") - v.N("debt")
}
