package chatlog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/charmap"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A record is one entry of a log: a whole conversation, or one request with the
// history up to there. A span that is no call of a model has no Turns.
type record struct {
	Conversation

	IDKind idKind
	User   string  // the id of the person, if the log has one
	Time   float64 // in the log's own unit, or 0
	Trace  string  // the id of a span's trace
	Agent  bool    // the span is an agent's whole run, which its trace may also have call by call
}

// An idKind says what a record's id stands for.
type idKind int8

const (
	recordID  idKind = iota // "id": records with different ones are different conversations
	requestID               // the same, but only if it comes more than once
	sessionID               // all its records are one conversation, even if they lack the history
)

var (
	sessionFields = []string{
		"conversation_id", "conversationId", "thread_id", "threadId", "chat_id", "chatId", "session_id", "sessionId",
	}
	messageFields = []string{"messages", "conversations", "conversation", "input"}
	replyFields   = []string{"response", "response_body", "output", "completion", "reply", "choices"}

	providerID = lazyre.New(`^(chatcmpl|req|resp|msg)[-_]`)
)

// parseRecord tells a record's form by its fields.
func parseRecord(raw []byte) (*record, error) {
	if !utf8.Valid(raw) {
		raw, _ = charmap.Windows1252.NewDecoder().Bytes(raw) // any byte is valid there
	}
	text := string(raw)
	if err := checkSyntax(text); err != nil {
		return nil, err
	}
	v := gjson.Parse(text)
	o, b := objectOf(v), new(builder)
	var err error
	switch {
	case v.IsArray():
		err = b.addMessages(v, chat.User)
	case o.has("mapping"):
		err = b.readChatGPT(o)
	case !o.has("messages", "conversations", "request") && isSpan(o):
		var isCall bool
		if isCall, err = b.readSpan(o); err == nil && !isCall {
			return &b.record, nil
		}
	default:
		err = b.readMessages(o)
	}
	if err != nil {
		return nil, err
	}
	return b.finish()
}

// readMessages reads a conversation or request in the form of OpenAI, Anthropic
// or ShareGPT, with any response that is logged beside it.
func (b *builder) readMessages(o object) error {
	request, wrapped := o, false
	if inner := body(o.get("request", "request_body", "body", "input")); inner.has(messageFields...) {
		request, wrapped = inner, true
	}
	var messages gjson.Result
	for _, name := range messageFields {
		v := unquoted(request.get(name))
		if !messages.Exists() && (v.IsArray() || name == "input" && v.Str != "" && request.has("model")) {
			messages = v
		}
	}
	if !messages.Exists() {
		return errors.New(`has no list of "messages" or "conversations", nor the fields of a ChatGPT export or a span`)
	}

	b.Model = cmp.Or(request.get("model").Str, o.get("model").Str)
	if err := b.addMessages(request.get("system", "instructions", "system_prompt"), chat.System); err != nil {
		return fmt.Errorf("the system prompt: %w", err)
	}
	if err := b.addTools(request.get("tools", "functions")); err != nil {
		return err
	}
	if err := b.addMessages(messages, chat.User); err != nil {
		return err
	}
	// Beside a finished conversation, a field such as "output" means something else.
	paired := wrapped || o.has(replyFields...) && !b.endsInReply()
	if paired {
		if err := b.addResponse(o.get(replyFields...)); err != nil {
			return fmt.Errorf("the response: %w", err)
		}
	}

	b.ID, b.Time = o.text("id"), timeOf(o.get("timestamp", "time", "created_at", "created"))
	if paired || providerID().MatchString(b.ID) {
		b.IDKind = requestID
	}
	for _, from := range []object{objectOf(request.get("metadata")), objectOf(o.get("metadata")), request, o} {
		if id := from.text(sessionFields...); id != "" {
			b.ID, b.IDKind = id, sessionID
		}
		b.User = cmp.Or(from.text("user_id", "user"), b.User)
	}
	if request.text("previous_response_id") != "" && b.IDKind != sessionID {
		return errors.New(`its history is on the server ("previous_response_id"); log a "conversation_id" beside it`)
	}
	return nil
}

// body returns a logged request or response without the status and headers around it.
func body(v gjson.Result) object {
	o := objectOf(unquoted(v))
	if inner := objectOf(unquoted(o.get("body"))); inner != nil {
		return inner
	}
	return o
}

// addResponse adds the reply in the body of a response, or in a part of one.
// A failed request has none.
func (b *builder) addResponse(v gjson.Result) error {
	o := body(v)
	b.Model = cmp.Or(o.get("model").Str, b.Model)
	switch {
	case o.get("choices").Exists():
		return b.addResponse(o.get("choices"))
	case o.get("output").IsArray():
		return b.addMessages(o.get("output"), chat.Assistant)
	case o.get("message").IsObject():
		return b.addMessages(o.get("message"), chat.Assistant)
	case o.get("error").Exists():
		return nil
	case o.has("role", "content"):
		return b.addMessage(o, chat.Assistant)
	case v.IsArray() && v.Get("0.message").IsObject():
		return b.addResponse(v.Get("0"))
	case strings.HasPrefix(v.Str, "data: ") || strings.HasPrefix(v.Str, "event: "):
		return errors.New("is a stream of events; log the whole reply")
	}
	return b.addMessages(v, chat.Assistant)
}

// addTools takes tools in the form of any API, or as JSON in a string.
func (b *builder) addTools(v gjson.Result) error {
	if v = unquoted(v); !v.IsArray() && textOf(v) != "" {
		return fmt.Errorf("the tools are %s, want a list", brief(v))
	}
	for _, tool := range v.Array() {
		o := objectOf(unquoted(tool))
		if function := objectOf(o.get("function")); function != nil {
			o = function
		}
		if name := cmp.Or(o.text("name", "type"), tool.Str); name != "" {
			spec := chat.ToolSpec{Name: name, Description: o.text("description")}
			if schema := unquoted(o.get("parameters", "input_schema")); schema.IsObject() && gjson.Valid(schema.Raw) {
				spec.Parameters = []byte(textOf(schema))
			}
			b.Tools = append(b.Tools, spec)
		}
	}
	return nil
}

// timeOf returns a number that sorts as the time does, or 0.
func timeOf(v gjson.Result) float64 {
	if v.Type == gjson.String {
		// Python and SQL write a space for the T, and the zone in several ways or not at all.
		text := strings.Replace(v.Str, " ", "T", 1)
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " MST"} {
			if t, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil {
				return float64(t.UnixNano())
			}
		}
	}
	return v.Float()
}
