// Package gen holds what the generators of the built-in suites share.
package gen

// MaxDifficulty is the highest step of difficulty. The lowest is 1.
const MaxDifficulty = 5

// An Object is a JSON object. Its keys are written in sorted order.
type Object = map[string]any

// A Template is a family of records that can be made at any difficulty.
type Template struct {
	Name string // unique in its suite; it is its records' group
	// Make returns a record's fields, but for its id, task, group, difficulty and
	// split. They depend on the stream and the difficulty alone: never on the order
	// of a map, or on floating point.
	Make func(r *Random, difficulty int) Object
}
