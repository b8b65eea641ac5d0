package experiment

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/runner"
	"github.com/astray-eval/astray/internal/safetext"
)

// An Estimate is what the rest of a run will use, if no call has to be repeated.
type Estimate struct {
	Version       int `json:"version"`
	Conversations int `json:"conversations"` // still to play
	Stored        int `json:"stored"`
	Use
	Roles []RoleUse `json:"roles"`
}

// Use bounds calls, tokens and cost.
type Use struct {
	Calls        Range[int]      `json:"calls"`
	InputTokens  Range[int]      `json:"input_tokens"`
	OutputTokens Range[int]      `json:"output_tokens"`
	USD          *Range[float64] `json:"usd"` // nil if a price is unknown
}

// RoleUse is the use of one model in one role.
type RoleUse struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	Use
}

// A Range is the least and the most.
type Range[T int | float64] struct {
	Low  T `json:"low"`
	High T `json:"high"`
}

func (r *Range[T]) add(low, high T) { r.Low, r.High = r.Low+low, r.High+high }

// Estimate prices the forecasts of a dry run.
func (s *Stage) Estimate(forecasts []runner.Forecast) (Estimate, error) {
	e := Estimate{Version: 1, Use: Use{USD: new(Range[float64])}, Roles: []RoleUse{}}
	for _, f := range forecasts {
		e.Conversations += f.Left
		e.Stored += f.Planned - f.Left
		for _, part := range []struct {
			role, model string
			low, high   chat.Usage
		}{
			{"model", f.Condition.Model, f.Low.Model, f.High.Model},
			{"user", f.Condition.User, f.Low.User, f.High.User},
			{"judge", f.Condition.Judge, f.Low.Judge, f.High.Judge},
		} {
			if part.high.Calls == 0 {
				continue
			}
			info, err := s.Describe(part.model)
			if err != nil {
				return e, err
			}
			i := slices.IndexFunc(e.Roles, func(r RoleUse) bool { return r.Role == part.role && r.Model == part.model })
			if i < 0 {
				i, e.Roles = len(e.Roles), append(e.Roles, RoleUse{part.role, part.model, Use{USD: new(Range[float64])}})
			}
			for _, u := range []*Use{&e.Use, &e.Roles[i].Use} {
				u.Calls.add(part.low.Calls, part.high.Calls)
				u.InputTokens.add(part.low.InputTokens, part.high.InputTokens)
				u.OutputTokens.add(part.low.OutputTokens, part.high.OutputTokens)
				if info.Price == nil {
					u.USD = nil
				} else if u.USD != nil {
					u.USD.add(info.Price.Cost(part.low), info.Price.Cost(part.high))
				}
			}
		}
	}
	return e, nil
}

// Write prints the estimate as a table.
func (e Estimate) Write(w io.Writer) error {
	fmt.Fprintf(w, "Dry run: %d conversations to play, %d already stored. Nothing was called.\n\n", e.Conversations, e.Stored)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "role\tcalls\tinput tokens\toutput tokens\tcost\tmodel")
	for _, r := range append(e.Roles, RoleUse{Role: "total", Use: e.Use}) {
		cost := "unknown"
		if r.USD != nil {
			cost = fmt.Sprintf("$%.4f to $%.4f", r.USD.Low, r.USD.High)
		}
		fmt.Fprintf(table, "%s\t%d to %d\t%d to %d\t%d to %d\t%s\t%s\n", r.Role, r.Calls.Low, r.Calls.High,
			r.InputTokens.Low, r.InputTokens.High, r.OutputTokens.Low, r.OutputTokens.High, cost, safetext.Terminal(r.Model))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, `
Expect %d to %d calls. The low end is every conversation solved at once, in a word;
the high end is every turn played and every reply at its token limit.
`, e.Calls.Low, e.Calls.High)
	if err == nil && e.USD == nil {
		_, err = fmt.Fprintln(w, `For the cost, add the missing price under "prices" in astray.yaml.`)
	}
	return err
}
