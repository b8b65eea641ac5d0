package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
)

const closedSchema = `{"type":"object","additionalProperties":false,"required":["a"],` +
	`"properties":{"a":{"type":"string"}}}`

// refusing returns a server that answers some requests with a 400.
func (d dialect) refusing(t *testing.T, message string, refuses func(request) bool) *fake {
	return d.serveFunc(t, func(_ int, r request) response {
		if refuses(r) {
			return response{status: 400, body: d.errorBody(message)}
		}
		return response{body: d.text("hi")}
	})
}

func saysStrict(r request) bool { return strings.Contains(r.raw, `"strict":true`) }

func TestSchemaIsStrictWhereItCanBe(t *testing.T) {
	f, req := openaiDialect.serve(t, response{body: openaiDialect.text("hi")}), turns("q")
	for schema, strict := range map[string]string{closedSchema: "true", objectSchema: ""} {
		req.Schema = []byte(schema)
		f.ask(req)
		f.wantSent(map[string]string{"response_format.json_schema.strict": strict, openaiDialect.schema: schema})
	}
}

func TestServerThatRefusesStrictStillGetsTheSchema(t *testing.T) {
	for _, message := range []string{"Unknown field: strict", "Invalid schema for response_format", "Bad request"} {
		f, req := openaiDialect.refusing(t, message, saysStrict), turns("q")
		m := f.open(model.Options{})
		req.Schema = []byte(closedSchema)
		for range 3 {
			reply, err := m.Complete(t.Context(), req)
			must(t, err)
			equal(t, "dropped", fmt.Sprint(reply.Dropped), "[strict]")
			f.wantSent(map[string]string{openaiDialect.schema: closedSchema})
		}
		equal(t, "requests", len(f.seen()), 1+3)

		req.Schema = nil
		req.Extra = jsonFields(`{"response_format":{"type":"json_schema",
			"json_schema":{"name":"own","strict":true,"schema":` + objectSchema + `}}}`)
		equal(t, "a client's own", fmt.Sprint(f.ask(req).Dropped), "[strict]")
		f.wantSent(map[string]string{openaiDialect.schema: objectSchema, "response_format.json_schema.name": "own"})
	}
}

func TestServerThatRefusesAnySchemaIsWarnedOfOnce(t *testing.T) {
	d, req := openaiDialect, turns("q")
	f := d.refusing(t, "response_format is not supported", func(r request) bool { return r.at(d.schema) != "<nil>" })
	req.Schema = []byte(closedSchema)
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[schema]")
	equal(t, "warnings", len(f.warnings), 1)
}

func TestTranslatedFieldThatIsRefusedIsNamed(t *testing.T) {
	d, req := anthropicDialect, toolRound()
	req.Tools[0].Raw = []byte(`{"type":"function","function":{"name":"add","strict":true}}`)
	f := d.refusing(t, "tools.0.custom: For 'integer' type, property 'minimum' is not supported", saysStrict)
	equal(t, "dropped", fmt.Sprint(f.ask(req).Dropped), "[tools.strict]")
	equal(t, "the caller's tool", strings.Contains(string(req.Tools[0].Raw), "strict"), true)

	req = turns("q")
	req.Extra = jsonFields(`{"reasoning_effort":"low"}`)
	for message, d := range map[string]dialect{
		"This model does not support the effort parameter.": anthropicDialect,
		"Thinking level is not supported for this model.":   googleDialect,
		`"m" does not support thinking`:                     ollamaDialect,
	} {
		f := d.refusing(t, message, func(r request) bool { return r.at(d.effort) != "<nil>" })
		equal(t, message, fmt.Sprint(f.ask(req).Dropped), "[reasoning_effort]")
	}
}

func TestOneCallersTopPLeavesOthersTheirTemperature(t *testing.T) {
	d := anthropicDialect
	f := d.refusing(t, "`temperature` and `top_p` cannot both be specified for this model.", func(r request) bool {
		return r.at("temperature") != "<nil>" && r.at("top_p") != "<nil>"
	})
	m, req := f.open(model.Options{}), turns("q")
	req.Temperature, req.Extra = new(0.5), jsonFields(`{"top_p":0.9}`)
	reply, err := m.Complete(t.Context(), req)
	must(t, err)
	equal(t, "dropped", fmt.Sprint(reply.Dropped), "[temperature]")

	req.Extra = nil
	_, err = m.Complete(t.Context(), req)
	must(t, err)
	f.wantSent(map[string]string{"temperature": "0.5"})
}

func TestWhenServingNoRequestChangesAnother(t *testing.T) {
	req := toolRound()
	req.Messages = append([]chat.Message{{Role: chat.System, Content: "be brief"}}, req.Messages...)
	req.Messages[2].State = reasoners[0].reply(t, model.Options{}).State
	req.Temperature, req.Seed, req.Schema = new(0.5), new(int64(1)), []byte(closedSchema)
	for _, message := range []string{
		"temperature", "seed", "strict", "reasoning_content", "roles must alternate", "with tools, use /v1/responses",
	} {
		d := openaiDialect
		f := d.serveFunc(t, func(n int, r request) response {
			switch {
			case n == 1:
				return response{status: 400, body: d.errorBody(message)}
			case r.URL.Path == "/v1/responses":
				return response{body: `{"status":"completed",
					"output":[{"type":"message","content":[{"type":"output_text","text":"hi"}]}]}`}
			}
			return response{body: d.text("hi")}
		})
		m := f.open(model.Options{Serving: true})
		for range 3 {
			_, err := m.Complete(t.Context(), req)
			must(t, err)
		}
		equal(t, message+": the refused request changed", f.seen()[2].raw != f.seen()[0].raw, true)
		equal(t, message+": the next", f.last().raw, f.seen()[0].raw)
	}
}

func TestOnlyAClientIsToldThatAnthropicHasNoSeed(t *testing.T) {
	f, req := anthropicDialect.serve(t, response{body: anthropicDialect.text("hi")}), turns("q")
	req.Seed = new(int64(1))
	for serving, want := range map[bool]string{true: "[seed]", false: "[]"} {
		reply, err := f.open(model.Options{Serving: serving}).Complete(t.Context(), req)
		must(t, err)
		equal(t, "dropped", fmt.Sprint(reply.Dropped), want)
	}
}
