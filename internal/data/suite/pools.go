package suite

import "strings"

func pool(name string) []string { return strings.Split(pools[name], "|") }

// pools are the word lists that blanks draw on. A not_contains check matches
// inside words, so no entry is part of another in its pool or of an everyday
// word. Nouns and adjectives take "a", never "an".
var pools = map[string]string{
	"person":    "Priya|Carlos|Hannah|Yusuf|Olivia|Kenji|Fatima|Lucas|Ingrid|Diego|Sophie|Kwame|Nadia|Felix|Chloe|Jamal|Bianca|Oscar|Leila|Trevor",
	"surname":   "Okafor|Novak|Tanaka|Garcia|Larsen|Patel|Murphy|Fischer|Rossi|Haddad|Nguyen|Kowalski|Bennett|Duarte|Jensen|Mendoza",
	"city":      "Lisbon|Denver|Osaka|Nairobi|Dublin|Toronto|Madrid|Sydney|Vienna|Chicago|Prague|Seattle|Berlin|Mumbai|Glasgow|Boston",
	"day":       "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday",
	"weekday":   "Monday|Tuesday|Wednesday|Thursday|Friday",
	"month":     "January|February|April|June|July|August|September|October|November|December",
	"color":     "blue|green|yellow|purple|black|white|brown|silver|pink",
	"thing":     "backpack|bicycle|jacket|suitcase|scarf|wallet|helmet|notebook|blanket|teapot",
	"fruit":     "apples|lemons|peaches|bananas|oranges|mangoes|plums|apricots",
	"dish":      "lasagna|risotto|paella|goulash|falafel|moussaka|gnocchi|burritos|dumplings|pancakes",
	"flavor":    "chocolate|vanilla|strawberry|caramel|coconut|lemon|pistachio|banana",
	"animal":    "penguin|dolphin|giraffe|tiger|rabbit|turtle|zebra|kangaroo|panda|squirrel",
	"pet":       "Biscuit|Pepper|Waffles|Mochi|Ziggy|Peanut|Pickles|Nugget|Bruno|Clover",
	"venue":     "library|museum|bakery|harbor|stadium|aquarium|cinema|castle|gallery|bookshop",
	"hobby":     "chess|tennis|pottery|yoga|karate|salsa|photography|knitting|archery|guitar",
	"job":       "nurse|teacher|plumber|dentist|librarian|carpenter|pharmacist|translator|gardener|journalist",
	"company":   "Brightwell|Northgate|Quillfeather|Oakhaven|Redfern|Silverpine|Tidewater|Larkspur|Ironwood|Maplecroft",
	"adjective": "Silent|Golden|Distant|Hidden|Broken|Crimson|Frozen|Restless|Hollow|Bright|Secret|Wandering",
	"noun":      "River|Garden|Winter|Harbor|Mountain|Letter|Voyage|Orchard|Lantern|Island|Meadow|Bridge",
	"paper":     "budget|roadmap|invoice|proposal|timetable|brochure|newsletter|contract",
}
