package fault

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func from(status int, body string, header ...string) *Error {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Set(header[i], header[i+1])
	}
	return FromResponse(resp)
}

const (
	quota       = "You exceeded your current quota, please check your plan and billing details."
	googleQuota = `{"error":{"code":429,"message":"` + quota + `","status":"RESOURCE_EXHAUSTED",
		"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"34s"}]}}`
)

func TestClasses(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   Class
	}{
		{429, `{"error":{"message":"` + quota + `","type":"insufficient_quota","code":null}}`, Fatal},
		{429, googleQuota, Throttled},
		{429, "[" + googleQuota + "]", Throttled},
		{429, `{"error":{"message":"Request too large for the context window of a minute","code":"rate_limit_exceeded"}}`, Throttled},
		{429, `{"type":"error","error":{"type":"rate_limit_error","message":"Limit.","details":{"error_code":"enforced_spend_limit_reached"}}}`, Fatal},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low to access the API."}}`, Fatal},
		{400, `{"error":{"code":400,"message":"No.","status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}`, Fatal},
		{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"contract_spend_limit_reached"}}}`, Fatal},
		{403, `<html>Forbidden</html>`, Rejected},
		{403, `{"error":{"code":"invalid_api_key","message":"No."}}`, Fatal},
		{403, `{"error":{"code":403,"message":"m requires moderation. Your input was flagged for violence."}}`, Filtered},
		{403, "`inputs` tokens + `max_new_tokens` must be <= 4097", Overflow},
		{404, `{"error":{"code":"DeploymentNotFound","message":"No."}}`, Fatal},
		{400, `{"error":{"code":400,"message":"Too many.","type":"exceed_context_size_error"}}`, Overflow},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens.","code":400}`, Overflow},
		{413, ``, Overflow},
		{400, `{"error":{"code":"content_filter","message":"No."}}`, Filtered},
		{400, `{"error":{"code":null,"message":"messages: bad"}}`, Rejected},
		{422, `{"detail":[{"msg":"field required"}]}`, Rejected},
		{500, `{"error":{"message":"the context length store is down"}}`, Transient},
		{502, "\x00\xff", Transient},
	} {
		if got := from(c.status, c.body); got.Class != c.want {
			t.Errorf("%d %s: class %d, want %d", c.status, c.body, got.Class, c.want)
		}
	}
	if Retryable(from(503, "", "X-Should-Retry", "false")) {
		t.Error("x-should-retry did not override the status")
	}
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			header []string
			want   time.Duration
		}{
			{[]string{"Retry-After-Ms", "250", "Retry-After", "9"}, 250 * time.Millisecond},
			{[]string{"Retry-After", "1.5"}, 1500 * time.Millisecond},
			{[]string{"Retry-After", time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}, time.Minute},
			{[]string{"Retry-After", "1e99"}, 365 * 24 * time.Hour},
			{[]string{"Retry-After", "-1"}, 34 * time.Second},
			{[]string{"Retry-After", "NaN"}, 34 * time.Second},
			{nil, 34 * time.Second},
		} {
			if got := from(429, googleQuota, c.header...).Wait; got != c.want {
				t.Errorf("%q: waits %v, want %v", c.header, got, c.want)
			}
		}
	})
}
