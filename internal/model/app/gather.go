package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// maxUses bounds the calls of one response.
const maxUses = 1000

// A gathering puts together the calls of one response, which a stream may send
// in pieces and repeat. Where it cannot tell a repetition from a second call, it fails.
type gathering struct {
	calls   []*gathered
	byID    map[string]*gathered
	byIndex map[string]*gathered
	seen    map[string][]sighting // the calls of earlier events, by name
	closed  bool
}

type gathered struct {
	toolUse
	pieces strings.Builder // of its Arguments
}

// add takes the items of a document, or of one event. No two of them are the same call.
func (g *gathering) add(uses []toolUse) error {
	if g.byID == nil {
		g.byID, g.byIndex, g.seen = map[string]*gathered{}, map[string]*gathered{}, map[string][]sighting{}
	}
	known := len(g.calls)
	for _, use := range uses {
		if err := g.addOne(use); err != nil {
			return err
		}
	}
	if len(g.calls) > maxUses {
		return fmt.Errorf("there are over %d calls", maxUses)
	}
	for _, call := range g.calls[known:] {
		if call.index != "" {
			g.byIndex[call.index] = call
		}
		if call.id != "" {
			g.byID[call.id] = call
		}
		g.seen[call.Name] = append(g.seen[call.Name], call.sighting())
	}
	return nil
}

func (g *gathering) addOne(use toolUse) error {
	earlier := g.byID[use.id]
	if use.id == "" && use.Name == "" {
		earlier = g.byIndex[use.index]
	}
	switch {
	case earlier != nil:
		return earlier.merge(use)
	case use.Name == "":
		return fmt.Errorf(`%s has no "name"`, use.raw)
	case slices.ContainsFunc(g.seen[use.Name], use.sighting().mayRepeat):
		return fmt.Errorf(`two events hold a call of %s, and without an "id" they may be one call or two`, use.Name)
	}
	g.calls = append(g.calls, &gathered{toolUse: use})
	return nil
}

// A sighting is what can tell a call from another of the same tool.
type sighting struct{ id, arguments string }

func (u toolUse) sighting() sighting { return sighting{u.id, canonical(u.Arguments)} }

func (s sighting) mayRepeat(earlier sighting) bool {
	return (s.id == "" || earlier.id == "") &&
		(s.arguments == earlier.arguments || s.arguments == "{}" || earlier.arguments == "{}")
}

// merge adds what a later event says of the same call.
func (c *gathered) merge(later toolUse) error {
	c.Result = cmp.Or(later.Result, c.Result)
	if later.Name == "" && later.index != "" { // a piece, as in OpenAI's streams
		if c.pieces.Len() == 0 {
			c.pieces.WriteString(c.Arguments)
		}
		c.pieces.WriteString(later.Arguments)
		c.Arguments = c.pieces.String()
		return nil
	}
	switch had, has := canonical(c.Arguments), canonical(later.Arguments); {
	case later.Name != "" && later.Name != c.Name:
		return fmt.Errorf("calls of %s and %s have the same id", c.Name, later.Name)
	case has == "{}" || has == had:
	case had == "{}":
		c.Arguments = later.Arguments
	default:
		return fmt.Errorf("two calls of %s have the same id, and different arguments", c.Name)
	}
	return nil
}

// close takes the items of a stream's closing event, which lists every call of the stream.
func (g *gathering) close(uses []toolUse) error {
	all := gathering{closed: true}
	if err := all.add(uses); err != nil || len(uses) == 0 {
		return err
	}
	listed := map[string][]*gathered{}
	for _, call := range all.calls {
		listed[call.signature()] = append(listed[call.signature()], call)
	}
	for _, call := range g.calls {
		signature := call.signature()
		if again := all.byID[call.id]; again != nil {
			if err := call.merge(again.toolUse); err != nil {
				return err
			}
			again.ToolUse = call.ToolUse
		} else if len(listed[signature]) == 0 {
			return fmt.Errorf("the last event lists calls, but not an earlier one of %s", call.Name)
		}
		if same := listed[signature]; len(same) > 0 {
			same[0].Result, listed[signature] = cmp.Or(same[0].Result, call.Result), same[1:]
		}
	}
	*g = all
	return nil
}

// done returns the calls, in order.
func (g *gathering) done() (used []chat.ToolUse, _ error) {
	for _, call := range g.calls {
		use, err := call.whole()
		if err != nil {
			return nil, err
		}
		used = append(used, use)
	}
	return used, nil
}

// signature is the same for calls that look alike.
func (u toolUse) signature() string { return u.Name + "\n" + canonical(u.Arguments) }

// canonical returns arguments without regard to spaces and the order of keys.
func canonical(arguments string) string {
	if !json.Valid([]byte(arguments)) {
		return cmp.Or(arguments, "{}")
	}
	return gjson.Get(arguments, `@pretty:{"sortKeys":true,"indent":""}|@ugly`).Raw
}
