package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
)

const (
	lowScore  = 20 // in the baseline; below it there is little to lose
	smallLoss = 10 // points; an interval that allows more does not rule out a loss
)

// verdict says what the model's figures mean: in a sentence for its scripts, and
// one for its other tasks.
func verdict(m *Model) string {
	total := Total(m.Cells)
	sentence := findings(m, total)
	if s := m.Pushback(); s != nil && s != m.Main() && total.Conversations > 0 {
		sentence += ". " + pushbackInWords(s)
	}
	if total.Conversations < total.Planned() {
		sentence += fmt.Sprintf(" (%s)", total.Scored())
	}
	return sentence + "."
}

func findings(m *Model, total Counts) string {
	if total.Conversations == 0 {
		return "There is no score" + when(total.Void < total.Planned(), " yet")
	}
	sentences, rest := benchmarksInWords(m), *m
	rest.Series = slices.DeleteFunc(slices.Clone(m.Series), func(s *Series) bool { return s.Setting == sim.Benchmark })
	if len(rest.Series) > 0 {
		sentences = append(sentences, ownFindings(&rest))
	}
	return strings.Join(sentences, ". ")
}

// ownFindings words the series of a model that has played no benchmark.
func ownFindings(m *Model) string {
	scripts := m.Scripts()
	other := slices.IndexFunc(m.Series, func(s *Series) bool { return s.Setting != sim.Script })
	switch {
	case scripts == nil:
		return finding(m.Main())
	case other < 0:
		return scriptsInWords(m)
	case m.Main() == scripts:
		s := m.Series[other]
		return fmt.Sprintf("%s. On the other tasks the model scores %s in %s, and no multi-turn setting was run",
			scriptsInWords(m), s.Performance.Text(1), s.Label)
	}
	rest := finding(m.Main())
	return scriptsInWords(m) + ". On the other tasks, " + strings.ToLower(rest[:1]) + rest[1:]
}

// scriptsInWords words the main series of scripts, and if that has no failure,
// names another that has.
func scriptsInWords(m *Model) string {
	main := m.Scripts()
	fails := func(s *Series) bool { return s.Setting == sim.Script && s.Performance.Value < 100 }
	if i := slices.IndexFunc(m.Series, fails); i >= 0 && !fails(main) {
		return passesInWords(main) + "; but some fail in " + m.Series[i].Label
	}
	return passesInWords(main)
}

// passesInWords says how many of a series' scripts fail. An agent that stalls leaves
// conversations void, so it also gives the score with those counted as failed.
func passesInWords(s *Series) string {
	c := s.Cells[0] // scripts are one task
	where := when(s.Label != string(sim.Script), " in "+s.Label)
	if len(c.Scores) == 0 {
		return "No script has a score" + where
	}
	var failing int
	var atWorst float64
	for _, own := range c.Scores {
		failing += count(own.passes() < len(own.Runs))
		atWorst += 100 * float64(own.passes()) / float64(len(own.Runs)+own.Void)
	}
	scripts := number.Plural(len(c.Scores), when(len(c.Scores) < c.Instructions, "scored ")+"script")
	text := fmt.Sprintf("%s of %s failed at least once%s: the pass rate is %s%%",
		number.Thousands(failing), scripts, where, c.Performance.Value.Text(1))
	if failing == 0 {
		text = fmt.Sprintf("Every run of %s passed%s: the pass rate is 100%%", scripts, where)
	}
	if p := c.Performance; p.Bounded() {
		text += fmt.Sprintf(" (95%% interval %s to %s)", p.Low.Text(1), p.High.Text(1))
	}
	if c.Void > 0 {
		text += fmt.Sprintf(", or %.1f%% with the %s counted as failed",
			atWorst/float64(len(c.Scores)+len(c.AllVoid)), number.Plural(c.Void, "void conversation"))
	}
	return text
}

// finding words the main series, which may be nil.
func finding(s *Series) string {
	switch {
	case s == nil:
		return "No multi-turn setting was run, so there is no loss to measure: add sharded to --setting"
	case s.Pushback != nil:
		return pushbackInWords(s)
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
			share += when(d.DiffersFromScores(), " as a mean over the tasks")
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
		return fmt.Sprintf("The model scores higher over several turns (%s), "+
			"but that may come from doubtful verdicts or lucky guesses; %s",
			scores, settlement(s, total, true))
	case !d.Points.Bounded() && d.Base.Value >= lowScore:
		return fmt.Sprintf("There are too few runs to tell: the model scores %s, "+
			"but an interval needs %d instructions or groups of them, and there are only %d", scores, stats.MinUnits, d.Units)
	case !d.Points.Bounded():
		return fmt.Sprintf("There are too few runs to tell, and the model scores too low in %s to tell anyway: %s", d.Baseline, scores)
	case d.Base.Value < lowScore && d.Points.High > d.Base.Value/4, !d.Percent.Value.Known():
		return fmt.Sprintf("The model scores too low in %s to tell whether it loses anything (%s): "+
			"try easier data or a stronger model",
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
	var judge, person bool // no judge can tell why a server stopped, or if an empty result is right
	for _, cell := range s.Cells {
		if c.Unsure > 0 && (cell.Unsure > 0 || cell.Baseline != nil && cell.Baseline.Unsure > 0) {
			judge, person = judge || cell.JudgeWouldHelp(), person || !cell.JudgeWouldHelp()
		}
	}
	if judge {
		steps = append(steps, "--judge-model")
	}
	if person {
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
