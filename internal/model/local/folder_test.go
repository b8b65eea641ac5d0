package local

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

func TestAFolderIsConvertedAgainOnlyWhenItChanges(t *testing.T) {
	files := tinymodel.New()
	useHub(t, map[string]tinymodel.Files{"o/r": files})
	dir := files.Save(t)
	convert := func(name string) (path string, model []byte) {
		path, err := obtain(t.Context(), name, Options{})
		if err != nil {
			t.Fatal(err)
		}
		model, _ = os.ReadFile(path)
		return path, model
	}
	first, model := convert(dir)
	if _, fromHub := convert("o/r"); !bytes.Equal(model, fromHub) {
		t.Error("the folder gives another model than its repository")
	}
	save(t, filepath.Join(dir, "README.md"), "Tuned.")
	if again, _ := convert(dir); again != first {
		t.Errorf("converted again, to %s", again)
	}
	weights := files["model.safetensors"]
	clear(weights[len(weights)/2:])
	save(t, filepath.Join(dir, "model.safetensors"), string(weights))
	if _, tuned := convert(dir); bytes.Equal(tuned, model) || isFile(first) {
		t.Error("the earlier weights are still there")
	}
}

func TestFoldersThatCannotBeRun(t *testing.T) {
	wantError(t, CheckName(t.TempDir()), "has no model.safetensors")
	wantError(t, CheckName(tinymodel.Files{"adapter_config.json": nil}.Save(t)), "only an adapter")
	wantError(t, CheckName(tinymodel.New().With("config.json", "llama", "mamba").Save(t)), `"mamba"`)
	wantError(t, CheckBits(tinymodel.New().Save(t), 4), "converted to 8 bits")
}
