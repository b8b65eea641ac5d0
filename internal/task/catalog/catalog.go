// Package catalog finds the task that a record names.
package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions"
	"github.com/astray-eval/astray/internal/task/code"
	"github.com/astray-eval/astray/internal/task/custom"
	"github.com/astray-eval/astray/internal/task/data2text"
	"github.com/astray-eval/astray/internal/task/database"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/task/summary"
	"github.com/astray-eval/astray/internal/task/translation"
)

var loaders = map[string]task.Loader{
	"actions":     actions.Load,
	"code":        code.Load,
	"custom":      custom.Load,
	"data2text":   data2text.Load,
	"database":    database.Load,
	"math":        math.Load,
	"summary":     summary.Load,
	"translation": translation.Load,
}

// Names returns the name of every task, sorted.
func Names() []string { return slices.Sorted(maps.Keys(loaders)) }

// Load makes a record of any task playable.
func Load(rec *data.Record) (task.Problem, error) {
	load, ok := loaders[rec.Task]
	if !ok {
		return nil, rec.Errorf("task", "unknown task %q; use one of %s", rec.Task, strings.Join(Names(), ", "))
	}
	return load(rec)
}
