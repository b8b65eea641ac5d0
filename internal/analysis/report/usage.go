package report

import (
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// Usage is what some calls consumed. A total is nil unless it is known of
// every call.
type Usage struct {
	Calls        int      `json:"calls"`
	InputTokens  *int     `json:"input_tokens"`  // cached ones included
	OutputTokens *int     `json:"output_tokens"` // reasoning included
	USD          *float64 `json:"usd"`
}

// A Bill is usage in total and by role.
type Bill struct {
	Usage
	Roles struct {
		Model Usage `json:"model"` // under test, with its remedy
		User  Usage `json:"user"`
		Judge Usage `json:"judge"`
	} `json:"roles"`
}

func billOf(s transcript.Spend) (b Bill) {
	b.Usage = usageOf(s.Total())
	b.Roles.Model, b.Roles.User, b.Roles.Judge = usageOf(s.Model), usageOf(s.User), usageOf(s.Judge)
	if s.Model.Calls == 0 { // a log that records no calls did not come free
		b.Usage, b.Roles.Model = Usage{Calls: b.Calls}, Usage{}
	}
	return b
}

func usageOf(u chat.Usage) Usage {
	usage := Usage{Calls: u.Calls}
	if u.Metered >= u.Calls {
		usage.InputTokens, usage.OutputTokens = &u.InputTokens, &u.OutputTokens
	}
	if u.Priced >= u.Calls {
		usage.USD = new(float64(stats.Round(u.USD)))
	}
	return usage
}

// Spent returns what the model under test consumed in all of a model's cells,
// or in all those of a task. Each conversation counts once.
func Spent(cells []*Cell) (u chat.Usage) {
	for _, c := range cells {
		u = u.Add(c.spend.Model)
	}
	return u
}

// Cost words what some calls cost, to the cent: "$1.20", "at least $1.20" or "unknown".
func Cost(u chat.Usage) string {
	if u.Priced >= u.Calls && 0 < u.USD && u.USD < 0.01 {
		return "<$0.01"
	}
	return partly(u.Priced, max(u.Calls, 1), "$"+stats.Number(u.USD).Text(2))
}
