package pycall

import (
	"strconv"
	"strings"
)

// A Kind is the type of a [Value].
type Kind int

// The kinds of value.
const (
	Other       Kind = iota // an expression that would have to be evaluated
	Placeholder             // a blank to fill in: ..., ? or <name>
	None
	Bool
	Int
	Float
	String
	Name // a bare name, perhaps with dots
	List // or a tuple
	Dict
)

// A Value is an argument of a call.
type Value struct {
	Kind Kind
	// Text is the content of a String, the decimal digits of an Int, and the
	// Python spelling of anything else but a List or Dict.
	Text  string
	Items []Value // of a List or Dict
	Keys  []Value // of a Dict, one for each item
}

// String returns the value in Python's syntax.
func (v Value) String() string {
	switch v.Kind {
	case String:
		return strconv.Quote(v.Text)
	case List, Dict:
		parts := make([]string, len(v.Items))
		for i, item := range v.Items {
			parts[i] = item.String()
			if v.Kind == Dict {
				parts[i] = v.Keys[i].String() + ": " + parts[i]
			}
		}
		if v.Kind == Dict {
			return "{" + strings.Join(parts, ", ") + "}"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return v.Text
}

// An Arg is one argument of a call.
type Arg struct {
	Name  string // empty if the argument is positional
	Value Value
}

// A Call is a function's name and arguments.
type Call struct {
	Name string
	Args []Arg
}

// String returns the call in Python's syntax.
func (c Call) String() string {
	parts := make([]string, len(c.Args))
	for i, a := range c.Args {
		parts[i] = a.Value.String()
		if a.Name != "" {
			parts[i] = a.Name + "=" + parts[i]
		}
	}
	return c.Name + "(" + strings.Join(parts, ", ") + ")"
}
