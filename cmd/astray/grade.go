package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newGradeCommand) }

func newGradeCommand(g *globals) *cobra.Command {
	var flags engineFlags
	var data source.Options
	var judges []string
	var when string
	cmd := &cobra.Command{
		Use:   "grade --data FILE REPLIES.jsonl",
		Short: "Grade replies that you already have",
		Long: `Grade reads lines with task_id and reply, from a file or from standard input if
it is "-", and prints a JSON line for each, in order. For a script, the reply is
that to its last turn. In place of reply, messages holds a whole conversation in
OpenAI's form, with any tool calls.

What a judge says is kept in the store, so the same command resumes, and pays for
no verdict twice.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return misuse(cmd, errors.New(`name the file of replies, or "-" for standard input`))
			}
			if len(data.Data) == 0 {
				return misuse(cmd, errors.New("name the records with --data"))
			}
			if args[0] == "-" && slices.Contains(data.Data, "-") {
				return misuse(cmd, errors.New("standard input can hold the records or the replies, but not both"))
			}
			always, err := judgeAlways(when, judges)
			if err != nil {
				return err
			}
			set, err := source.Load(data)
			if err != nil {
				return badInput(err)
			}
			submissions, err := run.ReadSubmissions(args[0])
			if err != nil {
				return badInput(err)
			}
			if len(set.Problems) == 0 {
				return badInput(set.Err(20))
			}
			return interrupted(cmd, flags.with(cmd, g, "replies", func(engine *run.Local, _ *progress.Meter) error {
				return g.keepingVerdicts(cmd, judges, func(w *store.Writer) error {
					grader, err := engine.Grader(cmd.Context(), set, submissions, run.GradeOptions{Judges: judges, JudgeAlways: always, Store: w})
					if err != nil {
						return err
					}
					return printGrades(cmd, grader, submissions, flags.concurrency)
				})
			}))
		},
	}
	sourceFlags(cmd, &data)
	judgeFlags(cmd, &judges, &when)
	flags.add(cmd)
	return cmd
}

// keepingVerdicts calls use with the store in which the judge's replies are kept.
// That is nil if there is no judge, or if the store cannot be written, as while
// another command has it, and no budget depends on it.
func (g *globals) keepingVerdicts(cmd *cobra.Command, judges []string, use func(*store.Writer) error) error {
	if len(judges) == 0 {
		return use(nil)
	}
	opened := false
	err := g.write(cmd, func(w *store.Writer) error {
		opened = true
		return use(w)
	})
	if opened || cmd.Flags().Changed("budget") {
		return err
	}
	notef(cmd, "warning: the judge's replies will not be kept: %v", err)
	return use(nil)
}

// printGrades grades several submissions at once, and prints each in its turn.
func printGrades(cmd *cobra.Command, grader *run.Grader, submissions []run.Submission, concurrency int) error {
	calls, done := interrupt.Calls(cmd.Context())
	defer done()
	var grading sync.WaitGroup
	defer grading.Wait() // for the calls in flight, whose replies are kept
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	pending := make(chan chan run.Graded, concurrency-1)
	grading.Go(func() {
		defer close(pending)
		for _, sub := range submissions {
			result := make(chan run.Graded, 1)
			select {
			case pending <- result:
				grading.Go(func() { result <- grader.Grade(calls, sub) })
			case <-ctx.Done():
				return
			}
		}
	})
	out := json.NewEncoder(cmd.OutOrStdout())
	out.SetEscapeHTML(false)
	failed, first := 0, ""
	for result := range pending {
		graded := <-result
		if err := cmp.Or(ctx.Err(), out.Encode(graded)); err != nil {
			return err
		}
		if graded.Error != "" {
			failed, first = failed+1, cmp.Or(first, graded.Error)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d replies could not be graded. The first error: %s", failed, len(submissions), first)
	}
	return ctx.Err()
}
