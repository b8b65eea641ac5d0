package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// SchemaFormat returns the name, schema and strict fields with which OpenAI's
// APIs ask for a reply in req.Schema.
func SchemaFormat(req chat.Request) Object {
	format := Object{"name": "reply", "schema": req.Schema}
	if SendsStrict(req) {
		format["strict"] = true
	}
	return format
}

// SendsStrict reports whether req.Schema goes with strict: true. If the server
// refuses that, the request comes again with LooseSchema set.
func SendsStrict(req chat.Request) bool { return !req.LooseSchema && IsStrict(req.Schema) }

// IsStrict reports whether a JSON Schema meets OpenAI's rules for strict schemas:
// it describes an object, every object requires all its properties and allows no
// others, and every keyword is one that OpenAI supports.
func IsStrict(schema json.RawMessage) bool {
	if len(schema) == 0 {
		return false
	}
	root := gjson.ParseBytes(schema)
	return root.Get("type").Str == "object" && !root.Get("anyOf").Exists() && isStrict(root, 0)
}

// plainKeywords are the supported keywords whose values are not schemas.
var plainKeywords = []string{
	"type", "title", "description", "enum", "const", "required", "additionalProperties", "$ref", "$schema",
	"pattern", "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems",
}

var stringFormats = []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

func isStrict(schema gjson.Result, depth int) bool {
	const deepest = 10
	if !schema.IsObject() || depth > deepest {
		return false
	}
	keywords := schema.Map()
	for keyword, value := range keywords {
		switch keyword {
		case "properties", "$defs", "definitions", "anyOf":
			for _, inner := range value.ForEach {
				if !isStrict(inner, depth+1) {
					return false
				}
			}
		case "items":
			if !isStrict(value, depth+1) {
				return false
			}
		case "format":
			if !slices.Contains(stringFormats, value.Str) {
				return false
			}
		default:
			if !slices.Contains(plainKeywords, keyword) {
				return false
			}
		}
	}
	switch kind := keywords["type"].Raw; { // a name, or a list of them
	case keywords["$ref"].Exists():
		return len(keywords) == 1
	case kind == "":
		return keywords["anyOf"].Exists()
	case strings.Contains(kind, `"array"`) && !keywords["items"].Exists():
		return false
	case strings.Contains(kind, `"object"`):
		return keywords["additionalProperties"].Type == gjson.False && requiresAll(keywords)
	}
	return true
}

// requiresAll reports whether an object's schema requires just the properties that it lists.
func requiresAll(keywords map[string]gjson.Result) bool {
	missing := keywords["properties"].Map()
	for _, name := range keywords["required"].Array() {
		if _, ok := missing[name.Str]; !ok {
			return false
		}
		delete(missing, name.Str)
	}
	return keywords["properties"].IsObject() && len(missing) == 0
}
