package file

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// toUTF8 returns a text file as UTF-8, with no byte-order mark and with "\n"
// ending its lines.
func (c *contents) toUTF8(data []byte) ([]byte, error) {
	enc := wideEncoding(data)
	if enc == nil && !utf8.Valid(data) {
		if hasMultibyte(data) {
			return nil, fileErrorf(c.at(lineAt(data, firstInvalid(data))),
				"a byte that is not UTF-8, in a file that otherwise is; save the file in one encoding, such as UTF-8")
		}
		if isOtherScript(data) {
			return nil, fileErrorf(c.at(lineAt(data, firstInvalid(data))), "the text is not UTF-8, UTF-16 or Western European; save the file as UTF-8")
		}
		enc = charmap.Windows1252
	}
	if enc != nil {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return nil, fileErrorf(c.at(0), "unknown encoding; save it as UTF-8: %w", err)
		}
	}
	data = bytes.TrimRight(bytes.TrimLeft(data, byteOrderMark), "\x1a") // DOS's end of file
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, fileErrorf(c.at(lineAt(data, i)), "a NUL byte, so this is not text; want JSON, JSON Lines, YAML, CSV, TSV or xlsx")
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
			data = bytes.ReplaceAll(data, []byte(end), []byte("\n"))
		}
	}
	return data, nil
}

// wideEncoding knows UTF-16 and UTF-32 by their mark, or UTF-16 by the zero
// halves of two ASCII characters. It returns nil for anything else.
func wideEncoding(b []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(b, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), len(b) >= 4 && b[0] != 0 && b[1] == 0 && b[2] != 0 && b[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), len(b) >= 4 && b[0] == 0 && b[1] != 0 && b[2] == 0 && b[3] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// hasMultibyte reports whether data holds UTF-8 beyond ASCII. An accented capital
// before a closing quote or a dash, as in “CAFÉ”, is valid UTF-8 by accident,
// and does not count.
func hasMultibyte(data []byte) bool {
	for len(data) > 0 {
		_, size := utf8.DecodeRune(data)
		if size > 2 || size == 2 && data[0] <= 0xc5 {
			return true
		}
		data = data[size:]
	}
	return false
}

// isOtherScript reports whether data has many words made only of bytes beyond
// ASCII, as an old Cyrillic, Greek or Asian encoding does and Windows-1252 does not.
func isOtherScript(data []byte) bool {
	const wordLength, manyBytes = 4, 40
	high, inWords, run := 0, 0, 0
	for _, b := range data {
		if b < utf8.RuneSelf {
			run = 0
			continue
		}
		high++
		if run++; run >= wordLength {
			inWords++
		}
	}
	return inWords >= manyBytes && inWords > high/4
}

func firstInvalid(data []byte) int {
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return len(data)
}

// lineAt returns the line, from 1, that holds the byte at offset.
func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
