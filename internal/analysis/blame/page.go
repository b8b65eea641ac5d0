package blame

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// maxQuote bounds the characters of the reply that a page quotes.
const maxQuote = 2000

// Page lays out the result, which is of the given turns.
func (r *Result) Page(turns []transcript.Turn) layout.Page {
	var p layout.Page
	p.Addf(layout.Title, "Conversation %d, replayed by %s", r.Conversation, r.Model)
	said := layout.Table{Keys: 3, Head: []string{"turn", "user", "reply"}}
	for i, t := range turns {
		said.Add(strconv.Itoa(i+1), safetext.Line(t.User, 42), safetext.Line(ask.OrPlaceholder(t.Reply().Text), 48))
	}
	p.AddTable("", said)
	p.AddTable("", r.table())
	p.Add(layout.Verdict, r.Verdict)
	if r.Turn > 0 {
		quote := []rune(ask.OrPlaceholder(r.Reply))
		if len(quote) > maxQuote {
			quote = append(quote[:maxQuote], '…')
		}
		p.Add(layout.Quote, string(quote))
	}
	used := r.Spend.Total()
	cost := ""
	if used.Priced >= used.Calls && used.USD > 0 {
		cost = fmt.Sprintf(" and $%.4f", used.USD)
	}
	p.Addf(layout.Note, "Each replay keeps that many replies, puts a short acknowledgement for the others, "+
		"and samples the last reply again. Partial credit counts towards the pass rate. "+
		"Brackets hold 95%% intervals. The replays took %s%s.",
		number.Plural(used.Calls, "call"), cost)
	return p
}

func (r *Result) table() layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"replies kept", "replays", "answered", "cut off", "pass rate %", "change"}}
	for i, c := range r.Cuts {
		cutOff, change := "", ""
		if slices.ContainsFunc(r.Cuts, func(c Cut) bool { return c.CutOff > 0 }) {
			cutOff = strconv.Itoa(c.CutOff)
		}
		if i > 0 {
			change = report.Signed(c.Pass.Value-r.Cuts[i-1].Pass.Value, 0)
		}
		t.Add(strconv.Itoa(c.Kept), strconv.Itoa(c.Scored), strconv.Itoa(c.Answered), cutOff, c.Pass.Text(0), change)
	}
	return t
}
