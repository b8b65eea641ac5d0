package ifeval

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func readShared[T any](t *testing.T, path ...string) (records []T) {
	t.Helper()
	content, err := os.ReadFile(testkit.Shared(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(content) {
		var record T
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

type officialCase struct {
	Key           int
	Model, Reply  string
	IDs           []string `json:"instruction_id_list"`
	Kwargs        []json.RawMessage
	Strict, Loose []bool
	Unstable      []int // where the official verdict is random
	Sentences     *int
	CapitalWords  *int `json:"capital_words"`
}

type share struct{ hits, all int }

func (s *share) add(hit bool) {
	if s.all++; hit {
		s.hits++
	}
}

func (s share) percent() float64 { return 100 * float64(s.hits) / float64(s.all) }

// The rules were written on the even keys, and the odd ones were held out.
func TestAgreesWithTheOfficialChecker(t *testing.T) {
	cases := readShared[officialCase](t, "track", "ifeval", "cases.jsonl")
	for _, mode := range []string{"strict", "loose"} {
		var agree, unsure, sureAndWrong [2]share
		figures := map[string]*[4]share{} // of prompts and of instructions: ours, then the official
		for _, c := range cases {
			official, check := c.Strict, (*Instruction).Strict
			if mode == "loose" {
				official, check = c.Loose, (*Instruction).Loose
			}
			if figures[c.Model] == nil {
				figures[c.Model] = new([4]share)
			}
			f, all, half := figures[c.Model], true, c.Key%2
			for i, id := range c.IDs {
				r := check(mustParse(t, id, string(c.Kwargs[i]), Original), c.Reply)
				all = all && r.Passed
				f[1].add(r.Passed)
				f[3].add(official[i])
				if !slices.Contains(c.Unstable, i) {
					agree[half].add(r.Passed == official[i])
					unsure[half].add(r.Unsure)
					sureAndWrong[half].add(!r.Unsure && r.Passed != official[i])
				}
			}
			f[0].add(all)
			f[2].add(!slices.Contains(official, false))
		}
		for half, name := range []string{"even", "odd"} {
			t.Logf("%s, %s keys: %d of %d agree; %d unsure; %d sure and wrong",
				mode, name, agree[half].hits, agree[half].all, unsure[half].hits, sureAndWrong[half].hits)
			if agree[half].percent() < 99 {
				t.Error("want at least 99%")
			}
		}
		for model, f := range figures {
			gap := max(math.Abs(f[0].percent()-f[2].percent()), math.Abs(f[1].percent()-f[3].percent()))
			t.Logf("%s, %s: %.2f of prompts and %.2f of instructions, at most %.2f off",
				mode, model, f[0].percent(), f[1].percent(), gap)
			if gap > 1 {
				t.Error("want at most one point")
			}
		}
	}
	for _, c := range cases {
		if c.Sentences != nil && Sentences(c.Reply) != *c.Sentences {
			t.Errorf("%d, %s: %d sentences, want %d", c.Key, c.Model, Sentences(c.Reply), *c.Sentences)
		}
		if c.CapitalWords != nil && capitalWords(c.Reply) != *c.CapitalWords {
			t.Errorf("%d, %s: %d capital words, want %d", c.Key, c.Model, capitalWords(c.Reply), *c.CapitalWords)
		}
	}
}

func TestParsesAllOfMTEval(t *testing.T) {
	type record struct {
		Name string          `json:"inst_name"`
		Args json.RawMessage `json:"inst_args"`
	}
	for _, r := range readShared[record](t, "track", "mt-eval", "recollection_multi_global-inst.jsonl") {
		if in, err := ParseMTEval(r.Name, r.Args); err != nil || in.ID() != r.Name {
			t.Errorf("%s %s: %v", r.Name, r.Args, err)
		}
	}
}
