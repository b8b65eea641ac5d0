package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/store"
)

func init() { commands = append(commands, newCompareCommand) }

func newCompareCommand(g *globals) *cobra.Command {
	var format, junit string
	var maxRegression float64
	var strict bool
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Tell whether a change helped, and fail CI if it did harm",
		Long: `Compare pairs the instructions of two runs or two models, and shows the change
in performance with its 95% interval. Each side is a run, a model, or RUN:MODEL.

With --max-regression it is a gate on every setting that both sides have. It
exits 3 if performance fell by more than that and beyond chance, over all
instructions or in any one; if a must_pass record failed in NEW; or if over 5%
of either side's conversations are errors or unfinished.`,
		Example: `  astray compare before after
  astray compare openai/gpt-6-sol openai/gpt-6-luna
  astray compare main candidate --max-regression 5 --junit astray.xml`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkFormat(format, compare.Formats); err != nil {
				return err
			}
			o := compare.Options{Base: args[0], New: args[1], Strict: strict}
			if strict || cmd.Flags().Changed("max-regression") {
				if valid := 0 <= maxRegression && maxRegression <= 100; !valid {
					return badInputf("--max-regression is %v; give a number of points from 0 to 100", maxRegression)
				}
				o.MaxRegression = &maxRegression
			}
			return g.read(cmd, func(st *store.Store) error {
				const advice = `make tests of it with "astray export --format script", and compare two runs of those`
				if err := refuseAudits(cmd.Context(), st, advice, args...); err != nil {
					return err
				}
				result, err := compare.Run(cmd.Context(), st, o)
				if errors.Is(err, compare.ErrRefused) {
					return badInput(err)
				}
				if err != nil {
					return err
				}
				if err := compare.Write(cmd.OutOrStdout(), result, format); err != nil {
					return err
				}
				return errors.Join(gateOutcome(cmd, result.Gate), saveJUnit(junit, result))
			})
		},
	}
	cmd.Flags().Float64Var(&maxRegression, "max-regression", 0, "fail if performance fell by more than this many `points`")
	cmd.Flags().BoolVar(&strict, "strict", false, "also fail if the gate could not tell; alone, it means --max-regression 0")
	cmd.Flags().StringVar(&junit, "junit", "", "also write JUnit XML to this `file`")
	cmd.Flags().StringVar(&format, "format", "table", "one of "+strings.Join(compare.Formats, ", "))
	return cmd
}

func gateOutcome(cmd *cobra.Command, gate *compare.Gate) error {
	switch {
	case gate == nil:
	case gate.Stops(gate.Outcome):
		return gateFailed(errors.New(gate.Summary()))
	case gate.Outcome == compare.Undecided:
		notef(cmd, "warning: %s", gate.Summary())
	}
	return nil
}

func saveJUnit(path string, result *compare.Result) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := compare.WriteJUnit(&text, result); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return badInput(err)
	}
	return badInput(os.WriteFile(path, text.Bytes(), 0o644))
}
