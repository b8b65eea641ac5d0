package model

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/anthropic"
	"github.com/astray-eval/astray/internal/model/google"
	"github.com/astray-eval/astray/internal/model/ollama"
	"github.com/astray-eval/astray/internal/model/openai"
	"github.com/astray-eval/astray/internal/model/responses"
	"github.com/astray-eval/astray/internal/model/wire"
)

// An api is a provider that is reached over HTTP.
type api struct {
	client    func(wire.Config) chat.Model
	responses func(wire.Config) chat.Model // the client of its Responses API, if it has one

	baseURL string            // the maker's own
	urlEnv  string            // overrides baseURL
	keyEnvs []string          // the first that is set holds the key
	headers map[string]string // by the variable that holds each; sent only with the provider's key
}

var apis = map[string]api{
	"openai": {openai.New, openai.NewResponses, "https://api.openai.com/v1", "OPENAI_BASE_URL",
		[]string{"OPENAI_API_KEY"},
		map[string]string{"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}},
	"azure": {openai.NewAzure, openai.NewAzureResponses, "", "AZURE_OPENAI_ENDPOINT",
		[]string{"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"}, nil},
	"anthropic": {anthropic.New, nil, "https://api.anthropic.com", "ANTHROPIC_BASE_URL",
		[]string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}, nil},
	"google": {google.New, nil, "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL",
		[]string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, nil},
	"ollama": {ollama.New, nil, "http://127.0.0.1:11434", "OLLAMA_HOST", []string{"OLLAMA_API_KEY"}, nil},
}

// newClient returns a client of the API that t's config chooses.
func (p *Pool) newClient(t target, c wire.Config) chat.Model {
	a := apis[t.provider]
	switch {
	case t.Local:
		return openai.New(c)
	case a.responses == nil || t.API == ChatAPI:
		return a.client(c)
	case t.API == ResponsesAPI:
		return a.responses(c)
	}
	return &responses.Fallback{
		Chat: a.client(c), Responses: a.responses(c), Extra: c.Extra, Serving: p.opts.Serving, Warn: p.warnOf(t),
	}
}

// bearerEnvs hold a token that goes in the Authorization header, not in the API's own.
var bearerEnvs = map[string]bool{"ANTHROPIC_AUTH_TOKEN": true, "AZURE_OPENAI_AD_TOKEN": true}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// envURL returns the base URL that the environment sets for a provider, or "".
func envURL(provider string) (string, error) {
	name := apis[provider].urlEnv
	text := env(name)
	if text == "" {
		return "", nil
	}
	if provider == "ollama" && !strings.Contains(text, "://") {
		host, port, err := net.SplitHostPort(text)
		if err != nil {
			host, port = strings.Trim(text, "[]"), "11434"
		}
		if host == "" || net.ParseIP(host).IsUnspecified() { // where its server listens
			host = "127.0.0.1"
		}
		text = "http://" + net.JoinHostPort(host, port)
	}
	base, err := cleanURL(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return base, nil
}

// A connection says how to reach a hosted model.
type connection struct {
	wire.Config
	secrets   []string // that are sent
	unsent    []string // the provider's other keys
	keyAdvice string   // for when the server refuses
}

func (p *Pool) connect(t target) (connection, error) {
	a := apis[t.provider]
	c := connection{Config: wire.Config{
		Name: t.name, Author: t.model(), BaseURL: cmp.Or(t.baseURL, t.envURL, a.baseURL),
		HTTP: p.http, Header: map[string]string{},
		ReasoningEffort: t.ReasoningEffort, Extra: t.Extra, APIVersion: t.APIVersion, ContextSize: t.ContextSize,
	}}
	if c.BaseURL == "" {
		return c, fmt.Errorf("set %s, or write %s@https://RESOURCE.openai.azure.com", a.urlEnv, t.model())
	}
	c.Official = c.BaseURL == a.baseURL

	keyEnv := t.APIKeyEnv
	for _, name := range a.keyEnvs {
		if env(name) != "" {
			keyEnv = cmp.Or(keyEnv, name)
		}
		c.unsent = append(c.unsent, env(name))
	}
	keyEnv = cmp.Or(keyEnv, a.keyEnvs[0])
	if t.baseURL != "" && !c.Official && t.APIKeyEnv == "" && !p.opts.SendKey {
		c.keyAdvice = fmt.Sprintf("no key goes to an @BASE_URL unless you say so: "+
			"pass --send-key to send %s, or give the model an api_key_env in astray.yaml", keyEnv)
		return c, nil
	}

	key := env(keyEnv)
	required := t.APIKeyEnv != "" || c.Official && t.provider != "ollama" || t.provider == "azure" && t.baseURL == ""
	switch {
	case key == "" && required:
		return c, fmt.Errorf("no API key: set %s", keyEnv)
	case key == "":
		c.keyAdvice = "set " + keyEnv
		return c, nil
	case strings.ContainsFunc(key, unicode.IsControl):
		return c, fmt.Errorf("%s holds a line break or another control character", keyEnv)
	case bearerEnvs[keyEnv]:
		c.Header["Authorization"] = "Bearer " + key
	default:
		c.Key = key
	}
	c.secrets, c.keyAdvice = []string{key}, "check the API key in "+keyEnv+" and what it may use"
	for name, header := range a.headers {
		if env(name) != "" && keyEnv == a.keyEnvs[0] {
			c.Header[header] = env(name)
		}
	}
	return c, nil
}
