package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Check has the judges pass or fail a reply, with one question.
type Check interface {
	Apply(context.Context, task.Env, Case) (Outcome, error)
}

// An Outcome is the verdict of a [Check]. It is unsure only if the jurors' disagreement
// bears on whether the check is met.
type Outcome struct {
	Finding
	Level float64 // how well the reply does, from 0 to 1
}

// A RatingCheck passes a reply that is rated at the pass mark or above.
type RatingCheck struct {
	Scale
	PassMark  float64
	Reference string // for a case that has none
}

// Apply rates the reply.
func (k RatingCheck) Apply(ctx context.Context, env task.Env, c Case) (Outcome, error) {
	c.Reference = cmp.Or(c.Reference, k.Reference)
	r, err := Rate(ctx, env, c, k.Scale)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Level: (r.Value - float64(k.Min)) / float64(k.Max-k.Min), Finding: Finding{
		Met:    reaches(r.Value, k.PassMark),
		Why:    fmt.Sprintf("rated %.3g of %d, and needs %g: %s", r.Value, k.Max, k.PassMark, r.Why),
		Unsure: reaches(r.Low, k.PassMark) != reaches(r.High, k.PassMark),
	}}, nil
}

// A ChecklistCheck passes a reply that meets enough of its items, by their weight.
type ChecklistCheck struct {
	Items     []Item
	PassMark  float64 // a share of the whole weight, from 0 to 1
	Reference string  // for a case that has none
}

// An Item is one criterion of a [ChecklistCheck].
type Item struct {
	Text   string
	Weight float64 // above 0
}

// Apply goes through the items.
func (k ChecklistCheck) Apply(ctx context.Context, env task.Env, c Case) (Outcome, error) {
	c.Reference = cmp.Or(c.Reference, k.Reference)
	var texts []string
	for _, item := range k.Items {
		texts = append(texts, item.Text)
	}
	findings, err := Checklist(ctx, env, c, texts)
	if err != nil {
		return Outcome{}, err
	}
	var whole, met, least, most float64 // the last two with the disputed items failed, and met
	var faults strings.Builder
	for i, f := range findings {
		weight, word := k.Items[i].Weight, "missed"
		if whole += weight; f.Met {
			met, word = met+weight, "met"
		}
		if f.Met && !f.Unsure {
			least += weight
		} else {
			fmt.Fprintf(&faults, "; %s %s (%s)", word, task.Quote(safetext.Line(texts[i], 80)), f.Why)
		}
		if f.Met || f.Unsure {
			most += weight
		}
	}
	return Outcome{Level: met / whole, Finding: Finding{
		Met:    reaches(met/whole, k.PassMark),
		Why:    fmt.Sprintf("meets %.3g%% of the weight, and needs %.3g%%%s", 100*met/whole, 100*k.PassMark, &faults),
		Unsure: reaches(least/whole, k.PassMark) != reaches(most/whole, k.PassMark),
	}}, nil
}

// reaches is value >= mark, but for the error of rounding.
func reaches(value, mark float64) bool { return value >= mark-1e-9 }
