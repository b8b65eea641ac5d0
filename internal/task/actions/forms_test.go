package actions

import (
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

// A form is how a template writes calls. In each, NAME and CITY are filled in. ~ is a backtick.
type form struct{ open, each, joint, close string }

const (
	args   = `{"city": "CITY", "nights": 2, "pets": true}`
	object = `{"name": "NAME", "arguments": ` + args + `}`
)

var forms = map[string]form{
	"list":          {"Sure:\n~~~json\n[", object, ", ", "]\n~~~"},
	"lines":         {"", object, "\n", ""},
	"OpenAI":        {`{"tool_calls": [`, `{"id": "1", "type": "function", "function": {"name": "NAME", "arguments": ` + strconv.Quote(args) + `}}`, ",", "]}"},
	"Anthropic":     {"[", `{"type": "tool_use", "id": "1", "name": "NAME", "input": ` + args + `}`, ",", "]"},
	"Gemini":        {"[", `{"functionCall": {"name": "NAME", "args": ` + args + `}}`, ",", "]"},
	"Python's":      {"[", `{'function': 'NAME', 'parameters': {'city': 'CITY', 'nights': 2, 'pets': True,}}`, ",", "]"},
	"Hermes":        {"", "<tool_call>\n" + object + "\n</tool_call>", "\n", ""},
	"Python in tag": {"", `<tool_call>NAME(city="CITY", nights=2, pets=True)</tool_call>`, "\n", ""},
	"Llama":         {"<|python_tag|>", `{"name": "NAME", "parameters": ` + args + `}`, "; ", "<|eom_id|>"},
	"Llama's tags":  {"", "<function=NAME>" + args + "</function>", "", ""},
	"Mistral":       {"[TOOL_CALLS][", object, ", ", "]"},
	"Mistral's new": {"", "[TOOL_CALLS]NAME[ARGS]" + args, "", ""},
	"DeepSeek V3":   {"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n~~~json\n" + args + "\n~~~<｜tool▁call▁end｜>", "\n", "<｜tool▁calls▁end｜>"},
	"DeepSeek V3.1": {"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>" + args + "<｜tool▁call▁end｜>", "", ""},
	"DeepSeek V3.2": {"", `<｜DSML｜invoke name="NAME"><｜DSML｜parameter name="city" string="true">CITY</｜DSML｜parameter><｜DSML｜parameter name="nights" string="false">2</｜DSML｜parameter></｜DSML｜invoke>`, "\n", ""},
	"Kimi":          {"<|tool_calls_section_begin|>", "<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>" + args + "<|tool_call_end|>", "", ""},
	"gpt-oss":       {"", "<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>" + args + "<|call|>", "<|start|>assistant", ""},
	"Qwen Coder":    {"", "<tool_call>\n<function=NAME>\n<parameter=city>\nCITY\n</parameter>\n<parameter=nights>\n2\n</parameter>\n<parameter=pets>\nTrue\n</parameter>\n</function>\n</tool_call>", "\n", ""},
	"GLM":           {"", "<tool_call>NAME\n<arg_key>city</arg_key>\n<arg_value>CITY</arg_value><arg_key>nights</arg_key><arg_value>2</arg_value>\n</tool_call>", "\n", ""},
	"MiniMax":       {"<minimax:tool_call>", `<invoke name="NAME">` + "\n" + `<parameter name="city">CITY</parameter><parameter name="nights">2</parameter></invoke>`, "\n", "</minimax:tool_call>"},
	"Gemma":         {"", `<|tool_call>call:NAME{city:<|"|>CITY<|"|>,nights:2,pets:true}<tool_call|>`, "", ""},
	"FunctionGemma": {"", "<start_function_call>call:NAME{city:<escape>CITY<escape>,nights:2}<end_function_call>", "", ""},
	"ReAct":         {"", "Action: NAME\nAction Input: " + args, "\n", ""},
	"keyed":         {"[", `{"NAME": ` + args + `}`, ", ", "]"},
	"flat":          {"[", `{"function": "NAME", "city": "CITY", "nights": 2}`, ", ", "]"},
}

// write takes a name and a city for each call.
func (f form) write(pairs ...string) string {
	var calls []string
	for i := 0; i < len(pairs); i += 2 {
		calls = append(calls, strings.NewReplacer("NAME", pairs[i], "CITY", pairs[i+1]).Replace(f.each))
	}
	return strings.ReplaceAll(f.open+strings.Join(calls, f.joint)+f.close, "~", "`")
}

const twoStays = `[{"trip.book": {"city": ["Oslo"], "nights": [2], "pets": [true, ""]}},
	{"trip.book": {"city": ["1010"], "nights": [2], "pets": [true, ""]}}]`

// verdict reads and grades a reply, and is unsure if either step is.
func verdict(t *testing.T, p task.Problem, reply string) task.Verdict {
	t.Helper()
	v := gradetest.Score(t, p, task.Env{}, reply)
	v.Unsure = v.Unsure || !p.Read(reply).Sure
	return v
}

func TestCallsCountInEveryForm(t *testing.T) {
	p := gradetest.Problem(t, Load, record(twoStays))
	const book = "trip.book"
	for name, f := range forms {
		for reply, score := range map[string]float64{
			f.write(book, "Oslo", book, "1010"):               1,
			f.write(book, "Oslo", book, "Rome"):               0,
			f.write(book, "Oslo"):                             0,
			f.write(book, "Oslo", book, "1010", book, "Oslo"): 0,
		} {
			if v := verdict(t, p, reply); v.Score != score || v.Unsure {
				t.Errorf("%s: %s\ngot %+v, want a sure %v", name, reply, v, score)
			}
		}
		extra := f.write(book, "Oslo", book, "1010", "pay", "Oslo")
		cut := f.write(book, "Oslo", book, "1010", book, "|||")
		for _, reply := range []string{extra, cut[:strings.Index(cut, "|||")]} {
			if v := verdict(t, p, reply); v.Score != 0 && !v.Unsure {
				t.Errorf("%s: %s\nsurely passes with a third call", name, reply)
			}
		}
	}
}

func TestNativeCalls(t *testing.T) {
	p := gradetest.Problem(t, Load, record(`[{"trip.book": {"city": ["a/😀\""]}}, {"ping": {}}]`))
	const city = `{"city": "a\/\ud83d\ude00\""}`
	for _, c := range []struct {
		text, name, args string
		score            float64
		sure             bool
	}{
		{"", "trip.book", city, 1, true},
		{"I'll call [ping()].", "trip_book", city, 1, true},
		{`[trip.book(city="Rome")]`, "functions.trip.book", city, 1, false},
		{"", "trip.book", `{"city": "Rome"}`, 0, true},
		{"", "trip.book", city[:12], 0, true},
		{"", "x trip.book", city, 0, true},
	} {
		r := p.(task.CallReader).ReadCalls(c.text, []transcript.ToolCall{{Name: c.name, Arguments: c.args}, {Name: "ping"}})
		v, err := p.Grade(t.Context(), task.Env{}, r.Answer)
		if err != nil || r.Kind != transcript.Attempt || r.Sure != c.sure || v.Score != c.score {
			t.Errorf("%+v reads as %+v, and gets %+v, %v", c, r, v, err)
		}
	}
}

func TestSureIsEarned(t *testing.T) {
	p := gradetest.Problem(t, Load, record(`[{"trip.book": {"city": ["Oslo"]}}]`))
	const none = -1
	for _, c := range []struct {
		reply string
		score float64
		sure  bool
	}{
		{"That call still works.", none, true},
		{"You're welcome!", none, true},
		{"Which city shall I give trip.book?", none, true},
		{"Yes, the call OSLO still stands.", none, false},
		{"- call: trip.book\n  city: Oslo", none, false},
		{functions, none, false},
		{`[trip.book(city: "Oslo")]`, 0, false},
		{"I would not call OSLO yet.", 1, false},
		{`{"name": "trip_book", "arguments": {"city": "Oslo"}}`, 1, true},
		{"<tool_name>trip.book</tool_name>\n<parameters>\n<city>Oslo</city>\n</parameters>", 1, true},
		{"[OSLO]\nAs JSON:\n" + `{"name": "trip.book", "arguments": {"city": "Oslo"}}`, 1, true},
		{`{"trip.book": {"city": "Oslo"}, "pay": {"amount": 5}}`, 0, false},
		{`{"calls": [{"trip.book": {"city": "Oslo"}}, {"pay": {"amount": 5}}]}`, 0, false},
		{`{"calls": [{"tool": "trip.book", "city": "Oslo"}, {"tool": "pay", "amount": 5}]}`, 0, false},
		{`{"calls": [{"text": "Booking."}, {"trip.book": {"city": "Oslo"}}], "usage": {"tokens": 5}}`, 1, true},
		{"[OSLO]\nIf you prefer Italy:\n[ROME]", 1, false},
		{"[ROME]\nNo, I meant:\n[OSLO]", 1, false},
		{"[OSLO]\n\nUser: and Rome\nAssistant: [ROME]", 1, true},
		{"Which city?\n\nUser: Oslo\nAssistant: [OSLO]", none, false},
	} {
		reply := strings.NewReplacer("OSLO", oslo, "ROME", rome).Replace(c.reply)
		v := verdict(t, p, reply)
		if p.Read(reply).Kind != transcript.Attempt {
			v.Score = none
		}
		if v.Score != c.score || v.Unsure == c.sure {
			t.Errorf("%s\ngot %+v, want %v, sure: %v", reply, v, c.score, c.sure)
		}
	}
}

func TestPunctuation(t *testing.T) {
	for want, pairs := range map[likeness][]string{
		alike: {
			"New York, NY|new york ny", "U.S.A.|USA", "GPT-4|gpt 4", "km/h|kmh", "sci-fi|Sci_Fi", "No. 5|no 5",
			"May 1, 2024|May 1 2024", "2024-05-01|2024/05/01", "1,500 mg|1500mg", "1.5 mg|1.5mg", "COVID-19|covid19",
			"3x**2 + 2x - 1|3*x^2+2*x-1", "12 * 4|12*4", "https://a.org/b/|https://a.org/b", "x = -5|x=-5", "x - 5|x -5",
		},
		perhaps: {"B-52|B52", "555-123-4567|5551234567", "*.txt|.txt", "10-20|10 20"},
		different: {
			"15 mg|1.5 mg", "1,5 kg|15 kg", ".5 mg|5 mg", "-5 C|5 C", "at -5|at 5", "x/3|x**3", "x*3|x^3", "x-3|x/3",
			"12 * 4|12 / 4", "12 - 4|12 / 4", "1/2 cup|12 cup", "1-2 days|12 days", "price*count|price/count",
			"x**2 - 1|x**2 / 1", "-x + 1|x + 1", "10.1.11.2|10.11.1.2", "v1.10|v11.0", "2024-1-11|2024-11-1",
			"al.b@c.org|alb@c.org", "/a/bc|/ab/c", "(1, 23)|(12, 3)", "(1, -2)|(1, 2)", "Oslo|Olso",
		},
	} {
		for _, pair := range pairs {
			a, b, _ := strings.Cut(pair, "|")
			if got := compareStrings(a, b); got != want || compareStrings(b, a) != want {
				t.Errorf("%s: likeness %d, want %d", pair, got, want)
			}
		}
	}
	p := gradetest.Problem(t, Load, record(`[{"trip.book": {"city": ["Area 1.5"]}}, {"trip.book": {"city": ["B-52"]}}]`))
	if v := verdict(t, p, `[trip.book(city="area 1.5"), trip.book(city="B52")]`); v.Score != 1 || !v.Unsure {
		t.Errorf("punctuation that may matter gets %+v", v)
	}
	expect(t, p, `[trip.book(city="Area 15"), trip.book(city="B-52")]`, `city is "Area 15"`)
}
