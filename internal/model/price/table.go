package price

import "regexp"

// Date is the day on which the table was taken from genai-prices.
const Date = "2026-12-25"

var snapshot = regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`)

// Lookup returns the list price of PROVIDER/NAME at its maker's own service.
// A dated snapshot costs what its model does, unless it is listed itself.
func Lookup(model string) (Price, bool) {
	p, ok := table[model]
	if !ok {
		p, ok = table[snapshot.ReplaceAllString(model, "")]
	}
	return p, ok
}

// The figures are from Pydantic's genai-prices 0.4.0 (MIT licence),
// https://pypi.org/project/genai-prices. Where it announces a rise, the
// higher price is here, so that a budget holds either way.
var table = map[string]Price{
	"anthropic/claude-fable-5":    {Input: 10, CachedInput: 1, CacheWrite: 12.5, Output: 50},
	"anthropic/claude-fable-5-1":  {Input: 10, CachedInput: 0.25, CacheWrite: 12.5, Output: 50},
	"anthropic/claude-fable-5-2":  {Input: 8, CachedInput: 0.2, CacheWrite: 10, Output: 40},
	"anthropic/claude-haiku-4-5":  {Input: 1, CachedInput: 0.1, CacheWrite: 1.25, Output: 5},
	"anthropic/claude-haiku-5-5":  {Input: 0.1, CachedInput: 0.01, CacheWrite: 0.125, Output: 0.5, LongAbove: 100_000, Long: &Price{Input: 0.5, CachedInput: 0.05, CacheWrite: 0.625, Output: 2.5}},
	"anthropic/claude-opus-4-5":   {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 25},
	"anthropic/claude-opus-4-6":   {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 25},
	"anthropic/claude-opus-4-7":   {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 25},
	"anthropic/claude-opus-4-8":   {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 25},
	"anthropic/claude-opus-5":     {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 25},
	"anthropic/claude-opus-5-5":   {Input: 4, CachedInput: 0.2, CacheWrite: 5, Output: 20},
	"anthropic/claude-sonnet-4-5": {Input: 3, CachedInput: 0.3, CacheWrite: 3.75, Output: 15, LongAbove: 200_000, Long: &Price{Input: 6, CachedInput: 0.6, CacheWrite: 7.5, Output: 22.5}},
	"anthropic/claude-sonnet-4-6": {Input: 3, CachedInput: 0.3, CacheWrite: 3.75, Output: 15},
	"anthropic/claude-sonnet-5":   {Input: 2, CachedInput: 0.2, CacheWrite: 2.5, Output: 10},
	"anthropic/claude-sonnet-5-5": {Input: 2, CachedInput: 0.1, CacheWrite: 2.5, Output: 10},

	"google/gemini-2.5-flash":       {Input: 0.3, CachedInput: 0.03, Output: 2.5},
	"google/gemini-2.5-flash-lite":  {Input: 0.1, CachedInput: 0.01, Output: 0.4},
	"google/gemini-2.5-pro":         {Input: 1.5, CachedInput: 0.15, Output: 7.5},
	"google/gemini-3-flash-preview": {Input: 0.5, CachedInput: 0.05, Output: 3},
	"google/gemini-3.1-flash-lite":  {Input: 0.25, CachedInput: 0.025, Output: 1.5},
	"google/gemini-3.1-pro-preview": {Input: 2, CachedInput: 0.2, Output: 12, LongAbove: 200_000, Long: &Price{Input: 4, CachedInput: 0.4, Output: 18}},
	"google/gemini-3.5-flash":       {Input: 1.5, CachedInput: 0.15, Output: 9},
	"google/gemini-3.5-flash-lite":  {Input: 0.3, CachedInput: 0.03, Output: 2.5},
	"google/gemini-3.6-flash":       {Input: 1.5, CachedInput: 0.15, Output: 7.5},
	"google/gemini-3.7-flash":       {Input: 1.5, CachedInput: 0.15, Output: 7.5},
	"google/gemini-3.8-flash":       {Input: 1.5, CachedInput: 0.15, Output: 7.5},
	"google/gemini-4-argon":         {Input: 4, CachedInput: 0.2, Output: 20},
	"google/gemini-4-carbon":        {Input: 4, CachedInput: 0.2, Output: 20},
	"google/gemini-4-hydrogen":      {Input: 1.5, CachedInput: 0.075, Output: 7.5},
	"google/gemini-4-neon":          {Input: 3, CachedInput: 0.15, Output: 15},

	"openai/gpt-4.1":           {Input: 2, CachedInput: 0.5, Output: 8},
	"openai/gpt-4.1-mini":      {Input: 0.4, CachedInput: 0.1, Output: 1.6},
	"openai/gpt-4.1-nano":      {Input: 0.1, CachedInput: 0.025, Output: 0.4},
	"openai/gpt-4o":            {Input: 2.5, CachedInput: 1.25, Output: 10},
	"openai/gpt-4o-2024-05-13": {Input: 5, Output: 15},
	"openai/gpt-4o-mini":       {Input: 0.15, CachedInput: 0.075, Output: 0.6},
	"openai/gpt-5":             {Input: 1.25, CachedInput: 0.125, Output: 10},
	"openai/gpt-5-mini":        {Input: 0.25, CachedInput: 0.025, Output: 2},
	"openai/gpt-5-nano":        {Input: 0.05, CachedInput: 0.005, Output: 0.4},
	"openai/gpt-5.1":           {Input: 1.25, CachedInput: 0.125, Output: 10},
	"openai/gpt-5.2":           {Input: 1.75, CachedInput: 0.175, Output: 14},
	"openai/gpt-5.3":           {Input: 1.75, CachedInput: 0.175, Output: 14},
	"openai/gpt-5.4":           {Input: 2.5, CachedInput: 0.25, Output: 15, LongAbove: 272_000, Long: &Price{Input: 5, CachedInput: 0.5, Output: 22.5}},
	"openai/gpt-5.4-mini":      {Input: 0.75, CachedInput: 0.075, Output: 4.5},
	"openai/gpt-5.4-nano":      {Input: 0.2, CachedInput: 0.02, Output: 1.25},
	"openai/gpt-5.5":           {Input: 5, CachedInput: 0.5, Output: 30, LongAbove: 272_000, Long: &Price{Input: 10, CachedInput: 1, Output: 45}},
	"openai/gpt-5.6-luna":      {Input: 0.2, CachedInput: 0.02, CacheWrite: 0.25, Output: 1.2, LongAbove: 272_000, Long: &Price{Input: 0.4, CachedInput: 0.04, CacheWrite: 0.5, Output: 1.8}},
	"openai/gpt-5.6-sol":       {Input: 5, CachedInput: 0.5, CacheWrite: 6.25, Output: 30, LongAbove: 272_000, Long: &Price{Input: 10, CachedInput: 1, CacheWrite: 12.5, Output: 45}},
	"openai/gpt-5.6-terra":     {Input: 2, CachedInput: 0.2, CacheWrite: 2.5, Output: 12, LongAbove: 272_000, Long: &Price{Input: 4, CachedInput: 0.4, CacheWrite: 5, Output: 18}},
	"openai/gpt-6-astra":       {Input: 10, CachedInput: 1, CacheWrite: 12.5, Output: 50, LongAbove: 272_000, Long: &Price{Input: 20, CachedInput: 2, CacheWrite: 25, Output: 75}},
	"openai/gpt-6-luna":        {Input: 0.1, CachedInput: 0.01, CacheWrite: 0.125, Output: 0.5, LongAbove: 272_000, Long: &Price{Input: 0.2, CachedInput: 0.02, CacheWrite: 0.25, Output: 0.75}},
	"openai/gpt-6-sol":         {Input: 2, CachedInput: 0.2, CacheWrite: 2.5, Output: 10, LongAbove: 272_000, Long: &Price{Input: 4, CachedInput: 0.4, CacheWrite: 5, Output: 15}},
	"openai/gpt-6.1-sol":       {Input: 2, CachedInput: 0.1, CacheWrite: 2.5, Output: 10, LongAbove: 272_000, Long: &Price{Input: 4, CachedInput: 0.2, CacheWrite: 5, Output: 15}},
	"openai/gpt-6.1-terra":     {Input: 1, CachedInput: 0.05, CacheWrite: 1.25, Output: 5, LongAbove: 272_000, Long: &Price{Input: 2, CachedInput: 0.1, CacheWrite: 2.5, Output: 7.5}},
	"openai/gpt-6.2-astra":     {Input: 8, CachedInput: 0.4, CacheWrite: 10, Output: 40, LongAbove: 272_000, Long: &Price{Input: 16, CachedInput: 0.8, CacheWrite: 20, Output: 60}},
	"openai/gpt-6.2-sol":       {Input: 2, CachedInput: 0.1, CacheWrite: 2.5, Output: 10, LongAbove: 272_000, Long: &Price{Input: 4, CachedInput: 0.2, CacheWrite: 5, Output: 15}},
	"openai/gpt-6.3-astra":     {Input: 8, CachedInput: 0.4, CacheWrite: 10, Output: 40, LongAbove: 272_000, Long: &Price{Input: 16, CachedInput: 0.8, CacheWrite: 20, Output: 60}},
	"openai/o1":                {Input: 15, CachedInput: 7.5, Output: 60},
	"openai/o3":                {Input: 2, CachedInput: 0.5, Output: 8},
	"openai/o3-mini":           {Input: 1.1, CachedInput: 0.55, Output: 4.4},
	"openai/o4-mini":           {Input: 1.1, CachedInput: 0.275, Output: 4.4},
}
