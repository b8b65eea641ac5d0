package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/astray-eval/astray/internal/data"
)

// readJSON reads JSON Lines, or any run of objects and arrays of objects.
func (c *contents) readJSON(text []byte) error {
	err := c.readValues(text)
	if err == nil || errors.Is(err, data.ErrTooDeep) || !isJSONLines(text) {
		return err
	}
	// One broken line need not cost the others.
	*c = contents{name: c.name}
	return c.readLines(text)
}

// isJSONLines reports whether text is no array, and has an object as a whole line.
func isJSONLines(text []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return false
	}
	for line := range bytes.Lines(text) {
		if line[0] == '{' && json.Valid(line) {
			return true
		}
	}
	return false
}

func (c *contents) readLines(text []byte) error {
	n := 0
	for line := range bytes.Lines(text) {
		n++
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))) // of files joined by cat
		if len(line) == 0 {
			continue
		}
		if err := c.addJSON(line, n); err != nil {
			return err
		}
	}
	return nil
}

func (c *contents) readValues(text []byte) error {
	dec := json.NewDecoder(bytes.NewReader(text))
	line, counted, inArray := 1, 0, false
	for {
		more := dec.More()
		rest := bytes.TrimLeft(text[dec.InputOffset():], " \t\n,")
		start := len(text) - len(rest)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start

		var raw json.RawMessage
		var err error
		switch {
		case len(rest) == 0 && !inArray:
			return nil
		case inArray && !more, !inArray && rest[0] == '[':
			_, err = dec.Token()
			inArray = !inArray
		case data.TooDeep(rest):
			return &FileError{Pos: c.at(line), Err: data.ErrTooDeep}
		default:
			err = dec.Decode(&raw)
		}
		if err != nil {
			return c.syntaxError(rest, line, err)
		}
		if raw != nil {
			if err := c.addJSON(raw, line); err != nil {
				return err
			}
		}
	}
}

// syntaxError places err, which arose in or just before rest, the text from the
// given line on. A Decoder's own offsets leave out the tokens that it skipped.
func (c *contents) syntaxError(rest []byte, line int, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fileErrorf(c.at(line), "invalid JSON: the file ends too early; it may have been cut short")
	}
	if bytes.HasPrefix(rest, []byte("]")) {
		return fileErrorf(c.at(line), "invalid JSON: %w; is there a comma after the last record?", err)
	}
	again := json.NewDecoder(bytes.NewReader(rest)).Decode(new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](again); ok {
		return &FileError{Pos: c.at(line + lineAt(rest, int(syntax.Offset)-1) - 1), Err: invalidJSON(rest, again)}
	}
	return fileErrorf(c.at(line), "invalid JSON: %w", err)
}

// addJSON adds a value that ought to be an object.
func (c *contents) addJSON(value []byte, line int) error {
	pos := c.at(line)
	if data.TooDeep(value) {
		return &FileError{Pos: pos, Err: data.ErrTooDeep}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil {
		err := json.Unmarshal(value, new(json.RawMessage)) // Compact's own error has no offset
		return c.reject(&data.Error{Pos: pos, Err: invalidJSON(value, err)})
	}
	if value[0] != '{' {
		return c.reject(&data.Error{Pos: pos, Err: fmt.Errorf("found %s, want an object", data.Describe(value))})
	}
	return c.add(data.Object{Raw: compact.Bytes(), Pos: pos})
}
