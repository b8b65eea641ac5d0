package main

import (
	"bytes"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

func TestRunPicksTheModelAmongGGUFFilesWithTheSavedToken(t *testing.T) {
	sh := localShell(t)
	var model bytes.Buffer
	if err := gguf.Convert(t.Context(), &model, tinymodel.New().Save(t), gguf.Q8); err != nil {
		t.Fatal(err)
	}
	other := []byte("GGUF that cannot be loaded")
	hub := tinymodel.NewHub(t, map[string]tinymodel.Files{"o/r": {
		"m-Q5_K_M-00001-of-00001.gguf": model.Bytes(),
		"m-Q3_K_M.gguf":                other, "mtp-m-Q8_0.gguf": other, "imatrix-Q8_0.gguf": other,
	}})
	sh.write("hf/token", "hf_saved\n")
	sh.env = append(sh.env, "HF_ENDPOINT="+hub.URL, "HF_HOME="+sh.path("hf"))
	for _, runs := range []string{"1", "2"} { // the second time from the cache
		out := sh.ok("run", "--model", "local/o/r", "--data", "tasks.jsonl", "--setting", "full",
			"--runs", runs, "--max-tokens", "2")
		wantText(t, out.stderr, "Using "+sh.path(".cache/models/o/r/published/m-Q5_K_M-00001-of-00001.gguf"))
	}
	if len(hub.Requests()) != 2 {
		t.Errorf("%d requests, want one for the list and one for the model", len(hub.Requests()))
	}
	for _, r := range hub.Requests() {
		if r.Header.Get("Authorization") != "Bearer hf_saved" {
			t.Errorf("no token for %s", r.URL)
		}
	}
}
