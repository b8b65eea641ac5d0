package cluster

import (
	"time"

	"github.com/astray-eval/astray/internal/transcript/format1"

	"go.temporal.io/sdk/converter"

	"github.com/astray-eval/astray/internal/transcript"
)

// An order is all that a worker needs to play a conversation on.
type order struct {
	Setup       setup
	Record      string // its JSON, to the byte
	Instruction string // the hash of the record and its wording
	Scoring     string // the hash of how the run scores it
	Condition   transcript.Condition
	Number      int
	MoreRoom    bool

	Conversation transcript.Conversation
	Ceiling      float64 // what its spend may come to, if the setup is Capped
}

// A setup is what all the orders of one start of a run share.
type setup struct {
	ID         string
	Models     []modelSpec
	Capped     bool // by a budget
	SQLTimeout time.Duration
}

// An outcome is where a conversation stands, after an activity or a workflow.
type outcome struct {
	Conversation transcript.Conversation `json:"Played"`
	// Format1 has it instead, in a workflow that a store of format 1 left open.
	Format1 *format1.Conversation `json:"Conversation,omitempty"`

	// At most one of these says why it cannot go on.
	Failure string  // an error of this conversation alone
	Stop    string  // one that stops the run
	Short   float64 // the dollars that its next step needs, which pass the ceiling

	Lost     int // steps whose worker vanished
	Warnings []string
}

func (o outcome) over() bool {
	return o.Conversation.State.Over() || o.Failure != "" || o.Stop != "" || o.Short > 0
}

// blank reports whether there is nothing to store.
func (o outcome) blank() bool {
	return len(o.Conversation.Turns) == 0 && o.Conversation.Spend == transcript.Spend{}
}

// Limits in compressed bytes. Temporal refuses a payload of 2 MiB.
const (
	maxPayload = 2_000_000
	maxRecord  = 1_500_000 // with the user's turns, which leaves the rest for replies
)

func payloads() converter.DataConverter {
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), converter.NewZlibCodec(converter.ZlibCodecOptions{}))
}

// fits reports whether v makes a payload of at most limit bytes.
func fits(v any, limit int) bool {
	for _, c := range []converter.DataConverter{converter.GetDefaultDataConverter(), payloads()} { // the quicker first
		if p, err := c.ToPayload(v); err == nil && len(p.Data) <= limit {
			return true
		}
	}
	return false
}

const outgrown = "the conversation has outgrown the 2 MB that Temporal carries; finish it without --temporal"
