// Package benchmark holds the published benchmarks that astray plays.
//
// Each is one file: where its data is, how that becomes records, how a reply is
// scored, and the formulas of its figures. The records are scripts, which the
// ordinary episode plays.
package benchmark

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/transcript"
)

// All lists the benchmarks.
var All = []*Benchmark{
	&ifEval, &multiIF, &mtBench, &mtBench101, &mtEval, &multiChallenge, &structFlow, &mtConsistency, &mathChat,
}

// A Benchmark is a data set with its protocol and its metrics.
type Benchmark struct {
	Name     string // of the data, and of its records' task
	Controls string // the task of its single-turn controls, if it has any
	About    string
	Licence  string
	Cite     string

	Dialogues  int  // in the original, without controls
	Judged     bool // a judge scores some or all of its replies
	Challenged bool // the user disputes a right first answer, and the headline is of those dialogues alone

	files    []source
	convert  func(*converter) // turns the files into records
	sampling sampling         // unless a record has its own

	// score scores a reply. The first score is the turn's, and the others are named
	// by [checkName]. A Challenged benchmark has none.
	score    func(context.Context, reply) ([]transcript.Score, error)
	scoredBy []string // the fields of a turn that it scores by

	// parseRule reads one of a turn's rules, if they are among those fields.
	parseRule func(id string, kwargs json.RawMessage) (*ifeval.Instruction, error)
	// answer is as in [task.Traits], if a judge settles what the rules cannot read.
	answer string

	metrics []metric // the first is the headline
	byTurn  formula  // of the headline's scale; nil for the mean of the turn's replies

	turnsByCategory bool // its figures by turn are also given for each category
}

// Find returns the benchmark that has the name as its own or its controls', or nil.
func Find(name string) *Benchmark {
	i := slices.IndexFunc(All, func(b *Benchmark) bool { return name != "" && (b.Name == name || b.Controls == name) })
	if i < 0 {
		return nil
	}
	return All[i]
}

// Names lists the names of [All].
func Names() []string {
	names := make([]string, len(All))
	for i, b := range All {
		names[i] = b.Name
	}
	return names
}
