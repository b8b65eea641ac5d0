package fault

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxBody = 64 << 10

// CheckKey is the Advice for a refused key, which a caller that knows the key's source can better.
const CheckKey = "check the API key and what it may use"

// FromResponse describes a response whose status is not a success. It reads
// the body but does not close it.
func FromResponse(resp *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxBody)) // the status says enough without it
	e := &Error{Status: resp.StatusCode, Body: body}
	e.parse()
	e.Wait = cmp.Or(retryAfter(resp.Header), e.Wait)
	e.classify()
	switch retry := resp.Header.Get("X-Should-Retry"); {
	case retry == "true" && !Retryable(e):
		return e.With(Transient, "")
	case retry == "false" && Retryable(e):
		return e.With(Rejected, "")
	}
	return e
}

// FromBody describes an error object that came in a stream, or with status
// 200. Its Status is the one that the error would have had by itself.
func FromBody(body []byte) *Error {
	e := &Error{Body: bytes.Clone(body[:min(len(body), maxBody)]), Begun: true}
	e.parse()
	if code, err := strconv.Atoi(e.Code); err == nil && code >= 400 && code < 600 {
		e.Status = code
	} else {
		e.Status = cmp.Or(statusOfKind[e.Code], statusOfKind[e.Type], http.StatusBadGateway)
	}
	e.classify()
	return e
}

var statusOfKind = map[string]int{
	"invalid_request_error": 400, "context_length_exceeded": 400, "content_filter": 400, "invalid_prompt": 400,
	"authentication_error": 401, "invalid_api_key": 401, "billing_error": 402, "permission_error": 403,
	"not_found_error": 404, "model_not_found": 404,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "insufficient_quota": 429,
	"timeout_error": 504, "api_error": 500, "server_error": 500, "overloaded_error": 529,
}

// parse fills in what Body says, in any of the providers' shapes.
func (e *Error) parse() {
	var v any
	_ = json.Unmarshal(e.Body, &v) // a body that is not JSON is its own message
	if list, ok := v.([]any); ok && len(list) > 0 {
		v = list[0]
	}
	fields, _ := v.(map[string]any)
	if inner, ok := fields["error"].(map[string]any); ok {
		fields = inner
	}
	e.Message = cmp.Or(scalar(fields["message"]), scalar(fields["error"]), scalar(fields["detail"]),
		strings.TrimSpace(string(e.Body)))
	e.Type = cmp.Or(scalar(fields["type"]), scalar(fields["status"]))
	e.Code, e.Param = scalar(fields["code"]), scalar(fields["param"])

	details, ok := fields["details"].([]any) // Google's are a list, Anthropic's one object
	if !ok {
		details = []any{fields["details"]}
	}
	for _, d := range details {
		detail, _ := d.(map[string]any)
		e.Code = cmp.Or(scalar(detail["reason"]), scalar(detail["error_code"]), e.Code)
		if wait, err := time.ParseDuration(scalar(detail["retryDelay"])); err == nil && wait > 0 {
			e.Wait = wait
		}
	}
}

func scalar(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

// retryAfter returns the wait that the headers ask for, or 0 if they ask for none.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * time.Hour
	wait := func(n float64, unit time.Duration) time.Duration {
		return max(time.Duration(min(n*float64(unit), float64(year))), time.Millisecond)
	}
	if n, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && n >= 0 {
		return wait(n, time.Millisecond)
	}
	if n, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && n >= 0 {
		return wait(n, time.Second)
	}
	if when, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

// classify goes by status, type and code. Only within one status does the
// message count: Google words a passing 429 just as OpenAI does a final one.
func (e *Error) classify() {
	invalid, forbidden := e.Invalid(), e.Status == http.StatusForbidden
	switch {
	case e.Status == http.StatusPaymentRequired,
		e.is("insufficient_quota", "billing_error", "billing_hard_limit_reached", "billing_not_active"),
		strings.HasSuffix(e.Code, "spend_limit_reached"), strings.HasSuffix(e.Type, "spend_limit_reached"),
		invalid && e.Says("credit balance is too low", "api usage limits", "spend limit", "spending limit"):
		e.Class, e.Advice = Fatal, "the account is out of credit or at its spending limit: "+
			"raise it, then run the same command again"
	case e.is("context_length_exceeded", "exceed_context_size_error", "request_too_large"),
		e.Status == http.StatusRequestEntityTooLarge,
		(invalid || forbidden) && e.Says("prompt is too long", "context length", "context size", "context window",
			"context limit", "maximum number of tokens allowed", "`max_new_tokens` must be <="):
		e.Class, e.Advice = Overflow, "the conversation does not fit the model's context"
	case e.Status < 500 && e.is("content_filter", "content_policy_violation", "invalid_prompt", "ResponsibleAIPolicyViolation"),
		(invalid || forbidden) && e.Says("content filtering policy", "content management policy", "input was flagged"):
		e.Class, e.Advice = Filtered, "a content filter blocked this conversation"
	case e.Status == http.StatusUnauthorized, e.is("invalid_api_key", "API_KEY_INVALID"),
		invalid && e.Says("api key not valid"):
		e.Class, e.Advice = Fatal, CheckKey
	case e.Status == http.StatusNotFound, e.Status == http.StatusMethodNotAllowed, e.is("model_not_found", "DeploymentNotFound"),
		invalid && e.Says("invalid model", "unknown model", "not a valid model"):
		e.Class, e.Advice = Fatal, "check the model's name and the base URL"
	case invalid && e.is("tool_use_failed"): // Groq could not parse its model's call
		e.Class, e.Redraw = Transient, true
	case forbidden:
		e.Class, e.Advice = Rejected, CheckKey // or it is the conversation's fault, which only another call can tell
	case e.Status == http.StatusTooManyRequests:
		e.Class = Throttled
	case e.Status == http.StatusInternalServerError && e.RefusesRoles():
		e.Class = Rejected // how llama.cpp reports a chat template's complaint
	case e.Status == http.StatusRequestTimeout, e.Status == http.StatusConflict, e.Status >= 500:
		e.Class = Transient
	}
}

func (e *Error) is(kinds ...string) bool {
	return slices.Contains(kinds, e.Type) || slices.Contains(kinds, e.Code)
}

// Invalid reports whether the server found fault with the request's contents.
func (e *Error) Invalid() bool {
	return e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity
}

// Refused reports whether the server turned the request down for good without
// blaming a filter. The cause may be its messages, or what all requests share.
func (e *Error) Refused() bool {
	passing := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return (e.Class == Rejected || e.Class == Overflow) && e.Status/100 == 4 && !slices.Contains(passing, e.Status)
}

// Says reports whether the server's words hold one of some lower-case phrases.
func (e *Error) Says(phrases ...string) bool {
	text := strings.ToLower(e.Param + " " + e.Code + " " + e.Message)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
}

// Unsupported reports whether the server does not know one of some request
// fields at all, as opposed to disliking its value.
func (e *Error) Unsupported(fields ...string) bool {
	return e.Invalid() && e.Says(fields...) &&
		e.Says("unsupported", "not support", "unknown", "unrecognized", "unexpected", "not permitted", "not allowed", "instead")
}

// ReachedLimit reports whether the model ran, and used up its output limit before it had a reply.
func (e *Error) ReachedLimit() bool {
	return e.Invalid() && e.Says("max_tokens or model output limit was reached", "because max_tokens was reached")
}

// RefusesTools reports whether the model, as it is served, takes no tools at all.
func (e *Error) RefusesTools() bool {
	return e.Param == "tools" && e.Code == "unsupported_parameter" || e.Says(
		"does not support tools",                   // Ollama
		"tools param requires --jinja",             // llama-server
		"requires --enable-auto-tool-choice",       // vLLM
		"function calling is not enabled",          // Gemini
		"no endpoints found that support tool use", // OpenRouter
	)
}

// RefusesRoles reports whether the model takes only user and assistant
// messages, strictly by turns.
func (e *Error) RefusesRoles() bool {
	return e.Says("system role not supported", "roles must alternate",
		"does not support 'system'", "developer instruction is not enabled")
}
