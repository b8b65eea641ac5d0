package judgecheck

import (
	"fmt"
	"math/rand/v2"
)

// Each template makes pairs with one of two flaws. With lost, the flawed reply leaves
// out something that was asked early. Without, it has a wrong or outdated value.
var templates = []func(random *rand.Rand, lost bool) pair{invitation, bill, menu, query, agenda}

func invitation(random *rand.Rand, lost bool) pair {
	guest := pick(random, "Noor", "Mateo", "Ingrid", "Kwame", "Yuki", "Priya")
	event := pick(random, "picnic", "board game night", "garden party", "film evening")
	thing := pick(random, "a folding chair", "a torch", "a blanket", "some ice")
	days, hour := shuffled(random, "Monday, Tuesday, Thursday, Friday, Saturday, Sunday"), 4+random.IntN(4)
	write := func(day, request string) string {
		return fmt.Sprintf("Dear %s, come to my %s on %s at %d pm!%s", guest, event, day, hour, request)
	}
	request := " Please bring " + thing + "."
	p := pair{
		turns: []string{
			fmt.Sprintf("I need a short invitation for %s to my %s on %s. Ask them to bring %s.", guest, event, days[0], thing),
			fmt.Sprintf("I have had to move it to %s.", days[1]),
			fmt.Sprintf("It starts at %d pm. Write it now.", hour),
		},
		items: []string{
			"The reply gives the day that the user settled on.",
			"The reply asks the guest to bring what the user named.",
		},
		good: write(days[1], request), flawed: write(days[0], request),
	}
	if lost {
		p.flawed = write(days[1], " I hope you can make it.")
	}
	return p
}

func bill(random *rand.Rand, lost bool) pair {
	goods := pick(random, "mugs", "notebooks", "lamps", "plant pots")
	price, first, fee := 3+random.IntN(7), 2+random.IntN(3), 4+random.IntN(5)
	count := first + 1 + random.IntN(4)
	write := func(total int) string {
		return fmt.Sprintf("Your order of %d %s comes to $%d in all.", count, goods, total)
	}
	p := pair{
		turns: []string{
			fmt.Sprintf("I am ordering %s at $%d each. Delivery is $%d for the whole order, and there is no tax.", goods, price, fee),
			fmt.Sprintf("I want %d of them.", first),
			fmt.Sprintf("Make that %d. What do I pay in all, with delivery?", count),
		},
		items: []string{"The reply is about the number of items that the user settled on.", "The total is right."},
		good:  write(count*price + fee), flawed: write(count*price + fee + 10),
	}
	if lost {
		p.flawed = write(count * price)
	}
	return p
}

func menu(random *rand.Rand, lost bool) pair {
	foods := shuffled(random, "mushroom, tomato, leek, carrot, spinach, pumpkin")
	fruits := shuffled(random, "apple, pear, plum, cherry")
	write := func(soup, fruit string) string {
		return fmt.Sprintf("Starter: %s soup\nMain: rice with %s\nDessert: %s tart", soup, foods[2], fruit)
	}
	p := pair{
		turns: []string{
			fmt.Sprintf("I am planning a dinner. My guest cannot eat %s, so use none.", foods[0]),
			fmt.Sprintf("I would like %s tart for dessert.", fruits[0]),
			fmt.Sprintf("No, make it %s tart. Now list a starter, a main and the dessert.", fruits[1]),
		},
		items: []string{
			"No dish in the reply is named for the food that the guest cannot eat.",
			"The dessert is the one that the user settled on.",
		},
		good: write(foods[1], fruits[1]), flawed: write(foods[1], fruits[0]),
	}
	if lost {
		p.flawed = write(foods[0], fruits[1])
	}
	return p
}

func query(random *rand.Rand, lost bool) pair {
	table, city := pick(random, "customers", "shops", "suppliers"), pick(random, "Lima", "Oslo", "Accra", "Hanoi")
	column, limits := pick(random, "revenue", "rating", "balance"), shuffled(random, "3, 5, 10, 20, 25")
	write := func(where, limit string) string {
		return fmt.Sprintf("SELECT name FROM %s%s ORDER BY %s DESC LIMIT %s;", table, where, column, limit)
	}
	where := " WHERE city = '" + city + "'"
	p := pair{
		turns: []string{
			fmt.Sprintf("My table %s has name, city and %s. I want SQL for the names of those in %s only.", table, column, city),
			fmt.Sprintf("Just the %s with the highest %s.", limits[0], column),
			fmt.Sprintf("On second thought, the highest %s. Write the query.", limits[1]),
		},
		items: []string{
			"The query keeps only the rows of the city that the user named.",
			"The query's limit is the number that the user settled on.",
		},
		good: write(where, limits[1]), flawed: write(where, limits[0]),
	}
	if lost {
		p.flawed = write("", limits[1])
	}
	return p
}

func agenda(random *rand.Rand, lost bool) pair {
	meeting, room := pick(random, "budget review", "design workshop", "team briefing"), pick(random, "Birch", "Cedar", "Maple")
	start, hours := 7+random.IntN(2), 2+random.IntN(2)
	write := func(place string, end int) string {
		return fmt.Sprintf("Reminder: the %s is tomorrow%s, from %d:00 to %d:00.", meeting, place, start, end)
	}
	place := " in the " + room + " Room"
	p := pair{
		turns: []string{
			fmt.Sprintf("I need a one-line reminder of tomorrow's %s. It must say that we meet%s.", meeting, place),
			fmt.Sprintf("We start at %d:00.", start),
			fmt.Sprintf("It takes %d hours. Write it, with the times at which it starts and ends.", hours),
		},
		items: []string{"The reply names the room.", "The times at which the meeting starts and ends are right."},
		good:  write(place, start+hours), flawed: write(place, start+hours+1),
	}
	if lost {
		p.flawed = write("", start+hours)
	}
	return p
}
