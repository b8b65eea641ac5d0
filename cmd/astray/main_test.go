package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for astray, so that tests see real
// exit codes, streams and signals.
func TestMain(m *testing.M) {
	if os.Getenv("ASTRAY_TEST_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A shell runs astray in a folder of its own, with no keys in its environment.
type shell struct {
	t   testing.TB
	dir string
	env []string
}

func newShell(t testing.TB) *shell {
	sh := &shell{t: t, dir: t.TempDir()}
	sh.env = []string{
		"ASTRAY_TEST_MAIN=1",
		"ASTRAY_CACHE=" + sh.path(".cache"),
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + os.Getenv("HOME"),
		"GORACE=atexit_sleep_ms=0",
	}
	return sh
}

func (sh *shell) path(name string) string { return filepath.Join(sh.dir, name) }

func (sh *shell) write(name, content string) {
	sh.t.Helper()
	if err := os.MkdirAll(filepath.Dir(sh.path(name)), 0o755); err != nil {
		sh.t.Fatal(err)
	}
	if err := os.WriteFile(sh.path(name), []byte(content), 0o644); err != nil {
		sh.t.Fatal(err)
	}
}

func (sh *shell) command(args ...string) *exec.Cmd {
	sh.t.Helper()
	self, err := os.Executable()
	if err != nil {
		sh.t.Fatal(err)
	}
	cmd := exec.CommandContext(sh.t.Context(), self, args...)
	cmd.Dir, cmd.Env = sh.dir, sh.env
	return cmd
}

type output struct{ stdout, stderr string }

// exits runs astray and wants the given exit code.
func (sh *shell) exits(code int, args ...string) output {
	sh.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := sh.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		sh.t.Fatalf("astray %s: %v, want exit code %d\n%s%s", strings.Join(args, " "), err, code, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}

// ok runs astray and wants it to succeed.
func (sh *shell) ok(args ...string) output {
	sh.t.Helper()
	return sh.exits(0, args...)
}

// json runs astray and decodes what it prints into v.
func (sh *shell) json(v any, args ...string) {
	sh.t.Helper()
	if err := json.Unmarshal([]byte(sh.ok(args...).stdout), v); err != nil {
		sh.t.Fatal(err)
	}
}

func wantText(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func TestMisuseIsBadInput(t *testing.T) {
	sh := newShell(t)
	wantText(t, sh.exits(2, "--no-such-flag").stderr, "unknown flag", "--help")
	wantText(t, sh.exits(2, "no-such-command").stderr, "unknown command")
}
