package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// writings are the custom tasks of easy and standard. Each has a check that
// needs a computed value, or words from two shards put together.
func writings(l level) []*template {
	return templatesOf(l, slices.Concat(messages(), labels()))
}

// messages are notes to other people.
func messages() []writing {
	return []writing{{
		name: "invitation",
		shards: []string{
			`Write a short dinner invitation that starts with "Dear" and the guest's full name.`,
			"The guest's first name is {who:@person}.",
			"The dinner is on {day:@day}.",
			"The guest's last name is {last:@surname}.",
			"<<Mention that I am cooking {dish:@dish}.>>",
			"<<Ask the guest to bring a few {fruit:@fruit}.>>",
		},
		checks: []check{phrase("dear {who} {last}"), word("{day}"), word("<<{dish}>>"), word("<<{fruit}>>")},
		reply:  "Dear {who} {last}, please join me for dinner on {day}.<< I am cooking {dish}, so do bring some {fruit}.>>",
	}, {
		name: "order-total",
		shards: []string{
			"Write a short order confirmation that greets the customer by name and gives the total price in digits.",
			"The customer is {who:@person}.",
			"The order is for {count:3..6} candles.",
			"A candle costs ${price:7..12}.",
			"<<Shipping adds ${shipping:4..9} to the total.>>",
			"<<Say that the parcel will arrive on {day:@weekday}.>>",
		},
		derive: func(v *values) { v.set("total", v.n("count")*v.n("price")+v.optional("shipping")) },
		checks: []check{word("{who}"), amount("{total}"), word("<<{day}>>")},
		reply:  "Hello {who}, your candles come to ${total}.<< They will arrive on {day}.>>",
	}, {
		name: "meeting-end",
		shards: []string{
			"Write a short calendar note that gives the day of our workshop and the time at which it ends, in digits.",
			"The workshop is on {day:@weekday}.",
			"The workshop starts at {start:1..4} pm.",
			"The sessions take {hours:2..4} hours in all.",
			"<<Breaks make the workshop another {pause:15|30|45} minutes longer.>>",
			"<<Mention that {who:@person} is leading it.>>",
		},
		derive: func(v *values) {
			end, minutes := v.n("start")+v.n("hours"), v.optional("pause")
			v.set("end", fmt.Sprintf("%d:%02d", end, minutes))
			v.set("clock", fmt.Sprintf(`(?:0?%d|%d)[:.]%02d(?:\s*p\.?m)?`, end, end+12, minutes))
			if minutes == 0 {
				v.set("clock", fmt.Sprintf(`%s|%d\s*(?:p\.?m|o.clock)`, v.fill("{clock}"), end))
			}
		},
		checks: []check{word("{day}"), phrase("{clock}"), word("<<{who}>>")},
		reply:  "The workshop on {day} ends at {end} pm.<< {who} leads it.>>",
	}, {
		name: "birthday-age",
		shards: []string{
			"Write a short birthday message that names my cousin and says, in digits, how old my cousin is turning.",
			"My cousin is called {who:@person}.",
			"I am {age:20..35} years old.",
			"My cousin is turning exactly {gap:2..9} years older than I am.",
			"<<Mention my cousin's love of {hobby:@hobby}.>>",
			"<<Sign it with my name, {me:@person}.>>",
		},
		derive: func(v *values) { v.set("turning", v.n("age")+v.n("gap")) },
		checks: []check{word("{who}"), phrase("{turning}(?:st|nd|rd|th)?"), word("<<{hobby}>>"), word("<<{me}>>")},
		reply:  "Happy birthday, {who}, and welcome to {turning}!<< Enjoy a year of {hobby}. Love, {me}>>",
	}, {
		name: "out-of-office",
		shards: []string{
			"Write a short out-of-office reply that gives the date of my first day back and whom to contact.",
			"My first day away is {month:@month} {first:3..12}.",
			"I am away for {days:4..14} calendar days, counting the first.",
			"People should contact {who:@person}.",
			"<<Say that I am at a conference in {city:@city}.>>",
			"<<Give my colleague's extension, which is {extension:210..890/10}.>>",
		},
		derive: func(v *values) {
			v.set("back", v.n("first")+v.n("days"))
			v.set("short", v.s("month")[:3])
		},
		checks: []check{
			phrase(`{short}[a-z.]* (?:the )?0?{back}(?:st|nd|rd|th)?|{back}(?:st|nd|rd|th)? (?:of )?{short}[a-z]*`),
			word("{who}"), word("<<{city}>>"), phrase("<<x?{extension}>>"),
		},
		reply: "I am away<< in {city}>> and will return on {month} {back}. Please contact {who}<< on extension {extension}>>.",
	}, {
		name: "payment-reminder",
		shards: []string{
			"Write a short, polite reminder to a client that gives the amount still owed, in digits, and the day it is due.",
			"The invoice was for ${total:300..900/100}.",
			"The client paid a deposit of ${paid:20..140/20}.",
			"The rest is due on {day:@weekday}.",
			"<<A late fee of ${fee:15..45/10} has been added to what is owed.>>",
			"<<Name the client's company, {company:@company}.>>",
		},
		derive: func(v *values) { v.set("owed", v.n("total")-v.n("paid")+v.optional("fee")) },
		checks: []check{amount("{owed}"), word("{day}"), word("<<{company}>>")},
		reply:  "A friendly reminder<< to {company}>>: ${owed} is due on {day}.",
	}, {
		name: "lost-pet",
		shards: []string{
			"Write a short poster that names my lost pet, with its color right before the kind of animal.",
			"My pet is a {kind:cat|dog|rabbit|parrot|ferret}.",
			"My pet is {color:black|white|brown|golden|gray}.",
			"My pet is called {pet:@pet}.",
			"<<Say that it was last seen near the {venue:@venue}.>>",
			"<<Offer a reward of ${reward:25..200/25}.>>",
		},
		checks: []check{phrase("{color} {kind}"), word("{pet}"), word("<<{venue}>>"), amount("<<{reward}>>")},
		reply:  "Lost: {pet}, a friendly {color} {kind}.<< Last seen near the {venue}. Reward: ${reward}.>>",
	}, {
		name: "library-due",
		shards: []string{
			"Write a short notice that tells a library member, by name, on which day of the week a laptop is due back.",
			"The member is {who:@person}.",
			"The laptop was borrowed on {day:@day}.",
			"The standard loan ends {days:2..3} days after the day of borrowing.",
			"<<This loan was extended by another {more:2..3} days.>>",
			"<<Say to return it to our {city:@city} branch.>>",
		},
		derive: func(v *values) {
			week := pool("day")
			v.set("due", week[(slices.Index(week, v.s("day"))+v.n("days")+v.optional("more"))%len(week)])
		},
		checks: []check{word("{who}"), word("{due}"), word("<<{city}>>")},
		reply:  "{who}, your laptop is due back on {due}<< at our {city} branch>>.",
	}}
}

// labels are texts with a fixed form.
func labels() []writing {
	return []writing{{
		name: "email-address",
		shards: []string{
			"Give me our new colleague's email address. We use the form first.last@company.com.",
			"The first name is {who:@person}.",
			"The last name is {last:@surname}.",
			"Our company is {company:@company}.",
			"<<That name is taken, so add the number {n:2..9} just before the @.>>",
			"<<Also say that the address will work from {day:@weekday}.>>",
		},
		checks: []check{phrase(`{who}\.{last}<<{n}>>@\w+`), phrase(`\w+@{company}\.com`), word("<<{day}>>")},
		reply:  "The address is {who}.{last}<<{n}>>@{company}.com<<, and it works from {day}>>.",
	}, {
		name: "file-name",
		shards: []string{
			"Suggest a file name for my document in the form topic_month<<_year_vVERSION>>.extension.",
			"The topic is {paper:@paper}.",
			"The month, which I want written out in full, is {month:@month}.",
			"The extension is {type:pdf|docx|txt|odt}.",
			"<<The year is {year:2019..2026}.>>",
			"<<This is version {n:2..9}.>>",
		},
		checks: []check{{"contains", "{paper}_{month}"}, {"contains", "<<_{year}_v{n}>>.{type}"}},
		reply:  "{paper}_{month}<<_{year}_v{n}>>.{type}",
	}, {
		name: "contact-json",
		shards: []string{
			`Write a contact as a JSON object with the keys "name", "city" and "age"<<, plus "job" and "hobby">>.`,
			"The name is {who:@person}.",
			"The contact lives in {city:@city}.",
			"The age, as a number, is {age:21..68}.",
			`<<The job is "{job:@job}".>>`,
			`<<The hobby is "{hobby:@hobby}".>>`,
		},
		checks: []check{
			{"json", `{"name": "{who}"}`}, {"json", `{"city": "{city}"}`}, {"json", `{"age": {age}}`},
			{"json", `<<{"job": "{job}"}>>`}, {"json", `<<{"hobby": "{hobby}"}>>`},
		},
		reply: `{"name": "{who}", "city": "{city}", "age": {age}<<, "job": "{job}", "hobby": "{hobby}">>}`,
	}, {
		name: "guest-list",
		shards: []string{
			"Put my guests' names on one line in alphabetical order, separated by commas.",
			"My neighbor {a:@person} is coming.",
			"My colleague {b:@person} is coming.",
			"My cousin {c:@person} is coming.",
			"<<My old roommate {d:@person} is coming.>>",
			"<<My coach {e:@person} is coming.>>",
		},
		derive: func(v *values) {
			var names []string
			for _, b := range v.template.blanks {
				names = append(names, v.s(b.name))
			}
			slices.Sort(names)
			v.set("list", strings.Join(names, ", "))
			v.set("order", strings.Join(names, `[,\s]+(?:and )?`))
		},
		checks: []check{phrase("{order}")},
		reply:  "{list}",
	}, {
		name: "hashtag",
		shards: []string{
			"Write a short post about our festival that ends with a hashtag made of the city followed by the activity<< and then the year>>.",
			"The festival is in {city:@city}.",
			"The activity is {hobby:@hobby}.",
			"Say that it opens on {day:@day}.",
			"<<The year is {year:2025..2030}.>>",
			"<<Mention that tickets cost ${price:8..30}.>>",
		},
		checks: []check{{"contains", "#{city}{hobby}<<{year}>>"}, word("{day}"), amount("<<{price}>>")},
		reply:  "Our festival opens on {day}!<< Tickets are ${price}.>> #{city}{hobby}<<{year}>>",
	}, {
		name: "booking-code",
		shards: []string{
			"Make a booking code from the guest's two initials, a hyphen and the room number<<, then another hyphen and the number of nights>>.",
			"The guest's first name is {who:Priya|Carlos|Hannah|Yusuf|Olivia|Kenji|Fatima|Lucas|Diego|Sophie}.",
			"The guest's last name is {last:Novak|Tanaka|Garcia|Patel|Murphy|Rossi|Bennett|Jensen}.",
			"The room number is {room:101..140}.",
			"<<The guest arrives on the {in:4..9}th.>>",
			"<<The guest leaves on the {out:11..19}th of the same month.>>",
		},
		derive: func(v *values) {
			code := v.s("who")[:1] + v.s("last")[:1] + "-" + v.s("room")
			if v.has("in") {
				code += "-" + strconv.Itoa(v.n("out")-v.n("in"))
			}
			v.set("code", code)
		},
		checks: []check{word("{code}")},
		reply:  "The booking code is {code}.",
	}}
}
