package dialog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// maxDraws is how often a request may be unsound before it counts as malformed.
const maxDraws = 20_000

// otherValues is how many other values of each fact count as mistakes, at most.
const otherValues = 3

// An Instance is one request, told in both ways.
type Instance struct {
	Values Values // that hold at the end
	// Mistakes are those values with one thing amiss: a fact is missed or misread,
	// or its revision or withdrawal is. Each has another answer.
	Mistakes []Values
	Fields   gen.Object // of its record
}

// Templates returns each request as a template of a suite.
func Templates(requests []*Request) []gen.Template {
	templates := make([]gen.Template, len(requests))
	for i, q := range requests {
		templates[i] = gen.Template{Name: q.Name, Make: func(r *gen.Random, difficulty int) gen.Object {
			return q.Draw(r, difficulty).Fields
		}}
	}
	return templates
}

// Draw returns an instance in which every fact, revision and withdrawal changes the answer.
func (q *Request) Draw(r *gen.Random, difficulty int) Instance {
	for range maxDraws {
		scenery := Values{}
		for _, name := range slices.Sorted(maps.Keys(q.Scenery)) {
			scenery[name] = gen.OneOf(r, q.Scenery[name])
		}
		moves := q.plan(r, difficulty)
		in := Instance{Values: after(scenery, moves)}
		if in.Mistakes = q.mistakes(r, in.Values, moves); in.Mistakes == nil {
			continue
		}
		if in.Fields = q.Fields(r, in.Values.Fill(q.Full), in.Values, in.Mistakes); in.Fields == nil {
			continue
		}
		in.Fields["shards"] = q.shards(r, scenery, moves)
		in.Fields["play_all"], in.Fields["keep_order"] = true, true
		return in
	}
	panic(fmt.Sprintf("request %s has no sound instance at difficulty %d", q.Name, difficulty))
}

// after returns what holds once the moves are made.
func after(scenery Values, moves []move) Values {
	v := maps.Clone(scenery)
	for _, m := range moves {
		switch m.kind {
		case remarks:
		case withdraws:
			delete(v, m.fact.Name)
		default:
			v[m.fact.Name] = m.value
		}
	}
	return v
}

// mistakes returns the [Instance.Mistakes] that have a sound answer. It returns nil
// if the final values have none, or if something that the user said makes no difference.
func (q *Request) mistakes(r *gen.Random, final Values, moves []move) []Values {
	gold := q.Answer(final)
	if gold == "" {
		return nil
	}
	var all []Values
	matters := func(v Values) bool {
		answer := q.Answer(v)
		if answer != "" && answer != gold {
			all = append(all, v)
		}
		return answer != gold
	}
	for _, m := range moves {
		if m.kind == remarks || m.kind == withdraws {
			continue
		}
		name := m.fact.Name
		if final[name] != m.value && !matters(final.With(name, m.value)) {
			return nil
		}
		if isFirst := m.kind == states || m.kind == follows; !isFirst || !final.Has(name) {
			continue
		}
		if m.fact.Optional && !matters(q.without(final, name)) {
			return nil
		}
		others := slices.DeleteFunc(gen.Shuffled(r, m.fact.Values), func(v Value) bool { return v.Code == final.Code(name) })
		differs := len(others) == 0
		for _, other := range others[:min(len(others), otherValues)] {
			differs = matters(final.With(name, other)) || differs
		}
		if !differs {
			return nil
		}
	}
	return all
}

// without returns v less a fact, and less those that need it.
func (q *Request) without(v Values, name string) Values {
	v = maps.Clone(v)
	delete(v, name)
	for _, f := range q.Facts {
		if slices.ContainsFunc(f.Needs, func(need string) bool { return !v.Has(need) }) {
			delete(v, f.Name)
		}
	}
	return v
}

// shards returns the chat. Each message before the last says which needed facts are
// yet to come, or else the gold of the request so far, if it has one.
func (q *Request) shards(r *gen.Random, scenery Values, moves []move) []gen.Object {
	var shards []gen.Object
	for i, text := range q.words(r, scenery, moves) {
		shard, soFar := gen.Object{"shard_id": i + 1, "shard": text}, after(scenery, moves[:i])
		var lacks []string
		for _, f := range q.Facts {
			if !f.Optional && !soFar.Has(f.Name) {
				lacks = append(lacks, f.Name)
			}
		}
		if lacks != nil {
			shard["lacks"] = lacks
		} else if i < len(moves) && q.Answer(soFar) != "" {
			shard["so_far"] = q.SoFar(r, soFar)
		}
		shards = append(shards, shard)
	}
	return shards
}
