package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// A FileError is a fault that keeps a whole file from being read. Unlike an
// [*data.Error], it cannot be skipped.
type FileError struct {
	Pos data.Position
	Err error
}

func (e *FileError) Error() string { return fmt.Sprintf("%s: %v", e.Pos, e.Err) }

func (e *FileError) Unwrap() error { return e.Err }

func fileErrorf(pos data.Position, format string, args ...any) error {
	return &FileError{Pos: pos, Err: fmt.Errorf(format, args...)}
}

// fileError places an error from package os, whose own message repeats the path.
func fileError(path string, err error) error {
	if p, ok := errors.AsType[*fs.PathError](err); ok {
		err = p.Err
	}
	return &FileError{Pos: data.Position{File: path}, Err: err}
}

// Invalid returns the bad records that an error from [Load] or [ReadObjects]
// lists. It reports false if the error is anything more than bad records.
func Invalid(err error) (bad []*data.Error, ok bool) {
	if err == nil {
		return nil, true
	}
	if _, fatal := errors.AsType[*FileError](err); fatal {
		return nil, false
	}
	joined, isList := err.(interface{ Unwrap() []error })
	if !isList {
		if e, ok := errors.AsType[*data.Error](err); ok {
			return []*data.Error{e}, true
		}
		return nil, false
	}
	for _, e := range joined.Unwrap() {
		more, ok := Invalid(e)
		if !ok {
			return nil, false
		}
		bad = append(bad, more...)
	}
	return bad, true
}

// Load reads the records of a file, of standard input if path is "-", or of the
// data files in a directory, in order of name.
//
// If some records are bad, it returns the rest, and an error that joins one
// [*data.Error] for each; see [Invalid]. If a file cannot be read at all, it returns
// only a [*FileError]. It does not look for duplicate ids.
func Load(path string) ([]*data.Record, error) {
	files, err := dataFiles(path)
	if err != nil {
		return nil, err
	}
	var records []*data.Record
	var bad []error
	for _, file := range files {
		found, err := readFile(file)
		if err != nil {
			return nil, err
		}
		if len(found.objects)+len(found.bad) == 0 {
			return nil, fileErrorf(data.Position{File: found.name}, "holds no records")
		}
		records = append(records, found.records()...)
		bad = append(bad, found.err())
	}
	return records, flatten(bad)
}

// flatten joins the members of joined errors, any of which may be nil.
func flatten(lists []error) error {
	var all []error
	for _, list := range lists {
		if joined, ok := list.(interface{ Unwrap() []error }); ok {
			all = append(all, joined.Unwrap()...)
		}
	}
	return errors.Join(all...)
}

// ReadObjects returns the objects in one file of any form, without asking that
// they be records. The path "-" is standard input. Errors are as for [Load],
// but a file may be empty.
func ReadObjects(path string) ([]data.Object, error) {
	found, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return found.objects, found.err()
}

var extensions = []string{".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".csv", ".tsv", ".xlsx"}

// dataFiles returns path itself, or the data files directly in it.
func dataFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil // reading it reports any error
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	var files []string
	for _, e := range entries {
		if !e.IsDir() && isDataFile(e.Name()) {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fileErrorf(data.Position{File: path}, "holds no data files (%s)", strings.Join(extensions, ", "))
	}
	return files, nil
}

// isDataFile leaves out hidden files, Excel's lock files and our own configuration.
func isDataFile(name string) bool {
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "astray.yaml" {
		return false
	}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
