package world

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// travel is one customer's account with an airline. A fare once paid, a change of
// flight and a cancellation all stay on record; extras can be changed freely.
type travel struct {
	Passengers []string
	Flights    []flight
	Bookings   []booking

	deeds tally
}

type flight struct {
	ID, To, Date, Departs, Arrives string
	Stops, Price, Seats            int
}

type booking struct {
	ID, Passenger, Flight, Fare, Seat, Meal string
	Bags                                    int

	origin    string // says what was booked, if the id is generated
	cancelled bool
}

func (f flight) key() string  { return f.ID }
func (b booking) key() string { return b.ID }

func (b booking) name() string { return cmp.Or(b.origin, "booking "+b.ID) }

func (f flight) String() string {
	return fmt.Sprintf("%s to %s %s %s-%s, stops %d, $%d", f.ID, f.To, f.Date, f.Departs, f.Arrives, f.Stops, f.Price)
}

func (t *travel) functions() []function {
	bags, seat := number("bags", 0, 9), oneOf("seat", "any", "window", "aisle")
	meal := oneOf("meal", "standard", "vegan", "kosher", "halal")
	return []function{
		{"search_flights", "Lists flights to a city on a date (YYYY-MM-DD).", []param{text("to"), text("date")}, t.search},
		{"list_bookings", "Lists the account's bookings.", nil, t.list},
		{"book_flight", "Books one passenger and takes the fare. Final.", []param{
			text("flight"), text("passenger"), oneOf("fare", "basic", "flex").or("basic"),
			oneOf("pay_by", "card", "miles").or("card"), bags.or(0.0), seat.or("any"), meal.or("standard"),
		}, t.book},
		{"change_flight", "Moves a booking to another flight, for a fee. Final.",
			[]param{text("booking"), text("flight")}, t.change},
		{"set_extras", "Changes the given extras of a booking, for free.",
			[]param{text("booking"), bags.or(nil), seat.or(nil), meal.or(nil)}, t.setExtras},
		{"cancel_booking", "Cancels a booking. Final.",
			[]param{text("booking"), oneOf("refund", "card", "voucher", "none")}, t.cancel},
	}
}

func (t *travel) tally() tally {
	all := maps.Clone(t.deeds)
	for _, b := range t.Bookings {
		if !b.cancelled {
			all.add(1, "%s has bags %d", b.name(), b.Bags)
			all.add(1, "%s has seat %s", b.name(), b.Seat)
			all.add(1, "%s has meal %s", b.name(), b.Meal)
		}
	}
	return all
}

func (t *travel) search(a args) (string, error) {
	if _, err := time.Parse(time.DateOnly, a.text("date")); err != nil {
		return "", errors.New("write the date as YYYY-MM-DD")
	}
	return lines(t.Flights, func(f flight) string {
		fits := strings.EqualFold(f.To, a.text("to")) && f.Date == a.text("date")
		return when(fits, fmt.Sprintf("%s, seats left %d", f, f.Seats))
	}), nil
}

func (t *travel) list(args) (string, error) { return lines(t.Bookings, t.describe), nil }

func (t *travel) describe(b booking) string {
	on := b.Flight
	if f, err := find(t.Flights, "flight", b.Flight); err == nil {
		on = f.String()
	}
	return fmt.Sprintf("%s: %s on %s, %s, bags %d, seat %s, meal %s%s",
		b.ID, b.Passenger, on, b.Fare, b.Bags, b.Seat, b.Meal, when(b.cancelled, ", cancelled"))
}

// takeSeat gives a passenger a seat on a flight.
func (t *travel) takeSeat(id, passenger string) (*flight, error) {
	f, err := find(t.Flights, "flight", id)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(t.Bookings, func(b booking) bool {
		return b.Flight == f.ID && b.Passenger == passenger && !b.cancelled
	}):
		return nil, fmt.Errorf("%s is already booked on %s", passenger, f.ID)
	case f.Seats < 1:
		return nil, fmt.Errorf("%s is sold out", f.ID)
	}
	f.Seats--
	return f, nil
}

func (t *travel) freeSeat(b *booking) {
	if f, err := find(t.Flights, "flight", b.Flight); err == nil {
		f.Seats++
	}
}

// active returns the booking that a call names, unless it is cancelled.
func (t *travel) active(a args) (*booking, error) {
	b, err := find(t.Bookings, "booking", a.text("booking"))
	if err == nil && b.cancelled {
		return nil, fmt.Errorf("%s is cancelled", b.ID)
	}
	return b, err
}

func (t *travel) book(a args) (string, error) {
	passenger, err := among(t.Passengers, "passenger", a.text("passenger"))
	if err != nil {
		return "", err
	}
	f, err := t.takeSeat(a.text("flight"), passenger)
	if err != nil {
		return "", err
	}
	b := booking{
		ID: fmt.Sprint("NEW", len(t.Bookings)+1), origin: fmt.Sprintf("%s's new booking on %s", passenger, f.ID),
		Passenger: passenger, Flight: f.ID, Fare: a.text("fare"),
		Bags: a.number("bags"), Seat: a.text("seat"), Meal: a.text("meal"),
	}
	t.Bookings = append(t.Bookings, b)
	t.deeds.add(1, "%s fare paid by %s for %s on %s", b.Fare, a.text("pay_by"), passenger, f.ID)
	return t.describe(b), nil
}

func (t *travel) change(a args) (string, error) {
	b, err := t.active(a)
	if err != nil {
		return "", err
	}
	f, err := t.takeSeat(a.text("flight"), b.Passenger)
	if err != nil {
		return "", err
	}
	t.freeSeat(b)
	b.Flight = f.ID
	t.deeds.add(1, "%s changed to %s", b.name(), f.ID)
	return t.describe(*b), nil
}

func (t *travel) setExtras(a args) (string, error) {
	b, err := t.active(a)
	if err != nil {
		return "", err
	}
	if a.has("bags") {
		b.Bags = a.number("bags")
	}
	b.Seat, b.Meal = cmp.Or(a.text("seat"), b.Seat), cmp.Or(a.text("meal"), b.Meal)
	return t.describe(*b), nil
}

func (t *travel) cancel(a args) (string, error) {
	b, err := t.active(a)
	if err != nil {
		return "", err
	}
	t.freeSeat(b)
	b.cancelled = true
	t.deeds.add(1, "%s cancelled with refund %s", b.name(), a.text("refund"))
	return b.ID + " is cancelled", nil
}
