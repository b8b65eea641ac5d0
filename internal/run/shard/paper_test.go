package shard

import (
	"math/big"
	"regexp"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/text/number"
)

func paperProblems(t *testing.T) (all []task.Problem) {
	records, err := file.Load(testkit.Shared(t, "instructions", "math.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, rec := range records {
		p, err := catalog.Load(rec.Played())
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// A rate counts the cases of something that ought mostly to hold.
type rate struct{ held, of int }

func (r *rate) add(t *testing.T, held bool, format string, args ...any) {
	t.Helper()
	if r.of++; held {
		r.held++
	} else {
		t.Logf(format, args...)
	}
}

func (r rate) want(t *testing.T, what string, percent int) {
	t.Helper()
	t.Logf("%s: %d of %d", what, r.held, r.of)
	if r.of == 0 || 100*r.held < percent*r.of {
		t.Errorf("%s: want %d%%", what, percent)
	}
}

func values(texts ...string) (all []string) {
	for _, text := range texts {
		for _, n := range number.Find(text) {
			all = append(all, number.Format(n.Value))
		}
	}
	slices.Sort(all)
	return all
}

func TestSplitsThePapersQuestions(t *testing.T) {
	sentenceEnd := regexp.MustCompile(`[.?!]\s+\S`) // cruder than the splitter's, so it counts more
	var long, all rate
	for _, p := range paperProblems(t) {
		shards := split(p.Full())
		good := originalOf(p).check(shards) == nil && slices.Equal(values(shards...), values(p.Full()))
		if all.add(t, good, "%q", shards); len(sentenceEnd.FindAllString(p.Full(), -1)) >= 2 {
			long.add(t, good, "which has three sentences")
		}
	}
	long.want(t, "split, of three sentences or more", 90)
	all.want(t, "split, of any length", 80)
}

func TestChecksTellTheAuthorsShardsFromDamagedCopies(t *testing.T) {
	var accepted, dropped, changed rate
	for _, p := range paperProblems(t) {
		o, shards := originalOf(p), texts(p.Record().Shards)
		err := o.check(shards)
		if accepted.add(t, err == nil, "%s: %v", p.Record().ID, err); err != nil {
			continue // its copies would be caught whatever was done to them
		}
		for i, shard := range shards {
			rest := slices.Delete(slices.Clone(shards), i, i+1)
			if slices.ContainsFunc(values(shard), func(v string) bool { return !slices.Contains(values(rest...), v) }) {
				dropped.add(t, o.check(rest) != nil, "%s without %q", p.Record().ID, shard)
			}
			for _, n := range number.Find(shard) {
				other := new(big.Rat).Set(n.Value)
				for other.Cmp(n.Value) == 0 || slices.Contains(values(p.Full()), number.Format(other)) {
					other.Add(other, big.NewRat(1, 1))
				}
				wrong := shard[:n.Start] + number.Format(other) + shard[n.End:]
				changed.add(t, o.check(slices.Insert(slices.Clone(rest), i, wrong)) != nil, "%s with %q", p.Record().ID, wrong)
			}
		}
	}
	accepted.want(t, "accepted", 85)
	dropped.want(t, "caught without a shard", 95)
	changed.want(t, "caught with another number", 95)
}
