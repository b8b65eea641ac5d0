package local

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/model/local/gguf"
)

// A NameError says that a model's name is malformed, names a path that holds no
// model, or does not go with the bits that were asked for.
type NameError struct{ error }

func (e NameError) Unwrap() error { return e.error }

// CheckName returns a [NameError] if [Start] would. It needs no network.
func CheckName(name string) error {
	switch {
	case isFolder(name):
		return checkFolder(name)
	case isPath(name):
		return checkFile(name)
	}
	_, err := parseRef(name)
	return err
}

// CheckBits returns a [NameError] if [Options].Bits cannot have this value for
// the named model. It needs no network, so only [Start] can tell whether a
// repository has such a file.
func CheckBits(name string, bits int) error {
	switch {
	case bits == 0:
	case bits != 4 && bits != 8:
		return NameError{fmt.Errorf("bits must be 4 or 8, not %d", bits)}
	case isFolder(name):
		if bits != 8 {
			return NameError{fmt.Errorf("bits: %d cannot apply to %s, since a folder is converted to 8 bits", bits, name)}
		}
	case isPath(name):
		return NameError{fmt.Errorf("bits cannot apply to %s, since a file is run as it is: "+
			"leave out bits, or name a repository", name)}
	}
	return nil
}

// Fingerprint is [CheckName] that also tells apart two models that were saved
// at one path, as successive fine-tunes are. It is empty for a model on the hub.
func Fingerprint(name string) (string, error) {
	if err := CheckName(name); err != nil || !isPath(name) {
		return "", err
	}
	if isFolder(name) {
		return folderFingerprint(name)
	}
	return fileFingerprint(name)
}

func fileFingerprint(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	// Training changes weights throughout, so there is no need to read gigabytes.
	const samples, sampleBytes = 512, 4 << 10
	h := sha256.New()
	for i := range int64(samples) {
		if _, err := io.Copy(h, io.NewSectionReader(f, size*i/samples, sampleBytes)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%d-%x", size, h.Sum(nil)[:8]), nil
}

func isPath(name string) bool {
	return strings.HasPrefix(name, ".") || filepath.IsAbs(name) ||
		strings.HasSuffix(name, ".gguf") && !strings.Contains(name, ":")
}

func checkFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return NameError{err}
	}
	defer func() { _ = f.Close() }()
	magic := make([]byte, len(gguf.Magic))
	if _, err := io.ReadFull(f, magic); err != nil || string(magic) != gguf.Magic {
		return NameError{fmt.Errorf("%s is not a GGUF file", path)}
	}
	return nil
}

// A ref names a model on the hub.
type ref struct {
	repo string // OWNER/REPO
	file string // a GGUF's path or a part of it; empty to have one chosen
	bits int    // as in Options
}

func parseRef(name string) (ref, error) {
	repo, file, hasFile := strings.Cut(name, ":")
	if strings.Count(repo, "/") != 1 || !isPlain(repo) || hasFile && !isPlain(file) {
		return ref{}, NameError{fmt.Errorf("%q is not a local model: write local/OWNER/REPO, local/OWNER/REPO:FILE, "+
			"local/./model.gguf or local/./FOLDER", name)}
	}
	return ref{repo: repo, file: file}, nil
}

// isPlain reports whether path is safe to append to a folder or a URL.
func isPlain(path string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+"
	return path != "." && fs.ValidPath(path) && strings.Trim(path, allowed) == ""
}
