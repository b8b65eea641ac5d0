package viewer

import "github.com/astray-eval/astray/internal/analysis/report"

// A scorecard is a run's figures on the track.
type scorecard struct {
	Head []report.AbilityKind
	Rows []scorecardRow
}

type scorecardRow struct {
	Model  link
	Scores []abilityScore
}

type abilityScore struct {
	Score, Control figure
	Lost           bool
	HalvedAt       *int
}

// scorecard returns nil unless the run has played the track.
func (s *study) scorecard() *scorecard {
	if s.Scorecard == nil {
		return nil
	}
	card := &scorecard{Head: report.Abilities}
	for _, r := range s.Scorecard {
		row := scorecardRow{Model: link{Text: r.Name(s.ShortName(r.Model)), Href: s.url("/model", filter{Model: r.Model})}}
		for _, a := range r.Abilities {
			var href string
			if len(a.Cells) > 0 {
				id := a.Cells[0].Identity
				if len(a.Cells) > 1 {
					id.Task = report.AllTasks
				}
				href = s.listURL(id)
			}
			row.Scores = append(row.Scores, abilityScore{
				figureOf(a.Performance.Text(1), href), figureOf(a.Control.Text(1), ""), a.Lost, a.HalvedAt,
			})
		}
		card.Rows = append(card.Rows, row)
	}
	return card
}
