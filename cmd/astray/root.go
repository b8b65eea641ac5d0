package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/cmd/astray/internal/config"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// commands holds a constructor for each subcommand; each file adds its own.
var commands []func(*globals) *cobra.Command

// A group is the commands that serve one purpose, as --help lists them.
type group struct {
	title string
	names []string
}

// groups are in the order of --help. Any other command comes after them.
var groups = []group{
	{"Measure what a model loses:", []string{"run", "report", "view", "data"}},
	{"Test your own cases:", []string{"shard", "compare", "grade", "judge"}},
	{"Explain a loss:", []string{"diagnose", "blame", "audit"}},
	{"Fix it:", []string{"proxy"}},
	{"Train it out:", []string{"export", "env"}},
}

func init() { cobra.EnableCommandSorting = false }

// globals are the flags that every command takes.
type globals struct {
	store      string
	configPath string
	sendKey    bool

	config config.File // read before any command runs
}

func newRootCommand() *cobra.Command {
	g := new(globals)
	root := &cobra.Command{
		Use:   "astray",
		Short: "Measure, explain and fix what a model loses in multi-turn conversation",
		Long: `Astray gives a model the same tasks in one message and bit by bit, and reports
how much it loses. Start with "astray run".`,
		Args:              cobra.NoArgs,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRunE: g.loadConfig,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.PersistentFlags().StringVar(&g.store, "store", "astray.db", "the SQLite `file` that holds the runs")
	root.PersistentFlags().StringVar(&g.configPath, "config", "", "the `file` of settings (default astray.yaml, if there is one)")
	root.PersistentFlags().BoolVar(&g.sendKey, "send-key", false, "send a provider's API key to an @BASE_URL too")
	root.SetFlagErrorFunc(misuse)
	addCommands(root, g)
	markMisuse(root)
	return root
}

// addCommands adds every command to root, group by group.
func addCommands(root *cobra.Command, g *globals) {
	byName := make(map[string]*cobra.Command)
	for _, newCommand := range commands {
		cmd := newCommand(g)
		byName[cmd.Name()] = cmd
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, name := range group.names {
			byName[name].GroupID = group.title
			root.AddCommand(byName[name])
			delete(byName, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		root.AddCommand(byName[name])
	}
}

func misuse(cmd *cobra.Command, err error) error {
	return badInputf("%w (see %s --help)", err, cmd.CommandPath())
}

// markMisuse makes wrong arguments to any command exit as bad input.
func markMisuse(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return misuse(cmd, err)
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		markMisuse(sub)
	}
}

// notef writes a line of progress or a warning to standard error.
func notef(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(safetext.Terminal(fmt.Sprintf(format, args...)))
}
