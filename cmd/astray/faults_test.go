package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// respond returns a handler that sends a status, a body, and headers as names and values.
func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// passingFaults has one of each kind of fault that is worth another try.
var passingFaults = []http.HandlerFunc{
	func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	respond(200, `{"choices": [{"mess`, "Content-Length", "999"),
	respond(200, `{"choices": [{"mess`),
	respond(200, ``),
	respond(200, `{"choices": []}`),
	respond(200, `{"error": {"message": "overloaded", "code": 503}}`),
	respond(200, "data: {\"choices\": [{\"delta\": {\"content\": \"The answer is 3\"}}]}\n\n", "Content-Type", "text/event-stream"),
	respond(200, "data: {\"error\": {\"type\": \"server_error\"}}\n\n", "Content-Type", "text/event-stream"),
	respond(400, `{"error": {"message": "odd", "code": null}}`, "X-Should-Retry", "true"),
	respond(408, ``),
	respond(409, `{"error": {"message": "conflict", "code": 409}}`),
	respond(429, `{"error": {"message": "slow down", "code": "rate_limit_exceeded"}}`, "Retry-After-Ms", "20"),
	respond(429, ``, "Retry-After", "1"),
	respond(429, `{"error": {"message": "You exceeded your current quota, please check your plan and billing details.",
		"status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "0.02s"}]}}`),
	respond(500, `{"error": {"message": "oops"}}`),
	respond(502, `<html>Bad Gateway</html>`),
	func(w http.ResponseWriter, r *http.Request) {
		respond(503, ``, "Retry-After", time.Now().Add(time.Second).UTC().Format(http.TimeFormat))(w, r)
	},
	respond(504, `upstream timed out`),
	respond(529, `{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}`),
}

func TestFaultsChangeNoFigure(t *testing.T) {
	sh, server := sumsShell(t, 10, shakyAdder)
	upstream, err := url.Parse(strings.TrimSuffix(server.URL, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	var faulty atomic.Bool
	var requests atomic.Int64
	forward := httputil.NewSingleHostReverseProxy(upstream)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Two in a row of every ten, so that some calls meet several.
		if n := int(requests.Add(1)); faulty.Load() && n%10 < 2 {
			passingFaults[(n/10*2+n%10)%len(passingFaults)](w, r)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	defer front.Close()

	sh.write("astray.yaml", "prices:\n  m: {input: 2, output: 10}\n")
	args := []string{"run", "--model", "openai/m@" + front.URL + "/v1", "--data", "sums.jsonl", "--runs", "5"}
	sh.ok(append(args, "--store", "clean.db")...)
	clean := requests.Swap(0)
	faulty.Store(true)
	sh.ok(args...)
	wantSame(t, "report", sh.readReport(), sh.readReport("--store", "clean.db"))
	if faults := requests.Load() - clean; faults < clean/4-2 || faults < int64(3*len(passingFaults)) {
		t.Errorf("only %d requests met a fault", faults)
	}
}
