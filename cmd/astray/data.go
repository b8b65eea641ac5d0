package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
)

func init() { commands = append(commands, newDataCommand) }

func newDataCommand(*globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data",
		Short: "Get, check and generate instructions",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newDataListCommand(), newDataPullCommand(), newDataCheckCommand(), newDataGenerateCommand())
	return cmd
}

// anyJudge stands for the judge that a run may bring. Checks call no model.
var anyJudge = chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
	return chat.Reply{}, errors.New("no judge model was given")
})

func newDataCheckCommand() *cobra.Command {
	var o source.Options
	var env task.Env
	cmd := &cobra.Command{
		Use:   "check FILE|DIR|NAME...",
		Short: "Find the records that could not be played or graded rightly",
		Long: `Check reads every record and runs each gold answer through its grader, as
"astray run" does before its first call. It exits 2 if any record is unusable.`,
		// Arguments count as --data, and so win over astray.yaml.
		Args: func(cmd *cobra.Command, args []string) (err error) {
			for _, name := range args {
				err = errors.Join(err, cmd.Flags().Set("data", name))
			}
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(o.Data) == 0 {
				return misuse(cmd, errors.New("name the data to check"))
			}
			set, err := source.Load(o)
			if err != nil {
				return badInput(err)
			}
			env.Judges = []task.Judge{{Model: anyJudge}}
			if err := set.Check(cmd.Context(), env); err != nil {
				return err
			}
			for _, p := range set.Problems {
				if rec := p.Record(); len(rec.Shards) == 0 && rec.Script == nil {
					set.Warnings = append(set.Warnings, rec.Errorf("shards", "missing, so only --setting full can play it").Error())
				}
			}
			for _, w := range set.Warnings {
				notef(cmd, "warning: %s", w)
			}
			fmt.Fprintln(cmd.OutOrStdout(), safetext.Terminal(set.Summary()))
			return badInput(set.Err(len(set.Invalid)))
		},
	}
	sourceFlags(cmd, &o)
	gradingFlags(cmd, &env)
	return cmd
}

func newDataGenerateCommand() *cobra.Command {
	var o suite.Options
	var name string
	cmd := &cobra.Command{
		Use:   "generate [NAME]",
		Short: "Print the records of a built-in suite or a benchmark as JSON Lines",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			each, names := suite.Each, slices.Concat(suite.Names(), benchmark.Names())
			if name = cmp.Or(runArg(args), name); !slices.Contains(names, name) {
				return badInputf("unknown suite %q; use one of %s", name, strings.Join(names, ", "))
			} else if benchmark.Find(name) != nil {
				each = eachOfBenchmark
			}
			if cmd.Flags().Changed("count") && o.Count < 1 {
				return badInputf("--count is %d; want 1 or more", o.Count)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			var failure error
			err := each(name, o, func(rec *data.Record) error {
				_, failure = fmt.Fprintf(out, "%s\n", rec.Raw)
				failure = cmp.Or(failure, cmd.Context().Err())
				return failure
			})
			return cmp.Or(failure, badInput(err), out.Flush())
		},
	}
	f := cmd.Flags()
	f.StringVar(&name, "suite", "standard", "one of "+strings.Join(suite.Names(), ", "))
	f.Int64Var(&o.Seed, "data-seed", 0, "another seed gives other records")
	f.IntVar(&o.Count, "count", 0, "records of each task (default: the suite's own number)")
	f.StringSliceVar(&o.Tasks, "task", nil, "only these tasks")
	splitFlag(cmd, &o.Split)
	difficultyFlag(cmd, &o.Difficulty)
	return cmd
}

// eachOfBenchmark is [suite.Each] for a benchmark, whose count is of dialogues.
func eachOfBenchmark(name string, o suite.Options, use func(*data.Record) error) error {
	set, err := source.Load(source.Options{
		Data: []string{name}, Tasks: o.Tasks, Limit: o.Count, Split: o.Split, Difficulty: o.Difficulty,
	})
	for i := 0; err == nil && i < len(set.Problems); i++ {
		err = use(set.Problems[i].Record())
	}
	return err
}
