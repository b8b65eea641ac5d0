package download

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func init() { firstPause = time.Millisecond }

var content = bytes.Repeat([]byte("0123456789"), 1000)

func serveWhole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func serveHalf(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content[:len(content)/2])
}

func serveStatus(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func serveText(text []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(text) }
}

// serve answers with each handler in turn, and then keeps to the last. It
// returns a file there, and a way to see the ranges that were asked for.
func serve(t *testing.T, handlers ...http.HandlerFunc) (File, func() []string) {
	var mu sync.Mutex
	var ranges []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		handler := handlers[min(len(ranges), len(handlers)-1)]
		ranges = append(ranges, r.Header.Get("Range"))
		mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	f := File{URL: server.URL, Path: filepath.Join(t.TempDir(), "new", "file"), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
	return f, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(ranges)
	}
}

func wantWhole(t *testing.T, f File) {
	t.Helper()
	if err := Get(t.Context(), f, nil); err != nil {
		t.Error(err)
	}
	if got, err := os.ReadFile(f.Path); err != nil || !bytes.Equal(got, content) {
		t.Errorf("the file has %d bytes, not the %d served: %v", len(got), len(content), err)
	}
}

func TestRecovers(t *testing.T) {
	for name, c := range map[string]struct {
		left     []byte // by an earlier process
		noHash   bool
		handlers []http.HandlerFunc
		ranges   []string
	}{
		"from a broken connection":      {handlers: []http.HandlerFunc{serveHalf, serveWhole}, ranges: []string{"", "bytes=5000-"}},
		"from a busy server":            {handlers: []http.HandlerFunc{serveStatus(503), serveStatus(429), serveWhole}, ranges: []string{"", "", ""}},
		"from a kill":                   {left: content[:7], handlers: []http.HandlerFunc{serveWhole}, ranges: []string{"bytes=7-"}},
		"from a kill at the end":        {left: content, handlers: []http.HandlerFunc{serveWhole}, ranges: []string{"bytes=10000-"}},
		"from another version's start":  {left: []byte("old"), handlers: []http.HandlerFunc{serveWhole}, ranges: []string{"bytes=3-", ""}},
		"when ranges are ignored":       {left: content[:7], handlers: []http.HandlerFunc{serveText(content)}, ranges: []string{"bytes=7-"}},
		"from the start without a hash": {left: []byte("old"), noHash: true, handlers: []http.HandlerFunc{serveHalf, serveWhole}, ranges: []string{"", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			f, ranges := serve(t, c.handlers...)
			if c.noHash {
				f.SHA256 = ""
			}
			if err := errors.Join(os.Mkdir(filepath.Dir(f.Path), 0o755), os.WriteFile(f.Path+".partial", c.left, 0o644)); err != nil {
				t.Fatal(err)
			}
			wantWhole(t, f)
			if !slices.Equal(ranges(), c.ranges) {
				t.Errorf("asked for %q, want %q", ranges(), c.ranges)
			}
			if names, _ := filepath.Glob(f.Path + "*"); len(names) != 1 {
				t.Errorf("left %q", names)
			}
		})
	}
}

func TestFailureLeavesNoFile(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"checksum":        serveText(bytes.Repeat([]byte("x"), len(content))),
		"got 3 bytes":     serveText([]byte("abc")),
		"more than 10000": serveText(slices.Concat(content, content)),
		"403 Forbidden":   serveStatus(403),
		"502 Bad Gateway": serveStatus(502),
		"unexpected EOF":  serveHalf,
	} {
		f, _ := serve(t, handler)
		f.Size = int64(len(content))
		err := Get(t.Context(), f, nil)
		if err == nil || !strings.Contains(err.Error(), want) || exists(f.Path) || Refused(err) != (want == "403 Forbidden") {
			t.Errorf("got %v, want an error with %q and no file", err, want)
		}
	}
}

func TestGitBlobIsChecked(t *testing.T) {
	for text, ok := range map[string]bool{"hello\n": true, "jello\n": false} {
		f, _ := serve(t, serveText([]byte(text)))
		f.SHA256, f.GitBlob = "", "ce013625030ba8dba906f756967f9e9ca394464a" // echo hello | git hash-object --stdin
		if err := Get(t.Context(), f, nil); (err == nil) != ok {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestManyAtOnceFetchOnce(t *testing.T) {
	f, ranges := serve(t, serveWhole)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { wantWhole(t, f) })
	}
	wg.Wait()
	if n := len(ranges()); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
}

func TestCancelStopsAStalledTransfer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if err := Get(ctx, f, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestProgressOffATerminalIsAFewPlainLines(t *testing.T) {
	var out strings.Builder
	m := newMeter(&out, "big")
	for done := range int64(1001) {
		m.show(done*1e5, 1e8)
	}
	m.close()
	if got := out.String(); strings.Count(got, "\n") != 5 || !strings.HasSuffix(got, "Downloading big: 100 of 100 MB\n") {
		t.Errorf("got:\n%s", got)
	}
}
