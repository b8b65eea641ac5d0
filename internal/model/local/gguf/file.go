package gguf

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/x448/float16"
)

// The layout of a file is given in ggml's docs/gguf.md.
const (
	// Magic is what every GGUF file starts with.
	Magic     = "GGUF"
	version   = 3
	alignment = 32
)

// The types of metadata values.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

// A Precision is how a matrix is stored. Its value is ggml's number for it.
type Precision uint32

// The precisions that [Convert] writes.
const (
	F32 Precision = 0 // exact
	F16 Precision = 1 // for llama.cpp to quantize
	Q8  Precision = 8 // ggml's Q8_0: a quarter of the size, and faster

	q8Block = 32 // the weights that share a scale
)

// A field is one item of metadata.
type field struct {
	key   string
	value any // uint32, float32, bool, string, []string or []int32
}

// A tensor is a vector or a matrix that is read a row at a time.
type tensor struct {
	name      string
	shape     []int // rows first
	precision Precision
	readRow   func(i int, row []float32) error
}

func (t tensor) columns() int { return t.shape[len(t.shape)-1] }

func (t tensor) rows() int {
	if len(t.shape) == 1 {
		return 1
	}
	return t.shape[0]
}

func (t tensor) bytes() int {
	weights := t.rows() * t.columns()
	switch t.precision {
	case Q8:
		return weights / q8Block * (2 + q8Block)
	case F16:
		return weights * 2
	}
	return weights * 4
}

var le = binary.LittleEndian

func write(ctx context.Context, dst io.Writer, fields []field, tensors []tensor) error {
	w := bufio.NewWriterSize(dst, 1<<20)
	if _, err := w.Write(header(fields, tensors)); err != nil {
		return err
	}
	for _, t := range tensors {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.writeTo(w); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return w.Flush()
}

func header(fields []field, tensors []tensor) []byte {
	b := le.AppendUint32([]byte(Magic), version)
	b = le.AppendUint64(b, uint64(len(tensors)))
	b = le.AppendUint64(b, uint64(len(fields)))
	for _, f := range fields {
		b = appendValue(appendString(b, f.key), f.value)
	}
	offset := 0
	for _, t := range tensors {
		b = le.AppendUint32(appendString(b, t.name), uint32(len(t.shape)))
		for _, n := range slices.Backward(t.shape) {
			b = le.AppendUint64(b, uint64(n))
		}
		b = le.AppendUint32(b, uint32(t.precision))
		b = le.AppendUint64(b, uint64(offset))
		offset += t.bytes() + len(padding(t.bytes()))
	}
	return append(b, padding(len(b))...)
}

func padding(n int) []byte { return make([]byte, -n&(alignment-1)) }

func appendString(b []byte, s string) []byte {
	return append(le.AppendUint64(b, uint64(len(s))), s...)
}

func appendValue(b []byte, value any) []byte {
	array := func(of uint32, n int) []byte {
		return le.AppendUint64(le.AppendUint32(le.AppendUint32(b, typeArray), of), uint64(n))
	}
	switch v := value.(type) {
	case uint32:
		return le.AppendUint32(le.AppendUint32(b, typeUint32), v)
	case float32:
		return le.AppendUint32(le.AppendUint32(b, typeFloat32), math.Float32bits(v))
	case bool:
		if v {
			return append(le.AppendUint32(b, typeBool), 1)
		}
		return append(le.AppendUint32(b, typeBool), 0)
	case string:
		return appendString(le.AppendUint32(b, typeString), v)
	case []string:
		b = array(typeString, len(v))
		for _, s := range v {
			b = appendString(b, s)
		}
		return b
	case []int32:
		b = array(typeInt32, len(v))
		for _, n := range v {
			b = le.AppendUint32(b, uint32(n))
		}
		return b
	}
	panic(fmt.Sprintf("gguf: no encoding for %T", value))
}

func (t tensor) writeTo(w io.Writer) error {
	encode := appendF32
	switch t.precision {
	case Q8:
		encode = appendQ8
	case F16:
		encode = appendF16
	}
	row := make([]float32, t.columns())
	var buf []byte
	for i := range t.rows() {
		if err := t.readRow(i, row); err != nil {
			return err
		}
		buf = encode(buf[:0], row)
		if _, err := w.Write(buf); err != nil {
			return err
		}
	}
	_, err := w.Write(padding(t.bytes()))
	return err
}

func appendF32(b []byte, row []float32) []byte {
	for _, x := range row {
		b = le.AppendUint32(b, math.Float32bits(x))
	}
	return b
}

func appendF16(b []byte, row []float32) []byte {
	for _, x := range row {
		b = le.AppendUint16(b, float16.Fromfloat32(x).Bits())
	}
	return b
}

// appendQ8 stores each block as a 16-bit scale and signed multiples of it.
func appendQ8(b []byte, row []float32) []byte {
	for block := range slices.Chunk(row, q8Block) {
		var largest, inverse float32
		for _, x := range block {
			largest = max(largest, x, -x)
		}
		scale := largest / math.MaxInt8
		if scale != 0 {
			inverse = 1 / scale
		}
		b = le.AppendUint16(b, float16.Fromfloat32(scale).Bits())
		for _, x := range block {
			b = append(b, byte(int8(math.Round(float64(x*inverse)))))
		}
	}
	return b
}
