package wire

import (
	"context"
	"net/http"
)

type headerKey struct{}

// WithHeader returns a context under which a client from [NewClient] adds h to
// its requests, in place of what an outer WithHeader gave. A header that a
// request has already stays as it is. The caller must not change h afterwards.
func WithHeader(ctx context.Context, h http.Header) context.Context {
	return context.WithValue(ctx, headerKey{}, h)
}

// addHeader returns req, or a copy with the headers of its context.
func addHeader(req *http.Request) *http.Request {
	extra, _ := req.Context().Value(headerKey{}).(http.Header)
	if len(extra) == 0 {
		return req
	}
	req = req.Clone(req.Context())
	for name, values := range extra {
		if name = http.CanonicalHeaderKey(name); req.Header[name] == nil {
			req.Header[name] = values
		}
	}
	return req
}
