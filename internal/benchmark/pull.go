package benchmark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// acceptedMark is the file that says that the user has accepted the changed ones beside it.
const acceptedMark = "changes-accepted"

func (b *Benchmark) folder() (string, error) { return cachedir.Path("data", b.Name) }

// Pulled reports whether the benchmark's files are in the cache.
func (b *Benchmark) Pulled() bool {
	folder, err := b.folder()
	if err == nil {
		_, err = os.Stat(folder)
	}
	return err == nil
}

// Open reads the benchmark from the cache.
func (b *Benchmark) Open() (*Set, error) {
	folder, err := b.folder()
	if err != nil {
		return nil, err
	}
	if !b.Pulled() {
		return nil, fmt.Errorf(`%s is not in the cache; get it with "astray data pull %[1]s"`, b.Name)
	}
	_, unmarked := os.Stat(filepath.Join(folder, acceptedMark))
	return b.read(folder, unmarked == nil)
}

// PullOptions say where a benchmark's files come from.
type PullOptions struct {
	From          string // a folder that has them; empty to download them
	AcceptChanged bool
	Progress      io.Writer
}

// Pull puts the benchmark's files in the cache, and returns their folder and records.
// It downloads nothing if the pinned ones are there. What the cache had stays, unless
// all the new files can be read.
func (b *Benchmark) Pull(ctx context.Context, o PullOptions) (folder string, set *Set, err error) {
	if folder, err = b.folder(); err != nil {
		return "", nil, err
	}
	if o.From != "" { // so that a fault is placed in the user's own file
		if _, err := b.read(o.From, o.AcceptChanged); err != nil {
			return "", nil, BadFiles{err}
		}
	} else if set, err := b.read(folder, false); err == nil {
		return folder, set, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", nil, err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), b.Name+".partial-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(partial)
	for _, s := range b.files {
		if err := s.fetch(ctx, filepath.Join(partial, s.name()), o); err != nil {
			return "", nil, err
		}
	}
	if set, err = b.read(partial, o.AcceptChanged); err != nil {
		placed := strings.ReplaceAll(err.Error(), partial+string(filepath.Separator), "")
		return "", nil, errors.New("what the server sent cannot be used: " + placed)
	}
	if o.AcceptChanged {
		err = os.WriteFile(filepath.Join(partial, acceptedMark), nil, 0o644)
	}
	if err == nil {
		err = os.RemoveAll(folder)
	}
	if err == nil {
		err = os.Rename(partial, folder)
	}
	return folder, set, err
}

// BadFiles is the error of a folder that does not hold the benchmark.
type BadFiles struct{ error }

func (s source) fetch(ctx context.Context, to string, o PullOptions) error {
	if o.From == "" {
		if err := download.Get(ctx, download.File{URL: s.url(), Path: to}, o.Progress); err != nil {
			return fmt.Errorf("%w; try again, or get %s by other means and name its folder with --from", err, s.url())
		}
		return nil
	}
	from, err := s.findIn(o.From)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
