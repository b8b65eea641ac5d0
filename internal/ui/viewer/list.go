package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

const maxExcerpt = 160 // characters

// A list is the conversations that pass a filter.
type list struct {
	Filter   filter
	Choices  []choice
	Chips    []link // the parts of the filter that have no choice; each link takes its part away
	Rows     []listRow
	Pager    pager
	SearchOn string // if time ran out before the page was full, the address that goes on
}

type listRow struct {
	Box     box
	Unsure  bool
	Goal    string
	Facts   []string
	Answer  string
	Excerpt [3]string // before, of and after a match
}

func (r *visit) list() (page, error) {
	s, err := r.study()
	if err != nil {
		return page{}, err
	}
	plays, err := r.selection(s)
	if err != nil {
		return page{}, err
	}
	f := r.filter
	l := list{Filter: f, Choices: []choice{
		s.modelChoice("All models", f.Model),
		choose("task", "Task", "All tasks", f.Task, tasksOf(s.cells), nil),
		choose("setting", "Setting", "All settings", f.Setting, each(s.cells, func(c *report.Cell) string { return c.Label }), nil),
		choose("outcome", "Outcome", "Any outcome", f.Outcome, outcomes, nil),
	}}
	if wider := f.from(0); f.Instruction != "" {
		wider.Instruction = ""
		l.Chips = append(l.Chips, link{Text: "Instruction " + f.Instruction, Href: wider.url("/conversations")})
	}
	if wider := f.from(0); f.Among != "" {
		_, name, _ := r.bin(s) // the selection has read it
		wider.Among = ""
		l.Chips = append(l.Chips, link{Text: name, Href: wider.url("/conversations")})
	}
	hits, err := r.pageOf(&l, plays)
	if err != nil {
		return page{}, err
	}
	for _, h := range hits {
		row, err := r.listRow(s, h)
		if err != nil {
			return page{}, err
		}
		l.Rows = append(l.Rows, row)
	}
	return page{template: "list", Title: "Conversations of " + s.Name, Data: l}, nil
}

// pageOf returns the conversations that the list shows, and sets its pager.
func (r *visit) pageOf(l *list, plays []*play) (hits []hit, err error) {
	if r.filter.Text != "" {
		return r.searchPage(l, plays)
	}
	plays, l.Pager = paged(r, plays, "conversation")
	for _, p := range plays {
		hits = append(hits, hit{play: p})
	}
	return hits, nil
}

func (r *visit) listRow(s *study, h hit) (listRow, error) {
	c, err := r.store.Conversation(r.ctx, h.ID)
	if err != nil {
		return listRow{}, err
	}
	row := listRow{
		Box: h.box(r.filter.from(0).url(conversationPath(h.ID))), Unsure: h.Unsure,
		Goal: goalOf(c), Facts: []string{
			h.cell.Task, h.cell.Label, s.instructions[h.instruction].TaskID,
			fmt.Sprintf("run %d", c.Number), number.Plural(len(c.Counted()), "turn"),
		},
		Answer: safetext.Line(c.Error, maxExcerpt), Excerpt: excerpt(h.message, r.filter.Text),
	}
	if len(s.Models) > 1 {
		row.Facts = slices.Insert(row.Facts, 0, s.ShortName(h.cell.Model))
	}
	if last := lastAttempt(c); last != nil && c.Error == "" {
		row.Answer = safetext.Line(last.Answer, maxExcerpt)
	}
	if checks := report.FailedChecks(&c.Conversation); len(checks) > 0 && c.Checked() != nil {
		row.Answer = report.CheckInWords(checks[0])
	}
	return row, nil
}

func stepPage(direction int) func(*visit) (page, error) {
	return orAudit(
		func(r *visit) (page, error) { return r.step(direction) },
		func(r *visit, s *auditStudy) (page, error) { return r.loggedStep(s, direction) },
	)
}

// step goes to the next or previous conversation that passes the filter, or
// back to the list if there is none.
func (r *visit) step(direction int) (page, error) {
	_, c, _, plays, err := r.place()
	if err != nil {
		return page{}, err
	}
	return r.stepFrom(c.ID, plays, direction)
}

func (r *visit) stepFrom(id int64, plays []*play, direction int) (page, error) {
	if direction < 0 {
		slices.Reverse(plays)
	}
	plays = plays[slices.IndexFunc(plays, func(p *play) bool { return p.ID == id })+1:]
	if r.filter.Text != "" {
		var err error
		if plays, _, err = r.search(plays, 1, time.Time{}); err != nil {
			return page{}, err
		}
	}
	if len(plays) == 0 {
		return page{redirect: r.filter.url("/conversations")}, nil
	}
	return page{redirect: r.filter.url(conversationPath(plays[0].ID), r.textMode()...)}, nil
}
