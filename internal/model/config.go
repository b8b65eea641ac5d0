package model

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/model/responses"
	"github.com/astray-eval/astray/internal/model/wire"
)

// Options configure a [Pool]. The zero value is ready to use.
type Options struct {
	// Models holds settings by a name of the user's choice, or by a model's spec.
	Models map[string]ModelConfig
	Apps   map[string]app.Config
	// Prices are by a name in Models, a spec, PROVIDER/NAME or NAME.
	Prices map[string]price.Price

	Concurrency int            // the most calls in flight to each model; 0 for any number
	Budget      *budget.Budget // nil for none
	SendKey     bool           // a provider's key may go to an @BASE_URL

	// Around, if not nil, wraps every attempt at a call, where Budget would.
	Around func(chat.Model, Info) chat.Model

	// Patience is how long an outage may last before the run stops. If it is 0
	// it is $ASTRAY_PATIENCE, or else three minutes. Less than that shortens
	// every back-off in proportion.
	Patience time.Duration
	// Serving suits a server, whose clients are waiting: only a lost connection
	// is retried, errors keep the upstream's status, and none stops later calls.
	Serving bool

	Warn     func(string) // may be called concurrently
	Progress io.Writer    // for downloads
}

// A ModelConfig is a named model of astray.yaml.
type ModelConfig struct {
	Model           string         `yaml:"model"` // a spec; may be left out if the name is one
	ReasoningEffort string         `yaml:"reasoning_effort"`
	Extra           map[string]any `yaml:"extra"` // merged into every request, in the provider's own format
	// APIKeyEnv names the variable that holds the key, which is sent even to an @BASE_URL.
	APIKeyEnv         string        `yaml:"api_key_env"`
	RequestsPerSecond float64       `yaml:"requests_per_second"` // 0 finds the limit by itself
	Timeout           time.Duration `yaml:"timeout"`             // of one attempt; 0 for DefaultTimeout
	ContextSize       int           `yaml:"context_size"`        // ollama/ only
	APIVersion        string        `yaml:"api_version"`         // anthropic/, azure/ and google/ only
	// API is ChatAPI or ResponsesAPI, for openai/ and azure/. If it is empty, Chat
	// Completions is used unless the server refuses it.
	API  string `yaml:"api"`
	Bits int    `yaml:"bits"` // of a local/ model's weights: 4, 8, or 0 for the default
}

// The values of [ModelConfig.API].
const (
	ChatAPI      = "chat"
	ResponsesAPI = "responses"
)

// DefaultTimeout bounds one attempt at a call.
const DefaultTimeout = 10 * time.Minute

// localTimeout takes its place on a laptop, which is slow and queues its calls.
const localTimeout = time.Hour

// reserved lists the request fields that Extra may not set, since the stored
// settings, the budget or the reading of replies depend on them.
var reserved = map[string]string{
	"model": "the model's spec", "messages": "the data", "contents": "the data", "stream": "the caller",
	"max_tokens": "--max-tokens", "max_completion_tokens": "--max-tokens", "max_output_tokens": "--max-tokens",
	"maxOutputTokens": "--max-tokens", "num_predict": "--max-tokens",

	"n": "--runs", "candidateCount": "--runs", "temperature": "--temperature", "seed": "--seed",
}

func (c ModelConfig) check(provider string) error {
	switch {
	case c.RequestsPerSecond < 0 || math.IsNaN(c.RequestsPerSecond) || c.RequestsPerSecond > 0 && c.RequestsPerSecond < 0.001:
		return errors.New("requests_per_second must be 0.001 or more")
	case c.Timeout < 0 || c.Timeout > 0 && c.Timeout < time.Millisecond:
		return errors.New("timeout must be a duration such as 90s")
	case c.ContextSize < 0:
		return errors.New("context_size must be a number of tokens")
	case c.ContextSize > 0 && provider != "ollama":
		return errors.New("context_size is for ollama/ models only")
	case c.APIVersion != "" && provider != "anthropic" && provider != "azure" && provider != "google":
		return errors.New("api_version is for anthropic/, azure/ and google/ models only")
	case c.API != "" && c.API != ChatAPI && c.API != ResponsesAPI:
		return errors.New("api must be responses, or chat for Chat Completions")
	case c.API != "" && apis[provider].responses == nil:
		return errors.New("api is for openai/ and azure/ models only")
	case c.Bits != 0 && c.Bits != 4 && c.Bits != 8:
		return errors.New("bits must be 4 or 8")
	case c.Bits != 0 && provider != "local":
		return errors.New("bits is for local/ models only")
	case c.APIKeyEnv != "" && !isVariable(c.APIKeyEnv):
		return errors.New("api_key_env must be the name of an environment variable, not the key itself")
	case provider == "app" && (c.ReasoningEffort != "" || c.Extra != nil || c.APIKeyEnv != ""):
		return errors.New("an app takes its fields and headers from its own entry under apps")
	}
	if _, err := wire.Encode(c.Extra); err != nil {
		return fmt.Errorf("extra: %w", err)
	}
	for _, fields := range []any{c.Extra, c.Extra["options"], c.Extra["generationConfig"]} {
		fields, _ := fields.(map[string]any)
		for key, value := range fields {
			leftOut := value == nil && (key == "seed" || key == "temperature")
			if source, ok := reserved[key]; ok && !leftOut {
				return fmt.Errorf("extra may not set %s, which comes from %s", key, source)
			}
		}
	}
	if c.API == ResponsesAPI {
		return responses.CheckExtra(c.Extra)
	}
	return nil
}

func isVariable(name string) bool {
	for i, r := range name {
		if letter := r == '_' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'; !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return true
}
