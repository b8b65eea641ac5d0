// Package testkit holds what tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the test's folder")
		}
	}
}

// startDir is taken before any test can change folder.
var startDir, _ = os.Getwd()

// Shared returns a path under ../shared/data, the paper's data, which is not
// part of the repository. It skips the test if that is absent.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	p := filepath.Join(append([]string{Root(t), "..", "shared", "data"}, path...)...)
	if _, err := os.Stat(p); err != nil {
		t.Skipf("needs the paper's data beside the checkout: %v", err)
	}
	return p
}

// Program returns the path of the first of the named programs that is
// installed, and calls [Missing] if none is.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}

// Missing skips a test for want of an outside program. With ASTRAY_TEST_STRICT
// set, as it is in CI, the test fails instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("ASTRAY_TEST_STRICT") != "" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed", what)
}
