// Package price turns tokens into dollars.
package price

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A Price is in US dollars a million tokens. The zero Price is free.
type Price struct {
	Input       float64 `yaml:"input" json:"input"`
	CachedInput float64 `yaml:"cached_input" json:"cached_input,omitempty"` // 0 means as Input
	CacheWrite  float64 `yaml:"cache_write" json:"cache_write,omitempty"`   // 0 means as Input
	Output      float64 `yaml:"output" json:"output"`

	// Long, if not nil, is the price of a call with more than LongAbove input tokens.
	Long      *Price `yaml:"long" json:"long,omitempty"`
	LongAbove int    `yaml:"long_above" json:"long_above,omitempty"`

	// Bounds in tokens, for the budget of a server that keeps to none of astray's.
	MaxOutput  int `yaml:"max_output" json:"max_output,omitempty"`   // of a reply, whatever limit is asked for
	AddedInput int `yaml:"added_input" json:"added_input,omitempty"` // that it adds to a request
}

var snapshot = lazyre.New(`-20\d\d-?\d\d-?\d\d$`)

// Lookup returns the list price of PROVIDER/NAME at its maker's own service.
// A dated snapshot costs what its model does, unless it is listed itself.
func Lookup(model string) (Price, bool) {
	p, ok := table[model]
	if !ok {
		p, ok = table[snapshot().ReplaceAllString(model, "")]
	}
	return p, ok
}

// Cost returns what u costs. Several calls are taken to be of equal length.
func (p Price) Cost(u chat.Usage) float64 {
	if p.Long != nil && u.InputTokens/max(u.Calls, 1) > p.LongAbove {
		return p.Long.Cost(u)
	}
	fresh := max(u.InputTokens-u.CachedTokens-u.CacheWriteTokens, 0)
	return (float64(fresh)*p.Input +
		float64(u.CachedTokens)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWriteTokens)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.OutputTokens)*p.Output) / 1e6
}

// Most returns the most that one call can cost with up to so many tokens.
func (p Price) Most(input, output int) float64 {
	most := (float64(input)*max(p.Input, p.CachedInput, p.CacheWrite) + float64(output)*p.Output) / 1e6
	if p.Long != nil && input > p.LongAbove {
		return max(most, p.Long.Most(input, output))
	}
	return most
}

// Free reports whether no call costs anything.
func (p Price) Free() bool { return p.Most(math.MaxInt, 1) == 0 }

// Check reports a price that cannot be right.
func (p Price) Check() error {
	for _, usd := range []float64{p.Input, p.CachedInput, p.CacheWrite, p.Output} {
		if usd < 0 || math.IsNaN(usd) || math.IsInf(usd, 0) {
			return errors.New("a price is a number of dollars a million tokens, 0 or more")
		}
	}
	if p.MaxOutput < 0 || p.AddedInput < 0 {
		return errors.New("max_output and added_input are numbers of tokens")
	}
	if (p.Long != nil) != (p.LongAbove > 0) {
		return errors.New("long and long_above go together")
	}
	if p.Long != nil {
		return p.Long.Check()
	}
	return nil
}

// Outdated reports whether the built-in prices are over a year old.
func Outdated() bool { return time.Now().AddDate(-1, 0, 0).Format(time.DateOnly) > Date }
