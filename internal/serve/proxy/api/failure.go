package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/astray-eval/astray/internal/model/fault"
)

// A Failure is an error response. Its Type and Code are in OpenAI's words, or in the upstream's.
type Failure struct {
	Status                     int
	Message, Type, Code, Param string
	Wait                       time.Duration
	QuotesNothing              bool // the message can hold none of the conversation
}

// Refusal returns a failure that is the client's doing.
func Refusal(status int, format string, args ...any) *Failure {
	return &Failure{Status: status, Type: "invalid_request_error", Message: fmt.Sprintf(format, args...)}
}

// UpstreamFailure passes on what the model's server said, with its status.
func UpstreamFailure(err error) *Failure {
	f := &Failure{Status: http.StatusBadGateway, Type: "upstream_error", Message: err.Error()}
	switch e := fault.As(err); {
	case e != nil && e.Status >= http.StatusBadRequest:
		return &Failure{
			Status: e.Status, Message: cmp.Or(e.Message, f.Message),
			Type: cmp.Or(e.Type, f.Type), Code: e.Code, Param: e.Param, Wait: e.Wait,
		}
	case e != nil && e.Begun:
		f.Code = e.Code // why the server ended the reply
	case e != nil && e.Unsent:
		f.QuotesNothing = true
	case errors.Is(err, context.DeadlineExceeded):
		f.Status = http.StatusGatewayTimeout
	}
	return f
}

// OpenAI returns the error object of OpenAI's APIs.
func (f *Failure) OpenAI() Object {
	return Object{"message": f.Message, "type": f.Type, "code": OrNull(f.Code), "param": OrNull(f.Param)}
}
