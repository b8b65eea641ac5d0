package transcript

import (
	"math"

	"github.com/astray-eval/astray/chat"
)

// Spend is usage by role.
type Spend struct {
	Model chat.Usage `json:"model,omitzero"` // under test, with its remedy
	User  chat.Usage `json:"user,omitzero"`
	Judge chat.Usage `json:"judge,omitzero"`
}

// A Role is one part of a [Spend].
type Role struct {
	Name  string // as stores and reports have it
	Usage *chat.Usage
}

// Roles returns the parts of s.
func (s *Spend) Roles() [3]Role {
	return [...]Role{{"model", &s.Model}, {"user", &s.User}, {"judge", &s.Judge}}
}

// Add returns the sum of s and t.
func (s Spend) Add(t Spend) Spend {
	return Spend{s.Model.Add(t.Model), s.User.Add(t.User), s.Judge.Add(t.Judge)}
}

// Total returns the usage of all roles.
func (s Spend) Total() chat.Usage { return s.Model.Add(s.User).Add(s.Judge) }

// Charged returns the dollars that count against a budget.
func (s Spend) Charged() float64 { return s.Total().USD + s.Total().AtRiskUSD }

// Scale returns the calls and tokens of s, times a factor.
func (s Spend) Scale(factor float64) Spend {
	times := func(n int) int { return int(math.Round(float64(n) * factor)) }
	for _, role := range s.Roles() {
		u := role.Usage
		*u = chat.Usage{
			Calls: times(u.Calls), InputTokens: times(u.InputTokens), OutputTokens: times(u.OutputTokens),
			CachedTokens: times(u.CachedTokens), CacheWriteTokens: times(u.CacheWriteTokens),
		}
	}
	return s
}
