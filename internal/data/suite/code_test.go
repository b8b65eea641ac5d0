package suite

import (
	"reflect"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// unexposed returns the mistaken requests whose solutions would pass v's tests.
func (e exercise[T]) unexposed(v *values) []string {
	var requests []string
	inputs := e.inputs(v)
	for _, mistake := range v.mistakes() {
		if !slices.ContainsFunc(inputs, func(input T) bool { return !reflect.DeepEqual(e.rule(v, input), e.rule(mistake, input)) }) {
			requests = append(requests, mistake.request())
		}
	}
	return requests
}

func TestTestsExposeEveryMisreadFact(t *testing.T) {
	for _, l := range []level{easy, standard} {
		for _, e := range slices.Concat(textExercises(), numberExercises()) {
			d := deck{e.template(l), gen.NewRandom("mistakes"), map[uint64]bool{}}
			for range 20 {
				v := d.deal(nil)
				for _, request := range e.(interface{ unexposed(*values) []string }).unexposed(v) {
					t.Errorf("the tests of\n%s\ndo not tell it from\n%s", v.request(), request)
				}
			}
		}
	}
}
