package model_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
)

const key = "sk-test/0123456789abcdef"

func TestKeyGoesToABaseURLOnlyIfTheUserSaysSo(t *testing.T) {
	for _, name := range []string{"OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_AD_TOKEN"} {
		t.Setenv(name, "other-"+key)
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Mine: "+key)
	t.Setenv("MY_KEY", "my-own-key")
	conform(t, func(t *testing.T, d dialect) {
		t.Setenv(d.keyEnv, key+"\n")
		f := d.serve(t, response{body: d.text("hi")})
		sent := func(opts model.Options) string {
			_, err := f.open(opts).Complete(t.Context(), turns("q"))
			must(t, err)
			return strings.TrimPrefix(f.last().Header.Get(d.keyHeader), "Bearer ")
		}
		equal(t, "unasked", sent(model.Options{}), "")
		if all := fmt.Sprint(f.last().Header, f.last().URL); strings.Contains(all, key) {
			t.Errorf("sent %s", all)
		}
		equal(t, "SendKey", sent(model.Options{SendKey: true}), key)
		equal(t, "api_key_env", sent(f.configured(model.ModelConfig{APIKeyEnv: "MY_KEY"})), "my-own-key")
	})
}

func TestUsualVariablesWork(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serve(t, response{body: d.text("hi")})
		t.Setenv(map[string]string{"openai": "OPENAI_BASE_URL", "azure": "AZURE_OPENAI_ENDPOINT", "anthropic": "ANTHROPIC_BASE_URL",
			"google": "GOOGLE_GEMINI_BASE_URL", "ollama": "OLLAMA_HOST"}[d.provider], f.url+d.base+"/")
		t.Setenv(d.keyEnv, key)
		f.spec = d.provider + "/m"
		f.ask(turns("q"))
		equal(t, "path", f.last().URL.Path, d.path)
		equal(t, "key", strings.TrimPrefix(f.last().Header.Get(d.keyHeader), "Bearer "), key)
	})
}

func TestMissingKeyIsSaidAtOpen(t *testing.T) {
	pool := model.NewPool(model.Options{Models: map[string]model.ModelConfig{
		"mine": {Model: "openai/m@http://127.0.0.1:1/v1", APIKeyEnv: "ASTRAY_UNSET_KEY"},
	}})
	for spec, want := range map[string]string{
		"openai/m": "set OPENAI_API_KEY", "anthropic/m": "set ANTHROPIC_API_KEY", "google/m": "set GOOGLE_API_KEY",
		"azure/m": "set AZURE_OPENAI_ENDPOINT", "mine": "set ASTRAY_UNSET_KEY",
	} {
		_, err := pool.Open(t.Context(), spec)
		says(t, err, want)
	}
}

func TestEchoedKeyIsScrubbed(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		t.Setenv(d.keyEnv, key)
		for _, r := range []response{
			{body: d.text("your key is " + key)},
			{body: strings.Replace(d.thoughts, "it is 42", key, 1)},
			{body: d.stream("your key is "+key[:5], key[5:9], key[9:]+", ending s")},
			{status: 401, body: d.errorBody("bad key " + key)},
			{status: 400, body: strings.ReplaceAll(d.errorBody(key), "/", `\/`)},
			{status: 400, body: strings.Repeat("x", 380) + key}, // where the message is cut short
			{status: 302, header: map[string]string{"Location": "/login?key=" + key}},
		} {
			req, pieces := turns("q"), []string{}
			if strings.Contains(r.body, "ending") {
				req = streamed(req, &pieces)
			}
			reply, err := d.serve(t, r).open(model.Options{SendKey: true}).Complete(t.Context(), req)
			all := fmt.Sprintf("%s %s %s", reply.Text, reply.Reasoning, reply.Extra)
			for ; err != nil; err = errors.Unwrap(err) {
				all += err.Error()
				if e := fault.As(err); e != nil {
					all += string(e.Body)
				}
			}
			if strings.Contains(all, "0123") || !strings.Contains(all, "[redacted]") {
				t.Errorf("after %+v: got %s", r, all)
			}
			if req.Stream != nil {
				equal(t, "stream", strings.Join(pieces, ""), "your key is [redacted], ending s")
			}
		}
	})
}

func TestKeyInPiecesIsScrubbedFromReasoningAndCalls(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	halves := []string{key[:6], key[6:] + " s"}
	body := strings.Join(each(openaiDialect.thinking, halves), "") +
		sse(each(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":%q}}]}}]}`, halves, "[DONE]")...)
	pieces, _ := openaiDialect.serve(t, response{body: body}).deltas(model.Options{SendKey: true})
	equal(t, "stream", strings.Join(pieces, "|"), "([redacted] )|(s)|0:f|0:[redacted] |0:s")
}

func TestReplyIsChangedOnlyForASecretThatWasSent(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		for value, secret := range map[string]bool{
			"none": false, "anything": false, "ollama-local": false, "NOT_NEEDED": false, "Placeholder": false,
			"12345678": false, "00000000": false,
			key: true, "sk-secret": true, "hunter2024": true, "qXzRvbWp": true, "qhzkvbwpxnrtaegd": true,
			"83920174": true, "correct-horse-battery-staple": true,
		} {
			t.Setenv(d.keyEnv, value)
			said := "Ask us " + value
			for _, sent := range []bool{false, true} {
				want := said
				if sent && secret {
					want = "Ask us [redacted]"
				}
				f := d.serve(t, response{body: d.text(said)}, response{body: d.stream(said)},
					response{status: 400, body: d.errorBody(said)})
				m, pieces := f.open(model.Options{SendKey: sent}), []string{}
				reply, err := m.Complete(t.Context(), turns("q"))
				must(t, err)
				equal(t, "text", reply.Text, want)
				_, err = m.Complete(t.Context(), streamed(turns("q"), &pieces))
				must(t, err)
				equal(t, "stream", strings.Join(pieces, ""), want)
				_, err = m.Complete(t.Context(), turns("q"))
				says(t, err, "Ask us [redacted]")
			}
		}
	})
}

func TestRedirectIsFollowedOnlyWithinTheServer(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		t.Setenv(d.keyEnv, key)
		other := d.serve(t, response{body: d.text("hi")})
		f := d.serve(t, response{status: 307, header: map[string]string{"Location": other.url + d.path}})
		_, err := f.open(model.Options{SendKey: true}).Complete(t.Context(), turns("q"))
		says(t, err, "redirected")
		equal(t, "requests elsewhere", len(other.seen()), 0)

		f = d.serve(t, response{status: 308, header: map[string]string{"Location": "/moved"}}, response{body: d.text("hi")})
		equal(t, "text", f.ask(turns("q")).Text, "hi")
		equal(t, "path", f.last().URL.Path, "/moved")
	})
}
