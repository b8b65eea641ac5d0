package proxy_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/serve/proxy"
)

// Requests with what only a server of their own API knows. Each has two turns of
// the user's, and reasoning in the reply to each.
const (
	richMessages = `{"model":"team/tiny","max_tokens":9,"top_k":3,"thinking":{"type":"adaptive"},"new":[1,null],
	"system":[{"type":"text","text":"Be <b>brief</b>.","cache_control":{"type":"ephemeral"}}],
	"tools":[{"type":"web_search_20260209","name":"web_search"}],
	"messages":[
		{"role":"user","content":[{"type":"document","source":{"type":"file","file_id":"f"}},{"type":"text",
			"text":"Read."}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"old","signature":"s1"},
			{"type":"server_tool_use","id":"s","name":"web_search","input":{}},{"type":"text","text":"Done.",
				"citations":[7]}]},
		{"role":"user","content":[{"type":"text","text":"More.","cache_control":{"type":"ephemeral"}}]},
		{"role":"assistant","content":[{"type":"redacted_thinking","data":"s2"},
			{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"tool_use","id":"b","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true},
			{"type":"tool_result","tool_use_id":"b","content":[{"type":"search_result","source":"x"}]}]}]}`
	richResponses = `{"model":"team/tiny","store":true,"include":["reasoning.encrypted_content"],"new":[1,null],
	"instructions":"Be <b>brief</b>.","tools":[{"type":"web_search"},{"type":"custom","name":"patch"}],
	"input":[
		{"role":"user","content":[{"type":"input_file","file_id":"f"},{"type":"input_text","text":"Read."}]},
		{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"s1"},
		{"type":"message","id":"msg_1","role":"assistant","phase":"final_answer","content":[{"type":"output_text",
			"text":"Done."}]},
		{"type":"message","role":"user","content":[{"type":"input_text","text":"More."}]},
		{"type":"reasoning","id":"rs_2","summary":[],"encrypted_content":"s2"},
		{"type":"custom_tool_call","id":"ct_1","call_id":"a","name":"patch","input":"x"},
		{"type":"custom_tool_call_output","call_id":"a","output":"ok"}]}`
)

var forwardings = []struct {
	client
	server dialect
	rich   string
}{{messagesClient, anthropicServer, richMessages}, {responsesClient, responsesServer, richResponses}}

// edit sets JSON at some paths of a document, or deletes them if it is empty. They are paths and values in turn.
func edit(t *testing.T, document string, fields ...string) string {
	for i := 0; i < len(fields); i += 2 {
		var err error
		if fields[i+1] == "" {
			document, err = sjson.Delete(document, fields[i])
		} else {
			document, err = sjson.SetRaw(document, fields[i], fields[i+1])
		}
		must(t, err)
	}
	return document
}

func TestTheSameAPIPassesThroughAsItIs(t *testing.T) {
	for _, f := range forwardings {
		for _, stream := range []string{"false", "true"} {
			u, body := f.server.start(t), edit(t, f.rich, "stream", stream)
			direct := expect(t, open(t, u.url+f.path, body), 200)
			u.took(t)
			resp := open(t, u.front(t, proxy.Options{})+f.path, edit(t, body, "model", `"other"`),
				"Anthropic-Version", "2026-10-21", "Anthropic-Beta", "a,b", "OpenAI-Beta", "c")
			if got := expect(t, resp, 200); got != direct || resp.Header.Get("Request-Id") != "req_upstream" {
				t.Errorf("%s: got %v\n%s\nwant %s", f.path, resp.Header, got, direct)
			}
			sent, h := u.took(t)
			wantJSON(t, sent, body)
			want := map[string]string{messages: "2026-10-21a,b", responses: "c"}[f.path]
			if got := h.Get("Anthropic-Version") + h.Get("Anthropic-Beta") + h.Get("OpenAI-Beta"); got != want {
				t.Errorf("%s: the upstream got %v", f.path, h)
			}
		}
	}
}

func TestARemedyChangesOnlyItsOwnPartOfAForwardedRequest(t *testing.T) {
	const reminder = `"text":"What I have told you so far:\n- Read.\n\nAnd now:\n"`
	for path, changes := range map[string][]string{
		messages: {
			"messages.1.content.0", "", // made under another history
			"messages.2.content", `[{"type":"text",` + reminder + `},` +
				gjson.Get(richMessages, "messages.2.content.0").Raw + `]`,
		},
		responses: {
			"input.3.content", `[{"type":"input_text",` + reminder + `},{"type":"input_text","text":"More."}]`,
			"input.2.id", "", "input.1", "",
		},
	} {
		f := forwardings[0]
		if path == responses {
			f = forwardings[1]
		}
		u := f.server.start(t)
		expect(t, open(t, u.front(t, proxy.Options{Remedy: "remind"})+path, f.rich), 200, `_upstream"`, `"restated":`)
		sent, _ := u.took(t)
		wantJSON(t, sent, edit(t, f.rich, changes...))
	}
}

func TestReasoningStaysBesideTheServersOwnTools(t *testing.T) {
	u := responsesServer.start(t)
	body := strings.Replace(richResponses, `"s1"},`, `"s1"},{"type":"web_search_call","id":"ws_1"},`, 1)
	expect(t, open(t, u.front(t, proxy.Options{Remedy: "remind"})+responses, body), 200, `"restated":`)
	sent, _ := u.took(t)
	wantFields(t, sent, "input.#.id", `["rs_1","ws_1","msg_1","rs_2","ct_1"]`)
}

func TestThinkingStaysBesideResultsThatTheUserAddsTo(t *testing.T) {
	u, body := anthropicServer.start(t), edit(t, richMessages, "messages.4.content.-1",
		`{"type":"text","text":"Hurry."}`)
	expect(t, open(t, u.front(t, proxy.Options{Remedy: "remind"})+messages, body), 200)
	sent, _ := u.took(t)
	wantFields(t, sent, "messages.3.content.0.data", `"s2"`,
		"messages.4.content.#.type", `["tool_result","tool_result","text","text"]`)
}

func TestStoredHistoryPassesThroughOrIsRefused(t *testing.T) {
	u := responsesServer.start(t)
	speaks, other := u.front(t, proxy.Options{Remedy: "hint"}), start(t, "none", proxy.Options{}, neverCalled(t))
	for reason, body := range map[string]string{
		"previous_response_id":   responsesClient.request(`"previous_response_id":"resp_upstream",`, twoTurns),
		"conversation":           `{"conversation":{"id":"conv_1"}}`,
		"prompt":                 `{"prompt":{"id":"pmpt_1"}}`,
		"input[3]: a reference":  responsesClient.request("", twoTurns+`,{"type":"item_reference","id":"msg_1"}`),
		"input[0]: a reference ": responsesClient.request("", `{"id":"msg_1"},`+twoTurns),
	} {
		expect(t, open(t, other+responses, body), 400, reason, "has stored", "api: responses")
		expect(t, open(t, speaks+responses, body), 200, `"id":"resp_upstream"`)
		sent, _ := u.took(t)
		wantJSON(t, sent, edit(t, body, "model", `"team/tiny"`))
	}
	expect(t, open(t, speaks+responses, `{"input":"hi","background":true}`), 400, "background needs stream")
	expect(t, open(t, speaks+responses, `{"conversation":"c","background":true}`), 400, "background needs stream")
}

func TestTheMakersOwnServersAreKnownToSpeakResponses(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "unused")
	t.Setenv("OPENAI_BASE_URL", "")
	for config, want := range map[[2]string]bool{
		{"openai/m", ""}: true, {"openai/m", "chat"}: false, {"azure/m@http://127.0.0.1:1", ""}: true,
		{"openai/m@http://127.0.0.1:1", ""}: false, {"ollama/m", ""}: false,
	} {
		models := map[string]model.ModelConfig{"m": {Model: config[0], API: config[1]}}
		pool := model.NewPool(model.Options{Models: models})
		f, err := pool.Forwarder(t.Context(), "m") // which makes no call
		if must(t, err); f.Speaks(model.ResponsesAPI) != want {
			t.Errorf("%s: want %v", config, want)
		}
	}
}

func TestTheModelsConfigAppliesToAForwardedRequest(t *testing.T) {
	u := anthropicServer.start(t)
	config := u.config(u.url)
	config.ReasoningEffort, config.Extra = "low", map[string]any{"metadata": map[string]any{"a": 1}, "temperature": nil}
	body := messagesClient.request(
		`"temperature":1,"metadata":{"b":2},"output_config":{"effort":"max","format":7},`, oneTurn)
	expect(t, open(t, proxyOf(t, config, proxy.Options{})+messages, body), 200)
	sent, _ := u.took(t)
	wantFields(t, sent, "temperature", "null", "metadata", `{"a":1,"b":2}`, "output_config",
		`{"effort":"low","format":7}`)
}

func TestTheModelsConfigGivesAForwardedRequestValidThinking(t *testing.T) {
	const asked = `{"type":"enabled","budget_tokens":2000}`
	for _, c := range []struct {
		effort          string
		extra           map[string]any
		thinking, level string
	}{
		{"none", nil, `{"type":"disabled"}`, "null"},
		{"minimal", nil, asked, `"low"`},
		{"", map[string]any{"thinking": map[string]any{"type": "adaptive"}}, `{"type":"adaptive"}`, "null"},
	} {
		u := anthropicServer.start(t)
		config := u.config(u.url)
		config.ReasoningEffort, config.Extra = c.effort, c.extra
		body := messagesClient.request(`"thinking":`+asked+`,`, oneTurn)
		expect(t, open(t, proxyOf(t, config, proxy.Options{})+messages, body), 200)
		sent, _ := u.took(t)
		wantFields(t, sent, "thinking", c.thinking, "output_config.effort", c.level)
	}
}

func TestReasoningThatARemedyMayHaveSpoiltIsDroppedIfRefused(t *testing.T) {
	const refusal = `{"type":"error","error":{"type":"invalid_request_error","message":"Invalid signature"},"id":"r"}`
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"s2"`) {
			http.Error(w, refusal, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, anthropicServer.whole("ok", false))
	}))
	url := proxyOf(t, anthropicServer.config(server), proxy.Options{Remedy: "hint"}) + messages
	expect(t, open(t, url, richMessages), 200, `"astray":{"dropped":["reasoning"]}`)
	wantJSON(t, expect(t, open(t, url, richMessages, "X-Astray-Remedy", "none"), 400), refusal)
}

func TestNoForwardedResponseHoldsTheKey(t *testing.T) {
	const key = "sk-Zq8rT2mWx41Lp"
	t.Setenv("UPSTREAM_KEY", key)
	for c, d := range map[client]dialect{
		chatClient: chatServer, responsesClient: responsesServer, messagesClient: anthropicServer,
	} {
		config := d.config(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), key) {
				t.Errorf("%s: the upstream got no key", d.name)
			}
			w.Header().Set("X-Request-Id", key)
			switch r.Header.Get("X-Request-Id") {
			case "error":
				http.Error(w, `{"error":{"message":"bad key `+key+`"}}`, http.StatusUnauthorized)
			case "escaped":
				_, _ = io.WriteString(w, strings.Replace(d.whole("is "+key+" ok", false), "sk-", `\u0073k-`, 1))
			default:
				for _, event := range d.stream([]string{"is", " s", key[1:6], key[6:] + " ", "oks"}, false) {
					d.send(w, event)
				}
			}
		})))
		config.APIKeyEnv = "UPSTREAM_KEY"
		url := proxyOf(t, config, proxy.Options{Shadow: true}) + c.path
		for way, status := range map[string]int{"error": 401, "escaped": 200, "in pieces": 200} {
			resp := open(t, url, c.request("", oneTurn), "X-Request-Id", way)
			got := expect(t, resp, status, "[redacted]")
			if strings.Contains(got+resp.Header.Get("X-Request-Id"), key[1:6]) ||
				way == "in pieces" && !strings.Contains(got, `"oks"`) {
				t.Errorf("%s, %s: %v\n%s", d.name, way, resp.Header, got)
			}
		}
	}
}

func TestTokensAreCountedUpstreamOrEstimated(t *testing.T) {
	const path = messages + "/count_tokens"
	u := anthropicServer.start(t)
	url := u.front(t, proxy.Options{Remedy: "restate"})
	wantJSON(t, expect(t, open(t, url+path, messagesClient.request("", twoTurns)), 200), `{"input_tokens":11}`)
	u.took(t) // and no paid call to restate

	url = start(t, "none", proxy.Options{}, neverCalled(t))
	long := `{"role":"user","content":"` + strings.Repeat("ab ", 100) + `"}`
	wantJSON(t, expect(t, open(t, url+path, messagesClient.request("", long)), 200),
		`{"input_tokens":104,"astray":{"estimated":true}}`)
}
