package actions

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

const functions = `[
 {"name": "trip.book", "description": "Book <a> trip.", "parameters": {"type": "dict", "required": ["city"], "properties": {
   "city": {"type": "string"}, "nights": {"type": "integer"}, "budget": {"type": "float"}, "pets": {"type": "boolean"},
   "tags": {"type": "array", "items": {"type": "string"}}, "guest": {"type": "dict"},
   "rooms": {"type": "array", "items": {"type": "dict"}}}}},
 {"name": "ping", "parameters": {"type": "dict", "properties": {}}}]`

func record(reference string) gradetest.Fields {
	return gradetest.Fields{
		"function":                 json.RawMessage(functions),
		"fully_specified_question": json.RawMessage(`[[{"role": "user", "content": "Book it."}]]`),
		"reference_answer":         json.RawMessage(reference),
	}
}

// expect checks that the reply is right or, given a reason, wrong for that reason.
func expect(t *testing.T, p task.Problem, reply, reason string) {
	t.Helper()
	v := gradetest.Score(t, p, task.Env{}, reply)
	if (v.Score == 1) != (reason == "") || !strings.Contains(v.Why, reason) {
		t.Errorf("%s\nscored %v (%s), want the reason %q", reply, v.Score, v.Why, reason)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ param, accepted, given, reason string }{
		{"city", `["New York, NY"]`, `'new-york_ny.'`, ""},
		{"city", `["St. John's"]`, `'st john"s'`, ""},
		{"city", `["Oslo", "Bergen"]`, `Bergen`, ""},
		{"city", `["Oslo", "Bergen"]`, `"Osl"`, `city is "Osl", want "Oslo" or "Bergen"`},
		{"city", `["15"]`, `"-1.5"`, `city is "-1.5", want "15"`},
		{"city", `["15"]`, `"15.0"`, ""},
		{"city", `["1500"]`, `"1,500"`, ""},
		{"city", `["15"]`, `15`, "city is 15"},
		{"city", `["2024-05-01"]`, `"2024/05/01"`, ""},
		{"nights", `[3]`, `3.0`, "nights is 3.0"},
		{"nights", `[3]`, `"3"`, `nights is "3"`},
		{"nights", `[3]`, `1+2`, "nights is 1+2"},
		{"nights", `[1]`, `True`, "nights is True"},
		{"nights", `[3, ""]`, `""`, "want 3 or nothing"},
		{"nights", `[3, ""]`, `None`, "nights is None"},
		{"nights", `[9007199254740993]`, `9007199254740992`, "nights is"},
		{"budget", `[200.0]`, `200`, ""},
		{"budget", `[200]`, `2e2`, ""},
		{"budget", `[0.5]`, `-0.5`, "budget is -0.5"},
		{"pets", `[true]`, `True`, ""},
		{"pets", `[true]`, `1`, "pets is 1"},
		{"pets", `[true]`, `"True"`, "pets is"},
		{"tags", `[["Sea View", "quiet"]]`, `("sea_view", Quiet)`, ""},
		{"tags", `[["a", "b"]]`, `["b", "a"]`, "tags is"},
		{"tags", `[["a"]]`, `"a"`, "tags is"},
		{"tags", `[["a"], ""]`, `[]`, ""},
		{"tags", `[["a"]]`, `[]`, "tags is []"},
		{"guest", `[{"name": ["Al", "Alan"], "age": [30, ""]}]`, `{"name": "alan"}`, ""},
		{"guest", `[{"name": ["Al"], "age": [30]}]`, `{"name": "Al"}`, "guest is"},
		{"guest", `[{"name": ["Al"]}]`, `{"name": "Al", "age": 30}`, "guest is"},
		{"guest", `[{"name": "Al"}]`, `{"name": "Al"}`, ""},
		{"guest", `[{"name": "Al"}]`, `{"name": "A"}`, "guest is"},
		{"rooms", `[[{"beds": [1, 2]}, {"beds": [3]}]]`, `[{"beds": 2}, {"beds": 3}]`, ""},
		{"rooms", `[[{"beds": [1, 2]}, {"beds": [3]}]]`, `[{"beds": 2}]`, "rooms is"},
	} {
		params, args := `"`+c.param+`": `+c.accepted, c.param+"="+c.given
		if c.param != "city" {
			params, args = params+`, "city": ["Oslo"]`, args+`, city="Oslo"`
		}
		p := gradetest.Problem(t, Load, record(`[{"trip.book": {`+params+`}}]`))
		expect(t, p, "[trip.book("+args+")]", c.reason)
		if _, err := p.Check(t.Context(), task.Env{}); err != nil {
			t.Error(err)
		}
	}
}

const (
	twoTrips = `[{"trip.book": {"city": ["Oslo", "Rome"], "nights": [2, ""]}}, {"trip.book": {"city": ["Oslo"]}}]`
	oslo     = `trip.book(city="Oslo")`
	rome     = `trip.book(nights=2, city='Rome')`
)

func TestReplies(t *testing.T) {
	p := gradetest.Problem(t, Load, record(twoTrips))
	fill := strings.NewReplacer("OSLO", oslo, "ROME", rome)
	for reply, reason := range map[string]string{
		"[ROME, OSLO]":                         "",
		"[OSLO, ROME]":                         "", // a greedy match would spend the first expectation on Oslo
		"```python\n[\n OSLO,\n ROME,\n]\n```": "",
		"OSLO\nROME":                           "",
		"[OSLO], [ROME]":                       "",
		"a = OSLO  # it's first\nprint(ROME)":  "",
		"Here's the call(s): `OSLO`, and then (if you like) ROME. Anything else?": "",
		"I'll use trip.book() or trip.book(city, nights).\n[OSLO, ROME]":          "",
		"First OSLO, then ROME. Together:\n[OSLO, ROME]":                          "",
		"The form is trip.book(city=...), so:\n[OSLO, ROME]":                      "",
		"For P(X=3) and f(x=2), use:\n[OSLO, ROME]":                               "",
		"The form is trip.book(city=city, nights=nights):\n[OSLO, ROME]":          "",
		"[OSLO, ROME]\nHere trip.book('Oslo') books the first.":                   "",
		"```python\ndef book_all(dry=False):\n    OSLO\n    ROME\n```":            "",
		"1. **Oslo**: `OSLO`\n2. **Rome**: `ROME`":                                "",

		"[OSLO, ROME]\nThen trip.book('Bern').":   "not wanted: trip.book('Bern')",
		"[OSLO, ROME]\nThen pay(sum=1).":          "not wanted: pay(sum=1)",
		"[OSLO, ROME, trip.book('Oslo')]":         "not wanted",
		"[OSLO, ROME, # and\n pay(1)]":            "not wanted: pay(1)",
		"OSLO; ROME; f(x=2)":                      "not wanted: f(x=2)",
		"[ROME]":                                  `calls made: 1, wanted: 2; missing trip.book(city="Oslo")`,
		"[ROME, OSLO, OSLO]":                      "not wanted: " + oslo,
		"[ROME, OSLO, pay(sum=1)]":                "not wanted: pay(sum=1)",
		"[ROME, OSLO, pay(1)]":                    "not wanted: pay(1)",
		"[ROME, OSLO, trip.book(city=...)]":       "not wanted",
		"[ROME, OSLO, trip.book(city='Ly":         "cannot read",
		"[ROME, book(city='Oslo')]":               "calls book, want trip.book",
		"[ROME, trip.book('Oslo')]":               `the argument "Oslo" has no name; city is missing`,
		"[ROME, trip.book(city='Oslo', x=1)]":     "unexpected parameter x",
		"[ROME, trip.book(city=Oslo, city=Oslo)]": "city is given twice",

		"Which city?": "clarification",
		"That depends on the parameter(s) of trip.book().": "discussion",
		"[trip.book(city=<city>)] Which city?":             "clarification",
		" ":                                                "missing",
	} {
		expect(t, p, fill.Replace(reply), reason)
	}
}

func TestCallWithoutArguments(t *testing.T) {
	p := gradetest.Problem(t, Load, record(`[{"ping": {}}, {"ping": {}}]`))
	expect(t, p, "ping(); ping()", "")
	expect(t, p, "1. `ping()`\n2. `ping()`", "")
	expect(t, p, "- ping()\n- ping()", "")
	expect(t, p, "[ping(),  # once\n ping()]", "")
	expect(t, p, "[ping()]", "missing ping()")
}

func TestReading(t *testing.T) {
	p := gradetest.Problem(t, Load, record(twoTrips))
	both := "[ " + oslo + ",\n" + rome + " ]"
	if r := p.Read("Sure: " + both + " Done."); r.Answer != both || !r.Sure {
		t.Errorf("one list reads as %+v", r)
	}
	if r := p.Read("[" + oslo + "] No, I meant [" + rome + "]"); r.Sure {
		t.Errorf("a correction reads as %+v, want unsure", r)
	}
}

func TestMerge(t *testing.T) {
	p := gradetest.Problem(t, Load, record(twoTrips))
	got := p.(task.Merger).Merge([]string{"[" + rome + "]", "", `[trip.book(city="rome", nights=2), ` + oslo + "]"})
	if want := "[" + rome + ", " + oslo + "]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadRecords(t *testing.T) {
	for reference, want := range map[string]string{
		`[]`:                            "1 to 200 calls",
		`[{"fly": {}}]`:                 `"fly"`,
		`[{"trip.book": {"city": []}}]`: "accepts no value",
		`[{"trip.book": {}}]`:           "fails its own grader: trip.book: city is missing",
	} {
		p, err := gradetest.Load(t, Load, record(reference))
		if err == nil {
			_, err = p.Check(t.Context(), task.Env{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", reference, err, want)
		}
	}
}

func TestSystemHoldsTheSchemas(t *testing.T) {
	fields := record(twoTrips)
	p := gradetest.Problem(t, Load, fields)
	_, schemas, _ := strings.Cut(p.System(), "as JSON:\n")
	var got []struct{ Description string }
	if err := json.Unmarshal([]byte(schemas), &got); err != nil || len(got) != 2 || got[0].Description != "Book <a> trip." {
		t.Errorf("got %v, %v from %s", got, err, p.System())
	}
}

func FuzzRead(f *testing.F) {
	p := gradetest.Problem(f, Load, record(twoTrips))
	f.Add("[" + oslo + ", " + rome + "]")
	f.Add("So `" + oslo + "` and print(" + rome + "), ping(a=[")
	for _, form := range forms {
		f.Add(form.write("trip.book", "Oslo", "trip.book", "Rome"))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if v := gradetest.Score(t, p, task.Env{}, reply); v.Score != 0 && strings.Count(reply, "book") < 2 {
			t.Errorf("scored %v without two calls", v.Score)
		}
	})
}

func BenchmarkReadHostile(b *testing.B) {
	p := gradetest.Problem(b, Load, record(twoTrips))
	for name, unit := range map[string]string{
		"nested": "f(", "quotes": `f(")"`, "comments": "f(#", "calls": "ping() ", "brackets": "[,f(x) ",
		"objects": `{"a":`, "tags": "ping<parameter=a>", "names": "ping ", "data": `{"name":"ping"}`, "plain": "so it is ",
	} {
		b.Run(name, func(b *testing.B) {
			reply := strings.Repeat(unit, 1<<20/len(unit))
			for b.Loop() {
				p.Read(reply)
			}
		})
	}
}
