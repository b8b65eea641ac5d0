package chatlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// isSpan reports whether a record is a span or event of OpenTelemetry.
func isSpan(o object) bool {
	return o.has("attributes", "spanId", "span_id") && !o.has(messageFields...) ||
		slices.ContainsFunc(o, func(f field) bool { return strings.HasPrefix(f.name, "gen_ai") })
}

// readSpan reads a span by the conventions for generative AI, old or new.
// It reports whether the span is a call of a chat model or an agent.
func (b *builder) readSpan(span object) (isCall bool, err error) {
	attrs := attributesOf(span)
	b.Trace = cmp.Or(span.text("traceId", "trace_id"), span.get("context").Get("trace_id").Str)
	b.Time = timeOf(span.get("startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", "start_time", "timestamp"))
	b.ID, b.IDKind = attrs.text("gen_ai.conversation.id", "session.id"), sessionID
	b.User, b.Model = attrs.text("user.id", "enduser.id"), attrs.text("gen_ai.response.model", "gen_ai.request.model")

	operation := attrs.text("gen_ai.operation.name", "llm.request.type")
	if slices.Contains([]string{"execute_tool", "create_agent", "embeddings", "embedding", "retrieval"}, operation) {
		return false, nil
	}
	b.Agent = strings.HasPrefix(operation, "invoke_")
	input, inputErr := attrs.messages("gen_ai.input.messages", "gen_ai.prompt")
	output, outputErr := attrs.messages("gen_ai.output.messages", "gen_ai.completion")
	tools, toolsErr := attrs.messages("gen_ai.tool.definitions", "llm.request.functions")
	system, systemErr := attrs.messages("gen_ai.system_instructions", "")
	if err := cmp.Or(inputErr, outputErr, toolsErr, systemErr); err != nil {
		return true, err
	}
	if !input.Exists() {
		if b.Agent || operation == "" && b.Model == "" {
			return false, nil
		}
		return true, errors.New("the span has no messages; have the instrumentation capture their content, " +
			"as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
	}
	if span.get("droppedAttributesCount").Int() > 0 && attrs.has("gen_ai.prompt.0.role", "gen_ai.prompt.0.content") {
		return true, errors.New("the span has lost attributes; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT")
	}

	if inner := input.Get("messages"); input.IsObject() && inner.IsArray() {
		input = inner // the whole request
	}
	if output.IsArray() && attrs.get("gen_ai.request.choice.count").Int() > 1 {
		output = output.Get("0")
	}
	if err := b.addMessages(system, chat.System); err != nil {
		return true, fmt.Errorf("the system instructions: %w", err)
	}
	if err := b.addMessages(input, chat.User); err != nil {
		return true, fmt.Errorf("the input: %w", err)
	}
	if err := b.addResponse(output); err != nil {
		return true, fmt.Errorf("the output: %w", err)
	}
	return true, b.addTools(tools)
}

// attributes are a span's, by their whole dotted names.
type attributes struct{ object }

// attributesOf gathers the attributes of a span and its events. They may be
// OTLP's list, an object, or the fields of the span itself.
func attributesOf(span object) attributes {
	var a attributes
	for _, event := range span.get("events").Array() {
		a.addAll(event.Get("attributes"))
	}
	for _, f := range span {
		if f.name == "attributes" {
			a.addAll(unquoted(f.value))
		} else {
			a.add(strings.TrimPrefix(f.name, "attributes."), f.value)
		}
	}
	return a
}

func (a *attributes) addAll(v gjson.Result) {
	v.ForEach(func(name, value gjson.Result) bool {
		if v.IsArray() {
			pair := objectOf(value)
			name, value = pair.get("key"), untyped(pair.get("value"))
		}
		a.add(name.Str, value)
		return true
	})
}

// add also takes attributes that an exporter has nested: {"gen_ai": {"input": {"messages": …}}}.
func (a *attributes) add(name string, v gjson.Result) {
	isContent := name == "gen_ai.prompt" || name == "gen_ai.completion" || strings.Count(name, ".") > 1
	if !v.IsObject() || !strings.HasPrefix(name, "gen_ai") || isContent {
		a.object = append(a.object, field{name, v})
		return
	}
	for _, f := range objectOf(v) {
		a.add(name+"."+f.name, f.value)
	}
}

// untyped turns OTLP's {"stringValue": "a"} into "a", and so for lists and maps.
func untyped(v gjson.Result) gjson.Result {
	o := objectOf(v)
	if len(o) != 1 {
		return v
	}
	var items []string
	switch kind, value := o[0].name, o[0].value; kind {
	case "intValue", "int_value":
		return gjson.Parse(strconv.FormatInt(value.Int(), 10))
	case "arrayValue", "array_value":
		for _, item := range value.Get("values").Array() {
			items = append(items, cmp.Or(untyped(item).Raw, "null"))
		}
		return gjson.Parse("[" + strings.Join(items, ",") + "]")
	case "kvlistValue", "kvlist_value":
		for _, item := range value.Get("values").Array() {
			pair := objectOf(item)
			items = append(items, quoted(pair.text("key"))+":"+cmp.Or(untyped(pair.get("value")).Raw, "null"))
		}
		return gjson.Parse("{" + strings.Join(items, ",") + "}")
	default:
		return value
	}
}

func quoted(s string) string {
	text, _ := json.Marshal(s) // a string cannot fail
	return string(text)
}

var (
	messagesInString = lazyre.New(`^\s*(\[\s*\{\s*["']|\{\s*"(role|content|messages|choices)")`)
	partsInString    = lazyre.New(`^\[\s*\{\s*"(type"\s*:\s*"(\w*text|image\w*|tool_\w+)|text)"`)
	numberedName     = lazyre.New(`^(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.(?:function\.)?)?(\w+)$`)
)

// messages returns the value of an attribute, with any JSON in a string decoded.
// The older name may also be spread over attributes such as older.0.role.
func (a attributes) messages(name, older string) (gjson.Result, error) {
	v := a.get(name, older)
	if !v.Exists() && older != "" {
		return a.numbered(older + ".")
	}
	mustBeJSON := strings.HasSuffix(name, ".messages") && a.get(name).Type == gjson.String
	if mustBeJSON || v.Str == "[]" || messagesInString().MatchString(v.Str[:min(len(v.Str), 256)]) {
		if v = unquoted(v); v.Type == gjson.String {
			return v, fmt.Errorf("%s is not valid JSON; if it is cut short, raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", name)
		}
	}
	return v, nil
}

// numbered makes a list of the attributes prefix0.role, prefix0.tool_calls.0.name and so on.
func (a attributes) numbered(prefix string) (gjson.Result, error) {
	fields := map[int][]string{}        // of each message, as JSON
	calls := map[int]map[int][]string{} // and of each of its calls
	for _, f := range a.object {
		rest, ok := strings.CutPrefix(f.name, prefix)
		if !ok {
			continue
		}
		m := numberedName().FindStringSubmatch(strings.Replace(rest, ".function_call.", ".tool_calls.0.", 1))
		if m == nil && strings.Contains(rest+".", ".content.") {
			return f.value, fmt.Errorf("the attribute %.60q is of no form that astray knows", f.name)
		} else if m == nil {
			continue
		}
		if m[3] == "content" && partsInString().MatchString(f.value.Str[:min(len(f.value.Str), 256)]) {
			f.value = unquoted(f.value)
		}
		i, _ := strconv.Atoi(m[1])
		pair := quoted(m[3]) + ":" + cmp.Or(f.value.Raw, "null")
		if j, err := strconv.Atoi(m[2]); err != nil {
			fields[i] = append(fields[i], pair)
		} else if calls[i] == nil {
			calls[i] = map[int][]string{j: {pair}}
		} else {
			calls[i][j] = append(calls[i][j], pair)
		}
	}
	for i := range calls {
		list, whole := listOf(calls[i])
		if !whole {
			return list, fmt.Errorf("%s%d lacks some of its calls", prefix, i)
		}
		fields[i] = append(fields[i], `"tool_calls":`+list.Raw)
	}
	list, whole := listOf(fields)
	if !whole {
		return list, fmt.Errorf("some of the attributes %sN are missing; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", prefix)
	}
	return list, nil
}

// listOf returns a list of the objects with the given fields, and whether their numbers have no gap.
func listOf(fields map[int][]string) (list gjson.Result, whole bool) {
	if len(fields) == 0 {
		return list, true
	}
	objects := make([]string, len(fields))
	for i := range objects {
		if fields[i] == nil {
			return list, false
		}
		// Emitters leave out empty content.
		objects[i] = `{"content":null,` + strings.Join(fields[i], ",") + "}"
	}
	return gjson.Parse("[" + strings.Join(objects, ",") + "]"), true
}
