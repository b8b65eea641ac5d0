package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type finances struct {
	Payees   []string  `json:"payees"`
	Accounts []account `json:"accounts"`
	Offers   []offer   `json:"offers"`
	Bills    []bill    `json:"bills"`
	Charges  []charge  `json:"charges"`
}

type account struct {
	ID      string `json:"id"`
	Balance int    `json:"balance"`
}

type offer struct {
	ID      string `json:"id"`
	Months  int    `json:"months"`
	Rate    string `json:"rate"`
	Minimum int    `json:"minimum"`

	tenths int // of a percent
}

type bill struct {
	ID      string `json:"id"`
	For     string `json:"for"`
	Amount  int    `json:"amount"`
	Due     may    `json:"due"`
	Autopay bool   `json:"autopay"`
}

type charge struct {
	ID       string `json:"id"`
	Merchant string `json:"merchant"`
	Date     may    `json:"date"`
	Amount   int    `json:"amount"`
}

func bank() []family {
	return world[finances]{
		name: "bank", draw: drawFinances,
		role: "You are a bank's agent for Ann. Her accounts are checking, savings and holiday. " + today,
		remarks: []string{
			"I opened my first account with you at 17, feels like ages",
			"money stuff always makes me a bit nervous",
			"sorry, my phone's at 8 percent, plugging it in",
		},
	}.families(payBills(), shareBill(), disputeDuplicates(), lockSavings(), coverPayment())
}

// drawFinances has more in each account than all the bills come to. The bills for
// power, water and phone are never on autopay. No bill or charge is a round sum.
func drawFinances(r *gen.Random, difficulty int) finances {
	f := finances{
		Payees: []string{"Ben", "Cleo", "Dev", "Eva"},
		Accounts: []account{{"checking", r.Between(2000, 3400)}, {"savings", r.Between(4000, 6000)}, {"holiday",
			r.Between(3000, 5000)}},
	}
	terms, purchases := []int{3, 6, 12, 18, 24, 36}, 3+2*difficulty
	bills := []string{"power", "water", "phone", "internet", "gym", "insurance", "dentist", "parking",
		"tutor"}[:4+difficulty]
	if difficulty == 1 {
		terms, purchases, bills = terms[:3], 3, bills[:3]
	}
	for i, tenths := range distinct(r, 20, 49, 1)[:len(terms)] {
		f.Offers = append(f.Offers, offer{fmt.Sprint("D", i+1), terms[i], fmt.Sprintf("%d.%d%%", tenths/10, tenths%10),
			r.Between(1, 7) * 500, tenths})
	}
	for i, what := range bills {
		f.Bills = append(f.Bills, bill{fmt.Sprint("L", i+1), what, r.Between(2, 18)*10 + r.Between(1, 9), may(r.Between(11,
			28)), i > 2 && r.Below(4) == 0})
	}
	// A purchase is on an odd day, and may be repeated on that day or the next. So a
	// range that starts on an odd day never parts the two.
	for _, amount := range distinct(r, 11, 89, 2)[:purchases] {
		c := charge{Merchant: gen.OneOf(r, []string{"Brewbar", "Fuelco", "Streamly"}), Date: may(1 + 2*r.Below(4)),
			Amount: amount}
		f.Charges = append(f.Charges, c)
		if n := r.Below(4); n > 0 {
			c.Date += may(n / 3)
			f.Charges = append(f.Charges, c)
		}
	}
	f.Charges = gen.Shuffled(r, f.Charges)
	slices.SortStableFunc(f.Charges, func(a, b charge) int { return cmp.Compare(a.Date, b.Date) })
	for i := range f.Charges {
		f.Charges[i].ID = fmt.Sprint("C", i+1)
	}
	return f
}

func (f finances) balance(id string) int {
	return first(f.Accounts, func(a account) bool { return a.ID == id }).Balance
}

func send(payee string, amount int) call {
	return call{"send_money", gen.Object{"payee": payee, "amount": amount}}
}

func accounts() []dialog.Value { return dialog.Choices("checking", "savings", "holiday") }

func friends() []dialog.Value { return dialog.Choices("Ben", "Cleo", "Dev") }

func payBills() errand[finances] {
	return errand[finances]{
		name: "bills", tools: "list_bills pay_bill", rules: []string{"Never pay a bill that is on autopay."},
		goal: []string{"I want to get the bills that are due soon paid", "time to deal with my upcoming bills"},
		facts: []dialog.Fact{
			dialog.Needed("due", "the cut-off date", days(18, 21, 24), "I mean those due on or before {{.due}}",
				"the cut-off is {{.due}}, that day included").
				WithSmall(days(14, 18, 21)),
			dialog.Needed("from", "the account to pay from", accounts(), "it all comes out of {{.from}}", "use my {{.from}} account"),
			dialog.Optional("skip", "the bill to skip", dialog.Choices("internet", "gym"), "skip the {{.skip}} bill",
				"not the {{.skip}} one, I'm contesting it"),
			dialog.Optional("limit", "the limit per bill", dialog.Numbers(100, 150, 50),
				"hold off on any bill over ${{.limit}}, unless I tell you to pay that very one",
				"bills above ${{.limit}} can wait, except one I specifically tell you to pay"),
			dialog.Optional("also", "the bill to pay regardless", dialog.Choices("power", "water", "phone"),
				"the {{.also}} bill gets paid whatever its date or size",
				"include the {{.also}} bill no matter what").AgainstTheGuess(),
			wish("receipt", "receipts", "I want a receipt for each", "with receipts please"),
		},
		full: "Please pay from my {{.from}} account the bills that are due by {{.due}}, inclusive.{{with .skip}} " +
			"Leave out the one for {{.}}.{{end}}" +
			"{{with .limit}} Leave out any that is more than ${{.}}.{{end}}{{with .also}} Pay the one for {{.}} in any case, " +
			"whatever " +
			"its amount or due date.{{end}}{{if .receipt}} Each payment should have a receipt.{{end}}",
		calls: func(f finances, v dialog.Values) (calls []call) {
			for _, b := range f.Bills {
				if b.For == v.Code("also") || !b.Autopay && atMost(b.Due, v, "due") && atMost(b.Amount, v, "limit") &&
					b.For != v.Code("skip") {
					calls = append(calls, call{"pay_bill", gen.Object{"bill": b.ID}}.with(v, "from", "receipt"))
				}
			}
			return calls
		},
	}
}

func shareBill() errand[finances] {
	return errand[finances]{
		name: "share", tools: "send_money", rules: []string{"Send all that she owes a person as one payment."},
		goal: []string{"a friend paid for dinner and I owe them my equal share",
			"need to pay a friend back for my part of a dinner, split evenly"},
		facts: []dialog.Fact{
			dialog.Needed("payee", "who paid", friends(), "{{.payee}} is the one who paid", "the money goes to {{.payee}}"),
			dialog.Needed("total", "the dinner bill", dialog.Numbers(240, 480, 120), "the dinner bill was ${{.total}}",
				"dinner came to ${{.total}}").
				WithSmall(dialog.Numbers(12, 48, 12)),
			dialog.Needed("people", "how many shared it", dialog.Numbers(2, 4, 1), "there were {{.people}} of us, counting me",
				"it's split {{.people}} ways"),
			dialog.Optional("tip", "the tip", dialog.Numbers(10, 20, 10),
				"they also left a {{.tip}}% tip on top of the dinner bill, which we split too",
				"on top of the dinner bill there was a tip of {{.tip}}% of it, shared the same way").AgainstTheGuess(),
			dialog.Optional("taxi", "the taxi", dialog.Numbers(14, 23, 9), "on top of my share I owe them ${{.taxi}} for my taxi",
				"add ${{.taxi}} to what I send, they covered my taxi"),
			dialog.Optional("cash", "the cash I gave", dialog.Numbers(25, 35, 10),
				"I already gave them ${{.cash}} in cash, so take that off",
				"deduct the ${{.cash}} cash I handed over that night"),
			wish("instant", "sending it instantly", "make it an instant payment", "it should arrive instantly"),
			dialog.Optional("from", "the account to pay from", accounts()[1:], "take it from {{.from}}",
				"pay out of my {{.from}} account"),
		},
		full: "{{.payee}} paid a dinner bill of ${{.total}}{{with .tip}}, plus a tip of {{.}}% on that{{end}}, " +
			"and {{.people}} of us, me included, " +
			"are sharing the cost equally.{{with .taxi}} I also owe {{$.payee}} ${{.}} for my own taxi.{{end}}" +
			"{{with .cash}} I have already paid ${{.}} of my debt in cash.{{end}} Please send what I owe" +
			"{{with .from}} from my {{.}} account{{end}}{{if .instant}}, as an instant payment{{end}}.",
		calls: func(_ finances, v dialog.Values) []call {
			share := v.N("total") * (100 + v.N("tip")) / 100 / v.N("people") // the values divide evenly
			return []call{send(v.Code("payee"), share+v.N("taxi")-v.N("cash")).with(v, "from", "instant")}
		},
	}
}

func disputeDuplicates() errand[finances] {
	return errand[finances]{
		name: "dispute", tools: "list_charges dispute",
		rules: []string{"A duplicate has the merchant, amount and date of a charge listed before it. " +
			"Dispute the duplicate, never the first."},
		goal: []string{"I think I got charged twice for some things and want the duplicates disputed",
			"there are duplicate charges on my card to dispute"},
		facts: []dialog.Fact{
			dialog.Needed("merchant", "which local shop it is", dialog.Choices("Brewbar", "Fuelco"),
				"the local shop is {{.merchant}}", "it's about a local shop, {{.merchant}}"),
			dialog.Needed("since", "the date to start from", days(3, 5), "only look at charges from {{.since}} on",
				"start at {{.since}}, ignore anything earlier"),
			wish("streamly", "Streamly", "do the same for my Streamly subscription",
				"duplicates from my Streamly subscription too, on the same terms"),
			dialog.Optional("least", "the smallest amount worth it", dialog.Numbers(30, 50, 20),
				"don't bother with charges under ${{.least}}",
				"only dispute ones of ${{.least}} or more"),
			wish("late", "repeats a day later", "a repeat of the same merchant and amount one day later counts as a "+
				"duplicate too",
				"also treat it as a duplicate if the same merchant took the same amount the day before").AgainstTheGuess(),
			dialog.Optional("refund_to", "where refunds go", accounts()[1:], "refunds should go to {{.refund_to}}",
				"put what I get back into {{.refund_to}}"),
			wish("freeze", "freezing the card", "freeze the card as well", "I'd also like the card frozen"),
		},
		full: "Please dispute the duplicate charges from {{.merchant}}{{if .streamly}} and from Streamly{{end}} " +
			"that are dated {{.since}} or later." +
			"{{if .late}} Count a charge as a duplicate also if it repeats the merchant and amount of one on the previous " +
			"day.{{end}}" +
			"{{with .least}} Leave those of less than ${{.}}.{{end}}{{with .refund_to}} Have the money refunded to my {{.}} " +
			"account.{{end}}" +
			"{{if .freeze}} Please freeze my card too.{{end}}",
		calls: func(f finances, v dialog.Values) (calls []call) {
			for i, c := range f.Charges {
				named := c.Merchant == v.Code("merchant") || c.Merchant == "Streamly" && v.Has("streamly")
				repeats := func(o charge) bool { return o.Amount == c.Amount && (o.Date == c.Date || v.Has("late")) }
				if named && int(c.Date) >= v.N("since") && c.Amount >= v.N("least") && slices.ContainsFunc(f.Charges[:i],
					repeats) {
					calls = append(calls, call{"dispute", gen.Object{"charge": c.ID}}.with(v, "refund_to"))
				}
			}
			if calls != nil && v.Has("freeze") {
				calls = append(calls, call{"set_card", gen.Object{"frozen": true}})
			}
			return calls
		},
	}
}

func lockSavings() errand[finances] {
	return errand[finances]{
		name: "savings", tools: "list_accounts open_deposit",
		rules: []string{"Open one deposit: the one with the highest rate, " +
			"of those that suit her and whose minimum the sum meets."},
		goal: []string{
			"I'd like to lock the spare money in one of my accounts in a deposit, everything above what I keep",
			"thinking of putting all of one account into a deposit, apart from what I say to keep there",
		},
		facts: []dialog.Fact{
			dialog.Needed("from", "which account it is", accounts(), "the account is {{.from}}", "it's the money in {{.from}}"),
			dialog.Needed("keep", "the cushion", dialog.Numbers(300, 900, 300), "keep a cushion of ${{.keep}} in the account",
				"${{.keep}} stays behind as a cushion").
				After("from", "leave ${{.keep}} in there as a cushion"),
			dialog.Optional("months", "the longest term", dialog.Choices("6", "12", "18"),
				"I can't lock it up for more than {{.months}} months",
				"a term of {{.months}} months at most"),
			wish("bills", "leaving money for bills", "besides the cushion, "+
				"leave the total of all my unpaid bills in the account, autopay ones too. don't pay them",
				"on top of the cushion, hold back what all my unpaid bills add up to, autopay included, "+
					"without paying any").AgainstTheGuess(),
			wish("round", "rounding", "as the last step, round the deposit down to a whole hundred",
				"whatever the deposit comes to, round it down to full hundreds"),
			wish("renew", "renewing", "have it renew", "the deposit should renew when it ends"),
		},
		full: "Please put all the money in my {{.from}} account into a deposit, except for ${{.keep}}{{if .bills}} and, " +
			"on top of that, the sum of " +
			"all my unpaid bills, including any on autopay. Do not pay those bills{{end}}.{{if .round}} " +
			"Round the resulting deposit down to a " +
			"multiple of $100.{{end}}{{with .months}} Its term may be no longer than {{.}} months.{{end}}{{if .renew}} " +
			"Set it to renew.{{end}}",
		calls: func(f finances, v dialog.Values) []call {
			sum := f.balance(v.Code("from")) - v.N("keep")
			for _, b := range f.Bills {
				if v.Has("bills") {
					sum -= b.Amount
				}
			}
			if v.Has("round") {
				sum -= sum % 100
			}
			o, ok := least(f.Offers, func(o offer) bool { return o.Minimum <= sum && atMost(o.Months, v, "months") },
				func(o offer) int { return -o.tenths })
			if !ok {
				return nil
			}
			return []call{call{"open_deposit", gen.Object{"offer": o.ID, "amount": sum}}.with(v, "from", "renew")}
		},
	}
}

func coverPayment() errand[finances] {
	return errand[finances]{
		name: "cover", tools: "list_accounts transfer send_money",
		rules: []string{"All payments come from checking, and together must leave at least $100 in it. If they would not, " +
			"first transfer exactly the shortfall, from savings unless she names another account."},
		goal: []string{"I'm buying a friend's old motorbike and need to pay for it",
			"I have to pay a friend for a used motorbike"},
		facts: []dialog.Fact{
			dialog.Needed("payee", "who the seller is", friends(), "the seller is {{.payee}}", "I'm buying it from {{.payee}}"),
			dialog.Needed("amount", "the price of the bike", dialog.Numbers(2800, 3400, 300), "the bike costs ${{.amount}}",
				"we agreed on ${{.amount}} for the bike").
				WithSmall(dialog.Numbers(400, 900, 100)).After("payee", "they want ${{.amount}} for it"),
			dialog.Optional("floor", "what must stay in checking", dialog.Numbers(250, 500, 250),
				"I want at least ${{.floor}} left in checking when all is paid",
				"checking mustn't end up below ${{.floor}}").AgainstTheGuess(),
			wish("holiday", "where a top-up comes from", "if checking needs topping up, take that from holiday",
				"any shortfall comes out of the holiday account"),
			dialog.Optional("eva", "paying Eva", dialog.Numbers(60, 85, 25), "also send Eva ${{.eva}} for her helmet",
				"Eva gets ${{.eva}} for the helmet, separately"),
			dialog.Optional("bill", "the bill to pay", dialog.Choices("power", "water"), "pay my {{.bill}} bill while you're at it",
				"the {{.bill}} bill needs paying too"),
			wish("instant", "paying instantly", "the bike payment, and only that, should be instant",
				"use instant just for the bike money"),
		},
		full: "Please send {{.payee}} ${{.amount}} for a motorbike{{if .instant}}, as an instant payment{{end}}." +
			"{{with .eva}} Also send Eva an ordinary payment of ${{.}} for a helmet.{{end}}{{with .bill}} " +
			"Pay my bill for {{.}} as well.{{end}}" +
			"{{with .floor}} Afterwards, checking should hold no less than ${{.}}.{{end}}" +
			"{{if .holiday}} If it needs a top-up, use my holiday account.{{end}}",
		calls: func(f finances, v dialog.Values) []call {
			calls := []call{send(v.Code("payee"), v.N("amount")).with(v, "instant")}
			short := v.N("amount") + v.N("eva") + max(v.N("floor"), 100) - f.balance("checking")
			if v.Has("eva") {
				calls = append(calls, send("Eva", v.N("eva")))
			}
			if v.Has("bill") {
				b := first(f.Bills, func(b bill) bool { return b.For == v.Code("bill") })
				calls, short = append(calls, call{"pay_bill", gen.Object{"bill": b.ID}}), short+b.Amount
			}
			if short <= 0 {
				return calls
			}
			topUp := call{"transfer", gen.Object{"from": "savings", "to": "checking", "amount": short}}
			if v.Has("holiday") {
				topUp.set("from", "holiday")
			}
			return append([]call{topUp}, calls...)
		},
	}
}
