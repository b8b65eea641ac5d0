package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// conclude fills in a diagnosis that has its identity. The trials are its models'
// series that had a remedy.
func (s *survey) conclude(d *Diagnosis, trials []*report.Series) {
	d.Conversations, d.Failed, d.Unscored = s.counts[scored], s.counts[failed], s.counts[unscored]
	d.Void = s.counts[void]
	d.Causes = s.causeBins()
	d.FirstAttempt = s.bins(scoreByFirst, "0–20%", "20–40%", "40–60%", "60–80%", "80–100%")
	d.Recovery = s.contrast(endsRight, "no attempt", "a wrong first attempt")
	d.Bloat = s.growths()
	d.Citations = s.citations()
	d.Recall = s.bins(recalled, "first", "middle", "last")
	d.Verbosity = s.verbosity()
	d.Turns = s.turns()
	d.Losses, d.Suspects = s.worst()
	d.Findings = s.findings(d)
	d.Advice, d.Unknown = s.advise(d, trials), s.unknown(d)
}

func (s *survey) causeBins() []CauseBin {
	bins := []CauseBin{}
	for row, cause := range Causes {
		t := s.at(causeShare, row, 0)
		if t.empty() {
			continue
		}
		b := CauseBin{Cause: cause, Bin: t.bin(cause.Words()), Tasks: map[string]int{}}
		b.IDs = b.Conversations
		for key, n := range s.causes {
			if key.cause == cause {
				b.Tasks[key.task] = n
			}
		}
		bins = append(bins, b)
	}
	slices.SortStableFunc(bins, func(a, b CauseBin) int { return b.Count - a.Count })
	return bins
}

// numbered labels a row from 0, of which the last holds all later ones too.
func numbered(row, rows int) string {
	if row == rows-1 {
		return strconv.Itoa(rows) + "+"
	}
	return strconv.Itoa(row + 1)
}

func (s *survey) growths() []Growth {
	all := []Growth{}
	for row := range rightAnswers + 1 {
		t := s.at(length, row, anyAnswer)
		if t.empty() {
			continue
		}
		label := numbered(row, maxAttempt)
		if row == rightAnswers {
			label = "right"
		}
		all = append(all, Growth{
			Bin:            t.binOf(label, t.mean().Interval(0, math.Inf(1))),
			AnswerOverFull: s.overFull(row, ownAnswer, fullAnswer),
			ReplyOverFull:  s.overFull(row, ownReply, fullReply),
		})
	}
	return all
}

// overFull returns by how many percent one column of length exceeds another.
func (s *survey) overFull(row, own, full int) stats.Interval {
	whole := s.at(length, row, full).mean()
	return s.at(length, row, own).mean().Sub(whole).Percent(whole).Interval(-100, math.Inf(1))
}

func (s *survey) citations() []Bin {
	var turns, most int
	for key, t := range s.tallies {
		if key.measure == citedByTurn && cmp.Or(len(t.ids)-most, int(key.row)-turns) > 0 {
			turns, most = int(key.row), len(t.ids)
		}
	}
	bins := make([]Bin, turns)
	for turn := range bins {
		bins[turn] = s.at(citedByTurn, turns, turn).bin(strconv.Itoa(turn + 1))
	}
	return bins
}

// verbosity is in fifths if most instructions have runs enough, and else in halves.
func (s *survey) verbosity() Contrast {
	if 5*len(s.at(scoreByFifth, 2, 0).ids) > len(s.at(scoreByHalf, 0, 0).ids) {
		return s.contrast(scoreByFifth, "shortest", "short", "median", "long", "longest")
	}
	return s.contrast(scoreByHalf, "shorter half", "longer half")
}

func (s *survey) turns() []Turn {
	all := []Turn{}
	for row := range maxTurn {
		turn := Turn{Label: numbered(row, maxTurn), Kinds: map[transcript.Kind]Bin{}}
		for column, kind := range transcript.Kinds {
			if t := s.at(kindShare, row, column); !t.empty() {
				turn.Replies += len(t.ids)
				turn.Kinds[kind] = t.bin(string(kind))
			}
		}
		if turn.Replies > 0 {
			all = append(all, turn)
		}
	}
	return all
}

const (
	maxLosses   = 10
	maxSuspects = 3
)

// worst returns the instructions that lose most, and from the first few that
// have one, a conversation that the model's own replies may have led astray.
func (s *survey) worst() (losses []Loss, suspects []int64) {
	// Those with no score in full come after all that are known to lose.
	lost := func(l *loss) float64 {
		if math.IsNaN(l.full) {
			return -l.own / l.models
		}
		return (l.full - l.own) / l.models
	}
	names := slices.SortedFunc(maps.Keys(s.losses), func(a, b instructionName) int {
		return cmp.Or(cmp.Compare(lost(s.losses[b]), lost(s.losses[a])), cmp.Compare(a.task, b.task), cmp.Compare(a.id, b.id))
	})
	losses, suspects = []Loss{}, []int64{}
	for _, name := range names {
		l := s.losses[name]
		if len(l.suspects) > 0 && len(suspects) < maxSuspects {
			suspects = append(suspects, slices.Min(l.suspects))
		}
		if len(l.failed) > 0 && len(losses) < maxLosses && (l.full > l.own || math.IsNaN(l.full)) {
			failed := slices.Sorted(slices.Values(l.failed))
			losses = append(losses, Loss{name.task, name.id, stats.Round(l.full / l.models), stats.Round(l.own / l.models), failed})
		}
	}
	return losses, suspects
}
