// Package local runs an open model on this machine: it downloads the model,
// converts it if need be, and serves it with llama.cpp's llama-server.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
)

// The models that [Default] chooses from.
const (
	DefaultModel  = "HuggingFaceTB/SmolLM2-360M-Instruct"
	FallbackModel = "HuggingFaceTB/SmolLM2-135M-Instruct"
)

// Options configure [Start] and [Default]. The zero value is ready to use.
type Options struct {
	// Slots is how many conversations will be played at once. If it is 0 the
	// server has DefaultSlots; it never has more than MaxSlots.
	Slots int
	// Bits is how many bits a weight has: 4, 8, or 0 for the default, which is 8
	// where the repository allows. See [CheckBits].
	Bits     int
	Progress io.Writer // for downloads, and for which file is used
	Warn     func(string)
}

func (o Options) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// Default gets the model to use when the user names none, and returns its name
// as [Start] takes it. Once that model is in the cache it needs no network.
func Default(ctx context.Context, opts Options) (name string, err error) {
	if _, err := FindServer(); err != nil {
		return "", err
	}
	fallback := ref{repo: FallbackModel, bits: opts.Bits}
	_, err = obtain(ctx, DefaultModel, opts)
	switch {
	case err == nil:
		return DefaultModel, nil
	case ctx.Err() != nil || !download.Refused(err) && fallback.cached() == "":
		return "", err
	}
	opts.warnf("%s could not be downloaded; using the smaller %s", DefaultModel, FallbackModel)
	if _, err := obtain(ctx, FallbackModel, opts); err != nil {
		return "", err
	}
	return FallbackModel, nil
}

// ErrNoServer is the error of [FindServer] when llama.cpp is not installed.
var ErrNoServer = errors.New(`local models need llama-server, which is not installed. Install llama.cpp with one of
  brew install llama.cpp
  conda install -c conda-forge 'llama.cpp=*=cpu*'
  winget install llama.cpp
or set ASTRAY_LLAMA_SERVER to its path. Or measure a model that is served elsewhere:
  astray run --model ollama/llama3.2       (with Ollama running)
  astray run --model openai/gpt-6-luna    (with OPENAI_API_KEY set; this costs money)`)

// FindServer returns the path of llama-server: $ASTRAY_LLAMA_SERVER, or the
// one on the PATH, or the one that scripts/install-llama.sh put in the cache.
func FindServer() (string, error) {
	if chosen := os.Getenv("ASTRAY_LLAMA_SERVER"); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("ASTRAY_LLAMA_SERVER must be the path of llama-server: %w", err)
		}
		return path, nil
	}
	if path, err := exec.LookPath("llama-server"); err == nil {
		return path, nil
	}
	if cached, err := cachedir.Path("llama.cpp", "bin", "llama-server"); err == nil {
		if path, err := exec.LookPath(cached); err == nil {
			return path, nil
		}
	}
	return "", ErrNoServer
}
