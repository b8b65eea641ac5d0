package local

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

func save(t *testing.T, path, content string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755))
	if err != nil {
		t.Fatal(err)
	}
}

// wantModel checks what is in the file that obtain returns, and returns its path.
func wantModel(t *testing.T, name string, bits int, want string) string {
	t.Helper()
	path, err := obtain(t.Context(), name, Options{Bits: bits})
	if got, _ := os.ReadFile(path); string(got) != want || err != nil {
		t.Errorf("%s with %d bits: got %.20q, %v; want %q", name, bits, got, err, want)
	}
	return path
}

func usePublished(t *testing.T) {
	useHub(t, map[string]tinymodel.Files{"o/r": {"m-Q4_K_M.gguf": []byte("GGUF 4"), "m-Q8_0.gguf": []byte("GGUF 8")}})
}

func TestBitsAreCachedApart(t *testing.T) {
	usePublished(t)
	for range 2 {
		wantModel(t, "o/r", 4, "GGUF 4")
		if wantModel(t, "o/r", 0, "GGUF 8") != wantModel(t, "o/r", 8, "GGUF 8") {
			t.Error("one file is kept twice")
		}
		t.Setenv("HF_ENDPOINT", "offline://")
	}
}

func TestAModelInTheCacheStaysInUse(t *testing.T) {
	usePublished(t)
	dir := filepath.Join(os.Getenv("ASTRAY_CACHE"), "models", "o", "r")
	save(t, filepath.Join(dir, "model.gguf"), "GGUF 3")
	save(t, filepath.Join(dir, "Q8_0", "model.gguf"), "GGUF earlier")
	wantModel(t, "o/r", 8, "GGUF 8") // the bits of model.gguf are not known
	wantModel(t, "o/r", 0, "GGUF 3")
	wantModel(t, "o/r:Q8_0", 0, "GGUF earlier")
}

func TestAMissingPartIsFetched(t *testing.T) {
	const second = "m-00002-of-00002.gguf"
	files := tinymodel.Files{"m-00001-of-00002.gguf": []byte("GGUF 1"), second: []byte("GGUF 2")}
	useHub(t, map[string]tinymodel.Files{"o/r": files.With(second, "GGUF", "<html>")})
	_, err := obtain(t.Context(), "o/r", Options{})
	wantError(t, err, second+" is not a GGUF")

	t.Setenv("HF_ENDPOINT", tinymodel.NewHub(t, map[string]tinymodel.Files{"o/r": files}).URL)
	for range 2 { // after a failure, and after a deletion
		if err := os.Remove(filepath.Join(filepath.Dir(wantModel(t, "o/r", 0, "GGUF 1")), second)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBitsThatCannotBeHonouredAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.gguf")
	save(t, path, "GGUF")
	for want, c := range map[string]struct {
		name string
		bits int
	}{"a file is run as it is": {path, 4}, "4 or 8, not 5": {"o/r", 5}} {
		_, err := Start(t.Context(), c.name, Options{Bits: c.bits})
		wantError(t, err, want)
		if _, ok := errors.AsType[NameError](err); !ok {
			t.Errorf("%v is not a NameError", err)
		}
	}
}
