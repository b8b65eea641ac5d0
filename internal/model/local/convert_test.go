//go:build unix

package local

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

func TestAKilledConversionLeavesNoModel(t *testing.T) {
	hub, bin := useHub(t, map[string]tinymodel.Files{"o/r": tinymodel.New()}), t.TempDir()
	t.Setenv("PATH", "")
	t.Setenv("ASTRAY_LLAMA_SERVER", filepath.Join(bin, "llama-server"))
	save(t, os.Getenv("ASTRAY_LLAMA_SERVER"), "")
	quantizer := filepath.Join(bin, "llama-quantize")

	_, err := obtain(t.Context(), "o/r", Options{Bits: 4})
	if wantError(t, err, "needs llama.cpp's llama-quantize"); len(hub.Requests()) != 1 {
		t.Errorf("%d requests, want only that for the list of files", len(hub.Requests()))
	}

	save(t, quantizer, "#!/bin/sh\nprintf 'GGUF half' > \"$2\"\necho working\nkill -9 $$\n")
	_, err = obtain(t.Context(), "o/r", Options{Bits: 4})
	wantError(t, err, "llama-quantize stopped", "working")

	before := len(hub.Requests())
	save(t, quantizer, "#!/bin/sh\nprintf \"GGUF $3\" >> \"$2\"\n")
	four := wantModel(t, "o/r", 4, "GGUF Q4_K_M")
	if n := len(hub.Requests()) - before; n != 1 {
		t.Errorf("%d requests: the weights were fetched again", n)
	}
	if eight, err := obtain(t.Context(), "o/r", Options{}); eight == four || err != nil {
		t.Errorf("by default: %s, %v", eight, err)
	}
}
