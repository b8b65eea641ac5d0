package chat

// Usage is what some calls consumed. What is unknown is not zero: the token
// counts are complete only if Metered equals Calls, and USD only if Priced does.
type Usage struct {
	Calls   int `json:"calls,omitempty"`
	Metered int `json:"metered,omitempty"` // calls whose tokens are known
	Priced  int `json:"priced,omitempty"`  // calls whose cost is known

	InputTokens      int `json:"input_tokens,omitempty"` // cache reads and writes included
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	OutputTokens     int `json:"output_tokens,omitempty"` // reasoning included

	USD float64 `json:"usd,omitempty"`
	// AtRiskUSD is what a budget has set aside for calls that may have been
	// billed without saying how much, such as one whose connection broke.
	AtRiskUSD float64 `json:"at_risk_usd,omitempty"`
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	u.Calls += v.Calls
	u.Metered += v.Metered
	u.Priced += v.Priced
	u.InputTokens += v.InputTokens
	u.CachedTokens += v.CachedTokens
	u.CacheWriteTokens += v.CacheWriteTokens
	u.OutputTokens += v.OutputTokens
	u.USD += v.USD
	u.AtRiskUSD += v.AtRiskUSD
	return u
}
