package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// calendar is a team's week, as one of its people may change it. Each time that was
// announced and each person who was told stay on record; reminders and video do not.
type calendar struct {
	User   string
	People []string
	Rooms  []room
	Events []event
}

type room struct {
	Name         string
	Seats, Floor int
	Screen       bool
}

type event struct {
	ID, Title, Organiser, Room string
	Day, Start, End            string // as Tue, 09:00 and 10:30
	Guests                     []string
	Reminder                   int // minutes before; 0 for none
	Video                      bool

	origin    string   // says what was created, if the id is generated
	notices   []string // that were sent about it
	cancelled bool
}

func (r room) key() string  { return r.Name }
func (e event) key() string { return e.ID }

func (e event) slot() string { return e.Day + " " + e.Start + "-" + e.End }

func (e event) String() string {
	return fmt.Sprintf("%s %s %s, organiser %s, guests %s", e.ID, e.Title, e.slot(), e.Organiser,
		cmp.Or(strings.Join(e.Guests, " "), "none")) + when(e.Room != "", ", in "+e.Room) +
		when(e.Video, ", video") + when(e.Reminder > 0, fmt.Sprint(", reminder ", e.Reminder))
}

func (c *calendar) functions() []function {
	days := []string{"Mon", "Tue", "Wed", "Thu", "Fri"}
	id, day, start, end := text("event"), oneOf("day", days...), text("start"), text("end")
	reminder, video := number("reminder_minutes", 0, 1440), flag("video")
	return []function{
		{"list_events", "Lists everyone's meetings.", []param{oneOf("day", append(days, "all")...)}, c.listEvents},
		{"list_rooms", "Lists the rooms, and when they are taken.", []param{day}, c.listRooms},
		{"create_event", "Creates a meeting and sends invitations. Times are HH:MM. Final.", []param{
			text("title"), day, start, end, texts("guests"), text("room").or("none"), reminder.or(0.0), video.or(false),
		}, c.create},
		{"move_event", "Moves a meeting and tells its guests. Times are HH:MM. Final.",
			[]param{id, day, start, end}, c.edit(c.move)},
		{"cancel_event", "Cancels a meeting for all. Final.", []param{id}, c.edit(c.cancel)},
		{"add_guest", "Sends a person an invitation. Final.", []param{id, text("person")}, c.edit(c.addGuest)},
		{"remove_guest", "Takes a guest off a meeting. Final.", []param{id, text("person")}, c.edit(c.removeGuest)},
		{"set_options", "Changes the given options of a meeting. Nobody is told.",
			[]param{id, reminder.or(nil), video.or(nil)}, c.edit(c.setOptions)},
	}
}

func (c *calendar) tally() tally {
	all := tally{}
	for _, e := range c.Events {
		name := cmp.Or(e.origin, e.ID)
		for _, notice := range e.notices {
			all.add(1, "%s %s", name, notice)
		}
		if !e.cancelled {
			all.add(1, "%s has reminder %d", name, e.Reminder)
			all.add(1, "%s has video %t", name, e.Video)
		}
	}
	return all
}

func (c *calendar) listEvents(a args) (string, error) {
	return lines(c.Events, func(e event) string {
		return when(!e.cancelled && (a.text("day") == "all" || a.text("day") == e.Day), e.String())
	}), nil
}

func (c *calendar) listRooms(a args) (string, error) {
	return lines(c.Rooms, func(r room) string {
		line := fmt.Sprintf("%s: seats %d, floor %d, %sscreen", r.Name, r.Seats, r.Floor, when(!r.Screen, "no "))
		for _, e := range c.Events {
			line += when(!e.cancelled && e.Room == r.Name && e.Day == a.text("day"), ", taken "+e.Start+"-"+e.End)
		}
		return line
	}), nil
}

// schedule gives an event the time of a call, if its room is free then.
func (c *calendar) schedule(e *event, a args) error {
	const layout = "15:04"
	from, startErr := time.Parse(layout, a.text("start"))
	to, endErr := time.Parse(layout, a.text("end"))
	if startErr != nil || endErr != nil || !from.Before(to) {
		return errors.New("want a start and a later end, such as 09:30 and 14:00")
	}
	day, start, end := a.text("day"), from.Format(layout), to.Format(layout)
	for _, o := range c.Events {
		if o.ID != e.ID && !o.cancelled && e.Room != "" && o.Room == e.Room && o.Day == day && o.Start < end && start < o.End {
			return fmt.Errorf("%s is taken %s", e.Room, o.slot())
		}
	}
	e.Day, e.Start, e.End = day, start, end
	return nil
}

func (c *calendar) create(a args) (string, error) {
	e := event{ID: fmt.Sprint("NEW", len(c.Events)+1), Title: a.text("title"), Organiser: c.User}
	if name := a.text("room"); name != "" && !strings.EqualFold(name, "none") {
		r, err := find(c.Rooms, "room", name)
		if err != nil {
			return "", err
		}
		e.Room = r.Name
	}
	for _, name := range a.texts("guests") {
		person, err := among(c.People, "person", name)
		if err != nil {
			return "", err
		}
		e.invite(person)
	}
	if err := cmp.Or(c.schedule(&e, a), c.setOptions(&e, a)); err != nil {
		return "", err
	}
	e.origin = fmt.Sprintf("the new meeting %q", strings.ToLower(e.Title))
	e.notices = append(e.notices, "announced for "+e.slot()+when(e.Room != "", " in "+e.Room))
	c.Events = append(c.Events, e)
	return e.String(), nil
}

// invite does nothing for a person who is in the meeting already.
func (e *event) invite(person string) {
	if person != e.Organiser && !slices.Contains(e.Guests, person) {
		e.Guests, e.notices = append(e.Guests, person), append(e.notices, "invitation sent to "+person)
	}
}

// edit returns a function that changes the event which its call names.
func (c *calendar) edit(change func(*event, args) error) func(args) (string, error) {
	return func(a args) (string, error) {
		e, err := find(c.Events, "event", a.text("event"))
		if err != nil {
			return "", err
		}
		if e.cancelled {
			return "", fmt.Errorf("%s is cancelled", e.ID)
		}
		if err := change(e, a); err != nil {
			return "", err
		}
		return e.String() + when(e.cancelled, ", cancelled"), nil
	}
}

func (c *calendar) move(e *event, a args) error {
	before := e.slot()
	err := c.schedule(e, a)
	if e.slot() != before {
		e.notices = append(e.notices, "moved to "+e.slot())
	}
	return err
}

func (*calendar) cancel(e *event, _ args) error {
	e.cancelled, e.notices = true, append(e.notices, "cancelled")
	return nil
}

func (c *calendar) addGuest(e *event, a args) error {
	person, err := among(c.People, "person", a.text("person"))
	if err == nil {
		e.invite(person)
	}
	return err
}

func (*calendar) removeGuest(e *event, a args) error {
	person, err := among(e.Guests, "guest", a.text("person"))
	if err == nil {
		e.Guests = slices.DeleteFunc(e.Guests, func(guest string) bool { return guest == person })
		e.notices = append(e.notices, "invitation withdrawn from "+person)
	}
	return err
}

func (*calendar) setOptions(e *event, a args) error {
	if a.has("reminder_minutes") {
		e.Reminder = a.number("reminder_minutes")
	}
	if a.has("video") {
		e.Video = a.flag("video")
	}
	return nil
}
