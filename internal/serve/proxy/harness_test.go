package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/serve/proxy"
)

func serve(t testing.TB, h http.Handler) string {
	srv := httptest.NewServer(h)
	t.Cleanup(srv.Close)
	return srv.URL
}

// front starts a proxy before an upstream server, and returns the proxy's address.
func front(t testing.TB, upstream, remedyName string, opts proxy.Options) string {
	t.Helper()
	opts.Remedy = remedyName
	return proxyOf(t, chatServer.config(upstream), opts)
}

// proxyOf starts a proxy of a configured model, and returns its address.
func proxyOf(t testing.TB, config model.ModelConfig, opts proxy.Options) string {
	t.Helper()
	pool := model.NewPool(model.Options{Serving: true, Models: map[string]model.ModelConfig{"m": config}})
	t.Cleanup(func() { _ = pool.Close() })
	var err error
	opts.Model, err = pool.Open(t.Context(), "m")
	must(t, err)
	opts.Upstream, err = pool.Forwarder(t.Context(), "m")
	must(t, err)
	opts.Spec = config.Model
	return serve(t, proxy.New(opts))
}

// start is [front] for an upstream that is a function.
func start(t testing.TB, remedyName string, opts proxy.Options, upstream http.HandlerFunc) string {
	t.Helper()
	return front(t, serve(t, upstream), remedyName, opts)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	hello       = `{"model":"x","messages":[{"role":"user","content":"hello"}]}`
	helloStream = `{"model":"x","stream":true,"messages":[{"role":"user","content":"hello"}]}`
	completions = "/v1/chat/completions"
	responses   = "/v1/responses"
	messages    = "/v1/messages"
)

// open posts body, or gets url if there is none. Headers are names and values in turn.
func open(t testing.TB, url, body string, headers ...string) *http.Response {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	t.Cleanup(func() { _ = resp.Body.Close() })
	return resp
}

// expect reads resp and wants its status and some pieces of its body.
func expect(t testing.TB, resp *http.Response, status int, pieces ...string) string {
	t.Helper()
	body, err := io.ReadAll(resp.Body)
	must(t, err)
	if resp.StatusCode != status {
		t.Errorf("status %d, want %d: %s", resp.StatusCode, status, body)
	}
	for _, piece := range pieces {
		if !strings.Contains(string(body), piece) {
			t.Errorf("%s is missing from: %s", piece, body)
		}
	}
	return string(body)
}

func wantJSON(t testing.TB, got, want string) {
	t.Helper()
	var g, w any
	must(t, json.Unmarshal([]byte(got), &g))
	must(t, json.Unmarshal([]byte(want), &w))
	if diff := cmp.Diff(w, g); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantFields wants the JSON at some paths of a document. They are paths and values in turn.
func wantFields(t testing.TB, document string, fields ...string) {
	t.Helper()
	for i := 0; i < len(fields); i += 2 {
		var got, want any
		_ = json.Unmarshal([]byte(gjson.Get(document, fields[i]).Raw), &got) // one that is absent is null
		must(t, json.Unmarshal([]byte(fields[i+1]), &want))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s\nin %s", fields[i], diff, document)
		}
	}
}

// send streams one event to the proxy.
func send(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: "+data+"\n\n") // the proxy may have gone
	_ = http.NewResponseController(w).Flush()
}

func sendText(w http.ResponseWriter, text string) {
	send(w, fmt.Sprintf(`{"choices":[{"index":0,"delta":{"content":%q}}]}`, text))
}

const usage = `"usage":{"prompt_tokens":11,"completion_tokens":5}`

func sendEnd(w http.ResponseWriter, reason string) {
	send(w, `{"choices":[{"index":0,"delta":{},"finish_reason":"`+reason+`"}]}`)
	send(w, `{"choices":[],`+usage+`}`)
	send(w, "[DONE]")
}

func sendWhole(w http.ResponseWriter, message, reason string) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"system_fingerprint":"fp_1","choices":[{"message":`+message+`,"finish_reason":"`+reason+`"}],`+usage+`}`)
}

// parrot is an upstream that repeats the last message. Offered tools, it first
// calls "weather" for two cities.
func parrot(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Stream   bool
		Tools    []any
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	last := req.Messages[len(req.Messages)-1]
	call := func(i int, arguments string) string {
		return fmt.Sprintf(`{"index":%d,"id":"c%d","type":"function","function":{"name":"weather","arguments":%q}}`, i, i, arguments)
	}
	switch calls := len(req.Tools) > 0 && last.Role != "tool"; {
	case calls && req.Stream:
		for _, piece := range []string{call(0, `{"city":`), `{"index":0,"function":{"arguments":"\"Oslo\"}"}}`, call(1, `{"city":"Lima"}`)} {
			send(w, `{"choices":[{"index":0,"delta":{"tool_calls":[`+piece+`]}}]}`)
		}
		sendEnd(w, "tool_calls")
	case calls:
		sendWhole(w, `{"content":null,"tool_calls":[`+call(0, `{"city":"Oslo"}`)+`,`+call(1, `{"city":"Lima"}`)+`]}`, "tool_calls")
	case req.Stream:
		for word := range strings.SplitAfterSeq("Heard: "+last.Content, " ") {
			sendText(w, word)
		}
		sendEnd(w, "stop")
	default:
		sendWhole(w, fmt.Sprintf(`{"content":%q}`, "Heard: "+last.Content), "stop")
	}
}
