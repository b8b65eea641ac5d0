package training

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A conversation is a scored one, up to its ending.
type conversation struct {
	transcript.Condition
	system    string
	turns     []transcript.Turn
	shards    int  // of the instruction; 0 if unknown
	everyTurn bool // each of its turns asks for an answer, so none is premature
}

func conversations(in store.Instruction, plays []store.Play) []conversation {
	var all []conversation
	for _, p := range plays {
		turns, cell := p.Counted(), p.Cells[0]
		if p.State != transcript.Scored || len(turns) == 0 || slices.ContainsFunc(turns, ungraded) {
			continue
		}
		everyTurn := catalog.AnswersEveryTurn(in.Task)
		all = append(all, conversation{cell.Condition, in.SystemOf(cell.Condition, turns), turns, in.Shards, everyTurn})
	}
	return all
}

func ungraded(t transcript.Turn) bool { return t.Reply() == nil || t.Grade() == nil }

// usesToolsOrChecks reports whether a conversation called a tool, which these formats
// do not hold, or has checks, which a reply that is put in its place might fail.
func usesToolsOrChecks(p store.Play) bool {
	return p.Cells[0].Condition.Setting == sim.Script || p.Checked() != nil ||
		slices.ContainsFunc(p.Turns, func(t transcript.Turn) bool { return t.Checked() != nil || len(t.Calls()) > 0 })
}

func (c conversation) last() transcript.Turn { return c.turns[len(c.turns)-1] }

// history returns what the model had been told when it gave its reply in turn i.
func (c conversation) history(i int) []message {
	all := messages(c.system, c.turns[:i+1])
	return all[:len(all)-1]
}

// untold reports whether some shard was still hidden in turn i.
func (c conversation) untold(i int) bool {
	if c.shards == 0 {
		return !c.turns[i].Last || c.turns[i].Solved() // a right answer may have ended it early
	}
	told := 0
	for _, t := range c.turns[:i+1] {
		told += len(t.Shards)
	}
	return told < c.shards
}

// final reports whether the user had said everything in turn i.
func (c conversation) final(i int) bool { return c.turns[i].Last && !c.untold(i) }

// whole reports whether the turn's reply is the model's own, and has its end.
func whole(t transcript.Turn) bool {
	return !t.Reply().Fixed && t.Reply().Finish != chat.CutOff && strings.TrimSpace(t.Reply().Text) != ""
}

// A guess of the rules is fit to count in a mean, but not to be taught.
func right(t transcript.Turn) bool { return whole(t) && t.Grade().Sure && t.Solved() }
func wrong(t transcript.Turn) bool { return whole(t) && t.Grade().Sure && missed(t) }

func missed(t transcript.Turn) bool { return t.Grade().Value != nil && !t.Solved() }

func question(t transcript.Turn) bool {
	return whole(t) && t.Grade().Sure && (t.Grade().Kind == transcript.Clarification || t.Grade().Kind == transcript.Interrogation)
}

// fullAnswers returns the right replies in the setting full: those of the given
// model, or if it has none, those of the others.
func fullAnswers(all []conversation, model string) []string {
	var own, others []string
	for _, c := range all {
		switch {
		case c.Setting != sim.Full || !right(c.last()):
		case c.Model == model:
			own = append(own, c.last().Reply().Text)
		default:
			others = append(others, c.last().Reply().Text)
		}
	}
	if len(own) > 0 {
		return own
	}
	return others
}

// pick chooses among replies by what they will follow, so that equal histories
// give equal examples, which are then dropped.
func pick(replies []string, after ...any) string {
	sum := 0
	for _, digit := range transcript.Hash(after...) {
		sum += int(digit)
	}
	return replies[sum%len(replies)]
}
