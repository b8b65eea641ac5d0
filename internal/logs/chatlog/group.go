package chatlog

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
)

// distinctive is the length of text, with a reply in it, from which two histories
// that agree are one conversation although their system prompts differ.
// Applications put the time or retrieved passages there.
const distinctive = 200

// An index knows enough of each record to find those of one conversation.
// It holds hashes of 64 bits, where 0 is none. If two collide, merging still
// finds that the texts differ.
type index struct {
	records *spool
	entries []entry
	seed    maphash.Seed
	traces  map[uint64]trace
}

type entry struct {
	at   position
	time float64

	id, system, trace uint64
	end               uint64 // of its last state; see [index.states]
	turns             int32
	link              int32 // an earlier entry of its conversation, or itself
	kind              idKind
	agent             bool
}

// A trace is what the spans of one trace tell about each other.
type trace struct {
	id       string // of the conversation, which often only the outermost span has
	manyIDs  bool
	hasCalls bool // a span of a single call has its messages
}

func newIndex(records *spool) *index {
	return &index{records: records, seed: maphash.MakeSeed(), traces: map[uint64]trace{}}
}

func (x *index) hash(s string) uint64 {
	if s == "" {
		return 0
	}
	return maphash.String(x.seed, s)
}

func (x *index) extend(state uint64, kind byte, text string) uint64 {
	return maphash.Comparable(x.seed, [3]uint64{state, uint64(kind), x.hash(strings.TrimSpace(text))})
}

// states returns a hash for each point at which an earlier request of the
// conversation may have ended: after a message of the user, a step's calls, or a
// reply. The last is the record's own end, and request that of its last message
// of the user. A reply's hash leaves out the calls before it, since many
// applications drop those from the history.
func (x *index) states(r *record) (states []uint64, request uint64) {
	state, length, replied := x.hash(r.User), 0, false
	var system uint64
	if r.ID == "" || r.IDKind == requestID {
		system = x.hash(r.System)
	}
	add := func(state uint64) {
		if replied && length >= distinctive {
			system = 0
		}
		states = append(states, state^system)
	}
	for _, t := range r.Turns {
		state, length = x.extend(state, 'u', t.User), length+len(t.User)
		add(state)
		request = states[len(states)-1]
		calls := state
		for _, step := range t.Steps {
			for _, c := range step.ToolCalls {
				calls = x.extend(x.extend(calls, 'c', c.Name), 'i', c.ID)
			}
			if step.RunsTools {
				add(calls)
			}
		}
		if reply := t.Reply(); reply != nil {
			state, length, replied = x.extend(state, 'a', reply.Text), length+len(reply.Text), true
			add(state)
		}
	}
	return states, request
}

func (x *index) add(r *record) error {
	traceID := x.hash(r.Trace)
	if t := x.traces[traceID]; traceID != 0 && (r.ID != "" || len(r.Turns) > 0) {
		t.manyIDs = t.manyIDs || t.id != "" && r.ID != "" && t.id != r.ID
		t.id, t.hasCalls = cmp.Or(t.id, strings.Clone(r.ID)), t.hasCalls || len(r.Turns) > 0 && !r.Agent
		x.traces[traceID] = t
	}
	if len(r.Turns) == 0 {
		return nil
	}
	at, err := x.records.write(r)
	states, _ := x.states(r)
	x.entries = append(x.entries, entry{
		at: at, time: r.Time, id: x.hash(r.ID), system: x.hash(r.System), trace: traceID,
		end: states[len(states)-1], turns: int32(len(r.Turns)), kind: r.IDKind, agent: r.Agent,
	})
	return err
}

// A member is one record of a group.
type member struct {
	at position
	id string // its trace's, for want of its own
}

// groups yields the records that may be one conversation, in the order in which
// to merge them. The groups come in the order of their first records.
func (x *index) groups(ctx context.Context) (iter.Seq[[]member], error) {
	x.entries = slices.DeleteFunc(x.entries, func(e entry) bool { return e.agent && x.traces[e.trace].hasCalls })
	if err := x.linkHistories(ctx, x.settleIDs()); err != nil {
		return nil, err
	}

	// A chain is the entries that link to one root. A group is the chains whose
	// roots share an id and a system prompt; with another prompt, a chain is more
	// likely a call on the side, such as for a title.
	type place struct{ group, root, entry int32 }
	order := make([]place, len(x.entries))
	first := map[uint64]int32{}
	for i := range x.entries {
		p := place{root: x.root(int32(i)), entry: int32(i)}
		if root := x.entries[p.root]; root.id == 0 {
			p.group = p.root
		} else if group, ok := first[root.id^root.system]; ok {
			p.group = group
		} else {
			p.group, first[root.id^root.system] = p.root, p.root
		}
		order[i] = p
	}
	slices.SortFunc(order, func(p, q place) int {
		a, b := &x.entries[p.entry], &x.entries[q.entry]
		return cmp.Or(
			cmp.Compare(p.group, q.group),
			cmp.Compare(x.entries[p.root].time, x.entries[q.root].time), cmp.Compare(p.root, q.root),
			cmp.Compare(a.turns, b.turns), cmp.Compare(a.time, b.time), cmp.Compare(p.entry, q.entry))
	})
	return func(yield func([]member) bool) {
		var group []member
		for i, p := range order {
			e := x.entries[p.entry]
			group = append(group, member{e.at, x.traceID(e)})
			if i+1 == len(order) || order[i+1].group != p.group {
				if !yield(group) {
					return
				}
				group = group[:0]
			}
		}
	}, nil
}

func (x *index) traceID(e entry) string {
	if t := x.traces[e.trace]; !t.manyIDs {
		return t.id
	}
	return ""
}

// settleIDs gives spans the ids of their traces, and clears those that stand for
// one request. It returns how many entries have each id.
func (x *index) settleIDs() map[uint64]int32 {
	counts := map[uint64]int32{}
	for i := range x.entries {
		e := &x.entries[i]
		e.id = cmp.Or(e.id, x.hash(x.traceID(*e)))
		counts[e.id]++
	}
	for i := range x.entries {
		if e := &x.entries[i]; e.kind == requestID && e.id != 0 && counts[e.id] == 1 {
			delete(counts, e.id)
			e.id = 0
		}
	}
	return counts
}

// linkHistories links each entry to the one, of the same id, whose messages are
// the longest start of its own. An entry is continued only once, so two users who
// open alike stay two. If that start is taken by the same request, this is a retry.
func (x *index) linkHistories(ctx context.Context, idCounts map[uint64]int32) error {
	const none = -1
	free := map[uint64]int32{}                // by end: the first entry that is not yet continued
	nextFree := make([]int32, len(x.entries)) // the next entry with the same end
	for i, e := range slices.Backward(x.entries) {
		next, ok := free[e.end^e.id]
		if !ok {
			next = none
		}
		nextFree[i], free[e.end^e.id], x.entries[i].link = next, int32(i), int32(i)
	}
	continuedBy := map[uint64]int32{} // by request
	for i := range x.entries {
		e := &x.entries[i]
		if e.id != 0 && idCounts[e.id] == 1 {
			continue
		}
		r, err := x.records.read(e.at)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		states, request := x.states(r)
		for _, state := range slices.Backward(states[:len(states)-1]) {
			earlier, ok := free[state^e.id]
			if !ok {
				continue
			}
			if earlier != none {
				e.link, free[state^e.id], continuedBy[request^e.id] = x.root(earlier), nextFree[earlier], int32(i)
			} else if retried, ok := continuedBy[request^e.id]; ok {
				e.link = x.root(retried)
			}
			break
		}
	}
	return nil
}

// root returns the entry that the links from i end in.
func (x *index) root(i int32) int32 {
	for x.entries[i].link != i {
		e := &x.entries[i]
		e.link = x.entries[e.link].link // shortens the way for the next call
		i = e.link
	}
	return i
}
