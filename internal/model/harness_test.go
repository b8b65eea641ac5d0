package model_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
)

// TestMain hides the developer's own keys and servers from the tests.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		switch prefix, _, _ := strings.Cut(name, "_"); prefix {
		case "OPENAI", "AZURE", "ANTHROPIC", "GOOGLE", "GEMINI", "OLLAMA":
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// A response is what a fake sends back.
type response struct {
	status int
	body   string
	header map[string]string
	broken bool // the connection is cut after the body
}

// A request is what a fake received.
type request struct {
	*http.Request
	raw string
}

// at returns the value at a dotted path into the body, or "<nil>".
func (r request) at(path string) string {
	var v any
	_ = json.Unmarshal([]byte(r.raw), &v)
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := v.([]any); ok {
			if i, _ := strconv.Atoi(key); i < len(list) {
				v = list[i]
				continue
			}
		}
		object, _ := v.(map[string]any)
		v = object[key]
	}
	return fmt.Sprint(v)
}

// A fake is a provider's server on loopback, and a pool to call it with.
type fake struct {
	t         *testing.T
	url, spec string
	api       string // for the model's config

	mu       sync.Mutex
	requests []request
	warnings []string
}

// serve gives the responses in order, and then the last for ever.
func (d dialect) serve(t *testing.T, responses ...response) *fake {
	return d.serveFunc(t, func(n int, _ request) response { return responses[min(n, len(responses)-1)] })
}

func (d dialect) serveFunc(t *testing.T, script func(n int, r request) response) *fake {
	f := &fake{t: t, api: d.api}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		raw, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		n := len(f.requests)
		f.requests = append(f.requests, request{r, string(raw)})
		f.mu.Unlock()
		script(n, request{r, string(raw)}).write(w)
	}))
	t.Cleanup(server.Close)
	f.url, f.spec = server.URL, d.provider+"/m@"+server.URL+d.base
	return f
}

func (r response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if strings.Contains(r.body, "data: ") {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	if !r.broken || r.body != "" {
		w.WriteHeader(cmp.Or(r.status, http.StatusOK))
		_, _ = io.WriteString(w, r.body)
		_ = http.NewResponseController(w).Flush()
	}
	if r.broken {
		panic(http.ErrAbortHandler)
	}
}

func (f *fake) open(opts model.Options) chat.Model {
	f.t.Helper()
	opts.Patience = cmp.Or(opts.Patience, 3*time.Second) // back-offs of a millisecond
	opts.Warn = func(text string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.warnings = append(f.warnings, text)
	}
	if f.api != "" {
		c := opts.Models[f.spec]
		c.API = f.api
		opts.Models = map[string]model.ModelConfig{f.spec: c}
	}
	pool := model.NewPool(opts)
	f.t.Cleanup(func() { must(f.t, pool.Close()) })
	m, err := pool.Open(f.t.Context(), f.spec)
	must(f.t, err)
	return m
}

// ask makes one call that must succeed.
func (f *fake) ask(req chat.Request) chat.Reply {
	f.t.Helper()
	reply, err := f.open(model.Options{}).Complete(f.t.Context(), req)
	must(f.t, err)
	return reply
}

func (f *fake) configured(c model.ModelConfig) model.Options {
	return model.Options{Models: map[string]model.ModelConfig{f.spec: c}}
}

func (f *fake) seen() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

func (f *fake) last() request { return f.seen()[len(f.seen())-1] }

// turns returns a conversation in which the user speaks first.
func turns(texts ...string) chat.Request {
	var req chat.Request
	for i, text := range texts {
		req.Messages = append(req.Messages, chat.Message{Role: []chat.Role{chat.User, chat.Assistant}[i%2], Content: text})
	}
	return req
}

// streamed returns req with a Stream that fills pieces with those of the text.
func streamed(req chat.Request, pieces *[]string) chat.Request {
	req.Stream = func(d chat.Delta) error {
		if d.Text != "" {
			*pieces = append(*pieces, d.Text)
		}
		return nil
	}
	return req
}

// deltas makes one streamed call, and describes each piece of its reply.
func (f *fake) deltas(opts model.Options) (pieces []string, reply chat.Reply) {
	f.t.Helper()
	req := turns("q")
	req.Stream = func(d chat.Delta) error {
		piece := d.Text
		if d.Reasoning != "" {
			piece += "(" + d.Reasoning + ")"
		}
		if c := d.ToolCall; c != nil {
			piece += fmt.Sprintf("%d:%s%s", d.Index, c.Name, c.Arguments)
		}
		pieces = append(pieces, piece)
		return nil
	}
	reply, err := f.open(opts).Complete(f.t.Context(), req)
	must(f.t, err)
	return pieces, reply
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}
