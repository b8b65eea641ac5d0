package run

import (
	"fmt"
	"io"

	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Write prints the estimate as tables.
func (e Estimate) Write(w io.Writer) error { return e.page().WriteText(w) }

// RestsOnSample reports whether the likely figures mostly come from stored conversations.
func (e Estimate) RestsOnSample() bool { return 2*e.sampled > e.Conversations }

func (e Estimate) page() (p layout.Page) {
	about := ""
	if e.Precision != nil && e.Conversations > 0 {
		about = "about "
	}
	p.Addf(layout.Paragraph, "Dry run: %s%s to play, %s already stored. Nothing was called.",
		about, number.Plural(e.Conversations, "conversation"), number.Thousands(e.Stored))
	if e.Rescored > 0 {
		p.Addf(layout.Paragraph, "%s of those to play have their replies already, and are scored again. "+
			"The model is called only for one that had ended on a verdict that no longer holds.", number.Thousands(e.Rescored))
	}
	if len(e.Roles) == 0 {
		return p
	}
	e.addTables(&p)
	if e.Precision != nil {
		e.addPrecision(&p)
	}

	likely := "Likely is a guess, for a model that does not reason at length."
	if e.RestsOnSample() {
		likely = "Likely goes by what this run's stored conversations used."
	}
	p.Add(layout.Note, "Least is every conversation ended as early as it can be, with replies of a word. Most is every turn played and every reply at its token limit, "+
		"above which one that is cut off may go unless --max-tokens is given. "+likely)
	e.addPrices(&p)
	return p
}

// WriteQuestions is Write for work that only asks judges, whose questions count as conversations.
func (e Estimate) WriteQuestions(w io.Writer) error {
	var p layout.Page
	p.Addf(layout.Paragraph, "Dry run: %s to ask, %s already answered. Nothing was called.",
		number.Plural(e.Conversations, "question"), number.Thousands(e.Stored))
	if len(e.Roles) > 0 {
		e.addTables(&p)
		p.Add(layout.Note, "Likely is a guess, for a judge that does not reason at length. Most has every question asked twice.")
		e.addPrices(&p)
	}
	return p.WriteText(w)
}

// Cost returns the calls, tokens and cost alone, for the page of another command.
func (e Estimate) Cost() (p layout.Page) {
	e.addTables(&p)
	e.addPrices(&p)
	return p
}

func (e Estimate) addTables(p *layout.Page) {
	if len(e.Roles) == 1 {
		p.AddTable(e.Roles[0].Model, useTable(e.Use))
	} else {
		for _, r := range e.Roles {
			p.AddTable(r.Role+": "+r.Model, useTable(r.Use))
		}
		p.AddTable("total", useTable(e.Use))
	}
	p.Addf(layout.Verdict, "Expect %d to %d calls.", e.Calls.Low, e.Calls.High)
}

func (e Estimate) addPrices(p *layout.Page) {
	if e.USD == nil {
		p.Add(layout.Warning, `For the cost, add the missing price under "prices" in astray.yaml.`)
	} else if e.USD.High > 0 {
		p.Addf(layout.Note, "Prices are those in astray.yaml, or else list prices of %s. --budget caps the bill.", price.Date)
	}
}

// addPrecision sets the run beside the fixed design, and says what the forecast rests on.
func (e Estimate) addPrecision(p *layout.Page) {
	t := layout.Table{Keys: 1, Head: []string{"design", "conversations", "calls", "cost"}}
	add := func(design string, of Estimate) {
		cost := "unknown"
		if of.USD != nil {
			cost = fmt.Sprintf(dollarFormat(of.USD.Likely), of.USD.Likely)
		}
		t.Add(design, number.Thousands(of.Conversations), number.Thousands(of.Calls.Likely), cost)
	}
	add(fmt.Sprintf("--precision %g", e.Precision.Points), e)
	add("fixed, "+number.Plural(e.Precision.Runs, "run"), e.Precision.Fixed)
	p.AddTable("Likely, beside the fixed design", t)
	for _, f := range e.Precision.Figures {
		if f.Shortfall != nil {
			p.Add(layout.Warning, f.warning(e.Precision.Points))
		}
	}
	basis := "How many conversations it takes is forecast from the stored scores."
	if e.Precision.Assumption != "" {
		basis = "Where too few scores are stored, the number of conversations assumes " + e.Precision.Assumption + "."
	}
	p.Add(layout.Note, basis+" Least stops after the next round, and most plays every run.")
}

// dollarFormat returns the format for sums of about the given size.
func dollarFormat(usd float64) string {
	if 0 < usd && usd < 1 {
		return "$%.4f"
	}
	return "$%.2f"
}

func useTable(u Use) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"", "least", "likely", "most"}}
	add := func(name string, r Range[int]) {
		t.Add(name, number.Thousands(r.Low), number.Thousands(r.Likely), number.Thousands(r.High))
	}
	add("calls", u.Calls)
	add("input tokens", u.InputTokens)
	add("output tokens", u.OutputTokens)
	if u.USD == nil {
		t.Add("cost", "unknown", "unknown", "unknown")
		return t
	}
	format := dollarFormat(u.USD.Likely)
	t.Add("cost", fmt.Sprintf(format, u.USD.Low), fmt.Sprintf(format, u.USD.Likely), fmt.Sprintf(format, u.USD.High))
	return t
}
