package judge

import (
	"testing"

	"github.com/astray-eval/astray/internal/model/wire"
)

func TestSchemasCanBeSentAsStrict(t *testing.T) {
	for _, schema := range []string{string(readingSchema), rateSchema, VerdictsSchema, VerdictsOrNoAnswerSchema} {
		if !wire.IsStrict([]byte(schema)) {
			t.Errorf("OpenAI would not hold a model to %s", schema)
		}
	}
}
