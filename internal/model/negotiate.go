package model

import (
	"context"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A negotiator leaves out the settings that its model refuses.
type negotiator struct {
	next chat.Model
	warn func(string)
	// serving is set if requests come from many clients. Nothing is then remembered,
	// since any part of one client's request may be the cause of a refusal.
	serving bool

	mu      sync.RWMutex
	refused map[use]bool
	warned  map[*setting]bool
}

type use struct {
	*setting
	value string
}

func negotiate(next chat.Model, warn func(string), serving bool) chat.Model {
	return &negotiator{next: next, warn: warn, serving: serving, refused: map[use]bool{}, warned: map[*setting]bool{}}
}

func (n *negotiator) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	// The refusal may be due to a field that others do not send, as when a model
	// takes a temperature or top_p but not both.
	typical := !n.serving && len(req.Extra) == 0
	dropped := n.known(req)
	var usage chat.Usage
	for _, u := range dropped {
		u.drop(&req)
	}
	for {
		reply, err := n.next.Complete(ctx, req)
		usage = usage.Add(reply.Usage)
		reply.Usage = usage
		if err == nil {
			if !n.serving { // a run gives every call a seed, and an API that has none has refused nothing
				reply.Dropped = slices.DeleteFunc(reply.Dropped, func(name string) bool { return name == "seed" })
			}
			if typical { // only now is it sure that these settings were the trouble
				n.remember(dropped)
			}
			reply.Dropped = n.report(reply.Dropped, dropped)
			return reply, nil
		}
		u, ok := blamed(err, req)
		if !ok || slices.ContainsFunc(dropped, func(d use) bool { return d.setting == u.setting }) {
			return reply, err
		}
		u.drop(&req)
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

func (n *negotiator) remember(dropped []use) {
	const most = 64 // a caller can send any number of values
	for _, u := range dropped {
		n.mu.Lock()
		if len(n.refused) < most && !u.alone {
			n.refused[u] = true
		}
		n.mu.Unlock()
	}
}

// report adds the names of dropped settings to names, and warns of each the first time.
func (n *negotiator) report(names []string, dropped []use) []string {
	for _, u := range dropped {
		if u.partOf != "" && slices.ContainsFunc(dropped, func(d use) bool { return d.name == u.partOf }) {
			continue
		}
		n.mu.Lock()
		news := !n.warned[u.setting]
		n.warned[u.setting] = true
		n.mu.Unlock()
		if news {
			n.warn(u.warning)
		}
		if !slices.Contains(names, u.name) {
			names = append(names, u.name)
		}
	}
	return names
}
