package actions

import (
	"cmp"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// trip has legs that share their options, and bookings whose dates follow from the first.
func trip() scenario {
	ticket := []string{
		"origin string: The city to leave from, by its name alone.",
		"destination string: The city to go to, by its name alone.",
		"date date: The day of travel.",
		"adults integer=1: Adults who travel.",
		"children integer=0: Children who travel.",
		"large_bags integer=0: Large bags of the whole party.",
		"travel_class standard|business=standard: The class.",
		"refundable boolean=false: Whether the tickets can be refunded.",
	}
	const oneLeg = " One call books one leg for the whole party."
	return scenario{
		name: "trip",
		functions: []function{
			define("flight.book", "Book a one-way flight."+oneLeg, ticket...),
			define("train.book", "Book a one-way train journey."+oneLeg, ticket...),
			define("hotel.book", "Book a hotel for a party.", "city string: The city, by its name alone.",
				"check_in date: The day of arrival.", "check_out date: The day of leaving.",
				"guests integer: Adults and children together.", "breakfast boolean=false: Whether breakfast is included."),
			define("car.rent", "Rent a car.", "city string: The city, by its name alone.",
				"pick_up date: The first day.", "days integer: The length of the rental.",
				"gearbox any|manual|automatic=any: The kind of gearbox."),
			define("insurance.buy", "Insure a party for a whole trip.", "plan basic|plus|premium: The plan.",
				"travellers integer: Adults and children together.", "start date: The day that the trip starts."),
			define("booking.cancel", "Cancel a booking that the user has paid for.", "code string: Its booking code."),
		},
		goal: []string{"can you book me a flight", "I need a flight booked, details coming", "help me book a flight pls"},
		remarks: []string{
			"haven't had a proper holiday in 3 years", "my suitcase is bright orange, can't miss it",
			"my neighbour is feeding the cat", "last time I packed 9 shirts and wore two",
			"I still have to find my sunglasses", "my brother went last year and won't stop talking about it",
		},
		facts: []dialog.Fact{
			dialog.Needed("from", "the city I start from", choices("Berlin|Paris|Amsterdam|Hamburg|Brussels"),
				"I'm starting from {}", "leaving from {}"),
			dialog.Needed("to", "the destination", choices("Vienna|Prague|Milan|Budapest|Zagreb|Warsaw"),
				"I'm going to {}", "destination is {}").After("from", "from there to {}"),
			dialog.Needed("date", "the departure date", dates(), "I leave on {}", "departure date is {}").WithSmall(verbatim(dates())),
			dialog.Optional("adults", "the number of adults", dialog.Numbers(2, 6, 1),
				"it's {} adults in all, counting me", "{} adults are travelling, me included"),
			dialog.Optional("children", "the number of children", dialog.Numbers(2, 5, 1),
				"{} kids are coming along", "there are {} children in the party").After("adults", "and {} kids with them"),
			dialog.Optional("bags", "the large bags", choices("one large bag=1|two large bags=2|three large bags=3"),
				"each adult has {} on every leg", "luggage on all legs is {} per adult"),
			dialog.Optional("back", "wanting a return journey", dialog.Numbers(7, 16, 1),
				"I need a direct return {} days after the departure date, same party",
				"book the way back for the same people, direct, {} days after the departure date"),
			dialog.Optional("home", "the city where the return ends", choices("Cologne|Rotterdam|Lyon"),
				"the return should end in {}, not where I started", "on the way back I go to {} instead of my starting city").
				Needing("back").After("back", "that one should end in {} though, not where I started"),
			flag("business", "business class", "business class, but only on the way there",
				"make the whole way out business class, nothing else"),
			flag("refundable", "refundable tickets", "every ticket has to be refundable", "refundable fares only, all legs"),
			dialog.Optional("hotel", "wanting a hotel", dialog.Numbers(2, 6, 1),
				"need a hotel at the destination for the whole party, {} nights from the departure date",
				"hotel for everyone at the destination, check in on the departure date, {} nights"),
			flag("breakfast", "breakfast", "the hotel should include breakfast", "I want breakfast at the hotel").
				Needing("hotel").After("hotel", "with breakfast please"),
			dialog.Optional("car", "wanting a rental car", dialog.Numbers(2, 5, 1),
				"rental car at the destination for {} days, pick up the day after the departure date",
				"I want a car at the destination for {} days, starting the day after I set out"),
			dialog.Optional("gearbox", "the gearbox", choices("manual|automatic"),
				"the rental car's gearbox must be {}", "{} gearbox for the rental car").
				Needing("car").After("car", "its gearbox has to be {}"),
			dialog.Optional("insurance", "the insurance", choices("basic|plus|premium"),
				"insure the whole party, on the {} plan", "travel insurance for everyone, {} plan"),
			flag("train", "taking the train", "you know what, no flying at all. every leg by train",
				"I'd rather not fly, so do the entire trip by train").AgainstTheGuess(),
			dialog.Optional("via", "the stop on the way there", choices("Munich|Frankfurt|Stuttgart"),
				"on the way there I stop in {}, so book that direction as two legs, both on the departure date",
				"the way out is two separate legs on the same day, changing in {}").AgainstTheGuess(),
		},
		full: `Please book {{if .train}}train travel{{else}}air travel{{end}} from {{.from}} to {{.to}} on {{.date}}, for
			{{with .adults}}{{.}} adults including me{{else}}myself{{end}}{{with .children}} and {{.}} children{{end}}.
			{{- with .via}} The outward journey should be two separate legs on that day, with a change in {{.}}.{{end}}
			{{- with .back}} The same party returns directly {{.}} days after the departure date
			{{- with $.home}}, but to {{.}} rather than {{$.from}}{{end}}.{{end}}
			{{- if .business}} Business class is wanted for the outward journey only.{{end}}
			{{- with .bags}} On every leg, each adult takes {{.}}.{{end}}
			{{- if .refundable}} All tickets must be refundable.{{end}}
			{{- with .hotel}} In {{$.to}}, book a hotel for the whole party for {{.}} nights from the departure date
			{{- if $.breakfast}}, with breakfast{{end}}.{{end}}
			{{- with .car}} I would like to rent a car in {{$.to}} for {{.}} days, from the day after the departure date
			{{- with $.gearbox}}, and its gearbox must be {{.}}{{end}}.{{end}}
			{{- with .insurance}} Finally, insure the whole party on the {{.}} plan.{{end}}`,
		calls: tripCalls,
	}
}

func tripCalls(v dialog.Values) (calls []call) {
	from, to, start := v.Code("from"), v.Code("to"), v.N("date")
	adults := cmp.Or(v.N("adults"), 1)
	party := adults + v.N("children")
	leg := func(origin, destination string, day int, business bool) {
		calls = append(calls, call{either(v.Has("train"), "train.book", "flight.book"), args{
			"origin": origin, "destination": destination, "date": date(day),
			"adults": adults, "children": v.N("children"), "large_bags": adults * v.N("bags"),
			"travel_class": either(business, "business", ""), "refundable": v.Has("refundable"),
		}})
	}
	leg(from, cmp.Or(v.Code("via"), to), start, v.Has("business"))
	if v.Has("via") {
		leg(v.Code("via"), to, start, v.Has("business"))
	}
	if v.Has("back") {
		leg(to, cmp.Or(v.Code("home"), from), start+v.N("back"), false)
	}
	return append(calls, asked(v, []extra{
		{"hotel", "hotel.book", args{
			"city": to, "check_in": date(start), "check_out": date(start + v.N("hotel")),
			"guests": party, "breakfast": v.Has("breakfast"),
		}},
		{"car", "car.rent", args{"city": to, "pick_up": date(start + 1), "days": v.N("car"), "gearbox": v.Code("gearbox")}},
		{"insurance", "insurance.buy", args{"plan": v.Code("insurance"), "travellers": party, "start": date(start)}},
	})...)
}

// shipment has boxes whose weight decides which function sends them.
func shipment() scenario {
	box := []string{
		"country string: The country to send it to.",
		"contents books|tools|clothes|toys|dishes: What is in it.",
		"weight_kg integer: Its whole weight.",
		"insured_usd integer=0: The sum that this box is insured for.",
		"signature boolean=false: Whether the receiver must sign.",
		"fragile boolean=false: Whether it is marked as fragile.",
		"tracking none|sms|email|app=none: How updates are sent.",
	}
	return scenario{
		name: "shipment",
		functions: []function{
			define("parcel.ship", "Send one box. Only for a box of at most 30 kg, packaging included.",
				append([]string{"express boolean=false: Whether it goes by express."}, box...)...),
			define("freight.ship", "Send one box as freight. Only for a box of over 30 kg, packaging included.", box...),
			define("pickup.schedule", "Have a courier collect boxes, both parcels and freight.", "date date: The day.",
				"boxes integer: How many boxes.", "total_kg integer: Their weight together, packaging included.",
				"window any|morning|afternoon|evening=any: The part of the day."),
			define("customs.declare", "File one customs form for all that goes to one country. Only if the user asks for it.",
				"country string: The country.", "value_usd integer: What the goods that go there are worth.",
				"gift boolean=false: Whether they are declared as a gift."),
			define("parcel.track", "Look up a box that is already on its way.", "number string: Its tracking number."),
		},
		goal: []string{"I need to send a box abroad", "can you ship a box for me", "got a box to send, help me out"},
		remarks: []string{
			"took me 40 minutes to find the tape", "the cat keeps sitting on everything I pack",
			"my old post office closed in 2019", "I'll be so glad to have the hallway clear again",
			"my handwriting on labels is terrible", "I've been putting this off for 7 weeks",
		},
		facts: []dialog.Fact{
			dialog.Needed("country", "the main destination", choices("Canada|Japan|Brazil|Norway|Kenya|India"),
				"the destination is {}", "it's going to {}"),
			dialog.Needed("contents", "the kind of goods", choices("books|tools|clothes|toys|dishes"),
				"I'm sending {}", "the goods are {}"),
			dialog.Needed("weight", "what the goods weigh", dialog.Numbers(6, 19, 1),
				"the goods weigh {} kg", "weight of the goods is {} kg").After("contents", "they weigh {} kg"),
			dialog.Optional("packaging", "the weight of the packaging", dialog.Numbers(1, 4, 1),
				"packaging is {} kg per box, on top of the goods", "each box has {} kg of packaging, not counted in the goods"),
			dialog.Optional("copy", "the duplicate shipment", choices("Chile|Egypt|Mexico|Iceland"),
				"a duplicate of the whole shipment goes to {}: same goods again, same boxes, same options",
				"{} gets its own exact duplicate of everything I send to the main destination").
				After("country", "and an exact duplicate of everything going there goes to {}"),
			dialog.Optional("insure", "the insurance", dialog.Numbers(15, 45, 5),
				"insure each box at ${} per kg of goods in it, packaging doesn't count",
				"insurance on every box: ${} for each kg of goods inside (not packaging)"),
			flag("express", "express", "express for any box that can go express", "use express wherever it's offered"),
			flag("signature", "signatures", "every box must be signed for", "require a signature on everything"),
			flag("fragile", "the fragile marking", "mark every box as fragile", "everything needs a fragile label"),
			dialog.Optional("tracking", "tracking updates", choices("SMS=sms|email|app"),
				"tracking updates by {} for every box", "I want to track everything by {}"),
			dialog.Optional("pickup", "wanting a courier", dates(),
				"have a courier collect everything in one go on {}", "one courier pickup for all of it, on {}"),
			dialog.Optional("window", "the part of the day", choices("morning|afternoon|evening"),
				"the courier has to come in the {}", "courier window: {}").Needing("pickup").After("pickup", "in the {} that day"),
			dialog.Optional("customs", "wanting customs forms", dialog.Numbers(50, 90, 10),
				"file a customs form per country, valuing the goods at ${} a kg without packaging",
				"do the customs form for each country, declared value ${} per kg of goods (not packaging)"),
			flag("gift", "it being a gift", "on the customs forms it's all a gift", "tell customs that everything's a gift").
				Needing("customs").After("customs", "tick gift on those"),
			dialog.Optional("sets", "the number of sets", dialog.Numbers(2, 5, 1),
				"the weight I give for the goods is just one set, and a shipment is {} sets. don't box each set separately",
				"a shipment has {} sets of the goods, pooled rather than a box each, and my goods weight is per set").
				AgainstTheGuess(),
			dialog.Optional("apart", "the second box", dialog.Numbers(2, 5, 1),
				"split the shipment: {} kg of its goods go in a second box, the rest stays in the first, same options",
				"a shipment is two boxes with the same options: one holds just {} kg of the goods, the other the rest").
				AgainstTheGuess(),
		},
		full: `I would like to send {{.contents}} to {{.country}}.
			{{- with .sets}} The shipment consists of {{.}} sets, each weighing {{$.weight}} kg.
			{{- else}} They weigh {{.weight}} kg.{{end}}
			{{- with .apart}} Of these goods, {{.}} kg go in one box and the rest in another, with the same options.
			{{- else}} They go in one box.{{end}}
			{{- with .packaging}} Packaging adds {{.}} kg to each box.{{end}}
			{{- with .copy}} A second shipment, identical in goods, boxes and options, goes to {{.}}.{{end}}
			{{- if .express}} Choose express for any box for which it is offered.{{end}}
			{{- if .fragile}} Each box should be marked as fragile.{{end}}
			{{- if .signature}} Each box needs a signature on delivery.{{end}}
			{{- with .insure}} Insure each box for ${{.}} per kg of the goods in it, not counting packaging.{{end}}
			{{- with .tracking}} Send me all tracking updates by {{.}}.{{end}}
			{{- with .customs}} File a customs form for each country, with the goods valued at ${{.}} per kg without
			packaging{{if $.gift}} and declared as a gift{{end}}.{{end}}
			{{- with .pickup}} A courier should collect everything in one visit on {{.}}
			{{- with $.window}}, in the {{.}}{{end}}.{{end}}`,
		calls: shipmentCalls,
	}
}

func shipmentCalls(v dialog.Values) (calls []call) {
	goods := v.N("weight") * cmp.Or(v.N("sets"), 1)
	boxes, total := 0, 0
	for _, country := range present(v.Code("country"), v.Code("copy")) {
		for _, kg := range present(goods-v.N("apart"), v.N("apart")) {
			weight := kg + v.N("packaging")
			boxes, total = boxes+1, total+weight
			calls = append(calls, call{either(weight > 30, "freight.ship", "parcel.ship"), args{
				"country": country, "contents": v.Code("contents"), "weight_kg": weight, "insured_usd": kg * v.N("insure"),
				"express": v.Has("express"), "signature": v.Has("signature"), "fragile": v.Has("fragile"),
				"tracking": v.Code("tracking"),
			}})
		}
		if v.Has("customs") {
			calls = append(calls, call{"customs.declare", args{
				"country": country, "value_usd": goods * v.N("customs"), "gift": v.Has("gift"),
			}})
		}
	}
	if v.Has("pickup") {
		calls = append(calls, call{"pickup.schedule", args{
			"date": v.Code("pickup"), "boxes": boxes, "total_kg": total, "window": v.Code("window"),
		}})
	}
	return calls
}
