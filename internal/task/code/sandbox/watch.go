package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// tick is how often a call that has not yet returned is looked at.
const tick = 50 * time.Millisecond

// usage is a process at one moment. What a system cannot tell is zero.
type usage struct {
	cpu      time.Duration
	runnable bool // a thread is running, or waiting for a processor or the disk
	threads  int
	memory   int64
}

// A watcher enforces, from outside, the limits of one call that the kernel
// cannot, or that the code could switch off.
type watcher struct {
	pid     int
	scratch string
	limit   time.Duration

	first  *usage
	asleep time.Duration
}

// Where sleeping cannot be told from waiting for a processor, a call gets this
// many times its limit on the clock.
const blindFactor = 10

func (w *watcher) look() error {
	u, err := measure(w.pid)
	switch {
	case err != nil:
		w.asleep += tick / blindFactor
	case !u.runnable:
		w.asleep += tick
	}
	if err == nil && w.first == nil {
		w.first = &u
	}
	switch {
	case w.asleep > w.limit:
		return stopped("did not finish, and waited for more than %v", w.limit)
	case err == nil && u.cpu-w.first.cpu > w.limit+tick:
		return outOfCPU(w.limit)
	case u.threads > maxThreads:
		return stopped("started more than %d threads", maxThreads)
	case u.memory > maxMemory:
		return stopped("used more than %d MiB of memory", maxMemory>>20)
	}
	return checkScratch(w.scratch)
}

func outOfCPU(limit time.Duration) error { return stopped("used more than %v of CPU", limit) }

func checkScratch(dir string) error {
	var files, size int64
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if path == dir || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return stopped("made a folder that cannot be read")
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if files++; files > maxScratchFiles || size > maxScratchSize {
			return stopped("wrote more than %d files or %d MiB", maxScratchFiles, maxScratchSize>>20)
		}
		return nil
	})
}

// removeScratch also removes folders that were made unreadable. What still stays
// is left to the system's own clearing of temporary files.
func removeScratch(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
