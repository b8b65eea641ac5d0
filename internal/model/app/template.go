package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// The placeholders.
const (
	messages     = "messages"
	history      = "history"
	message      = "message"
	system       = "system"
	conversation = "conversation"
	temperature  = "temperature"
	maxTokens    = "max_tokens"
	seed         = "seed"
)

var placeholders = []string{messages, history, message, system, conversation, temperature, maxTokens, seed}

const (
	variableSyntax    = `\$\{[A-Za-z_]\w*\}`
	placeholderSyntax = `\{\{\s*[\w.-]+\s*\}\}`
)

var (
	variable    = lazyre.New(variableSyntax)
	placeholder = lazyre.New(placeholderSyntax)
	reference   = lazyre.New(variableSyntax + "|" + placeholderSyntax)
	// A JSON string, or a placeholder outside of one.
	stringOrPlaceholder = lazyre.New(`"(?:[^"\\]|\\.)*"|` + placeholderSyntax)
)

func variableName(ref string) string    { return strings.Trim(ref, "${}") }
func placeholderName(ref string) string { return strings.TrimSpace(strings.Trim(ref, "{}")) }

func placeholdersIn(text string) []string {
	names := placeholder().FindAllString(text, -1)
	for i, ref := range names {
		names[i] = placeholderName(ref)
	}
	return names
}

// alone returns the name of the placeholder that is all of text, or "".
func alone(text string) string {
	if placeholder().FindString(text) == text {
		return placeholderName(text)
	}
	return ""
}

// A template is a JSON value whose strings hold references. It is filled after
// it is parsed and in one pass, so what fills it can only ever be data.
type template struct {
	root any
	uses map[string]bool // placeholders
}

func newTemplate(body any) (*template, error) {
	text, isText := body.(string)
	if !isText {
		data, err := json.Marshal(body)
		if err != nil {
			return nil, fmt.Errorf("it cannot be written as JSON: %w", err)
		}
		text = string(data)
	}
	text = stringOrPlaceholder().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return `"` + match + `"`
	})
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	t := &template{uses: make(map[string]bool)}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&t.root)
	transform(t.root, func(text string) any {
		err = errors.Join(err, t.note(text))
		return text
	})
	return t, err
}

// note records the placeholders in one of the template's strings.
func (t *template) note(text string) error {
	for _, name := range placeholdersIn(text) {
		switch {
		case !slices.Contains(placeholders, name):
			return fmt.Errorf("{{%s}} is unknown; there are {{%s}}", name, strings.Join(placeholders, "}}, {{"))
		case (name == messages || name == history) && alone(text) != name:
			return fmt.Errorf("{{%s}} is a list, and cannot be part of a longer string", name)
		}
		t.uses[name] = true
	}
	return nil
}

// values are what fills the templates of one request.
type values struct {
	env   map[string]string
	given map[string]any // by placeholder; absent if there is nothing to send
}

// fill returns the body. A placeholder that stands alone keeps its type, and
// takes its key with it if it has no value.
func (t *template) fill(v values) any {
	return transform(t.root, func(text string) any {
		if name := alone(text); name != "" {
			return v.given[name]
		}
		return v.expand(text, nil)
	})
}

// expand fills text, passing the values of placeholders through escape if that is not nil.
func (v values) expand(text string, escape func(string) string) string {
	return reference().ReplaceAllStringFunc(text, func(ref string) string {
		if ref[0] == '$' {
			return v.env[variableName(ref)]
		}
		value, ok := v.given[placeholderName(ref)]
		switch {
		case !ok:
			return ""
		case escape != nil:
			return escape(fmt.Sprint(value))
		}
		return fmt.Sprint(value)
	})
}

// expandEnv fills only the ${ENV} values of text.
func (v values) expandEnv(text string) string {
	return variable().ReplaceAllStringFunc(text, func(ref string) string { return v.env[variableName(ref)] })
}

// transform copies a JSON value with f applied to its strings. Where f gives
// nil the key is left out, and where it gives turns inside a list they join it.
func transform(node any, f func(string) any) any {
	switch node := node.(type) {
	case string:
		return f(node)
	case []any:
		list := make([]any, 0, len(node))
		for _, item := range node {
			item = transform(item, f)
			if turns, ok := item.([]turn); ok {
				for _, t := range turns {
					list = append(list, t)
				}
			} else {
				list = append(list, item)
			}
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(node))
		for key, item := range node {
			if filled := transform(item, f); filled != nil || item == nil {
				object[key] = filled
			}
		}
		return object
	}
	return node
}
