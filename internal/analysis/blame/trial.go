package blame

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// acknowledgements stand in for the replies that are left out, the latest first.
// They differ, and the latest looks ahead to an answer, since a small model that
// is shown one phrase over and over says it again.
var acknowledgements = []string{
	"Noted. Tell me more, and I will give you my answer.",
	"Sure, I can help with that. Go on.",
	"Okay, I have that.",
	"I see. Thank you.",
	"Understood.",
}

// acknowledgement returns that for the reply so many turns before the last.
func acknowledgement(before int) string {
	if before == 1 {
		return acknowledgements[0]
	}
	return acknowledgements[1+(before-2)%(len(acknowledgements)-1)]
}

// The number of replays at each cut. The least gives an interval; the default
// finds a fall from 80% to 20% nearly always.
const (
	MinSamples     = 10
	DefaultSamples = 30
	MaxSamples     = 1000
)

// The kinds of memo.
const (
	designKind = "blame"
	replayKind = "blame-replay"
)

// A Design is how a conversation is replayed.
type Design struct {
	Condition transcript.Condition `json:"condition"`
	Samples   int                  `json:"samples"`
	Scoring   string               `json:"scoring"` // the hash of how its replays are scored; set by Open
}

// A Trial is the replays of one conversation, as far as they have come.
type Trial struct {
	Design
	conversation *store.Conversation
	problem      task.Problem
	replays      [][]Replay // by the index of the cut, then by number
}

// Check says why a conversation has no wrong turn to look for, if so.
func Check(c *store.Conversation) error {
	switch {
	case c.State == transcript.Failed:
		return fmt.Errorf("conversation %d is an error, not a wrong answer; the same run command plays it on", c.ID)
	case c.State == transcript.Void:
		return fmt.Errorf("conversation %d is void, by a fault of its simulated user, and has no score to explain", c.ID)
	case c.State != transcript.Scored:
		return fmt.Errorf("conversation %d is unfinished; the same run command plays it on", c.ID)
	case c.Score >= 1:
		return fmt.Errorf(`conversation %d ended right, so there is nothing to blame; "astray diagnose" names some that failed`, c.ID)
	case c.OfBenchmark() != nil:
		return fmt.Errorf(`conversation %d is of a benchmark, which scores each turn by itself; `+
			`read it in "astray view" at /conversations/%[1]d`, c.ID)
	case c.Checked() != nil || slices.ContainsFunc(c.Counted(), func(t transcript.Turn) bool { return len(t.Calls()) > 0 }):
		return fmt.Errorf(`conversation %d has tool calls or checks on its turns, which blame's replays would lose; `+
			`read it in "astray view" at /conversations/%[1]d, %s`,
			c.ID, report.CheckInWords(report.FailedChecks(&c.Conversation)[0]))
	case slices.ContainsFunc(c.Counted(), sim.Challenged):
		return fmt.Errorf(`conversation %d is of the setting pushback, whose challenges would mean nothing without `+
			`the replies that blame removes; "astray view" shows where its answer changed, at /conversations/%[1]d`, c.ID)
	case len(cuts(c.Counted())) < 2:
		return fmt.Errorf(`conversation %d has no earlier reply of the model's to blame; "astray diagnose" names some that have`, c.ID)
	}
	return nil
}

// Open returns the trial of a conversation that passes [Check], with the
// replays that the store has of it.
func Open(ctx context.Context, st *store.Store, c *store.Conversation, problem task.Problem, d Design) (*Trial, error) {
	if problem == nil {
		return nil, errors.New("a conversation cannot be replayed without its instruction")
	}
	if len(c.Turns) > 0 && c.Turns[0].System != "" {
		problem = logged{problem, c.Turns[0].System}
	}
	d.Scoring = sim.Setup{Problem: problem, Condition: d.Condition}.Scoring().Hash()
	t := &Trial{Design: d, conversation: c, problem: problem}
	return t, t.read(ctx, st)
}

// logged is a problem with the system prompt that an imported conversation had.
type logged struct {
	task.Problem
	system string
}

func (l logged) System() string { return l.system }

// cuts returns each number of replies to keep. A record's fixed reply is always
// kept, so no cut falls just after one.
func cuts(turns []transcript.Turn) []int {
	all := []int{0}
	for k := 1; k < len(turns); k++ {
		if reply := turns[k-1].Reply(); reply != nil && !reply.Fixed {
			all = append(all, k)
		}
	}
	return all
}

func (t *Trial) cuts() []int { return cuts(t.conversation.Counted()) }

// subject identifies the conversation by what was said, so that replays do not
// outlive it if it is played again.
func (t *Trial) subject() string {
	return fmt.Sprintf("%d/%s", t.conversation.ID, transcript.Hash(sim.Messages("", t.conversation.Counted())))
}

// Key names the trial: a conversation, and the condition of its replays.
func (t *Trial) Key() string { return t.subject() + "/" + t.Condition.Unjudged().Hash() }

// keyUnder returns the function that names the memo of a replay under a condition.
func (t *Trial) keyUnder(c transcript.Condition) func(kept, number int) string {
	prefix := t.subject() + "/" + transcript.Hash(c, acknowledgements)
	return func(kept, number int) string { return fmt.Sprintf("%s/%d/%d", prefix, kept, number) }
}

// read finds the stored replays. Format 1 kept them under the judge's name too.
func (t *Trial) read(ctx context.Context, st *store.Store) error {
	key, judgedKey := t.keyUnder(t.Condition.Unjudged()), t.keyUnder(t.Condition)
	for _, kept := range t.cuts() {
		replays := make([]Replay, t.Samples)
		for number := range replays {
			found, err := st.Memo(ctx, replayKind, key(kept, number), &replays[number])
			if err == nil && !found && t.Condition.Judge != "" {
				_, err = st.Memo(ctx, replayKind, judgedKey(kept, number), &replays[number])
			}
			if err != nil {
				return err
			}
		}
		t.replays = append(t.replays, replays)
	}
	return nil
}

// SaveDesign makes the trial one of those that [Load] finds.
func (t *Trial) SaveDesign(w *store.Writer) error {
	return w.PutMemo(designKind, t.Key(), t.Design)
}

// A MemoWriter keeps replays, as a [store.Writer] does.
type MemoWriter interface {
	PutMemo(kind, key string, v any) error
}

// A Missing replay is a conversation to be played or scored to its end.
type Missing struct {
	Setup        sim.Setup
	Conversation *transcript.Conversation
	// Save stores how far it has come, and shows that to the trial.
	Save func(MemoWriter) error
}

// Missing yields the replays that are yet to be scored, the cuts in step.
func (t *Trial) Missing() iter.Seq[Missing] {
	key, cuts := t.keyUnder(t.Condition.Unjudged()), t.cuts()
	return func(yield func(Missing) bool) {
		for number := range t.Samples {
			for i, kept := range cuts {
				r := &t.replays[i][number]
				if t.scored(*r) {
					continue
				}
				c := &transcript.Conversation{Turns: t.history(kept, *r), Spend: r.Spend}
				save := func(w MemoWriter) error {
					*r = Replay{Turn: c.Turns[len(c.Turns)-1], Spend: c.Spend}
					r.Turn.User, r.Turn.NewText = "", ""
					return w.PutMemo(replayKind, key(kept, number), r)
				}
				if !yield(Missing{t.setup(kept, number), c, save}) {
					return
				}
			}
		}
	}
}

func (t *Trial) scored(r Replay) bool { return r.Turn.Reply() != nil && r.Turn.ScoredBy == t.Scoring }

// history returns the conversation as a replay at one cut has it.
func (t *Trial) history(kept int, r Replay) []transcript.Turn {
	played := transcript.CloneTurns(t.conversation.Counted())
	last := len(played) - 1
	turns := make([]transcript.Turn, len(played))
	for i, old := range played[:last] {
		// It counts as scored, but has no score that could end the replay.
		turn := transcript.Turn{User: old.User, NewText: old.NewText, Steps: old.Steps, MustContinue: true, ScoredBy: t.Scoring}
		if i >= kept && !old.Reply().Fixed {
			turn.Steps = transcript.Replied(transcript.Reply{Text: acknowledgement(last - i)})
		}
		for j := range turn.Steps {
			turn.Steps[j].Session, turn.Steps[j].State = "", nil // they are of another history
		}
		turns[i] = turn
	}
	turns[last] = transcript.CloneTurns([]transcript.Turn{r.Turn})[0]
	turns[last].User, turns[last].NewText, turns[last].Last = played[last].User, played[last].NewText, true
	return turns
}

// setup returns that of one replay, with draws of its own.
func (t *Trial) setup(kept, number int) sim.Setup {
	s := sim.Setup{Problem: t.problem, Condition: t.Condition, Number: number + 1}
	s.MoreRoom = slices.ContainsFunc(t.conversation.Turns, func(turn transcript.Turn) bool {
		return turn.Reply() != nil && turn.Reply().Limit > 0
	})
	seed := fnv.New32a()
	fmt.Fprint(seed, "blame", s.Condition.Seed, t.conversation.Number, kept)
	s.Condition.Seed, s.Condition.User = int64(seed.Sum32()), transcript.ScriptedUser
	return s
}

// Left returns the number of replays that are yet to be scored, and of all.
func (t *Trial) Left() (left, all int) {
	for _, r := range slices.Concat(t.replays...) {
		if all++; !t.scored(r) {
			left++
		}
	}
	return left, all
}

// Spent returns what the stored replays have used.
func (t *Trial) Spent() (spend transcript.Spend) {
	for _, r := range slices.Concat(t.replays...) {
		spend = spend.Add(r.Spend)
	}
	return spend
}

// Outlook returns what the missing replays will use, if no call fails.
func (t *Trial) Outlook() (sum sim.Outlook) {
	for m := range t.Missing() {
		sum = sum.Add(m.Setup.Outlook(m.Conversation.Turns))
	}
	return sum
}
