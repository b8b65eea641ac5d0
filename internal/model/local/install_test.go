//go:build unix

package local

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// fakeConda puts a program under --prefix, and counts its runs.
const fakeConda = `#!/bin/sh
echo "$@" >> "$HOME/runs"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && echo > "$2/bin/llama-server" && chmod +x "$2/bin/llama-server"
`

func TestInstallScriptPutsTheServerWhereItIsFound(t *testing.T) {
	sh, script := testkit.Program(t, "sh"), filepath.Join(testkit.Root(t), "scripts", "install-llama.sh")
	bin, home := t.TempDir(), t.TempDir()
	for _, tool := range []string{"uname", "dirname", "rm", "cat", "mkdir", "chmod"} {
		if err := os.Symlink(testkit.Program(t, tool), filepath.Join(bin, tool)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", home)
	for _, name := range []string{"ASTRAY_LLAMA_SERVER", "ASTRAY_CACHE", "XDG_CACHE_HOME"} {
		t.Setenv(name, "")
	}
	if out, err := exec.Command(sh, script).CombinedOutput(); err == nil || !strings.Contains(string(out), "ollama/") {
		t.Errorf("with no installer: %v\n%s", err, out)
	}

	if err := os.WriteFile(filepath.Join(bin, "conda"), []byte(fakeConda), 0o755); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if out, err := exec.Command(sh, script).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if path, err := FindServer(); !strings.HasPrefix(path, home) {
		t.Errorf("found %q, %v", path, err)
	}
	if runs, _ := os.ReadFile(filepath.Join(home, "runs")); strings.Count(string(runs), "conda-forge") != 1 {
		t.Errorf("conda ran as:\n%s", runs)
	}
}
