package chatlog_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/astray-eval/astray/internal/logs/chatlog"
	"github.com/astray-eval/astray/internal/testkit"
)

// outline writes a conversation as "id: user > call(arguments)=result > reply | user > reply".
func outline(c chatlog.Conversation) string {
	var turns []string
	for _, t := range c.Turns {
		parts := []string{t.User}
		for _, step := range t.Steps {
			if step.Text != "" {
				parts = append(parts, step.Text)
			}
			for _, call := range step.Calls() {
				parts = append(parts, fmt.Sprintf("%s(%s)=%s", call.Name, call.Arguments, call.Result))
			}
		}
		turns = append(turns, strings.Join(parts, " > "))
	}
	return c.ID + ": " + strings.Join(turns, " | ")
}

type result struct {
	all               []chatlog.Conversation
	outlines, skipped []string
	err               error
}

func read(paths ...string) (r result) {
	r.err = chatlog.Read(context.Background(), paths, func(c chatlog.Conversation) error {
		r.all, r.outlines = append(r.all, c), append(r.outlines, outline(c))
		return nil
	}, func(err error) { r.skipped = append(r.skipped, err.Error()) })
	return r
}

func write(t testing.TB, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// readText reads text as the file "f".
func readText(t *testing.T, text string) result {
	t.Chdir(t.TempDir())
	write(t, "f", text)
	return read("f")
}

// check wants each of skipped to be the start of a message.
func (r result) check(t *testing.T, outlines []string, skipped ...string) {
	t.Helper()
	if r.err != nil {
		t.Fatal(r.err)
	}
	if diff := cmp.Diff(outlines, r.outlines); diff != "" {
		t.Errorf("conversations (-want +got):\n%s", diff)
	}
	for i := range min(len(skipped), len(r.skipped)) {
		if strings.HasPrefix(r.skipped[i], skipped[i]) {
			skipped[i] = r.skipped[i]
		}
	}
	if diff := cmp.Diff(skipped, r.skipped); diff != "" {
		t.Errorf("skipped (-want +got):\n%s", diff)
	}
}

// Each file in testdata holds the same conversation.
func TestForms(t *testing.T) {
	files, _ := filepath.Glob("testdata/*")
	if len(files) == 0 {
		t.Fatal("no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			call, system, tools := `find({"order":5512})=paid > `, "Be brief.", 1
			if strings.Contains(file, "chatgpt") {
				call, system, tools = "", "", 0
			}
			r := read(file)
			r.check(t, []string{"7: Refund my café order. > " + call + "Refunded to your card. | " +
				"No, I said store credit! > Sorry."})
			for _, c := range r.all {
				if c.Model != "m1" || c.System != system || len(c.Tools) != tools || c.Media || c.Retries > 0 {
					t.Errorf("got %+v", c)
				}
				if tools > 0 && (c.Tools[0].Name != "find" || string(c.Tools[0].Parameters) != `{"type":"object"}`) {
					t.Errorf("tools: %+v", c.Tools)
				}
			}
		})
	}
}

func TestTurns(t *testing.T) {
	const (
		hi    = `{"role":"user","content":"hi"},`
		calls = `{"role":"assistant","content":null,"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}},` +
			`{"id":"2","function":{"name":"g","arguments":"{}"}}]},`
		done = `{"role":"assistant","content":"done"}`
	)
	for name, c := range map[string]struct{ messages, want string }{
		"the user twice":      {hi + hi + done, "hi | hi > done"},
		"the assistant twice": {hi + done + "," + done, "hi > done\n\ndone"},
		"no last reply":       {hi + done + `,{"role":"user","content":"bye"}`, "hi > done | bye"},
		"results out of order": {
			hi + calls + `{"role":"tool","tool_call_id":"2","content":"G"},{"role":"tool","tool_call_id":"1","content":"F"},` +
				done, "hi > f({})=F > g({})=G > done",
		},
		"results beside the user's words": {
			hi + calls + `{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"no","is_error":true},` +
				`{"type":"text","text":"stop"}]},` + done, "hi > f({})=Error: no > g({})= | stop > done",
		},
		"a result after the user spoke": {
			hi + calls + hi + `{"role":"tool","tool_call_id":"1","content":"F"},` + done,
			"hi > f({})=F > g({})= | hi > done",
		},
		"a result of no call": {hi + `{"role":"tool","name":"f","content":"F"},` + done, "hi > done > f()=F"},
		"an image alone": {
			`{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,"}}]},` + done, "[image] > done",
		},
		"reasoning": {hi + `{"role":"assistant","content":"<think>Hm.</think>\nYes."}`, "hi > Yes."},
		"a refusal": {hi + `{"role":"assistant","content":null,"refusal":"No."}`, "hi > No."},
	} {
		t.Run(name, func(t *testing.T) {
			r := readText(t, `{"messages":[{"role":"assistant","content":"Welcome."},`+c.messages+`]}`)
			r.check(t, []string{"f:1: " + c.want})
			if got := r.all[0]; got.Greeting != "Welcome." || got.Media != strings.Contains(c.want, "[image]") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func line(id, text string) string {
	return fmt.Sprintf(`{"id":%q,"messages":[{"role":"user","content":%q}]}`, id, text)
}

func TestWaysOfSaving(t *testing.T) {
	a, b := line("a", "café"), line("b", `"\`)
	lines := a + "\n" + b + "\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	windows, _ := charmap.Windows1252.NewEncoder().String(lines)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, lines)
	w.Close()
	for name, text := range map[string]string{
		"array":        "[" + a + "," + b + "]",
		"indented":     strings.NewReplacer("{", "{\n  ", ",", ",\n  ", "}", "\n}").Replace("[" + a + "," + b + "]"),
		"CR LF":        strings.ReplaceAll(lines, "\n", "\r\n\r\n"),
		"CR":           strings.ReplaceAll(lines, "\n", "\r"),
		"joined files": "\ufeff" + a + "\ufeff[" + b + "]\x1a",
		"UTF-16":       utf16,
		"Windows-1252": windows,
		"gzip":         packed.String(),
		"NaN":          strings.ReplaceAll(lines, `{"id"`, `{"score": NaN, "id"`),
		"long lines":   strings.ReplaceAll(lines, `{"id"`, `{"pad":"`+strings.Repeat(`\"\\`, 100_000)+`","id"`),
	} {
		t.Run(name, func(t *testing.T) { readText(t, text).check(t, []string{"a: café", `b: "\`}) })
	}
}

func TestUnreadableRecordsAreReported(t *testing.T) {
	for bad, want := range map[string]string{
		`{"messages":[{"role":"user","content":"cut`: "invalid JSON",
		`{"messages":[`:          "invalid JSON",
		`{"messages":[1],}`:      "invalid JSON",
		`[INFO] started`:         "not a JSON object",
		`{"question":"why"}`:     `has no list of "messages"`,
		`{"messages":[]}`:        "has no message of the user",
		`{"messages":["hello"]}`: `message 1: is "hello"`,
		`{"messages":[{"role":"narrator","content":"x"}]}`:                  `message 1: has the role "narrator"`,
		`{"messages":[{"role":"user","body":"x"}]}`:                         `message 1: has no "content"`,
		`{"messages":[{"role":"user","content":[{"type":"smell"}]}]}`:       `message 1: has a part of the unknown type`,
		`{"model":"m","input":"x","previous_response_id":"r"}`:              "its history is on the server",
		`{"mapping":{"a":{"parent":"a"}},"current_node":"a"}`:               `the node "a"`,
		`{"attributes":{"gen_ai.operation.name":"chat"}}`:                   "the span has no messages",
		`{"attributes":{"gen_ai.input.messages":"[{\"role\":\"us"}}`:        "gen_ai.input.messages is not valid JSON",
		`{"attributes":{"gen_ai.prompt.1.content":"x"}}`:                    "some of the attributes",
		`{"resourceSpans":[{"scopeSpans":[{"spans":[{"attributes":[{"key":`: "invalid JSON",
		`{"x":` + strings.Repeat("[", 5000):                                 "nested deeper",
	} {
		t.Run(want, func(t *testing.T) {
			readText(t, line("a", "x")+"\n"+bad+"\n"+line("b", "y")+"\n"+line("c", "z")).
				check(t, []string{"a: x", "b: y", "c: z"}, "f:2: "+want)
		})
	}
	t.Run("in an array", func(t *testing.T) {
		readText(t, "["+line("a", "x")+",null,{},"+line("b", "y")).check(t, []string{"a: x", "b: y"},
			"f:1: record 2 of the line: not", "f:1: record 3 of the line: has no", "f:1: invalid JSON: the list ends")
	})
	t.Run("in an indented array", func(t *testing.T) {
		readText(t, "[\n  {\n    \"id\": \"a,\n    \"x\": {\n    }\n  },\n  "+line("b", "y")+"\n]").
			check(t, []string{"b: y"}, "f:2: invalid JSON")
	})
	t.Run("empty", func(t *testing.T) { readText(t, "[]").check(t, nil, "f: holds no conversation") })
}

// A writer that is killed leaves the start of a line, and the next one goes on below.
func TestALineCutAnywhereCostsOnlyItself(t *testing.T) {
	for _, name := range []string{"openai.jsonl", "chatgpt.json", "otlp.jsonl"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile("testdata/" + name)
			if err != nil {
				t.Fatal(err)
			}
			whole, _, _ := strings.Cut(string(text), "\n")
			var log strings.Builder
			for n := 2; n < len(whole); n++ {
				fmt.Fprintf(&log, "%s\n%s\n", whole[:n], line(fmt.Sprint("cut ", n), "x"))
			}
			r := readText(t, log.String())
			for n := 2; n < len(whole); n++ {
				if !slices.Contains(r.outlines, fmt.Sprint("cut ", n, ": x")) {
					t.Fatalf("lost the line after %s", whole[:n])
				}
			}
			if len(r.skipped) < len(whole)-2 {
				t.Errorf("%d messages for %d cut lines", len(r.skipped), len(whole)-2)
			}
		})
	}
}

func zipped(t *testing.T, files map[string]string, claimedSize uint64) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		w, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, text)
	}
	if claimedSize > 0 {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: "z.json", UncompressedSize64: claimedSize}); err != nil {
			t.Fatal(err)
		}
	}
	archive.Close()
	return out.String()
}

func TestChatGPTExport(t *testing.T) {
	chats, err := os.ReadFile("testdata/chatgpt.json")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"x/conversations-000.json":            string(chats),
		"x/conversations-001.json":            strings.ReplaceAll(string(chats), `"7"`, `"8"`),
		"x/user.json":                         `{"email":"a@example.com"}`,
		"x/shared_conversations.json":         `[{"id":"7"}]`,
		"__MACOSX/x/._conversations-000.json": "\x00",
	}
	const turns = ": Refund my café order. > Refunded to your card. | No, I said store credit! > Sorry."
	readText(t, zipped(t, files, 0)).check(t, []string{"7" + turns, "8" + turns})
	for name, text := range files {
		write(t, "folder/"+name, text)
	}
	read("folder").check(t, []string{"7" + turns, "8" + turns})
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"more than 8 GiB":           zipped(t, map[string]string{"a.jsonl": line("a", "x")}, 9<<30),
		"more than 64 MiB":          line("a", "x") + "\n" + `{"x":"` + strings.Repeat("x", 64<<20),
		"NUL bytes":                 "SQLite format 3\x00",
		"none of the 10000 records": strings.Repeat("a,b\n", 20_000),
		"no conversations.json":     zipped(t, map[string]string{"a.png": ""}, 0),
	} {
		t.Run(want, func(t *testing.T) {
			if r := readText(t, text); r.err == nil || !strings.Contains(r.err.Error(), want) || r.all != nil {
				t.Errorf("got %d conversations and %v", len(r.all), r.err)
			}
		})
	}
}

func TestRealChats(t *testing.T) {
	for name, want := range map[string]int{"everyday": 38, "mathconverse": 59, "mtbench": 30, "oasst": 46, "tau": 100} {
		file := testkit.Shared(t, "chats", name+".jsonl")
		text, _ := os.ReadFile(file)
		r, turns, results := read(file), 0, 0
		for _, c := range r.all {
			turns += len(c.Turns)
			for _, turn := range c.Turns {
				for _, step := range turn.Steps {
					results += len(step.Results)
				}
			}
		}
		if r.err != nil || r.skipped != nil || len(r.all) != want ||
			turns != bytes.Count(text, []byte(`"role": "user"`)) || results != bytes.Count(text, []byte(`"role": "tool"`)) {
			t.Errorf("%s: %d conversations, %d turns, %d results; %v %v", name, len(r.all), turns, results, r.skipped, r.err)
		}
	}
}
