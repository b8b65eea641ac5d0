// Package math is the math task.
package math

import (
	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
)

// Load is a [task.Loader].
func Load(rec *dataset.Record) (task.Problem, error) {
	return nil, rec.Errorf("task", "math is not supported yet")
}
