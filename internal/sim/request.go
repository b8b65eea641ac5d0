package sim

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/transcript"
)

// Messages returns the history that the model sees after the given turns.
func Messages(system string, turns []transcript.Turn) []chat.Message {
	messages := make([]chat.Message, 0, 2*len(turns)+1)
	if system != "" {
		messages = append(messages, chat.Message{Role: chat.System, Content: system})
	}
	for _, t := range turns {
		messages = append(messages, chat.Message{Role: chat.User, Content: t.User})
		for _, step := range t.Steps {
			if !step.NeedsRoom {
				messages = appendStep(messages, step)
			}
		}
	}
	return messages
}

func appendStep(messages []chat.Message, step transcript.Step) []chat.Message {
	said := chat.Message{Role: chat.Assistant, Content: step.Text, State: step.State}
	if !step.RunsTools {
		// Providers refuse a call with no result, so calls that were not run are left out.
		if len(step.ToolCalls) > 0 {
			said.State = nil
		}
		said.Content = ask.OrPlaceholder(step.Text)
		return append(messages, said)
	}
	for _, call := range step.ToolCalls {
		said.ToolCalls = append(said.ToolCalls, chat.ToolCall(call))
	}
	messages = append(messages, said)
	for i, result := range step.Results {
		messages = append(messages, chat.Message{Role: chat.Tool, ToolCallID: step.ToolCalls[i].ID, Content: result})
	}
	return messages
}

// request returns the request for the next step of the last turn.
func (e *Episode) request() *chat.Request {
	s, turns := e.setup, e.c.Turns
	use, n := "model", len(turns[len(turns)-1].Steps)
	if e.cutOffStep() != nil {
		n-- // the same draw, with more room
	}
	if n > 0 {
		use = fmt.Sprint("model step ", n)
	}
	e.session, e.asked = e.nextSession(), time.Now()
	req := &chat.Request{
		Messages:     Messages(s.Problem.System(), turns),
		Temperature:  s.Condition.Temperature,
		MaxTokens:    e.nextLimit(),
		Seed:         new(s.seed(use, len(turns))),
		Conversation: e.session,
	}
	if s.topP != nil {
		req.Extra = chat.Fields{"top_p": fmt.Append(nil, *s.topP)}
	}
	if e.tools != nil {
		req.Tools = e.tools.Specs()
	}
	return req
}

// nextSession returns the id by which the model knows the conversation.
func (e *Episode) nextSession() string {
	turns := e.c.Turns
	steps := turns[len(turns)-1].Steps
	if len(steps) == 0 && len(turns) > 1 {
		steps = turns[len(turns)-2].Steps
	}
	switch {
	case len(steps) > 0 && steps[len(steps)-1].Session != "":
		return steps[len(steps)-1].Session
	case e.opts.Stateful:
		return rand.Text() // a conversation that starts again must look new
	}
	return transcript.Hash(e.setup.Condition, e.setup.Problem.Record().ID, e.setup.Number)
}

// stored returns a reply as a transcript keeps it. Turns are kept as JSON, and
// must read the same before and after.
func (e *Episode) stored(reply chat.Reply) transcript.Reply {
	text, thought := ask.SplitReasoning(validText(reply.Text))
	r := transcript.Reply{
		Text:      text,
		Reasoning: strings.TrimSpace(reply.Reasoning + "\n\n" + thought),
		Finish:    reply.Finish,
		Model:     validText(reply.Model),
		Millis:    int(time.Since(e.asked).Milliseconds()),
		Restated:  reply.Restated,
		Dropped:   reply.Dropped,
	}
	if json.Valid(reply.State) {
		r.State = reply.State
	}
	for _, call := range reply.ToolCalls {
		call.Arguments = validText(call.Arguments)
		r.ToolCalls = append(r.ToolCalls, transcript.ToolCall(call))
	}
	for _, used := range reply.ToolsUsed {
		used.Arguments, used.Result = validText(used.Arguments), validText(used.Result)
		r.ToolsUsed = append(r.ToolsUsed, used)
	}
	if e.opts.Stateful || reply.Conversation != "" {
		r.Session = cmp.Or(reply.Conversation, e.session)
	}
	return r
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// seed returns a number below 2³¹ for one use in one turn. It does not depend on
// the model or remedy, so that those are compared on the same draws.
func (s Setup) seed(use string, turn int) int64 {
	c, id := s.Condition, s.Problem.Record().ID
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %s %d %d %s %d", c.Seed, id, c.Setting, c.Shards, s.Number, use, turn))
	return int64(binary.BigEndian.Uint32(sum[:]) >> 1)
}
