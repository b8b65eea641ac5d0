// Package database is the database task.
package database

import (
	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
)

// Load is a [task.Loader].
func Load(rec *dataset.Record) (task.Problem, error) {
	return nil, rec.Errorf("task", "database is not supported yet")
}
