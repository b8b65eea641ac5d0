package model

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
)

// watchReasoning warns the first time that reasoning uses up a whole reply.
// The report says so too, but only when all has been paid for.
func watchReasoning(next chat.Model, warn func(string)) chat.Model {
	var once sync.Once
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := next.Complete(ctx, req)
		if err != nil || reply.Finish != chat.CutOff || len(reply.ToolCalls) > 0 || req.MaxTokens == 0 {
			return reply, err
		}
		if text, _ := ask.SplitReasoning(reply.Text); strings.TrimSpace(text) == "" {
			once.Do(func() {
				warn(fmt.Sprintf("used all %d tokens of a reply on reasoning, and gave no answer. "+
					"Such replies are paid for: to have fewer, give a higher --max-tokens "+
					"(reasoning models need 10000 or more), or lower its reasoning_effort", req.MaxTokens))
			})
		}
		return reply, nil
	})
}
