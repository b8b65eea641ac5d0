package model_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
)

// jsonFields reads a JSON object.
func jsonFields(object string) (f chat.Fields) {
	if err := json.Unmarshal([]byte(object), &f); err != nil {
		panic(err)
	}
	return f
}

// toolRound returns a question, a call of a tool and its result.
func toolRound() chat.Request {
	return chat.Request{
		Tools: []chat.ToolSpec{{Name: "add", Parameters: []byte(objectSchema)}},
		Messages: []chat.Message{
			{Role: chat.User, Content: "sum", Parts: []chat.Part{{Text: "sum"}}},
			{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "t1", Name: "add", Arguments: "{}"}}},
			{Role: chat.Tool, ToolCallID: "t1", Content: "3"},
		},
	}
}

// wantSent checks values in the body of the last request. An empty one must be absent.
func (f *fake) wantSent(values map[string]string) {
	f.t.Helper()
	for path, want := range values {
		equal(f.t, path, gjson.Get(f.last().raw, path).String(), want)
	}
}

var translators = []dialect{anthropicDialect, googleDialect, ollamaDialect}

func TestOpenAIsFieldsAreTranslatedOrNamed(t *testing.T) {
	req := toolRound()
	req.Extra = jsonFields(`{"response_format":{"type":"json_object"},"parallel_tool_calls":false,"top_k":3,
		"reasoning_effort":"low","tool_choice":"required","stop":"END","logprobs":false,"user":null}`)
	req.Tools[0].Raw = []byte(`{"type":"function","function":{"name":"add","strict":true}}`)
	for _, c := range []struct {
		dialect
		dropped string
		sent    map[string]string
	}{
		{anthropicDialect, "[response_format]", map[string]string{
			"tool_choice.type": "any", "tool_choice.disable_parallel_tool_use": "true", "tools.0.strict": "true",
			"output_config.effort": "low", "top_k": "3", "stop_sequences.0": "END"}},
		{googleDialect, "[parallel_tool_calls tools.strict]", map[string]string{
			"generationConfig.responseMimeType": "application/json", "generationConfig.topK": "3",
			googleDialect.effort: "LOW", "toolConfig.functionCallingConfig.mode": "ANY"}},
		{ollamaDialect, "[parallel_tool_calls tool_choice tools.strict]", map[string]string{
			"format": "json", "think": "low", "options.top_k": "3", "options.stop.0": "END"}},
	} {
		t.Run(c.provider, func(t *testing.T) {
			f := c.serve(t, response{body: c.text("hi")}, response{body: c.stream("hi")})
			for _, req := range []chat.Request{req, streamed(req, new([]string))} {
				equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), c.dropped)
				f.wantSent(c.sent)
			}
		})
	}
}

// It finds the fields by reflection, so that one which is added to package chat is tested too.
func TestNoUnknownFieldVanishes(t *testing.T) {
	holders := func(req *chat.Request) []any {
		m := req.Messages
		return []any{req, &req.Tools[0], &m[0], &m[0].Parts[0], &m[1], &m[1].ToolCalls[0], &m[2]}
	}
	for _, d := range append([]dialect{openaiDialect}, translators...) {
		f := d.serve(t, response{body: d.text("hi")})
		for i, holder := range holders(new(toolRound())) {
			for field := range reflect.TypeOf(holder).Elem().Fields() {
				var value any = jsonFields(`{"novel":1}`)
				if field.Name == "Raw" {
					value = json.RawMessage(`{"novel":1}`)
				} else if field.Type != reflect.TypeOf(value) {
					continue
				}
				req := toolRound()
				reflect.ValueOf(holders(&req)[i]).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(value))
				named := strings.Contains(fmt.Sprint(f.ask(req).Dropped), "novel")
				if !named && !strings.Contains(f.last().raw, "novel") {
					t.Errorf("%s: %T.%s is neither sent nor named", d.provider, holder, field.Name)
				}
			}
		}
	}
}

func TestMalformedAndOverruledFieldsAreNamed(t *testing.T) {
	for _, d := range translators {
		f, req := d.serve(t, response{body: d.text("hi")}), turns("q")
		req.Extra = jsonFields(`{"top_p":"high","stop":[1],"reasoning_effort":"high"}`)
		req.Tools = []chat.ToolSpec{{Raw: []byte(`{"type":"custom","custom":{"name":"shell"}}`)}}
		reply, err := f.open(f.configured(model.ModelConfig{ReasoningEffort: "low"})).Complete(t.Context(), req)
		must(t, err)
		equal(t, d.provider, fmt.Sprint(reply.Dropped), "[reasoning_effort stop tools.custom top_p]")
		equal(t, "effort", strings.ToLower(f.last().at(d.effort)), "low")
		f.wantSent(map[string]string{"tools": ""})
	}
}

func TestAnImageInAToolsResultReachesTheModel(t *testing.T) {
	req := toolRound()
	req.Messages[2].Parts = []chat.Part{{Text: "3"}, {ImageURL: "data:image/png;base64,QUJD"}}
	for d, path := range map[*dialect]string{
		&anthropicDialect: "messages.2.content.0.content.1.source.data",
		&googleDialect:    "contents.2.parts.1.inlineData.data",
		&ollamaDialect:    "messages.2.images.0",
	} {
		f := d.serve(t, response{body: d.text("hi")})
		f.ask(req)
		f.wantSent(map[string]string{path: "QUJD"})
	}
}

func TestNoKeyReachesARefusalOrAModelsName(t *testing.T) {
	t.Setenv(openaiDialect.keyEnv, key)
	body := fmt.Sprintf(`{"model":%q,"choices":[{"message":{"refusal":%[1]q}}]}`, key)
	m := openaiDialect.serve(t, response{body: body}).open(model.Options{SendKey: true})
	reply, err := m.Complete(t.Context(), turns("q"))
	must(t, err)
	equal(t, "refusal and model", reply.Refusal+reply.Model, "[redacted][redacted]")
}

func TestReplyNamesItsModelAndCountsReasoning(t *testing.T) {
	thinking := `"output_tokens":500,"output_tokens_details":{"thinking_tokens":300}`
	fill := strings.NewReplacer(
		`"choices":[{"index":0`, `"model":"m-2","choices":[{"index":0`,
		`{"candidates"`, `{"modelVersion":"m-2","candidates"`,
		`"type":"message",`, `"model":"m-2",`, `"message":{"content":[]`, `"message":{"model":"m-2","content":[]`,
		`"output_tokens":500`, thinking,
		`"model":"m",`, `"model":"m-2",`, `"done":false`, `"done":false,"model":"m-2"`)
	for _, d := range append([]dialect{openaiDialect, azureDialect}, translators...) {
		f := d.serve(t, response{body: fill.Replace(d.text("hi"))}, response{body: fill.Replace(d.stream("hi"))})
		for _, req := range []chat.Request{turns("q"), streamed(turns("q"), new([]string))} {
			reply := f.ask(req)
			equal(t, d.provider, reply.Model, "m-2")
			if d.provider != "ollama" { // which does not count them
				equal(t, d.provider, reply.ReasoningTokens, 300)
			}
		}
	}
}

func TestRefusalIsKeptApartAndIsStillTheText(t *testing.T) {
	for _, body := range []string{
		openaiMessage(`"content":"Well. ","refusal":"I cannot."`),
		openaiDeltas(`"content":"Well. ","refusal":null`, `"refusal":"I can"`, `"refusal":"not."`),
	} {
		req, pieces := turns("q"), map[bool]string{}
		req.Stream = func(d chat.Delta) error {
			pieces[d.Refusal] += d.Text
			return nil
		}
		reply := openaiDialect.serve(t, response{body: body}).ask(req)
		content, refusal := reply.SplitRefusal()
		equal(t, "text", reply.Text, "Well. I cannot.")
		equal(t, "finish", reply.Finish, chat.Refused)
		equal(t, "parts", content+"|"+refusal, "Well. |I cannot.")
		equal(t, "streamed", pieces[false]+"|"+pieces[true], "Well. |I cannot.")
	}
}

func TestGeminiGetsAStandInForALostSignature(t *testing.T) {
	const standIn = "skip_thought_signature_validator"
	f, req := googleDialect.serve(t, response{body: googleDialect.text("hi")}), toolRound()
	req.Messages[1].Content = "Adding."
	req.Messages[1].ToolCalls = append(req.Messages[1].ToolCalls, chat.ToolCall{ID: "t2", Name: "add"})
	f.ask(req)
	f.wantSent(map[string]string{"contents.1.parts.#.thoughtSignature": `["` + standIn + `"]`,
		"contents.1.parts.1.thoughtSignature": standIn})

	f = openaiDialect.refusing(t, "Function call is missing a thought_signature in functionCall parts.",
		func(r request) bool { return !strings.Contains(r.raw, standIn) })
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[thought_signature]")
	f.wantSent(map[string]string{"messages.1.tool_calls.0.extra_content.google.thought_signature": standIn})
	equal(t, "the caller's call", len(req.Messages[1].ToolCalls[0].Extra), 0)
}

func TestClaudeGoesOnFromACallWhoseThinkingIsLost(t *testing.T) {
	d := anthropicDialect
	f := d.serveFunc(t, func(_ int, r request) response {
		switch first := r.at("messages.1.content.0.type"); {
		case first == "thinking":
			return response{status: 400, body: d.errorBody("Invalid `signature` in `thinking` block")}
		case first == "tool_use" && r.at("thinking.type") == "enabled":
			return response{status: 400, body: d.errorBody(
				"messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.")}
		}
		return response{body: d.text("hi")}
	})
	m := f.open(f.configured(model.ModelConfig{
		Extra: map[string]any{"thinking": map[string]any{"type": "enabled", "budget_tokens": 2000}}}))
	reply, err := m.Complete(t.Context(), toolRound())
	must(t, err)
	equal(t, "dropped", fmt.Sprint(reply.Dropped), "[thinking]")
	f.wantSent(map[string]string{"thinking": `{"type":"disabled"}`, "messages.2.content.0.tool_use_id": "t1"})

	_, err = m.Complete(t.Context(), turns("q"))
	must(t, err)
	f.wantSent(map[string]string{"thinking.type": "enabled"})

	signed := d.serve(t, response{body: anthropicBlocks(signedThinking + `,{"type":"tool_use","id":"t1","name":"add"}`)})
	req := toolRound()
	req.Messages[1].State = signed.ask(turns("q")).State
	reply, err = m.Complete(t.Context(), req)
	must(t, err)
	equal(t, "with a signature that is no longer valid", fmt.Sprint(reply.Dropped), "[thinking reasoning]")
}
