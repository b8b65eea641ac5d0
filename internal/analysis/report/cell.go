package report

import (
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Cell is the figures of one model, task and condition.
type Cell struct {
	Identity
	Runs         int `json:"runs"` // asked for, of each instruction
	Instructions int `json:"instructions"`
	Counts
	Figures
	PassK []PassK    `json:"pass_k"`
	Turns []TurnRate `json:"turns,omitempty"` // those that have checks
	Usage Bill       `json:"usage"`

	// HalvedAt is the turn at which the score by turn has halved, if it has.
	HalvedAt *int `json:"halved_at_turn,omitempty"`

	Pushback *Pushback `json:"pushback,omitempty"` // nil in any other setting

	// Metrics are a benchmark's own figures, by name, on the scales that its authors use.
	// Headline names the main one.
	Metrics  map[string]stats.Interval `json:"metrics,omitempty"`
	Headline string                    `json:"headline,omitempty"`

	// AnsweredBy counts the scored conversations by each name that the server gave for the model.
	AnsweredBy map[string]int `json:"answered_by,omitempty"`

	Stored store.Cell `json:"-"`
	Scores []Scores   `json:"-"` // of the instructions that have any, ordered by unit and id
	Depth  int        `json:"-"` // scored runs of the median instruction

	// AllVoid are the instructions that have void runs and no scored one, ordered
	// like Scores. Their Runs are empty, so they have no figures.
	AllVoid []Scores `json:"-"`

	Baseline *Cell   `json:"-"` // the full cell that it is compared with, or nil
	Drop     *Drop   `json:"-"` // these three as in a Series
	Control  *Drop   `json:"-"`
	Gain     *Remedy `json:"-"`

	Benchmark *benchmark.Figures `json:"-"` // nil unless it has Metrics

	precision *store.Precision // nil if it was played to a fixed design
	estimates figureEstimates
	lost      stats.Estimate // against its baseline, if it has one
	effort    effort
	spend     transcript.Spend // of its conversations that no earlier cell holds
	anError   string           // the least, so that order does not matter
}

// Counts say what became of the planned conversations.
type Counts struct {
	Conversations int `json:"conversations"` // scored
	Errors        int `json:"errors"`
	Unfinished    int `json:"unfinished"` // begun or not
	Void          int `json:"void"`       // spoiled by a simulated user: over, with no score

	// These count conversations, scored or void, by what their user with a goal did.
	NeverEnded int `json:"user_never_ended"`
	LeftRole   int `json:"user_left_role"`

	// These count scored conversations.
	Doubtful            int `json:"doubtful"`              // unsure, or cut off, or both
	Unsure              int `json:"unsure"`                // scored on a guess of the rules
	CutOffConversations int `json:"cut_off_conversations"` // scored on a reply that hit the token limit
	RightEarly          int `json:"right_early"`           // ended on a right answer before the last shard
	WithFixedReplies    int `json:"with_fixed_replies"`    // and so scripted, whoever the user is

	// These count turns of the scored conversations.
	Replies  int `json:"replies"`
	CutOff   int `json:"cut_off"`             // replies that hit the token limit
	MoreRoom int `json:"given_more_room"`     // replies that were asked for again with a higher limit
	Refused  int `json:"refused_settings"`    // replies for which the model refused a setting
	Replaced int `json:"replaced_user_turns"` // a model user's messages, by the shard's text

	OverLimit int `json:"over_tool_limit"` // turns, of void conversations too, that ran into the limit on calls
}

// Planned returns the number of conversations that were asked for.
func (c Counts) Planned() int { return c.Conversations + c.Errors + c.Unfinished + c.Void }

// Add returns the sum of c and d.
func (c Counts) Add(d Counts) Counts {
	theirs := d.fields()
	for i, own := range c.fields() {
		*own += *theirs[i]
	}
	return c
}

func (c *Counts) fields() []*int {
	return []*int{
		&c.Conversations, &c.Errors, &c.Unfinished, &c.Doubtful, &c.Unsure, &c.CutOffConversations, &c.RightEarly,
		&c.WithFixedReplies, &c.Replies, &c.CutOff, &c.MoreRoom, &c.Refused, &c.Replaced,
		&c.Void, &c.NeverEnded, &c.LeftRole, &c.OverLimit,
	}
}

// A PassK is the chance that K runs of an instruction are all fully right.
type PassK struct {
	K int `json:"k"`
	stats.Interval
}

// maxK is the k up to which every pass^k is given.
const maxK = 10

// Pass returns pass^k, which is unknown unless it is in PassK.
func (c *Cell) Pass(k int) stats.Interval {
	if i := slices.IndexFunc(c.PassK, func(p PassK) bool { return p.K == k }); i >= 0 {
		return c.PassK[i].Interval
	}
	return stats.Mean(nil).Score()
}

// Scores are the scored runs of one instruction in one cell.
type Scores struct {
	Instruction *store.Instruction
	Runs        []float64 // one or more, from 0 to 100, ascending
	Void        int       // runs that a simulated user spoiled; they are not in Runs

	// Sums over the runs.
	doubtful int
	upside   float64 // what the doubtful ones lack of 100
	downside float64 // what those score that are doubtful, or were right early

	turns  []turnCount // by turn, up to the last that has checks
	failed []failedRun // by number; only of a task that [MayHaveChecks]

	byRun map[int][]transcript.TurnSummary // only of a benchmark

	disputes []dispute // its runs, in the setting pushback
}

// UnitOf returns the unit with which an instruction is resampled.
func UnitOf(in *store.Instruction) stats.Unit {
	if in.Group != "" {
		return stats.Unit{Stratum: in.Task, Name: in.Group}
	}
	return stats.Unit{Stratum: in.Task, Name: in.TaskID}
}

// Performance returns the mean score.
func (s Scores) Performance() float64 {
	var sum float64
	for _, score := range s.Runs {
		sum += score
	}
	return sum / float64(len(s.Runs))
}

// AtBest returns the mean score with the doubtful runs counted as right.
func (s Scores) AtBest() float64 { return s.Performance() + s.upside/float64(len(s.Runs)) }

// AtWorst returns the mean score with the doubtful runs counted as wrong, and
// those too that a lucky guess may have ended early.
func (s Scores) AtWorst() float64 { return s.Performance() - s.downside/float64(len(s.Runs)) }

// Doubt returns the percentage of the runs that are in doubt.
func (s Scores) Doubt() float64 { return 100 * float64(s.doubtful) / float64(len(s.Runs)) }

// Aptitude returns the 90th percentile.
func (s Scores) Aptitude() float64 { return stats.Percentile(s.Runs, 0.9) }

// Unreliability returns the 90th less the 10th percentile.
func (s Scores) Unreliability() float64 { return s.Aptitude() - stats.Percentile(s.Runs, 0.1) }

func (s Scores) passes() int {
	first, _ := slices.BinarySearch(s.Runs, 100)
	return len(s.Runs) - first
}

type figureEstimates struct{ performance, aptitude, unreliability stats.Estimate }

func (e figureEstimates) figures() Figures {
	return Figures{e.performance.Score(), e.aptitude.Score(), e.unreliability.Score()}
}

// measure computes the cell's figures from its scores.
func (c *Cell) measure() {
	obs := make([]stats.Obs, 0, len(c.Scores))
	mean := func(counts func(Scores) bool, of func(Scores) float64) stats.Estimate {
		obs = obs[:0]
		for _, s := range c.Scores {
			if counts(s) {
				obs = append(obs, stats.Obs{Unit: UnitOf(s.Instruction), Value: of(s)})
			}
		}
		return stats.Mean(obs)
	}
	c.Depth = medianRuns(c.Scores)
	all, deep := func(Scores) bool { return true }, func(s Scores) bool { return len(s.Runs) >= c.Depth }
	c.estimates = figureEstimates{
		mean(all, Scores.Performance),
		mean(c.HasUsualRuns, Scores.Aptitude),
		mean(c.HasUsualRuns, Scores.Unreliability),
	}
	c.Figures = c.estimates.figures()
	c.measureTurns()
	c.Pushback = pushbackOf(c)
	c.findHalving()
	c.PassK = []PassK{}
	for k := 1; k <= c.Depth; k++ {
		if k <= maxK || k == c.Depth {
			// Every k is on the same instructions, or pass^k might rise with k.
			pass := mean(deep, func(s Scores) float64 { return 100 * stats.AllPass(s.passes(), len(s.Runs), k) })
			c.PassK = append(c.PassK, PassK{k, pass.Score()})
		}
	}
}

func medianRuns(scores []Scores) int {
	if len(scores) == 0 {
		return 0
	}
	runs := make([]int, len(scores))
	for i, s := range scores {
		runs[i] = len(s.Runs)
	}
	slices.Sort(runs)
	return runs[(len(runs)-1)/2]
}

// average computes the series' figures from its cells.
func (s *Series) average() {
	s.Pushback = pushbackOf(s.Cells...)
	s.Figures = figureEstimates{
		overTasks(s.Cells, func(e figureEstimates) stats.Estimate { return e.performance }),
		overTasks(s.Cells, func(e figureEstimates) stats.Estimate { return e.aptitude }),
		overTasks(s.Cells, func(e figureEstimates) stats.Estimate { return e.unreliability }),
	}.figures()
}

// overTasks returns the mean of a figure of some cells. It is unknown while a
// task has no score, as it would then not be of the same tasks as others.
func overTasks(cells []*Cell, of func(figureEstimates) stats.Estimate) stats.Estimate {
	if slices.ContainsFunc(cells, func(c *Cell) bool { return len(c.Scores) == 0 }) {
		return stats.Mean(nil)
	}
	return averageOf(cells, func(c *Cell) stats.Estimate { return of(c.estimates) })
}

func averageOf[T any](items []T, of func(T) stats.Estimate) stats.Estimate {
	parts := make([]stats.Estimate, len(items))
	for i, item := range items {
		parts[i] = of(item)
	}
	return stats.Average(parts...)
}

// Total adds up the counts of some cells.
func Total(cells []*Cell) (total Counts) {
	for _, c := range cells {
		total = total.Add(c.Counts)
	}
	return total
}

func (c *Cell) condition() *transcript.Condition { return &c.Stored.Condition }
