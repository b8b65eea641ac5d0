// Package app makes a user's own chat application, behind HTTP or a command,
// into a model.
package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// An App is an application as a [chat.Model]. It sends each request once:
// whether to try again is for the caller, who must not if the app is stateful.
type App struct {
	cfg       Config
	body      *template
	env       map[string]string
	transport transport

	// What its responses have shown so far.
	answers    atomic.Bool // the paths fit them
	numbersIDs atomic.Bool // its conversation ids are JSON numbers
	listsCalls atomic.Bool // the path of tool calls fits them
	readsCalls atomic.Bool // a call has been read there
}

// A transport carries a call to the application, and its response into c.
type transport interface {
	exchange(ctx context.Context, c *call) error
	close()
}

// New returns the application that cfg describes. It neither calls nor starts it.
func New(name string, cfg Config) (*App, error) {
	a := &App{cfg: cfg}
	if err := a.prepare(); err != nil {
		return nil, fmt.Errorf("apps.%s: %w", name, err)
	}
	return a, nil
}

func (a *App) prepare() (err error) {
	if a.body, err = a.cfg.compile(); err != nil {
		return err
	}
	if a.env, err = a.cfg.environment(); err != nil {
		return err
	}
	if a.cfg.URL != "" {
		a.transport, err = newWeb(a.cfg, a.env)
		return err
	}
	if a.cfg.Reply == "" {
		a.cfg.Reply = "reply"
	}
	a.transport, err = newCommand(a.cfg, a.env)
	return err
}

// Close stops the application's command, if one is running.
func (a *App) Close() error {
	a.transport.close()
	return nil
}

// Secrets returns what must be scrubbed from replies and errors: the ${ENV}
// values, and credentials that were written out in the config.
func (a *App) Secrets() []string {
	secrets := slices.Collect(maps.Values(a.env))
	for _, named := range []map[string]string{a.cfg.Headers, a.cfg.Env} {
		for name, value := range named {
			if isCredential(name) && !reference().MatchString(value) {
				secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:]) // without "Bearer"
			}
		}
	}
	slices.Sort(secrets)
	return secrets
}

// Complete implements [chat.Model].
func (a *App) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	c, err := a.newCall(req)
	if err != nil {
		return chat.Reply{}, err
	}
	if err := a.transport.exchange(ctx, c); err != nil {
		return chat.Reply{}, err
	}
	return c.reply()
}

// A turn is a message as the application gets it.
type turn struct {
	Role    chat.Role `json:"role"`
	Content string    `json:"content"`
}

// A call is one request and what has come of it.
type call struct {
	*App
	req    chat.Request
	first  bool // the app has not yet spoken in this conversation
	values values
	response
}

func (a *App) newCall(req chat.Request) (*call, error) {
	prompt, turns, err := split(req)
	if err != nil {
		return nil, err
	}
	c := &call{App: a, req: req}
	c.first = !slices.ContainsFunc(turns, func(t turn) bool { return t.Role == chat.Assistant })
	if c.req.Conversation == "" {
		if a.cfg.Stateful && !c.first {
			return nil, &fault.Error{Unsent: true, Message: "a stateful app keeps its own history, and cannot be handed one"}
		}
		c.req.Conversation = rand.Text()
	}
	given := a.words(prompt, turns)
	switch id := c.req.Conversation; {
	case a.cfg.Conversation != "" && c.first: // the app will choose one
	case a.numbersIDs.Load():
		given[conversation] = json.Number(id)
	default:
		given[conversation] = id
	}
	if req.Temperature != nil {
		given[temperature] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		given[maxTokens] = req.MaxTokens
	}
	if req.Seed != nil {
		given[seed] = *req.Seed
	}
	c.values = values{a.env, given}
	return c, nil
}

// split separates the system prompt from the turns, of which the last is the user's.
func split(req chat.Request) (prompt string, turns []turn, err error) {
	var prompts []string
	plain := len(req.Tools) == 0
	for _, m := range req.Messages {
		plain = plain && m.Role != chat.Tool && len(m.ToolCalls) == 0 &&
			!slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.ImageURL != "" })
		switch last := len(turns) - 1; {
		case m.Role == chat.System:
			prompts = append(prompts, m.Content)
		case last >= 0 && turns[last].Role == m.Role:
			turns[last].Content += "\n\n" + m.Content // or {{message}} would lose one
		default:
			turns = append(turns, turn{m.Role, m.Content})
		}
	}
	if !plain || len(turns) == 0 || turns[len(turns)-1].Role != chat.User {
		return "", nil, &fault.Error{Unsent: true, Message: "an app takes only text, ending with a message from the user"}
	}
	return strings.Join(prompts, "\n\n"), turns, nil
}

// words returns the placeholders that hold text. The system prompt goes to
// exactly one place: the best that the template has for it.
func (a *App) words(prompt string, turns []turn) map[string]any {
	given := map[string]any{system: ""}
	switch {
	case prompt == "":
	case a.cfg.InlineSystem, a.cfg.Stateful && !a.body.uses[system]:
		turns[0].Content = prompt + "\n\n" + turns[0].Content
	case a.body.uses[system]:
		given[system] = prompt
	default:
		turns = slices.Insert(turns, 0, turn{chat.System, prompt})
	}
	last := len(turns) - 1
	given[messages], given[history], given[message] = turns, turns[:last], turns[last].Content
	return given
}

// dropped names the request's settings for which the template has no place.
func (c *call) dropped() []string {
	var names []string
	for _, name := range []string{temperature, maxTokens} {
		if _, set := c.values.given[name]; set && !c.body.uses[name] {
			names = append(names, name)
		}
	}
	return names
}
