package chatlog

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
)

// A spool keeps records in a temporary file, and reads them back in any order.
type spool struct {
	file    *os.File
	w       *bufio.Writer
	size    int64
	buf     bytes.Buffer // between the file and enc or dec
	enc     *gob.Encoder
	dec     *gob.Decoder
	removed bool
}

// A position is where a record is in a spool.
type position struct {
	offset int64
	size   int32
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "astray-logs-")
	if err != nil {
		return nil, spoolError(err)
	}
	// Logs are private. Where an open file can be removed, even a crash leaves no copy.
	s := &spool{file: file, w: bufio.NewWriterSize(file, 256<<10), removed: os.Remove(file.Name()) == nil}
	s.enc, s.dec = gob.NewEncoder(&s.buf), gob.NewDecoder(&s.buf)
	// The first value carries the types. Every later one stands alone.
	if err = s.enc.Encode(new(record)); err == nil {
		err = s.dec.Decode(new(record))
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *spool) close() {
	s.file.Close()
	if !s.removed {
		os.Remove(s.file.Name())
	}
}

func (s *spool) write(r *record) (position, error) {
	if err := s.enc.Encode(r); err != nil {
		return position{}, err
	}
	at := position{s.size, int32(s.buf.Len())}
	s.size += int64(at.size)
	_, err := s.buf.WriteTo(s.w)
	return at, spoolError(err)
}

func (s *spool) read(at position) (*record, error) {
	if err := s.w.Flush(); err != nil {
		return nil, spoolError(err)
	}
	s.buf.Grow(int(at.size))
	encoded := s.buf.AvailableBuffer()[:at.size]
	if _, err := s.file.ReadAt(encoded, at.offset); err != nil {
		return nil, spoolError(err)
	}
	s.buf.Write(encoded)
	r := new(record)
	return r, s.dec.Decode(r)
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("reading logs takes temporary space of about their size, in the folder that TMPDIR names: %w", err)
}
