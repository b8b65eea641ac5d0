package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/astray-eval/astray/internal/testkit"
)

// petsShell returns a shell whose one record asks for the pets older than 3,
// and a model that asks for those older than the number of the turn.
func petsShell(t *testing.T) (sh *shell, server *testkit.Server, run []string) {
	sh = newShell(t)
	sh.write("astray.yaml", "databases: dbs\n")
	sh.write("tasks.jsonl", `{"task_id": "old", "task": "database", "db_id": "pets", "schema_sql": "CREATE TABLE pet (age INT);",`+
		` "fully_specified_question": "What are the ages of the pets older than 3?", "reference_sql": "SELECT age FROM pet WHERE age > 3",`+
		` "shards": ["list some pets", "just their ages", "the old ones", "older than 3"]}`)
	server = testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		return testkit.Answer{Text: fmt.Sprintf("```sql\nSELECT age FROM pet WHERE age > %d\n```", min(len(c.Said("user")), 3))}
	})
	return sh, server, []string{"run", "--model", server.Model("m"), "--data", "tasks.jsonl", "--setting", "full,sharded", "--runs", "2"}
}

// writePets makes the record's database, with one pet of 9 and one of the given age.
func (sh *shell) writePets(age int) {
	sh.t.Helper()
	sh.write("dbs/pets/pets.sqlite", "")
	db, err := sqlite3.Open(sh.path("dbs/pets/pets.sqlite"))
	if err != nil {
		sh.t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(fmt.Sprintf("CREATE TABLE pet (age INT); INSERT INTO pet VALUES (9), (%d)", age)); err != nil {
		sh.t.Fatal(err)
	}
}

func TestRegradeReopensWhatStoppedOnAWrongVerdict(t *testing.T) {
	sh, server, run := petsShell(t)
	sh.writePets(1) // which lets the first guess pass
	sh.ok(run...)
	wantSame(t, "calls", len(server.Calls()), 2*(1+1))
	wantText(t, sh.ok("regrade").stdout, "Regraded 4", "0 changed", "0 are now unfinished")

	sh.writePets(3)
	out := sh.ok("regrade")
	wantText(t, out.stdout+out.stderr, "2 changed", "2 are now unfinished", `"astray run" continues`)
	wantSame(t, "performance in full", *sh.onlyCell("full").Performance.Value, 0)
	cell := sh.onlyCell("sharded")
	wantSame(t, "scored and unfinished", []int{cell.Conversations, cell.Unfinished}, []int{0, 2})
	wantSame(t, "calls after regrading", len(server.Calls()), 2*(1+1))

	sh.ok(run...)
	wantSame(t, "calls, from the last stored turn", len(server.Calls()), 2*(1+3))
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 100)

	// Turns that one regrading leaves out are still there for the next.
	for _, age := range []int{1, 3} {
		sh.writePets(age)
		wantText(t, sh.ok("regrade").stdout, "0 are now unfinished")
	}
	sh.ok(run...)
	wantSame(t, "calls in all", len(server.Calls()), 2*(1+3))
}

func TestRegradeThatCannotGradeKeepsTheVerdicts(t *testing.T) {
	sh, _, run := petsShell(t)
	wantText(t, sh.exits(2, "regrade").stderr, "no store")
	sh.writePets(1)
	sh.ok(run...)
	before := sh.readReport()
	wantText(t, sh.exits(2, "regrade", "other").stderr, `no run "other"`, "tasks")
	if err := os.RemoveAll(sh.path("dbs")); err != nil {
		t.Fatal(err)
	}
	wantText(t, sh.exits(1, "regrade").stderr, "pets", "old verdicts")
	wantSame(t, "report", sh.readReport(), before)
}
