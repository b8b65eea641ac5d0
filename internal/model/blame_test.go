package model_test

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
)

func TestRefusalOfOneConversationNeverStopsTheRun(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for _, status := range []int{400, 403, 422, 451} {
			served := 0
			f := d.serveFunc(t, func(_ int, r request) response {
				if strings.Contains(r.raw, "taboo") {
					return response{status: status, body: d.errorBody("words that no one has seen before")}
				}
				served++
				return response{body: d.text("hi")}
			})
			m, counted := f.open(model.Options{}), 0
			for range 40 {
				reply, err := m.Complete(t.Context(), turns("taboo"))
				counted += reply.Usage.Calls
				if err == nil || fault.Stops(err) || strings.Contains(err.Error(), "check the") {
					t.Fatalf("%d: got %v", status, err)
				}
			}
			equal(t, "greetings counted", counted, served)
			if status != 403 {
				equal(t, "greetings", served, 3)
			}
		}
	})
}

func TestRefusalOfEveryCallStopsTheRun(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for _, c := range []struct {
			status, served, calls int
			advice                string
		}{{400, 0, 4, "settings"}, {400, 3, 17, "settings"}, {403, 0, 1, "key"}, {403, 3, 1, "key"}} {
			m := d.serveFunc(t, func(n int, _ request) response {
				if n < c.served {
					return response{body: d.text("hi")}
				}
				return response{status: c.status, body: d.errorBody("no")}
			}).open(model.Options{})
			var err error
			for range c.served + c.calls {
				equal(t, "stops early", fault.Stops(err), false)
				_, err = m.Complete(t.Context(), limited(1000))
			}
			equal(t, "stops", fault.Stops(err), true)
			says(t, err, c.advice)
		}
	})
}

func TestOutputLimitThatIsNeverServedStopsTheRunAfterOneCallAWorker(t *testing.T) {
	d := openaiDialect
	for _, message := range []string{"max_tokens is too large", "This model's maximum context length is 8192 tokens"} {
		f := d.serveFunc(t, func(_ int, r request) response {
			if r.at(d.limit) == "16000" {
				return response{status: 400, body: d.errorBody(message)}
			}
			return response{body: d.text("hi")}
		})
		m := f.open(model.Options{Concurrency: 4})
		for i := range 3 + 5 { // the first three are taken on trust
			_, err := m.Complete(t.Context(), limited(16000))
			equal(t, "stops", fault.Stops(err), i == 7)
			says(t, err, message)
		}
		equal(t, "requests", len(f.seen()), 8+2)
	}
}

func TestGreetingIsNotTakenForTheUsualLimit(t *testing.T) {
	d := openaiDialect
	refused := response{status: 403, body: d.errorBody("no")}
	m := d.serve(t, refused, refused, response{body: d.text("hi")}, response{status: 402}).open(model.Options{})
	for _, stops := range []bool{false, true} {
		_, err := m.Complete(t.Context(), limited(1000))
		equal(t, "stops", fault.Stops(err), stops)
	}
}
