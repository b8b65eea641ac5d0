package proxy_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/guard"
	"github.com/astray-eval/astray/internal/serve/proxy"
)

func TestUnknownFieldsToolsAndImagesPassThrough(t *testing.T) {
	const body = `{"model":"team/tiny","temperature":0,"max_tokens":9,"seed":7,"top_k":40,"vendor":{"a":[1,null]},"tool_choice":"required",
	"response_format":{"type":"json_schema","json_schema":{"name":"mine","strict":true,"schema":{"type":"object"}}},
	"tools":[{"type":"function","function":{"name":"f","strict":true,"parameters":{"type":"object"}}},{"type":"custom","custom":{"name":"g"}}],
	"messages":[
		{"role":"system","content":"<b>&</b>"},
		{"role":"user","name":"ann","content":[{"type":"text","text":"Look","cache_control":{"type":"ephemeral"}},
			{"type":"image_url","image_url":{"url":"data:image/png;base64,AA==","detail":"low"}},{"type":"input_audio","input_audio":{"data":"AA=="}}]},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":"f","arguments":"{}"},"signature":"s"},
			{"id":"2","type":"custom","custom":{"name":"g","input":"x"}}]},
		{"role":"tool","tool_call_id":"1","content":"one"},{"role":"tool","tool_call_id":"2","content":"two"},
		{"role":"user","name":"ann","content":"Go on."}]}`
	for _, name := range []string{"none", "user-only"} {
		got := make(chan string, 1)
		url := start(t, name, proxy.Options{Key: "secret"}, func(w http.ResponseWriter, r *http.Request) {
			sent, _ := io.ReadAll(r.Body)
			got <- string(sent)
			if strings.Contains(fmt.Sprint(r.Header), "secret") {
				t.Error("the proxy's key went upstream")
			}
			sendWhole(w, `{"content":"ok","reasoning_content":"hm"}`, "length")
		})
		expect(t, open(t, url+completions, body, "Authorization", "Bearer secret"), 200,
			`"system_fingerprint":"fp_1"`, `"reasoning_content":"hm"`, `"finish_reason":"length"`, `"object":"chat.completion"`)
		wantJSON(t, <-got, body)
	}
}

func TestOtherProvidersGetTheSchemaAndASystemMessage(t *testing.T) {
	url := serve(t, proxy.New(proxy.Options{Spec: "anthropic/m", Model: chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		return chat.Reply{Text: fmt.Sprintf("%s %s %d", req.Messages[0].Role, req.Schema, req.MaxTokens)}, nil
	})}))
	expect(t, open(t, url+completions, `{"messages":[{"role":"developer","content":"hi"}],"max_completion_tokens":9,
		"response_format":{"type":"json_schema","json_schema":{"schema":{}}}}`), 200, `"content":"system {} 9"`)
}

func TestEachPieceIsStreamedAsItArrives(t *testing.T) {
	choices := []string{
		`"delta":{"role":"assistant","reasoning_content":"hm"}`,
		`"delta":{"content":"first"}`,
		`"delta":{"content":"second","annotations":[7]},"logprobs":{"content":[]}`,
		`"delta":{"tool_calls":[{"index":0,"id":"c0","type":"function","function":{"name":"f","arguments":""},"signed":1}]}`,
		`"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{}"}}]}`,
		`"delta":{"tool_calls":[{"index":1,"id":"c1","type":"custom","custom":{"name":"g","input":"a"}}]}`,
		`"delta":{"tool_calls":[{"index":1,"custom":{"input":"b"}}]}`,
	}
	seen := make(chan struct{})
	url := start(t, "user-only", proxy.Options{}, func(w http.ResponseWriter, r *http.Request) {
		for _, choice := range choices {
			send(w, `{"choices":[{"index":0,`+choice+`}]}`)
			select {
			case <-seen:
			case <-r.Context().Done():
			}
		}
		sendEnd(w, "tool_calls")
	})
	resp := open(t, url+completions, helloStream)
	events := bufio.NewReader(resp.Body)
	for _, choice := range choices {
		var line string
		_, err := fmt.Fscanf(events, "data: %s\n\n", &line)
		must(t, err)
		wantJSON(t, gjson.Get(line, "choices.0").Raw, `{"index":0,"finish_reason":null,`+choice+`}`)
		seen <- struct{}{}
	}
	resp.Body = io.NopCloser(events)
	if rest := expect(t, resp, 200, `"finish_reason":"tool_calls"`); !strings.HasSuffix(rest, "data: [DONE]\n\n") || strings.Count(rest, "data: ") != 2 {
		t.Errorf("want the reason and the end marker, and no usage unless asked for: %s", rest)
	}
}

func TestAModelThatCannotStreamIsStreamedAtOnce(t *testing.T) {
	url := serve(t, proxy.New(proxy.Options{Model: chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		return chat.Reply{Text: "whole", Reasoning: "hm", ToolCalls: []chat.ToolCall{{Name: "f", Arguments: "{}"}}, Conversation: req.Conversation + "2"}, nil
	})}))
	expect(t, open(t, url+completions, helloStream, "X-Astray-Conversation", "c"), 200, `"role":"assistant","reasoning_content":"hm"`, `"content":"whole"`,
		`"function":{"arguments":"{}","name":"f"},"id":"call_`, `"astray":{"conversation":"c2"}`, "[DONE]")
}

func TestOnlyTheAnswerIsStreamedAndEveryCallCounted(t *testing.T) {
	url := start(t, "restate", proxy.Options{}, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !bytes.Contains(body, []byte(`"stream":true`)) {
			sendWhole(w, `{"content":"Rewritten."}`, "stop")
			return
		}
		sendText(w, "Answer.")
		sendEnd(w, "stop")
	})
	got := expect(t, open(t, url+completions, `{"stream":true,"stream_options":{"include_usage":true},"messages":[
		{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]}`), 200,
		`"content":"Answer."`, `"astray":{"restated":"Rewritten."}`, `"total_tokens":32`)
	if strings.Count(got, "Rewritten.") != 1 {
		t.Errorf("the rewrite leaked into the stream: %s", got)
	}
	expect(t, open(t, url+"/metrics", ""), 200, `astray_proxy_requests_total{code="200"} 1`, "astray_proxy_model_calls_total 2",
		`astray_proxy_tokens_total{kind="input"} 22`, "astray_proxy_restated_total 1", "astray_proxy_first_token_seconds_count 1")
}

func TestUpstreamErrorsKeepTheirStatus(t *testing.T) {
	var status, calls atomic.Int32
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(int(status.Load()))
		_, _ = io.WriteString(w, `{"error":{"message":"not now","type":"some_type","code":"some_code","param":"p"}}`)
	})
	for _, code := range []int{400, 401, 404, 429, 500, 503, 529} {
		for _, body := range []string{hello, helloStream} {
			status.Store(int32(code))
			resp := open(t, url+completions, body)
			wantJSON(t, expect(t, resp, code), `{"error":{"message":"not now","type":"some_type","code":"some_code","param":"p"}}`)
			if n := calls.Swap(0); n != 1 || resp.Header.Get("Retry-After") != "1" {
				t.Errorf("status %d: %d calls, headers %v", code, n, resp.Header)
			}
		}
	}
}

func TestUnknownFieldsOfAChoiceComeBack(t *testing.T) {
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","logprobs":{"content":[]},"message":{"content":"hi","annotations":[7]}}]}`)
	})
	expect(t, open(t, url+completions, hello), 200, `"logprobs":{"content":[]}`, `"annotations":[7]`, `"content":"hi"`)
}

func TestBrokenUpstreams(t *testing.T) {
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })
	expect(t, open(t, url+completions, hello), 502, "upstream_error")

	url = start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) { sendText(w, "half") })
	if got := expect(t, open(t, url+completions, helloStream), 200, "half", `data: {"error"`); strings.Contains(got, "[DONE]") {
		t.Errorf("a broken stream passed for whole: %s", got)
	}
}

func TestAClientThatLeavesCancelsTheCall(t *testing.T) {
	for _, body := range []string{hello, helloStream} {
		ctx, leave := context.WithCancel(t.Context())
		cancelled := make(chan struct{})
		url := start(t, "auto", proxy.Options{}, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			leave()
			<-r.Context().Done()
			close(cancelled)
		})
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url+completions, strings.NewReader(body))
		must(t, err)
		if _, err := http.DefaultClient.Do(req); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		<-cancelled
	}
}

func TestManyRequestsAreServedAtOnce(t *testing.T) {
	const n = 200
	var arrived, done sync.WaitGroup
	arrived.Add(n)
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		parrot(w, r)
	})
	for range n {
		done.Go(func() { expect(t, open(t, url+completions, helloStream), 200, "[DONE]") })
	}
	done.Wait()
}

func neverCalled(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("a bad request went upstream") }
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	url := start(t, "auto", proxy.Options{}, neverCalled(t))
	const hi = `"messages":[{"role":"user","content":"hi"}]`
	for body, want := range map[string]string{
		`{"messages":`:                                          "must be a JSON object",
		strings.Repeat("[", 20_000):                             "must be a JSON object",
		`null`:                                                  "at least one message",
		`{"messages":"hi"}`:                                     "messages must be a list",
		`{"messages":[null]}`:                                   "messages[0]: role must be",
		`{` + hi + `,"n":2}`:                                    "n must be 1",
		`{` + hi + `,"temperature":"hot"}`:                      "temperature must be a number",
		`{` + hi + `,"tools":[3]}`:                              "tools[0]: a tool must be",
		`{"messages":[{"role":"user","content":3}]}`:            "messages[0]: content must be",
		`{"messages":[{"role":"user","content":["hi"]}]}`:       "messages[0]: content[0]: a part must be",
		`{"messages":[` + strings.Repeat("0,", 600_000) + `0]}`: "JSON values",
	} {
		expect(t, open(t, url+completions, body), 400, want, "invalid_request_error")
	}
	expect(t, open(t, url+completions, ""), 405, "use POST")
	expect(t, open(t, url+"/v1/embeddings", hello), 404, completions)
}

func TestRequestSizeIsBounded(t *testing.T) {
	url := start(t, "none", proxy.Options{MaxBody: int64(len(hello))}, parrot)
	expect(t, open(t, url+completions, hello), 200)
	expect(t, open(t, url+completions, hello+" "), 413, "limit")
	ofUnknownLength := io.MultiReader(strings.NewReader(hello + " "))
	resp, err := http.Post(url+completions, "application/json", ofUnknownLength)
	must(t, err)
	defer resp.Body.Close()
	expect(t, resp, 413, "limit")
}

func TestWithoutAKeyOnlyLocalProgramsAreServed(t *testing.T) {
	url := start(t, "none", proxy.Options{}, parrot)
	for header, status := range map[[2]string]int{
		{"Host", "localhost:80"}: 200, {"Host", "[::1]:80"}: 200, {"Authorization", "Bearer any"}: 200,
		{"Host", "site.example"}: 403, {"Host", "localhost.site.example"}: 403,
		{"Origin", "https://site.example"}: 403, {"Origin", "null"}: 403, {"Sec-Fetch-Site", "cross-site"}: 403,
	} {
		expect(t, open(t, url+completions, hello, header[:]...), status)
	}
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := guard.Listen(address, false); !errors.Is(err, guard.ErrNeedsKey) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAKeyGuardsAllButHealth(t *testing.T) {
	url := start(t, "none", proxy.Options{Key: "secret"}, parrot)
	for path, body := range map[string]string{completions: hello, "/v1/models": "", "/v1/models/team/tiny": "", "/metrics": ""} {
		expect(t, open(t, url+path, body), 401)
		expect(t, open(t, url+path, body, "Authorization", "Bearer secre"), 401)
		expect(t, open(t, url+path, body, "Authorization", "Bearer secret", "Host", "proxy.example"), 200)
	}
	expect(t, open(t, url+"/health", ""), 200, "ok")
}

func TestContentIsLoggedOnlyOnRequest(t *testing.T) {
	echo := chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		text := req.Messages[0].Content
		if req.Stream != nil {
			return chat.Reply{}, errors.New("cannot say " + text)
		}
		return chat.Reply{Text: text, Restated: text}, nil
	})
	for _, logContent := range []bool{false, true} {
		for _, body := range []string{hello, helloStream} {
			var log bytes.Buffer
			h := proxy.New(proxy.Options{Model: echo, Log: slog.New(slog.NewTextHandler(&log, nil)), LogContent: logContent})
			h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost"+completions, strings.NewReader(body)))
			if got := log.String(); !strings.Contains(got, "status=") || strings.Contains(got, "hello") != logContent {
				t.Errorf("with LogContent %v: %s", logContent, got)
			}
		}
	}
}

func TestADrainThatRunsOutIsAnError(t *testing.T) {
	ln, err := guard.Listen("127.0.0.1:0", false)
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- guard.Serve(ctx, ln, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sendText(w, "endless")
			<-r.Context().Done()
		}), time.Millisecond)
	}()
	resp := open(t, "http://"+ln.Addr().String(), "")
	stop()
	if _, err := io.ReadAll(resp.Body); err == nil || <-served == nil {
		t.Error("neither side may take a cut-off stream for a whole one")
	}
}
