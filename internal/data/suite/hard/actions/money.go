package actions

import (
	"cmp"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// bill has one total, worked out in steps, on which every call depends.
func bill() scenario {
	payment := []string{
		"payee Acme|Northway|Brightline|Oakfield|Redstone: Who is paid.",
		"dollars integer: The amount.", "date date: The day that it goes out.",
		"account checking|savings|business|joint=checking: The account that pays.",
		"reference string=none: The reference that the payee sees.",
		"notify_payee boolean=false: Whether the payee gets an email about it.",
	}
	const accounts = "checking|savings|business|joint|reserve"
	return scenario{
		name: "bill",
		functions: []function{
			define("transfer.send", "Pay someone by bank transfer.", payment...),
			define("check.mail", "Pay someone by paper check.", payment...),
			define("account.move", "Move money between the user's own accounts.",
				"source "+accounts+": Where it comes from.", "target "+accounts+": Where it goes.",
				"dollars integer: The amount.", "date date: The day."),
			define("money.request", "Ask someone for money.", "person string: Their first name.",
				"dollars integer: The amount."),
			define("reminder.add", "Remind the user to look at a bill.", "date date: The day of the reminder."),
			define("card.freeze", "Freeze a lost card.", "card string: Its last four digits."),
		},
		goal: []string{"I need to pay a bill by bank transfer", "can you set up a bank transfer for a bill"},
		remarks: []string{
			"I've been with this bank for 17 years", "the invoice is printed on pink paper for some reason",
			"paperwork is my least favourite part of the week", "their office has a really nice fish tank",
			"I was on hold with them for 35 minutes once", "found the invoice under the fruit bowl",
		},
		facts: []dialog.Fact{
			dialog.Needed("payee", "who gets paid", choices("Acme|Northway|Brightline|Oakfield|Redstone"),
				"the money goes to {}", "I'm paying {}"),
			// Any discount and tax leave an even number of dollars of a multiple of 800.
			dialog.Needed("price", "the price", dialog.Numbers(2400, 9600, 800), "the price is ${}", "it's a price of ${}").
				WithSmall(dialog.Numbers(20, 90, 10)).After("payee", "their price is ${}"),
			dialog.Needed("date", "the payment date", dates(), "the payment date is {}", "payment date: {}").WithSmall(verbatim(dates())),
			dialog.Optional("discount", "the discount", dialog.Numbers(5, 25, 5),
				"I get a {}% discount on the price alone, before anything else is added or taken off",
				"there's a discount of {}%, taken first and only off the price").
				After("price", "I get a {}% discount on just that, before anything else is added or taken off"),
			dialog.Optional("tax", "the tax rate", dialog.Numbers(5, 20, 5),
				"{}% tax comes on top, worked out on the price after any discount and on nothing else",
				"tax isn't included: it's {}% of just the price, after any discount"),
			dialog.Optional("shipping", "the shipping charge", dialog.Numbers(24, 96, 12),
				"shipping is ${} on top, with no tax or discount on it",
				"they charge a flat ${} for shipping, untaxed, undiscounted"),
			dialog.Optional("deposit", "the deposit", dialog.Numbers(110, 350, 40),
				"I already paid a ${} deposit, which comes off the total at the very end",
				"as the last step, take the ${} deposit I paid off what I owe"),
			dialog.Optional("early", "paying early", dialog.Numbers(2, 9, 1),
				"to be safe, start paying {} days before the payment date I give",
				"treat my payment date as a deadline and actually start paying {} days earlier").
				After("date", "to be safe, actually start paying {} days before that"),
			dialog.Optional("account", "which account pays the bill", choices("savings|business|joint"),
				"pay the whole bill from my {} account", "the {} account pays for all of this bill"),
			dialog.Optional("reference", "the reference", choices("KX4471|PL9023|RT3185|MW7760"),
				"the reference on every payment is {}", "use {} as the reference on every payment"),
			flag("notify", "emailing the payee", "the payee should get an email for every payment",
				"turn on the email to the payee for each payment"),
			dialog.Optional("fund", "moving money from the reserve", dialog.Numbers(2, 6, 1),
				"{} days before the very first money goes to the payee, move all I still owe, in one go, from my reserve to the paying account",
				"fund the paying account from my reserve with all I still owe, in one go, {} days before paying really starts"),
			dialog.Optional("share", "asking someone for half", choices("Priya|Tomas|Amara|Felix"),
				"request from {} half of the whole amount that I owe on this bill as of today",
				"{} owes me half of all that's unpaid on this bill today, send one request for it"),
			dialog.Optional("reminder", "the reminder", dialog.Numbers(3, 12, 1),
				"remind me to look at this bill {} days after the last money goes to the payee",
				"set a reminder for {} days after the day the bill is actually paid off"),
			flag("check", "paper checks", "the payee takes no transfers, it turns out. paper checks only",
				"whatever I pay has to go by paper check, not transfer").AgainstTheGuess(),
			dialog.Optional("first", "paying in two parts", dialog.Numbers(300, 900, 100),
				"pay it in two parts: ${} first, and all the rest two weeks after that",
				"not all at once. the first payment is ${}, the remainder follows two weeks later").AgainstTheGuess(),
		},
		full: `Please pay a bill from {{.payee}} by {{if .check}}paper check{{else}}bank transfer{{end}}
			{{- with .account}}, out of my {{.}} account{{end}}. The price is ${{.price}}
			{{- with .discount}}, less a discount of {{.}}%{{end}}.
			{{- with .tax}} Tax of {{.}}% is added to {{if $.discount}}the discounted{{else}}that{{end}} price.{{end}}
			{{- with .shipping}} Shipping adds a flat ${{.}}, which is neither taxed nor discounted.{{end}}
			{{- with .deposit}} A deposit of ${{.}} that I have already paid comes off the final total.{{end}}
			The payment date is {{.date}}{{with .early}}, but to be safe, start paying {{.}} days before it{{end}}.
			{{- with .first}} Pay ${{.}} first, and the remainder two weeks after that.{{end}}
			{{- with .reference}} Every payment should carry the reference {{.}}.{{end}}
			{{- if .notify}} The payee should be emailed about each payment.{{end}}
			{{- with .fund}} Move all that I still owe from my reserve to the paying account in one go, {{.}} days before
			any money goes to the payee.{{end}}
			{{- with .share}} Send {{.}} one request for half of all that I owe on this bill as of today.{{end}}
			{{- with .reminder}} Remind me to look at the bill {{.}} days after it has been paid off.{{end}}`,
		calls: billCalls,
	}
}

func billCalls(v dialog.Values) []call {
	total := v.N("price")*(100-v.N("discount"))*(100+v.N("tax"))/10_000 + v.N("shipping") - v.N("deposit")
	first := v.N("date") - v.N("early")
	last := either(v.Has("first"), first+14, first)
	pay, account := either(v.Has("check"), "check.mail", "transfer.send"), cmp.Or(v.Code("account"), "checking")
	payment := args{
		"payee": v.Code("payee"), "dollars": total - v.N("first"), "date": date(last),
		"account": account, "reference": v.Code("reference"), "notify_payee": v.Has("notify"),
	}
	return append([]call{{pay, payment}}, asked(v, []extra{
		{"first", pay, payment.with(args{"dollars": v.N("first"), "date": date(first)})},
		{"fund", "account.move", args{
			"source": "reserve", "target": account, "dollars": total, "date": date(first - v.N("fund")),
		}},
		{"share", "money.request", args{"person": v.Code("share"), "dollars": total / 2}},
		{"reminder", "reminder.add", args{"date": date(last + v.N("reminder"))}},
	})...)
}

// rental has one call with many filters, whose bounds are not said as the function takes them.
func rental() scenario {
	filters := []string{
		"city string: The city, by its name alone.",
		"min_bedrooms integer: The fewest bedrooms.", "max_rent integer: The highest rent, in dollars a month.",
		"min_rent integer=0: The lowest rent, in dollars a month.",
		"min_area integer=0: The smallest area, in square metres.",
		"min_floor integer=0: The lowest floor that is accepted.",
		"max_year integer=9999: The latest year of building that is accepted.",
		"max_station_metres integer=0: The longest way to a station; 0 for no limit.",
		"pet none|cat|dog|rabbit=none: A pet that must be allowed.",
		"furnished boolean=false: Whether it must be furnished.",
		"parking boolean=false: Whether it must have parking.",
	}
	return scenario{
		name: "rental",
		functions: []function{
			define("rentals.search", "Search the apartments for rent in one city.", filters...),
			define("rentals.alert", "Send the user new apartments for rent in one city, from now on.",
				append([]string{"frequency hourly|daily|weekly: How often."}, filters...)...),
			define("sales.search", "Search the apartments for sale in one city.", "city string: The city, by its name alone.",
				"max_price integer: The highest price, in dollars."),
			define("agent.call", "Ask an agent to phone the user.", "agent string: The agent's name."),
		},
		goal: []string{"search apartments to rent for me", "I'm looking for an apartment to rent, run a search"},
		remarks: []string{
			"this will be my 8th move, ugh", "I really should start packing my books",
			"my sister says I'm too picky", "I found my first place on a noticeboard, those were the days",
			"I still have 14 boxes from last time", "house hunting always makes me hungry",
		},
		facts: []dialog.Fact{
			dialog.Needed("city", "my first choice of city", choices("Denver|Austin|Seattle|Boston|Chicago|Atlanta"),
				"look in {}", "the city is {}"),
			dialog.Needed("bedrooms", "how many bedrooms to sleep in", dialog.Numbers(2, 5, 1),
				"I need at least {} bedrooms to sleep in", "{} bedrooms for sleeping, minimum"),
			dialog.Needed("budget", "my own budget", dialog.Numbers(1800, 3600, 100),
				"my own budget is ${} a month at most",
				"I can pay up to ${} a month myself").WithSmall(dialog.Numbers(500, 900, 100)),
			dialog.Optional("partner", "my partner's contribution", dialog.Numbers(350, 950, 100),
				"my partner puts in ${} a month on top of my own budget",
				"on top of what I can pay, my partner gives ${} a month").
				After("budget", "my partner puts in ${} a month on top of that"),
			dialog.Optional("bills", "the utility bills", dialog.Numbers(120, 280, 40),
				"${} of the monthly money has to go to utility bills, so it's not there for rent",
				"keep ${} a month of the money aside for utility bills, that lowers the rent cap"),
			dialog.Optional("cheap", "the lowest rent", dialog.Numbers(600, 1100, 100),
				"nothing with rent under ${} a month, those are scams", "rent should be at least ${} a month"),
			flag("office", "the home office", "I need one spare bedroom as a home office, beyond the ones for sleeping",
				"count one extra bedroom for my home office").After("bedrooms", "plus one more of those as a home office"),
			dialog.Optional("area", "the area", dialog.Numbers(22, 34, 3),
				"minimum area is {} square metres times the minimum bedrooms in your filter",
				"for the smallest area take {} square metres per bedroom that I require, whatever it's used for"),
			dialog.Optional("floor", "the floor", dialog.Numbers(2, 7, 1),
				"it has to be higher than floor {}", "floor {} and anything below it is out"),
			dialog.Optional("year", "the year it was built", dialog.Numbers(1940, 1990, 10),
				"only places built before {}", "nothing built in {} or later"),
			dialog.Optional("walk", "the walk to a station", dialog.Numbers(6, 15, 3),
				"at most {} minutes' walk to a station, and I do 80 metres a minute",
				"I walk 80 metres a minute and want a station within {} minutes"),
			dialog.Optional("pet", "my pet", choices("cat|dog|rabbit"), "my pet is a {}, it must be allowed",
				"they have to allow my {}"),
			flag("furnished", "furniture", "furnished only", "it needs to come with furniture"),
			flag("parking", "parking", "parking is a must", "only places that have parking"),
			dialog.Optional("other", "wanting a second city", choices("Dallas|Phoenix|Miami"),
				"my second city is {}, same filters unless I name an exception",
				"cover a second city, {}, with the same filters, barring any exception I give").
				After("city", "besides there, my second city is {}, same filters"),
			dialog.Optional("dearer", "the higher rent cap", dialog.Numbers(75, 375, 100),
				"as an exception, the rent cap in the second city is ${} higher than in the first",
				"for the second city only, I can stretch the rent cap by ${}").Needing("other").AgainstTheGuess(),
			dialog.Optional("alert", "wanting alerts", choices("hourly|daily|weekly"),
				"don't run any search now. I just want {} alerts with all my filters",
				"skip searching, set up {} alerts instead, same criteria").AgainstTheGuess(),
		},
		full: `Please {{with .alert}}set up {{.}} alerts, rather than a search, for{{else}}search for{{end}} apartments to
			rent in {{.city}}. I need at least {{.bedrooms}} bedrooms for sleeping
			{{- if .office}}, and one more as a home office{{end}}.
			{{- with .area}} The area must be at least {{.}} square metres for every bedroom that I require, whatever its
			use.{{end}} I can spend up to ${{.budget}} a month{{with .partner}}, and my partner adds ${{.}} to that{{end}}.
			{{- with .bills}} Out of this money, ${{.}} a month goes to utility bills rather than rent.{{end}}
			{{- with .cheap}} Leave out anything with a rent below ${{.}}.{{end}}
			{{- with .floor}} The apartment must be above floor {{.}}.{{end}}
			{{- with .year}} The building must date from before {{.}}.{{end}}
			{{- with .walk}} A station must be within {{.}} minutes on foot, at 80 metres a minute.{{end}}
			{{- with .pet}} My {{.}} must be allowed.{{end}}
			{{- if .furnished}} I want a furnished place.{{end}}
			{{- if .parking}} Parking is essential.{{end}}
			{{- with .other}} Do the same for {{.}}{{with $.dearer}}, except that the rent cap there is ${{.}} higher{{end}}.
			{{- end}}`,
		calls: rentalCalls,
	}
}

func rentalCalls(v dialog.Values) []call {
	bedrooms, rent := v.N("bedrooms")+either(v.Has("office"), 1, 0), v.N("budget")+v.N("partner")-v.N("bills")
	find := either(v.Has("alert"), "rentals.alert", "rentals.search")
	filters := args{
		"city": v.Code("city"), "frequency": v.Code("alert"), "min_bedrooms": bedrooms, "min_area": bedrooms * v.N("area"),
		"max_rent": rent, "min_rent": v.N("cheap"), "max_station_metres": 80 * v.N("walk"),
		"min_floor": either(v.Has("floor"), v.N("floor")+1, 0), "max_year": either(v.Has("year"), v.N("year")-1, 0),
		"pet": v.Code("pet"), "furnished": v.Has("furnished"), "parking": v.Has("parking"),
	}
	return append([]call{{find, filters}}, asked(v, []extra{
		{"other", find, filters.with(args{"city": v.Code("other"), "max_rent": rent + v.N("dearer")})},
	})...)
}
