package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// ErrNeedsKey is why [Listen] refuses an address that other machines can reach.
var ErrNeedsKey = errors.New("an address off loopback needs a key")

// Listen opens address, which must be on loopback unless clients need a key.
func Listen(address string, keyed bool) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !keyed && !addr.IP.IsLoopback() {
		return nil, ErrNeedsKey
	}
	return net.Listen("tcp", addr.String())
}

// Serve answers on ln until ctx ends. Then it takes no new request, and gives
// those under way until drain has passed; it is an error if any is cut off.
func Serve(ctx context.Context, ln net.Listener, h http.Handler, drain time.Duration) error {
	srv := &http.Server{
		Handler: h, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer srv.Close()
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(ln) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if err := srv.Shutdown(ctx); err != nil {
		return fmt.Errorf("requests were still under way after %v and were cut off", drain)
	}
	return nil
}
