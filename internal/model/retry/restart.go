package retry

import (
	"context"
	"net/http"

	"github.com/astray-eval/astray/internal/model/fault"
)

// maxRestarts, with the back-off between them, outlasts DefaultPatience: a
// longer outage stops the run instead of failing its conversations one by one.
const maxRestarts = 45

// Restart calls play, which holds a whole conversation with a server that keeps
// the history, again after each fault that may pass.
func Restart(ctx context.Context, play func() error) error {
	strikes := 0 // replies that the server ended badly: it is up, and bills each try
	for failures := 1; ; failures++ {
		err := play()
		if f := fault.As(err); f != nil && f.Begun && f.Status == http.StatusOK {
			strikes++
		}
		if !fault.Retryable(err) || failures > maxRestarts || strikes >= maxStrikes {
			return err
		}
		if err := fault.Sleep(ctx, fault.Delay(err, failures)); err != nil {
			return err
		}
	}
}
