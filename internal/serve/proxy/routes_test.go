package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/serve/proxy"
	"github.com/astray-eval/astray/remedy"
)

// callID finds the id that a response gives the upstream's call with a number.
func callID(t *testing.T, response string, number int) string {
	t.Helper()
	found := regexp.MustCompile(fmt.Sprintf(`"(?:call_)?id":"(c%d(?:_[\w-]*)?)"`, number)).FindStringSubmatch(response)
	if found == nil {
		t.Fatalf("no call c%d in %s", number, response)
	}
	return found[1]
}

func TestSignedReasoningComesBackThroughAnotherReplica(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		if c.forwardedBy(u.dialect) {
			return // the reasoning is a standard field then
		}
		post := func(entries string, pieces ...string) string {
			url := u.front(t, proxy.Options{Remedy: "auto"})
			return expect(t, open(t, url+c.path, c.request(stream+c.tools, entries)), 200, pieces...)
		}
		first := post(twoTurns, "Oslo", "Lima")
		u.took(t)
		second := post(twoTurns+","+fmt.Sprintf(c.results, callID(t, first, 0), callID(t, first, 1)), "Rain.")
		if sent, _ := u.took(t); strings.Contains(sent, "astray") || strings.Contains(first+second, "dropped") {
			t.Errorf("sent %s\nfor %s\n%s", sent, first, second)
		}
	})
}

func TestAShortenedIDLosesItsReasoningAloud(t *testing.T) {
	url, c := anthropicServer.start(t).front(t, proxy.Options{}), chatClient
	id := callID(t, expect(t, open(t, url+c.path, c.request(c.tools, oneTurn)), 200), 0)
	entries := oneTurn + "," + fmt.Sprintf(c.results, id[:40], "c1")
	expect(t, open(t, url+c.path, c.request(c.tools, entries)), 200, `of \"c0\", signed \"\"`,
		`"dropped":["reasoning"]`)
}

func TestAModelThatSignsUnannouncedLosesItsReasoningOnce(t *testing.T) {
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		send(w, `{"choices":[{"delta":{"tool_calls":[`+chatCall(0, "{}")+`]}}]}`)
		send(w, `{"choices":[{"delta":{`+chatThought+`}}]}`)
		sendEnd(w, "tool_calls")
	})
	expect(t, open(t, url+completions, helloStream), 200, `"id":"c0"`, `"dropped":["reasoning"]`)
	expect(t, open(t, url+completions, helloStream), 200, `"id":"c0__astray`)
}

func TestPlainReasoningGoesBackToItsServerFromAnyAPI(t *testing.T) {
	for _, c := range []client{responsesClient, messagesClient} {
		url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if thought := gjson.GetBytes(body, "messages.1.reasoning_content"); thought.Exists() {
				sendWhole(w, `{"content":"I thought `+thought.Str+`"}`, "stop")
				return
			}
			send(w, `{"choices":[{"delta":{"reasoning_content":"hm"}}]}`)
			send(w, `{"choices":[{"delta":{"tool_calls":[`+chatCall(0, "{}")+`]}}]}`)
			sendEnd(w, "tool_calls")
		})
		id := callID(t, expect(t, open(t, url+c.path, c.request(`"stream":true,`+c.tools, oneTurn)), 200), 0)
		expect(t, open(t, url+c.path, c.request(c.tools, oneTurn+","+fmt.Sprintf(c.results, id, "c1"))), 200,
			"I thought hm")
	}
}

func TestTracingHeadersArePassedOnAndKeysAreNot(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		url := u.front(t, proxy.Options{Key: "secret"})
		expect(t, open(t, url+c.path, c.request(stream, oneTurn), "X-Api-Key", "secret",
			"Authorization", "Bearer other",
			"traceparent", "00-ab-cd-01", "tracestate", "a=b", "X-Request-Id", "r7", "Cookie", "secret"), 200, "hello")
		_, h := u.took(t)
		got := h.Get("Traceparent") + " " + h.Get("Tracestate") + " " + h.Get("X-Request-Id")
		if all := fmt.Sprint(h); got != "00-ab-cd-01 a=b r7" ||
			strings.Contains(all, "secret") || strings.Contains(all, "other") {
			t.Errorf("the upstream got %v", h)
		}
	})
}

func TestUsageIsReportedAndCounted(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		want := `"reasoning_tokens":3`
		if c.path == messages {
			want = `"thinking_tokens":3`
		} else if c.path == completions && stream != "" {
			stream += `"stream_options":{"include_usage":true},`
		}
		url := u.front(t, proxy.Options{})
		expect(t, open(t, url+c.path, c.request(stream, oneTurn)), 200, want)
		expect(t, open(t, url+"/metrics", ""), 200, `requests_total{code="200"} 1`, "model_calls_total 1",
			`tokens_total{kind="input"} 11`, `tokens_total{kind="output"} 5`)
	})
}

func TestARefusalStaysARefusal(t *testing.T) {
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !gjson.GetBytes(body, "stream").Bool() {
			sendWhole(w, `{"content":null,"refusal":"No."}`, "stop")
			return
		}
		send(w, `{"choices":[{"delta":{"refusal":"No."}}]}`)
		sendEnd(w, "stop")
	})
	post := func(c client, fields string, pieces ...string) string {
		return expect(t, open(t, url+c.path, c.request(fields, oneTurn)), 200, pieces...)
	}
	wantFields(t, post(chatClient, ""), "choices.0.message", `{"role":"assistant","content":null,"refusal":"No."}`,
		"choices.0.finish_reason", `"stop"`)
	wantFields(t, post(responsesClient, ""), "output.0.content", `[{"type":"refusal","refusal":"No."}]`,
		"status", `"completed"`)
	wantFields(t, post(messagesClient, ""), "content", `[{"type":"text","text":"No."}]`, "stop_reason", `"refusal"`)
	post(chatClient, `"stream":true,`, `"delta":{"role":"assistant","refusal":"No."}`)
	post(responsesClient, `"stream":true,`, "event: response.refusal.delta", "event: response.refusal.done")
	post(messagesClient, `"stream":true,`, `"stop_reason":"refusal"`)
}

func TestOneClientsTopPLeavesTheOthersTheirTemperature(t *testing.T) {
	u := anthropicServer.start(t)
	picky := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("top_p")) &&
			bytes.Contains(body, []byte("temperature")) {
			http.Error(w, `{"error":{"message":"temperature and top_p cannot both be specified"}}`,
				http.StatusBadRequest)
			return
		}
		u.ServeHTTP(w, r)
	}))
	url := proxyOf(t, u.config(picky), proxy.Options{})
	expect(t, open(t, url+completions, chatClient.request(`"temperature":0.2,"top_p":0.9,`, oneTurn)), 200,
		`"dropped":["temperature"]`)
	u.took(t)
	expect(t, open(t, url+completions, chatClient.request(`"temperature":0.2,`, oneTurn)), 200)
	sent, _ := u.took(t)
	wantFields(t, sent, "temperature", "0.2")
}

func TestErrorsAreInEachAPIsForm(t *testing.T) {
	limited := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		http.Error(w, "not now", http.StatusTooManyRequests)
	}))
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		url := proxyOf(t, u.config(limited), proxy.Options{Key: "secret", MaxBody: 200})
		post := func(body, key string, status int, anthropicType string) *http.Response {
			resp := open(t, url+c.path, body, "X-Api-Key", key)
			got := expect(t, resp, status, `"message":`)
			if c.path == messages {
				wantFields(t, got, "type", `"error"`, "error.type", `"`+anthropicType+`"`)
			} else {
				wantFields(t, got, "type", "null", "error.@keys", `["code","message","param","type"]`)
			}
			return resp
		}
		body := c.request(stream, oneTurn)
		if resp := post(body, "secret", 429, "rate_limit_error"); resp.Header.Get("Retry-After") != "7" {
			t.Errorf("headers: %v", resp.Header)
		}
		post(body, "wrong", 401, "authentication_error")
		post(body+strings.Repeat(" ", 200), "secret", 413, "request_too_large")
		post("{}", "secret", 400, "invalid_request_error")
		post("", "secret", 405, "invalid_request_error")
	})
}

func TestABrokenStreamEndsInAnError(t *testing.T) {
	for _, c := range clients {
		for _, d := range []dialect{chatServer, responsesServer, anthropicServer} {
			broken := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for _, event := range d.stream([]string{"half"}, false) {
					if d.send(w, event); strings.Contains(event, "half") {
						return
					}
				}
			}))
			url := proxyOf(t, d.config(broken), proxy.Options{})
			got := expect(t, open(t, url+c.path, c.request(`"stream":true,`, oneTurn)), 200, "half", `"error":{`)
			if regexp.MustCompile(`\[DONE|message_stop|response\.completed`).MatchString(got) {
				t.Errorf("%s on %s: a broken stream passed for whole: %s", c.path, d.name, got)
			}
			expect(t, open(t, url+"/metrics", ""), 200, `requests_total{code="502"} 1`)
		}
	}
}

func TestWebPagesAreRefusedOnEveryRoute(t *testing.T) {
	url := start(t, "none", proxy.Options{}, neverCalled(t))
	for _, path := range []string{responses, messages, messages + "/count_tokens"} {
		expect(t, open(t, url+path, hello, "Host", "site.example"), 403)
		expect(t, open(t, url+path, hello, "Origin", "https://site.example"), 403)
	}
	expect(t, open(t, url+"/v1"+messages, hello), 404, "without that")
}

// A lines is a log that tests can wait on.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func logTo(l lines) *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func TestNoRouteLogsContentUnlessAsked(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		for _, logContent := range []bool{false, true} {
			log := make(lines, 1)
			url := u.front(t, proxy.Options{Remedy: "remind", Log: logTo(log), LogContent: logContent})
			expect(t, open(t, url+c.path, c.request(stream, twoTurns)), 200)
			line := <-log
			if strings.Contains(line, "Oslo") != logContent || strings.Contains(line, `reply="Heard:`) != logContent {
				t.Errorf("with LogContent %v: %s", logContent, line)
			}
		}
	})
}

func TestShadowChangesNothingAndCountsWhatWouldChange(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		body := c.request(stream, twoTurns)
		expect(t, open(t, u.front(t, proxy.Options{})+c.path, body), 200)
		want, _ := u.took(t)
		if c.path == completions && u.name == "chat" {
			want = strings.Replace(body, `"x"`, `"team/tiny"`, 1)
		}
		log := make(lines, 1)
		url := u.front(t, proxy.Options{Remedy: "restate", Shadow: true, Log: logTo(log)})
		for _, chosen := range []string{"", "remind", "none"} {
			got := expect(t, open(t, url+c.path, body, "X-Astray-Remedy", chosen), 200, "Lima.")
			sent, _ := u.took(t)
			wantJSON(t, sent, want)
			if line := <-log; strings.Contains(got, "restated") ||
				!strings.Contains(line, fmt.Sprint("would_change=", chosen != "none")) {
				t.Errorf("with %q: logged %s for %s", chosen, line, got)
			}
		}
		expect(t, open(t, url+c.path, c.request(stream, oneTurn)), 200)
		expect(t, open(t, url+"/metrics", ""), 200, `shadow_changed_total{remedy="restate"} 1`, "model_calls_total 4",
			`shadow_changed_total{remedy="remind"} 1`, `proxy_changed_total{remedy="restate"} 0`, "restated_total 0")
	})
}

func TestAHeaderChoosesTheRemedyOfOneRequest(t *testing.T) {
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		url, body := u.front(t, proxy.Options{}), c.request(stream, twoTurns)
		expect(t, open(t, url+c.path, body, "X-Astray-Remedy", "cure"), 400, "X-Astray-Remedy", "user-only")
		for _, chosen := range []string{"remind", ""} {
			got := expect(t, open(t, url+c.path, body, "X-Astray-Remedy", chosen), 200)
			sent, _ := u.took(t)
			if applied := chosen != ""; strings.Contains(sent, "so far") != applied ||
				strings.Contains(got, `"restated":`) != applied {
				t.Errorf("with %q: sent %s, got %s", chosen, sent, got)
			}
		}
		expect(t, open(t, url+"/metrics", ""), 200, `proxy_changed_total{remedy="remind"} 1`)
	})
}

func TestAStatefulModelTakesNoRemedyByHeader(t *testing.T) {
	url := start(t, "none", proxy.Options{Stateful: true}, parrot)
	expect(t, open(t, url+completions, hello, "X-Astray-Remedy", "auto"), 400, "keeps the history itself")
	expect(t, open(t, url+completions, hello, "X-Astray-Remedy", "none"), 200)
}

func TestEveryRemedyShowsTheSameWhetherForwardedOrTranslated(t *testing.T) {
	// shown returns the texts that the model is shown last, in order.
	shown := func(c client, d dialect, name string) (texts []string) {
		var mu sync.Mutex
		server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mu.Lock()
			defer mu.Unlock()
			texts = nil
			for _, text := range gjson.GetBytes(body, `[system,instructions,`+c.list+`.#.content]|@flatten`).Array() {
				texts = append(texts, text.Str)
			}
			_, _ = io.WriteString(w, d.whole("Rewritten.", false))
		}))
		url := proxyOf(t, d.config(server), proxy.Options{Remedy: name})
		expect(t, open(t, url+c.path, c.request("", twoTurns)), 200)
		mu.Lock()
		defer mu.Unlock()
		return texts
	}
	for _, name := range remedy.Names() {
		want := shown(chatClient, chatServer, name)
		for c, d := range map[client]dialect{responsesClient: responsesServer, messagesClient: anthropicServer} {
			if got := shown(c, d, name); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("%s through %s shows %q, not %q", name, c.path, got, want)
			}
		}
	}
}
