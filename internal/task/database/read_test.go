package database

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

// wrappings put a query Q in a reply whose answer it surely is. ~ is a backtick.
var wrappings = []string{
	"Q",
	"Q;",
	"-- select it from there\nQ",
	"/* select it from there */ Q; -- or SELECT 1 FROM x",
	"Here's one:\n~~~sql\nQ;\n~~~\nIt uses ~SELECT name~ and ~SELECT *~. Shall I sort it?",
	"~~~\n-- it's simple\nQ\n~~~",
	"~~~sql Q~~~",
	"~~~Q~~~",
	"~~~SQLite\r\nQ\r\n~~~",
	"~~~~sql\nQ\n~~~~",
	"~~~sql\nQ",
	"~~~sql\nQ\n~~~\nResult:\n~~~\n| name |\n| Rex |\n~~~",
	"~~~sql\nQ\n~~~\nTo sort:\n~~~sql\nORDER BY name\n~~~\nor\n~~~sql\nSELECT ... FROM pet\n~~~",
	"~~~sql\nQ\n~~~\nOr:\n~~~sql\nSELECT name FROM pet WHERE",
	"~~~sql\nCREATE TABLE x (a);\nQ;\n~~~\nFor speed:\n~~~sql\nCREATE INDEX i ON x (a);\n~~~",
	"Try this: ~Q~ and tell me what's there.",
	"The query is: Q. That's all.",
	"You can use Q; it will select the rows from the table.",
	"With this in mind, here it is:\n\nQ\n\nThis lists what you've asked for. Select more columns if you need them.",
	"Q\nWhere needed, add a filter.",
	"**Q**",
	"~~~sql\nQ\n~~~\nStep by step:\n~~~sql\nSELECT name, age\n~~~\npicks the columns.",
	"~~~sql\nQ\n~~~\nTo run it:\n~~~python\nwith connect(path) as db:\n    db.execute(query)\n~~~",
	"1. Run this:\n   ~~~sql\n   Q\n   ~~~\n2. Select the rows from the output.",
	"<sql>\nQ;\n</sql>",
	"<sql>\nQ\n</sql>",
	"<code>Q</code>",
	"SQL: Q",
	"Here is the query:\nQ\nThis query selects the name from the table.",
	"Q\n\nExplanation:\n- SELECT name picks the column.\n- FROM pet names the table.",
	"Q\n\n- It lists the names",
	"Q\n\nExplanation",
	"Q\n\n**Note:** names may repeat.",
	"~~~sql\nQ;\n~~~\n\n1. **SELECT name**: the column.\n2. ~WITH~ is optional.",
}

func wrap(wrapping, query string) string {
	return strings.NewReplacer("SQL", "SQL", "Q", query, "~", "`").Replace(wrapping)
}

func TestReadFindsTheQuery(t *testing.T) {
	p := gradetest.Problem(t, Load, record("SELECT 1", filling))
	for _, query := range []string{
		"SELECT name FROM pet",
		"SELECT p.name, 1.5\nFROM pet p\n\nWHERE kind = 'a; b. c' -- it's so\n  AND age IN (\n SELECT age FROM pet\n)",
		"WITH old AS (\n  SELECT * FROM pet\n)\nSELECT name FROM old\nUNION\nSELECT 'x'",
	} {
		for _, wrapping := range wrappings {
			if r := p.Read(wrap(wrapping, query)); r != (task.Reading{Kind: transcript.Attempt, Answer: query, Sure: true}) {
				t.Errorf("%q\nreads as %+v", wrap(wrapping, query), r)
			}
		}
	}
}

func TestReadChooses(t *testing.T) {
	p := gradetest.Problem(t, Load, record("SELECT 1", filling))
	for _, c := range []struct {
		reply, answer string
		sure          bool
	}{
		{"select name from pet", "select name from pet", true},
		{"Select name From pet", "Select name From pet", true},
		{"SELECT 1", "SELECT 1", true},
		{"SELECT ~a b~ FROM ~pet~", "SELECT ~a b~ FROM ~pet~", true},
		{"~~~sql\nSELECT a FROM t;\nSELECT b FROM t;\n~~~", "SELECT b FROM t", false},
		{"~~~sql\n-- one way\nSELECT a FROM t\n\n-- another\nWITH u AS (SELECT 1)\nSELECT b FROM u\n~~~", "WITH u AS (SELECT 1)\nSELECT b FROM u", false},
		{"~~~sql\nSELECT a FROM t\nUNION ALL\nSELECT b FROM t\n~~~", "SELECT a FROM t\nUNION ALL\nSELECT b FROM t", true},
		{"The query is \"SELECT a FROM t\".", "SELECT a FROM t", false},
		{"Try ~SELECT a FROM t~ and tell me what's there.", "SELECT a FROM t", false},
		{"SELECT a FROM t\n\nSELECT b FROM t", "SELECT b FROM t", false},
		{"~~~sql\nSELECT a FROM t\n~~~\nIn T-SQL:\n~~~sql\nSELECT TOP 1 b FROM t\n~~~", "SELECT TOP 1 b FROM t", false},
		{"~~~sql\nSELECT a FROM t\n~~~\nNo, rather:\nSELECT b FROM t", "SELECT b FROM t", false},
		{"~~~sql\nSELECT a FROM t\n~~~\nUnlike ~SELECT b FROM t~, it works.", "SELECT a FROM t", false},
		{"~~~sql\nSELECT a FROM t WHERE b\n~~~\n- ~SELECT a FROM t~ picks a.", "SELECT a FROM t WHERE b", true},
		{"~~~sql\nSELECT (SELECT b FROM u) FROM t\n~~~\nInside:\n~~~sql\nSELECT b FROM u\n~~~", "SELECT (SELECT b FROM u) FROM t", true},
		{"~~~sql\n(SELECT a FROM t) UNION (SELECT b FROM u)\n~~~", "(SELECT a FROM t) UNION (SELECT b FROM u)", true},
		{"SELECT a FROM t\nWHERE b ILIKE 'x'", "SELECT a FROM t\nWHERE b ILIKE 'x'", true},
		{"SELECT a FROM t\n\nWHERE b ILIKE 'x'", "SELECT a FROM t\n\nWHERE b ILIKE 'x'", true},
		{"SELECT a FROM t\nWHERE b =", "", false},
		{"~~~sql\nSELECT a FROM t WHERE b IN (SELECT b FROM u", "", false},
		{"That query still works.", "", true},
		{"You're welcome!", "", true},
		{"Yes, the ~SELECT a FROM t~ part is unchanged.", "", false},
		{"Just add:\n~~~sql\nORDER BY a\n~~~", "", false},
		{"~~~sql\nSELECT a FROM t WHERE b = 'x'\n~~~\nHm.\n~~~sql\nSELECT a FROM t WHERE b = 'X'\n~~~", "SELECT a FROM t WHERE b = 'X'", false},
		{"~~~sql\nSELECT a FROM t\n~~~\nFor comparison, my earlier, buggy version was:\n~~~sql\nSELECT b FROM t\n~~~", "SELECT a FROM t", false},
		{"~~~sql\nSELECT a FROM t\n~~~\nIf you want the ages too, use:\n~~~sql\nSELECT a, b FROM t\n~~~", "SELECT a FROM t", false},
		{"~~~sql\nSELECT a FROM t;\n-- wrong: it has no filter\nSELECT b FROM t;\n~~~", "SELECT a FROM t", false},
		{"This is wrong:\n~~~sql\nSELECT b FROM t\n~~~\nYou could also say:\n~~~sql\nSELECT a FROM t\n~~~", "SELECT a FROM t", false},
		{"~~~sql\nSELECT b FROM t\n~~~\nThat was wrong, so here is the corrected query:\n~~~sql\nSELECT a FROM t\n~~~", "SELECT a FROM t", false},
		{"~~~sql\nSELECT a FROM t\n~~~\n\nUser: now b\n\nAssistant:\n~~~sql\nSELECT b FROM t\n~~~", "SELECT a FROM t", true},
		{"SELECT a FROM t<|im_end|>\n<|im_start|>user\nnow b<|im_end|>\n<|im_start|>assistant\nSELECT b FROM t", "SELECT a FROM t", true},
		{"Should I select names from pet?", "", true},
		{"Select one from these.", "", true},
		{"I can SELECT the names for you. Update me when you know more.", "", true},
	} {
		if r := p.Read(wrap(c.reply, "Q")); r.Answer != wrap(c.answer, "Q") || r.Sure != c.sure || (r.Kind == transcript.Attempt) != (c.answer != "") {
			t.Errorf("%q\nreads as %+v, want %q, sure: %v", c.reply, r, c.answer, c.sure)
		}
	}
}

func FuzzRead(f *testing.F) {
	p := gradetest.Problem(f, Load, record("SELECT 1", filling))
	for _, wrapping := range wrappings {
		f.Add(wrap(wrapping, "SELECT name FROM pet"))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if r := p.Read(reply); !strings.Contains(reply, r.Answer) || (r.Kind == transcript.Attempt) != (r.Answer != "") {
			t.Errorf("reads as %+v", r)
		}
	})
}

func BenchmarkReadHostile(b *testing.B) {
	p := gradetest.Problem(b, Load, record("SELECT 1", filling))
	for name, unit := range map[string]string{"selects": "SELECT ", "lines": "SELECT a\n", "queries": "SELECT a FROM t;", "fences": "```SELECT 1"} {
		b.Run(name, func(b *testing.B) {
			reply := strings.Repeat(unit, 1<<20/len(unit))
			for b.Loop() {
				p.Read(reply)
			}
		})
	}
}
