package proxy_test

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/serve/proxy"
)

// replaying starts a server of d that streams the given events, and answers other requests as an [upstream].
// It waits for pause, if that is not nil, before the last event.
func replaying(t *testing.T, d dialect, events []string, pause <-chan struct{}) *upstream {
	u := &upstream{dialect: d}
	u.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Request-Id") != "replay" {
			u.ServeHTTP(w, r)
			return
		}
		for i, event := range events {
			if i == len(events)-1 && pause != nil {
				select {
				case <-pause:
				case <-time.After(20 * time.Second):
					t.Error("the calls were held back")
				}
			}
			if d.name == ollamaServer.name {
				_, _ = io.WriteString(w, event+"\n")
				_ = http.NewResponseController(w).Flush()
			} else {
				d.send(w, event)
			}
		}
	}))
	return u
}

func (c client) replay(t *testing.T, url string) *http.Response {
	return open(t, url+c.path, c.request(`"stream":true,`+c.tools, oneTurn), "X-Request-Id", "replay")
}

// giveResults returns the results of the two calls in a response, and gives the request that went upstream.
func (c client) giveResults(t *testing.T, url string, u *upstream, response string) string {
	entries := oneTurn + "," + fmt.Sprintf(c.results, callID(t, response, 0), callID(t, response, 1))
	expect(t, open(t, url+c.path, c.request(c.tools, entries)), 200)
	sent, _ := u.took(t)
	return sent
}

func without(events []string, words ...string) []string {
	return slices.DeleteFunc(slices.Clone(events), func(event string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(event, word) })
	})
}

func geminiChunk(part string) string { return `{"candidates":[{"content":{"parts":[` + part + `]}}]}` }

func geminiCall(i int) string {
	return geminiChunk(fmt.Sprintf(`{"functionCall":{"id":"c%d","name":"weather"}}`, i))
}

const (
	geminiEnd    = `{"candidates":[{"finishReason":"STOP"}]}`
	geminiSigned = `{"text":"hm","thought":true,"thoughtSignature":"` + signature + `"}`
)

func TestCallsAreStreamedAsTheyArrive(t *testing.T) {
	claude, openAI := anthropicServer.stream(nil, true), responsesServer.stream(nil, true)
	ollama := each(`{"message":{%s}}`, []string{`"thinking":"` + signature + `"`,
		`"tool_calls":[{"id":"c0","function":{"name":"weather"}},{"id":"c1","function":{"name":"weather"}}]`})
	ollama = append(ollama, `{"done":true,"done_reason":"stop"}`)
	gemini := []string{geminiChunk(geminiSigned), geminiCall(0), geminiCall(1), geminiEnd}
	for name, c := range map[string]struct {
		dialect
		events []string
	}{
		"Claude, signed":    {anthropicServer, claude},
		"Claude":            {anthropicServer, without(claude, `"index":0`)},
		"Responses, signed": {responsesServer, openAI},
		"Responses":         {responsesServer, append(without(openAI, "rs_1"), completedAlone)},
		"Gemini, signed":    {googleServer, gemini},
		"Gemini":            {googleServer, gemini[1:]},
		"Ollama, signed":    {ollamaServer, ollama},
	} {
		for _, client := range clients {
			if client.forwardedBy(c.dialect) {
				continue
			}
			t.Run(name+" to "+client.path[len("/v1/"):], func(t *testing.T) {
				seen := make(chan struct{})
				u := replaying(t, c.dialect, c.events, seen)
				url := u.front(t, proxy.Options{})
				body, got := bufio.NewReader(client.replay(t, url).Body), ""
				for !strings.Contains(got, `"name":"weather"`) || !strings.Contains(got, `"c0`) {
					line, err := body.ReadString('\n')
					must(t, err)
					got += line
				}
				close(seen)
				rest, err := io.ReadAll(body)
				must(t, err)
				got += string(rest)
				sent := client.giveResults(t, url, u, got)
				if strings.Contains(sent, signature) != strings.HasSuffix(name, "signed") ||
					strings.Contains(got, "dropped") {
					t.Errorf("sent %s after %s", sent, got)
				}
			})
		}
	}
}

const completedAlone = `{"type":"response.completed","response":{"status":"completed"}}`

func TestReasoningBetweenCallsComesBackInItsPlace(t *testing.T) {
	events := anthropicServer.stream(nil, true)
	second := slices.IndexFunc(events, func(event string) bool { return strings.Contains(event, `"c1"`) })
	events = slices.Insert(events, second,
		`{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"more"}}`)
	u := replaying(t, anthropicServer, events, nil)
	url := u.front(t, proxy.Options{})
	sent := chatClient.giveResults(t, url, u, expect(t, chatClient.replay(t, url), 200))
	wantFields(t, sent, "messages.1.content.#.type", `["thinking","tool_use","redacted_thinking","tool_use"]`)
}

func TestCallsWaitForReasoningThatIsNotDone(t *testing.T) {
	u := replaying(t, responsesServer, without(responsesServer.stream(nil, true), "output_item.done"), nil)
	url := u.front(t, proxy.Options{})
	sent := chatClient.giveResults(t, url, u, expect(t, chatClient.replay(t, url), 200))
	wantFields(t, sent, u.signed, `"`+signature+`"`)
}

func TestStateThatComesAfterTheCallsIsMissedOnlyOnce(t *testing.T) {
	early := geminiChunk(`{"text":"So.","thoughtSignature":"YQ=="}`)
	chat := `{"choices":[{"delta":{"reasoning_content":"","tool_calls":[` +
		chatCall(0, "{}") + "," + chatCall(1, "{}") + `]},"finish_reason":"tool_calls"}]}`
	for _, c := range []struct {
		dialect
		events []string
		want   string
	}{
		{googleServer, []string{early, geminiCall(0), geminiCall(1), geminiChunk(geminiSigned + `,{"text":"."}`),
			geminiEnd}, signature},
		{chatServer, []string{chat}, `"reasoning_content":""`},
	} {
		u := replaying(t, c.dialect, c.events, nil)
		url := u.front(t, proxy.Options{})
		expect(t, messagesClient.replay(t, url), 200, `"dropped":["reasoning"]`)
		got := expect(t, messagesClient.replay(t, url), 200)
		if sent := messagesClient.giveResults(t, url, u, got); !strings.Contains(sent, c.want) ||
			strings.Contains(got, "dropped") {
			t.Errorf("%s: sent %s after %s", c.name, sent, got)
		}
	}
}

func TestNoCallsIDHoldsTheKey(t *testing.T) {
	const key = "sk-Zq8rT2mWx41Lp"
	t.Setenv("UPSTREAM_KEY", key)
	const block = `{"type":"content_block_start","content_block":{"type":"thinking","thinking":%q,"signature":%q}}`
	for _, blocks := range [][]string{
		{fmt.Sprintf(block, "hm", key)},
		{fmt.Sprintf(block, key[:8], "s"), fmt.Sprintf(block, key[8:], "s")},
	} {
		events := slices.Insert(without(anthropicServer.stream(nil, true), `"index":0`), 1, blocks...)
		u := replaying(t, anthropicServer, events, nil)
		config := u.config(u.url)
		config.APIKeyEnv = "UPSTREAM_KEY"
		id := callID(t, expect(t, chatClient.replay(t, proxyOf(t, config, proxy.Options{})), 200), 0)
		if id != "c0" {
			carried, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(id, "c0__astray1_"))
			t.Errorf("the id carries %s", carried)
		}
	}
}
