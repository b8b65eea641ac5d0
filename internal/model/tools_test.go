package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/remedy"
)

// pydanticSchema is of the kind that the Python SDK of MCP makes.
const pydanticSchema = `{"$defs":{"Address":{"properties":{"zip":{"title":"Zip","type":"string"}},"type":"object"},` +
	`"Speed":{"enum":["fast","slow"],"type":"string"}},"properties":{` +
	`"to":{"$ref":"#/$defs/Address","description":"Where."},` +
	`"speed":{"anyOf":[{"$ref":"#/$defs/Speed"},{"type":"null"}],"default":null},` +
	`"kind":{"const":"parcel","type":"string"}},"required":["to"],"title":"shipArguments","type":"object"}`

var agentTools = []chat.ToolSpec{
	{Name: "ship", Parameters: json.RawMessage(pydanticSchema)},
	{Name: "time"},
	{Name: "ping", Parameters: json.RawMessage(` { } `)},
}

// awkwardCalls are what models and their servers have been seen to write.
var awkwardCalls = []chat.ToolCall{
	{ID: "a", Name: "ship", Arguments: `{"to":{"zip":"1"}}`},
	{ID: "a", Name: "time", Arguments: ``},
	{Name: "ship", Arguments: `{"to":`},
	{Name: "ship", Arguments: `[1]`},
	{ID: "call00001", Name: "multi_tool_use.parallel", Arguments: `null`},
	{ID: "b", Arguments: `{}`},
}

// awkwardResults go with awkwardCalls.
var awkwardResults = []string{`{"ok":true}`, "", "Error: not JSON", "[1]", "no such tool", "no name"}

func withTools(req chat.Request) chat.Request {
	req.Tools = agentTools
	return req
}

// answered returns messages with a reply, and the results of its calls.
func answered(messages []chat.Message, reply chat.Reply) []chat.Message {
	messages = append(messages, chat.Message{
		Role: chat.Assistant, Content: reply.Text, ToolCalls: reply.ToolCalls, State: reply.State,
	})
	for i, call := range reply.ToolCalls {
		messages = append(messages, chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: awkwardResults[i]})
	}
	return messages
}

// awkwardAgent makes those calls twice in each turn, and then repeats the latest results.
func awkwardAgent(history []chat.Message, tools []chat.ToolSpec) (string, []chat.ToolCall) {
	var results []string
	for _, m := range history {
		switch m.Role {
		case chat.User:
			results = nil
		case chat.Tool:
			results = append(results, m.Content)
		}
	}
	switch {
	case len(tools) != len(agentTools):
		return "Ship it, please.", nil // as a remedy's rewriter
	case len(results) == 0:
		return "One moment.", awkwardCalls
	case len(results) == len(awkwardCalls):
		return "", awkwardCalls
	}
	return strings.Join(results[len(awkwardCalls):], "|"), nil
}

func TestAgentGoesOnWhateverItHasCalled(t *testing.T) {
	for _, api := range testkit.APIs {
		for _, name := range remedy.Names() {
			t.Run(api.String()+" "+name, func(t *testing.T) {
				f := &fake{t: t, spec: api.Serve(t, awkwardAgent), api: api.Name}
				wrap, err := remedy.ByName(name)
				must(t, err)
				m, req := wrap(f.open(model.Options{})), withTools(turns("Hello.", "Hello."))
				for _, said := range []string{"Ship it.", "Again."} {
					req.Messages = append(req.Messages, chat.Message{Role: chat.User, Content: said})
					for _, want := range []string{"One moment.", "", strings.Join(awkwardResults, "|")} {
						reply, err := m.Complete(t.Context(), req)
						must(t, err)
						equal(t, "text", reply.Text, want)
						equal(t, "dropped", len(reply.Dropped), 0)
						req.Messages = answered(req.Messages, reply)
					}
				}
				equal(t, "messages", len(req.Messages), 2+2*(4+2*len(awkwardCalls)))
				equal(t, "warnings", strings.Join(f.warnings, "; "), "")
			})
		}
	}
}

func awkwardHistory() chat.Request {
	req := withTools(turns("Ship it."))
	req.Messages = answered(req.Messages, chat.Reply{ToolCalls: slices.Clone(awkwardCalls)})
	return req
}

func TestHistoryIsMendedAlikeEachTimeAndNotInPlace(t *testing.T) {
	f, req := openaiDialect.serve(t, response{body: openaiDialect.text("hi")}), awkwardHistory()
	f.ask(req)
	f.ask(req)
	equal(t, "the second request", f.seen()[1].raw, f.seen()[0].raw)
	equal(t, "the caller's request", fmt.Sprint(req), fmt.Sprint(awkwardHistory()))
	equal(t, "broken arguments", f.last().at("messages.1.tool_calls.2.function.arguments"), `{"INVALID_JSON":"{\"to\":"}`)
	for i, result := range awkwardResults {
		at := func(format string, n int) string { return f.last().at(fmt.Sprintf(format, n)) }
		equal(t, "the id of "+result, at("messages.%d.tool_call_id", 2+i), at("messages.1.tool_calls.%d.id", i))
	}
}

func TestReplyKeepsArgumentsAsTheyWereWritten(t *testing.T) {
	f := &fake{t: t, spec: testkit.APIs[0].Serve(t, awkwardAgent)}
	ids := map[string]bool{"": true}
	for i, call := range f.ask(withTools(turns("q"))).ToolCalls {
		equal(t, "call", call.Name+call.Arguments, awkwardCalls[i].Name+awkwardCalls[i].Arguments)
		ids[call.ID] = true
	}
	equal(t, "ids", len(ids)-1, len(awkwardCalls))
}

func TestSchemaOfAToolReachesTheModel(t *testing.T) {
	const inlined = `{"properties":{"to":{"description":"Where.","properties":{"zip":{"title":"Zip","type":"string"}},` +
		`"type":"object"},"speed":{"anyOf":[{"enum":["fast","slow"],"type":"string"},{"type":"null"}],"default":null},` +
		`"kind":{"type":"string","enum":["parcel"]}},"required":["to"],"title":"shipArguments","type":"object"}`
	sorted := func(schema string) string { return gjson.Get(schema, `@pretty:{"sortKeys":true}|@ugly`).Raw }
	for _, api := range testkit.APIs {
		f := &fake{t: t, api: api.Name}
		f.spec = api.Serve(t, func(_ []chat.Message, tools []chat.ToolSpec) (string, []chat.ToolCall) {
			return string(tools[0].Parameters), nil
		})
		want := pydanticSchema
		if api.Provider == "ollama" {
			want = inlined
		}
		equal(t, api.String(), sorted(f.ask(withTools(turns("q"))).Text), sorted(want))
	}
}

func TestOllamaGetsARecursiveSchemaOfBoundedSize(t *testing.T) {
	defs := []string{`"d0":{"type":"object","properties":{"again":{"$ref":"#/$defs/d40"},"any":true}}`}
	for i := 1; i <= 40; i++ {
		defs = append(defs, fmt.Sprintf(`"d%d":{"oneOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i-1))
	}
	req := turns("q")
	req.Tools = []chat.ToolSpec{{Name: "f", Parameters: []byte(
		`{"properties":{"x":{"allOf":[{"$ref":"#/$defs/d0"}]}},"$defs":{` + strings.Join(defs, ",") + `}}`)}}
	f := ollamaDialect.serve(t, response{body: ollamaDialect.text("hi")})
	f.ask(req)
	equal(t, "any", f.last().at(ollamaDialect.tool+".properties.x.properties.any"), "map[]")
	equal(t, "a definition", f.last().at(ollamaDialect.tool+".$defs.d0.type"), "object")
	equal(t, "small", len(f.last().raw) < 100_000, true)
}

func TestCallThatTheServerLostIsDrawnAgain(t *testing.T) {
	for _, c := range []struct {
		dialect
		lost response
		seed string
	}{
		{googleDialect, response{body: googleEnded("At once.", "MALFORMED_FUNCTION_CALL", 5)}, "generationConfig.seed"},
		{googleDialect, response{body: googleEnded("At once.", "UNEXPECTED_TOOL_CALL", 5)}, "generationConfig.seed"},
		{ollamaDialect, response{status: 500, body: `{"error":"error parsing tool call: raw='{'"}`}, "options.seed"},
		{openaiDialect, response{status: 400, body: `{"error":{"message":"Failed.","code":"tool_use_failed"}}`}, "seed"},
	} {
		f, req := c.serve(t, c.lost, response{body: c.callsTool}), withTools(turns("q"))
		req.Seed = new(int64(5))
		equal(t, "calls after "+c.lost.body, len(f.ask(req).ToolCalls), 1)
		equal(t, "the same seed", f.last().at(c.seed) == f.seen()[0].at(c.seed), false)
		equal(t, "warned", strings.Contains(fmt.Sprint(f.warnings), "drawn again"), true)
	}
}

func TestModelMayHaveNothingToAddToAResult(t *testing.T) {
	for _, api := range testkit.APIs {
		f, req := &fake{t: t, api: api.Name}, withTools(turns("q"))
		f.spec = api.Serve(t, func(history []chat.Message, _ []chat.ToolSpec) (string, []chat.ToolCall) {
			if len(history) == 1 {
				return "", awkwardCalls[:1]
			}
			return "", nil
		})
		req.Messages = answered(req.Messages, f.ask(req))
		reply := f.ask(req)
		if reply.Text != "" || reply.Finish != chat.Stopped || reply.Usage.Calls != 1 {
			t.Errorf("%s: got %+v", api, reply)
		}
	}
}

func TestServerThatTakesNoToolsStopsTheRun(t *testing.T) {
	for _, d := range dialects {
		for message, status := range map[string]int{"m does not support tools": 400, "tools param requires --jinja flag": 500} {
			f := d.serve(t, response{status: status, body: d.errorBody(message)})
			_, err := f.open(model.Options{}).Complete(t.Context(), withTools(turns("q")))
			says(t, err, message+"; the conversation has tools")
			equal(t, "stops", fault.Stops(err), true)
			equal(t, "requests", len(f.seen()), 1)
		}
	}
}

func TestToolsAreNeverLeftOutToPleaseAServer(t *testing.T) {
	for _, d := range dialects {
		f := d.serve(t, response{status: 400, body: d.errorBody("tools.0: bad schema format at temperature or seed")})
		req := withTools(turns("q"))
		req.Temperature, req.Seed = new(1.0), new(int64(1))
		_, err := f.open(model.Options{}).Complete(t.Context(), req)
		says(t, err, "bad schema")
		for _, sent := range f.seen() {
			equal(t, "the tool", sent.at(d.tool+".title"), "shipArguments")
		}
	}
}

func TestExtraMayNotReplaceTheTools(t *testing.T) {
	f := googleDialect.serve(t, response{body: googleDialect.text("hi")})
	m := f.open(f.configured(model.ModelConfig{Extra: map[string]any{"tools": []any{}}}))
	_, err := m.Complete(t.Context(), turns("q"))
	must(t, err)
	_, err = m.Complete(t.Context(), withTools(turns("q")))
	says(t, err, `"extra" sets tools`)
	equal(t, "requests", len(f.seen()), 1)
}

func TestBudgetReservesForToolsAndCalls(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	described, called := withTools(turns("q")), awkwardHistory()
	described.Tools = []chat.ToolSpec{{Name: "f", Parameters: []byte(`{"description":"` + long + `"}`)}}
	called.Messages[1].ToolCalls[0].Arguments = long
	for i, req := range []chat.Request{awkwardHistory(), described, called} {
		f := openaiDialect.serve(t, response{body: openaiDialect.text("hi")})
		m := f.open(model.Options{Budget: budget.New(0.05, 0, nil), Prices: map[string]price.Price{"m": {Input: 1}}})
		_, err := m.Complete(t.Context(), req)
		equal(t, "refused", err != nil, i > 0)
		equal(t, "sent", len(f.seen()) > 0, i == 0)
	}
}

func TestLocalModelGetsToolsOrRefusesThem(t *testing.T) {
	if _, err := local.FindServer(); err != nil {
		testkit.Missing(t, "llama-server")
	}
	t.Setenv("LLAMA_ARG_THREADS", "1")
	req, opts := awkwardHistory(), model.Options{Patience: time.Minute, Concurrency: 1}
	req.MaxTokens = 4

	_, err := (&fake{t: t, spec: "local/" + tinyGGUF(t)}).open(opts).Complete(t.Context(), req)
	says(t, err, "its chat template has no place for tools")
	equal(t, "stops", fault.Stops(err), true)

	var file bytes.Buffer
	must(t, gguf.Convert(t.Context(), &file, tinymodel.SmolLM3().Save(t), gguf.F32))
	path := filepath.Join(t.TempDir(), "tools.gguf")
	must(t, os.WriteFile(path, file.Bytes(), 0o644))
	reply, err := (&fake{t: t, spec: "local/" + path}).open(opts).Complete(t.Context(), req)
	must(t, err)
	equal(t, "calls", reply.Usage.Calls, 1)
}

func TestLlamaServerOfTheUserMustShowItsModelTheTools(t *testing.T) {
	for _, c := range []struct {
		template     response
		stops, warns string
	}{
		{template: response{body: `{"prompt":"probe_tool probe_call probe_result"}`}},
		{template: response{body: `{"prompt":"probe_tool probe_call"}`}, stops: "no place for the results of tools"},
		{template: response{status: 500, body: `{"error":"bad role"}`}, stops: "its chat template fails"},
		{template: response{status: 404}, warns: "does not show its chat template"},
	} {
		f := openaiDialect.serveFunc(t, func(_ int, r request) response {
			if r.URL.Path == "/apply-template" {
				return c.template
			}
			return response{body: openaiDialect.text("hi"), header: map[string]string{"Server": "llama.cpp"}}
		})
		m := f.open(model.Options{})
		reply, err := m.Complete(t.Context(), withTools(turns("q")))
		equal(t, "calls", reply.Usage.Calls, 1)
		if equal(t, "stops", fault.Stops(err), c.stops != ""); err != nil {
			says(t, err, c.stops)
			continue
		}
		_, err = m.Complete(t.Context(), withTools(turns("q")))
		must(t, err)
		equal(t, "requests", len(f.seen()), 3)
		equal(t, "warned", len(f.warnings) == 1 && strings.Contains(f.warnings[0], c.warns), c.warns != "")
	}
}

func TestAppTellsOfItsToolsWithoutItsSecrets(t *testing.T) {
	t.Setenv("APP_KEY", key)
	f := openaiDialect.serve(t, response{body: fmt.Sprintf(
		`{"text":"Done.","used":[{"name":%[1]q,"args":{"key":%[1]q},"result":%[1]q}]}`, key)})
	var warnings []string
	apps := map[string]app.Config{"plain": {URL: f.url, Reply: "text"}}
	apps["used"] = app.Config{URL: f.url + "?key=${APP_KEY}", Reply: "text", ToolCalls: "used"}
	silent := openaiDialect.serve(t, response{body: `{"text":"Done."}`})
	apps["wrong"] = app.Config{URL: silent.url, Reply: "text", ToolCalls: "wrong"}
	pool := model.NewPool(model.Options{Apps: apps, Warn: func(text string) { warnings = append(warnings, text) }})
	for name, want := range map[string]string{
		"plain": "[]", "wrong": "[]", "used": `[{[redacted] {"key":"[redacted]"} [redacted]}]`,
	} {
		info, err := pool.Describe("app/" + name)
		must(t, err)
		equal(t, "an app, with its own tools", [2]bool{info.App, info.OwnTools}, [2]bool{true, name != "plain"})
		m, err := pool.Open(t.Context(), "app/"+name)
		must(t, err)
		reply, err := m.Complete(t.Context(), turns("q"))
		must(t, err)
		equal(t, name, fmt.Sprint(reply.ToolsUsed), want)
	}
	must(t, pool.Close())
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], `app/wrong had no tool calls at "wrong"`) {
		t.Errorf("got the warnings %q", warnings)
	}
}
