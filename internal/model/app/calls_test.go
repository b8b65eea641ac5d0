package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

func described(reply chat.Reply) string {
	var calls []string
	for _, u := range reply.ToolsUsed {
		calls = append(calls, strings.TrimSpace(u.Name+u.Arguments+" "+u.Result))
	}
	return strings.Join(calls, "; ")
}

func withCalls(calls string) canned { return jsonReply(`{"text":"Done.","calls":` + calls + `}`) }

// events returns a stream with some text, and then an event for each of data.
func events(data ...string) canned {
	return stream("data: {\"text\":\"Done.\"}\n\ndata: " + strings.Join(data, "\n\ndata: ") + "\n\n")
}

func TestCallsAreReadInTheUsualShapes(t *testing.T) {
	const one, two = `f{"a":1}`, `f{"a":1}; f{"a":1}`
	for _, c := range []struct {
		path     string
		response canned
		want     string
	}{
		{"calls", withCalls(`[{"id":"1","type":"function","function":{"name":"f","arguments":"{\"a\":1}"}}]`), one},
		{"calls", withCalls(`[{"name":"f","args":{"a":1},"result":"ok"},{"name":"g","input":null,"output":{"b":2}}]`),
			`f{"a":1} ok; g{} {"b":2}`},
		{"calls", withCalls(`{"name":"f","parameters":{"a":1}}`), one},
		{"calls", withCalls(`[{"tool":"f","tool_input":"some words"}]`), `f{"input":"some words"}`},
		{"calls", withCalls(`["f","Web Search","f"]`), "f{}; Web Search{}; f{}"},
		{"calls", withCalls(`"f"`), "f{}"},
		{"calls", withCalls(`[{"id":"0","name":"f","args":{"a":1}},{"id":"0","name":"f","args":{"a":1}}]`), two},
		{"calls.#.used", withCalls(`[{"used":[{"name":"f","args":{"a":1}}]},{},{"used":null},{"used":[]}]`), one},
		{"calls.#.0", withCalls(`[[{"tool":"f","tool_input":{"a":1}},"ok"]]`), one},
		{"calls", withCalls(`[]`), ""},
		{"calls", withCalls(`null`), ""},
		{"absent", withCalls(`[]`), ""},

		// Streams.
		{"c", events(`{"c":{"name":"f","args":{"a":1}}}`, `{"c":{"name":"f","args":{"a":2}}}`), `f{"a":1}; f{"a":2}`},
		{"c", events(`{"c":{"id":1,"name":"f","args":{"a":1}}}`, `{"c":{"id":2,"name":"f","args":{"a":1}}}`), two},
		{"c", events(`{"c":{"id":"x","name":"f"}}`, `{"c":{"id":"x","name":"f","args":{"a":1}}}`,
			`{"c":{"tool_call_id":"x","output":"ok"}}`), one + " ok"},
		{"c", events(`{"c":[{"id":1,"name":"f","args":{"a":1,"b":2}}]}`,
			`{"c":[{"id":1,"name":"f","args":"{\"b\": 2, \"a\": 1}"},{"id":2,"name":"g"}]}`), `f{"a":1,"b":2}; g{}`},
		{"c", events(`{"c":[{"index":0,"id":"x","function":{"name":"f","arguments":""}}]}`,
			`{"c":[{"index":0,"function":{"arguments":"{\"a\""}}]}`, `{"c":[{"index":0,"function":{"arguments":":1}"}}]}`,
			`{"c":[{"index":0,"id":"y","function":{"name":"f","arguments":"{\"a"}}]}`,
			`{"c":[{"index":0,"function":{"arguments":"\":1}"}}]}`), two},
		{"c", events(`{"c":{"name":"f","args":{"a":1},"result":"ok"}}`,
			`{"type":"done","c":[{"name":"f","args":{"a":1}},{"name":"g"}]}`), one + " ok; g{}"},
		{"c", events(`{"c":{"id":1,"name":"f","args":{"a":1}}}`, `{"type":"done","c":[{"id":1,"name":"f"}]}`), one},
		{"c", events(`{"c":{"name":"f","args":{"a":1}}}`, `{"type":"done","c":[]}`), one},
		{`[@this].#(type=="tool")#`, events(`{"type":"tool","name":"f","args":{"a":1}}`, `{"type":"status","name":"x"}`), one},
	} {
		a, _ := open(t, Config{Reply: "text", ToolCalls: c.path}, c.response)
		reply, err := a.Complete(t.Context(), talk("", "q"))
		if got := described(reply); err != nil || got != c.want || reply.Text != "Done." || reply.ToolCalls != nil {
			t.Errorf("%s at %s: got %q, %v; want %q", c.response.body, c.path, got, err, c.want)
		}
	}
}

func TestUnclearCallsAreAFault(t *testing.T) {
	var many []string
	for i := range maxUses + 1 {
		many = append(many, fmt.Sprintf(`{"calls":{"id":%d,"name":"f"}}`, i))
	}
	for want, response := range map[string]canned{
		"2 is neither a call":       withCalls(`2`),
		"is neither a call":         withCalls(`"refund(order=1)"`),
		`{"action":"f"} has no`:     withCalls(`[{"action":"f"}]`),
		`"payload" but no`:          withCalls(`[{"name":"f","payload":{"a":1}}]`),
		`"args" but no`:             withCalls(`[{"function":{"name":"f","args":{"a":1}}}]`),
		"are not JSON":              withCalls(`[{"name":"f","args":"{'a': 1}"}]`),
		`"ok" is not of the same`:   withCalls(`[[{"tool":"f"},"ok"]]`),
		"one call or two":           events(`{"calls":{"name":"f","args":{"a":1}}}`, `{"calls":{"name":"f","args":{"a":1}}}`),
		"may be one call":           events(`{"calls":{"name":"f","args":{"a":1}}}`, `{"calls":{"name":"f","result":"ok"}}`),
		"f and g have the same id":  events(`{"calls":{"id":1,"name":"f"}}`, `{"calls":{"id":1,"name":"g"}}`),
		"different arguments":       events(`{"calls":{"id":1,"name":"f","args":"{\"a\""}}`, `{"calls":{"id":1,"args":":1}"}}`),
		`of f are not JSON: {"a"`:   events(`{"calls":{"id":1,"index":0,"name":"f","args":"{\"a\""}}`),
		"not an earlier one of f":   events(`{"calls":["f","f"]}`, `{"type":"done","calls":["f"]}`),
		"there are over 1000 calls": events(many...),
	} {
		a, _ := open(t, Config{Reply: "text", ToolCalls: "calls"}, response, withCalls(`["f"]`), response)
		for i, class := range []fault.Class{fault.Fatal, fault.Rejected} { // before and after a call has been read
			_, err := a.Complete(t.Context(), talk("", "q"))
			if f := fault.As(err); f == nil || f.Class != class || !strings.Contains(f.Error(), want) {
				t.Errorf("got %v, want a fault of class %d that says %s", err, class, want)
			}
			if i == 0 {
				complete(t, a, talk("", "q"))
			}
		}
	}
}

func TestCallsWithoutTextAreAnEmptyReply(t *testing.T) {
	bodies := []canned{
		jsonReply(`{"text":null,"calls":["f"]}`), jsonReply(`{"calls":["f"]}`),
		jsonReply(`{"text":null,"calls":["f"],"why":"tool_calls"}`),
	}
	a, _ := open(t, Config{Reply: "text", ToolCalls: "calls", Finish: "why"}, bodies...)
	for _, sent := range bodies {
		if r := complete(t, a, talk("", "q")); r.Text != "" || r.Finish != chat.Stopped || described(r) != "f{}" {
			t.Errorf("%s: got %+v", sent.body, r)
		}
	}
}

func TestWrongPathOfCallsDoesNotPassInSilence(t *testing.T) {
	for path, at := range map[string]string{"toolcalls": "steps.1.tool_calls", "answer.used": "used"} {
		body := `{"text":"Done.","used":[{"name":"f"}],"steps":[{"tool_calls":[]},{"tool_calls":[{"name":"f"}]}]}`
		a, _ := open(t, Config{Reply: "text", ToolCalls: path}, jsonReply(body))
		_, err := a.Complete(t.Context(), talk("", "q"))
		if !fault.Stops(err) || !strings.Contains(err.Error(), fmt.Sprintf("there are calls at %q", at)) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	for _, c := range []struct {
		path, at string
		response canned
	}{
		{"cals", "calls", withCalls(`["f"]`)},
		{"calls", "tools_used", jsonReply(`{"text":"Done.","tools_used":[{"name":"f"}]}`)},
		{"calls", "trace.0.act", jsonReply(`{"text":"Done.","trace":[{"act":{"name":"f","args":{"a":1}}}]}`)},
		{"steps.#.misspelt", "steps", jsonReply(`{"text":"Done.","steps":[{"tool":"f","tool_input":"x"}]}`)},
		{"call", "@this", events(`{"type":"tool","name":"f","arguments":"{}"}`)},
	} {
		a, _ := open(t, Config{Reply: "text", ToolCalls: c.path}, c.response)
		_, err := a.Complete(t.Context(), talk("", "q"))
		wantFault(t, err, fault.Fatal, fmt.Sprintf("there are calls at %q", c.at))
	}
	const noCalls = `{"text":"Hi.","user":{"name":"Ann"},"calls_made":2,"tags":["f"],"run":{"name":"bot","input":"q"},
		"tools":[{"name":"f","parameters":{"type":"object"}}]}`
	a, _ := open(t, Config{Reply: "text", ToolCalls: "calls"}, jsonReply(noCalls))
	complete(t, a, talk("", "q"))

	for path, warns := range map[string]bool{"": false, "calls": false, "cals": true, "calls.#.misspelt": true} {
		a, _ := open(t, Config{Reply: "text", ToolCalls: path}, withCalls(`[]`))
		before := a.Warning()
		complete(t, a, talk("", "q"))
		if before != "" || strings.Contains(a.Warning(), "not_called") != warns {
			t.Errorf("%q: got the warnings %q and %q", path, before, a.Warning())
		}
	}
}
