package sofar

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/text/facts"
)

// guesses reports whether an answer surely rests on a fact that the user has not given.
// lacking says that the record itself names a needed fact as yet to come.
func (r request) guesses(answer string, lacking bool) bool {
	switch name := r.problem.Record().Task; {
	case r.isSum():
		return lacking || r.guessesNumber(answer)
	case name == "actions":
		return lacking || r.invents(callValues(answer), referenceCallValues(r.problem.Record()))
	case name == "database":
		return r.invents(queryValues(answer), referenceQueryValues(r.problem.Record()))
	case name == "code": // a function may do by default what a later shard asks for
		return false
	}
	// A text passes the checks of the whole request, and has a name or number from its hidden part.
	hidden := strings.Join(r.hidden, "\n")
	untold := facts.In(append(r.said(), r.problem.System())...).Lacks(append(facts.Numbers(hidden), facts.Names(hidden)...))
	return r.turn().Solved() && len(facts.In(answer).Lacks(untold)) < len(untold)
}

// isSum reports whether the request is for one number.
func (r request) isSum() bool { return r.problem.Traits().Answer == math.Extract }

// A value is an argument of a call, or what a query compares a column with.
type value struct {
	place string // the function and parameter, or the column
	text  string
}

// invents reports whether one of the given values was never said, and either is one
// that a hidden shard has, takes the place of such, or is a word that comes from nowhere.
//
// To be unsaid is not enough: 18 may stand for "6 in the evening", and 15 for what 20 leaves of 35.
func (r request) invents(given, reference []value) bool {
	said, hidden, context := facts.In(r.said()...), facts.In(r.hidden...), facts.In(r.problem.System())
	numbers := operands(r.said()...)
	isHidden := func(v value) bool { return !mentions(said, v.text) && mentions(hidden, v.text) }
	return slices.ContainsFunc(given, func(v value) bool {
		if mentions(said, v.text) || len(facts.In(v.text)) == 0 || fromTwo(v.text, numbers) {
			return false
		}
		inReference, replacesHidden := false, false
		for _, ref := range reference {
			same := strings.EqualFold(ref.text, v.text)
			if same && !isHidden(ref) {
				return false
			}
			inReference, replacesHidden = inReference || same, replacesHidden || ref.place == v.place && isHidden(ref)
		}
		// Where facts are revised, the reference lacks the earlier values, so theirs may be this one.
		if r.problem.Record().KeepOrder && !inReference {
			return false
		}
		isWord := !strings.ContainsAny(v.text, "0123456789%")
		return replacesHidden || (inReference || isWord) && !mentions(context, v.text)
	})
}

// mentions reports whether the set has any word or number of the text.
func mentions(set facts.Set, text string) bool {
	for fact := range facts.In(text) {
		if set[fact] {
			return true
		}
	}
	return false
}
