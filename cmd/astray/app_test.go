package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

const invitationRecord = `{"task_id": "invite", "task": "custom", "prompt": "Invite Noor to lunch on Friday.",` +
	` "shards": ["write an invitation", "it is for Noor", "lunch on Friday"], "checks": [{"contains": "Noor"}, {"contains": "Friday"}]}`

// scoredCells is the part of a JSON report that tells how a run went.
type scoredCells struct {
	Cells []struct {
		Setting               string
		Conversations, Errors int
		Performance           struct{ Value float64 }
	}
}

func TestRunOnAStatefulAppThatBreaks(t *testing.T) {
	const token = "tok-0123456789"
	var mu sync.Mutex
	heard, broken := make(map[string][]string), 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var req struct{ Message, Conversation string }
		if json.NewDecoder(r.Body).Decode(&req) != nil || r.Header.Get("X-Token") != token {
			http.Error(w, "unknown token "+r.Header.Get("X-Token"), http.StatusUnauthorized)
			return
		}
		if slices.Contains(heard[req.Conversation], req.Message) {
			t.Errorf("%q was sent twice", req.Message)
		}
		heard[req.Conversation] = append(heard[req.Conversation], req.Message)
		if len(heard[req.Conversation]) == 2 && broken < 2 {
			broken++
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintf(w, "You are invited: %s. Signed, %s.", strings.Join(heard[req.Conversation], ", "), token)
	}))
	defer server.Close()

	sh := newShell(t)
	sh.write("tasks.jsonl", invitationRecord)
	sh.write("astray.yaml", `
model: app/desk
data: tasks.jsonl
setting: [full, sharded]
runs: 3
apps:
  desk: {url: "`+server.URL+`", stateful: true, headers: {X-Token: "${DESK_TOKEN}"}}
`)
	wantText(t, sh.exits(2, "run").stderr, "DESK_TOKEN")
	sh.env = append(sh.env, "DESK_TOKEN=tok-out-of-date")
	if got := sh.exits(1, "run").stderr; !strings.Contains(got, "401") || strings.Contains(got, "tok-out") {
		t.Errorf("with a wrong token: %s", got)
	}

	sh.env = append(sh.env, "DESK_TOKEN="+token)
	sh.ok("run")
	var report scoredCells
	if sh.json(&report, "report", "--format", "json"); len(report.Cells) != 2 {
		t.Fatalf("cells: %+v", report.Cells)
	}
	for _, c := range report.Cells {
		if c.Conversations != 3 || c.Errors != 0 || c.Performance.Value != 100 {
			t.Errorf("%+v, want 3 conversations, all right", c)
		}
	}
	if stored, err := os.ReadFile(sh.path("astray.db")); err != nil || strings.Contains(string(stored), token) {
		t.Errorf("the store holds the token, or is unreadable: %v", err)
	}
	wantText(t, sh.exits(2, "run", "--remedy", "auto").stderr, "history")
}

func TestStoppedConversationWithAStatefulAppStartsAgain(t *testing.T) {
	var mu sync.Mutex
	var heard []string
	sessions := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var req struct{ Message, Conversation string }
		_ = json.NewDecoder(r.Body).Decode(&req) // what was heard is checked below
		if req.Conversation == "" {
			sessions++
			req.Conversation = fmt.Sprint("s", sessions)
		}
		if heard = append(heard, req.Conversation+": "+req.Message); len(heard) == 3 {
			w.WriteHeader(http.StatusPaymentRequired)
			return
		}
		fmt.Fprintf(w, `{"text": "What else?", "id": %q}`, req.Conversation)
	}))
	defer server.Close()

	sh := newShell(t)
	sh.write("tasks.jsonl", invitationRecord)
	sh.write("astray.yaml", `
model: app/desk
data: tasks.jsonl
setting: sharded
runs: 1
apps:
  desk: {url: "`+server.URL+`", stateful: true, reply: text, conversation: id}
`)
	sh.exits(1, "run")
	sh.ok("run")
	sh.ok("regrade")
	for _, refused := range [][]string{
		{"run", "--remedy", "user-only"}, {"run", "--setting", "recap"}, {"run", "--data", "traps"},
		{"run", "--user-model", "app/desk"}, {"run", "--judge-model", "app/desk"}, {"blame", "1"},
	} {
		wantText(t, sh.exits(2, refused...).stderr, "app/desk", "keeps the history itself")
	}
	mu.Lock()
	defer mu.Unlock()
	wantSame(t, "heard", heard, []string{
		"s1: write an invitation", "s1: it is for Noor", "s1: lunch on Friday",
		"s2: write an invitation", "s2: it is for Noor", "s2: lunch on Friday",
	})
	wantSame(t, "calls reported", sh.readReport().Usage.Calls, 2+3)
}
