package shard

import (
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

func TestBothStepsSendStrictSchemas(t *testing.T) {
	const prompt = "Paint the fence. It is 9 m long."
	for _, req := range []chat.Request{
		segmentRequest(prompt, 100), rewordRequest(prompt, []string{"Paint the fence.", "It is 9 m long."}, 100),
	} {
		if !wire.SendsStrict(req) {
			t.Errorf("OpenAI would not take this as strict: %s", req.Schema)
		}
	}
}
