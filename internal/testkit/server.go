package testkit

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Call is a chat request as a [Server] received it.
type Call struct {
	Model    string
	Messages []struct{ Role, Content string }

	Temperature *float64
	Seed        *int64

	Body []byte `json:"-"` // as it was sent
}

// Said returns the messages of one role.
func (c Call) Said(role string) []string {
	var texts []string
	for _, m := range c.Messages {
		if m.Role == role {
			texts = append(texts, m.Content)
		}
	}
	return texts
}

// Heard returns all that the user has said, one message a line.
func (c Call) Heard() string { return strings.Join(c.Said("user"), "\n") }

// An Answer is what a [Server] sends back.
type Answer struct {
	Text   string
	Status int    // if not 0, an error with Text as its message
	Body   string // if not empty, the whole response
}

// A Server is a scripted model behind OpenAI's chat API, on loopback.
type Server struct {
	URL string

	mu    sync.Mutex
	calls []Call
}

// NewServer serves script until the test ends. Script may be called concurrently.
func NewServer(t testing.TB, script func(Call) Answer) *Server {
	s := new(Server)
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		call := Call{Body: body}
		if err == nil {
			err = json.Unmarshal(body, &call)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.calls = append(s.calls, call)
		s.mu.Unlock()
		script(call).write(w, call)
	}))
	t.Cleanup(srv.Close)
	s.URL = srv.URL + "/v1"
	return s
}

func (a Answer) write(w http.ResponseWriter, call Call) {
	w.Header().Set("Content-Type", "application/json")
	var body any
	switch {
	case a.Body != "":
		body = json.RawMessage(a.Body)
	case a.Status != 0:
		body = object{"error": object{"message": a.Text}}
	default:
		input := 0
		for _, m := range call.Messages {
			input += len(m.Content)/4 + 1
		}
		body = object{
			"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": a.Text}}},
			"usage":   object{"prompt_tokens": input, "completion_tokens": len(a.Text)/4 + 1},
		}
	}
	if a.Status != 0 {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(a.Status)
	}
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

// Model returns the value of --model for the named model on this server.
func (s *Server) Model(name string) string { return "openai/" + name + "@" + s.URL }

// Calls returns every request so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}
