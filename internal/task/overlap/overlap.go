// Package overlap reads and grades replies for the tasks that are scored by BLEU.
package overlap

import (
	"context"
	"fmt"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/overlap/bleu"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Grader is all of a [task.Problem] but its wording. Problems embed it.
type Grader struct {
	Rec        *data.Record
	Field      string // of the record, that References came from
	References []string
}

// Record returns the problem's record.
func (g Grader) Record() *data.Record { return g.Rec }

// Traits asks for every turn, as it stands.
func (Grader) Traits() task.Traits {
	return task.Traits{Scripted: true, PlayAll: true, EveryReply: true}
}

// Read takes the whole of any reply that is not empty for an attempt.
func (Grader) Read(reply string) task.Reading {
	if reply = bleu.Trim(reply); reply == "" {
		return task.Reading{Kind: transcript.Missing, Sure: true}
	}
	return task.Reading{Kind: transcript.Attempt, Answer: reply, Sure: true}
}

// Grade returns the answer's BLEU against all references.
func (g Grader) Grade(_ context.Context, _ task.Env, answer string) (task.Verdict, error) {
	r := bleu.Compare(bleu.Trim(answer), g.References)
	return task.Verdict{Score: r.Score(), Why: r.String()}, nil
}

// Check grades each reference as a reply. It fails if none scores 1.
func (g Grader) Check(context.Context, task.Env) (warnings []string, err error) {
	for i, ref := range g.References {
		if bleu.Compare(ref, g.References).Score() < 1 {
			warnings = append(warnings, fmt.Sprintf("reference %d has fewer than 4 tokens, so a reply equal to it scores 0", i+1))
		}
	}
	if len(warnings) == len(g.References) {
		return nil, g.Rec.Errorf(g.Field, "fails its own grader: BLEU needs a reference of at least 4 tokens")
	}
	return warnings, nil
}
