// Package database is the task of writing a SQL query, after Spider.
package database

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// ErrNoDatabase marks a record whose database files are absent.
var ErrNoDatabase = errors.New("missing database")

// SpiderURL is the page that links to Spider's databases.
const SpiderURL = "https://github.com/taoyds/test-suite-sql-eval"

// SQLiteVersion returns the version of the SQLite that runs queries. It decides
// which row wins a tie.
func SQLiteVersion() string { return sqlbox.Version() }

// Folder returns the folder that holds a folder of files for each db_id.
func Folder(env task.Env) (string, error) {
	if env.Databases != "" {
		return env.Databases, nil
	}
	return cachedir.Path("spider")
}

type fields struct {
	DB        string   `json:"db_id"`
	Schema    string   `json:"schema_sql"`
	Question  string   `json:"fully_specified_question"`
	Reference string   `json:"reference_sql"`
	Fillings  []string `json:"fillings"`
}

type problem struct {
	task.Plain
	fields
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	p := &problem{Plain: task.Plain{Rec: rec}}
	if err := rec.Decode(&p.fields); err != nil {
		return nil, err
	}
	switch {
	case strings.TrimSpace(p.Schema) == "":
		return nil, rec.Errorf("schema_sql", "want the CREATE TABLE statements")
	case strings.TrimSpace(p.Question) == "":
		return nil, rec.Errorf("fully_specified_question", "want the whole question")
	case strings.TrimSpace(p.Reference) == "":
		return nil, rec.Errorf("reference_sql", "want the right query")
	case len(p.Fillings) == 0 && (p.DB == "." || !filepath.IsLocal(p.DB) || strings.ContainsAny(p.DB, `/\`)):
		return nil, rec.Errorf("db_id", `found %q, want the name of a folder of databases, or else "fillings"`, p.DB)
	}
	return p, nil
}

func (p *problem) HasRightAnswer() bool { return true }

func (p *problem) Traits() task.Traits {
	return task.Traits{
		GradeIsSlow: true,
		Answer:      "the one complete SQL query that the reply settles on, copied as written",
		Revisions:   task.Revisions{Grading: 1},
	}
}

func (p *problem) System() string {
	return "You help a user write a SQL query for a SQLite database. Put a query in a ```sql block. " +
		"If something is unclear, you may ask about it.\n\nThe database has this schema:\n\n" + p.Schema
}

func (p *problem) Full() string { return p.Question }

// An instance is one of the databases on which a query must be right.
type instance struct {
	sqlbox.Database
	name string
}

// instances returns the record's fillings, or else its files.
func (p *problem) instances(env task.Env) ([]instance, error) {
	var all []instance
	for i, filling := range p.Fillings {
		all = append(all, instance{sqlbox.Database{Script: p.Schema + "\n;\n" + filling}, fmt.Sprintf("filling %d", i+1)})
	}
	if len(all) > 0 {
		return all, nil
	}
	root, err := Folder(env)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, p.DB)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, p.Rec.Errorf("db_id", "%w", err)
	}
	for _, e := range entries {
		if !e.IsDir() && isDatabase(e.Name()) {
			all = append(all, instance{sqlbox.Database{File: filepath.Join(dir, e.Name())}, e.Name()})
		}
	}
	if len(all) == 0 {
		return nil, p.Rec.Errorf("db_id", "%w %s: no *.sqlite file in %s; download Spider's databases by the link at %s "+
			"and put each one's folder in %s, or name another folder with --databases", ErrNoDatabase, p.DB, dir, SpiderURL, root)
	}
	return all, nil
}

// isDatabase matches *.sqlite*, but not what SQLite or macOS leave beside one.
func isDatabase(name string) bool {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if strings.HasSuffix(name, suffix) {
			return false
		}
	}
	return strings.Contains(name, ".sqlite") && !strings.HasPrefix(name, "._")
}
