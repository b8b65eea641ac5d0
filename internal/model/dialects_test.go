package model_test

import (
	"cmp"
	"fmt"
	"strings"
)

// A dialect is one provider's wire format, written out by hand so that it
// shares nothing with the client under test. Paths are dotted, into the JSON of a request.
type dialect struct {
	provider, base    string // base follows the server's address in a spec
	api               string // as in a model's config
	path, streamPath  string
	keyEnv, keyHeader string

	// Where a request holds each thing.
	system, lastText, temperature, limit, schema, effort, tool, toolCall, toolResult, image string

	text      func(text string) string // a reply of 10,000 tokens in, 8,000 of them cached, and 500 out, 300 of them reasoning
	thoughts  string                   // no text, but "it is 42" as reasoning, and cut off
	refusal   string
	noUsage   string
	callsTool string                        // add, with {"a":1}
	stream    func(pieces ...string) string // those pieces, then the call of callsTool, the usage of text, and the end
	thinking  string                        // the format of an event with a piece of reasoning
	streamErr string                        // an overload, in a stream
	errorBody func(message string) string
	overflow  string // with status 400

	// A response with some text or none, a reason, 100 tokens in and so many out; whole, and as a stream.
	ended, endedStream func(text, reason string, tokens int) string
}

func (d dialect) name() string { return strings.TrimSpace(d.provider + " " + d.api) }

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func orNull(text string) string {
	if text == "" {
		return "null"
	}
	return fmt.Sprintf("%q", text)
}

func each(format string, pieces []string, rest ...string) (events []string) {
	for _, p := range pieces {
		events = append(events, fmt.Sprintf(format, p))
	}
	return append(events, rest...)
}

const openaiUsage = `"usage":{"prompt_tokens":10000,"completion_tokens":500,"total_tokens":10500,
	"prompt_tokens_details":{"cached_tokens":8000},"completion_tokens_details":{"reasoning_tokens":300}}`

func openaiEnded(text, reason string, tokens int) string {
	return fmt.Sprintf(`{"choices":[{"finish_reason":%s,"message":{"content":%s}}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":%d}}`, orNull(reason), orNull(text), tokens)
}

var openaiDialect = dialect{
	ended: openaiEnded,
	endedStream: func(text, reason string, tokens int) string {
		return sse(fmt.Sprintf(`{"choices":[{"delta":{"content":%s}}]}`, orNull(text)),
			fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%s}]}`, orNull(reason)),
			fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":%d}}`, tokens), "[DONE]")
	},
	provider: "openai", base: "/v1", path: "/v1/chat/completions", streamPath: "/v1/chat/completions",
	keyEnv: "OPENAI_API_KEY", keyHeader: "Authorization",
	system: "messages.0.content", lastText: "messages.3.content", temperature: "temperature", limit: "max_tokens",
	schema: "response_format.json_schema.schema", effort: "reasoning_effort", tool: "tools.0.function.parameters",
	toolCall: "messages.1.tool_calls.0.function.name", toolResult: "messages.2.content", image: "messages.0.content.1.image_url.url",
	text: func(text string) string {
		return fmt.Sprintf(`{"id":"c1","object":"chat.completion","choices":[{"index":0,"finish_reason":"stop",
			"message":{"role":"assistant","content":%q,"refusal":null}}],%s}`, text, openaiUsage)
	},
	thoughts: `{"choices":[{"finish_reason":"length","message":{"content":null,"reasoning_content":"it is 42"}}]}`,
	refusal:  `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`,
	noUsage:  `{"choices":[{"finish_reason":"stop","message":{"content":"hi"}}],"usage":null}`,
	callsTool: `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,
		"tool_calls":[{"id":"t1","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}}]}}]}`,
	stream: func(pieces ...string) string {
		return ": keep-alive\n\n" + sse(each(`{"choices":[{"index":0,"delta":{"content":%q},"finish_reason":null}],"usage":null}`, pieces,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"t1","type":"function","function":{"name":"add","arguments":"{\"a\""}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}}]}`,
			`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`,
			`{"choices":[],`+strings.ReplaceAll(openaiUsage, "\n", "")+`}`, `[DONE]`)...)
	},
	thinking:  sse(`{"choices":[{"delta":{"reasoning_content":%q}}]}`),
	streamErr: sse(`{"error":{"message":"overloaded","type":"server_error","code":null}}`),
	errorBody: func(message string) string {
		return fmt.Sprintf(`{"error":{"message":%q,"type":"error","param":null,"code":null}}`, message)
	},
	overflow: `{"error":{"message":"Too long.","type":"invalid_request_error","param":"messages","code":"context_length_exceeded"}}`,
}

var azureDialect = func() dialect {
	d := openaiDialect
	d.provider, d.base, d.path, d.streamPath = "azure", "", "/openai/v1/chat/completions", "/openai/v1/chat/completions"
	d.keyEnv, d.keyHeader, d.limit = "AZURE_OPENAI_API_KEY", "Api-Key", "max_completion_tokens"
	d.refusal = `{"choices":[{"finish_reason":"content_filter","message":{"role":"assistant"},"content_filter_results":{}}]}`
	d.stream = func(pieces ...string) string {
		return sse(`{"choices":[],"prompt_filter_results":[]}`) + openaiDialect.stream(pieces...)
	}
	return d
}()

const responsesUsage = `"usage":{"input_tokens":10000,"output_tokens":500,"total_tokens":10500,` +
	`"input_tokens_details":{"cached_tokens":8000},"output_tokens_details":{"reasoning_tokens":300}}`

const responsesCall = `{"type":"function_call","id":"fc_1","call_id":"t1","name":"add","arguments":"{\"a\":1}"}`

func responsesMessage(text string) string {
	return fmt.Sprintf(`{"type":"message","id":"msg_1","role":"assistant",`+
		`"content":[{"type":"output_text","text":%q}]}`, text)
}

// responsesOutput returns a completed response with the usage of a dialect's text.
func responsesOutput(items ...string) string {
	return `{"id":"resp_1","object":"response","model":"m-1","status":"completed","error":null,` +
		`"incomplete_details":null,"output":[` + strings.Join(items, ",") + `],` + responsesUsage + `}`
}

func responsesEnded(text, status string, tokens int) string {
	return fmt.Sprintf(`{%s,"output":[%s],"usage":{"input_tokens":100,"output_tokens":%d}}`,
		status, responsesMessage(text), tokens)
}

const responsesTextDelta = `{"type":"response.output_text.delta","item_id":"msg_1","delta":%q}`

var responsesDialect = dialect{
	// A reason stands in the status of a whole response, and in the details of a streamed one.
	ended: func(text, reason string, tokens int) string {
		return responsesEnded(text, `"status":`+orNull(reason), tokens)
	},
	endedStream: func(text, reason string, tokens int) string {
		last, status := "completed", `"status":"completed"`
		if reason != "" {
			last, status = "incomplete", `"status":"incomplete","incomplete_details":{"reason":`+orNull(reason)+`}`
		}
		return sse(fmt.Sprintf(responsesTextDelta, text),
			`{"type":"response.`+last+`","response":`+responsesEnded(text, status, tokens)+`}`)
	},
	provider: "openai", api: "responses", base: "/v1", path: "/v1/responses", streamPath: "/v1/responses",
	keyEnv: "OPENAI_API_KEY", keyHeader: "Authorization",
	system: "input.0.content", lastText: "input.3.content", temperature: "temperature", limit: "max_output_tokens",
	schema: "text.format.schema", effort: "reasoning.effort", tool: "tools.0.parameters",
	toolCall: "input.1.name", toolResult: "input.2.output", image: "input.0.content.1.image_url",
	text: func(text string) string { return responsesOutput(responsesMessage(text)) },
	thoughts: `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"reasoning",
		"id":"rs_1","encrypted_content":"xyz","summary":[{"type":"summary_text","text":"it is 42"}]}]}`,
	refusal:   responsesOutput(`{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`),
	noUsage:   `{"status":"completed","output":[` + responsesMessage("hi") + `],"usage":null}`,
	callsTool: responsesOutput(responsesCall),
	stream: func(pieces ...string) string {
		const begun = `{"type":"response.created","response":{"status":"in_progress","output":[],"error":null}}`
		return "event: response.created\n" + sse(begun) + sse(each(responsesTextDelta, pieces,
			`{"type":"response.output_item.added",`+
				`"item":{"type":"function_call","id":"fc_1","call_id":"t1","name":"add"}}`,
			`{"type":"response.function_call_arguments.delta","item_id":"fc_1","delta":"{\"a\""}`,
			`{"type":"response.function_call_arguments.delta","item_id":"fc_1","delta":":1}"}`,
			`{"type":"response.completed","response":`+
				responsesOutput(responsesMessage(strings.Join(pieces, "")), responsesCall)+`}`)...)
	},
	thinking:  sse(`{"type":"response.reasoning_summary_text.delta","item_id":"rs_1","summary_index":0,"delta":%q}`),
	streamErr: "event: error\n" + sse(`{"type":"error","code":"server_error","message":"overloaded","param":null}`),
	errorBody: openaiDialect.errorBody,
	overflow:  openaiDialect.overflow,
}

var azureResponsesDialect = func() dialect {
	d := responsesDialect
	d.provider, d.base, d.path, d.streamPath = "azure", "", "/openai/v1/responses", "/openai/v1/responses"
	d.keyEnv, d.keyHeader = azureDialect.keyEnv, azureDialect.keyHeader
	d.refusal = `{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`
	return d
}()

const anthropicInput = `"input_tokens":2000,"cache_read_input_tokens":8000,"cache_creation_input_tokens":0`

var anthropicDialect = dialect{
	ended: func(text, reason string, tokens int) string {
		return fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"stop_reason":%s,`+
			`"usage":{"input_tokens":100,"output_tokens":%d}}`, text, orNull(reason), tokens)
	},
	endedStream: func(text, reason string, tokens int) string {
		const end = `{"type":"message_delta","delta":{"stop_reason":%s},"usage":{"output_tokens":%d}}`
		return sse(`{"type":"message_start","message":{"usage":{"input_tokens":100}}}`,
			fmt.Sprintf(`{"type":"content_block_start","content_block":{"type":"text","text":%q}}`, text),
			fmt.Sprintf(end, orNull(reason), tokens), `{"type":"message_stop"}`)
	},
	provider: "anthropic", path: "/v1/messages", streamPath: "/v1/messages", keyEnv: "ANTHROPIC_API_KEY", keyHeader: "X-Api-Key",
	system: "system.0.text", lastText: "messages.2.content.0.text", temperature: "temperature", limit: "max_tokens",
	schema: "output_config.format.schema", effort: "output_config.effort", tool: "tools.0.input_schema",
	toolCall: "messages.1.content.0.name", toolResult: "messages.2.content.0.content.0.text", image: "messages.0.content.1.source.data",
	text: func(text string) string {
		return fmt.Sprintf(`{"id":"m1","type":"message","role":"assistant","content":[{"type":"text","text":%q}],
			"stop_reason":"end_turn","usage":{%s,"output_tokens":500}}`, text, anthropicInput)
	},
	thoughts:  `{"content":[{"type":"thinking","thinking":"it is 42","signature":"s"}],"stop_reason":"max_tokens"}`,
	refusal:   `{"content":[],"stop_reason":"refusal"}`,
	noUsage:   `{"content":[{"type":"text","text":"hi"}],"stop_reason":"end_turn"}`,
	callsTool: `{"content":[{"type":"tool_use","id":"t1","name":"add","input":{"a":1}}],"stop_reason":"tool_use"}`,
	stream: func(pieces ...string) string {
		return "event: message_start\n" + sse(`{"type":"message_start","message":{"content":[],"usage":{`+anthropicInput+`,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`, `{"type":"ping"}`) +
			sse(each(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%q}}`, pieces,
				`{"type":"content_block_stop","index":0}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"t1","name":"add","input":{}}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"a\""}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":":1}"}}`,
				`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":500}}`,
				`{"type":"message_stop"}`)...)
	},
	thinking:  sse(`{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":%q}}`),
	streamErr: "event: error\n" + sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
	errorBody: func(message string) string {
		return fmt.Sprintf(`{"type":"error","error":{"type":"error","message":%q}}`, message)
	},
	overflow: `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`,
}

const googleUsage = `"usageMetadata":{"promptTokenCount":10000,"cachedContentTokenCount":8000,"candidatesTokenCount":200,"thoughtsTokenCount":300}`

const googleCall = `"candidates":[{"content":{"role":"model","parts":[{"functionCall":{"name":"add","args":{"a":1}},"thoughtSignature":"c2ln"}]},"finishReason":"STOP"}]`

func googleEnded(text, reason string, tokens int) string {
	return fmt.Sprintf(`{"candidates":[{"content":{"parts":[{"text":%q}]},"finishReason":%q}],`+
		`"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":%d}}`,
		text, cmp.Or(reason, "FINISH_REASON_UNSPECIFIED"), tokens)
}

var googleDialect = dialect{
	ended:       googleEnded,
	endedStream: func(text, reason string, tokens int) string { return sse(googleEnded(text, reason, tokens)) },

	provider: "google", path: "/v1beta/models/m:generateContent", streamPath: "/v1beta/models/m:streamGenerateContent",
	keyEnv: "GEMINI_API_KEY", keyHeader: "X-Goog-Api-Key",
	system: "systemInstruction.parts.0.text", lastText: "contents.2.parts.0.text", temperature: "generationConfig.temperature",
	limit: "generationConfig.maxOutputTokens", schema: "generationConfig.responseJsonSchema", effort: "generationConfig.thinkingConfig.thinkingLevel",
	tool: "tools.0.functionDeclarations.0.parametersJsonSchema", toolCall: "contents.2.parts.0.functionResponse.name",
	toolResult: "contents.2.parts.0.functionResponse.response.output", image: "contents.0.parts.1.inlineData.data",
	text: func(text string) string {
		return fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[{"text":%q}]},"finishReason":"STOP"}],%s}`, text, googleUsage)
	},
	thoughts:  `{"candidates":[{"content":{"role":"model","parts":[{"text":"it is 42","thought":true}]},"finishReason":"MAX_TOKENS"}]}`,
	refusal:   `{"promptFeedback":{"blockReason":"SAFETY"}}`,
	noUsage:   `{"candidates":[{"content":{"parts":[{"text":"hi"}]},"finishReason":"STOP"}]}`,
	callsTool: "{" + googleCall + "}",
	stream: func(pieces ...string) string {
		return sse(each(`{"candidates":[{"content":{"role":"model","parts":[{"text":%q}]}}]}`, pieces, "{"+googleCall+","+googleUsage+"}")...)
	},
	thinking:  sse(`{"candidates":[{"content":{"parts":[{"text":%q,"thought":true}]}}]}`),
	streamErr: sse(`{"error":{"code":503,"message":"The model is overloaded.","status":"UNAVAILABLE"}}`),
	errorBody: func(message string) string {
		return fmt.Sprintf(`{"error":{"message":%q,"status":"UNKNOWN"}}`, message)
	},
	overflow: `{"error":{"code":400,"message":"The input token count (9) exceeds the maximum number of tokens allowed (8).","status":"INVALID_ARGUMENT"}}`,
}

const ollamaEnd = `"done":true,"done_reason":"stop","prompt_eval_count":10000,"prompt_eval_cached_count":8000,"eval_count":500`

const ollamaCall = `"message":{"role":"assistant","content":"","tool_calls":[{"function":{"name":"add","arguments":{"a":1}}}]}`

func ollamaEnded(text, reason string, tokens int) string {
	return fmt.Sprintf(`{"message":{"content":%q},"done":true,"done_reason":%q,`+
		`"prompt_eval_count":100,"eval_count":%d}`, text, reason, tokens)
}

var ollamaDialect = dialect{
	ended: ollamaEnded, endedStream: ollamaEnded,
	provider: "ollama", path: "/api/chat", streamPath: "/api/chat", keyEnv: "OLLAMA_API_KEY", keyHeader: "Authorization",
	system: "messages.0.content", lastText: "messages.3.content", temperature: "options.temperature", limit: "options.num_predict",
	schema: "format", effort: "think", tool: "tools.0.function.parameters",
	toolCall: "messages.2.tool_name", toolResult: "messages.2.content", image: "messages.0.images.0",
	text: func(text string) string {
		return fmt.Sprintf(`{"model":"m","message":{"role":"assistant","content":%q},%s}`, text, ollamaEnd)
	},
	thoughts:  `{"message":{"role":"assistant","content":"","thinking":"it is 42"},"done":true,"done_reason":"length"}`,
	noUsage:   `{"message":{"role":"assistant","content":"hi"},"done":true}`,
	callsTool: "{" + ollamaCall + "," + ollamaEnd + "}",
	stream: func(pieces ...string) string {
		return strings.Join(each(`{"message":{"role":"assistant","content":%q},"done":false}`, pieces,
			"{"+ollamaCall+`,"done":false}`, `{"message":{"content":""},`+ollamaEnd+"}"), "\n") + "\n"
	},
	thinking:  `{"message":{"thinking":%q}}` + "\n",
	streamErr: `{"error":"an error was encountered while running the model"}` + "\n",
	errorBody: func(message string) string { return fmt.Sprintf(`{"error":%q}`, message) },
	overflow:  `{"error":"the input length exceeds the context length"}`,
}

var dialects = []dialect{
	openaiDialect, azureDialect, responsesDialect, azureResponsesDialect, anthropicDialect, googleDialect, ollamaDialect,
}
