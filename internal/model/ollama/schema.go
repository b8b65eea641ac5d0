package ollama

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxInlined bounds the bytes that references may add to a schema.
const maxInlined = 64 << 10

// plainSchema rewrites a tool's schema in the keywords that Ollama keeps. It
// drops $ref, const and oneOf in silence, so that a model would not learn the
// type of a nested object or an enum of Pydantic's.
func plainSchema(schema json.RawMessage) json.RawMessage {
	root := gjson.ParseBytes(schema)
	if !root.IsObject() {
		return schema
	}
	r := rewriter{root: root}
	members := r.members(root, nil)
	if !r.refers {
		members = slices.DeleteFunc(members, func(m member) bool { return m.key == "$defs" || m.key == "definitions" })
	}
	return json.RawMessage(object(members))
}

type rewriter struct {
	root    gjson.Result
	inlined int  // bytes
	refers  bool // a reference is left, since it is recursive or over the limit
}

// A member is a keyword with its JSON. A list of them keeps their order, which a model sees.
type member struct{ key, value string }

// members rewrites a schema that lies within the given references.
func (r *rewriter) members(schema gjson.Result, within []string) (own []member) {
	if !schema.IsObject() { // Ollama refuses true as a schema
		return nil
	}
	var inherited []member
	for key, value := range schema.ForEach {
		m := member{key.Str, value.Raw}
		switch key.Str {
		case "$ref":
			target := r.resolve(value.Str)
			if target.IsObject() && !slices.Contains(within, value.Str) && r.inlined+len(target.Raw) <= maxInlined {
				r.inlined += len(target.Raw)
				inherited = r.members(target, append(slices.Clip(within), value.Str))
				continue
			}
			r.refers = true
		case "allOf":
			if list := value.Array(); len(list) == 1 {
				inherited = r.members(list[0], within)
				continue
			}
			m.value = r.each(value, within)
		case "const":
			inherited = append(inherited, member{"enum", "[" + value.Raw + "]"})
			continue
		case "oneOf":
			inherited = append(inherited, member{"anyOf", r.each(value, within)})
			continue
		case "anyOf", "properties":
			m.value = r.each(value, within)
		case "items":
			if value.IsObject() {
				m.value = object(r.members(value, within))
			}
		default:
			r.refers = r.refers || key.Str != "$defs" && key.Str != "definitions" && strings.Contains(value.Raw, `"$ref"`)
		}
		own = append(own, m)
	}
	for _, m := range inherited {
		if !slices.ContainsFunc(own, func(o member) bool { return o.key == m.key }) {
			own = append(own, m)
		}
	}
	return own
}

// each rewrites the schemas in a list or an object.
func (r *rewriter) each(schemas gjson.Result, within []string) string {
	var named []member
	var listed []string
	for key, schema := range schemas.ForEach {
		rewritten := object(r.members(schema, within))
		named, listed = append(named, member{key.Str, rewritten}), append(listed, rewritten)
	}
	if schemas.IsArray() {
		return "[" + strings.Join(listed, ",") + "]"
	}
	return object(named)
}

// resolve follows a reference to a place in the same schema.
func (r *rewriter) resolve(ref string) gjson.Result {
	pointer, ok := strings.CutPrefix(ref, "#/")
	if !ok {
		return gjson.Result{}
	}
	v := r.root
	for key := range strings.SplitSeq(pointer, "/") {
		v = v.Get(gjson.Escape(key))
	}
	return v
}

func object(members []member) string {
	fields := make([]string, len(members))
	for i, m := range members {
		fields[i] = string(gjson.AppendJSONString(nil, m.key)) + ":" + m.value
	}
	return "{" + strings.Join(fields, ",") + "}"
}
