package judge

import (
	"testing"

	"github.com/astray-eval/astray/internal/model/wire"
)

func TestSchemaIsStrict(t *testing.T) {
	if !wire.IsStrict(readingSchema) {
		t.Errorf("OpenAI would not take this as strict: %s", readingSchema)
	}
}
