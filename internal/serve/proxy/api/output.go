package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"time"
)

// ClientPatience is how long a client may take to send its request, or to take
// one piece of the response. A model may take as long as it likes.
const ClientPatience = 2 * time.Minute

// An Output sends one response, whole or as server-sent events. A stream's
// status is held back until there is something to send, so that a failure
// before then keeps its own.
type Output struct {
	Opened time.Time // when the stream began
	Err    error     // the first failure to write

	w       http.ResponseWriter
	control *http.ResponseController
	buffer  []byte
}

// NewOutput returns the output that writes to w.
func NewOutput(w http.ResponseWriter) *Output {
	return &Output{w: w, control: http.NewResponseController(w)}
}

// Header returns the header of the response.
func (o *Output) Header() http.Header { return o.w.Header() }

// Streaming reports whether an event has been sent.
func (o *Output) Streaming() bool { return !o.Opened.IsZero() }

// JSON sends a whole response.
func (o *Output) JSON(status int, body any) { o.Body(status, append(o.encode(body), '\n')) }

// Body sends a whole response that is JSON already.
func (o *Output) Body(status int, body []byte) {
	o.Header().Set("Content-Type", "application/json")
	o.Header().Set("X-Content-Type-Options", "nosniff")
	o.w.WriteHeader(status)
	o.write(body)
}

// Fail reports f in the form of an API: as the response, or as the last event of its stream.
func (o *Output) Fail(c Codec, f *Failure) {
	if o.Streaming() {
		o.Event(c.ErrorEvent(f))
	} else {
		o.AskToWait(f.Wait)
		o.JSON(f.Status, c.Error(f))
	}
}

// AskToWait tells the client when to try again, unless wait is 0.
func (o *Output) AskToWait(wait time.Duration) {
	if wait > 0 {
		o.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		o.Header().Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds(), 10))
	}
}

// Event sends v as an event, whose name may be empty.
func (o *Output) Event(name string, v any) { o.RawEvent(name, o.encode(v)) }

// RawEvent sends an event whose data is encoded already.
func (o *Output) RawEvent(name string, data []byte) {
	if !o.Streaming() {
		o.Opened = time.Now()
		o.Header().Set("Content-Type", "text/event-stream")
		o.Header().Set("Cache-Control", "no-cache")
		o.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the stream back
	}
	b := o.buffer[:0]
	if name != "" {
		b = append(append(append(b, "event: "...), name...), '\n')
	}
	for line := range bytes.Lines(data) {
		b = append(append(b, "data: "...), line...)
	}
	o.buffer = append(b, "\n\n"...)
	o.write(o.buffer)
}

// KeepAlive sends a comment, so that a stream that has begun is not taken for idle.
func (o *Output) KeepAlive() { o.write([]byte(":\n")) }

// Flush hands the events so far to the client, and returns Err.
func (o *Output) Flush() error {
	if o.Err == nil && o.Streaming() {
		o.Err = o.control.Flush()
	}
	return o.Err
}

func (o *Output) encode(v any) []byte {
	data, err := json.Marshal(v)
	o.Err = cmp.Or(o.Err, err)
	return data
}

func (o *Output) write(data []byte) {
	if o.Err == nil {
		_ = o.control.SetWriteDeadline(time.Now().Add(ClientPatience)) // not every writer has deadlines
		_, o.Err = o.w.Write(data)
	}
}
