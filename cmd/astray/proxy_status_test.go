package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestProxyKeepsTheUpstreamsStatus(t *testing.T) {
	const history = `[{"role":"user","content":"add these"},{"role":"assistant","content":"Which?"},{"role":"user","content":"2 and 3"}]`
	failures := []testkit.Answer{{Status: 400, Body: `{"error":{"code":"content_filter","message":"not now"}}`}}
	for _, status := range []int{400, 401, 403, 404, 408, 409, 413, 429, 500, 503, 529} {
		failures = append(failures, testkit.Answer{Status: status, Text: "not now"})
	}
	for _, name := range []string{"user-only", "restate", "auto"} {
		var answer atomic.Pointer[testkit.Answer]
		server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return *answer.Load() })
		p := startProxy(newShell(t), "--model", server.Model("m"), "--remedy", name)
		for _, a := range append(failures, testkit.Answer{Text: "add 2 and 3, but not now"}) {
			for _, stream := range []bool{false, true} {
				answer.Store(&a)
				before := len(server.Calls())
				resp, err := http.Post(p.url+"/chat/completions", "application/json", strings.NewReader(fmt.Sprintf(`{"stream":%v,"messages":%s}`, stream, history)))
				if err != nil {
					t.Fatal(err)
				}
				body, _ := io.ReadAll(resp.Body) // a short one fails below
				_ = resp.Body.Close()
				wantSame(t, name+"'s status", resp.StatusCode, max(a.Status, http.StatusOK))
				wantText(t, string(body), "not now")
				if calls := len(server.Calls()) - before; calls > 2 || calls > 1 && name == "user-only" {
					t.Errorf("%s: %d calls met status %d; retrying is the client's to do", name, calls, a.Status)
				}
			}
		}
	}
}
