package app

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A Config describes an application, as docs/guides/your-app.md does. Its
// strings may hold ${ENV} values and {{placeholders}}; paths are in GJSON's syntax.
type Config struct {
	// An application is reached over HTTP,
	URL     string            `yaml:"url" json:"url,omitempty"`
	Method  string            `yaml:"method" json:"method,omitempty"` // POST if empty
	Headers map[string]string `yaml:"headers" json:"headers,omitempty"`
	Event   string            `yaml:"event" json:"event,omitempty"` // in a stream, the only kind of event with text
	Done    string            `yaml:"done" json:"done,omitempty"`   // in a stream, the last event

	// or is a command that speaks JSON Lines.
	Command    []string          `yaml:"command" json:"command,omitempty"`
	Env        map[string]string `yaml:"env" json:"env,omitempty"`
	Concurrent bool              `yaml:"concurrent" json:"concurrent,omitempty"` // it echoes each request's id

	// Stateful says that it keeps the history itself.
	Stateful bool `yaml:"stateful" json:"stateful,omitempty"`
	// Body is the template of a request: a JSON value, or the text of one.
	Body any `yaml:"body" json:"body,omitempty"`
	// InlineSystem puts the system prompt at the start of the first message.
	InlineSystem bool `yaml:"inline_system" json:"inline_system,omitempty"`

	// Paths into a response.
	Reply        string `yaml:"reply" json:"reply,omitempty"`
	Conversation string `yaml:"conversation" json:"conversation,omitempty"`
	ToolCalls    string `yaml:"tool_calls" json:"tool_calls,omitempty"` // of the tools that it has run itself
	Finish       string `yaml:"finish" json:"finish,omitempty"`
	InputTokens  string `yaml:"input_tokens" json:"input_tokens,omitempty"`
	OutputTokens string `yaml:"output_tokens" json:"output_tokens,omitempty"`

	// Version keeps apart the results of two builds behind one address.
	Version string `yaml:"version" json:"version,omitempty"`
}

// Fingerprint changes with whatever in c could change the replies. Credentials
// play no part in it, so that a run can resume with a new key.
func (c Config) Fingerprint() string {
	headers, env := c.Headers, c.Env
	c.Headers, c.Env, c.Concurrent = withoutCredentials(headers), withoutCredentials(env), false
	text, _ := json.Marshal(c) // Check refuses a body that is not JSON
	sum := sha256.Sum256([]byte(variable().ReplaceAllStringFunc(string(text), func(ref string) string {
		if name := variableName(ref); !isCredential(name) || isSetting(ref) {
			return os.Getenv(name)
		}
		return ref
	})))
	return hex.EncodeToString(sum[:8])
}

// isCredential goes by the name of a header or variable.
func isCredential(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"auth", "key", "token", "secret", "pass", "cookie", "credential"},
		func(word string) bool { return strings.Contains(name, word) })
}

var setting = lazyre.New(`(?i)^(true|false|[\d.]{1,6})$`)

// isSetting reports whether a value, or the ${ENV} that it names, is a small number
// or a truth value. That is no credential, even under a name such as MAX_TOKENS.
func isSetting(value string) bool {
	return setting().MatchString(variable().ReplaceAllStringFunc(value, func(ref string) string {
		return os.Getenv(variableName(ref))
	}))
}

func withoutCredentials(m map[string]string) map[string]string {
	kept := make(map[string]string)
	for name, value := range m {
		if !isCredential(name) || isSetting(value) {
			kept[name] = value
		}
	}
	return kept
}

// Check reports what is wrong with c, leaving aside the environment.
func (c Config) Check() error {
	_, err := c.compile()
	return err
}

// compile checks c and returns the template of its requests.
func (c Config) compile() (*template, error) {
	if err := c.checkTransport(); err != nil {
		return nil, err
	}
	body, err := newTemplate(c.body())
	if err != nil {
		return nil, fmt.Errorf("body: %w", err)
	}
	if _, ok := body.root.(map[string]any); c.Concurrent && !ok {
		return nil, errors.New("body: a concurrent command needs an object, to hold the id")
	}
	named := body.uses[conversation]
	for where, text := range c.addresses() {
		for _, p := range placeholdersIn(text) {
			if p != conversation {
				return nil, fmt.Errorf("%s: only {{conversation}} can stand here, not {{%s}}", where, p)
			}
			named = true
		}
	}
	remembers := body.uses[messages] || body.uses[history]
	switch {
	case !body.uses[messages] && !body.uses[message]:
		return nil, errors.New("body: it needs {{messages}} or {{message}}")
	case !c.Stateful && !remembers:
		return nil, errors.New("body: with {{message}} alone the app would never see earlier turns; " +
			"use {{messages}}, or set stateful: true if it keeps them itself")
	case c.Stateful && remembers:
		return nil, errors.New("body: a stateful app gets only {{message}}; if it takes the whole history, it is not stateful")
	case c.Stateful && !named:
		return nil, errors.New("a stateful app needs {{conversation}} in its body, url or headers, " +
			"or all conversations would run together")
	case !c.Stateful && c.Conversation != "":
		return nil, errors.New("conversation: only a stateful app returns its own id; set stateful: true")
	}
	return body, nil
}

func (c Config) checkTransport() error {
	switch {
	case (c.URL == "") == (len(c.Command) == 0):
		return errors.New("give it either a url or a command")
	case c.URL != "" && (c.Env != nil || c.Concurrent):
		return errors.New("env and concurrent go with a command, not a url")
	case c.URL == "" && (c.Method != "" || c.Headers != nil || c.Event != "" || c.Done != ""):
		return errors.New("method, headers, event and done go with a url, not a command")
	case c.URL != "" && c.ToolCalls != "" && c.Reply == "" && c.Event == "":
		return errors.New("tool_calls: a plain text response has no calls; set reply to the path of the text")
	case !slices.Contains([]string{"", http.MethodPost, http.MethodPut, http.MethodPatch}, strings.ToUpper(c.Method)):
		return errors.New("method: use POST, PUT or PATCH")
	}
	return nil
}

// addresses returns the texts outside the body that may hold a placeholder, by
// what to call them in an error.
func (c Config) addresses() map[string]string {
	texts := map[string]string{"url": c.URL}
	for name, value := range c.Headers {
		texts["header "+name] = value
	}
	return texts
}

func (c Config) body() any {
	switch {
	case c.Body != nil:
		return c.Body
	case c.Stateful:
		return map[string]any{"message": "{{message}}", "conversation": "{{conversation}}"}
	}
	return map[string]any{"messages": "{{messages}}"}
}

// environment returns the value of each ${ENV} in c.
func (c Config) environment() (map[string]string, error) {
	c.Version = "" // no secret, and only the fingerprint reads it
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	env := make(map[string]string)
	for _, ref := range variable().FindAllString(string(text), -1) {
		name := variableName(ref)
		if env[name] = strings.TrimSpace(os.Getenv(name)); env[name] == "" {
			return nil, fmt.Errorf("it needs the environment variable %s, which is not set", name)
		}
	}
	return env, nil
}

// SendsLimit reports whether the app is told the output limit of each request.
func (c Config) SendsLimit() bool {
	body, err := c.compile()
	return err == nil && body.uses[maxTokens]
}
