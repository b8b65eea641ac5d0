package viewer

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

const (
	// searchTime is how long one request searches. The page then asks for more.
	searchTime  = 120 * time.Millisecond
	searchBatch = 200 // conversations
	maxExcerpt  = 160 // characters
)

// A list is the conversations that pass a filter.
type list struct {
	Filter    filter
	Choices   []choice
	Chips     []link // the parts of the filter that have no choice; each link takes its part away
	Rows      []listRow
	Pager     pager
	Searching bool // time ran out before the page was full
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

// A hit is a conversation, and its message that holds the text searched for.
type hit struct {
	*play
	message string
}

func (r *visit) searchPage(l *list, plays []*play) ([]hit, error) {
	from := min(r.filter.From, len(plays))
	hits, searched, err := r.search(plays[from:], pageRows, time.Now().Add(searchTime))
	end := from + searched
	l.Pager.Text = fmt.Sprintf("Searched %s of %s", number.Thousands(end), number.Plural(len(plays), "conversation"))
	if end < len(plays) {
		l.Pager.Next, l.Searching = r.filter.from(end).url("/conversations"), len(hits) < pageRows
	}
	return hits, err
}

// search looks through plays in order, until it has enough hits or any deadline
// has passed, and says how many it has looked through.
func (r *visit) search(plays []*play, enough int, deadline time.Time) (hits []hit, searched int, err error) {
	search := r.store.Search
	if r.inAudit {
		search = r.store.SearchLogged
	}
	for batch := range slices.Chunk(plays, searchBatch) {
		ids := make([]int64, len(batch))
		for i, p := range batch {
			ids[i] = p.ID
		}
		found, err := search(r.ctx, ids, r.filter.Text)
		if err != nil {
			return nil, 0, err
		}
		for _, p := range batch {
			if searched++; found[p.ID] != "" {
				hits = append(hits, hit{p, found[p.ID]})
			}
			if len(hits) == enough {
				return hits, searched, nil
			}
		}
		if !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
	}
	return hits, searched, nil
}

// excerpt returns the first match of text in message, between a little of its context.
func excerpt(message, text string) (parts [3]string) {
	lower := strings.Map(unicode.ToLower, message) // one character for each
	before, _, found := strings.Cut(lower, strings.ToLower(text))
	if !found || text == "" {
		return parts
	}
	all := []rune(message)
	start := len([]rune(before))
	end := start + len([]rune(text))
	from, to := max(start-maxExcerpt/4, 0), min(end+maxExcerpt/2, len(all))
	parts = [3]string{string(all[from:start]), string(all[start:end]), string(all[end:to])}
	if from > 0 {
		parts[0] = "…" + parts[0]
	}
	if to < len(all) {
		parts[2] += "…"
	}
	return parts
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
		hits, searched, err := r.search(plays, 1, time.Time{})
		if err != nil {
			return page{}, err
		}
		plays = plays[searched-len(hits):]
	}
	if len(plays) == 0 {
		return page{redirect: r.filter.url("/conversations")}, nil
	}
	return page{redirect: r.filter.url(conversationPath(plays[0].ID), r.textMode()...)}, nil
}
