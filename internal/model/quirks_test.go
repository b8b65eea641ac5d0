package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
)

func TestOutputLimitsNameIsNegotiated(t *testing.T) {
	for _, c := range []struct {
		dialect
		refused, taken, message string
	}{
		{openaiDialect, "max_tokens", "max_completion_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."},
		{azureDialect, "max_completion_tokens", "max_tokens", "Unrecognized request argument supplied: max_completion_tokens"},
	} {
		f := c.serveFunc(t, func(_ int, r request) response {
			if r.at(c.refused) != "<nil>" {
				return response{status: 400, body: c.errorBody(c.message)}
			}
			return response{body: c.text("hi")}
		})
		m, req := f.open(model.Options{}), turns("q")
		req.MaxTokens = 9
		for range 2 {
			_, err := m.Complete(t.Context(), req)
			must(t, err)
			equal(t, c.taken, f.last().at(c.taken), "9")
		}
		equal(t, "requests", len(f.seen()), 3)
	}
}

// A server that ignored the other name would then write without limit.
func TestOutputLimitThatIsTooLargeKeepsItsName(t *testing.T) {
	d, req := openaiDialect, turns("q")
	f := d.serve(t, response{status: 400, body: d.errorBody("'max_tokens' or 'max_completion_tokens' is too large")}, response{body: d.text("hi")})
	req.MaxTokens = 1 << 30
	_, err := f.open(model.Options{}).Complete(t.Context(), req)
	says(t, err, "too large")
}

func TestSettingIsKeptIfDroppingItDidNotHelp(t *testing.T) {
	d, req := openaiDialect, turns("plant a seed")
	bad := response{status: 400, body: d.errorBody(`bad input: "plant a seed"`)}
	f := d.serve(t, bad, bad, response{body: d.text("hi")})
	m := f.open(model.Options{})
	req.Seed = new(int64(5))
	_, err := m.Complete(t.Context(), req)
	says(t, err, "bad input")
	_, err = m.Complete(t.Context(), req)
	must(t, err)
	equal(t, "seed", f.last().at("seed"), "5")
	equal(t, "warnings", len(f.warnings), 0)
}

func TestTemplateWithoutASystemRole(t *testing.T) {
	d := openaiDialect
	f := d.serve(t, response{status: 500, body: d.errorBody("Jinja Exception: System role not supported")}, response{body: d.text("hi")})
	req := chat.Request{Messages: []chat.Message{{Role: chat.System, Content: "be brief"}, {Role: chat.User, Content: "q"}}}
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[roles]")
	equal(t, "messages", f.last().at("messages"), "[map[content:be brief\n\nq role:user]]")
	equal(t, "the caller's request", req.Messages[0].Content, "be brief")
}

func TestUnknownFieldsPassBothWays(t *testing.T) {
	raw := func(text string) json.RawMessage { return json.RawMessage(text) }
	f := openaiDialect.serve(t, response{body: `{"system_fingerprint":"fp","choices":[{"logprobs":7,"finish_reason":"odd","message":{"content":
		[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"hi"}],
		"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"x":1}},"mark":1},{"id":"b","function":{"name":"g","arguments":"{}"}}]}}]}`})
	reply := f.ask(chat.Request{
		Messages: []chat.Message{{Role: chat.User, Parts: []chat.Part{{Raw: raw(`{"type":"audio"}`)}}, Extra: chat.Fields{"name": raw(`"ann"`)}}},
		Tools:    []chat.ToolSpec{{Name: "f", Raw: raw(`{"strict":true}`)}},
		Extra:    chat.Fields{"top_k": raw("3"), "model": raw(`"dearer"`), "stream": raw("true")},
	})
	for path, want := range map[string]string{
		"top_k": "3", "model": "m", "stream": "<nil>", "messages.0.name": "ann", "messages.0.content.0.type": "audio", "tools.0.strict": "true",
	} {
		equal(t, path, f.last().at(path), want)
	}
	equal(t, "reply", fmt.Sprintf("%s %s %s %s %s", reply.Text, reply.Reasoning, reply.Finish, reply.Extra["system_fingerprint"], reply.ToolCalls),
		`hi hm odd "fp" [{a f {"x":1} map[mark:1]} {b g {} map[]}]`)
	equal(t, "choices kept", strings.Contains(string(reply.Extra["choices"]), `"logprobs":7`), true)
}

func TestAzureDatedAPI(t *testing.T) {
	f := azureDialect.serve(t, response{body: azureDialect.text("hi")})
	_, err := f.open(f.configured(model.ModelConfig{APIVersion: "2024-10-21"})).Complete(t.Context(), turns("q"))
	must(t, err)
	equal(t, "URL", f.last().URL.String(), "/openai/deployments/m/chat/completions?api-version=2024-10-21")
}

func TestAnthropicCachesAndStreamsLongReplies(t *testing.T) {
	d, req := anthropicDialect, turns("one", "two", "three")
	f := d.serve(t, response{body: d.stream("hi")})
	req.MaxTokens = 64_000
	equal(t, "text", f.ask(req).Text, "hi")
	equal(t, "stream", f.last().at("stream"), "true")
	equal(t, "cache", f.last().at("messages.2.content.0.cache_control.type"), "ephemeral")
	equal(t, "version", f.last().Header.Get("Anthropic-Version"), "2023-06-01")
}

func TestAnthropicStreamsACallWithoutArguments(t *testing.T) {
	start := `{"type":"content_block_start","content_block":{"type":"tool_use","id":"t","name":%q,"input":{}}}`
	body := sse(each(start, []string{"now", "here"}, `{"type":"content_block_delta","delta":{"partial_json":""}}`, `{"type":"message_stop"}`)...)
	pieces, reply := anthropicDialect.serve(t, response{body: body}).deltas(model.Options{})
	equal(t, "stream", strings.Join(pieces, "|"), "0:now|0:{}|1:here|1:{}")
	equal(t, "calls", fmt.Sprint(reply.ToolCalls), "[{t now {} map[]} {t here {} map[]}]")
}

func TestStreamedCallsAreNumberedWhateverTheServerDoes(t *testing.T) {
	body := sse(each(`{"choices":[{"delta":{"tool_calls":[%s]}}]}`, []string{
		`{"index":7,"id":"a","function":{"name":"f","arguments":"["}}`,
		`{"index":7,"id":"a","function":{"name":"f","arguments":"]"}}`,
		`{"index":7,"id":"b","function":{"name":"g","arguments":{}}}`,
	}, "[DONE]")...)
	pieces, _ := openaiDialect.serve(t, response{body: body}).deltas(model.Options{})
	equal(t, "stream", strings.Join(pieces, "|"), "0:f[|0:]|1:g{}")
}

func TestOllamaMayNotTruncate(t *testing.T) {
	f := ollamaDialect.serve(t, response{body: ollamaDialect.text("hi")})
	m := f.open(f.configured(model.ModelConfig{ContextSize: 9000, Extra: map[string]any{"options": map[string]any{"top_k": 0}}}))
	reply, err := m.Complete(t.Context(), turns("q"))
	must(t, err)
	for path, want := range map[string]string{"truncate": "false", "shift": "false", "stream": "false", "options.num_ctx": "9000", "options.top_k": "0"} {
		equal(t, path, f.last().at(path), want)
	}
	equal(t, "known to be free", reply.Usage.Priced == 1 && reply.Usage.USD == 0, true)
}

func TestSilentTruncationIsWarnedOfOnce(t *testing.T) {
	for window, warnings := range map[int]int{1 << 20: 0, 120: 1} {
		f := openaiDialect.serveFunc(t, func(_ int, r request) response {
			return response{body: fmt.Sprintf(`{"choices":[{"message":{"content":"ok"}}],"usage":{"prompt_tokens":%d,"completion_tokens":1}}`, min(len(r.raw), window))}
		})
		m := f.open(model.Options{})
		for _, opening := range []string{strings.Repeat("long ", 9), "short"} {
			for said := []string{opening}; len(said) < 9; said = append(said, "ok", "more") {
				_, err := m.Complete(t.Context(), turns(said...))
				must(t, err)
			}
		}
		equal(t, "warnings", len(f.warnings), warnings)
	}
}
