package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/astray-eval/astray/internal/model/fault"
)

// statusClientGone is nginx's status for a request that its client gave up.
const statusClientGone = 499

// A failure is an error response.
type failure struct {
	status                     int
	message, kind, code, param string
	wait                       time.Duration
	quotesNothing              bool // the message can hold none of the conversation
}

// refusal is a failure that is the client's doing.
func refusal(status int, format string, args ...any) *failure {
	return &failure{status: status, kind: "invalid_request_error", message: fmt.Sprintf(format, args...)}
}

// upstreamFailure passes on what the model's server said, with its status.
func upstreamFailure(err error) *failure {
	f := &failure{status: http.StatusBadGateway, kind: "upstream_error", message: err.Error()}
	switch e := fault.As(err); {
	case e != nil && e.Status >= http.StatusBadRequest:
		return &failure{status: e.Status, message: cmp.Or(e.Message, f.message), kind: cmp.Or(e.Type, f.kind), code: e.Code, param: e.Param, wait: e.Wait}
	case e != nil && e.Begun:
		f.code = e.Code // why the server ended the reply
	case e != nil && e.Unsent:
		f.quotesNothing = true
	case errors.Is(err, context.DeadlineExceeded):
		f.status = http.StatusGatewayTimeout
	}
	return f
}

func (f *failure) body() object {
	return object{"error": object{"message": f.message, "type": f.kind, "code": orNull(f.code), "param": orNull(f.param)}}
}

func (f *failure) write(w http.ResponseWriter) {
	if f.wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.wait.Seconds()))))
		w.Header().Set("Retry-After-Ms", strconv.FormatInt(f.wait.Milliseconds(), 10))
	}
	writeJSON(w, f.status, f.body())
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
