package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/astray-eval/astray/internal/model/fault"
)

// command is the transport of an application that reads a line of JSON and
// writes one. It is started by the first call, and again if it has ended.
type command struct {
	args, env  []string
	concurrent bool
	turn       chan struct{} // held for a whole call, unless concurrent

	mu      sync.Mutex
	current *process
	closed  bool
}

func newCommand(cfg Config, env map[string]string) (*command, error) {
	v := values{env: env}
	c := &command{concurrent: cfg.Concurrent, turn: make(chan struct{}, 1)}
	for _, arg := range cfg.Command {
		c.args = append(c.args, v.expandEnv(arg))
	}
	if _, err := exec.LookPath(c.args[0]); err != nil {
		return nil, fmt.Errorf("command: there is no program %q; write it as a list, such as [python3, app.py]", cfg.Command[0])
	}
	c.env = append(os.Environ(), "PYTHONUNBUFFERED=1") // or a reply would wait in Python's buffer
	for name, value := range cfg.Env {
		c.env = append(c.env, name+"="+v.expandEnv(value))
	}
	return c, nil
}

func (cmd *command) close() {
	cmd.mu.Lock()
	defer cmd.mu.Unlock()
	cmd.closed = true
	if p := cmd.current; p != nil {
		p.stop()
	}
}

func (cmd *command) running() (*process, error) {
	cmd.mu.Lock()
	defer cmd.mu.Unlock()
	if cmd.closed {
		return nil, errors.New("the app is closed")
	}
	if cmd.current == nil || cmd.current.ended() {
		p, err := startProcess(cmd.args, cmd.env, cmd.concurrent)
		if err != nil {
			return nil, &fault.Error{Class: fault.Fatal, Err: err, Unsent: true, Advice: "check the app's command"}
		}
		cmd.current = p
	}
	return cmd.current, nil
}

func (cmd *command) exchange(ctx context.Context, c *call) error {
	if !cmd.concurrent {
		select {
		case cmd.turn <- struct{}{}:
			defer func() { <-cmd.turn }()
		case <-ctx.Done():
			return fault.Lost(ctx.Err())
		}
	}
	p, err := cmd.running()
	if err != nil {
		return err
	}
	// To go on would measure an app that has lost its memory.
	if _, known := p.conversations.Load(c.req.Conversation); c.cfg.Stateful && !c.first && !known {
		return &fault.Error{Class: fault.Transient, Unsent: true,
			Message: "the app's command was restarted during this conversation"}
	}
	line, err := p.ask(ctx, c.body.fill(c.values))
	switch {
	case err != nil && ctx.Err() != nil:
		return fault.Lost(ctx.Err()).With(fault.Transient,
			"the app's command must write one line for each that it reads, and flush it")
	case err != nil && !c.answers.Load():
		return &fault.Error{Class: fault.Fatal, Advice: err.Error(), Message: "the app has not answered once"}
	case err != nil:
		return &fault.Error{Class: fault.Transient, Advice: err.Error(), Message: "the app did not answer"}
	}
	if err := c.read(line, true); err != nil {
		return err
	}
	if c.cfg.Stateful {
		p.conversations.Store(c.req.Conversation, true)
		p.conversations.Store(c.id.String(), true)
	}
	return nil
}
