package suite

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
)

// A template's name decides its split. If this fails, name the new template otherwise.
func TestOneTemplateInFiveIsHeldOut(t *testing.T) {
	for _, name := range []string{"hard", "long", "agent"} {
		var all []string
		for _, p := range find(name).scaled {
			groups, heldOut := newScaledSource(p, Options{}).groups(), 0
			for _, group := range groups {
				if data.HeldOut.Holds(group, "") {
					heldOut++
				}
			}
			if all = append(all, groups...); 5*heldOut != len(groups) {
				t.Errorf("%s/%s holds out %d of %d templates", name, p.task, heldOut, len(groups))
			}
		}
		if slices.Sort(all); len(all) < 20 || len(slices.Compact(slices.Clone(all))) < len(all) {
			t.Errorf("%s has the templates %v", name, all)
		}
	}
}

func TestARecordIsTheSameInEverySelection(t *testing.T) {
	math := []string{"math"}
	byID := make(map[string]string)
	for _, r := range generate(t, "hard", Options{Tasks: math, Count: 250}) {
		byID[r.ID] = string(r.Raw)
	}
	for name, c := range map[string]struct {
		suite string
		Options
		count        int
		difficulties []int64
	}{
		"default":    {"hard", Options{}, 50, []int64{1, 2, 3, 4, 5}},
		"train":      {"hard", Options{Split: data.Train}, 40, []int64{1, 2, 3, 4, 5}},
		"held out":   {"hard", Options{Split: data.HeldOut, Count: 12}, 12, []int64{1, 2, 3, 4, 5}},
		"difficulty": {"hard", Options{Difficulty: 2}, 50, []int64{2}},
		"track":      {"track", Options{}, 30, []int64{3, 4, 5}},
	} {
		c.Tasks = math
		records := generate(t, c.suite, c.Options)
		var difficulties []int64
		for _, r := range records {
			if difficulties = append(difficulties, gjson.GetBytes(r.Raw, "difficulty").Int()); byID[r.ID] != string(r.Raw) || !c.Split.Holds(r.Group, r.ID) {
				t.Errorf("%s: %s is another record, or of the other split", name, r.ID)
			}
		}
		if slices.Sort(difficulties); len(records) != c.count || !slices.Equal(slices.Compact(difficulties), c.difficulties) {
			t.Errorf("%s has %d records, of the difficulties %v", name, len(records), difficulties)
		}
	}
}
