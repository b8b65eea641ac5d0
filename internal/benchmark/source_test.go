package benchmark

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/testkit"
)

// originals names the folder of each benchmark whose files the tests may have.
var originals = map[string]string{
	"ifeval": "ifeval", "mt-bench": "mt-bench", "mt-bench-101": "mt-bench-101", "mt-eval": "mt-eval",
	"structflow": "structflowbench", "mt-consistency": "mt-consistency", "mathchat": "mathchat",
}

func shared(t *testing.T, name string, file ...string) string {
	return filepath.Join(testkit.Shared(t, "track", originals[name]), filepath.Join(file...))
}

var readOriginals sync.Map

// original returns the records of a benchmark's original files.
func original(t *testing.T, name string) []*data.Record {
	t.Helper()
	if records, ok := readOriginals.Load(name); ok {
		return records.([]*data.Record)
	}
	set, err := Find(name).read(shared(t, name), false)
	if err != nil {
		t.Fatal(err)
	}
	readOriginals.Store(name, set.Records)
	return set.Records
}

func TestChecksumsAreThoseOfTheOriginals(t *testing.T) {
	var want strings.Builder
	for _, b := range All {
		for _, s := range b.files {
			if originals[b.Name] == "" {
				continue
			}
			path, err := s.findIn(shared(t, b.Name))
			if err != nil {
				t.Fatal(err)
			}
			rows, err := s.read(path)
			if err != nil {
				t.Fatal(err)
			}
			all, each := checksum(rows)
			fmt.Fprintf(&want, "%s/%s %s %s\n", b.Name, s.name(), all, base64.StdEncoding.EncodeToString(each))
		}
	}
	if os.Getenv("ASTRAY_WRITE_FIXTURE") != "" {
		if err := os.WriteFile("checksums.txt", []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if checksums != want.String() {
		t.Error("checksums.txt is not that of the original files")
	}
}

func TestOriginalsLoadWhole(t *testing.T) {
	for name, want := range map[string]struct{ turns, controls int }{
		"ifeval": {541, 0}, "mt-bench": {160, 0}, "mt-bench-101": {3615, 0}, "mt-eval": {1170, 650},
		"structflow": {643, 0}, "mt-consistency": {700, 0}, "mathchat": {3868, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dialogues, groups := make(map[string]bool), make(map[string]string)
			var turns, controls int
			var paired []*record
			for _, rec := range original(t, name) {
				r, _ := decode(rec)
				if groups[r.ID] = r.Group; r.Task != name {
					controls++
					continue
				}
				dialogues[r.dialogue()], paired = true, append(paired, r)
				for _, turn := range r.Turns {
					turns += int(oneIf(turn.scored()))
				}
			}
			if len(dialogues) != Find(name).Dialogues || turns != want.turns || controls != want.controls {
				t.Errorf("%d dialogues, %d scored turns and %d controls; want %d and %+v", len(dialogues), turns, controls, Find(name).Dialogues, want)
			}
			used := make(map[string]bool)
			for _, r := range paired {
				for _, turn := range r.Turns {
					if turn.Control != "" && groups[turn.Control] != r.Group {
						t.Fatalf("%s has the control %s, which is not in its group", r.ID, turn.Control)
					}
					used[turn.Control] = true
				}
			}
			if delete(used, ""); len(used) != controls {
				t.Errorf("%d of the %d controls belong to a turn", len(used), controls)
			}
		})
	}
}

func TestEveryBenchmarkIsATask(t *testing.T) {
	var tasks []string
	for _, b := range All {
		tasks = append(tasks, strings.Fields(b.Name+" "+b.Controls)...)
	}
	if slices.Sort(tasks); !slices.Equal(tasks, data.BenchmarkTasks) {
		t.Errorf("the tasks are %q, and package data knows %q", tasks, data.BenchmarkTasks)
	}
}
