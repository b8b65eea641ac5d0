package flat

import (
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// checkColumns are the verdicts of a turn's checks, or of a conversation's. All are
// null where there are no checks.
type checkColumns struct {
	ScoreChecks *float64 `json:"score_checks"`
	Checks      *string  `json:"checks"` // JSON, as text

	// These are of the first check that failed.
	FailedCheck *string `json:"failed_check"`
	FailedTurn  *int    `json:"failed_turn"`
	FailedWhy   *string `json:"failed_why"`
}

// checksOf takes a [transcript.ChecksScore], which may be nil.
func checksOf(s *transcript.Score) (c checkColumns) {
	if s == nil {
		return c
	}
	type check struct {
		Name   string  `json:"name"`
		Turn   *int    `json:"turn"`
		Passed bool    `json:"passed"`
		Unsure bool    `json:"unsure"`
		Why    *string `json:"why"`
	}
	var checks []check
	for _, k := range s.Checks {
		checks = append(checks, check{k.Name, orNull(k.Turn), k.Passed, k.Unsure, orNull(k.Why)})
	}
	c.ScoreChecks, c.Checks = s.Value, listAsText(checks)
	if i := slices.IndexFunc(checks, func(k check) bool { return !k.Passed }); i >= 0 {
		c.FailedCheck, c.FailedTurn, c.FailedWhy = &checks[i].Name, checks[i].Turn, checks[i].Why
	}
	return c
}

// listAsText returns a list as JSON, or nil if it is empty.
func listAsText[T any](list []T) *string {
	if len(list) == 0 {
		return nil
	}
	text, _ := json.Marshal(list) // strings, numbers and booleans always encode
	return new(string(text))
}
