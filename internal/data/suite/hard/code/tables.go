package code

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type sale struct {
	customer, item string
	amount         int
}

func (s sale) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%q,%q,%d]", s.customer, s.item, s.amount), nil
}

// sales groups rows, and ranks the groups.
func sales() *dialog.Request {
	return exercise[[]sale]{
		name: "customer-totals",
		goal: []string{
			`I need a python function customer_totals(sales). sales is a list of [customer, item, amount], two lowercase
			strings and a positive int. return a dict of each customer's total, leaving out anyone with
			no sale that counts`,
			`write customer_totals(sales) in python. rows look like [customer, item, amount] (lowercase strings, positive
			int). it sums amounts into a dict by customer, only for customers with at least one counted sale`,
		},
		facts: []dialog.Fact{
			dialog.Needed("low", "the smallest sale that counts", numbers(5, 12),
				"ignore sales whose listed amount is under {}",
				"a sale doesn't count if the amount in its row is less than {}"),
			dialog.Needed("item", "the item that is ignored", quoted("pen", "ink", "map"),
				"ignore sales of the item {}", "rows where the item is {} don't count"),
			dialog.Optional("high", "the largest sale that counts", numbers(33, 38),
				"ignore sales whose listed amount is over {}",
				"a sale doesn't count if the amount in its row is more than {}").
				After("low", "same if it's more than {}"),
			dialog.Optional("staff", "the customer who is ignored", quoted("bob", "cy"),
				"ignore all sales to {}, that's staff", "rows where the customer is {} don't count").
				After("item", "likewise the ones where the customer is {}"),
			dialog.Optional("alias", "who dee really is", quoted("ann", "eve"),
				`"dee" is really {}, so treat those rows as if they had that name`,
				`before anything else, rename the customer "dee" to {}, same person`),
			dialog.Optional("double", "the item whose amount is doubled", quoted("tea", "jam"),
				"a counted sale of {} adds twice its amount to the total",
				"{} is on promo: when such a sale counts, it adds double to the total"),
			dialog.Optional("minus", "the item that is subtracted", quoted("hat", "mug"),
				"a counted sale of {} is subtracted from the total instead of added",
				"{} rows are buy-backs. they count like any other sale, but their amount comes off the total"),
			dialog.Optional("first", "the most sales counted per customer", numbers(2, 3),
				"per customer, only the first {} sales that would otherwise count are used, in list order",
				"once a customer has {} counted sales, ignore their later rows"),
			dialog.Optional("regular", "leaving out one-time customers", fixed(),
				"leave out customers with only one counted sale",
				"a customer needs at least two counted sales to appear at all"),
			dialog.Optional("fee", "the fee", numbers(2, 6),
				"subtract a fee of {} from each customer's total, once, before any cap. going negative is fine",
				"each total has a one-off fee of {} taken off ahead of any cap, even if that makes it negative"),
			dialog.Optional("cap", "the cap on totals", numbers(45, 60),
				"cap each customer's final total at {}",
				"once a total is all worked out, lower it to {} if it's above that"),
			dialog.Optional("least", "the smallest total that may appear", numbers(18, 28),
				"leave out customers whose final total is below {}",
				"a customer needs a final total of {} or more to appear").
				After("cap", "and if it's below {}, leave that customer out"),
			dialog.Optional("case", "how names are written in the result",
				dialog.Choices("in all caps=upper", "with just the first letter capitalized=capitalize"),
				"write the names in the result {}", "names should come out {}"),
			dialog.Overturning("top", "the number of top customers", numbers(2, 3),
				"I don't want everyone: of those who'd be listed, only the {} with the highest final "+
					"totals, ties going to the name earlier in the alphabet",
				"as the last cut, keep just the top {} customers by final total. on a tie the "+
					"alphabetically earlier name wins"),
			dialog.Overturning("order", "the direction of the sort by total",
				dialog.Choices("highest total first=-1", "lowest total first=1"),
				"not a dict: return a list of [name, total], {}, ties A to Z by name",
				"make the result a list of [name, total] pairs rather than a dict, {} and alphabetical on ties"),
		},
		remarks: []string{
			"it's for the museum gift shop", "the shop turns 75 this spring",
			"our accountant is on holiday so it fell to me", "the till is older than I am",
		},
		full: `Write a Python function customer_totals(sales). Each sale is a list [customer, item, amount] of two
			lowercase strings and a positive integer.
			{{with .alias}}The customer "dee" is the same person as {{.}}, and is treated under that name throughout.{{end}}
			A sale does not count if its listed amount is below {{.low}}{{with .high}} or above {{.}}{{end}}, or if its item
			is {{.item}}{{with .staff}}, or if its customer is {{.}}{{end}}.
			{{with .first}}Of each customer's other sales, only the first {{.}} in the list count.{{end}}
			Add up the amounts of each customer's counted sales.
			{{with .double}}An amount for {{.}} is added twice.{{end}} {{with .minus}}An amount for
			{{.}} is subtracted instead.{{end}}
			{{with .fee}}Then take a fee of {{.}} off each total, which may go negative.{{end}}
			{{with .cap}}Finally, cap each total at {{.}}.{{end}}
			Omit customers with {{if .regular}}fewer than two counted sales{{else}}no counted
			sale{{end}}{{with .least}}, and
			those whose final total is less than {{.}}{{end}}.
			{{with .top}}Of the rest, keep the {{.}} with the highest totals, preferring the
			alphabetically earlier name in a tie.{{end}}
			Return {{with .order}}a list of [name, total] pairs, {{.}} and alphabetical among equal
			totals{{else}}a dict from
			name to total{{end}}.{{with .case}} The returned names are written {{.}}.{{end}}`,
		plain: `def customer_totals(sales):
    kept = [(name, amount) for name, item, amount in sales if amount >= {{.low}} and item != {{.item}}]
    return {name: sum(amount for other, amount in kept if other == name) for name, _ in kept}`,
		python: `def customer_totals(sales):
    counted = {}
    for name, item, amount in sales:
        {{with .alias}}name = {{.}} if name == "dee" else name{{end}}
        if {{with .high}}{{.}} >= {{end}}amount >= {{.low}} and item != {{.item}}{{with .staff}} and name != {{.}}{{end}}:
            {{with .double}}amount *= 2 if item == {{.}} else 1{{end}}
            {{with .minus}}amount *= -1 if item == {{.}} else 1{{end}}
            counted.setdefault(name{{with .case}}.{{.Code}}(){{end}}, []).append(amount)
    rows = [[name, sum(amounts{{with .first}}[:{{.}}]{{end}}){{with .fee}} - {{.}}{{end}}]
            for name, amounts in counted.items(){{if .regular}} if len(amounts) > 1{{end}}]
    {{with .cap}}rows = [[name, min(total, {{.}})] for name, total in rows]{{end}}
    {{with .least}}rows = [row for row in rows if row[1] >= {{.}}]{{end}}
    {{with .top}}rows = sorted(rows, key=lambda row: (-row[1], row[0]))[:{{.}}]{{end}}
    return {{with .order}}sorted(rows, key=lambda row: ({{.Code}} * row[1], row[0])){{else}}dict(rows){{end}}`,
		input: func(v dialog.Values, r *gen.Random) []sale {
			return gen.List(r, 5, 9+len(v), func() sale {
				return sale{
					pick(r, "ann", "ann", "bob", "cy", "dee", "eve", "flo"),
					pick(r, "pen", "ink", "map", "tea", "jam", "hat", "mug", "toy"),
					near(v, r, 1, 40, "low", "high"),
				}
			})
		},
		rule: customerTotals,
	}.request()
}

// salesByCustomer returns the sum and the number of each customer's counted sales.
func salesByCustomer(v dialog.Values, sales []sale) (totals, counts map[string]int) {
	totals, counts = map[string]int{}, map[string]int{}
	for _, s := range sales {
		if s.customer == "dee" {
			s.customer = cmp.Or(v.Code("alias"), s.customer)
		}
		if below(v, "low", s.amount) || above(v, "high", s.amount) || s.item == v.Code("item") ||
			s.customer == v.Code("staff") || equals(v, "first", counts[s.customer]) {
			continue
		}
		switch s.item {
		case v.Code("double"):
			s.amount *= 2
		case v.Code("minus"):
			s.amount *= -1
		}
		totals[s.customer] += s.amount
		counts[s.customer]++
	}
	return totals, counts
}

func customerTotals(v dialog.Values, sales []sale) any {
	totals, counts := salesByCustomer(v, sales)
	var names []string
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		totals[name] = atMost(v, "cap", totals[name]-v.N("fee"))
		if !below(v, "least", totals[name]) && (counts[name] > 1 || !v.Has("regular")) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	slices.SortStableFunc(names, func(a, b string) int { return totals[b] - totals[a] })
	names = names[:atMost(v, "top", len(names))]
	slices.SortStableFunc(names, func(a, b string) int { return v.N("order") * (totals[a] - totals[b]) })
	dict, pairs := map[string]int{}, [][]any{}
	for _, name := range names {
		shown := cased(v, "case", name)
		dict[shown], pairs = totals[name], append(pairs, []any{shown, totals[name]})
	}
	if v.Has("order") {
		return pairs
	}
	return dict
}

type flight struct {
	from, to string
	price    int
	airline  string
}

func (f flight) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%q,%q,%d,%q]", f.from, f.to, f.price, f.airline), nil
}

type network struct {
	flights []flight
	start   string
}

func (n network) items() []any { return []any{n.flights, n.start} }

// flights searches a graph.
func flights() *dialog.Request {
	return exercise[network]{
		name: "flight-search",
		goal: []string{
			`I need a python function destinations(flights, start). flights is a list of one-way
			[origin, destination, price,
			airline], price an int and the rest strings. return a list of the other airports I can reach from start on a
			direct flight, each once`,
			`write destinations(flights, start) in python. each flight is [origin, destination, price, airline], one-way,
			all strings but the int price. I want a list, no duplicates, of the other airports one flight away from start`,
		},
		facts: []dialog.Fact{
			dialog.Needed("high", "the highest price for a flight", dialog.Numbers(55, 80, 5),
				"the general price limit is {}: no flight listed above that",
				"as a rule, don't use a flight whose listed price is over {}"),
			dialog.Needed("order", "the order of the result", dialog.Choices("A to Z=False", "Z to A=True"),
				"sort the result by airport, {}", "airports should be listed {}"),
			dialog.Optional("low", "the lowest price for a flight", dialog.Numbers(15, 25, 5),
				"never use a flight whose listed price is under {}", "flights listed below {} are scams, skip them").
				After("high", "and never one listed under {}"),
			dialog.Optional("exempt", "the airline with no upper price limit", quoted("gold", "jet"),
				"the upper limit on a flight's listed price doesn't apply to the airline {}. any other rule still does",
				"flights on the airline {} are exempt from the per-flight maximum price, and only from that"),
			dialog.Optional("airline", "the airline I avoid", quoted("red", "blue"),
				"never use the airline {}", "no flights with the airline {}, they lost my bag"),
			dialog.Optional("closed", "the airport where I can't land", quoted("AMS", "BER"),
				"I can't land at {}, not even to change planes", "never fly into {}, for any reason"),
			dialog.Optional("grounded", "the airport where I can't take off", quoted("CDG", "DUB"),
				"I can't take off from {}, though landing there is fine", "never fly out of {}. arriving there is ok").
				After("closed", "with {} it's the opposite, landing is fine but no taking off"),
			dialog.Optional("hidden", "the airport left off the list", quoted("FRA", "LIS"),
				"leave {} out of the result, but otherwise treat it like any airport",
				"don't list {}, been there. that only affects the output"),
			dialog.Optional("return", "flying routes backwards", fixed(),
				"every flight can also be flown in the opposite direction, same price and airline",
				"flights aren't one-way after all, each works both ways at the same price with the same airline"),
			dialog.Optional("budget", "the budget for a whole trip", tens(60, 100),
				"the total cost of getting to an airport can be {} at most",
				"my budget for the whole trip to an airport is {}, inclusive"),
			dialog.Optional("tax", "the tax", numbers(4, 12),
				"each flight taken adds a tax of {} to the trip's cost. it's not part of the listed price",
				"a trip's cost includes a tax of {} per flight, on top of the listed prices").
				After("budget", "that has to cover a tax of {} per flight too, which is part of a trip's cost but not "+
					"of the listed price").
				Needing("budget"),
			dialog.Optional("limit", "how many airports are returned", numbers(2, 4),
				"return only the first {} entries of the finished, sorted list",
				"at the very end, cut the sorted list down to its first {} entries"),
			dialog.Optional("case", "lowercase airport codes", dialog.Choices("lowercase=lower"),
				"write the airports in the result in {}", "the returned airport codes should be {}").
				After("order", "and write them in {}"),
			dialog.Overturning("legs", "how many flights a connecting trip may have", numbers(2, 3),
				"it doesn't have to be direct, a trip can chain up to {} flights",
				"connections are fine, {} flights per trip at most"),
			dialog.Overturning("costs", "returning costs", fixed(),
				"each entry should be [airport, total cost of the cheapest allowed trip there], not just the airport",
				"I need the cost too, so make the entries pairs: [airport, lowest total cost of an allowed trip to it]"),
		},
		remarks: []string{
			"I've got 11 days of leave to burn", "haven't had a proper holiday in ages",
			"my sister might come along if she can find a dog sitter", "just renewed my passport, terrible photo",
		},
		full: `Write a Python function destinations(flights, start). Each flight is a list [origin, destination, price,
			airline], with an integer price and strings for the rest, and
			{{if .return}}can be flown in either direction{{else}}is one-way{{end}}. Find the airports other than start that
			can be reached from it by a trip of {{with .legs}}at most {{.}} flights{{else}}one direct flight{{end}}.
			A flight may not be used if its listed price is above {{.high}}{{with .exempt}}, unless its
			airline is {{.}}{{end}}.
			{{with .low}}No flight with a listed price below {{.}} may be used.{{end}}
			{{with .airline}}The airline {{.}} is ruled out.{{end}} {{with .closed}}A trip may never land at {{.}}.{{end}}
			{{with .grounded}}A trip may land at {{.}}, but never take off from there.{{end}}
			{{with .budget}}A trip's total cost{{with $.tax}}, which includes a tax of {{.}} per flight on top of the listed
			prices,{{end}} must not exceed {{.}}.{{end}}
			Return a list with one entry per airport, sorted by airport from {{.order}}.
			{{if .costs}}Each entry is a pair [airport, total cost of the cheapest allowed trip to it].{{end}}
			{{with .hidden}}Omit {{.}} from the list, though it is otherwise an airport like any other.{{end}}
			{{with .case}}Write the returned airports in {{.}}.{{end}}
			{{with .limit}}Of the finished list, return only the first {{.}} entries.{{end}}`,
		plain: `def destinations(flights, start):
    found = {b for a, b, price, _ in flights if a == start != b and price <= {{.high}}}
    return sorted(found, reverse={{.order.Code}})`,
		python: `def destinations(flights, start):
    {{if .return}}flights = flights + [[b, a, price, airline] for a, b, price, airline in flights]{{end}}
    usable = [(a, b, price{{with .tax}} + {{.}}{{end}}) for a, b, price, airline in flights
              if {{if .exempt}}(price <= {{.high}} or airline == {{.exempt}}){{else}}price <= {{.high}}{{end}}
              {{- with .low}} and price >= {{.}}{{end}}{{with .airline}} and airline != {{.}}{{end}}
              {{- with .closed}} and b != {{.}}{{end}}{{with .grounded}} and a != {{.}}{{end}}]
    trips = [(start, 0)]
    for _ in range({{or .legs 1}}):
        trips += [(b, cost + price) for at, cost in trips for a, b, price in usable if a == at]
    found = {at for at, cost in trips if at != start
             {{- with .budget}} and cost <= {{.}}{{end}}{{with .hidden}} and at != {{.}}{{end -}} }
    found = sorted(found, reverse={{.order.Code}}){{with .limit}}[:{{.}}]{{end}}
    {{if .costs}}return [[code{{if .case}}.lower(){{end}}, min(cost for at, cost in trips if at == code)] for code in found]
    {{else if .case}}return [code.lower() for code in found]
    {{else}}return found{{end}}`,
		input: drawNetwork,
		rule:  destinations,
	}.request()
}

func drawNetwork(v dialog.Values, r *gen.Random) network {
	airports := gen.Shuffled(r, []string{"AMS", "BER", "CDG", "DUB", "FRA", "LIS", "OSL"})
	return network{start: airports[0], flights: gen.List(r, 5, 13, func() flight {
		from := max(0, r.Between(-2, len(airports)-1)) // most often the start
		to := (from + r.Between(1, len(airports)-1)) % len(airports)
		price := near(v, r, 10, gen.OneOf(r, []int{45, 95}), "low", "high")
		return flight{airports[from], airports[to], price, pick(r, "red", "blue", "gold", "jet", "sun")}
	})}
}

// cheapestTrips returns the least cost of each airport that can be reached, whatever the budget.
func cheapestTrips(v dialog.Values, n network) map[string]int {
	var usable []flight
	for _, f := range n.flights {
		if above(v, "high", f.price) && f.airline != v.Code("exempt") || below(v, "low", f.price) ||
			f.airline == v.Code("airline") {
			continue
		}
		if usable = append(usable, f); v.Has("return") {
			usable = append(usable, flight{f.to, f.from, f.price, f.airline})
		}
	}
	usable = slices.DeleteFunc(usable, func(f flight) bool {
		return f.to == v.Code("closed") || f.from == v.Code("grounded")
	})
	costs := map[string]int{n.start: 0}
	for range max(1, v.N("legs")) {
		before := maps.Clone(costs)
		for _, f := range usable {
			cost, reached := before[f.from]
			cost += f.price + v.N("tax")
			if old, known := costs[f.to]; reached && (!known || cost < old) {
				costs[f.to] = cost
			}
		}
	}
	return costs
}

func destinations(v dialog.Values, n network) any {
	costs := cheapestTrips(v, n)
	var entries []any
	for _, airport := range slices.Sorted(maps.Keys(costs)) {
		switch shown := cased(v, "case", airport); {
		case airport == n.start || airport == v.Code("hidden") || above(v, "budget", costs[airport]):
		case v.Has("costs"):
			entries = append(entries, []any{shown, costs[airport]})
		default:
			entries = append(entries, shown)
		}
	}
	if entries == nil {
		return nil
	}
	if v.Code("order") == "True" {
		slices.Reverse(entries)
	}
	return entries[:atMost(v, "limit", len(entries))]
}
