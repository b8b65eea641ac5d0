package suite

import (
	"regexp"
	"strings"
	"testing"
)

// slipsInSQL are the ways in which a query goes slightly wrong.
var slipsInSQL = []struct {
	pattern      *regexp.Regexp
	replacements []string
}{
	{regexp.MustCompile(`(?:strftime\(.*?\)|COUNT\(\*\)|[\w.]+) (?:(?:[<>]=?|=|LIKE) (?:'[^']*'|\d+)|IS (?:NOT )?NULL)`), []string{"1"}},
	{regexp.MustCompile(` ([<>])= `), []string{" $1 ", " = "}},
	{regexp.MustCompile(` ([<>]) `), []string{" $1= "}},
	{regexp.MustCompile(`\) = '`), []string{") >= '", ") <= '"}},
	{regexp.MustCompile(` AND `), []string{" OR "}},
	{regexp.MustCompile(`LEFT JOIN`), []string{"JOIN"}},
	{regexp.MustCompile(`COUNT\(a\.id\)`), []string{"COUNT(*)"}},
	{regexp.MustCompile(`(?:MIN|AVG|SUM)\(`), []string{"MAX("}},
	{regexp.MustCompile(` GROUP BY [\w.]+`), []string{""}},
	{regexp.MustCompile(` ORDER BY \S+(?: ASC| DESC)?`), []string{""}},
	{regexp.MustCompile(` LIMIT (\d+)`), []string{"", " LIMIT $1 + 1", " LIMIT $1 - 1"}},
}

// mutants returns the query with each slip made at each place, one at a time.
func mutants(sql string) []string {
	var all []string
	for _, slip := range slipsInSQL {
		for _, at := range slip.pattern.FindAllStringSubmatchIndex(sql, -1) {
			for _, replacement := range slip.replacements {
				all = append(all, string(slip.pattern.ExpandString([]byte(sql[:at[0]]), replacement, sql, at))+sql[at[1]:])
			}
		}
	}
	return all
}

func TestNoSlipInAQueryPassesByLuck(t *testing.T) {
	eachTemplate(t, 10, func(t *testing.T, s sample) {
		all := mutants(s.gold)
		if len(all) < 4 {
			t.Errorf("%s has only the mutants %q", s.gold, all)
		}
		for _, sql := range all {
			if v := s.grade(t, "```sql\n"+sql+"\n```"); v.Score > 0 {
				t.Errorf("%s\npasses for\n%s", sql, s.gold)
			}
		}
	}, "database")
}

// Each rewording is right, so the fillings must hold no tie, namesake or date
// that tells it from the reference.
func TestOtherRightQueriesPass(t *testing.T) {
	year := regexp.MustCompile(`strftime\('%Y', ([\w.]+)\) = '(\d+)'`)
	tieBreak := regexp.MustCompile(`ORDER BY \S+(?: ASC| DESC)?`)
	byName := regexp.MustCompile(`GROUP BY (\w)\.id`)
	eachTemplate(t, 10, func(t *testing.T, s sample) {
		sql := year.ReplaceAllString(s.gold, "$1 BETWEEN '$2-01-01' AND '$2-12-31'")
		sql = byName.ReplaceAllString(tieBreak.ReplaceAllString(sql, "$0, 1 DESC"), "GROUP BY $1.name")
		sql = strings.Replace(sql, "SELECT", "SELECT DISTINCT", 1)
		if v := s.grade(t, "```sql\n"+sql+"\n```"); v.Score < 1 {
			t.Errorf("%s\nfails for\n%s\n%s", sql, s.gold, v.Why)
		}
	}, "database")
}
