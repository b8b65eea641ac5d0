package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/cluster"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
)

// lastPlayed is how fresh a run's results were before this command.
type lastPlayed struct {
	when        time.Time // zero if the run is new
	uncollected int       // conversations on Temporal, which a tally counts as stored once they are collected
}

func readLastPlayed(ctx context.Context, st *store.Store, name string) (lastPlayed, error) {
	stored, err := st.Run(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return lastPlayed{}, nil
	} else if err != nil {
		return lastPlayed{}, err
	}
	n, err := cluster.Uncollected(ctx, st, name)
	return lastPlayed{stored.Played, n}, err
}

// update stores the date of the run's results, and says so if the command played nothing:
// astray cannot see a change inside an application, and old results must not pass for new.
func (l lastPlayed) update(cmd *cobra.Command, w *store.Writer, name string, tally run.Tally) error {
	switch {
	case tally.Planned == 0: // it never began
		return nil
	case l.when.IsZero() || l.uncollected > 0 || tally.Scored > tally.Stored+tally.Rescored:
		return w.NotePlayed(name, time.Now())
	case tally.Stored == tally.Planned:
		notef(cmd, "Nothing was played: the run %q already has its %s, and was last played on %s. "+
			"For fresh results, give another --name.",
			name, number.Plural(tally.Planned, "conversation"), l.when.Format("2006-01-02 at 15:04 MST"))
	}
	return w.NotePlayed(name, l.when) // or a run that had no date would take that of this start
}
