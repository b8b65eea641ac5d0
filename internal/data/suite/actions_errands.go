package suite

import "slices"

func allErrands() []errand { return slices.Concat(singleCalls(), severalCalls()) }

// singleCalls need one call, often with a value put into another form.
func singleCalls() []errand {
	return []errand{{
		"flight", []string{
			"Book me a flight.",
			"I am leaving from {from:@city}.",
			"I need to get to {to:@city}.",
			"I want to fly on {month:March=03|April=04|June=06|September=09|November=11} {day:10..28}, 2031.",
			"<<I need {seats:2..5} seats.>>",
			"<<Put me in {cabin:economy|premium|business} class.>>",
		}, []function{{"book_flight", "Books a one-way flight.", []string{
			"origin string: The city of departure, without its country.", "destination string: The city of arrival, without its country.",
			"date string: The day of travel, as YYYY-MM-DD.", "<<seats integer: How many seats.>>", "<<cabin economy|premium|business: The cabin.>>",
		}}},
		[]string{`book_flight: "origin": "{from}", "destination": "{to}", "date": "2031-{=month}-{day}"<<, "seats": {seats}, "cabin": "{cabin}">>`},
	}, {
		"thermostat", []string{
			"Schedule the heating for me.",
			"It is for the {room:kitchen|bedroom|office|hallway}.",
			"I want it at {degrees:17..23} degrees.",
			"It should come on at {hour:6 in the morning=6|7 in the morning=7|4 in the afternoon=16|6 in the evening=18|9 at night=21}.",
			"<<Keep it on for {minutes:half an hour=30|an hour=60|an hour and a half=90|three hours=180}.>>",
			"<<{daily:Repeat this every day=true|This is a one-off, so don't repeat it=false}.>>",
		}, []function{{"home.schedule_heating", "Turns on the heating in a room at a set time.", []string{
			"room kitchen|bedroom|office|hallway: The room.", "celsius integer: The target temperature.", "start_hour integer: The hour to start, from 0 to 23.",
			"<<minutes integer: How long to heat, in minutes.>>", "<<daily boolean: Whether to repeat every day.>>",
		}}},
		[]string{`home.schedule_heating: "room": "{room}", "celsius": {degrees}, "start_hour": {=hour}<<, "minutes": {=minutes}, "daily": {=daily}>>`},
	}, {
		"loan", []string{
			"Work out the payments on a loan for me.",
			"I would borrow ${amount:12..95},000.",
			"The interest is {rate:3%=0.03|4.5%=0.045|5%=0.05|6.5%=0.065|8%=0.08} a year.",
			"The loan would run for {years:3..15} years.",
			"<<I would pay {often:every month=12|every quarter=4|twice a year=2}.>>",
			"<<There is a setup fee of ${fee:150..600/50}.>>",
		}, []function{{"finance.loan_payment", "Computes the regular payment on a loan.", []string{
			"principal integer: The amount borrowed in dollars, without fees.", "annual_rate float: The yearly interest as a fraction, so 0.1 for 10%.", "years integer: The term in years.",
			"<<payments_per_year integer: How many payments fall in a year.>>", "<<setup_fee integer: The fee in dollars.>>",
		}}},
		[]string{`finance.loan_payment: "principal": {amount}000, "annual_rate": {=rate}, "years": {years}<<, "payments_per_year": {=often}, "setup_fee": {fee}>>`},
	}, {
		"restaurant", []string{
			"Find me a restaurant.",
			"I am in {city:@city}.",
			"I feel like {cuisine:Italian|Thai|Mexican|Indian|Greek} food.",
			"I can spend up to ${price:20..80/5} a head.",
			"<<It needs a rating of at least {rating:3.5|4.2|4.5|4.8}.>>",
			"<<We want to sit {seating:indoors=indoor|outdoors=outdoor|at the bar=bar}.>>",
		}, []function{{"search_restaurants", "Lists restaurants that match.", []string{
			"city string: The city, without its country.", "cuisine Italian|Thai|Mexican|Indian|Greek: The kind of food.", "max_price integer: The most to pay for one person, in dollars.",
			"<<min_rating float: The lowest rating, out of 5.>>", "<<seating indoor|outdoor|bar: Where to sit.>>",
		}}},
		[]string{`search_restaurants: "city": "{city}", "cuisine": "{cuisine}", "max_price": {price}<<, "min_rating": {rating}, "seating": "{=seating}">>`},
	}, {
		"chart", []string{
			"Draw a chart of my sales figures.",
			"The figures are {a:10..40}, {b:41..70} and {c:20..99}, in that order.",
			"Make it a {kind:bar|line|scatter} chart.",
			"Draw it in {color:@color}.",
			`<<Give it the title "{company:@company} sales".>>`,
			"<<{grid:Show=true|Hide=false} the grid lines.>>",
		}, []function{{"plot.draw", "Draws a chart of a series of numbers.", []string{
			"values []integer: The numbers, in order.", "kind bar|line|scatter: The kind of chart.", "color string: The name of a color.",
			"<<title string: The title.>>", "<<grid boolean: Whether to show grid lines.>>",
		}}},
		[]string{`plot.draw: "values": [{a}, {b}, {c}], "kind": "{kind}", "color": "{color}"<<, "title": "{company} sales", "grid": {=grid}>>`},
	}, {
		"parcel", []string{
			"Get me a shipping quote for a parcel.",
			"It weighs {weight:half a kilo=500|2 kg=2000|3.5 kg=3500|750 g=750|1.2 kg=1200}.",
			"It is going to {country:Canada=CA|Japan=JP|Germany=DE|Brazil=BR|Kenya=KE}.",
			"Use {service:standard|express|overnight} delivery.",
			"<<Insure it for ${value:50..500/25}.>>",
			"<<{signed:Someone must sign for it=true|Nobody needs to sign for it=false}.>>",
		}, []function{{"shipping.quote", "Prices the delivery of a parcel.", []string{
			"grams integer: The weight in grams.", "country string: The destination's two-letter ISO code.", "service standard|express|overnight: The speed.",
			"<<insured_value integer: The insured value in dollars.>>", "<<signature boolean: Whether delivery needs a signature.>>",
		}}},
		[]string{`shipping.quote: "grams": {=weight}, "country": "{=country}", "service": "{service}"<<, "insured_value": {value}, "signature": {=signed}>>`},
	}, {
		"server", []string{
			"Start a new virtual machine for me.",
			"It needs {cpus:2|4|8|16} CPUs.",
			"Give it {memory:4|8|16|32|64} GB of memory.",
			"Run it in {region:Europe=eu|the United States=us|Asia=asia}.",
			"<<Install {image:Debian=debian|Ubuntu=ubuntu|Fedora=fedora} on it.>>",
			"<<Open ports {low:22|80|443} and {high:3000|5432|8080}.>>",
		}, []function{{"cloud.create_machine", "Creates and starts a virtual machine.", []string{
			"cpus integer: The number of CPUs.", "memory_gb integer: The memory in GB.", "region eu|us|asia: Where it runs.",
			"<<image debian|ubuntu|fedora: The operating system.>>", "<<ports []integer: The ports to open, in rising order.>>",
		}}},
		[]string{`cloud.create_machine: "cpus": {cpus}, "memory_gb": {memory}, "region": "{=region}"<<, "image": "{=image}", "ports": [{low}, {high}]>>`},
	}}
}

// severalCalls need two or three calls that share some of their facts.
func severalCalls() []errand {
	return []errand{{
		"forecasts", []string{
			"Get me the weather forecast for the cities I care about.",
			"One is {home:@city}, where I live.",
			"I also want {away:@city}, which I will be visiting.",
			"I want to see {days:3..7} days ahead everywhere.",
			"<<Include {other:@city} too, where my parents live.>>",
			"<<Give all temperatures in {unit:Celsius=celsius|Fahrenheit=fahrenheit}.>>",
		}, []function{{"weather.forecast", "Returns the forecast for one city.", []string{
			"city string: The city, without its country.", "days integer: How many days ahead.", "<<unit celsius|fahrenheit: The temperature scale.>>",
		}}}, []string{
			`weather.forecast: "city": "{home}", "days": {days}<<, "unit": "{=unit}">>`,
			`weather.forecast: "city": "{away}", "days": {days}<<, "unit": "{=unit}">>`,
			`<<weather.forecast: "city": "{other}", "days": {days}, "unit": "{=unit}">>`,
		},
	}, {
		"repayments", []string{
			"Pay back the friends I owe money to.",
			"I owe {a:@person} ${x:10..90/5}.",
			"{b:@person} should get ${y:12..98/2}.",
			"Take the money from my {account:checking|savings|travel} account.",
			"<<I also borrowed ${z:100..300/10} from {c:@person}.>>",
			`<<Put the note "{note:tickets|dinner|holiday|groceries}" on every payment.>>`,
		}, []function{{"bank.transfer", "Sends money to one contact.", []string{
			"to string: The contact's first name.", "amount integer: The amount in dollars.", "account checking|savings|travel: The account to pay from.", "<<note string: A note for the recipient.>>",
		}}}, []string{
			`bank.transfer: "to": "{a}", "amount": {x}, "account": "{account}"<<, "note": "{note}">>`,
			`bank.transfer: "to": "{b}", "amount": {y}, "account": "{account}"<<, "note": "{note}">>`,
			`<<bank.transfer: "to": "{c}", "amount": {z}, "account": "{account}", "note": "{note}">>`,
		},
	}, {
		"hotel-and-car", []string{
			"Book a hotel and a rental car for my trip.",
			"The trip is to {city:@city}.",
			"I need the hotel for {nights:2..9} nights, and the car for as many days.",
			"The car should be a {size:compact|sedan|van}.",
			"<<The hotel should have {stars:3..5} stars.>>",
			"<<I want the car with {gearbox:an automatic=true|a manual=false} gearbox.>>",
		}, []function{
			{"book_hotel", "Books a hotel room.", []string{"city string: The city, without its country.", "nights integer: How many nights.", "<<stars integer: The hotel's class.>>"}},
			{"rent_car", "Rents a car.", []string{"city string: The city, without its country.", "days integer: How many days.", "size compact|sedan|van: The kind of car.", "<<automatic boolean: Whether the gearbox is automatic.>>"}},
		}, []string{
			`book_hotel: "city": "{city}", "nights": {nights}<<, "stars": {stars}>>`,
			`rent_car: "city": "{city}", "days": {nights}, "size": "{size}"<<, "automatic": {=gearbox}>>`,
		},
	}, {
		"currencies", []string{
			"Tell me what my money is worth in other currencies.",
			"I have {amount:150..950/50} {from:US dollars=USD|euros=EUR|British pounds=GBP}.",
			"I want to see it in {a:Japanese yen=JPY|Indian rupees=INR|Thai baht=THB}.",
			"Convert it to {b:Swiss francs=CHF|Swedish kronor=SEK|Polish zloty=PLN} as well.",
			"<<Show it in {c:Mexican pesos=MXN|Canadian dollars=CAD|Brazilian reais=BRL} too.>>",
			"<<Round every result to {places:2..4} decimal places.>>",
		}, []function{{"convert_currency", "Converts an amount to one other currency.", []string{
			"amount integer: The amount.", "source string: Its currency's three-letter code.", "target string: The three-letter code to convert to.", "<<decimals integer: How many decimal places to keep.>>",
		}}}, []string{
			`convert_currency: "amount": {amount}, "source": "{=from}", "target": "{=a}"<<, "decimals": {places}>>`,
			`convert_currency: "amount": {amount}, "source": "{=from}", "target": "{=b}"<<, "decimals": {places}>>`,
			`<<convert_currency: "amount": {amount}, "source": "{=from}", "target": "{=c}", "decimals": {places}>>`,
		},
	}, {
		"interview", []string{
			"Put an interview in my calendar, and send the candidate an invitation.",
			"The candidate is {who:@person}.",
			"The interview is on {day:@weekday}.",
			"It starts at {time:9:30 am=09:30|11 am=11:00|1:15 pm=13:15|3 pm=15:00|4:45 pm=16:45}.",
			"<<Block {minutes:30..90/15} minutes in my calendar.>>",
			"<<Send the invitation by {channel:email=email|text message=sms}.>>",
		}, []function{
			{"calendar.add_interview", "Adds an interview to this week's calendar.", []string{"candidate string: The candidate's first name.", "day string: The day of the week, in full.", "time string: The start, as 24-hour HH:MM.", "<<minutes integer: How long it lasts.>>"}},
			{"send_invitation", "Invites someone to the interview booked for them.", []string{"to string: The person's first name.", "<<channel email|sms: How to send it.>>"}},
		}, []string{
			`calendar.add_interview: "candidate": "{who}", "day": "{day}", "time": "{=time}"<<, "minutes": {minutes}>>`,
			`send_invitation: "to": "{who}"<<, "channel": "{=channel}">>`,
		},
	}, {
		"photo-sizes", []string{
			"Export my photo as a thumbnail and as a banner.",
			"The photo is {animal:@animal}.raw.",
			"The thumbnail should be {small:100..300/20} pixels wide.",
			"The banner should be {large:1200..2400/200} pixels wide.",
			"<<Save the thumbnail as {first:png|gif} and the banner as {second:jpeg|webp}.>>",
			"<<Use quality {quality:60..95/5} for both.>>",
		}, []function{{"image.export", "Saves a copy of an image at one width.", []string{
			"file string: The name of the source file.", "width integer: The width in pixels.", "<<format png|gif|jpeg|webp: The format of the copy.>>", "<<quality integer: From 1 to 100.>>",
		}}}, []string{
			`image.export: "file": "{animal}.raw", "width": {small}<<, "format": "{first}", "quality": {quality}>>`,
			`image.export: "file": "{animal}.raw", "width": {large}<<, "format": "{second}", "quality": {quality}>>`,
		},
	}, {
		"support-ticket", []string{
			"Hand over a support ticket and set its priority.",
			"It is ticket {id:4100..4199}.",
			"{who:@person} should take it over.",
			"The priority should be {priority:low|normal|high|urgent}.",
			"<<Label it as {label:billing|login|outage|refund} too.>>",
			"<<{notify:Notify=true|Don't notify=false} the new owner.>>",
		}, []function{
			{"tickets.assign", "Gives a ticket a new owner.", []string{"ticket_id integer: The ticket's number.", "owner string: The owner's first name.", "<<notify boolean: Whether to tell the new owner.>>"}},
			{"tickets.set_priority", "Sets a ticket's priority.", []string{"ticket_id integer: The ticket's number.", "priority low|normal|high|urgent: The priority."}},
			{"tickets.add_label", "Adds a label to a ticket.", []string{"ticket_id integer: The ticket's number.", "label billing|login|outage|refund: The label."}},
		}, []string{
			`tickets.assign: "ticket_id": {id}, "owner": "{who}"<<, "notify": {=notify}>>`,
			`tickets.set_priority: "ticket_id": {id}, "priority": "{priority}"`,
			`<<tickets.add_label: "ticket_id": {id}, "label": "{label}">>`,
		},
	}}
}
