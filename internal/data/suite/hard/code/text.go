package code

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// usernames checks a string against rules that must all hold.
func usernames() *dialog.Request {
	return exercise[string]{
		name: "username-rules",
		goal: []string{
			`need a python function check_name(name) that returns True if a username meets all my rules, else False.
			names are non-empty strings of ascii letters, digits and symbols`,
			`help me validate usernames in python: check_name(name), True when every rule is met and False otherwise.
			a name is never empty, and has ascii letters, digits and symbols`,
		},
		facts: []dialog.Fact{
			dialog.Needed("shortest", "the minimum length", numbers(6, 10),
				"a name needs at least {} characters", "anything shorter than {} characters fails"),
			dialog.Needed("symbol", "the banned symbol", quoted("_", "-", ".", "+", "@"),
				"the symbol {} is banned", "a name must not have the symbol {} in it"),
			dialog.Optional("longest", "the maximum length", numbers(12, 16),
				"no more than {} characters in a name", "names longer than {} characters fail").
				After("shortest", "and {} at the most"),
			dialog.Optional("fewDigits", "the minimum number of digits", numbers(2, 3),
				"a name needs at least {} digits", "fewer than {} digits in the name is a fail"),
			dialog.Optional("manyDigits", "the maximum number of digits", numbers(4, 5),
				"at most {} digits per name", "more than {} digits in the name is a fail").
				After("fewDigits", "but no more than {} of them"),
			dialog.Optional("capitals", "the limit on capitals", numbers(2, 3),
				"at most {} capital letters", "more than {} uppercase letters and it fails"),
			dialog.Optional("lowers", "the minimum number of lowercase letters", numbers(2, 4),
				"it needs {} or more lowercase letters", "there must be at least {} lowercase letters"),
			dialog.Optional("symbols", "the limit on how many symbols there are", fixed(),
				"at most one character that's neither a letter nor a digit",
				"two or more non-alphanumeric characters is a fail"),
			dialog.Optional("first", "the first character",
				dialog.Choices("a letter of either case=isalpha", "a lowercase letter=islower"),
				"the first character must be {}", "names have to start with {}"),
			dialog.Optional("last", "the last character", dialog.Choices("a digit=isdigit", "a capital letter=isupper"),
				"the last character can't be {}", "a name must not end in {}").
				After("first", "and the one at the other end can't be {}"),
			dialog.Optional("double", "doubled characters", fixed(),
				"never the same character twice in a row", "two identical characters side by side is a fail"),
			dialog.Optional("word", "the banned word", quoted("bot", "mod", "dev"),
				"the word {} can't appear anywhere in it, in any mix of upper and lower case",
				"reject names containing {}, case-insensitive"),
			dialog.Optional("digit", "the banned digit", dialog.Choices("0", "1", "5"),
				"the digit {} is banned, people misread it", "names can't contain the digit {}"),
			dialog.Overturning("exempt", "the prefix that always passes", quoted("sys", "svc", "ext"),
				"names starting with exactly {} always pass, whatever any other rule says",
				"if it begins with {} (lowercase like that) it passes and none of the rules apply"),
			dialog.Overturning("verdict", "which two strings are returned",
				dialog.Choices(`"ok" for a pass and "bad" for a fail=ok bad`, `"yes" for a pass and "no" for a fail=yes no`,
					`"allow" for a pass and "deny" for a fail=allow deny`),
				"no booleans, return a string: {}", "the form wants a string back rather than a bool, {}"),
		},
		remarks: []string{
			"this is for our chess club's forum", "we've got about 340 members now",
			"the old signup page was written by someone who left years ago",
			"the password side is someone else's job, thankfully",
		},
		full: `Write a Python function check_name(name) that validates a username, which is a non-empty string of ASCII
			letters, digits and symbols. To pass, a name must be at least {{.shortest}}{{with .longest}} and at most
			{{.}}{{end}} characters long, and must not contain {{.symbol}}{{with .digit}} or the digit {{.}}{{end}}.
			{{with .word}}Nor may it contain {{.}}, in any letter case.{{end}}
			{{with .fewDigits}}It must have {{.}} or more digits.{{end}}
			{{with .manyDigits}}It may have up to {{.}} digits.{{end}}
			{{with .lowers}}At least {{.}} of its characters must be lowercase letters.{{end}}
			{{with .capitals}}No more than {{.}} characters may be capital letters.{{end}}
			{{if .symbols}}Only one character, at most, may be something other than a letter or a digit.{{end}}
			{{with .first}}It must begin with {{.}}.{{end}} {{with .last}}It may not finish with {{.}}.{{end}}
			{{if .double}}No character may directly follow an identical one.{{end}}
			{{with .exempt}}As an exception to all of this, a name that begins with exactly {{.}} always passes.{{end}}
			Return {{with .verdict}}the string {{.}}{{else}}True if the name passes and False if it does not{{end}}.`,
		plain: `def check_name(name):
    return len(name) >= {{.shortest}} and {{.symbol}} not in name`,
		python: `def check_name(name):
    passes = (len(name) >= {{.shortest}} and {{.symbol}} not in name
              {{with .longest}}and len(name) <= {{.}}{{end}}
              {{with .fewDigits}}and sum(map(str.isdigit, name)) >= {{.}}{{end}}
              {{with .manyDigits}}and sum(map(str.isdigit, name)) <= {{.}}{{end}}
              {{with .capitals}}and sum(map(str.isupper, name)) <= {{.}}{{end}}
              {{with .lowers}}and sum(map(str.islower, name)) >= {{.}}{{end}}
              {{if .symbols}}and sum(not c.isalnum() for c in name) <= 1{{end}}
              {{with .first}}and name[0].{{.Code}}(){{end}}
              {{with .last}}and not name[-1].{{.Code}}(){{end}}
              {{if .double}}and all(a != b for a, b in zip(name, name[1:])){{end}}
              {{with .word}}and {{.}} not in name.lower(){{end}}
              {{with .digit}}and "{{.}}" not in name{{end}}
              ){{with .exempt}} or name.startswith({{.}}){{end}}
    return {{with .verdict}}"{{.Code}}".split()[0 if passes else 1]{{else}}passes{{end}}`,
		input: drawName,
		rule: func(v dialog.Values, name string) any {
			passes := brokenRules(v, name) == 0 || starts(v, "exempt", name)
			yes, no, inWords := strings.Cut(v.Code("verdict"), " ")
			switch {
			case !inWords:
				return passes
			case passes:
				return yes
			}
			return no
		},
	}.request()
}

// drawName returns a name that most often breaks at most one rule, since only such a
// name shows that a rule is missed. No letter stands beside itself in the other case.
func drawName(v dialog.Values, r *gen.Random) (name string) {
	for range 20 {
		rest := gen.Text(r, 0, 6, "0123456789") + gen.Text(r, 0, 4, "FHLPW") + gen.Text(r, 0, 2, "_-.+@")
		name = string(gen.Shuffled(r, []byte(rest+gen.Text(r, 1, 7, "agijknruz"))))
		switch r.Below(10) {
		case 0:
			name = pick(r, "sys", "svc", "ext") + name
		case 1, 2:
			at := r.Below(len(name))
			name = name[:at] + pick(r, "bot", "Bot", "mod", "MOD", "dev", "dEv") + name[at:]
		}
		if brokenRules(v, name) <= 1 {
			break
		}
	}
	return name
}

// class returns the Python method that is true of a character, or "" for a symbol.
func class(c byte) string {
	switch {
	case '0' <= c && c <= '9':
		return "isdigit"
	case 'a' <= c && c <= 'z':
		return "islower"
	case 'A' <= c && c <= 'Z':
		return "isupper"
	}
	return ""
}

func brokenRules(v dialog.Values, name string) (n int) {
	count := func(method string) (n int) {
		for i := range len(name) {
			if class(name[i]) == method {
				n++
			}
		}
		return n
	}
	digits, first := count("isdigit"), class(name[0])
	for _, broken := range []bool{
		below(v, "shortest", len(name)), above(v, "longest", len(name)),
		below(v, "fewDigits", digits), above(v, "manyDigits", digits),
		below(v, "lowers", count("islower")), above(v, "capitals", count("isupper")),
		contains(v, "symbol", name), contains(v, "digit", name), contains(v, "word", strings.ToLower(name)),
		v.Has("symbols") && count("") > 1,
		v.Has("first") && first != "islower" && (first != "isupper" || v.Code("first") != "isalpha"),
		v.Has("last") && class(name[len(name)-1]) == v.Code("last"),
		v.Has("double") && len(slices.Compact([]byte(name))) < len(name),
	} {
		if broken {
			n++
		}
	}
	return n
}

// amounts writes a number as text.
func amounts() *dialog.Request {
	return exercise[int]{
		name: "amount-format",
		goal: []string{
			`python function please, format_amount(amount). it turns an int into a string: a minus if it's negative, the
			digits in groups of three from the right, then a space and a unit`,
			`I need format_amount(amount) in python. takes an int, returns a string with the digits grouped in threes from
			the right, minus sign first for negatives, and a space and the unit at the end`,
		},
		facts: []dialog.Fact{
			dialog.Needed("separator", "the group separator", quoted(",", ".", "_", "'"),
				"the separator between digit groups is {}", "put {} between the groups of digits"),
			dialog.Needed("unit", "the name of the unit", quoted("pts", "XP", "gems", "coins", "gold"),
				"the unit is {}", "use {} as the unit, always spelled like that"),
			dialog.Optional("short", "leaving short numbers ungrouped", numbers(4, 5),
				"no separators when {} digits or fewer are shown, any leading zeros included",
				"only group the digits if more than {} are shown (any leading zeros count)").
				After("separator", "but leave it out when {} digits or fewer are shown, counting any leading zeros"),
			dialog.Optional("pad", "padding with zeros", numbers(3, 5),
				"pad with leading zeros to at least {} digits, before grouping",
				"show at least {} digits, adding zeros on the left. they're grouped like any other digit"),
			dialog.Optional("negative", "the brackets around negatives", dialog.Choices("parentheses=()", "square brackets=[]"),
				"negatives get no minus, they go in {} with the unit outside",
				"for a negative, wrap the number (not the unit) in {} instead of using a minus"),
			dialog.Optional("plus", "the plus sign", fixed(),
				`amounts above zero get "+" as their sign, where a minus would normally go`,
				`show a "+" sign at the front of the number if it's greater than zero`).
				After("negative", `the ones above zero get a leading "+" as their sign`),
			dialog.Optional("mark", "the mark before the digits", quoted("~", "#", "^"),
				"put {} directly before the first digit shown, so after any sign or opening bracket",
				"the digits get {} stuck right in front of them, inside any sign or brackets"),
			dialog.Optional("round", "the rounding", dialog.Choices("10", "100"),
				"round the amount toward zero to a multiple of {}",
				"show it cut down to a multiple of {}, rounding toward zero"),
			dialog.Optional("cap", "the cap on the number shown", dialog.Numbers(200_000, 900_000, 100_000),
				"if the absolute value is over {}, show that number instead, keeping the sign",
				"clamp what's shown to plus or minus {}"),
			dialog.Optional("loud", "the exclamation mark", dialog.Numbers(10_000, 50_000, 10_000),
				`if the amount passed in is {} or more (positive only), the whole string ends with "!"`,
				`add "!" at the very end when the input is at least {}, never for negatives`),
			dialog.Optional("width", "the total width", numbers(12, 16),
				`as the very last step, fill the whole string on the left with "*" to a width of {}`,
				`if the finished string is shorter than {} characters, left-pad it with "*" to that length`),
			dialog.Optional("zero", "the special result for zero", quoted("nil", "none", "empty"),
				"for an input of zero return exactly {}, with no other rule applied",
				"zero is special: the result is just {}, no unit or padding or anything").
				After("unit", "an input of zero doesn't get that or anything else, the result is exactly {}"),
			dialog.Overturning("size", "which group size replaces three", dialog.Choices("2", "4"),
				"the groups aren't threes, they're {} digits each, still from the right",
				"group the digits {} at a time from the right, not in threes"),
			dialog.Overturning("front", "where the unit goes", fixed(),
				"the unit goes in front: unit, a space, then the number with any sign or brackets",
				"swap them round so it's the unit first, then a space, then the number including its sign"),
		},
		remarks: []string{
			"it's for the score screen of a little game I'm making", "the game jam ends in 48 hours, no pressure",
			"my friend is doing all the artwork", "picking the font took me a whole evening",
		},
		full: `Write a Python function format_amount(amount) that turns an integer into a string.
			{{with .round}}The amount is rounded toward zero to a multiple of {{.}}.{{end}}
			{{with .cap}}If its absolute value exceeds {{.}}, that number is shown instead, with the same sign.{{end}}
			The digits are {{with .pad}}padded with leading zeros to at least {{.}} and then {{end}}split from the right
			into groups of {{or .size "three"}}, with {{.separator}} between the
			groups{{with .short}}, unless there are no more than {{.}} digits in all{{end}}.
			{{with .mark}}Directly before the first digit comes {{.}}, which counts as part of the number.{{end}}
			A negative number {{with .negative}}is enclosed in {{.}}, without a minus{{else}}is
			preceded by a minus{{end}}{{if
			.plus}}, and one above zero is preceded by "+"{{end}}. The unit {{.unit}} goes
			{{if .front}}before{{else}}after{{end}} all of that, with a space between.
			{{with .loud}}If the input is +{{.}} or more, "!" is added at the very end.{{end}}
			{{with .width}}Finally, the whole string is padded on the left with "*" to at least {{.}} characters.{{end}}
			{{with .zero}}None of this applies to an input of zero, which gives exactly {{.}}.{{end}}`,
		plain: `def format_amount(amount):
    return f"{amount:,}".replace(",", {{.separator}}) + " {{.unit.Code}}"`,
		python: `def format_amount(amount):
    {{with .zero}}if amount == 0:
        return {{.}}{{end}}
    size = abs(amount){{with .round}} // {{.}} * {{.}}{{end}}
    text = str({{with .cap}}min(size, {{.}}){{else}}size{{end}}){{with .pad}}.zfill({{.}}){{end}}
    for i in range(len(text) - {{or .size 3}}, 0, -{{or .size 3}}){{with .short}} if len(text) > {{.}} else []{{end}}:
        text = text[:i] + {{.separator}} + text[i:]
    {{with .mark}}text = {{.}} + text{{end}}
    if amount < 0:
        text = {{with .negative}}text.join("{{.Code}}"){{else}}"-" + text{{end}}
    {{if .plus}}if amount > 0:
        text = "+" + text{{end}}
    text = {{if .front}}{{.unit}} + " " + text{{else}}text + " " + {{.unit}}{{end}}
    {{with .loud}}text += "!" * (amount >= {{.}}){{end}}
    return text{{with .width}}.rjust({{.}}, "*"){{end}}`,
		input: func(v dialog.Values, r *gen.Random) int {
			top := gen.OneOf(r, []int{0, 9, 99, 999, 9999, 99_999, 999_999, 9_999_999})
			return near(v, r, top/10, top, "cap", "loud") * gen.OneOf(r, []int{1, 1, -1})
		},
		rule: formatAmount,
	}.request()
}

func formatAmount(v dialog.Values, amount int) any {
	if amount == 0 && v.Has("zero") {
		return v.Code("zero")
	}
	size := max(amount, -amount)
	size = atMost(v, "cap", size-size%max(1, v.N("round")))
	if size == 0 && amount != 0 {
		return nil // whether it keeps its sign is open
	}
	digits, text := padded(strconv.Itoa(size), "0", v.N("pad")), v.Code("mark")
	for i, digit := range digits {
		if i > 0 && len(digits) > v.N("short") && (len(digits)-i)%cmp.Or(v.N("size"), 3) == 0 {
			text += v.Code("separator")
		}
		text += string(digit)
	}
	switch brackets := v.Code("negative"); {
	case amount < 0 && brackets != "":
		text = brackets[:1] + text + brackets[1:]
	case amount < 0:
		text = "-" + text
	case amount > 0 && v.Has("plus"):
		text = "+" + text
	}
	if v.Has("front") {
		text = v.Code("unit") + " " + text
	} else {
		text += " " + v.Code("unit")
	}
	if v.Has("loud") && amount >= v.N("loud") {
		text += "!"
	}
	return padded(text, "*", v.N("width"))
}
