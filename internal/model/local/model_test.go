package local

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

// useHub gives the test an empty cache and a hub of its own.
func useHub(t *testing.T, repos map[string]tinymodel.Files) *tinymodel.Hub {
	hub := tinymodel.NewHub(t, repos)
	t.Setenv("HF_ENDPOINT", hub.URL+"/")
	for _, name := range []string{
		"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("ASTRAY_CACHE", t.TempDir())
	return hub
}

func wantError(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestConvertsOnceAndKeepsOnlyTheResult(t *testing.T) {
	hub := useHub(t, map[string]tinymodel.Files{"o/r": tinymodel.New()})
	t.Setenv("HF_TOKEN", "hf_secret")
	path, err := obtain(t.Context(), "o/r", Options{})
	if err != nil || checkFile(path) != nil {
		t.Fatal(err, checkFile(path))
	}
	requests := hub.Requests()
	for _, r := range requests {
		if r.Header.Get("Authorization") != "Bearer hf_secret" {
			t.Errorf("no token for %s", r.URL)
		}
	}
	if again, err := obtain(t.Context(), "o/r", Options{}); again != path || len(hub.Requests()) != len(requests) {
		t.Errorf("the cache was not used: %s, %v", again, err)
	}
	if names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(names) != 1 {
		t.Errorf("the cache holds %q", names)
	}
}

func TestPrefersAPublishedGGUF(t *testing.T) {
	files := tinymodel.New()
	for _, name := range []string{"m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "a-mmproj-Q8_0.gguf", "a-Q8_0-00001-of-00002.gguf", "../out.gguf"} {
		files[name] = []byte("GGUF " + name)
	}
	files["page.gguf"] = []byte("<html>")
	useHub(t, map[string]tinymodel.Files{"o/r": files})
	for name, want := range map[string]string{"o/r": "m-Q8_0.gguf", "o/r:m-F16.gguf": "m-F16.gguf", "o/r:q4_k_m": "m-Q4_K_M.gguf"} {
		path, err := obtain(t.Context(), name, Options{})
		if got, _ := os.ReadFile(path); !bytes.Equal(got, files[want]) {
			t.Errorf("%s: got %q, %v; want %s", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"o/r:m-Q": "m-F16.gguf, m-Q4_K_M.gguf, m-Q8_0.gguf", "o/r:out": "does not pick", "o/r:page.gguf": "not a GGUF", "o/gated": "HF_TOKEN",
	} {
		_, err := obtain(t.Context(), name, Options{})
		wantError(t, err, want)
	}
}

func TestFetchesNoWeightsThatItCannotConvert(t *testing.T) {
	hub := useHub(t, map[string]tinymodel.Files{"o/r": tinymodel.New().With("config.json", "llama", "mamba")})
	_, err := obtain(t.Context(), "o/r", Options{})
	wantError(t, err, `"mamba"`, "o/r-GGUF")
	if slices.ContainsFunc(hub.Requests(), func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, ".safetensors") }) {
		t.Error("the weights were fetched")
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", "repo", "a/b/c", "a/..", "a/b:", "a/b:../../x.gguf", "a/b?x=1", `a/b\c`, "./absent.gguf", "./model.go"} {
		if _, ok := errors.AsType[NameError](CheckName(name)); !ok {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestAnotherModelAtTheSamePathHasAnotherFingerprint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.gguf")
	fingerprint := func(weights string) string {
		if err := os.WriteFile(path, []byte("GGUF"+strings.Repeat(" ", 1<<20)+weights), 0o644); err != nil {
			t.Fatal(err)
		}
		got, err := Fingerprint(path)
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	if a, again, b := fingerprint("a"), fingerprint("a"), fingerprint("b"); a != again || a == b {
		t.Errorf("fingerprints %s, %s and %s", a, again, b)
	}
}

func TestDefault(t *testing.T) {
	t.Setenv("ASTRAY_LLAMA_SERVER", os.Args[0]) // found, never run
	for want, repos := range map[string]map[string]tinymodel.Files{
		DefaultModel:  {DefaultModel: tinymodel.New(), FallbackModel: tinymodel.New()},
		FallbackModel: {FallbackModel: tinymodel.New()},
	} {
		useHub(t, repos)
		for _, network := range []string{"up", "down"} {
			var warning string
			got, err := Default(t.Context(), Options{Warn: func(s string) { warning = s }})
			if got != want || strings.Contains(warning, FallbackModel) != (want == FallbackModel) {
				t.Errorf("network %s: got %q, %v, warning %q; want %s", network, got, err, warning, want)
			}
			t.Setenv("HF_ENDPOINT", "offline://")
		}
	}
}

func TestNothingIsDownloadedWithoutAServer(t *testing.T) {
	hub := useHub(t, nil)
	t.Setenv("PATH", "")
	t.Setenv("ASTRAY_LLAMA_SERVER", "")
	_, err := Start(t.Context(), "o/r", Options{})
	wantError(t, err, "brew install llama.cpp", "ollama/", "openai/")
	if _, err := Default(t.Context(), Options{}); !errors.Is(err, ErrNoServer) || len(hub.Requests()) > 0 {
		t.Errorf("got %v after %d requests", err, len(hub.Requests()))
	}
}
