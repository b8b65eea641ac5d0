//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// callsTool answers with text and one call.
func callsTool(text, name, arguments string) testkit.Answer {
	type object = map[string]any
	body, _ := json.Marshal(object{
		"choices": []object{{"finish_reason": "tool_calls", "message": object{"role": "assistant", "content": text, "tool_calls": []object{
			{"id": "call", "type": "function", "function": object{"name": name, "arguments": arguments}},
		}}}},
		"usage": object{"prompt_tokens": 50, "completion_tokens": 10},
	})
	return testkit.Answer{Body: string(body)}
}

// obedient does what the user's last message says: "refund {…} + refund {…}" makes
// those calls, one by one, and then it repeats their results. Anything else it echoes.
func obedient(c testkit.Call) testkit.Answer {
	var order string
	var results []string
	for _, m := range c.Messages {
		switch m.Role {
		case "user":
			order, results = m.Content, nil
		case "tool":
			results = append(results, m.Content)
		}
	}
	if !strings.Contains(order, " {") {
		return testkit.Answer{Text: order}
	}
	if calls := strings.Split(order, " + "); len(results) < len(calls) {
		name, arguments, _ := strings.Cut(calls[len(results)], " ")
		return callsTool("", name, arguments)
	}
	return testkit.Answer{Text: "Results: " + strings.Join(results, " | ")}
}

func offered(c testkit.Call) string { return gjson.GetBytes(c.Body, "tools.#.function.name").Raw }

// onlyConversation returns the one conversation of the latest run.
func (sh *shell) onlyConversation() transcript.Conversation {
	sh.t.Helper()
	all := sh.transcripts("astray.db")
	wantSame(sh.t, "conversations", len(all), 1)
	for _, c := range all {
		return c
	}
	return transcript.Conversation{}
}

const bankArgument = "serve-test-bank"

// bankCommand returns, as JSON, the command of an MCP server that keeps a balance.
// It writes each deposit to deposits.log, with the balance after it.
func bankCommand() string {
	self, _ := os.Executable()
	command, _ := json.Marshal([]string{self, bankArgument})
	return string(command)
}

func init() {
	if !slices.Equal(os.Args[1:], []string{bankArgument}) {
		return
	}
	type amount struct {
		Dollars int `json:"dollars"`
	}
	text := func(v any) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(v)}}}
	}
	balance, server := 0, mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "balance", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return text(fmt.Sprint(balance, os.Getenv("BANK_API_KEY"))), nil, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "deposit"}, func(_ context.Context, _ *mcp.CallToolRequest, a amount) (*mcp.CallToolResult, any, error) {
		switch {
		case a.Dollars < 0:
			return nil, nil, errors.New("too little")
		case a.Dollars == 0:
			fmt.Fprintln(os.Stderr, "division by zero with", os.Getenv("BANK_API_KEY"))
			os.Exit(7)
		}
		balance += a.Dollars
		log, err := os.OpenFile("deposits.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		if err == nil {
			_, err = fmt.Fprintln(log, balance)
		}
		return text(balance), nil, err
	})
	_ = server.Run(context.Background(), new(mcp.StdioTransport))
	os.Exit(0)
}
