// Package actions is the actions task.
package actions

import (
	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
)

// Load is a [task.Loader].
func Load(rec *dataset.Record) (task.Problem, error) {
	return nil, rec.Errorf("task", "actions is not supported yet")
}
