// Package suite generates the built-in instructions from a seed.
//
// Each instruction fills in a template, and its gold answer is computed from the facts
// that were drawn. The templates of the suites that have a difficulty are in the
// packages below this one; those here state one fact in each later shard. The output depends on the
// suite's version and the options alone: not on the platform or the Go release.
package suite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/agent"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	hardactions "github.com/astray-eval/astray/internal/data/suite/hard/actions"
	hardcode "github.com/astray-eval/astray/internal/data/suite/hard/code"
	harddatabase "github.com/astray-eval/astray/internal/data/suite/hard/database"
	hardmath "github.com/astray-eval/astray/internal/data/suite/hard/math"
	"github.com/astray-eval/astray/internal/data/suite/long"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Options choose a suite's records. The zero value gives its default set.
type Options struct {
	Seed       int64    // demo ignores it
	Count      int      // records for each task; 0 is the suite's default
	Tasks      []string // empty is all that the suite has
	Split      data.Split
	Difficulty int    // 0 for all that the suite spans; only for one that has any
	Group      string // the one template that is wanted; empty for all
}

func (o Options) wants(group string) bool {
	return (o.Group == "" || group == o.Group) && o.Split.Holds(group, "")
}

// A suite is a named set of tasks.
type suite struct {
	name    string
	about   string
	version int  // raised whenever any record changes
	fixed   bool // ignores the seed
	rounds  int  // default records for each template
	level   level
	parts   []part
	scaled  []scaledPart // in place of parts

	defaults Defaults
}

// Defaults say how a suite is played unless the user says otherwise. What is zero is
// as for any data.
type Defaults struct {
	Settings []string
	Runs     int
}

// DefaultsOf returns those of the named suite, which are zero if there is none.
func DefaultsOf(name string) Defaults { return find(name).defaults }

// About says in a few words what the named suite is for.
func About(name string) string { return find(name).about }

// HasDifficulty reports whether the named suite's records have one.
func HasDifficulty(name string) bool { return find(name).scaled != nil }

// A part is one task of a suite. Its templates are built on demand.
type part struct {
	task      string
	templates func(level) []*template
}

var suites = []suite{
	{
		name: "demo", about: "short requests for a tiny model", version: 2, fixed: true, rounds: 2,
		parts: []part{{"math", demoMath}, {"custom", demoWriting}},
	},
	{name: "easy", about: "seven tasks for small models", version: 2, rounds: 3, level: easy, parts: mainTasks},
	{name: "standard", about: "seven tasks for capable models", version: 2, rounds: 5, level: standard, parts: mainTasks},
	{name: "traps", about: "chats that a remedy may spoil", version: 2, rounds: 2, parts: []part{{"custom", traps}}},
	{name: "hard", about: "hard math, code, queries and calls", version: 1, scaled: hardTasks},
	{name: "long", about: "long conversations with checkpoints", version: 1, scaled: longTasks, defaults: withoutConcat},
	{name: "agent", about: "tools that change a small world", version: 1, scaled: agentTasks, defaults: withoutConcat},
	{
		name: "track", about: "hard, long and agent, for a scorecard",
		version:  1, // raised with any of the three that it draws on
		scaled:   slices.Concat(at(hardTasks, 3, 4, 5), at(longTasks, 4), at(agentTasks, 3, 5)),
		defaults: Defaults{Settings: []string{"full", "sharded", "pushback"}, Runs: 1},
	},
}

var (
	hardTasks = []scaledPart{
		{"hard", "math", hardmath.Templates, everyLevel},
		{"hard", "code", hardcode.Templates, everyLevel},
		{"hard", "database", harddatabase.Templates, everyLevel},
		{"hard", "actions", hardactions.Templates, everyLevel},
	}
	longTasks  = []scaledPart{{"long", "checkpoints", long.Templates, everyLevel}}
	agentTasks = []scaledPart{{"agent", "world", agent.Templates, everyLevel}}

	withoutConcat = Defaults{Settings: []string{"full", "sharded"}}
)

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
	for _, p := range find(name).scaled {
		tasks = append(tasks, p.task)
	}
	return tasks
}

// afterName matches what follows a suite's name in an id: a seed, unless the suite
// ignores it, then the task or template, and a number.
var afterName = lazyre.New(`^(?:s-?\d+-.+|([a-z]+))-\d+$`)

// IsID reports whether id has the form that the records of a built-in suite have.
func IsID(id string) bool {
	name, rest, _ := strings.Cut(id, "-")
	s, m := find(name), afterName().FindStringSubmatch(rest)
	switch {
	case s.version == 0 || m == nil:
		return false
	case s.fixed:
		return slices.Contains(Tasks(name), m[1])
	}
	return m[1] == ""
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
	queues, err := open(name, o)
	if err != nil {
		return err
	}
	for len(queues) > 0 {
		for _, q := range queues {
			rec, err := q.next(o.wants)
			if err != nil {
				return err
			}
			if err := use(rec); err != nil {
				return err
			}
		}
		queues = slices.DeleteFunc(queues, func(q *queue) bool { return q.left == 0 })
	}
	return nil
}

// A queue is the records that are still wanted of one task.
type queue struct {
	source interface {
		// record returns record i, or nil if its group is not wanted. Calls come in order, from 0.
		record(i int, wanted func(group string) bool) (*data.Record, error)
		groups() []string
	}
	drawn, left int
}

// next passes over the records that are not wanted, so that each of the rest is the same under any options.
func (q *queue) next(wanted func(group string) bool) (*data.Record, error) {
	for {
		rec, err := q.source.record(q.drawn, wanted)
		if q.drawn++; err != nil || rec != nil {
			q.left--
			return rec, err
		}
	}
}

// open checks the options and returns a queue for each task that they ask for, and
// that has a template in the split.
func open(name string, o Options) ([]*queue, error) {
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
	if o.Difficulty != 0 && (s.scaled == nil || o.Difficulty < 1 || o.Difficulty > gen.MaxDifficulty) {
		return nil, ErrDifficulty
	}
	var queues []*queue
	add := func(q *queue, rounds int) {
		groups := slices.DeleteFunc(q.source.groups(), func(group string) bool { return !o.wants(group) })
		if q.left = cmp.Or(o.Count, rounds*len(groups)); len(groups) > 0 {
			queues = append(queues, q)
		}
	}
	wanted := func(task string) bool { return len(o.Tasks) == 0 || slices.Contains(o.Tasks, task) }
	for _, p := range s.parts {
		if wanted(p.task) {
			add(&queue{source: newSource(s, p, o)}, s.rounds)
		}
	}
	for _, p := range s.scaled {
		if wanted(p.task) {
			add(&queue{source: newScaledSource(p, o)}, len(p.levels))
		}
	}
	return queues, nil
}

// ErrDifficulty says that a difficulty is out of range, or that the data has none.
var ErrDifficulty = errors.New("--difficulty takes 1 to 5, and is for the suites hard, long, agent and track")
