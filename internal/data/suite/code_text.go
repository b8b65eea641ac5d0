package suite

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

const digits = "0123456789"

// titleWords have from one to nine letters.
var titleWords = strings.Fields("A My to of the New and Best Ways tips Quiet guide Garden simple Morning recipes Mountain beginner Adventure")

func textExercises() []description {
	return []description{
		passwordCheck(), titleSlug(), maskedAccount(), wordCounts(), priceLabel(), runLengths(), shiftCipher(), seatRows(),
	}
}

func passwordCheck() description {
	return exercise[string]{
		name: "password-check",
		shards: []string{
			"Write a Python function that takes only a password and returns True if it meets all our rules, and False otherwise.",
			"A password needs at least {least:8..14} characters.",
			"It must have at least {digits:2..4} digits.",
			`It must not contain the character "{banned:#|%|&|@|?|!}".`,
			"<<It needs at least {capitals:2..3} capital letters.>>",
			"<<It may be no longer than {most:16..24} characters.>>",
		},
		python: `def is_valid(password):
    return (len(password) >= {least}
            and sum(c.isdigit() for c in password) >= {digits}<<
            and sum(c.isupper() for c in password) >= {capitals}
            and len(password) <= {most}>>
            and "{banned}" not in password)`,
		input: func(v *values, r *gen.Random) string {
			text := gen.Text(r, v.n("digits")-1, v.n("digits")+2, digits) +
				gen.Text(r, max(0, v.optional("capitals")-1), 4, "ABKMQZ") + gen.Text(r, 0, 1, "#%&@?!")
			pad := max(0, v.near(r, 6, 22, "least", "most")-len(text))
			return string(gen.Shuffled(r, []byte(text+gen.Text(r, pad, pad, "aehnrstw"))))
		},
		rule: func(v *values, password string) any {
			count := func(lo, hi byte) int {
				return len(where([]byte(password), func(c byte) bool { return lo <= c && c <= hi }))
			}
			return v.n("least") <= len(password) && len(password) <= v.or("most", math.MaxInt) &&
				count('0', '9') >= v.n("digits") && count('A', 'Z') >= v.optional("capitals") && !strings.Contains(password, v.s("banned"))
		},
	}
}

func titleSlug() description {
	return exercise[string]{
		name: "title-slug",
		shards: []string{
			"Write a Python function that takes only an article's title, which has only letters and spaces, and returns a slug for its web address.",
			"Join the words with {joint:hyphens=-|underscores=_|dots=.|plus signs=+}.",
			"Leave out words of fewer than {short:2..5} letters.",
			"Write the title's words in {case:lowercase=lower|uppercase=upper}.",
			"<<Of the words that are not left out, use only the first {n:3..6}.>>",
			`<<Put "{folder:blog|news|docs|posts|help}/", exactly like that, right in front of the first word.>>`,
		},
		python: `def make_slug(title):
    words = [word.{=case}() for word in title.split() if len(word) >= {short}]
    return <<"{folder}/" + >>"{=joint}".join(words<<[:{n}]>>)`,
		input: func(_ *values, r *gen.Random) string {
			words := append(gen.Shuffled(r, titleWords)[:r.Between(2, 10)], "Weekend")
			return strings.Join(gen.Shuffled(r, words), " ")
		},
		rule: func(v *values, title string) any {
			words := where(strings.Fields(title), func(word string) bool { return len(word) >= v.n("short") })
			slug := strings.ToLower(strings.Join(first(v.or("n", len(words)), words), v.s("joint")))
			if v.s("case") == "upper" {
				slug = strings.ToUpper(slug)
			}
			if v.has("folder") {
				return v.s("folder") + "/" + slug
			}
			return slug
		},
	}
}

func maskedAccount() description {
	return exercise[string]{
		name: "masked-account",
		shards: []string{
			"Write a Python function that takes only an account number as a string of digits and returns it masked for display.",
			`Each hidden digit becomes one "{mask:*|#|X|_}".`,
			"Leave the last {tail:2..5} digits visible.",
			"The first {head:2..4} digits stay visible as well, and everything in between is hidden.",
			"<<As an exception, hide every digit of a number that has fewer than {short:11..14} digits.>>",
			"<<In every result, separate the characters into groups of {group:3..5} with spaces, starting from the left.>>",
		},
		python: `def mask_account(number):
    masked = number[:{head}] + "{mask}" * (len(number) - {head} - {tail}) + number[-{tail}:]<<
    if len(number) < {short}:
        masked = "{mask}" * len(number)
    masked = " ".join(masked[i:i + {group}] for i in range(0, len(masked), {group}))>>
    return masked`,
		input: func(v *values, r *gen.Random) string {
			n := v.near(r, 10, 20, "short")
			return gen.Text(r, n, n, digits)
		},
		rule: func(v *values, number string) any {
			var b strings.Builder
			for i := range len(number) {
				if i > 0 && v.has("group") && i%v.n("group") == 0 {
					b.WriteByte(' ')
				}
				if len(number) >= v.optional("short") && (i < v.n("head") || i >= len(number)-v.n("tail")) {
					b.WriteByte(number[i])
				} else {
					b.WriteString(v.s("mask"))
				}
			}
			return b.String()
		},
	}
}

func wordCounts() description {
	vocabulary := strings.Fields("a is it the was good slow great price would really please thanks")
	return exercise[string]{
		name: "word-counts",
		shards: []string{
			"Write a Python function that takes only a review, as lowercase words separated by spaces, and returns a dict of how often each word occurs.",
			"Skip words of fewer than {short:2..5} letters.",
			"Only include words that occur at least {least:2..4} times.",
			`Never include the word "{stop:would|really|please|thanks}".`,
			"<<Report any count above {most:5..8} as {most}.>>",
			"<<Write the keys {case:in uppercase=upper|with just their first letter capitalized=capitalize}.>>",
		},
		python: `def count_words(review):
    words = [word for word in review.split() if len(word) >= {short} and word != "{stop}"]
    return dict((word<<.{=case}()>>, <<min({most}, >>words.count(word)<<)>>)
                for word in words if words.count(word) >= {least})`,
		input: func(_ *values, r *gen.Random) string {
			var words []string
			for _, word := range gen.Shuffled(r, vocabulary)[:4] {
				words = append(words, slices.Repeat([]string{word}, r.Between(1, 9))...)
			}
			return strings.Join(gen.Shuffled(r, words), " ")
		},
		rule: func(v *values, review string) any {
			all, kept := map[string]int{}, map[string]int{}
			for word := range strings.FieldsSeq(review) {
				all[word]++
			}
			for word, n := range all {
				if len(word) < v.n("short") || n < v.n("least") || word == v.s("stop") {
					continue
				}
				if v.is("case", "upper") {
					word = strings.ToUpper(word)
				} else if v.is("case", "capitalize") {
					word = strings.ToUpper(word[:1]) + word[1:]
				}
				kept[word] = min(n, v.or("most", n))
			}
			return kept
		},
	}
}

func priceLabel() description {
	return exercise[int]{
		name: "price-label",
		shards: []string{
			"Write a Python function that takes only an integer number of cents and returns the price as a string, at 100 cents to the unit and with two decimals.",
			"Use {mark:a comma=,|a period=.} as the decimal mark.",
			"Separate the thousands with {gap:a plain space= |a straight apostrophe='|an underscore=_}.",
			"After the number comes one space and the code {code:EUR|CHF|USD|CAD|AUD|NZD|SGD|ZAR}.",
			"<<Show a negative amount with no minus sign, and the whole string, code included, in {wrap:parentheses=()|square brackets=[]}.>>",
			`<<For an amount of zero, return just "{zero:free|none|nil|no charge}".>>`,
		},
		python: `def format_price(cents):<<
    if cents == 0:
        return "{zero}">>
    units, rest = divmod(abs(cents), 100)
    label = format(units, ",").replace(",", "{=gap}") + "{=mark}" + "%02d {code}" % rest<<
    if cents < 0:
        return "{=wrap}"[0] + label + "{=wrap}"[1]>>
    return label`,
		input: func(v *values, r *gen.Random) int {
			cents := r.Between(1, gen.OneOf(r, []int{99, 99_999, 9_999_999, 999_999_999}))
			if v.has("wrap") {
				cents *= gen.OneOf(r, []int{1, 1, 1, -1, -1, 0})
			}
			return cents
		},
		rule: func(v *values, cents int) any {
			size := max(cents, -cents)
			units := strconv.Itoa(size / 100)
			for i := len(units) - 3; i > 0; i -= 3 {
				units = units[:i] + v.s("gap") + units[i:]
			}
			label := fmt.Sprintf("%s%s%02d %s", units, v.s("mark"), size%100, v.s("code"))
			switch {
			case cents == 0:
				return v.s("zero")
			case cents < 0:
				return v.s("wrap")[:1] + label + v.s("wrap")[1:]
			}
			return label
		},
	}
}

func runLengths() description {
	return exercise[string]{
		name: "run-lengths",
		shards: []string{
			"Write a Python function that takes only a string of lowercase letters and returns it with runs of the same letter compressed.",
			"Write a compressed run as {form:its letter and then its length=letter + count|its length and then its letter=count + letter}.",
			"A run of fewer than {short:2..4} letters is not compressed but stays as it is.",
			`Put "{joint:,|;|-|/|:}" between one run and the next, whether they are compressed or not.`,
			`<<If a run is longer than {long:5..9}, write "*" in place of its length.>>`,
			`<<Leave out all runs of the letter "{skip:w|x|y|z}". The runs on either side of one stay separate.>>`,
		},
		python: `def compress(text):
    from itertools import groupby
    parts = []
    for letter, group in groupby(text):
        run = "".join(group)
        count = <<"*" if len(run) > {long} else >>str(len(run))<<
        if letter == "{skip}":
            continue>>
        parts.append(run if len(run) < {short} else {=form})
    return "{joint}".join(parts)`,
		input: func(_ *values, r *gen.Random) string {
			var b strings.Builder
			for _, letter := range gen.Shuffled(r, strings.Split("aabbcwxyz", ""))[:r.Between(2, 6)] {
				b.WriteString(strings.Repeat(letter, r.Between(1, gen.OneOf(r, []int{4, 11}))))
			}
			return b.String()
		},
		rule: func(v *values, text string) any {
			var parts []string
			for text != "" {
				letter := text[:1]
				rest := strings.TrimLeft(text, letter)
				n := len(text) - len(rest)
				count := strconv.Itoa(n)
				if n > v.or("long", n) {
					count = "*"
				}
				switch {
				case v.is("skip", letter):
				case n < v.n("short"):
					parts = append(parts, text[:n])
				case v.is("form", "letter + count"):
					parts = append(parts, letter+count)
				default:
					parts = append(parts, count+letter)
				}
				text = rest
			}
			return strings.Join(parts, v.s("joint"))
		},
	}
}

func shiftCipher() description {
	words := strings.Fields("meet at the zoo by six bring a quick map of our old jetty via west")
	return exercise[string]{
		name: "shift-cipher",
		shards: []string{
			"Write a Python function that takes only a message of lowercase letters<<, digits>> and spaces, and returns it encoded by shifting the letters along the alphabet, wrapping around at its ends.",
			"Shift each letter {n:2..12} places {way:forward=1|backward=-1}.",
			`Replace each space with "{space:_|-|.|+|/}".`,
			`As an exception, every "{keep:a|e|i|o|t}" of the message stays as it is.`,
			"<<Add {add:1..8} to each digit, and keep only the last digit of the sum.>>",
			`<<End the encoded message with "{end:!|#|$|*}".>>`,
		},
		python: `def encode(message):
    out = ""
    for c in message:
        if c == " ":
            c = "{space}"<<
        elif c.isdigit():
            c = str((int(c) + {add}) % 10)>>
        elif c != "{keep}":
            c = chr((ord(c) - 97 + {=way} * {n}) % 26 + 97)
        out += c
    return out<< + "{end}">>`,
		input: func(v *values, r *gen.Random) string {
			message := gen.Shuffled(r, words)[:r.Between(1, 5)]
			if v.has("add") {
				message = append(message, gen.Text(r, 1, 3, digits))
			}
			return strings.Join(gen.Shuffled(r, message), " ")
		},
		rule: func(v *values, message string) any {
			out := []byte(message)
			for i, c := range out {
				switch {
				case c == ' ':
					out[i] = v.s("space")[0]
				case c <= '9':
					out[i] = digits[(int(c-'0')+v.n("add"))%10]
				case c != v.s("keep")[0]:
					out[i] = "abcdefghijklmnopqrstuvwxyz"[(int(c-'a')+26+v.n("way")*v.n("n"))%26]
				}
			}
			if v.has("end") {
				return string(out) + v.s("end")
			}
			return string(out)
		},
	}
}

func seatRows() description {
	return exercise[[]string]{
		name: "seat-rows",
		shards: []string{
			"Write a Python function that takes only a seating plan as a list of strings, one for each row, and returns the number of rows in which my group can sit together.",
			`A free seat is marked "{free:.|O|_|-}", and any other character is a taken seat.`,
			"We need {n:2..5} free seats side by side.",
			"Don't count the first {front:2..4} rows of the list, which are too close to the screen.",
			"<<We cannot use the last {edge:2..3} seats of any row.>>",
			"<<If no row will do, return {none:-1|None} instead of 0.>>",
		},
		python: `def count_rows(plan):
    return sum("{free}" * {n} in row<<[:-{edge}]>> for row in plan[{front}:])<< or {none}>>`,
		input: func(v *values, r *gen.Random) []string {
			seats := strings.Repeat(v.s("free"), r.Between(2, 9)) + "XXX"
			return gen.List(r, 5, 9, func() string { return gen.Text(r, 10, 10, seats) })
		},
		rule: func(v *values, plan []string) any {
			rows := where(plan[v.n("front"):], func(row string) bool {
				return strings.Contains(row[:len(row)-v.optional("edge")], strings.Repeat(v.s("free"), v.n("n")))
			})
			if len(rows) == 0 && v.has("none") {
				return v.literal("none")
			}
			return len(rows)
		},
	}
}
