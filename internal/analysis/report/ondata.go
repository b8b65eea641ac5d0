package report

import (
	"context"

	"github.com/astray-eval/astray/internal/store"
)

// OnData reports on the cells of the named run that are on one version of the data.
func OnData(ctx context.Context, st *store.Store, name, data string) (*Report, error) {
	run, err := st.Run(ctx, name)
	if err != nil {
		return nil, err
	}
	return Build(ctx, st, []store.Run{run}, Options{Keep: func(c store.Cell) bool { return c.Data == data }})
}
