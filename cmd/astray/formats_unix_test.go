//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/astray-eval/astray/internal/store"
)

func TestReadingChangesNoStoreAndNeedsNoPermissionToWrite(t *testing.T) {
	// Root may write anything, so it runs the commands as another user.
	const nobody = 65534
	dir, err := os.MkdirTemp("", "astray-test-") // which that user can reach, unlike t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	sh := newShell(t)
	sh.dir, sh.env = dir, append(sh.env, "TMPDIR="+filepath.Join(dir, "tmp"))
	self, err := os.ReadFile(sh.command().Path)
	if err != nil {
		t.Fatal(err)
	}
	sh.write("astray", string(self))
	sh.write("tmp/other", "")
	chmod := func(name string, mode os.FileMode) {
		if err := os.Chmod(sh.path(name), mode); err != nil {
			t.Fatal(err)
		}
	}
	chmod(".", 0o755)
	chmod("astray", 0o755)
	chmod("tmp", 0o777)

	for format := 1; format <= store.Format; format++ {
		folder, content := fmt.Sprint(format), sh.testdata(fmt.Sprintf("format-%d.db", format))
		sh.write(folder+"/astray.db", content)
		chmod(folder+"/astray.db", 0o444)
		chmod(folder, 0o555)
		for _, args := range [][]string{
			{"report", "plain"}, {"report", "plain", "--format=html"}, {"diagnose", "plain"},
			{"compare", "plain", "helped"}, {"export", "plain", "--format=turns"},
		} {
			cmd := sh.command(append(args, "--store", folder+"/astray.db")...)
			if cmd.Path = sh.path("astray"); os.Geteuid() == 0 {
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("format %d: %v: %v\n%s", format, args, err, out)
			}
		}
		chmod(folder, 0o755)
		chmod(folder+"/astray.db", 0o644)
		sh.ok("report", "--store", folder+"/astray.db")
		if now, _ := os.ReadFile(sh.path(folder + "/astray.db")); string(now) != content {
			t.Errorf("format %d: reading changed the store", format)
		}
	}
	left, _ := filepath.Glob(sh.path("tmp/astray*")) // the pattern is valid
	wantSame(t, "copies left behind", len(left), 0)
}
