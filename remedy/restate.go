package remedy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// RestateOptions configures [Restate]. The zero value is ready to use.
type RestateOptions struct {
	Rewriter chat.Model // nil for the wrapped model itself
}

// Restate has a model rewrite the user's turns as one request, and shows the
// wrapped model only that. It doubles the number of calls. The rewriter does not
// see the earlier replies, so their guesses cannot leak into the request.
//
// Everything up to the latest finished use of a tool stays as it is, so that
// the tool is not called again. If the rewrite is empty, refused or cut off,
// the model gets the plain conversation. If the call fails, so does the turn.
func Restate(opts RestateOptions) Remedy {
	return revising(func(ctx context.Context, next chat.Model, req chat.Request) (substitute, error) {
		turns := split(req.Messages)
		for i := len(turns) - 2; i >= 0; i-- {
			if turns[i].pinned() {
				turns = turns[i+1:]
				break
			}
		}
		if len(turns) < 2 {
			return substitute{}, nil
		}
		sub, err := rewrite(ctx, orModel(opts.Rewriter, next), req, turns)
		text := sub.restated
		if text == "" {
			return sub, err
		}
		last := turns[len(turns)-1]
		request := chat.Message{Role: chat.User, Content: text, Extra: last.user.Extra}
		messages := slices.Clone(req.Messages[:turns[0].start])
		for i, t := range turns {
			request.Parts = append(request.Parts, media(t.user)...)
			if i < len(turns)-1 {
				messages = append(messages, t.instructions()...)
			}
		}
		if request.Parts != nil {
			request.Parts = append(request.Parts, chat.Part{Text: text})
		}
		sub.messages = slices.Concat(messages, []chat.Message{request}, last.after)
		return sub, nil
	})
}

func orModel(m, fallback chat.Model) chat.Model {
	if m == nil {
		return fallback
	}
	return m
}

const rewritePrompt = `You merge a person's messages into one request, written as that person would write it.
Keep every fact, number, name and requirement, in the person's own words and language.
Where a later message corrects or withdraws something, keep only the later version.
Add nothing. Do not answer the request. Reply with the merged request alone.`

// rewrite asks m for the user's turns as one request. Nothing is restated unless
// the model gave a whole one. Of req, only the sampling settings carry over:
// tools, streams, formats and the conversation's id belong to the real reply.
func rewrite(ctx context.Context, m chat.Model, req chat.Request, turns []turn) (substitute, error) {
	var said strings.Builder
	for i, t := range turns {
		fmt.Fprintf(&said, "Message %d: %s\n\n", i+1, t.user.Content)
	}
	call := chat.Request{Seed: req.Seed, Messages: []chat.Message{
		{Role: chat.System, Content: rewritePrompt},
		{Role: chat.User, Content: said.String() + "Write these messages as one request. Do not answer it."},
	}}
	if req.Temperature != nil { // a caller who sets none may know that the model refuses any
		call.Temperature = new(0.0)
	}
	if req.MaxTokens > 0 { // a limit that suits the answer may be too low for the request
		call.MaxTokens = max(req.MaxTokens, min(said.Len()/2+64, 4096))
	}
	reply, err := m.Complete(ctx, call)
	if err != nil {
		return substitute{usage: reply.Usage}, fmt.Errorf("restating the request: %w", err)
	}
	sub := substitute{usage: reply.Usage, used: reply.ToolsUsed} // an application may act on what it should only rewrite
	if reply.Finish != chat.CutOff && reply.Finish != chat.Refused {
		sub.restated = withoutReasoning(reply.Text)
	}
	return sub, nil
}

// reasoning matches all up to the last closing tag, and all after an unclosed one.
var reasoning = lazyre.New(`(?is)^.*</think(ing)?>|<think(ing)?>.*$`)

func withoutReasoning(text string) string {
	return strings.TrimSpace(reasoning().ReplaceAllString(text, ""))
}
