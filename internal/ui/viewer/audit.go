package viewer

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// An auditStudy is an audit's report, and an index of its conversations. Once read,
// it does not change.
type auditStudy struct {
	*audit.Report
	stored store.Run
	plays  []*play            // with only their ids
	among  map[string][]int64 // by a bin's name, in order
}

// The bins of an audit's conversations, besides one for each kind of finding and
// one for each kind at each turn.
const (
	anyFinding  = "any_finding"
	noFinding   = "no_finding"
	wasCompared = "compared"
	noVerdict   = "judge_error"
)

func binAt(kind string, turn int) string { return kind + "_at_turn_" + strconv.Itoa(turn) }

func readAudit(ctx context.Context, st *store.Store, run store.Run) (s *auditStudy, err error) {
	s = &auditStudy{stored: run, among: make(map[string][]int64)}
	s.Report, err = audit.Build(ctx, st, run, audit.Options{Visit: func(c *store.Logged) {
		s.plays = append(s.plays, &play{ID: c.ID})
		found, r := c.Findings(), c.Review
		bins := map[string]bool{
			anyFinding: len(found) > 0, noFinding: len(found) == 0,
			wasCompared: r != nil && r.Comparison != nil && r.Comparison.OneMessage != nil,
			noVerdict:   r != nil && (r.Error != "" || r.Comparison != nil && r.Comparison.Error != ""),
		}
		for _, f := range found {
			bins[f.Kind], bins[binAt(f.Kind, f.Turn)] = true, true
		}
		for _, bin := range tags(bins) {
			s.among[bin] = append(s.among[bin], c.ID)
		}
	}})
	return s, err
}

// orAudit returns a page that is built in the second way if the address is about an audit.
func orAudit(played func(*visit) (page, error), logged func(*visit, *auditStudy) (page, error)) func(*visit) (page, error) {
	return func(r *visit) (page, error) {
		run, err := r.store.Run(r.ctx, r.filter.Run)
		if err != nil || run.Notes.Audit == nil {
			return played(r)
		}
		if id := r.request.PathValue("id"); id != "" && r.filter.Run == "" {
			if _, err := r.store.FindConversation(r.ctx, id); err == nil {
				return played(r) // as "astray diagnose" names it, with no run
			}
		}
		r.filter.Run, r.inAudit = run.Name, true
		s, err := r.audits.get(r, keyOf(run), func(ctx context.Context, st *store.Store) (*auditStudy, error) {
			return readAudit(ctx, st, run)
		})
		if err != nil {
			return page{}, err
		}
		return logged(r, s)
	}
}

// toOverview stands in for the pages that need scores.
func (r *visit) toOverview(s *auditStudy) (page, error) {
	return page{redirect: filter{Run: s.Run}.url("/")}, nil
}

// selection returns the conversations that pass all of the filter but its text.
func (s *auditStudy) selection(f filter) []*play {
	return slices.DeleteFunc(slices.Clone(s.plays), func(p *play) bool {
		_, among := slices.BinarySearch(s.among[f.Among], p.ID)
		return f.Among != "" && !among
	})
}

// An auditOverview is an audit's report.
type auditOverview struct {
	Heading  heading
	Verdict  string
	All      string // the address of the conversations with findings
	Tables   []table
	Loss     layout.Page
	Compared string // the address of the conversations behind that
	Examples []findingRow
	Warnings []string
	Notes    layout.Page
}

type findingRow struct{ Kind, Where, Quote, Href string }

// overviewOf returns the figures, with no text of the logs. Href gives the address
// of the conversations in a bin.
func overviewOf(r *audit.Report, href func(bin string) string) auditOverview {
	o := auditOverview{
		Heading: heading{Above: link{Text: "Audit"}, Title: r.Run, Facts: r.Facts()}, Verdict: r.Verdict(),
		All: href(anyFinding), Loss: r.LossPage(), Compared: href(wasCompared), Warnings: r.Warnings, Notes: r.Notes(),
	}
	if r.WithFindings == 0 {
		return o
	}
	kinds, turns := tableOf("Kinds of failure", r.KindTable()), tableOf(audit.TurnCaption, r.TurnTable())
	for i, k := range r.Kinds {
		name := &kinds.Rows[i][0]
		name.Href, name.Small, name.Class = href(k.Kind), audit.Meaning(k.Kind), "name"
	}
	for _, row := range turns.Rows {
		if turn, err := strconv.Atoi(row[0].Text); err == nil {
			for i, k := range r.Found() {
				row[2+i].Href = href(binAt(k.Kind, turn))
			}
		}
	}
	o.Tables = []table{*kinds, *turns}
	return o
}

func (r *visit) auditOverview(s *auditStudy) (page, error) {
	o := overviewOf(s.Report, func(bin string) string {
		if s.among[bin] == nil {
			return ""
		}
		return filter{Run: s.Run, Among: bin}.url("/conversations")
	})
	for _, k := range s.Found() {
		for _, f := range s.Examples(k.Kind) {
			o.Examples = append(o.Examples, findingRow{
				Kind: audit.Words(f.Kind), Where: f.Conversation + ", turn " + number.Thousands(f.Turn),
				Quote: safetext.Line(f.Quote, maxExcerpt),
				Href:  filter{Run: s.Run, Among: f.Kind}.url(conversationPath(f.ID)) + anchor(f.ID, f.Turn),
			})
		}
	}
	return page{template: "audit", Title: s.Run, Data: o}, nil
}

func anchor(conversation int64, turn int) string {
	return "#turn-" + strconv.FormatInt(conversation, 10) + "-" + strconv.Itoa(turn)
}

// WriteAudit writes an audit's figures as one HTML file. That is made to be shared,
// so it has no text of the logs.
func WriteAudit(w io.Writer, r *audit.Report) error {
	f := newFile(r.Run)
	f.Audit = new(overviewOf(r, func(string) string { return "" }))
	return f.write(w)
}
