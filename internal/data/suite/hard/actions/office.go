package actions

import (
	"cmp"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// meeting has one span of time, and bookings that are placed around it.
func meeting() scenario {
	entry := []string{
		"date date: The day.", "start time: When it starts.", "minutes integer: How long it lasts.",
		"title string=Meeting: Its title.",
		"guests integer=0: People who attend, not counting the user.",
		"reminder_minutes integer=0: How long before its start the user is reminded; 0 for no reminder.",
		"private boolean=false: Whether others cannot see it.",
	}
	const local = " Times are in the user's own time zone."
	return scenario{
		name: "meeting",
		functions: []function{
			define("calendar.add_meeting", "Put a meeting in the calendar. Not for video calls."+local, entry...),
			define("calendar.add_video_call", "Put a video call in the calendar."+local, entry...),
			define("calendar.block_time", "Keep time free for the user to work alone."+local, "date date: The day.",
				"start time: When it starts.", "end time: When it ends.", "purpose preparation|notes|travel: What it is for."),
			define("room.reserve", "Reserve a room."+local, "room Aspen|Birch|Cedar|Maple: The room.", "date date: The day.",
				"start time: When the reservation starts.", "end time: When it ends."),
			define("coffee.order", "Have coffee brought."+local, "date date: The day.", "time time: When it arrives.",
				"cups integer: How many cups in all."),
			define("calendar.delete", "Delete an entry from the calendar.", "id string: The id of the entry."),
		},
		goal: []string{"add a meeting to my calendar", "I need to set up a meeting", "can you schedule a meeting for me"},
		remarks: []string{
			"I had 11 meetings last week, send help", "the slides are nowhere near done",
			"our printer has been broken for 13 days", "hope nobody asks about the old logo",
			"I used to keep a paper diary, can you imagine", "my inbox is at 412 unread",
		},
		facts: []dialog.Fact{
			dialog.Needed("date", "the date", dates(), "it's on {}", "the date is {}").WithSmall(verbatim(dates())),
			dialog.Needed("start", "the start time", times(11*60, 15*60, 15), "the meeting starts at {}", "start time is {}").
				WithSmall(verbatim(times(10*60, 16*60, 60))).After("date", "starting at {} that day"),
			dialog.Needed("length", "the length of the agenda", dialog.Numbers(40, 120, 10),
				"the agenda takes {} minutes", "it's {} minutes for the agenda").WithSmall(dialog.Numbers(10, 60, 10)),
			dialog.Optional("title", "the title", choices("Budget Review|Launch Plan|Team Sync|Hiring Update"),
				`call the meeting "{}"`, `the title is "{}"`),
			dialog.Optional("guests", "the number of attendees", dialog.Numbers(3, 12, 1),
				"{} people attend, counting me", "we'll be {} people, me included"),
			dialog.Optional("coffee", "the coffee", choices("one cup=1|two cups=2|three cups=3"),
				"one coffee order, arriving as the meeting begins: {} per person, me included",
				"coffee for everyone including me, {} each, all delivered when the meeting first starts").
				Needing("guests").
				After("guests", "coffee for all of us, {} each, in one order for when the meeting begins"),
			dialog.Optional("questions", "the time for questions", dialog.Numbers(10, 30, 10),
				"questions take {} minutes on top of the agenda, as part of the meeting itself",
				"the meeting runs {} minutes longer than the agenda, for questions").
				After("length", "the meeting itself runs {} minutes longer than that, for questions"),
			dialog.Optional("reminder", "the reminder", choices("half an hour=30|an hour and a half=90|two hours=120|one day=1440"),
				"set the meeting's reminder to {} before", "reminder {} ahead of the meeting"),
			flag("private", "keeping it private", "keep the meeting private",
				"others shouldn't see the meeting in my calendar"),
			dialog.Optional("room", "wanting a room", choices("Aspen|Birch|Cedar|Maple"),
				"reserve the {} room, one reservation until the meeting is completely over",
				"I need the {} room for it, a single booking through to the meeting's very end"),
			dialog.Optional("setup", "the time for setting up", dialog.Numbers(5, 25, 10),
				"the room booking should begin {} minutes before the meeting, for setting up",
				"I need the room from {} minutes before the meeting begins, to set up").
				Needing("room").After("room", "have that begin {} minutes before the meeting, for setting up"),
			dialog.Optional("preparation", "the preparation block", dialog.Numbers(15, 60, 15),
				"block {} minutes of preparation for me, ending right as the meeting begins",
				"I want a preparation block of {} minutes that runs right up to when the meeting first starts"),
			dialog.Optional("notes", "the block for notes", dialog.Numbers(15, 45, 10),
				"block {} minutes for notes, starting the moment the meeting is completely over",
				"right after the meeting's very end I need a block of {} minutes for notes"),
			dialog.Optional("zone", "the time zone", choices("one hour ahead of=1|two hours ahead of=2|three hours behind=-3"),
				"the start time I give is on the client's clock, which is {} mine",
				"careful, my start time is in the client's time zone, and theirs is {} mine").AgainstTheGuess(),
			flag("video", "the video call", "it's going to be a video call, everything else stays",
				"make the meeting a video call, that changes nothing else").AgainstTheGuess(),
			dialog.Optional("pause", "the break", dialog.Numbers(15, 45, 15),
				"split the meeting's total time into two calendar entries, identical but for their start, with a "+
					"break of {} minutes between them that doesn't count as meeting time",
				"halfway through the total meeting time there's a break of {} minutes, which pushes the end back. "+
					"enter each half separately, identical except for the start").AgainstTheGuess(),
		},
		full: `Please put a {{if .private}}private {{end}}{{if .video}}video call{{else}}meeting{{end}}
			{{- with .title}} titled "{{.}}"{{end}} in my calendar for {{.date}}, starting at {{.start}}
			{{- with .zone}} in the client's time zone, which is {{.}} mine{{end}}. Its agenda takes {{.length}} minutes
			{{- with .questions}}, and it runs a further {{.}} minutes for questions{{end}}.
			{{- with .guests}} Including me, {{.}} people will attend.{{end}}
			{{- with .reminder}} Its reminder should be set to {{.}} beforehand.{{end}}
			{{- with .pause}} Enter it as two halves that differ only in their start, separated by a break of {{.}}
			minutes that does not count towards its length.{{end}}
			{{- with .room}} Make one reservation of the {{.}} room, from {{with $.setup}}{{.}} minutes before {{end}}the
			start until the very end.{{end}}
			{{- with .coffee}} Place one order of coffee, {{.}} for each person including me, to arrive as we begin.{{end}}
			{{- with .preparation}} Block the {{.}} minutes just before the meeting begins for my preparation.{{end}}
			{{- with .notes}} Once the meeting is completely over, block the next {{.}} minutes for notes.{{end}}`,
		calls: meetingCalls,
	}
}

func meetingCalls(v dialog.Values) []call {
	start, length := v.N("start")-60*v.N("zone"), v.N("length")+v.N("questions")
	end := start + length + v.N("pause")
	add, today := either(v.Has("video"), "calendar.add_video_call", "calendar.add_meeting"), v.Code("date")
	entry := args{
		"date": today, "start": clock(start), "minutes": either(v.Has("pause"), length/2, length),
		"title": v.Code("title"), "guests": cmp.Or(v.N("guests"), 1) - 1,
		"reminder_minutes": v.N("reminder"), "private": v.Has("private"),
	}
	span := func(from, to int) args { return args{"date": today, "start": clock(from), "end": clock(to)} }
	return append([]call{{add, entry}}, asked(v, []extra{
		{"pause", add, entry.with(args{"start": clock(end - length/2)})},
		{"room", "room.reserve", span(start-v.N("setup"), end).with(args{"room": v.Code("room")})},
		{"preparation", "calendar.block_time", span(start-v.N("preparation"), start).with(args{"purpose": "preparation"})},
		{"notes", "calendar.block_time", span(end, end+v.N("notes")).with(args{"purpose": "notes"})},
		{"coffee", "coffee.order", args{"date": today, "time": clock(start), "cups": v.N("guests") * v.N("coffee")}},
	})...)
}

// lunch has a head count that is shared out among dishes, and supplies that are rounded up.
func lunch() scenario {
	meals := []string{
		"dish curry|noodles|lasagna|risotto|chili|falafel|salad: The dish.",
		"portions integer: How many portions.", "time time: When they are wanted.",
		"size small|regular|large=regular: The size of a portion.",
		"no_onions boolean=false: Whether onions are left out.",
		"budget general|sales|research|training=general: The budget that pays.",
	}
	const (
		once   = " Use exactly one call for each dish and time."
		anyway = " They come with the first meals, whether those are delivered or collected."
	)
	return scenario{
		name: "lunch",
		functions: []function{
			define("meals.deliver", "Have meals delivered today."+once, meals...),
			define("meals.collect", "Order meals that the user collects today."+once, meals...),
			define("juice.add", "Add bottles of juice to the order."+anyway, "bottles integer: How many one-litre bottles."),
			define("cakes.add", "Add whole cakes to the order."+anyway, "cakes integer: How many cakes.",
				"flavor plain|lemon|carrot|chocolate=plain: Their flavor."),
			define("cutlery.add", "Add sets of cutlery to the order."+anyway, "sets integer: How many sets."),
			define("restaurant.rate", "Rate the restaurant.", "stars integer: From 1 to 5."),
		},
		goal: []string{
			"get lunch delivered for my team today, one portion each",
			"I need today's team lunch delivered, a portion a head",
		},
		remarks: []string{
			"I skipped breakfast so this is all I can think about", "the office microwave is 15 years old",
			"last year somebody dropped a whole tray, legendary", "it's been raining here since Monday",
			"we finally closed ticket 408 this morning", "my own cooking is a disaster, by the way",
		},
		facts: []dialog.Fact{
			dialog.Needed("dish", "which dish is the main one", choices("curry|noodles|lasagna|risotto|chili"),
				"the main dish is {}", "let's go with {} as the main dish"),
			dialog.Needed("team", "the size of the team", dialog.Numbers(26, 48, 1),
				"the team is {} people, me included", "we're a team of {}, counting me").WithSmall(dialog.Numbers(3, 9, 1)),
			dialog.Needed("time", "the time of lunch", times(12*60, 14*60, 15), "lunch is at {}", "we eat at {}").
				WithSmall(verbatim(times(11*60, 14*60, 30))),
			dialog.Optional("away", "the people who are away", dialog.Numbers(2, 6, 1),
				"{} of the team are away today and get nothing", "{} team members are off sick, so they're not eating").
				After("team", "{} of those are away today and get nothing"),
			dialog.Optional("visitors", "the visitors", dialog.Numbers(2, 9, 1),
				"{} visitors from outside the team eat with us, a portion each",
				"we have {} visitors eating with us, a portion each, not counted in the team"),
			dialog.Optional("salad", "the salads", dialog.Numbers(2, 5, 1),
				"{} of the people eating get salad as their only dish", "for {} of those eating it's just salad, no other dish"),
			dialog.Optional("spare", "the spare portions", dialog.Numbers(2, 7, 1),
				"I want {} spare portions of the main dish, for nobody in particular",
				"spares: {} portions of the main dish, beyond what people need").
				After("dish", "I want {} spare portions of that, for nobody in particular"),
			dialog.Optional("size", "the portion size", choices("small|large"),
				"all portions of the main dish should be {}, only that dish",
				"{} size for all of the main dish and nothing else"),
			flag("onions", "onions", "no onions in any of the meals", "leave the onions out of every dish"),
			dialog.Optional("budget", "the budget", choices("sales|research|training"),
				"all meals go on the {} budget", "charge every dish to the {} budget"),
			dialog.Optional("early", "having the meals early", dialog.Numbers(10, 40, 10),
				"order the meals for {} minutes before we eat", "I want the meals {} minutes ahead of lunch time").
				After("time", "order the meals for {} minutes before that"),
			dialog.Optional("juice", "the juice", dialog.Numbers(150, 450, 100),
				"juice: {} ml for each person eating, rounded up to whole bottles overall",
				"get the fewest bottles of juice that give each person eating {} ml"),
			dialog.Optional("cake", "wanting cake", dialog.Numbers(6, 12, 2),
				"just enough whole cakes for everyone eating to get a slice, at {} slices a cake",
				"a slice of cake for each person eating. one cake makes {} slices, round up"),
			dialog.Optional("flavor", "the flavor", choices("lemon|carrot|chocolate"), "the cakes should be {}", "cake flavor: {}").
				Needing("cake").After("cake", "make those {} flavor"),
			flag("cutlery", "cutlery", "one set of cutlery for each person eating",
				"everyone who's eating needs a cutlery set"),
			dialog.Optional("falafel", "the falafel", dialog.Numbers(2, 7, 1),
				"{} of the people eating get falafel as their only dish",
				"turns out {} of those eating want only falafel, no other dish").AgainstTheGuess(),
			dialog.Optional("late", "the portions that come later", dialog.Numbers(2, 6, 1),
				"{} of the main dish portions should be for exactly one hour after the other meals",
				"hold back {} of the main dish portions until one hour after the rest of the meals").AgainstTheGuess(),
			flag("collect", "collecting the meals", "no delivery after all, I'll collect all of it myself, same timing",
				"I'll fetch every meal myself instead of delivery, timing unchanged").AgainstTheGuess(),
		},
		full: `Please order today's lunch for my team of {{.team}}, including me, at one portion a person,
			{{if .collect}}for me to collect{{else}}to be delivered{{end}}.
			{{- with .away}} Of the team, {{.}} are away and need nothing.{{end}}
			{{- with .visitors}} We are joined by {{.}} visitors, who get a portion each.{{end}}
			We eat at {{.time}}{{with .early}}, and I want the meals {{.}} minutes before that{{end}}. Our main dish is
			{{.dish}}{{with .size}}, and that dish alone should come in {{.}} portions{{end}}.
			{{- with .falafel}} Of those eating, {{.}} get only falafel instead.{{end}}
			{{- with .salad}} Salad replaces the main dish for {{.}} {{if $.falafel}}others{{else}}of those
			eating{{end}}.{{end}}
			{{- with .spare}} Add {{.}} spare portions of the main dish.{{end}}
			{{- with .late}} Of the main dish, {{.}} portions should be held back until one hour after the other meals.{{end}}
			{{- if .onions}} No meal may contain onions.{{end}}
			{{- with .budget}} The {{.}} budget pays for all meals.{{end}}
			{{- with .juice}} Order the fewest bottles of juice that give each person eating {{.}} ml.{{end}}
			{{- with .cake}} Order just enough whole {{with $.flavor}}{{.}} {{end}}cakes, at {{.}} slices each, for everyone
			eating to have a slice.{{end}}
			{{- if .cutlery}} Each person eating also needs a set of cutlery.{{end}}`,
		calls: lunchCalls,
	}
}

func lunchCalls(v dialog.Values) []call {
	eating, at := v.N("team")-v.N("away")+v.N("visitors"), v.N("time")-v.N("early")
	order := either(v.Has("collect"), "meals.collect", "meals.deliver")
	meal := args{"time": clock(at), "no_onions": v.Has("onions"), "budget": v.Code("budget")}
	main := meal.with(args{
		"dish": v.Code("dish"), "size": v.Code("size"),
		"portions": eating - v.N("falafel") - v.N("salad") + v.N("spare") - v.N("late"),
	})
	return append([]call{{order, main}}, asked(v, []extra{
		{"late", order, main.with(args{"portions": v.N("late"), "time": clock(at + 60)})},
		{"falafel", order, meal.with(args{"dish": "falafel", "portions": v.N("falafel")})},
		{"salad", order, meal.with(args{"dish": "salad", "portions": v.N("salad")})},
		{"juice", "juice.add", args{"bottles": divideUp(eating*v.N("juice"), 1000)}},
		{"cake", "cakes.add", args{"cakes": divideUp(eating, max(v.N("cake"), 1)), "flavor": v.Code("flavor")}},
		{"cutlery", "cutlery.add", args{"sets": eating}},
	})...)
}
