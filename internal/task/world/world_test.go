package world

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
)

var states = map[string]string{
	"travel": `{"passengers": ["Ann", "Ben"], "bookings": [{"id": "K1", "passenger": "Ann", "flight": "F1"}],
		"flights": [{"id": "F1", "seats": 0}, {"id": "F2", "to": "Rome", "date": "2031-05-20", "seats": 1}]}`,
	"shop": `{"products": [{"id": "P1", "kind": "cap", "stock": 2}], "orders": [
		{"id": "A1", "product": "P1", "status": "delivered", "quantity": 3}, {"id": "B1", "status": "held", "quantity": 3}]}`,
	"calendar": `{"user": "Ann", "people": ["Ann", "Ben", "Eva"], "rooms": [{"name": "Oak"}], "events": [
		{"id": "E1", "day": "Mon", "start": "09:00", "end": "10:00", "organiser": "Ann", "guests": ["Ben"], "room": "Oak"}]}`,
	"bank": `{"accounts": [{"id": "checking", "balance": 9}], "offers": [{"id": "D1", "minimum": 5}],
		"bills": [{"id": "L1", "amount": 2}, {"id": "L2", "amount": 20}], "charges": [{"id": "C1"}]}`,
}

// play makes calls such as `buy "quantity":1`, which semicolons part. It returns the
// last result and the state.
func play(t *testing.T, world, calls string) (result string, after tally) {
	t.Helper()
	rec, err := data.Parse(fmt.Appendf(nil, `{"task_id": "t", "task": "world", "world": %q, "state": %s,
		"prompt": "p", "reference_calls": [{}]}`, world, states[world]), data.Position{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := Load(rec)
	if err != nil {
		t.Fatal(err)
	}
	s := p.(*problem).open()
	for text := range strings.FieldsFuncSeq(calls, func(r rune) bool { return r == ';' }) {
		name, arguments, _ := strings.Cut(strings.TrimSpace(text), " ")
		call := chat.ToolCall{Name: name, Arguments: "{" + arguments + "}"}
		if rejection := s.Rejection(call); rejection != "" {
			t.Fatal(rejection)
		}
		result, _ = s.Call(t.Context(), call)
	}
	return result, s.state.tally()
}

const (
	book   = `book_flight "flight":"F2","passenger":"Ben"`
	create = `create_event "title":"Talk","day":"Mon","start":"09:30","end":"11:00"`
	move   = `move_event "event":"E1","day":"Tue","start":"09:00","end":"10:00"`
	addEva = `add_guest "event":"E1","person":"Eva"`
	ship   = `ship_held "order":"B1","quantity":`
)

func TestWhichRoutesLeadToOneState(t *testing.T) {
	for _, c := range []struct {
		world, a, b string
		same        bool
	}{
		{"travel", book + `,"bags":2`, book + `,"seat":"aisle"; set_extras "booking":"NEW2","bags":2,"seat":"any"`, true},
		{"travel", book, book + `; cancel_booking "booking":"NEW2","refund":"card";` + book, false},
		{"travel", "", `change_flight "booking":"K1","flight":"F2"; change_flight "booking":"K1","flight":"F1"`, false},
		{"shop", ship + "3", ship + "1;" + ship + `2,"address":"home","express":false`, true},
		{"shop", ship + "3", ship + `3,"express":true`, false},
		{"calendar", move + ";" + addEva, addEva + ";" + move + ";" + move + ";" + addEva, true},
		{"calendar", create + `,"guests":["ann","eva"],"room":""`, create + `; add_guest "event":"NEW2","person":"Eva"`, true},
		{"calendar", "", addEva + `; remove_guest "event":"E1","person":"Eva"`, false},
		{"calendar", create, create + `; cancel_event "event":"NEW2";` + create, false},
		{"calendar", "", `set_options "event":"E1","video":true; set_options "event":"E1","video":false`, true},
		{"bank", "", `set_card "frozen":true; set_card "frozen":false`, true},
	} {
		_, a := play(t, c.world, c.a)
		if _, b := play(t, c.world, c.b); (a.differences(b) == "") != c.same {
			t.Errorf("%s\nand %s\ndiffer by %q", c.a, c.b, a.differences(b))
		}
	}
}

func TestACallThatFailsSaysWhyAndChangesNothing(t *testing.T) {
	for _, c := range []struct{ world, before, call, why string }{
		{"travel", "", `book_flight "flight":"F1","passenger":"Ben"`, "sold out"},
		{"travel", "", `book_flight "flight":"F2","passenger":"Zoe"`, "there are: Ann, Ben"},
		{"travel", book, book, "already booked"},
		{"travel", "", `search_flights "to":"Rome","date":"May 20"`, "YYYY-MM-DD"},
		{"travel", `cancel_booking "booking":"K1","refund":"none"`, `set_extras "booking":"K1","bags":1`, "is cancelled"},
		{"shop", ship + "2", ship + "2", "has 1 units left"},
		{"shop", "", `cancel_held "order":"A1","quantity":1,"refund":"card"`, "delivered, not held"},
		{"shop", "", `exchange_items "order":"A1","quantity":3,"product":"P1"`, "2 in stock"},
		{"shop", "", `find_products "kind":"hat"`, "there are: cap"},
		{"calendar", "", create + `,"room":"oak"`, "Oak is taken"},
		{"calendar", "", `move_event "event":"E1","day":"Tue","start":"9am","end":"10:00"`, "such as 09:30"},
		{"calendar", "", `remove_guest "event":"E1","person":"Eva"`, "unknown guest"},
		{"bank", `pay_bill "bill":"L1"`, `pay_bill "bill":"L1"`, "already paid"},
		{"bank", "", `pay_bill "bill":"L2"`, "holds only $9"},
		{"bank", "", `open_deposit "offer":"D1","amount":4`, "at least $5"},
		{"bank", "", `transfer "from":"checking","to":"cash","amount":4`, "no account"},
		{"bank", `dispute "charge":"C1"`, `dispute "charge":"C1"`, "already disputed"},
	} {
		_, before := play(t, c.world, c.before)
		if result, after := play(t, c.world, c.before+";"+c.call); !strings.Contains(result, c.why) || !maps.Equal(before, after) {
			t.Errorf("%s returns %s, and changes %q", c.call, result, after.differences(before))
		}
	}
}
