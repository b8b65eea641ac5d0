package gguf

import "strings"

// callsAsText goes before a chat template, and moves each message's tool calls into its text.
const callsAsText = `{%- set rewritten = namespace(messages=[], text="") -%}
{%- for message in messages -%}
	{%- if message.tool_calls -%}
		{%- set rewritten.text = message.content if message.content is string else "" -%}
		{%- for call in message.tool_calls -%}
			{%- set arguments = call.function.arguments -%}
			{%- set rewritten.text = rewritten.text ~ ("\n" if rewritten.text else "")
				~ '<tool_call>\n{"name": "' ~ call.function.name ~ '", "arguments": '
				~ (arguments if arguments is string else arguments | tojson) ~ '}\n</tool_call>' -%}
		{%- endfor -%}
		{%- set message = {"role": message.role, "content": rewritten.text} -%}
	{%- endif -%}
	{%- set rewritten.messages = rewritten.messages + [message] -%}
{%- endfor -%}
{%- set messages = rewritten.messages -%}
{{- "" }}`

// withToolCalls completes a template that, like SmolLM3's, tells the model how
// to write a call, but leaves it to the caller to put past calls in the messages'
// text. Under llama.cpp such a model would not see the calls that it made, and
// its new ones would come back as text, since llama.cpp learns how to read a call
// from how the template writes one. Messages without calls are rendered as before.
func withToolCalls(template string) string {
	asksForCalls := strings.Contains(template, "<tool_call>") && strings.Contains(template, "<args-json-object>")
	if !asksForCalls || strings.Contains(template, "tool_calls") {
		return template
	}
	return callsAsText + template
}
