// Package file reads records from the files that people save: JSON, YAML,
// delimited text and workbooks.
package file

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Limits on one file. The paper's whole data set is 30 MB, nested 10 deep.
const (
	maxFileSize     = 256 << 20
	maxYAMLSize     = 32 << 20  // parsing YAML takes some fifty times its size in memory
	maxExpandedSize = 256 << 20 // of an unzipped workbook, and of a table's rows as JSON
	maxAliasGrowth  = 32 << 20  // what YAML's aliases may add
	maxRowSize      = 16 << 20  // in CSV and TSV
	maxColumns      = 1000
	maxObjects      = 1_000_000
	maxBad          = 10_000
)

// contents collects what one file holds.
type contents struct {
	name    string
	columns []string // the keys of those that a table has for the caller, beside ours
	objects []data.Object
	bad     []*data.Error

	rows, rowBytes int // of all its tables
}

func (c *contents) at(line int) data.Position { return data.Position{File: c.name, Line: line} }

func (c *contents) add(o data.Object) error {
	if len(c.objects) == maxObjects {
		return fileErrorf(o.Pos, "more than the limit of %d records; split the file", maxObjects)
	}
	c.objects = append(c.objects, o)
	return nil
}

// reject notes a bad record, and gives up on a file that has too many.
func (c *contents) reject(e *data.Error) error {
	if len(c.bad) == maxBad {
		return fileErrorf(c.bad[0].Pos, "%w (the first of more than %d bad records)", c.bad[0].Err, maxBad)
	}
	c.bad = append(c.bad, e)
	return nil
}

// records parses the objects, and adds those that fail to c.bad.
func (c *contents) records() []*data.Record {
	var records []*data.Record
	for _, o := range c.objects {
		rec, err := o.Record()
		if err == nil {
			records = append(records, rec)
			continue
		}
		e, ok := errors.AsType[*data.Error](err)
		if !ok {
			e = &data.Error{Pos: o.Pos, Err: err}
		}
		c.bad = append(c.bad, e)
	}
	return records
}

// err joins the bad records in the file's order.
func (c *contents) err() error {
	slices.SortStableFunc(c.bad, func(a, b *data.Error) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
	errs := make([]error, len(c.bad))
	for i, e := range c.bad {
		errs[i] = e
	}
	return errors.Join(errs...)
}

func readFile(path string) (*contents, error) {
	name, raw, err := readBytes(path)
	if err != nil {
		return nil, err
	}
	return decode(name, raw)
}

// readBytes reads a file, or standard input for "-", and returns its name for messages.
func readBytes(path string) (name string, raw []byte, err error) {
	f, name := os.Stdin, "standard input"
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return "", nil, fileError(path, err)
		}
		defer func() { _ = f.Close() }() // only read
		name = path
	}
	if raw, err = readAll(f); err != nil {
		return "", nil, fileError(name, err)
	}
	return name, raw, nil
}

var errTooLarge = errors.New("larger than the limit of 256 MiB; split the file")

func readAll(f *os.File) ([]byte, error) {
	var buf bytes.Buffer
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		if info.Size() > maxFileSize {
			return nil, errTooLarge
		}
		buf.Grow(int(info.Size()) + bytes.MinRead)
	}
	n, err := buf.ReadFrom(io.LimitReader(f, maxFileSize+1))
	if n > maxFileSize {
		return nil, errTooLarge
	}
	return buf.Bytes(), err
}

// decode reads a file's bytes. Its content decides the form, and its name only
// breaks ties, since names are often wrong.
func decode(name string, raw []byte) (*contents, error) {
	c := &contents{name: name}
	switch {
	case bytes.HasPrefix(raw, []byte("PK\x03\x04")):
		return c, c.readWorkbook(raw)
	case bytes.HasPrefix(raw, []byte("\xd0\xcf\x11\xe0")):
		return nil, fileErrorf(c.at(0), "is an old .xls workbook, or has a password; save it as .xlsx or CSV, with none")
	case bytes.HasPrefix(raw, []byte("\x1f\x8b")):
		return nil, fileErrorf(c.at(0), "is compressed with gzip; unpack it first")
	}
	text, err := c.toUTF8(raw)
	if err != nil {
		return nil, err
	}
	return c, c.readText(unfence(text))
}

var openingFence = lazyre.New("^\\s*```\\w*[ \t]*\n")

// unfence removes a Markdown fence from around text that was copied from a chat.
// Lines keep their numbers.
func unfence(text []byte) []byte {
	fence := openingFence().Find(text)
	body, closed := bytes.CutSuffix(bytes.TrimRight(text[len(fence):], " \t\n"), []byte("```"))
	if fence == nil || !closed {
		return text
	}
	return append(bytes.Repeat([]byte("\n"), bytes.Count(fence, []byte("\n"))), body...)
}

var (
	startsAsJSON = lazyre.New(`^\s*(\{|\[\s*[\[{\]"])`)
	startsAsYAML = lazyre.New(`^(\s*#.*\n)*\s*(---\s|%YAML|-\s+(\{|&|"?\w+"?:\s)|[a-z_]+:\s)`)
)

func (c *contents) readText(text []byte) error {
	ext := strings.ToLower(filepath.Ext(c.name))
	namedYAML := ext == ".yaml" || ext == ".yml"
	namedJSON := ext == ".json" || ext == ".jsonl" || ext == ".ndjson"
	head := text[:min(len(text), 64<<10)]
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil
	case startsAsJSON().Match(head):
		err := c.readJSON(text)
		if err == nil || !namedYAML {
			return err
		}
		*c = contents{name: c.name}
		return c.readYAML(text) // its flow style starts as JSON does
	case !namedYAML && startsAsTable(head):
		return c.readDelimited(text)
	case startsAsYAML().Match(head):
		return c.readYAML(text)
	case namedYAML && !startsAsTable(head):
		return c.readYAML(text)
	case namedJSON:
		return c.readJSON(text)
	}
	return c.readDelimited(text)
}
