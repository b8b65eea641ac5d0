package dialog

import "strings"

// Needed returns a fact that every request has. In its wordings, and in that of
// [Fact.After], {} stands for its value.
//
// A revision repeats a wording at any point of the chat, so none may state a default
// that another fact overturns. The topic must be narrow: to revise or withdraw the
// fact may not seem to touch another.
func Needed(name, topic string, values []Value, chat ...string) Fact {
	f := Fact{Name: name, Topic: topic, Values: values}
	for _, wording := range chat {
		f.Chat = append(f.Chat, f.withValue(wording))
	}
	return f
}

// Optional is [Needed] for a fact that a request may lack.
func Optional(name, topic string, values []Value, chat ...string) Fact {
	f := Needed(name, topic, values, chat...)
	f.Optional = true
	return f
}

// Overturning is [Optional] for a fact that goes against the obvious guess.
func Overturning(name, topic string, values []Value, chat ...string) Fact {
	return Optional(name, topic, values, chat...).AgainstTheGuess()
}

// AgainstTheGuess returns f as one that goes against the obvious guess.
func (f Fact) AgainstTheGuess() Fact { f.Overturns = true; return f }

// After returns f with a wording for right after another fact.
func (f Fact) After(other, wording string) Fact {
	f.Follows, f.FollowUp = other, f.withValue(wording)
	return f
}

// Needing returns f as one that is told only after the named facts.
func (f Fact) Needing(others ...string) Fact { f.Needs = others; return f }

// WithSmall returns f with other values for difficulty 1.
func (f Fact) WithSmall(values []Value) Fact { f.Small = values; return f }

func (f Fact) withValue(wording string) string {
	return strings.ReplaceAll(wording, "{}", "{{."+f.Name+"}}")
}
