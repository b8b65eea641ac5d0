package viewer

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A study is a run's report, and an index of its conversations. Once read, it
// does not change.
type study struct {
	*report.Run
	stored       store.Run
	cells        []*report.Cell // by model
	plays        map[*report.Cell][]play
	instructions map[int64]store.Instruction
	static       bool // it is for a file, which has no pages to link to
}

// A play is the outcome of a conversation. A cell's are in the order of
// instruction and number.
type play struct {
	ID          int64
	instruction int64
	cell        *report.Cell
	score       float64
	Number      int32
	state       uint8
	Unsure      bool
}

func playOf(c *report.Cell, r *store.Result) play {
	return play{r.ID, r.Instruction, c, r.Score, int32(r.Number), uint8(r.State), report.InDoubt(r)}
}

// The outcomes, as addresses and style sheets name them.
const (
	passed     = "passed"
	partial    = "partial"
	failed     = "failed"
	errored    = "error"
	void       = "void"
	unfinished = "unfinished"
)

func outcomeOf(state transcript.State, score float64) string {
	switch {
	case state == transcript.Failed:
		return errored
	case state == transcript.Void:
		return void
	case state == transcript.Unfinished:
		return unfinished
	case score >= 1:
		return passed
	case score > 0:
		return partial
	}
	return failed
}

func (p *play) outcome() string { return outcomeOf(transcript.State(p.state), p.score) }

func (p *play) scored() bool { return transcript.State(p.state) == transcript.Scored }

func (p *play) fellShort() bool { return p.outcome() == failed || p.outcome() == partial }

// readStudies reads the runs once, for both their report and their indexes.
func readStudies(ctx context.Context, st *store.Store, runs []store.Run) (*report.Report, []*study, error) {
	plays := make(map[*report.Cell][]play)
	whole, err := report.Build(ctx, st, runs, report.Options{Visit: func(c *report.Cell, r *store.Result) {
		plays[c] = append(plays[c], playOf(c, r))
	}})
	if err != nil {
		return nil, nil, err
	}
	for _, own := range plays {
		slices.SortFunc(own, func(a, b play) int {
			return cmp.Or(cmp.Compare(a.instruction, b.instruction), cmp.Compare(a.Number, b.Number))
		})
	}
	studies := make([]*study, len(runs))
	for i, run := range whole.Runs {
		s := &study{Run: run, stored: runs[i], plays: plays}
		for _, m := range run.Models {
			s.cells = append(s.cells, m.Cells...)
		}
		if s.instructions, err = st.Instructions(ctx, runs[i].ID); err != nil {
			return nil, nil, err
		}
		studies[i] = s
	}
	return whole, studies, nil
}

// model returns the named model, or the first if name is empty.
func (s *study) model(name string) (*report.Model, error) {
	if i := slices.IndexFunc(s.Models, func(m *report.Model) bool { return name == "" || m.Name == name }); i >= 0 {
		return s.Models[i], nil
	}
	if name == "" {
		return nil, missingf("the run %s has no model yet", s.Name)
	}
	return nil, missingf("the run %s has no model %q", s.Name, name)
}

func tasksOf(cells []*report.Cell) []string {
	return slices.Sorted(slices.Values(each(cells, func(c *report.Cell) string { return c.Task })))
}

// each returns the items' distinct values, in the order of first appearance.
func each[T any](items []T, value func(T) string) (values []string) {
	for _, item := range items {
		if v := value(item); !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// playsOf returns a cell's conversations on one instruction. Imported logs may
// word an instruction anew for each setting, and are matched by its id.
func (s *study) playsOf(c *report.Cell, in store.Instruction) []play {
	plays := s.plays[c]
	first, found := slices.BinarySearchFunc(plays, in.ID, func(p play, id int64) int { return cmp.Compare(p.instruction, id) })
	if !found && c.Stored.Condition.Imported {
		first = slices.IndexFunc(plays, func(p play) bool { return s.instructions[p.instruction].TaskID == in.TaskID })
		found = first >= 0
	}
	if !found {
		return nil
	}
	end := first
	for end < len(plays) && plays[end].instruction == plays[first].instruction {
		end++
	}
	return plays[first:end]
}

// example returns a failed conversation, with a sure verdict if possible, of the
// instruction that loses most in the cells; or nil.
func (s *study) example(cells []*report.Cell) (best *play) {
	var bestRank []float64
	for _, c := range cells {
		for in, loss := range lossesOf(c) {
			plays := s.playsOf(c, *in)
			for i := range plays {
				p := &plays[i]
				rank := []float64{loss, 1, -p.score}
				if p.Unsure {
					rank[1] = 0
				}
				if p.fellShort() && slices.Compare(rank, bestRank) > 0 {
					best, bestRank = p, rank
				}
			}
		}
	}
	return best
}

// lossesOf yields the points that each instruction of a cell loses against its baseline.
// A script or a benchmark has none, and loses what it lacks of 100.
func lossesOf(c *report.Cell) iter.Seq2[*store.Instruction, float64] {
	return func(yield func(*store.Instruction, float64) bool) {
		if c.Baseline != nil {
			for _, row := range report.Common(c.Baseline, c) {
				if !yield(row[1].Instruction, row[0].Performance()-row[1].Performance()) {
					return
				}
			}
		} else if sim.SettingOf(c.Setting).Scripts {
			for _, own := range c.Scores {
				if !yield(own.Instruction, 100-own.Performance()) {
					return
				}
			}
		}
	}
}

// url returns the address of a page of this run, or "" in a file.
func (s *study) url(path string, f filter) string {
	if s.static {
		return ""
	}
	f.Run = s.Name
	return f.url(path)
}

// listURL leads to the conversations behind a row of figures.
func (s *study) listURL(id report.Identity) string { return s.url("/conversations", filterOf(id)) }

// exampleURL leads to a conversation that shows what a row of figures lost,
// among the row's other failures.
func (s *study) exampleURL(id report.Identity, cells []*report.Cell) string {
	p, f := s.example(cells), filterOf(id)
	if p == nil {
		return s.listURL(id)
	}
	f.Outcome = failed
	return s.url(conversationPath(p.ID), f)
}

func conversationPath(id int64) string { return "/conversations/" + strconv.FormatInt(id, 10) }
