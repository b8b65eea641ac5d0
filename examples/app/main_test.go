package main

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	appmodel "github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestBothWaysInReachTheModelWithTheWholeConversation(t *testing.T) {
	upstream := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		return testkit.Answer{Text: strings.Join(c.Said("system"), "\n") + "\n" + c.Heard()}
	})
	server := httptest.NewServer((&app{upstream: upstream.URL, sessions: map[string][]message{}}).routes())
	defer server.Close()
	var file struct{ Apps map[string]appmodel.Config }
	text, err := os.ReadFile("astray.yaml")
	if err == nil {
		err = yaml.Load(text, &file, yaml.WithKnownFields())
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, cfg := range file.Apps {
		cfg.URL = strings.Replace(cfg.URL, "http://127.0.0.1:8080", server.URL, 1)
		file.Apps[name] = cfg
	}
	pool := model.NewPool(model.Options{Apps: file.Apps})
	defer pool.Close()

	for _, name := range []string{"app/helpdesk", "app/helpdesk-sessions"} {
		opened, err := pool.Open(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		req := chat.Request{Conversation: "c", Messages: []chat.Message{{Role: chat.System, Content: "context"}}}
		var reply chat.Reply
		for _, text := range []string{"one", "two"} {
			req.Messages = append(req.Messages, chat.Message{Role: chat.User, Content: text})
			if reply, err = opened.Complete(t.Context(), req); err != nil {
				t.Fatal(err)
			}
			req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant, Content: reply.Text})
		}
		if got, want := strings.Join(strings.Fields(reply.Text), " "), persona+" context one two"; got != want {
			t.Errorf("%s: the model heard %q, want %q", name, got, want)
		}
	}
}
