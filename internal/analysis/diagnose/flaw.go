package diagnose

import (
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A Flaw is a habit of a model that shows over many conversations.
type Flaw string

// The flaws, the most specific first.
const (
	Repeats       Flaw = "repeats_answer"
	ForgetsMiddle Flaw = "forgets_middle"
	Bloats        Flaw = "grows_answers"
	AnswersEarly  Flaw = "answers_early"
	Rambles       Flaw = "rambles"
)

var flawWords = map[Flaw]string{
	Repeats:       "repeats its earlier answers",
	ForgetsMiddle: "forgets the middle turns",
	Bloats:        "grows its answers",
	AnswersEarly:  "answers too early",
	Rambles:       "does worse when it says more",
}

// Words returns the flaw as what a model does.
func (f Flaw) Words() string { return flawWords[f] }

// A Finding is a flaw, and a sentence with the figures that show it.
type Finding struct {
	Flaw Flaw   `json:"flaw"`
	Text string `json:"text"`
}

// A flaw is named only if its interval excludes zero, and its size is worth
// acting on.
const (
	minGap     = 10 // points of score
	minDip     = 20 // points between the middle turns and an end
	minGrowth  = 20 // percent over full, and characters too
	minRepeats = 25 // percent of the conversations that the turns lost
)

func shows(i stats.Interval, size stats.Number) bool { return i.Low > 0 && i.Value >= size }

func (s *survey) findings(d *Diagnosis) []Finding {
	all := []Finding{}
	add := func(flaw Flaw, evidence string) {
		if evidence != "" {
			all = append(all, Finding{flaw, fmt.Sprintf("The model %s: %s.", flaw.Words(), evidence)})
		}
	}
	add(Repeats, s.repeating())
	add(ForgetsMiddle, s.forgetting())
	explained := len(all) > 0
	add(Bloats, s.bloating())
	add(AnswersEarly, s.guessing(d, explained))
	// Every other flaw makes for longer replies, or shorter ones.
	if gap := d.Verbosity.Gap; len(all) == 0 && shows(gap, minGap) {
		add(Rambles, fmt.Sprintf("its wordiest runs of an instruction score %s points below its briefest", gap.Text(0)))
	}
	return all
}

func (s *survey) repeating() string {
	share := s.at(sticks, 0, 0).mean().Score()
	if !(share.Low > minRepeats/2 && share.Value >= minRepeats) {
		return ""
	}
	return fmt.Sprintf("%s percent of the conversations that it lost to the turns end on a wrong answer that it "+
		"had given before", share.Text(0))
}

func (s *survey) forgetting() string {
	value := func(m measure, place int) float64 { return s.at(m, place, 0).mean().Value }
	if shows(s.gap(cited, opening, middle), minDip) && shows(s.gap(cited, closing, middle), minDip) {
		return fmt.Sprintf("a middle turn gets %.0f%% of an even share of the citations, the first %.0f%% and the last %.0f%%",
			value(cited, middle), value(cited, opening), value(cited, closing))
	}
	// The first turn states the goal, and often has no fact to repeat. A model that
	// keeps a running total leaves out earlier facts when it is right, too.
	dip, harmless := s.at(recallDip, strayed, 0).mean().Points(), s.gap(recallDip, strayed, solved).Value < minDip
	if shows(dip, minDip) && !harmless {
		return fmt.Sprintf("where it fails, its last reply uses %.0f%% of the middle turns' facts and %.0f%% of the last turn's",
			value(recalled, middle), value(recalled, closing))
	}
	return ""
}

func (s *survey) bloating() string {
	for _, size := range []struct {
		name      string
		own, full int
	}{{"answer", ownAnswer, fullAnswer}, {"reply", ownReply, fullReply}} {
		last := s.at(length, revisions, size.own).mean().Value
		grown := last - max(s.at(length, revisions, size.full).mean().Value, s.at(length, 0, size.own).mean().Value)
		if over := s.overFull(revisions, size.own, size.full); shows(over, minGrowth) && grown >= minGrowth {
			return fmt.Sprintf("after more than one attempt, its last %s is %s percent longer than in full", size.name, over.Text(0))
		}
	}
	return ""
}

// guessing compares the losses against full where it can, lest hard instructions
// that invite a guess pass for the guess's doing.
func (s *survey) guessing(d *Diagnosis, explained bool) string {
	gap, loss := d.Recovery.Gap, s.at(pointsLost, guessed, 0).mean().Points()
	if gap.Bounded() {
		if net := s.gap(pointsLost, guessed, waited); !shows(gap, minGap) || net.Bounded() && !shows(net, minGap) {
			return ""
		}
		bins := d.Recovery.Bins
		return fmt.Sprintf("after a wrong early attempt it ends right %s%% of the time, against %s%% when it waits for the last shard",
			bins[guessed].Value.Text(0), bins[waited].Value.Text(0))
	}
	// It nearly always guesses, and such waiting as there is does not speak against that.
	guesses, waits := len(s.at(endsRight, guessed, 0).ids), len(s.at(endsRight, waited, 0).ids)
	if explained || !shows(loss, minGap) || guesses < 4*waits || waits >= stats.MinUnits && gap.Value < minGap {
		return ""
	}
	return fmt.Sprintf("it makes a wrong attempt before the last shard in %.0f%% of conversations, "+
		"which end %s points below full (it waits too seldom to show that waiting would help)",
		100*float64(guesses)/float64(s.counts[scored]-s.counts[drafting]-s.counts[checked]), loss.Text(0))
}

// Has reports whether the flaw was found.
func (d *Diagnosis) Has(flaw Flaw) bool {
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Flaw == flaw })
}
