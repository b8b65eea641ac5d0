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
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/sys/cachedir"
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
	cmd.AddCommand(newDataPullCommand(), newDataCheckCommand(), newDataGenerateCommand())
	return cmd
}

func newDataPullCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pull",
		Short: "Download the paper's data set, for --data " + source.Paper,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := source.Pull(cmd.Context(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			spider, err := cachedir.Path("spider")
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), path)
			notef(cmd, `The database task also needs Spider's test-suite databases. Download them from the link at
https://github.com/taoyds/test-suite-sql-eval and put each database's folder in
%s, or name their folder with --databases.`, spider)
			return nil
		},
	}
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
		Use:   "generate [SUITE]",
		Short: "Print a built-in suite's records as JSON Lines",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if name = cmp.Or(runArg(args), name); !slices.Contains(suite.Names(), name) {
				return badInputf("unknown suite %q; use one of %s", name, strings.Join(suite.Names(), ", "))
			}
			if cmd.Flags().Changed("count") && o.Count < 1 {
				return badInputf("--count is %d; want 1 or more", o.Count)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			var failure error
			err := suite.Each(name, o, func(rec *data.Record) error {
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
