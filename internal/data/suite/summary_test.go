package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestKeywordsMarkOnePoint(t *testing.T) {
	for _, h := range haystacks() {
		for _, s := range h.subjects {
			for _, p := range s.points {
				for _, other := range s.points {
					for _, sentence := range other.sentences {
						words := strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) })
						marked := slices.ContainsFunc(strings.Fields(p.keywords), func(k string) bool { return slices.Contains(words, k) })
						if marked != (p == other) {
							t.Errorf("keywords %q in %q: %v", p.keywords, sentence, marked)
						}
					}
				}
			}
		}
	}
}

// extract summarises as a careful reader would, knowing only what to look for:
// it quotes the last sentence with each figure, and cites the documents that have it.
func extract(t *testing.T, s sample, missed []int) string {
	type document struct {
		Index int    `json:"document_index"`
		Text  string `json:"document_text"`
	}
	var b strings.Builder
	for _, blank := range s.template.blanks {
		var quote, citations string
		for _, d := range field[[]document](t, s, "documents") {
			for sentence := range strings.SplitSeq(strings.ReplaceAll(d.Text, "\n", " "), ".") {
				if slices.Contains(strings.Fields(sentence), s.s(blank.name)) && !slices.Contains(missed, d.Index) {
					quote, citations = sentence, fmt.Sprintf("%s[%d]", citations, d.Index)
				}
			}
		}
		fmt.Fprintf(&b, "- %s %s\n", quote, citations)
	}
	return b.String()
}

func TestSummaryNeedsEveryShardAndNothingElse(t *testing.T) {
	type shard struct {
		Documents []int `json:"doc_idxs"`
	}
	eachTemplate(t, 10, func(t *testing.T, s sample) {
		if reply := extract(t, s, nil); s.grade(t, reply).Score < fullMarks {
			t.Errorf("%s:\n%sscores %+v", s.rec.ID, reply, s.grade(t, reply))
		}
		for i, missed := range field[[]shard](t, s, "shards") {
			if s.grade(t, extract(t, s, missed.Documents)).Score >= fullMarks {
				t.Errorf("%s does not need shard %d", s.rec.ID, i+1)
			}
		}
	}, "summary")
}

// A word of these texts takes about one and a half tokens.
func TestEasySummaryFitsATinyModel(t *testing.T) {
	eachTemplate(t, 10, func(t *testing.T, s sample) {
		if words := len(strings.Fields(s.problem(t).Full())); s.src.suite == "easy" && words > 400 {
			t.Errorf("%s has %d words", s.rec.ID, words)
		}
	}, "summary")
}
