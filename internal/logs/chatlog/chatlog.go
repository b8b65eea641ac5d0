// Package chatlog reads the conversations in people's chat logs.
// docs/audit.md lists the forms.
//
// Reading has three stages. Each file is split into records, which are parsed
// and put in a temporary file. Then hashes of their histories tell which belong
// together. Last, each such group is read back and merged. So memory holds the
// text of only one conversation at a time.
package chatlog

import (
	"context"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// The limits on input, beside [data.MaxDepth].
const (
	maxFile   = 8 << 30  // bytes, once unpacked
	maxRecord = 64 << 20 // bytes of one line, array element or span, and of a joined conversation's text
	// maxUnreadable is how many unreadable records a file may begin with.
	maxUnreadable = 10_000
)

// A Conversation is one chat of a log.
type Conversation struct {
	ID     string // the log's own, or else Place; "#2" and so on make it unique within one Read
	Place  string // file:line; of the last request, if several were joined
	Model  string // empty if the log does not tell
	System string
	Tools  []chat.ToolSpec

	// Greeting is what the assistant said before the user's first message.
	Greeting string
	// Turns has one turn for each message of the user, and at least one. A turn
	// has no steps if the user spoke again, or the log ends, before any reply.
	// It has no Reply if it stops at a tool call.
	Turns []transcript.Turn
	// Media says that a message held more than text. "[image]", "[audio]" or
	// "[file]" stands in its place.
	Media bool
	// Retries counts the replies that Turns leaves out, because their request
	// was made again and got another.
	Retries int
}

// Read passes the conversations in the files to each, one at a time, and stops
// at its first error. A path may also be a folder, or "-" for standard input.
//
// What cannot be read goes to skipped, as an error that begins with its place,
// and the rest goes on. A file that is missing, is no text, or is past a limit
// ends Read with an error. Both happen before the first conversation is passed.
func Read(ctx context.Context, paths []string, each func(Conversation) error, skipped func(error)) error {
	files, err := listFiles(paths)
	if err != nil {
		return err
	}
	records, err := newSpool()
	if err != nil {
		return err
	}
	defer records.close()

	index := newIndex(records)
	for _, file := range files {
		err := openFile(file, func(s *splitter) error { return readRecords(ctx, s, index, skipped) })
		if err != nil {
			return err
		}
	}
	groups, err := index.groups(ctx)
	if err != nil {
		return err
	}
	ids := uniqueIDs{}
	emit := func(c Conversation) error {
		c.ID = ids.take(c.ID)
		return each(c)
	}
	for group := range groups {
		if err := mergeGroup(ctx, records, group, emit); err != nil {
			return err
		}
	}
	return nil
}

// readRecords adds the records of one file to the index.
func readRecords(ctx context.Context, s *splitter, index *index, skipped func(error)) error {
	read, unreadable := 0, 0
	for s.next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		var r *record
		err := s.fault
		if err == nil {
			r, err = parseRecord(s.text)
		}
		if err != nil {
			err = fmt.Errorf("%s: %s%w", s.place(), s.whichRecord(), err)
			if unreadable++; read == 0 && unreadable > maxUnreadable {
				return fmt.Errorf("%w; none of the %d records before it could be read either", err, maxUnreadable)
			}
			skipped(err)
			continue
		}
		if len(r.Turns) > 0 {
			read++
		}
		r.Place = s.place()
		if err := index.add(r); err != nil {
			return err
		}
	}
	if s.err == nil && read+unreadable == 0 {
		skipped(errors.New(s.name + ": holds no conversation"))
	}
	return s.err
}

// uniqueIDs counts how often each id has been asked for.
type uniqueIDs map[string]int

func (u uniqueIDs) take(id string) string {
	if u[id]++; u[id] == 1 {
		return id
	}
	return u.take(fmt.Sprintf("%s#%d", id, u[id]))
}
