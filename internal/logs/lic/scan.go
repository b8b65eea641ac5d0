package lic

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecord bounds one conversation. A file may have any size.
const maxRecord = 64 << 20

// Files returns the logs at the given paths: each file, "-" for standard
// input, and the .jsonl files at any depth under each folder.
func Files(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if root == "-" || err == nil && !info.IsDir() {
			files = append(files, root)
			continue
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file or folder %s", root)
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", root, err)
			case path != "." && strings.HasPrefix(d.Name(), "."):
				if d.IsDir() {
					return fs.SkipDir
				}
			case !d.IsDir() && strings.EqualFold(filepath.Ext(path), ".jsonl"):
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("the folder %s holds no .jsonl file", root)
		}
	}
	return files, nil
}

// A scanner yields the JSON objects of a log. They stand one a line, unless the
// file has been saved as an array or indented.
type scanner struct {
	*bufio.Scanner
	line int // on which the current object starts

	nextLine int
	indented bool
	array    bool
}

func newScanner(r io.Reader) (*scanner, error) {
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	head, _ := text.Peek(512) // the scanner meets any error again
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) || bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return nil, errors.New("is compressed; unpack it first")
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("has NUL bytes, so it is not a log; want JSON Lines in UTF-8")
	}
	head = bytes.TrimSpace(head)
	s := &scanner{Scanner: bufio.NewScanner(text), nextLine: 1, array: bytes.HasPrefix(head, []byte("["))}
	s.indented = s.array || bytes.HasPrefix(head, []byte("{\n")) || bytes.HasPrefix(head, []byte("{\r"))
	s.Buffer(make([]byte, 1<<20), maxRecord)
	s.Split(s.split)
	return s, nil
}

func (s *scanner) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	between := " \t\r\n\x1a\ufeff" // joined files have a byte-order mark inside
	if s.array {
		between += "[,]"
	}
	rest := bytes.TrimLeft(data, between)
	size := bytes.IndexAny(rest, "\r\n")
	if s.indented {
		size = valueSize(rest)
	}
	if size < 0 && atEOF {
		size = len(rest)
	}
	skipped := len(data) - len(rest)
	s.line = s.nextLine + bytes.Count(data[:skipped], []byte("\n"))
	if s.nextLine = s.line; size <= 0 {
		return skipped, nil, nil
	}
	s.nextLine += bytes.Count(rest[:size], []byte("\n"))
	return skipped + size, rest[:size], nil
}

// valueSize returns the length of the JSON value that data starts with, or -1
// if it is incomplete or faulty.
func valueSize(data []byte) int {
	dec := json.NewDecoder(bytes.NewReader(data))
	if dec.Decode(new(json.RawMessage)) != nil {
		return -1
	}
	return int(dec.InputOffset())
}

// torn reports whether data is the start of a JSON object, as a writer that was
// killed leaves it. After a crash, a file may end in zeros too.
func torn(data []byte) bool {
	data = bytes.TrimRight(data, "\x00")
	if len(data) == 0 {
		return true
	}
	err := json.NewDecoder(bytes.NewReader(replaceNaN(data, "null"))).Decode(new(json.RawMessage))
	return data[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}
