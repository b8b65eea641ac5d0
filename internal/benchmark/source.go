package benchmark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// A source is one of a benchmark's original files.
type source struct {
	onHub                  bool // of Hugging Face; else it is on GitHub
	repository, commit, at string
	columns                []string // that a table must have; nil for JSON
}

// maxFileSize is some times that of the largest source.
const maxFileSize = 64 << 20

func (s source) name() string { return path.Base(s.at) }

func (s source) url() string {
	host := func(variable, usual string) string {
		return strings.TrimSuffix(cmp.Or(os.Getenv(variable), usual), "/")
	}
	at := strings.ReplaceAll(s.at, " ", "%20")
	if s.onHub {
		return host("HF_ENDPOINT", "https://huggingface.co") + "/datasets/" + s.repository + "/resolve/" + s.commit + "/" + at
	}
	return host("ASTRAY_GITHUB_RAW", "https://raw.githubusercontent.com") + "/" + s.repository + "/" + s.commit + "/" + at
}

// findIn returns the file's path in a folder, which is a clone of its repository, or
// any of the folders on the way to it. A flat folder may put a word before its name.
func (s source) findIn(folder string) (string, error) {
	for at, more := s.at, true; more; _, at, more = strings.Cut(at, "/") {
		if _, err := os.Stat(filepath.Join(folder, at)); err == nil {
			return filepath.Join(folder, at), nil
		}
	}
	if found, _ := fs.Glob(os.DirFS(folder), "*_"+s.name()); len(found) == 1 {
		return filepath.Join(folder, found[0]), nil
	}
	return "", fmt.Errorf("the folder %s has no %s; that file is at %s", folder, s.name(), s.url())
}

func (s source) read(path string) ([]data.Object, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB, so it is not the benchmark's file", path, maxFileSize>>20)
	}
	rows, err := file.ReadColumns(path, s.columns...)
	if bad, _ := file.Invalid(err); len(bad) > 0 {
		return nil, bad[0]
	}
	if whole, ok := errors.AsType[*file.FileError](err); ok && s.columns != nil && whole.Pos.Line == 1 {
		return nil, fmt.Errorf("%s: want a table whose header names %s", whole.Pos, strings.Join(s.columns, ", "))
	}
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%s:1: the file holds nothing", path)
	}
	return rows, err
}

// A Set is the records of a benchmark.
type Set struct {
	Records []*data.Record
	Changed bool // its files are not the pinned ones
}

// read turns the files in a folder into records. Unless they may have changed, it
// refuses files that are not the pinned ones, or that have a record which cannot be scored.
func (b *Benchmark) read(folder string, mayHaveChanged bool) (*Set, error) {
	c := &converter{benchmark: b, rows: make(map[string][]data.Object), placed: make(map[string]data.Position)}
	var changed error
	for _, s := range b.files {
		path, err := s.findIn(folder)
		if err == nil {
			c.rows[s.name()], err = s.read(path)
		}
		if err != nil {
			return nil, err
		}
		changed = cmp.Or(changed, checkRows(b.Name+"/"+s.name(), c.rows[s.name()]))
	}
	if b.convert(c); c.err != nil {
		return nil, c.err
	}
	if fault := cmp.Or(c.unplayable, changed); fault != nil && !mayHaveChanged {
		return nil, fmt.Errorf(`%w; pull the original with "astray data pull %s", or add --accept-changed to that`, fault, b.Name)
	}
	return &Set{c.records, changed != nil}, nil
}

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
	if set, err := b.read(folder, false); o.From == "" && err == nil {
		return folder, set, nil
	}
	if o.From != "" { // so that a fault is placed in the user's own file
		if _, err := b.read(o.From, o.AcceptChanged); err != nil {
			return "", nil, BadFiles{err}
		}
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
		return "", nil, errors.New("what the server sent is not the benchmark: " + placed)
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
