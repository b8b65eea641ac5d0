package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A source repeats a text, up to a size.
type source struct {
	text       string
	size, sent int
	onRead     func(n int)
}

func (s *source) Read(p []byte) (int, error) {
	if s.sent >= s.size {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), s.size-s.sent)], s.text[s.sent%len(s.text):])
	if s.sent += n; s.onRead != nil {
		s.onRead(n)
	}
	return n, nil
}

var filler = strings.Repeat("x", 64<<10)

func open(ctx context.Context, kind string, s *source) *body {
	return newBody(ctx, &http.Response{Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(s)})
}

func wantNoPlaceTaken(t *testing.T) {
	for _, class := range sizeClasses {
		if len(class.places) > 0 {
			t.Errorf("%d places of %d bytes are still taken", len(class.places), class.size)
		}
	}
}

func TestEndlessResponsesAreBoundedInAllAndFailAlone(t *testing.T) {
	const endless, sound = 24, 20
	var held, most atomic.Int64
	var wg sync.WaitGroup
	for i := range endless + sound {
		wg.Go(func() {
			s := &source{text: filler, size: 2 * MaxResponse, onRead: func(n int) {
				if now := held.Add(int64(n)); now > most.Load() {
					most.Store(now)
				}
			}}
			if i < sound {
				s.size = 1 << (i + 6)
			}
			b := open(t.Context(), "application/json", s)
			defer b.Close()
			var err error
			for buffer := make([]byte, 32<<10); err == nil; {
				_, err = b.Read(buffer)
			}
			held.Add(-int64(s.sent))
			if errors.Is(err, io.EOF) != (i < sound) {
				t.Errorf("a response of %d bytes: %v", s.size, err)
			}
		})
	}
	wg.Wait()
	if limit := int64(160<<20 + (endless+sound)*2*smallResponse); most.Load() > limit {
		t.Errorf("%d MiB were held at once", most.Load()>>20)
	}
	wantNoPlaceTaken(t)
}

func TestLongStreamsOfTokensDoNotWaitForEachOther(t *testing.T) {
	event := `data: {` + strings.Repeat(`"field":"value",`, 15) + `"text":"word"}` + "\r\n\r\n"
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only a wait could take so long
	defer cancel()
	for range 32 {
		b := open(ctx, "text/event-stream", &source{text: strings.Repeat(event, 10), size: 10_000 * len(event)})
		defer b.Close()
		if _, err := io.Copy(io.Discard, b); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTextOfAnEventIsNeverFraming(t *testing.T) {
	text := filler[:300]
	for stream, want := range map[string]int{
		"data: " + text + "\n\n":                     0,
		`data: {"text":"` + text + "\"}\n\n":         19,
		`data: {"a":"b","c":"d"}` + "\n":             0, // not yet whole
		"data: " + strings.Repeat(`"`, 792) + "\n\n": maxFraming,
	} {
		var f framing
		if got := f.count([]byte(stream[:9])) + f.count([]byte(stream[9:])); got != want {
			t.Errorf("%.30q: %d bytes of framing, want %d", stream, got, want)
		}
	}
}

func TestWaitForAPlaceEndsWithTheCall(t *testing.T) {
	first, abandon := context.WithCancel(t.Context())
	const size = 9 << 20 // of which one is read at a time
	if _, err := io.Copy(io.Discard, open(first, "", &source{text: filler, size: size})); err != nil {
		t.Fatal(err)
	}
	second, cancel := context.WithCancel(t.Context())
	s := &source{text: filler, size: size}
	s.onRead = func(int) {
		if s.sent > 8<<20 {
			cancel()
		}
	}
	if _, err := io.Copy(io.Discard, open(second, "", s)); !errors.Is(err, context.Canceled) {
		t.Errorf("beside the first: %v", err)
	}
	abandon() // and never close it
	third := open(t.Context(), "", &source{text: filler, size: size})
	defer third.Close()
	if _, err := io.Copy(io.Discard, third); err != nil {
		t.Errorf("after the first: %v", err)
	}
}
