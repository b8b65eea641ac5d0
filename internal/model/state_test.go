package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A reasoner is a response with reasoning, and the message that must repeat it in the next request.
type reasoner struct {
	name string
	dialect
	body, want string
}

func openaiMessage(fields string) string {
	return `{"choices":[{"finish_reason":"stop","message":{` + fields + `}}]}`
}

func openaiDeltas(deltas ...string) string {
	return sse(each(`{"choices":[{"delta":{%s}}]}`, deltas, "[DONE]")...)
}

func anthropicBlocks(blocks string) string {
	return `{"stop_reason":"end_turn","content":[` + blocks + `]}`
}

func googleParts(parts string) string {
	return `{"candidates":[{"finishReason":"STOP","content":{"parts":[` + parts + `]}}]}`
}

func googleChunks(parts ...string) string {
	return sse(each(`{"candidates":[{"content":{"parts":[%s]}}]}`, parts, googleParts(""))...)
}

const (
	signedThinking = `{"type":"thinking","thinking":"PONDER","signature":"sig"}`
	interleaved    = signedThinking + `,{"type":"text","text":"né"},{"type":"redacted_thinking","data":"xyz"},` +
		`{"type":"text","text":"so"},{"type":"thinking","thinking":"","signature":"s2"},` +
		`{"type":"tool_use","id":"t1","name":"add","input":{"a":1}}`
	details = `"reasoning_details":[{"type":"reasoning.text","index":0,"text":"PONDER","signature":"sig"},` +
		`{"type":"reasoning.encrypted","index":1,"data":"xyz"}]`
	signedParts = `{"text":"PONDER","thought":true,"thoughtSignature":"YQ=="},{"text":"né"},` +
		`{"text":"so","thoughtSignature":"Yg=="},{"functionCall":{"id":"t1","name":"add"},"thoughtSignature":"Yw=="}`
)

func start(block string) string {
	return `{"type":"content_block_start","content_block":` + block + `}`
}
func more(delta string) string { return `{"type":"content_block_delta","delta":{` + delta + `}}` }

var reasoners = []reasoner{
	{"reasoning_content", openaiDialect, openaiMessage(`"content":"hi","reasoning_content":"PONDER","reasoning":null`),
		`{"role":"assistant","content":"hi","reasoning_content":"PONDER"}`},
	{"reasoning in pieces", azureDialect, openaiDeltas(`"reasoning":"PON"`, `"reasoning":"DER"`, `"content":"hi"`),
		`{"role":"assistant","content":"hi","reasoning":"PONDER"}`},
	{"details", openaiDialect, openaiMessage(`"content":"hi",` + details),
		`{"role":"assistant","content":"hi",` + details + `}`},
	{"details in pieces", openaiDialect, openaiDeltas(
		`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"PON","signature":null}]`,
		`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"DER"}]`,
		`"reasoning_details":[{"type":"reasoning.text","index":0,"text":null,"signature":"sig"}]`,
		`"reasoning_details":[{"type":"reasoning.encrypted","index":1,"data":"xyz"}]`, `"content":"hi"`),
		`{"role":"assistant","content":"hi",` + details + `}`},

	{"blocks", anthropicDialect, anthropicBlocks(interleaved), `{"role":"assistant","content":[` + interleaved + `]}`},
	{"blocks in pieces", anthropicDialect, sse(
		start(`{"type":"thinking","thinking":""}`), more(`"thinking":"PON"`), more(`"thinking":"DER"`),
		more(`"signature":"sig"`), start(`{"type":"text","text":"n"}`), more(`"text":"é"`),
		start(`{"type":"redacted_thinking","data":"xyz"}`), start(`{"type":"text","text":""}`), more(`"text":"so"`),
		start(`{"type":"thinking","thinking":""}`), more(`"signature":"s2"`),
		start(`{"type":"tool_use","id":"t1","name":"add","input":{}}`), more(`"partial_json":"{\"a\":1}"`),
		`{"type":"message_stop"}`), `{"role":"assistant","content":[` + interleaved + `]}`},
	{"thinking unsigned or last", anthropicDialect, anthropicBlocks(signedThinking +
		`,{"type":"thinking","thinking":"hm"},{"type":"text","text":"hi"},` + signedThinking),
		`{"role":"assistant","content":[` + signedThinking + `,{"type":"text","text":"hi"}]}`},

	{"parts", googleDialect, googleParts(`{"text":"unsigned","thought":true},` + signedParts),
		`{"role":"model","parts":[` + signedParts + `]}`},
	{"a signature after the text", googleDialect,
		googleChunks(`{"text":"PON"}`, `{"text":"DER"}`, `{"text":"","thoughtSignature":"YQ=="}`),
		`{"role":"model","parts":[{"text":"PONDER","thoughtSignature":"YQ=="}]}`},
	{"a signature before a call", googleDialect,
		googleChunks(`{"thought":true,"thoughtSignature":"YQ=="}`, `{"functionCall":{"id":"t1","name":"add"}}`),
		`{"role":"model","parts":[{"functionCall":{"id":"t1","name":"add"},"thoughtSignature":"YQ=="}]}`},

	{"thinking", ollamaDialect, `{"message":{"thinking":"PON"}}` + "\n" +
		`{"message":{"content":"hi","thinking":"DER"},"done":true}`,
		`{"role":"assistant","content":"hi","thinking":"PONDER"}`},
}

func eachReasoner(t *testing.T, test func(*testing.T, reasoner)) {
	for _, r := range reasoners {
		t.Run(r.provider+" "+r.name, func(t *testing.T) { test(t, r) })
	}
}

// reply returns what the reasoner's response is read as.
func (r reasoner) reply(t *testing.T, opts model.Options) chat.Reply {
	req := turns("q")
	if strings.HasPrefix(r.body, "data: ") {
		req = streamed(req, new([]string))
	}
	reply, err := r.serve(t, response{body: r.body}).open(opts).Complete(t.Context(), req)
	must(t, err)
	return reply
}

// after returns the request that follows a reply.
func after(reply chat.Reply) chat.Request {
	req := turns("q", reply.Text, "go on")
	req.Messages[1].ToolCalls, req.Messages[1].State = reply.ToolCalls, reply.State
	return req
}

// sent returns the body with which a provider sends req.
func (d dialect) sent(t *testing.T, req chat.Request) string {
	f := d.serve(t, response{body: d.text("hi")})
	f.ask(req)
	return f.last().raw
}

func wantRepeated(t *testing.T, body, message string) {
	t.Helper()
	got := gjson.Get(body, "[messages.1,contents.1].0").Value()
	if diff := cmp.Diff(gjson.Parse(message).Value(), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	eachReasoner(t, func(t *testing.T, r reasoner) {
		wantRepeated(t, r.sent(t, after(r.reply(t, model.Options{}))), r.want)
	})
}

func TestStateGoesWithATextThatWasTrimmedOrReplaced(t *testing.T) {
	for _, r := range []reasoner{
		{"", anthropicDialect,
			anthropicBlocks(signedThinking + `,{"type":"text","text":"a"},{"type":"text","text":"b"}`),
			`{"role":"assistant","content":[` + signedThinking + `,{"type":"text","text":"é"}]}`},
		{"", anthropicDialect, anthropicBlocks(signedThinking),
			`{"role":"assistant","content":[` + signedThinking + `,{"type":"text","text":"é"}]}`},
		{"", googleDialect, googleParts(`{"text":" long ","thoughtSignature":"YQ=="}`),
			`{"role":"model","parts":[{"text":"é","thoughtSignature":"YQ=="}]}`},
	} {
		reply := r.reply(t, model.Options{})
		reply.Text = "é"
		wantRepeated(t, r.sent(t, after(reply)), r.want)
	}
}

func TestPlainReplyHasNoState(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		equal(t, "state", string(d.serve(t, response{body: d.text("hi")}).ask(turns("q")).State), "")
	})
	empty := reasoner{dialect: openaiDialect, body: openaiMessage(`"content":"hi","reasoning_content":""`)}
	equal(t, "state", string(empty.reply(t, model.Options{}).State), "")
}

func TestStateOfAnotherModelIsIgnored(t *testing.T) {
	eachReasoner(t, func(t *testing.T, r reasoner) {
		state := r.reply(t, model.Options{}).State
		for _, d := range dialects {
			f := d.serve(t, response{body: d.text("hi")})
			if d.name() == r.dialect.name() {
				f.spec = strings.Replace(f.spec, "/m@", "/other@", 1)
			}
			for _, s := range []json.RawMessage{nil, state, []byte(`[1]`)} {
				f.ask(after(chat.Reply{Text: "hi", State: s}))
				equal(t, d.provider, f.last().raw, f.seen()[0].raw)
			}
		}
	})
}

func TestNoKeyReachesState(t *testing.T) {
	eachReasoner(t, func(t *testing.T, r reasoner) {
		t.Setenv(r.keyEnv, key)
		if !strings.Contains(r.body, "PON") {
			return
		}
		r.body = strings.NewReplacer("PON", `\u0073`+key[1:9], "DER", key[9:]).Replace(r.body)
		equal(t, "state", string(r.reply(t, model.Options{SendKey: true}).State), "")
	})
}

func TestRefusedReasoningIsDropped(t *testing.T) {
	r := reasoners[0]
	req := after(r.reply(t, model.Options{}))
	req.Temperature = new(0.5)
	for message, refusals := range map[string]int{
		"messages.1: property 'reasoning_content' is unsupported":                   1,
		`{"loc":["reasoning_content"],"input":"the temperature of the seed, then"}`: 1,
		"Unknown field: reasoning":                                      1,
		"messages.1.content.0: Invalid `signature` in `thinking` block": 3, // others' may be valid
		"Bad request": 3,
	} {
		f := r.serveFunc(t, func(_ int, sent request) response {
			if strings.Contains(sent.raw, "PONDER") {
				return response{status: 400, body: r.errorBody(message)}
			}
			return response{body: r.text("hi")}
		})
		m := f.open(model.Options{})
		for range 3 {
			reply, err := m.Complete(t.Context(), req)
			must(t, err)
			equal(t, "dropped", fmt.Sprint(reply.Dropped), "[reasoning]")
		}
		equal(t, message, len(f.seen()), 3+refusals)
		equal(t, "warnings", len(f.warnings), 1)
	}
	equal(t, "the caller's request keeps it", len(req.Messages[1].State) > 0, true)
}

func TestReasoningIsKeptIfAnotherSettingIsRefused(t *testing.T) {
	r := reasoners[0]
	req := after(r.reply(t, model.Options{}))
	req.Temperature = new(0.5)
	f := r.serve(t, response{status: 400, body: r.errorBody("temperature is not supported by reasoning models")},
		response{body: r.text("hi")})
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[temperature]")
	wantRepeated(t, f.last().raw, r.want)
}

func TestBudgetReservesForState(t *testing.T) {
	for _, r := range []reasoner{
		{dialect: openaiDialect, body: openaiMessage(`"content":"hi","reasoning":"` + strings.Repeat("x", 900) + `"`)},
		{dialect: googleDialect,
			body: strings.Replace(googleEnded("hi", "STOP", 900), `"hi"`, `"hi","thoughtSignature":"YQ=="`, 1)},
	} {
		req := after(r.reply(t, model.Options{}))
		req.MaxTokens = 10
		for _, stops := range []bool{true, false} {
			opts := model.Options{Prices: dollarAToken, Budget: budget.New(900, 0, nil)}
			_, err := r.serve(t, response{body: r.text("hi")}).open(opts).Complete(t.Context(), req)
			equal(t, "stops", fault.Stops(err), stops)
			req.Messages[1].State = nil
		}
	}
}
