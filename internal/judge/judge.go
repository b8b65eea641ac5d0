// Package judge asks a model about the replies of another, and pays for each
// question once.
package judge

import (
	"context"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Judge is a judge model at work on one turn. It answers from that turn's
// judgments where it can, and adds to them. It is safe for concurrent use.
type Judge struct {
	name, config string
	model        chat.Model

	mu   sync.Mutex
	turn *transcript.Turn
}

// New returns the judge of a condition, for one turn. The model is nil if the
// condition has no judge, or one that cannot be called, as a log's cannot.
func New(c transcript.Condition, model chat.Model, turn *transcript.Turn) *Judge {
	return &Judge{name: c.Judge, config: c.JudgeConfig, model: model, turn: turn}
}

// Name returns the name of the judge's model.
func (j *Judge) Name() string { return j.name }

// Model returns the judge as a model for a scorer's own prompts, or nil if it
// cannot be called. A request that it has answered before costs nothing.
func (j *Judge) Model() chat.Model {
	if j.model == nil {
		return nil
	}
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		question := transcript.Hash(req.Messages, req.Schema, req.MaxTokens)
		if known, ok := j.recall(question); ok {
			return chat.Reply{Text: known.Reply, Finish: known.Finish}, nil
		}
		reply, err := j.model.Complete(ctx, req)
		if err == nil {
			j.remember(question, reply)
		}
		return reply, err
	})
}

// Forget drops what [Judge.Model] has answered, so that replies of no use are
// asked for again.
func (j *Judge) Forget() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turn.Judgments = slices.DeleteFunc(j.turn.Judgments, func(k transcript.Judgment) bool {
		return j.gave(k) && k.Question != readingQuestion
	})
}

func (j *Judge) gave(k transcript.Judgment) bool { return k.Judge == j.name && k.Config == j.config }

func (j *Judge) recall(question string) (transcript.Judgment, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, k := range slices.Backward(j.turn.Judgments) {
		if j.gave(k) && k.Question == question {
			return k, true
		}
	}
	return transcript.Judgment{}, false
}

func (j *Judge) remember(question string, reply chat.Reply) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turn.Judgments = append(j.turn.Judgments, transcript.Judgment{
		Judge: j.name, Config: j.config, Question: question, Reply: reply.Text, Finish: reply.Finish,
	})
}
