package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// The folders within a repository's folder in the cache. Two refs that come to
// the same file share it.
const (
	publishedDir = "published" // GGUF files, by their paths on the hub
	convertedDir = "converted" // GGUF files that were made here
	choicesDir   = "choices"   // for each ref, the list of its files; written once they are all there
)

// obtain returns the path of the named model's GGUF file, or of the first if it
// is split. It downloads the model if need be.
func obtain(ctx context.Context, name string, opts Options) (string, error) {
	if err := CheckBits(name, opts.Bits); err != nil {
		return "", err
	}
	switch {
	case isFolder(name):
		return convertFolder(ctx, name, opts.Progress)
	case isPath(name):
		return name, checkFile(name)
	}
	r, err := parseRef(name)
	if err != nil {
		return "", err
	}
	r.bits = opts.Bits
	if model := r.cached(); model != "" {
		return model, nil
	}
	dir, err := r.dir()
	if err != nil {
		return "", err
	}
	parts, err := r.fetch(ctx, dir, opts.Progress)
	if err != nil {
		return "", fmt.Errorf("getting %s: %w", name, explainRefusal(err))
	}
	return filepath.Join(dir, parts[0]), r.remember(ctx, dir, parts)
}

func (r ref) dir() (string, error) { return cachedir.Path("models", r.repo) }

func (r ref) choicePath(dir string) string {
	return filepath.Join(dir, choicesDir, fmt.Sprintf("bits=%d,file=%s", r.bits, url.PathEscape(r.file)))
}

// cached returns what [obtain] would, or "" if that takes a download.
func (r ref) cached() string {
	dir, err := r.dir()
	if err != nil {
		return ""
	}
	// The first release kept a model at this path. Stored results came from that file, so it goes first.
	if model := filepath.Join(dir, strings.TrimSuffix(r.file, ".gguf"), "model.gguf"); r.bits == 0 && isFile(model) {
		return model
	}
	list, err := os.ReadFile(r.choicePath(dir))
	if err != nil {
		return ""
	}
	parts := strings.Split(string(list), "\n")
	for _, part := range parts {
		if !isFile(filepath.Join(dir, part)) {
			return ""
		}
	}
	return filepath.Join(dir, parts[0])
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// remember has r mean these files from now on, whatever the repository gains.
func (r ref) remember(ctx context.Context, dir string, parts []string) error {
	choice := r.choicePath(dir)
	if r.cached() == "" { // any earlier choice names files that were deleted
		if err := removeIfThere(choice); err != nil {
			return err
		}
	}
	return download.Once(ctx, choice, nil, func(partial string) error {
		return os.WriteFile(partial, []byte(strings.Join(parts, "\n")), 0o644)
	})
}

// fetch downloads or converts the model, and returns the paths of its parts within dir.
func (r ref) fetch(ctx context.Context, dir string, progress io.Writer) ([]string, error) {
	h := newHub(r.repo, progress)
	files, err := h.list(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := choose(files, r.file, r.bits)
	if err != nil {
		return nil, err
	}
	if chosen == nil {
		name, err := h.convert(ctx, filepath.Join(dir, convertedDir), files, r.bits)
		return []string{path.Join(convertedDir, name)}, err
	}
	var parts []string
	for _, f := range chosen {
		if err := h.get(ctx, filepath.Join(dir, publishedDir), f); err != nil {
			return nil, err
		}
		part := path.Join(publishedDir, f.Path)
		if file := filepath.Join(dir, part); checkFile(file) != nil {
			return nil, errors.Join(fmt.Errorf("%s is not a GGUF file", f.Path), os.Remove(file))
		}
		parts = append(parts, part)
	}
	return parts, nil
}
