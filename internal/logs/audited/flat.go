package audited

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// common is the columns that both flat formats have.
type common struct {
	Conversation string `json:"conversation"`
	Place        string `json:"place"`
	Model        string `json:"model"`
	Findings     int    `json:"findings"`
	Kinds        string `json:"kinds"` // of those, with commas between
}

func commonOf(c *store.Logged, found []transcript.Finding) common {
	var kinds []string
	for _, f := range found {
		kinds = append(kinds, f.Kind)
	}
	slices.Sort(kinds)
	return common{c.Origin, c.Place, c.Model, len(found), strings.Join(slices.Compact(kinds), ",")}
}

// byTurn returns a conversation's findings by the index of their turn.
func byTurn(c *store.Logged) [][]transcript.Finding {
	found := make([][]transcript.Finding, len(c.Turns))
	for _, f := range c.Findings() {
		found[f.Turn-1] = append(found[f.Turn-1], f)
	}
	return found
}

// Turns is the format with a line for each turn.
func Turns(c *store.Logged) (lines []any) {
	type call struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
		Result    string `json:"result"`
		Ran       bool   `json:"ran"`
	}
	type line struct {
		common
		Turn      int     `json:"turn"`
		Message   string  `json:"message"`
		Said      string  `json:"said"`
		ToolCalls *string `json:"tool_calls"` // JSON, as text
	}
	for i, found := range byTurn(c) {
		l := line{common: commonOf(c, found), Turn: i + 1, Message: c.Turns[i].User, Said: c.Turns[i].Said()}
		var calls []call
		for _, made := range c.Turns[i].Calls() {
			calls = append(calls, call(made))
		}
		if calls != nil {
			l.ToolCalls = new(string(data.Encode(calls)))
		}
		lines = append(lines, l)
	}
	return lines
}

// Scores is the format with a line for each conversation. What no judge has said is null.
func Scores(c *store.Logged) []any {
	l := struct {
		common
		Turns        int                 `json:"turns"`
		Requirements *int                `json:"requirements"`
		Lost         *int                `json:"lost"`
		MultiTurn    *float64            `json:"multi_turn"`
		OneMessage   *float64            `json:"one_message"`
		LeftOut      *transcript.LeftOut `json:"left_out"`
	}{common: commonOf(c, c.Findings()), Turns: c.Length}
	if r := c.Review; r != nil && r.Error == "" {
		l.Requirements, l.Lost = new(len(r.Requirements)), new(len(r.Findings()))
		switch pair := r.Comparison; {
		case pair == nil || pair.Error != "":
		case pair.LeftOut != "":
			l.LeftOut = &pair.LeftOut
		default:
			l.MultiTurn, l.OneMessage = new(audit.ShareMet(pair.MultiTurn)), new(audit.ShareMet(pair.OneMessage))
		}
	}
	return []any{l}
}
