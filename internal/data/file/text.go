package file

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/astray-eval/astray/internal/data"
)

const byteOrderMark = "\ufeff"

// toUTF8 returns a text file as UTF-8, with no byte-order mark and with "\n"
// ending its lines. A file with no mark is UTF-8 or else Windows-1252.
func (c *contents) toUTF8(raw []byte) ([]byte, error) {
	unmarked := encoding.Nop
	if !utf8.Valid(raw) {
		if err := c.checkWestern(raw); err != nil {
			return nil, err
		}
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

// checkWestern refuses a file that is not valid UTF-8, and that Windows-1252 would garble.
func (c *contents) checkWestern(raw []byte) error {
	if bytes.IndexByte(raw, 0) >= 0 || bytes.HasPrefix(raw, []byte("\xff\xfe")) || bytes.HasPrefix(raw, []byte("\xfe\xff")) {
		return nil // UTF-16, or no text
	}
	if i := data.StrayByte(raw); i >= 0 {
		return fileErrorf(c.at(lineAt(raw, i)), "a character here is damaged, or is not in UTF-8 as the others are; "+
			"type it again, and save the file as UTF-8")
	}
	if i := otherScript(raw); i >= 0 {
		return fileErrorf(c.at(lineAt(raw, i)), `the text is neither UTF-8 nor Western European; save it as UTF-8 ("CSV UTF-8" in Excel)`)
	}
	return nil
}

// otherScript returns where a script such as Cyrillic or Japanese begins, or -1. In its
// encodings the bytes beyond ASCII make whole words, while accents stand alone or in pairs.
func otherScript(raw []byte) int {
	const shortestWord, enough = 4, 20 // bytes
	first, all, inWords := -1, 0, 0
	for start, end := 0, 0; start < len(raw); start = end + 1 {
		for end = start; end < len(raw) && raw[end] >= utf8.RuneSelf; {
			end++
		}
		run := raw[start:end]
		all += len(run)
		if len(run) >= shortestWord && bytes.Count(run, run[:1]) < len(run) { // a line of dashes is no word
			if inWords += len(run); first < 0 {
				first = start
			}
		}
	}
	if inWords < enough || 2*inWords <= all {
		return -1
	}
	return first
}

// lineAt returns the line, from 1, that holds the byte at offset.
func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
