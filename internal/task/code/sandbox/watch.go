package sandbox

import (
	"errors"
	"fmt"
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

	first  *usage // nil until the first look
	load   func(own time.Duration) float64
	asleep time.Duration
}

// Where sleeping cannot be told from waiting for a processor, a call gets this
// many times as long on the clock as it may sleep.
const blindFactor = 4

func (w *watcher) look() error {
	u, err := measure(w.pid)
	switch {
	case err != nil:
		w.asleep += tick / blindFactor
	case !u.runnable:
		w.asleep += tick
	}
	if err == nil && w.first == nil {
		w.first, w.load = &u, startLoad()
	}
	switch most := time.Duration(leeway * float64(w.limit)); {
	case w.asleep > most:
		return stopped("did not finish, and waited for more than %v", most)
	case err == nil && u.cpu-w.first.cpu > most+tick:
		return outOfCPU(w.limit)
	}
	return w.checkSize(u)
}

// finish judges a call that has returned.
func (w *watcher) finish() error {
	if w.first == nil { // too soon to have used much
		return checkScratch(w.scratch)
	}
	u, err := measure(w.pid)
	if err := w.checkSize(u); err != nil {
		return err
	}
	used := u.cpu - w.first.cpu
	switch {
	case err != nil || used <= w.limit:
		return nil
	case w.load(used) > busyLoad:
		return fmt.Errorf("%w: it used %v of CPU, and the limit is %v", ErrBusy, used, w.limit)
	}
	return outOfCPU(w.limit)
}

// busyLoad is the share of the machine that others may use without slowing a call.
const busyLoad = 0.25

// startLoad returns a function that gives the share of the machine used since
// then, besides the caller's own CPU time. It gives 0 if the system cannot tell.
// Only tests replace it.
var startLoad = func() func(own time.Duration) float64 {
	began := time.Now()
	before, processors, err := machineTime()
	return func(own time.Duration) float64 {
		after, _, laterErr := machineTime()
		if err != nil || laterErr != nil {
			return 0
		}
		return float64(after-before-own) / float64(time.Since(began)) / float64(max(processors, 1))
	}
}

func (w *watcher) checkSize(u usage) error {
	switch {
	case u.threads > 1+maxThreads:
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
