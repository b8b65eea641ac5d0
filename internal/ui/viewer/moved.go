package viewer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
)

// briefRows is how many changed instructions each model has on a page that compares several.
const briefRows = 10

// setMoved lists the instructions that got worse, and those that improved most.
func (view *comparison) setMoved(c *compare.Comparison, base, next *study, brief bool) {
	worse := slices.DeleteFunc(slices.Clone(c.Moved), func(m compare.Change) bool { return m.Points() >= 0 })
	better := slices.Clone(c.Moved[len(worse):])
	slices.Reverse(better)
	maxWorse, maxBetter := len(worse), pageRows
	if brief {
		maxWorse, maxBetter = briefRows, briefRows
	} else {
		view.WorseCount = len(worse)
	}
	if len(worse) > maxWorse {
		view.All = filter{}.url("/compare", "base", base.sideOf(c.Base.Model).name(), "new", next.sideOf(c.New.Model).name())
	}
	before, after := base.extremes(c.Base.Model), next.extremes(c.New.Model)
	tableOf := func(caption, class string, changes []compare.Change, limit int) table {
		shown := number.Thousands(len(changes))
		if len(changes) > limit {
			changes, shown = changes[:limit], fmt.Sprintf("%d of %s", limit, shown)
		}
		t := table{Caption: caption + ": " + shown, Keys: 2, Head: []string{"instruction", "setting", "base", "new", "change"}}
		for _, m := range changes {
			from, to := identities(c, m.Task, m.Condition)
			was, now := before[caseKey{m.Task, from.Label, m.TaskID}], after[caseKey{m.Task, to.Label, m.TaskID}]
			left, right := was.best, now.worst
			if m.Points() > 0 {
				left, right = was.worst, now.best
			}
			var href string
			if left != nil && right != nil {
				href = conversationPath(left.ID) + "?beside=" + strconv.FormatInt(right.ID, 10)
			}
			t.add(figure{Text: m.TaskID, Small: m.Task, Href: href, Class: "name"}, figure{Text: m.Condition},
				figure{Text: m.Base.Text(1)}, figure{Text: m.New.Text(1)},
				figure{Text: report.Signed(m.Points(), 1), Href: href, Class: class})
		}
		return t
	}
	view.Worse = tableOf("Got worse, worst first", "loss", worse, maxWorse)
	view.Better = tableOf("Got better, best first", "gain", better, maxBetter)
}

func (s *study) sideOf(model string) side {
	if len(s.Models) == 1 {
		model = ""
	}
	return side{s.stored, model}
}

// A caseKey names an instruction in one setting.
type caseKey struct{ task, label, id string }

// extremes are the best and the worst of some scored conversations.
type extremes struct{ best, worst *play }

func (s *study) extremes(model string) map[caseKey]extremes {
	all := make(map[caseKey]extremes)
	for _, c := range s.cells {
		if c.Model != model {
			continue
		}
		for i := range s.plays[c] {
			p := &s.plays[c][i]
			if !p.scored() {
				continue
			}
			key := caseKey{c.Task, c.Label, s.instructions[p.instruction].TaskID}
			e := all[key]
			if e.best == nil || p.score > e.best.score {
				e.best = p
			}
			if e.worst == nil || p.score < e.worst.score {
				e.worst = p
			}
			all[key] = e
		}
	}
	return all
}
