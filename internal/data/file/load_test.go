package file

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/astray-eval/astray/internal/testkit"
)

func load(t *testing.T, name, content string) ([]*data.Record, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(name)
}

// gist loads a file, and gives a line for each custom record: id, prompt, shards and checks.
func gist(t *testing.T, name, content string) string {
	t.Helper()
	records, err := load(t, name, content)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, r := range records {
		var f struct {
			Prompt string
			Checks json.RawMessage
		}
		if err := r.Decode(&f); err != nil {
			t.Fatal(err)
		}
		var shards []string
		for _, s := range r.Shards {
			shards = append(shards, s.Text)
		}
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s", r.ID, f.Prompt, strings.Join(shards, "/"), f.Checks))
	}
	return strings.Join(lines, "\n")
}

func saveAs(enc encoding.Encoding, text string) string {
	saved, err := enc.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return saved
}

// The same two records in each form.
const (
	wantGist = `0042|Zoë’s code, please|a code/for Zoë|[{"word":"NA"}]` + "\n" +
		`12345678901234567890|Say "12.5"|say it|[{"number":"12.5"}]`

	sampleCSV = `id,prompt,answer,shard 1,shard 2
0042,"Zoë’s code, please",NA,a code,for Zoë
12345678901234567890,"Say ""12.5""",12.5,say it,
`
	sampleLines = `{"id": "0042", "prompt": "Zoë’s code, please", "answer": "NA", "shards": ["a code", {"shard_id": 2, "shard_text": "for Zoë"}]}
{"task_id": 12345678901234567890, "question": "Say \"12.5\"", "answer": 12.5, "shards": ["say it"], "group": null}
`
	sampleYAML = `# two records
- id: 0042
  prompt: Zoë’s code, please
  answer: NA
  shards: [a code, for Zoë]
- <<: &common {answer: 12.5}
  id: 12345678901234567890
  prompt: Say "12.5"
  shards:
    - shard: say it
`
)

var samples = map[string]string{
	"plain.csv":      sampleCSV,
	"lines.jsonl":    sampleLines,
	"list.yaml":      sampleYAML,
	"array.json":     "[\n" + strings.Replace(sampleLines, "}\n", "},\n", 1) + "]",
	"misnamed.json":  sampleCSV,
	"misnamed.txt":   sampleYAML,
	"titled.csv":     "Cases for \"March\n,,,,\n\n" + strings.ReplaceAll(sampleCSV, "\n", "\n,,,,\n\n"),
	"joined.csv":     strings.Replace(sampleCSV, "\n123", "\nid,prompt,answer,shard 1,shard 2\n123", 1),
	"unquoted.tsv":   "id\tprompt\tanswer\tshard 1\tshard 2\n0042\tZoë’s code, please\tNA\ta code\tfor Zoë\n12345678901234567890\tSay \"12.5\"\t12.5\tsay it\n",
	"semicolons.csv": "sep=;\n ID ;Question;ANSWER;Shard #10;Shard2 (the goal);Note;Note\n=\"0042\";Zoë’s code, please;NA;for Zoë;a code;;x\n12345678901234567890;Say \"12.5\";12,5;;say it;;\n",
	"one-column.csv": "id,prompt,answer,shards\n0042,\"Zoë’s code, please\",NA,\"a code\n\nfor Zoë\"\n12345678901234567890,Say \"12.5\",12.5,say it",
	"rows.json": `[{"ID": "0042", "Prompt": "Zoë’s code, please", "Answer": "NA", "Shard 1": "a code", "Shard 2": "for Zoë"},
		{"ID": 12345678901234567890, "Prompt": "Say \"12.5\"", "Answer": 12.5, "Shard 1": "say it", "Shard 2": null}]`,
}

func TestEveryFormGivesTheSameRecords(t *testing.T) {
	for name, text := range samples {
		for way, saved := range map[string]string{
			"as is":           text,
			"byte-order mark": "\ufeff" + text,
			"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(text, "\n", "\r"),
			"UTF-16":          saveAs(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text),
			"UTF-16BE":        saveAs(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text),
			"Windows-1252":    saveAs(charmap.Windows1252, text),
			"fenced":          "```text\n" + text + "\n```\n",
		} {
			if got := gist(t, name, saved); got != wantGist {
				t.Errorf("%s, %s:\n%s", name, way, got)
			}
		}
	}
}

const header = "id,prompt,answer,shard 1\n"

func TestAnAccentMayComeLate(t *testing.T) {
	text := header + "1," + strings.Repeat("a", 1<<20) + ",a,s\n2,p,a,café €5\n"
	for _, saved := range []string{text, saveAs(charmap.Windows1252, text)} {
		if got := gist(t, "a.csv", saved); !strings.Contains(got, "café €5") {
			t.Errorf("got %s", got[max(0, len(got)-100):])
		}
	}
}

func TestAnswerBecomesACheck(t *testing.T) {
	for cells, want := range map[string]string{
		`1198,`:         `{"number":"1198"}`,
		`"1,198.5",`:    `{"number":"1198.5"}`,
		`−7,`:           `{"number":"-7"}`,
		`0042,`:         `{"word":"0042"}`,
		`null,`:         `{"word":"null"}`,
		`'=A1,`:         `{"word":"=A1"}`,
		`42,Equals`:     `{"equals":"42"}`,
		`[1],json`:      `{"json":[1]}`,
		`wc -l,command`: `{"command":["wc","-l"]}`,
	} {
		if got := gist(t, "a.csv", "prompt,shard 1,answer,check\np,s,"+cells); got != "1|p|s|["+want+"]" {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestFaultsAreNamedAndPlaced(t *testing.T) {
	const good = `{"id": 1, "prompt": "p", "answer": "a", "shards": ["s"]}`
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", header + "1,\"two\nlines\",a,s\n2,red, or blue,a,s\n", `a.csv:4: record "2": the row has 5 cells but the header has 4`},
		{"a.csv", header + "1,red, or blue,a,\n", `a.csv:2: record "1": the row has 5 cells`},
		{"a.csv", header + "1,p,a,s\n2,\"open,a,s\n3,p,a,s\n", "a.csv:3: a cell's opening quote is not closed"},
		{"a.csv", header + "1,p,,s\n", `a.csv:2: record "1": field "answer": missing`},
		{"a.csv", header + ",p,a,s\n", `a.csv:2: field "id": empty`},
		{"a.csv", header + "1.23457E+19,p,a,s\n", `field "id": a spreadsheet has rounded`},
		{"a.csv", "id;prompt;answer;shard 1\n1;p;1.234;s\n", `a.csv:2: record "1": field "answer": 1.234 is ambiguous`},
		{"a.csv", "\nid,prompt,answer,shard 1,Shard1\n", `a.csv:2: two columns are named "Shard1"`},
		{"a.csv", "id,prompt,answer,shard 1,shard 1.1\n", `a.csv:1: the column "shard 1.1" would not be read`},
		{"a.csv", "id,prompt,answer,shard 1,shards\n1,p,a,s,s\n", "a.csv:2: record \"1\": field \"shards\": both"},
		{"a.csv", "a,b\n1,2\n", "a.csv:1: found neither JSON, YAML nor a table's header"},
		{"a.csv", header, "a.csv: holds no records"},
		{"a.csv", saveAs(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), header), "saved as UTF-8"},
		{"a.csv", header + "1,\x00,a,s\n", "a.csv:2: a NUL byte"},
		{"a.xls", "\xd0\xcf\x11\xe0", "old .xls"},
		{"a.json.gz", "\x1f\x8b", "gzip"},
		{"a.json", "[" + good + ",\n{\"id\":\n", "a.json:2: invalid JSON: the file ends too early"},
		{"a.json", "[" + good + ",\n]", "a.json:2: invalid JSON: invalid character ']' looking for beginning of value; is there a comma"},
		{"a.json", "[" + good + ",\n{\n\"group\": NaN}]", "a.json:3: invalid JSON: invalid character 'N' looking for beginning of value; JSON has no NaN"},
		{"a.json", "[" + good + ",\n7]", "a.json:2: found a number, want an object"},
		{"a.json", `{"data": [` + good + "]}", `a.json:1: field "data": the records are inside this field`},
		{"a.jsonl", good + "\n\n{'id': 2}\n", "a.jsonl:3: invalid JSON: invalid character '\\'' looking for beginning of object key string; JSON needs straight"},
		{"a.jsonl", "// mine\n" + good, "JSON has no comments"},
		{"a.jsonl", good + "\n{\"id\": 2,}", "remove the comma"},
		{"a.jsonl", `{"id": 1, "id": 2}`, `the key "id" stands twice`},
		{"a.jsonl", `{"id": 1, "task": "math", "shards": ["s", " "]}`, `a.jsonl:1: record "1": field "shards": shard 2 has no text`},
		{"a.jsonl", `{"id": 1, "question": "q", "answer": "#### 3", "shards": ["s"]}`, `needs "task": "math"`},
		{"a.yaml", "- id: 1\n\tprompt: p\n", "; indent with spaces, not tabs"},
		{"a.yaml", "- id:\u00a01\n  prompt: p\n", "no-break space in line 1"},
		{"a.yaml", "- " + good + "\n- id: 2\n  id: 3\n", `a.yaml:2: line 3: the key "id" stands twice`},
	} {
		if _, err := load(t, c.name, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q:\n got %v\nwant %s", c.content, err, c.want)
		}
	}
}

func TestOneBadRecordCostsNoOther(t *testing.T) {
	for name, content := range map[string]string{
		"a.csv":   sampleCSV + "3,p,a,s,s,s\n",
		"a.jsonl": "{\"cut\n" + sampleLines,
		"a.yaml":  sampleYAML + "- id: 3\n",
	} {
		records, err := load(t, name, content)
		if bad, ok := Invalid(err); len(records) != 2 || len(bad) != 1 || !ok {
			t.Errorf("%s: %d records and %v", name, len(records), err)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "- a0: &a0 [" + strings.Repeat("x", 1000) + "]\n"
	for i := range 20 {
		laughs += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for _, c := range []struct{ name, content, want string }{
		{"deep.json", strings.Repeat("[", 1<<20), "limit of 100 levels"},
		{"deep.jsonl", sampleLines + strings.Repeat(`{"a":`, 1<<18), "limit of 100 levels"},
		{"deep.yaml", "- a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "limit of 100 levels"},
		{"loop.yaml", "- &a {b: *a}", "limit of 100 levels"},
		{"laughs.yaml", laughs, "aliases expand the file"},
		{"wide.csv", "id,prompt" + strings.Repeat(",x", maxColumns), "limit of 1000 columns"},
		{"long.csv", header + strings.Repeat("x", maxRowSize), "long.csv:2: a row is longer than the limit"},
		{"bad.json", "[{}" + strings.Repeat(",7", 2*maxBad) + "]", "more than 10000 bad records"},
	} {
		_, err := load(t, c.name, c.content)
		if _, whole := errors.AsType[*FileError](err); !whole || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %s", c.name, err, c.want)
		}
	}
	if err := os.Truncate("bad.json", maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load("bad.json"); !errors.Is(err, errTooLarge) {
		t.Errorf("a huge file: %.200v", err)
	}
}

func TestFolderIsReadInOrderWithoutStrays(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"b.CSV": header + "b,p,a,s", "a.tsv": header + "a,p,a,s", "notes.txt": "x", "~$b.xlsx": "x", "._a.tsv": "x", "astray.yaml": "runs: 2",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if records, err := Load(dir); err != nil || len(records) != 2 || records[0].ID != "a" {
		t.Errorf("got %v, %v", records, err)
	}
}

func TestThePapersRecordsLoad(t *testing.T) {
	if records, err := Load(testkit.Shared(t, "instructions")); err != nil || len(records) != 475 {
		t.Errorf("got %d records, %v", len(records), err)
	}
}

// FuzzDecode wants every fault to be placed, and every record to be whole and to
// survive being saved as JSON.
func FuzzDecode(f *testing.F) {
	for name, text := range samples {
		f.Add(filepath.Ext(name), []byte(text))
	}
	f.Add(".xlsx", []byte(rawWorkbook(sampleSheet)))
	f.Fuzz(func(t *testing.T, ext string, raw []byte) { checkDecoding(t, "f"+ext, raw) })
}

func TestDamagedFilesGiveRecordsOrAPlacedError(t *testing.T) {
	const rounds, marks = 100, `"',;{}[]<>&*-:` + "\n\t\xff"
	random := rand.New(rand.NewPCG(1, 2))
	damage := func(text string) string {
		for range 1 + random.IntN(4) {
			at, from := random.IntN(len(text)), random.IntN(len(text))
			pieces := []string{"", text[from:min(from+9, len(text))], marks[random.IntN(len(marks)):][:1]}
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		return text
	}
	for range rounds {
		for _, name := range slices.Sorted(maps.Keys(samples)) {
			checkDecoding(t, name, []byte(damage(samples[name])))
		}
		checkDecoding(t, "a.xlsx", []byte(rawWorkbook(damage(sampleSheet))))
	}
}

func checkDecoding(t *testing.T, name string, raw []byte) {
	c, err := decode(name, raw)
	if err != nil {
		if e, ok := errors.AsType[*FileError](err); !ok || e.Pos.File == "" {
			t.Fatalf("an error with no place: %v", err)
		}
		return
	}
	for _, r := range c.records() {
		again, err := data.Parse(r.Raw, r.Pos)
		if err != nil || !json.Valid(r.Raw) || again.ID != r.ID || r.ID == "" || fmt.Sprint(again.Shards) != fmt.Sprint(r.Shards) {
			t.Fatalf("%+v was read again as %+v, %v", r, again, err)
		}
	}
	for _, e := range c.bad {
		if e.Pos.File == "" || e.Error() == "" {
			t.Fatalf("an error with no place: %v", e)
		}
	}
}

func TestACallersColumnsAreHeldToTheRulesOfOurs(t *testing.T) {
	read := func(content string) ([]data.Object, error) {
		path := filepath.Join(t.TempDir(), "a.csv")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return ReadColumns(path, "Ticket text")
	}
	rows, err := read("Tickets\nno;Ticket text\n1;late\nno;Ticket text\n2;lost\n")
	if err != nil || len(rows) != 2 || string(rows[1].Raw) != `{"no":"2","ticket_text":"lost"}` {
		t.Errorf("two joined files gave %d rows and %v", len(rows), err)
	}
	if _, err := read("ticket text,Ticket Text\na,b\n"); err == nil || !strings.Contains(err.Error(), "two columns") {
		t.Errorf("two columns of one name gave %v", err)
	}
}
