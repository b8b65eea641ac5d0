package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/transcript"
)

// A cure is a remedy, and why it may suit a flaw.
type cure struct{ remedy, because string }

// cures has, for each flaw, the remedies that are worth measuring, the likeliest
// first. None of them drops a reply, as user-only and restate do.
var cures = map[Flaw][]cure{
	Repeats: {
		{"auto", "ends each turn with the whole request, which draws the model away from its earlier answers"},
		{"hint", "tells the model that later messages overrule earlier ones"},
	},
	ForgetsMiddle: {
		{"auto", "puts the user's own words into one request"},
		{"remind", "repeats the user's earlier turns in the latest"},
	},
	Bloats: {{"auto", "ends each turn with the whole request, so that the model may answer it afresh"}},
	AnswersEarly: {
		{"auto", "ends each turn with the whole request, so that an early guess weighs less"},
		{"hint", "tells the model to ask, and not to guess"},
	},
	Rambles: {{"auto", "ends each turn with the whole request, so that long replies do not bury it"}},
}

// trialsOf returns the models' multi-turn series that had a remedy.
func trialsOf(models ...*report.Model) (trials []*report.Series) {
	for _, m := range models {
		for _, s := range m.Series {
			if s.Remedy != transcript.NoRemedy && Covers(s.Setting) {
				trials = append(trials, s)
			}
		}
	}
	return trials
}

// adviseRemedies says what the run's remedies did and, unless one helped, which
// other to measure.
func adviseRemedies(d *Diagnosis, trials []*report.Series) []string {
	var all []string
	if d.Series == nil && len(trials) > 0 {
		all = append(all, "This run has measured remedies: to see what they did, diagnose one model.")
	} else if all = outcomes(trials); slices.ContainsFunc(trials, helps) {
		return all
	}
	var named []string
	for _, f := range d.Findings {
		i := slices.IndexFunc(cures[f.Flaw], func(c cure) bool {
			return !slices.ContainsFunc(trials, func(s *report.Series) bool { return s.Remedy == c.remedy })
		})
		if i >= 0 && !slices.Contains(named, cures[f.Flaw][i].remedy) {
			c := cures[f.Flaw][i]
			named = append(named, c.remedy)
			all = append(all, fmt.Sprintf("Measure --remedy none,%s: it %s.", c.remedy, c.because))
		}
	}
	return all
}

func helps(s *report.Series) bool { return s.Gain != nil && s.Gain.Helps() }

// outcomes has a sentence for each kind of result that one model's trials had.
func outcomes(trials []*report.Series) (all []string) {
	var helpful []*report.Series
	var harmful, unclear, alone []string
	for _, s := range trials {
		if s.Gain == nil || !s.Gain.Points.Value.Known() {
			alone = append(alone, s.Label)
			continue
		}
		switch figure := s.Label + " changes the score by " + s.Gain.Points.Text(0); {
		case helps(s):
			helpful = append(helpful, s)
		case s.Gain.Points.Low > 0:
			unclear = append(unclear, figure+", but conversations in doubt could explain that")
		case s.Gain.Points.High < 0:
			harmful = append(harmful, figure)
		default:
			unclear = append(unclear, figure)
		}
	}
	if len(helpful) > 0 {
		best := slices.MaxFunc(helpful, func(a, b *report.Series) int {
			return cmp.Compare(a.Gain.Points.Value, b.Gain.Points.Value)
		})
		all = append(all, fmt.Sprintf("Use the remedy %s: in this run, %s gains %s points.",
			best.Remedy, best.Label, best.Gain.Points.Text(0)))
	}
	add := func(format string, list []string) {
		if len(list) > 0 {
			all = append(all, fmt.Sprintf(format, strings.Join(list, "; ")))
		}
	}
	add("Avoid what did harm in this run: %s.", harmful)
	add("No clear gain in this run: %s.", unclear)
	add("There is nothing to compare %s with: add none to --remedy.", alone)
	return all
}
