package model_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/price"
)

func TestBadSpecsAreRefusedWithoutRepeatingSecrets(t *testing.T) {
	pool := model.NewPool(model.Options{
		Prices: map[string]price.Price{"dear": {Input: -1}},
		Models: map[string]model.ModelConfig{
			"limit":  {Model: "ollama/m", Extra: map[string]any{"options": map[string]any{"num_predict": -1}}},
			"window": {Model: "openai/m", ContextSize: 9},
			"pasted": {Model: "openai/m", APIKeyEnv: "sk-hunter2"},
			"inner":  {Model: "openai/m@https://me:hunter2@host"},
		},
	})
	for spec, want := range map[string]string{
		"": "PROVIDER/NAME", "gpt-4o": "PROVIDER/NAME", "openai/": "PROVIDER/NAME", "opnai/m": "unknown provider",
		"https://me:hunter2@host/v1":         "PROVIDER/NAME@BASE_URL",
		"openai/m@https://me:hunter2@host":   "credentials",
		"openai/m@HTTPS://me:hunter2@host":   "PROVIDER/NAME@BASE_URL",
		"openai/m@https://me:hunter2%zz@h":   "not of the form",
		"openai/m@https://host?key=hunter2":  "query",
		"opnai/m@https://me:hunter2@host/v1": "unknown provider",
		"openai/m@http://":                   "not of the form",
		"local/o/r@http://host":              "takes no @BASE_URL",
		"openai/m\x1b[2J":                    "one line",
		"app/shop":                           "under apps",
		"openai/dear":                        "0 or more",
		"limit":                              "--max-tokens",
		"window":                             "ollama/",
		"pasted":                             "not the key itself",
		"inner":                              "credentials",
	} {
		_, err := pool.Describe(spec)
		says(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%q: the error repeats the secret: %v", spec, err)
		}
	}
}

func TestNameMayHoldSlashesAndAtSigns(t *testing.T) {
	f := openaiDialect.serve(t, response{body: openaiDialect.text("hi")})
	f.spec = "openai/@cf/team/m@2024@" + f.url + "/v1/"
	f.ask(turns("q"))
	equal(t, "model", f.last().at("model"), "@cf/team/m@2024")
}

func TestWhichPriceApplies(t *testing.T) {
	pool := model.NewPool(model.Options{
		Models: map[string]model.ModelConfig{"deal": {Model: "openai/gpt-4o"}, "plain": {Model: "openai/gpt-4o"}},
		Prices: map[string]price.Price{"deal": {Input: 1}, "openai/mine": {Input: 7}, "openai/mine@http://b": {Input: 8}},
	})
	for spec, want := range map[string]string{
		"openai/gpt-4o": "2.5", "plain": "2.5", "deal": "1", "openai/gpt-4o-2024-11-20": "2.5", "openai/gpt-4o-2024-05-13": "5",
		"openai/gpt-4o@http://a": "unknown", "azure/gpt-4o": "unknown", "openai/gpt-4o-turbo-max": "unknown", "ollama/big:120b-cloud": "unknown",
		"openai/mine@http://a": "7", "openai/mine@http://b": "8", "ollama/m": "0", "local/owner/repo": "0",
	} {
		info, err := pool.Describe(spec)
		must(t, err)
		got := "unknown"
		if info.Price != nil {
			got = fmt.Sprint(info.Price.Input)
		}
		equal(t, spec, got, want)
	}
}

func TestFingerprintFollowsWhatAltersResults(t *testing.T) {
	fingerprint := func(c model.ModelConfig) string {
		info, err := model.NewPool(model.Options{Models: map[string]model.ModelConfig{"ollama/m": c}}).Describe("ollama/m")
		must(t, err)
		return info.Fingerprint
	}
	plain := fingerprint(model.ModelConfig{})
	t.Setenv("OLLAMA_API_KEY", key)
	equal(t, "keys and limits", fingerprint(model.ModelConfig{APIKeyEnv: "K", Timeout: time.Hour, RequestsPerSecond: 3}), plain)
	for _, c := range []model.ModelConfig{{Model: "ollama/other"}, {ReasoningEffort: "low"}, {ContextSize: 9}, {Extra: map[string]any{"top_k": 1}}} {
		if fingerprint(c) == plain {
			t.Errorf("%+v does not change it", c)
		}
	}
}

func TestUnreachableServerStopsTheRunWithAdvice(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	conform(t, func(t *testing.T, d dialect) {
		f := &fake{t: t, spec: d.provider + "/m@" + closed.URL}
		_, err := f.open(model.Options{}).Complete(t.Context(), turns("q"))
		equal(t, "stops", fault.Stops(err), true)
		says(t, err, "cannot reach "+closed.URL)
	})
}

func TestHungCallIsTriedAgain(t *testing.T) {
	conform(t, func(t *testing.T, d dialect) {
		f := d.serveFunc(t, func(n int, r request) response {
			if n == 0 {
				<-r.Context().Done()
			}
			return response{body: d.text("hi")}
		})
		_, err := f.open(f.configured(model.ModelConfig{Timeout: 200 * time.Millisecond})).Complete(t.Context(), turns("q"))
		must(t, err)
	})
}

func TestBudgetRefusesAModelWithoutAPrice(t *testing.T) {
	_, err := model.NewPool(model.Options{Budget: budget.New(1, 0, nil)}).Open(t.Context(), "openai/gpt-4o@http://127.0.0.1:1")
	says(t, err, "needs a price")
}

func TestCallsWaitingOnTheBudgetAreNotSentAfterAFatalError(t *testing.T) {
	f := openaiDialect.serve(t, response{status: 401})
	m := f.open(model.Options{Budget: budget.New(1, 0, nil), Prices: map[string]price.Price{"m": {Output: 1}}})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			_, err := m.Complete(t.Context(), turns("q"))
			says(t, err, "401")
		})
	}
	wg.Wait()
	equal(t, "requests", len(f.seen()), 1)
}

func TestServingKeepsTheStatusAndGoesOn(t *testing.T) {
	d := openaiDialect
	f := d.serve(t, response{status: 401}, response{status: 429, header: map[string]string{"Retry-After": "30"}}, response{body: d.text("hi")})
	m := f.open(model.Options{Serving: true})
	for _, status := range []int{401, 429} {
		_, err := m.Complete(t.Context(), turns("q"))
		equal(t, "status", fault.As(err).Status, status)
	}
	_, err := m.Complete(t.Context(), turns("q"))
	must(t, err)
}

func TestOnlyAStatelessAppIsSentATurnAgain(t *testing.T) {
	for stateful, requests := range map[bool]int{false: 2, true: 1} {
		f := openaiDialect.serve(t, response{status: 503}, response{body: `{"text":"hi"}`})
		f.spec = "app/shop"
		req := turns("q")
		req.Conversation = "c1"
		_, err := f.open(model.Options{Apps: map[string]app.Config{"shop": {URL: f.url, Reply: "text", Stateful: stateful}}}).Complete(t.Context(), req)
		equal(t, "left to the caller", fault.Retryable(err), stateful)
		equal(t, "requests", len(f.seen()), requests)
	}
}

func TestBudgetRefusesABuiltInPriceAfterAYear(t *testing.T) {
	taken, err := time.Parse(time.DateOnly, price.Date)
	must(t, err)
	check := func(opts model.Options) error {
		info, err := model.NewPool(opts).Describe("openai/gpt-6-luna")
		must(t, err)
		return info.CheckBudget()
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(taken.AddDate(0, 11, 0)))
		must(t, check(model.Options{}))
		time.Sleep(time.Until(taken.AddDate(0, 13, 0)))
		says(t, check(model.Options{}), price.Date)
		must(t, check(model.Options{Prices: map[string]price.Price{"gpt-6-luna": {Input: 1, Output: 2}}}))
	})
}
