package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/logs/lic"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
)

func init() { commands = append(commands, newImportCommand) }

func newImportCommand(g *globals) *cobra.Command {
	var data source.Options
	var env task.Env
	var name string
	var regrade bool
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Add conversations from logs in the paper's format",
		Long: `Import reads log files, the .jsonl files under folders, or standard input if PATH
is "-". It keeps the logged verdicts, calls no model, and adds nothing twice.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.TrimSpace(name) == "" {
				return misuse(cmd, errors.New("--name is empty"))
			}
			if regrade && len(data.Data) == 0 {
				return misuse(cmd, errors.New("--regrade needs the instructions; name them with --data"))
			}
			files, err := lic.Files(args)
			if err != nil {
				return badInput(err)
			}
			files = slices.DeleteFunc(files, func(file string) bool {
				return slices.ContainsFunc(data.Data, func(data string) bool { return sameFile(file, data) })
			})
			problems, err := importData(cmd, data)
			if err != nil {
				return badInput(err)
			}
			return interrupted(cmd, g.write(cmd, func(w *store.Writer) error {
				n, err := lic.Import(cmd.Context(), w, name, files, problems)
				if errors.Is(err, lic.ErrPlayed) {
					return badInput(err)
				} else if err != nil {
					return err
				}
				if n.Added > 0 && n.Run.Notes.Regraded && !regrade {
					notef(cmd, "warning: the run's other conversations were regraded; add --regrade to treat these alike")
				}
				if err := printImported(cmd, n, len(data.Data) > 0); err != nil || !regrade {
					return err
				}
				engine := &run.Local{Models: new(run.Models), Env: env}
				regraded, err := engine.Regrade(cmd.Context(), w, n.Run, run.DefaultConcurrency)
				if err := errors.Join(err, engine.Models.Close()); err != nil {
					return err
				}
				return printRegraded(cmd, regraded)
			}))
		},
	}
	f := cmd.Flags()
	f.StringVar(&name, "name", "imported", "the `run` to add them to")
	f.StringArrayVar(&data.Data, "data", nil, "the logs' instructions: a `file`, a folder or a named data set; may be repeated")
	f.Int64Var(&data.Seed, "data-seed", 0, "of the built-in suites")
	f.BoolVar(&regrade, "regrade", false, "grade every reply by astray's rules, and end a conversation at its first right one")
	gradingFlags(cmd, &env)
	return cmd
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// importData loads the instructions. A bad one stops nothing, as the logs may
// not need it.
func importData(cmd *cobra.Command, o source.Options) ([]task.Problem, error) {
	if len(o.Data) == 0 {
		return nil, nil
	}
	set, err := source.Load(o)
	if err != nil {
		return nil, err
	}
	if len(set.Problems) == 0 {
		return nil, set.Err(5)
	}
	if err := set.Err(5); err != nil {
		notef(cmd, "warning: %v", err)
	}
	return set.Problems, nil
}

func printImported(cmd *cobra.Command, n lic.Imported, withData bool) error {
	for _, warning := range n.Warnings {
		notef(cmd, "warning: %s", warning)
	}
	if withData && len(n.Unmatched) > 0 {
		notef(cmd, "warning: the data lacks %d of the logs' instructions, such as %q", len(n.Unmatched), n.Unmatched[0])
	}
	if n.Added+n.Known > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Imported %d conversations into the run %q; %d were there already.\n", n.Added, n.Run.Name, n.Known)
	}
	const most = 20
	switch {
	case len(n.Bad) > most:
		n.Bad = append(n.Bad[:most], fmt.Errorf("and %d more", len(n.Bad)-most))
		fallthrough
	case len(n.Bad) > 0:
		return badInputf("some of the logs could not be read; mend them and import again:\n%w", errors.Join(n.Bad...))
	case n.Added+n.Known == 0:
		return badInputf("the logs hold no conversation")
	}
	return nil
}
