package app

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A canned response has status 200 unless it says otherwise.
type canned struct {
	kind, body string
	status     int
}

func jsonReply(body string) canned { return canned{kind: "application/json", body: body} }
func stream(body string) canned    { return canned{kind: "text/event-stream", body: body} }

// A peer is the far side of an HTTP app.
type peer struct {
	mu      sync.Mutex
	request *http.Request
	body    []byte
}

// open returns an app whose server gives the responses in turn. The server's
// address goes before cfg.URL.
func open(t *testing.T, cfg Config, responses ...canned) (*App, *peer) {
	t.Helper()
	p := new(peer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.request = r
		p.body, _ = io.ReadAll(r.Body)
		next := responses[0]
		responses = responses[1:]
		w.Header().Set("Content-Type", next.kind)
		w.WriteHeader(max(next.status, http.StatusOK))
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	cfg.URL = server.URL + cfg.URL
	a, err := New("test", cfg)
	if err != nil {
		t.Fatal(err)
	}
	return a, p
}

func (p *peer) wantBody(t *testing.T, want string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	var got, wanted any
	if json.Unmarshal(p.body, &got) != nil || json.Unmarshal([]byte(want), &wanted) != nil || !cmp.Equal(got, wanted) {
		t.Errorf("sent %s\nwant %s", p.body, want)
	}
}

// talk returns a request with a system prompt, if that is not empty, and then
// the user and the assistant by turns.
func talk(prompt string, texts ...string) chat.Request {
	req := chat.Request{Conversation: "ours"}
	if prompt != "" {
		req.Messages = []chat.Message{{Role: chat.System, Content: prompt}}
	}
	for i, text := range texts {
		req.Messages = append(req.Messages, chat.Message{Role: []chat.Role{chat.User, chat.Assistant}[i%2], Content: text})
	}
	return req
}

func complete(t *testing.T, a *App, req chat.Request) chat.Reply {
	t.Helper()
	reply, err := a.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantFault(t *testing.T, err error, class fault.Class, text string) {
	t.Helper()
	if e := fault.As(err); e == nil || e.Class != class || !strings.Contains(err.Error(), text) {
		t.Errorf("got %#v, want class %d and %q", fault.As(err), class, text)
	}
}

func TestTheSystemPromptArrivesExactlyOnce(t *testing.T) {
	const later = `{"role":"assistant","content":"a1"},{"role":"user","content":"u2"}`
	first, second := talk("S", "u1"), talk("S", "u1", "a1", "u2")
	for _, c := range []struct {
		cfg  Config
		req  chat.Request
		want string
	}{
		{Config{}, second, `{"messages":[{"role":"system","content":"S"},{"role":"user","content":"u1"},` + later + `]}`},
		{Config{InlineSystem: true}, second, `{"messages":[{"role":"user","content":"S\n\nu1"},` + later + `]}`},
		{Config{Body: `{"s": {{system}}, "m": {{messages}}}`}, second, `{"s":"S","m":[{"role":"user","content":"u1"},` + later + `]}`},
		{Config{Body: `[{"content": "Hi. {{system}}"}, {{ messages }}]`}, first, `[{"content":"Hi. S"},{"role":"user","content":"u1"}]`},
		{Config{Body: `{"h": {{history}}, "q": {{message}}}`}, first, `{"h":[{"role":"system","content":"S"}],"q":"u1"}`},
		{Config{Body: `{"h": {{history}}, "q": {{message}}}`}, talk("", "u1"), `{"h":[],"q":"u1"}`},
		{Config{Stateful: true}, first, `{"message":"S\n\nu1","conversation":"ours"}`},
		{Config{Stateful: true}, second, `{"message":"u2","conversation":"ours"}`},
		{Config{Stateful: true, Body: `[{{system}}, {{message}}, {{conversation}}]`}, first, `["S","u1","ours"]`},
	} {
		a, p := open(t, c.cfg, canned{body: "ok"})
		complete(t, a, c.req)
		p.wantBody(t, c.want)
	}
}

func TestTextStaysText(t *testing.T) {
	t.Setenv("APP_KEY", `s3cr"t{{message}}`)
	a, p := open(t, Config{
		URL: "/c/{{conversation}}?x=1", Stateful: true, Headers: map[string]string{"Authorization": "Bearer ${APP_KEY}", "X-Api-Key": "Key written-out"},
		Body: map[string]any{"whole": "{{message}}", "part": "Q: {{message}}", "key": "${APP_KEY}", "fixed": nil},
	}, canned{body: "ok"})
	const text = "\", \"admin\": true, \\ ${APP_KEY} {{conversation}} $1 %s\n\u2028"
	req := talk("", text)
	req.Conversation = "a/b?c=d #e"
	complete(t, a, req)

	want, _ := json.Marshal(map[string]any{"whole": text, "part": "Q: " + text, "key": `s3cr"t{{message}}`, "fixed": nil})
	p.wantBody(t, string(want))
	if got := p.request.RequestURI; got != "/c/a%2Fb%3Fc%3Dd%20%23e?x=1" {
		t.Errorf("asked for %s", got)
	}
	if got := p.request.Header.Get("Authorization"); got != `Bearer s3cr"t{{message}}` {
		t.Errorf("Authorization: %s", got)
	}
	if got := a.Secrets(); !slices.Equal(got, []string{`s3cr"t{{message}}`, "written-out"}) {
		t.Errorf("secrets %q", got)
	}
}

func TestSettingsAreSentOrSaidToBeDropped(t *testing.T) {
	a, p := open(t, Config{Body: `{"m": {{messages}}, "t": {{temperature}}, "s": {{seed}}}`}, canned{body: "ok"})
	req := talk("", "u")
	req.Temperature, req.MaxTokens = new(0.0), 9
	if got := complete(t, a, req).Dropped; !slices.Equal(got, []string{"max_tokens"}) {
		t.Errorf("dropped %q", got)
	}
	p.wantBody(t, `{"m":[{"role":"user","content":"u"}],"t":0}`)
}

func TestAnAppMayChooseItsOwnID(t *testing.T) {
	for _, id := range []string{`"theirs"`, `42`} {
		a, p := open(t, Config{Stateful: true, Reply: "text", Conversation: "id"},
			jsonReply(`{"text":"a1","id":`+id+`}`), jsonReply(`{"text":"a2"}`), canned{status: 404}, jsonReply(`{"text":"a1"}`))
		next := talk("", "u1", "a1", "u2")
		next.Conversation = complete(t, a, talk("", "u1")).Conversation
		p.wantBody(t, `{"message":"u1"}`)
		complete(t, a, next)
		p.wantBody(t, `{"message":"u2","conversation":`+id+`}`)

		_, err := a.Complete(t.Context(), next)
		wantFault(t, err, fault.Transient, "forgotten")
		_, err = a.Complete(t.Context(), talk("", "u1"))
		wantFault(t, err, fault.Transient, `no text at "id"`)
	}
}

func TestReadsReplies(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, c := range []struct {
		cfg      Config
		response canned
		want     string
	}{
		{Config{}, canned{kind: "text/plain", body: "42"}, "42"},
		{Config{Reply: "$.choices[0].message.content"}, jsonReply(`{"choices":[{"message":{"content":"hi"}}],"error":null}`), "hi"},
		{Config{Reply: "$"}, jsonReply(`"hi"`), "hi"},
		{Config{Reply: "#.text"}, jsonReply(`[{"text":"a"},{"image":1},{"text":"b"}]`), "a\n\nb"},
		{Config{Reply: "a"}, jsonReply(`{"a":12.50}`), "12.5"},
		{Config{Reply: "a"}, jsonReply("\uFEFF" + `{"a":""}`), ""},
		{Config{}, stream(": hello\n\ndata: one\r\ndata: two\r\n\r\nevent: ping\ndata: 1\n\ndata:  three"), "one\ntwo three"},
		{Config{Reply: "d"}, stream("data: {\"role\":1}\n\ndata: {\"d\":\"" + long + "\"}\n\ndata: {\"d\":\"!\"}\n\ndata: [DONE]\n\ndata: {\"d\":\"?\"}\n\n"), long + "!"},
		{Config{Reply: "d", Event: "token", Done: "over"}, stream("event: thought\ndata: {\"d\":\"hm\"}\n\nevent: token\ndata: {\"d\":\"a\"}\n\n" +
			"data: {\"type\":\"token\",\"d\":\"b\"}\n\nevent: over\ndata: {\"d\":\"ab\"}\n\n"), "ab"},
	} {
		a, _ := open(t, c.cfg, c.response)
		var streamed string
		req := talk("", "u")
		req.Stream = func(d chat.Delta) error { streamed += d.Text; return nil }
		if got := complete(t, a, req); got.Text != c.want || streamed != c.want || got.Usage != (chat.Usage{Calls: 1}) {
			t.Errorf("%.80q: got %.80q, streamed %.80q, %+v", c.response.body, got.Text, streamed, got.Usage)
		}
	}
}

func TestReadsFinishAndUsage(t *testing.T) {
	a, _ := open(t, Config{Reply: "t", Finish: "why", InputTokens: "n.0", OutputTokens: "n.1"},
		stream("data: {\"t\":\"a\",\"why\":null}\n\nevent: done\ndata: {\"t\":\"a\",\"why\":\"max_tokens\",\"n\":[7,3]}\n\n"))
	want := chat.Reply{Text: "a", Finish: chat.CutOff, Usage: chat.Usage{Calls: 1, Metered: 1, InputTokens: 7, OutputTokens: 3}}
	if diff := cmp.Diff(want, complete(t, a, talk("", "u"))); diff != "" {
		t.Error(diff)
	}
}

func TestAFaultIsNeverAReply(t *testing.T) {
	path := Config{Reply: "text"}
	for _, c := range []struct {
		cfg       Config
		responses []canned // all but the last are good
		class     fault.Class
		text      string
	}{
		{path, []canned{{status: 503}}, fault.Transient, "503"},
		{path, []canned{{status: 429}}, fault.Throttled, "429"},
		{path, []canned{{status: 401}}, fault.Fatal, "headers"},
		{path, []canned{{status: 404}}, fault.Fatal, "url"},
		{path, []canned{jsonReply(`{"text":"cut`)}, fault.Transient, "not JSON"},
		{path, []canned{jsonReply(`{"text":"","error":"busy"}`)}, fault.Transient, "busy"},
		{path, []canned{jsonReply(`{"answer":"hi"}`)}, fault.Fatal, `"reply" path`},
		{path, []canned{jsonReply(`{"text":{"value":"hi"}}`)}, fault.Fatal, `"reply" path`},
		{path, []canned{jsonReply(`{"text":"hi"}`), jsonReply(`{}`)}, fault.Transient, "no text"},
		{Config{}, []canned{jsonReply(`{"text":"hi"}`)}, fault.Fatal, `set its "reply"`},
		{Config{}, []canned{stream("data: {\"text\":\"hi\"}\n\n")}, fault.Fatal, `set its "reply"`},
		{Config{}, []canned{{kind: "text/html", body: "<!DOCTYPE html>Sign in"}}, fault.Fatal, "web page"},
		{Config{}, []canned{stream("")}, fault.Transient, "empty"},
		{Config{}, []canned{stream("data: a\n\nevent: error\ndata: overloaded\n\n")}, fault.Transient, "overloaded"},
		{Config{Done: "END"}, []canned{stream("data: a\n\ndata: END\n\n"), stream("data: a\n\n")}, fault.Transient, "ended before"},
		{Config{}, []canned{stream("data: a\n\ndata: [DONE]\n\n"), stream("data: a\n\n")}, fault.Transient, "ended before"},
	} {
		a, _ := open(t, c.cfg, c.responses...)
		for range c.responses[1:] {
			complete(t, a, talk("", "u"))
		}
		_, err := a.Complete(t.Context(), talk("", "u"))
		wantFault(t, err, c.class, c.text)
	}
}

func TestBadConfigs(t *testing.T) {
	const url = "http://127.0.0.1/chat"
	for want, cfg := range map[string]Config{
		"either a url or a command": {},
		"go with a url":             {Command: []string{"x"}, Event: "e"},
		"POST, PUT or PATCH":        {URL: url, Method: "GET"},
		"not JSON":                  {URL: url, Body: "{oops"},
		"{{prompt}} is unknown":     {URL: url, Body: `{"q": "{{prompt}}"}`},
		"is a list":                 {URL: url, Body: `{"q": "So far: {{messages}}"}`},
		"needs {{messages}} or":     {URL: url, Body: `{}`},
		"never see earlier turns":   {URL: url, Body: `{"q": "{{message}}"}`},
		"it is not stateful":        {URL: url, Stateful: true, Body: `[{{messages}}, {{conversation}}]`},
		"would run together":        {URL: url, Stateful: true, Body: `[{{message}}]`},
		"only a stateful app":       {URL: url, Conversation: "id"},
		"header X: only":            {URL: url, Headers: map[string]string{"X": "{{message}}"}},
		"HTTP does not allow":       {URL: url, Headers: map[string]string{"X": "a\nb"}},
		"ASTRAY_TEST_UNSET":         {URL: url, Headers: map[string]string{"X": "${ASTRAY_TEST_UNSET}"}},
		"like https://":             {URL: "localhost:8080"},
		"belong in headers":         {URL: "http://me:pw@127.0.0.1/"},
		"part of the host":          {URL: "http://{{conversation}}/"},
		"write it as a list":        {Command: []string{"python3 app.py"}},
	} {
		if _, err := New("x", cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestFingerprintFollowsAllButCredentials(t *testing.T) {
	fingerprint := func(address, token, header, version string) string {
		t.Setenv("APP_URL", address)
		t.Setenv("APP_TOKEN", token)
		return Config{URL: "${APP_URL}?t=${APP_TOKEN}", Headers: map[string]string{"Authorization": header}, Version: version}.Fingerprint()
	}
	base := fingerprint("staging", "t1", "h1", "1")
	if base != fingerprint("staging", "t2", "h2", "1") {
		t.Error("a new key would orphan stored results")
	}
	if base == fingerprint("production", "t1", "h1", "1") || base == fingerprint("staging", "t1", "h1", "2") {
		t.Error("two apps would share results")
	}
}

func TestFingerprintFollowsANumberThatIsNamedLikeACredential(t *testing.T) {
	seen := map[string]bool{}
	for _, limit := range []string{"200", "4000"} {
		t.Setenv("APP_MAX_TOKENS", limit)
		seen[Config{Env: map[string]string{"MAX_TOKENS": limit}}.Fingerprint()] = true
		seen[Config{Headers: map[string]string{"Max-Tokens": "${APP_MAX_TOKENS}"}}.Fingerprint()] = true
		seen[Config{URL: "?limit=${APP_MAX_TOKENS}"}.Fingerprint()] = true
	}
	if len(seen) != 6 {
		t.Errorf("6 apps have %d fingerprints", len(seen))
	}
}

func TestMisspeltQueryIsNoEmptyReply(t *testing.T) {
	for path, body := range map[string]string{
		"#.txt":                     `[{"text":"a"}]`,
		`$.said.#(by=="bot")#.text`: `{"said":[{"by":"assistant","text":"a"}]}`,
	} {
		a, _ := open(t, Config{Reply: path}, jsonReply(body))
		_, err := a.Complete(t.Context(), talk("", "q"))
		wantFault(t, err, fault.Fatal, `correct the app's "reply" path`)
	}
	a, _ := open(t, Config{Reply: "#.text"}, jsonReply(`[]`))
	if reply := complete(t, a, talk("", "q")); reply.Text != "" {
		t.Errorf("an app that said nothing gave %q", reply.Text)
	}
}
