package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
)

func wantJSON(t *testing.T, got gjson.Result, want string) {
	t.Helper()
	if !json.Valid([]byte(want)) {
		t.Fatalf("not JSON: %s", want)
	}
	if diff := cmp.Diff(gjson.Parse(want).Value(), got.Value()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fieldsOf(t *testing.T, object string) (fields chat.Fields) {
	must(t, json.Unmarshal([]byte(object), &fields))
	return fields
}

func TestResponsesAreStatelessWhateverTheRequestSays(t *testing.T) {
	f, req := responsesDialect.serve(t, response{body: responsesDialect.text("hi")}), turns("q")
	req.Seed = new(int64(5))
	req.Extra = fieldsOf(t, `{"store":true,"truncation":"auto","previous_response_id":"r","max_output_tokens":9}`)
	reply := f.ask(req)
	wantJSON(t, gjson.Parse(f.last().raw), `{"model":"m","store":false,"truncation":"disabled",
		"include":["reasoning.encrypted_content"],"input":[{"type":"message","role":"user","content":"q"}]}`)
	equal(t, "dropped", fmt.Sprint(reply.Dropped), "[max_output_tokens previous_response_id store truncation]")
	equal(t, "model", reply.Model, "m-1")
	equal(t, "reasoning tokens", reply.ReasoningTokens, 300)
}

func TestChatFieldsAreTranslatedForResponsesOrNamed(t *testing.T) {
	f, req := responsesDialect.serve(t, response{body: responsesDialect.text("hi")}), turns("q", "", "")
	req.Extra = fieldsOf(t, `{"top_p":0.5,"user":"u","reasoning_effort":"low","verbosity":"high","store":false,
		"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":{"type":"object"}}},
		"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto",
			"tools":[{"type":"function","function":{"name":"f"}}]}},
		"stop":["x"],"presence_penalty":1,"logprobs":null}`)
	req.Tools = []chat.ToolSpec{{Name: "f", Raw: json.RawMessage(`{"function":{"strict":true}}`)},
		{Name: "g", Description: "G.", Parameters: json.RawMessage(`{"type":"object","properties":{"z":{},"a":{}}}`)}}
	req.Messages[0].Extra = fieldsOf(t, `{"name":"ann"}`)
	req.Messages[0].Parts = []chat.Part{
		{ImageURL: "https://i", Raw: json.RawMessage(`{"type":"image_url","image_url":{"detail":"low"}}`)},
		{Raw: json.RawMessage(`{"type":"file","file":{"file_id":"f1"}}`)}}
	req.Messages[1].ToolCalls = []chat.ToolCall{{ID: "t1", Name: "f"}}
	req.Messages[2] = chat.Message{Role: chat.Tool, ToolCallID: "t1",
		Parts: []chat.Part{{Text: "see"}, {ImageURL: "x"}}}
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[messages.name presence_penalty stop]")
	wantJSON(t, gjson.Get(f.last().raw, "{top_p,user,reasoning,text,tool_choice,tools,input,stop}"), `{
		"top_p":0.5,"user":"u","reasoning":{"effort":"low"},
		"text":{"verbosity":"high","format":{"type":"json_schema","name":"n","strict":true,"schema":{"type":"object"}}},
		"tool_choice":{"type":"allowed_tools","mode":"auto","tools":[{"type":"function","name":"f"}]},
		"tools":[
			{"type":"function","name":"f","description":"","strict":true,
				"parameters":{"type":"object","properties":{}}},
			{"type":"function","name":"g","description":"G.","strict":false,
				"parameters":{"type":"object","properties":{"z":{},"a":{}}}}],
		"input":[
			{"type":"message","role":"user","content":[
				{"type":"input_image","image_url":"https://i","detail":"low"},{"type":"input_file","file_id":"f1"}]},
			{"type":"function_call","call_id":"t1","name":"f","arguments":"{}"},
			{"type":"function_call_output","call_id":"t1","output":[
				{"type":"input_text","text":"see"},{"type":"input_image","image_url":"x","detail":"auto"}]}]}`)
	equal(t, "the order of properties", strings.Contains(f.last().raw, `{"z":{},"a":{}}`), true)

	reply, err := f.open(f.configured(model.ModelConfig{ReasoningEffort: "high"})).Complete(t.Context(), req)
	must(t, err)
	equal(t, "the config's effort", f.last().at("reasoning.effort"), "high")
	equal(t, "dropped", fmt.Sprint(reply.Dropped), "[messages.name presence_penalty reasoning_effort stop]")

	req.Messages[0].Parts = []chat.Part{{Raw: json.RawMessage(`{"type":"input_audio"}`)}}
	_, err = f.open(model.Options{}).Complete(t.Context(), req)
	says(t, err, `no content of type "input_audio"`)
}

func TestResponsesSchemaIsStrictIfItCanBe(t *testing.T) {
	const closed = `{"type":"object","properties":{"a":{"type":"string"}},"required":["a"],` +
		`"additionalProperties":false}`
	for schema, strict := range map[string]bool{closed: true, objectSchema: false} {
		req := turns("q")
		req.Schema = json.RawMessage(schema)
		wantJSON(t, gjson.Get(responsesDialect.sent(t, req), "text.format"),
			fmt.Sprintf(`{"type":"json_schema","name":"reply","strict":%v,"schema":%s}`, strict, schema))
	}
}

const (
	encrypted = `{"type":"reasoning","id":"rs_1","encrypted_content":"xyz",` +
		`"summary":[{"type":"summary_text","text":"PONDER"},{"type":"summary_text","text":"more"}]}`
	inPlainText = `{"type":"reasoning","id":"rs_2","summary":[],"content":[{"type":"reasoning_text","text":"hm"}]}`
	byIDAlone   = `{"type":"reasoning","id":"rs_3","summary":[]}`
)

// phased returns a message as the server writes it, and as it goes back without its id.
func phased(phase, text string) (whole, short string) {
	const head = `{"type":"message","role":"assistant","phase":%q,`
	return fmt.Sprintf(head+`"id":"msg_%[1]s","status":"completed",`+
			`"content":[{"type":"output_text","annotations":[],"text":%q}]}`, phase, text),
		fmt.Sprintf(head+`"content":%q}`, phase, text)
}

// repeated returns the items with which the next request repeats a reply.
func repeated(t *testing.T, reply chat.Reply) gjson.Result {
	var items []string
	for _, item := range gjson.Get(responsesDialect.sent(t, after(reply)), "input").Array() {
		items = append(items, item.Raw)
	}
	return gjson.Parse("[" + strings.Join(items[1:len(items)-1], ",") + "]")
}

func TestResponsesItemsGoBackAsTheyCame(t *testing.T) {
	aside, shortAside := phased("commentary", "né")
	answer, shortAnswer := phased("final_answer", "so")
	all := []string{encrypted, aside, inPlainText, answer, responsesCall}
	for name, c := range map[string]struct{ output, want []string }{
		"all":                       {all, all},
		"phases alone":              {[]string{aside, answer}, []string{shortAside, shortAnswer}},
		"reasoning before a call":   {[]string{encrypted, responsesCall}, []string{encrypted, responsesCall}},
		"reasoning that is unknown": {[]string{byIDAlone, answer}, []string{shortAnswer}},
		"reasoning at the end":      {[]string{encrypted, answer, inPlainText}, []string{encrypted, answer}},
		"an unknown item":           {[]string{`{"type":"novel","content":7}`, answer}, []string{shortAnswer}},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, item := range c.output {
				events = append(events, `{"type":"response.output_item.done","item":`+item+`}`)
			}
			stream := sse(append(events, `{"type":"response.completed","response":`+responsesOutput()+`}`)...)
			for _, body := range []string{responsesOutput(c.output...), stream} {
				reply := responsesDialect.serve(t, response{body: body}).ask(turns("q"))
				wantJSON(t, repeated(t, reply), "["+strings.Join(c.want, ",")+"]")
			}
		})
	}

	reply := responsesDialect.serve(t, response{body: responsesOutput(all[:4]...)}).ask(turns("q"))
	equal(t, "text", reply.Text, "né\n\nso")
	equal(t, "reasoning", reply.Reasoning, "PONDER\n\nmore\n\nhm")
	reply.Text = "so" // a text that was changed goes back as the answer
	wantJSON(t, repeated(t, reply), "["+encrypted+","+inPlainText+","+answer+"]")
	equal(t, "sent to Chat Completions", strings.Contains(openaiDialect.sent(t, after(reply)), "xyz"), false)
}

func TestNoKeyReachesTheStateOfResponses(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	body := responsesOutput(strings.Replace(encrypted, "xyz", `\u0073`+key[1:], 1), responsesMessage("hi"))
	r := reasoner{dialect: responsesDialect, body: body}
	equal(t, "state", string(r.reply(t, model.Options{SendKey: true}).State), "")
}

func TestResponsesStreamAddsUpToTheReply(t *testing.T) {
	aside, _ := phased("commentary", "né")
	whole := responsesOutput(encrypted, aside,
		`{"type":"message","id":"b","content":[{"type":"refusal","refusal":"No."}]}`, responsesCall)
	last := `{"type":"response.completed","response":` + whole + `}`
	for body, want := range map[string]string{
		whole:     "(PONDER\n\nmore)|né\n\n|No.|0:add{\"a\":1}",
		sse(last): "(PONDER\n\nmore)|né\n\n|No.|0:add{\"a\":1}",
		sse(`{"type":"response.reasoning_summary_text.delta","item_id":"rs_1","summary_index":0,"delta":"PONDER"}`,
			`{"type":"response.reasoning_summary_text.delta","item_id":"rs_1","summary_index":1,"delta":"more"}`,
			`{"type":"response.output_text.delta","item_id":"a","delta":"né"}`,
			`{"type":"response.refusal.delta","item_id":"b","delta":"No"}`,
			`{"type":"response.output_item.added","item":{"type":"function_call","call_id":"t1","name":"add"}}`,
			last): "(PONDER)|(\n\nmore)|né|\n\n|No|0:add|.|0:{\"a\":1}",
	} {
		pieces, reply := responsesDialect.serve(t, response{body: body}).deltas(model.Options{})
		equal(t, "stream", strings.Join(pieces, "|"), want)
		equal(t, "text", reply.Text, "né\n\nNo.")
		equal(t, "refusal", reply.Refusal, "No.")
		equal(t, "finish", reply.Finish, chat.Refused)
	}
}

func TestResponseThatFailedIsPaidForAndSortedByItsCode(t *testing.T) {
	d := responsesDialect
	failed := func(code string) string { return `"status":"failed","error":{"message":"no","code":"` + code + `"}` }
	for status, class := range map[string]fault.Class{
		failed("server_error"): fault.Transient, failed("never_seen"): fault.Transient,
		failed("rate_limit_exceeded"): fault.Throttled, failed("context_length_exceeded"): fault.Overflow,
		failed("bio_policy"): fault.Filtered, failed("invalid_image_url"): fault.Rejected,
		`"status":"failed"`: fault.Transient, `"status":"cancelled"`: fault.Transient,
		`"status":"in_progress"`: fault.Transient, `"status":"queued"`: fault.Transient,
	} {
		whole := responsesEnded("It is", status, 2)
		for _, body := range []string{whole, sse(`{"type":"response.failed","response":` + whole + `}`)} {
			m := d.serve(t, response{body: body}).open(model.Options{Serving: true, Prices: dollarAToken})
			reply, err := m.Complete(t.Context(), turns("q"))
			if e := fault.As(err); e == nil || e.Class != class || reply.Text != "" || reply.Usage.USD != 102 {
				t.Errorf("%s: got %+v, %#v", status, reply, err)
			}
		}
	}
}

func TestResponseThatFillsItsLimitIsCutOff(t *testing.T) {
	for _, c := range []struct {
		dialect
		status string
		tokens int
		want   chat.Finish
	}{
		{responsesDialect, "completed", 9, chat.CutOff}, // as llama-server and Ollama say it
		{responsesDialect, "completed", 8, chat.Stopped},
		{azureResponsesDialect, "completed", 9, chat.Stopped},
		{azureResponsesDialect, "incomplete", 8, chat.CutOff},
	} {
		reply := c.serve(t, response{body: c.ended("hi", c.status, c.tokens)}).ask(limited(9))
		equal(t, fmt.Sprint(c.provider, c.status, c.tokens), reply.Finish, c.want)
	}
}

func TestModelWithoutEncryptedReasoningIsAskedForItOnce(t *testing.T) {
	d := responsesDialect
	f := d.serveFunc(t, func(_ int, r request) response {
		if r.at("include") != "<nil>" {
			return response{status: 400, body: d.errorBody("Encrypted content is not supported with this model.")}
		}
		return response{body: d.text("hi")}
	})
	m := f.open(model.Options{})
	for range 2 {
		_, err := m.Complete(t.Context(), turns("q"))
		must(t, err)
	}
	equal(t, "requests", len(f.seen()), 3)
}

func TestAzureResponsesAddress(t *testing.T) {
	for _, c := range []struct{ base, version, url, model string }{
		{"", "2025-04-01-preview", "/openai/responses?api-version=2025-04-01-preview", "m"},
		{"", "2024-10-21", "/openai/v1/responses", "m"},
		{"/openai/v1", "preview", "/openai/v1/responses?api-version=preview", "m"},
		{"/openai/deployments/mine", "", "/openai/v1/responses", "mine"},
	} {
		f := azureResponsesDialect.serve(t, response{body: responsesDialect.text("hi")})
		f.spec += c.base
		_, err := f.open(f.configured(model.ModelConfig{APIVersion: c.version})).Complete(t.Context(), turns("q"))
		must(t, err)
		equal(t, "URL", f.last().URL.String(), c.url)
		equal(t, "model", f.last().at("model"), c.model)
	}
}

const (
	onlyResponses      = "This model is only supported in v1/responses and not in v1/chat/completions."
	toolsNeedResponses = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. " +
		"To use function tools, use /v1/responses."
)

// serveBoth serves both of OpenAI's APIs. Chat Completions answers with refusal where refuses holds.
func (d dialect) serveBoth(t *testing.T, refusal response, refuses func(request) bool) *fake {
	return d.serveFunc(t, func(_ int, r request) response {
		switch {
		case strings.HasSuffix(r.URL.Path, "/responses") && r.at("temperature") != "<nil>":
			return response{status: 400, body: d.errorBody("Unsupported parameter: 'temperature'")}
		case strings.HasSuffix(r.URL.Path, "/responses"):
			return response{body: responsesDialect.text("responses")}
		case refuses(r):
			return refusal
		}
		return response{body: d.text("chat")}
	})
}

func always(request) bool { return true }

func TestModelThatRefusesChatIsSwitchedOnce(t *testing.T) {
	for _, c := range []struct {
		dialect
		response
	}{
		{openaiDialect, response{status: 404, body: openaiDialect.errorBody(onlyResponses)}},
		{openaiDialect, response{status: 404, body: openaiDialect.errorBody(
			"This is not a chat model and thus not supported in the v1/chat/completions endpoint.")}},
		{azureDialect, response{status: 400, body: `{"error":{"code":"OperationNotSupported",
			"message":"The chatCompletion operation does not work with the specified model, m."}}`}},
	} {
		f := c.serveBoth(t, c.response, always)
		m := f.open(f.configured(model.ModelConfig{Extra: map[string]any{"verbosity": "low", "store": false}}))
		var wg sync.WaitGroup
		ask := func() {
			if reply, err := m.Complete(t.Context(), turns("q")); reply.Text != "responses" || reply.Usage.Calls != 1 {
				t.Errorf("got %+v, %v", reply, err)
			}
		}
		for range 4 {
			wg.Go(ask)
		}
		wg.Wait()
		before := len(f.seen())
		ask()
		equal(t, "requests after the switch", len(f.seen())-before, 1)
		equal(t, "extra", f.last().at("text.verbosity")+f.last().at("verbosity"), "low<nil>")
		equal(t, "note", fmt.Sprint(f.warnings),
			"["+f.spec+" refuses Chat Completions, so it is asked through the Responses API]")
	}
}

func TestOnlyRequestsWithToolsAreSwitchedIfOnlyThoseAreRefused(t *testing.T) {
	d := openaiDialect
	f := d.serveBoth(t, response{status: 400, body: d.errorBody(toolsNeedResponses)},
		func(r request) bool { return r.at("tools") != "<nil>" })
	m := f.open(model.Options{})
	for _, want := range []string{"chat", "responses", "chat", "responses"} {
		req := turns("q")
		if req.Temperature = new(0.0); want == "responses" {
			req.Tools = []chat.ToolSpec{{Name: "add"}}
		}
		reply, err := m.Complete(t.Context(), req)
		must(t, err)
		equal(t, "API", reply.Text, want)
	}
	equal(t, "notes of the API and the temperature", len(f.warnings), 2)
}

func TestSwitchedModelKeepsTheRequestsEffort(t *testing.T) {
	d, req := openaiDialect, turns("q")
	f := d.serveBoth(t, response{status: 400, body: d.errorBody(toolsNeedResponses)}, always)
	req.Tools, req.Extra = []chat.ToolSpec{{Name: "add"}}, fieldsOf(t, `{"reasoning_effort":"high"}`)
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[]")
	equal(t, "effort", f.last().at("reasoning.effort"), "high")
}

func TestModelIsNotSwitched(t *testing.T) {
	d := openaiDialect
	refusal := response{status: 404, body: d.errorBody(onlyResponses)}
	for want, c := range map[string]struct {
		model.ModelConfig
		response
	}{
		"check the model's name":  {response: response{status: 404, body: d.errorBody("No model m-codex exists")}},
		"only supported in":       {model.ModelConfig{API: model.ChatAPI}, refusal},
		"extra may not set store": {model.ModelConfig{Extra: map[string]any{"store": true}}, refusal},
	} {
		f := d.serveBoth(t, c.response, always)
		_, err := f.open(f.configured(c.ModelConfig)).Complete(t.Context(), turns("q"))
		says(t, err, want)
		equal(t, "stops", fault.Stops(err), true)
		equal(t, "requests", len(f.seen()), 1)
	}

	f := d.serveBoth(t, response{status: 400, body: d.errorBody(`bad input: "What is the Responses API?"`)}, always)
	_, err := f.open(model.Options{}).Complete(t.Context(), turns("q"))
	says(t, err, "bad input")

	// A gateway passes on the refusal, and has no Responses API of its own.
	refusal.status = 400
	f = d.serve(t, refusal, response{status: 404}, response{body: d.text("hi")})
	m := f.open(model.Options{})
	_, err = m.Complete(t.Context(), turns("q"))
	says(t, err, "v1/chat/completions; the Responses API failed too: HTTP 404")
	_, err = m.Complete(t.Context(), turns("q"))
	must(t, err)
	equal(t, "path", f.last().URL.Path, d.path)
	equal(t, "notes", len(f.warnings), 0)
}
