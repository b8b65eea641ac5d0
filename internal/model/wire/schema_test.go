package wire

import "testing"

func TestIsStrict(t *testing.T) {
	holding := func(property string) string {
		return `{"type":"object","additionalProperties":false,"required":["a"],"properties":{"a":` + property + `}}`
	}
	const text = `{"type":"string"}`
	for schema, want := range map[string]bool{
		holding(text): true,
		holding(`{"type":["integer","null"],"minimum":1}`):                                true,
		holding(`{"type":"array","items":` + holding(text) + `}`):                         true,
		holding(`{"anyOf":[` + text + `,` + holding(text) + `]}`):                         true,
		holding(`{"type":"string","format":"date"}`):                                      true,
		holding(`{"$ref":"#"}`):                                                           true,
		holding(`{"$ref":"#","description":"more"}`):                                      false,
		holding(`{"type":"string","format":"uri"}`):                                       false,
		holding(`{"type":"array"}`):                                                       false,
		holding(`{"type":"array","items":{"type":"object"}}`):                             false,
		holding(`{"type":["object","null"],"properties":{}}`):                             false,
		holding(`{"oneOf":[` + text + `]}`):                                               false,
		holding(`{}`):                                                                     false,
		holding(`true`):                                                                   false,
		`{"type":"array","items":` + text + `}`:                                           false,
		`{"type":"object"}`:                                                               false,
		`{"type":"object","additionalProperties":false,"properties":{"a":` + text + `}}`:  false,
		`{"type":"object","additionalProperties":false,"properties":{},"required":["a"]}`: false,
		`not JSON`: false,
		``:         false,
	} {
		if got := IsStrict([]byte(schema)); got != want {
			t.Errorf("%s: got %v, want %v", schema, got, want)
		}
	}
}
