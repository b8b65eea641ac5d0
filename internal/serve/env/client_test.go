package env_test

import (
	"context"
	"encoding/json"
	"net"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/serve/env"
)

type object = map[string]any

// serve starts an environment on the data, and returns its address.
func serve(t testing.TB, data source.Options, o env.Options) string {
	t.Helper()
	set, err := source.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	o.Problems, o.DataSeed = set.Problems, data.Seed
	server, err := env.New(o)
	if err != nil {
		t.Fatal(err)
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, ln) }()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return "http://" + ln.Addr().String()
}

func suiteTask(suite, task string) source.Options {
	return source.Options{Data: []string{suite}, Tasks: []string{task}}
}

type client struct {
	t testing.TB
	*websocket.Conn
}

func dial(t testing.TB, url string) client {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url+"/ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return client{t, conn}
}

// receive returns the data of the next message.
func (c client) receive() gjson.Result {
	c.t.Helper()
	var response json.RawMessage
	if err := wsjson.Read(c.t.Context(), c.Conn, &response); err != nil {
		c.t.Fatal(err)
	}
	return gjson.GetBytes(response, "data")
}

// try sends a message, and returns the data of the response, be it an error's.
func (c client) try(kind string, data any) gjson.Result {
	c.t.Helper()
	if err := wsjson.Write(c.t.Context(), c.Conn, object{"type": kind, "data": data}); err != nil {
		c.t.Fatal(err)
	}
	return c.receive()
}

func (c client) call(kind string, data any) gjson.Result {
	c.t.Helper()
	r := c.try(kind, data)
	if r.Get("code").Exists() {
		c.t.Fatalf("%s %v: %s", kind, data, r)
	}
	return r
}

// A policy gives the reply in a turn, from 1: a text, or a whole action.
type policy func(turn int, observation gjson.Result) any

// play returns the last result of an episode.
func (c client) play(reset object, p policy) gjson.Result {
	c.t.Helper()
	r := c.call("reset", reset)
	for !r.Get("done").Bool() {
		action := p(len(r.Get(`observation.messages.#(role=="user")#`).Array()), r.Get("observation"))
		if text, ok := action.(string); ok {
			action = object{"content": text}
		}
		r = c.call("step", action)
	}
	return r
}

const question = "What else should I know?"

func stall(int, gjson.Result) any { return question }
