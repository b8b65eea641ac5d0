package compare

import (
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
)

// resolve finds both sides. Two models are taken from the latest run that has
// both, if there is one.
func resolve(all report.Catalogue, baseName, newName string) (base, next report.Selection, err error) {
	bases, nexts := all.Find(baseName), all.Find(newName)
	const missing = "the store has no run or model %q; it has %s"
	if len(bases) == 0 {
		return base, next, refusef(missing, baseName, all)
	}
	if len(nexts) == 0 {
		return base, next, refusef(missing, newName, all)
	}
	for _, b := range bases {
		for _, n := range nexts {
			if b.Run.ID == n.Run.ID && !slices.Equal(b.Models, n.Models) && len(b.Models) == 1 && len(n.Models) == 1 {
				return b, n, nil
			}
		}
	}
	return bases[0], nexts[0], nil
}

// pairModels pairs a lone model with a lone model, and any others by name.
func pairModels(bases, nexts []*report.Model) (pairs [][2]*report.Model) {
	if len(bases) == 1 && len(nexts) == 1 {
		return [][2]*report.Model{{bases[0], nexts[0]}}
	}
	for _, next := range nexts {
		found := slices.DeleteFunc(slices.Clone(bases), func(b *report.Model) bool {
			return report.WithoutAddress(b.Name) != report.WithoutAddress(next.Name)
		})
		if i := slices.IndexFunc(found, func(b *report.Model) bool { return b.Name == next.Name }); i >= 0 {
			pairs = append(pairs, [2]*report.Model{found[i], next})
		} else if len(found) == 1 {
			pairs = append(pairs, [2]*report.Model{found[0], next})
		}
	}
	return pairs
}
