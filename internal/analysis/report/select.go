package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/store"
)

// A Selection is what an argument names: a run, and some of its models.
type Selection struct {
	Run    store.Run
	Models []string
}

// A Catalogue is runs with their models.
type Catalogue []Selection

// ReadCatalogue returns every run with all its models, the latest first.
func ReadCatalogue(ctx context.Context, st *store.Store) (Catalogue, error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Notes.Audit != nil }) // they have no cells
	all := make([]Selection, len(runs))
	for i, run := range runs {
		cells, err := st.Cells(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		all[i].Run = run
		for _, c := range cells {
			all[i].Models = append(all[i].Models, c.Condition.Model)
		}
		slices.Sort(all[i].Models)
		all[i].Models = slices.Compact(all[i].Models)
	}
	return all, nil
}

// Find returns what name can mean: RUN, RUN:MODEL or MODEL, in that order.
func (all Catalogue) Find(name string) []Selection {
	if i := slices.IndexFunc(all, func(s Selection) bool { return s.Run.Name == name }); i >= 0 {
		return all[i : i+1]
	}
	var found []Selection
	for _, s := range all {
		if model, ok := strings.CutPrefix(name, s.Run.Name+":"); ok {
			if models := matching(s.Models, model); len(models) > 0 {
				return []Selection{{s.Run, models}}
			}
		}
		if models := matching(s.Models, name); len(models) > 0 {
			found = append(found, Selection{s.Run, models})
		}
	}
	// A name given in full is not taken for the short form of another.
	inexact := func(s Selection) bool { return s.Models[0] != name }
	if exact := slices.DeleteFunc(slices.Clone(found), inexact); len(exact) > 0 {
		return exact
	}
	return found
}

// matching returns the models that have the name, or failing that, have it
// without their address, or without their provider too.
func matching(models []string, name string) []string {
	forms := []func(string) string{
		func(model string) string { return model },
		WithoutAddress,
		func(model string) string { _, rest, _ := strings.Cut(WithoutAddress(model), "/"); return rest },
	}
	for _, form := range forms {
		differs := func(m string) bool { return name == "" || form(m) != name }
		if found := slices.DeleteFunc(slices.Clone(models), differs); len(found) > 0 {
			return found
		}
	}
	return nil
}

// WithoutAddress returns a model's name without its @BASE_URL.
func WithoutAddress(model string) string {
	model, _, _ = strings.Cut(model, "@http://")
	model, _, _ = strings.Cut(model, "@https://")
	return model
}

func (all Catalogue) String() string {
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = fmt.Sprintf("%s (%s)", s.Run.Name, strings.Join(s.Models, ", "))
	}
	return strings.Join(texts, "; ")
}

// Read reports on the selected models: on all their tasks, or on those named.
func (s Selection) Read(ctx context.Context, st *store.Store, tasks ...string) (*Run, error) {
	r, err := Build(ctx, st, []store.Run{s.Run}, Options{Keep: func(c store.Cell) bool {
		return slices.Contains(s.Models, c.Condition.Model) && (len(tasks) == 0 || slices.Contains(tasks, c.Task))
	}})
	if err != nil {
		return nil, err
	}
	return r.Runs[0], nil
}
