package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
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
	switch {
	case mayHaveChanged:
	case changed != nil:
		return nil, fmt.Errorf(`%w; pull the original with "astray data pull %s", or add --accept-changed to that`,
			cmp.Or(c.unplayable, changed), b.Name)
	case c.unplayable != nil: // with no checksum to tell, it may well be the original
		return nil, fmt.Errorf("%w; to go on without such rows, pull with --accept-changed and run with --skip-invalid", c.unplayable)
	}
	return &Set{c.records, changed != nil}, nil
}
