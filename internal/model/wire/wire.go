// Package wire holds what the clients of all model APIs share: their
// settings, an HTTP client that turns failures into faults, and JSON helpers.
package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/model/fault"
)

// Config is all that a client knows. No client reads the environment.
type Config struct {
	Name    string // of the model or deployment
	Author  string // marks the State of its replies, which no other model may be sent
	BaseURL string // without a final slash
	Key     string // may be empty
	Header  map[string]string
	HTTP    *http.Client // from NewClient

	// Official is set for the maker's own service, as opposed to a server that imitates it.
	Official bool

	ReasoningEffort string
	Extra           map[string]any // merged into every request's body
	APIVersion      string         // Anthropic, Azure and Google
	ContextSize     int            // Ollama
}

// NewClient returns an HTTP client whose errors hold a *[fault.Error], as do
// those of its responses' bodies. A status of 400 or more is an error, and so
// is a redirect to another server, which would be handed the key.
func NewClient() *http.Client {
	const idle = 1024 // connections kept, so that no run has to redial
	return &http.Client{Transport: transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: idle,
		IdleConnTimeout:     90 * time.Second,

		// These bound what a response takes before its body is read.
		MaxResponseHeaderBytes: smallResponse,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second, MaxReceiveBufferPerStream: smallResponse},
	}}}
}

type transport struct{ *http.Transport }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.Transport.RoundTrip(unwrapBody(addHeader(req)))
	if err != nil {
		if _, bad := errors.AsType[*tls.CertificateVerificationError](err); bad {
			return nil, &fault.Error{Class: fault.Fatal, Err: err, Unsent: true,
				Advice: "to trust a private authority, set SSL_CERT_FILE"}
		}
		return nil, fault.Lost(err)
	}
	if resp.StatusCode < 300 || redirectsWithin(req, resp) {
		resp.Body = newBody(req.Context(), resp)
		return resp, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode < 400 {
		return nil, &fault.Error{Class: fault.Fatal, Status: resp.StatusCode,
			Message: "redirected to " + resp.Header.Get("Location"),
			Advice:  "astray does not follow it: if you trust that address, give it as the base URL"}
	}
	return nil, fault.FromResponse(resp)
}

// unwrapBody lets net/http see that an SDK's body is in memory, so that it goes
// out with the header in one write.
func unwrapBody(req *http.Request) *http.Request {
	if req.Body == nil || req.GetBody == nil {
		return req
	}
	plain, err := req.GetBody()
	if err != nil {
		return req
	}
	req.Body.Close()
	unwrapped := *req
	unwrapped.Body = plain
	return &unwrapped
}

// redirectsWithin reports whether resp asks, for the first time, that req be
// repeated at another path of the same server.
func redirectsWithin(req *http.Request, resp *http.Response) bool {
	if resp.StatusCode != http.StatusTemporaryRedirect && resp.StatusCode != http.StatusPermanentRedirect {
		return false
	}
	to, err := resp.Location()
	return err == nil && req.Response == nil && to.Scheme == req.URL.Scheme && to.Host == req.URL.Host
}

// Cause strips from err what an SDK wrapped around a fault. An SDK that finds
// its context ended says only that, which is a fault too if time ran out.
func Cause(err error) error {
	if e := fault.As(err); e != nil {
		return e
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Lost(err)
	}
	return err
}

// IsEventStream reports whether resp streams. Some servers answer in one
// piece whatever they were asked.
func IsEventStream(resp *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), "text/event-stream")
}

// Finish reads what is left of a stream after its last event, so that the
// connection can be used again, unless the server keeps it waiting.
func Finish(resp *http.Response) {
	timer := time.AfterFunc(50*time.Millisecond, func() { resp.Body.Close() })
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // the reply is already whole
}
