// Package agent generates records of the task world: a customer's request, told in
// both ways, with a policy, the state of a small system, and the calls that fulfil it.
package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// Templates returns the templates of the suite.
func Templates() (templates []gen.Template) {
	for _, f := range families() {
		templates = append(templates, gen.Template{Name: f.name, Make: func(r *gen.Random, difficulty int) gen.Object {
			return f.request(r, difficulty).Draw(r, difficulty).Fields
		}})
	}
	return templates
}

// A family gives a request whose answers are the right calls, as JSON.
type family struct {
	name    string
	request func(r *gen.Random, difficulty int) *dialog.Request
}

func families() []family { return slices.Concat(travel(), shop(), calendar(), bank()) }

// A world is what the requests to one system share. S is its state.
type world[S any] struct {
	name    string
	role    string // opens the policy
	remarks []string
	draw    func(r *gen.Random, difficulty int) S
}

// An errand is one kind of request to a world.
type errand[S any] struct {
	name  string
	rules []string // of the policy, which no tool enforces
	tools string   // those that it may need, which alone are offered at difficulty 1
	goal  []string
	facts []dialog.Fact
	full  string
	// calls returns the right calls, or nil if the request is unsound or open to two
	// readings. Two lists that differ must lead to states that differ.
	calls func(S, dialog.Values) []call
}

type call struct {
	Name      string     `json:"name"`
	Arguments gen.Object `json:"arguments"`
}

func (c call) set(name string, value any) call { c.Arguments[name] = value; return c }

// with sets each named argument to the code of the fact of that name, if that holds.
func (c call) with(v dialog.Values, names ...string) call {
	for _, name := range names {
		switch value := v[name]; {
		case !v.Has(name):
		case value.Code == "true":
			c.Arguments[name] = true
		case value.N != 0:
			c.Arguments[name] = value.N
		default:
			c.Arguments[name] = value.Code
		}
	}
	return c
}

// commonRules make it fair to grade the state alone: a careful agent knows when to
// act, and needs no further turn.
const commonRules = `
- Ann may add, change or take back details over several messages. Make no lasting change until she says to go ahead. ` +
	`Once she has, do it all without asking again.
- Look up what you need. Do only what she asks, and leave other options at their defaults.`

// mostCalls keeps a request well within the limit on the calls of one turn.
const mostCalls = 9

// states is how many states one record may try for one in which every fact matters.
const states = 500

func (w world[S]) families(errands ...errand[S]) (all []family) {
	for _, e := range errands {
		all = append(all, family{w.name + "-" + e.name, func(r *gen.Random, difficulty int) *dialog.Request {
			return w.request(e, r.Uint64(), difficulty)
		}})
	}
	return all
}

// request returns an errand whose state is part of the scenery. No text states it,
// since the agent can look it up.
func (w world[S]) request(e errand[S], seed uint64, difficulty int) *dialog.Request {
	drawn := map[int]S{}
	state := func(v dialog.Values) S {
		n := v.N("state")
		if _, ok := drawn[n]; !ok {
			drawn[n] = w.draw(gen.NewRandom(fmt.Sprint(seed, n)), difficulty)
		}
		return drawn[n]
	}
	reference := func(_ *gen.Random, v dialog.Values) gen.Object {
		return gen.Object{"reference_calls": e.calls(state(v), v)}
	}
	q := &dialog.Request{
		Name:    w.name + "-" + e.name,
		Scenery: map[string][]dialog.Value{"state": dialog.Numbers(1, states, 1)},
		Goal:    e.goal, Remarks: w.remarks, SoFar: reference,
		Closing: []string{"That's all, go ahead.", "ok, nothing more from me, go ahead now.",
			"And that's it. Please go ahead."},
		Full: e.full + " That is everything, so please go ahead.",
		Answer: func(v dialog.Values) string {
			calls := e.calls(state(v), v)
			if calls == nil {
				return ""
			}
			text, _ := json.Marshal(calls) // they hold only text, numbers and flags
			return string(text)
		},
		Fields: func(r *gen.Random, full string, v dialog.Values, _ []dialog.Values) gen.Object {
			if n := len(e.calls(state(v), v)); n > mostCalls || n > 1 && difficulty == 1 {
				return nil
			}
			fields := reference(r, v)
			fields["world"], fields["state"], fields["prompt"] = w.name, state(v), full
			fields["system"] = strings.Join(slices.Concat([]string{w.role + commonRules}, e.rules), "\n- ")
			if difficulty == 1 {
				fields["offered_tools"] = strings.Fields(e.tools)
			}
			return fields
		},
	}
	q.Facts = e.facts
	return q
}

// least returns the item with the lowest cost among those that fit. It reports false
// if none fits, or if two tie for that.
func least[T any](items []T, fits func(T) bool, cost func(T) int) (best T, ok bool) {
	found := false
	for _, item := range items {
		switch {
		case !fits(item):
		case !found || cost(item) < cost(best):
			best, found, ok = item, true, true
		case cost(item) == cost(best):
			ok = false
		}
	}
	return best, ok
}

// first returns the first item that fits. There must be one.
func first[T any](items []T, fits func(T) bool) T { return items[slices.IndexFunc(items, fits)] }

// distinct returns the numbers from lo to hi, in steps, in random order.
func distinct(r *gen.Random, lo, hi, step int) (numbers []int) {
	for n := lo; n <= hi; n += step {
		numbers = append(numbers, n)
	}
	return gen.Shuffled(r, numbers)
}

// A clock is a time of day, in minutes.
type clock int

const hour = 60

func (c clock) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%02d:%02d", c/hour, c%hour), nil
}

// A may is a day of May 2031.
type may int

const today = "Today is 2031-05-09."

func (d may) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "2031-05-%02d", d), nil }
