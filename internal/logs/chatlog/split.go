package chatlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	errNotJSON = errors.New("not a JSON object; want JSON Lines, or a JSON array")
	errCut     = errors.New("invalid JSON: it is cut short, or has a line break inside a string")
)

var (
	arrayStart    = lazyre.New(`^\[\s*([{\[\]]|null|$)`)
	messagesStart = lazyre.New(`^\[\s*\{\s*"(role|content|from|value)"`)
	envelopeStart = lazyre.New(`^\{\s*"(resourceSpans|resource_spans|resourceLogs|batches|spans)"`)
)

// A splitter yields the records of a file: the lines of JSON Lines, the elements
// of an array, indented objects, or the spans inside OTLP's envelope. Unlike a
// JSON decoder, it goes on after a broken record.
type splitter struct {
	name  string
	text  []byte // the current record, until the next
	fault error  // what is wrong with it, in place of text
	err   error  // what ended the file early

	r      io.Reader
	buf    []byte
	rest   []byte // the part of buf that is yet to be split
	atEOF  bool
	size   int64 // bytes read
	eol    byte
	line   int // at the start of rest
	column int

	start    int  // the line on which the current record starts
	nth      int  // its number on that line
	arrays   int  // open arrays of records
	envelope int  // open brackets of an envelope, around its current list of spans
	inSpans  bool // that list is open
}

func newSplitter(name string, r io.Reader) *splitter {
	s := &splitter{name: name, r: r, buf: make([]byte, 256<<10), eol: '\n', line: 1}
	s.fill()
	if bytes.IndexByte(s.rest, '\n') < 0 && bytes.IndexByte(s.rest, '\r') >= 0 {
		s.eol = '\r'
	}
	return s
}

func (s *splitter) place() string { return fmt.Sprintf("%s:%d", s.name, s.start) }

// whichRecord tells the current record from others on its line, for a message.
func (s *splitter) whichRecord() string {
	if s.nth == 1 {
		return ""
	}
	return fmt.Sprintf("record %d of the line: ", s.nth)
}

// next finds the next record, and reports whether there is one.
func (s *splitter) next() bool {
	s.text, s.fault = nil, nil
	for s.err == nil && s.text == nil && s.fault == nil {
		if s.envelope > 0 && !s.inSpans {
			s.skipEnvelope()
			continue
		}
		s.skipSpace()
		head := s.rest[:min(len(s.rest), 256)]
		opensEnvelope := envelopeStart().Match(head)
		switch {
		case len(head) == 0 && s.arrays == 0 && !s.inSpans:
			return false
		case len(head) == 0, opensEnvelope && s.inSpans:
			s.fault = errors.New("invalid JSON: the list ends too early; it may have been cut short")
			s.start, s.nth, s.arrays, s.envelope, s.inSpans = max(s.start, 1), 1, 0, 0, false
		case head[0] == ']' && s.inSpans:
			s.inSpans = false
			s.advance(1)
		case head[0] == ']' && s.arrays > 0:
			s.arrays--
			s.advance(1)
		case opensEnvelope:
			s.envelope = 1
			s.advance(1)
		case head[0] == '{' || messagesStart().Match(head):
			s.takeValue()
		case arrayStart().Match(head) && s.arrays < data.MaxDepth:
			s.arrays++
			s.advance(1)
		case head[0] == '[' && s.arrays == data.MaxDepth:
			s.begin()
			s.reject(data.ErrTooDeep)
		case s.arrays > 0:
			s.begin()
			s.fault = errNotJSON
			s.advance(1)
			s.skipTo("{]" + string(s.eol))
		default:
			s.begin()
			s.reject(errNotJSON)
		}
	}
	return s.err == nil
}

// begin notes that a record starts here.
func (s *splitter) begin() {
	if s.start != s.line {
		s.start, s.nth = s.line, 0
	}
	s.nth++
}

func (s *splitter) takeValue() {
	s.begin()
	if n, _, err := s.walk(0, false); err != nil {
		s.reject(err)
	} else {
		s.text = s.rest[:n]
		s.advance(n)
	}
}

// skipEnvelope goes to the next list of spans, or to the envelope's end.
func (s *splitter) skipEnvelope() {
	n, depth, err := s.walk(s.envelope, true)
	if err != nil {
		s.begin()
		s.reject(err)
		s.envelope = 0
		return
	}
	s.advance(n)
	s.envelope, s.inSpans = depth, depth > 0
}

// walk measures the text that closes depth open brackets, or a whole value if
// there are none. With toSpans it stops sooner, inside the bracket that opens a
// list of spans, and returns how many others are open.
func (s *splitter) walk(depth int, toSpans bool) (n, open int, err error) {
	var last byte // that is not white space
	spans := false
	for i := 0; i < len(s.rest) || s.fill(); i++ {
		c := s.rest[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			end := s.stringEnd(i)
			if end < 0 {
				return 0, 0, errCut
			}
			spans = toSpans && (string(s.rest[i:end]) == `"spans` || string(s.rest[i:end]) == `"logRecords`)
			i = end
		case '{', '[':
			if c == '[' && spans && last == ':' {
				return i + 1, depth, nil
			}
			if i > 0 && last != '[' && last != ',' && last != ':' {
				return 0, 0, errCut // no value can start here, so this is the next record
			}
			if depth++; depth > data.MaxDepth {
				return 0, 0, data.ErrTooDeep
			}
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, 0, nil
			}
		}
		last = c
	}
	return 0, 0, errCut
}

// stringEnd returns the index of the quote that closes the one at start, or -1
// if its line has none.
func (s *splitter) stringEnd(start int) int {
	for i := start + 1; i < len(s.rest) || s.fill(); i++ {
		part := s.rest[i:]
		quote := bytes.IndexByte(part, '"')
		if quote >= 0 {
			part = part[:quote]
		}
		if bytes.IndexByte(part, s.eol) >= 0 {
			break
		}
		if i += len(part); quote < 0 {
			i--
		} else if before := s.rest[start:i]; (len(before)-len(bytes.TrimRight(before, `\`)))%2 == 0 {
			return i
		}
	}
	return -1
}

// reject gives up on the record that starts here. If it is indented, that skips
// its lines. Otherwise it skips the rest of this line.
func (s *splitter) reject(fault error) {
	indent := s.column
	line := bytes.TrimSpace(s.skipTo(string(s.eol)))
	opens := bytes.HasSuffix(line, []byte("{")) || bytes.HasSuffix(line, []byte("["))
	s.skipSpace()
	indented := opens && s.column > indent
	for indented && len(s.rest) > 0 && (s.column > indent || s.column == indent && s.rest[0] == '}') {
		s.skipTo(string(s.eol))
		s.skipSpace()
	}
	if s.fault = fault; !indented && (s.arrays > 0 || s.inSpans) {
		s.fault = fmt.Errorf("%w; the rest of the line is left out", fault)
	}
	// A list goes on if it is indented, or has a record a line. Else its end was skipped too.
	if len(s.rest) == 0 || !indented && (s.nth > 1 || s.envelope > 0) {
		s.arrays, s.envelope, s.inSpans = 0, 0, false
	}
}

// skipTo goes to the next of the given bytes, or to the end, and returns what it passed.
func (s *splitter) skipTo(stops string) []byte {
	i := bytes.IndexAny(s.rest, stops)
	for i < 0 && s.fill() {
		i = bytes.IndexAny(s.rest, stops)
	}
	if i < 0 {
		i = len(s.rest)
	}
	passed := s.rest[:i]
	s.advance(i)
	return passed
}

// skipSpace skips what may stand between records, and leaves enough in rest to
// tell what comes next.
func (s *splitter) skipSpace() {
	for {
		// Joined files have a byte-order mark inside, and DOS ends a file with \x1a.
		after := bytes.TrimLeft(s.rest, " \t\r\n,\x1a\ufeff")
		if n := len(s.rest) - len(after); len(after) >= 256 || s.atEOF || s.err != nil {
			s.advance(n)
			return
		}
		s.fill()
	}
}

func (s *splitter) advance(n int) {
	if last := bytes.LastIndexByte(s.rest[:n], s.eol); last >= 0 {
		s.line, s.column = s.line+bytes.Count(s.rest[:n], []byte{s.eol}), n-last-1
	} else {
		s.column += n
	}
	s.rest = s.rest[n:]
}

// fill adds to rest, and reports whether there was anything to add.
func (s *splitter) fill() bool {
	if s.atEOF || s.err != nil {
		return false
	}
	held := len(s.rest)
	if held >= maxRecord {
		s.err = fmt.Errorf("%s:%d: a record holds more than %d MiB, which is the limit; "+
			"want one conversation a line, or an array of them", s.name, s.line, maxRecord>>20)
		return false
	}
	if held > len(s.buf)/2 && len(s.buf) < maxRecord {
		s.buf = make([]byte, min(2*len(s.buf), maxRecord))
	}
	copy(s.buf, s.rest)
	n, err := 0, error(nil)
	for held+n < len(s.buf) && err == nil { // io.ReadFull would hide that a gzip file is cut short
		var more int
		more, err = s.r.Read(s.buf[held+n:])
		n += more
	}
	s.rest, s.size, s.atEOF = s.buf[:held+n], s.size+int64(n), errors.Is(err, io.EOF)
	if s.size > maxFile {
		s.err = errTooLarge(s.name)
	} else if err != nil && !s.atEOF {
		s.err = fmt.Errorf("%s: %w", s.name, err)
	}
	return n > 0
}
