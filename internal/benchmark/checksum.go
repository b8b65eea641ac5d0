package benchmark

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// checksums has a line for each file that has been seen: its name, the SHA-256 of
// its rows, and the first bytes of each row's own, which tell where a change begins.
// Rows are hashed by their values, so that another encoding or indentation is no change.
//
//go:embed checksums.txt
var checksums string

const bytesPerRow = 2

// checksum returns the hash of all the rows, and the short one of each.
func checksum(rows []data.Object) (all string, each []byte) {
	whole := sha256.New()
	for _, o := range rows {
		var value any
		_ = json.Unmarshal(o.Raw, &value) // it has been read as JSON
		sum := sha256.Sum256(data.Encode(value))
		whole.Write(sum[:])
		each = append(each, sum[:bytesPerRow]...)
	}
	return hex.EncodeToString(whole.Sum(nil)), each
}

// pinned returns what [checksum] gives for the named original, if that is known.
func pinned(name string) (all string, each []byte, known bool) {
	for line := range strings.Lines(checksums) {
		if f := strings.Fields(line); f[0] == name {
			each, _ = base64.StdEncoding.DecodeString(f[2])
			return f[1], each, true
		}
	}
	return "", nil, false
}

// Pinned reports whether astray knows the content of the benchmark's files, and not only their form.
func (b *Benchmark) Pinned() bool {
	_, _, known := pinned(b.Name + "/" + b.files[0].name())
	return known
}

// checkRows places the first row that is not the original's.
func checkRows(name string, rows []data.Object) error {
	wantAll, want, known := pinned(name)
	if !known {
		return nil
	}
	all, each := checksum(rows)
	if all == wantAll {
		return nil
	}
	for i := range each {
		if i >= len(want) || each[i] != want[i] {
			return &data.Error{Pos: rows[i/bytesPerRow].Pos, Err: errors.New("this row is not the original's")}
		}
	}
	if len(each) < len(want) {
		short := fmt.Errorf("the file ends after %d rows, and the original has %d", len(rows), len(want)/bytesPerRow)
		return &data.Error{Pos: rows[len(rows)-1].Pos, Err: short}
	}
	return &data.Error{Pos: rows[0].Pos, Err: errors.New("a row from here on is not the original's")}
}
