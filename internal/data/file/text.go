package file

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// toUTF8 returns a text file as UTF-8, with no byte-order mark and with "\n"
// ending its lines. A file with no mark is UTF-8 or else Windows-1252.
func (c *contents) toUTF8(raw []byte) ([]byte, error) {
	unmarked := encoding.Nop
	if !utf8.Valid(raw) {
		unmarked = charmap.Windows1252
	}
	raw, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), raw)
	if err != nil {
		return nil, fileErrorf(c.at(0), "unknown encoding; save it as UTF-8: %w", err)
	}
	raw = bytes.TrimRight(bytes.TrimLeft(raw, byteOrderMark), "\x1a") // DOS's end of file
	if i := bytes.IndexByte(raw, 0); i >= 0 {
		return nil, fileErrorf(c.at(lineAt(raw, i)), "a NUL byte, so this is no text that astray reads; "+
			"want xlsx, or JSON, JSON Lines, YAML, CSV or TSV saved as UTF-8")
	}
	if bytes.IndexByte(raw, '\r') >= 0 {
		for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
			raw = bytes.ReplaceAll(raw, []byte(end), []byte("\n"))
		}
	}
	return raw, nil
}

// lineAt returns the line, from 1, that holds the byte at offset.
func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
