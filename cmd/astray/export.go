package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/logs/audited"
	"github.com/astray-eval/astray/internal/logs/flat"
	"github.com/astray-eval/astray/internal/logs/lic"
	"github.com/astray-eval/astray/internal/logs/training"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
)

func init() { commands = append(commands, newExportCommand) }

var trainingFormats = map[string]training.Format{"sft": training.SFT, "dpo": training.DPO}

var flatFormats = map[string]flat.Format{"turns": flat.Turns, "scores": flat.Scores}

const exportFormats = "turns, scores, lic, sft, dpo or script"

func newExportCommand(g *globals) *cobra.Command {
	var format string
	var split data.Split
	var env task.Env
	var noMask bool
	cmd := &cobra.Command{
		Use:   "export [RUN] --format turns|scores|lic|sft|dpo|script",
		Short: "Print a run's conversations as training data, tables, logs or tests",
		Long: `Export prints JSON Lines, in one of these formats:

  turns   a flat line for each turn, for a data frame
  scores  a flat line for each conversation
  lic     every conversation, in the paper's log format
  sft     prompts, each with a reply to learn, for TRL's SFTTrainer
  dpo     pairs of a right and a wrong reply, for its DPOTrainer
  script  a test for each turn at which "astray audit" found something

An audit has the formats script, turns and scores. They mask e-mail addresses,
phone and card numbers, which is not all that may be private.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "lic" && format != "script" && trainingFormats[format] == nil && flatFormats[format] == nil {
				return misuse(cmd, fmt.Errorf("--format is %q; want %s", format, exportFormats))
			}
			return g.read(cmd, func(st *store.Store) error {
				run, err := st.Run(cmd.Context(), runArg(args))
				if err != nil {
					return err
				}
				out := bufio.NewWriter(cmd.OutOrStdout())
				switch {
				case isAudit(run) || format == "script":
					err = exportAudit(cmd, out, st, run, format, audited.Options{Split: split, Unmasked: noMask})
				case format == "lic":
					err = exportLogs(cmd, out, st, run, split)
				case flatFormats[format] != nil:
					err = exportFlat(cmd, out, st, run, flatFormats[format], split)
				default:
					err = exportExamples(cmd, out, st, run, env, trainingFormats[format], split)
				}
				return errors.Join(err, out.Flush())
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "", exportFormats)
	splitFlag(cmd, &split)
	graderFlags(cmd, &env)
	cmd.Flags().BoolVar(&noMask, "no-mask", false, "leave addresses and numbers in an audit's export as they are")
	return cmd
}

func within(split data.Split) func(store.Instruction) bool {
	return func(in store.Instruction) bool { return split.Holds(in.Group, in.TaskID) }
}

func exportFlat(cmd *cobra.Command, out io.Writer, st *store.Store, run store.Run, format flat.Format, split data.Split) error {
	n, err := flat.Export(cmd.Context(), out, st, run, format, within(split))
	if err == nil {
		notef(cmd, "Exported %s.", number.Plural(n, "line"))
	}
	return err
}

func exportLogs(cmd *cobra.Command, out io.Writer, st *store.Store, run store.Run, split data.Split) error {
	n, err := lic.Export(cmd.Context(), out, st, run, within(split))
	if err != nil {
		return err
	}
	notef(cmd, "Exported %d conversations.", n.Total)
	if n.LeftOut > 0 {
		notef(cmd, "warning: left out %s of scripts and of records with checks on turns or calls, "+
			"which this format cannot hold; --format turns has them", number.Plural(n.LeftOut, "conversation"))
	}
	notePushback(cmd, n.Pushback)
	if n.Unscored > 0 {
		notef(cmd, `warning: %d have no score; their conv_type ends in "-error" or "-unfinished"`, n.Unscored)
	}
	return nil
}

func notePushback(cmd *cobra.Command, leftOut int) {
	if leftOut > 0 {
		notef(cmd, "warning: left out %s of the setting pushback; --format turns has them", number.Plural(leftOut, "conversation"))
	}
}

func exportExamples(
	cmd *cobra.Command, out io.Writer, st *store.Store, run store.Run,
	env task.Env, format training.Format, split data.Split,
) error {
	n, err := training.Export(cmd.Context(), out, st, run, env, format, within(split))
	if err == nil && n.LeftOut > 0 {
		notef(cmd, "warning: left out %s of scripts and of records with tool calls or checks on turns, "+
			"which this format cannot hold", number.Plural(n.LeftOut, "conversation"))
	}
	notePushback(cmd, n.Pushback)
	switch {
	case err != nil:
		return err
	case n.Total == 0:
		notef(cmd, "warning: no examples; they need multi-turn conversations, and right answers there or in full")
		if split != data.All {
			notef(cmd, "With few groups of instructions, all may fall on the other side of --split.")
		}
		return nil
	}
	notef(cmd, "Exported %d examples (%s).", n.Total, listCounts(n.Kinds))
	if n.Kinds["full"] == n.Total {
		notef(cmd, "warning: every example is a single turn; the others need a multi-turn setting, such as sharded, "+
			"and a log that was imported with --data")
	}
	if len(n.Benchmarks) > 0 {
		notef(cmd, "warning: the export holds benchmark items (%s); a model trained on them can no longer be measured on them", listCounts(n.Benchmarks))
	}
	return nil
}

func listCounts(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}
