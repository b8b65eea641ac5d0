package report_test

import (
	"testing"

	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestWhenTheScoreByTurnHasHalved(t *testing.T) {
	// A row is one instruction's turns, of which each x fails.
	for name, c := range map[string]struct {
		rows []string
		want string
	}{
		"a steady fall":           {[]string{"......", "...xxx", "..xxxx", ".....x"}, "has halved at turn 4"},
		"one bad turn":            {[]string{"..x...", "..x...", "..x...", "......"}, "has not halved by turn 6"},
		"a lucky turn afterwards": {[]string{".xx.xx", ".xx.xx", ".xx.xx", ".xxxxx"}, "has halved at turn 2"},
		"long ones that are hard": {[]string{"..", "..", "..", "..", "xxxxxx", "xxxxxx", "......"}, "has not halved by turn 6"},
		"a start near nothing":    {[]string{".xx", "xxx", "xxx", "xxx", "xxx", "xxx"}, "starts too low"},
	} {
		cell := rt.Scripts(len(c.rows), 1, func(i, _ int) transcript.Conversation {
			var failed []transcript.Check
			for turn, mark := range c.rows[i] {
				if mark == 'x' {
					failed = append(failed, refundIn(turn+1))
				}
			}
			return rt.Checked(len(c.rows[i]), failed...)
		})
		cell.Setting, cell.Task = sim.Sharded, "checkpoints"
		t.Run(name, func(t *testing.T) { wantText(t, build(t, cell).Cells[0].HalvingInWords(), c.want) })
	}
}
