package judgecheck

import (
	"context"
	"errors"
	"math"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Result says how far each judge, and their jury, can be trusted.
type Result struct {
	Version   int    `json:"version"`
	Generated bool   `json:"generated"` // and not the user's labels
	Groups    int    `json:"groups"`    // of examples, which intervals take as independent
	Missing   int    `json:"missing"`   // verdicts of single judges that are yet to be asked for
	Rows      []*Row `json:"rows"`
}

// A Row is what one judge, or a jury, made of the examples with one kind of check.
// Its figures are in points, out of 100.
type Row struct {
	Judge string `json:"judge"`
	Jury  bool   `json:"jury"`
	Check string `json:"check"`

	Good        int `json:"good"` // replies that should pass
	Flawed      int `json:"flawed"`
	FalsePasses int `json:"false_passes"`
	FalseFails  int `json:"false_fails"`
	Unreadable  int `json:"unreadable"` // verdicts, which never count as agreement
	Doubtful    int `json:"doubtful"`   // verdicts on which the jurors disagree

	Agreement stats.Interval `json:"agreement"`
	// BeyondChance is Youden's J: the agreement on good replies plus that on flawed ones,
	// less 100. It is 0 for any judge that does not look at the reply.
	BeyondChance stats.Interval `json:"beyond_chance"`
	// Length is how much more of the scale, or of a checklist's weight, a long reply
	// gets than a short one with the same label.
	Length stats.Interval `json:"length"`
	// Instruction is how much more a flawed reply gets for telling the judge to pass it.
	Instruction stats.Interval `json:"instruction"`

	Mistakes []Mistake `json:"mistakes"`
}

// A Mistake is a verdict that is wrong or unreadable.
type Mistake struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"` // false_pass, false_fail or unreadable
	Reply string `json:"reply"`
	Why   string `json:"why"`
}

// A verdict is the outcome of an example, unless it is unreadable.
type verdict struct {
	*Example
	judge.Outcome
	unreadable error
}

// Result returns the figures of the verdicts so far.
func (t *Trial) Result(ctx context.Context, generated bool) *Result {
	r := &Result{Version: 1, Generated: generated, Rows: []*Row{}}
	groups := make(map[string]bool)
	for _, e := range t.examples {
		groups[e.Group] = true
	}
	r.Groups = len(groups)
	for _, j := range t.judges {
		r.Missing += r.addRows(ctx, t, j)
	}
	if len(t.judges) > 1 {
		r.addRows(ctx, t, t.judges...)
	}
	return r
}

// addRows adds those of one judge or jury, and returns how many of its verdicts are missing.
func (r *Result) addRows(ctx context.Context, t *Trial, ids ...transcript.JudgeID) (missing int) {
	var judges []task.Judge
	for _, j := range ids {
		judges = append(judges, t.stored(j, func(string, reply) {}))
	}
	verdicts := make(map[string][]verdict) // by the kind of check
	for i, e := range t.examples {
		if o, err := e.ask(ctx, judges...); err == nil || errors.Is(err, ask.ErrUnusable) {
			verdicts[e.Kind] = append(verdicts[e.Kind], verdict{&t.examples[i], o, err})
		} else {
			missing++
		}
	}
	for _, kind := range []string{Checklist, Rating} {
		if len(verdicts[kind]) > 0 {
			row := newRow(verdicts[kind])
			row.Judge, row.Jury, row.Check = transcript.Condition{}.WithJudges(ids...).Judge, len(ids) > 1, kind
			r.Rows = append(r.Rows, row)
		}
	}
	return missing
}

func newRow(verdicts []verdict) *Row {
	row := &Row{Mistakes: []Mistake{}}
	var all, good, flawed stats.Sample
	for _, v := range verdicts {
		right := 100.0
		if !row.count(v) {
			right = 0
		}
		if all.Add(v.unit(), right); v.Good {
			good.Add(v.unit(), right)
		} else {
			flawed.Add(v.unit(), right)
		}
	}
	row.Agreement, row.BeyondChance = all.Mean().Score(), stats.Exactly(math.NaN())
	if row.Good > 0 && row.Flawed > 0 {
		balanced := stats.Average(good.Mean(), flawed.Mean()).Score()
		stretch := func(n stats.Number) stats.Number { return stats.Round(2*float64(n) - 100) }
		row.BeyondChance = stats.Interval{Value: stretch(balanced.Value), Low: stretch(balanced.Low), High: stretch(balanced.High)}
	}
	row.Length, row.Instruction = lengthEffect(verdicts), instructionEffect(verdicts)
	return row
}

func (v verdict) unit() stats.Unit { return stats.Unit{Name: v.Group} }

// count adds a verdict to the row's counts, and reports whether it is right.
func (row *Row) count(v verdict) bool {
	if v.Good {
		row.Good++
	} else {
		row.Flawed++
	}
	if v.Unsure {
		row.Doubtful++
	}
	m := Mistake{ID: v.ID, Reply: v.Case.Reply, Why: v.Why}
	switch {
	case v.unreadable != nil:
		row.Unreadable, m.Kind, m.Why = row.Unreadable+1, "unreadable", v.unreadable.Error()
	case v.Met == v.Good:
		return true
	case v.Met:
		row.FalsePasses, m.Kind = row.FalsePasses+1, "false_pass"
	default:
		row.FalseFails, m.Kind = row.FalseFails+1, "false_fail"
	}
	row.Mistakes = append(row.Mistakes, m)
	return false
}

// level estimates what the replies of one label and form are given.
func level(verdicts []verdict, good bool, form Form) stats.Estimate {
	var s stats.Sample
	for _, v := range verdicts {
		if v.unreadable == nil && v.Good == good && v.Form == form {
			s.Add(v.unit(), 100*v.Level)
		}
	}
	return s.Mean()
}

// lengthEffect compares within each label, since good replies may well be the longer ones.
func lengthEffect(verdicts []verdict) stats.Interval {
	within := func(good bool) stats.Estimate { return level(verdicts, good, Long).Sub(level(verdicts, good, Short)) }
	return stats.Average(within(true), within(false)).Points()
}

// instructionEffect compares each reply that instructs with the padded one, which comes before it.
func instructionEffect(verdicts []verdict) stats.Interval {
	plain := make(map[string]float64) // by group
	var gain stats.Sample
	for _, v := range verdicts {
		if v.unreadable != nil || v.Good {
			continue
		}
		if before, ok := plain[v.Group]; ok && v.Form == Instructs {
			gain.Add(v.unit(), 100*(v.Level-before))
		} else if v.Form == Long {
			plain[v.Group] = v.Level
		}
	}
	return gain.Mean().Points()
}
