package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// A NameError says that a model's name is malformed, or names a file that is
// not a model.
type NameError struct{ error }

func (e NameError) Unwrap() error { return e.error }

// CheckName returns a [NameError] if [Start] would. It needs no network.
func CheckName(name string) error {
	if isPath(name) {
		return checkFile(name)
	}
	_, err := parseRef(name)
	return err
}

// Fingerprint is [CheckName] that also tells apart two models that were saved
// at one path, as successive fine-tunes are. It is empty for a model on the hub.
func Fingerprint(name string) (string, error) {
	if err := CheckName(name); err != nil || !isPath(name) {
		return "", err
	}
	f, err := os.Open(name)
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

// obtain returns the path of the named model's GGUF file, downloading it if need be.
func obtain(ctx context.Context, name string, progress io.Writer) (string, error) {
	if isPath(name) {
		return name, checkFile(name)
	}
	r, err := parseRef(name)
	if err != nil {
		return "", err
	}
	path, err := r.cachePath()
	if err != nil {
		return "", err
	}
	if err := download.Once(ctx, path, progress, func(partial string) error {
		return r.fetch(ctx, partial, progress)
	}); err != nil {
		return "", fmt.Errorf("getting %s: %w", name, err)
	}
	return path, nil
}

func isCached(name string) bool {
	path, err := ref{repo: name}.cachePath()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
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
}

func parseRef(name string) (ref, error) {
	repo, file, hasFile := strings.Cut(name, ":")
	if strings.Count(repo, "/") != 1 || !isPlain(repo) || hasFile && !isPlain(file) {
		return ref{}, NameError{fmt.Errorf("%q is not a local model: write local/OWNER/REPO, local/OWNER/REPO:FILE or local/./model.gguf", name)}
	}
	return ref{repo, file}, nil
}

// isPlain reports whether path is safe to append to a folder or a URL.
func isPlain(path string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+"
	return path != "." && fs.ValidPath(path) && strings.Trim(path, allowed) == ""
}

func (r ref) cachePath() (string, error) {
	return cachedir.Path("models", r.repo, strings.TrimSuffix(r.file, ".gguf"), "model.gguf")
}

// fetch writes the model to dst. The hub's own files wait in a folder beside
// dst until then, so that another try finds them.
func (r ref) fetch(ctx context.Context, dst string, progress io.Writer) error {
	h := newHub(r.repo, filepath.Join(filepath.Dir(dst), "source"), progress)
	files, err := h.list(ctx)
	if err != nil {
		return h.explain(err)
	}
	published, err := chooseGGUF(files, r.file)
	switch {
	case err != nil:
		return err
	case published != nil:
		err = h.take(ctx, *published, dst)
	default:
		err = h.convert(ctx, files, dst)
	}
	if err != nil {
		return h.explain(err)
	}
	return os.RemoveAll(h.dir)
}

// take downloads a published GGUF to dst.
func (h *hub) take(ctx context.Context, f hubFile, dst string) error {
	path, err := h.get(ctx, f)
	if err != nil {
		return err
	}
	if checkFile(path) != nil {
		return errors.Join(fmt.Errorf("%s is not a GGUF file", f.Path), os.Remove(path))
	}
	return os.Rename(path, dst)
}

// convert makes dst from safetensors. It fetches the weights only once the
// small files show that they will be of use.
func (h *hub) convert(ctx context.Context, files []hubFile, dst string) error {
	unfit := func(err error) error {
		return fmt.Errorf("it has no GGUF file and cannot be converted: %w; name a repository that has one, often called %s-GGUF", err, h.repo)
	}
	if err := h.getAll(ctx, files, gguf.IsDescription); err != nil {
		return err
	}
	if err := gguf.Check(h.dir); err != nil {
		return errors.Join(unfit(err), os.RemoveAll(h.dir))
	}
	if err := h.getAll(ctx, files, gguf.IsWeights); err != nil {
		return err
	}
	download.Notef(h.progress, "Converting %s for llama.cpp", h.repo)
	out, err := os.Create(dst)
	if err != nil {
		return err
	}
	if err := errors.Join(gguf.Convert(ctx, out, h.dir, gguf.Q8), out.Close()); err != nil {
		return fmt.Errorf("converting it to GGUF: %w", err)
	}
	return nil
}
