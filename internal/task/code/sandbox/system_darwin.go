package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// setLimits leaves memory and files to the watcher: macOS ignores RLIMIT_AS, and
// cannot set another process's limits.
func setLimits(int) error { return nil }

const profile = `(version 1)
(deny default)
(allow process-exec (subpath (param "PREFIX")) (literal (param "PYTHON")))
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.version" "kern.hostname" "kern.usrstack64"))
(allow file-read* file-map-executable (subpath (param "PREFIX")) (literal (param "PYTHON"))
  (subpath "/usr/lib") (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/private/var/db/dyld") (regex #"^/(opt/homebrew|usr/local)/.*\.dylib$"))
(allow file-read* (literal "/") (literal "/dev/urandom")
  (subpath "/usr/share/zoneinfo") (subpath "/private/var/db/timezone"))
(allow file-read* file-write* (subpath (param "SCRATCH")) (literal "/dev/null"))`

func confineCommand(cmd *exec.Cmd, py *python) error {
	scratch, err := filepath.EvalSymlinks(cmd.Dir)
	if err != nil {
		return err
	}
	cmd.Path = "/usr/bin/sandbox-exec"
	cmd.Args = append([]string{
		cmd.Path, "-p", profile,
		"-D", "PREFIX=" + py.Prefix, "-D", "PYTHON=" + py.Executable, "-D", "SCRATCH=" + scratch,
	}, cmd.Args...)
	return nil
}

func machineTime() (time.Duration, int, error) { return 0, 0, errors.ErrUnsupported }

func measure(pid int) (usage, error) {
	out, err := exec.Command("/bin/ps", "-o", "state=,time=,rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return usage{}, err
	}
	var state string
	var minutes, seconds float64
	var kibibytes int64
	if _, err := fmt.Sscan(strings.Replace(string(out), ":", " ", 1), &state, &minutes, &seconds, &kibibytes); err != nil {
		return usage{}, err
	}
	return usage{
		cpu:      time.Duration((60*minutes + seconds) * float64(time.Second)),
		runnable: state[0] == 'R' || state[0] == 'U',
		memory:   kibibytes << 10,
	}, nil
}
