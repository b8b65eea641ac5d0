package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type week struct {
	User   string   `json:"user"`
	People []string `json:"people"`
	Rooms  []room   `json:"rooms"`
	Events []event  `json:"events"`
}

type room struct {
	Name   string `json:"name"`
	Seats  int    `json:"seats"`
	Floor  int    `json:"floor"`
	Screen bool   `json:"screen"`
}

type event struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	slot
	Organiser string   `json:"organiser"`
	Guests    []string `json:"guests"`
	Room      string   `json:"room,omitempty"`
}

type slot struct {
	Day   string `json:"day"`
	Start clock  `json:"start"`
	End   clock  `json:"end"`
}

// The working day, and the step in which meetings start.
const dayStart, dayEnd, halfHour clock = 9 * hour, 17 * hour, 30

func calendar() []family {
	return world[week]{
		name: "calendar", draw: drawWeek,
		role: "You manage next week's calendar for Ann, who works with Ben, Cleo, Dev and Eva.",
		remarks: []string{
			"last month I sat through 47 meetings, I counted",
			"the coffee machine is broken again, what a day",
			"brb, someone's at my desk",
		},
	}.families(freeSlot(), reschedule(), timeOff(), bookRoom(), standIn())
}

// drawWeek has three meetings of Ann's with Ben on Monday, a random Tuesday to Thursday,
// and an empty Friday. No person and no room is booked twice at once.
func drawWeek(r *gen.Random, difficulty int) week {
	w := week{User: "Ann", People: []string{"Ann", "Ben", "Cleo", "Dev", "Eva"}}
	rooms, perDay := []string{"Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine"}, 4+difficulty
	if difficulty == 1 {
		rooms, perDay = rooms[:3], 2
	}
	for i, seats := range distinct(r, 5, 19, 2)[:len(rooms)] {
		w.Rooms = append(w.Rooms, room{rooms[i], seats, r.Between(1, 2), r.Below(2) == 0})
	}
	add := func(e event) { e.ID = fmt.Sprint("E", len(w.Events)+1); w.Events = append(w.Events, e) }
	starts := distinct(r, 9, 16, 1)
	for i, title := range []string{"Budget", "Hiring", "Roadmap"} {
		start := clock(starts[i] * hour)
		guests := []string{"Ben", gen.OneOf(r, []string{"Cleo", "Dev"})}
		add(event{Title: title, slot: slot{"Mon", start, start + hour}, Organiser: "Ann", Guests: guests})
	}
	titles := []string{"Sync", "Review", "Demo", "Planning", "Training", "Retro", "Design", "Sales", "Support"}
	for _, day := range []string{"Tue", "Wed", "Thu"} {
		starts := distinct(r, int(dayStart), int(dayEnd-hour), int(halfHour))[:perDay]
		slices.Sort(starts)
		for _, start := range starts {
			e := event{Title: gen.OneOf(r, titles)}
			e.slot = slot{day, clock(start), clock(start) + clock(r.Between(1, 2))*halfHour}
			people := slices.DeleteFunc(gen.Shuffled(r, w.People), func(p string) bool { return !w.free(e.slot, p) })
			if i := slices.Index(people, "Ann"); i >= 0 && r.Below(2) == 0 {
				people[0], people[i] = people[i], people[0]
			}
			if name := gen.OneOf(r, rooms); w.vacant(e.slot, name) {
				e.Room = name
			}
			e.Organiser, e.Guests = people[0], people[1:min(r.Between(2, 3), len(people))]
			add(e)
		}
	}
	return w
}

func (s slot) overlaps(o slot) bool { return s.Day == o.Day && s.Start < o.End && o.Start < s.End }

func (e event) has(person string) bool {
	return e.Organiser == person || slices.Contains(e.Guests, person)
}

func (w week) free(s slot, people ...string) bool {
	return !slices.ContainsFunc(w.Events, func(e event) bool {
		return s.overlaps(e.slot) && slices.ContainsFunc(people, e.has)
	})
}

func (w week) vacant(s slot, room string) bool {
	return !slices.ContainsFunc(w.Events, func(e event) bool { return e.Room == room && s.overlaps(e.slot) })
}

// openings returns the slots of a day, in order, in which the people are free.
func (w week) openings(day string, minutes int, people []string) (slots []slot) {
	for start := dayStart; start+clock(minutes) <= dayEnd; start += halfHour {
		if s := (slot{day, start, start + clock(minutes)}); w.free(s, people...) {
			slots = append(slots, s)
		}
	}
	return slots
}

// call returns a call that has the slot's day and times.
func (s slot) call(name string) call {
	return call{name, gen.Object{"day": s.Day, "start": s.Start, "end": s.End}}
}

func (e event) call(name string) call { return call{name, gen.Object{"event": e.ID}} }

const slotRule = "Meetings start on the hour or half hour, lie within 09:00-17:00, " +
	"and never overlap another meeting of " +
	"anyone in them. Back to back is fine."

func weekdays() []dialog.Value { return dialog.Choices("Tuesday=Tue", "Wednesday=Wed", "Thursday=Thu") }

func reminder() dialog.Fact {
	return dialog.Optional("reminder_minutes", "the reminder", dialog.Numbers(10, 15, 5),
		"set a reminder {{.reminder_minutes}} minutes before",
		"it should have a {{.reminder_minutes}} minute reminder")
}

func video() dialog.Fact {
	return wish("video", "video", "turn video on for it", "it needs the video option")
}

func freeSlot() errand[week] {
	return errand[week]{
		name: "slot", tools: "list_events create_event", rules: []string{slotRule},
		goal: []string{
			`I need a new meeting with the title "Kickoff", at the earliest time that works for everyone in it`,
			`looking for the first free slot for a meeting of mine. its title is "Kickoff"`,
		},
		facts: []dialog.Fact{
			dialog.Needed("day", "the day", weekdays(), "it's for {{.day}}", "has to be on {{.day}}"),
			dialog.Needed("minutes", "the length", dialog.Numbers(30, 90, 30), "it takes {{.minutes}} minutes",
				"length is {{.minutes}} minutes"),
			dialog.Needed("guest", "the main guest", dialog.Choices("Ben", "Cleo", "Dev"), "the main guest is {{.guest}}",
				"I'm mainly meeting {{.guest}}"),
			wish("eva", "Eva joining", "Eva has to be there too", "invite Eva as well").AgainstTheGuess(),
			dialog.Optional("from", "the earliest start", hours(11, 12), "it can't start before {{.from}}",
				"{{.from}} at the earliest").
				After("day", "but not before {{.from}}"),
			wish("lunch", "lunch", "it mustn't overlap lunch, 12:00 to 13:00", "keep it clear of the lunch hour, 12:00-13:00"),
			reminder(), video(),
		},
		full: `Please set up a {{.minutes}}-minute meeting titled "Kickoff" for me with {{.guest}}{{if .eva}} ` +
			`and Eva{{end}} on {{.day}}, ` +
			"at the earliest time when we are all free.{{with .from}} It should start no earlier than {{.}}.{{end}}" +
			"{{if .lunch}} No part of it may fall between 12:00 and 13:00.{{end}}" +
			"{{with .reminder_minutes}} Give it a reminder of {{.}} minutes.{{end}}{{if .video}} It should have video.{{end}}",
		calls: func(w week, v dialog.Values) []call {
			people := []string{"Ann", v.Code("guest")}
			if v.Has("eva") {
				people = append(people, "Eva")
			}
			for _, s := range w.openings(v.Code("day"), v.N("minutes"), people) {
				if int(s.Start) >= v.N("from") && (!v.Has("lunch") || !s.overlaps(slot{s.Day, 12 * hour, 13 * hour})) {
					create := s.call("create_event").set("title", "Kickoff").set("guests", people[1:])
					return []call{create.with(v, "reminder_minutes", "video")}
				}
			}
			return nil
		},
	}
}

func reschedule() errand[week] {
	return errand[week]{
		name: "move", tools: "list_events move_event",
		rules: []string{slotRule, "A meeting that moves to another day keeps its start time if it can. If not, it gets the " +
			"nearest start that works, and the earlier of two that are as near. Move it; do not create it anew."},
		goal: []string{"one of my Monday meetings has to move to another day", "I need to reschedule something from Monday"},
		facts: []dialog.Fact{
			dialog.Needed("title", "which meeting it is", dialog.Choices("Budget", "Hiring", "Roadmap"), "it's the {{.title}} meeting",
				"the one to move is {{.title}}"),
			dialog.Needed("day", "the new day", weekdays(), "the new day is {{.day}}", "it should go to {{.day}}").
				After("title", "that one goes to {{.day}}"),
			wish("eva", "Eva joining", "Eva needs to be in it now, so add her", "invite Eva to it as well").AgainstTheGuess(),
			wish("ben", "dropping Ben", "Ben's no longer needed, take him off it", "remove Ben from its guests"),
			dialog.Optional("minutes", "the new length", dialog.Choices("30", "90"), "it should now last {{.minutes}} minutes",
				"change its length to {{.minutes}} minutes"),
			dialog.Optional("by", "when it must end", hours(13, 15), "it has to be over by {{.by}}",
				"it can't end later than {{.by}}"),
			reminder(),
		},
		full: "Please move Monday's {{.title}} meeting to {{.day}}.{{with .minutes}} From now on it takes {{.}} " +
			"minutes.{{end}}" +
			"{{with .by}} It must finish at {{.}} or earlier.{{end}}{{if .eva}} Eva should be added as a guest.{{end}}" +
			"{{if .ben}} Ben should be removed from it.{{end}}{{with .reminder_minutes}} Give it a reminder of {{.}} " +
			"minutes.{{end}}",
		calls: func(w week, v dialog.Values) []call {
			e := first(w.Events, func(e event) bool { return e.Title == v.Code("title") })
			people := append([]string{"Ann"}, e.Guests...)
			var calls []call
			if v.Has("ben") {
				people = slices.DeleteFunc(people, func(p string) bool { return p == "Ben" })
				calls = append(calls, e.call("remove_guest").set("person", "Ben"))
			}
			if v.Has("eva") {
				people, calls = append(people, "Eva"), append(calls, e.call("add_guest").set("person", "Eva"))
			}
			if v.Has("reminder_minutes") {
				calls = append(calls, e.call("set_options").with(v, "reminder_minutes"))
			}
			s, ok := least(w.openings(v.Code("day"), cmp.Or(v.N("minutes"), hour), people),
				func(s slot) bool { return atMost(s.End, v, "by") },
				func(s slot) int { return int(max(e.Start-s.Start, s.Start-e.Start+1)) }) // the earlier wins a tie
			if !ok {
				return nil
			}
			return append([]call{s.call("move_event").set("event", e.ID)}, calls...)
		},
	}
}

func timeOff() errand[week] {
	return errand[week]{
		name: "off", tools: "list_events cancel_event remove_guest",
		rules: []string{"To free Ann of a meeting that she organises, cancel it. To free her of any other, " +
			"only take her off its guests."},
		goal: []string{"I'm taking part of a day off and need to be freed of my meetings then",
			"I need some of a day cleared of my meetings"},
		facts: []dialog.Fact{
			dialog.Needed("day", "the day", weekdays(), "the day is {{.day}}", "it's on {{.day}}"),
			dialog.Needed("from", "when the time off begins", hours(9, 10, 11), "clear the meetings that start at {{.from}} or later",
				"I'm off for whatever starts from {{.from}} on").WithSmall(hours(10, 12, 14)),
			dialog.Optional("back", "when I'm back", hours(15, 16), "I'm back at {{.back}}, so meetings that start then or later stay",
				"leave anything that starts at {{.back}} or after, I'll be back by then"),
			dialog.Optional("with", "whose meetings I keep", dialog.Choices("Ben", "Cleo", "Dev"),
				"leave any meeting that {{.with}} is in as it is",
				"I'll still dial in to anything with {{.with}}, don't touch those"),
			wish("short", "the short meetings", "meetings of just half an hour can stay as they are",
				"don't touch the half-hour ones"),
			wish("friday", "moving things to Friday", "any that you would cancel, move to Friday at the same times instead",
				"rather than cancelling one that I organise, shift it to Friday, same time").AgainstTheGuess(),
		},
		full: "Please free me of my meetings on {{.day}} that start at {{.from}} or later{{with .back}}, " +
			"but before {{.}}{{end}}." +
			"{{with .with}} Any that {{.}} takes part in should be left untouched.{{end}}" +
			"{{if .short}} Those that last only 30 minutes should be left untouched.{{end}}" +
			"{{if .friday}} Where you would cancel a meeting, move it to the same time on Friday instead.{{end}}",
		calls: func(w week, v dialog.Values) (calls []call) {
			for _, e := range w.Events {
				switch {
				case e.Day != v.Code("day") || !e.has("Ann") || int(e.Start) < v.N("from") || !atMost(e.Start+1, v, "back"):
				case e.has(v.Code("with")) || v.Has("short") && e.End-e.Start == halfHour:
				case e.Organiser != "Ann":
					calls = append(calls, e.call("remove_guest").set("person", "Ann"))
				case v.Has("friday"):
					calls = append(calls, slot{"Fri", e.Start, e.End}.call("move_event").set("event", e.ID))
				default:
					calls = append(calls, e.call("cancel_event"))
				}
			}
			return calls
		},
	}
}

func bookRoom() errand[week] {
	return errand[week]{
		name: "room", tools: "list_rooms create_event",
		rules: []string{"Book the free room with the fewest seats that meets her needs. " +
			"A meeting lasts an hour unless she says otherwise."},
		goal: []string{
			`I need a room for some visitors. make it a meeting with the title "Visit", no guests to invite`,
			`got outside people coming, so I'll need a meeting titled "Visit" with a room. no invitations`,
		},
		facts: []dialog.Fact{
			dialog.Needed("seats", "how many we are", dialog.Numbers(4, 12, 4), "we'll be {{.seats}} people in all",
				"seats needed: {{.seats}}"),
			dialog.Needed("day", "the day", weekdays(), "it's on {{.day}}", "the day is {{.day}}"),
			dialog.Needed("start", "the start time", hours(10, 13, 14), "it starts at {{.start}}", "start time {{.start}}").
				After("day", "at {{.start}}"),
			wish("screen", "the screen", "the room must have a screen", "we need a screen in there").AgainstTheGuess(),
			dialog.Optional("floor", "the floor", dialog.Choices("floor 1=1", "floor 2=2"), "it has to be on {{.floor}}",
				"only rooms on {{.floor}}"),
			dialog.Optional("minutes", "the length", dialog.Choices("30", "90"), "it runs {{.minutes}} minutes",
				"we need it for {{.minutes}} minutes"),
			reminder(),
		},
		full: `Please create a meeting titled "Visit", with no guests, on {{.day}} at {{.start}}{{with .minutes}}, ` +
			`for {{.}} minutes{{end}}. ` +
			"It needs a room for {{.seats}} people{{with .floor}} on {{.}}{{end}}{{if .screen}}, with a screen{{end}}." +
			"{{with .reminder_minutes}} Give it a reminder of {{.}} minutes.{{end}}",
		calls: func(w week, v dialog.Values) []call {
			s := slot{v.Code("day"), clock(v.N("start")), clock(v.N("start") + cmp.Or(v.N("minutes"), hour))}
			r, ok := least(w.Rooms, func(r room) bool {
				return r.Seats >= v.N("seats") && (r.Screen || !v.Has("screen")) && r.Floor == cmp.Or(v.N("floor"), r.Floor) &&
					w.vacant(s, r.Name)
			}, func(r room) int { return r.Seats })
			if !ok || !w.free(s, "Ann") {
				return nil
			}
			return []call{s.call("create_event").set("title", "Visit").set("room", r.Name).with(v, "reminder_minutes")}
		},
	}
}

func standIn() errand[week] {
	return errand[week]{
		name: "stand-in", tools: "list_events add_guest",
		rules: []string{"Never invite a person to a meeting that overlaps one of theirs. Leave that meeting as it is."},
		goal: []string{
			"a colleague is away next week. I'll want a stand-in invited to the meetings I organise where they're a guest",
			"someone's off next week, so the meetings that I organise and that they're a guest of need a stand-in invited",
		},
		facts: []dialog.Fact{
			dialog.Needed("away", "who is away", dialog.Choices("Ben", "Cleo"), "it's {{.away}} who's away",
				"{{.away}} is the one who's off").
				WithSmall(dialog.Choices("Cleo", "Dev")),
			dialog.Needed("person", "who stands in", dialog.Choices("Dev", "Eva"), "the stand-in is {{.person}}",
				"{{.person}} will cover").
				WithSmall(dialog.Choices("Eva")),
			dialog.Optional("day", "the day to skip", dialog.Choices("Monday=Mon", "Tuesday=Tue", "Wednesday=Wed"),
				"leave {{.day}}'s meetings as they are", "no stand-in needed on {{.day}}"),
			dialog.Optional("before", "the time of day", hours(13, 15), "only meetings that start before {{.before}}",
				"skip whatever starts at {{.before}} or later").AgainstTheGuess(),
			wish("remove", "removing the absent colleague",
				"wherever the stand-in gets invited, take the absent one off the guests",
				"remove the one who's away from those meetings that get the stand-in"),
			wish("video", "video", "turn on video for each meeting that gets the stand-in",
				"wherever you add the stand-in, switch video on"),
		},
		full: "{{.away}} is away next week. Please invite {{.person}} " +
			"to the meetings that I organise and that have {{.away}} as a guest" +
			"{{with .before}}, if they start before {{.}}{{end}}.{{with .day}} Those on {{.}} need no change.{{end}}" +
			"{{if .remove}} Remove {{.away}} from each meeting to which you add {{.person}}.{{end}}" +
			"{{if .video}} Each meeting to which you add {{.person}} should have video.{{end}}",
		calls: func(w week, v dialog.Values) (calls []call) {
			for _, e := range w.Events {
				if e.Organiser != "Ann" || !e.has(v.Code("away")) || e.Day == v.Code("day") || !atMost(e.Start+1, v, "before") {
					continue
				}
				if e.has(v.Code("person")) && (v.Has("remove") || v.Has("video")) {
					return nil // it is unclear whether this meeting gets the stand-in
				}
				if !w.free(e.slot, v.Code("person")) {
					continue
				}
				calls = append(calls, e.call("add_guest").with(v, "person"))
				if v.Has("remove") {
					calls = append(calls, e.call("remove_guest").set("person", v.Code("away")))
				}
				if v.Has("video") {
					calls = append(calls, e.call("set_options").with(v, "video"))
				}
			}
			return calls
		},
	}
}
