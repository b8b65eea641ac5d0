// Package translation is the translation task.
package translation

import (
	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/task"
)

// Load is a [task.Loader].
func Load(rec *dataset.Record) (task.Problem, error) {
	return nil, rec.Errorf("task", "translation is not supported yet")
}
