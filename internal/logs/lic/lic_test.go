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
	"github.com/astray-eval/astray/internal/transcript"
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
	w, err := store.Create(t.Context(), filepath.Join(t.TempDir(), "astray.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w, importInto(t, w, log)
}

// importInto imports a log into the run of load.
func importInto(t *testing.T, w *store.Writer, log string) Imported {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	n, err := Import(t.Context(), w, "r", []string{path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return n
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

func TestIDsAreSpelledAsPublished(t *testing.T) {
	for logged, want := range map[string]string{
		"LazyGSM8K/856":             "sharded-GSM8K/856",
		"LazyGSM8K-856":             "sharded-GSM8K/856",
		"sharded-GSM8K-856":         "sharded-GSM8K/856",
		"LazyBFCL/parallel_7":       "sharded-BFCL/parallel_7",
		"Lazy-HumanEval/12":         "sharded-HumanEval/12",
		"livecodebench/3001":        "sharded-livecodebench/3001",
		"lazy-spider-val-40-medium": "sharded-spider-val-40-medium",
		"lazy-totto_-51":            "sharded-totto_-51",
		"lazy-summary_3":            "sharded-summary_3",
		"lazy-loading/1":            "lazy-loading/1",
		"lazy-spiders-1":            "lazy-spiders-1",
	} {
		if got := publishedID(logged); got != want {
			t.Errorf("%s: got %s, want %s", logged, got, want)
		}
	}
}

func TestLazyLogsJoinTheShardedOnes(t *testing.T) {
	newer := with(`"a"`, `"b"`, `"sharded"`, `"lazy"`, "sharded-BFCL-", "LazyBFCL/")
	for _, log := range [][2]string{{sample, newer}, {newer, sample}} {
		w, _ := load(t, log[0])
		n := importInto(t, w, log[1]+"\n"+log[0])
		cells, err := w.Cells(t.Context(), n.Run.ID)
		if err != nil || n.Added != 1 || n.Known != 1 {
			t.Fatalf("%+v, %v", n, err)
		}
		if len(cells) != 1 || cells[0].Condition.Setting != "sharded" || cells[0].Instructions != 1 {
			t.Errorf("got %+v, want one sharded cell of one instruction", cells)
		}
	}
}

func TestARunWithALazyCellGetsNothingTwice(t *testing.T) {
	log := with(`"sharded"`, `"lazy"`, "sharded-BFCL-", "LazyBFCL/")
	r, err := parse([]byte(log))
	if err != nil {
		t.Fatal(err)
	}
	w, first := load(t, with(`"sharded"`, `"full"`, "parallel_2", "parallel_9"))
	hash := transcript.Hash("r", r.Task, "LazyBFCL-parallel_2")
	in := &store.Instruction{Hash: hash, Task: r.Task, TaskID: string(r.TaskID)}
	if err := w.AddInstructions(in); err != nil {
		t.Fatal(err)
	}
	cell := &store.Cell{Condition: r.condition(), Task: r.Task}
	if err := w.AddCell(first.Run, cell, []store.Member{{Instruction: in.ID, Runs: 1}}); err != nil {
		t.Fatal(err)
	}
	c := &store.Conversation{Key: store.Key{ConditionID: cell.ConditionID, Instruction: in.ID, Number: 1}, Origin: "a"}
	if c.Conversation, err = r.conversation(nil); err != nil {
		t.Fatal(err)
	}
	if err := w.Save(c, 0); err != nil {
		t.Fatal(err)
	}
	if n := importInto(t, w, log); n.Added != 0 || n.Known != 1 {
		t.Errorf("got %+v", n)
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
	w, _ := load(t, with(`"trace"`, fmt.Sprintf(extra, 2)))
	importInto(t, w, with(`"trace"`, fmt.Sprintf(extra, 1)))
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
