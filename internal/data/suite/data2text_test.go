package suite

import (
	"regexp"
	"strings"
	"testing"
)

func TestReferenceSaysWhatIsHighlighted(t *testing.T) {
	highlighted := regexp.MustCompile(`highlighted">([^<]+)`)
	eachTemplate(t, 20, func(t *testing.T, s sample) {
		table := field[string](t, s, "table_highlighted_html")
		facts := field[map[string]string](t, s, "metadata")
		cells := highlighted.FindAllStringSubmatch(table, -1)
		for _, cell := range cells {
			facts[cell[0]] = cell[1]
		}
		for _, fact := range facts {
			if !strings.Contains(s.gold, fact) {
				t.Errorf("%q lacks %q", s.gold, fact)
			}
		}
		if len(cells) != 3 || len(strings.Fields(s.gold)) > 30 {
			t.Errorf("%q describes %d cells; want 3, in at most 30 words", s.gold, len(cells))
		}
		plain := strings.ReplaceAll(table, ` class="highlighted"`, "")
		if !strings.HasSuffix(s.rec.Shards[0].Text, plain) || strings.Count(plain, s.fill("<tr><td>{key}<")) != 1 {
			t.Errorf("the shards do not point at one row of\n%s\n%v", table, s)
		}
	}, "data2text")
}
