package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newCell returns a store with one cell of one instruction, and the key of its first conversation.
func newCell(t *testing.T, runs int) (*Writer, Cell, Key) {
	w, err := Create(t.Context(), filepath.Join(t.TempDir(), "odd name?#%.db"))
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	run, err := w.StartRun("r", Notes{})
	must(t, err)
	ins := []Instruction{{Hash: "h", Task: "math", TaskID: "q", Shards: 2}}
	must(t, w.AddInstructions(&ins[0]))
	cell := Cell{Condition: transcript.Condition{Model: "m", Setting: sim.Sharded}, Task: "math"}
	must(t, w.AddCell(run, &cell, []Member{{ins[0].ID, runs}}))
	return w, cell, Key{cell.ConditionID, ins[0].ID, 1}
}

func solved(k Key, text string) *Conversation {
	c := &Conversation{Key: k}
	c.Turns = []transcript.Turn{
		{User: "a", Shards: []int{0}, UserFault: "empty", Steps: transcript.Replied(transcript.Reply{Text: "?", Finish: chat.CutOff}), Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Clarification, Sure: true}}},
		{User: "b", Shards: []int{1}, Steps: transcript.Replied(transcript.Reply{Text: text, Millis: 7}), Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Attempt, Answer: "4", Value: new(1.0)}}},
	}
	c.Spend.Judge = chat.Usage{Calls: 1, Metered: 2, Priced: 3, InputTokens: 4000, CachedTokens: 5, CacheWriteTokens: 6, OutputTokens: 7, USD: 0.013}
	c.Turns[0].Scores = append(c.Turns[0].Scores, transcript.Score{Name: "polite", Value: new(0.5)})
	c.Spend.User.AtRiskUSD = 0.25
	c.End(transcript.Solved, 2, transcript.StandingAnswer(c.Turns))
	return c
}

func TestConversationsComeBackAsSaved(t *testing.T) {
	w, cell, key := newCell(t, 50)
	saved := make([]*Conversation, 50)
	var wg sync.WaitGroup
	for i := range saved {
		key.Number = i + 1
		saved[i] = solved(key, "it's \x00 '4' é")
		wg.Go(func() {
			if err := w.Save(saved[i], 0); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()

	reader, err := Open(t.Context(), w.path)
	must(t, err)
	defer reader.Close()
	results, err := resultsOf(t, reader, cell)
	must(t, err)
	if len(results) != len(saved) {
		t.Fatalf("%d results, want %d", len(results), len(saved))
	}
	for i, r := range results {
		got, err := reader.Conversation(t.Context(), r.ID)
		must(t, err)
		if diff := cmp.Diff(saved[i], got) + cmp.Diff(saved[i].Summaries(), r.Summaries); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	w, _, _ := newCell(t, 1)
	if _, err := Create(t.Context(), w.path); !errors.Is(err, ErrBusy) {
		t.Fatalf("got %v, want ErrBusy", err)
	}
}

func TestFullDiskHarmsNothing(t *testing.T) {
	w, cell, key := newCell(t, 2)
	must(t, w.Save(solved(key, "small"), 0))
	limit := func(pages string) {
		must(t, w.commit(func(t *tx) error { return t.script("PRAGMA max_page_count = " + pages) }))
	}
	limit("1")
	key.Number = 2
	big := solved(key, strings.Repeat("x", 1<<20))
	if err := w.Save(big, 0); err == nil || !strings.Contains(err.Error(), "is full") {
		t.Fatalf("got %v, want word of a full disk", err)
	}
	limit("100000")
	must(t, w.Save(big, 0))
	results, err := resultsOf(t, w.Store, cell)
	if err != nil || len(results) != 2 {
		t.Fatalf("got %d results and %v, want 2", len(results), err)
	}
}

func TestForeignFilesAreLeftAlone(t *testing.T) {
	for script, want := range map[string]string{
		"CREATE TABLE mine (x)": "not an astray store",
		"CREATE TABLE runs (x); PRAGMA application_id = 1634956402; PRAGMA user_version = 99": "newer version",
		"": "not an astray store",
	} {
		path := filepath.Join(t.TempDir(), "x.db")
		if script == "" {
			must(t, os.WriteFile(path, []byte(strings.Repeat("notes\n", 200)), 0o644))
		} else {
			db, err := sqlite3.Open(path)
			must(t, err)
			must(t, errors.Join(db.Exec(script), db.Close()))
		}
		before, err := os.ReadFile(path)
		must(t, err)
		_, readErr := Open(t.Context(), path)
		_, writeErr := Create(t.Context(), path)
		for _, err := range []error{readErr, writeErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", script, err, want)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != string(before) {
			t.Errorf("%q: the file changed", script)
		}
	}
}

func resultsOf(t *testing.T, s *Store, cell Cell) (all []Result, err error) {
	err = s.EachInCell(t.Context(), cell, func(r *Result) {
		all = append(all, *r)
		all[len(all)-1].Summaries = slices.Clone(r.Summaries)
	})
	return all, err
}

func TestWriterWaitsForAViewersProbe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "astray.db")
	probe := flock.New(realPath(path) + ".lock")
	must(t, probe.RLock())
	time.AfterFunc(20*time.Millisecond, func() { _ = probe.Close() })
	w, err := Create(t.Context(), path)
	must(t, err)
	must(t, w.Close())
}
