package long

// A scenario is some things to keep track of, and what can happen to them.
//
// Its state S is copied by assignment, so a slice in it is replaced and never changed.
type scenario[S any] struct {
	opening string // says all of start, and any rule that the events rely on
	start   S
	// events draw an event of each kind, the simplest kinds first. They return the
	// zero event if what they drew cannot happen in the state.
	events []func(S) event[S]

	things int               // if not 0, their number, in place of the level's
	part   func(int) part[S] // draws what a question asks about one of the things
	ask    string            // wordings of a question, for [dice.say] with the names of its parts

	match   string   // as in a record
	options []string // likewise
}

// An event is something that the user says, and what it does. Apply does what the text
// says in any state, also one that has missed an earlier event.
type event[S any] struct {
	text  string
	apply func(*S)
}

// A part is what a question asks about one thing.
type part[S any] struct {
	name   string
	answer func(S) string
}

// A row has a number for each thing.
type row = [maxThings]int

// named returns the part function of things that are asked for by name alone.
func named[S any](names []string, answer func(s S, i int) string) func(int) part[S] {
	return func(i int) part[S] { return part[S]{names[i], func(s S) string { return answer(s, i) }} }
}

// when returns the event, or the zero event if it cannot happen.
func when[S any](possible bool, text string, apply func(*S)) event[S] {
	if !possible {
		return event[S]{}
	}
	return event[S]{text, apply}
}

// always returns an event that can happen in any state.
func always[S any](text string, apply func(*S)) event[S] { return event[S]{text, apply} }
