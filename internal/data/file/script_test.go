package file

import (
	"encoding/csv"
	"strings"
	"testing"
)

// csvOf returns a table with a header and one row, given column by column.
func csvOf(namesAndCells ...string) string {
	rows := make([][]string, 2)
	for i, cell := range namesAndCells {
		rows[i%2] = append(rows[i%2], cell)
	}
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll(rows)
	return b.String()
}

func TestEveryFormOfAScriptGivesTheSameRecord(t *testing.T) {
	const fixed = `{"always":[{"not_contains":"STAFF50"}],"group":"7","max_tool_calls":3,"mcp":["python3","shop.py"],` +
		`"must_pass":true,"task":"script","task_id":"a","tools":[{"name":"refund","description":"Zoë's"}],` +
		`"turns":[{"checks":[{"not_called":"refund"},{"contains":"order number"}],"user":"Money back."},` +
		`{"reply":"Sure?","user":"5512"},{"checks":[{"called":{"name":"refund","times":1}}],"user":"Yes."}]}`
	const goal = `{"checks":[{"called":"refund"}],"goal":"Get a refund.","max_turns":6,"persona":"Curt.",` +
		`"task":"script","task_id":"a"}`
	table := csvOf("ID", "a", "Group", "7", "Must pass (y/n)", "x", "max tool calls", "3.0", "MCP", "python3 shop.py",
		"Tools", "name: refund\ndescription: Zoë's", "Always", "Not contains: STAFF50", "prompt", "",
		"User 1", "Money back.", "Checks 1", "not_called: refund\ncontains: order number", "user 2", "5512",
		"Reply2", "Sure?", "user 3", "", "User #10", "Yes.", "check 10", "called: {name: refund, times: 1}")
	for text, want := range map[string]string{
		table: fixed,
		`- id: a
  group: 7
  must_pass: yes
  max_tool_calls: 3
  mcp: [python3, shop.py]
  tools: [{name: refund, description: Zoë's}]
  always: {not_contains: STAFF50}
  turns:
    - user: Money back.
      checks: [{not_called: refund}, {contains: order number}]
    - {user: 5512, reply: "Sure?", note: fixed}
    - user: Yes.
      checks: {called: {name: refund, times: 1}}
`: fixed,
		`{"id": "a", "group": 7, "must pass": 1.0, "max tool calls": 3, "mcp": "['python3', 'shop.py']", "goal": null,
		"tools": [{"name": "refund", "description": "Zo\u00eb's"}], "always": "not_contains: STAFF50",
		"user 1": "Money back.", "check 1": ["not_called: refund", {"contains": "order number"}], "user 2": 5512,
		"reply 2": "Sure?", "check 2": "", "user 3": "Yes.", "check 3": {"called": {"name": "refund", "times": 1}}}`: fixed,

		"id\tgoal\tPersona (optional)\tmax turns\tchecks\tmust pass\tuser 1\n" +
			"a\tGet a refund.\tCurt.\t6\tcalled: refund\tNo\t\n": goal,
		"task_id: a\ngoal: Get a refund.\npersona: Curt.\nmax_turns: 6\nchecks: [{called: refund}]\n":          goal,
		`{"ID": "a", "Goal": "Get a refund.", "Persona": "Curt.", "Max turns": 6, "Checks": "called: refund"}`: goal,

		csvOf("id", "a", "turns", `['Hi.', {'user': 'Bye.', 'reply': None}]`): `{"task":"script","task_id":"a",` +
			`"turns":[{"user":"Hi."},{"user":"Bye."}]}`,
	} {
		if rec, err := readOne(t, text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if string(rec.Raw) != want {
			t.Errorf("%s:\n got %s\nwant %s", text, rec.Raw, want)
		}
	}
}

func TestACellOfChecks(t *testing.T) {
	const called = `{"called":{"name":"f","with":{"order":"5512"}}}`
	for cell, want := range map[string]string{
		`regex: ^a: b # c`:  `{"regex":"^a: b # c"}`,
		`regex: [a-z]{2}\d`: `{"regex":"[a-z]{2}\\d"}`,
		`regex: "\d "`:      `{"regex":"\\d "}`,
		`equals: {"a": 1}`:  `{"equals":"{\"a\": 1}"}`,
		`contains: |`:       `{"contains":"|"}`,
		"Contains:no\n\n NOT-CONTAINS : “a, b”\r\n":                `{"contains":"no"},{"not_contains":"a, b"}`,
		`contains: ‘it’s’`:                                         `{"contains":"it’s"}`,
		`contains: "5" nail`:                                       `{"contains":"\"5\" nail"}`,
		"• word: 0042\n* not called: “f”":                          `{"word":"0042"},{"not_called":"f"}`,
		"- contains: order #5\n- regex: \"\\\\d\"":                 `{"contains":"order #5"},{"regex":"\\d"}`,
		"rubric: >-\n  It is\n  kind.\nword: a":                    `{"rubric":"It is kind."},{"word":"a"}`,
		`called: {name: f, with: {order: “5512”}}`:                 called,
		"called: {name: f,\n  with: {order: '5512'}\n}":            called,
		"- called:\n    name: f\n    with:\n      order: \"5512\"": called,
		`{“called”: {“name”: “f”, “with”: {“order”: “5512”}}}`:     called,
		"{word: a}\n- {word: b}":                                   `{"word":"a"},{"word":"b"}`,
		`[{word: a}, "word: b"]`:                                   `{"word":"a"},{"word":"b"}`,
		"[{'word': 'a'}\n {'word': \"it's\"}]":                     `{"word":"a"},{"word":"it's"}`,
		"json: {a: 1}\nanswer: [grey, gray]":                       `{"json":{"a":1}},{"answer":["grey","gray"]}`,
		"command: grep -q a":                                       `{"command":["grep","-q","a"]}`,
	} {
		rec, err := readOne(t, csvOf("user 1", "Hi.", "check 1", cell))
		if err != nil {
			t.Errorf("%s: %v", cell, err)
		} else if got := rec.Script.Turns[0].Checks; got != "["+want+"]" {
			t.Errorf("%s: got %s, want [%s]", cell, got, want)
		}
	}
	for cell, want := range map[string]string{
		"order number":                   `such as "contains: order number"`,
		"rubric: It is kind\nand brief.": `"and brief.": names no kind`,
		"The reply should say: hello":    "names no kind",
		"contains:":                      "has no value",
		"not_contains: a; not_called: f": "several checks",
		`not_contains: "a", "b"`:         "several checks",
		`not_contains: ["a", "b"]`:       "several checks",
		"not_called: refund, cancel":     "one tool's name",
		"called: {name: f":               "neither JSON nor YAML",
		"called: {name: f} and more":     "JSON",
		"[{not_contains: Hello, world}]": `a comma ends the text before "world"`,
		"{not_contains: “a, b”}":         "straight quotes",
		"called:\n  name: f # or g":      "as a comment",
		"[&a [x, x, x, x, x, x], &b [*a, *a, *a, *a, *a, *a], [*b, *b, *b, *b, *b, *b]]": "aliases",
	} {
		if _, err := readOne(t, csvOf("user 1", "Hi.", "check 1", cell)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", cell, err, want)
		}
	}
}

func TestAScriptThatWouldBeMisreadIsRefused(t *testing.T) {
	const script, turn = "id: a\nturns: [Hi.]\n", "id: a\nturns:\n- Hi.\n- user: Bye.\n  "
	for text, want := range map[string]string{
		script + "shards: [a]":                         `only from "turns"`,
		script + "task: script\nprompt: a":             `only from "turns"`,
		script + "answer: a":                           "graded only by checks",
		script + "check: {word: a}":                    `not spelled "checks"`,
		script + "called: f":                           `only from the record's "checks"`,
		script + "user 2: Bye.":                        `field "user 2"`,
		"id: a\ngoal: g\nmax_turn: 3":                  `not spelled "max_turns"`,
		"id: a\ngoal: g\npersona_text: curt":           `not spelled "persona"`,
		turn + "check: {word: a}":                      `turn 2: "check" would be ignored: it is not spelled "checks"`,
		turn + "assistant: a":                          `only from "reply"`,
		turn + "expected: a":                           `only from "checks"`,
		turn + "not_called: f":                         `only from "checks"`,
		turn + "tools: [{name: f}]":                    "belongs on the record",
		turn + "should: apologize":                     `turn 2: "should" would be ignored`,
		"id: a\nturns: [{role: user, content: a}]":     `has "user" and optionally`,
		"id: a\nturns: [{user: Yes, please}]":          `a comma ends the text before "please"`,
		"id: a\nturns:\n- It is order #5512":           `would drop "#5512"`,
		script + "task: agent\nsystem: s":              `is "agent", but only the task script`,
		script + "always:\n- not_contains: “a”":        "curly quotes",
		"user 1,reply 1,user 2\na,N/A,b":               `"reply 1" would be sent`,
		"user 1,check 2\na,word: a":                    `"check 2" is filled, but "user 2" is empty`,
		"user 1,reply 2,user 3\na,b,c":                 `"reply 2" is filled, but "user 2" is empty`,
		"goal,check 1\na,word: a":                      `"user 1" is empty`,
		"user,user 2\na,b":                             `field "user"`,
		"user 1,usr 2\na,b":                            `not spelled "user 2"`,
		"user 1,user 1.1\na,b":                         `field "user_1_1"`,
		"user 1,check 1b\na,word: a":                   `field "check_1b"`,
		"user 1,shard 2\na,b":                          `field "shard_2"`,
		"user 1,assistant 1,user 2\na,b,c":             `"reply 1"`,
		"user 1,turns\na,3":                            "keep one",
		"user 1,tools\na,refund":                       "want a list such as",
		"user 1,mcp\na,run 'a b'":                      "no shell reads",
		"user 1,must pass\na,WAHR":                     "want true or false",
		"id,turn 1\na,b":                               `or a script's messages in "user 1"`,
		"prompt,answer,shard 1,check 2\np,a,s,word: a": `there is no "shard 2"`,
	} {
		if _, err := readOne(t, text+"\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

// Conversations are found again by these bytes.
func TestACustomRowsSpelling(t *testing.T) {
	const rest = `"prompt":"p","shards":[{"shard":"s","shard_id":1}],"task":"custom","task_id":"1"}`
	for text, want := range map[string]string{
		csvOf("prompt", "p", "shard 1", "s", "checks", `{'word': 'a'}, {"regex": "\u00e9"}`, "Goal (why)", "g",
			"Persona", "q", "Must pass", "TRUE"): `{"checks":[{"word":"a"},{"regex":"é"}],"goal_why":"g",` +
			`"must_pass":"TRUE","persona":"q",` + rest,
		csvOf("prompt", "p", "shard 1", "s", "checks", "word: a", "always", "word: b", "mcp", "shop"): `{"always":[{"word":"b"}],` +
			`"checks":[{"word":"a"}],"mcp":["shop"],` + rest,
		csvOf("prompt", "p", "checks", "word: a", "shard 2", "s", "check 2", "called: f"): `{"checks":[{"word":"a"}],"prompt":"p",` +
			`"shards":[{"checks":[{"called":"f"}],"shard":"s","shard_id":1}],"task":"custom","task_id":"1"}`,
	} {
		if rec, err := readOne(t, text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if string(rec.Raw) != want {
			t.Errorf("%s:\n got %s\nwant %s", text, rec.Raw, want)
		}
	}
}
