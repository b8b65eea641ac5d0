package suite

// easySums take two steps with small numbers.
func easySums() []sum {
	return []sum{{
		"bus-riders", []string{
			"How many passengers are on the bus now?",
			"The bus left the depot with {start:10..25} passengers.",
			"At the market, {off:2..9} passengers got off the bus.",
			"At the school, {on:2..9} passengers got on the bus.",
		}, func(v *values) int { return v.n("start") - v.n("off") + v.n("on") },
	}, {
		"shop-change", []string{
			"How much change should I get at the shop?",
			"I am buying {count:2..5} notebooks.",
			"A notebook costs ${price:2..8}.",
			"I am paying with a ${bill:20|50} bill.",
		}, func(v *values) int { return v.n("bill") - v.n("count")*v.n("price") },
	}, {
		"taxi-fare", []string{
			"What will my taxi ride cost?",
			"The taxi charges a starting fee of ${fee:3..8}.",
			"Each mile costs ${rate:2..4}.",
			"The ride is {miles:3..10} miles long.",
		}, func(v *values) int { return v.n("fee") + v.n("rate")*v.n("miles") },
	}, {
		"pizza-slices", []string{
			"How many slices of pizza does each guest get if they share equally?",
			"I ordered {pizzas:2..6} pizzas.",
			"Each pizza is cut into {slices:6|8|10|12} slices.",
			"There are {guests:2..8} guests.",
		}, func(v *values) int { return v.div(v.n("pizzas")*v.n("slices"), v.n("guests")) },
	}, {
		"saving-weeks", []string{
			"How many weeks until {who:@person} can afford the skateboard?",
			"The skateboard costs ${price:50..100/10}.",
			"{who} already has ${saved:10..40/5}.",
			"{who} saves ${weekly:5|10} every week.",
		}, func(v *values) int { return v.div(v.n("price")-v.n("saved"), v.n("weekly")) },
	}, {
		"egg-cartons", []string{
			"How many unbroken eggs do I have?",
			"I bought {cartons:2..5} cartons of eggs.",
			"Each carton holds {size:6|10|12} eggs.",
			"On the way home, {broken:2..7} of the eggs broke.",
		}, func(v *values) int { return v.n("cartons")*v.n("size") - v.n("broken") },
	}, {
		"commute", []string{
			"How many minutes a week do I spend commuting?",
			"Getting to work takes me {there:10..30/5} minutes.",
			"Getting home takes me {back:10..40/5} minutes.",
			"I go to work {days:2..5} days a week.",
		}, func(v *values) int { return (v.n("there") + v.n("back")) * v.n("days") },
	}, {
		"split-bill", []string{
			"How much does each of us pay if we split dinner equally?",
			"The food cost ${food:20..60/2}.",
			"The drinks cost ${drinks:6..20/2}.",
			"There are {people:2..5} of us.",
		}, func(v *values) int { return v.div(v.n("food")+v.n("drinks"), v.n("people")) },
	}, {
		"ages", []string{
			"How old is {who:@person}'s uncle?",
			"{who} is {age:5..12} years old.",
			"{who}'s mother is {times:4..6} times as old as {who}.",
			"The uncle is {gap:2..9} years older than {who}'s mother.",
		}, func(v *values) int { return v.n("age")*v.n("times") + v.n("gap") },
	}, {
		"garden-fence", []string{
			"How many meters of fence do I need around my rectangular garden?",
			"The garden is {length:7..15} meters long.",
			"The garden is {width:3..6} meters wide.",
			"I am leaving a gap of {gap:2..4} meters for the gate.",
		}, func(v *values) int { return 2*(v.n("length")+v.n("width")) - v.n("gap") },
	}, {
		"stall-profit", []string{
			"How much profit did the jam stall make?",
			"The stall sold {jars:5..15} jars.",
			"Each jar sold for ${price:5..9}.",
			"Each jar cost ${cost:2..4} to make.",
		}, func(v *values) int { return v.n("jars") * (v.n("price") - v.n("cost")) },
	}, {
		"quiz-average", []string{
			"What is {who:@person}'s average score over the quizzes in history, science and art?",
			"{who} scored {a:6..20} in history.",
			"{who} scored {b:6..20} in science.",
			"{who} scored {c:6..20} in art.",
		}, func(v *values) int { return v.div(v.n("a")+v.n("b")+v.n("c"), 3) },
	}, {
		"recipe-scale", []string{
			"How many eggs do I need for the pancakes?",
			"The recipe uses {eggs:2..4} eggs.",
			"The recipe serves {serves:2..4} people.",
			"I am cooking for {people:6..16/2} people.",
		}, func(v *values) int { return v.n("eggs") * v.div(v.n("people"), v.n("serves")) },
	}, {
		"road-left", []string{
			"How many miles of the trip are left?",
			"The whole trip is {total:200..400/20} miles.",
			"We have been driving for {hours:2..4} hours.",
			"We drive at {speed:30..60/10} miles per hour.",
		}, func(v *values) int { return v.n("total") - v.n("hours")*v.n("speed") },
	}, {
		"sale-price", []string{
			"What will I pay for the {thing:@thing}, with shipping?",
			"The regular price is ${price:20..100/20}.",
			"The price is {off:10|20|25|50}% off today.",
			"Shipping is a flat ${shipping:3..9}, with no discount.",
		}, func(v *values) int { return v.percent(100-v.n("off"), v.n("price")) + v.n("shipping") },
	}, {
		"hall-chairs", []string{
			"How many chairs in the hall are empty?",
			"The hall has {rows:3..8} rows of chairs.",
			"Each row has {seats:5..10} chairs.",
			"{people:10..30} people are sitting down.",
		}, func(v *values) int { return v.n("rows")*v.n("seats") - v.n("people") },
	}}
}
