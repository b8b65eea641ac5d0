package model_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/model/retry"
	"github.com/astray-eval/astray/internal/model/wire"
)

// An ending is how a response ends.
type ending struct {
	text, reason string
	tokens       int
}

// An ender serves endings in order, and then the last for ever, at a dollar a token.
type ender func(*testing.T, ...ending) (*fake, chat.Model)

var dollarAToken = map[string]price.Price{"m": {Input: 1e6, Output: 1e6}}

// eachEnder runs a test against every provider and an app, with whole responses and with streams.
func eachEnder(t *testing.T, test func(*testing.T, ender)) {
	run := func(name string, d dialect, body func(string, string, int) string, cfg *app.Config) {
		t.Run(name, func(t *testing.T) {
			test(t, func(t *testing.T, endings ...ending) (*fake, chat.Model) {
				var responses []response
				for _, e := range endings {
					responses = append(responses, response{body: body(e.text, e.reason, e.tokens)})
				}
				f, opts := d.serve(t, responses...), model.Options{Prices: dollarAToken}
				if cfg != nil {
					cfg.URL, f.spec = f.url, "app/m"
					opts.Apps = map[string]app.Config{"m": *cfg}
				}
				m := f.open(opts)
				return f, chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
					// Gemini's SDK reads a stream only if it asked for one.
					if name == "google stream" {
						req = streamed(req, new([]string))
					}
					return m.Complete(ctx, req)
				})
			})
		})
	}
	for _, d := range dialects {
		run(d.name(), d, d.ended, nil)
		run(d.name()+" stream", d, d.endedStream, nil)
	}
	cfg := app.Config{Reply: "choices.0.message.content", Finish: "choices.0.finish_reason",
		InputTokens: "usage.prompt_tokens", OutputTokens: "usage.completion_tokens"}
	run("app", openaiDialect, openaiDialect.ended, new(cfg))
	cfg.Reply = "choices.0.delta.content"
	run("app stream", openaiDialect, openaiDialect.endedStream, new(cfg))
}

func TestReasonsThatEndAReply(t *testing.T) {
	eachEnder(t, func(t *testing.T, serve ender) {
		for e, want := range map[ending]chat.Finish{
			{"hi", "eos", 2}: chat.Stopped, {"hi", "eos_token", 2}: chat.Stopped, {"hi", "", 2}: chat.Stopped,
			{"hi", "STOP", 0}: chat.Stopped, {"hi", "stop_sequence", 2}: chat.Stopped,
			{" ", "end_turn", 2}:  chat.Stopped,
			{"", "MAX_TOKENS", 0}: chat.CutOff, {"hi", "CONTINUATION", 2}: chat.CutOff,
			{"hi", "model_length", 2}: chat.CutOff, {"hi", "model_context_window_exceeded", 2}: chat.CutOff,
			{"", "SAFETY", 0}: chat.Refused, {"", "ESCALATION", 0}: chat.Refused, {"hi", "sensitive", 2}: chat.Refused,
			{"hi", "OTHER", 2}: "OTHER", {"hi", "pause_turn", 2}: "pause_turn", {"hi", "Never_Seen", 2}: "Never_Seen",
		} {
			_, m := serve(t, e)
			reply, err := m.Complete(t.Context(), turns("q"))
			must(t, err)
			equal(t, fmt.Sprint(e), reply.Finish, want)
			equal(t, "text", reply.Text, e.text)
		}
	})
}

func TestReplyThatTheServerEndedIsTriedAgainAndPaidFor(t *testing.T) {
	eachEnder(t, func(t *testing.T, serve ender) {
		for _, e := range []ending{
			{"It is", "abort", 2}, {"It is", "insufficient_system_resource", 2}, {"It is", "network_error", 2},
			{"It is", "error", 2}, {"It is", "MALFORMED_RESPONSE", 2}, {"It is", "schema_enforcement_failed", 2},
			{"", "abort", 0}, {"", "stop", 0}, {"", "", 0}, {"", "Never_Seen", 2}, {"", "tool_calls", 2},
			{"", "MALFORMED_FUNCTION_CALL", 2},
		} {
			f, m := serve(t, e, ending{"hi", "stop", 1})
			reply, err := m.Complete(t.Context(), turns("q"))
			if e.text != "" && f.last().URL.Path == googleDialect.streamPath { // the caller has had a part of it
				says(t, err, e.reason)
				equal(t, "dollars", reply.Usage.USD, float64(100+e.tokens))
				continue
			}
			must(t, err)
			equal(t, fmt.Sprint("text after ", e), reply.Text, "hi")
			equal(t, "usage", reply.Usage, chat.Usage{Calls: 2, Metered: 2, Priced: 2,
				InputTokens: 200, OutputTokens: e.tokens + 1, USD: float64(201 + e.tokens)})
		}
	})
}

func TestReplyThatIsAlwaysAbortedFailsOneConversation(t *testing.T) {
	eachEnder(t, func(t *testing.T, serve ender) {
		f, m := serve(t, ending{"", "abort", 3})
		reply, err := m.Complete(t.Context(), turns("q"))
		says(t, err, "(abort); gave up after 10 tries")
		equal(t, "stops", fault.Stops(err), false)
		equal(t, "dollars", reply.Usage.USD, float64(103*len(f.seen())))
	})
}

func TestStatefulAppThatAlwaysAbortsIsNotPaidForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plays := 0
		err := retry.Restart(t.Context(), func() error {
			plays++
			_, err := wire.Conclude(chat.Reply{}, "abort")
			return err
		})
		says(t, err, "abort")
		equal(t, "plays", plays, 10)
	})
}

func TestDisabledAccountStopsTheRun(t *testing.T) {
	eachEnder(t, func(t *testing.T, serve ender) {
		f, m := serve(t, ending{"", "PUP_LIMITED_DISABLED", 0}, ending{"hi", "stop", 1})
		for range 2 {
			_, err := m.Complete(t.Context(), turns("q"))
			equal(t, "stops", fault.Stops(err), true)
		}
		equal(t, "requests", len(f.seen()), 1)
	})
}

func TestOnlyABadSampleIsDrawnWithAnotherSeed(t *testing.T) {
	d, req := openaiDialect, turns("q")
	req.Seed = new(int64(5))
	for reason, same := range map[string]bool{"abort": true, "stop": true, "MALFORMED_RESPONSE": false, "odd": false} {
		f := d.serve(t, response{body: d.ended("", reason, 0)}, response{body: d.text("hi")})
		f.ask(req)
		equal(t, "the same seed after "+reason, f.last().at("seed") == "5", same)
	}
}

func TestLaterStopDoesNotHideAnAbort(t *testing.T) {
	body := sse(each(`{"choices":[{"delta":{"content":"x"},"finish_reason":%q}]}`, []string{"abort", "stop"})...)
	f := openaiDialect.serve(t, response{body: body}, response{body: openaiDialect.text("hi")})
	equal(t, "text", f.ask(turns("q")).Text, "hi")
}

func TestAppsNullIsNoReplyButItsEmptyTextIs(t *testing.T) {
	f := openaiDialect.serve(t, response{body: `{"text":null}`}, response{body: `{"text":""}`})
	f.spec = "app/shop"
	m := f.open(model.Options{Apps: map[string]app.Config{"shop": {URL: f.url, Reply: "text"}}})
	reply, err := m.Complete(t.Context(), turns("q"))
	must(t, err)
	equal(t, "finish", reply.Finish, chat.Stopped)
	equal(t, "requests", len(f.seen()), 2)
}

func limited(tokens int) chat.Request {
	req := turns("q")
	req.MaxTokens = tokens
	return req
}

func TestErrorThatTheLimitWasReachedIsACutOffReply(t *testing.T) {
	const message = "Could not finish the message because max_tokens or model output limit was reached. " +
		"Please try again with higher max_tokens."
	conform(t, func(t *testing.T, d dialect) {
		f, b := d.serve(t, response{status: 400, body: d.errorBody(message)}), budget.New(1000, 0, nil)
		reply, err := f.open(model.Options{Prices: dollarAToken, Budget: b}).Complete(t.Context(), limited(500))
		must(t, err)
		equal(t, "finish", reply.Finish, chat.CutOff)
		equal(t, "usage", reply.Usage, chat.Usage{Calls: 1, AtRiskUSD: b.Spent()})
		equal(t, "the whole limit is at risk", b.Spent() > 500, true)
		equal(t, "requests", len(f.seen()), 1)

		_, err = f.open(model.Options{Serving: true}).Complete(t.Context(), limited(500))
		says(t, err, "HTTP 400")
	})
}

func TestRefusalOfALargerLimitFailsThatCallAlone(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for message, status := range map[string]int{
			"max_tokens is too large: 16000. This model supports at most 4096 completion tokens": 400,
			"Invalid " + d.limit + ": expected up to 4096, but got 16000 instead":                400,
			"This model does not support " + d.limit + " of 16000":                               422,
			"This model's maximum context length is 8192 tokens":                                 400,
			"This request requires more credits, or fewer max_tokens":                            402,
			"Input validation error: inputs tokens + max_new_tokens must be <= 4097":             403,
			"Request too large on tokens per min: Limit 10000, Requested 16020":                  429,
		} {
			f := d.serveFunc(t, func(_ int, r request) response {
				if r.at(d.limit) == "16000" {
					return response{status: status, body: d.errorBody(message)}
				}
				return response{body: d.text("hi")}
			})
			m := f.open(model.Options{})
			for _, tokens := range []int{1000, 16000, 1000} {
				_, err := m.Complete(t.Context(), limited(tokens))
				if (err != nil) != (tokens == 16000) || fault.Stops(err) {
					t.Errorf("%q: a limit of %d got %v", message, tokens, err)
				}
			}
			equal(t, "requests", len(f.seen()), 3)
			equal(t, "the later request", f.last().raw, f.seen()[0].raw)
		}
	})
}

func TestNoCreditStillStopsTheRunAtTheUsualLimit(t *testing.T) {
	d := openaiDialect
	m := d.serve(t, response{body: d.text("hi")}, response{status: 402}).open(model.Options{})
	for i, tokens := range []int{1000, 4000, 1000} {
		_, err := m.Complete(t.Context(), limited(tokens))
		equal(t, "stops", fault.Stops(err), i == 2)
	}
}
