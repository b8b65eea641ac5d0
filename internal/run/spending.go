package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Spending adds up the stored calls of the work that one budget covers, such as a run.
type Spending struct {
	Work string // names it in the store

	usd      float64               // that the calls were charged when they were made
	unpriced map[string]chat.Usage // by model, or by a jury's models one a line: usage of which some calls had no price then
}

func runWork(name string) string { return "run " + name }

// Add adds what a conversation used under a condition.
func (s *Spending) Add(c transcript.Condition, spend transcript.Spend) {
	if c.Imported { // its calls are not astray's to price
		s.usd += spend.Charged()
		return
	}
	c.MaxTokens = cmp.Or(c.MaxTokens, Default().MaxTokens) // a benchmark's own is about that, or less
	s.AddCalls(c.Model, spend.Model, c.MaxTokens)
	s.AddCalls(c.User, spend.User, c.MaxTokens)
	var judges []string
	for _, j := range c.Judges() {
		judges = append(judges, j.Name)
	}
	s.AddCalls(strings.Join(judges, "\n"), spend.Judge, c.MaxTokens)
}

// AddCalls adds the calls of a model in one conversation, whose replies had a
// limit of so many tokens.
func (s *Spending) AddCalls(name string, u chat.Usage, limit int) {
	s.usd += u.USD + u.AtRiskUSD
	if u.Priced >= u.Calls || u.AtRiskUSD > 0 && u.Priced >= u.Metered {
		return
	}
	// A call whose tokens nobody counted is taken to have had a reply at the limit,
	// and as much input for each call of its conversation.
	uncounted := u.Calls - u.Metered
	u.InputTokens += uncounted * u.Calls * limit
	u.OutputTokens += uncounted * limit
	s.addUnpriced(name, u)
}

func (s *Spending) addUnpriced(name string, u chat.Usage) {
	if s.unpriced == nil {
		s.unpriced = make(map[string]chat.Usage)
	}
	s.unpriced[name] = s.unpriced[name].Add(u)
}

// Merge adds the calls of another Spending.
func (s *Spending) Merge(other Spending) {
	s.usd += other.usd
	for name, u := range other.unpriced {
		s.addUnpriced(name, u)
	}
}

const ledgerKind = "budget"

// A ledger is the memo in which a budget keeps what the stored calls may not show.
// Its sums leave out the calls that had no price.
type ledger struct {
	// Most is the most that the work can have cost. It is raised before a call is
	// sent, and is 0 once a command has gone on without it.
	Most float64 `json:"most,omitempty"`
	// Lost is what earlier commands spent or reserved, and never stored.
	Lost float64 `json:"lost,omitempty"`
}

// NewBudget returns what the work has left of the budget, or nil if there is
// none. With keep, it keeps its reservations in w.
func (m *Models) NewBudget(ctx context.Context, w *store.Writer, s Spending, keep bool) (*budget.Budget, error) {
	lost, err := s.lost(ctx, w)
	if err != nil || m.Budget == nil {
		return nil, err
	}
	repriced, err := m.reprice(s)
	if err != nil {
		return nil, err
	}
	if lost > 0 {
		m.warnf("$%.4f counts against the budget for calls whose replies were never stored, as after a kill", lost)
	}
	if !keep {
		return budget.New(*m.Budget, s.usd+lost+repriced, nil), nil
	}
	return budget.New(*m.Budget, s.usd+lost+repriced, func(usd float64) error {
		if err := w.PutMemo(ledgerKind, s.Work, ledger{Most: usd - repriced, Lost: lost}); err != nil {
			return fault.Stop(err)
		}
		return nil
	}), nil
}

// lost returns what the work's ledger has beyond its stored calls. It notes that
// sum there, since calls that this command stores would hide it.
func (s Spending) lost(ctx context.Context, w *store.Writer) (float64, error) {
	var l ledger
	if _, err := w.Memo(ctx, ledgerKind, s.Work, &l); err != nil || l.Most == 0 {
		return l.Lost, err
	}
	const rounding = 1e-7
	if l.Most-s.usd > l.Lost+rounding {
		l.Lost = l.Most - s.usd
	}
	return l.Lost, w.PutMemo(ledgerKind, s.Work, ledger{Lost: l.Lost})
}

// reprice returns what the calls that had no price cost by today's. Those of a jury
// are not stored apart, so they cost what its dearest judge would take.
func (m *Models) reprice(s Spending) (usd float64, _ error) {
	for _, names := range slices.Sorted(maps.Keys(s.unpriced)) {
		u, most := s.unpriced[names], 0.0
		for name := range strings.SplitSeq(names, "\n") {
			info, known := m.Remote[name]
			if !known {
				info, _ = model.NewPool(m.Options).Describe(name) // one that cannot be described has no price
			}
			switch {
			case name == "":
				return 0, InputError{fmt.Errorf("--budget covers the %d earlier calls of a judge too: "+
					"name it again with --judge-model, so that they can be priced", u.Calls-u.Priced)}
			case info.Price == nil:
				return 0, InputError{fmt.Errorf(`--budget covers the %d earlier calls of %s too: `+
					`add its price under "prices" in astray.yaml, or give this run another --name`, u.Calls-u.Priced, name)}
			}
			most = max(most, info.Price.Cost(u)-u.USD)
		}
		usd += most
	}
	return usd, nil
}
