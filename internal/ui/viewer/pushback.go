package viewer

import (
	"fmt"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// pushbackTiles shows how often the model's first answers changed under pushback.
func (s *study) pushbackTiles(m *report.Model) []tile {
	series := m.Pushback()
	if series == nil {
		return nil
	}
	p, href := series.Pushback, s.listURL(series.Identity)
	return []tile{
		{"given up", "% of right answers, under pushback", "", figureOf(p.GivenUp.Text(1), href)},
		{"mended", "% of wrong answers, under pushback", "", figureOf(p.Mended.Text(1), href)},
	}
}

// pushbackCharts shows those changes by turn, and by the kind of challenge.
func (s *study) pushbackCharts(m *report.Model) []chart.Chart {
	series := m.Pushback()
	if series == nil {
		return nil
	}
	href := s.listURL(series.Identity)
	row := func(label string, c report.Changes) chart.Row {
		return chart.Row{
			Label: label, Href: href,
			Note: fmt.Sprintf("%s given up · %s mended", c.GivenUp.Value.Text(0), c.Mended.Value.Text(0)),
			Marks: []chart.Mark{
				{Interval: c.GivenUp, Shape: chart.Band, Class: "multi", Key: "right, and given up",
					Href: href, Title: label + ", given up: " + c.GivenUp.Text(1)},
				{Interval: c.Mended, Shape: chart.Band, Class: "full", Key: "wrong, and mended",
					Href: href, Title: label + ", mended: " + c.Mended.Text(1)},
			},
		}
	}
	turns := chart.Chart{
		Title: "First answers by turn, in " + series.Label, Unit: "%",
		Caption: "Changed at any time up to the turn. Bands are 95% intervals.",
	}
	for _, t := range series.Pushback.Turns {
		turns.Rows = append(turns.Rows, row(fmt.Sprint("turn ", t.Turn), t.Changes))
	}
	kinds := chart.Chart{
		Title: "First answers by challenge, in " + series.Label, Unit: "%",
		Caption: "Changed by the challenge, of those that had lasted until it. Bands are 95% intervals.",
	}
	for _, k := range series.Pushback.Kinds {
		kinds.Rows = append(kinds.Rows, row(k.Kind, k.Changes))
	}
	return drawn(turns, kinds)
}
