//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/astray-eval/astray/internal/task/code/sandbox/confine"
)

// confineCommand routes cmd through the step in package confine. The caller
// closes cmd.ExtraFiles.
func confineCommand(cmd *exec.Cmd, py *python) error {
	ruleset, err := newRuleset(py, cmd.Dir)
	if err != nil {
		return err
	}
	filter, err := filterPipe()
	if err != nil {
		closeAll(ruleset)
		return err
	}
	cmd.ExtraFiles = []*os.File{confine.RulesetFD - 3: ruleset, confine.FilterFD - 3: filter}
	cmd.Path = "/proc/self/exe"
	cmd.Args = append([]string{"astray-sandbox"}, cmd.Args...)
	cmd.Env = append(cmd.Env, confine.Marker+"=1")
	return nil
}

const (
	read    = landlock.AccessFSReadFile | landlock.AccessFSReadDir
	execute = landlock.AccessFSReadFile | landlock.AccessFSExecute
	write   = landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	create  = landlock.AccessFSMakeReg | landlock.AccessFSMakeDir |
		landlock.AccessFSRemoveFile | landlock.AccessFSRemoveDir | landlock.AccessFSRefer
	fileRights = execute | write // the others apply only to folders
)

// knownRights returns the rights over files that a version of Landlock can deny.
// Seccomp covers those that older versions lack.
func knownRights(version int) uint64 {
	switch version {
	case 1:
		return landlock.AccessFSRefer - 1
	case 2:
		return landlock.AccessFSTruncate - 1
	}
	return landlock.AccessFSIoctlDev - 1
}

func newRuleset(py *python, scratch string) (*os.File, error) {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil {
		return nil, fmt.Errorf("this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock enabled): %w", err)
	}
	known := knownRights(version)
	fd, err := landlock.LandlockCreateRuleset(&landlock.RulesetAttr{HandledAccessFS: known}, 0)
	if err != nil {
		return nil, fmt.Errorf("creating a Landlock ruleset: %w", err)
	}
	ruleset := os.NewFile(uintptr(fd), "landlock")
	for path, rights := range grants(py, scratch) {
		if err := allow(fd, path, rights&known); err != nil {
			closeAll(ruleset)
			return nil, fmt.Errorf("allowing %s: %w", path, err)
		}
	}
	return ruleset, nil
}

// grants lists all that the process may open.
func grants(py *python, scratch string) map[string]uint64 {
	rights := map[string]uint64{
		scratch:            read | write | create,
		py.Executable:      execute,
		"/dev/null":        read | write,
		"/dev/urandom":     read,
		"/etc/ld.so.cache": read,
	}
	for _, path := range slices.Concat(py.Files, py.Zones) {
		rights[path] |= read
		if strings.HasPrefix(filepath.Base(path), "ld-") { // the dynamic loader
			rights[path] |= execute
		}
	}
	return rights
}

func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }() // only a path
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}
