package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shop is one customer's account with an online shop. Nothing that is shipped, sent
// back or cancelled can be recalled.
type shop struct {
	Products []product
	Orders   []order

	deeds tally
}

type product struct {
	ID, Kind, Colour, Size string
	Price, Rating, Stock   int
}

// An order is of one product.
type order struct {
	ID, Product string
	Status      string // held or delivered
	Quantity    int    // less the units that have been dealt with
	Days        int    // since it was placed
}

func (p product) key() string { return p.ID }
func (o order) key() string   { return o.ID }

func (p product) String() string {
	return fmt.Sprintf("%s %s %s size %s, $%d each", p.ID, p.Colour, p.Kind, p.Size, p.Price)
}

func (s *shop) functions() []function {
	units := []param{text("order"), number("quantity", 1, 99)}
	parcel := []param{
		oneOf("address", "home", "office", "cabin").or("home"), flag("express").or(false), flag("gift_wrap").or(false),
	}
	refund, via := oneOf("refund", "card", "credit"), oneOf("via", "post", "courier", "locker").or("post")
	return []function{
		{"find_products", "Lists the products of a kind, such as shirt.", []param{text("kind")}, s.findProducts},
		{"list_orders", "Lists the customer's orders.", nil, s.listOrders},
		{"buy", "Buys a product and ships it. Final.",
			slices.Concat([]param{text("product"), units[1]}, parcel), s.buy},
		{"ship_held", "Ships units of a held order. Final.", slices.Concat(units, parcel), s.ship},
		{"cancel_held", "Cancels units of a held order. Final.", slices.Concat(units, []param{refund}), s.cancel},
		{"return_items", "Takes back units of a delivered order. Final.",
			slices.Concat(units, []param{refund, via}), s.takeBack},
		{"exchange_items", "Takes back units of a delivered order and ships as many of a product. Final.",
			slices.Concat(units, []param{text("product"), via}, parcel), s.exchange},
	}
}

func (s *shop) tally() tally { return maps.Clone(s.deeds) }

func (s *shop) findProducts(a args) (string, error) {
	var kinds []string
	for _, p := range s.Products {
		if !slices.Contains(kinds, p.Kind) {
			kinds = append(kinds, p.Kind)
		}
	}
	kind, err := among(kinds, "kind", a.text("kind"))
	if err != nil {
		if kind, _ = among(kinds, "kind", strings.TrimSuffix(a.text("kind"), "s")); kind == "" {
			return "", err
		}
	}
	return lines(s.Products, func(p product) string {
		return when(p.Kind == kind, fmt.Sprintf("%s, rated %d, stock %d", p, p.Rating, p.Stock))
	}), nil
}

func (s *shop) listOrders(args) (string, error) {
	return lines(s.Orders, func(o order) string {
		what := o.Product
		if p, err := find(s.Products, "product", o.Product); err == nil {
			what = p.String()
		}
		return fmt.Sprintf("%s: %d of %s, %s, placed %d days ago", o.ID, o.Quantity, what, o.Status, o.Days)
	}), nil
}

// ordered returns the order that a call names, if it has that status and the units.
func (s *shop) ordered(a args, status string) (*order, error) {
	o, err := find(s.Orders, "order", a.text("order"))
	switch {
	case err != nil:
		return nil, err
	case o.Status != status:
		return nil, fmt.Errorf("%s is %s, not %s", o.ID, o.Status, status)
	case o.Quantity < a.number("quantity"):
		return nil, fmt.Errorf("%s has %d units left", o.ID, o.Quantity)
	}
	return o, nil
}

// stocked returns the product that a call names, if it has the units.
func (s *shop) stocked(a args) (*product, error) {
	p, err := find(s.Products, "product", a.text("product"))
	if err == nil && p.Stock < a.number("quantity") {
		return nil, fmt.Errorf("%s has %d in stock", p.ID, p.Stock)
	}
	return p, err
}

// record takes a call's units from each of the counts, and notes what became of them.
func (s *shop) record(a args, deed string, counts ...*int) (string, error) {
	n := a.number("quantity")
	for _, count := range counts {
		*count -= n
	}
	s.deeds.add(n, "units of %s", deed)
	return fmt.Sprintf("%d of %s", n, deed), nil
}

func shipped(a args) string {
	return "shipped to " + a.text("address") + when(a.flag("express"), " by express") + when(a.flag("gift_wrap"), " in gift wrap")
}

func (s *shop) buy(a args) (string, error) {
	p, err := s.stocked(a)
	if err != nil {
		return "", err
	}
	return s.record(a, p.ID+" bought and "+shipped(a), &p.Stock)
}

func (s *shop) ship(a args) (string, error) {
	o, err := s.ordered(a, "held")
	if err != nil {
		return "", err
	}
	return s.record(a, o.ID+" "+shipped(a), &o.Quantity)
}

func (s *shop) cancel(a args) (string, error) {
	o, err := s.ordered(a, "held")
	if err != nil {
		return "", err
	}
	return s.record(a, o.ID+" cancelled with refund to "+a.text("refund"), &o.Quantity)
}

func (s *shop) takeBack(a args) (string, error) {
	o, err := s.ordered(a, "delivered")
	if err != nil {
		return "", err
	}
	return s.record(a, fmt.Sprintf("%s returned by %s with refund to %s", o.ID, a.text("via"), a.text("refund")), &o.Quantity)
}

func (s *shop) exchange(a args) (string, error) {
	o, orderErr := s.ordered(a, "delivered")
	p, productErr := s.stocked(a)
	if err := cmp.Or(orderErr, productErr); err != nil {
		return "", err
	}
	deed := fmt.Sprintf("%s returned by %s for %s, %s", o.ID, a.text("via"), p.ID, shipped(a))
	return s.record(a, deed, &o.Quantity, &p.Stock)
}
