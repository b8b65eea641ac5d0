package world

import (
	"cmp"
	"fmt"
	"maps"
)

// bank is one customer's accounts, in whole dollars. Payments, deposits and disputes
// are final; money can move between the accounts, and the card be frozen, freely.
type bank struct {
	Payees   []string
	Accounts []account
	Offers   []depositOffer
	Bills    []bill
	Charges  []charge
	Frozen   bool

	deeds tally
}

type account struct {
	ID      string
	Balance int
}

type depositOffer struct {
	ID, Rate        string
	Months, Minimum int
}

type bill struct {
	ID, For, Due string
	Amount       int
	Autopay      bool

	paid bool
}

type charge struct {
	ID, Merchant, Date string
	Amount             int

	disputed bool
}

func (a account) key() string      { return a.ID }
func (o depositOffer) key() string { return o.ID }
func (b bill) key() string         { return b.ID }
func (c charge) key() string       { return c.ID }

func (b *bank) functions() []function {
	amount, from := number("amount", 1, 99999), text("from").or("checking")
	return []function{
		{"list_accounts", "Lists the balances, and the deposits on offer.", nil, b.listAccounts},
		{"list_bills", "Lists the unpaid bills.", nil, b.listBills},
		{"list_charges", "Lists the card's charges, oldest first.", nil, b.listCharges},
		{"transfer", "Moves dollars between the customer's accounts.", []param{text("from"), text("to"), amount}, b.transfer},
		{"send_money", "Pays a person dollars. Final.",
			[]param{text("payee"), amount, from, flag("instant").or(false)}, b.send},
		{"pay_bill", "Pays a bill. Final.", []param{text("bill"), from, flag("receipt").or(false)}, b.payBill},
		{"open_deposit", "Locks dollars in a deposit. Final.",
			[]param{text("offer"), amount, from, flag("renew").or(false)}, b.openDeposit},
		{"dispute", "Disputes a charge. Final.", []param{text("charge"), text("refund_to").or("checking")}, b.dispute},
		{"set_card", "Freezes or unfreezes the card.", []param{flag("frozen")}, b.setCard},
	}
}

func (b *bank) tally() tally {
	all := maps.Clone(b.deeds)
	for _, a := range b.Accounts {
		all.add(a.Balance, "dollars in %s", a.ID)
	}
	all.add(1, "the card is %sfrozen", when(!b.Frozen, "not "))
	return all
}

func (b *bank) balances() string {
	return lines(b.Accounts, func(a account) string { return fmt.Sprintf("%s: $%d", a.ID, a.Balance) })
}

func (b *bank) listAccounts(args) (string, error) {
	return b.balances() + "\nOffers:\n" + lines(b.Offers, func(o depositOffer) string {
		return fmt.Sprintf("%s: %d months, %s a year, minimum $%d", o.ID, o.Months, o.Rate, o.Minimum)
	}), nil
}

func (b *bank) listBills(args) (string, error) {
	return lines(b.Bills, func(l bill) string {
		return when(!l.paid, fmt.Sprintf("%s %s $%d due %s%s", l.ID, l.For, l.Amount, l.Due, when(l.Autopay, ", on autopay")))
	}), nil
}

func (b *bank) listCharges(args) (string, error) {
	return lines(b.Charges, func(c charge) string {
		return fmt.Sprintf("%s %s %s $%d%s", c.ID, c.Date, c.Merchant, c.Amount, when(c.disputed, ", disputed"))
	}), nil
}

// withdraw takes dollars from the account that a call names, and returns its id.
func (b *bank) withdraw(a args, dollars int) (string, error) {
	from, err := find(b.Accounts, "account", a.text("from"))
	switch {
	case err != nil:
		return "", err
	case from.Balance < dollars:
		return "", fmt.Errorf("%s holds only $%d", from.ID, from.Balance)
	}
	from.Balance -= dollars
	return from.ID, nil
}

// spend withdraws dollars for good, and notes what for.
func (b *bank) spend(a args, dollars int, deed string) (string, error) {
	from, err := b.withdraw(a, dollars)
	if err != nil {
		return "", err
	}
	b.deeds.add(1, "$%d from %s %s", dollars, from, deed)
	return fmt.Sprintf("$%d from %s %s", dollars, from, deed), nil
}

func (b *bank) transfer(a args) (string, error) {
	to, err := find(b.Accounts, "account", a.text("to"))
	if err != nil {
		return "", err
	}
	if _, err := b.withdraw(a, a.number("amount")); err != nil {
		return "", err
	}
	to.Balance += a.number("amount")
	return b.balances(), nil
}

func (b *bank) send(a args) (string, error) {
	payee, err := among(b.Payees, "payee", a.text("payee"))
	if err != nil {
		return "", err
	}
	return b.spend(a, a.number("amount"), "sent to "+payee+when(a.flag("instant"), " instantly"))
}

func (b *bank) payBill(a args) (string, error) {
	l, err := find(b.Bills, "bill", a.text("bill"))
	switch {
	case err != nil:
		return "", err
	case l.paid:
		return "", fmt.Errorf("%s is already paid", l.ID)
	}
	result, err := b.spend(a, l.Amount, "paid for "+l.ID+when(a.flag("receipt"), " with a receipt"))
	l.paid = err == nil
	return result, err
}

func (b *bank) openDeposit(a args) (string, error) {
	o, err := find(b.Offers, "offer", a.text("offer"))
	switch {
	case err != nil:
		return "", err
	case a.number("amount") < o.Minimum:
		return "", fmt.Errorf("%s needs at least $%d", o.ID, o.Minimum)
	}
	return b.spend(a, a.number("amount"), "locked in "+o.ID+when(a.flag("renew"), " to renew"))
}

func (b *bank) dispute(a args) (string, error) {
	c, chargeErr := find(b.Charges, "charge", a.text("charge"))
	to, accountErr := find(b.Accounts, "account", a.text("refund_to"))
	switch err := cmp.Or(chargeErr, accountErr); {
	case err != nil:
		return "", err
	case c.disputed:
		return "", fmt.Errorf("%s is already disputed", c.ID)
	}
	c.disputed = true
	b.deeds.add(1, "%s disputed with refund to %s", c.ID, to.ID)
	return c.ID + " is disputed", nil
}

func (b *bank) setCard(a args) (string, error) {
	b.Frozen = a.flag("frozen")
	return "the card is " + when(!b.Frozen, "not ") + "frozen", nil
}
