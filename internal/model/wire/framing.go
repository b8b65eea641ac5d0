package wire

// However an event looks, no more than maxFraming bytes of it are framing, and
// at least one byte in leastKept is not.
const (
	maxFraming = 512
	leastKept  = 8
)

// framing estimates the bytes of a stream that its reader does not keep. An event
// wraps a token or two in a few hundred bytes of JSON, and if those counted, long
// and healthy streams would wait for each other. The text of an event is taken
// to be its longest stretch without a quotation mark.
type framing struct {
	event, line      int // the bytes so far of the last of each
	stretch, longest int // in that event
}

// count takes the next bytes of the stream, and returns the framing of the events that they end.
func (f *framing) count(p []byte) (n int) {
	for _, c := range p {
		f.event, f.line, f.stretch = f.event+1, f.line+1, f.stretch+1
		if c == '"' {
			f.stretch = 0
		}
		f.longest = max(f.longest, f.stretch)
		if c == '\n' && f.line <= len("\r\n") { // an empty line ends the event
			n += min(f.event-max(f.longest, f.event/leastKept), maxFraming)
			*f = framing{}
		} else if c == '\n' {
			f.line = 0
		}
	}
	return n
}
