// Package actions generates the requests of the suite "hard" that function calls fulfil.
package actions

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A scenario is a family of requests, with the functions that it offers.
type scenario struct {
	name string
	// functions are all offered, whichever facts hold. The first serves the request
	// that has no optional fact, and the last is never needed.
	functions     []function
	goal, remarks []string
	facts         []dialog.Fact
	full          string // a line break in it stands for a space
	calls         func(dialog.Values) []call
}

func scenarios() []scenario {
	return []scenario{
		trip(), meeting(), lunch(), bill(), lights(),
		shipment(), release(), clip(), rental(), watering(),
	}
}

// Templates returns a template for each scenario.
func Templates() []gen.Template {
	var templates []gen.Template
	for _, s := range scenarios() {
		small, whole := s.small().request(), s.request()
		templates = append(templates, gen.Template{Name: s.name, Make: func(r *gen.Random, difficulty int) gen.Object {
			if difficulty == 1 {
				return small.Draw(r, difficulty).Fields
			}
			return whole.Draw(r, difficulty).Fields
		}})
	}
	return templates
}

// small returns the scenario at difficulty 1: the needed facts, and two small functions.
func (s scenario) small() scenario {
	s.facts = slices.DeleteFunc(slices.Clone(s.facts), func(f dialog.Fact) bool { return f.Optional })
	s.functions = []function{s.functions[0].small(), s.functions[len(s.functions)-1].small()}
	return s
}

func (s scenario) request() *dialog.Request {
	q := &dialog.Request{
		Name: s.name, Goal: s.goal, Remarks: s.remarks, Full: strings.Join(strings.Fields(s.full), " "),
		Closing: []string{
			"That's everything, now give me all the calls in one reply.",
			"Nothing else from me. Send the complete list of calls in one reply, from scratch.",
			"And that's it, so write out every call that's needed, all in one reply.",
			"OK, done. Put all the final calls in one reply please, even ones you showed me before.",
		},
		Answer: s.answer,
		Fields: s.fields,
		SoFar:  func(_ *gen.Random, v dialog.Values) gen.Object { return gen.Object{"reference_answer": s.reference(v)} },
	}
	q.Facts = s.facts
	return q
}

func (s scenario) fields(r *gen.Random, full string, v dialog.Values, _ []dialog.Values) gen.Object {
	var schemas []gen.Object
	for _, f := range gen.Shuffled(r, s.functions) {
		schemas = append(schemas, f.schema())
	}
	return gen.Object{
		"function":                 schemas,
		"fully_specified_question": [][]gen.Object{{{"role": "user", "content": full}}},
		"reference_answer":         s.reference(v),
	}
}

// answer returns the right calls. They are sorted and leave out defaults, so that two
// answers differ only if the grader tells them apart.
func (s scenario) answer(v dialog.Values) string {
	var texts []string
	for _, c := range s.calls(v) {
		texts = append(texts, s.function(c.name).python(c.args))
	}
	slices.Sort(texts)
	return "[" + strings.Join(texts, ", ") + "]"
}

func (s scenario) reference(v dialog.Values) (reference []gen.Object) {
	for _, c := range s.calls(v) {
		reference = append(reference, gen.Object{c.name: s.function(c.name).accepted(c.args)})
	}
	return reference
}

func (s scenario) function(name string) function {
	return s.functions[slices.IndexFunc(s.functions, func(f function) bool { return f.name == name })]
}
