package remedy

import "github.com/astray-eval/astray/chat"

// AutoOptions configures [Auto]. The zero value is ready to use.
type AutoOptions struct {
	Rewriter chat.Model // nil for the wrapped model itself
}

// Auto gathers the user's turns into one request.
func Auto(opts AutoOptions) Remedy { return Restate(RestateOptions(opts)) }
