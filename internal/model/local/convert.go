package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/sys/child"
	"github.com/astray-eval/astray/internal/sys/download"
)

// llama.cpp's names for what a conversion makes.
const (
	eightBits = "Q8_0"
	fourBits  = "Q4_K_M"
)

// convert makes a GGUF file in dir from the repository's safetensors, and returns
// its name. They wait in a folder beside it until then, so that another try finds them.
func (h *hub) convert(ctx context.Context, dir string, files []hubFile, bits int) (string, error) {
	kind := eightBits
	if bits == 4 {
		kind = fourBits
	}
	name, source := kind+".gguf", filepath.Join(dir, kind+".source")
	return name, download.Once(ctx, filepath.Join(dir, name), h.progress, func(partial string) (err error) {
		var quantizer string
		if kind == fourBits {
			if quantizer, err = findQuantizer(); err != nil {
				return err
			}
		}
		if err := h.getSource(ctx, source, files); err != nil {
			return err
		}
		download.Notef(h.progress, "Converting %s to %s for llama.cpp", h.repo, kind)
		if kind == fourBits {
			err = quantize(ctx, quantizer, partial, source)
		} else {
			err = writeGGUF(ctx, partial, source, gguf.Q8)
		}
		if err != nil {
			return fmt.Errorf("converting it to GGUF: %w", err)
		}
		return os.RemoveAll(source)
	})
}

// getSource fetches the weights only once the small files show that they will be of use.
func (h *hub) getSource(ctx context.Context, dir string, files []hubFile) error {
	if err := h.getAll(ctx, dir, files, gguf.IsDescription); err != nil {
		return err
	}
	if err := gguf.Check(dir); err != nil {
		return errors.Join(fmt.Errorf("it has no suitable GGUF file and cannot be converted: %w; "+
			"name a repository that has one, often called %s-GGUF", err, h.repo), os.RemoveAll(dir))
	}
	return h.getAll(ctx, dir, files, gguf.IsWeights)
}

func writeGGUF(ctx context.Context, dst, source string, precision gguf.Precision) error {
	out, err := os.Create(dst)
	if err != nil {
		return err
	}
	return errors.Join(gguf.Convert(ctx, out, source, precision), out.Close())
}

// quantize has program write the model in source to dst with 4 bits. It starts
// from 16 bits and not from 8, which would round each weight twice.
func quantize(ctx context.Context, program, dst, source string) error {
	wide := filepath.Join(source, "F16.gguf")
	// The quantizer of a run that was killed may still have these open.
	if err := errors.Join(removeIfThere(wide), removeIfThere(dst)); err != nil {
		return err
	}
	defer func() { _ = os.Remove(wide) }() // it is large, and of no use to another try
	if err := writeGGUF(ctx, wide, source, gguf.F16); err != nil {
		return err
	}
	cmd := exec.Command(program, wide, dst, fourBits)
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		process.Stop()
		return ctx.Err()
	case <-process.Done():
	}
	if !cmd.ProcessState.Success() {
		return errors.New("llama-quantize " + process.Ended())
	}
	return nil
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// findQuantizer prefers the llama-quantize that came with the server, since the
// server can load what that writes.
func findQuantizer() (string, error) {
	const name = "llama-quantize"
	var places []string
	if server, err := FindServer(); err == nil {
		if target, err := filepath.EvalSymlinks(server); err == nil {
			server = target
		}
		if server, err := filepath.Abs(server); err == nil {
			places = append(places, filepath.Join(filepath.Dir(server), name))
		}
	}
	for _, place := range append(places, name) {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", errors.New("converting to 4 bits needs llama.cpp's " + name + ", beside llama-server or on the PATH; " +
		"install it, leave out bits, or name a repository that has GGUF files")
}
