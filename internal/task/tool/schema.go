package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// noParameters is the schema of a tool that names none.
const noParameters = `{"type":"object","properties":{}}`

// A schema says which arguments a tool takes. A nil one takes any object.
type schema struct{ *jsonschema.Schema }

// compiled holds each schema by its text, since many records repeat the same tools.
var compiled sync.Map

func compile(text json.RawMessage) (*schema, error) {
	if known, ok := compiled.Load(string(text)); ok {
		return known.(*schema), nil
	}
	doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	if root, _ := doc.(map[string]any); root["type"] != "object" {
		return nil, errors.New("want a JSON Schema such as {type: object, properties: {order: {type: string}}}")
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref must read no file and no address
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if re, err := regexp.Compile(pattern); err == nil {
			return re, nil
		}
		return regexp.MustCompile(""), nil // RE2 has no look-around; such a pattern rejects nothing
	})
	const name = "urn:parameters"
	if err := c.AddResource(name, doc); err != nil {
		return nil, err
	}
	s, err := c.Compile(name)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, fmt.Errorf("not a JSON Schema: %s", faults(invalid.Err))
	} else if err != nil {
		return nil, err
	}
	compiled.Store(string(text), &schema{s})
	return &schema{s}, nil
}

// orNoArguments reads empty arguments, which some servers send, as none.
func orNoArguments(arguments string) string { return cmp.Or(strings.TrimSpace(arguments), "{}") }

// decodeArguments returns a call's arguments, with json.Number for each number, or
// nil unless they are a JSON object.
func decodeArguments(arguments string) map[string]any {
	arguments = orNoArguments(arguments)
	if data.TooDeep([]byte(arguments)) {
		return nil
	}
	doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
	object, _ := doc.(map[string]any)
	return object
}

// validate says what is wrong with a call's arguments, in words for the model.
func (s *schema) validate(arguments string) error {
	object := decodeArguments(arguments)
	if object == nil {
		return errors.New("the arguments are not a JSON object")
	}
	if s == nil {
		return nil
	}
	if err := s.Validate(object); err != nil {
		return errors.New("wrong arguments: " + faults(err))
	}
	return nil
}

// faults lists the innermost causes of a failed validation, in an order that never varies.
func faults(err error) string {
	var causes []string
	var walk func(*jsonschema.ValidationError)
	walk = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 {
			causes = append(causes, strings.TrimPrefix(e.Error(), "at '': "))
		}
		for _, cause := range e.Causes {
			walk(cause)
		}
	}
	failed, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	walk(failed)
	slices.Sort(causes)
	return safetext.Line(strings.Join(slices.Compact(causes), "; "), 1000)
}

// hasKeys returns an error if a pattern names an argument that the schema plainly lacks.
func (s *schema) hasKeys(p Pattern) error {
	if s == nil || len(s.Properties) == 0 || s.Ref != nil || len(s.PatternProperties)+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0 ||
		s.AdditionalProperties != nil && s.AdditionalProperties != false {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if s.Properties[key] == nil {
			return fmt.Errorf("the tool has no parameter %q; it has %s", key, strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", "))
		}
	}
	return nil
}
