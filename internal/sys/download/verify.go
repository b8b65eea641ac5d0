package download

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
)

// verify checks the size bytes of r against what is known of f.
func (f File) verify(r io.ReaderAt, size int64) error {
	if f.Size != 0 && size != f.Size {
		return fmt.Errorf("got %d bytes, not %d", size, f.Size)
	}
	var h hash.Hash
	var want string
	switch {
	case f.SHA256 != "":
		h, want = sha256.New(), f.SHA256
	case f.GitBlob != "":
		h, want = sha1.New(), f.GitBlob
		h.Write(fmt.Appendf(nil, "blob %d\x00", size))
	default:
		return nil
	}
	if _, err := io.Copy(h, io.NewSectionReader(r, 0, size)); err != nil {
		return err
	}
	if got := hex.EncodeToString(h.Sum(nil)); !strings.EqualFold(got, want) {
		return fmt.Errorf("its checksum is %s, not %s, so it was discarded", got, want)
	}
	return nil
}
