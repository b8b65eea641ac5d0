// App is a small chat application in front of any OpenAI-compatible model, as
// an example of what astray can measure. It has two ways in:
//
//	POST /chat           {"messages": [...]}  the caller keeps the history
//	POST /sessions/{id}  {"message": "..."}   the app keeps it
//
// Both answer {"answer": {"text": "...", "finish": "stop"}}.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

const persona = "You are the help desk of a small company. Be brief."

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Messages    []message `json:"messages"`
	Message     string    `json:"message,omitempty"`
	Temperature *float64  `json:"temperature,omitempty"`
	MaxTokens   int       `json:"max_tokens,omitempty"`
}

type answer struct {
	Text   string `json:"text"`
	Finish string `json:"finish"`
}

type app struct {
	upstream, model, key string

	mu       sync.Mutex
	sessions map[string][]message // a real app would let them expire
}

func main() {
	a := &app{key: os.Getenv("UPSTREAM_API_KEY"), sessions: make(map[string][]message)}
	listen := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	flag.StringVar(&a.upstream, "upstream", "http://127.0.0.1:11434/v1", "the model's base `URL`; its key is $UPSTREAM_API_KEY")
	flag.StringVar(&a.model, "model", "llama3.2", "the model's `name`")
	flag.Parse()

	l, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", l.Addr())
	log.Fatal((&http.Server{Handler: a.routes(), ReadHeaderTimeout: 10 * time.Second}).Serve(l))
}

func (a *app) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /chat", handler(a.chat))
	mux.Handle("POST /sessions/{id}", handler(a.session))
	return mux
}

func handler(respond func(*http.Request, request) (answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 8<<20)).Decode(&req); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if len(req.Messages) == 0 && req.Message == "" {
			http.Error(w, `send "messages" to /chat, or "message" to /sessions/{id}`, http.StatusBadRequest)
			return
		}
		ans, err := respond(r, req)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(map[string]answer{"answer": ans}); err != nil {
			log.Print(err)
		}
	}
}

func (a *app) chat(r *http.Request, req request) (answer, error) { return a.ask(r.Context(), req) }

func (a *app) session(r *http.Request, req request) (answer, error) {
	id := r.PathValue("id")
	a.mu.Lock()
	req.Messages, req.Message = append(slices.Clone(a.sessions[id]), message{"user", req.Message}), ""
	a.mu.Unlock()
	ans, err := a.ask(r.Context(), req)
	if err == nil {
		a.mu.Lock()
		a.sessions[id] = append(req.Messages, message{"assistant", ans.Text})
		a.mu.Unlock()
	}
	return ans, err
}

// ask puts the conversation to the model, under the app's own instructions.
func (a *app) ask(ctx context.Context, req request) (answer, error) {
	system := message{"system", persona}
	if len(req.Messages) > 0 && req.Messages[0].Role == "system" {
		system.Content += "\n\n" + req.Messages[0].Content
		req.Messages = req.Messages[1:]
	}
	req.Messages = append([]message{system}, req.Messages...)
	body, err := json.Marshal(struct {
		request
		Model string `json:"model"`
	}{req, a.model})
	if err != nil {
		return answer{}, err
	}
	data, err := a.post(ctx, body)
	if err != nil {
		return answer{}, err
	}
	var completion struct {
		Choices []struct {
			Message message
			Finish  string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(data, &completion) != nil || len(completion.Choices) == 0 {
		return answer{}, fmt.Errorf("the model gave no reply: %s", data)
	}
	return answer{completion.Choices[0].Message.Content, completion.Choices[0].Finish}, nil
}

func (a *app) post(ctx context.Context, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.upstream+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if a.key != "" {
		req.Header.Set("Authorization", "Bearer "+a.key)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}
