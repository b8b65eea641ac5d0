package benchmark

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Played is a record, and its scored conversations.
type Played struct {
	Record []byte
	Runs   map[int][]transcript.TurnSummary // by number
}

// A Figure is a metric of a benchmark, on the scale that its authors use.
type Figure struct {
	Name string // such as "wcsr", "turn/2", "category/writing", "check/recall" or "loss"
	stats.Interval
	Best      float64 // the top of its scale
	Decimals  int     // that are worth showing
	Dialogues int     // on which it rests
}

// Text returns the figure with its interval, which is rounded outwards.
func (f Figure) Text() string {
	if !f.Bounded() {
		return f.Value.Text(f.Decimals)
	}
	step := math.Pow10(f.Decimals)
	low, high := math.Floor(float64(f.Low)*step+1e-6)/step, math.Ceil(float64(f.High)*step-1e-6)/step
	return fmt.Sprintf("%s [%s, %s]", f.Value.Text(f.Decimals), stats.Number(low).Text(f.Decimals), stats.Number(high).Text(f.Decimals))
}

// Percent returns the figure as a percentage of the best.
func (f Figure) Percent() stats.Interval { return times(f.Interval, 100/f.Best) }

// A Turn is the score in one turn, out of 100.
type Turn struct {
	Number, Dialogues int
	Score             stats.Interval
}

// Figures are what one model scores on a benchmark.
type Figures struct {
	All       []Figure // the first is the headline
	Turns     []Turn
	Dialogues int // that are scored in all their turns
}

// Measure computes the benchmark's figures. The controls may be nil.
func (b *Benchmark) Measure(played, controls []Played) (*Figures, error) {
	turns, err := b.outcomes(played)
	if err != nil {
		return nil, err
	}
	headline := b.metrics[0]
	f := &Figures{Dialogues: dialogues(turns)}
	add := func(name string, s scale, of formula, turns []outcome) {
		f.All = append(f.All, Figure{name, s.interval(of(turns)), s.high, s.decimals, dialogues(turns)})
	}
	addHeadline := func(name string, turns []outcome) {
		if b.Challenged {
			turns = afterChallenge(turns)
		}
		add(name, headline.scale, headline.formula, turns)
	}
	addHeadline(headline.name, turns)
	for _, m := range b.metrics[1:] {
		add(m.name, m.scale, m.formula, turns)
	}
	byTurn, turnScale := b.byTurn, headline.scale
	if byTurn == nil {
		byTurn = meanScore
	}
	if b.Challenged { // after a challenge, an answer is right or wrong
		turnScale = percent
	}
	for _, own := range split(turns, turnNumber) {
		f.Turns = append(f.Turns, Turn{own[0].number, dialogues(own), byTurn(own).Score()})
		if len(own) < len(turns) {
			add(fmt.Sprint("turn/", own[0].number), turnScale, byTurn, own)
		}
	}
	for _, own := range split(turns, category) {
		if own[0].Category == "" {
			continue
		}
		name := "category/" + own[0].Category
		addHeadline(name, own)
		if b.turnsByCategory {
			for _, own := range split(own, turnNumber) {
				add(fmt.Sprint(name, "/turn/", own[0].number), turnScale, byTurn, own)
			}
		}
	}
	if b.Controls == "" {
		for _, own := range byKindOfCheck(turns) {
			add("check/"+own[0].Category, headline.scale, meanScore, own)
		}
	}
	singles, err := b.outcomes(controls)
	f.All = append(f.All, losses(turns, singles, headline.scale)...)
	return f, err
}

// interval puts an estimate, which is a percentage of the scale's top, on the scale.
func (s scale) interval(e stats.Estimate) stats.Interval {
	i := times(e.Score(), s.high/100)
	i.Low = max(i.Low, stats.Number(s.low))
	return i
}

func times(i stats.Interval, factor float64) stats.Interval {
	by := func(n stats.Number) stats.Number { return stats.Round(float64(n) * factor) }
	return stats.Interval{Value: by(i.Value), Low: by(i.Low), High: by(i.High)}
}

func dialogues(turns []outcome) int {
	seen := make(map[string]bool)
	for _, o := range turns {
		seen[o.dialogue()] = true
	}
	return len(seen)
}

// outcomes returns the scored turns, in an order that depends on them alone. A run of
// a dialogue counts only if all its records are scored.
func (b *Benchmark) outcomes(played []Played) (all []outcome, err error) {
	type play struct {
		dialogue string
		run      int
	}
	parts := make(map[play]int)
	for _, p := range played {
		r := new(record)
		if err := json.Unmarshal(p.Record, r); err != nil {
			return nil, fmt.Errorf("a stored record of %s: %w", b.Name, err)
		}
		for run, turns := range p.Runs {
			parts[play{r.dialogue(), run}]++
			if b.Challenged {
				all = append(all, challengeOutcomes(r, run, turns)...)
				continue
			}
			for i, t := range turns[:min(len(turns), len(r.Turns))] {
				if o := (outcome{record: r, run: run, number: r.Earlier + i + 1, turn: &r.Turns[i]}); o.read(t) {
					all = append(all, o)
				}
			}
		}
	}
	all = slices.DeleteFunc(all, func(o outcome) bool { return parts[play{o.dialogue(), o.run}] < o.Parts })
	slices.SortFunc(all, func(a, b outcome) int {
		return cmp.Or(a.unit().Compare(b.unit()), strings.Compare(a.ID, b.ID), a.run-b.run, a.number-b.number)
	})
	return all, nil
}

// read takes the scores of a turn, and reports whether it has any.
func (o *outcome) read(t transcript.TurnSummary) (scored bool) {
	for _, s := range t.Others {
		// A summary keeps 32 bits. Their shortest decimal is a rating's exact value.
		value, _ := strconv.ParseFloat(strconv.FormatFloat(float64(s.Value), 'g', -1, 32), 64)
		switch s.Name {
		case transcript.ChecksScore, transcript.RatingScore:
			o.score, scored = value, true
		case checkName(strictly, len(o.strict)):
			o.strict = append(o.strict, value)
		case checkName(loosely, len(o.loose)):
			o.loose = append(o.loose, value)
		}
	}
	return scored
}

// byKindOfCheck returns each check as an outcome of its own, whose category is its kind.
func byKindOfCheck(turns []outcome) [][]outcome {
	var checks []outcome
	for _, o := range turns {
		var kinds []string
		for _, r := range o.turn.Rules {
			family, _, _ := strings.Cut(r.ID, ":")
			kinds = append(kinds, family)
		}
		for _, item := range o.turn.Checklist {
			kinds = append(kinds, item.Kind)
		}
		for i, kind := range kinds[:min(len(kinds), len(o.strict))] {
			if kind != "" {
				r := record{ID: o.ID, Group: o.Group, Parts: o.Parts, Category: kind}
				checks = append(checks, outcome{record: &r, score: o.strict[i]})
			}
		}
	}
	return split(checks, category)
}

// losses returns what the turns score less than their single-turn controls: over all
// categories, each with the same weight, and in each.
func losses(turns, controls []outcome, s scale) (figures []Figure) {
	scores := make(map[string][]float64)
	for _, c := range controls {
		scores[c.ID] = append(scores[c.ID], c.score)
	}
	paired := slices.DeleteFunc(slices.Clone(turns), func(o outcome) bool { return scores[o.turn.Control] == nil })
	if len(paired) == 0 {
		return nil
	}
	single := meanOf(func(o outcome) float64 { return mean(scores[o.turn.Control]...) })
	loss := func(turns []outcome) stats.Estimate { return single(turns).Sub(meanScore(turns)) }
	add := func(name string, of formula, turns []outcome) {
		figures = append(figures, Figure{name, times(of(turns).Points(), s.high/100), s.high, s.decimals, dialogues(turns)})
	}
	add(Loss, averageOver(category, loss), paired)
	for _, own := range split(paired, category) {
		add(Loss+"/"+own[0].Category, loss, own)
	}
	return figures
}

// Loss names the figure that compares turns with their single-turn controls.
const Loss = "loss"
