package code

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// maxTestsSize bounds one record's decompressed tests.
const maxTestsSize = 256 << 20

// A test is one call. Each argument, and the result, is a line of JSON.
type test struct {
	args []string
	want string
}

// unquote returns the text in a JSON string, and any other value as it is.
func unquote(raw json.RawMessage) []byte {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return bytes.TrimSpace([]byte(text))
	}
	return raw
}

// decodeTests reads a list of tests, JSON text of one, or that text packed.
func decodeTests(raw json.RawMessage) ([]test, error) {
	text := unquote(raw)
	if len(text) == 0 {
		return nil, nil
	}
	if text[0] != '[' {
		var err error
		if text, err = unpack(text); err != nil {
			return nil, fmt.Errorf("neither a JSON list nor base64 of zlib of a pickled string: %w", err)
		}
	}
	var cases []struct{ Input, Output, Testtype string }
	if err := json.Unmarshal(text, &cases); err != nil {
		return nil, fmt.Errorf(`want a list of {"input": TEXT, "output": TEXT}: %w`, err)
	}
	tests := make([]test, len(cases))
	for i, c := range cases {
		if c.Testtype == "stdin" {
			return nil, fmt.Errorf("test %d uses standard input; only calls of a function can be graded", i+1)
		}
		var err error
		if tests[i], err = newTest(c.Input, c.Output); err != nil {
			return nil, fmt.Errorf("test %d: %w", i+1, err)
		}
	}
	return tests, nil
}

func newTest(input, output string) (t test, err error) {
	for line := range strings.Lines(input) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if !json.Valid([]byte(finite(line))) {
			return t, fmt.Errorf("each line of the input must be one JSON argument, and this is not: %s", safetext.Line(line, 60))
		}
		t.args = append(t.args, line)
	}
	if t.want = finite(output); !json.Valid([]byte(t.want)) {
		return t, fmt.Errorf("the output must be JSON, and this is not: %s", safetext.Line(output, 60))
	}
	return t, nil
}

var stringOrInfinity = lazyre.New(`"(?:[^"\\]|\\.)*"|Infinity`)

// finite spells Python's Infinity as the harness does, in valid JSON.
func finite(text string) string {
	if !strings.Contains(text, "Infinity") {
		return text
	}
	return stringOrInfinity().ReplaceAllStringFunc(text, func(match string) string {
		if match == "Infinity" {
			return "1e999"
		}
		return match
	})
}

// unpack undoes LiveCodeBench's packing of private tests.
func unpack(text []byte) ([]byte, error) {
	r, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		return nil, err
	}
	size, err := pickledStringSize(r)
	if err != nil {
		return nil, err
	}
	if size > maxTestsSize {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", maxTestsSize>>20)
	}
	// Reading on to the end of the stream verifies its checksum.
	const maxTrailer = 32
	data, err := io.ReadAll(io.LimitReader(r, int64(size)+maxTrailer))
	if err != nil {
		return nil, err
	}
	if uint64(len(data)) <= size || uint64(len(data)) == size+maxTrailer || data[len(data)-1] != '.' {
		return nil, errNotString
	}
	return data[:size], nil
}

var errNotString = errors.New("the pickle holds something other than one string")

// pickledStringSize reads a pickle up to the text of the string that it starts
// with. A pickle is a program, so no other instruction is understood.
func pickledStringSize(r io.Reader) (uint64, error) {
	const protocol, frame = 0x80, 0x95
	operandSize := map[byte]int{protocol: 1, frame: 8, 0x8c: 1, 'X': 4, 0x8d: 8}
	for range 3 {
		var op [1]byte
		var operand [8]byte
		if _, err := io.ReadFull(r, op[:]); err != nil {
			return 0, err
		}
		size, known := operandSize[op[0]]
		if !known {
			break
		}
		if _, err := io.ReadFull(r, operand[:size]); err != nil {
			return 0, err
		}
		if op[0] != protocol && op[0] != frame {
			return binary.LittleEndian.Uint64(operand[:]), nil
		}
	}
	return 0, errNotString
}
