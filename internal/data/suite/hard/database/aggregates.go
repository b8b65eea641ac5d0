package database

import "slices"

// sales groups rows, and has conditions on both the rows and the groups.
func sales() *question {
	return &question{
		name: "sales",
		goal: []string{
			"I need a query with one row per seller: the seller and the total amount. only some sales count, " +
				"and sellers with none of those can be left out",
			"can you sum up sales for me? two columns for now, seller and total amount. I'll tell you which sales count. " +
				"no row for a seller who has none",
		},
		full: "I would like a report with one row per seller. It counts only sales in the {{.region}} region " +
			"whose weight is below {{.weight}}.{{with .payment}} Sales paid by {{.}} are not counted.{{end}}" +
			"{{with .age}} A sale counts only if the buyer's age is {{.}} or above.{{end}}" +
			"{{if .kept}} Refunded sales are ignored.{{end}}" +
			"{{if .online}} Sales that were not made online are ignored.{{end}}" +
			" Every figure is taken over the counted sales alone, and a seller without any is omitted." +
			"{{with .number}} To be included, a seller needs {{.}} or more counted sales.{{end}}" +
			"{{with .units}} A seller's units must add up to more than {{.}}.{{end}}" +
			"{{with .discount}} A seller whose largest discount exceeds {{.}} is omitted altogether.{{end}}" +
			"{{with .stars}} A seller's lowest star score has to be no less than {{.}}.{{end}}",
		remarks: []string{
			"the old spreadsheet for this had 19 tabs", "my boss prints every report, all of them",
			"there's cake in the kitchen, back in a sec", "our team came second in the pub quiz, out of 11",
		},
		tables: []table{newTable("sales", "seller TEXT", "region TEXT", "amount INTEGER", "weight INTEGER", "units INTEGER",
			"payment TEXT", "buyer_age INTEGER", "refunded FLAG", "online FLAG", "discount INTEGER", "stars INTEGER")},
		from: "sales s", group: "s.seller",
		conditions: []condition{
			needed("region", "the region", equal("s.region", "north", "south", "east", "west", "city"),
				"count only sales in the {} region", "the region is {}"),
			needed("weight", "the weight", compare("s.weight", "<", span(40, 90, 10)),
				"count only sales with a weight under {}", "a sale's weight must be less than {}"),
			optional("payment", "the payment method", unequal("s.payment", "cash", "card", "voucher", "bank"),
				"don't count sales paid by {}", "sales where the payment is {} don't count"),
			optional("age", "the buyer's age", compare("s.buyer_age", ">=", span(18, 30, 3)),
				"only count sales to buyers aged at least {}", "sales to buyers younger than {} don't count"),
			optional("kept", "refunds", isClear("s.refunded"),
				"refunded sales don't count", "don't count a sale if it got refunded"),
			optional("online", "online sales", isSet("s.online"),
				"only online sales count", "a sale has to be online to count").
				after("kept", "neither do the ones that weren't online"),
			optional("number", "how many sales a seller needs", compare("sales", ">=", span(3, 5, 1)).having("COUNT(*) >= ?"),
				"only sellers with at least {} sales that count", "drop sellers who have fewer than {} counted sales"),
			optional("units", "the units a seller needs", compare("units", ">", span(25, 75, 10)).having("SUM(s.units) > ?"),
				"only sellers whose counted sales total over {} units",
				"a seller needs more than {} units in all, from sales that count").
				after("number", "and those sales together must come to more than {} units"),
			optional("discount", "discounts", compare("discount", "<=", span(10, 30, 5)).having("MAX(s.discount) <= ?"),
				"drop a seller completely if any of their counted sales has a discount over {}",
				"only sellers whose biggest discount on a counted sale is {} or less"),
			optional("stars", "stars", compare("stars", ">=", span(2, 4, 1)).having("MIN(s.stars) >= ?"),
				"one counted sale with fewer than {} stars and that seller is out entirely",
				"only sellers whose counted sales all got at least {} stars").
				after("discount", "they're also out if one of those sales got fewer than {} stars"),
		},
		shape: []string{"number", "units", "discount", "stars"},
		output: output{
			subjects: "sellers", always: "the seller=s.seller", usual: "the total amount=SUM(s.amount)",
			instead: []string{"the unrounded average amount of their counted sales=AVG(s.amount)",
				"the largest amount among their counted sales=MAX(s.amount)"},
			extra: []string{"the number of counted sales=COUNT(*)", "the total units of their counted sales=SUM(s.units)"},
			sorts: []string{"each seller's largest counted sale amount, high to low=MAX(s.amount) DESC",
				"each seller's smallest counted sale amount, low to high=MIN(s.amount)"},
		},
		write: func(f *filling, c cells) {
			c["s.seller"] = quote(numbers(f.fresh("seller"))[0] + "s")
			// One sale decides each test of the group, and the rest pass it.
			c["s.discount"], c["s.stars"] = c["discount"], c["stars"]
			c.set("s.units", c.n("units")-c.n("sales")+1)
			for range c.n("sales") {
				f.add("sales", "s", c)
				c["s.units"], c["s.discount"], c["s.stars"] = "1", "0", "5"
			}
			// This sale never counts, and would change every figure if it did.
			c["s.region"], c["s.discount"], c["s.stars"] = "'city'", "50", "1"
			f.add("sales", "s", c)
		},
	}
}

// cars compares rows with the averages of the table and of its groups.
func cars() *question {
	makes := unequal("c.make", "Ford", "Fiat", "Kia", "Audi", "Mazda")
	fuels := unequal("c.fuel", "diesel", "hybrid", "electric", "petrol")
	return &question{
		name: "cars",
		goal: []string{
			"I need a query to find good used cars on our lot. only the plate unless I say otherwise",
			"help me find some bargains in the cars table. just the plate of each for now",
		},
		full: "Which cars have the body type {{.body}} and date from {{.year}} or later?" +
			"{{with .make}} The make must not be {{.}}.{{end}}{{with .fuel}} I am not interested in {{.}} cars.{{end}}" +
			"{{with .owners}} A car may have had no more than {{.}} owners.{{end}}" +
			"{{if .automatic}} Only automatics will do.{{end}}{{if .unsold}} Sold cars are not to be listed.{{end}}" +
			"{{with .saving}} A car's price must be {{.}} or more below the average price of all cars.{{end}}" +
			"{{if .mileage}} A car's mileage has to be lower than the average of all cars of its make.{{end}}" +
			"{{with .power}} Horsepower must exceed the average of all cars with that fuel by more than {{.}}.{{end}}" +
			"{{if .safety}} The safety score has to be no lower than the average of all cars.{{end}}" +
			"{{if or .saving .mileage .power .safety}} An average includes the cars in the table " +
			"that do not meet my conditions.{{end}}",
		remarks: []string{
			"my first car broke down 5 times in one winter", "it's pouring out on the forecourt",
			"the boss wants balloons again this weekend", "I failed my driving test twice, don't tell the customers",
		},
		tables: []table{newTable("cars", "plate TEXT", "body TEXT", "year INTEGER", "price INTEGER", "mileage INTEGER",
			"make TEXT", "fuel TEXT", "horsepower INTEGER", "safety_score INTEGER", "owners INTEGER", "automatic FLAG",
			"sold_on DATE NULL if unsold", "arrived_on DATE", "views INTEGER", "vin TEXT")},
		from: "cars c",
		conditions: []condition{
			needed("body", "the body type", equal("c.body", "sedan", "coupe", "hatchback", "wagon", "pickup", "van"),
				"the body is {}", "body type {} only"),
			needed("year", "the year", compare("c.year", ">=", span(2012, 2021, 1)),
				"year {} or newer", "the year must be at least {}"),
			optional("make", "the make to avoid", makes, "no {} cars", "any make but {}"),
			optional("fuel", "the fuel to avoid", fuels, "no {} ones", "the fuel can't be {}"),
			optional("owners", "the owners", compare("c.owners", "<=", span(2, 5, 1)), "{} owners at most", "max {} owners"),
			optional("automatic", "automatics", isSet("c.automatic"), "automatics only", "has to be automatic"),
			optional("unsold", "sold cars", isNull("c.sold_on"),
				"don't list ones we've already sold", "the results should be unsold cars"),
			optional("saving", "the price",
				compare("saving", ">=", span(500, 3000, 500)).as("c.price <= (SELECT AVG(price) FROM cars) - ?"),
				"priced at least {} below the average of every car in the table, unfiltered",
				"take the average price of the whole table, no filters. the car must be {} or more under that"),
			optional("mileage", "the mileage",
				fixed("miles", "c.mileage < (SELECT AVG(mileage) FROM cars WHERE make = c.make)", "-1 -900", "0 700"),
				"mileage below the average of all cars of the same make in the table, unfiltered",
				"fewer miles than the average for its make, counting every car of that make in the table"),
			optional("power", "the horsepower",
				compare("power", ">",
					span(10, 40, 5)).as("c.horsepower > (SELECT AVG(horsepower) FROM cars WHERE fuel = c.fuel) + ?"),
				"horsepower more than {} above the average of all cars in the table with the same fuel, unfiltered",
				"it must beat the average horsepower for its fuel type by over {}, counting every car with that fuel").
				after("mileage", "same idea for horsepower but per fuel type, and it has to be more than {} above that average"),
			optional("safety", "the safety score",
				fixed("safety", "c.safety_score >= (SELECT AVG(safety_score) FROM cars)", "0 9", "-1"),
				"safety score at or above the average of the whole table, unfiltered",
				"no car with a safety score below the average over every car in the table").
				after("saving", "and safety score no lower than average, again over the whole table"),
		},
		shape: []string{"saving", "mileage", "power", "safety"},
		output: output{
			subjects: "cars", usual: "the plate=c.plate",
			instead: []string{"the VIN=c.vin", "the car's id=c.id"},
			extra:   []string{"the price=c.price", "the mileage=c.mileage", "the number of views=c.views"},
			sorts: []string{"arrival date, earliest first=c.arrived_on", "views, most first=c.views DESC",
				"views, fewest first=c.views"},
		},
		write: func(f *filling, c cells) {
			// Each car has a van that is as far from each average on the other side, so the averages are known.
			for _, side := range []int{1, -1} {
				c.set("c.price", 20000-side*c.n("saving"))
				c.set("c.mileage", 40000+10000*slices.Index(makes.words, c["c.make"])+side*c.n("miles"))
				c.set("c.horsepower", 100+60*slices.Index(fuels.words, c["c.fuel"])+side*c.n("power"))
				c.set("c.safety_score", 70+side*c.n("safety"))
				f.add("cars", "c", c)
				c["c.body"] = "'van'"
			}
		},
	}
}
