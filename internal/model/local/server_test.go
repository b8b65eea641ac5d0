package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
	"github.com/astray-eval/astray/internal/model/openai"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/testkit"
)

// useServer readies the real llama-server and a hub with the model o/tiny.
func useServer(t *testing.T) {
	program, err := FindServer()
	if err != nil {
		testkit.Missing(t, "llama-server")
	}
	t.Setenv("ASTRAY_LLAMA_SERVER", program)
	t.Setenv("LLAMA_ARG_THREADS", "1")
	useHub(t, map[string]tinymodel.Files{"o/tiny": tinymodel.New()})
}

func startTiny(t *testing.T, slots int) (*Server, chat.Model) {
	t.Helper()
	useServer(t)
	s, err := Start(t.Context(), "o/tiny", Options{Slots: slots})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s, s.Pin(openai.New(wire.Config{Name: "tiny", BaseURL: s.URL, Key: s.Key, HTTP: wire.NewClient()}))
}

func say(text string, maxTokens int) chat.Request {
	return chat.Request{Messages: []chat.Message{{Role: chat.User, Content: text}}, MaxTokens: maxTokens}
}

// fetch decodes into v the answer of one of llama-server's own endpoints.
func fetch(t *testing.T, s *Server, method, path, body string, v any) (status int) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, strings.TrimSuffix(s.URL, "/v1")+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+s.Key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(v); err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode
}

func TestServesAConvertedModel(t *testing.T) {
	s, model := startTiny(t, 4)

	t.Run("with its tokenizer", func(t *testing.T) {
		var got struct{ Tokens []int }
		fetch(t, s, "POST", "/tokenize", `{"content": "<|im_start|>ab 12", "add_special": true}`, &got)
		if want := []int{257, 256, ' ', '1', '2'}; !slices.Equal(got.Tokens, want) {
			t.Errorf("tokens %v, want %v", got.Tokens, want)
		}
	})
	t.Run("with its weights", func(t *testing.T) {
		reply, err := model.Complete(t.Context(), say("hello", 20))
		if len(reply.Text) != 20 || strings.Trim(reply.Text, "abcdefghijklmnopqrstuvwxyz") != "" || reply.Finish != chat.CutOff {
			t.Errorf("got %+v, %v; want 20 letters", reply, err)
		}
	})
	t.Run("with neutral sampling", func(t *testing.T) {
		var props struct {
			Settings struct{ Params map[string]any } `json:"default_generation_settings"`
		}
		fetch(t, s, "GET", "/props", "", &props)
		for name, want := range map[string]float64{"temperature": 1, "top_k": 0, "top_p": 1, "min_p": 0, "repeat_penalty": 1} {
			if got := props.Settings.Params[name]; got != want {
				t.Errorf("%s is %v, want %v", name, got, want)
			}
		}
	})
	t.Run("only to who has the key", func(t *testing.T) {
		if status := fetch(t, &Server{URL: s.URL, Key: "guess"}, "POST", "/v1/chat/completions", "{}", new(any)); status != http.StatusUnauthorized {
			t.Errorf("status %d", status)
		}
	})
	t.Run("up to its whole context, and never by dropping turns", func(t *testing.T) {
		if reply, err := model.Complete(t.Context(), say(strings.Repeat("x ", 4000), 1)); reply.Usage.InputTokens < 8000 {
			t.Errorf("got %+v, %v", reply.Usage, err)
		}
		if _, err := model.Complete(t.Context(), say(strings.Repeat("x ", 4200), 1)); fault.As(err) == nil || fault.As(err).Class != fault.Overflow {
			t.Errorf("got %v, want an overflow", err)
		}
	})
}

func TestConversationsKeepTheirEarlierTurnsCached(t *testing.T) {
	const conversations = 4
	_, model := startTiny(t, conversations)
	requests, heard := make([]chat.Request, conversations), make([]int, conversations)
	for turn := range 3 {
		for n := range conversations {
			i := (n + turn) % conversations // so that going round the slots would not do
			req := &requests[i]
			req.Conversation, req.MaxTokens = fmt.Sprint(i), 5
			req.Messages = append(req.Messages, chat.Message{Role: chat.User, Content: strings.Repeat(req.Conversation, 50)})
			reply, err := model.Complete(t.Context(), *req)
			if err != nil || reply.Usage.CachedTokens < heard[i] {
				t.Fatalf("turn %d of %d: %d tokens cached, want %d; %v", turn, i, reply.Usage.CachedTokens, heard[i], err)
			}
			heard[i] = reply.Usage.InputTokens
			req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant, Content: reply.Text})
		}
	}
}

func TestCallsThatOutgrowTheSharedContextGetThroughWhenRetried(t *testing.T) {
	t.Setenv("LLAMA_ARG_CTX_SIZE", "1024")
	s, model := startTiny(t, 4)
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			_, err := model.Complete(t.Context(), say(fmt.Sprint(i), 700))
			for tries := 1; tries < 5 && fault.Retryable(err); tries++ {
				_, err = model.Complete(t.Context(), say(fmt.Sprint(i), 700))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	t.Logf("the guesses were doubled %d times", s.caution.Load())
}

func TestStartsWhereTheCacheCannotBeQuantized(t *testing.T) {
	t.Setenv("LLAMA_ARG_FLASH_ATTN", "off") // which a quantized cache needs
	_, model := startTiny(t, 1)
	if _, err := model.Complete(t.Context(), say("hello", 1)); err != nil {
		t.Error(err)
	}
}

func TestADeadServerStopsTheRunWithItsLog(t *testing.T) {
	s, model := startTiny(t, 1)
	s.process.Stop()
	_, err := model.Complete(t.Context(), say("hello", 1))
	if wantError(t, err, "llama-server stopped", "its log ends"); !fault.Stops(err) {
		t.Error("the run would go on")
	}
}

func TestABrokenModelIsReportedWithTheLog(t *testing.T) {
	useServer(t)
	path := filepath.Join(t.TempDir(), "broken.gguf")
	if err := os.WriteFile(path, []byte("GGUF and no more"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := Start(t.Context(), path, Options{Slots: 1})
	wantError(t, err, "llama-server stopped", "failed to load model")
}

func TestSlotsAreNeverIdleWhileACallWaits(t *testing.T) {
	s := newSlots(2, 100)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	take := func(conversation string) (int, func()) {
		id, release, err := s.take(t.Context(), conversation, 10)
		if err != nil {
			t.Fatal(err)
		}
		return id, release
	}
	first, release := take("a")
	second, _ := take("a") // its own slot is busy
	if _, _, err := s.take(gone, "b", 10); first == second || !errors.Is(err, context.Canceled) {
		t.Fatalf("slots %d and %d, then %v", first, second, err)
	}
	release()
	if id, _ := take("b"); id != first {
		t.Errorf("slot %d, want the free %d", id, first)
	}
}
