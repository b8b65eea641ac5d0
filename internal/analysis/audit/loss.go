package audit

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Loss sets the logs' last answers against a model's answers to the same words
// in one message. An answer scores the share of the requirements that it meets.
type Loss struct {
	Model         string                     `json:"model"`
	Conversations int                        `json:"conversations"` // that were compared
	LeftOut       map[transcript.LeftOut]int `json:"left_out"`
	Errors        int                        `json:"errors"`

	OneMessage stats.Interval `json:"one_message"`
	MultiTurn  stats.Interval `json:"multi_turn"`
	Points     stats.Interval `json:"points"` // the first less the second, conversation by conversation

	// A last answer may give only what has changed: "Done, it is Friday now". Doubtful counts the
	// conversations with a requirement that it misses alone, and meets together with the earlier
	// replies. PointsBeyondDoubt takes those requirements as met.
	Doubtful          int            `json:"doubtful"`
	PointsBeyondDoubt stats.Interval `json:"points_beyond_doubt"`

	// OtherModels counts the compared conversations that the logs give to another
	// model, by its name. Those that name none are under "".
	OtherModels map[string]int `json:"other_models"`

	name                          string // of the model, as its provider knows it
	oneMessage, multiTurn, atBest stats.Sample
}

func newLoss(notes *store.AuditNotes) *Loss {
	return &Loss{
		Model: notes.Model, name: notes.ModelName,
		LeftOut: make(map[transcript.LeftOut]int), OtherModels: make(map[string]int),
	}
}

// add counts a conversation's comparison, and notes it in its review.
func (l *Loss) add(c *store.Logged, review *Review) {
	switch pair := c.Review.Comparison; {
	case pair.Error != "":
		l.Errors++
		review.Error = pair.Error
	case pair.LeftOut != "":
		l.LeftOut[pair.LeftOut]++
		review.LeftOut = pair.LeftOut
	default:
		l.Conversations++
		one, multi := ShareMet(pair.OneMessage), ShareMet(pair.MultiTurn)
		review.OneMessage, review.MultiTurn = new(stats.Round(one)), new(stats.Round(multi))
		unit := stats.Unit{Name: c.Hash} // copies of a conversation share their verdicts, and are no new evidence
		l.oneMessage.Add(unit, one)
		l.multiTurn.Add(unit, multi)
		best := ShareMet(metInContext(c.Review))
		l.atBest.Add(unit, best)
		if best > multi {
			l.Doubtful++
		}
		if l.name != "" && !sameModel(l.name, c.Model) {
			l.OtherModels[c.Model]++
		}
	}
}

// metInContext reports for each requirement whether the logged answer meets it, alone or in its conversation.
func metInContext(r *transcript.Review) []bool {
	met := slices.Clone(r.Comparison.MultiTurn)
	for i, req := range r.Requirements {
		met[i] = met[i] || req.LostAt == 0
	}
	return met
}

func (l *Loss) finish() {
	one, multi := l.oneMessage.Mean(), l.multiTurn.Mean()
	l.OneMessage, l.MultiTurn, l.Points = one.Score(), multi.Score(), one.Sub(multi).Points()
	l.PointsBeyondDoubt = one.Sub(l.atBest.Mean()).Points()
}

// ShareMet returns the share of the verdicts that are true, out of 100.
func ShareMet(verdicts []bool) float64 {
	met := 0
	for _, ok := range verdicts {
		if ok {
			met++
		}
	}
	return 100 * float64(met) / float64(len(verdicts))
}

var snapshot = lazyre.New(`[-@](\d{4}-\d\d-\d\d|\d{8})$|[-:]latest$`)

// sameModel reports whether two names can mean one model. They may differ in the
// owner before a slash, and one of them may add the date of a snapshot.
func sameModel(a, b string) bool {
	short := func(name string) string { return strings.ToLower(name[strings.LastIndex(name, "/")+1:]) }
	a, b = short(a), short(b)
	return a == b || a == snapshot().ReplaceAllString(b, "") || b == snapshot().ReplaceAllString(a, "")
}
