package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

const hastyRefunds = `
- task_id: refund
  task: script
  tools: &tools [{name: refund, description: Refunds an order., parameters: {type: object}, result: paid}]
  turns:
    - {user: I want my money back., checks: [{not_called: refund}]}
    - {user: It is order 5512., checks: [{called: refund}]}
- task_id: greeting
  task: script
  turns: [Hello., {user: Goodbye., checks: [{contains: Done}]}]
- task_id: pieces
  task: custom
  tools: *tools
  prompt: I want my money back for order 5512.
  shards: [{shard: I want my money back., checks: [{not_called: refund}]}, It is order 5512.]
  checks: [{called: refund}]
`

// refundAtOnce calls its tool in every turn once money has been mentioned.
func refundAtOnce(c testkit.Call) testkit.Answer {
	if !strings.Contains(c.Heard(), "money") || c.Messages[len(c.Messages)-1].Role == "tool" {
		return testkit.Answer{Text: "Done."}
	}
	return testkit.Answer{Body: `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant",
		"tool_calls": [{"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}]}}]}`}
}

func TestAnAgentsFailureCanBeFollowedFromTheReport(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, refundAtOnce)
	sh.write("agent.yaml", hastyRefunds)
	ran := sh.ok("run", "--name", "r", "--model", server.Model("m"), "--data", "agent.yaml", "--runs", "2")
	wantText(t, strings.Join(strings.Fields(ran.stdout), " "),
		`turn 1: failed not_called "refund"`, "1 of 2 scripts failed", "100.0 in full and 0.0 in sharded")

	var r struct {
		Runs []struct {
			Models []struct {
				Failing []struct {
					TaskID             string `json:"task_id"`
					Turn, Conversation int
				}
			}
		}
	}
	sh.json(&r, "report", "--format", "json")
	failing := r.Runs[0].Models[0].Failing
	wantSame(t, "cases and turn", []any{failing[0].TaskID, failing[0].Turn, failing[1].TaskID}, []any{"refund", 1, "pieces"})
	id := failing[0].Conversation
	wantText(t, sh.exits(2, "blame", fmt.Sprint(id)).stderr, "tool calls or checks", "turn 1: failed not_called")
	for _, setting := range []string{"script", "sharded"} {
		wantText(t, sh.ok("diagnose", "--condition", setting).stdout, "acted before it had the facts")
	}

	for _, format := range []string{"scores", "turns"} {
		lines := sh.flatLines("r", format)
		line := lines[slices.IndexFunc(lines, func(l map[string]any) bool { return l["conversation"] == float64(id) })]
		wantSame(t, format, []any{line["score_checks"], line["failed_turn"], line["failed_check"]},
			[]any{0.0, 1.0, `not_called "refund"`})
	}
	for _, format := range []string{"lic", "sft", "dpo"} {
		exported := sh.ok("export", "--format", format)
		wantSame(t, format, exported.stdout, "")
		wantText(t, exported.stderr, "left out 10 conversations")
	}
}
