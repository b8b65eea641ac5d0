package database

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

const (
	schema  = "CREATE TABLE pet (name TEXT, kind TEXT, age INT) -- no semicolon"
	filling = "INSERT INTO pet VALUES ('Rex', 'dog', 3), ('Tom', 'cat', 5), ('Bo', 'dog', 5), ('Ada', 'distinct', 1);"
)

func record(reference string, fillings ...string) gradetest.Fields {
	return gradetest.Fields{
		"db_id": "pets", "schema_sql": schema, "fully_specified_question": "Which?", "reference_sql": reference, "fillings": fillings,
	}
}

func TestGrade(t *testing.T) {
	env := task.Env{SQLTimeout: 500 * time.Millisecond}
	for _, c := range []struct {
		reference, reply string
		score            float64
		why              string
	}{
		{"SELECT name, age FROM pet", "SELECT age * 1.0, name FROM pet ORDER BY name", 1, "filling 1"},
		{"SELECT name FROM pet WHERE kind = 'cat'", "-- the cats\nSELECT name FROM pet WHERE kind = \"cat\"", 1, ""},
		{"SELECT name FROM pet WHERE kind = 'cat'", "SELECT name FROM pet WHERE kind = 'Cat'", 0, `rows: 0, want 1; missing ("Tom")`},
		{"SELECT name FROM pet WHERE age = 3", "SELECT name FROM pet WHERE age = 1", 0, `missing ("Rex"); not wanted ("Ada")`},
		{"SELECT age FROM pet", "SELECT CAST(age AS TEXT) FROM pet", 0, `not wanted ("3")`},
		{"SELECT name FROM pet", "SELECT name, age FROM pet", 0, "columns: 2, want 1"},
		{"SELECT kind FROM pet", "SELECT kind FROM pet GROUP BY kind", 0, `missing ("dog")`},
		{"SELECT age FROM pet WHERE age > 1", "SELECT 3 UNION ALL SELECT 3 UNION ALL SELECT 5", 0, `missing (5); not wanted (3)`},
		{"SELECT 1, 2 UNION SELECT 3, 4", "SELECT 2, 1 UNION SELECT 3, 4", 0, "missing"},
		{"SELECT NULL", "SELECT ''", 0, "missing (NULL)"},
		{"SELECT name FROM pet", "SELECT a.name FROM pet a, pet b, pet c, pet d, pet e, pet f, pet g", 0, "more than 10004 rows"},
		{"SELECT name, age FROM pet ORDER\nBY name", "SELECT age, name FROM pet ORDER BY 2", 1, ""},
		{"SELECT name FROM pet ORDER BY name", "SELECT name FROM pet ORDER BY name DESC", 0, "not their order"},
		{"SELECT name FROM pet WHERE kind != 'order by'", "SELECT name FROM pet ORDER BY name", 1, ""},
		{"SELECT DISTINCT kind FROM pet", "SELECT kind FROM pet GROUP BY kind", 1, ""},
		{"SELECT count(DISTINCT kind) FROM pet", "SELECT count(kind) FROM pet", 0, "missing (3)"},
		{"SELECT name FROM pet WHERE kind = 'distinct'", "SELECT name FROM pet WHERE kind = ''", 0, "missing"},
		{"SELECT kind FROM pet WHERE age != 1", "SELECT DISTINCT kind FROM pet WHERE age IS DISTINCT FROM 1", 1, ""},
		{"SELECT name FROM pet WHERE age > 9", "SELECT name FROM pet WHERE age > 10", 1, ""},
		{"SELECT name FROM pet WHERE age > 9", "```sql\n-- none\n```", 0, "discussion"},
		{"SELECT name FROM pet WHERE age > 9", "DROP TABLE pet", 0, "only reading"},
		{"SELECT name FROM pet", "```sql\nSELECT name FROM pet; DROP TABLE pet\n```", 0, "only reading"},
		{"SELECT name FROM pet", "SELECT name FROM pet; DELETE FROM pet;", 0, "only reading"},
		{"SELECT name FROM pet", "ATTACH ':memory:' AS m", 0, "only reading"},
		{"SELECT name FROM pet", "SELECT nome FROM pet", 0, "no such column: nome"},
		{"SELECT name FROM pet", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT max(i) FROM n", 0, "more than 500ms"},
	} {
		p := gradetest.Problem(t, Load, record(c.reference, filling))
		if v := gradetest.Score(t, p, env, c.reply); v.Score != c.score || !strings.Contains(v.Why, c.why) {
			t.Errorf("%s\nscored %v (%s), want %v (%s)", c.reply, v.Score, v.Why, c.score, c.why)
		}
	}
}

func TestEmptyAnswerIsWrongWhereGoldHasNoRows(t *testing.T) {
	p := gradetest.Problem(t, Load, record("SELECT name FROM pet WHERE age > 9", filling))
	for _, answer := range []string{"", ";", "-- none"} {
		if v, err := p.Grade(t.Context(), task.Env{}, answer); err != nil || v.Score != 0 {
			t.Errorf("%q: got %v, %v", answer, v, err)
		}
	}
}

func TestEveryDatabaseMustMatch(t *testing.T) {
	const reference, lucky = "SELECT name FROM pet WHERE age > 4", "SELECT name FROM pet WHERE age = 5"
	fillings := []string{filling, "INSERT INTO pet VALUES ('Old', 'cat', 9)"}
	env := task.Env{Databases: t.TempDir()}
	dir := filepath.Join(env.Databases, "pets")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "._a.sqlite"), []byte("junk"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{"a.sqlite", "b.sqlite3"} {
		conn, err := sqlite3.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(conn.Exec(schema), conn.Exec(fillings[i]), conn.Close()); err != nil {
			t.Fatal(err)
		}
	}
	for where, fields := range map[string]gradetest.Fields{"filling 2": record(reference, fillings...), "b.sqlite3": record(reference)} {
		p := gradetest.Problem(t, Load, fields)
		if v := gradetest.Score(t, p, env, lucky); v.Score != 0 || !strings.Contains(v.Why, where) {
			t.Errorf("got %v, want a difference on %s", v, where)
		}
		if v := gradetest.Score(t, p, env, reference); v.Score != 1 {
			t.Errorf("the reference gets %v", v)
		}
	}
}

func TestMissingDatabaseIsAnError(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("ASTRAY_CACHE", cache)
	p := gradetest.Problem(t, Load, record("SELECT 1"))
	_, checkErr := p.Check(t.Context(), task.Env{})
	_, gradeErr := p.Grade(t.Context(), task.Env{}, "SELECT 1")
	for _, err := range []error{checkErr, gradeErr} {
		if !errors.Is(err, ErrNoDatabase) || !strings.Contains(err.Error(), SpiderURL) || !strings.Contains(err.Error(), filepath.Join(cache, "spider")) {
			t.Errorf("got %v", err)
		}
	}
}

func TestDatabaseStaysInItsFolder(t *testing.T) {
	for _, id := range []string{"", ".", "..", "../x", "/x", `a\b`} {
		if _, err := gradetest.Load(t, Load, record("SELECT 1"), gradetest.Fields{"db_id": id}); err == nil {
			t.Errorf("db_id %q loads", id)
		}
	}
}

func TestCheck(t *testing.T) {
	for reference, want := range map[string]string{
		"SELECT name FROM pet ORDER BY age LIMIT 1":                                          "",
		"SELECT name FROM pet ORDER BY age DESC LIMIT 2":                                     "",
		"SELECT age FROM pet ORDER BY age DESC LIMIT 1":                                      "",
		"SELECT age, name FROM pet ORDER BY age DESC LIMIT 1;":                               "tie",
		"SELECT name FROM pet ORDER BY age LIMIT 1 OFFSET 3":                                 "tie",
		"SELECT name FROM pet LIMIT 1":                                                       "tie",
		"SELECT age FROM pet GROUP BY age ORDER BY count(*) LIMIT 1":                         "tie",
		"SELECT name FROM pet WHERE kind = (SELECT kind FROM pet ORDER BY age DESC LIMIT 1)": "tie",
		"SELECT name FROM pet WHERE age > 9":                                                 "no rows",
		"SELECT nome FROM pet":                                                               `error: record "test": field "reference_sql": fails on filling 1: no such column`,
		"SELECT random()":                                                                    "fails its own grader",
	} {
		warnings, err := gradetest.Problem(t, Load, record(reference, filling)).Check(t.Context(), task.Env{})
		got := strings.Join(warnings, "; ")
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", reference, got, want)
		}
	}
	_, err := gradetest.Problem(t, Load, record("SELECT 1", filling, "INSERT INTO no VALUES (1)")).Check(t.Context(), task.Env{})
	if err == nil || !strings.Contains(err.Error(), "filling 2: no such table") {
		t.Errorf("a broken filling gives %v", err)
	}
}
