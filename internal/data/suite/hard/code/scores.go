package code

import (
	"cmp"
	"fmt"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

type parcel struct {
	weight, distance int
	kind             string
}

func (p parcel) items() []any { return []any{p.weight, p.distance, p.kind} }

// shipping computes one number by a tariff.
func shipping() *dialog.Request {
	return exercise[parcel]{
		name: "shipping-fee",
		goal: []string{
			`I need a python function shipping_fee(weight, distance, kind) that adds up a parcel's charges and returns the
			fee as an int. weight is whole kg, distance whole km, and kind is "box", "bag", "tube" or "crate"`,
			`write shipping_fee(weight, distance, kind) in python, returning the sum of the charges as an int. the first two
			are ints in kg and km, kind is one of "box", "bag", "tube", "crate"`,
		},
		facts: []dialog.Fact{
			dialog.Needed("base", "the size of the base charge", numbers(12, 25),
				"the base charge is {}", "there's a flat base charge of {}"),
			dialog.Needed("rate", "the standard rate per kg", numbers(2, 6),
				"the standard rate is {} per kg", "weight normally costs {} a kilo"),
			dialog.Optional("free", "the free kilos", numbers(2, 5),
				"the first {} kg of any parcel carry no per-kg charge",
				"per-kg charges only apply to the weight beyond {} kg").
				After("rate", "the first {} kilos of any parcel are free of that kind of charge though"),
			dialog.Optional("bag", "the rate for bags", numbers(7, 9),
				"bags pay {} per kg instead of the standard rate",
				"for a bag the per-kg rate is {}, in place of the standard one"),
			dialog.Optional("local", "waiving the base charge", tens(30, 80),
				"no base charge when the distance is under {} km", "trips shorter than {} km don't pay the base charge").
				After("base", "that one's waived if the distance is under {} km"),
			dialog.Optional("far", "the distance charge", numbers(3, 9),
				"charge {} for each full hundred km", "every complete hundred km of distance adds {}"),
			dialog.Optional("heavy", "the surcharge for heavy parcels", numbers(14, 20),
				"parcels whose full weight is more than {} kg pay a flat surcharge of 35",
				"a flat 35 on top if the weight passed in is over {} kg"),
			dialog.Optional("crate", "the surcharge for crates", numbers(11, 19),
				"crates pay a flat surcharge of {}", "add {} if it's a crate"),
			dialog.Optional("tube", "the surcharge for tubes", numbers(4, 9),
				"tubes pay a flat surcharge of {}", "add {} if it's a tube").
				After("crate", "for tubes it's {}"),
			dialog.Optional("coupon", "the discount", numbers(3, 9),
				"take {} off the sum of the charges, before any minimum, maximum or rounding",
				"everyone gets a discount of {}, applied ahead of any rounding or limits on the fee"),
			dialog.Optional("most", "the maximum fee", tens(100, 150),
				"the final fee is capped at {}", "nobody pays more than {} in the end"),
			dialog.Optional("least", "the minimum fee", tens(20, 40),
				"the final fee is never less than {}", "if the fee ends up under {}, raise it to that").
				After("most", "and never less than {}"),
			dialog.Optional("round", "the rounding", dialog.Choices("5", "10"),
				"round the final fee up to a multiple of {}, if it isn't one already",
				"the total is rounded up to a multiple of {}, exact multiples stay"),
			dialog.Optional("refuse", "refusing parcels", tens(800, 880),
				`for distances over {} km the entire return value is the bare string "refused", no other rule applies`,
				`we don't go further than {} km. beyond that return only the plain string "refused", `+
					`whatever else I say about the result`),
			dialog.Overturning("currency", "the currency code", quoted("EUR", "USD", "CHF"),
				"the fee should be a string, not an int: the number, a space, then {}",
				"give the fee as text, the whole number followed by a space and {}"),
			dialog.Overturning("key", "the name of the dict's key", quoted("fee", "total", "price"),
				"don't return the fee bare, put it in a dict under the single key {}",
				"the checkout expects a dict with just the key {}, holding the fee"),
		},
		remarks: []string{
			"we sell pottery, mostly", "last december we sent out 1400 parcels, I nearly died",
			"our courier is called Dmitri and he's a saint", "the website redesign is a whole other headache",
		},
		full: `Write a Python function shipping_fee(weight, distance, kind), where weight and distance are integers in kg
			and km, and kind is "box", "bag", "tube" or "crate". A parcel pays a base charge of
			{{.base}}{{with .local}}, unless it travels less than {{.}} km{{end}}. It also pays {{.rate}} for each
			kg{{with .bag}} ({{.}} instead if it is a bag){{end}}{{with .free}}, not counting its first {{.}} kg{{end}}.
			{{with .far}}Each full 100 km costs {{.}}.{{end}}
			{{with .heavy}}A parcel that weighs more than {{.}} kg in all costs 35 extra.{{end}}
			{{with .crate}}A crate costs {{.}} extra.{{end}} {{with .tube}}A tube costs {{.}} extra.{{end}}
			The fee is the sum of these charges{{with .coupon}}, less a discount of {{.}}{{end}}.
			{{with .round}}It is then rounded up, where needed, to a multiple of {{.}}.{{end}}
			{{with .least}}The minimum fee is {{.}}.{{end}} {{with .most}}The maximum fee is {{.}}.{{end}}
			Return {{with .key}}a dict whose only key, {{.}}, holds {{end}}the fee as
			{{with .currency}}a string: the whole number, a space and {{.}}{{else}}an integer{{end}}.
			{{with .refuse}}If the distance is more than {{.}} km, return just the string "refused" instead.{{end}}`,
		plain: `def shipping_fee(weight, distance, kind):
    return {{.base}} + {{.rate}} * weight`,
		python: `def shipping_fee(weight, distance, kind):
    {{with .refuse}}if distance > {{.}}:
        return "refused"{{end}}
    fee = {{.base}}{{with .local}} if distance >= {{.}} else 0{{end}}
    fee += {{with .free}}max(0, weight - {{.}}){{else}}weight{{end}} * {{if .bag -}}
        ({{.bag}} if kind == "bag" else {{.rate}}){{else}}{{.rate}}{{end}}
    {{with .far}}fee += distance // 100 * {{.}}{{end}}
    {{with .heavy}}fee += 35 if weight > {{.}} else 0{{end}}
    {{with .crate}}fee += {{.}} if kind == "crate" else 0{{end}}
    {{with .tube}}fee += {{.}} if kind == "tube" else 0{{end}}
    {{with .coupon}}fee -= {{.}}{{end}}
    {{with .round}}fee += -fee % {{.}}{{end}}
    {{with .least}}fee = max(fee, {{.}}){{end}}
    {{with .most}}fee = min(fee, {{.}}){{end}}
    {{with .currency}}fee = f"{fee} {{.Code}}"{{end}}
    return {{with .key}}{ {{- .}}: fee}{{else}}fee{{end}}`,
		input: func(v dialog.Values, r *gen.Random) parcel {
			return parcel{
				near(v, r, 1, 28, "free", "heavy"),
				near(v, r, 1, gen.OneOf(r, []int{99, 950}), "local", "refuse"),
				pick(r, "box", "bag", "tube", "crate"),
			}
		},
		rule: shippingFee,
	}.request()
}

func shippingFee(v dialog.Values, p parcel) any {
	if above(v, "refuse", p.distance) {
		return "refused"
	}
	rate, fee := v.N("rate"), p.distance/100*v.N("far")-v.N("coupon")
	switch p.kind {
	case "bag":
		rate = cmp.Or(v.N("bag"), rate)
	case "crate", "tube":
		fee += v.N(p.kind)
	}
	fee += max(0, p.weight-v.N("free")) * rate
	if !below(v, "local", p.distance) {
		fee += v.N("base")
	}
	if above(v, "heavy", p.weight) {
		fee += 35
	}
	if fee < 0 {
		return nil
	}
	unit := max(1, v.N("round"))
	fee = atMost(v, "most", atLeast(v, "least", (fee+unit-1)/unit*unit))
	var result any = fee
	if v.Has("currency") {
		result = fmt.Sprint(fee, " ", v.Code("currency"))
	}
	if v.Has("key") {
		return map[string]any{v.Code("key"): result}
	}
	return result
}

// board scores a grid by the places and neighbours of its cells.
func board() *dialog.Request {
	return exercise[[][]int]{
		name: "board-score",
		goal: []string{
			`I need a python function score_board(board). board is a rectangular list of rows, top row first, with a
			one-digit int in each cell. it returns the total points of the cells that score`,
			`can you do score_board(board) in python? it takes a rectangular grid of one-digit ints (a list of rows, top to
			bottom) and returns the scoring cells' points added up`,
		},
		facts: []dialog.Fact{
			dialog.Needed("low", "the lowest value that scores", numbers(2, 6),
				"cells with a value below {} don't score", "a cell needs a value of at least {} to score"),
			dialog.Needed("factor", "the multiplier", numbers(2, 4),
				"a scoring cell's basic points are its value times {}",
				"basic points for a cell that scores: {} times its value"),
			dialog.Optional("banned", "the unlucky value", numbers(7, 9),
				"cells with the value {} never score", "{} is unlucky, a cell holding it doesn't score").
				After("low", "nor does a cell score if it's exactly {}"),
			dialog.Optional("row", "the row that doesn't score", dialog.Choices("top=0", "bottom=-1"),
				"cells in the {} row don't score, though they're still part of the board",
				"the {} row stays on the board but none of its cells score"),
			dialog.Optional("column", "the column that doesn't score", dialog.Choices("leftmost=0", "rightmost=-1"),
				"cells in the {} column don't score, though they're still part of the board",
				"the {} column stays on the board but none of its cells score").
				After("row", "same for the {} column"),
			dialog.Optional("shadow", "cells next to a zero", dialog.Choices("above=-1", "below=1"),
				"a cell doesn't score if the cell directly {} it holds a zero",
				"if there's a zero directly {} a cell, that cell doesn't score"),
			dialog.Optional("corner", "the corner bonus", numbers(3, 9),
				"a scoring cell in a corner of the full board gets a flat bonus of {}, not multiplied",
				"corners of the full board earn {} on top of their basic points, if they score"),
			dialog.Optional("diagonal", "the diagonal bonus", numbers(3, 9),
				"a scoring cell whose row index equals its column index gets a flat bonus of {}, not multiplied",
				"cells at board[i][i] earn {} on top of their basic points, if they score").
				After("corner", "a separate bonus of the same kind for cells at board[i][i], worth {}"),
			dialog.Optional("peak", "the peak bonus", numbers(3, 9),
				"peak bonus: a flat {} on top for a scoring cell whose value is strictly above every "+
					"neighbour up, down, left and right, scoring or not",
				"a scoring cell that's a peak, with a strictly bigger value than all cells sharing a "+
					"side with it (scoring or not), gets a flat {} on top"),
			dialog.Optional("twin", "the twin bonus", numbers(3, 9),
				"twin bonus: a flat {} on top for a scoring cell with the same value as the cell just "+
					"left of it, whether or not that one scores",
				"a scoring cell that's a twin, same value as its left neighbour (scoring or not), gets a flat {} on top"),
			dialog.Optional("cellCap", "the cap per cell", numbers(18, 26),
				"one cell earns at most {} points, its bonuses included",
				"cap each cell's points at {}, after any bonuses for that cell"),
			dialog.Optional("busy", "the row bonus", numbers(10, 18),
				"a row with three or more scoring cells gets a row bonus of {}, once",
				"row bonus: {} points for each row in which at least three cells score"),
			dialog.Optional("rowCap", "the cap per row", numbers(30, 42),
				"one row earns at most {} points, everything included", "cap each row's points at {}, after all bonuses").
				After("cellCap", "and for a whole row, everything included, it's {}"),
			dialog.Overturning("best", "taking only a row's best cell", fixed(),
				"don't add up the cells in a row, take only the points of the one that earns most. "+
					"the others add nothing, but are still scoring cells",
				"from each row's cells take only the top earner's points, not the sum. that doesn't "+
					"change which cells count as scoring"),
			dialog.Overturning("perRow", "returning a list", fixed(),
				"no grand total: return a list with each row's points, top to bottom, zero for a row that earns nothing",
				"I want the points per row as a list rather than one total, an entry for every row in "+
					"order, even if it's zero"),
		},
		remarks: []string{
			"it's a board game my grandad made up", "we've been arguing about the scores since 1998",
			"the actual board is hand-painted plywood", "family game night gets intense",
		},
		full: `Write a Python function score_board(board) for a rectangular list of rows, top row first, of one-digit
			integers. A cell scores if its value is {{.low}} or more{{with .banned}} and is not {{.}}{{end}}.
			{{with .row}}No cell in the {{.}} row scores.{{end}} {{with .column}}No cell in the {{.}} column scores.{{end}}
			{{with .shadow}}A cell with a zero directly {{.}} it never scores.{{end}}
			A scoring cell earns {{.factor}} times its value.
			{{with .corner}}It earns {{.}} more if it is in a corner of the full board.{{end}}
			{{with .diagonal}}It earns {{.}} more if its row and column indices are equal.{{end}}
			{{with .peak}}If its value is strictly greater than that of every cell that shares a side with it, scoring or
			not, it earns {{.}} more.{{end}}
			{{with .twin}}If the cell just to its left, scoring or not, has the same value, it earns {{.}} more.{{end}}
			{{with .cellCap}}A cell's points are capped at {{.}} in all.{{end}}
			A row earns {{if .best}}only the points of its highest-earning cell{{else}}the sum of its cells'
			points{{end}}{{with .busy}}, plus {{.}} if at least three of its cells score{{end}}{{with .rowCap}}, up to a
			maximum of {{.}} for that row{{end}}. Return {{if .perRow}}a list of every row's points from top to bottom, with
			zero for a row that earns nothing{{else}}the total over all rows{{end}}.`,
		plain: `def score_board(board):
    return sum(x * {{.factor}} for row in board for x in row if x >= {{.low}})`,
		python: `def score_board(board):
    {{if or .shadow .peak .twin}}cells = {(i, j): x for i, row in enumerate(board) for j, x in enumerate(row)}{{end}}
    totals = []
    for i, row in enumerate(board):
        earned = []
        for j, x in enumerate(row):
            if x < {{.low}}{{with .banned}} or x == {{.}}{{end}}:
                continue
            {{with .row}}if i == {{.Code}} % len(board):
                continue{{end}}
            {{with .column}}if j == {{.Code}} % len(row):
                continue{{end}}
            {{with .shadow}}if cells.get((i + {{.Code}}, j)) == 0:
                continue{{end}}
            points = x * {{.factor}}
            {{with .corner}}points += {{.}} * (i in (0, len(board) - 1) and j in (0, len(row) - 1)){{end}}
            {{with .diagonal}}points += {{.}} * (i == j){{end}}
            {{with .peak}}sides = [(i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)]
            points += {{.}} * all(x > cells.get(side, -1) for side in sides){{end}}
            {{with .twin}}points += {{.}} * (cells.get((i, j - 1)) == x){{end}}
            earned.append({{with .cellCap}}min(points, {{.}}){{else}}points{{end}})
        total = {{if .best}}max(earned, default=0){{else}}sum(earned){{end}}
        {{with .busy}}total += {{.}} * (len(earned) >= 3){{end}}
        totals.append({{with .rowCap}}min(total, {{.}}){{else}}total{{end}})
    return {{if .perRow}}totals{{else}}sum(totals){{end}}`,
		input: func(_ dialog.Values, r *gen.Random) [][]int {
			width := r.Between(3, 5)
			return gen.List(r, 3, 4, func() []int { return gen.List(r, width, width, func() int { return r.Below(10) }) })
		},
		rule: scoreBoard,
	}.request()
}

func scoreBoard(v dialog.Values, board [][]int) any {
	totals, sum := make([]int, len(board)), 0
	for i, row := range board {
		total, scoring := 0, 0
		for j := range row {
			points := cellPoints(v, board, i, j)
			if points > 0 {
				scoring++
			}
			if v.Has("best") {
				total = max(total, points)
			} else {
				total += points
			}
		}
		if scoring >= 3 {
			total += v.N("busy")
		}
		totals[i] = atMost(v, "rowCap", total)
		sum += totals[i]
	}
	if v.Has("perRow") {
		return totals
	}
	return sum
}

// cellPoints returns 0 for a cell that does not score.
func cellPoints(v dialog.Values, board [][]int, i, j int) int {
	height, width, x := len(board), len(board[0]), board[i][j]
	at := func(i, j int) int {
		if i < 0 || i >= height || j < 0 || j >= width {
			return -1
		}
		return board[i][j]
	}
	// As in Python, a row or column may be numbered back from the end.
	if below(v, "low", x) || equals(v, "banned", x) || v.Has("shadow") && at(i+v.N("shadow"), j) == 0 ||
		equals(v, "row", i) || equals(v, "row", i-height) || equals(v, "column", j) || equals(v, "column", j-width) {
		return 0
	}
	points := x * v.N("factor")
	if (i == 0 || i == height-1) && (j == 0 || j == width-1) {
		points += v.N("corner")
	}
	if i == j {
		points += v.N("diagonal")
	}
	if x > max(at(i-1, j), at(i+1, j), at(i, j-1), at(i, j+1)) {
		points += v.N("peak")
	}
	if x == at(i, j-1) {
		points += v.N("twin")
	}
	return atMost(v, "cellCap", points)
}
