package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// A namedData is a data set that --data takes by name.
type namedData struct {
	Name    string `json:"name"`
	About   string `json:"about"`
	BuiltIn bool   `json:"built_in"`
	Ready   bool   `json:"ready"` // built in, or pulled
	Judged  bool   `json:"needs_judge"`
	Licence string `json:"licence,omitempty"`
	Cite    string `json:"cite,omitempty"`
}

func newDataListCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the data sets that --data takes by name",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkFormat(format, pageFormats); err != nil {
				return err
			}
			all := listData()
			t := layout.Table{Keys: 4, Head: []string{"name", "state", "judge", "what it is"}}
			for _, d := range all {
				state, judge := "not pulled", ""
				if d.BuiltIn {
					state = "built in"
				} else if d.Ready {
					state = "pulled"
				}
				if d.Judged {
					judge = "needed"
				}
				t.Add(d.Name, state, judge, d.About)
			}
			var p layout.Page
			p.AddTable("", t)
			p.Add(layout.Note, `"astray data pull NAME" gets one, and shows its licence.`)
			return writePage(cmd.OutOrStdout(), format, p, all)
		},
	}
	cmd.Flags().StringVar(&format, "format", "table", "one of "+strings.Join(pageFormats, ", "))
	return cmd
}

func listData() (all []namedData) {
	for _, name := range suite.Names() {
		all = append(all, namedData{Name: name, About: suite.About(name), BuiltIn: true, Ready: true})
	}
	all = append(all, namedData{
		Name: source.Paper, About: "the paper's sharded instructions; its task summary needs a judge", Ready: source.PaperPulled(),
		Licence: source.PaperLicence, Cite: source.PaperCite,
	})
	for _, b := range benchmark.All {
		all = append(all, namedData{Name: b.Name, About: b.About, Ready: b.Pulled(), Judged: b.Judged, Licence: b.Licence, Cite: b.Cite})
	}
	return all
}
