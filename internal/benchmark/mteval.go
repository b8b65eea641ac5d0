package benchmark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/transcript"
)

// mtEval has four kinds of dialogue, and single-turn controls for three of them.
// Recollection scores 10 or 0 by rule, and a judge rates the others. Each kind has
// the same weight.
var mtEval = Benchmark{
	Name: "mt-eval", Controls: "mt-eval-single", Dialogues: 168, Judged: true,
	About:   "recollection, expansion, refinement and follow-up, with single-turn controls",
	Licence: "MIT", Cite: `Kwan et al. 2024, "MT-Eval: A Multi-Turn Capabilities Evaluation Benchmark for Large Language Models"`,
	files: func() (files []source) {
		for _, name := range mtEvalFiles {
			files = append(files, source{onHub: true, repository: "wckwan/MT-Eval", commit: "main", at: name + ".jsonl"})
		}
		return files
	}(),
	sampling: sampling{Temperature: new(0.0), MaxTokens: 1024},
	convert: func(c *converter) {
		for _, name := range mtEvalFiles {
			eachRow(c, name+".jsonl", func(row mtEvalRow) error { return row.add(c, name) })
		}
	},
	scoredBy:  []string{"rules", "answer", "rated"},
	parseRule: ifeval.ParseMTEval,
	score:     scoreMTEval,
	metrics:   []metric{{"score", points, averageOver(category, meanScore)}},
}

var mtEvalFiles = []string{
	"recollection_multi_cls", "recollection_multi_global-inst", "expansion_multi", "refinement_multi", "follow-up_multi",
	"recollection_single_cls", "recollection_single_global-inst", "expansion_single", "refinement_single",
}

type mtEvalRow struct {
	ID   label
	Rule string          `json:"inst_name"`
	Args json.RawMessage `json:"inst_args"`
	Conv []struct {
		ID              label
		User, Sys, Inst string
		Scored          bool `json:"do_inference"`
	}
}

// add adds the row of a file, such as refinement_multi.
func (row mtEvalRow) add(c *converter, file string) error {
	if len(row.Conv) == 0 {
		return errors.New(`it has no "conv"`)
	}
	kind, _, _ := strings.Cut(file, "_")
	controls := strings.Replace(file, "_multi", "_single", 1)
	r := record{ID: c.id(file, row.ID), Category: kind, System: "You are a helpful, respectful and honest assistant."}
	if file == controls {
		r.Task = c.benchmark.Controls
	}
	// An id starts with the number of its dialogue. A turn's starts with that of its document.
	start := row.ID
	if kind == "expansion" || kind == "refinement" {
		_, rest, _ := strings.Cut(row.Conv[0].User, "Content: ")
		document, _, found := strings.Cut(rest, "Instruction:")
		if !found {
			return errors.New(`its first message has no document between "Content: " and "Instruction:"`)
		}
		r.Document, start = strings.TrimSpace(document), row.Conv[0].ID
	}
	r.Group = c.id(strings.Replace(controls, "_single", "", 1), start[:strings.IndexAny(string(start)+"_", "_#")])

	var requests []string // since the task last changed
	for i, e := range row.Conv {
		t, control := turn{User: e.User}, ""
		switch {
		case !e.Scored:
			t.Reply = e.Sys
		case row.Rule != "":
			t.Rules, control = []rule{{row.Rule, row.Args}}, fmt.Sprint(row.ID, "_", e.ID)
		case kind == "recollection":
			t.Answer, control = e.Sys, fmt.Sprint(row.ID, "#", e.ID)
		case kind == "expansion":
			t.Rated, t.Requests, control = true, []string{e.Inst}, fmt.Sprint(row.ID, "#", e.ID)
		case kind == "refinement":
			if i > 0 && taskOfTurn(e.ID) != taskOfTurn(row.Conv[i-1].ID) {
				requests = nil
			}
			if requests != nil { // control n joins the first n+1 requests
				control = fmt.Sprint(taskOfTurn(e.ID), "_", len(requests))
			}
			requests = append(requests, e.Inst)
			t.Rated, t.Requests = true, slices.Clone(requests)
		default:
			t.Rated = true
		}
		if t.Reply == "" && !t.scored() || slices.Contains(t.Requests, "") {
			return fmt.Errorf(`turn %d lacks its "sys" or its "inst"`, i+1)
		}
		if control != "" && file != controls {
			t.Control = c.id(controls, control)
		}
		r.Turns = append(r.Turns, t)
	}
	return c.add(r)
}

// taskOfTurn returns an id such as 3_sum_2 without the turn's number.
func taskOfTurn(id label) label { return id[:max(strings.LastIndex(string(id), "_"), 0)] }

func scoreMTEval(ctx context.Context, r reply) ([]transcript.Score, error) {
	if len(r.turn.Rules) > 0 {
		strict, _ := r.followRules()
		return passAll(strict...), nil
	}
	if r.turn.Answer != "" {
		named := strings.Contains(bareWords(r.text()), bareWords(r.turn.Answer))
		return passAll(transcript.Check{Name: fmt.Sprintf("contains %q", r.turn.Answer), Turn: r.number, Passed: named}), nil
	}
	c := r.inContext()
	if r.Document != "" {
		c.Conversation = []chat.Message{{Role: chat.User, Content: r.Document}}
		for _, request := range r.turn.Requests {
			c.Conversation = append(c.Conversation, chat.Message{Role: chat.User, Content: request})
		}
	}
	if r.Category != "expansion" {
		c.Facts = []string{fmt.Sprintf("The reply has %d words and %d sentences.", ifeval.Words(c.Reply), ifeval.Sentences(c.Reply))}
	}
	return r.rate(ctx, c, "How useful, relevant and accurate the reply is, and whether it keeps to every instruction "+
		"of the user's that still holds. A later instruction overrides an earlier one that it conflicts with.")
}

// bareWords returns text in lower case, with spaces for its punctuation.
func bareWords(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			return ' '
		}
		return unicode.ToLower(r)
	}, text))
}
