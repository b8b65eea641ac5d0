// Package suite generates the built-in instructions from a seed.
//
// Each instruction fills in a template whose later shards state one fact each,
// and its gold answer is computed from those facts. The output depends on the
// suite's version and the options alone: not on the platform or the Go release.
package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// Options choose a suite's records. The zero value gives its default set.
type Options struct {
	Seed  int64    // demo ignores it
	Count int      // records for each task; 0 is the suite's default
	Tasks []string // empty is all that the suite has
}

// A suite is a named set of tasks.
type suite struct {
	name    string
	version int  // raised whenever any record changes
	fixed   bool // ignores the seed
	rounds  int  // default records for each template
	level   level
	parts   []part
}

// A part is one task of a suite. Its templates are built on demand.
type part struct {
	task      string
	templates func(level) []*template
}

var suites = []suite{
	{name: "demo", version: 2, fixed: true, rounds: 2, parts: []part{{"math", demoMath}, {"custom", demoWriting}}},
	{name: "easy", version: 2, rounds: 3, level: easy, parts: mainTasks},
	{name: "standard", version: 2, rounds: 5, level: standard, parts: mainTasks},
	{name: "traps", version: 2, rounds: 2, parts: []part{{"custom", traps}}},
}

var mainTasks = []part{
	{"math", wordProblems},
	{"custom", writings},
	{"actions", errands},
	{"database", questions},
	{"code", exercises},
	{"data2text", tables},
	{"summary", summaries},
}

// Names returns the names of the built-in suites.
func Names() []string {
	names := make([]string, len(suites))
	for i, s := range suites {
		names[i] = s.name
	}
	return names
}

// Version returns a number that changes whenever the suite's records do, or 0
// if there is no such suite.
func Version(name string) int { return find(name).version }

// Tasks returns the tasks that the suite has.
func Tasks(name string) []string {
	var tasks []string
	for _, p := range find(name).parts {
		tasks = append(tasks, p.task)
	}
	return tasks
}

func find(name string) suite {
	for _, s := range suites {
		if s.name == name {
			return s
		}
	}
	return suite{}
}

// Generate returns the records of the named suite. Tasks take turns, as do each
// task's templates, so any prefix is as varied as it can be and a larger count
// extends a smaller one. No record repeats: a template that is used up drops
// out, and it is an error if all of a task's do.
func Generate(name string, o Options) ([]*data.Record, error) {
	var records []*data.Record
	err := Each(name, o, func(r *data.Record) error {
		records = append(records, r)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Each passes the records of [Generate] to use one by one, without keeping
// them. It stops at the first error.
func Each(name string, o Options, use func(*data.Record) error) error {
	sources, err := open(name, o)
	if err != nil {
		return err
	}
	for i := 0; len(sources) > 0; i++ {
		for _, src := range sources {
			rec, err := src.record(i)
			if err != nil {
				return err
			}
			if err := use(rec); err != nil {
				return err
			}
		}
		sources = slices.DeleteFunc(sources, func(src *source) bool { return src.count == i+1 })
	}
	return nil
}

// open checks the options and returns a source for each task they ask for.
func open(name string, o Options) ([]*source, error) {
	s, tasks := find(name), Tasks(name)
	if s.version == 0 {
		return nil, fmt.Errorf("unknown suite %q; use one of %s", name, strings.Join(Names(), ", "))
	}
	if o.Count < 0 {
		return nil, fmt.Errorf("cannot generate %d records; the count must be positive", o.Count)
	}
	for _, task := range o.Tasks {
		if !slices.Contains(tasks, task) {
			return nil, fmt.Errorf("suite %s has no task %q; it has %s", name, task, strings.Join(tasks, ", "))
		}
	}
	var sources []*source
	for _, p := range s.parts {
		if len(o.Tasks) == 0 || slices.Contains(o.Tasks, p.task) {
			sources = append(sources, newSource(s, p, o))
		}
	}
	return sources, nil
}
