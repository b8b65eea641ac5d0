package database

import "maps"

// members asks that rows of other tables do not exist.
func members() *question {
	none := func(table, condition string) string {
		return "NOT EXISTS (SELECT 1 FROM " + table + " WHERE member_id = m.id AND " + condition + ")"
	}
	return &question{
		name: "members",
		goal: []string{
			"I need a query for a mailing to some of our gym members. only the name unless I say otherwise",
			"can you find certain gym members for me in SQL? just the name for now",
		},
		full: "We are writing to gym members on the {{.plan}} plan who are older than {{.age}}." +
			"{{with .branch}} Members of the {{.}} branch are not part of this.{{end}}" +
			"{{with .fee}} Their monthly fee must be no higher than {{.}}.{{end}}" +
			"{{if .consent}} They must have agreed to marketing.{{end}}" +
			"{{if .phone}} We need to have a phone number for them.{{end}}" +
			"{{with .visit}} They must have no visit dated {{.}} or later.{{end}}" +
			"{{with .class}} They must never have booked a {{.}} class.{{end}}" +
			"{{if .paid}} Anyone with an unpaid invoice is excluded.{{end}}" +
			"{{with .review}} Leave out everyone who has ever given a review of fewer than {{.}} stars.{{end}}" +
			"{{if or .visit .class .paid .review}} A member who has no such records at all is not excluded for that.{{end}}",
		remarks: []string{
			"I did 40 squats yesterday and can barely sit", "the playlist in here has not changed in years",
			"someone left a single shoe at reception", "we ordered 200 towels and they all came in pink",
		},
		tables: []table{
			newTable("members", "name TEXT", "plan TEXT", "age INTEGER", "points INTEGER", "monthly_fee INTEGER", "branch TEXT",
				"marketing_ok FLAG", "phone TEXT NULL if we have none", "joined_on DATE", "email TEXT"),
			newTable("visits", "member_id members", "visited_on DATE"),
			newTable("class_bookings", "member_id members", "class TEXT"),
			newTable("invoices", "member_id members", "amount INTEGER", "paid FLAG"),
			newTable("reviews", "member_id members", "stars INTEGER"),
		},
		from: "members m",
		conditions: []condition{
			needed("plan", "the plan", equal("m.plan", "basic", "gold", "silver", "family", "flex", "staff"),
				"the plan is {}", "only members on the {} plan"),
			needed("age", "the age", compare("m.age", ">", span(25, 60, 5)),
				"age over {}", "they have to be older than {}, strictly"),
			optional("branch", "the branch", unequal("m.branch", "Harbour", "Central", "Parkside", "Airport", "Campus"),
				"not the {} branch", "skip members whose branch is {}"),
			optional("fee", "the monthly fee", compare("m.monthly_fee", "<=", span(29, 69, 10)),
				"monthly fee {} or less", "nobody who pays over {} a month").after("plan", "and paying at most {} a month for it"),
			optional("consent", "marketing consent", isSet("m.marketing_ok"),
				"only people who ok'd marketing", "legal says marketing consent is a must"),
			optional("phone", "having a phone number", fixed("m.phone", "m.phone IS NOT NULL", "'0123'", null),
				"skip anyone we have no phone number for", "must have a phone on file"),
			optional("visit", "visits",
				compare("v.visited_on", "<", dates(2024)).orNone().as(none("visits", "visited_on >= ?")),
				"no visits on or after {}. people who never came at all are fine", "drop anyone who has visited on {} or later"),
			optional("class", "classes",
				unequal("c.class", "yoga", "spin", "boxing", "swim").orNone().as(none("class_bookings", "class = ?")),
				"only people who've never booked {}", "anyone with a {} class booking is out, whatever else they booked").
				after("paid", "same for anyone who ever booked a {} class"),
			optional("paid", "unpaid invoices", fixed("i.paid", none("invoices", "paid = 0"), "1 NULL", "0"),
				"drop anyone who has an unpaid invoice", "even one unpaid invoice and they're off the list"),
			optional("review", "reviews", compare("r.stars", ">=", span(2, 4, 1)).orNone().as(none("reviews", "stars < ?")),
				"nobody who ever left a review under {} stars", "one review below {} stars and they're out. no reviews is fine").
				after("paid", "likewise if they ever left a review below {} stars"),
		},
		shape: []string{"visit", "class", "paid", "review"},
		output: output{
			subjects: "members", usual: "the name=m.name",
			instead: []string{"the email=m.email", "the member's id=m.id"},
			extra:   []string{"the points=m.points", "the join date=m.joined_on", "the branch=m.branch"},
			sorts: []string{"join date, earliest first=m.joined_on", "join date, latest first=m.joined_on DESC",
				"points, most first=m.points DESC"},
		},
		write: func(f *filling, c cells) {
			id := f.add("members", "m", c)
			for _, child := range []struct{ table, alias, column string }{
				{"visits", "v", "visited_on"}, {"class_bookings", "c", "class"}, {"invoices", "i", "paid"},
				{"reviews", "r", "stars"},
			} {
				// A harmless row stands beside the one that decides, so that a plain join is wrong.
				if name := child.alias + "." + child.column; c[name] != null {
					for _, cell := range []string{c[name], f.passing[name]} {
						f.add(child.table, child.alias, cells{child.alias + ".member_id": id, name: cell})
					}
				}
			}
		},
	}
}

// trucks looks at only the latest of each subject's rows in another table.
func trucks() *question {
	return &question{
		name: "trucks",
		goal: []string{
			"I need a query to pick trucks from our fleet. only the plate unless I say otherwise",
			"can you help me shortlist some trucks with SQL? just the plate for now",
		},
		full: "I need the trucks of the {{.depot}} depot with a capacity of {{.capacity}} tonnes or more." +
			"{{with .axles}} They may have no more than {{.}} axles.{{end}}{{if .cooled}} They must be refrigerated.{{end}}" +
			"{{if .active}} Retired trucks are out of the question.{{end}}" +
			"{{if or .date .passed .brakes .tyres .faults .garage}} What follows concerns only each truck's most recent " +
			"inspection by date; earlier ones make no difference.{{end}}" +
			"{{with .date}} It must have taken place after {{.}}.{{end}}{{if .passed}} The truck must have passed it.{{end}}" +
			"{{with .brakes}} The brake score has to be no lower than {{.}}.{{end}}" +
			"{{with .tyres}} The tyre score must be {{.}} or better.{{end}}" +
			"{{with .faults}} It must have found fewer than {{.}} faults.{{end}}" +
			"{{with .garage}} If it was done at the {{.}} garage, leave the truck out.{{end}}",
		remarks: []string{
			"one of our drivers has been with us 27 years", "the yard is a mud bath this week",
			"my kid thinks I drive them myself", "the vending machine just ate my last 2 coins",
		},
		tables: []table{
			newTable("trucks", "plate TEXT", "depot TEXT", "capacity INTEGER tonnes", "odometer INTEGER", "axles INTEGER",
				"refrigerated FLAG", "retired_on DATE NULL if in service", "bought_on DATE", "driver TEXT"),
			newTable("inspections", "truck_id trucks every truck has some, never two on one day", "inspected_on DATE",
				"passed FLAG", "brake_score INTEGER higher is better", "tyre_score INTEGER higher is better", "faults INTEGER",
				"garage TEXT", "cost INTEGER"),
		},
		from: "trucks t",
		joins: []string{"inspections i ON i.truck_id = t.id AND " +
			"i.inspected_on = (SELECT MAX(inspected_on) FROM inspections WHERE truck_id = t.id)"},
		conditions: []condition{
			needed("depot", "the depot", equal("t.depot", "Dover", "Leeds", "Bristol", "Glasgow", "Cardiff", "Hull"),
				"the depot is {}", "only trucks from the {} depot"),
			needed("capacity", "the capacity", compare("t.capacity", ">=", span(12, 30, 2)),
				"capacity at least {} tonnes", "capacity must be {} or higher"),
			optional("axles", "the axles", compare("t.axles", "<=", span(3, 6, 1)), "{} axles max", "nothing with over {} axles"),
			optional("cooled", "refrigeration", isSet("t.refrigerated"),
				"refrigerated ones only", "it's for cheese, so must be refrigerated"),
			optional("active", "retired trucks", isNull("t.retired_on"), "no retired trucks", "has to be still in service"),
			optional("date", "the date of the latest inspection", compare("i.inspected_on", ">", dates(2024)),
				"latest inspection dated strictly after {}", "drop it if its last inspection was on or before {}"),
			optional("passed", "passing the inspection", isSet("i.passed"),
				"it must have passed its most recent inspection", "latest inspection has to be a pass, older ones don't matter"),
			optional("brakes", "the brake score", compare("i.brake_score", ">=", span(60, 90, 5)),
				"brake score at least {} in the latest inspection", "most recent inspection needs {} or more for brakes").
				after("passed", "with a brake score of at least {} in that one"),
			optional("tyres", "the tyre score", compare("i.tyre_score", ">=", span(52, 82, 10)),
				"tyre score at least {} in the latest inspection",
				"no trucks that scored under {} on tyres at their last inspection").
				after("brakes", "same for tyres but with {}"),
			optional("faults", "faults", compare("i.faults", "<", span(2, 7, 1)),
				"under {} faults at the most recent inspection", "out if the latest inspection found {} or more faults").
				after("date", "and that one found under {} faults"),
			optional("garage", "the garage", unequal("i.garage", "Apex", "Miller", "Quickfix", "Roadway", "Union"),
				"skip trucks whose latest inspection was at {}", "the garage of the most recent inspection can't be {}"),
		},
		shape: []string{"date", "passed", "brakes", "tyres", "faults", "garage"},
		output: output{
			subjects: "trucks", usual: "the plate=t.plate",
			instead: []string{"the driver=t.driver", "the truck's id=t.id"},
			extra: []string{"the odometer reading=t.odometer", "the date of the latest inspection=i.inspected_on",
				"the cost of the latest inspection=i.cost"},
			sorts: []string{"odometer, lowest first=t.odometer", "purchase date, newest first=t.bought_on DESC",
				"cost of the latest inspection, highest first=i.cost DESC"},
		},
		write: func(f *filling, c cells) {
			id := f.add("trucks", "t", c)
			// Of the two earlier inspections, one passes every test and one fails every test.
			for age, inspection := range []cells{c, f.passing, f.failing} {
				inspection = maps.Clone(inspection)
				inspection["i.truck_id"] = id
				inspection.set("i.inspected_on", c.n("i.inspected_on")-100*age)
				f.add("inspections", "i", inspection)
			}
		},
	}
}
