package gguf

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/x448/float16"
)

// maxHeader is the safetensors format's own limit on its index.
const maxHeader = 100 << 20

// An entry is a tensor's place in a safetensors file.
type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// readSafetensors lists the tensors of f by name. They read from f.
func readSafetensors(f *os.File) ([]tensor, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var prefix [8]byte
	if _, err := f.ReadAt(prefix[:], 0); err != nil || le.Uint64(prefix[:]) > uint64(min(maxHeader, info.Size()-8)) {
		return nil, errors.New("not a safetensors file")
	}
	index := make([]byte, le.Uint64(prefix[:]))
	if _, err := f.ReadAt(index, 8); err != nil {
		return nil, err
	}
	var entries map[string]entry
	if err := json.Unmarshal(index, &entries); err != nil {
		return nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	delete(entries, "__metadata__")

	start := int64(8 + len(index))
	var tensors []tensor
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		t, err := entries[name].tensor(f, start, info.Size()-start)
		if err != nil {
			return nil, fmt.Errorf("tensor %s: %w", name, err)
		}
		t.name = name
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// tensor opens e within the size bytes of data that begin at start.
func (e entry) tensor(f *os.File, start, size int64) (tensor, error) {
	width, decode := decoder(e.Type)
	if decode == nil {
		return tensor{}, fmt.Errorf("its type is %s; only F32, F16 and BF16 can be converted", e.Type)
	}
	if len(e.Shape) < 1 || len(e.Shape) > 2 || slices.Min(e.Shape) < 1 || slices.Max(e.Shape) > 1<<24 {
		return tensor{}, fmt.Errorf("unexpected shape %v", e.Shape)
	}
	t := tensor{shape: e.Shape}
	stride := int64(t.columns() * width)
	if from, to := e.Offsets[0], e.Offsets[1]; from < 0 || to < from || to > size || to-from != int64(t.rows())*stride {
		return tensor{}, errors.New("its data is cut short or does not fit its shape")
	}
	var buf []byte
	t.readRow = func(i int, row []float32) error {
		if buf == nil {
			buf = make([]byte, stride)
		}
		if _, err := f.ReadAt(buf, start+e.Offsets[0]+int64(i)*stride); err != nil {
			return err
		}
		for j := range row {
			row[j] = decode(buf[j*width:])
		}
		return nil
	}
	return t, nil
}

func decoder(dtype string) (width int, decode func([]byte) float32) {
	switch dtype {
	case "F32":
		return 4, func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }
	case "F16":
		return 2, func(b []byte) float32 { return float16.Frombits(le.Uint16(b)).Float32() }
	case "BF16":
		return 2, func(b []byte) float32 { return math.Float32frombits(uint32(le.Uint16(b)) << 16) }
	}
	return 0, nil
}
