package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type store struct {
	Products []product `json:"products"`
	Orders   []order   `json:"orders"`
}

type product struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Colour string `json:"colour"`
	Size   string `json:"size"`
	Price  int    `json:"price"`
	Rating int    `json:"rating"`
	Stock  int    `json:"stock"`
}

type order struct {
	ID       string `json:"id"`
	Product  string `json:"product"`
	Status   string `json:"status"`
	Quantity int    `json:"quantity"`
	Days     int    `json:"days"`

	of product
}

func shop() []family {
	return world[store]{
		name: "shop", draw: drawStore,
		role: "You are a clothes shop's agent for Ann. Her addresses are home, office and cabin.",
		remarks: []string{
			"I've been shopping with you for 11 years now",
			"your new logo looks nice by the way",
			"one sec, the cat is on the keyboard",
		},
	}.families(bestProduct(), returnItems(), exchangeItems(), splitOrder(), trimOrders())
}

// drawStore has the delivered orders A1 to A3, and the held ones from B1 on. The kinds
// take turns in both. A4, of vests, is there from difficulty 2.
func drawStore(r *gen.Random, difficulty int) (s store) {
	kinds := []string{"shirt", "cap", "belt", "vest"}
	colours, sizes := []string{"red", "blue", "green"}, []string{"S", "M", "L"}
	held := 3 + difficulty
	if difficulty == 1 {
		kinds, colours, sizes, held = kinds[:3], colours[:2], sizes[:2], 3
	}
	ids := distinct(r, 10, 99, 1)
	for _, kind := range kinds {
		ratings := distinct(r, 70, 99, 1)
		for i := range len(colours) * len(sizes) {
			s.Products = append(s.Products, product{
				ID: fmt.Sprint("P", ids[len(s.Products)]), Kind: kind, Colour: colours[i/len(sizes)], Size: sizes[i%len(sizes)],
				Price: r.Between(8, 40), Rating: ratings[i], Stock: r.Between(1, 9),
			})
		}
	}
	add := func(prefix string, i int, status string, quantity, days int) {
		variants := len(colours) * len(sizes)
		p := s.Products[i%len(kinds)*variants+r.Below(variants)]
		s.Orders = append(s.Orders, order{fmt.Sprint(prefix, i+1), p.ID, status, quantity, days, p})
	}
	for i := range kinds {
		add("A", i, "delivered", r.Between(4, 7), gen.OneOf(r, []int{12, 19, 26, 35, 44, 58}))
	}
	for i, days := range distinct(r, 2, 11, 1)[:held] {
		add("B", i, "held", r.Between(6, 12), days)
	}
	return s
}

func (s store) order(id string) order {
	return first(s.Orders, func(o order) bool { return o.ID == id })
}

// units returns a call about some of an order's units.
func (o order) units(name string, n int) call {
	return call{name, gen.Object{"order": o.ID, "quantity": n}}
}

func deliveredOrders() []dialog.Value {
	return dialog.Choices("A1 (the shirts)=A1", "A2 (the caps)=A2", "A3 (the belts)=A3")
}

func otherAddresses() []dialog.Value { return dialog.Choices("office", "cabin") }

func returnVia() dialog.Fact {
	return dialog.Optional("via", "how things go back", dialog.Choices("courier", "locker"), "whatever goes back goes by {{.via}}",
		"I'll use the {{.via}} option for sending things back")
}

func bestProduct() errand[store] {
	return errand[store]{
		name: "best", tools: "find_products buy",
		goal: []string{
			"I want to buy a few of one product, the best rated that fits and that you have enough of",
			"shopping for several of the same item. pick the top rated one that suits me and has the stock",
		},
		facts: []dialog.Fact{
			dialog.Needed("kind", "what kind of thing to buy", dialog.Choices("shirts=shirt", "caps=cap", "belts=belt"),
				"I'm after {{.kind}}", "it's {{.kind}} I need"),
			dialog.Needed("quantity", "how many to buy", dialog.Numbers(2, 4, 1), "I need {{.quantity}} pieces",
				"quantity: {{.quantity}}").
				After("kind", "{{.quantity}} of those"),
			dialog.Optional("size", "the size", dialog.Choices("S", "M", "L"), "has to be size {{.size}}", "size {{.size}} only"),
			dialog.Optional("not", "the colour to avoid", dialog.Choices("red", "blue"), "any colour but {{.not}}",
				"nothing {{.not}} please"),
			dialog.Optional("total", "the budget", dialog.Numbers(60, 90, 30), "${{.total}} at most for the whole lot",
				"all together it can't cost more than ${{.total}}").AgainstTheGuess(),
			dialog.Optional("address", "the address", otherAddresses(), "send it to the {{.address}}",
				"delivery is to my {{.address}}"),
			wish("gift_wrap", "gift wrap", "gift wrapped please", "it's a present, so wrap it"),
		},
		full: "Please order {{.quantity}} {{.kind}} for me, all the same product: the highest rated one that meets " +
			"all my conditions and is in stock in that number." +
			"{{with .size}} They must be in size {{.}}.{{end}}{{with .not}} They must not be {{.}}.{{end}}" +
			"{{with .total}} The total may not exceed ${{.}}.{{end}}{{with .address}} Ship them to my {{.}}.{{end}}" +
			"{{if .gift_wrap}} I would like them in gift wrap.{{end}}",
		calls: func(s store, v dialog.Values) []call {
			n := v.N("quantity")
			p, ok := least(s.Products, func(p product) bool {
				return p.Kind == v.Code("kind") && p.Stock >= n && (!v.Has("size") || p.Size == v.Code("size")) &&
					p.Colour != v.Code("not") && atMost(n*p.Price, v, "total")
			}, func(p product) int { return -p.Rating })
			if !ok {
				return nil
			}
			return []call{call{"buy", gen.Object{"product": p.ID}}.with(v, "quantity", "address", "gift_wrap")}
		},
	}
}

func returnItems() errand[store] {
	return errand[store]{
		name: "return", tools: "list_orders return_items",
		rules: []string{"Refunds go to the card unless she asks for store credit. " +
			"Returns from an order placed more than 30 days ago get only credit, unless they are faulty."},
		goal: []string{"I'd like to send back part of an order", "got too many in one of my orders, want to return some"},
		facts: []dialog.Fact{
			dialog.Needed("order", "which order to return in part", deliveredOrders(), "the order to return in part is {{.order}}",
				"it's {{.order}} that I have too many of"),
			dialog.Needed("keep", "how many I keep", dialog.Numbers(1, 3, 1),
				"of the order I'm partly returning I keep {{.keep}}, the rest go back",
				"from the order that's too big, return all but {{.keep}}").After("order",
				"I'm keeping {{.keep}} of those, the rest go back"),
			returnVia(),
			wish("credit", "store credit", "I'd like all refunds as store credit", "store credit for everything, not the card"),
			wish("faulty", "things being faulty", "everything I'm sending back is faulty",
				"all that goes back is faulty, the seams split").
				AgainstTheGuess(),
			wish("vests", "returning the vests", "also return the whole of A4, the vests",
				"the vests in A4 go back too, all of them"),
			dialog.Optional("cancel", "the held order to cancel", dialog.Choices("B1", "B2"),
				"and cancel held order {{.cancel}} completely",
				"I no longer want any of held order {{.cancel}}, cancel it"),
		},
		full: "I would like to keep {{.keep}} from order {{.order}} and return the rest.{{if .vests}} " +
			"Please also take back all of " +
			"order A4 (the vests).{{end}}{{if .faulty}} All the items that I am returning are faulty.{{end}}" +
			"{{with .via}} The return should be by {{.}}.{{end}}{{with .cancel}} " +
			"Please also cancel all of my held order {{.}}.{{end}}" +
			"{{if .credit}} I want any refund in store credit.{{end}}",
		calls: func(s store, v dialog.Values) []call {
			refunded := func(name string, o order, keep int) call {
				if v.Has("credit") || o.Days > 30 && !v.Has("faulty") {
					return o.units(name, o.Quantity-keep).set("refund", "credit")
				}
				return o.units(name, o.Quantity-keep).set("refund", "card")
			}
			calls := []call{refunded("return_items", s.order(v.Code("order")), v.N("keep")).with(v, "via")}
			if v.Has("vests") {
				calls = append(calls, refunded("return_items", s.order("A4"), 0).with(v, "via"))
			}
			if v.Has("cancel") {
				calls = append(calls, refunded("cancel_held", s.order(v.Code("cancel")), 0))
			}
			return calls
		},
	}
}

func exchangeItems() errand[store] {
	return errand[store]{
		name: "swap", tools: "find_products exchange_items return_items",
		rules: []string{"An exchange keeps the kind, and the size unless she names one. If the stock falls short, " +
			"exchange as many as there are, " +
			"and take back the others that she wanted exchanged with a refund to the card."},
		goal: []string{"I want to exchange some things you delivered",
			"need to swap items from a delivered order for another version"},
		facts: []dialog.Fact{
			dialog.Needed("order", "which order it is", deliveredOrders(), "it's order {{.order}}", "the order is {{.order}}"),
			dialog.Needed("count", "how many to exchange", dialog.Numbers(2, 4, 1), "{{.count}} pieces need exchanging",
				"the number to swap is {{.count}}").After("order", "{{.count}} of those"),
			dialog.Needed("colour", "the new colour", dialog.Choices("red", "blue", "green"), "the new ones should be {{.colour}}",
				"for the replacements I want {{.colour}}").WithSmall(dialog.Choices("red in size S=red S", "blue in size M=blue M",
				"red in size M=red M")),
			dialog.Optional("size", "the new size", dialog.Choices("S", "M", "L"), "the replacements should be size {{.size}}",
				"and size {{.size}} for the new ones").AgainstTheGuess(),
			returnVia(),
			dialog.Optional("address", "the address", otherAddresses(), "send the new ones to the {{.address}}",
				"replacements go to my {{.address}}"),
			wish("express", "express shipping", "ship the new ones express", "I need the replacements by express"),
		},
		full: "Please exchange {{.count}} items of order {{.order}} for ones that are {{.colour}}{{with .size}}, " +
			"in size {{.}}{{end}}." +
			"{{with .via}} Anything that I send back will go by {{.}}.{{end}}{{with .address}} " +
			"Deliver the replacements to my {{.}}.{{end}}" +
			"{{if .express}} They should come by express.{{end}}",
		calls: func(s store, v dialog.Values) []call {
			o, n := s.order(v.Code("order")), v.N("count")
			colour, size, _ := strings.Cut(v.Code("colour"), " ") // at difficulty 1 it spares a look-up
			size = cmp.Or(size, v.Code("size"), o.of.Size)
			i := slices.IndexFunc(s.Products, func(p product) bool {
				return p.Kind == o.of.Kind && p.Colour == colour && p.Size == size
			})
			if i < 0 || s.Products[i] == o.of {
				return nil
			}
			p := s.Products[i]
			exchange := o.units("exchange_items", min(n, p.Stock)).set("product", p.ID)
			calls := []call{exchange.with(v, "via", "address", "express")}
			if n > p.Stock {
				calls = append(calls, o.units("return_items", n-p.Stock).set("refund", "card").with(v, "via"))
			}
			return calls
		},
	}
}

func splitOrder() errand[store] {
	return errand[store]{
		name: "split", tools: "list_orders ship_held",
		rules: []string{"Units that she gives no instruction for stay on hold. Cancelled units are refunded to the card."},
		goal:  []string{"I want to split up an order that you're holding for me", "one of my held orders needs dividing up"},
		facts: []dialog.Fact{
			dialog.Needed("order", "which order it is", dialog.Choices("B1", "B2", "B3"), "it's order {{.order}}",
				"the order number is {{.order}}"),
			dialog.Needed("office", "how many go to the office", dialog.Numbers(2, 4, 1), "ship {{.office}} pieces to the office",
				"the office gets {{.office}}").After("order", "{{.office}} from that one go to the office"),
			dialog.Optional("cabin", "the ones for the cabin", dialog.Numbers(1, 3, 1), "ship {{.cabin}} to the cabin",
				"the cabin gets {{.cabin}}"),
			dialog.Optional("cancel", "cancelling some", dialog.Numbers(1, 2, 1), "cancel {{.cancel}} of the units",
				"{{.cancel}} of the units can be cancelled"),
			wish("rest", "sending the rest home", "whatever is left over in the end goes to my home",
				"any units I don't otherwise mention, ship them home").AgainstTheGuess(),
			wish("express", "express shipping", "the office parcel, and only that, goes express",
				"express for the office ones only"),
			wish("gift_wrap", "gift wrap", "gift wrap everything that ships", "every parcel should be gift wrapped"),
		},
		full: "From my held order {{.order}}, please send {{.office}} units to my office{{with .cabin}} and {{.}} " +
			"to my cabin{{end}}." +
			"{{with .cancel}} Cancel {{.}} of its other units.{{end}}{{if .rest}} " +
			"Send all that then remain to my home.{{end}}" +
			"{{if .express}} Use express for the office only.{{end}}{{if .gift_wrap}} " +
			"All that you ship should be in gift wrap.{{end}}",
		calls: func(s store, v dialog.Values) []call {
			o := s.order(v.Code("order"))
			left := o.Quantity - v.N("office") - v.N("cabin") - v.N("cancel")
			if left < 1 {
				return nil
			}
			ship := func(n int, address string) call {
				return o.units("ship_held", n).set("address", address).with(v, "gift_wrap")
			}
			calls := []call{ship(v.N("office"), "office").with(v, "express")}
			if v.Has("cabin") {
				calls = append(calls, ship(v.N("cabin"), "cabin"))
			}
			if v.Has("cancel") {
				calls = append(calls, o.units("cancel_held", v.N("cancel")).set("refund", "card"))
			}
			if v.Has("rest") {
				calls = append(calls, ship(left, "home"))
			}
			return calls
		},
	}
}

func trimOrders() errand[store] {
	return errand[store]{
		name: "trim", tools: "list_orders cancel_held",
		rules: []string{"To meet a budget, cancel whole held orders one by one, " +
			"and stop once those still held cost no more than it. " +
			"Unless she says otherwise, go from the highest total to the lowest."},
		goal: []string{"my held orders cost too much, I need to get them down to a budget",
			"I have to cut my held orders back to a budget"},
		facts: []dialog.Fact{
			dialog.Needed("budget", "the budget", dialog.Numbers(600, 1000, 200), "the budget is ${{.budget}}",
				"I can spend ${{.budget}} on them in all").WithSmall(dialog.Numbers(400, 600, 100)),
			dialog.Needed("refund", "where refunds go", dialog.Choices("my card=card", "store credit=credit"),
				"refunds go to {{.refund}}",
				"the money should go back to {{.refund}}"),
			dialog.Optional("kind", "the kind of item to spare", dialog.Choices("shirts=shirt", "caps=cap"),
				"never cancel {{.kind}}, though they still count toward the budget",
				"the {{.kind}} must stay, and they count in the total"),
			dialog.Optional("colour", "the colour to spare", dialog.Choices("red", "blue"),
				"don't cancel anything {{.colour}}, but count it in the total",
				"{{.colour}} things stay, within the same budget"),
			wish("newest", "which orders go first", "cancel the most recently placed ones first",
				"go from newest to oldest when cancelling").
				AgainstTheGuess(),
			dialog.Optional("address", "shipping what is left", otherAddresses(),
				"afterwards ship every order that's still held to the {{.address}}",
				"the held orders that survive should all be shipped to my {{.address}}"),
		},
		full: "Please cut my held orders down to a budget of ${{.budget}}, with refunds to {{.refund}}." +
			"{{if .newest}} Begin with the newest order and work back.{{end}}" +
			"{{with .kind}} Orders of {{.}} count toward the budget, but must not be cancelled.{{end}}" +
			"{{with .colour}} Anything {{.}} counts toward the budget, but must be kept.{{end}}" +
			"{{with .address}} Then send all the remaining held orders to my {{.}}.{{end}}",
		calls: func(s store, v dialog.Values) (calls []call) {
			held, total := slices.DeleteFunc(slices.Clone(s.Orders), func(o order) bool { return o.Status != "held" }), 0
			for _, o := range held {
				total += o.Quantity * o.of.Price
			}
			rank := func(o order) int {
				if v.Has("newest") {
					return o.Days
				}
				return -o.Quantity * o.of.Price
			}
			for total > v.N("budget") {
				next, ok := least(held, func(o order) bool {
					return o.of.Kind != v.Code("kind") && o.of.Colour != v.Code("colour")
				}, rank)
				if !ok {
					return nil
				}
				held, total = slices.DeleteFunc(held, func(o order) bool { return o == next }), total-next.Quantity*next.of.Price
			}
			for _, o := range s.Orders {
				if o.Status == "held" && !slices.Contains(held, o) {
					calls = append(calls, o.units("cancel_held", o.Quantity).with(v, "refund"))
				}
			}
			for _, o := range held {
				if calls != nil && v.Has("address") {
					calls = append(calls, o.units("ship_held", o.Quantity).with(v, "address"))
				}
			}
			return calls
		},
	}
}
