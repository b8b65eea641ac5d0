// Package gguf converts a model from the files that Hugging Face's
// transformers saves to the one file that llama.cpp loads.
//
// It knows the Llama, Qwen2 and SmolLM3 architectures with a byte-level BPE
// tokenizer, and refuses whatever it might convert wrongly.
package gguf

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// IsWeights reports whether [Convert] reads weights from a file of this name.
func IsWeights(name string) bool {
	ok, _ := path.Match("model*.safetensors", name) // the pattern is valid
	return ok
}

// IsDescription reports whether a file of this name is one of the small ones
// that [Check] and [Convert] read.
func IsDescription(name string) bool {
	return slices.Contains([]string{configFile, tokenizerFile, tokenizerConfigFile, templateFile}, name)
}

// Check says whether the model in dir is of a kind that can be converted. The
// weights need not be there yet.
func Check(dir string) error {
	_, _, err := describe(dir)
	return err
}

// Convert writes the model in dir to w, with its matrices in the given precision.
func Convert(ctx context.Context, w io.Writer, dir string, precision Precision) error {
	cfg, fields, err := describe(dir)
	if err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var tensors []tensor
	for _, file := range files {
		if !IsWeights(file.Name()) {
			continue
		}
		f, err := os.Open(filepath.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }() // the tensors read from it until the end
		more, err := cfg.tensors(f, precision)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		tensors = append(tensors, more...)
	}
	if len(tensors) == 0 {
		return errors.New("there is no model.safetensors")
	}
	if err := cfg.checkWhole(tensors); err != nil {
		return err
	}
	return write(ctx, w, fields, tensors)
}

func describe(dir string) (*config, []field, error) {
	cfg, err := readConfig(dir)
	if err != nil {
		return nil, nil, err
	}
	tokenizer, err := tokenizerFields(dir, cfg.Vocabulary)
	if err != nil {
		return nil, nil, err
	}
	return cfg, append(cfg.fields(), tokenizer...), nil
}

func readJSON(dir, name string, v any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no %s", name)
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
