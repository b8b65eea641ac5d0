package diagnose

import (
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A measure is something that is observed of conversations.
type measure uint8

// The measures. Where one has rows or columns, they follow in brackets.
const (
	causeShare   measure = iota // [cause]
	scoreByFirst                // [fifth]
	endsRight                   // [waited, guessed]
	pointsLost                  // [waited, guessed], against full
	sticks                      // the last answer is an earlier one, in what the turns lost
	length                      // [attempt, or rightAnswers or revisions][size]
	citedByTurn                 // [turns in all][turn]
	cited                       // [place], in percent of an even share
	recalled                    // [place]
	recallDip                   // [strayed, solved], from the last turn to the middle ones of one conversation
	scoreByFifth                // [fifth], by the length of the replies
	scoreByHalf                 // [half], likewise
	kindShare                   // [turn][kind]
)

// A slot names a tally.
type slot struct {
	measure     measure
	row, column int32
}

// A tally is some observations, and the conversations that they stand for.
type tally struct {
	sample stats.Sample
	ids    []int64
}

type tallies map[slot]*tally

// at returns a tally, which it makes if need be.
func (ts tallies) at(m measure, row, column int) *tally {
	key := slot{m, int32(row), int32(column)}
	t := ts[key]
	if t == nil {
		t = new(tally)
		ts[key] = t
	}
	return t
}

func (ts tallies) merge(other tallies) {
	for key, t := range other {
		own := ts.at(key.measure, int(key.row), int(key.column))
		own.sample.Merge(&t.sample)
		own.ids = append(own.ids, t.ids...)
	}
}

// add observes a value of a conversation.
func (t *tally) add(p play, value float64) {
	t.sample.Add(p.unit, value)
	t.ids = append(t.ids, p.id)
}

// vote observes whether a conversation belongs to a share. Only then does the
// tally stand for it.
func (t *tally) vote(p play, yes bool) {
	if yes {
		t.add(p, 100)
	} else {
		t.sample.Add(p.unit, 0)
	}
}

func (t *tally) mean() stats.Estimate { return t.sample.Mean() }

func (t *tally) empty() bool { return len(t.ids) == 0 }

// bin returns the tally of a figure from 0 to 100.
func (t *tally) bin(label string) Bin { return t.binOf(label, t.mean().Score()) }

func (t *tally) binOf(label string, figure stats.Interval) Bin {
	ids := slices.Clone(t.ids)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return Bin{Label: label, Interval: figure, Count: len(ids), Conversations: ids}
}

// bins returns those rows of a measure that are not empty.
func (ts tallies) bins(m measure, labels ...string) []Bin {
	bins := []Bin{}
	for row, label := range labels {
		if t := ts.at(m, row, 0); !t.empty() {
			bins = append(bins, t.bin(label))
		}
	}
	return bins
}

// gap returns by how much one row of a measure exceeds another.
func (ts tallies) gap(m measure, high, low int) stats.Interval {
	a, b := ts.at(m, high, 0).mean(), ts.at(m, low, 0).mean()
	if min(a.Units(), b.Units()) < stats.MinUnits {
		return stats.Exactly(a.Value - b.Value)
	}
	return a.Sub(b).Interval(-maxGap, maxGap)
}

// maxGap is above any gap: a turn can have many times its even share of citations.
const maxGap = 1e6

func (ts tallies) contrast(m measure, labels ...string) Contrast {
	gap := ts.gap(m, 0, len(labels)-1)
	gap.Low, gap.High = max(gap.Low, -100), min(gap.High, 100)
	return Contrast{ts.bins(m, labels...), gap}
}
