// Package api holds what the proxy's codecs share: the request that they decode
// to, the output that they encode to, and failures.
package api

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// An Object is a JSON object on its way out.
type Object = map[string]any

// A Codec reads the requests of one API, and writes its responses.
type Codec interface {
	// Decode reads a request's body, and leaves it as it is. A request that is to be
	// forwarded need not be translatable, and the Raw of its parts stays in this API's format.
	Decode(body chat.Fields, forwarded bool) (*Request, error)
	// NewEncoder returns the encoder of the response to req, from the named model.
	NewEncoder(out *Output, req *Request, model string) Encoder
	// Error returns the body of the response that reports f.
	Error(f *Failure) Object
	// ErrorEvent returns the event that reports f in a stream.
	ErrorEvent(f *Failure) (name string, data Object)
	// Observe adds to reply the text and the usage in a forwarded response, or in one of its events.
	Observe(data gjson.Result, reply *Observed) Progress
}

// A Splicer is a [Codec] that can put a remedy's work in a request that is forwarded.
type Splicer interface {
	// Splice returns the body of req with other messages.
	Splice(req *Request, messages []chat.Message) (chat.Fields, error)
}

// An Encoder writes one reply: by Whole, or by any calls of Piece and then Finish or Abort.
type Encoder interface {
	Whole(chat.Reply) *Failure
	// Piece streams a piece. The first of a tool call has the call's ID.
	Piece(chat.Delta)
	// Finish ends a stream that has had every piece of the reply. If it returns a
	// failure, the stream is still open, for the caller to report that.
	Finish(chat.Reply) *Failure
	// Abort ends a stream that has begun.
	Abort(*Failure)
}

// Progress is what an event of a forwarded stream says of the stream.
type Progress struct {
	Done, Failed bool
	NotePath     string // where in this event a [Note] goes, if it is the event for that
}

// Observed is what the log and the metrics get of a forwarded reply.
type Observed struct {
	Text  []byte
	Usage chat.Usage
}

// A Note is the field "astray" of a response.
type Note struct {
	Restated     string   `json:"restated,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	Dropped      []string `json:"dropped,omitempty"`
}

// NoteOf returns the note on a reply, or nil if there is nothing to say.
func NoteOf(reply chat.Reply) *Note {
	if reply.Restated == "" && reply.Conversation == "" && len(reply.Dropped) == 0 {
		return nil
	}
	return &Note{reply.Restated, reply.Conversation, slices.Compact(slices.Sorted(slices.Values(reply.Dropped)))}
}

// WithNote adds to o any note on a reply.
func WithNote(o Object, reply chat.Reply) Object {
	if note := NoteOf(reply); note != nil {
		o["astray"] = note
	}
	return o
}

// Raw returns the JSON of a value that is made of strings, numbers and valid JSON.
func Raw(v any) json.RawMessage {
	data, _ := json.Marshal(v) // such a value always encodes
	return data
}

// OrNull returns s, or nil if it is empty.
func OrNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
