package testkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// An Agent is a scripted model that can call tools. It may be called concurrently.
type Agent func(history []chat.Message, tools []chat.ToolSpec) (text string, calls []chat.ToolCall)

// An API is a provider with one of its wire formats. Each is written without the
// client's code, and refuses the histories that its maker's service is known to.
type API struct {
	Provider string
	Name     string // as "api" in a model's config; may be empty

	base   string // follows the server's address in a spec
	path   string // ends that of a request
	decode func(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error)
	encode func(text string, calls []chat.ToolCall) object
}

// APIs lists every provider that is reached over HTTP, with each of its formats.
var APIs = []API{
	{"openai", "", "/v1", "/v1/chat/completions", decodeChat, encodeChat},
	{"openai", "responses", "/v1", "/v1/responses", decodeResponses, encodeResponses},
	{"azure", "", "", "/openai/v1/chat/completions", decodeChat, encodeChat},
	{"azure", "responses", "", "/openai/v1/responses", decodeResponses, encodeResponses},
	{"anthropic", "", "", "/v1/messages", decodeAnthropic, encodeAnthropic},
	{"google", "", "", ":generateContent", decodeGoogle, encodeGoogle},
	{"ollama", "", "", "/api/chat", decodeOllama, encodeOllama},
}

func (a API) String() string { return strings.TrimSpace(a.Provider + " " + a.Name) }

// Serve serves an agent on loopback until the test ends, and returns its spec. A
// request that it refuses fails the test, even if the client then finds another way.
func (a API) Serve(t testing.TB, agent Agent) (spec string) {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has gone
		}
		history, tools, err := a.decode(gjson.ParseBytes(body))
		if !strings.HasSuffix(r.URL.Path, a.path) || !json.Valid(body) {
			err = errors.New("not a request of this API")
		}
		w.Header().Set("Content-Type", "application/json")
		if err = errors.Join(err, checkTools(tools), checkHistory(history)); err != nil {
			t.Errorf("%s refuses a request to %s: %v\n%s", a, r.URL.Path, err, body)
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode(object{"error": object{"message": err.Error()}})
			return
		}
		_ = json.NewEncoder(w).Encode(a.encode(agent(history, tools))) // the client may have gone
	}))
	t.Cleanup(srv.Close)
	return a.Provider + "/agent@" + srv.URL + a.base
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkTools(tools []chat.ToolSpec) error {
	for _, t := range tools {
		schema := gjson.ParseBytes(t.Parameters)
		if !toolName.MatchString(t.Name) || schema.Get("type").Str != "object" || !schema.Get("properties").IsObject() {
			return fmt.Errorf("tool %q has a bad name or schema", t.Name)
		}
	}
	return nil
}

// checkHistory holds a history to the rules of the strictest API, so that one which passes suits any.
func checkHistory(history []chat.Message) error {
	var used, awaited []string
	for _, m := range history {
		switch {
		case m.Role == chat.Tool && (len(awaited) == 0 || awaited[0] != m.ToolCallID):
			return fmt.Errorf("the result %q is not of the next call", m.ToolCallID)
		case m.Role == chat.Tool:
			awaited = awaited[1:]
		case len(awaited) > 0:
			return fmt.Errorf("the calls %q have no result", awaited)
		case m.Content == "" && len(m.ToolCalls) == 0:
			return errors.New("a message is empty")
		}
		for _, call := range m.ToolCalls {
			switch {
			case call.ID == "" || slices.Contains(used, call.ID):
				return fmt.Errorf("the id %q is empty or not unique", call.ID)
			case !toolName.MatchString(call.Name):
				return fmt.Errorf("%q cannot be a tool's name", call.Name)
			case !gjson.Valid(call.Arguments) || !gjson.Parse(call.Arguments).IsObject():
				return fmt.Errorf("the arguments %q are not a JSON object", call.Arguments)
			}
			used, awaited = append(used, call.ID), append(awaited, call.ID)
		}
	}
	if len(awaited) > 0 || len(history) == 0 || history[len(history)-1].Role == chat.Assistant {
		return errors.New("the history does not end with the user or with every result")
	}
	return nil
}
