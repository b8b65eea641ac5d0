package google

import (
	"google.golang.org/genai"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A piece is a part of a reply, as its State lists them. A signature must come
// back on the part that it came on. The text and the calls are in the message,
// so of those only the place is kept.
type piece struct {
	Length    int    `json:"length,omitempty"` // of text, in bytes
	Call      bool   `json:"call,omitempty"`
	Thought   string `json:"thought,omitempty"`
	Signature []byte `json:"signature,omitempty"`

	signedCall bool // its signature is in the call's Extra
}

func (p piece) signed() bool { return len(p.Signature) > 0 }
func (p piece) isText() bool { return !p.Call && p.Thought == "" }

// A layout lists the pieces of a reply.
type layout []piece

// add notes a part. The API refuses one with nothing but a signature, which is
// how a stream may send that, so such a part joins its neighbour.
func (l *layout) add(part *genai.Part) {
	p := piece{Signature: part.ThoughtSignature}
	switch {
	case part.FunctionCall != nil:
		p = piece{Call: true, signedCall: p.signed()}
	case !p.signed() && (part.Thought || part.Text == ""):
		return
	case part.Thought:
		p.Thought = part.Text
	default:
		p.Length = len(part.Text)
	}
	if len(*l) == 0 {
		*l = append(*l, p)
		return
	}
	switch last := &(*l)[len(*l)-1]; {
	case p.isText() && p.Length == 0 && !last.signed() && !last.signedCall:
		last.Signature = p.Signature
	case last.isText() && last.Length == 0 && !p.signed() && !p.signedCall:
		p.Signature = last.Signature
		*last = p
	case last.isText() && p.isText() && !last.signed() && !p.signed():
		last.Length += p.Length
	default:
		*l = append(*l, p)
	}
}

func (l layout) signatures() (n int) {
	for _, p := range l {
		if p.signed() {
			n++
		}
	}
	return n
}

// restore returns the parts of a reply, with its signatures where they were.
func (l layout) restore(m chat.Message) ([]*genai.Part, error) {
	calls, err := encodeCalls(m.ToolCalls)
	if err != nil {
		return nil, err
	}
	var lengths []int
	for _, p := range l {
		if p.isText() {
			lengths = append(lengths, p.Length)
		}
	}
	if len(lengths) == 0 { // the message may have a placeholder
		l = append(l, piece{})
	}
	texts := wire.Split(m.Content, lengths)
	var parts []*genai.Part
	for _, p := range l {
		switch {
		case p.isText():
			if texts[0] != "" {
				parts = append(parts, &genai.Part{Text: texts[0], ThoughtSignature: p.Signature})
			}
			texts = texts[1:]
		case !p.Call:
			parts = append(parts, &genai.Part{Text: p.Thought, Thought: true, ThoughtSignature: p.Signature})
		case len(calls) > 0:
			if p.signed() {
				calls[0].ThoughtSignature = p.Signature
			}
			parts, calls = append(parts, calls[0]), calls[1:]
		}
	}
	return append(parts, calls...), nil
}
