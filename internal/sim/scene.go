package sim

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Cast is who plays under a condition.
type Cast struct {
	Model    chat.Model // under test, with its remedy
	Stateful bool       // Model keeps the history itself
	User     chat.Model // nil for the scripted user
	Env      task.Env   // with the judge, if there is one
}

// A Scene is all that one conversation needs besides its turns.
type Scene struct {
	Problem   task.Problem
	Condition transcript.Condition
	Number    int // of the conversation, among those of its instruction; from 1
	Cast
}

// Do carries out the step that follows the given turns.
func (s Scene) Do(ctx context.Context, step Step, turns []transcript.Turn) (out Outcome, err error) {
	switch step {
	case Speak:
		s.User = meter(s.User, &out.Spend.User)
		out.Turn, err = s.user().speak(ctx, turns)
	case Answer:
		s.Model = meter(s.Model, &out.Spend.Model)
		out.Turn = turns[len(turns)-1]
		out.Turn.Reply, err = s.answer(ctx, turns)
	case Assess:
		s.Env.Judge = meter(s.Env.Judge, &out.Spend.Judge)
		out.Turn = turns[len(turns)-1]
		out.Turn.Grade, err = s.assess(ctx, turns)
	}
	if err != nil {
		return Outcome{Spend: out.Spend}, err
	}
	return out, nil
}

// Messages returns the history that the model sees, up to the last turn's reply
// if it has one.
func Messages(system string, turns []transcript.Turn) []chat.Message {
	messages := make([]chat.Message, 0, 2*len(turns)+1)
	if system != "" {
		messages = append(messages, chat.Message{Role: chat.System, Content: system})
	}
	for _, t := range turns {
		messages = append(messages, chat.Message{Role: chat.User, Content: t.User})
		if t.Reply != nil {
			messages = append(messages, chat.Message{Role: chat.Assistant, Content: ask.OrPlaceholder(t.Reply.Text)})
		}
	}
	return messages
}

func (s Scene) answer(ctx context.Context, turns []transcript.Turn) (*transcript.Reply, error) {
	req := chat.Request{
		Messages:     Messages(s.Problem.System(), turns),
		Temperature:  s.Condition.Temperature,
		MaxTokens:    s.Condition.MaxTokens,
		Seed:         new(s.seed("model", len(turns))),
		Conversation: s.session(turns),
	}
	start := time.Now()
	reply, err := s.Model.Complete(ctx, req)
	if err != nil {
		return nil, err
	}
	// Turns are kept as JSON, and must read the same before and after.
	text, thought := ask.SplitReasoning(strings.ToValidUTF8(reply.Text, "\uFFFD"))
	r := &transcript.Reply{
		Text:      text,
		Reasoning: strings.TrimSpace(reply.Reasoning + "\n\n" + thought),
		Finish:    reply.Finish,
		Millis:    int(time.Since(start).Milliseconds()),
		Restated:  reply.Restated,
		Dropped:   reply.Dropped,
	}
	if s.Stateful || reply.Conversation != "" {
		r.Session = cmp.Or(reply.Conversation, req.Conversation)
	}
	return r, nil
}

// session returns the id by which the model knows the conversation.
func (s Scene) session(turns []transcript.Turn) string {
	if n := len(turns); n > 1 && turns[n-2].Reply.Session != "" {
		return turns[n-2].Reply.Session
	}
	if s.Stateful {
		return rand.Text() // a conversation that starts again must look new
	}
	return transcript.Hash(s.Condition, s.Problem.Record().ID, s.Number)
}

// seed returns a number below 2³¹ for one use in one turn. It does not depend on
// the model or remedy, so that those are compared on the same draws.
func (s Scene) seed(use string, turn int) int64 {
	c := s.Condition
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %s %d %d %s %d", c.Seed, s.Problem.Record().ID, c.Setting, c.Shards, s.Number, use, turn))
	return int64(binary.BigEndian.Uint32(sum[:]) >> 1)
}

// meter returns m, adding what it uses to total. A nil m stays nil.
func meter(m chat.Model, total *chat.Usage) chat.Model {
	if m == nil {
		return nil
	}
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
