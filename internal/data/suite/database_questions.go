package suite

import "slices"

func allQuestions() []question { return slices.Concat(oneTableQuestions(), joinQuestions()) }

func fullName() column { return names("name", "person", "surname") }
func title() column    { return names("title", "adjective", "noun") }

func oneTableQuestions() []question {
	return []question{{
		name: "salary-ranking",
		shards: []string{
			"Write a query that lists our employees in order of salary, showing nothing but their names.",
			"Put the {order:best paid=DESC|lowest paid=ASC} first.",
			"I only need the first {n:3..6}.",
			"Only include the {city:@city} office.",
			"<<Leave out anyone hired before {year:2012..2021}.>>",
			"<<Only look at {contract:permanent|temporary|freelance} contracts.>>",
		},
		sql: "SELECT name FROM employees WHERE office = '{city}'<< AND hire_year >= {year} AND contract = '{contract}'>> ORDER BY salary {=order} LIMIT {n}",
		rows: table{"employees", []column{
			fullName(), distinct("salary", 30000, 140000), equal("office", "city"),
			bounded("hire_year", ">=", "year", 4), state("contract", "contract", "permanent", "temporary", "freelance"),
		}},
	}, {
		name: "ticket-count",
		shards: []string{
			"Write a query that counts support tickets, as a single number.",
			"Count only those that are {status:open|waiting|closed}.",
			"I am asking about the tickets of our customer {company:@company}.",
			"A ticket needs more than {n:4..9} replies to count.",
			"<<Only count tickets created in {year:2020..2024}.>>",
			"<<They must have come in by {channel:email|phone|chat}.>>",
		},
		sql: "SELECT COUNT(*) FROM tickets WHERE status = '{status}' AND customer = '{company}' AND replies > {n}<< AND strftime('%Y', created_on) = '{year}' AND channel = '{channel}'>>",
		rows: table{"tickets", []column{
			equal("customer", "company"), state("status", "status", "open", "waiting", "closed"), bounded("replies", ">", "n", 4),
			inYear("created_on", "year"), state("channel", "channel", "email", "phone", "chat"),
		}},
	}, {
		name: "revenue",
		shards: []string{
			"Write a query for our total revenue, which is quantity times unit price, as a single number.",
			"It is only for the product '{thing:@thing}'.",
			"Only use sales made in {year:2019..2024}.",
			"Skip sales of fewer than {n:5..12} units.",
			"<<Only use the store in {city:@city}.>>",
			"<<Only count what was paid by {payment:cash|card|voucher}.>>",
		},
		sql: "SELECT SUM(quantity * unit_price) FROM sales WHERE product = '{thing}' AND strftime('%Y', sold_on) = '{year}' AND quantity >= {n}<< AND store_city = '{city}' AND payment = '{payment}'>>",
		rows: table{"sales", []column{
			equal("product", "thing"), bounded("quantity", ">=", "n", 4), distinct("unit_price", 8, 300), inYear("sold_on", "year"),
			equal("store_city", "city"), state("payment", "payment", "cash", "card", "voucher"),
		}},
	}, {
		name: "rent-by-city",
		shards: []string{
			"Write a query that summarizes apartment rents by city, with two columns: the city and one figure.",
			"The figure is the {figure:average=AVG|total=SUM} rent, not rounded.",
			"Only use apartments of at least {area:40..90/5} square meters.",
			"Only use apartments with {heating:gas|electric|district} heating.",
			"<<Leave out anything above floor {floor:4..9}.>>",
			"<<They must have been built after {year:1970..2010/5}.>>",
		},
		sql: "SELECT city, {=figure}(rent) FROM apartments WHERE area_m2 >= {area} AND heating = '{heating}'<< AND floor <= {floor} AND built_year > {year}>> GROUP BY city",
		rows: table{"apartments", []column{
			category("city", "city"), distinct("rent", 600, 3200), bounded("area_m2", ">=", "area", 20),
			state("heating", "heating", "gas", "electric", "district"), bounded("floor", "<=", "floor", 4), bounded("built_year", ">", "year", 12),
		}},
	}, {
		name: "library-loans",
		shards: []string{
			"Write a query that lists library loans, showing just the title and the borrower.",
			"I want the loans that {back:have not been returned yet=IS NULL|have already been returned=IS NOT NULL}.",
			"Only include the {city:@city} branch.",
			"Only show loans with a fine of more than {fine:5..20} dollars.",
			"<<The loan must have started in {year:2021..2024}.>>",
			"<<Sort them by title, from {order:A to Z=ASC|Z to A=DESC}.>>",
		},
		sql: "SELECT title, borrower FROM loans WHERE returned_on {=back} AND branch = '{city}' AND fine > {fine}<< AND strftime('%Y', lent_on) = '{year}' ORDER BY title {=order}>>",
		rows: table{"loans", []column{
			title(), names("borrower", "person", "surname"), equal("branch", "city"), inYear("lent_on", "year"),
			pending("returned_on", "back"), bounded("fine", ">", "fine", 5),
		}},
	}, {
		name: "mailing-list",
		shards: []string{
			"Write a query that gives just the name and email address of some of our subscribers.",
			"Their address must end in @{domain:example.com|example.org|example.net}.",
			"They must be on the {plan:free|basic|premium} plan.",
			"They must be younger than {age:30..60/5}.",
			"<<They must have signed up in {year:2018..2024}.>>",
			"<<They must have logged in at least {n:10..50/5} times.>>",
		},
		sql: "SELECT name, email FROM subscribers WHERE email LIKE '%@{domain}' AND plan_name = '{plan}' AND age < {age}<< AND strftime('%Y', signed_up_on) = '{year}' AND logins >= {n}>>",
		rows: table{"subscribers", []column{
			fullName(), atDomain("email", "domain"), state("plan_name", "plan", "free", "basic", "premium"), bounded("age", "<", "age", 10),
			inYear("signed_up_on", "year"), bounded("logins", ">=", "n", 9),
		}},
	}, {
		name: "film-labels",
		shards: []string{
			"Write a query that lists films with two columns: the title, and the label 'long' or 'short'.",
			"A film is long if it runs {minutes:90..150/10} minutes or more.",
			"Only list films in the genre {genre:drama|comedy|horror|western}.",
			"Only list films released before {year:1980..2015/5}.",
			"<<Their score must be over {score:50..80/5}.>>",
			"<<They must have been filmed in {city:@city}.>>",
		},
		sql: "SELECT title, CASE WHEN minutes >= {minutes} THEN 'long' ELSE 'short' END FROM films WHERE genre = '{genre}' AND release_year < {year}<< AND score > {score} AND filmed_in = '{city}'>>",
		rows: table{"films", []column{
			title(), around("minutes", "minutes", 30), state("genre", "genre", "drama", "comedy", "horror", "western"),
			bounded("release_year", "<", "year", 9), bounded("score", ">", "score", 15), equal("filmed_in", "city"),
		}},
	}, {
		name: "restock",
		shards: []string{
			"Write a query that lists products with two columns: the name, and how many units to order to reach our target stock.",
			"The target is {target:200..500/50} units of every product.",
			"Only list products with fewer than {low:30..90/10} units in stock.",
			"Only list products from the supplier {company:@company}.",
			"<<Only look at the {city:@city} warehouse.>>",
			"<<Skip products that cost more than {price:40..120/10} dollars.>>",
		},
		sql: "SELECT name, {target} - stock FROM products WHERE stock < {low} AND supplier = '{company}'<< AND warehouse = '{city}' AND price <= {price}>>",
		rows: table{"products", []column{
			names("name", "color", "thing"), bounded("stock", "<", "low", 25), equal("supplier", "company"),
			equal("warehouse", "city"), bounded("price", "<=", "price", 30),
		}},
	}}
}

func joinQuestions() []question {
	return []question{{
		name: "books-by-author",
		shards: []string{
			"Write a query that lists books, showing just the title and the author's name.",
			"The author must live in {city:@city}.",
			"The book must have more than {pages:200..500/50} pages.",
			"Only include books published by {company:@company}.",
			"<<The author must have been born in {year:1950..1985/5} or later.>>",
			"<<Sort by copies sold, with the {order:most=DESC|fewest=ASC} first.>>",
		},
		sql:    "SELECT b.title, a.name FROM books b JOIN authors a ON a.id = b.author_id WHERE a.city = '{city}' AND b.pages > {pages} AND b.publisher = '{company}'<< AND a.birth_year >= {year} ORDER BY b.copies_sold {=order}>>",
		parent: table{"authors", []column{fullName(), equal("city", "city"), bounded("birth_year", ">=", "year", 10)}},
		rows:   table{"books", []column{title(), bounded("pages", ">", "pages", 90), equal("publisher", "company"), distinct("copies_sold", 500, 90000)}},
	}, {
		name: "frequent-customers",
		shards: []string{
			"Write a query that lists our regular customers with two columns: the name, and the number of their orders that count.",
			"A regular has at least {n:2..5} orders that count.",
			"Only {status:delivered|shipped|pending} orders count.",
			"Only include customers from {city:@city}.",
			"<<Orders under {total:30..100/10} dollars don't count.>>",
			"<<Only orders placed in {year:2020..2024} count.>>",
		},
		sql:    "SELECT c.name, COUNT(*) FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.status = '{status}' AND c.city = '{city}'<< AND o.total >= {total} AND strftime('%Y', o.placed_on) = '{year}'>> GROUP BY c.id HAVING COUNT(*) >= {n}",
		parent: table{"customers", []column{fullName(), equal("city", "city")}},
		rows:   table{"orders", []column{state("status", "status", "delivered", "shipped", "pending"), bounded("total", ">=", "total", 25), inYear("placed_on", "year")}},
		least:  "n",
	}, {
		name: "absent-members",
		shards: []string{
			"Write a query for just the names of club members who have no visit on record for a certain activity.",
			"The activity is '{hobby:@hobby}'.",
			"Only visits during {year:2021..2024} count, so treat any others as if they had not happened.",
			"Only list members with a {tier:bronze|silver|gold} membership.",
			"<<Visits shorter than {minutes:30..60/5} minutes don't count as visits.>>",
			"<<Only list members older than {age:30..60/5}.>>",
		},
		sql:    "SELECT m.name FROM members m WHERE m.tier = '{tier}'<< AND m.age > {age}>> AND NOT EXISTS (SELECT 1 FROM visits v WHERE v.member_id = m.id AND v.activity = '{hobby}' AND strftime('%Y', v.visited_on) = '{year}'<< AND v.minutes >= {minutes}>>)",
		parent: table{"members", []column{fullName(), state("tier", "tier", "bronze", "silver", "gold"), bounded("age", ">", "age", 12)}},
		rows:   table{"visits", []column{equal("activity", "hobby"), inYear("visited_on", "year"), bounded("minutes", ">=", "minutes", 25)}},
	}, {
		name: "pilots-who-flew",
		shards: []string{
			"Write a query for just the names of pilots who have made a certain kind of flight, each name once.",
			"The flight must have gone to {city:@city}.",
			"The flight must have carried more than {n:100..250/25} passengers.",
			"The pilot must work for the airline {company:@company}.",
			"<<The flight must have taken place in {year:2019..2024}.>>",
			"<<The pilot needs at least {years:6..15} years of experience.>>",
		},
		sql:    "SELECT p.name FROM pilots p WHERE p.airline = '{company}'<< AND p.years_experience >= {years}>> AND p.id IN (SELECT pilot_id FROM flights WHERE destination = '{city}' AND passengers > {n}<< AND strftime('%Y', flown_on) = '{year}'>>)",
		parent: table{"pilots", []column{fullName(), equal("airline", "company"), bounded("years_experience", ">=", "years", 5)}},
		rows:   table{"flights", []column{equal("destination", "city"), bounded("passengers", ">", "n", 60), inYear("flown_on", "year")}},
	}, {
		name: "doctor-workload",
		shards: []string{
			"Write a query that lists doctors with two columns: the name, and their number of appointments, even if that is zero.",
			"Only list doctors at the {city:@city} clinic.",
			"Only count appointments that were {status:attended|missed|cancelled}.",
			"Only count appointments during {year:2021..2024}.",
			"<<Only count appointments of {minutes:20..45/5} minutes or less.>>",
			"<<Only list doctors in {field:cardiology|dermatology|pediatrics}.>>",
		},
		sql:    "SELECT d.name, COUNT(a.id) FROM doctors d LEFT JOIN appointments a ON a.doctor_id = d.id AND a.status = '{status}' AND strftime('%Y', a.date) = '{year}'<< AND a.minutes <= {minutes}>> WHERE d.clinic = '{city}'<< AND d.specialty = '{field}'>> GROUP BY d.id",
		parent: table{"doctors", []column{fullName(), equal("clinic", "city"), state("specialty", "field", "cardiology", "dermatology", "pediatrics")}},
		rows:   table{"appointments", []column{state("status", "status", "attended", "missed", "cancelled"), inYear("date", "year"), bounded("minutes", "<=", "minutes", 12)}},
	}, {
		name: "personal-bests",
		shards: []string{
			"Write a query that ranks runners by their best race time, fastest first, showing just the name and that time in seconds. Leave out runners with no race that counts.",
			"Only races held in {city:@city} count.",
			"Show just the top {n:3..4}.",
			"Only include runners from the club {company:@company}.",
			"<<Only races in {year:2019..2024} count.>>",
			"<<Only include runners aged {age:30..50/5} or under.>>",
		},
		sql:    "SELECT u.name, MIN(r.seconds) FROM runners u JOIN races r ON r.runner_id = u.id WHERE r.city = '{city}' AND u.club = '{company}'<< AND strftime('%Y', r.run_on) = '{year}' AND u.age <= {age}>> GROUP BY u.id ORDER BY MIN(r.seconds) LIMIT {n}",
		parent: table{"runners", []column{fullName(), equal("club", "company"), bounded("age", "<=", "age", 10)}},
		rows:   table{"races", []column{equal("city", "city"), distinct("seconds", 1900, 4200), inYear("run_on", "year")}},
	}}
}
