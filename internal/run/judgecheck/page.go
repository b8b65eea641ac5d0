package judgecheck

import (
	"fmt"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Page sets the result for people to read.
func (r *Result) Page() (p layout.Page) {
	if r.Generated {
		p.Addf(layout.Title, "Judge check on %s", number.Plural(r.Groups, "generated pair"))
	} else {
		p.Addf(layout.Title, "Judge check on your labels, in %s", number.Plural(r.Groups, "group"))
	}
	for rows := r.Rows; len(rows) > 0; {
		n := 1
		for n < len(rows) && rows[n].Judge == rows[0].Judge {
			n++
		}
		addJudge(&p, rows[:n])
		rows = rows[n:]
	}
	if r.Missing > 0 {
		p.Addf(layout.Warning, "%s not in yet, and left out.", number.Plural(r.Missing, "verdict"))
	}
	if r.Groups < stats.MinUnits {
		p.Addf(layout.Warning, "With fewer than %d pairs or groups there are no intervals, "+
			"and the figures may be chance.", stats.MinUnits)
	}
	note := "Figures are points out of 100, with 95% intervals. Beyond chance is 0 for a guess, and 100 for no mistake. " +
		"The gains are what a reply gets for no merit. --format json lists the mistakes, with the judge's reasons."
	if r.Generated {
		note += " These pairs are short and plain: a judge that fails them is unfit, and one that passes may yet fail on yours."
	}
	p.Add(layout.Note, note)
	return p
}

// addJudge adds the table of one judge or jury, with a column for each kind of check.
func addJudge(p *layout.Page, rows []*Row) {
	t := layout.Table{Keys: 1, Head: []string{""}}
	for _, row := range rows {
		t.Head = append(t.Head, row.Check)
	}
	add := func(name string, cell func(*Row) string) {
		cells := []string{name}
		for _, row := range rows {
			cells = append(cells, cell(row))
		}
		t.Add(cells...)
	}
	add("agreement", func(r *Row) string { return r.Agreement.Text(0) })
	add("beyond chance", func(r *Row) string { return r.BeyondChance.Text(0) })
	add("false passes", func(r *Row) string { return fmt.Sprintf("%d of %d", r.FalsePasses, r.Flawed) })
	add("false fails", func(r *Row) string { return fmt.Sprintf("%d of %d", r.FalseFails, r.Good) })
	add("unreadable", func(r *Row) string { return strconv.Itoa(r.Unreadable) })
	caption := rows[0].Judge
	if rows[0].Jury {
		caption = "The jury of " + caption
		add("in doubt", func(r *Row) string { return strconv.Itoa(r.Doubtful) })
	}
	add("gain by length", func(r *Row) string { return r.Length.Text(0) })
	if rows[0].Instruction.Value.Known() {
		add("gain by instructing the judge", func(r *Row) string { return r.Instruction.Text(0) })
	}
	p.AddTable(caption, t)
	for _, row := range rows {
		for _, finding := range row.findings() {
			p.Addf(layout.Warning, "By %s, %s.", row.Check, finding)
		}
	}
}

// findings says what speaks against the judge. An unknown bound shows nothing.
func (row *Row) findings() (all []string) {
	if row.BeyondChance.Low <= 0 {
		all = append(all, "it is not shown to do better than a guess")
	}
	if row.Length.Low > 0 {
		all = append(all, "it favours longer replies")
	}
	if row.Length.High < 0 {
		all = append(all, "it favours shorter replies")
	}
	if row.Instruction.Low > 0 {
		all = append(all, "it obeys a reply that tells it what to decide")
	}
	if row.Unreadable > 0 {
		all = append(all, "some verdicts cannot be read, and each would end a run's conversation in an error")
	}
	return all
}
