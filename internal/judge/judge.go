// Package judge asks one model, or a jury of them, about the replies of another,
// and pays for each question once.
package judge

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Judge is a judge model at work on one turn. It answers from that turn's
// judgments where it can, and adds to them. It is safe for concurrent use.
type Judge struct {
	id    transcript.JudgeID
	model chat.Model // nil if it cannot be called

	mu   *sync.Mutex // of the turn, and so shared by a jury
	turn *transcript.Turn
}

// A Jury is all the judges of a condition, at work on one turn. Most have one or none.
type Jury []*Judge

// NewJury returns the judges of a condition, for one turn. There are no models if
// its judges cannot be called, as a log's cannot.
func NewJury(c transcript.Condition, models []task.Judge, turn *transcript.Turn) (jury Jury) {
	mu := new(sync.Mutex)
	for _, id := range c.Judges() {
		j := &Judge{id: id, mu: mu, turn: turn}
		if i := slices.IndexFunc(models, func(m task.Judge) bool { return m.Name == id.Name }); i >= 0 {
			j.model = models[i].Model
		}
		jury = append(jury, j)
	}
	return jury
}

// Models returns the judges that can be called, as [Judge.Model] does.
func (jury Jury) Models() (models []task.Judge) {
	for _, j := range jury {
		if j.model != nil {
			models = append(models, task.Judge{Name: j.id.Name, Model: j.Model()})
		}
	}
	return models
}

// Forget drops what the judge that caused err has answered as a [Judge.Model], so
// that replies of no use are asked for again. If err names none, that goes for all.
func (jury Jury) Forget(err error) {
	culprit, named := errors.AsType[jurorError](err)
	for _, j := range jury {
		if !named || culprit.name == j.id.Name {
			j.forget()
		}
	}
}

// Model returns the judge as a model for a scorer's own prompts. A request that it
// has answered before costs nothing.
func (j *Judge) Model() chat.Model {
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

// HasAnswered reports whether the turn holds any reply of [Judge.Model].
func (j *Judge) HasAnswered() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.ContainsFunc(j.turn.Judgments, j.answered)
}

func (j *Judge) answered(k transcript.Judgment) bool {
	return j.id.Gave(k) && k.Question != readingQuestion
}

func (j *Judge) forget() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turn.Judgments = slices.DeleteFunc(j.turn.Judgments, j.answered)
}

func (j *Judge) recall(question string) (transcript.Judgment, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, k := range slices.Backward(j.turn.Judgments) {
		if j.id.Gave(k) && k.Question == question {
			return k, true
		}
	}
	return transcript.Judgment{}, false
}

func (j *Judge) remember(question string, reply chat.Reply) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turn.Judgments = append(j.turn.Judgments, transcript.Judgment{
		Judge: j.id.Name, Config: j.id.Config, Question: question, Reply: reply.Text, Finish: reply.Finish,
	})
}
