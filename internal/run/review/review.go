// Package review has a judge read the conversations of an audit, and sets their
// last answers against a model's answers to the same words in one message.
package review

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Design says who reviews which conversations.
type Design struct {
	Judge string
	Model string // that answers the one message; empty for no comparison

	Temperature float64 // of Model
	MaxTokens   int     // of Model's answer
	Limit       int     // the size of the sample; 0 for all conversations
	Seed        int64   // of the sample, and of Model's sampling
}

// A Job is a design whose models are known.
type Job struct {
	Design
	models       *run.Models
	judge, model role
	notes        store.AuditNotes
}

// A role is a model in its part.
type role struct {
	name string
	model.Info
	model.Destination
}

// NewJob checks a design. It calls nothing.
func NewJob(models *run.Models, d Design) (j *Job, err error) {
	j = &Job{Design: d, models: models, judge: role{name: "judge"}, model: role{name: "model"}}
	pool := model.NewPool(models.Options)
	if j.judge.Info, err = models.DescribeHelper(d.Judge, "--judge-model"); err != nil {
		return nil, err
	}
	if j.judge.Destination, err = pool.Destination(d.Judge); err != nil {
		return nil, err
	}
	j.notes.Judge = j.judge.Spec
	j.notes.JudgeKey = transcript.Hash(j.judge.Fingerprint, listPrompt, lossPrompt, gradePrompt)
	if d.Model == "" {
		return j, nil
	}
	if j.model.Info, err = models.Describe(d.Model); err != nil {
		return nil, fmt.Errorf("--model: %w", err)
	}
	j.model.Destination, err = pool.Destination(d.Model)
	j.notes.Model, j.notes.ModelName = j.model.Spec, j.model.Name
	j.notes.ModelKey = transcript.Hash(j.model.Fingerprint, d.Temperature, d.MaxTokens, d.Seed)
	return j, err
}

// rank orders conversations for the sample, which is the lowest so many. A larger
// sample therefore holds a smaller one.
func (j *Job) rank(c *store.Logged) string { return transcript.Hash(j.Seed, c.Origin) }

// sample returns the items that are in the sample, in its order.
func sample[T any](j *Job, byRank map[string]T) (items []T) {
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		if j.Limit == 0 || len(items) < j.Limit {
			items = append(items, byRank[rank])
		}
	}
	return items
}

// The steps of a review, each of which is one question to a model.
const (
	listStep = iota
	lossStep
	answerStep
	gradeLoggedStep
	gradeAnswerStep
)

// A reviewer takes one conversation through the steps.
type reviewer struct {
	*Job
	judge, model chat.Model
	step         int // the one that it has come to
}

// review returns what it could make of a conversation. An error is also noted in
// the review, or in its comparison if the rest is sound.
func (r *reviewer) review(ctx context.Context, c *store.Logged) (*transcript.Review, error) {
	review := &transcript.Review{By: r.notes.JudgeKey}
	leftOut, err := r.read(ctx, c.Logged, review)
	if err != nil {
		return &transcript.Review{By: review.By, Error: err.Error()}, err
	}
	if r.Model == "" {
		return review, nil
	}
	review.Comparison = &transcript.Comparison{By: r.notes.ModelKey, LeftOut: leftOut}
	if leftOut == "" {
		if err = r.compare(ctx, c, review); err != nil {
			review.Comparison = &transcript.Comparison{By: r.notes.ModelKey, Error: err.Error()}
		}
	}
	return review, err
}

// read fills in the review's requirements, and returns any reason not to compare.
func (r *reviewer) read(ctx context.Context, c transcript.Logged, review *transcript.Review) (transcript.LeftOut, error) {
	if c.Turns = answered(c.Turns); len(c.Turns) == 0 {
		return transcript.NoRequirements, nil
	}
	req, err := readRequest(ctx, r.judge, c.Turns)
	if err != nil {
		return "", fmt.Errorf("listing the requirements: %w", err)
	}
	if len(req.requirements) == 0 {
		return transcript.NoRequirements, nil
	}
	r.step, review.Turn = lossStep, answeredAt(c.Turns, req.last)
	c.Turns = c.Turns[:review.Turn]
	if review.Requirements, err = findLosses(ctx, r.judge, c, req.requirements); err != nil {
		return "", fmt.Errorf("judging the last answer: %w", err)
	}
	return cmp.Or(leftOutByRule(c), req.leftOut), nil
}

// answered returns the turns up to the last that has a whole reply. A log may stop
// at a tool call, and the reply that it lacks has lost nothing.
func answered(turns []transcript.Turn) []transcript.Turn {
	for i, t := range slices.Backward(turns) {
		if t.Reply() != nil && t.Answered() {
			return turns[:i+1]
		}
	}
	return nil
}

// leftOutByRule takes a conversation that ends with its last answer.
func leftOutByRule(c transcript.Logged) transcript.LeftOut {
	last := c.Turns[len(c.Turns)-1].Reply()
	switch {
	case slices.ContainsFunc(c.Turns, func(t transcript.Turn) bool { return len(t.Calls()) > 0 }):
		return transcript.UsesTools
	case c.Media:
		return transcript.UsesMedia
	case slices.IndexFunc(c.Turns, transcript.Turn.Answered) == len(c.Turns)-1:
		return transcript.OneTurn
	case last != nil && last.Finish == chat.CutOff:
		return transcript.AnswerCutOff
	}
	return ""
}

// compare fills in the review's comparison.
func (r *reviewer) compare(ctx context.Context, c *store.Logged, review *transcript.Review) (err error) {
	turns, pair := c.Turns[:review.Turn], review.Comparison
	r.step = answerStep
	reply, err := r.model.Complete(ctx, r.oneMessage(c, turns))
	if err != nil {
		return fmt.Errorf("answering the one message: %w", err)
	}
	if pair.Answer, _ = ask.SplitReasoning(reply.Text); reply.Finish == chat.CutOff {
		pair.LeftOut = transcript.AnswerCutOff
		return nil
	}
	message := transcript.OneMessage(turns)
	r.step = gradeLoggedStep
	if pair.MultiTurn, err = grade(ctx, r.judge, message, turns[len(turns)-1].Said(), review.Requirements); err == nil {
		r.step = gradeAnswerStep
		pair.OneMessage, err = grade(ctx, r.judge, message, pair.Answer, review.Requirements)
	}
	if err != nil {
		return fmt.Errorf("comparing the answers: %w", err)
	}
	return nil
}

// oneMessage asks the model for its answer to all that the user said in the turns.
func (j *Job) oneMessage(c *store.Logged, turns []transcript.Turn) chat.Request {
	// Users who say the same get a sample each, as they did in the log.
	seed := int64(crc32.ChecksumIEEE([]byte(transcript.Hash(j.Seed, turns))) >> 1)
	req := chat.Request{Temperature: &j.Temperature, MaxTokens: j.MaxTokens, Seed: &seed}
	if c.System != "" {
		req.Messages = append(req.Messages, chat.Message{Role: chat.System, Content: c.System})
	}
	req.Messages = append(req.Messages, chat.Message{Role: chat.User, Content: transcript.OneMessage(turns)})
	return req
}
