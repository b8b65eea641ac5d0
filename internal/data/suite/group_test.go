package suite

import "testing"

func TestARecordIsTheSameWhenOnlyItsGroupIsWanted(t *testing.T) {
	for _, name := range []string{"easy", "agent"} {
		for _, task := range Tasks(name) {
			o := Options{Seed: 3, Tasks: []string{task}, Count: 6}
			all, err := Generate(name, o)
			if err != nil {
				t.Fatal(err)
			}
			want := all[len(all)-1]
			o.Group, o.Count = want.Group, 0
			for _, r := range all {
				if r.Group == want.Group {
					o.Count++
				}
			}
			own, err := Generate(name, o)
			if err != nil || string(own[len(own)-1].Raw) != string(want.Raw) {
				t.Errorf("%s differs: %v", want.ID, err)
			}
		}
	}
}
