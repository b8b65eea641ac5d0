package suite

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
)

// published holds the digest of each version of a suite. Stored runs name their
// data by that version, so never edit a line: raise the version and add one.
var published = map[string]string{
	"demo@v1":     "7e6f718d6980c72e9ba0a382",
	"traps@v1":    "05f0ce617ab400b270ec37d0",
	"easy@v1":     "b5cf6277d96d99b27a08ceab",
	"standard@v1": "3ad44672a80347be4f3c9819",

	"demo@v2":     "5a03ffa06d4938ffbe81c01c",
	"easy@v2":     "390f9ba4210be6d4801462b3",
	"standard@v2": "d082ef5fab6964e83c1f74c0",
	"traps@v2":    "a852b9ee1e8d8b7845cceba6",
	"hard@v1":     "c6eb0bc3cdbad4316c5cc946",
	"long@v1":     "034f7383423f51428cb104d3",
	"agent@v1":    "0c0c866cff20b8538373701a",
	"track@v1":    "82bd202f98b4c6ba1c479bad",
}

// digest covers a suite's default records, and more of them from another seed.
func digest(t *testing.T, name string) string {
	t.Helper()
	h := sha256.New()
	options := []Options{{}, {Seed: 7, Count: 120}}
	if HasDifficulty(name) { // their records are far larger
		options = options[:1]
	}
	for _, o := range options {
		err := Each(name, o, func(r *data.Record) error {
			_, err := fmt.Fprintf(h, "%s\n", r.Raw)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

func TestRecordsChangeOnlyWithTheVersion(t *testing.T) {
	for _, name := range Names() {
		version := fmt.Sprintf("%s@v%d", name, Version(name))
		if got := digest(t, name); got != published[version] {
			t.Errorf("%s has the digest %q, but was published as %q; undo the change, or raise the version", version, got, published[version])
		}
	}
}

func generate(t *testing.T, name string, o Options) []*data.Record {
	t.Helper()
	records, err := Generate(name, o)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// wording is all that a record's user says.
func wording(t *testing.T, r *data.Record) string {
	t.Helper()
	var f struct {
		Documents []struct {
			Text string `json:"document_text"`
		}
	}
	if err := r.Decode(&f); err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprint(f.Documents)
	for _, s := range r.Shards {
		text += s.Assistant + s.Text
	}
	return text
}

// The count uses up the smallest templates of easy.
func TestNoRecordRepeats(t *testing.T) {
	const count = 600
	records := generate(t, "easy", Options{Count: count})
	if want := count * len(Tasks("easy")); len(records) != want {
		t.Errorf("got %d records, want %d", len(records), want)
	}
	first := map[string]string{}
	for _, r := range records {
		for _, key := range []string{r.ID, wording(t, r)} {
			if earlier, seen := first[key]; seen {
				t.Fatalf("%s repeats %s: %s", r.ID, earlier, key)
			}
			first[key] = r.ID
		}
	}
}

func TestRunningOutIsAnError(t *testing.T) {
	seen := map[string]bool{}
	err := Each("demo", Options{Count: 1 << 30, Tasks: []string{"custom"}}, func(r *data.Record) error {
		seen[wording(t, r)] = true
		return nil
	})
	if want := fmt.Sprintf("only %d different custom records", len(seen)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestOptionsOnlySelect(t *testing.T) {
	all := map[string]string{}
	for _, r := range generate(t, "standard", Options{Seed: 3, Count: 20}) {
		all[r.ID] = string(r.Raw)
	}
	for _, r := range generate(t, "standard", Options{Seed: 3, Count: 5, Tasks: []string{"code", "summary"}}) {
		if all[r.ID] != string(r.Raw) {
			t.Errorf("%s depends on the count or on the other tasks", r.ID)
		}
	}
}

func TestSeedsGiveOtherRecords(t *testing.T) {
	a, b := generate(t, "standard", Options{Seed: 1, Count: 16}), generate(t, "standard", Options{Seed: 2, Count: 16})
	for i := range a {
		if a[i].ID == b[i].ID || wording(t, a[i]) == wording(t, b[i]) {
			t.Errorf("%s is the same as %s", a[i].ID, b[i].ID)
		}
	}
}

func TestEachTemplateIsAGroup(t *testing.T) {
	fewest := map[string]int{"math": 12, "custom": 12, "actions": 12, "database": 12, "code": 12, "data2text": 8, "summary": 8}
	for _, name := range []string{"easy", "standard"} {
		sizes, taskOf := map[string]map[string]int{}, map[string]string{}
		for _, r := range generate(t, name, Options{}) {
			if sizes[r.Task] == nil {
				sizes[r.Task] = map[string]int{}
			}
			sizes[r.Task][r.Group]++
			if other, ok := taskOf[r.Group]; ok && other != r.Task {
				t.Errorf("%s: %s and %s share the group %q", name, other, r.Task, r.Group)
			}
			taskOf[r.Group] = r.Task
		}
		for task, want := range fewest {
			got, rounds := slices.Collect(maps.Values(sizes[task])), find(name).rounds
			if len(got) < want || slices.Min(got) != rounds || slices.Max(got) != rounds {
				t.Errorf("%s/%s has the groups %v, want %d or more of %d records each", name, task, sizes[task], want, rounds)
			}
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, task := range Tasks("standard") {
		b.Run(task, func(b *testing.B) {
			if err := Each("standard", Options{Count: b.N, Tasks: []string{task}}, func(*data.Record) error { return nil }); err != nil {
				b.Fatal(err)
			}
		})
	}
}
