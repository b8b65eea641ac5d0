package chatlog

import (
	"cmp"
	"context"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// mergeGroup passes emit the conversations in a group of records: one, unless
// their histories part.
func mergeGroup(ctx context.Context, records *spool, group []member, emit func(Conversation) error) error {
	var m *merger
	for _, member := range group {
		r, err := records.read(member.at)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		r.ID = cmp.Or(r.ID, member.id)
		if m != nil && m.add(r) {
			continue
		}
		if m != nil {
			if err := emit(m.conversation()); err != nil {
				return err
			}
		}
		m = &merger{Conversation: r.Conversation, repeats: len(r.Turns) > 1}
	}
	return emit(m.conversation())
}

// A merger makes one conversation of the requests that repeat its history.
type merger struct {
	Conversation
	start int // the turn at which the last record's history began
	added int // bytes of text in the turns that later records have added
	// repeats says that a record has held earlier turns. One with none then starts anew.
	repeats bool
}

func (m *merger) conversation() Conversation {
	m.ID = cmp.Or(m.ID, m.Place)
	return m.Conversation
}

// add merges r, and reports whether it belongs to the conversation.
func (m *merger) add(r *record) bool {
	start, ok := m.align(r)
	if !ok || m.added > maxRecord {
		return false
	}
	m.start, m.Media, m.repeats = start, m.Media || r.Media, m.repeats || len(r.Turns) > 1
	known := m.Turns[start:]
	isLatest := len(r.Turns) >= len(known)
	for i, t := range r.Turns {
		if i >= len(known) {
			m.Turns, m.added = append(m.Turns, t), m.added+textSize(t)
			continue
		}
		old := &m.Turns[start+i]
		differs := old.Reply() != nil && t.Reply() != nil && !sameReply(*old, t)
		if differs && i == len(r.Turns)-1 {
			m.Retries++
		}
		if differs && isLatest || !differs && progress(t) > progress(*old) {
			*old = t
		}
	}
	if isLatest {
		m.ID, m.Place, m.Model = cmp.Or(r.ID, m.ID), r.Place, cmp.Or(r.Model, m.Model)
		m.System = cmp.Or(r.System, m.System)
		if r.Tools != nil {
			m.Tools = r.Tools
		}
	}
	return true
}

// align returns the turn at which r's history begins. Within a session, that may
// be later than before: an application may send only the last few turns, or only
// the new message.
func (m *merger) align(r *record) (start int, ok bool) {
	starts := []int{m.start}
	if r.IDKind == sessionID && r.ID != "" && (len(r.Turns) > 1 || !m.repeats) {
		starts = append(starts, len(m.Turns)-len(r.Turns), len(m.Turns)-len(r.Turns)+1)
	}
	for _, start := range starts {
		// Where each request holds one turn, the same words after a reply are the user's again.
		saidAgain := len(r.Turns) == 1 && start > 0 && start < len(m.Turns) && m.Turns[start].Reply() != nil
		if start >= m.start && !saidAgain && agree(m.Turns[start:], r.Turns) {
			return start, true
		}
	}
	return 0, false
}

// agree reports whether one history is the start of the other, but for the
// shorter one's last reply.
func agree(a, b []transcript.Turn) bool {
	n := min(len(a), len(b))
	for i := range n {
		if strings.TrimSpace(a[i].User) != strings.TrimSpace(b[i].User) || i < n-1 && !sameReply(a[i], b[i]) {
			return false
		}
	}
	return true
}

func sameReply(a, b transcript.Turn) bool {
	x, y := a.Reply(), b.Reply()
	return x == nil || y == nil || strings.TrimSpace(x.Text) == strings.TrimSpace(y.Text)
}

// progress ranks the copies of one turn by how much of it they hold.
func progress(t transcript.Turn) (rank int) {
	for _, step := range t.Steps {
		rank += 1 + len(step.Results) + len(step.ToolsUsed)
	}
	if t.Reply() != nil {
		rank += maxRecord
	}
	return rank
}

func textSize(t transcript.Turn) int {
	size := len(t.User) + len(t.Said())
	for _, c := range t.Calls() {
		size += len(c.Arguments) + len(c.Result)
	}
	return size
}
