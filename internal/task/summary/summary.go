// Package summary is the summary task.
package summary

import (
	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
)

// Load is a [task.Loader].
func Load(rec *dataset.Record) (task.Problem, error) {
	return nil, rec.Errorf("task", "summary is not supported yet")
}
