package model_test

import (
	"testing"

	"github.com/astray-eval/astray/internal/model"
)

func describe(c model.ModelConfig) (model.Info, error) {
	return model.NewPool(model.Options{Models: map[string]model.ModelConfig{"mine": c}}).Describe("mine")
}

func TestBadAPIOrBitsIsRefused(t *testing.T) {
	for want, c := range map[string]model.ModelConfig{
		"api must be responses, or chat": {Model: "openai/m", API: "response"},
		"api is for openai/ and azure/":  {Model: "local/o/r", API: "responses"},
		"bits must be 4 or 8":            {Model: "local/o/r", Bits: 16},
		"bits is for local/":             {Model: "ollama/m", Bits: 4},
	} {
		_, err := describe(c)
		says(t, err, want)
	}
}

func TestExtraMayNotSetWhatResponsesDependOn(t *testing.T) {
	for name, value := range map[string]any{
		"max_output_tokens": 9, "input": "x", "instructions": "x", "previous_response_id": "r", "conversation": "c",
		"truncation": "auto", "store": true, "background": true, "include": nil, "context_management": []any{},
		"tools": []any{}, "prompt": map[string]any{}, "stream": true,
	} {
		_, err := describe(model.ModelConfig{Model: "azure/m", API: "responses", Extra: map[string]any{name: value}})
		says(t, err, "extra may not set "+name)
	}
	for api, extra := range map[string]map[string]any{
		"responses": {"store": false, "truncation": "disabled", "reasoning": map[string]any{"summary": "auto"}},
		"":          {"store": true},
	} {
		_, err := describe(model.ModelConfig{Model: "openai/m", API: api, Extra: extra})
		must(t, err)
	}
}

func TestOnlyResponsesAndBitsChangeAFingerprint(t *testing.T) {
	for _, c := range []struct {
		model.ModelConfig
		same bool
	}{
		{model.ModelConfig{Model: "openai/m", API: "chat"}, true},
		{model.ModelConfig{Model: "openai/m", API: "responses"}, false},
		{model.ModelConfig{Model: "local/o/r", Bits: 8}, false},
		{model.ModelConfig{Model: "local/o/r", Bits: 4}, false},
	} {
		plain, err := describe(model.ModelConfig{Model: c.Model})
		must(t, err)
		info, err := describe(c.ModelConfig)
		must(t, err)
		if (info.Fingerprint == plain.Fingerprint) != c.same || (info.Identity == plain.Identity) != c.same {
			t.Errorf("%+v: got %+v, and without it %+v", c.ModelConfig, info, plain)
		}
	}
	// Stored conversations go by this: it starts the SHA-256 of {"spec":"openai/m"}.
	info, err := describe(model.ModelConfig{Model: "openai/m"})
	must(t, err)
	equal(t, "fingerprint", info.Fingerprint, "9886ef0ed32687d7")
}
