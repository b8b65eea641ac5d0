package cluster

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"github.com/astray-eval/astray/internal/model/fault"
)

// retryTransient repeats a request for as long as Temporal is away or overloaded.
func retryTransient(ctx context.Context, request func() error) error {
	for failures := 1; ; failures++ {
		err := request()
		if !isTransient(err) || fault.Sleep(ctx, min(fault.Backoff(fault.FirstDelay, failures), time.Second)) != nil {
			return err
		}
	}
}

func isTransient(err error) bool {
	if err == nil || isCutShort(err) {
		return false
	}
	switch serviceerror.ToStatus(err).Code() {
	case codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted, codes.Canceled:
		return true
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}

// isCutShort reports whether err is that of a workflow which ended with no result.
func isCutShort(err error) bool {
	_, ok := errors.AsType[*temporal.WorkflowExecutionError](err)
	return ok
}
