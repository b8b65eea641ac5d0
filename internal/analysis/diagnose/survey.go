package diagnose

import (
	"cmp"
	"context"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A survey gathers what a diagnosis is drawn from. Those of several can be merged.
type survey struct {
	tallies
	counts map[count]int
	causes map[taskCause]int
	losses map[instructionName]*loss
}

// A count is a kind of conversation.
type count int

const (
	scored count = iota
	failed
	unscored
	void
	checked // its instruction has checks on turns or on tool calls
	imported
	noFull   // its instruction has no score in full
	noConcat // or none in concat
	fewRuns  // or only a few in full
	noRecord // the store lacks its instruction
	unpaced  // it is not known how much had been revealed when
	drafting // its task asks for an answer at every turn
)

type taskCause struct {
	task  string
	cause Cause
}

type instructionName struct{ task, id string }

// A loss sums an instruction's performance over the models that played it.
type loss struct {
	full, own, models float64 // full is NaN if unknown
	failed, suspects  []int64
}

func newSurvey() *survey {
	return &survey{tallies: tallies{}, counts: map[count]int{}, causes: map[taskCause]int{}, losses: map[instructionName]*loss{}}
}

func (s *survey) merge(other *survey) {
	s.tallies.merge(other.tallies)
	for key, n := range other.counts {
		s.counts[key] += n
	}
	for key, n := range other.causes {
		s.causes[key] += n
	}
	for name, l := range other.losses {
		s.addLoss(name, *l)
	}
}

func (s *survey) addLoss(name instructionName, l loss) {
	own := cmp.Or(s.losses[name], new(loss))
	own.full, own.own, own.models = own.full+l.full, own.own+l.own, own.models+l.models
	own.failed, own.suspects = append(own.failed, l.failed...), append(own.suspects, l.suspects...)
	s.losses[name] = own
}

func (s *survey) countIf(c count, yes bool, n int) {
	if yes {
		s.counts[c] += n
	}
}

// read adds a cell's conversations, of which it reads the text of so many at most.
func (s *survey) read(ctx context.Context, k *cellWithControls, texts int) error {
	s.counts[unscored] += k.cell.Errors + k.cell.Unfinished
	s.counts[void] += k.cell.Void
	if err := k.readFull(ctx); err != nil {
		return err
	}
	all, err := k.plays(ctx)
	if err != nil {
		return err
	}
	for _, runs := range all {
		if err := s.addInstruction(ctx, k, runs); err != nil {
			return err
		}
	}
	return s.readMiddles(ctx, k, all, texts)
}

func (s *survey) addInstruction(ctx context.Context, k *cellWithControls, runs []play) error {
	scores, n := runs[0].instructionScores, len(runs)
	problem, err := k.problems.get(ctx, scores.instruction.ID)
	if err != nil {
		return err
	}
	if scores.checked, err = k.hasChecks(ctx, runs[0]); err != nil {
		return err
	}
	drafts := catalog.AnswersEveryTurn(k.cell.Task)
	s.counts[scored] += n
	s.countIf(imported, k.cell.Stored.Condition.Imported, n)
	s.countIf(checked, scores.checked, n)
	s.countIf(noFull, scores.full == nil && k.cell.Setting != sim.Script, n)
	s.countIf(noConcat, scores.concat == nil && k.cell.Setting != sim.Script, n)
	s.countIf(fewRuns, scores.full != nil && len(scores.full) < report.MinRuns, n)
	s.countIf(noRecord, problem == nil && !scores.checked, n)
	s.countIf(drafting, drafts, n)

	l := loss{full: float64(scores.fullScore()), own: scores.own, models: 1}
	for i, p := range runs {
		if !scores.checked {
			s.addKinds(p)
			s.addLengths(p)
		}
		if !scores.checked && !drafts {
			s.addTiming(p)
		}
		if !p.failed() {
			continue
		}
		if p.cause, err = k.cause(ctx, p); err != nil {
			return err
		}
		runs[i] = p
		s.addCause(p)
		l.failed = append(l.failed, p.id)
		if p.strayed() && len(p.turns) > 1 && problem != nil && !scores.checked && !p.calledTools() {
			l.suspects = append(l.suspects, p.id)
		}
	}
	if !scores.checked {
		s.addVerbosity(runs)
	}
	s.addLoss(instructionName{k.cell.Task, scores.instruction.TaskID}, l)
	return nil
}

func (s *survey) addCause(p play) {
	cause := p.cause
	s.counts[failed]++
	s.causes[taskCause{p.instruction.Task, cause}]++
	for row, c := range Causes {
		s.at(causeShare, row, 0).vote(p, c == cause)
	}
	if cause == Spread || cause == NeverAnswered || p.strayed() {
		s.at(sticks, 0, 0).vote(p, cause == Repeated)
	}
}

// maxTurn is the row of that turn's replies and all later ones.
const maxTurn = 10

func (s *survey) addKinds(p play) {
	for turn, m := range p.turns {
		if m.Fixed || m.Kind == "" {
			continue
		}
		for column, kind := range transcript.Kinds {
			s.at(kindShare, min(turn, maxTurn-1), column).vote(p, kind == m.Kind)
		}
	}
}

// The rows of endsRight and pointsLost.
const (
	waited  = iota // no attempt before the last shard
	guessed        // the first attempt came before it, and was wrong
)

func (s *survey) addTiming(p play) {
	first, row := p.firstAttempt(), waited
	if first >= 0 && p.paced() {
		fifth := (5*p.revealed(first+1) - 1) / p.instruction.Shards
		s.at(scoreByFirst, min(max(fifth, 0), 4), 0).add(p, p.score)
	}
	s.countIf(unpaced, !p.paced(), 1)
	if first >= 0 && p.early(first) {
		if m := p.turns[first]; !m.Graded || m.Score >= 1 {
			return // a lucky guess is of neither kind
		}
		row = guessed
	}
	right := 100.0
	if p.failed() {
		right = 0
	}
	s.at(endsRight, row, 0).add(p, right)
	if p.full != nil {
		s.at(pointsLost, row, 0).add(p, float64(p.fullScore())-p.score)
	}
}

// The rows of length.
const (
	maxAttempt   = 6              // rows by attempt; the last holds all later ones too
	rightAnswers = maxAttempt     // against the right answers in full
	revisions    = maxAttempt + 1 // last attempts that are not the first
)

// The columns of length. Those that are compared with full leave out the
// instructions that have no attempt there.
const (
	anyAnswer = iota
	ownAnswer
	fullAnswer
	ownReply
	fullReply
)

func (s *survey) addLengths(p play) {
	add := func(row, turn int, full lengths) {
		m := p.turns[turn]
		s.at(length, row, anyAnswer).add(p, float64(m.AnswerLen))
		if full.count == 0 {
			return
		}
		for column, value := range [...]float64{
			float64(m.AnswerLen), full.answer / full.count, float64(m.ReplyLen), full.reply / full.count,
		} {
			s.at(length, row, ownAnswer+column).sample.Add(p.unit, value)
		}
	}
	var attempts int
	for turn, m := range p.turns {
		if isAttempt(m) {
			add(min(attempts, maxAttempt-1), turn, p.inFull)
			attempts++
		}
	}
	if attempts > 0 && !p.failed() {
		add(rightAnswers, p.lastAttempt(), p.rightInFull)
	}
	if attempts > 1 {
		add(revisions, p.lastAttempt(), p.inFull)
	}
}

// addVerbosity ranks the runs of one instruction. Ties stay in the order of
// play, which says nothing of the score.
func (s *survey) addVerbosity(runs []play) {
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b play) int { return cmp.Compare(a.wordiness(), b.wordiness()) })
	n := len(runs)
	for rank, p := range runs {
		if n >= report.MinRuns {
			s.at(scoreByFifth, 5*(2*rank+1)/(2*n), 0).add(p, p.score)
		}
		if 2*rank+1 != n { // the median run is in neither half
			s.at(scoreByHalf, (2*rank+1)/n, 0).add(p, p.score)
		}
	}
}
