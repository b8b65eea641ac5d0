package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/report"
	"github.com/astray-eval/astray/internal/store"
)

// A selection is what an argument names: a run, and some of its models.
type selection struct {
	run    store.Run
	models []string
}

// catalogue returns every run with all its models, the latest first.
func catalogue(ctx context.Context, st *store.Store) ([]selection, error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]selection, len(runs))
	for i, run := range runs {
		cells, err := st.Cells(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		all[i].run = run
		for _, c := range cells {
			all[i].models = append(all[i].models, c.Condition.Model)
		}
		slices.Sort(all[i].models)
		all[i].models = slices.Compact(all[i].models)
	}
	return all, nil
}

// resolve finds both sides. Two models are taken from the latest run that has
// both, if there is one.
func resolve(all []selection, baseName, newName string) (base, next selection, err error) {
	bases, nexts := candidates(all, baseName), candidates(all, newName)
	const missing = "the store has no run or model %q; it has %s"
	if len(bases) == 0 {
		return base, next, refusef(missing, baseName, describe(all))
	}
	if len(nexts) == 0 {
		return base, next, refusef(missing, newName, describe(all))
	}
	for _, b := range bases {
		for _, n := range nexts {
			if b.run.ID == n.run.ID && !slices.Equal(b.models, n.models) && len(b.models) == 1 && len(n.models) == 1 {
				return b, n, nil
			}
		}
	}
	return bases[0], nexts[0], nil
}

// candidates returns what name can mean: RUN, RUN:MODEL or MODEL, in that order.
func candidates(all []selection, name string) []selection {
	if i := slices.IndexFunc(all, func(s selection) bool { return s.run.Name == name }); i >= 0 {
		return all[i : i+1]
	}
	var found []selection
	for _, s := range all {
		if model, ok := strings.CutPrefix(name, s.run.Name+":"); ok {
			if models := matching(s.models, model); len(models) > 0 {
				return []selection{{s.run, models}}
			}
		}
		if models := matching(s.models, name); len(models) > 0 {
			found = append(found, selection{s.run, models})
		}
	}
	// A name given in full is not taken for the short form of another.
	inexact := func(s selection) bool { return s.models[0] != name }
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
		withoutAddress,
		func(model string) string { _, rest, _ := strings.Cut(withoutAddress(model), "/"); return rest },
	}
	for _, form := range forms {
		if found := slices.DeleteFunc(slices.Clone(models), func(m string) bool { return name == "" || form(m) != name }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func withoutAddress(model string) string {
	model, _, _ = strings.Cut(model, "@http://")
	model, _, _ = strings.Cut(model, "@https://")
	return model
}

func describe(all []selection) string {
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = fmt.Sprintf("%s (%s)", s.run.Name, strings.Join(s.models, ", "))
	}
	return strings.Join(texts, "; ")
}

func (s selection) read(ctx context.Context, st *store.Store) ([]*report.Model, error) {
	keep := func(c store.Cell) bool { return slices.Contains(s.models, c.Condition.Model) }
	r, err := report.Build(ctx, st, []store.Run{s.run}, report.Options{Keep: keep})
	if err != nil {
		return nil, err
	}
	return r.Runs[0].Models, nil
}

// pairModels pairs a lone model with a lone model, and any others by name.
func pairModels(bases, nexts []*report.Model) (pairs [][2]*report.Model) {
	if len(bases) == 1 && len(nexts) == 1 {
		return [][2]*report.Model{{bases[0], nexts[0]}}
	}
	for _, next := range nexts {
		found := slices.DeleteFunc(slices.Clone(bases), func(b *report.Model) bool {
			return withoutAddress(b.Name) != withoutAddress(next.Name)
		})
		if i := slices.IndexFunc(found, func(b *report.Model) bool { return b.Name == next.Name }); i >= 0 {
			pairs = append(pairs, [2]*report.Model{found[i], next})
		} else if len(found) == 1 {
			pairs = append(pairs, [2]*report.Model{found[0], next})
		}
	}
	return pairs
}
