package redact

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/internal/model/wire"
)

// Raw does the work of [Wrap] for responses that are passed on undecoded. What
// holds no secret stays as it is, byte for byte.
type Raw struct{ inErrors, inReplies set }

// NewRaw takes the secrets that [Wrap] does.
func NewRaw(sent, unsent []string) *Raw {
	inErrors, inReplies := newSets(sent, unsent)
	return &Raw{inErrors, inReplies}
}

// Err returns err, or one like it whose whole chain is clean.
func (r *Raw) Err(err error) error {
	if err == nil || len(r.inErrors) == 0 {
		return err
	}
	return r.inErrors.error(err)
}

// Clean returns data without the secrets, even those that JSON's escapes disguise.
func (r *Raw) Clean(data []byte) []byte {
	if len(r.inReplies) == 0 {
		return data
	}
	if bytes.Contains(data, []byte(`\u00`)) {
		var v any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if decoder.Decode(&v) == nil {
			if plain, _ := json.Marshal(v); r.occurIn(plain) { // it came from JSON
				data = plain
			}
		}
	}
	if r.occurIn(data) {
		return []byte(r.inReplies.text(string(data)))
	}
	return data
}

func (r *Raw) occurIn(data []byte) bool {
	return slices.ContainsFunc(r.inReplies, func(secret string) bool { return bytes.Contains(data, []byte(secret)) })
}

// Events cleans a stream, in which a secret may be spread over several events.
// It holds back those whose text may turn out to begin one.
type Events struct {
	raw   *Raw
	paths []string
	next  func(wire.Event) error
	held  []textEvent
}

type textEvent struct {
	wire.Event
	path, text string
}

// Events returns a filter that sends on to next. Paths are where an event may
// have a piece of text, in gjson's syntax.
func (r *Raw) Events(paths []string, next func(wire.Event) error) *Events {
	return &Events{raw: r, paths: paths, next: next}
}

// Write takes the next event.
func (s *Events) Write(e wire.Event) error {
	if e.Data = s.raw.Clean(e.Data); len(s.raw.inReplies) == 0 || e.Name == "ping" {
		return s.next(e)
	}
	for _, path := range s.paths {
		if text := gjson.GetBytes(e.Data, path).Str; text != "" {
			s.held = append(s.held, textEvent{e, path, text})
			return s.release(s.settle())
		}
	}
	s.held = append(s.held, textEvent{Event: e})
	return s.Flush()
}

// Flush sends what is held.
func (s *Events) Flush() error { return s.release(len(s.held)) }

// settle cleans the held events, and returns how many of them are safe to send.
func (s *Events) settle() (n int) {
	var whole string
	for _, e := range s.held {
		whole += e.text
	}
	safe, doubtful := s.raw.inReplies.cut(whole)
	if safe+doubtful != whole {
		for i := range s.held {
			s.held[i].setText("")
		}
		s.held[len(s.held)-1].setText(safe + doubtful)
	}
	for room := len(safe); n < len(s.held) && len(s.held[n].text) <= room; n++ {
		room -= len(s.held[n].text)
	}
	return n
}

func (e *textEvent) setText(text string) {
	e.text = text
	e.Data, _ = sjson.SetBytes(e.Data, e.path, text) // the path has been read from it
}

func (s *Events) release(n int) error {
	for _, e := range s.held[:n] {
		if err := s.next(e.Event); err != nil {
			return err
		}
	}
	s.held = slices.Delete(s.held, 0, n)
	return nil
}
