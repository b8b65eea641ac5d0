package proxy_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/serve/proxy"
)

const schema = `{"type":"object","properties":{"b":{"type":"string"}},"required":["b"],"additionalProperties":false}`

// inChatFormat is what the requests of the next two tests come to.
const inChatFormat = `{"model":"team/tiny","max_tokens":9,"temperature":0,"top_p":0.5,"reasoning_effort":"low",
	"parallel_tool_calls":false,"tool_choice":{"type":"function","function":{"name":"f"}},
	"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":` + schema + `}},
	"tools":[{"type":"function","function":{"name":"f","description":"Does.","strict":true,
		"parameters":` + schema + `}}],
	"messages":[
		{"role":"system","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"Look."},{"type":"image_url",
			"image_url":{"url":"data:image/png;base64,AA=="}},
			{"type":"file","file":{"filename":"a.pdf","file_data":"data:application/pdf;base64,AA=="}}]},
		{"role":"assistant","content":"I will.","tool_calls":[{"id":"a","type":"function","function":{"name":"f",
			"arguments":"{\"b\":1}"}}]},
		{"role":"tool","tool_call_id":"a","content":"A cat."},
		{"role":"user","content":[{"type":"text","text":"From the result of tool call a:"},
			{"type":"image_url","image_url":{"url":"https://site.example/cat.png"}}]},
		{"role":"user","content":"Go on."}]}`

func TestMessagesAreTranslated(t *testing.T) {
	u := chatServer.start(t)
	got := expect(t, open(t, u.front(t, proxy.Options{})+messages,
		`{"max_tokens":9,"temperature":0,"top_p":0.5,"top_k":4,
	"stop_sequences":["END"],"thinking":{"type":"enabled","budget_tokens":1024},"metadata":{"user_id":"u"},
		"container":null,
	"tool_choice":{"type":"tool","name":"f","disable_parallel_tool_use":true},
	"output_config":{"format":{"type":"json_schema","schema":`+schema+`}},
	"tools":[{"name":"f","description":"Does.","strict":true,"defer_loading":true,"input_schema":`+schema+`}],
	"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
	"messages":[
		{"role":"user","content":[{"type":"text","text":"Look."},
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA=="}},
			{"type":"document","title":"a.pdf","source":{"type":"base64","media_type":"application/pdf",
				"data":"AA=="}}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"another's"},
			{"type":"text","text":"I will.","citations":null},{"type":"tool_use","id":"a","name":"f","input":{"b":1}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":[{"type":"text",
			"text":"A cat."},
			{"type":"image","source":{"type":"url","url":"https://site.example/cat.png"}}]},{"type":"text",
				"text":"Go on."}]}]}`,
		"Anthropic-Beta", "a"), 200)
	sent, _ := u.took(t)
	wantJSON(t, sent, edit(t, inChatFormat, "stop", `["END"]`))
	wantFields(t, got, "astray.dropped", `["anthropic-beta","messages.content.cache_control","messages.is_error",
		"metadata","reasoning","tools.defer_loading","top_k"]`)
}

func TestResponsesAreTranslated(t *testing.T) {
	u := chatServer.start(t)
	got := expect(t, open(t, u.front(t, proxy.Options{})+responses, `{"max_output_tokens":9,"temperature":0,"top_p":0.5,
	"reasoning":{"effort":"low","summary":"auto","context":"all_turns"},"store":true,"truncation":"auto",
		"max_tool_calls":2,
	"previous_response_id":null,"include":["reasoning.encrypted_content"],"parallel_tool_calls":false,
	"tool_choice":{"type":"function","name":"f"},
	"text":{"format":{"type":"json_schema","name":"reply","strict":true,"schema":`+schema+`}},
	"tools":[{"type":"function","name":"f","description":"Does.","strict":true,"parameters":`+schema+`}],
	"instructions":"Be brief.",
	"input":[
		{"role":"user","content":[{"type":"input_text","text":"Look."},{"type":"input_image",
			"image_url":"data:image/png;base64,AA=="},
			{"type":"input_file","filename":"a.pdf","file_data":"data:application/pdf;base64,AA=="}]},
		{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"another's"},
		{"type":"message","id":"msg_1","role":"assistant","phase":"commentary","content":[{"type":"output_text",
			"text":"I will."}]},
		{"type":"function_call","id":"fc_1","call_id":"a","name":"f","arguments":"{\"b\":1}"},
		{"type":"function_call_output","call_id":"a","output":[{"type":"input_text","text":"A cat."},
			{"type":"input_image","image_url":"https://site.example/cat.png"}]},
		{"role":"user","content":"Go on."}]}`), 200)
	sent, _ := u.took(t)
	wantJSON(t, sent, inChatFormat)
	wantFields(t, got, "store", "false",
		"astray.dropped", `["input.phase","max_tool_calls","reasoning","reasoning.context","store","truncation"]`)
}

func TestSettingsReachAnthropicAndGoogleOrAreListed(t *testing.T) {
	body := chatClient.request(`"response_format":{"type":"json_object"},"parallel_tool_calls":false,
		"reasoning_effort":"low","seed":7,
		"tools":[{"type":"function","function":{"name":"weather","strict":true}}],`, oneTurn)
	for _, c := range []struct {
		dialect
		dropped string
		sent    []string
	}{
		{anthropicServer, `["response_format","seed"]`, []string{
			"tool_choice.disable_parallel_tool_use", "true", "output_config.effort", `"low"`, "tools.0.strict",
			"true"}},
		{googleServer, `["parallel_tool_calls","tools.strict"]`, []string{
			"generationConfig.responseMimeType", `"application/json"`,
			"generationConfig.thinkingConfig.thinkingLevel", `"LOW"`}},
	} {
		u := c.start(t)
		wantFields(t, expect(t, open(t, u.front(t, proxy.Options{})+completions, body), 200), "astray.dropped",
			c.dropped)
		sent, _ := u.took(t)
		wantFields(t, sent, c.sent...)
	}
}

func TestTopKAndAFailedResultAreSentOrListed(t *testing.T) {
	entries := strings.Replace(fmt.Sprintf(messagesClient.results, "c0", "c1"), `"content":"rain"`, `"is_error":true`, 1)
	body := messagesClient.request(`"top_k":4,`, oneTurn+","+entries)
	for _, c := range []struct {
		dialect
		path, value, dropped string
	}{
		{anthropicServer, "[top_k,messages.2.content.0.is_error]", "[4,true]", "null"},
		{googleServer, "generationConfig.topK", "4", `["messages.is_error"]`},
		{ollamaServer, "options.top_k", "4", `["messages.is_error"]`},
		{chatServer, "top_k", "null", `["messages.is_error","top_k"]`},
		{responsesServer, "top_k", "null", `["messages.is_error","top_k"]`},
	} {
		u := c.start(t)
		got := expect(t, open(t, u.front(t, proxy.Options{})+messages, body), 200)
		wantFields(t, got, "astray.dropped", c.dropped)
		sent, _ := u.took(t)
		wantFields(t, sent, c.path, c.value)
	}
}

func TestASchemaReachesEveryUpstream(t *testing.T) {
	formats := map[string]string{
		completions: `"response_format":{"type":"json_schema","json_schema":{"name":"n","schema":` + schema + `}},`,
		responses:   `"text":{"format":{"type":"json_schema","name":"n","schema":` + schema + `}},`,
		messages:    `"output_config":{"format":{"type":"json_schema","schema":` + schema + `}},`,
	}
	everyWay(t, func(t *testing.T, c client, u *upstream, stream string) {
		got := expect(t, open(t, u.front(t, proxy.Options{})+c.path, c.request(stream+formats[c.path], oneTurn)), 200)
		if sent, _ := u.took(t); !strings.Contains(sent, `"required":["b"]`) || strings.Contains(got, "dropped") {
			t.Errorf("sent %s, got %s", sent, got)
		}
	})
}

func TestWhatCannotBeTranslatedOrReadIsRefused(t *testing.T) {
	url := start(t, "auto", proxy.Options{}, neverCalled(t))
	user := func(part string) string { return `{"role":"user","content":[` + part + `]}` }
	for _, c := range []struct {
		client
		fields, entries, want string
	}{
		{messagesClient, "", "", "at least one message"},
		{messagesClient, "", "null", "messages[0]: role must be"},
		{messagesClient, "", `{"role":"user"}`, "messages[0]: content must be"},
		{messagesClient, "", user("3"), "messages[0]: content[0]: a block must be"},
		{messagesClient, "", user(`{"type":"text","text":3}`), "text must be a string"},
		{messagesClient, "", user(`{"type":"search_result"}`), `\"search_result\" cannot be translated`},
		{messagesClient, "", user(`{"type":"image","source":{"type":"file"}}`), `\"file\" cannot be translated`},
		{messagesClient, "", `{"role":"assistant","content":[{"type":"server_tool_use"}]}`, "server_tool_use"},
		{messagesClient, `"tools":[{"type":"bash_20250124","name":"bash"}],`, oneTurn, "tools[0]: a tool of type"},
		{messagesClient, `"mcp_servers":[{}],`, oneTurn, "mcp"},
		{messagesClient, `"system":3,`, oneTurn, "system: content must be"},
		{messagesClient, `"thinking":true,`, oneTurn, "thinking must be an object"},
		{responsesClient, "", "", "at least one item"},
		{responsesClient, "", "3", "input[0]: an item must have"},
		{responsesClient, "", `{"type":"web_search_call"}`, `\"web_search_call\" cannot be translated`},
		{responsesClient, "", user(`{"type":"input_audio"}`), "input[0]: content[0]: a part of type"},
		{responsesClient, "", user(`{"type":"input_image","file_id":"f"}`), "needs image_url"},
		{responsesClient, `"tools":[{"type":"web_search"}],`, oneTurn, "tools[0]: a tool of type"},
		{responsesClient, "", `{"role":"assistant","content":[{"type":"input_image","image_url":"u"}]}`, "only text"},
		{responsesClient, `"tools":{},`, oneTurn, "tools must be a list"},
		{responsesClient, `"max_output_tokens":"9",`, oneTurn, "max_output_tokens must be"},
	} {
		expect(t, open(t, url+c.path, c.request(c.fields, c.entries)), 400, c.want)
	}
}

func TestBlocksAreStreamedOneAfterTheOther(t *testing.T) {
	url := chatServer.start(t).front(t, proxy.Options{})
	for c, want := range map[client]string{
		messagesClient: "message_start 0start 0delta 0delta 0stop 1start 1delta 1delta 1stop 2start 2delta 2stop " +
			"message_delta message_stop",
		responsesClient: "created in_progress 0added 0added 0delta 0done 0done 0done " +
			"1added 1delta 1delta 1done 1done 2added 2delta 2done 2done completed",
	} {
		body := c.request(`"stream":true,"thinking":{"type":"adaptive"},`+c.tools, oneTurn)
		stream := expect(t, open(t, url+c.path, body), 200)
		var got []string
		events := regexp.MustCompile(`event: (?:.*\.|content_block_)?(.*)\ndata: (.*)`)
		for i, event := range events.FindAllStringSubmatch(stream, -1) {
			data := gjson.Parse(event[2])
			got = append(got, data.Get("index").Raw+data.Get("output_index").Raw+event[1])
			if c.path == responses && data.Get("sequence_number").Int() != int64(i) {
				t.Errorf("event %d is %s", i, event[2])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", c.path, got)
		}
	}
}

func TestThinkingIsShownOnlyToThoseWhoAskForIt(t *testing.T) {
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		sendWhole(w, `{"content":"hi","reasoning_content":"hm"}`, "stop")
	})
	for fields, want := range map[string]string{
		"": `["text"]`, `"thinking":{"type":"adaptive"},`: `["thinking","text"]`,
	} {
		wantFields(t, expect(t, open(t, url+messages, messagesClient.request(fields, oneTurn)), 200),
			"content.#.type", want)
	}
}

func TestHiddenThinkingKeepsAStreamAlive(t *testing.T) {
	c := messagesClient
	url := chatServer.start(t).front(t, proxy.Options{})
	// The comment comes for the thinking, before the one for each piece of a call that waits.
	got := expect(t, open(t, url+c.path, c.request(`"stream":true,`+c.tools, oneTurn)), 200, "\n\n:\n:\n:\n:\n")
	if strings.Contains(got, "thinking_delta") {
		t.Errorf("got %s", got)
	}
}

func TestACallThatIsCutOffOrBroken(t *testing.T) {
	post := func(c client, reason string, status int) string {
		url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
			sendWhole(w, `{"tool_calls":[`+chatCall(0, `{"city":`)+`]}`, reason)
		})
		return expect(t, open(t, url+c.path, c.request(c.tools, oneTurn)), status)
	}
	wantFields(t, post(responsesClient, "length", 200),
		"status", `"incomplete"`, "incomplete_details.reason", `"max_output_tokens"`, "output.0.status", `"incomplete"`)
	wantFields(t, post(messagesClient, "length", 200), "stop_reason", `"max_tokens"`, "astray.dropped",
		`["content.input"]`)
	wantFields(t, post(messagesClient, "tool_calls", 502), "error.type", `"api_error"`)
}

func TestAStreamWithABrokenCallFailsUnlessItWasCutOff(t *testing.T) {
	c := messagesClient
	for reason, fails := range map[string]bool{"tool_calls": true, "length": false} {
		url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
			send(w, `{"choices":[{"delta":{"tool_calls":[`+chatCall(0, `{"city":"Oslo","day":`)+`]}}]}`)
			sendEnd(w, reason)
		})
		got := expect(t, open(t, url+c.path, c.request(`"stream":true,`+c.tools, oneTurn)), 200)
		if strings.Contains(got, "event: error") != fails || strings.Contains(got, "_stop") == fails {
			t.Errorf("%s: got %s", reason, got)
		}
	}
}
