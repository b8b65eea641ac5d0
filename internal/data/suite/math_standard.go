package suite

// standardSums take three to six steps, with five or six facts.
func standardSums() []sum {
	return []sum{{
		"overtime-pay", []string{
			"How much will {who:@person} take home for last week's work?",
			"{who}'s regular wage is ${wage:14..36} an hour.",
			"{who} worked {hours:41..56} hours last week.",
			"Hours beyond {normal:35..40} in a week count as overtime.",
			"Overtime pays ${extra:5..15} an hour more than the regular wage.",
			"{tax:10|15|20|25}% of all pay is withheld as tax.",
		}, func(v *values) int {
			return v.percent(100-v.n("tax"), v.n("wage")*v.n("hours")+v.n("extra")*(v.n("hours")-v.n("normal")))
		},
	}, {
		"road-trip", []string{
			"How much does each traveler pay if we split the fuel and tolls for our road trip equally?",
			"We will drive {miles:300..1200/60} miles in all.",
			"The car goes {mpg:20|30|60} miles on a gallon.",
			"Fuel costs ${price:3..6} a gallon.",
			"Tolls add up to ${tolls:12..60}.",
			"There are {people:2..5} travelers.",
		}, func(v *values) int {
			return v.div(v.div(v.n("miles"), v.n("mpg"))*v.n("price")+v.n("tolls"), v.n("people"))
		},
	}, {
		"paint-walls", []string{
			"What will the paint for my studio's walls cost?",
			"The walls are {length:16..40/2} meters long in total.",
			"The walls are {height:3..5} meters high.",
			"Doors and windows take up {gaps:4..20/2} square meters of the walls and get no paint.",
			"I want {coats:2..4} coats.",
			"A liter covers {cover:4|6|8|10} square meters with a single coat.",
			"Paint costs ${price:7..19} a liter.",
		}, func(v *values) int {
			return v.div((v.n("length")*v.n("height")-v.n("gaps"))*v.n("coats"), v.n("cover")) * v.n("price")
		},
	}, {
		"bake-sale", []string{
			"How much profit did our muffin sale make?",
			"We baked {trays:5..14} trays of muffins.",
			"A tray holds {size:12|16|18|24} muffins.",
			"We sold all but {left:3..19} of the muffins.",
			"Each muffin sold for ${price:2..5}.",
			"The ingredients, our only expense, cost ${cost:6..15} a tray.",
		}, func(v *values) int {
			return (v.n("trays")*v.n("size")-v.n("left"))*v.n("price") - v.n("trays")*v.n("cost")
		},
	}, {
		"leaky-tank", []string{
			"How many minutes will it take to fill the water tank?",
			"The tank holds {size:600..2400/60} liters.",
			"There are already {start:60..480/60} liters in the tank.",
			"A pump adds {pump:15..40} liters a minute.",
			"A hose runs the whole time too, adding {hose:5..14} liters a minute.",
			"The tank leaks {leak:2..6} liters a minute.",
		}, func(v *values) int { return v.div(v.n("size")-v.n("start"), v.n("pump")+v.n("hose")-v.n("leak")) },
	}, {
		"phone-plans", []string{
			"How much would I save by switching phone plans?",
			"My current plan costs ${old:55..95} a month.",
			"The new plan's base price is ${base:20..40} a month.",
			"On the new plan I would also pay ${data:4..12} a month for extra data.",
			"Switching has a single fee of ${fee:25..90/5}.",
			"I am comparing costs over {months:12..36/6} months.",
		}, func(v *values) int { return (v.n("old")-v.n("base")-v.n("data"))*v.n("months") - v.n("fee") },
	}, {
		"theater-takings", []string{
			"How much did the theater take in for tonight's show?",
			"The theater has {seats:200..600/20} seats.",
			"Tickets were sold for {sold:60..95/5}% of the seats.",
			"{children:25..90} of the tickets sold were for children, and the rest for adults.",
			"An adult's ticket costs ${adult:15..40}.",
			"A child's ticket costs ${child:5..12}.",
		}, func(v *values) int {
			return (v.percent(v.n("sold"), v.n("seats"))-v.n("children"))*v.n("adult") + v.n("children")*v.n("child")
		},
	}, {
		"final-exam", []string{
			"What score does {who:@person} need on the final exam to reach the target average exactly?",
			"The target is an average of {target:75..88} over the essay, lab, midterm and final.",
			"{who} got {a:65..95} on the essay.",
			"{who} got {b:65..95} on the lab.",
			"{who} got {c:65..95} on the midterm.",
			"The final counts {weight:2..3} times as much as each of the other scores.",
		}, func(v *values) int {
			score := v.div(v.n("target")*(3+v.n("weight"))-v.n("a")-v.n("b")-v.n("c"), v.n("weight"))
			v.need(score <= 100)
			return score
		},
	}, {
		"catch-up", []string{
			"How many minutes after setting off will {who:@person} catch up with {other:@person}?",
			"{other} walks along the trail at {walk:60..100/10} meters a minute.",
			"{other} set off {lead:15..60/5} minutes before {who}, from the same spot.",
			"{other} rested for {rest:3..12} minutes before {who} set off, and not again.",
			"{who} cycles the same trail at {ride:160..300/20} meters a minute.",
		}, func(v *values) int { return v.div(v.n("walk")*(v.n("lead")-v.n("rest")), v.n("ride")-v.n("walk")) },
	}, {
		"stacked-discounts", []string{
			"What is the total for my order of chairs?",
			"I am ordering {count:4..12} chairs.",
			"A chair's list price is ${price:40..160/10}.",
			"The store takes {off:10..35/5}% off the list price.",
			"I have a ${coupon:15..50/5} voucher that comes off the total after any other discount.",
			"Delivery is ${delivery:3..9} for each chair and is never discounted.",
		}, func(v *values) int {
			return v.percent(100-v.n("off"), v.n("count")*v.n("price")) - v.n("coupon") + v.n("count")*v.n("delivery")
		},
	}, {
		"factory-boxes", []string{
			"How many boxes of mugs does the factory fill in a day?",
			"The factory runs {machines:3..9} machines.",
			"Each machine makes {rate:20..80/10} mugs an hour.",
			"The machines run for {hours:6..12} hours a day.",
			"{faulty:5|10|15|20}% of the mugs are faulty and get thrown out.",
			"A box holds {box:4|6|8|12} mugs.",
		}, func(v *values) int {
			return v.div(v.percent(100-v.n("faulty"), v.n("machines")*v.n("rate")*v.n("hours")), v.n("box"))
		},
	}, {
		"family-ages", []string{
			"How old will {who:@person}'s grandfather be at the next family reunion?",
			"{who} is {age:6..14} years old now.",
			"{who}'s sister is {older:2..6} years older than {who}.",
			"{who}'s father is now {times:3..5} times as old as {who}'s sister.",
			"The grandfather was {born:22..33} when {who}'s father was born.",
			"The next reunion is in {years:2..9} years.",
		}, func(v *values) int {
			father := (v.n("age") + v.n("older")) * v.n("times")
			v.need(father >= v.n("age")+v.n("older")+20 && father <= 55)
			return father + v.n("born") + v.n("years")
		},
	}, {
		"reading-plan", []string{
			"How many more days will {who:@person} need to finish the novel?",
			"The novel has {pages:320..720/10} pages.",
			"{who} has been reading it for {days:4..9} days.",
			"So far {who} has read {before:10..30/5} pages a day.",
			"{who} will skip the appendix, which is {skip:10..50/10} of the pages.",
			"From now on {who} will read {after:20..45/5} pages a day.",
		}, func(v *values) int { return v.div(v.n("pages")-v.n("skip")-v.n("days")*v.n("before"), v.n("after")) },
	}, {
		"hike-time", []string{
			"How many minutes will our hike up the mountain and back down take, with breaks?",
			"The trail to the top is {km:3..12} kilometers long.",
			"Going up takes us {up:18..30} minutes a kilometer.",
			"Coming down takes us {down:10..16} minutes a kilometer.",
			"We will take {breaks:2..6} breaks in all.",
			"Each break lasts {length:5..25/5} minutes.",
		}, func(v *values) int { return v.n("km")*(v.n("up")+v.n("down")) + v.n("breaks")*v.n("length") },
	}, {
		"prize-shares", []string{
			"How much of our band's prize money does the drummer have left?",
			"The prize was ${prize:1200..6000/200}.",
			"Our agent took {agent:5..25/5}% of the prize before anything was shared.",
			"The singer and the drummer, who make up the band, share its money in the ratio {singer:5|7} to {drummer:2..4}.",
			"The drummer then spent ${spent:45..195/10} on new cymbals.",
		}, func(v *values) int {
			net := v.percent(100-v.n("agent"), v.n("prize"))
			return v.div(net*v.n("drummer"), v.n("singer")+v.n("drummer")) - v.n("spent")
		},
	}, {
		"loan-payments", []string{
			"What will my monthly payment for the piano be?",
			"The piano costs ${price:3000..9000/300}.",
			"I am paying ${down:300..1500/300} up front and borrowing the rest.",
			"The lender adds a flat {interest:4..20/2}% of the amount borrowed.",
			"I will repay the loan in {months:6|10|12|20|24} equal monthly parts.",
			"Each monthly payment also includes ${insurance:4..19} for insurance.",
		}, func(v *values) int {
			return v.div(v.percent(100+v.n("interest"), v.n("price")-v.n("down")), v.n("months")) + v.n("insurance")
		},
	}, {
		"league-points", []string{
			"How many points did our team finish the season with?",
			"The team played {games:26..40} games.",
			"The team won {wins:9..17} games.",
			"The team lost {losses:3..8} games, and every game it neither won nor lost was a draw.",
			"A win is worth {value:2..5} points, a draw one point and a loss nothing.",
			"The league took away {penalty:2..9} points for a late registration.",
		}, func(v *values) int {
			return v.n("wins")*v.n("value") + v.n("games") - v.n("wins") - v.n("losses") - v.n("penalty")
		},
	}, {
		"shelter-food", []string{
			"How many days will the animal shelter's dry food last?",
			"The shelter has {bags:6..30} bags of the food.",
			"A bag weighs {kg:6|9|12|15|18} kilograms.",
			"There are {dogs:4..16/2} dogs at the shelter.",
			"Each dog eats {ration:200..500/50} grams a day.",
			"The shelter's cats eat the same food, {cats:400..2000/200} grams a day between them.",
		}, func(v *values) int { return v.div(v.n("bags")*v.n("kg")*1000, v.n("dogs")*v.n("ration")+v.n("cats")) },
	}}
}
