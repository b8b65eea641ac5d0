package wire

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestHeadersOfTheContextAreAddedAndReplaceNone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Values("Traceparent"), r.Header.Values("Authorization"))
	}))
	defer server.Close()
	ctx := WithHeader(t.Context(), http.Header{"traceparent": {"00-ab"}, "authorization": {"theirs"}})
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
	req.Header.Set("Authorization", "ours")
	resp, err := NewClient().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if got, _ := io.ReadAll(resp.Body); string(got) != "[00-ab] [ours]" {
		t.Errorf("the server got %s", got)
	}
	if len(req.Header) != 1 {
		t.Errorf("the caller's request was changed: %v", req.Header)
	}
}
