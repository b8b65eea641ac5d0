package database

// books joins two tables.
func books() *question {
	return &question{
		name: "books",
		goal: []string{
			"I need a query that lists some of our books. only the title unless I say otherwise",
			"help me pick books for a shop display, with SQL. just titles for now",
		},
		full: "For a display I need the {{.genre}} books that have more than {{.pages}} pages" +
			"{{with .year}} and were published before {{.}}{{end}}." +
			"{{with .stock}} We must have {{.}} or more copies in stock.{{end}}" +
			"{{with .format}} Books in {{.}} format are unsuitable.{{end}}" +
			"{{with .born}} The author must have been born in {{.}} or later.{{end}}" +
			"{{if .living}} Only books by living authors should be included.{{end}}" +
			"{{with .country}} Authors from {{.}} are excluded.{{end}}" +
			"{{with .prizes}} The author needs to have won no fewer than {{.}} prizes.{{end}}" +
			"{{if .debut}} The book must have been published in a later year than its author's debut.{{end}}" +
			"{{if .signing}} The author has to be one who does signings.{{end}}",
		remarks: []string{
			"I have 23 unread books at home, it's a problem", "the shop cat is asleep on the till again",
			"we've been in this street for 31 years", "someone just asked me for 'the blue one', love this job",
		},
		tables: []table{
			newTable("books", "title TEXT", "genre TEXT", "pages INTEGER", "price INTEGER", "published_year INTEGER",
				"author_id authors", "stock INTEGER", "format TEXT", "copies_sold INTEGER", "isbn TEXT"),
			newTable("authors", "name TEXT", "country TEXT", "birth_year INTEGER", "died_on DATE NULL if alive",
				"prizes INTEGER", "debut_year INTEGER", "does_signings FLAG", "followers INTEGER"),
		},
		from: "books b", joins: []string{"authors a ON a.id = b.author_id"},
		conditions: []condition{
			needed("genre", "the genre", equal("b.genre", "crime", "fantasy", "history", "travel", "romance", "poetry"),
				"the genre is {}", "only {} books"),
			needed("pages", "the page count", compare("b.pages", ">", span(150, 500, 50)),
				"over {} pages", "page count above {}"),
			optional("year", "the cutoff year for publication", compare("b.published_year", "<", span(2010, 2022, 1)),
				"the publication year has to be before {}", "nothing published in {} or later"),
			optional("stock", "the stock", compare("b.stock", ">=", span(12, 20, 2)),
				"at least {} in stock", "stock of {} minimum"),
			optional("format", "the format", unequal("b.format", "audio", "ebook", "hardback", "pocket", "paperback"),
				"no {} editions", "any format but {}"),
			optional("born", "the author's year of birth", compare("a.birth_year", ">=", span(1940, 1975, 5)),
				"author born {} or later", "no authors born before {}").after("living", "and they can't have been born before {}"),
			optional("living", "the author being alive", isNull("a.died_on"),
				"living authors only", "the author must still be alive"),
			optional("country", "the author's country", unequal("a.country", "France", "Japan", "Canada", "Ireland", "Chile"),
				"no authors from {}", "skip the book if its author's country is {}"),
			optional("prizes", "prizes", compare("a.prizes", ">=", span(2, 6, 1)),
				"the author needs at least {} prizes", "only writers with {} or more prizes").
				after("born", "and whoever is left should have won {} prizes or more"),
			optional("debut", "the author's debut", fixed("since debut", "b.published_year > a.debut_year", "1 9", "0"),
				"only books published in a year after the author's debut year",
				"publication year has to be strictly later than the author's debut year"),
			optional("signing", "signings", isSet("a.does_signings"),
				"the author has to do signings", "only authors who do signings").
				after("living", "and they have to do signings"),
		},
		shape: []string{"born", "living", "country", "prizes", "debut", "signing"},
		output: output{
			subjects: "books", usual: "the title=b.title",
			instead: []string{"the ISBN=b.isbn", "the author's name=a.name"},
			extra:   []string{"the price=b.price", "the author's country=a.country", "the number of copies sold=b.copies_sold"},
			sorts: []string{"price, cheapest first=b.price", "copies sold, most first=b.copies_sold DESC",
				"the author's followers, most first=a.followers DESC"},
		},
		write: func(f *filling, c cells) {
			c.set("a.debut_year", c.n("b.published_year")-c.n("since debut"))
			c["b.author_id"] = f.add("authors", "a", c)
			f.add("books", "b", c)
		},
	}
}

// flights joins three tables, and one of them twice.
func flights() *question {
	countries := []string{"Spain", "Italy", "Norway", "Greece", "Poland"}
	return &question{
		name: "flights",
		goal: []string{
			"I need a query to find some flights. only the flight number unless I say otherwise",
			"can you write me a flight search in SQL? it should return just the flight number for now",
		},
		full: "Find the flights that cost less than {{.price}} and have {{.seats}} or more seats left." +
			"{{with .minutes}} They may take {{.}} minutes at the most.{{end}}" +
			"{{with .to}} They must arrive at an airport in {{.}}.{{end}}" +
			"{{if .rail}} The arrival airport needs to have a rail link.{{end}}" +
			"{{with .from}} Flights that leave from an airport in {{.}} are ruled out.{{end}}" +
			"{{with .lounges}} The departure airport must have no fewer than {{.}} lounges.{{end}}" +
			"{{if .zone}} Both airports have to have the same UTC offset.{{end}}" +
			"{{with .rating}} The airline's rating must be higher than {{.}}.{{end}}" +
			"{{with .alliance}} Airlines of the {{.}} alliance are excluded.{{end}}" +
			"{{if .budget}} I do not want low-cost airlines.{{end}}",
		remarks: []string{
			"last year I sat on a runway for 4 hours, never again", "I always forget my charger when I travel",
			"my colleague has been to 38 countries, show-off", "airport sandwiches should be illegal",
		},
		tables: []table{
			newTable("flights", "flight_number TEXT", "price INTEGER", "seats_left INTEGER", "minutes INTEGER",
				"distance INTEGER",
				"departs_on DATE", "airline_id airlines", "origin_id airports", "destination_id airports"),
			newTable("airlines", "name TEXT", "alliance TEXT", "rating INTEGER", "low_cost FLAG"),
			newTable("airports", "code TEXT", "country TEXT", "lounges INTEGER", "rail_link FLAG", "utc_offset INTEGER"),
		},
		from: "flights f",
		joins: []string{
			"airlines a ON a.id = f.airline_id", "airports o ON o.id = f.origin_id", "airports d ON d.id = f.destination_id",
		},
		conditions: []condition{
			needed("price", "the price limit", compare("f.price", "<", span(100, 400, 25)),
				"price under {}", "it has to cost less than {}"),
			needed("seats", "the seats", compare("f.seats_left", ">=", span(2, 9, 1)),
				"at least {} seats left", "seats left must be {} or more"),
			optional("minutes", "the flight time", compare("f.minutes", "<=", span(90, 240, 30)),
				"flight time {} minutes max", "no flights longer than {} minutes"),
			optional("to", "the destination country", equal("d.country", countries...),
				"landing in {}", "destination has to be in {}"),
			optional("rail", "the rail link", isSet("d.rail_link"),
				"the airport we land at needs a rail link", "rail link at the destination is a must").
				after("to", "and the airport there needs a rail link"),
			optional("from", "the country of departure", unequal("o.country", countries...),
				"not departing from {}", "the origin airport can't be in {}"),
			optional("lounges", "lounges", compare("o.lounges", ">=", span(2, 5, 1)),
				"at least {} lounges at the departure airport", "origin airport should have {} lounges minimum").
				after("from", "and wherever it does leave from needs at least {} lounges"),
			optional("zone", "the UTC offset", fixed("shift", "o.utc_offset = d.utc_offset", "0", "1 -1"),
				"same UTC offset at both ends", "no jet lag please, origin and destination on the same utc offset"),
			optional("rating", "the airline's rating", compare("a.rating", ">", span(55, 85, 5)),
				"airline rated above {}", "the airline's rating has to be over {}").
				after("budget", "and whoever is left must be rated over {}"),
			optional("alliance", "the alliance", unequal("a.alliance", "Aurora", "Globe", "Summit", "Zephyr"),
				"no airlines from the {} alliance", "any alliance except {}"),
			optional("budget", "low-cost airlines", isClear("a.low_cost"),
				"no low-cost airlines", "skip the low cost carriers"),
		},
		shape: []string{"to", "rail", "from", "lounges", "zone"},
		output: output{
			subjects: "flights", usual: "the flight number=f.flight_number",
			instead: []string{"the airline's name=a.name", "the flight's id=f.id"},
			extra: []string{"the code of the departure airport=o.code", "the code of the arrival airport=d.code",
				"the departure date=f.departs_on"},
			sorts: []string{"departure date, earliest first=f.departs_on", "distance, shortest first=f.distance",
				"distance, longest first=f.distance DESC"},
		},
		write: func(f *filling, c cells) {
			c.set("o.utc_offset", 1)
			c.set("d.utc_offset", 1+c.n("shift"))
			c.set("o.rail_link", 1-c.n("d.rail_link"))
			c.set("d.lounges", f.r.Below(2))
			c["f.airline_id"] = f.add("airlines", "a", c)
			c["f.origin_id"], c["f.destination_id"] = f.add("airports", "o", c), f.add("airports", "d", c)
			f.add("flights", "f", c)
		},
	}
}

// employees joins a table to itself.
func employees() *question {
	offices := []string{"Lisbon", "Berlin", "Dublin", "Vienna", "Oslo"}
	return &question{
		name: "employees",
		goal: []string{
			"I need a query listing some of our employees. only the employee's name unless I say otherwise",
			"HR wants a list of certain employees, can you do the SQL? just the employee's name for now",
		},
		full: "List the employees of the {{.department}} department whose salary is {{.salary}} or more." +
			"{{with .rating}} Their own rating must be no lower than {{.}}.{{end}}" +
			"{{with .office}} Those who are based in the {{.}} office are left out.{{end}}" +
			"{{with .hired}} They must have been hired before {{.}}.{{end}}" +
			"{{if .senior}} Each must have been hired on an earlier date than their direct manager.{{end}}" +
			"{{with .gap}} The direct manager's salary has to exceed the employee's by more than {{.}}.{{end}}" +
			"{{with .bossRating}} The direct manager needs a rating of no less than {{.}}.{{end}}" +
			"{{with .bossOffice}} Anyone whose direct manager is based in {{.}} is excluded.{{end}}" +
			"{{if .remote}} The direct manager must be a remote worker.{{end}}" +
			"{{if .project}} Employee and direct manager have to be on different projects.{{end}}",
		remarks: []string{
			"we've had 3 reorgs since I joined", "someone microwaved fish in the kitchen again",
			"the summer party had 140 people, can you believe it", "my own badge photo is terrible",
		},
		tables: []table{newTable("employees", "name TEXT", "department TEXT", "salary INTEGER", "bonus INTEGER",
			"rating INTEGER",
			"manager_id employees the direct manager; NULL for those at the top", "office TEXT", "hired_on DATE",
			"remote FLAG", "project_number INTEGER", "born_on DATE", "email TEXT")},
		from: "employees e", joins: []string{"employees m ON m.id = e.manager_id"},
		conditions: []condition{
			needed("department", "the department",
				equal("e.department", "Sales", "Legal", "Design", "Support", "Finance", "Board"),
				"the department is {}", "only people in {}"),
			needed("salary", "the minimum salary", compare("e.salary", ">=", span(30000, 70000, 5000)),
				"the employee's salary is at least {}", "employee's salary must be {} or higher"),
			optional("rating", "the employee's own rating", compare("e.rating", ">=", span(50, 80, 5)),
				"the employee's own rating is at least {}", "drop employees who are themselves rated below {}"),
			optional("office", "the employee's own office", unequal("e.office", offices...),
				"no employees who sit in {} themselves", "the employee's own office can't be {}"),
			optional("hired", "the cutoff date for hiring", compare("e.hired_on", "<", dates(2021)),
				"employees hired before {}", "no employees who joined on {} or later"),
			optional("senior", "who was hired first", fixed("head start", "e.hired_on < m.hired_on", "1 400", "0 -30"),
				"only people hired strictly before their manager was",
				"the manager's hire date must be later than the employee's"),
			optional("gap", "the pay gap to the manager",
				compare("gap", ">", span(2000, 9000, 1000)).as("m.salary - e.salary > ?"),
				"the manager's salary is more than {} above the employee's",
				"manager's salary minus the employee's has to be over {}").
				after("salary", "and their manager's has to beat theirs by more than {}"),
			optional("bossRating", "the manager's rating", compare("m.rating", ">=", span(52, 92, 10)),
				"the employee's manager is rated at least {}", "manager's rating {} or higher").
				after("rating", "same rule for their manager, but with {}"),
			optional("bossOffice", "the manager's office", unequal("m.office", offices...),
				"nobody whose manager sits in {}", "the manager's office can't be {}").
				after("remote", "and that person's office can't be {}"),
			optional("remote", "remote managers", isSet("m.remote"),
				"only people whose manager is remote", "the manager must work remotely"),
			optional("project", "projects", fixed("other project", "e.project_number <> m.project_number", "1 -1", "0"),
				"employee and manager can't be on the same project", "project number has to differ from the manager's"),
		},
		shape: []string{"senior", "gap", "bossRating", "bossOffice", "remote", "project"},
		output: output{
			subjects: "employees", usual: "the employee's name=e.name",
			instead: []string{"the employee's email=e.email", "the manager's email=m.email"},
			extra:   []string{"the manager's name=m.name", "the employee's bonus=e.bonus", "the manager's bonus=m.bonus"},
			sorts: []string{"the employee's bonus, highest first=e.bonus DESC", "the employee's age, oldest first=e.born_on",
				"the manager's bonus, lowest first=m.bonus"},
		},
		write: func(f *filling, c cells) {
			// No request is for the board, so every subject has a manager, and no manager is a subject.
			c["m.department"], c["m.manager_id"] = "'Board'", null
			c.set("m.salary", c.n("e.salary")+c.n("gap"))
			c.set("m.hired_on", c.n("e.hired_on")+c.n("head start"))
			c.set("e.remote", 1-c.n("m.remote"))
			c.set("e.project_number", f.r.Between(2, 9))
			c.set("m.project_number", c.n("e.project_number")+c.n("other project"))
			c["e.manager_id"] = f.add("employees", "m", c)
			f.add("employees", "e", c)
		},
	}
}
