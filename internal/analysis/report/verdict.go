package report

import (
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/number"
)

const (
	lowScore  = 20 // in the baseline; below it there is little to lose
	smallLoss = 10 // points; an interval that allows more does not rule out a loss
)

// verdict says in one sentence what the model's figures mean.
func verdict(m *Model) string {
	total := Total(m.Cells)
	sentence := finding(m.Main(), total)
	if total.Conversations < total.Planned() {
		sentence += fmt.Sprintf(" (%s)", total.Scored())
	}
	return sentence + "."
}

func finding(s *Series, total Counts) string {
	switch {
	case total.Conversations == 0:
		return "There is no score yet"
	case s == nil:
		return "No multi-turn setting was run, so there is no loss to measure: add sharded to --setting"
	case s.setting().Baseline == "":
		return fmt.Sprintf("The model scores %s in %s", s.Performance.Text(1), s.Label)
	case s.Drop == nil:
		return fmt.Sprintf("There is nothing to measure a loss against: add %s to --setting", s.setting().Baseline)
	case !s.Drop.Points.Value.Known():
		return fmt.Sprintf("There are too few runs to tell: no instruction is scored in both %s and %s", s.Drop.Baseline, s.Label)
	}
	return lossInWords(s)
}

// lossInWords words a series' drop, which must be known. Only a loss beyond
// doubt gets the words "gets lost".
func lossInWords(s *Series) string {
	d, total := s.Drop, Total(s.Cells)
	scores := fmt.Sprintf("%s in %s and %s in %s", d.Base.Value.Text(1), d.Baseline, d.Own.Value.Text(1), s.Label)
	switch {
	case d.Lost():
		share := ""
		if d.Percent.Value.Known() {
			share = fmt.Sprintf(", a drop of %s%%", d.Percent.Value.Text(0))
		}
		return fmt.Sprintf("The model gets lost over several turns: it scores %s, losing %s%s", scores, points(d.Points), share)
	case d.Points.Low > 0:
		return fmt.Sprintf("The loss is in doubt: the model scores %s, losing %s, but only %s with the %s counted as right; %s",
			scores, points(d.Points), points(d.PointsBeyondDoubt), number.Plural(total.Doubtful, "doubtful conversation"),
			settlement(s, total, false))
	case d.Points.High < 0 && d.mostPoints.High < 0:
		return fmt.Sprintf("The model does better over several turns: it scores %s, gaining %s", scores, points(negated(d.Points)))
	case d.Points.High < 0:
		for _, c := range s.Cells {
			if c.Baseline != nil {
				total = total.Add(c.Baseline.Counts)
			}
		}
		return fmt.Sprintf("The model scores higher over several turns (%s), but that may come from doubtful verdicts or lucky guesses; %s",
			scores, settlement(s, total, true))
	case !d.Points.Bounded() && d.Base.Value >= lowScore:
		return fmt.Sprintf("There are too few runs to tell: the model scores %s, "+
			"but an interval needs %d instructions or groups of them, and there are only %d", scores, stats.MinUnits, d.Units)
	case !d.Points.Bounded():
		return fmt.Sprintf("There are too few runs to tell, and the model scores too low in %s to tell anyway: %s", d.Baseline, scores)
	case d.Base.Value < lowScore && d.Points.High > d.Base.Value/4, !d.Percent.Value.Known():
		return fmt.Sprintf("The model scores too low in %s to tell whether it loses anything (%s): try easier data or a stronger model",
			d.Baseline, scores)
	case d.Points.High > smallLoss:
		return fmt.Sprintf("No loss is shown, nor ruled out: the model scores %s, "+
			"and the loss could be anything from %s to %s points, which more instructions would narrow",
			scores, d.Points.Low.Text(1), d.Points.High.Text(1))
	}
	return fmt.Sprintf("The model shows no clear loss over several turns: it scores %s, and any loss is likely under %s points",
		scores, d.Points.High.Text(1))
}

func points(i stats.Interval) string {
	return fmt.Sprintf("%s points (95%% interval %s to %s)", i.Value.Text(1), i.Low.Text(1), i.High.Text(1))
}

func negated(i stats.Interval) stats.Interval {
	return stats.Interval{Value: -i.Value, Low: -i.High, High: -i.Low}
}

// settlement says what would settle the doubt in the counted conversations of a
// series, and if luck matters too, that of their early answers.
func settlement(s *Series, c Counts, luck bool) string {
	var steps []string
	if c.Unsure > 0 && s.Cells[0].condition().Judge == "" {
		steps = append(steps, "--judge-model")
	} else if c.Unsure > 0 { // no judge can tell why a server stopped, or if an empty result is right
		steps = append(steps, "reading the unsure ones in astray view")
	}
	if c.CutOffConversations > 0 {
		steps = append(steps, "a higher --max-tokens")
	}
	if luck && c.RightEarly > 0 {
		steps = append(steps, "--play-all")
	}
	return strings.Join(steps, " and ") + " would settle it"
}
