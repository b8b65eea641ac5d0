package diagnose

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/text/facts"
	"github.com/astray-eval/astray/internal/transcript"
)

// The places of a turn in its conversation.
const (
	opening = iota
	middle
	closing
)

func placeOf(turn, turns int) int {
	switch turn {
	case 0:
		return opening
	case turns - 1:
		return closing
	}
	return middle
}

// textsPerCell bounds the conversations whose text is read to see which turns their
// last reply draws on. That takes most of a diagnosis's time, and its cells share it.
func textsPerCell(cells int) int { return max(600/cells, 100) }

// readMiddles takes the first runs of every instruction before the later ones of any.
func (s *survey) readMiddles(ctx context.Context, k *cellWithControls, all [][]play, texts int) error {
	var chosen []play
	for _, runs := range all {
		problem, err := k.problems.get(ctx, runs[0].instruction.ID)
		if err != nil {
			return err
		}
		_, cites := problem.(task.Citer)
		for _, p := range runs {
			telling := cites || p.exemplar != 0 && (p.strayed() || !p.failed())
			if n := len(p.turns); problem != nil && !p.checked && telling && n >= 3 && isAttempt(p.turns[n-1]) {
				chosen = append(chosen, p)
			}
		}
	}
	if !slices.ContainsFunc(chosen, play.failed) && !catalog.AnswersEveryTurn(k.cell.Task) {
		return nil
	}
	slices.SortStableFunc(chosen, func(a, b play) int { return a.number - b.number })

	needs := make(map[*instructionScores][][]string)
	for _, p := range chosen[:min(len(chosen), texts)] {
		problem, err := k.problems.get(ctx, p.instruction.ID)
		if err != nil {
			return err
		}
		c, err := k.st.Conversation(ctx, p.id)
		if err != nil {
			return err
		}
		turns := c.Counted()
		if len(turns) != len(p.turns) {
			continue // it was graded again meanwhile
		}
		if citer, ok := problem.(task.Citer); ok {
			s.addCitations(p, turns, citer.Citations(turns[len(turns)-1].Grade().Answer))
			continue
		}
		if needs[p.instructionScores] == nil {
			if needs[p.instructionScores], err = k.neededFacts(ctx, problem, p.exemplar); err != nil {
				return err
			}
		}
		s.addRecall(p, turns, needs[p.instructionScores])
	}
	return nil
}

// byTurn gathers, for each turn that revealed any shard, what belongs to its shards.
func byTurn[T any](turns []transcript.Turn, ofShard []T) [][]T {
	var all [][]T
	for _, t := range turns {
		var own []T
		for _, shard := range t.Shards {
			if 0 <= shard && shard < len(ofShard) {
				own = append(own, ofShard[shard])
			}
		}
		if own != nil {
			all = append(all, own)
		}
	}
	return all
}

func sum(counts []int) (total float64) {
	for _, n := range counts {
		total += float64(n)
	}
	return total
}

func (s *survey) addCitations(p play, turns []transcript.Turn, ofShard []int) {
	counts := byTurn(turns, ofShard)
	total := sum(slices.Concat(counts...))
	if total == 0 || len(counts) < 3 {
		return
	}
	for turn, own := range counts {
		share := 100 * sum(own) / total
		s.at(citedByTurn, len(counts), turn).add(p, share)
		s.at(cited, placeOf(turn, len(counts)), 0).add(p, share*float64(len(counts)))
	}
}

// neededFacts returns for each shard the numbers and names that no other has,
// and that a right reply in full repeats.
func (k *cellWithControls) neededFacts(ctx context.Context, problem task.Problem, exemplar int64) ([][]string, error) {
	right, err := k.st.Conversation(ctx, exemplar)
	if err != nil {
		return nil, err
	}
	shards := problem.Record().Shards
	needs, texts := make([][]string, len(shards)), make([]string, len(shards))
	if len(right.Turns) == 0 || right.Turns[0].Reply() == nil {
		return needs, nil
	}
	for i, shard := range shards {
		texts[i] = shard.Text
	}
	repeated := facts.In(right.Turns[0].Reply().Text)
	for i, text := range texts {
		others := facts.In(slices.Concat(texts[:i], texts[i+1:])...)
		own := others.Lacks(append(facts.Numbers(text), facts.Names(text, problem.Full())...))
		unused := repeated.Lacks(own)
		needs[i] = slices.DeleteFunc(own, func(fact string) bool { return slices.Contains(unused, fact) })
	}
	return needs, nil
}

// The rows of recallDip.
const (
	strayed = iota
	solved
)

func (s *survey) addRecall(p play, turns []transcript.Turn, needs [][]string) {
	said, all := facts.In(turns[len(turns)-1].Reply().Text), byTurn(turns, needs)
	if len(all) < 3 {
		return
	}
	var byPlace [closing + 1][]string
	for turn, ofShards := range all {
		place := placeOf(turn, len(all))
		byPlace[place] = append(byPlace[place], slices.Concat(ofShards...)...)
	}
	used := func(place int) float64 {
		return 100 - 100*float64(len(said.Lacks(byPlace[place])))/float64(len(byPlace[place]))
	}
	row := solved
	if p.failed() {
		row = strayed
		for place, own := range byPlace {
			if len(own) > 0 {
				s.at(recalled, place, 0).add(p, used(place))
			}
		}
	}
	if len(byPlace[middle]) > 0 && len(byPlace[closing]) > 0 {
		s.at(recallDip, row, 0).add(p, used(closing)-used(middle))
	}
}
