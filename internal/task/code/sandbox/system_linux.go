package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// detached keeps the terminal and its Ctrl-C from the process, and ends the
// process if this one is killed.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// maxTotalCPU, in seconds, backs up the limit on each call.
const maxTotalCPU = 3600

func setLimits(pid int) error {
	for resource, limit := range map[int]uint64{
		unix.RLIMIT_AS:     maxMemory + maxThreads*threadStack, // the watcher limits what is used of it
		unix.RLIMIT_CORE:   0,
		unix.RLIMIT_CPU:    maxTotalCPU,
		unix.RLIMIT_FSIZE:  maxFileSize,
		unix.RLIMIT_NOFILE: maxOpenFiles,
	} {
		var old unix.Rlimit
		if err := unix.Prlimit(pid, resource, nil, &old); err != nil {
			return fmt.Errorf("reading limits: %w", err)
		}
		limit = min(limit, old.Max)
		if err := unix.Prlimit(pid, resource, &unix.Rlimit{Cur: limit, Max: limit}, nil); err != nil {
			return fmt.Errorf("setting limits: %w", err)
		}
	}
	return nil
}

// Fields of /proc/PID/stat, counted from the one after the command's name.
const (
	statState      = 0
	statUserTime   = 11
	statSystemTime = 12
	statThreads    = 17

	clockTick = 10 * time.Millisecond
)

func measure(pid int) (usage, error) {
	dir := "/proc/" + strconv.Itoa(pid)
	stat, err := readStat(dir + "/stat")
	if err != nil {
		return usage{}, err
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(stat[field]) // the kernel writes numbers
		return n
	}
	u := usage{cpu: time.Duration(number(statUserTime)+number(statSystemTime)) * clockTick, threads: number(statThreads)}
	if status, err := os.ReadFile(dir + "/status"); err == nil {
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(peak, &u.memory) // a process that has ended has none
		u.memory <<= 10
	}
	threads, err := filepath.Glob(dir + "/task/*/stat")
	for _, path := range threads[:min(len(threads), maxThreads+1)] {
		if stat, err := readStat(path); err == nil && strings.ContainsAny(stat[statState], "RD") {
			u.runnable = true
		}
	}
	return u, err
}

// machineTime returns how long all processors together have worked, or been
// taken away by a hypervisor, and how many there are.
func machineTime() (worked time.Duration, processors int, err error) {
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	var user, nice, system, idle, waiting, irq, softIRQ, stolen time.Duration
	_, err = fmt.Sscanf(string(text), "cpu %d %d %d %d %d %d %d %d",
		&user, &nice, &system, &idle, &waiting, &irq, &softIRQ, &stolen)
	return (user + nice + system + irq + softIRQ + stolen) * clockTick, bytes.Count(text, []byte("\ncpu")), err
}

func readStat(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= statThreads {
		return nil, fmt.Errorf("%s is too short", path)
	}
	return fields, nil
}
