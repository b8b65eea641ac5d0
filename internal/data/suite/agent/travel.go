package agent

import (
	"fmt"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type airline struct {
	Passengers []string  `json:"passengers"`
	Flights    []flight  `json:"flights"`
	Bookings   []booking `json:"bookings"`
}

type flight struct {
	ID      string `json:"id"`
	To      string `json:"to"`
	Date    may    `json:"date"`
	Departs clock  `json:"departs"`
	Arrives clock  `json:"arrives"`
	Stops   int    `json:"stops"`
	Price   int    `json:"price"`
	Seats   int    `json:"seats"`
}

type booking struct {
	ID        string `json:"id"`
	Passenger string `json:"passenger"`
	Flight    string `json:"flight"`
	Fare      string `json:"fare"`
	Bags      int    `json:"bags"`
	Seat      string `json:"seat"`
	Meal      string `json:"meal"`

	on flight
}

func travel() []family {
	return world[airline]{
		name: "travel", draw: drawAirline,
		role: "You are an airline's agent for Ann, whose account also books for Ben, Cleo, Dev and Eva. " +
			"All flights leave from her home airport. " + today,
		remarks: []string{
			"I haven't flown in 2 years, can you believe it",
			"my neighbour once paid 900 for a ticket, madness",
			"sorry if I'm slow, typing this on the bus",
		},
	}.families(cheapestFlight(), moveFlight(), cancelTrips(), groupFlight(), joinFlight())
}

// drawAirline gives up to three people a booking to each city, from May 10 to 18, and
// has a choice of flights from May 20 to 22. No time or price is a round one, so none
// lies on a limit that a request sets.
func drawAirline(r *gen.Random, difficulty int) airline {
	a := airline{Passengers: []string{"Ann", "Ben", "Cleo", "Dev", "Eva"}}
	cities, ids := []string{"Rome", "Oslo", "Porto"}, distinct(r, 100, 199, 1)
	add := func(to string, date, departs, price, seats int) flight {
		f := flight{ID: fmt.Sprint("F", ids[len(a.Flights)]), To: to, Date: may(date), Departs: clock(departs),
			Price: price, Seats: seats}
		f.Stops = r.Below(2)
		f.Arrives = f.Departs + clock(2*hour+f.Stops*r.Between(1, 3)*hour)
		a.Flights = append(a.Flights, f)
		return f
	}
	travellers, choice := 3, 3+difficulty
	if difficulty == 1 {
		travellers, choice = 1, 3
	}
	for i, date := range distinct(r, 10, 18, 1)[:travellers*len(cities)] {
		f := add(cities[i%len(cities)], date, r.Between(6, 17)*hour+15, r.Between(9, 30)*10+5, r.Between(2, 6))
		a.Bookings = append(a.Bookings, booking{
			ID: fmt.Sprint("K", i+1), Passenger: a.Passengers[i/len(cities)], Flight: f.ID, on: f, Bags: r.Below(3),
			Fare: gen.OneOf(r, []string{"basic", "flex"}), Seat: gen.OneOf(r, []string{"any", "window", "aisle"}),
			Meal: gen.OneOf(r, []string{"standard", "standard", "vegan"}),
		})
	}
	if difficulty == 1 { // a request says so, which spares a look-up
		a.Bookings[0].Fare, a.Bookings[1].Fare = "flex", "flex"
	}
	for _, city := range cities {
		for date := 20; date <= 22; date++ {
			prices := distinct(r, 95, 305, 10)
			for i, departs := range distinct(r, 6*hour+15, 18*hour, 30)[:choice] {
				add(city, date, departs, prices[i], r.Between(1, 6))
			}
		}
	}
	return a
}

// suits reports whether a flight goes to a city and meets the facts about flights.
func (f flight) suits(to string, v dialog.Values) bool {
	return f.To == to && int(f.Date) == v.N("date") && (f.Stops == 0 || !v.Has("nonstop")) &&
		int(f.Departs) >= v.N("leave") && atMost(f.Arrives, v, "land") && atMost(f.Price, v, "price")
}

const refundRule = "A cancelled flex booking is refunded to the card, or as a voucher on request. " +
	"A basic one gets a voucher if its flight costs $200 or more, and else no refund."

func (b booking) refund(v dialog.Values) string {
	switch {
	case b.Fare == "flex" && !v.Has("voucher"):
		return "card"
	case b.Fare == "flex" || b.on.Price >= 200:
		return "voucher"
	}
	return "none"
}

func (b booking) cancel(v dialog.Values) call {
	return call{"cancel_booking", gen.Object{"booking": b.ID, "refund": b.refund(v)}}
}

// copyFor books a passenger on a flight, with the fare and extras of b.
func (b booking) copyFor(passenger string, f flight) call {
	return call{"book_flight", gen.Object{
		"flight": f.ID, "passenger": passenger, "fare": b.Fare, "bags": b.Bags, "seat": b.Seat, "meal": b.Meal,
	}}
}

func destination() dialog.Fact {
	return dialog.Needed("to", "the destination", dialog.Choices("Rome", "Oslo", "Porto"),
		"the destination is {{.to}}", "it's a trip to {{.to}}")
}

func flightDate() dialog.Fact {
	return dialog.Needed("date", "the day to fly", days(20, 21, 22), "the day to fly is {{.date}}", "it should leave on {{.date}}")
}

func nonstop() dialog.Fact {
	return wish("nonstop", "flying nonstop", "nonstop flights only", "no stopovers, it has to be nonstop")
}

func payByMiles() dialog.Fact {
	return dialog.Optional("pay_by", "how to pay", dialog.Choices("miles"), "pay with my miles", "use miles to pay, not the card")
}

func cheapestFlight() errand[airline] {
	return errand[airline]{
		name: "cheapest", tools: "search_flights book_flight",
		goal: []string{"I need a flight for myself, the cheapest that fits",
			"looking for the cheapest flight that suits me, just me flying"},
		facts: []dialog.Fact{
			destination(), flightDate(), nonstop().AgainstTheGuess(), payByMiles(),
			dialog.Optional("leave", "the earliest departure", hours(10, 13), "nothing that leaves before {{.leave}}",
				"I can't take off until {{.leave}}").After("date", "not before {{.leave}} though"),
			dialog.Optional("bags", "the bags", dialog.Numbers(2, 3, 1), "I'm checking {{.bags}} bags", "{{.bags}} checked bags"),
			dialog.Optional("seat", "the seat", dialog.Choices("window", "aisle"), "{{.seat}} seat please",
				"I like to sit by the {{.seat}}"),
			dialog.Optional("fare", "the flex fare", dialog.Choices("flex"), "make the fare flex", "I want the flex fare on it"),
		},
		full: "Please book me on the cheapest{{if .nonstop}} nonstop{{end}} flight to {{.to}} on {{.date}}" +
			"{{with .leave}} that departs at {{.}} or later{{end}}.{{if .fare}} I would like a flex ticket.{{end}}" +
			"{{with .bags}} I will have {{.}} bags to check.{{end}}{{with .seat}} My seat should be by the {{.}}.{{end}}" +
			"{{if .pay_by}} I am paying in miles.{{end}}",
		calls: func(a airline, v dialog.Values) []call {
			f, ok := least(a.Flights, func(f flight) bool { return f.suits(v.Code("to"), v) },
				func(f flight) int { return f.Price })
			if !ok {
				return nil
			}
			book := call{"book_flight", gen.Object{"flight": f.ID, "passenger": "Ann"}}
			return []call{book.with(v, "bags", "seat", "fare", "pay_by")}
		},
	}
}

func moveFlight() errand[airline] {
	return errand[airline]{
		name: "move", tools: "list_bookings search_flights change_flight",
		rules: []string{
			"Only a flex booking may be changed. To move a basic one, cancel it and book again as basic, with the same extras.",
			refundRule,
		},
		goal: []string{
			"I have to move one of my bookings to another day. I want the latest departure that fits",
			"need to shift a booking of mine to a new date, on whichever suitable flight leaves last",
		},
		facts: []dialog.Fact{
			dialog.Needed("booking", "which booking to move", dialog.Choices("trip to Rome=K1", "trip to Oslo=K2", "trip to Porto=K3"),
				"it's my {{.booking}}", "the one to move is my {{.booking}}").
				WithSmall(dialog.Choices("flex booking K1 to Rome=K1", "flex booking K2 to Oslo=K2")),
			flightDate(), nonstop(),
			dialog.Optional("land", "the time to land by", hours(14, 18), "I have to land by {{.land}}",
				"it must get in by {{.land}}").
				AgainstTheGuess(),
			dialog.Optional("price", "the price limit", dialog.Numbers(180, 240, 60),
				"the new flight can't be priced over ${{.price}}",
				"only flights listed at ${{.price}} or less"),
			dialog.Optional("bags", "the bags", dialog.Numbers(3, 4, 1), "I'll have {{.bags}} bags in all on that trip",
				"set my bags for that trip to {{.bags}}"),
			dialog.Optional("meal", "the meal", dialog.Choices("kosher", "halal"), "switch the meal to {{.meal}}",
				"{{.meal}} meal this time"),
		},
		full: "Please move my {{.booking}} to {{.date}}, on the last{{if .nonstop}} nonstop{{end}} " +
			"flight to depart that day" +
			"{{with .land}} that arrives by {{.}}{{end}}.{{with .price}} " +
			"Leave out any flight whose price is above ${{.}}.{{end}}" +
			"{{with .bags}} The booking should have {{.}} bags in total.{{end}}{{with .meal}} Its meal should be {{.}}.{{end}}",
		calls: func(a airline, v dialog.Values) []call {
			b := first(a.Bookings, func(b booking) bool { return b.ID == v.Code("booking") })
			f, ok := least(a.Flights, func(f flight) bool { return f.suits(b.on.To, v) },
				func(f flight) int { return -int(f.Departs) })
			switch {
			case !ok:
				return nil
			case b.Fare == "basic":
				return []call{b.cancel(v), b.copyFor("Ann", f).with(v, "bags", "meal")}
			}
			calls := []call{{"change_flight", gen.Object{"booking": b.ID, "flight": f.ID}}}
			if v.Has("bags") || v.Has("meal") {
				calls = append(calls, call{"set_extras", gen.Object{"booking": b.ID}}.with(v, "bags", "meal"))
			}
			return calls
		},
	}
}

func cancelTrips() errand[airline] {
	return errand[airline]{
		name: "cancel", tools: "list_bookings cancel_booking", rules: []string{refundRule},
		goal: []string{
			"plans fell through, I'll need the bookings in a range of dates cancelled, for everyone on my account",
			"I want to call off all flights on my account between two dates, whoever's they are",
		},
		facts: []dialog.Fact{
			dialog.Needed("from", "the first day of the range", days(10, 11, 12), "the range starts on {{.from}}, that day included",
				"first day to clear is {{.from}}"),
			dialog.Needed("until", "the last day of the range", days(16, 17, 18), "the range runs up to and including {{.until}}",
				"last day to clear is {{.until}}").After("from", "from then through {{.until}}, inclusive"),
			dialog.Optional("person", "whose bookings to keep", dialog.Choices("Ben", "Cleo"),
				"leave all of {{.person}}'s bookings alone",
				"{{.person}} is still travelling, don't cancel any of theirs"),
			dialog.Optional("city", "the city to keep", dialog.Choices("Rome", "Oslo", "Porto"), "keep every booking to {{.city}}",
				"anything going to {{.city}} stays"),
			wish("refunded", "bookings with no refund", "if a booking would get no refund of any kind, keep it",
				"don't cancel any where I'd get neither money nor a voucher").AgainstTheGuess(),
			wish("voucher", "taking vouchers", "I'll take vouchers instead of card refunds",
				"nothing back on the card, vouchers please"),
		},
		full: "Please cancel the bookings on my account, for any passenger, that fly from {{.from}} to {{.until}}, " +
			"both days included." +
			"{{with .person}} Those of {{.}} should all be kept.{{end}}{{with .city}} " +
			"Do not cancel any flight to {{.}}.{{end}}" +
			"{{if .refunded}} A booking for which there would be neither a refund nor a voucher should stay as it is.{{end}}" +
			"{{if .voucher}} Where a refund would go to my card, I would like a voucher instead.{{end}}",
		calls: func(a airline, v dialog.Values) (calls []call) {
			for _, b := range a.Bookings {
				kept := b.Passenger == v.Code("person") || b.on.To == v.Code("city") || v.Has("refunded") && b.refund(v) == "none"
				if int(b.on.Date) >= v.N("from") && atMost(b.on.Date, v, "until") && !kept {
					calls = append(calls, b.cancel(v))
				}
			}
			return calls
		},
	}
}

func groupFlight() errand[airline] {
	return errand[airline]{
		name: "group", tools: "search_flights book_flight",
		goal: []string{
			"I'm planning a trip, for me and anyone I add. we'd take whichever flight lands first and has seats for all of us",
			"need one flight with room for me plus whoever I name, the one that arrives earliest",
		},
		facts: []dialog.Fact{
			destination(), flightDate(), payByMiles(),
			dialog.Optional("friend", "which friend comes", dialog.Choices("Ben", "Dev"), "my friend {{.friend}} is coming",
				"the friend who's joining me is {{.friend}}"),
			wish("sisters", "my sisters coming", "my sisters Cleo and Eva are both coming",
				"add my sisters, Cleo and Eva").AgainstTheGuess(),
			dialog.Optional("bags", "the bags", dialog.Numbers(2, 3, 1), "{{.bags}} bags per person",
				"each passenger checks {{.bags}} bags"),
			dialog.Optional("meal", "my meal", dialog.Choices("vegan", "kosher"), "{{.meal}} meal for me, only me",
				"my own meal should be {{.meal}}"),
		},
		full: "I would like to fly to {{.to}} on {{.date}}.{{with .friend}} {{.}} will travel with me.{{end}}" +
			"{{if .sisters}} Cleo and Eva will come along.{{end}} Please book the flight that arrives earliest among those " +
			"with enough seats for everyone who is going.{{with .bags}} Every ticket should have {{.}} bags.{{end}}" +
			"{{with .meal}} I alone need a {{.}} meal.{{end}}{{if .pay_by}} I am paying for it all in miles.{{end}}",
		calls: func(a airline, v dialog.Values) (calls []call) {
			party := []string{"Ann"}
			if v.Has("friend") {
				party = append(party, v.Code("friend"))
			}
			if v.Has("sisters") {
				party = append(party, "Cleo", "Eva")
			}
			f, ok := least(a.Flights, func(f flight) bool { return f.suits(v.Code("to"), v) && f.Seats >= len(party) },
				func(f flight) int { return int(f.Arrives) })
			if !ok {
				return nil
			}
			for _, person := range party {
				book := call{"book_flight", gen.Object{"flight": f.ID, "passenger": person}}
				calls = append(calls, book.with(v, "bags", "pay_by"))
			}
			calls[0].with(v, "meal")
			return calls
		},
	}
}

func joinFlight() errand[airline] {
	return errand[airline]{
		name: "join", tools: "list_bookings book_flight",
		goal: []string{
			"someone wants to join a trip that's already booked. same flight, fare, bags, " +
				"seat and meal as that booking unless I say otherwise",
			"I'd like a copy of an existing booking for another person: same flight, fare and extras, apart from what I change",
		},
		facts: []dialog.Fact{
			dialog.Needed("who", "who the new ticket is for", dialog.Choices("Dev", "Eva"), "the new ticket is for {{.who}}",
				"{{.who}} is the one joining"),
			dialog.Needed("whose", "whose booking to copy", dialog.Choices("my own=Ann", "Ben's=Ben", "Cleo's=Cleo"),
				"the booking to copy is one of {{.whose}}", "go by {{.whose}} booking").WithSmall(dialog.Choices("my own=Ann")),
			destination().After("whose", "I mean the one to {{.to}}"), payByMiles(),
			dialog.Optional("more", "the extra bags", dialog.Numbers(2, 3, 1),
				"the new ticket needs {{.more}} more bags than the original",
				"give the newcomer {{.more}} bags on top of what the original has"),
			wish("other", "the fare of the new ticket",
				"the new ticket gets the other fare: flex if the original is basic, basic if it's flex",
				"for the new ticket take whichever fare the original doesn't have").AgainstTheGuess(),
			dialog.Optional("meal", "the meals", dialog.Choices("kosher", "halal"),
				"{{.meal}} meals on both tickets, the new and the original",
				"the two of them should both get a {{.meal}} meal, so update the original as well"),
		},
		full: "Please book {{.who}} on the same flight as {{.whose}} booking to {{.to}}, " +
			"with the same fare and extras unless I say " +
			"otherwise.{{if .other}} The fare should be the opposite one, basic for flex or flex for basic.{{end}}" +
			"{{with .more}} The new booking should have {{.}} bags more than the existing one.{{end}}" +
			"{{with .meal}} Both bookings should have a {{.}} meal.{{end}}{{if .pay_by}} I am paying in miles.{{end}}",
		calls: func(a airline, v dialog.Values) (calls []call) {
			for _, b := range a.Bookings {
				if b.Passenger != v.Code("whose") || b.on.To != v.Code("to") {
					continue
				}
				if b.Bags += v.N("more"); v.Has("other") {
					b.Fare = map[string]string{"basic": "flex", "flex": "basic"}[b.Fare]
				}
				calls = append(calls, b.copyFor(v.Code("who"), b.on).with(v, "meal", "pay_by"))
				if v.Has("meal") {
					calls = append(calls, call{"set_extras", gen.Object{"booking": b.ID}}.with(v, "meal"))
				}
			}
			return calls
		},
	}
}
