package model

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A setting is a part of a request that a model may refuse, and can do without.
type setting struct {
	name    string // as in Reply.Dropped
	warning string
	// value tells apart the uses that a model may treat differently, as one
	// that takes temperature 1 alone does. It is empty if req makes no use of the setting.
	value   func(req chat.Request) string
	refused func(*fault.Error) bool
	drop    func(*chat.Request)
	alone   bool // a refusal says nothing of later requests
}

// settings are in the order in which they are blamed.
var settings = []setting{{
	// First, since the refusal may quote the reasoning, and so hold any word.
	name:    "reasoning",
	warning: "refuses its own earlier reasoning, so later turns go without it",
	value:   usesState,
	refused: refusesReasoning,
	drop:    dropState,
}, {
	name:    "temperature",
	warning: "refuses this temperature, so it samples at its own",
	value: func(req chat.Request) string {
		if req.Temperature == nil {
			return ""
		}
		return fmt.Sprint(*req.Temperature)
	},
	refused: blames("temperature"),
	drop:    func(req *chat.Request) { req.Temperature = nil },
}, {
	name:    "seed",
	warning: "refuses a seed, so it gets none",
	value:   func(req chat.Request) string { return used(req.Seed != nil) },
	refused: blames("seed"),
	drop:    func(req *chat.Request) { req.Seed = nil },
}, {
	name:    "schema",
	warning: "refuses a JSON schema for its reply, so it goes by the prompt alone",
	value:   func(req chat.Request) string { return string(req.Schema) },
	refused: blames("schema", "response_format", "output_config", "format", "json mode", "grammar"),
	drop:    func(req *chat.Request) { req.Schema = nil },
}, {
	name:    "roles",
	warning: "takes only user and assistant messages by turns, so neighbouring system and user messages are joined",
	value: func(req chat.Request) string {
		for i, m := range req.Messages {
			if m.Role == chat.System || i > 0 && joinable(req.Messages[i-1], m) {
				return used(true)
			}
		}
		return ""
	},
	refused: (*fault.Error).RefusesRoles,
	drop:    func(req *chat.Request) { req.Messages = byTurns(req.Messages) },
}, {
	// Last, for a signature that is no longer valid, or a server that does not say what it dislikes.
	name:    "reasoning",
	warning: "refused a request with its earlier reasoning and took it without, so such requests go without it",
	value:   usesState,
	refused: (*fault.Error).Invalid,
	drop:    dropState,
	alone:   true,
}}

// refusesReasoning reports whether the server takes no reasoning in any history.
func refusesReasoning(e *fault.Error) bool {
	return e.Invalid() && !e.Says("signature") && (e.Says("reasoning_content", "reasoning_details") ||
		e.Unsupported("reasoning", "thinking") && !e.Says("temperature", "seed"))
}

func usesState(req chat.Request) string {
	return used(slices.ContainsFunc(req.Messages, func(m chat.Message) bool { return len(m.State) > 0 }))
}

func dropState(req *chat.Request) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		req.Messages[i].State = nil
	}
}

func used(is bool) string {
	if is {
		return "any"
	}
	return ""
}

func blames(words ...string) func(*fault.Error) bool {
	return func(e *fault.Error) bool { return e.Invalid() && e.Says(words...) }
}

func joinable(a, b chat.Message) bool {
	return a.Role == chat.User && b.Role == chat.User && len(a.Parts)+len(b.Parts) == 0
}

func byTurns(messages []chat.Message) []chat.Message {
	var turns []chat.Message
	for _, m := range messages {
		if m.Role == chat.System {
			m.Role = chat.User
		}
		if last := len(turns) - 1; last >= 0 && joinable(turns[last], m) {
			turns[last].Content += "\n\n" + m.Content
		} else {
			turns = append(turns, m)
		}
	}
	return turns
}

// A negotiator leaves out the settings that its model refuses.
type negotiator struct {
	next chat.Model
	warn func(string)

	mu      sync.RWMutex
	refused map[use]bool
	warned  map[*setting]bool
}

type use struct {
	*setting
	value string
}

func negotiate(next chat.Model, warn func(string)) chat.Model {
	return &negotiator{next: next, warn: warn, refused: map[use]bool{}, warned: map[*setting]bool{}}
}

func (n *negotiator) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	dropped := n.known(req)
	var usage chat.Usage
	for {
		for _, u := range dropped {
			u.drop(&req)
		}
		reply, err := n.next.Complete(ctx, req)
		usage = usage.Add(reply.Usage)
		reply.Usage = usage
		if err == nil {
			// Only now is it sure that these settings were the trouble.
			reply.Dropped = append(reply.Dropped, n.remember(dropped)...)
			return reply, nil
		}
		u, ok := blamed(err, req)
		if !ok || slices.ContainsFunc(dropped, func(d use) bool { return d.setting == u.setting }) {
			return reply, err
		}
		dropped = append(dropped, u)
	}
}

// blamed returns the setting of req that err complains of.
func blamed(err error, req chat.Request) (use, bool) {
	if f := fault.As(err); f != nil && f.Class == fault.Rejected && !f.Begun {
		for i, s := range settings {
			if value := s.value(req); value != "" && s.refused(f) {
				return use{&settings[i], value}, true
			}
		}
	}
	return use{}, false
}

// known returns the settings of req that the model has refused before.
func (n *negotiator) known(req chat.Request) (uses []use) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	if len(n.refused) == 0 {
		return nil
	}
	for i, s := range settings {
		if u := (use{&settings[i], s.value(req)}); n.refused[u] {
			uses = append(uses, u)
		}
	}
	return uses
}

func (n *negotiator) remember(dropped []use) (names []string) {
	const most = 64 // a proxy's clients can send any number of values
	for _, u := range dropped {
		n.mu.Lock()
		if len(n.refused) < most && !u.alone {
			n.refused[u] = true
		}
		news := !n.warned[u.setting]
		n.warned[u.setting] = true
		n.mu.Unlock()
		if news {
			n.warn(u.warning)
		}
		names = append(names, u.name)
	}
	return names
}
