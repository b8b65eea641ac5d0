package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

// serveOnlyResponses serves a model that refuses Chat Completions, and counts those
// requests. It adds up a writeSums record from its latest message and its latest
// reasoning alone, so it is right only if that comes back.
func serveOnlyResponses(t *testing.T) (spec string, refused *atomic.Int64) {
	refused = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path != "/v1/responses" {
			refused.Add(1)
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"error":{"message":"This model is only supported in v1/responses."}}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		input := gjson.GetBytes(body, "input.@reverse")
		known := input.Get(`#(type=="reasoning").encrypted_content`).Str + " " + input.Get("0.content").Str
		text := "What else is in the box?"
		if sum, complete := beadsIn(known); complete {
			text = answerIs(sum).Text
		}
		fmt.Fprintf(w, `{"status":"completed","usage":{"input_tokens":%d,"output_tokens":20},"output":[
			{"type":"reasoning","id":"rs","summary":[],"encrypted_content":%q},
			{"type":"message","id":"msg","content":[{"type":"output_text","text":%q}]}]}`, len(body), known, text)
	}))
	t.Cleanup(server.Close)
	return "openai/m@" + server.URL + "/v1", refused
}

func TestRunCarriesReasoningThroughTheResponsesAPI(t *testing.T) {
	t.Parallel()
	for api, refusals := range map[string]int{"": 1, ", api: responses": 0} {
		sh := newShell(t)
		spec, refused := serveOnlyResponses(t)
		sh.writeSums("sums.jsonl", 2)
		sh.write("astray.yaml", fmt.Sprintf("models: {mine: {model: %q%s}}", spec, api))
		out := sh.ok("run", "--model", "mine", "--data", "sums.jsonl", "--setting", "sharded",
			"--runs", "1", "--concurrency", "1")
		notes := strings.Count(out.stderr, "refuses Chat Completions")
		if notes != refusals || int(refused.Load()) > 2*refusals {
			t.Errorf("%q: %d notes and %d refusals\n%s", api, notes, refused.Load(), out.stderr)
		}
		if cell := sh.onlyCell("sharded"); cell.Conversations != 2 || *cell.Performance.Value != 100 {
			t.Errorf("%q: %d conversations score %v", api, cell.Conversations, *cell.Performance.Value)
		}
	}
}

func TestBadAPIOrBitsIsBadInput(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 1)
	for config, want := range map[string]string{
		"model: openai/m, api: completions":                          "model mine: api must be responses, or chat",
		"model: openai/m, api: responses, extra: {truncation: auto}": "model mine: extra may not set truncation",
		"model: local/o/r, bits: 5":                                  "model mine: bits must be 4 or 8",
		"model: local/o/r, bits: four":                               "bits must be a whole number",
	} {
		sh.write("astray.yaml", "models: {mine: {"+config+"}}")
		wantText(t, sh.exits(2, "run", "--model", "mine", "--data", "sums.jsonl", "--dry-run").stderr, want)
	}
}
