package flat

import (
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

type scoreColumns struct {
	identity
	Score  *float64           `json:"score"`
	Unsure *bool              `json:"unsure"`
	Ended  *transcript.Ending `json:"ended"`
	Turns  int                `json:"turns"`
	Error  *string            `json:"error"`

	checkColumns
	ToolCalls int `json:"tool_call_count"`

	Calls        int      `json:"calls"`
	InputTokens  *int     `json:"input_tokens"`
	OutputTokens *int     `json:"output_tokens"`
	USD          *float64 `json:"usd"`
}

// Scores is the format with a line for each conversation.
func Scores(id identity, c *store.Conversation) []line {
	used := c.Spend.Total()
	row := scoreColumns{identity: id, Ended: orNull(c.Ended), Turns: len(c.Counted()), Error: orNull(c.Error), Calls: used.Calls}
	if c.State == transcript.Scored {
		row.Score, row.Unsure = &c.Score, &c.Unsure
	}
	row.checkColumns = checksOf(c.Checked())
	for _, t := range c.Counted() {
		row.ToolCalls += len(t.Calls())
	}
	if used.Metered >= used.Calls {
		row.InputTokens, row.OutputTokens = &used.InputTokens, &used.OutputTokens
	}
	if used.Priced >= used.Calls {
		row.USD = &used.USD
	}
	return []line{{row, c.Scores}}
}
