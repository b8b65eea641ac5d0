package suite

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

func numberExercises() []description {
	return []description{
		shippingPrice(), leaderboard(), countingGame(), ordersToReview(), stepStreak(), finalMark(), busyBlocks(), readingBatches(),
	}
}

func shippingPrice() description {
	return exercise[int]{
		name: "shipping-price",
		shards: []string{
			"Write a Python function that takes only a parcel's weight in whole kilograms and returns the price of shipping it, as a number of dollars.",
			"The base fee is ${base:3..15}.",
			"Each kilogram adds ${rate:2..9} to the base fee.",
			"We don't ship parcels of more than {most:25..50} kg, so return -1 for those.",
			"<<A parcel of {heavy:10..20} kg or more costs a flat ${extra:5..25/5} extra.>>",
			"<<A parcel of {light:2..4} kg or less ships for nothing at all.>>",
		},
		python: `def shipping_price(weight):
    if weight > {most}:
        return -1<<
    if weight <= {light}:
        return 0>>
    return {base} + {rate} * weight<< + ({extra} if weight >= {heavy} else 0)>>`,
		input: func(v *values, r *gen.Random) int { return v.near(r, 1, 55, "most", "heavy", "light") },
		rule: func(v *values, weight int) any {
			price := v.n("base") + v.n("rate")*weight
			switch {
			case weight > v.n("most"):
				return -1
			case weight <= v.optional("light"):
				return 0
			case weight >= v.optional("heavy"):
				return price + v.optional("extra")
			}
			return price
		},
	}
}

func leaderboard() description {
	return exercise[[]int]{
		name: "leaderboard",
		shards: []string{
			"Write a Python function that takes only a list of scores and returns the list of scores to show on our leaderboard.",
			"Scores below {least:10..50/5} don't qualify.",
			"Sort them with the {order:highest=True|lowest=False} first.",
			"The board has room for {n:3..8} entries, so cut the finished list off there.",
			"<<Scores above {most:80..120/5} are errors and don't qualify.>>",
			"<<A score that occurs several times {repeat:gets only one entry=set|gets an entry for each time=list}.>>",
		},
		python: `def leaderboard(scores):
    kept = [score for score in scores if {least} <= score<< <= {most}>>]
    return sorted(<<{=repeat}(>>kept<<)>>, reverse={=order})[:{n}]`,
		input: func(v *values, r *gen.Random) []int {
			scores := gen.List(r, 2, 14, func() int { return v.near(r, 0, 130, "least", "most") })
			if !v.has("repeat") { // no shard says what becomes of repeats
				slices.Sort(scores)
				return gen.Shuffled(r, slices.Compact(scores))
			}
			return scores
		},
		rule: func(v *values, scores []int) any {
			kept := where(scores, func(s int) bool { return v.n("least") <= s && s <= v.or("most", s) })
			if slices.Sort(kept); v.is("repeat", "set") {
				kept = slices.Compact(kept)
			}
			if v.is("order", "True") {
				slices.Reverse(kept)
			}
			return first(v.n("n"), kept)
		},
	}
}

func countingGame() description {
	return exercise[int]{
		name: "counting-game",
		shards: []string{
			"Write a Python function for a counting game. It takes only n and returns a list of strings: what to say for each number up to and including n, which is the number's digits unless a rule says otherwise.",
			"The counting starts at {start:2..6}.",
			`For a multiple of {a:3..5}, say "{soft:Ping|Fizz|Tick|Zip}".`,
			`For a multiple of {b:7..9}, say only "{loud:Boom|Buzz|Bang|Pow}", even if it is a multiple of something else too.`,
			"<<The number {skip:11..19} is unlucky, so it gets no entry at all.>>",
			`<<After the last number, add one more entry, "{end:Done|Stop|Finish}".>>`,
		},
		python: `def counting_game(n):
    return ["{loud}" if i % {b} == 0 else "{soft}" if i % {a} == 0 else str(i)
            for i in range({start}, n + 1)<< if i != {skip}>>]<< + ["{end}"]>>`,
		input: func(_ *values, r *gen.Random) int { return r.Between(7, 48) },
		rule: func(v *values, n int) any {
			var said []string
			for i := v.n("start"); i <= n; i++ {
				switch {
				case i == v.or("skip", -1):
				case i%v.n("b") == 0:
					said = append(said, v.s("loud"))
				case i%v.n("a") == 0:
					said = append(said, v.s("soft"))
				default:
					said = append(said, strconv.Itoa(i))
				}
			}
			if v.has("end") {
				said = append(said, v.s("end"))
			}
			return said
		},
	}
}

type order struct {
	ID     int    `json:"id"`
	Status string `json:"status"`
	Total  int    `json:"total"`
	City   string `json:"city"`
	Items  int    `json:"items,omitempty"`
}

func ordersToReview() description {
	return exercise[[]order]{
		name: "orders-to-review",
		shards: []string{
			`Write a Python function that takes only a list of orders, each a dict with the keys "id", "status", "total"<<, "items">> and "city", and returns a list of the ids of those to review, in their original order.`,
			`Only review orders whose status is "{status:paid|pending|shipped|returned}".`,
			"The total must be more than {total:50..500/25}.",
			"Never review an order from {city:@city}.",
			`<<Skip orders in which "items", a count, is above {items:3..8}.>>`,
			"<<Return no more than the first {n:2..4} ids that qualify.>>",
		},
		python: `def orders_to_review(orders):
    return [order["id"] for order in orders
            if order["status"] == "{status}" and order["total"] > {total}
            and order["city"] != "{city}"<< and order["items"] <= {items}>>]<<[:{n}]>>`,
		input: func(v *values, r *gen.Random) []order {
			id, cities := unique(r, 900), pool("city")
			return gen.List(r, 2, 7, func() order {
				o := order{ID: 100 + id(), Status: v.s("status"), Total: v.n("total") + r.Between(1, 200), City: gen.OneOf(r, cities)}
				if v.has("items") {
					o.Items = r.Between(1, v.n("items")+1)
				}
				switch r.Below(6) {
				case 0:
					o.Status = gen.OneOf(r, []string{"paid", "pending", "shipped", "returned"})
				case 1:
					o.Total = v.near(r, 5, v.n("total"), "total")
				case 2:
					o.City = v.s("city")
				}
				return o
			})
		},
		rule: func(v *values, orders []order) any {
			ids := []int{}
			for _, o := range orders {
				if o.Status == v.s("status") && o.Total > v.n("total") && o.City != v.s("city") && o.Items <= v.optional("items") {
					ids = append(ids, o.ID)
				}
			}
			return first(v.or("n", len(ids)), ids)
		},
	}
}

func stepStreak() description {
	return exercise[[]int]{
		name: "step-streak",
		shards: []string{
			"Write a Python function that takes only a list of daily step counts and returns the number of good days in my longest streak of good days.",
			"A good day has at least {goal:5000..12000/500} steps.",
			"A count above {fault:30000..60000/5000} is a sensor fault, so that day is not good and ends the streak.",
			"If the longest streak has fewer than {least:2..4} good days, return 0.",
			"<<Ignore the first {skip:2..4} entries of the list, when I was still setting up the tracker.>>",
			"<<An entry of {rest:0|-1} marks a rest day, which neither ends a streak nor adds to it.>>",
		},
		python: `def longest_streak(steps):
    best = streak = 0
    for count in steps<<[{skip}:]>>:<<
        if count == {rest}:
            continue>>
        streak = streak + 1 if {goal} <= count <= {fault} else 0
        best = max(best, streak)
    return best if best >= {least} else 0`,
		input: func(v *values, r *gen.Random) []int {
			return gen.List(r, 5, 12, func() int {
				switch kind := r.Below(8); {
				case kind == 0 && v.has("rest"):
					return v.n("rest")
				case kind < 4:
					return v.near(r, 1000, 70000, "goal", "fault")
				}
				return v.n("goal") + r.Below(6000)
			})
		},
		rule: func(v *values, steps []int) any {
			best, streak := 0, 0
			for _, count := range steps[v.optional("skip"):] {
				if v.n("goal") <= count && count <= v.n("fault") {
					streak++
				} else if count != v.or("rest", -1) {
					streak = 0
				}
				best = max(best, streak)
			}
			if best < v.n("least") {
				return 0
			}
			return best
		},
	}
}

func finalMark() description {
	return exercise[[]int]{
		name: "final-mark",
		shards: []string{
			"Write a Python function that takes only a list of a student's test scores and returns the final mark, a whole number based on their average.",
			"Before averaging, drop {drop:the single lowest score=1|the two lowest scores=2|the three lowest scores=3}.",
			"Round the average {round:down=floor|up=ceil} to a whole number.",
			"Add {bonus:2..9} bonus points to the rounded average.",
			"<<The mark, with any bonus, is capped at {most:90..100}.>>",
			"<<If the list that is passed in has fewer than {least:5..7} scores, return -1.>>",
		},
		python: `def final_mark(scores):
    import math<<
    if len(scores) < {least}:
        return -1>>
    kept = sorted(scores)[{=drop}:]
    mark = math.{=round}(sum(kept) / len(kept)) + {bonus}
    return <<min({most}, >>mark<<)>>`,
		input: func(v *values, r *gen.Random) []int {
			lo, hi := 30, 90 // so that no mark passes 100 unless a shard caps it
			if v.has("most") && r.Below(3) == 0 {
				lo, hi = 96, 100
			}
			return gen.List(r, 4, 10, func() int { return r.Between(lo, hi) })
		},
		rule: func(v *values, scores []int) any {
			if len(scores) < v.optional("least") {
				return -1
			}
			kept, total := slices.Sorted(slices.Values(scores))[v.n("drop"):], 0
			for _, score := range kept {
				total += score
			}
			if v.is("round", "ceil") {
				total += len(kept) - 1
			}
			return min(total/len(kept)+v.n("bonus"), v.or("most", math.MaxInt))
		},
	}
}

func busyBlocks() description {
	return exercise[[][2]int]{
		name: "busy-blocks",
		shards: []string{
			"Write a Python function that takes only a list of bookings in any order, each [start, end] in minutes, merges those that overlap, and returns the busy blocks as a list in the same form.",
			"Also merge bookings with a gap of {gap:5..30/5} minutes or less between them.",
			"After merging, drop any block that lasts less than {short:20..60/5} minutes.",
			"List the {order:earliest=1|latest=-1} block first.",
			"<<Before merging, throw away bookings that start after minute {late:240..360/30}.>>",
			"<<As the very last step, add {clean:2..4} minutes of cleaning to the end of each block.>>",
		},
		python: `def busy_blocks(bookings):
    blocks = []
    for start, end in sorted(bookings):<<
        if start > {late}:
            continue>>
        if blocks and start - blocks[-1][1] <= {gap}:
            blocks[-1][1] = max(blocks[-1][1], end)
        else:
            blocks.append([start, end])
    return [[start, end<< + {clean}>>] for start, end in blocks if end - start >= {short}][::{=order}]`,
		input: func(v *values, r *gen.Random) [][2]int {
			next := v.near(r, 0, 200, "late")
			if r.Below(2) == 0 {
				next = r.Below(100)
			}
			return gen.Shuffled(r, gen.List(r, 2, 6, func() [2]int {
				booking := [2]int{next, next + v.near(r, 10, 90, "short")}
				next = max(next+1, booking[1]+v.near(r, -60, 90, "gap"))
				return booking
			}))
		},
		rule: func(v *values, bookings [][2]int) any {
			bookings = where(bookings, func(b [2]int) bool { return b[0] <= v.or("late", b[0]) })
			slices.SortFunc(bookings, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
			blocks := [][2]int{}
			for len(bookings) > 0 {
				start, end := bookings[0][0], bookings[0][1]
				for ; len(bookings) > 0 && bookings[0][0] <= end+v.n("gap"); bookings = bookings[1:] {
					end = max(end, bookings[0][1])
				}
				if end-start >= v.n("short") {
					blocks = append(blocks, [2]int{start, end + v.optional("clean")})
				}
			}
			if v.n("order") < 0 {
				slices.Reverse(blocks)
			}
			return blocks
		},
	}
}

func readingBatches() description {
	return exercise[[]int]{
		name: "reading-batches",
		shards: []string{
			"Write a Python function that takes only a list of sensor readings and returns them in order as a list of batches, each a list.",
			"A batch holds {size:2..6} readings.",
			"If the last batch is short, fill it up at its end with {pad:0|-1|None}.",
			"Remove readings above {most:60..95/5} before making the batches.",
			"<<Before anything else, discard the first {skip:2..4} readings of the list.>>",
			"<<Return no more than the first {n:2..4} batches.>>",
		},
		python: `def make_batches(readings):
    kept = [reading for reading in readings<<[{skip}:]>> if reading <= {most}]
    kept += [{pad}] * (-len(kept) % {size})
    return [kept[i:i + {size}] for i in range(0, len(kept), {size})]<<[:{n}]>>`,
		input: func(v *values, r *gen.Random) []int {
			readings := gen.List(r, 4, gen.OneOf(r, []int{9, 36}), func() int { return v.near(r, 1, 100, "most") })
			return append(readings, r.Between(1, 50)) // so that there is always a batch
		},
		rule: func(v *values, readings []int) any {
			var kept []any
			for _, reading := range readings[min(len(readings), v.optional("skip")):] {
				if reading <= v.n("most") {
					kept = append(kept, reading)
				}
			}
			for len(kept)%v.n("size") != 0 {
				kept = append(kept, v.literal("pad"))
			}
			batches := slices.Collect(slices.Chunk(kept, v.n("size")))
			return first(v.or("n", len(batches)), batches)
		},
	}
}
