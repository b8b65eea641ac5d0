package math

import "github.com/astray-eval/astray/internal/data/suite/dialog"

// hike adds up the times of stretches at different paces, and of stops.
func hike() *dialog.Request {
	return problem(solveHike, dialog.Request{
		Name: "hike",
		Goal: []string{
			"how many minutes will my hiking trip take?",
			"planning a hike, help me work out how many minutes the trip takes",
			"I need the total time for my hiking trip, in minutes",
		},
		Closing: []string{
			"That's the whole plan, so what's the answer?", "And that's everything, final number please.",
		},
		Remarks: []string{
			"got new boots for this, can't wait", "forecast says 17 degrees and dry", "my friend did it back in 2019",
			"parking is $6, which seems fair", "hoping to see some deer", "the guidebook has 212 pages and no index",
		},
		Full: `I am planning a hiking trip along a route of {{.length}} km, and my normal pace is {{.pace}} minutes per
			km.
			{{with .steep}}Of the route, {{.}} km are steep and take 25 minutes each instead.{{end}}
			{{with .paved}}The route includes {{.}} km of flat paved road, where my pace is 8 minutes per km.{{end}}
			{{with .shuttle}}I will not walk the last {{.}} km of the route, which are ordinary trail, but take a
			shuttle that needs 15 minutes in all.{{end}}
			{{with .detour}}A detour to a waterfall adds {{.}} km of walking at my normal pace.{{end}}
			{{with .pack}}My heavy pack adds {{.}} minutes to every km that I walk, of whatever kind.{{end}}
			{{with .ladders}}There are {{.}} ladders, each of which adds 7 minutes.{{end}}
			{{with .streams}}I cross {{.}} streams, losing 4 minutes at each.{{end}}
			{{with .rests}}After every {{.}} km walked, detours included, I rest for 10 minutes, unless my walking ends
			right there.{{end}}
			{{with .lunch}}Lunch is a stop of its own, and takes {{.}} minutes.{{end}}
			{{with .views}}I make separate photo stops at {{.}} viewpoints, for 6 minutes each.{{end}}
			{{with .permit}}Getting a permit at the start adds {{.}} minutes.{{end}}
			{{with .drive}}The trip includes the drive there and the drive home, which take {{.}} minutes each.{{end}}
			{{with .hours}}I have {{.}} hours for the whole trip. How many minutes will I have to spare?
			{{else}}How many minutes will the trip take?{{end}}`,
	},
		needed("length", "the length of the route", span(18, 32), span(2, 9),
			"the route is {{.length}} km", "it's a {{.length}} km route"),
		needed("pace", "my normal pace", span(11, 17), span(8, 20),
			"normal pace for me is {{.pace}} minutes per km", "I normally take {{.pace}} minutes to walk a km"),
		dialog.Optional("steep", "the steep part", span(2, 6),
			"{{.steep}} km of the route are steep, those take 25 min each instead of my normal pace",
			"the steep part of the route is {{.steep}} km, and there my pace is 25 min per km").
			After("length", "{{.steep}} of those are steep, where my pace is 25 min per km"),
		dialog.Optional("paved", "the paved part", span(2, 6),
			"{{.paved}} km of the route are flat paved road, where my pace is 8 min per km",
			"the route includes a flat paved bit, {{.paved}} km, which I do at a pace of 8 min a km"),
		dialog.Optional("detour", "the waterfall detour", span(2, 5),
			"a detour to the waterfall adds {{.detour}} km of walking in all, normal pace",
			"waterfall detour is {{.detour}} km in total at normal pace, not included in the route length").
			After("pace", "that's also my pace on the waterfall detour, {{.detour}} km in all on top of the route"),
		dialog.Optional("pack", "the heavy pack", span(2, 4),
			"my heavy pack adds {{.pack}} min to every km I walk, on top of whatever pace applies",
			"every km on foot, any kind, takes {{.pack}} min longer than the paces I give because of my heavy pack"),
		dialog.Optional("ladders", "the ladders", span(2, 6),
			"there are {{.ladders}} ladders to climb, each adds 7 min",
			"{{.ladders}} ladders on the way, 7 min extra apiece"),
		dialog.Optional("streams", "the streams", span(2, 9),
			"I cross {{.streams}} streams and lose 4 min at each",
			"{{.streams}} stream crossings, each costs me 4 min").
			After("ladders", "streams are quicker than those, 4 min lost at each, and I cross {{.streams}}"),
		dialog.Optional("rests", "the regular rests", span(4, 8),
			"I rest 10 min after every {{.rests}} km walked (any detour counts), except if my walking ends right there",
			"10 min rest each time I've walked {{.rests}} km, detours included. "+
				"no rest once the walking's done though"),
		dialog.Optional("lunch", "lunch", dialog.Numbers(20, 55, 5),
			"lunch is its own stop, {{.lunch}} min", "{{.lunch}} min for lunch, separate from any other stop"),
		dialog.Optional("views", "the photo stops", span(2, 7),
			"I'll stop just for photos at {{.views}} viewpoints, 6 min each",
			"{{.views}} photo stops of 6 min each, separate from any other stop"),
		dialog.Optional("permit", "the permit", span(8, 25),
			"getting the permit at the start adds {{.permit}} min", "count {{.permit}} min of queueing for a permit"),
		dialog.Optional("drive", "the drive", dialog.Numbers(20, 60, 5),
			"count the drive there and back too, it's {{.drive}} min each way",
			"the trip includes driving there and home again, {{.drive}} min in each direction"),
		dialog.Overturning("shuttle", "the shuttle", span(3, 5),
			"I won't walk the last {{.shuttle}} km of the route (ordinary trail), I'll take a shuttle, 15 min in all",
			"a shuttle does the final {{.shuttle}} km of the route for me in 15 min total. "+
				"that bit's just ordinary trail"),
		dialog.Overturning("hours", "the hours I have", span(13, 17),
			"I have {{.hours}} hours for the whole trip, and what I really want is how many minutes I'll have to spare",
			"rather than the trip time, tell me how many minutes are left over out of the {{.hours}} hours I've got"),
	)
}

func solveHike(v dialog.Values) int {
	walked := v.N("length") + v.N("detour") - v.N("shuttle")
	minutes := (walked-v.N("steep")-v.N("paved"))*v.N("pace") + 25*v.N("steep") + 8*v.N("paved") + walked*v.N("pack")
	minutes += 7*v.N("ladders") + 4*v.N("streams") + v.N("lunch") + 6*v.N("views") + v.N("permit") + 2*v.N("drive")
	if v.Has("shuttle") {
		minutes += 15
	}
	if v.Has("rests") {
		minutes += 10 * ((walked - 1) / v.N("rests"))
	}
	if v.Has("hours") {
		return 60*v.N("hours") - minutes
	}
	return minutes
}

// brine brings a mixture of liquids to a wanted strength.
func brine() *dialog.Request {
	return problem(solveBrine, dialog.Request{
		Name: "brine",
		Goal: []string{
			"I'm making a pot of pickling brine. how many grams of salt do I need to weigh out?",
			"how many grams of salt should I weigh out for my pot of brine?",
			"pickling day! help me work out the grams of salt to weigh out for a pot of brine",
		},
		Closing: []string{"That's the whole recipe. How many grams do I weigh out?", "Done, that's all. Final grams?"},
		Remarks: []string{
			"my gran never measured anything",
			"the pickles keep for about 8 months", "the kitchen is going to smell great",
			"the pot cost me $45 at a flea market", "I've been pickling for 12 years", "I still have to print labels",
		},
		Full: `I am making pickling brine in a pot, starting with {{.water}} litres of water.
			{{with .well}}It is well water, which already holds {{.}} g of salt per litre.{{end}}
			{{with .poured}}Before anything else goes in, I pour {{.}} litres of it away.{{end}}
			{{with .vinegar}}I add {{.}} litres of vinegar, which has no salt.{{end}}
			{{with .old}}I mix in {{.}} litres of old brine that holds 20 g of salt per litre.{{end}}
			{{with .soy}}The pot also gets {{.}} litres of soy sauce, with 120 g of salt per litre.{{end}}
			{{with .ice}}I put in {{.}} bags of salt-free ice, each of which melts into 2 litres.{{end}}
			{{with .cubes}}Then come {{.}} stock cubes, each with 6 g of salt and no volume to speak of.{{end}}
			{{with .tipped}}I have already tipped in {{.}} g of pure salt, which stays in the brine.{{end}}
			{{with .boiled}}Boiling drives off {{.}} litres of liquid before the brine is finished, but no salt.{{end}}
			The finished brine must have {{.strength}} g of salt for every litre of liquid.
			{{with .cabbage}}Apart from the brine, I need salt to rub into {{.}} cabbages, at 15 g each.{{end}}
			{{with .crust}}I also need {{.}} g of salt to sprinkle on the jars, which is not part of the brine.{{end}}
			{{with .batches}}All of these figures are for one batch, and I want the total for {{.}} identical
			batches.{{end}}
			{{with .blend}}All the salt that I still need must come from a herb blend, of which just {{.}} by weight is
			salt.
			How many grams of the blend must I weigh out?{{else}}How many grams of salt must I weigh out?{{end}}`,
	},
		needed("water", "how many litres I start with", span(16, 36), span(2, 9),
			"I start with {{.water}} litres of water", "the water I start with is {{.water}} litres"),
		needed("strength", "the strength of the finished brine", span(35, 65), span(5, 20),
			"finished brine needs {{.strength}} grams of salt per litre of liquid",
			"I want {{.strength}} grams of salt for each litre of liquid in the finished brine"),
		dialog.Optional("poured", "the water I pour away", span(2, 6),
			"before anything else goes in I pour away {{.poured}} litres of the starting water",
			"{{.poured}} litres of the starting water get poured away first, before anything's added").
			After("water", "I pour away {{.poured}} litres of that before anything else goes in"),
		dialog.Optional("vinegar", "the vinegar", span(2, 8),
			"{{.vinegar}} litres of vinegar go in, no salt in that",
			"the brine gets {{.vinegar}} litres of salt-free vinegar"),
		dialog.Optional("old", "the old brine", span(2, 9),
			"I'm mixing in {{.old}} litres of old brine, it has 20 g of salt per litre",
			"old brine goes in the pot, {{.old}} litres at 20 g salt a litre").
			After("vinegar", "along with it goes old brine, {{.old}} litres at 20 g of salt a litre"),
		dialog.Optional("soy", "the soy sauce", span(2, 4),
			"{{.soy}} litres of soy sauce go in, and soy has 120 g of salt per litre",
			"the pot gets soy sauce, {{.soy}} litres with 120 g salt in each"),
		dialog.Optional("ice", "the ice", span(2, 5),
			"I put in {{.ice}} bags of salt-free ice, each melts into 2 litres",
			"{{.ice}} bags of ice melt into the brine, 2 litres a bag, no salt in it"),
		dialog.Optional("cubes", "the stock cubes", span(3, 12),
			"{{.cubes}} stock cubes go in, 6 g of salt each and no volume",
			"I drop in {{.cubes}} stock cubes. they add no volume but each has 6 g of salt").
			After("soy", "stock cubes go in with it, {{.cubes}} of them, 6 g of salt each and no volume"),
		dialog.Optional("tipped", "the salt I already tipped in", dialog.Numbers(25, 150, 5),
			"I already tipped in {{.tipped}} g of pure salt, all of which stays in the brine",
			"{{.tipped}} g of pure salt is already tipped in and all ends up in the brine, "+
				"no need to weigh that again"),
		dialog.Optional("boiled", "what boils off", span(2, 5),
			"{{.boiled}} litres boil off before the brine's finished, the salt all stays behind",
			"boiling costs me {{.boiled}} litres of liquid on the way to the finished brine, but no salt"),
		dialog.Optional("cabbage", "the cabbages", span(2, 9),
			"apart from the brine, include salt to rub into {{.cabbage}} cabbages, 15 g each",
			"{{.cabbage}} cabbages each need a 15 g salt rub. not part of the brine, but add it to the total"),
		dialog.Optional("crust", "the salt for sprinkling", tens(20, 90),
			"include {{.crust}} g of salt in total for sprinkling on the jars, that's not part of the brine",
			"separate from the brine I need {{.crust}} g of salt for sprinkling on the jars, count it in"),
		dialog.Overturning("well", "the salt in the well water", span(2, 9),
			"my starting water is from a well and already has {{.well}} g of salt per litre",
			"the water I start with isn't pure btw, it's well water with {{.well}} g of salt in each litre"),
		dialog.Overturning("batches", "the number of batches", span(2, 4),
			"every figure I give is for one batch, but I want the total for {{.batches}} identical batches",
			"give me the total for {{.batches}} identical batches. all my figures, extras too, are per batch"),
		dialog.Overturning("blend", "the herb blend", fractions(),
			"all the salt I still need has to come from a herb blend that's only {{.blend}} salt by weight, "+
				"so give me "+
				"grams of blend",
			"I want grams of herb blend instead, it's my only source for whatever salt I still need. "+
				"{{.blend}} of its weight is salt"),
	)
}

func solveBrine(v dialog.Values) int {
	water := v.N("water") - v.N("poured")
	litres := water + v.N("vinegar") + v.N("old") + v.N("soy") + 2*v.N("ice") - v.N("boiled")
	present := water*v.N("well") + 20*v.N("old") + 120*v.N("soy") + 6*v.N("cubes") + v.N("tipped")
	missing := litres*v.N("strength") - present
	if missing <= 0 {
		return unsound
	}
	return (missing + 15*v.N("cabbage") + v.N("crust")) * factor(v, "batches") * factor(v, "blend")
}

// lawn is an area with strips and shapes cut out of it.
func lawn() *dialog.Request {
	return problem(solveLawn, dialog.Request{
		Name: "turf",
		Goal: []string{
			"how many square metres of turf do I need to cover my rectangular yard?",
			"I'm turfing my yard, which is a rectangle. how many square metres do I need?",
			"help me work out the square metres of turf to order for a rectangular yard",
		},
		Closing: []string{
			"That's the full picture. How much do I order?", "Nothing more to tell, so what's the number?",
		},
		Remarks: []string{
			"right now it's a sea of mud",
			"the fence is 2 m high so at least nobody can see it", "the dog will love this",
			"the garden centre is 11 km away", "we bought the house in 2021", "my back hurts just thinking about it",
		},
		Full: `I want to lay turf in my rectangular yard, which is {{.length}} m long and {{.width}} m wide.
			{{with .front}}Outside the yard, a front patch of 5 m by {{.}} m is to be turfed completely as well.{{end}}
			{{with .longer}}First I am moving the back fence, which makes the yard {{.}} m longer; all that follows is
			about the enlarged yard.{{end}}
			{{with .border}}A flower border {{.}} m wide runs along the inside of all four edges and gets no
			turf.{{end}}
			{{with .gravel}}A straight gravel path {{.}} m wide runs down the middle of the yard, over its whole
			length.{{end}}
			{{with .brick}}A straight brick path {{.}} m wide runs across the middle of the yard, over its whole
			width.{{end}}
			{{if or .shed .patio .beds .pond .trees}}What follows stands in the yard, clear of everything else, and
			gets no turf.{{end}}
			{{with .shed}}There is a square shed with sides of {{.}} m.{{end}}
			{{with .patio}}The patio is a right triangle whose two shorter sides are 4 m and {{.}} m.{{end}}
			{{with .beds}}I have {{.}} vegetable beds, each 3 m by 1 m.{{end}}
			{{with .trees}}Each of {{.}} trees stands in 2 square metres of bare soil.{{end}}
			{{with .pond}}The outline of the pond encloses {{.}} square metres.{{end}}
			{{with .island}}As an exception, an island of {{.}} square metres within that outline does get turf.{{end}}
			{{with .gift}}My neighbour is giving me {{.}} square metres of turf, which I need not order.{{end}}
			{{with .rolls}}Turf comes in whole rolls of {{.}} square metres, and can be cut up without waste.
			How many rolls must I order?{{else}}How many square metres of turf must I order?{{end}}`,
	},
		needed("length", "the yard's present length", span(28, 45), span(10, 25),
			"the yard is {{.length}} m long", "length of the yard is {{.length}} metres"),
		needed("width", "the yard's width", span(18, 27), span(2, 9),
			"the yard is {{.width}} m wide", "width of the yard is {{.width}} metres").
			After("length", "and {{.width}} across"),
		dialog.Optional("border", "the flower border", span(1, 3),
			"a flower border {{.border}} m wide runs along the inside of all four edges, no turf there",
			"no turf on the flower border, which is {{.border}} m wide and goes all the way round inside the yard"),
		dialog.Optional("gravel", "the gravel path", span(1, 3),
			"a straight gravel path {{.gravel}} m wide runs the yard's whole length, down the middle",
			"there's a gravel path straight down the middle, the full length of the yard and {{.gravel}} m wide"),
		dialog.Optional("brick", "the brick path", span(1, 3),
			"a straight brick path {{.brick}} m wide goes across the middle, the yard's whole width",
			"there's a brick path straight across the middle, the full width of the yard. it's {{.brick}} m wide").
			After("gravel", "a brick path {{.brick}} m wide crosses it in the middle, over the yard's whole width"),
		dialog.Optional("shed", "the shed", span(2, 4),
			"there's a square shed in the yard, {{.shed}} m a side, overlapping nothing else",
			"no turf under the shed, a square with {{.shed}} m sides that doesn't overlap anything"),
		dialog.Optional("patio", "the patio", span(3, 8),
			"the patio in the yard is a right triangle with legs of 4 m and {{.patio}} m, overlaps nothing else",
			"leave out the patio: right triangle, short sides 4 m and {{.patio}} m, clear of everything else"),
		dialog.Optional("beds", "the vegetable beds", span(2, 8),
			"{{.beds}} vegetable beds in the yard, each 3 m by 1 m and overlapping nothing else",
			"no turf on my {{.beds}} vegetable beds. they're 3 m by 1 m each and clear of everything else"),
		dialog.Optional("trees", "the trees", span(3, 9),
			"{{.trees}} trees in the yard, each keeps 2 sq m of bare soil that overlaps nothing else",
			"leave 2 sq m bare for each of the {{.trees}} trees, they're clear of everything else"),
		dialog.Optional("pond", "the pond's outline", span(14, 30),
			"the pond's outline takes in {{.pond}} sq m of the yard, clear of everything else",
			"there's a pond in the yard, {{.pond}} sq m within its outline, not overlapping other stuff"),
		dialog.Optional("island", "the island", span(3, 7),
			"inside the pond's outline is an island of {{.island}} sq m that does get turf",
			"{{.island}} sq m of the pond's area is an island, and I want turf on that").
			Needing("pond").After("pond", "{{.island}} sq m of that is an island, which does get turf"),
		dialog.Optional("front", "the front patch", span(3, 12),
			"include the front patch, it's outside the yard, 5 m by {{.front}} m and all turf",
			"outside the yard there's a front patch, 5 m by {{.front}} m, to be turfed completely as well"),
		dialog.Optional("gift", "the neighbour's turf", span(10, 40),
			"my neighbour's giving me {{.gift}} sq m of turf so I don't need to order that much",
			"I get {{.gift}} sq m of turf free from the neighbour, leave that off the order"),
		dialog.Overturning("longer", "moving the back fence", span(2, 8),
			"I'm moving the back fence first, so the yard will be {{.longer}} m longer than its present length. "+
				"everything else is about the enlarged yard",
			"moving the back fence adds {{.longer}} m to the yard's present length. plan it all for the enlarged yard"),
		dialog.Overturning("rolls", "the size of the rolls", span(2, 4),
			"turf comes in whole rolls of {{.rolls}} sq m (cuts up with no waste), "+
				"so tell me how many rolls to order instead",
			"I need the answer in whole rolls, rounded up. a roll is {{.rolls}} sq m and offcuts are all usable"),
	)
}

func solveLawn(v dialog.Values) int {
	length := v.N("length") + v.N("longer") - 2*v.N("border") - v.N("brick")
	width := v.N("width") - 2*v.N("border") - v.N("gravel")
	bare := v.N("shed")*v.N("shed") + 2*v.N("patio") + 3*v.N("beds") + 2*v.N("trees") + v.N("pond") - v.N("island")
	return divideUp(length*width-bare+5*v.N("front")-v.N("gift"), factor(v, "rolls"))
}
