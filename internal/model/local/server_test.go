package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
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

// useServer readies the real llama-server and a hub with the models o/tiny and o/smol3.
func useServer(t *testing.T) {
	program, err := FindServer()
	if err != nil {
		testkit.Missing(t, "llama-server")
	}
	t.Setenv("ASTRAY_LLAMA_SERVER", program)
	t.Setenv("LLAMA_ARG_THREADS", "1")
	useHub(t, map[string]tinymodel.Files{"o/tiny": tinymodel.New(), "o/smol3": tinymodel.SmolLM3()})
}

func startTiny(t *testing.T, slots int) (*Server, chat.Model) {
	t.Helper()
	useServer(t)
	return start(t, "o/tiny", Options{Slots: slots})
}

func start(t *testing.T, name string, opts Options) (*Server, chat.Model) {
	t.Helper()
	s, err := Start(t.Context(), name, opts)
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

// wantLetters checks that model says what the weights of a tiny model have it say.
func wantLetters(t *testing.T, model chat.Model) {
	t.Helper()
	reply, err := model.Complete(t.Context(), say("hello", 20))
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if len(reply.Text) != 20 || strings.Trim(reply.Text, letters) != "" || reply.Finish != chat.CutOff {
		t.Errorf("got %+v, %v; want 20 letters", reply, err)
	}
}

func TestServesAConvertedModel(t *testing.T) {
	t.Setenv("LLAMA_ARG_CTX_SIZE", "1024")
	s, model := startTiny(t, 4)

	t.Run("with its tokenizer", func(t *testing.T) {
		var got struct{ Tokens []int }
		fetch(t, s, "POST", "/tokenize", `{"content": "<|im_start|>ab 12", "add_special": true}`, &got)
		if want := []int{257, 256, ' ', '1', '2'}; !slices.Equal(got.Tokens, want) {
			t.Errorf("tokens %v, want %v", got.Tokens, want)
		}
	})
	t.Run("with its weights", func(t *testing.T) {
		wantLetters(t, model)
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
		if reply, err := model.Complete(t.Context(), say(strings.Repeat("x ", 450), 1)); reply.Usage.InputTokens < 900 {
			t.Errorf("got %+v, %v", reply.Usage, err)
		}
		if _, err := model.Complete(t.Context(), say(strings.Repeat("x ", 550), 1)); fault.As(err) == nil || fault.As(err).Class != fault.Overflow {
			t.Errorf("got %v, want an overflow", err)
		}
	})
}

func TestServesSmolLM3WithFourBits(t *testing.T) {
	useServer(t)
	var progress strings.Builder
	s, model := start(t, "o/smol3", Options{Slots: 1, Bits: 4, Progress: &progress})
	wantLetters(t, model)

	t.Run("from the file that it names", func(t *testing.T) {
		_, path, _ := strings.Cut(strings.TrimSpace(progress.String()), "Using ")
		file, err := os.ReadFile(path)
		const q4KM = "general.file_type\x04\x00\x00\x00\x0f\x00\x00\x00"
		if !strings.Contains(string(file), q4KM) {
			t.Errorf("%q is not of Q4_K_M: %v", path, err)
		}
		if names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(names) != 1 {
			t.Errorf("the cache holds %q", names)
		}
	})
	t.Run("with its tokenizer", func(t *testing.T) {
		var got struct{ Tokens []int }
		fetch(t, s, "POST", "/tokenize", `{"content": "ab1234567", "add_special": true}`, &got)
		if want := []int{256, 259, '4', '5', '6', '7'}; !slices.Equal(got.Tokens, want) {
			t.Errorf("tokens %v, want %v", got.Tokens, want)
		}
	})
	t.Run("showing it the calls that it made", func(t *testing.T) {
		var got struct{ Prompt string }
		fetch(t, s, "POST", "/apply-template", `{"messages": [
			{"role": "user", "content": "hi"},
			{"role": "assistant", "content": "Wait.", "tool_calls": [
				{"type": "function", "function": {"name": "f", "arguments": "{\"city\": \"Köln\"}"}},
				{"type": "function", "function": {"name": "g", "arguments": "{}"}}]},
			{"role": "tool", "content": "sun"}]}`, &got)
		want := "<|im_start|>user\nhi<|im_end|><|im_start|>assistant\nWait.\n" +
			"<tool_call>\n" + `{"name": "f", "arguments": {"city": "Köln"}}` + "\n</tool_call>\n" +
			"<tool_call>\n" + `{"name": "g", "arguments": {}}` + "\n</tool_call><|im_end|>" +
			"<|im_start|>tool\nsun<|im_end|><|im_start|>assistant\n"
		if got.Prompt != want {
			t.Errorf("got %q, want %q", got.Prompt, want)
		}
	})
}

func TestServesASplitModel(t *testing.T) {
	useServer(t)
	whole, err := obtain(t.Context(), "o/tiny", Options{})
	if err != nil {
		t.Fatal(err)
	}
	server, _ := FindServer()
	dir, splitter := t.TempDir(), filepath.Join(filepath.Dir(server), "llama-gguf-split")
	if _, err := exec.LookPath(splitter); err != nil {
		testkit.Missing(t, "llama-gguf-split")
	}
	split := exec.Command(splitter, "--split-max-tensors", "6", whole, filepath.Join(dir, "m-Q8_0"))
	if out, err := split.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	files := tinymodel.Files{}
	for _, name := range []string{"m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"} {
		if files["Q8_0/"+name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	useHub(t, map[string]tinymodel.Files{"o/split": files})
	_, model := start(t, "o/split", Options{Slots: 1})
	wantLetters(t, model)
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
