package viewer

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
)

// A filter is the query of a page's address. An empty field allows anything.
type filter struct {
	Run, Model, Task string
	Setting          string // a cell's label
	Instruction      string // its task_id
	Outcome          string
	Among            string // a bin of the diagnosis; see binOf
	Text             string // to search for
	From             int    // how many to skip
}

const (
	unsure        = "unsure"
	maxSearchText = 500 // bytes
)

var outcomes = []string{failed, passed, unsure, errored, void, unfinished}

func (f *filter) fields() map[string]*string {
	return map[string]*string{
		"run": &f.Run, "model": &f.Model, "task": &f.Task, "setting": &f.Setting,
		"instruction": &f.Instruction, "outcome": &f.Outcome, "among": &f.Among, "q": &f.Text,
	}
}

func parseFilter(query url.Values) (f filter, err error) {
	for name, field := range f.fields() {
		*field = query.Get(name)
	}
	f.Text = strings.TrimSpace(f.Text)
	if from := query.Get("from"); from != "" {
		if f.From, err = strconv.Atoi(from); err != nil || f.From < 0 {
			return filter{}, invalidf("from is %q; give a number of rows to skip", from)
		}
	}
	switch {
	case f.Outcome != "" && !slices.Contains(outcomes, f.Outcome):
		return filter{}, invalidf("there is no outcome %q; use one of %s", f.Outcome, strings.Join(outcomes, ", "))
	case len(f.Text) > maxSearchText:
		return filter{}, invalidf("the text to search for is longer than %d bytes; give a part of it", maxSearchText)
	}
	return f, nil
}

func filterOf(id report.Identity) filter {
	f := filter{Run: id.Run, Model: id.Model, Task: id.Task, Setting: id.Label}
	if f.Task == report.AllTasks {
		f.Task = ""
	}
	return f
}

// url returns path with the filter, and any further names and values, as its query.
func (f filter) url(path string, more ...string) string {
	query := url.Values{}
	for name, field := range f.fields() {
		if *field != "" {
			query.Set(name, *field)
		}
	}
	if f.From > 0 {
		query.Set("from", strconv.Itoa(f.From))
	}
	for pair := range slices.Chunk(more, 2) {
		query.Set(pair[0], pair[1])
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

func (f filter) from(n int) filter {
	f.From = max(n, 0)
	return f
}

func allows(want, got string) bool { return want == "" || want == got }

func (f filter) allowsCell(c *report.Cell) bool {
	return allows(f.Model, c.Model) && allows(f.Task, c.Task) && allows(f.Setting, c.Label)
}

func (f filter) allowsOutcome(p *play) bool {
	switch f.Outcome {
	case unsure:
		return p.Unsure
	case failed:
		return p.fellShort()
	}
	return allows(f.Outcome, p.outcome())
}

// selection returns the conversations that pass all of the filter but its text, each once.
func (r *visit) selection(s *study) (all []*play, err error) {
	f := r.filter
	var bin diagnose.Bin
	if f.Among != "" {
		if bin, _, err = r.bin(s); err != nil {
			return nil, err
		}
	}
	// Only cells on different versions of the data can share a conversation.
	shared := len(each(s.cells, func(c *report.Cell) string { return c.Stored.Data })) > 1
	seen := make(map[int64]bool)
	for _, c := range s.cells {
		if !f.allowsCell(c) {
			continue
		}
		plays := s.plays[c]
		for i := range plays {
			p := &plays[i]
			if !f.allowsOutcome(p) || seen[p.ID] || f.Instruction != "" && f.Instruction != s.instructions[p.instruction].TaskID {
				continue
			}
			if _, among := slices.BinarySearch(bin.Conversations, p.ID); f.Among != "" && !among {
				continue
			}
			if all = append(all, p); shared {
				seen[p.ID] = true
			}
		}
	}
	return all, nil
}
