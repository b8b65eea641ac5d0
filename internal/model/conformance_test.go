package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/price"
)

// conform runs a test against every provider.
func conform(t *testing.T, test func(*testing.T, dialect)) {
	for _, d := range dialects {
		t.Run(d.name(), func(t *testing.T) { test(t, d) })
	}
}

const objectSchema = `{"type":"object"}`

func TestRequestIsInTheProvidersFormat(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{body: d.text("hi")})
		req := turns("one", "two", `three "<é>"`)
		req.Messages = append([]chat.Message{{Role: chat.System, Content: "be brief"}}, req.Messages...)
		req.Temperature, req.MaxTokens, req.Seed, req.Schema = new(0.0), 77, new(int64(math.MaxInt64)), json.RawMessage(objectSchema)
		m := f.open(f.configured(model.ModelConfig{ReasoningEffort: "low", Extra: map[string]any{"mine": map[string]any{"k": 20}}}))
		reply, err := m.Complete(t.Context(), req)
		must(t, err)
		equal(t, "text", reply.Text, "hi")
		equal(t, "finish", reply.Finish, chat.Stopped)

		sent := f.last()
		equal(t, "path", sent.URL.Path, d.path)
		for path, want := range map[string]string{
			d.system: "be brief", d.lastText: `three "<é>"`, d.temperature: "0", d.limit: "77",
			d.schema: "map[type:object]", d.effort: "low", "mine.k": "20",
		} {
			equal(t, path, strings.ToLower(sent.at(path)), want)
		}
		if sent.at("stream") == "true" {
			t.Error("streamed unasked")
		}
	})
}

func TestCachedTokensAreBilledOnce(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{body: d.text("hi")}, response{body: d.stream("hi")}, response{body: d.noUsage})
		m := f.open(model.Options{Prices: map[string]price.Price{"m": {Input: 2, CachedInput: 0.5, Output: 10}}})
		billed := chat.Usage{Calls: 1, Metered: 1, Priced: 1, InputTokens: 10000, CachedTokens: 8000, OutputTokens: 500, USD: 0.013}
		for i, want := range []chat.Usage{billed, billed, {Calls: 1}} {
			req := turns("q")
			if i == 1 {
				req = streamed(req, new([]string))
			}
			reply, err := m.Complete(t.Context(), req)
			must(t, err)
			equal(t, "usage", reply.Usage, want)
		}
	})
}

func TestNullContentIsCutOffAndTheNextTurnIsValid(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{body: d.thoughts})
		reply := f.ask(turns("q"))
		equal(t, "text", reply.Text, "")
		equal(t, "reasoning", reply.Reasoning, "it is 42")
		equal(t, "finish", reply.Finish, chat.CutOff)

		limited := turns("q")
		limited.MaxTokens = 50
		f.ask(limited)
		equal(t, "warned", len(f.warnings) == 1 && strings.Contains(f.warnings[0], "--max-tokens"), true)

		f.ask(turns("q", reply.Text, "go on"))
		for _, invalid := range []string{`null`, `"text":""`, `[]`, `[{}]`} {
			if strings.Contains(f.last().raw, invalid) {
				t.Errorf("the next request holds %s: %s", invalid, f.last().raw)
			}
		}
	})
}

func TestRefusalIsAReply(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for _, body := range []string{d.refusal, d.ended("", "content_filter", 0)} {
			if body != "" {
				reply := d.serve(t, response{body: body}).ask(turns("q"))
				equal(t, "finish", reply.Finish, chat.Refused)
				equal(t, "calls", reply.Usage.Calls, 1)
			}
		}
	})
}

func TestGatewaysFilterFailsOneConversation(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for _, code := range []string{"content_filter", "invalid_prompt"} {
			body := fmt.Sprintf(`{"error":{"code":%q,"message":"Filtered.","param":"prompt"}}`, code)
			for _, status := range []int{400, 200} {
				f := d.serve(t, response{status: status, body: body}, response{body: d.text("hi")})
				m := f.open(model.Options{})
				_, err := m.Complete(t.Context(), turns("q"))
				says(t, err, "content filter")
				_, err = m.Complete(t.Context(), turns("q"))
				must(t, err)
			}
		}
	})
}

func TestToolsAndImages(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{body: d.callsTool})
		req := chat.Request{
			Messages: []chat.Message{{Role: chat.User, Content: "sum", Parts: []chat.Part{{Text: "sum"}, {ImageURL: "data:image/png;base64,QUJD"}}}},
			Tools:    []chat.ToolSpec{{Name: "add", Parameters: json.RawMessage(objectSchema)}},
		}
		reply := f.ask(req)
		wantToolCall(t, reply)

		req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant, ToolCalls: reply.ToolCalls},
			chat.Message{Role: chat.Tool, ToolCallID: reply.ToolCalls[0].ID, Content: "3"})
		f.ask(req)
		for path, want := range map[string]string{
			d.tool: "map[properties:map[] type:object]", d.toolCall: "add", d.toolResult: "3", d.image: "QUJD",
		} {
			equal(t, path, strings.TrimPrefix(f.last().at(path), "data:image/png;base64,"), want)
		}
		if d.provider == "google" {
			equal(t, "signature", f.last().at("contents.1.parts.0.thoughtSignature"), "c2ln")
		}
	})
}

func wantToolCall(t *testing.T, reply chat.Reply) {
	t.Helper()
	if c := reply.ToolCalls; len(c) != 1 || c[0].ID == "" || c[0].Name != "add" || c[0].Arguments != `{"a":1}` || reply.Finish != chat.CalledTools {
		t.Fatalf("got %+v, want one call of add", reply)
	}
}

func TestStream(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		long := strings.Repeat("x", 100<<10)
		f := d.serve(t, response{body: d.streamErr}, response{body: d.stream("one ", long)})
		var pieces []string
		reply := f.ask(streamed(turns("q"), &pieces))
		if len(pieces) != 2 || strings.Join(pieces, "") != "one "+long || reply.Text != "one "+long {
			t.Errorf("got %d pieces and %d bytes of text", len(pieces), len(reply.Text))
		}
		wantToolCall(t, reply)
		equal(t, "path", f.last().URL.Path, d.streamPath)

		req, gone := turns("q"), errors.New("the client has gone")
		req.Stream = func(chat.Delta) error { return gone }
		if _, err := f.open(model.Options{}).Complete(t.Context(), req); !errors.Is(err, gone) {
			t.Errorf("got %v, want the callback's error", err)
		}
	})
}

func TestReasoningAndCallsAreStreamedInOrder(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		body := strings.Join(each(d.thinking, []string{"hm", "so"}, d.stream("one")), "")
		pieces, reply := d.serve(t, response{body: body}).deltas(model.Options{})
		equal(t, "text and reasoning", strings.Join(pieces[:min(3, len(pieces))], "|"), "(hm)|(so)|one")
		equal(t, "call", strings.ReplaceAll(strings.Join(pieces, ""), "0:", ""), `(hm)(so)oneadd{"a":1}`)
		equal(t, "reasoning", reply.Reasoning, "hmso")
	})
}

func TestBrokenStreamIsAnErrorAndIsNotRepeated(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		whole := d.stream("first", "second")
		begun := whole[:strings.LastIndex(whole[:strings.Index(whole, "second")], "\n")+1]
		for _, r := range []response{{body: begun}, {body: begun, broken: true}, {body: begun + d.streamErr}} {
			f := d.serve(t, r, response{body: whole})
			var pieces []string
			_, err := f.open(model.Options{}).Complete(t.Context(), streamed(turns("q"), &pieces))
			if err == nil || len(f.seen()) != 1 || fmt.Sprint(pieces) != "[first]" {
				t.Errorf("got %v and %q after %d requests", err, pieces, len(f.seen()))
			}
		}
	})
}

func TestEveryPassingFaultIsRetried(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		faults := []response{
			{broken: true}, {body: d.text("half")[:30], broken: true}, {body: d.text("half")[:30]}, {body: ""}, {body: "{}"}, {body: "null"},
			{body: "<html>hello</html>"}, {body: `{"choices":[],"candidates":[]}`}, {body: d.errorBody("upstream failed")},
			{status: 502, body: "<html>Bad Gateway</html>"},
			{status: 400, body: d.errorBody("odd"), header: map[string]string{"X-Should-Retry": "true"}},
		}
		for _, status := range []int{408, 409, 429, 500, 503, 504, 529} {
			faults = append(faults, response{status: status, body: d.errorBody("later")})
		}
		for _, r := range faults {
			f := d.serve(t, r, response{body: d.text("hi")})
			reply, err := f.open(model.Options{}).Complete(t.Context(), turns("q"))
			if err != nil || reply.Text != "hi" || reply.Usage.Calls != 1 || len(f.seen()) != 2 {
				t.Errorf("after %+v: got %+v, %v in %d requests", r, reply, err, len(f.seen()))
			}
		}
	})
}

func TestFatalErrorEndsAllCalls(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for status, advice := range map[int]string{401: d.keyEnv[strings.LastIndex(d.keyEnv, "_API"):], 402: "credit", 404: "name"} {
			f := d.serve(t, response{status: status, body: d.errorBody("no such model or key")}, response{body: d.text("hi")})
			m := f.open(model.Options{})
			for range 2 {
				_, err := m.Complete(t.Context(), turns("q"))
				equal(t, "stops", fault.Stops(err), true)
				says(t, err, advice)
			}
			equal(t, "requests", len(f.seen()), 1)
		}
	})
}

func TestOverflowFailsOneConversation(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{status: 400, body: d.overflow}, response{body: d.text("hi")})
		m := f.open(model.Options{})
		_, err := m.Complete(t.Context(), turns("q"))
		if e := fault.As(err); e == nil || e.Class != fault.Overflow || e.Status != http.StatusBadRequest || string(e.Body) != d.overflow {
			t.Errorf("got %#v", e)
		}
		_, err = m.Complete(t.Context(), turns("q"))
		must(t, err)
	})
}

func TestRefusedSettingIsDroppedOnce(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serveFunc(t, func(_ int, r request) response {
			switch {
			case r.at(d.temperature) == "0":
				return response{status: 400, body: d.errorBody("'temperature' does not support 0 with this model")}
			case r.at(d.schema) != "<nil>":
				return response{status: 400, body: d.errorBody("JSON schemas are not supported")}
			}
			return response{body: d.text("hi")}
		})
		m, req := f.open(model.Options{}), turns("q")
		req.Temperature, req.Schema = new(0.0), json.RawMessage(objectSchema)
		for range 3 {
			reply, err := m.Complete(t.Context(), req)
			must(t, err)
			equal(t, "dropped", fmt.Sprint(reply.Dropped), "[temperature schema]")
		}
		equal(t, "requests", len(f.seen()), 2+3)
		equal(t, "warnings", len(f.warnings), 2)

		req.Temperature = new(1.0)
		_, err := m.Complete(t.Context(), req)
		must(t, err)
		equal(t, "another temperature", f.last().at(d.temperature), "1")
	})
}
