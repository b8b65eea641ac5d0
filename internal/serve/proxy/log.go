package proxy

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/astray-eval/astray/chat"
)

// log writes the line of a completion.
func (p *proxy) log(ctx context.Context, x *exchange) {
	if !p.Log.Enabled(ctx, slog.LevelInfo) {
		return
	}
	var messages []chat.Message
	if x.request != nil {
		messages = x.request.Messages
	}
	usage, changed := x.reply.Usage, "changed"
	if x.shadow {
		changed = "would_change"
	}
	attrs := []slog.Attr{
		slog.Int("status", x.status()), slog.Duration("took", time.Since(x.began).Round(time.Millisecond)),
		slog.Int("messages", len(messages)), slog.Int("calls", usage.Calls),
	}
	if usage.Metered > 0 {
		attrs = append(attrs,
			slog.Int("input_tokens", usage.InputTokens), slog.Int("output_tokens", usage.OutputTokens))
	}
	attrs = append(attrs,
		slog.String("api", x.api), slog.String("remedy", x.remedy), slog.Bool(changed, x.revision.changed))
	if f := x.failure; f != nil && (f.QuotesNothing || p.LogContent) {
		attrs = append(attrs, slog.String("error", f.Message))
	}
	if p.LogContent {
		for i, m := range messages {
			attrs = append(attrs, slog.String(fmt.Sprintf("message.%d", i), string(m.Role)+": "+m.Content))
		}
		restated := cmp.Or(x.revision.restated, x.reply.Restated)
		attrs = append(attrs, slog.String("restated", restated), slog.String("reply", x.reply.Text))
	}
	p.Log.LogAttrs(ctx, slog.LevelInfo, "completion", attrs...)
}
