// Package catalog finds the task that a record names.
package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions"
	"github.com/astray-eval/astray/internal/task/checkpoints"
	"github.com/astray-eval/astray/internal/task/code"
	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/task/custom"
	"github.com/astray-eval/astray/internal/task/data2text"
	"github.com/astray-eval/astray/internal/task/database"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/task/summary"
	"github.com/astray-eval/astray/internal/task/translation"
	"github.com/astray-eval/astray/internal/task/world"
)

// An entry is what is known of a task without any of its records.
type entry struct {
	load task.Loader
	// everyTurn says that its turns are scripted, and that each asks for an answer.
	everyTurn bool

	// Its verdicts may depend on the version of this program, which is part of
	// astray unless it is installed.
	program   string
	version   func() string
	installed bool
}

var tasks = map[string]entry{
	"actions":     {load: actions.Load},
	"checkpoints": {load: checkpoints.Load},
	"code":        {load: code.Load, program: "Python", version: sandbox.Version, installed: true},
	"custom":      {load: custom.Load},
	"data2text":   {load: data2text.Load, everyTurn: true},
	"database":    {load: database.Load, program: "SQLite", version: database.SQLiteVersion},
	"math":        {load: math.Load},
	"script":      {load: custom.LoadScript},
	"summary":     {load: summary.Load, everyTurn: true},
	"translation": {load: translation.Load, everyTurn: true},
	"world":       {load: world.Load},
}

func init() {
	for _, name := range data.BenchmarkTasks {
		tasks[name] = entry{load: benchmark.Load}
	}
}

// Names returns the name of every task, sorted.
func Names() []string { return slices.Sorted(maps.Keys(tasks)) }

// Load makes a record of any task playable.
func Load(rec *data.Record) (task.Problem, error) {
	t, ok := tasks[rec.Task]
	if !ok {
		return nil, rec.Errorf("task", "unknown task %q; use one of %s", rec.Task, strings.Join(Names(), ", "))
	}
	return t.load(rec)
}

// LoadJSON is [Load] for a record that comes from no file, such as a stored one.
func LoadJSON(record []byte) (task.Problem, error) {
	rec, err := data.Parse(record, data.Position{})
	if err != nil {
		return nil, err
	}
	return Load(rec)
}

// AnswersEveryTurn reports whether the named task has scripted turns, each of
// which asks for an answer. It serves where a log has no record to ask.
func AnswersEveryTurn(name string) bool { return tasks[name].everyTurn }

// GraderVersions returns the versions of the programs that grade the problems,
// by their names. Those installed on this machine count only if it grades.
func GraderVersions(problems []task.Problem, gradesHere bool) map[string]string {
	versions := make(map[string]string)
	for _, p := range problems {
		t := tasks[p.Record().Task]
		if _, known := versions[t.program]; t.program != "" && !known && (gradesHere || !t.installed) {
			versions[t.program] = t.version()
		}
	}
	return versions
}
