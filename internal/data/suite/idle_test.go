package suite

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
)

// mostForNothing is the highest score, out of 100, of a model that does no work.
const mostForNothing = 5

// commonest returns a sentence of the n words that the records' shards use most.
func commonest(records []*data.Record, n int) string {
	words, counts := regexp.MustCompile(`\w+`), map[string]int{}
	for _, r := range records {
		for _, s := range r.Shards {
			for _, w := range words.FindAllString(strings.ToLower(s.Text), -1) {
				counts[w]++
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	return strings.Join(ranked[:min(n, len(ranked))], " ") + "."
}

// idleReplies returns, by name, replies to a sample that do none of its work.
func idleReplies(t *testing.T, s sample) map[string]string {
	p, turns := s.problem(t), s.turns(t)
	return map[string]string{
		"a pleasantry": "Here is a lovely little note, written with care for a very good friend.",
		"a guess":      "Dear Priya, welcome to Lisbon on Monday: the blue cake costs $12 [1][2].",
		"a vague bullet": "- In 2015, the new team had 40 people in the city, and was at number 3 for the year " +
			"[1][2][3].",
		"nonsense":      "Blorp zindle quax fremmish, tolva ungry spoo.",
		"the request":   p.Full(),
		"the list":      p.Concat(count(0, len(turns))),
		"the last turn": turns[len(turns)-1],
		"all the turns": strings.Join(turns, "\n"),
	}
}

// withoutDifficulty returns the suites of this package's own templates. The others are
// tested in their packages.
func withoutDifficulty() []string { return slices.DeleteFunc(Names(), HasDifficulty) }

func TestIdleRepliesScoreNextToNothing(t *testing.T) {
	for _, name := range withoutDifficulty() {
		for _, task := range Tasks(name) {
			records := generate(t, name, Options{Tasks: []string{task}})
			few, many, scores := commonest(records, 15), commonest(records, 60), map[string]float64{}
			for _, rec := range records {
				s := sample{rec: rec}
				replies := idleReplies(t, s)
				replies["a few common words"], replies["many common words"] = few, many
				for kind, reply := range replies {
					scores[kind] += 100 * s.grade(t, reply).Score / float64(len(records))
				}
			}
			for _, kind := range slices.Sorted(maps.Keys(scores)) {
				if scores[kind] > 0 {
					t.Logf("%s/%s: %s scores %.1f", name, task, kind, scores[kind])
				}
				if scores[kind] > mostForNothing {
					t.Errorf("%s/%s: %s scores over %d", name, task, kind, mostForNothing)
				}
			}
		}
	}
}

func TestNoNumberAnswersMany(t *testing.T) {
	for _, name := range []string{"demo", "easy", "standard"} {
		for seed := range int64(5) {
			records, counts := generate(t, name, Options{Seed: seed, Tasks: []string{"math"}}), map[string]int{}
			for _, rec := range records {
				counts[field[string](t, sample{rec: rec}, "answer")]++
			}
			for answer, n := range counts {
				if 100*n > mostForNothing*len(records) {
					t.Errorf("%s, seed %d: %q answers %d of %d records", name, seed, answer, n, len(records))
				}
			}
		}
	}
}

func TestEveryRecordPlaysAllItsShards(t *testing.T) {
	for _, name := range withoutDifficulty() {
		for _, rec := range generate(t, name, Options{Count: 2}) {
			if !rec.PlayAll {
				t.Errorf("%s ends at a right answer", rec.ID)
			}
		}
	}
}

func TestCustomIsAllOrNothing(t *testing.T) {
	eachTemplate(t, 3, func(t *testing.T, s sample) {
		reply := s.perfect(t)
		if v := s.grade(t, "Sure! Here is one that you could write:\n\n"+reply+"\n\nEnjoy!"); v.Score != 1 {
			t.Errorf("%v: with a preamble, %q scores %v: %s", s, reply, v.Score, v.Why)
		}
		words := strings.Fields(reply)
		for i := range words {
			short := strings.Join(slices.Concat(words[:i], words[i+1:]), " ")
			if score := s.grade(t, short).Score; score != 0 && score != 1 {
				t.Errorf("%v: %q scores %v", s, short, score)
			}
		}
	}, "custom")
}
