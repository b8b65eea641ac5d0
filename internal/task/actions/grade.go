package actions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// Grade gives 1 if the answer's calls match the reference's one to one.
func (p *problem) Grade(_ context.Context, _ task.Env, answer string) (task.Verdict, error) {
	calls := unite(p.scan(answer))
	why := p.mismatch(calls, alike)
	switch {
	case why == "":
		return task.Verdict{Score: 1, Why: fmt.Sprintf("the calls match the reference's, %d of %[1]d", len(calls))}, nil
	case p.mismatch(calls, perhaps) == "":
		return task.Verdict{Score: 1, Why: "the calls match the reference's but for punctuation: " + why, Unsure: true}, nil
	}
	return task.Verdict{Why: why}, nil
}

// mismatch says why the calls are wrong, or is empty if they are right.
func (p *problem) mismatch(calls []call, least likeness) string {
	if len(calls) == 0 {
		return "the answer holds no function call"
	}
	count := fmt.Sprintf("calls made: %d, wanted: %d", len(calls), len(p.reference))
	if len(calls) > maxCalls {
		return count
	}
	for _, c := range calls {
		if c.err != nil {
			return fmt.Sprintf("cannot read %s: %v", brief(c.text), c.err)
		}
	}
	spare, unmet := p.pair(calls, least)
	switch {
	case len(spare) == 0 && len(unmet) == 0:
		return ""
	case len(spare) == 0:
		return count + "; missing " + brief(unmet[0].example().String())
	case len(unmet) == 0:
		return count + "; not wanted: " + brief(spare[0].text)
	case len(spare) == len(unmet):
		return nearestMiss(spare[0], unmet)
	}
	return count + "; " + nearestMiss(spare[0], unmet)
}

// pair matches as many calls to the reference as can be, by augmenting paths,
// and returns what is left of each.
func (p *problem) pair(calls []call, least likeness) (spare []call, unmet []expectation) {
	fits := make([][]int, len(calls))
	for i, c := range calls {
		for j, e := range p.reference {
			if c.Name == e.name && len(e.faults(c.Call, least)) == 0 {
				fits[i] = append(fits[i], j)
			}
		}
	}
	holder := map[int]int{} // the call that meets each expectation
	var place func(i int, tried map[int]bool) bool
	place = func(i int, tried map[int]bool) bool {
		for _, j := range fits[i] {
			if tried[j] {
				continue
			}
			tried[j] = true
			if other, held := holder[j]; !held || place(other, tried) {
				holder[j] = i
				return true
			}
		}
		return false
	}
	for i, c := range calls {
		if !place(i, map[int]bool{}) {
			spare = append(spare, c)
		}
	}
	for j, e := range p.reference {
		if _, held := holder[j]; !held {
			unmet = append(unmet, e)
		}
	}
	return spare, unmet
}

// nearestMiss says how c differs from the expectation that it comes closest to.
func nearestMiss(c call, unmet []expectation) string {
	var fewest []string
	for _, e := range unmet {
		if e.name != c.Name {
			continue
		}
		if faults := e.faults(c.Call, alike); fewest == nil || len(faults) < len(fewest) {
			fewest = faults
		}
	}
	if fewest == nil {
		return fmt.Sprintf("calls %s, want %s", brief(c.Name), brief(unmet[0].example().String()))
	}
	const maxShown = 4
	return c.Name + ": " + strings.Join(fewest[:min(len(fewest), maxShown)], "; ")
}

// faults lists what is wrong with the arguments of a call to e's function.
func (e expectation) faults(c pycall.Call, least likeness) []string {
	var faults []string
	given := map[string]bool{}
	for _, arg := range c.Args {
		accepted, known := e.params[arg.Name]
		switch {
		case arg.Name == "":
			faults = append(faults, fmt.Sprintf("the argument %s has no name", brief(arg.Value.String())))
		case given[arg.Name]:
			faults = append(faults, brief(arg.Name)+" is given twice")
		case !known:
			faults = append(faults, "unexpected parameter "+brief(arg.Name))
		case !accepted.accept(arg.Value, e.schema.property(arg.Name), least):
			faults = append(faults, fmt.Sprintf("%s is %s, want %s", arg.Name, brief(arg.Value.String()), brief(accepted.String())))
		}
		given[arg.Name] = true
	}
	for _, name := range slices.Concat(e.schema.Required, slices.Sorted(maps.Keys(e.params))) {
		if !given[name] && e.needs(name) {
			faults = append(faults, name+" is missing")
			given[name] = true
		}
	}
	return faults
}

func brief(s string) string { return safetext.Line(s, 160) }
