package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/transcript"
)

// TurnsOfMessages reads a conversation in the form of OpenAI's Chat Completions.
// Its system messages are left out, since a record has its own.
func TurnsOfMessages(raw []byte) ([]transcript.Turn, error) {
	list := gjson.ParseBytes(raw)
	if list.Type == gjson.String && gjson.Valid(list.Str) { // a table's cell
		list = gjson.Parse(list.Str)
	}
	if !list.IsArray() {
		return nil, errors.New(`want a list of objects with "role" and "content"`)
	}
	var turns []transcript.Turn
	for i, m := range list.Array() {
		var err error
		if turns, err = addMessage(turns, m); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	if len(turns) == 0 || len(turns) > data.MaxTurns {
		return nil, fmt.Errorf("has %d messages of the user's; want 1 to %d", len(turns), data.MaxTurns)
	}
	for i := range turns {
		t := &turns[i]
		if len(t.Steps) == 0 {
			return nil, fmt.Errorf("the user's message %d has no reply", i+1)
		}
		if last := &t.Steps[len(t.Steps)-1]; last.ToolCalls == nil {
			last.RunsTools = false
		} else { // it did no more than call
			t.Steps = append(t.Steps, transcript.Step{})
		}
	}
	return turns, nil
}

// SystemOfMessages returns the system messages that [TurnsOfMessages] leaves out of a list.
func SystemOfMessages(raw []byte) string {
	var texts []string
	for _, m := range gjson.ParseBytes(raw).Array() {
		if role := m.Get("role").String(); role == "system" || role == "developer" {
			text, _ := contentText(m.Get("content")) // TurnsOfMessages reports that
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func addMessage(turns []transcript.Turn, m gjson.Result) ([]transcript.Turn, error) {
	text, err := contentText(m.Get("content"))
	switch role := m.Get("role").String(); {
	case err != nil:
		return nil, err
	case role == "system", role == "developer", role == "assistant" && len(turns) == 0: // the last is a greeting
		return turns, nil
	case role == "user":
		return append(turns, transcript.Turn{User: text}), nil
	case role == "assistant":
		step, err := stepOfMessage(m, text)
		turns[len(turns)-1].Steps = append(turns[len(turns)-1].Steps, step)
		return turns, err
	case role == "tool" && len(turns) > 0:
		for _, step := range slices.Backward(turns[len(turns)-1].Steps) {
			if i := slices.IndexFunc(step.ToolCalls, func(c transcript.ToolCall) bool { return c.ID == m.Get("tool_call_id").String() }); i >= 0 {
				step.Results[i] = text
				return turns, nil
			}
		}
		return nil, errors.New(`its "tool_call_id" is that of no call in its turn`)
	default:
		return nil, fmt.Errorf("has the role %q; want system, user, assistant, or tool after a call", role)
	}
}

// stepOfMessage takes every call as made, also one whose result is not given.
func stepOfMessage(m gjson.Result, text string) (transcript.Step, error) {
	step := transcript.Step{RunsTools: true}
	step.Text, _ = ask.SplitReasoning(text + m.Get("refusal").String())
	if m.Get("function_call").IsObject() {
		return step, errors.New(`give its call under "tool_calls", and not "function_call"`)
	}
	for _, call := range m.Get("tool_calls").Array() {
		function := call.Get("function")
		if function.Get("name").String() == "" {
			return step, errors.New(`want each of its "tool_calls" as {"id": …, "function": {"name": …, "arguments": …}}`)
		}
		step.ToolCalls = append(step.ToolCalls, transcript.ToolCall{
			ID: call.Get("id").String(), Name: function.Get("name").String(), Arguments: function.Get("arguments").String(),
		})
	}
	step.Results = make([]string, len(step.ToolCalls))
	return step, nil
}

func contentText(content gjson.Result) (string, error) {
	parts := []string{content.String()}
	if content.IsArray() {
		parts = nil
		for _, part := range content.Array() {
			if part.Get("text").Type != gjson.String {
				return "", fmt.Errorf(`has a part of the type %q; only text is read, and calls under "tool_calls"`, part.Get("type").String())
			}
			parts = append(parts, part.Get("text").Str)
		}
	}
	return strings.ToValidUTF8(strings.Join(parts, "\n"), "\uFFFD"), nil
}
