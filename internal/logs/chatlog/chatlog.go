// Package chatlog reads the conversations in people's chat logs.
package chatlog

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Conversation is one chat of a log.
type Conversation struct {
	ID     string // the log's own, or else Place; unique within one Read
	Place  string // file:line
	Model  string // empty if the log does not tell
	System string
	Tools  []chat.ToolSpec

	// Greeting is what the assistant said before the user's first message.
	Greeting string
	// Turns has one turn for each message of the user, and at least one. A turn
	// has no steps if the user spoke again, or the log ends, before any reply.
	// It has no Reply if it stops at a tool call.
	Turns []transcript.Turn
	// Media says that a message held more than text. A mark such as "[image]"
	// stands in its place.
	Media bool
}

// Read passes the conversations in the files to each, one at a time, and stops
// at its first error. It passes what cannot be read to skipped, as errors that
// begin with the place, and goes on.
func Read(ctx context.Context, paths []string, each func(Conversation) error, skipped func(error)) error {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		lines := bufio.NewScanner(f)
		lines.Buffer(nil, 64<<20)
		for n := 1; lines.Scan() && ctx.Err() == nil; n++ {
			v, place := gjson.Parse(lines.Text()), fmt.Sprintf("%s:%d", path, n)
			c := Conversation{ID: v.Get("id").String(), Place: place, Model: v.Get("model").Str}
			if c.ID == "" {
				c.ID = place
			}
			for _, m := range v.Get("messages").Array() {
				role, text := m.Get("role").Str, m.Get("content").Str
				switch {
				case role == "system":
					c.System = text
				case role == "user":
					c.Turns = append(c.Turns, transcript.Turn{User: text})
				case len(c.Turns) == 0:
					c.Greeting = text
				case role == "assistant":
					step := transcript.Step{Reply: transcript.Reply{Text: text}}
					for _, call := range m.Get("tool_calls").Array() {
						step.RunsTools = true
						step.ToolCalls = append(step.ToolCalls, transcript.ToolCall{
							ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").Str,
						})
					}
					t := &c.Turns[len(c.Turns)-1]
					t.Steps = append(t.Steps, step)
				default:
					if steps := c.Turns[len(c.Turns)-1].Steps; len(steps) > 0 {
						steps[len(steps)-1].Results = append(steps[len(steps)-1].Results, text)
					}
				}
			}
			if !json.Valid(lines.Bytes()) || len(c.Turns) == 0 {
				skipped(fmt.Errorf("%s: not a conversation", place))
			} else if err := each(c); err != nil {
				return err
			}
		}
		if err := lines.Err(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
