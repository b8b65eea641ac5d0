package database

import "time"

// flats is one table with every kind of plain condition.
func flats() *question {
	return &question{
		name: "flats",
		goal: []string{
			"I need a query to find some flats. just the address column unless I say otherwise",
			"can you help me search the flats table? for now it should return only the address",
		},
		full: "I am looking for flats in {{.city}} with a rent of no more than {{.rent}}" +
			"{{with .deposit}} and a deposit of no more than {{.}}{{end}}." +
			"{{with .rooms}} They must have {{.}} or more rooms.{{end}}" +
			"{{with .floor}} They have to be on a floor numbered lower than {{.}}.{{end}}" +
			"{{if .outdoor}} Each needs a balcony or a garden, though it may have both.{{end}}" +
			"{{with .heating}} Any kind of heating will do except {{.}}.{{end}}" +
			"{{if .pets}} Pets have to be allowed.{{end}}" +
			"{{with .walk}} The walk to the station must take less than {{.}} minutes.{{end}}" +
			`{{with .notes}} Leave out any flat whose notes contain "{{.}}".{{end}}` +
			"{{if .free}} Flats that have already been let are of no interest.{{end}}",
		remarks: []string{
			"my sister looked at 14 places before she found hers", "moving is the worst, I still have boxes from last time",
			"our office just got a new coffee machine, unrelated", "the agency has been going since 1987, fun fact",
		},
		tables: []table{newTable("flats", "address TEXT", "city TEXT", "rent INTEGER", "area INTEGER square metres",
			"rooms INTEGER", "deposit INTEGER", "floor INTEGER", "balcony FLAG", "garden FLAG", "heating TEXT",
			"pets_allowed FLAG", "station_walk INTEGER minutes", "notes TEXT", "let_on DATE NULL if not let yet",
			"listed_on DATE", "postcode TEXT", "landlord TEXT")},
		from: "flats f",
		conditions: []condition{
			needed("city", "the city", equal("f.city", "Leeds", "York", "Bath", "Derby", "Exeter", "Hull"),
				"the city is {}", "only flats in {}"),
			needed("rent", "the rent", compare("f.rent", "<=", span(600, 1200, 50)),
				"rent of {} at most", "rent must be {} or less"),
			optional("deposit", "the deposit", compare("f.deposit", "<=", span(1300, 2000, 100)),
				"deposit {} max", "can't do a deposit over {}").after("rent", "same sort of cap on the deposit, but {}"),
			optional("rooms", "the number of rooms", compare("f.rooms", ">=", span(2, 5, 1)),
				"at least {} rooms", "{} rooms minimum"),
			optional("floor", "the floor", compare("f.floor", "<", span(3, 9, 1)),
				"floor number has to be below {}", "nothing on floor {} or higher, bad knees"),
			optional("outdoor", "outdoor space", fixed("outdoor", "(f.balcony = 1 OR f.garden = 1)", "1 2 3", "0"),
				"needs a balcony or a garden, both is fine too", "skip the ones with neither a garden nor a balcony"),
			optional("heating", "the heating", unequal("f.heating", "gas", "oil", "electric", "wood", "district"),
				"no {} heating", "rule out flats where the heating is {}"),
			optional("pets", "pets", isSet("f.pets_allowed"), "has to allow pets", "I have a cat, so pets must be ok").
				after("outdoor", "that's for the dog, so they have to allow pets too"),
			optional("walk", "the walk to the station", compare("f.station_walk", "<", span(10, 30, 5)),
				"under {} minutes' walk to the station", "station walk strictly less than {} min"),
			optional("notes", "the word in the notes", lacks("f.notes", "damp", "noisy", "shared", "sublet"),
				`drop any with "{}" anywhere in the notes`, `the notes can't contain "{}"`),
			optional("free", "flats that are already let", isNull("f.let_on"),
				"only ones that haven't been let yet", "if it's already let I don't want to see it"),
		},
		output: output{
			subjects: "flats", usual: "the address=f.address",
			instead: []string{"the postcode=f.postcode", "the landlord=f.landlord", "the flat's id=f.id"},
			extra:   []string{"the rent=f.rent", "the area=f.area", "the listing date=f.listed_on"},
			sorts: []string{"area, biggest first=f.area DESC", "listing date, newest first=f.listed_on DESC",
				"listing date, oldest first=f.listed_on"},
		},
		write: func(f *filling, c cells) {
			c.set("f.balcony", c.n("outdoor")%2)
			c.set("f.garden", c.n("outdoor")/2)
			f.add("flats", "f", c)
		},
	}
}

// songs is a top N, by a column or a difference.
func songs() *question {
	return &question{
		name: "songs",
		goal: []string{
			"I want a query for a chart of our top songs, highest first. only the title unless I say otherwise",
			"help me make a top list from the songs table, highest at the top. just titles for now",
		},
		full: "I am putting together a chart of {{.genre}} songs{{with .year}} released in {{.}} or later{{end}}." +
			"{{with .length}} A song qualifies only if it runs for less than {{.}} seconds.{{end}}" +
			"{{with .intro}} Its intro has to be shorter than {{.}} seconds.{{end}}" +
			"{{with .tempo}} The tempo must be above {{.}} bpm.{{end}}" +
			"{{with .language}} Songs in {{.}} are not eligible.{{end}}" +
			"{{if .clean}} Nothing marked as explicit may appear.{{end}}" +
			"{{if .original}} Covers are excluded.{{end}}" +
			`{{with .tags}} Disregard songs whose tags contain "{{.}}".{{end}}` +
			"{{with .playlists}} Each song has to be on {{.}} or more playlists.{{end}}" +
			"{{if .video}} It must also have a video.{{end}}",
		remarks: []string{
			"I've had the same chorus stuck in my head for 3 days", "our host has been doing this show for 17 years",
			"the studio heating is broken again, typing in gloves", "I played bass at school, very badly",
		},
		tables: []table{newTable("songs", "title TEXT", "genre TEXT", "plays INTEGER", "likes INTEGER", "dislikes INTEGER",
			"artist TEXT", "shares INTEGER", "release_year INTEGER", "length INTEGER seconds", "intro INTEGER seconds",
			"bpm INTEGER", "language TEXT", "explicit FLAG", "is_cover FLAG", "tags TEXT",
			"playlists INTEGER how many it is on", "video_url TEXT NULL if it has no video", "album TEXT")},
		from: "songs s",
		conditions: []condition{
			needed("genre", "the genre", equal("s.genre", "rock", "jazz", "pop", "folk", "soul", "metal"),
				"the genre is {}", "{} songs only"),
			optional("year", "the release year", compare("s.release_year", ">=", span(2005, 2020, 1)),
				"released {} or later", "nothing released before {}").
				after("genre", "and of those, just the ones released in {} or after"),
			optional("length", "the length of the whole song", compare("s.length", "<", span(180, 300, 20)),
				"songs must be under {} seconds long", "nothing that runs {} seconds or more"),
			optional("intro", "the intro", compare("s.intro", "<", span(15, 40, 5)),
				"intro under {} seconds", "no intros of {} seconds or longer").after("length", "same rule for the intro, with {}"),
			optional("tempo", "the tempo", compare("s.bpm", ">", span(80, 130, 10)),
				"faster than {} bpm", "bpm strictly over {}"),
			optional("language", "the language", unequal("s.language", "French", "German", "Spanish", "Italian", "English"),
				"no songs in {}", "the language can be anything but {}"),
			optional("clean", "explicit songs", isClear("s.explicit"), "nothing explicit", "kids listen, so no explicit ones"),
			optional("original", "covers", isClear("s.is_cover"), "no covers", "cover versions don't get in").
				after("clean", "same goes for covers"),
			optional("tags", "the tags", lacks("s.tags", "live", "remix", "demo", "holiday"),
				`skip anything with "{}" somewhere in its tags`, `tags mustn't contain "{}"`),
			optional("playlists", "playlists", compare("s.playlists", ">=", span(20, 70, 10)),
				"has to be on at least {} playlists", "minimum {} playlists to get in"),
			optional("video", "videos", fixed("s.video_url", "s.video_url IS NOT NULL", "'v.mp4'", null),
				"only songs that have a video", "no video, no chart place"),
		},
		output: output{
			subjects: "songs", usual: "the title=s.title", chart: true,
			instead: []string{"the artist=s.artist", "the album=s.album", "the song's id=s.id"},
			extra:   []string{"the number of plays=s.plays", "the number of shares=s.shares", "the bpm=s.bpm"},
			sorts:   []string{"number of plays=s.plays", "number of likes=s.likes", "likes minus dislikes=s.likes - s.dislikes"},
		},
		write: func(f *filling, c cells) {
			c.set("s.likes", 1000+f.fresh("likes"))
			c.set("s.dislikes", c.n("s.likes")-f.fresh("likes minus dislikes"))
			f.add("songs", "s", c)
		},
	}
}

// bookings reckons with dates.
func bookings() *question {
	return &question{
		name: "bookings",
		goal: []string{
			"I need a query on our hotel bookings. return only the guest name unless I say otherwise",
			"can you pull some bookings for me? just the guest name of each, for now",
		},
		full: "Please find the bookings for a {{.room}} room with a check-in date of {{.from}} or later." +
			"{{with .nights}} The stay must last {{.}} nights or more.{{end}}" +
			"{{with .lead}} The booking must have been made more than {{.}} days before check-in.{{end}}" +
			"{{with .confirmed}} It has to have been confirmed during {{.}}.{{end}}" +
			"{{with .weekday}} Bookings that were paid on a {{.}} should be left out.{{end}}" +
			"{{with .born}} The guest must have been born no later than the end of {{.}}.{{end}}" +
			"{{if .passport}} The guest's passport has to expire later than the day of check-out.{{end}}" +
			"{{with .channel}} Exclude whatever came through the {{.}} channel.{{end}}" +
			"{{if .live}} Cancelled bookings do not count.{{end}}",
		remarks: []string{
			"the lift has been out for 6 days, guests are thrilled", "we repainted the lobby last spring, looks great",
			"front desk is chaos today", "the building is 130 years old, you can tell by the pipes",
		},
		tables: []table{newTable("bookings", "guest_name TEXT", "room_type TEXT", "check_in DATE", "check_out DATE",
			"price INTEGER", "booked_on DATE", "confirmed_on DATE", "paid_on DATE", "guest_born_on DATE",
			"passport_expires_on DATE", "channel TEXT", "cancelled_on DATE NULL unless cancelled", "points INTEGER",
			"email TEXT", "reference TEXT")},
		from: "bookings b",
		conditions: []condition{
			needed("room", "the room type", equal("b.room_type", "single", "double", "twin", "family", "suite"),
				"the room type is {}", "only {} rooms"),
			needed("from", "the earliest check-in date", compare("b.check_in", ">=", dates(2025)),
				"check-in on or after {}", "no check-ins before {}"),
			optional("nights", "the minimum stay",
				compare("nights", ">=", span(2, 7, 1)).as("julianday(b.check_out) - julianday(b.check_in) >= ?"),
				"stays of at least {} nights", "they have to stay {} nights minimum").
				after("from", "and check-out at least {} days after they arrive"),
			optional("lead", "how far ahead it was booked",
				compare("lead", ">", span(14, 56, 7)).as("julianday(b.check_in) - julianday(b.booked_on) > ?"),
				"booked more than {} days ahead of check-in", "the gap from booking date to check-in has to be over {} days"),
			optional("confirmed", "when it was confirmed",
				inMonth("b.confirmed_on", time.February, time.September, time.December),
				"confirmed in {}", "confirmation date somewhere in {}"),
			optional("weekday", "the weekday of the payment", notOnWeekday("b.paid_on"),
				"skip the ones paid on a {}", "payment date can't fall on a {}"),
			optional("born", "the guest's year of birth", compare("b.guest_born_on", "<=", yearEnds(1975, 1995)),
				"guests born in {} or earlier", "no guests whose birth year is after {}"),
			optional("passport", "the passport", fixed("passport", "b.passport_expires_on > b.check_out", "1 400", "0 -1"),
				"passport expiry must be strictly after check-out", "drop it if the passport expires on or before check-out day").
				after("born", "and their passport has to expire after check-out, the same day isn't enough"),
			optional("channel", "the channel", unequal("b.channel", "phone", "agency", "app", "web", "desk"),
				"nothing from the {} channel", "any channel except {}"),
			optional("live", "cancellations", isNull("b.cancelled_on"),
				"not the cancelled ones", "leave out anything cancelled"),
		},
		shape: []string{"nights", "lead", "confirmed", "weekday", "born", "passport"},
		output: output{
			subjects: "bookings", usual: "the guest name=b.guest_name",
			instead: []string{"the email=b.email", "the reference=b.reference"},
			extra: []string{"the price=b.price", "the check-out date=b.check_out",
				"the number of nights=julianday(b.check_out) - julianday(b.check_in)"},
			sorts: []string{"price, highest first=b.price DESC", "price, lowest first=b.price",
				"points, most first=b.points DESC"},
		},
		write: func(f *filling, c cells) {
			c.set("b.check_out", c.n("b.check_in")+c.n("nights"))
			c.set("b.booked_on", c.n("b.check_in")-c.n("lead"))
			c.set("b.passport_expires_on", c.n("b.check_out")+c.n("passport"))
			f.add("bookings", "b", c)
		},
	}
}
