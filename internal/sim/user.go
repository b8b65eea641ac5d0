package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A user says the next thing, given the turns so far. Each setting is one.
type user interface {
	speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, error)
}

func (s Scene) user() user {
	p := s.Problem
	switch s.Condition.Setting {
	case transcript.Full:
		return script{{User: p.Full(), Shards: everyShard(p), Last: true}}
	case transcript.Concat:
		return concat(p, everyShard(p))
	case transcript.ShuffleConcat:
		order := everyShard(p)
		rest := order[1:]
		rand.New(rand.NewPCG(uint64(s.seed("shuffle", 0)), 0)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		return concat(p, order)
	case transcript.Corrected:
		return s.corrected()
	case transcript.Snowball:
		return snowball{s.sharded()}
	case transcript.Recap:
		return recap{s.sharded(), p}
	}
	return s.sharded()
}

func (s Scene) sharded() user {
	groups := group(s.Problem.Record().Shards, s.Condition.Shards)
	if s.User != nil && !Scripted(s.Problem) {
		return modelUser{s, groups}
	}
	return reveal(s.Problem, groups).finish(s.Problem)
}

// Scripted reports whether a problem's turns are sent as they are written even
// when there is a model user.
func Scripted(p task.Problem) bool { return p.Traits().Scripted || HasFixedReplies(p) }

// HasFixedReplies reports whether some of the problem's replies are not the model's.
func HasFixedReplies(p task.Problem) bool {
	return slices.ContainsFunc(p.Record().Shards, func(s data.Shard) bool { return s.Assistant != "" })
}

// Playable reports whether a problem has what a setting needs.
func Playable(p task.Problem, setting transcript.Setting) bool {
	return setting != transcript.Corrected || len(mistakable(p)) > 0
}

func everyShard(p task.Problem) []int {
	all := make([]int, len(p.Record().Shards))
	for i := range all {
		all[i] = i
	}
	return all
}

// group joins neighbouring shards into at most k groups of about one size; 0
// joins none. A shard that points back at a fixed reply always opens a group.
func group(shards []data.Shard, k int) [][]int {
	n := len(shards)
	k = min(cmp.Or(k, n), n)
	var groups [][]int
	for i, s := range shards {
		if i == 0 || i*k/n != (i-1)*k/n || s.Assistant != "" {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	return groups
}

// A script is a user whose every turn is known beforehand.
type script []transcript.Turn

func (s script) speak(_ context.Context, turns []transcript.Turn) (transcript.Turn, error) {
	if len(turns) >= len(s) {
		return transcript.Turn{}, errors.New("the conversation has more turns than its instruction")
	}
	return s[len(turns)], nil
}

func concat(p task.Problem, order []int) script {
	return script{{User: p.Concat(order), Shards: order, Last: true}}
}

func reveal(p task.Problem, groups [][]int) script {
	s := make(script, len(groups))
	for i, g := range groups {
		s[i] = transcript.Turn{User: p.Turn(g), Shards: g}
	}
	return s
}

// finish marks the last turn and those that cannot end the conversation, and
// fills in the record's fixed replies.
func (s script) finish(p task.Problem) script {
	last := len(s) - 1
	s[last].Last = true
	for i := range last {
		s[i].Hold = s[i].Hold || p.Traits().PlayAll
		if next := s[i+1].Shards; len(next) > 0 {
			if fixed := p.Record().Shards[next[0]].Assistant; fixed != "" {
				s[i].Reply = &transcript.Reply{Text: fixed, Fixed: true}
				s[i].Grade = &transcript.Grade{Kind: task.Classify(fixed), Sure: true}
			}
		}
	}
	return s
}

func mistakable(p task.Problem) []int {
	return slices.DeleteFunc(everyShard(p), func(i int) bool { return p.Record().Shards[i].Wrong == "" })
}

// corrected gives one shard wrongly, and puts it right in some later turn.
func (s Scene) corrected() script {
	p := s.Problem
	turns := reveal(p, group(p.Record().Shards, 0))
	candidates := mistakable(p)
	wrong := candidates[int(s.seed("wrong", 0))%len(candidates)]
	at := wrong + 1 + int(s.seed("correction", 0))%(len(turns)-wrong)

	shard := p.Record().Shards[wrong]
	turns[wrong].User, turns[wrong].Wrong = shard.Wrong, true
	for i := range at {
		turns[i].Hold = true
	}
	return slices.Insert(turns, at, transcript.Turn{
		User:       fmt.Sprintf("Sorry, I was wrong when I said \"%s\". It should be: %s", shard.Wrong, shard.Text),
		Correction: true,
	}).finish(p)
}

// snowball repeats all that the user has said before each new turn.
type snowball struct{ user }

func (u snowball) speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, error) {
	turn, err := u.user.speak(ctx, turns)
	if err != nil || len(turns) == 0 {
		return turn, err
	}
	var b strings.Builder
	b.WriteString("So far I have told you:")
	for _, t := range turns {
		b.WriteString("\n- " + ownWords(t))
	}
	turn.Fresh, turn.User = turn.User, b.String()+"\n\nAnd now: "+turn.User
	return turn, nil
}

// ownWords returns what is new in the user's message.
func ownWords(t transcript.Turn) string { return cmp.Or(t.Fresh, t.User) }

// recap adds a last turn that restates every shard.
type recap struct {
	user
	problem task.Problem
}

func (u recap) speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, error) {
	if all := everyShard(u.problem); len(revealed(turns)) == len(all) {
		return transcript.Turn{User: "Let me put it all together. " + u.problem.Concat(all), Last: true}, nil
	}
	turn, err := u.user.speak(ctx, turns)
	turn.Last = false
	return turn, err
}

func revealed(turns []transcript.Turn) []int {
	var shards []int
	for _, t := range turns {
		shards = append(shards, t.Shards...)
	}
	return shards
}
