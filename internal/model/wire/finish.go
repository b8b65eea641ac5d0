package wire

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// finishes holds the reasons for which a reply may end, in lower case. One
// table serves every API, since gateways pass on the words of what is behind them.
var finishes = map[string]chat.Finish{
	"stop": chat.Stopped, "stop_sequence": chat.Stopped, "end_turn": chat.Stopped, "eos": chat.Stopped,
	"eos_token": chat.Stopped, "complete": chat.Stopped, "completed": chat.Stopped, "finished": chat.Stopped,
	"done": chat.Stopped, "success": chat.Stopped, "ok": chat.Stopped,

	"tool_calls": chat.CalledTools, "tool_call": chat.CalledTools, "tool_use": chat.CalledTools,
	"function_call": chat.CalledTools,

	"length": chat.CutOff, "max_tokens": chat.CutOff, "max_output_tokens": chat.CutOff, "token_limit": chat.CutOff,
	"model_length": chat.CutOff, "model_context_window_exceeded": chat.CutOff, "continuation": chat.CutOff,

	"refusal": chat.Refused, "content_filter": chat.Refused, "content_filtered": chat.Refused,
	"guardrail_intervened": chat.Refused, "sensitive": chat.Refused, "error_toxic": chat.Refused,
	"safety": chat.Refused, "recitation": chat.Refused, "language": chat.Refused, "blocklist": chat.Refused,
	"prohibited_content": chat.Refused, "spii": chat.Refused, "escalation": chat.Refused, "model_armor": chat.Refused,
	"image_safety": chat.Refused, "image_prohibited_content": chat.Refused, "image_recitation": chat.Refused,
}

// failures holds the reasons for which there is no reply, whatever text came.
var failures = func() map[string]fault.Error {
	gaveUp := fault.Error{Class: fault.Transient, Message: "the server gave up on the reply"}
	discarded := fault.Error{Class: fault.Transient, Message: "the server discarded the reply", Redraw: true}
	return map[string]fault.Error{
		"abort": gaveUp, "aborted": gaveUp, "cancelled": gaveUp, "canceled": gaveUp, "error": gaveUp, "failed": gaveUp,
		"insufficient_system_resource": gaveUp, "network_error": gaveUp,
		"server_timeout": gaveUp, "time_limit": gaveUp, "timeout": gaveUp,

		"malformed_response": discarded, "malformed_model_output": discarded, "schema_enforcement_failed": discarded,
		// Any text came before a call that is lost, and so is not the whole reply.
		"malformed_function_call": discarded, "function_call_filter: malformed_function_call": discarded,
		"unexpected_tool_call": discarded,

		"missing_thought_signature": {Class: fault.Rejected, Message: "the history lacks a signature"},
		"pup_limited_disabled": {Class: fault.Fatal, Message: "the account is limited or disabled for prohibited use",
			Advice: "settle that with the provider, then run the same command again"},
	}
}()

// FinishOf returns the constant that a server's reason stands for, or "".
func FinishOf(reason string) chat.Finish { return finishes[strings.ToLower(reason)] }

// Failed reports whether a reason says that there is no reply.
func Failed(reason string) bool {
	_, failed := failures[strings.ToLower(reason)]
	return failed
}

// Conclude gives a reply the Finish that the server's reason stands for. A reason
// that is not known stays in the server's words, if there is a reply to go with it.
//
// Where the server and not the model ended the reply, or the model wrote
// nothing, Conclude returns a fault and the usage alone.
func Conclude(reply chat.Reply, reason string) (chat.Reply, error) {
	if strings.EqualFold(reason, "FINISH_REASON_UNSPECIFIED") {
		reason = ""
	}
	finish := FinishOf(reason)
	if f, failed := failures[strings.ToLower(reason)]; failed {
		return chat.Reply{Usage: reply.Usage}, ended(f, reason)
	}
	if isMissing(reply, reason) {
		// An odd reason is likely about what the model wrote, such as a tool call that could not be parsed.
		f := fault.Error{Class: fault.Transient, Message: "the response holds no reply"}
		f.Redraw = reason != "" && finish != chat.Stopped
		return chat.Reply{Usage: reply.Usage}, ended(f, reason)
	}
	if reason == "" && len(reply.ToolCalls) > 0 {
		finish = chat.CalledTools
	}
	reply.ReasoningTokens = max(0, min(reply.ReasoningTokens, reply.Usage.OutputTokens))
	reply.Finish = cmp.Or(finish, chat.Finish(reason), chat.Stopped)
	return reply, nil
}

// isMissing reports whether a reply is empty for no reason of the model's own.
func isMissing(reply chat.Reply, reason string) bool {
	if len(reply.ToolCalls)+len(reply.ToolsUsed) > 0 || strings.TrimSpace(reply.Text) != "" {
		return false
	}
	switch FinishOf(reason) {
	case chat.CutOff, chat.Refused:
		return false
	case chat.Stopped: // a model that ran may choose to say nothing
		return reply.Usage.OutputTokens == 0 && reply.Reasoning == ""
	}
	return reason != "function_call" // whose call is in a field of its own
}

func ended(f fault.Error, reason string) error {
	f.Status, f.Begun, f.Code = http.StatusOK, true, reason
	if reason != "" {
		f.Message += " (" + reason + ")"
	}
	return &f
}
