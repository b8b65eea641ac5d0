package suite

// The demo suite is sized for a model of a few hundred million parameters: one
// step, small numbers, and replies of a sentence or two.

const demoMathSystem = "Solve the user's math problem. Show the calculation in one short sentence, then stop."

func demoMath(l level) []*template {
	add := func(v *values) int { return v.n("a") + v.n("b") }
	subtract := func(v *values) int { return v.n("a") - v.n("b") }
	multiply := func(v *values) int { return v.n("a") * v.n("b") }
	templates := templatesOf(l, []sum{
		{"fruit-bought", []string{"How many {fruit:@fruit} does {who:@person} have now?", "{who} had {a:3..9} {fruit}.", "{who} bought {b:2..9} more {fruit}."}, add},
		{"cookies-left", []string{"How many cookies are left?", "There were {a:10..19} cookies on the plate.", "We ate {b:2..5} of the cookies."}, subtract},
		{"ticket-cost", []string{"How much do the tickets cost in total?", "Each ticket costs ${a:3..10}.", "We are buying {b:2..5} tickets."}, multiply},
		{"class-size", []string{"How many children are in the class in total?", "There are {a:7..12} girls in the class.", "There are {b:4..10} boys in the class."}, add},
		{"money-left", []string{"How much money does {who:@person} have left?", "{who} had ${a:10..20/5}.", "{who} spent ${b:2..7} on lunch."}, subtract},
		{"pencil-boxes", []string{"How many pencils are there in total?", "There are {a:2..5} boxes of pencils.", "Each box holds {b:3..10} pencils."}, multiply},
		{"miles-walked", []string{"How many miles did {who:@person} walk in total?", "{who} walked {a:2..8} miles in the morning.", "{who} walked {b:2..8} miles in the evening."}, add},
		{"birds-left", []string{"How many birds are left in the tree?", "There were {a:7..14} birds in the tree.", "{b:2..5} of the birds flew away."}, subtract},
		{"wages", []string{"How much money did {who:@person} earn?", "{who} earns ${a:5|8|10|12|20} per hour.", "{who} worked for {b:2..5} hours."}, multiply},
		{"snack-bill", []string{"What is the total cost of the sandwich and the drink?", "The sandwich costs ${a:4..15}.", "The drink costs ${b:2..4}."}, add},
		{"pages-left", []string{"How many pages does {who:@person} have left to read?", "The book has {a:30..60/10} pages.", "{who} has read {b:5..25/5} pages."}, subtract},
		{"candy-shared", []string{"How many candies does each child get?", "There are {a:6..20} candies to share equally.", "There are {b:2..4} children."},
			func(v *values) int { return v.div(v.n("a"), v.n("b")) }},
	})
	for _, t := range templates {
		finish := t.finish
		t.finish = func(v *values, record object) {
			finish(v, record)
			record["system"] = demoMathSystem
		}
	}
	return templates
}

// Each of these has a check that joins words from two shards, so that repeating
// the user's turns does not pass.
func demoWriting(l level) []*template {
	return templatesOf(l, []writing{{
		name:   "invitation",
		shards: []string{`Write a one-sentence invitation to lunch that starts with "Dear" and the guest's name.`, "The guest is {who:@person}.", "The lunch is on {day:@day}."},
		checks: []check{phrase("dear {who}"), word("{day}")},
		reply:  "Dear {who}, please join me for lunch on {day}.",
	}, {
		name:   "birthday",
		shards: []string{`Write a one-sentence birthday card that says "Happy birthday" followed by my friend's name.`, "My friend is called {who:@person}.", "Mention that my friend loves {hobby:@hobby}."},
		checks: []check{phrase(`happy birthday\W+(?:\w+\W+){0,4}{who}`), word("{hobby}")},
		reply:  "Happy birthday, {who}, and may your year be full of {hobby}!",
	}, {
		name:   "introduction",
		shards: []string{"Write one sentence that introduces our new colleague by full name.", "The first name is {who:@person}.", "The last name is {last:@surname}."},
		checks: []check{phrase("{who} {last}")},
		reply:  "Please welcome our new colleague, {who} {last}.",
	}, {
		name:   "lost-item",
		shards: []string{"Write a one-sentence notice about something I lost, with its color right before its name.", "I lost a {thing:@thing}.", "Its color is {color:@color}."},
		checks: []check{phrase("{color} {thing}")},
		reply:  "Lost: a {color} {thing}.",
	}, {
		name:   "shopping",
		shards: []string{"Write a one-sentence reminder that says how many of which fruit to buy.", "The fruit is {fruit:@fruit}.", "The number to buy is {n:3=three|4=four|5=five|6=six|8=eight|10=ten}."},
		checks: []check{phrase(`(?:{n}|{=n}) (?:\w+ )?{fruit}`)},
		reply:  "Remember to buy {n} {fruit}.",
	}, {
		name:   "flight",
		shards: []string{"Write one sentence that says from which city to which city I am flying.", "My destination is {to:@city}.", "My flight starts in {from:@city}."},
		checks: []check{phrase("from {from}"), phrase("(?:to|for) {to}")},
		reply:  "I am flying from {from} to {to}.",
	}, {
		name:   "cake-order",
		shards: []string{"Write a one-sentence order for the bakery, with the flavor right before the name of the treat.", "The treat is a {treat:cake|muffin|cupcake|tart|pie}.", "The flavor is {flavor:@flavor}."},
		checks: []check{phrase("{flavor}(?:.flavou?red)? {treat}s?")},
		reply:  "I would like to order a {flavor} {treat}.",
	}, {
		name:   "congratulations",
		shards: []string{`Write a one-sentence note that starts with "Congratulations" and my neighbor's name.`, "My neighbor is {who:@person}.", "Mention the new job as a {job:@job}."},
		checks: []check{phrase(`congratulations\W+(?:\w+\W+){0,3}{who}`), word("{job}")},
		reply:  "Congratulations, {who}, on becoming a {job}!",
	}, {
		name:   "appointment",
		shards: []string{`Write a one-sentence reminder of my appointment, and put "Dr." before the doctor's name.`, "The doctor's last name is {last:@surname}.", "The appointment is on {day:@weekday}."},
		checks: []check{phrase(`dr\.? {last}`), word("{day}")},
		reply:  "You have an appointment with Dr. {last} on {day}.",
	}, {
		name:   "party-date",
		shards: []string{"Write one sentence that announces the date of our party, with the month and the day.", "The month is {month:@month}.", "The day of the month is {n:4..20}."},
		checks: []check{phrase("{month} (?:the )?{n}(?:th)?|{n}(?:th)? (?:day )?(?:of )?{month}")},
		reply:  "Our party is on {month} {n}.",
	}, {
		name:   "welcome-sign",
		shards: []string{`Write a one-sentence sign that says "Welcome to" our city and names its main sight.`, "Our city is {city:@city}.", "The main sight is the {venue:museum|harbor|castle|aquarium|stadium|gallery}."},
		checks: []check{phrase(`welcome to\W+(?:\w+\W+){0,4}{city}`), word("{venue}")},
		reply:  "Welcome to {city}, home of the famous {venue}!",
	}, {
		name:   "story-opening",
		shards: []string{`Write the first sentence of a story about an animal, using the word "named" before its name.`, "The animal is a {animal:@animal}.", "Its name is {pet:@pet}."},
		checks: []check{phrase(`named\W+{pet}`), word("{animal}")},
		reply:  "Once there was a {animal} named {pet}.",
	}})
}
