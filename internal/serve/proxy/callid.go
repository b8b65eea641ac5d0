package proxy

// A model may need its signed reasoning back with the result of a tool call. The
// one thing that every client returns then is the call's id. So that is where the
// reasoning travels, and the proxy has nothing to remember.

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// idMark parts the model's own id from the payload. Both mark and payload keep to
// the characters that Anthropic allows in an id.
const idMark = "__astray1_"

// A payload is what an id carries, as JSON in base64.
type payload struct {
	State json.RawMessage `json:"state,omitempty"` // of the reply so far; the last call to have one counts
	Extra chat.Fields     `json:"extra,omitempty"` // of the call
}

// A packer makes the ids that a client gets.
type packer struct {
	// sameFormat says that the client speaks Chat Completions, and so sees plain
	// reasoning and a call's unknown fields just as the server sent them.
	sameFormat bool
}

// needs reports whether a reply's state must travel in an id.
func (p packer) needs(state json.RawMessage) bool {
	return len(state) > 0 && (!p.sameFormat || model.Signed(state))
}

// announcesState reports whether a piece shows that its reply will have such a state.
func (p packer) announcesState(d chat.Delta) bool {
	return d.Reasoning != "" && !p.sameFormat || bytes.Contains(d.Extra["delta"], []byte(`"reasoning_details":[{`))
}

// pack returns the id of a call, with the given state if that must travel.
func (p packer) pack(call chat.ToolCall, state json.RawMessage) string {
	var load payload
	if p.needs(state) {
		load.State = state
	}
	if !p.sameFormat || call.Extra["extra_content"] != nil { // which holds Gemini's signature
		load.Extra = call.Extra
	}
	id := wire.CallID(call.ID)
	if load.State == nil && len(load.Extra) == 0 {
		return id
	}
	return id + idMark + base64.RawURLEncoding.EncodeToString(api.Raw(load))
}

// unpackIDs gives a request's calls and results the model's own ids back, and its
// messages what those carried. Reasoning that came in any other way is dropped.
func unpackIDs(req *api.Request) {
	for i := range req.Messages {
		m := &req.Messages[i]
		m.ToolCallID, _, _ = strings.Cut(m.ToolCallID, idMark)
		reasoned, cut := m.State != nil, false
		m.State = nil
		for j := range m.ToolCalls {
			cut = !unpack(m, &m.ToolCalls[j]) || cut
		}
		if cut || reasoned && m.State == nil {
			req.Drop("reasoning")
		}
	}
}

// unpack reports whether a call's id was whole. A client may have shortened it.
func unpack(m *chat.Message, call *chat.ToolCall) bool {
	id, encoded, marked := strings.Cut(call.ID, idMark)
	if !marked {
		return true
	}
	call.ID = id
	var load payload
	if data, err := base64.RawURLEncoding.DecodeString(encoded); err != nil || json.Unmarshal(data, &load) != nil {
		return false
	}
	if load.Extra != nil {
		maps.Copy(load.Extra, call.Extra)
		call.Extra = load.Extra
	}
	if load.State != nil {
		m.State = load.State
		if !slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.Text == "" }) {
			m.Parts = nil // state goes only with plain text
		}
	}
	return true
}
