package lic

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/astray-eval/astray/internal/store"
)

const sample = `{"conv_id": "a", "conv_type": "sharded", "task": "apis", "task_id": "sharded-BFCL-parallel_2", ` +
	`"assistant_model": "m", "user_model": "t-u", "system_model": "t-u", "is_correct": true, "score": null, "trace": [` +
	`{"role": "system", "content": "Call."}, {"role": "user", "content": "Café"}, ` +
	`{"role": "log", "content": {"type": "hint_revealed", "hint_id": 1}}, ` +
	`{"role": "assistant", "content": "<think>hm</think>Which?", "cost_usd": NaN}, ` +
	`{"role": "log", "content": {"type": "entropy", "value": 0.5}}, {"role": "user", "content": "NaN"}, ` +
	`{"role": "log", "content": {"type": "shard_revealed", "shard_id": 3.0}}, {"role": "assistant", "content": "[f()]"}, ` +
	`{"role": "log", "content": {"type": "answer-evaluation", "exact_answer": "[f()]", "is_correct": true}}]}`

func with(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

// load imports a log into a new store.
func load(t *testing.T, log string) (*store.Writer, Imported) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := store.Create(t.Context(), path+".db")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	n, err := Import(t.Context(), w, "r", []string{path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return w, n
}

func TestQuirksOfARecord(t *testing.T) {
	w, n := load(t, sample)
	c, err := w.FindConversation(t.Context(), "a")
	if err != nil {
		t.Fatal(err, n.Bad)
	}
	first, second := c.Turns[0], c.Turns[1]
	got := fmt.Sprintln(c.Score, first.System, first.Shards, first.Reply().Text, first.Reply().Reasoning, first.Grade().Kind, second.User, second.Shards, second.Grade().Answer)
	if want := "1 Call. [0] Which? hm clarification NaN [2] [f()]\n"; got != want {
		t.Errorf("got %s want %s", got, want)
	}
	var out bytes.Buffer
	if _, err := Export(t.Context(), &out, w.Store, n.Run, func(store.Instruction) bool { return true }); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"task":"actions"`, `"sharded-BFCL/parallel_2"`, `{"type":"entropy","value":0.5}`, `"shard_id":3`, `"content":"Call."`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the export lacks %s: %s", want, &out)
		}
	}
}

func TestCellsAreKeyedByModelTaskAndType(t *testing.T) {
	types := []string{"full-t0.0", "my-fork", "recap-concat", "sharded", "sharded-at0.5-ut1.0"}
	log := with(`"a"`, `"b"`, "t-u", "other") + "\n" + with(`"a"`, "7", "BFCL-", "BFCL/") + "\n"
	for _, name := range types {
		log += with(`"sharded"`, `"`+name+`"`) + "\n"
	}
	w, n := load(t, log)
	cells, err := w.Cells(t.Context(), n.Run.ID)
	if err != nil || n.Added != 7 || len(n.Warnings) != 1 {
		t.Fatalf("%+v, %v", n, err)
	}
	var got []string
	for _, c := range cells {
		if got = append(got, formatType(c.Condition)); c.Instructions != 1 {
			t.Errorf("the cell %+v has one instruction under two ids", c)
		}
	}
	if slices.Sort(got); !slices.Equal(got, types) {
		t.Errorf("the cells are %v", got)
	}
	if c := parseType("sharded-at0.5-ut1.0"); c.Setting != "sharded" || *c.Temperature != 0.5 || *c.UserTemperature != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestFormsOfAFile(t *testing.T) {
	a, b := with("NaN}", "0}"), with("NaN}", "0}", `"a"`, `"b"`)
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(a), "", "  "); err != nil {
		t.Fatal(err)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	if err != nil {
		t.Fatal(err)
	}
	for name, log := range map[string]string{
		"joined":            "\ufeff" + a + "\r\n\r\n\ufeff" + b,
		"UTF-16":            wide,
		"array":             "[" + a + ",\n" + b + "]\n",
		"indented":          indented.String() + "\n" + b,
		"repeated":          a + "\n" + b + "\n" + a,
		"torn in a letter":  a + "\n" + b + "\n" + a[:strings.Index(a, "é")+1],
		"torn after a NaN":  a + "\n" + b + "\n" + sample[:len(sample)-9],
		"zeros after crash": a + "\n" + b + "\n" + a[:20] + "\x00\x00",
	} {
		if _, n := load(t, log); n.Added != 2 || n.Bad != nil {
			t.Errorf("%s: %+v", name, n)
		}
	}
}

func TestABadLineIsPlacedAndNeverScored(t *testing.T) {
	const verdict = `"is_correct": true, "score": null, `
	faults := [][2]string{
		{with(verdict, ""), "both missing"},
		{with(verdict, `"score": NaN, `), "not a number"},
		{with(verdict, `"score": 62, `), "between 0 and 1"},
		{with(verdict, `"score": "1", `), `"score" cannot be a JSON string`},
		{with(`"m"`, `""`), `"assistant_model" is missing`},
		{with(`"Café"`, "[1]"), "message 2: its content is not text"},
		{with("é", "\xe9"), "not UTF-8"},
		{with(`"assistant"`, `"tool"`), "no reply"},
		{with(`"trace"`, `"astray": {}, "trace"`), `"astray" does not fit`},
		{"7", "want an object"},
		{"{" + strings.Repeat(`"a":{`, 100_000) + "}", "not JSON"},
	}
	log := sample
	for _, f := range faults {
		log += "\n" + f[0]
	}
	_, n := load(t, log)
	if n.Added != 1 || len(n.Bad) != len(faults) {
		t.Fatalf("%+v", n)
	}
	for i, f := range faults {
		if got := n.Bad[i].Error(); !strings.Contains(got, fmt.Sprintf("log.jsonl:%d: ", i+2)) || !strings.Contains(got, f[1]) {
			t.Errorf("got %s, want %s", got, f[1])
		}
	}
}

func TestAScoreReplacesAnEarlierError(t *testing.T) {
	const extra = `"astray": {"condition": {"setting": "sharded", "remedy": "none"}, "data": [""], "turns": [{}, {}], "state": %d}, "trace"`
	w, n := load(t, with(`"trace"`, fmt.Sprintf(extra, 2)))
	path := filepath.Join(t.TempDir(), "later.jsonl")
	if err := os.WriteFile(path, []byte(with(`"trace"`, fmt.Sprintf(extra, 1))), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Import(t.Context(), w, n.Run.Name, []string{path}, nil); err != nil {
		t.Fatal(err)
	}
	if c, err := w.FindConversation(t.Context(), "a"); err != nil || c.Number != 1 || c.Score != 1 {
		t.Errorf("got %+v, %v", c, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(with(`"trace"`, `"astray": {"condition": {"setting": "x"}, "data": [""], "turns": [{}, {}]}, "trace"`)))
	f.Fuzz(func(t *testing.T, line []byte) {
		r, err := parse(line)
		if err != nil {
			return
		}
		if c, err := r.conversation(nil); err == nil && (c.Score < 0 || c.Score > 1) {
			t.Errorf("scored %v", c.Score)
		}
	})
}
