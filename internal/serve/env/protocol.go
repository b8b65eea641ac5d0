package env

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/transcript"
)

// A response is a message to the client.
type response struct {
	Type string `json:"type"`
	Data any    `json:"data"`
}

// OpenEnv's error codes.
const (
	invalidJSON     = "INVALID_JSON"
	unknownType     = "UNKNOWN_TYPE"
	validationError = "VALIDATION_ERROR"
	executionError  = "EXECUTION_ERROR"
	capacityReached = "CAPACITY_REACHED"
	sessionError    = "SESSION_ERROR"
)

func failure(code, format string, args ...any) response {
	return response{"error", map[string]string{"code": code, "message": fmt.Sprintf(format, args...)}}
}

// A reset starts an episode.
type reset struct {
	Seed      *int64             `json:"seed"`
	TaskID    string             `json:"task_id"`
	Setting   transcript.Setting `json:"setting"`
	Shards    *int               `json:"shards"`
	EpisodeID string             `json:"episode_id"`
}

// parseReset refuses unknown fields, since a misspelt one would silently change what is trained on.
func parseReset(data []byte) (r reset, err error) {
	if len(data) == 0 {
		return r, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("%w; reset takes seed and shards, which are whole numbers, task_id, setting and episode_id",
			plain(err))
	}
	if r.Seed != nil && *r.Seed < 0 || r.Shards != nil && *r.Shards < 0 {
		return r, errors.New("seed and shards must be 0 or more")
	}
	return r, nil
}

// plain words an error of decoding without Go's names.
func plain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "data"), wrong.Value)
	}
	return err
}

// parseAction reads an assistant's message in OpenAI's form. A call may also be a bare
// name and arguments, and those may be an object. Step, from 1, makes the ids that it lacks.
func parseAction(data []byte, step int) (reply chat.Reply, err error) {
	type function struct {
		Name      string
		Arguments json.RawMessage
	}
	var action struct {
		Content   *string
		ToolCalls []struct {
			ID       string
			Function *function
			function
		} `json:"tool_calls"`
	}
	const form = `an action has "content", which is text, and may have "tool_calls"`
	if err := json.Unmarshal(data, &action); err != nil && len(data) > 0 {
		return reply, fmt.Errorf("%w; %s", plain(err), form)
	}
	if action.Content == nil && action.ToolCalls == nil {
		return reply, errors.New(form)
	}
	if action.Content != nil {
		reply.Text = *action.Content
	}
	for i, c := range action.ToolCalls {
		f := cmp.Or(c.Function, &c.function)
		if f.Name == "" {
			return reply, fmt.Errorf("tool call %d has no name", i+1)
		}
		arguments := cmp.Or(string(f.Arguments), "{}")
		_ = json.Unmarshal(f.Arguments, &arguments) // an object stays as it is written
		id := cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", step, i+1))
		reply.ToolCalls = append(reply.ToolCalls, chat.ToolCall{ID: id, Name: f.Name, Arguments: arguments})
	}
	return reply, nil
}

// A result answers a reset or a step.
type result struct {
	Observation observation `json:"observation"`
	Reward      *float64    `json:"reward"` // nil after a reset, and if a model user spoiled the episode
	Done        bool        `json:"done"`
}

// An observation holds nothing that depends on the gold or on hidden shards until the episode is done.
type observation struct {
	Messages    []message      `json:"messages"`
	Tools       []tool         `json:"tools"`
	TaskID      string         `json:"task_id"`
	RewardParts rewardParts    `json:"reward_parts"`
	Verdicts    []sofar.Result `json:"verdicts"` // on each turn's reply
}

type state struct {
	EpisodeID string             `json:"episode_id,omitempty"`
	StepCount int                `json:"step_count"`
	TaskID    string             `json:"task_id,omitempty"`
	Seed      int64              `json:"seed"`
	Setting   transcript.Setting `json:"setting,omitempty"`
	Shards    int                `json:"shards"`
	Done      bool               `json:"done"`
}

// Messages and tools are in OpenAI's form, which chat templates take too.
type (
	message struct {
		Role       chat.Role `json:"role"`
		Content    string    `json:"content"`
		ToolCalls  []tool    `json:"tool_calls,omitempty"`
		ToolCallID string    `json:"tool_call_id,omitempty"`
	}
	// A tool is a function that is offered, or a call of one.
	tool struct {
		ID       string         `json:"id,omitempty"`
		Type     string         `json:"type"`
		Function map[string]any `json:"function"`
	}
)

func messagesOf(history []chat.Message) []message {
	messages := make([]message, len(history))
	for i, m := range history {
		messages[i] = message{Role: m.Role, Content: m.Content, ToolCallID: m.ToolCallID}
		for _, c := range m.ToolCalls {
			call := tool{c.ID, "function", map[string]any{"name": c.Name, "arguments": c.Arguments}}
			messages[i].ToolCalls = append(messages[i].ToolCalls, call)
		}
	}
	return messages
}

func toolsOf(specs []chat.ToolSpec) []tool {
	tools := make([]tool, len(specs))
	for i, s := range specs {
		tools[i] = tool{Type: "function", Function: map[string]any{"name": s.Name, "description": s.Description}}
		if s.Parameters != nil {
			tools[i].Function["parameters"] = s.Parameters
		}
	}
	return tools
}
