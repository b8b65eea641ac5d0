//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	problems = 250
	turns    = 5
)

// A problem is a math record. Its answer is the sum of its numbers.
type problem struct {
	ID       string   `json:"task_id"`
	Task     string   `json:"task"`
	System   string   `json:"system"`
	Question string   `json:"question"`
	Answer   int      `json:"answer"`
	Shards   []string `json:"shards"`
}

const saleFormat = "The shop sold %d loaves in week %d."

func writeProblems(path string) error {
	var lines bytes.Buffer
	for i := range problems {
		p := problem{ID: fmt.Sprint("loaves-", i), Task: "math", System: "Solve the math problem step by step.",
			Shards: []string{"How many loaves did the shop sell in all?"}}
		for week := 1; week < turns; week++ {
			sold := 100*week + i
			p.Answer += sold
			p.Shards = append(p.Shards, fmt.Sprintf(saleFormat, sold, week))
		}
		p.Question = strings.Join(p.Shards[1:], " ") + " " + p.Shards[0]
		if err := json.NewEncoder(&lines).Encode(p); err != nil {
			return err
		}
	}
	return os.WriteFile(path, lines.Bytes(), 0o644)
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
}

// A model speaks OpenAI's API, and takes as long as the model's name says. It
// adds up what it has heard, so it is wrong until the last turn.
type model struct {
	mu          sync.Mutex
	calls       int
	first, last time.Time
}

const replyFormat = `To find the total, I add up the loaves of every week that you have told me about.

1. Start from no loaves at all.
2. Add each week's sales in turn: %s = %d.

If the shop was open in other weeks, tell me and I will add those too. So far, the shop sold **%[2]d** loaves in all.`

const responseFormat = `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"bench","choices":[{"index":0,` +
	`"finish_reason":"stop","message":{"role":"assistant","content":%q}}],` +
	`"usage":{"prompt_tokens":%d,"completion_tokens":70,"total_tokens":%d}}`

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	var req request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	latency, err := time.ParseDuration(req.Model)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	terms, total := "0", 0
	for _, msg := range req.Messages {
		var sold, week int
		if n, _ := fmt.Sscanf(msg.Content, saleFormat, &sold, &week); n == 2 {
			terms, total = fmt.Sprint(terms, " + ", sold), total+sold
		}
	}
	time.Sleep(latency)
	m.count(start)
	w.Header().Set("Content-Type", "application/json")
	input := 40 * len(req.Messages)
	fmt.Fprintf(w, responseFormat, fmt.Sprintf(replyFormat, terms, total), input, input+70)
}

func (m *model) count(start time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calls == 0 {
		m.first = start
	}
	m.calls, m.last = m.calls+1, time.Now()
}

// reset returns the calls since it was last called, and the time that they spanned.
func (m *model) reset() (calls int, span time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, m.calls = m.calls, 0
	return calls, m.last.Sub(m.first)
}
