package code

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// settings parses lines into typed values.
func settings() *dialog.Request {
	return exercise[[]string]{
		name: "settings-parser",
		goal: []string{
			`I need parse_settings(lines) in python. each string in the list is a key, one separator, and a value that may
			be empty. return a dict of key to value, as strings and untouched unless I say so. for a
			repeated key the last wins`,
			`python function parse_settings(lines): a list of strings, each one key + separator + value (possibly empty),
			into a dict. later lines overwrite earlier ones, values stay strings, and no cleanup except what I ask for`,
		},
		facts: []dialog.Fact{
			dialog.Needed("separator", "the separator between key and value", quoted("=", ":", "|", "::"),
				"the separator between key and value is {}", "key and value are split by {}"),
			dialog.Needed("case", "the letter case of the keys", dialog.Choices("uppercase=upper", "lowercase=lower"),
				"keys in the result should be {}", "make all the keys {}"),
			dialog.Optional("comment", "skipping lines by their first character", quoted("!", "~", "@"),
				"skip lines that start with {}", "a line beginning with {} is switched off, ignore it"),
			dialog.Optional("hidden", "the key that is skipped", quoted("debug", "temp"),
				"skip lines whose key is {}, in any letter case", "the key {} never gets in, whatever its letter case").
				After("comment", "same for lines whose key is {}, in any letter case"),
			dialog.Optional("long", "the limit on key length", numbers(7, 10),
				"skip a line if its key, as written in the input, is longer than {} characters",
				"keys over {} characters (measured before any changes) mean the line is ignored"),
			dialog.Optional("stop", "the key that ends the parsing", quoted("end", "stop", "eof"),
				"stop at the first line whose key is {} in any letter case. it and everything after are ignored",
				"a line with the key {} (any case) ends the parsing, and isn't included itself"),
			dialog.Optional("prefix", "the prefix removed from keys", quoted("app.", "my.", "x."),
				"if a key is written starting with {}, remove that part",
				"strip the prefix {} from keys that have it in the input"),
			dialog.Optional("dash", "hyphens in keys", quoted("_", "/"),
				"hyphens in keys become {}", "replace every hyphen in a key with {}").
				After("case", "and swap any hyphens in them for {}"),
			dialog.Optional("note", "notes in values", quoted("%", "^", "?"),
				"in a value, {} starts a note. cut it and all that follows before doing anything else with the value",
				"first thing for values: chop off everything from {} onward, that character included, it's just a note"),
			dialog.Optional("empty", "empty values", quoted("n/a", "nil", "tbd"),
				"a value that is empty, or ends up empty, becomes the string {}",
				"use the string {} for values that are or become empty").
				After("note", "if a value's empty after that, or was to begin with, use the string {}"),
			dialog.Optional("ints", "numeric values", fixed(),
				"values that are all digits become ints", "convert a value to int if it's nothing but digits"),
			dialog.Optional("truth", "the value that becomes True", quoted("on", "yes"),
				"a value that's exactly {} becomes the boolean True", "turn the value {} into True, a real bool").
				After("ints", "and the ones that are exactly {} turn into the boolean True"),
			dialog.Optional("list", "splitting values into lists", quoted(",", "+"),
				"a value containing {} is split there into a list of strings",
				"values with {} in them become lists, split on that"),
			dialog.Optional("cut", "shortening values", numbers(4, 6),
				"as the last step for a value, if it's still a plain string keep only its first {} characters",
				"values that end up as plain strings are truncated to {} characters, after all other value rules"),
			dialog.Overturning("first", "repeated keys", fixed(),
				"when kept lines end up with the same key, the first one wins, not the last",
				"no overwriting after all: once a key is in the result, later lines that come out "+
					"with that key are ignored"),
			dialog.Overturning("pairs", "returning pairs", fixed(),
				"rather than the dict, return its items as a list of [key, value], sorted by key the "+
					"way python sorts strings",
				"I need a list of [key, value] pairs back, not a dict. one per final key, in python's "+
					"default order of those keys"),
		},
		remarks: []string{
			"these files come from an ancient label printer", "there are like 200 of these files on the server",
			"whoever invented this format owes me a drink", "we're moving offices next month so it's hectic here",
		},
		full: `Write a Python function parse_settings(lines). Each string in the list consists of a key, a single
			{{.separator}}, and a value that may be empty.
			{{with .stop}}Parsing ends just before the first line whose key is {{.}}, in any letter case.{{end}}
			{{with .comment}}Lines that begin with {{.}} are skipped.{{end}}
			{{with .hidden}}A line is skipped if its key is {{.}}, in any letter case.{{end}}
			{{with .long}}Any line whose key, as written, has more than {{.}} characters is skipped.{{end}}
			{{with .prefix}}A key that starts with {{.}} loses that prefix.{{end}}
			Keys are converted to {{.case}}{{with .dash}}, and their hyphens are replaced by {{.}}{{end}}.
			{{with .note}}Before anything else is done to a value, the first {{.}} in it and all that
			follows are removed.{{end}}
			{{with .empty}}An empty value becomes the string {{.}}.{{end}}
			{{if .ints}}A value of digits alone becomes an integer.{{end}}
			{{with .truth}}The exact value {{.}} becomes the boolean True.{{end}}
			{{with .list}}A value that contains {{.}} is split on it into a list of strings.{{end}}
			{{with .cut}}A value that is still a plain string at the end is cut to its first {{.}} characters.{{end}}
			Nothing else is cleaned up or converted. If several kept lines yield the same key, the
			{{if .first}}first{{else}}last{{end}} one wins. Return {{if .pairs}}a list of [key, value] pairs, sorted by key
			in Python's default string order{{else}}a dict from keys to values{{end}}.`,
		plain: `def parse_settings(lines):
    parts = [line.partition({{.separator}}) for line in lines]
    return {key.{{.case.Code}}(): value for key, _, value in parts}`,
		python: `def parse_settings(lines):
    result = {}
    for line in lines:
        key, _, value = line.partition({{.separator}})
        {{with .stop}}if key.lower() == {{.}}:
            break{{end}}
        {{with .comment}}if line.startswith({{.}}):
            continue{{end}}
        {{with .hidden}}if key.lower() == {{.}}:
            continue{{end}}
        {{with .long}}if len(key) > {{.}}:
            continue{{end}}
        key = key{{with .prefix}}.removeprefix({{.}}){{end}}{{with .dash}}.replace("-", {{.}}){{end}}.{{.case.Code}}()
        {{with .note}}value = value.partition({{.}})[0]{{end}}
        {{with .empty}}value = value or {{.}}{{end}}
        {{if .ints}}value = int(value) if value.isdigit() else value{{end}}
        {{with .truth}}value = True if value == {{.}} else value{{end}}
        {{with .list}}if isinstance(value, str) and {{.}} in value:
            value = value.split({{.}}){{end}}
        {{with .cut}}value = value[:{{.}}] if isinstance(value, str) else value{{end}}
        {{if .first}}result.setdefault(key, value){{else}}result[key] = value{{end}}
    return {{if .pairs}}[[key, result[key]] for key in sorted(result)]{{else}}result{{end}}`,
		input: func(v dialog.Values, r *gen.Random) []string {
			return gen.List(r, 3, 8, func() string { return drawKey(r) + v.Code("separator") + drawSetting(r) })
		},
		rule: parseSettings,
	}.request()
}

// drawKey never puts a prefix on a key that a rule names, so the order of those rules does not matter.
func drawKey(r *gen.Random) string {
	key := pick(r, "port", "Port", "Host", "mode", "max-age", "Log-File", "time-zone", "user-agent", "retry-count")
	switch r.Below(8) {
	case 0:
		return pick(r, "!", "~", "@") + key
	case 1, 2:
		return pick(r, "app.", "my.", "x.") + key
	case 3:
		return pick(r, "debug", "Debug", "temp", "TEMP", "end", "END", "stop", "Stop", "eof", "Eof")
	}
	return key
}

// drawSetting returns a value. None is 1, which Python takes for True, and no list has a
// part that another rule could be thought to change.
func drawSetting(r *gen.Random) string {
	value := pick(r, "", "80", "443", "on", "yes", "a,bc,de", "up+down", "Madrid", "v2", "fallback")
	if r.Below(4) == 0 {
		value += pick(r, "%", "^", "?") + "old"
	}
	return value
}

func parseSettings(v dialog.Values, lines []string) any {
	result := map[string]any{}
	for _, line := range lines {
		key, value, _ := strings.Cut(line, v.Code("separator"))
		if strings.EqualFold(key, v.Code("stop")) {
			break
		}
		if starts(v, "comment", line) || strings.EqualFold(key, v.Code("hidden")) || above(v, "long", len(key)) {
			continue
		}
		key = strings.TrimPrefix(key, v.Code("prefix"))
		key = cased(v, "case", strings.ReplaceAll(key, "-", cmp.Or(v.Code("dash"), "-")))
		if result[key] == nil || !v.Has("first") {
			result[key] = settingValue(v, value)
		}
	}
	if len(result) == 0 {
		return nil
	}
	if !v.Has("pairs") {
		return result
	}
	var pairs [][]any
	for _, key := range slices.Sorted(maps.Keys(result)) {
		pairs = append(pairs, []any{key, result[key]})
	}
	return pairs
}

func settingValue(v dialog.Values, value string) any {
	if v.Has("note") {
		value, _, _ = strings.Cut(value, v.Code("note"))
	}
	value = cmp.Or(value, v.Code("empty"))
	switch n, err := strconv.Atoi(value); {
	case v.Has("ints") && err == nil:
		return n
	case v.Has("truth") && value == v.Code("truth"):
		return true
	case contains(v, "list", value):
		return strings.Split(value, v.Code("list"))
	}
	return value[:atMost(v, "cut", len(value))]
}

// robot interprets commands that change a state.
func robot() *dialog.Request {
	return exercise[string]{
		name: "robot-commands",
		goal: []string{
			`write a python function run_robot(commands). a robot on a number line follows a string of capital letters,
			left to right, and the function returns its final position. letters I give no rule for do nothing`,
			`I need run_robot(commands) in python: commands is a string of capital letters, run in order by a robot on a
			number line. return where it ends up. any letter without a rule is a no-op`,
		},
		facts: []dialog.Fact{
			dialog.Needed("start", "the starting position", numbers(2, 9),
				"it starts at position {}", "the starting position is {}"),
			dialog.Needed("forward", "the normal move for F", numbers(2, 6),
				"F adds {} to the position", "an F normally moves it up by {}"),
			dialog.Needed("back", "the letter B", numbers(2, 6), "B subtracts {} from the position", "a B moves it down by {}").
				After("forward", "B goes the other way, by {}"),
			dialog.Optional("jump", "the letter J", numbers(10, 15), "J adds {} to the position", "J is a jump, up by {}"),
			dialog.Optional("kick", "the letter K", numbers(7, 12), "K subtracts {} from the position", "K kicks it down by {}").
				After("jump", "K is the opposite direction, by {}"),
			dialog.Optional("home", "the letter H", numbers(0, 9),
				"H puts it at position {}", "on H it teleports to position {}"),
			dialog.Optional("times", "the letter T", numbers(2, 3),
				"T multiplies the position by {}", "on T the position becomes {} times what it was"),
			dialog.Optional("mirror", "the letter M", fixed(),
				"M flips the sign of the position", "M mirrors it, so position p becomes -p"),
			dialog.Optional("stop", "the letter X", fixed(),
				"carrying out an X ends the run right there", "X means halt, nothing after it is run"),
			dialog.Optional("skip", "the letter S", fixed(),
				"S makes it skip the next letter, whatever that is. a skipped letter has no effect",
				"when it carries out an S, the letter right after is not carried out, even if that's an S too"),
			dialog.Optional("streak", "the extra distance for a repeated F", numbers(2, 4),
				"an F moves an extra {} up if the letter just before it in the string is also F, carried out or not",
				"an F that directly follows another F in the string (whether that one ran or not) "+
					"goes {} further than normal"),
			dialog.Optional("ceiling", "the upper wall", numbers(18, 28),
				"there's a wall at {}: any command that would take it higher leaves it there",
				"the position can never go above {}, it just stops at that wall and carries on with the next letter"),
			dialog.Optional("floor", "the lower wall", numbers(-15, -8),
				"there's a wall at {}: any command that would take it lower leaves it there",
				"the position can never go below {}, it just stops at that wall and carries on with the next letter").
				After("ceiling", "same kind of thing on the low side, at {}"),
			dialog.Optional("limit", "how many letters are read", numbers(8, 12),
				"the robot only gets the first {} letters of the string, useful or not",
				"anything past the first {} letters of the string is never run"),
			dialog.Overturning("extreme", "highest versus lowest position", dialog.Choices("highest=max", "lowest=min"),
				"the position to report isn't the final one, it's the {} it was ever at, start included",
				"report the {} position of the whole run (the start counts) rather than where it ends"),
			dialog.Overturning("tally", "which letter is counted", dialog.Choices("F", "B"),
				"return a list of two: the reported position, then how many times {} occurs in the "+
					"entire input, run or not",
				"I need a pair back, [reported position, number of {} letters in the whole input string, run or not]"),
		},
		remarks: []string{
			"the real robot is made of lego, it's adorable", "my son named it Gerald",
			"the school fair is in 17 days", "the cat is terrified of the thing",
		},
		full: `Write a Python function run_robot(commands) that simulates a robot on a number line. It starts at
			{{.start}} and carries out a string of capital letters from left to
			right{{with .limit}}, reading only the first {{.}} letters{{end}}.
			F raises its position by {{.forward}} and B lowers it by {{.back}}.
			{{with .streak}}An F goes {{.}} further if the previous letter in the string is an F too, whether or not that
			one was carried out.{{end}}
			{{with .jump}}J raises the position by {{.}}.{{end}} {{with .kick}}K lowers the position by {{.}}.{{end}}
			{{with .home}}H sets the position to {{.}}.{{end}} {{with .times}}T multiplies it by {{.}}.{{end}}
			{{if .mirror}}M negates it.{{end}} {{if .stop}}X ends the run.{{end}}
			{{if .skip}}S causes the next letter, whatever it is, not to be carried out.{{end}} Other letters do nothing.
			{{with .ceiling}}A command that would take the robot above {{.}} leaves it at {{.}}.{{end}}
			{{with .floor}}A command that would take it below {{.}} leaves it at {{.}}.{{end}}
			Return {{if .tally}}a list of two numbers: {{end}}{{with .extreme}}the {{.}} position that it ever holds,
			including the start{{else}}its final position{{end}}{{with .tally}}, and the number of times {{.}} occurs in
			the entire input, carried out or not{{end}}.`,
		plain: `def run_robot(commands):
    return {{.start}} + {{.forward}} * commands.count("F") - {{.back}} * commands.count("B")`,
		python: `def run_robot(commands):
    position = {{.start}}
    {{if .extreme}}extreme = position{{end}}
    {{if .skip}}skipping = False{{end}}
    for i, letter in enumerate(commands{{with .limit}}[:{{.}}]{{end}}):
        {{if .skip}}if skipping:
            skipping = False
            continue
        skipping = letter == "S"{{end}}
        {{if .stop}}if letter == "X":
            break{{end}}
        position += {"F": {{.forward}}, "B": -{{.back}}
            {{- with .jump}}, "J": {{.}}{{end}}{{with .kick}}, "K": -{{.}}{{end -}} }.get(letter, 0)
        {{with .streak}}if i > 0 and letter == commands[i - 1] == "F":
            position += {{.}}{{end}}
        {{with .home}}if letter == "H":
            position = {{.}}{{end}}
        {{with .times}}if letter == "T":
            position *= {{.}}{{end}}
        {{if .mirror}}if letter == "M":
            position = -position{{end}}
        {{with .ceiling}}position = min(position, {{.}}){{end}}
        {{with .floor}}position = max(position, {{.}}){{end}}
        {{with .extreme}}extreme = {{.Code}}(extreme, position){{end}}
    {{if .extreme}}position = extreme{{end}}
    return {{with .tally}}[position, commands.count("{{.}}")]{{else}}position{{end}}`,
		input: func(_ dialog.Values, r *gen.Random) string { return gen.Text(r, 2, 16, "FFFFFBBBBJJKKHTMSXQ") },
		rule:  runRobot,
	}.request()
}

func runRobot(v dialog.Values, commands string) any {
	position := v.N("start")
	path := []int{position}
	for i := 0; i < atMost(v, "limit", len(commands)); i++ {
		switch letter := commands[i]; {
		case letter == 'F' && i > 0 && commands[i-1] == 'F':
			position += v.N("forward") + v.N("streak")
		case letter == 'F':
			position += v.N("forward")
		case letter == 'B':
			position -= v.N("back")
		case letter == 'J':
			position += v.N("jump")
		case letter == 'K':
			position -= v.N("kick")
		case letter == 'H' && v.Has("home"):
			position = v.N("home")
		case letter == 'T' && v.Has("times"):
			position *= v.N("times")
		case letter == 'M' && v.Has("mirror"):
			position = -position
		case letter == 'S' && v.Has("skip"):
			i++
		case letter == 'X' && v.Has("stop"):
			i = len(commands)
		}
		position = atLeast(v, "floor", atMost(v, "ceiling", position))
		path = append(path, position)
	}
	switch v.Code("extreme") {
	case "max":
		position = slices.Max(path)
	case "min":
		position = slices.Min(path)
	}
	if v.Has("tally") {
		return []int{position, strings.Count(commands, v.Code("tally"))}
	}
	return position
}
