// Package sim plays and scores one conversation.
//
// An [Episode] does all of that but call the model under test: it yields each
// request, and takes the reply. A [Setting] gives it a [User], who speaks and
// decides when to stop, and each [Scorer] gives it named scores.
package sim

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Setup says which conversation to play.
type Setup struct {
	Problem   task.Problem
	Condition transcript.Condition
	Number    int // of the conversation, among those of its instruction; from 1

	// MoreRoom has a reply that is cut off asked for again, with a higher limit.
	MoreRoom bool

	topP *float64 // see withOwnSampling
}

// Options are what an episode works with. The zero value plays a scripted user,
// with no judge, and stores nothing.
type Options struct {
	UserModel chat.Model // nil for the scripted user
	Env       task.Env   // with the condition's judges

	// OwnTools says that the model runs tools itself, and is not sent the problem's.
	OwnTools bool

	// Stateful says that the model keeps the history itself. It may have seen
	// more than was stored, so a conversation that must go on starts again.
	Stateful bool

	Hooks
}

// Hooks let the driver of an episode store it and pause it. Any may be nil. An
// error from one is returned to the driver, and a new episode can go on from there.
type Hooks struct {
	// Save stores the conversation, whose turns have changed from that index on.
	// It is called after all work that was paid for, and at the end.
	Save func(from int) error
	// BeforeCall is called before a model or tool is asked something new.
	BeforeCall func() error
	// BeforeScoring is called before a turn is scored.
	BeforeScoring func() error
}

// An Episode takes a conversation from where it stands to its end. Turns that
// the conversation has already are never played again; those that another
// scoring scored are scored again. It is not safe for concurrent use.
type Episode struct {
	setup   Setup
	opts    Options
	c       *transcript.Conversation
	scorers []Scorer
	scoring string // the hash that marks a turn as scored by this episode

	toolTraits task.ToolTraits
	tools      task.Tools // nil until they are needed

	passed  int  // turns that are scored, and after which the user goes on
	unsaved int  // the index of the first turn that has changed since the last save
	restart bool // a model or a tool had state, so the stored turns cannot be gone on from

	session string    // of the request that awaits its reply
	asked   time.Time // when it was yielded; zero if there is none
}

// NewEpisode returns an episode that changes c in place. One that has been
// advanced must be closed.
func NewEpisode(s Setup, c *transcript.Conversation, o Options) *Episode {
	c.Reopen()
	s = s.withOwnSampling()
	return &Episode{
		setup: s, opts: o, c: c, scorers: scorersOf(s.Problem), scoring: s.Scoring().Hash(),
		unsaved: len(c.Turns), restart: o.Stateful && len(c.Turns) > 0 || transcript.HasSideEffects(c.Turns),
		toolTraits: s.Problem.Traits().Tools,
	}
}

// Play drives the episode with a model, to the end, and closes it. After an error
// the conversation is unfinished, and all that was paid for is saved.
func (e *Episode) Play(ctx context.Context, m chat.Model) error {
	defer e.Close()
	for {
		req, err := e.Advance(ctx)
		if req == nil {
			return err
		}
		reply, err := m.Complete(ctx, *req)
		switch {
		case err == nil:
			err = e.Submit(reply)
		case e.keepCutOff(ctx, err):
			e.c.Spend.Model = e.c.Spend.Model.Add(reply.Usage)
			err = e.save()
		default:
			err = errors.Join(err, e.charge(&e.c.Spend.Model, reply.Usage))
		}
		if err != nil {
			return err
		}
	}
}

// Advance runs the scorers, the user and the tools until the model under test
// must reply, and returns the request for that. At the end it returns nil.
func (e *Episode) Advance(ctx context.Context) (*chat.Request, error) {
	for {
		err := e.Score(ctx)
		switch {
		case err != nil || e.c.State.Over():
			return nil, err
		case e.restart:
			e.c.Turns, e.passed, e.unsaved, e.restart = nil, 0, 0, false
		case e.passed == len(e.c.Turns):
			err = e.speak(ctx)
		case e.awaitsTool():
			err = e.callTool(ctx)
		default:
			if err := e.beforeCall(ctx); err != nil {
				return nil, err
			}
			return e.request(), nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Submit takes the reply to the request that Advance returned, and saves it.
func (e *Episode) Submit(reply chat.Reply) error {
	if e.asked.IsZero() {
		return errors.New("no request awaits a reply")
	}
	turn, limit := e.change(e.passed), e.nextLimit()
	step := transcript.Step{Reply: e.stored(reply), NeedsRoom: e.needsRoom(reply, limit)}
	if cut := e.cutOffStep(); cut != nil {
		step.Limit, step.Millis, turn.Steps = limit, step.Millis+cut.Millis, turn.Steps[:len(turn.Steps)-1]
	}
	e.admitCalls(turn, &step)
	turn.Steps, e.asked = append(turn.Steps, step), time.Time{}
	reply.Usage.Calls = max(reply.Usage.Calls, 1)
	return e.charge(&e.c.Spend.Model, reply.Usage)
}

// speak adds the user's next turn, or ends the conversation if the user does.
func (e *Episode) speak(ctx context.Context) error {
	var used chat.Usage
	turn, why, err := e.user(e.meter(&used)(e.opts.UserModel)).Speak(ctx, e.c.Turns)
	switch {
	case err != nil:
	case why == "":
		e.c.Turns = append(e.c.Turns, turn)
		e.change(e.passed)
	case e.passed == 0 && why.ByUserFault():
		e.c.Spend.User = e.c.Spend.User.Add(used)
		e.c.MakeVoid(why, 0, turn.EndingNote)
		return e.save()
	case e.passed == 0:
		err = errors.New("the user ended the conversation before it began")
	default:
		last := e.change(e.passed - 1) // so that a later episode ends here without asking
		last.Last, last.Ending, last.EndingNote = true, why, turn.EndingNote
	}
	if err := errors.Join(err, e.charge(&e.c.Spend.User, used)); err != nil || why == "" {
		return err
	}
	return e.end(ctx, why, e.passed)
}

func (e *Episode) user(m chat.Model) User {
	return SettingOf(e.setup.Condition.Setting).NewUser(e.setup, m)
}

// change returns a turn that the caller will change.
func (e *Episode) change(index int) *transcript.Turn {
	e.unsaved = min(e.unsaved, index)
	return &e.c.Turns[index]
}

// charge adds to a role's usage, and saves the conversation if that was anything.
func (e *Episode) charge(role *chat.Usage, used chat.Usage) error {
	if used == (chat.Usage{}) {
		return nil
	}
	*role = role.Add(used)
	return e.save()
}

func (e *Episode) save() error {
	if e.opts.Save == nil {
		return nil
	}
	if err := e.opts.Save(e.unsaved); err != nil {
		return err
	}
	e.unsaved = len(e.c.Turns)
	return nil
}

// meter returns a wrapper of models, as [Metered] is. A nil model stays nil. Only the
// first call of any waits for BeforeCall, so that work once paid for is finished.
func (e *Episode) meter(total *chat.Usage) func(chat.Model) chat.Model {
	allowed := sync.OnceValue(func() error { return callHook(e.opts.BeforeCall) })
	return func(m chat.Model) chat.Model {
		if m == nil {
			return nil
		}
		m = Metered(m, total)
		return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
			if err := allowed(); err != nil {
				return chat.Reply{}, err
			}
			return m.Complete(ctx, req)
		})
	}
}

// Metered returns m, adding what it uses to total. Models that share a total must
// not be called at the same time.
func Metered(m chat.Model, total *chat.Usage) chat.Model {
	var mu sync.Mutex
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := m.Complete(ctx, req)
		used := reply.Usage
		if err == nil {
			used.Calls = max(used.Calls, 1)
		}
		mu.Lock()
		defer mu.Unlock()
		*total = total.Add(used)
		return reply, err
	})
}

func callHook(hook func() error) error {
	if hook == nil {
		return nil
	}
	return hook()
}
