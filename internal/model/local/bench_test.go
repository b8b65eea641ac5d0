//go:build unix

package local

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/openai"
	"github.com/astray-eval/astray/internal/model/wire"
)

// BenchmarkConversations measures what batching and cached prefixes save
// llama-server, on the model that $ASTRAY_BENCH_MODEL names. Start-up is included.
func BenchmarkConversations(b *testing.B) {
	name := os.Getenv("ASTRAY_BENCH_MODEL")
	if name == "" {
		b.Skip("set ASTRAY_BENCH_MODEL to a model, such as " + FallbackModel)
	}
	for _, c := range []struct {
		slots  int
		cached bool
	}{{8, true}, {DefaultSlots, false}, {DefaultSlots, true}} {
		b.Run(fmt.Sprintf("slots=%d/cached=%t", c.slots, c.cached), func(b *testing.B) {
			before := childrenCPU(b)
			s, err := Start(b.Context(), name, Options{Slots: c.slots})
			if err != nil {
				b.Fatal(err)
			}
			model := s.Pin(openai.New(wire.Config{BaseURL: s.URL, Key: s.Key, HTTP: wire.NewClient(), Extra: map[string]any{"cache_prompt": c.cached}}))
			var g errgroup.Group
			for i := range b.N * c.slots {
				g.Go(func() error { return play(b, model, i) })
			}
			err = g.Wait()
			if _ = s.Close(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric((childrenCPU(b)-before).Seconds()/float64(b.N*c.slots), "cpu-s/conversation")
		})
	}
}

// play has a conversation of three short turns.
func play(b *testing.B, model chat.Model, n int) error {
	req := chat.Request{Conversation: fmt.Sprint(n), MaxTokens: 16, Seed: new(int64(n)),
		Messages: []chat.Message{{Role: chat.System, Content: "Explain each step."}}}
	for _, text := range []string{"How do I plan a trip for %d people?", "We have %d days.", "We can spend %d dollars each."} {
		req.Messages = append(req.Messages, chat.Message{Role: chat.User, Content: fmt.Sprintf(text, n+10)})
		reply, err := model.Complete(b.Context(), req)
		if err != nil {
			return err
		}
		req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant, Content: reply.Text})
	}
	return nil
}

func childrenCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
