package astray

import (
	"context"
	"errors"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
)

// A Client is an opened model: a [chat.Model] that retries and keeps to rate
// limits. The caller must Close it.
type Client struct {
	model chat.Model
	pool  *model.Pool
}

// Open opens a model by its name as --model takes it. Keys come from the
// provider's usual environment variables. A local/ model is downloaded if need
// be, and served until Close.
func Open(ctx context.Context, name string) (*Client, error) {
	pool := model.NewPool(model.Options{})
	opened, err := pool.Open(ctx, name)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &Client{opened, pool}, nil
}

// Complete answers a conversation. After an error that would befall every
// call, such as a refused key, it sends no more and returns that error.
func (c *Client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	return c.model.Complete(ctx, req)
}

// Close stops any server that Open started.
func (c *Client) Close() error { return c.pool.Close() }
