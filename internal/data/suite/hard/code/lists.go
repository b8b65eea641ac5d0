package code

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// readings filters and maps a list.
func readings() *dialog.Request {
	return exercise[[]int]{
		name: "sensor-readings",
		goal: []string{
			`I need a python function clean_readings(readings). it gets a list of positive ints, drops some, scales the
			rest and returns those as a list in the same order`,
			`can you write clean_readings(readings) in python? a list of positive ints goes in, and a list of the good
			ones comes out, scaled, order unchanged`,
		},
		facts: []dialog.Fact{
			dialog.Needed("low", "the lower limit for raw readings", numbers(10, 20),
				"drop any raw reading below {}", "raw readings under {} are noise, throw them out"),
			dialog.Needed("factor", "the multiplier", numbers(2, 5),
				"multiply each kept reading by {}", "the scaling is times {}"),
			dialog.Optional("high", "the upper limit for raw readings", numbers(42, 50),
				"drop any raw reading above {}", "raw readings over {} are spikes, they go").
				After("low", "same goes for the ones above {}"),
			dialog.Optional("multiple", "dropping multiples", numbers(5, 8),
				"raw readings divisible by {} get dropped", "if the raw reading is a multiple of {}, leave it out"),
			dialog.Optional("digit", "dropping readings by their last digit", dialog.Choices("1", "3", "7", "9"),
				"drop raw readings whose last digit is {}", "a raw reading that ends in {} is a glitch, skip it"),
			dialog.Optional("head", "dropping the start of the input", numbers(2, 4),
				"the first {} entries of the input list are warm-up, drop them",
				"never keep the first {} entries of the list that's passed in"),
			dialog.Optional("tail", "dropping the end of the input", numbers(2, 4),
				"drop the last {} entries of the input list",
				"the final {} entries of the list passed in are junk, skip them").
				After("head", "and its last {} too"),
			dialog.Optional("echo", "repeated readings", fixed(),
				"drop a raw reading if it equals the entry right before it in the input, whether or not that one is kept",
				"it stutters: skip any entry equal to the one directly before it in the raw list (kept or not)"),
			dialog.Optional("offset", "the amount subtracted", numbers(2, 9),
				"subtract {} from each kept reading before multiplying",
				"kept readings get {} taken off, ahead of the multiplying").
				After("factor", "just before that step, take {} off each kept one"),
			dialog.Optional("cap", "the cap on scaled values", tens(60, 110),
				"after scaling, cap each value at {}", "a scaled value that comes out over {} gets lowered to that"),
			dialog.Optional("limit", "the most readings to use", numbers(4, 6),
				"of the readings that survive the dropping, use only the {} that come earliest in the input",
				"stop once you've kept {} readings, going through the input from the front"),
			dialog.Optional("few", "the \"too few\" result", numbers(2, 3),
				`if fewer than {} readings are kept, just return the string "too few"`,
				`with under {} kept readings the whole result is the string "too few"`),
			dialog.Overturning("order", "the direction of the numeric sort",
				dialog.Choices("largest first=True", "smallest first=False"),
				"don't keep the input order: sort the values that come out, {}",
				"the final values should be in numeric order rather than input order, {}"),
			dialog.Overturning("glue", "the character that joins the values", quoted(";", "|", "/", ","),
				"not a list: return one string, the values joined with {} and no spaces",
				"the logger wants a single string rather than a list, with just {} between the values"),
		},
		remarks: []string{
			"it's for the greenhouse sensors btw", "we've had that sensor for 12 years, amazing it still runs",
			"my colleague used to do this by hand in a spreadsheet",
			"the new probes arrive in 3 weeks, not that it changes anything",
		},
		full: `Write a Python function clean_readings(readings) for a list of positive integers. It should discard every
			raw reading that is less than {{.low}}{{with .high}} or greater than {{.}}{{end}}.
			{{with .multiple}}Raw multiples of {{.}} are discarded as well.{{end}}
			{{with .digit}}Any raw reading with {{.}} as its last digit is discarded too.{{end}}
			{{with .head}}The first {{.}} entries of the input are never kept.{{end}}
			{{with .tail}}The last {{.}} entries of the input are always discarded.{{end}}
			{{if .echo}}An entry that repeats the one just before it in the input is discarded, even if
			that one was too.{{end}}
			{{with .limit}}Of what remains, only the earliest {{.}} readings are used.{{end}}
			Each remaining reading is {{with .offset}}reduced by {{.}} and then {{end}}multiplied by
			{{.factor}}{{with .cap}}, and the outcome is capped at {{.}}{{end}}. Return these values
			{{with .order}}sorted numerically, {{.}},{{else}}in their original order,{{end}}
			{{with .glue}}as one string with {{.}} between them and no spaces{{else}}as a list{{end}}.
			{{with .few}}If fewer than {{.}} readings remain, return the string "too few" instead.{{end}}`,
		plain: `def clean_readings(readings):
    return [x * {{.factor}} for x in readings if x >= {{.low}}]`,
		python: `def clean_readings(readings):
    kept = [x for i, x in enumerate(readings) if x >= {{.low}}
            {{with .high}}and x <= {{.}}{{end}}
            {{with .multiple}}and x % {{.}} != 0{{end}}
            {{with .digit}}and x % 10 != {{.}}{{end}}
            {{with .head}}and i >= {{.}}{{end}}
            {{with .tail}}and i < len(readings) - {{.}}{{end}}
            {{if .echo}}and (i == 0 or x != readings[i - 1]){{end}}
            ]{{with .limit}}[:{{.}}]{{end}}
    {{with .few}}if len(kept) < {{.}}:
        return "too few"{{end}}
    values = [{{with .offset}}(x - {{.}}){{else}}x{{end}} * {{.factor}} for x in kept]
    {{with .cap}}values = [min(x, {{.}}) for x in values]{{end}}
    {{with .order}}values.sort(reverse={{.Code}}){{end}}
    return {{with .glue}}{{.}}.join(map(str, values)){{else}}values{{end}}`,
		input: func(v dialog.Values, r *gen.Random) []int {
			last := 0
			return gen.List(r, 6, 22, func() int {
				if last == 0 || r.Below(8) > 0 {
					last = near(v, r, 5, 55, "low", "high")
				}
				return last
			})
		},
		rule: cleanReadings,
	}.request()
}

func cleanReadings(v dialog.Values, readings []int) any {
	var values []int
	for i := v.N("head"); i < len(readings)-v.N("tail"); i++ {
		x := readings[i]
		dropped := below(v, "low", x) || above(v, "high", x) || divides(v, "multiple", x) || equals(v, "digit", x%10) ||
			v.Has("echo") && i > 0 && x == readings[i-1] || equals(v, "limit", len(values))
		if !dropped {
			values = append(values, atMost(v, "cap", (x-v.N("offset"))*v.N("factor")))
		}
	}
	if v.Has("order") {
		slices.Sort(values)
	}
	if v.Code("order") == "True" {
		slices.Reverse(values)
	}
	switch {
	case below(v, "few", len(values)):
		return "too few"
	case values == nil:
		return nil
	case v.Has("glue"):
		return strings.ReplaceAll(strings.Trim(jsonText(values), "[]"), ",", v.Code("glue"))
	}
	return values
}

// countingGame generates a sequence.
func countingGame() *dialog.Request {
	return exercise[int]{
		name: "counting-game",
		goal: []string{
			`write me a python function count_game(n) for a counting game. it counts up as far as n, inclusive, and returns
			a list with a string per number: its word, or if it has none the number as a string. several words run
			together in alphabetical order`,
			`I want a fizzbuzz-type thing in python, count_game(n). count upwards, n included, and return a list of strings.
			a number with no word is just its digits, and one with several gets them stuck together alphabetically`,
		},
		facts: []dialog.Fact{
			dialog.Needed("start", "where the count starts", numbers(2, 9), "start counting at {}", "the count begins at {}"),
			dialog.Needed("zip", "which numbers get Zip", numbers(3, 7),
				`multiples of {} get the word "Zip"`, `the word is "Zip" for numbers divisible by {}`),
			dialog.Optional("pop", "which numbers get Pop", dialog.Choices("2", "4", "5", "8"),
				`multiples of {} get the word "Pop"`, `"Pop" is the word for anything divisible by {}`).
				After("zip", `same idea with "Pop", for {}`),
			dialog.Optional("ding", "which numbers get Ding", numbers(1, 3),
				`numbers with the digit {} in them get the word "Ding"`,
				`"Ding" is the word for any number containing the digit {}`),
			dialog.Optional("box", "perfect squares", fixed(),
				`perfect squares get the word "Box"`, `if the number's a perfect square it gets the word "Box"`),
			dialog.Optional("glue", "the separator character between words", quoted("-", "+", "/"),
				"when a number has several words, put {} between them", "separate the words of one number with {}"),
			dialog.Optional("step", "the step size", numbers(2, 3),
				"count in steps of {} from the starting number, never going past n",
				"the count goes up by {} each time, not beyond n").
				After("start", "and from there go up in steps of {}, never past n"),
			dialog.Optional("ending", "skipping numbers by their last digit", numbers(6, 9),
				"numbers ending in {} get no entry at all", "leave a number out completely if its last digit is {}"),
			dialog.Optional("multiple", "skipping multiples", numbers(10, 13),
				"multiples of {} get no entry at all", "leave out numbers divisible by {} completely").
				After("ending", "same for multiples of {}"),
			dialog.Optional("case", "the letter case of the words", dialog.Choices("all caps=upper", "all lowercase=lower"),
				"however I type the words, output them in {}",
				"every word should come out in {}, regardless of how I write it"),
			dialog.Optional("pad", "the zero padding", numbers(2, 4),
				"entries with no word are padded with leading zeros to {} digits",
				"zero-pad the wordless entries on the left to {} digits"),
			dialog.Optional("mark", "the sign in front of wordless entries", quoted("#", "@", "~"),
				"entries with no word get {} in front of all their digits",
				"a wordless entry starts with {}, then the digits").
				After("pad", "and those get {} at the very front, on top of that many digits"),
			dialog.Optional("loud", "the exclamation mark", numbers(18, 26),
				`for numbers above {}, add "!" to the end of the entry, word or not`,
				`every entry for a number over {} ends with one "!"`),
			dialog.Optional("limit", "how many entries to keep", numbers(8, 12),
				"of the numbers that get an entry, keep only the {} highest",
				"at most {} entries in the result, those of the biggest numbers"),
			dialog.Overturning("reverse", "the order of the result", fixed(),
				"flip the finished list so the highest number comes first",
				"same entries, but return them back to front"),
			dialog.Overturning("pairs", "returning pairs", fixed(),
				"each item of the list should be a pair [number, entry], with the number as an int",
				"not bare strings in the list: I need [the number as an int, its string] for each"),
		},
		remarks: []string{
			"it's for my niece's class", "there are 28 kids in that class, total chaos",
			"we used to play this on long car trips", "I always lost at this game as a kid",
		},
		full: `Write a Python function count_game(n) for a counting game. It counts from {{.start}} up to at most
			n{{with .step}}, in steps of {{.}}{{end}}, and makes a string for each number.
			{{with .ending}}Numbers whose last digit is {{.}} are omitted.{{end}}
			{{with .multiple}}Every multiple of {{.}} is omitted.{{end}}
			A multiple of {{.zip}} has the word "Zip"{{with .pop}}, and a multiple of {{.}} has "Pop"{{end}}.
			{{with .ding}}A number that contains the digit {{.}} has the word "Ding".{{end}}
			{{if .box}}A perfect square has the word "Box".{{end}}
			A number's string is its words in alphabetical order, with {{with .glue}}{{.}}{{else}}nothing{{end}} between
			them{{with .case}}, in {{.}}{{end}}. Without a word, it is the number's
			digits{{with .pad}}, padded with leading zeros to {{.}} digits{{end}}{{with .mark}}, with
			{{.}} put in front{{end}}.
			{{with .loud}}Either way, "!" is appended if the number is greater than {{.}}.{{end}}
			{{with .limit}}Of the strings made so, keep only the last {{.}}.{{end}}
			Return a list of {{if .pairs}}pairs [number as an integer, its string]{{else}}the strings{{end}},
			{{if .reverse}}highest{{else}}lowest{{end}} number first.`,
		plain: `def count_game(n):
    return ["Zip" if k % {{.zip}} == 0 else str(k) for k in range({{.start}}, n + 1)]`,
		python: `def count_game(n):
    entries = []
    for k in range({{.start}}, n + 1{{with .step}}, {{.}}{{end}}):
        {{with .ending}}if k % 10 == {{.}}:
            continue{{end}}
        {{with .multiple}}if k % {{.}} == 0:
            continue{{end}}
        words = ["Zip"] * (k % {{.zip}} == 0)
        {{with .pop}}words += ["Pop"] * (k % {{.}} == 0){{end}}
        {{with .ding}}words += ["Ding"] * ("{{.}}" in str(k)){{end}}
        {{if .box}}words += ["Box"] * (round(k ** 0.5) ** 2 == k){{end}}
        entry = {{or .glue "\"\""}}.join(sorted(words)){{with .case}}.{{.Code}}(){{end}}
        entry = entry or {{with .mark}}{{.}} + {{end}}str(k){{with .pad}}.zfill({{.}}){{end}}
        {{with .loud}}entry += "!" * (k > {{.}}){{end}}
        entries.append({{if .pairs}}[k, entry]{{else}}entry{{end}})
    return entries{{with .limit}}[-{{.}}:]{{end}}{{if .reverse}}[::-1]{{end}}`,
		input: func(_ dialog.Values, r *gen.Random) int { return r.Between(10, 45) },
		rule:  countGame,
	}.request()
}

func countGame(v dialog.Values, n int) any {
	var entries []any
	for k := v.N("start"); k <= n; k += max(1, v.N("step")) {
		switch {
		case equals(v, "ending", k%10) || divides(v, "multiple", k):
		case v.Has("pairs"):
			entries = append(entries, []any{k, gameEntry(v, k)})
		default:
			entries = append(entries, gameEntry(v, k))
		}
	}
	if entries == nil {
		return nil
	}
	entries = entries[len(entries)-atMost(v, "limit", len(entries)):]
	if v.Has("reverse") {
		slices.Reverse(entries)
	}
	return entries
}

func gameEntry(v dialog.Values, k int) string {
	var words []string
	digits, root := strconv.Itoa(k), 1
	for root*root < k {
		root++
	}
	if v.Has("box") && root*root == k {
		words = append(words, "Box")
	}
	if contains(v, "ding", digits) {
		words = append(words, "Ding")
	}
	if divides(v, "pop", k) {
		words = append(words, "Pop")
	}
	if divides(v, "zip", k) {
		words = append(words, "Zip")
	}
	entry := cased(v, "case", strings.Join(words, v.Code("glue")))
	if words == nil {
		entry = v.Code("mark") + padded(digits, "0", v.N("pad"))
	}
	if above(v, "loud", k) {
		entry += "!"
	}
	return entry
}

// padded fills a text on the left to a width.
func padded(text, fill string, width int) string {
	return strings.Repeat(fill, max(0, width-len(text))) + text
}
