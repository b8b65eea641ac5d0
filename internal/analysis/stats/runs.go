package stats

// Percentile returns the q-quantile, from 0 to 1, of one or more sorted values
// by NumPy's default rule: linear, at rank q·(N−1).
func Percentile(sorted []float64, q float64) float64 {
	rank := q * float64(len(sorted)-1)
	below := int(rank)
	if below == len(sorted)-1 {
		return sorted[below]
	}
	return sorted[below] + (rank-float64(below))*(sorted[below+1]-sorted[below])
}

// AllPass returns the chance, from 0 to 1, that k runs drawn from these all
// passed: an unbiased estimate of pass^k. It needs k ≤ runs.
func AllPass(passes, runs, k int) float64 {
	if passes < k {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(passes-i) / float64(runs-i)
	}
	return chance
}
