package proxy_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/serve/proxy"
)

func TestAbortedReplyIsAnErrorForTheClientToRetry(t *testing.T) {
	var calls atomic.Int32
	url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			sendWhole(w, `{"content":"It is"}`, "abort")
			return
		}
		sendText(w, "It is")
		sendEnd(w, "abort")
	})
	expect(t, open(t, url+completions, hello), http.StatusBadGateway, `"code":"abort"`)
	stream := expect(t, open(t, url+completions, helloStream), http.StatusOK, "It is", `"code":"abort"`)
	if strings.Contains(stream, "[DONE]") || calls.Load() != 2 {
		t.Errorf("after %d calls, got %s", calls.Load(), stream)
	}
}

func TestFinishReasonIsInOpenAIsWords(t *testing.T) {
	const withFunctions = `{"functions":[{"name":"f"}],"messages":[{"role":"user","content":"hello"}]}`
	for _, c := range []struct{ request, message, reason, want string }{
		{hello, `{"content":"hi"}`, "eos_token", "stop"},
		{hello, `{"content":"hi"}`, "odd", "odd"},
		{withFunctions, `{"content":null,"function_call":{"name":"f"}}`, "function_call", "function_call"},
	} {
		url := start(t, "none", proxy.Options{}, func(w http.ResponseWriter, _ *http.Request) {
			sendWhole(w, c.message, c.reason)
		})
		expect(t, open(t, url+completions, c.request), http.StatusOK, `"finish_reason":"`+c.want+`"`)
	}
}
