package blame

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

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
	case c.State != transcript.Scored:
		return fmt.Errorf("conversation %d is unfinished; the same run command plays it on", c.ID)
	case c.Score >= 1:
		return fmt.Errorf(`conversation %d ended right, so there is nothing to blame; "astray diagnose" names some that failed`, c.ID)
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
		if reply := turns[k-1].Reply; reply != nil && !reply.Fixed {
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

// keys returns the function that names a replay's memo.
func (t *Trial) keys() func(kept, number int) string {
	prefix := t.subject() + "/" + transcript.Hash(t.Condition, acknowledgements)
	return func(kept, number int) string { return fmt.Sprintf("%s/%d/%d", prefix, kept, number) }
}

func (t *Trial) read(ctx context.Context, st *store.Store) error {
	key := t.keys()
	for _, kept := range t.cuts() {
		replays := make([]Replay, t.Samples)
		for number := range replays {
			if _, err := st.Memo(ctx, replayKind, key(kept, number), &replays[number]); err != nil {
				return err
			}
		}
		t.replays = append(t.replays, replays)
	}
	return nil
}

// history returns the conversation as a replay at one cut has it.
func (t *Trial) history(kept int, r Replay) []transcript.Turn {
	turns := slices.Clone(t.conversation.Counted())
	for i := range len(turns) - 1 {
		turn := &turns[i]
		// Nothing but the text is kept: not a session, nor a verdict that would end it.
		turn.Grade, turn.Last, turn.Hold = &transcript.Grade{}, false, true
		if i < kept || turn.Reply.Fixed {
			turn.Reply = &transcript.Reply{Text: turn.Reply.Text}
		} else {
			turn.Reply = &transcript.Reply{Text: acknowledgement(len(turns) - 1 - i)}
		}
	}
	last := &turns[len(turns)-1]
	last.Reply, last.Grade, last.Last, last.Hold = r.Reply, r.Grade, true, false
	return turns
}

// scene returns that of one replay, with draws of its own.
func (t *Trial) scene(kept, number int) sim.Scene {
	s := sim.Scene{Problem: t.problem, Condition: t.Condition, Number: number + 1}
	seed := fnv.New32a()
	fmt.Fprint(seed, "blame", s.Condition.Seed, t.conversation.Number, kept)
	s.Condition.Seed, s.Condition.User = int64(seed.Sum32()), transcript.ScriptedUser
	return s
}

// Left returns the number of replays that are yet to be scored, and of all.
func (t *Trial) Left() (left, all int) {
	for _, r := range slices.Concat(t.replays...) {
		if all++; r.Grade == nil {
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

// Forecast bounds what the missing replays will use, if no call fails.
func (t *Trial) Forecast() (low, high transcript.Spend) {
	for i, kept := range t.cuts() {
		for number, r := range t.replays[i] {
			least, most := t.scene(kept, number).Forecast(t.history(kept, r))
			low, high = low.Add(least), high.Add(most)
		}
	}
	return low, high
}
