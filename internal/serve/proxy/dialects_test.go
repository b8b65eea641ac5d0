package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/serve/proxy"
)

// signature is what each dialect's model signs its reasoning with.
const signature = "c2lnbmVkKz8v"

// A dialect is the API of an upstream server. Its model says some words, or else
// reasons ("hm") and calls "weather" for Oslo, as c0, and for Lima, as c1.
type dialect struct {
	name, spec, api string // spec takes the server's address
	whole           func(text string, calls bool) string
	stream          func(words []string, calls bool) []string
	// Where a request has the text of the user's last message, the id of its first
	// tool's result, and the signature that goes with the call.
	said, result, signed string
}

var dialects = []dialect{chatServer, responsesServer, anthropicServer, googleServer}

func (d dialect) config(url string) model.ModelConfig {
	return model.ModelConfig{Model: fmt.Sprintf(d.spec, url), API: d.api}
}

// send streams an event, under the name that it has as its type.
func (d dialect) send(w http.ResponseWriter, event string) {
	if name := gjson.Get(event, "type").Str; name != "" {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "event: "+name+"\n") // the proxy may have gone
	}
	send(w, event)
}

func each(format string, words []string) (events []string) {
	for _, word := range words {
		events = append(events, fmt.Sprintf(format, word))
	}
	return events
}

const (
	chatThought = `"reasoning":"hm","reasoning_details":[{"type":"reasoning.encrypted","index":0,"data":"` +
		signature + `"}]`
	chatUsage = `"usage":{"prompt_tokens":11,"completion_tokens":5,"completion_tokens_details":{"reasoning_tokens":3}}`
)

func chatCall(i int, arguments string) string {
	return fmt.Sprintf(`{"index":%d,"id":"c%[1]d","type":"function","function":{"name":"weather","arguments":%q}}`,
		i, arguments)
}

var chatServer = dialect{
	name: "chat", spec: "openai/team/tiny@%s/v1",
	said: `messages.#(role=="user")#|@reverse|0.content`, result: `messages.#(role=="tool").tool_call_id`,
	signed: `messages.#(tool_calls).reasoning_details.0.data`,
	whole: func(text string, calls bool) string {
		message, reason := fmt.Sprintf(`"content":%q`, text), "stop"
		if calls {
			message = chatThought + `,"tool_calls":[` +
				chatCall(0, `{"city":"Oslo"}`) + `,` + chatCall(1, `{"city":"Lima"}`) + `]`
			reason = "tool_calls"
		}
		return `{"id":"upstream","choices":[{"message":{` + message + `},"finish_reason":"` + reason + `"}],` +
			chatUsage + `}`
	},
	stream: func(words []string, calls bool) []string {
		deltas, reason := each(`"content":%q`, words), "stop"
		if calls { // whose pieces are interleaved
			deltas, reason = append([]string{chatThought}, each(`"tool_calls":[%s]`, []string{
				chatCall(0, `{"city":`), chatCall(1, `{"city":"Lima"}`),
				`{"index":0,"function":{"arguments":"\"Oslo\"}"}}`,
			})...), "tool_calls"
		}
		return append(each(`{"id":"upstream","choices":[{"index":0,"delta":{%s}}]}`, deltas),
			`{"choices":[{"index":0,"delta":{},"finish_reason":"`+reason+`"}]}`, `{"choices":[],`+chatUsage+`}`,
			"[DONE]")
	},
}

func responseItems(text string, calls bool) []string {
	if !calls {
		return each(`{"type":"message","id":"msg_1","role":"assistant","status":"completed",`+
			`"content":[{"type":"output_text","text":%q,"annotations":[]}]}`, []string{text})
	}
	const call = `{"type":"function_call","id":"fc_%d","call_id":"c%[1]d","name":"weather","arguments":%q}`
	return []string{
		`{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"` +
			signature + `"}`,
		fmt.Sprintf(call, 0, `{"city":"Oslo"}`), fmt.Sprintf(call, 1, `{"city":"Lima"}`),
	}
}

func response(status string, items []string) string {
	return `{"id":"resp_upstream","object":"response","created_at":1,"model":"team/tiny","status":"` + status + `",` +
		`"tools":[],"tool_choice":"auto","parallel_tool_calls":true,"output":[` + strings.Join(items, ",") + `],` +
		`"usage":{"input_tokens":11,"output_tokens":5,"total_tokens":16,` +
		`"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},` +
		`"output_tokens_details":{"reasoning_tokens":3}}}`
}

var responsesServer = dialect{
	name: "responses", spec: "openai/team/tiny@%s/v1", api: model.ResponsesAPI,
	said: `input.#(role=="user")#|@reverse|0.content`, result: `input.#(type=="function_call_output").call_id`,
	signed: `input.#(type=="reasoning").encrypted_content`,
	whole:  func(text string, calls bool) string { return response("completed", responseItems(text, calls)) },
	stream: func(words []string, calls bool) (events []string) {
		add := func(kind, format string, args ...any) {
			events = append(events, fmt.Sprintf(`{"type":"response.%s","sequence_number":%d,`, kind, len(events))+
				fmt.Sprintf(format, args...)+`}`)
		}
		add("created", `"response":%s`, response("in_progress", nil))
		items := responseItems(strings.Join(words, ""), calls)
		for i, item := range items {
			if calls {
				add("output_item.added", `"output_index":%d,"item":%s`, i, item)
			} else {
				const at = `"item_id":"msg_1","output_index":0,"content_index":0,`
				add("output_item.added", `"output_index":0,"item":{"type":"message","id":"msg_1",%s}`,
					`"role":"assistant","status":"in_progress","content":[]`)
				add("content_part.added", at+`"part":{"type":"output_text","text":"","annotations":[]}`)
				for _, word := range words {
					add("output_text.delta", at+`"logprobs":[],"delta":%q`, word)
				}
			}
			add("output_item.done", `"output_index":%d,"item":%s`, i, item)
		}
		add("completed", `"response":%s`, response("completed", items))
		return events
	},
}

func claudeMessage(content, reason string) string {
	return `{"id":"msg_upstream","type":"message","role":"assistant","model":"team/tiny","content":[` + content + `],` +
		`"stop_reason":` + reason +
		`,"usage":{"input_tokens":11,"output_tokens":5,"output_tokens_details":{"thinking_tokens":3}}}`
}

const claudeCall = `{"type":"tool_use","id":"c%d","name":"weather","input":%s}`

var anthropicServer = dialect{
	name: "anthropic", spec: "anthropic/team/tiny@%s",
	said:   `messages.#(role=="user")#|@reverse|0.content`,
	result: `messages.#.content|@flatten|#(tool_use_id).tool_use_id`,
	signed: `messages.#.content|@flatten|#(type=="thinking").signature`,
	whole: func(text string, calls bool) string {
		if !calls {
			return claudeMessage(fmt.Sprintf(`{"type":"text","text":%q}`, text), `"end_turn"`)
		}
		return claudeMessage(`{"type":"thinking","thinking":"hm","signature":"`+signature+`"},`+
			fmt.Sprintf(claudeCall, 0, `{"city":"Oslo"}`)+","+fmt.Sprintf(claudeCall, 1, `{"city":"Lima"}`),
			`"tool_use"`)
	},
	stream: func(words []string, calls bool) []string {
		events, reason := []string{`{"type":"message_start","message":` + claudeMessage("", "null") + `}`}, "end_turn"
		block := func(i int, start string, deltas ...string) {
			at := fmt.Sprintf(`"index":%d`, i)
			events = append(events, `{"type":"content_block_start",`+at+`,"content_block":`+start+`}`)
			events = append(events, each(`{"type":"content_block_delta",`+at+`,"delta":{%s}}`, deltas)...)
			events = append(events, `{"type":"content_block_stop",`+at+`}`)
		}
		if calls {
			reason = "tool_use"
			block(0, `{"type":"thinking","thinking":"","signature":""}`,
				`"type":"thinking_delta","thinking":"hm"`, `"type":"signature_delta","signature":"`+signature+`"`)
			for i, city := range []string{`"Oslo"}`, `"Lima"}`} {
				pieces := each(`"type":"input_json_delta","partial_json":%q`, []string{`{"city":`, city})
				block(i+1, fmt.Sprintf(claudeCall, i, "{}"), pieces...)
			}
		} else {
			block(0, `{"type":"text","text":""}`, each(`"type":"text_delta","text":%q`, words)...)
		}
		return append(events,
			`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":5}}`,
			`{"type":"message_stop"}`)
	},
}

func geminiReply(text string, calls bool) string {
	parts := fmt.Sprintf(`{"text":%q}`, text)
	if calls {
		const call = `"functionCall":{"id":"c%d","name":"weather","args":{"city":%q}}`
		parts = fmt.Sprintf(`{"text":"hm","thought":true},{`+call+`,"thoughtSignature":%q},{`+call+`}`,
			0, "Oslo", signature, 1, "Lima")
	}
	return `{"candidates":[{"content":{"role":"model","parts":[` + parts + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":11,"candidatesTokenCount":2,"thoughtsTokenCount":3}}`
}

var googleServer = dialect{
	name: "google", spec: "google/tiny@%s",
	said:   `contents.#(role=="user")#|@reverse|0.parts`,
	result: `contents.#.parts|@flatten|#(functionResponse).functionResponse.id`,
	signed: `contents.#.parts|@flatten|#(functionCall).thoughtSignature`,
	whole:  geminiReply,
	stream: func(words []string, calls bool) []string {
		return []string{geminiReply(strings.Join(words, ""), calls)}
	},
}

// ollamaServer is not among the dialects, as it signs nothing.
var ollamaServer = dialect{
	name: "ollama", spec: "ollama/tiny@%s",
	whole: func(text string, _ bool) string {
		return fmt.Sprintf(`{"message":{"content":%q},"done":true,"done_reason":"stop"}`, text)
	},
}

// An upstream is a server of a dialect. Its model repeats the user's last message.
// Offered tools, it calls them, and then says "Rain." if its signature came back.
type upstream struct {
	dialect
	url string

	mu       sync.Mutex
	requests []string
	header   http.Header // of the last request
}

func (d dialect) start(t testing.TB) *upstream {
	u := &upstream{dialect: d}
	u.url = serve(t, u)
	return u
}

func (u *upstream) front(t testing.TB, opts proxy.Options) string {
	return proxyOf(t, u.config(u.url), opts)
}

// took returns the one request that has come since it was last called, and its header.
func (u *upstream) took(t testing.TB) (string, http.Header) {
	t.Helper()
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.requests) != 1 {
		t.Fatalf("the upstream got %d requests: %s", len(u.requests), u.requests)
	}
	defer func() { u.requests = nil }()
	return u.requests[0], u.header
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short one fails the test
	u.mu.Lock()
	u.requests, u.header = append(u.requests, string(body)), r.Header
	u.mu.Unlock()

	req := gjson.ParseBytes(body)
	said, result := req.Get(u.said), req.Get(u.result)
	text, calls := "Heard: "+said.Str, req.Get("tools.0").Exists() && !result.Exists()
	for _, part := range said.Get("#.text").Array() {
		text += part.Str
	}
	if result.Exists() {
		text = fmt.Sprintf("Got the result of %q, signed %q.", result.Str, req.Get(u.signed).Str)
	}
	if result.Str == "c0" && req.Get(u.signed).Str == signature {
		text = "Rain."
	}
	w.Header().Set("Request-Id", "req_upstream")
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(r.URL.Path, "/count_tokens"):
		_, _ = io.WriteString(w, `{"input_tokens":11}`)
	case req.Get("stream").Bool() || strings.Contains(r.URL.Path, ":stream"):
		for _, event := range u.stream(strings.SplitAfter(text, " "), calls) {
			u.send(w, event)
		}
	default:
		_, _ = io.WriteString(w, u.whole(text, calls))
	}
}

// A client writes the requests of one of the proxy's APIs, with standard fields alone.
type client struct {
	path, list string // list names the field with the conversation
	tools      string // the field that offers "weather"
	results    string // the entries for calls with the ids %[1]q and %[2]q, and for their results
}

var (
	clients    = []client{chatClient, responsesClient, messagesClient}
	chatClient = client{completions, "messages", `"tools":[{"type":"function","function":{"name":"weather"}}],`,
		`{"role":"assistant","content":null,"tool_calls":[
			{"id":%[1]q,"type":"function","function":{"name":"weather","arguments":"{}"}},
			{"id":%[2]q,"type":"function","function":{"name":"weather","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":%[1]q,"content":"rain"},{"role":"tool","tool_call_id":%[2]q,"content":"sun"}`}
	responsesClient = client{responses, "input", `"tools":[{"type":"function","name":"weather"}],`,
		`{"type":"function_call","call_id":%[1]q,"name":"weather","arguments":"{}"},
		{"type":"function_call","call_id":%[2]q,"name":"weather","arguments":"{}"},
		{"type":"function_call_output","call_id":%[1]q,"output":"rain"},
		{"type":"function_call_output","call_id":%[2]q,"output":"sun"}`}
	messagesClient = client{messages, "messages", `"tools":[{"name":"weather","input_schema":{"type":"object"}}],`,
		`{"role":"assistant","content":[{"type":"tool_use","id":%[1]q,"name":"weather","input":{}},
			{"type":"tool_use","id":%[2]q,"name":"weather","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":"rain"},
			{"type":"tool_result","tool_use_id":%[2]q,"content":"sun"}]}`}
)

// request returns a body. Each of fields ends in a comma.
func (c client) request(fields, entries string) string {
	return `{"model":"x",` + fields + `"` + c.list + `":[` + entries + `]}`
}

// forwardedBy reports whether the client's requests go to a server as they are.
func (c client) forwardedBy(d dialect) bool {
	return c.path == responses && d.name == "responses" || c.path == messages && d.name == "anthropic"
}

// Conversations that every API writes alike.
const (
	oneTurn  = `{"role":"user","content":"hello"}`
	twoTurns = `{"role":"user","content":"What shall I pack?"},{"role":"assistant","content":"Shorts."},` +
		`{"role":"user","content":"I visit Oslo and Lima."}`
)

// everyWay runs a test for each API of the proxy, on each upstream, whole and streamed.
// Stream is the field that asks for a stream, or empty.
func everyWay(t *testing.T, test func(t *testing.T, c client, u *upstream, stream string)) {
	for _, c := range clients {
		for _, d := range dialects {
			for name, stream := range map[string]string{"whole": "", "streamed": `"stream":true,`} {
				t.Run(c.path[len("/v1/"):]+" on "+d.name+" "+name, func(t *testing.T) {
					test(t, c, d.start(t), stream)
				})
			}
		}
	}
}
