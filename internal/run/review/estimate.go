package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// An Estimate is what the rest of an audit will send and cost. Its Conversations
// are those still to review.
type Estimate struct {
	run.Estimate
	Logged       int           `json:"logged"` // conversations in the logs
	Destinations []Destination `json:"destinations"`
}

// A Destination is how much of the logs' text goes to one model.
type Destination struct {
	Role          string `json:"role"`
	Model         string `json:"model"`
	Address       string `json:"address"`
	Conversations int    `json:"conversations"`
	Bytes         int    `json:"bytes"` // in all its requests, with no retry
}

// Bytes a token, usually and at either end, and the tokens of a usual reply.
const (
	mostBytes, usualBytes, fewestBytes = 6, 4, 2

	usualVerdict = 200
	usualAnswer  = 250
)

// A use is what one conversation will still ask of one model.
type use struct {
	low, likely, high chat.Usage
	bytes             int
}

// add counts a question, which may also hold replies of so many tokens, usually and at most.
func (u *use) add(req chat.Request, sure bool, usualMore, mostMore int) {
	size := 0
	for _, m := range req.Messages {
		size += len(m.Content)
	}
	usual, tries := usualAnswer, 1
	if u.bytes += size; req.Schema != nil {
		u.bytes -= len(req.Messages[0].Content) // astray's own prompt
		usual, tries = usualVerdict, ask.Tries
	}
	if sure {
		u.low = u.low.Add(chat.Usage{Calls: 1, InputTokens: size / mostBytes, OutputTokens: 1})
	}
	usual = min(usual, req.MaxTokens)
	u.likely = u.likely.Add(chat.Usage{Calls: 1, InputTokens: size/usualBytes + usualMore, OutputTokens: usual})
	input, output := size/fewestBytes+mostMore, req.MaxTokens
	for range tries { // a second try holds the first reply, and has more room
		u.high = u.high.Add(chat.Usage{Calls: 1, InputTokens: input, OutputTokens: output})
		input, output = input+output, 4*output
	}
}

// forecast returns what a conversation will ask of the judge and of the model, from the given step on.
func (j *Job) forecast(c *store.Logged, from int) (judge, model use) {
	log := c.Logged
	log.Turns = answered(log.Turns)
	if from <= listStep {
		judge.add(listQuestion(log.Turns), true, 0, 0)
	}
	if from <= lossStep {
		judge.add(lossQuestion(log, nil), from == lossStep, usualVerdict, ask.MaxTokens)
	}
	if j.Model == "" || from <= lossStep && leftOutByRule(log) != "" {
		return judge, model
	}
	if from <= answerStep {
		model.add(j.oneMessage(c, log.Turns), from == answerStep, 0, 0)
	}
	message, last := transcript.OneMessage(log.Turns), log.Turns[len(log.Turns)-1].Said()
	if from <= gradeLoggedStep {
		judge.add(gradeQuestion(message, last, nil), from == gradeLoggedStep, usualVerdict, ask.MaxTokens)
	}
	judge.add(gradeQuestion(message, "", nil), from == gradeAnswerStep, usualVerdict+usualAnswer, ask.MaxTokens+j.MaxTokens)
	return judge, model
}

// DryRun reads the logs, and calls and changes nothing. The job is nil if there is no
// judge, and the store if there is none yet.
func DryRun(ctx context.Context, st *store.Store, j *Job, logs audit.Logs) (e Estimate, err error) {
	byRank := make(map[string]*[2]use) // nil if all is paid for
	err = logs.Each(ctx, func(c *store.Logged) error {
		if e.Logged++; j == nil {
			return nil
		}
		r := reviewer{Job: j, judge: j.judge.stored(st), model: j.model.stored(st)}
		switch _, err := r.review(ctx, c); {
		case fault.Stops(err):
			return err
		case errors.Is(err, errUnpaid):
			judge, model := j.forecast(c, r.step)
			byRank[j.rank(c)] = &[2]use{judge, model}
		default:
			byRank[j.rank(c)] = nil
		}
		return nil
	})
	e.Destinations = []Destination{}
	if err != nil || j == nil {
		e.Estimate, _ = new(run.Models).Estimate(nil) // with no forecast, it cannot fail
		return e, err
	}
	chosen := sample(j, byRank)
	f := run.Forecast{Condition: transcript.Condition{Model: j.Model, Judge: j.Judge}, Planned: len(chosen)}
	var sent [2]Destination
	for _, uses := range chosen {
		if uses == nil {
			continue
		}
		judge, model := uses[0], uses[1]
		f.Left++
		f.Outlook = f.Add(sim.Outlook{
			Low:    transcript.Spend{Judge: judge.low, Model: model.low},
			Likely: transcript.Spend{Judge: judge.likely, Model: model.likely},
			High:   transcript.Spend{Judge: judge.high, Model: model.high},
		})
		for i, u := range uses {
			sent[i].Bytes += u.bytes
			sent[i].Conversations += min(u.likely.Calls, 1)
		}
	}
	for i, r := range []role{j.judge, j.model} {
		if d := sent[i]; d.Conversations > 0 {
			e.Destinations = append(e.Destinations, Destination{r.name, r.Spec, r.Address, d.Conversations, d.Bytes})
		}
	}
	e.Estimate, err = j.models.Estimate([]run.Forecast{f})
	return e, err
}

// Page lays the estimate out.
func (e Estimate) Page() (p layout.Page) {
	p.Addf(layout.Paragraph, "Dry run: %s in the logs, %s to review, %s reviewed already. Nothing was called.",
		number.Plural(e.Logged, "conversation"), number.Thousands(e.Conversations), number.Thousands(e.Stored))
	if len(e.Destinations) == 0 {
		p.Add(layout.Verdict, "Nothing would leave this machine.")
		return p
	}
	for _, d := range e.Destinations {
		p.Addf(layout.Verdict, "About %s of text from %s would go, unmasked, to the %s (%s).",
			size(d.Bytes), number.Plural(d.Conversations, "conversation"), d.Role, d.Address)
	}
	p = append(p, e.Cost()...)
	p.Add(layout.Note, "Least is a judge that finds no request. Most is every question asked twice, with every reply at its "+
		"token limit. Likely is a guess, for a model that does not reason at length. --limit takes a sample.")
	return p
}

func size(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
