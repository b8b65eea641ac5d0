package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// translate has the model answer a request, and sends its reply in the client's API.
func (p *proxy) translate(ctx context.Context, x *exchange) *api.Failure {
	req := x.request.Request
	req.Messages, _ = x.shown()
	if x.api != model.ChatAPI && p.compatible && !p.Upstream.Signs {
		req.Messages = liftMedia(req.Messages)
	}
	if x.api == model.MessagesAPI && p.compatible && req.Extra["top_k"] != nil { // OpenAI's APIs have none
		delete(req.Extra, "top_k")
		x.request.Drop("top_k")
	}
	req.Conversation = x.header.Get(conversationHeader)
	if schema := gjson.GetBytes(req.Extra["response_format"], "json_schema.schema"); schema.Exists() && !p.compatible {
		req.Schema = json.RawMessage(schema.Raw)
	}
	_, late := p.late.Load(x.api)
	s := &sender{
		enc: x.NewEncoder(x.out, x.request, p.name), out: x.out,
		packer: packer{sameFormat: x.api == model.ChatAPI}, holding: late || p.signs.Load(),
	}
	if x.request.Streams {
		if req.Stream = s.write; !late {
			ctx = wire.WithEarlyState(ctx, s.takeState)
		}
	}
	reply, err := p.Model.Complete(ctx, req)
	if err != nil {
		x.reply.Usage = reply.Usage
		f := x.failureOf(ctx, err)
		if x.reported = x.out.Streaming(); x.reported {
			s.enc.Abort(f)
		}
		return f
	}
	if model.Signed(reply.State) {
		p.signs.Store(true)
	}
	if s.missed(reply) {
		p.late.Store(x.api, true)
		x.request.Drop("reasoning")
	}
	if x.header.Get(x.betas) != "" {
		x.request.Drop(strings.ToLower(x.betas))
	}
	reply.Restated = cmp.Or(x.reply.Restated, reply.Restated)
	reply.Dropped = slices.Concat(reply.Dropped, x.request.Dropped())
	x.reply = reply

	reply.Usage = reply.Usage.Add(x.revision.usage)
	if x.request.Streams {
		return s.finish(reply)
	}
	return s.whole(reply)
}

// liftMedia moves the images and files in tools' results, where Chat Completions
// takes only text, to a message of the user's that follows those results.
func liftMedia(messages []chat.Message) []chat.Message {
	lifted := make([]chat.Message, 0, len(messages))
	var media []chat.Part
	for i, m := range messages {
		if m.Role == chat.Tool && len(m.Parts) > 0 {
			media = append(media, chat.Part{Text: "From the result of tool call " + m.ToolCallID + ":"})
			media = append(media, slices.DeleteFunc(slices.Clone(m.Parts), isText)...)
			m.Parts, m.Content = nil, cmp.Or(m.Content, "(See the next message.)")
		}
		lifted = append(lifted, m)
		if media != nil && (i == len(messages)-1 || messages[i+1].Role != chat.Tool) {
			lifted, media = append(lifted, chat.Message{Role: chat.User, Content: api.TextOf(media), Parts: media}), nil
		}
	}
	return lifted
}

func isText(p chat.Part) bool { return p.Text != "" }
