package report

import (
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// Common returns, for each instruction that is scored in all the cells, its
// scores in each. Instructions are the same if they have the same id and
// content; in an imported cell, whose content may be unknown, the id is enough.
func Common(cells ...*Cell) [][]Scores {
	imported := slices.ContainsFunc(cells, func(c *Cell) bool { return c.condition().Imported })
	key := func(s Scores) string {
		if imported {
			return s.Instruction.TaskID
		}
		return s.Instruction.Hash
	}
	rows := make([][]Scores, len(cells[0].Scores))
	index := make(map[string]int, len(rows))
	for i, s := range cells[0].Scores {
		rows[i], index[key(s)] = append(make([]Scores, 0, len(cells)), s), i
	}
	for column, c := range cells[1:] {
		for _, s := range c.Scores {
			if i, ok := index[key(s)]; ok && len(rows[i]) == column+1 {
				rows[i] = append(rows[i], s)
			}
		}
	}
	return slices.DeleteFunc(rows, func(row []Scores) bool { return len(row) < len(cells) })
}

// Column estimates the mean of a figure in one column of rows from [Common].
// Estimates from the same rows are paired.
func Column(rows [][]Scores, column int, figure func(Scores) float64) stats.Estimate {
	obs := make([]stats.Obs, len(rows))
	for i, row := range rows {
		in := row[0].Instruction
		for _, s := range row {
			if in.Group == "" { // an imported side may not know it
				in = s.Instruction
			}
		}
		obs[i] = stats.Obs{Unit: UnitOf(in), Value: figure(row[column])}
	}
	return stats.Mean(obs)
}

// baseline returns the cell that c is compared with, or nil. It is in the baseline
// of c's setting, and differs from c in nothing else or, failing that, the least.
func baseline(c *Cell, cells []*Cell) *Cell {
	want := c.setting().Baseline
	var best *Cell
	var least []int
	for _, base := range cells {
		if base.Setting != want || base.Task != c.Task || base.Remedy != transcript.NoRemedy && base.Remedy != c.Remedy {
			continue
		}
		otherData := base.Stored.Data != c.Stored.Data
		if otherData && len(Common(c, base)) == 0 {
			continue
		}
		distance := []int{
			count(otherData),
			count(base.Stored.Wording != c.Stored.Wording),
			count(base.condition().ModelConfig != c.condition().ModelConfig),
			count(decimal(base.Temperature) != decimal(c.Temperature)),
			len(Differences(base, c)),
			count(base.Remedy != transcript.NoRemedy),
		}
		if best == nil || slices.Compare(distance, least) < 0 {
			best, least = base, distance
		}
	}
	return best
}

// untreated returns the cell that c would be without its remedy, or nil. A setting
// that improves on another counts as a remedy, which the user applies.
func untreated(c *Cell, cells []*Cell) *Cell {
	want := c.Identity
	switch {
	case c.setting().SingleTurn:
		return nil
	case c.Remedy != transcript.NoRemedy:
		want.Remedy = transcript.NoRemedy
	case c.setting().Improves != "":
		want.Setting = c.setting().Improves
	default:
		return nil
	}
	var nearest *Cell // logs may name the user or judge otherwise in each setting
	for _, other := range cells {
		if other.Task != c.Task || other.treatment() != want.treatment() {
			continue
		}
		differences := len(Differences(c, other))
		if differences == 0 {
			return other
		}
		if c.condition().Imported && other.condition().Imported && (nearest == nil || differences < len(Differences(c, nearest))) {
			nearest = other
		}
	}
	return nearest
}
