package actions

import (
	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// lights has rooms that take their settings from one room, and devices that follow the rooms.
func lights() scenario {
	const room = "room string: The room, in one word."
	setting := []string{
		room, "brightness integer: In percent.", "color white|amber|red|blue|green: The color.",
		"fixtures all|ceiling|lamps=all: Which of the room's lights. No two calls may cover the same light.",
		"fade_seconds integer=0: How long the change takes.",
	}
	return scenario{
		name: "lights",
		functions: []function{
			define("lights.set", "Set the lights of one room now.", setting...),
			define("lights.schedule", "Set the lights of one room later today.",
				append([]string{"time time: When the change begins."}, setting...)...),
			define("lights.turn_off", "Turn off the lights of one room now. This is the only way to turn them off.", room),
			define("blinds.set", "Move the blinds of one room now.", room, "percent_open integer: From 0, shut, to 100."),
			define("thermostat.set", "Set the temperature of the house now.", "celsius integer: The temperature."),
			define("music.play", "Play music in one room now.", room, "genre jazz|folk|soul|classical: The genre.",
				"volume integer=50: In percent of the maximum."),
			define("door.lock", "Lock a door now.", "door front|back|side: The door."),
			define("oven.preheat", "Preheat the oven.", "celsius integer: The temperature."),
		},
		goal: []string{"set the lights for me", "can you sort out the lights at home", "I want to change the lights"},
		remarks: []string{
			"this house was built in 1962", "my grandmother did all this with a wall switch",
			"I'm on chapter 19 of a very long novel", "the neighbours just got a puppy",
			"I finally hung that picture yesterday", "it took me 3 tries to remember my tablet's PIN",
		},
		facts: []dialog.Fact{
			dialog.Needed("room", "which room is the main one", choices("kitchen|lounge|study|bedroom"),
				"the main room is the {}", "I mean the {}, that's the main room"),
			dialog.Needed("brightness", "the figure for the main brightness", dialog.Numbers(40, 100, 10),
				"main brightness is {}%", "make the main brightness {}%").After("room", "main brightness in there is {}%"),
			dialog.Needed("color", "the color", choices("white|amber|red|blue|green"), "the color is {}", "I want {} light"),
			dialog.Optional("twin", "the room that copies the main brightness", choices("hallway|porch|landing"),
				"all lights in the {} get the main brightness and the same color",
				"the {} copies the main brightness and the color, on all its lights").
				After("brightness", "all lights in the {} copy that brightness, and the color"),
			dialog.Optional("dim", "the room at half brightness", choices("bathroom|nursery|attic"),
				"all lights in the {} get half the main brightness, same color",
				"for the whole {} use the same color at half of the main brightness"),
			dialog.Optional("off", "turning lights off", choices("garage|cellar|shed"),
				"turn the {} lights off right now", "lights off in the {}, immediately"),
			dialog.Optional("fade",
				"the fading", choices("half a minute=30|a minute and a half=90|two minutes=120|five minutes=300"),
				"every light that gets a brightness should fade to it over {}", "use a fade of {} wherever you set a brightness"),
			dialog.Optional("blinds", "how far to close the blinds", choices("10|20|30|40|60|70|80"),
				"blinds in the main room should be {}% closed", "have the main room's blinds {}% shut"),
			flag("everywhere", "the blinds in other rooms",
				"any other room where you set a brightness gets the same blinds position as the main room",
				"copy the main room's blinds position to each room that's given a brightness").
				Needing("blinds").After("blinds", "same for those in any other room where you set a brightness"),
			dialog.Optional("heat", "the thermostat", choices("59|68|77"),
				"thermostat to {} Fahrenheit", "I want the house at {} degrees Fahrenheit"),
			dialog.Optional("music", "wanting music", choices("jazz|folk|soul|classical"),
				"play {} in the main room", "put some {} music on, main room only"),
			dialog.Optional("volume", "the volume", choices("a tenth=10|a fifth=20|a quarter=25|three quarters=75"),
				"music at {} of the maximum volume", "the music's volume should be {} of the max").
				Needing("music").After("music", "play it at {} of the maximum volume"),
			dialog.Optional("lock", "locking a door", choices("front|back|side"), "lock the {} door",
				"the door to lock is the {} one"),
			dialog.Optional("later", "scheduling the lights", times(18*60, 22*60, 45),
				"don't set any brightness or color now, schedule all of that for {}. anything else happens right away",
				"all brightness and color changes should wait and begin at {} today, nothing else waits").AgainstTheGuess(),
			dialog.Optional("lamps", "the lamps", dialog.Numbers(5, 35, 10),
				"in the main room only the ceiling lights take the main brightness. its lamps go to {}% of full, same color",
				"exception for the main room alone: lamps at {}% of full, ceiling at the main brightness, same color").
				AgainstTheGuess(),
		},
		full: `Please set the {{if .lamps}}ceiling {{end}}lights in the {{.room}} to {{.color}},
			at {{.brightness}}% brightness
			{{- with .lamps}}, and the lamps in that room to the same color at {{.}}%{{end}}.
			{{- with .twin}} All lights in the {{.}} should take that color too, at the main brightness of
			{{$.brightness}}%.{{end}}
			{{- with .dim}} All lights in the {{.}} should have the same color, at half of the main {{$.brightness}}%.{{end}}
			{{- with .fade}} Wherever a brightness is set, fade to it over {{.}}.{{end}}
			{{- with .later}} Schedule these light settings to begin at {{.}} today; anything else should happen now.{{end}}
			{{- with .off}} Turn off the lights in the {{.}} at once.{{end}}
			{{- with .blinds}} The blinds should be {{.}}% closed in the {{$.room}}
			{{- if $.everywhere}}, and in every other room that is given a brightness{{end}}.{{end}}
			{{- with .music}} Play {{.}} music in the {{$.room}}{{with $.volume}}, at {{.}} of full volume{{end}}.{{end}}
			{{- with .heat}} Set the thermostat for {{.}} degrees Fahrenheit.{{end}}
			{{- with .lock}} Lastly, the {{.}} door should be locked.{{end}}`,
		calls: lightsCalls,
	}
}

func lightsCalls(v dialog.Values) []call {
	room, set := v.Code("room"), either(v.Has("later"), "lights.schedule", "lights.set")
	light := args{
		"room": room, "brightness": v.N("brightness"), "color": v.Code("color"),
		"fade_seconds": v.N("fade"), "time": v.Code("later"),
	}
	blinds := args{"room": room, "percent_open": 100 - v.N("blinds")}
	calls := []call{{set, light.with(args{"fixtures": either(v.Has("lamps"), "ceiling", "all")})}}
	if v.Has("everywhere") {
		for _, other := range present(v.Code("twin"), v.Code("dim")) {
			calls = append(calls, call{"blinds.set", blinds.with(args{"room": other})})
		}
	}
	return append(calls, asked(v, []extra{
		{"lamps", set, light.with(args{"fixtures": "lamps", "brightness": v.N("lamps")})},
		{"twin", set, light.with(args{"room": v.Code("twin")})},
		{"dim", set, light.with(args{"room": v.Code("dim"), "brightness": v.N("brightness") / 2})},
		{"off", "lights.turn_off", args{"room": v.Code("off")}},
		{"blinds", "blinds.set", blinds},
		{"heat", "thermostat.set", args{"celsius": (v.N("heat") - 32) * 5 / 9}},
		{"music", "music.play", args{"room": room, "genre": v.Code("music"), "volume": v.N("volume")}},
		{"lock", "door.lock", args{"door": v.Code("lock")}},
	})...)
}

// watering has runs in a row, so that each start depends on all that comes before it.
func watering() scenario {
	run := []string{
		"zone lawn|orchard|meadow|vegetables|herbs|roses|hedge: What is watered.",
		"start time: When the run starts.", "minutes integer: How long it runs.",
		"days daily|weekdays|weekends|mondays=daily: The days on which it runs.",
		"skip_rain_mm integer=0: The run is skipped after this much rain; 0 for never.",
		"fertilizer_ml integer=0: Fertilizer for the whole of this run.",
	}
	const inRow = " Runs in a sequence follow each other at once, unless the user asks for pauses."
	return scenario{
		name: "sprinklers",
		functions: []function{
			define("sprinkler.schedule", "Schedule one run of the sprinklers."+inRow, run...),
			define("drip.schedule", "Schedule one run of the drip line."+inRow, run...),
			define("pump.schedule", "Run the booster pump on each day of watering. Only if the user asks for it.",
				"start time: When it starts.", "end time: When it stops."),
			define("alert.schedule", "Send the user a message on each day of watering.", "time time: When it is sent."),
			define("mower.start", "Start the robot mower.", "height_mm integer: The height of the cut."),
		},
		goal: []string{"schedule the garden sprinklers for me", "I need the sprinklers set up for the mornings"},
		remarks: []string{
			"we've had this garden for 23 years", "saw a hedgehog out there last night",
			"my old watering can finally rusted through", "the neighbour has 9 garden gnomes, I counted",
			"I really need to repaint the fence", "gardening is the only exercise I get",
		},
		facts: []dialog.Fact{
			dialog.Needed("zone", "which zone is the main one", choices("lawn|orchard|meadow|vegetables"),
				"the main zone is the {}", "water the {}, that's the main zone"),
			// Multiples of 8 stay whole when they are raised by a quarter and halved.
			dialog.Needed("minutes", "the main zone's number of minutes", dialog.Numbers(16, 48, 8),
				"the main zone gets {} minutes", "{} minutes of water for the main zone").
				WithSmall(dialog.Numbers(5, 30, 5)).After("zone", "it gets {} minutes"),
			dialog.Needed("time", "the morning time to set it for", times(6*60, 8*60, 15),
				"set the morning watering for {}", "morning watering is set for {}").WithSmall(verbatim(times(5*60, 9*60, 30))),
			dialog.Optional("herbs", "the herbs", dialog.Numbers(4, 12, 4),
				"the herbs get {} minutes and open the morning sequence, everything else follows them",
				"first in the morning sequence, ahead of the main zone, are the herbs: {} minutes"),
			dialog.Optional("roses", "the roses", dialog.Numbers(8, 20, 4),
				"the roses get {} minutes, next in line after the main zone in the morning",
				"in the morning the run after the main zone is the roses, {} minutes").
				After("minutes", "next in line after that in the morning are the roses, {} minutes"),
			dialog.Optional("hedge", "the hedge", dialog.Numbers(12, 28, 4),
				"the hedge gets {} minutes, always last in the morning sequence",
				"the morning sequence ends with the hedge, {} minutes"),
			dialog.Optional("heat", "the heatwave", choices("25|50|75"),
				"heatwave: water every zone {}% longer than the minutes I give for it",
				"because of the heatwave, each zone's watering time is my figure plus {}%"),
			dialog.Optional("pause", "the pauses", dialog.Numbers(3, 9, 2),
				"pause exactly {} minutes between one morning run and the next",
				"the pause between morning runs is exactly {} minutes"),
			dialog.Optional("days", "which days to water", choices("weekdays|weekends|Mondays=mondays"),
				"all watering is on {} only", "every run should be on {}, no other days"),
			dialog.Optional("rain", "skipping after rain", choices("half a centimetre=5|one centimetre=10|two centimetres=20"),
				"skip every run after {} of rain", "the rain threshold for skipping is {}, for all runs"),
			dialog.Optional("feed", "the fertilizer", dialog.Numbers(2, 7, 1),
				"fertilizer for the main zone only: {} ml per minute that it actually runs",
				"each run of the main zone gets {} ml of fertilizer for every minute it really lasts, other zones none"),
			flag("pump", "wanting the booster pump", "run the booster pump in one stretch over the morning watering only",
				"I want the booster pump on without a stop through the morning watering, mornings only"),
			dialog.Optional("warm", "the warm-up", dialog.Numbers(5, 15, 5),
				"the pump has to start {} minutes before the first run, to warm up",
				"as a warm-up, switch the pump on {} minutes ahead of the first run").
				Needing("pump").After("pump", "but start it {} minutes before the first run, to warm up"),
			flag("alert", "messaging me", "message me the moment the morning watering is all done",
				"I want a message right when the last morning run ends"),
			flag("drip", "the drip line", "the main zone is on the drip line, actually. any other zone has sprinklers",
				"use the drip line for the main zone, and only for that one").AgainstTheGuess(),
			flag("finish", "the finishing time", "the morning time I give is when the last morning run must END, not a start",
				"work backwards: the morning watering has to finish exactly at the time I set it for").AgainstTheGuess(),
			dialog.Optional("evening", "the evening run", times(18*60, 21*60, 30),
				"the main zone gets only half its total time in the morning. the other half is its own run starting at {}",
				"split the main zone's total time in two equal runs, one in its morning slot and one starting at {}").
				AgainstTheGuess(),
		},
		full: `Please schedule my garden's morning watering to {{if .finish}}finish
			exactly{{else}}start{{end}} at {{.time}}.
			{{- with .herbs}} The herbs come first, with {{.}} minutes, and the main zone follows.{{end}}
			The main zone, the {{.zone}}, gets {{.minutes}} minutes.
			{{- with .roses}} Next in the morning come the roses, with {{.}} minutes.{{end}}
			{{- with .hedge}} The hedge is last in the morning, with {{.}} minutes.{{end}}
			{{- if .drip}} The main zone is on the drip line, while any other has sprinklers.
			{{- else}} Use the sprinklers.{{end}}
			{{- with .heat}} Because of a heatwave, water each zone {{.}}% longer than these figures.{{end}}
			{{- with .evening}} Only half of the main zone's total time belongs in the morning; the other half is a separate
			run starting at {{.}}.{{end}}
			{{- with .pause}} Leave exactly {{.}} minutes between one morning run and the next.{{end}}
			{{- with .days}} Water only on {{.}}.{{end}}
			{{- with .rain}} Every run should be skipped after {{.}} of rain.{{end}}
			{{- with .feed}} The main zone alone gets fertilizer, {{.}} ml for each minute that a run of it
			actually lasts.{{end}}
			{{- if .pump}} Run the booster pump in one stretch, from {{with .warm}}{{.}} minutes before {{end}}the
			start of the
			morning watering until its end.{{end}}
			{{- if .alert}} Send me a message at the moment that the morning watering ends.{{end}}`,
		calls: wateringCalls,
	}
}

func wateringCalls(v dialog.Values) (calls []call) {
	minutes := func(fact string) int { return v.N(fact) * (100 + v.N("heat")) / 100 }
	main := minutes("minutes") / either(v.Has("evening"), 2, 1)
	lengths := []int{minutes("herbs"), main, minutes("roses"), minutes("hedge")}
	total := -v.N("pause")
	for _, length := range lengths {
		total += either(length > 0, length+v.N("pause"), 0)
	}
	start := v.N("time") - either(v.Has("finish"), total, 0)
	run := func(zone string, at, length int) {
		isMain := zone == v.Code("zone")
		calls = append(calls, call{either(isMain && v.Has("drip"), "drip.schedule", "sprinkler.schedule"), args{
			"zone": zone, "start": clock(at), "minutes": length, "days": v.Code("days"), "skip_rain_mm": v.N("rain"),
			"fertilizer_ml": either(isMain, length*v.N("feed"), 0),
		}})
	}
	at := start
	for i, zone := range []string{"herbs", v.Code("zone"), "roses", "hedge"} {
		if lengths[i] > 0 {
			run(zone, at, lengths[i])
			at += lengths[i] + v.N("pause")
		}
	}
	if v.Has("evening") {
		run(v.Code("zone"), v.N("evening"), main)
	}
	return append(calls, asked(v, []extra{
		{"pump", "pump.schedule", args{"start": clock(start - v.N("warm")), "end": clock(start + total)}},
		{"alert", "alert.schedule", args{"time": clock(start + total)}},
	})...)
}
