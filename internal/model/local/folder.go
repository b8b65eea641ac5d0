package local

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// isFolder reports whether a model's name is that of a folder, such as transformers saves.
func isFolder(name string) bool {
	info, err := os.Stat(name)
	return isPath(name) && err == nil && info.IsDir()
}

func checkFolder(dir string) error {
	files, err := os.ReadDir(dir)
	switch {
	case err != nil:
		return NameError{err}
	case slices.ContainsFunc(files, func(f os.DirEntry) bool { return gguf.IsWeights(f.Name()) }):
		if err := gguf.Check(dir); err != nil {
			return NameError{fmt.Errorf("%s cannot be converted: %w; make a GGUF file of it, and name that", dir, err)}
		}
		return nil
	case isFile(filepath.Join(dir, "adapter_config.json")):
		return NameError{fmt.Errorf("%s holds only an adapter: merge it into its model with merge_and_unload, "+
			"and save that", dir)}
	}
	return NameError{fmt.Errorf("%s has no model.safetensors: name a folder that transformers saved, or a GGUF file", dir)}
}

// folderFingerprint covers the files that a conversion reads.
func folderFingerprint(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	for _, f := range files {
		var part []byte
		switch path := filepath.Join(dir, f.Name()); {
		case gguf.IsDescription(f.Name()):
			part, err = os.ReadFile(path)
		case gguf.IsWeights(f.Name()):
			var sampled string
			sampled, err = fileFingerprint(path)
			part = []byte(sampled)
		}
		if err != nil {
			return "", err
		}
		h.Write(part)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8]), nil
}

// convertFolder returns the path of a GGUF file in the cache that has the model in dir.
// It takes the place of those that were made from earlier weights in the same folder.
func convertFolder(ctx context.Context, dir string, progress io.Writer) (string, error) {
	fingerprint, err := Fingerprint(dir)
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	place := sha256.Sum256([]byte(absolute))
	cache, err := cachedir.Path("folders", fmt.Sprintf("%x", place[:8]))
	if err != nil {
		return "", err
	}
	model := filepath.Join(cache, fingerprint+".gguf")
	return model, download.Once(ctx, model, progress, func(partial string) error {
		files, _ := os.ReadDir(cache) // what stays only takes room
		for _, f := range files {
			if !strings.HasPrefix(f.Name(), fingerprint) {
				_ = os.Remove(filepath.Join(cache, f.Name()))
			}
		}
		download.Notef(progress, "Converting %s to %s for llama.cpp", dir, eightBits)
		if err := writeGGUF(ctx, partial, dir, gguf.Q8); err != nil {
			return fmt.Errorf("converting %s to GGUF: %w", dir, err)
		}
		return nil
	})
}
