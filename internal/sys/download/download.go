// Package download fetches files over HTTP so that a file at its final path is
// always whole, and a broken transfer costs only its missing part.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// DefaultLimit bounds a file whose size is not known beforehand.
	DefaultLimit = 8 << 30

	attempts   = 4               // in a row that bring nothing new
	stallAfter = 5 * time.Minute // a mirror may fetch a whole file before it sends a byte

	maxRedirects = 10
)

// firstPause is the wait before the first retry; later ones are longer.
var firstPause = 500 * time.Millisecond

// Client follows redirects, but sends the Authorization header only to the
// server that was asked first. The default client also sends it to that
// server's subdomains and other ports, and without TLS.
var Client = &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host {
		req.Header.Del("Authorization")
	}
	return nil
}}

// A File says what to fetch and how to know it.
type File struct {
	URL    string
	Path   string // where it goes; folders are made as needed
	Header http.Header
	Size   int64 // in bytes, or 0 if unknown

	// The expected hash in hexadecimal, if there is one. Only a file with a hash
	// is resumed, since nothing else would show that two parts belong together.
	SHA256  string
	GitBlob string // git's object name
}

// A StatusError is an HTTP response other than success.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}

// Refused reports whether err says that a server has no such file for us.
func Refused(err error) bool {
	e, ok := errors.AsType[*StatusError](err)
	return ok && (e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden || e.Code == http.StatusNotFound)
}

// Get fetches f unless its path exists. It shows how far it is on progress,
// which may be nil. Several processes may get one file at once.
func Get(ctx context.Context, f File, progress io.Writer) error {
	return Once(ctx, f.Path, progress, func(partial string) error {
		if err := f.fetch(ctx, partial, progress); err != nil {
			return fmt.Errorf("downloading %s: %w", filepath.Base(f.Path), err)
		}
		return nil
	})
}

// Once makes the file at path unless it exists. It has build write to the path
// partial, which holds whatever an earlier try left, and moves that into place
// if build succeeds. Other processes that want the same file wait.
func Once(ctx context.Context, path string, progress io.Writer, build func(partial string) error) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		Notef(progress, "Waiting for another process that is getting %s", filepath.Base(path))
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer func() {
		_ = lock.Unlock() // at worst, it ends with the process
		if exists(path) {
			_ = os.Remove(lock.Path()) // whoever locks it next only finds the file
		}
	}()
	if exists(path) {
		return nil
	}
	partial := path + ".partial"
	if err := build(partial); err != nil {
		return err
	}
	return commit(partial, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// commit renames partial once it is on the disk.
func commit(partial, path string) error {
	f, err := os.OpenFile(partial, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// A passing error may not happen again.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

func (f File) fetch(ctx context.Context, partial string, progress io.Writer) (err error) {
	out, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	t := &transfer{File: f, out: out, meter: newMeter(progress, filepath.Base(f.Path))}
	defer t.meter.close()
	if t.have, err = out.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	for failures, furthest := 0, int64(0); ; {
		err := t.try(ctx)
		if _, ok := errors.AsType[passing](err); !ok {
			return err
		}
		if t.have > furthest {
			failures, furthest = 0, t.have
		}
		if failures++; failures == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstPause << (failures - 1)):
		}
	}
}

// A transfer is a File on its way into out.
type transfer struct {
	File
	out   *os.File
	have  int64 // the length of out
	meter *meter
}

// try completes and checks the file with at most one request.
func (t *transfer) try(ctx context.Context) error {
	if t.SHA256 == "" && t.GitBlob == "" {
		if err := t.restart(); err != nil {
			return err
		}
	}
	resumed := t.have > 0
	if t.Size == 0 || t.have < t.Size {
		if err := t.request(ctx); err != nil {
			return err
		}
	}
	err := t.verify(t.out, t.have)
	if err == nil {
		return nil
	}
	if resumed {
		err = passing{err} // the earlier part may be of another version
	}
	return cmp.Or(t.restart(), err)
}

func (t *transfer) restart() error {
	t.have = 0
	return t.out.Truncate(0)
}

func (t *transfer) request(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallAfter, func() { cancel(fmt.Errorf("nothing came for %v", stallAfter)) })
	defer watchdog.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return err
	}
	if t.Header != nil {
		req.Header = t.Header.Clone()
	}
	req.Header.Set("Accept-Encoding", "identity") // so that ranges count the file's own bytes
	if t.have > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.have))
	}
	resp, err := Client.Do(req)
	if err != nil {
		return passing{err}
	}
	defer func() { _ = resp.Body.Close() }()

	switch code := resp.StatusCode; {
	case code == http.StatusOK:
		if err := t.restart(); err != nil {
			return err
		}
	case code == http.StatusPartialContent:
	case code == http.StatusRequestedRangeNotSatisfiable && t.have > 0:
		return nil // whole, if its hash agrees
	case code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= 500:
		return passing{&StatusError{code}}
	default:
		return &StatusError{code}
	}
	total := t.Size
	if total == 0 && resp.ContentLength > 0 {
		total = t.have + resp.ContentLength
	}
	return t.receive(resp.Body, func() {
		watchdog.Reset(stallAfter)
		t.meter.show(t.have, total)
	})
}

func (t *transfer) receive(body io.Reader, advanced func()) error {
	limit := cmp.Or(t.Size, DefaultLimit)
	buf := make([]byte, 256<<10)
	for {
		n, readErr := body.Read(buf)
		if t.have+int64(n) > limit {
			return cmp.Or(t.restart(), fmt.Errorf("the server sent more than %d bytes", limit))
		}
		if _, err := t.out.WriteAt(buf[:n], t.have); err != nil {
			return err
		}
		t.have += int64(n)
		advanced()
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return passing{readErr}
		}
	}
}
