package custom

import (
	"testing"

	"github.com/astray-eval/astray/internal/model/wire"
)

func TestSchemaIsStrict(t *testing.T) {
	if !wire.IsStrict([]byte(rubricSchema)) {
		t.Errorf("OpenAI would not take this as strict: %s", rubricSchema)
	}
}
