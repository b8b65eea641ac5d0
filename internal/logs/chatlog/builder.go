package chatlog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/transcript"
)

// A builder sorts what a record's messages hold into turns and steps.
type builder struct {
	record

	system []string
	// turns[0] holds what comes before the user's first message.
	turns []transcript.Turn
	// The text and reasoning of the last step, in pieces, until it is closed.
	said, thought []string

	calls   []pendingCall  // of the last step that has any
	byID    map[string]int // indexes of calls
	waiting int            // the first of calls that may lack its result

	hadCall, hadResult bool // in the current message
}

// A pendingCall says where a call's result belongs.
type pendingCall struct {
	turn, step int
	answered   bool
}

func (b *builder) beginMessage() { b.hadCall, b.hadResult = false, false }

func (b *builder) addUser(text string) {
	b.closeStep()
	b.lastTurn()
	b.turns = append(b.turns, transcript.Turn{User: text})
}

func (b *builder) lastTurn() *transcript.Turn {
	if b.turns == nil {
		b.turns = make([]transcript.Turn, 1, 4)
	}
	return &b.turns[len(b.turns)-1]
}

func (b *builder) endsInReply() bool { return b.lastTurn().Reply() != nil }

// step returns the step that the assistant's next text or call belongs to.
// Its messages in a row are one step, up to its calls.
func (b *builder) step(forCall bool) *transcript.Step {
	t := b.lastTurn()
	if n := len(t.Steps); n > 0 {
		last := &t.Steps[n-1]
		if !last.RunsTools || len(last.Results) == 0 && (forCall || b.hadCall) {
			return last
		}
	}
	b.closeStep()
	t.Steps = append(t.Steps, transcript.Step{})
	return &t.Steps[len(t.Steps)-1]
}

func (b *builder) closeStep() {
	if steps := b.lastTurn().Steps; len(steps) > 0 {
		last := &steps[len(steps)-1]
		last.Text, last.Reasoning = strings.Join(b.said, "\n\n"), strings.Join(b.thought, "\n\n")
	}
	b.said, b.thought = b.said[:0], b.thought[:0]
}

// sayAll adds the text of an assistant's message.
func (b *builder) sayAll(parts []string) {
	if len(parts) == 0 {
		return
	}
	text := strings.Join(parts, "\n")
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		var reasoning string
		text, reasoning = ask.SplitReasoning(text)
		b.think(reasoning)
	}
	if b.step(false); text != "" {
		b.said = append(b.said, text)
	}
}

func (b *builder) think(reasoning string) {
	if reasoning != "" {
		b.step(false)
		b.thought = append(b.thought, reasoning)
	}
}

func (b *builder) call(c transcript.ToolCall) {
	step := b.step(true)
	if !step.RunsTools {
		b.calls, b.byID, b.waiting = nil, map[string]int{}, 0
	}
	if _, taken := b.byID[c.ID]; !taken {
		b.byID[c.ID] = len(b.calls)
	}
	b.calls = append(b.calls, pendingCall{turn: len(b.turns) - 1, step: len(b.lastTurn().Steps) - 1})
	step.ToolCalls, step.RunsTools, b.hadCall = append(step.ToolCalls, c), true, true
}

// addResult gives a result to the call of that id. If the log has no ids, results
// go by order. One that fits no call is kept as a use of a tool with no arguments.
func (b *builder) addResult(id, name, result string) {
	b.hadResult = true
	for b.waiting < len(b.calls) && b.calls[b.waiting].answered {
		b.waiting++
	}
	i, known := b.byID[id]
	_, lackIDs := b.byID[""]
	if id == "" || lackIDs || known && b.calls[i].answered {
		i, known = b.waiting, b.waiting < len(b.calls)
	}
	if !known {
		step := b.step(false)
		step.ToolsUsed = append(step.ToolsUsed, chat.ToolUse{Name: cmp.Or(name, "tool"), Result: result})
		return
	}
	b.calls[i].answered = true
	step := &b.turns[b.calls[i].turn].Steps[b.calls[i].step]
	for len(step.Results) <= i {
		step.Results = append(step.Results, "")
	}
	step.Results[i] = result
}

func (b *builder) finish() (*record, error) {
	if b.closeStep(); len(b.turns) == 1 {
		return nil, errors.New("has no message of the user")
	}
	var greeting []string
	for _, step := range b.turns[0].Steps {
		for _, c := range step.Calls() {
			greeting = append(greeting, fmt.Sprintf("[%s(%s): %s]", c.Name, c.Arguments, c.Result))
		}
		if step.Text != "" {
			greeting = append(greeting, step.Text)
		}
	}
	b.Greeting, b.System, b.Turns = strings.Join(greeting, "\n\n"), strings.Join(b.system, "\n\n"), b.turns[1:]
	return &b.record, nil
}
