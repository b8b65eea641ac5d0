package wire

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/astray-eval/astray/chat"
)

// A Relay is a client that can also send a request that is in its API's format already.
type Relay interface {
	// Relay sends req with the model's name, key and configured settings. The
	// caller must close the response's body.
	Relay(ctx context.Context, req Relayed) (*http.Response, error)
}

// A Relayed is a request in the format of the server that it goes to.
type Relayed struct {
	Path    string // below the API's version, such as "messages"
	Body    chat.Fields
	Version string // of Anthropic's API, that Body is written for; may be empty
}

// Encode returns the body, with each of settings merged in as by [Merge].
func (r Relayed) Encode(settings ...Object) ([]byte, error) {
	body := asObject(r.Body)
	for _, s := range settings {
		openObjects(body, s)
		Merge(body, s)
	}
	return Encode(body)
}

func asObject(fields chat.Fields) Object {
	o := make(Object, len(fields))
	for name, value := range fields {
		o[name] = value
	}
	return o
}

// openObjects decodes those objects in o that extra has fields for.
func openObjects(o, extra Object) {
	for name, value := range extra {
		inner, isObject := value.(Object)
		if !isObject {
			continue
		}
		var fields chat.Fields
		if raw, ok := o[name].(json.RawMessage); ok && json.Unmarshal(raw, &fields) == nil {
			o[name] = asObject(fields)
		}
		if own, ok := o[name].(Object); ok {
			openObjects(own, inner)
		}
	}
}

// An Event is one server-sent event.
type Event struct {
	Name string // may be empty
	Data []byte
}
