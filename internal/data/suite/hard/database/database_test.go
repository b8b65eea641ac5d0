package database

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/dialog/dialogtest"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestGoldsPassAndMistakesFail(t *testing.T) {
	dialogtest.Check(t, requests(), dialogtest.Options{Task: "database", Draws: 1, Mistakes: 8})
}

// eachDraw calls check with n instances of each request at a difficulty.
func eachDraw(t *testing.T, difficulty, n int, check func(*testing.T, dialog.Instance)) {
	for _, q := range requests() {
		t.Run(fmt.Sprint(q.Name, difficulty), func(t *testing.T) {
			for i := range n {
				check(t, q.Draw(gen.NewRandom(fmt.Sprint(q.Name, difficulty, i)), difficulty))
			}
		})
	}
}

func TestDifficultySetsTheSize(t *testing.T) {
	eachDraw(t, 1, 10, func(t *testing.T, in dialog.Instance) {
		schema, sql := in.Fields["schema_sql"].(string), in.Fields["reference_sql"].(string)
		if n := len(shards(in)); n < 4 || n > 5 || strings.Count(schema, "\n") > 7 || strings.Count(sql, " AND ") > 1 {
			t.Errorf("%d shards for\n%s\n%s", n, schema, sql)
		}
	})
	eachDraw(t, 5, 10, func(t *testing.T, in dialog.Instance) {
		if n, size := len(shards(in)), len(record(t, in)); n < 20 || n > 25 || size > 40_000 {
			t.Errorf("%d shards in %d bytes", n, size)
		}
	})
}

func TestTheSmallSchemaServesEveryValue(t *testing.T) {
	column := regexp.MustCompile(`\b[a-z]\.(\w+)`)
	for _, q := range requests() {
		in := q.Draw(gen.NewRandom(q.Name), 1)
		for _, v := range append(in.Mistakes, in.Values) {
			for _, match := range column.FindAllStringSubmatch(q.Answer(v), -1) {
				if !strings.Contains(in.Fields["schema_sql"].(string), "  "+match[1]+" ") {
					t.Errorf("%s lacks the column %s", q.Name, match[1])
				}
			}
		}
	}
}

func TestDoingNoWorkScoresNothing(t *testing.T) {
	for _, difficulty := range []int{1, 4} {
		eachDraw(t, difficulty, 2, func(t *testing.T, in dialog.Instance) {
			table := strings.Fields(in.Fields["schema_sql"].(string))[2]
			unfiltered, _, _ := strings.Cut(in.Fields["reference_sql"].(string), " WHERE ")
			p := load(t, in)
			for _, reply := range []string{
				"", "purple monkey", p.Full(), fenced("SELECT 4"), fenced("SELECT COUNT(*) FROM " + table), fenced(unfiltered),
			} {
				if passes(t, p, reply) {
					t.Errorf("%q passes for %s", reply, p.Full())
				}
			}
		})
	}
}

// slips are ways in which a query goes wrong though it has every fact.
var slips = [][2]string{
	{` ([<>])= `, " $1 "},
	{` ([<>]) `, " $1= "},
	{` AND `, " OR "},
	{`\((f.balcony.*?)\)`, "$1"},
	{`'%(\w+)%'`, "'$1%'"},
	{` DESC`, ""},
	{`NOT EXISTS \((.*?) AND (.*?)\)`, "EXISTS ($1 AND NOT $2)"},
	{` WHERE (make|fuel) = c\.\w+`, ""},
	{`FROM cars\)`, "FROM cars WHERE body = c.body)"},
	{` AND i.inspected_on = \(.*?\)`, ""},
	{`m.id = e.manager_id`, "e.id = m.manager_id"},
	{`f.origin_id`, "f.destination_id"},
}

func TestNoSlipPassesByLuck(t *testing.T) {
	eachDraw(t, 5, 2, func(t *testing.T, in dialog.Instance) {
		p, gold := load(t, in), in.Fields["reference_sql"].(string)
		for _, slip := range slips {
			pattern := regexp.MustCompile(slip[0])
			for _, at := range pattern.FindAllStringSubmatchIndex(gold, -1) {
				sql := string(pattern.ExpandString([]byte(gold[:at[0]]), slip[1], gold, at)) + gold[at[1]:]
				if passes(t, p, fenced(sql)) {
					t.Errorf("%s\npasses for\n%s", sql, gold)
				}
			}
		}
	})
}

// Each rewording is right, so the fillings must hold no tie, namesake or NULL that
// tells it from the reference.
func TestOtherRightQueriesPass(t *testing.T) {
	rewordings := [][2]string{
		{`^SELECT`, "SELECT DISTINCT"},
		{` JOIN `, " LEFT JOIN "},
		{`( ORDER BY .*?)( LIMIT|$)`, "$1, 1 DESC$2"},
		{`NOT EXISTS \(SELECT 1 (FROM \w+ WHERE) member_id = m.id AND`, "m.id NOT IN (SELECT member_id $1"},
		{`strftime\('%Y-%m', (\S+)\) = '(\S+)'`, "$1 BETWEEN '$2-01' AND '$2-31'"},
		{`(\S+) NOT LIKE '%(\w+)%'`, "instr($1, '$2') = 0"},
	}
	eachDraw(t, 5, 3, func(t *testing.T, in dialog.Instance) {
		sql := in.Fields["reference_sql"].(string)
		for _, r := range rewordings {
			sql = regexp.MustCompile(r[0]).ReplaceAllString(sql, r[1])
		}
		if !passes(t, load(t, in), fenced(sql)) {
			t.Errorf("%s\nfails for\n%s", sql, in.Fields["reference_sql"])
		}
	})
}

func TestRequestsHaveEnoughToSay(t *testing.T) {
	for _, q := range requests() {
		count := func(is func(dialog.Fact) bool) int {
			return len(q.Facts) - len(slices.DeleteFunc(slices.Clone(q.Facts), is))
		}
		optional := count(func(f dialog.Fact) bool { return f.Optional })
		revisable := count(func(f dialog.Fact) bool { return len(f.Values) > 1 })
		followUps := count(func(f dialog.Fact) bool {
			return slices.ContainsFunc(q.Facts, func(g dialog.Fact) bool { return g.Name == f.Follows })
		})
		if optional < 12 || revisable < 7 || followUps < 3 {
			t.Errorf("%s has %d optional facts, %d to revise and %d follow-ups", q.Name, optional, revisable, followUps)
		}
	}
}

func shards(in dialog.Instance) []gen.Object { return in.Fields["shards"].([]gen.Object) }

func fenced(sql string) string { return "```sql\n" + sql + "\n```" }

func record(t *testing.T, in dialog.Instance) []byte {
	in.Fields["task_id"], in.Fields["task"] = "drawn", "database"
	raw, err := json.Marshal(in.Fields)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func load(t *testing.T, in dialog.Instance) task.Problem {
	rec, err := data.Object{Raw: record(t, in)}.Record()
	if err != nil {
		t.Fatal(err)
	}
	p, err := catalog.Load(rec)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func passes(t *testing.T, p task.Problem, reply string) bool {
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return false
	}
	verdict, err := p.Grade(t.Context(), task.Env{}, reading.Answer)
	if err != nil {
		t.Fatal(err)
	}
	return verdict.Score == 1
}
