package flat

import (
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

type turnColumns struct {
	identity
	Turn           int    `json:"turn"`
	Message        string `json:"message"`
	ShardsRevealed int    `json:"shards_revealed"`

	Reply     *string      `json:"reply"`
	Said      *string      `json:"said"` // the reply, after any text that came with calls
	Reasoning *string      `json:"reasoning"`
	ToolCalls *string      `json:"tool_calls"` // JSON, as text
	OverLimit bool         `json:"over_tool_limit"`
	Finish    *chat.Finish `json:"finish"`
	Fixed     bool         `json:"fixed"`
	Seconds   float64      `json:"seconds"`

	Kind   *transcript.Kind `json:"kind"`
	Answer *string          `json:"answer"`
	Score  *float64         `json:"score"`
	Sure   *bool            `json:"sure"`
	Why    *string          `json:"why"`
	ReadBy *string          `json:"read_by"`

	checkColumns
}

// Turns is the format with a line for each turn that counts.
func Turns(id identity, c *store.Conversation) []line {
	var lines []line
	revealed := 0
	for i, t := range c.Counted() {
		revealed += len(t.Shards)
		row := turnColumns{identity: id, Turn: i + 1, Message: t.User, ShardsRevealed: revealed, ToolCalls: toolCalls(t)}
		for _, step := range t.Steps {
			row.Seconds += float64(step.Millis) / 1000
		}
		row.OverLimit = slices.ContainsFunc(t.Steps, func(s transcript.Step) bool { return s.OverLimit > 0 })
		if r := t.Reply(); r != nil {
			row.Said = new(t.Said())
			row.Reply, row.Reasoning, row.Finish, row.Fixed = &r.Text, orNull(r.Reasoning), orNull(r.Finish), r.Fixed
		}
		if c.State != transcript.Scored && t.ScoredBy != id.scoring {
			t.Scores = nil // they are not by the judge that the line names
		}
		if g := t.Grade(); g != nil {
			row.Kind, row.Answer, row.Score, row.Sure = orNull(g.Kind), orNull(g.Answer), g.Value, &g.Sure
			row.Why, row.ReadBy = orNull(g.Why), orNull(g.By)
		}
		if rated := t.Rated(); rated != nil {
			row.Score, row.Sure, row.Why = rated.Value, &rated.Sure, orNull(rated.Why)
		}
		row.checkColumns = checksOf(t.Checked())
		lines = append(lines, line{row, t.Scores})
	}
	return lines
}

// toolCalls returns a turn's calls with their results, or nil if it has none.
func toolCalls(t transcript.Turn) *string {
	type call struct {
		Name      string  `json:"name"`
		Arguments string  `json:"arguments"`
		Result    *string `json:"result"`
		Ran       bool    `json:"ran"`
	}
	var calls []call
	for _, c := range t.Calls() {
		calls = append(calls, call{c.Name, c.Arguments, orNull(c.Result), c.Ran})
	}
	return listAsText(calls)
}
