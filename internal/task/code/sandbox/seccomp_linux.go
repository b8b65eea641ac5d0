//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// harmless are the system calls that reach only the process itself, or files that
// Landlock lets it open. All others fail: socket, fork, kill, ptrace, chmod,
// io_uring, memfd_create, and whatever a later kernel adds.
const harmless = `
	read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
	ftruncate fsync fdatasync
	stat lstat fstat newfstatat fstatat statx access faccessat faccessat2 readlink readlinkat getdents64
	getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
	brk mmap munmap mremap mprotect madvise
	futex set_tid_address set_robust_list rseq arch_prctl sched_yield sched_getaffinity
	rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
	clock_gettime clock_getres gettimeofday time times getrusage setitimer getitimer alarm
	nanosleep clock_nanosleep poll ppoll select pselect6
	epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom getsockname
	getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
	execve exit exit_group`

// The ioctls that set and clear close-on-exec, and that set non-blocking mode.
const fioclex, fionclex, fionbio = 0x5451, 0x5450, 0x5421

// guarded returns the calls that are allowed only with certain arguments.
func guarded() []seccomp.NameWithConditions {
	var calls []seccomp.NameWithConditions
	allowIf := func(name string, conditions ...seccomp.Condition) {
		calls = append(calls, seccomp.NameWithConditions{Name: name, Conditions: conditions})
	}
	arg := func(n uint32, op seccomp.Operation, value uint64) seccomp.Condition {
		return seccomp.Condition{Argument: n, Operation: op, Value: value}
	}
	allowIf("clone", arg(0, seccomp.BitsSet, unix.CLONE_THREAD))
	allowIf("prlimit64", arg(2, seccomp.Equal, 0)) // reading only: root could raise its limits

	// asyncio wakes itself through a pair of sockets. A stream pair reaches only
	// itself, whereas one of datagrams could send to any address.
	allowIf("socketpair", arg(0, seccomp.Equal, unix.AF_UNIX), arg(1, seccomp.Equal, unix.SOCK_STREAM|unix.SOCK_CLOEXEC))
	allowIf("sendto", arg(4, seccomp.Equal, 0))

	// Not F_SETOWN, which has the kernel signal another process.
	for _, command := range []uint64{unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL} {
		allowIf("fcntl", arg(1, seccomp.Equal, command))
	}
	for _, request := range []uint64{fioclex, fionclex, fionbio, unix.TCGETS} {
		allowIf("ioctl", arg(1, seccomp.Equal, request))
	}
	// Before Linux 6.2, Landlock lets O_TRUNC empty a file that is not opened for writing.
	for flags, name := range []string{1: "open", 2: "openat"} {
		if n := uint32(flags); name != "" {
			allowIf(name, arg(n, seccomp.BitsNotSet, unix.O_TRUNC))
			allowIf(name, arg(n, seccomp.BitsSet, unix.O_WRONLY), arg(n, seccomp.BitsNotSet, unix.O_RDWR))
			allowIf(name, arg(n, seccomp.BitsSet, unix.O_RDWR), arg(n, seccomp.BitsNotSet, unix.O_WRONLY))
		}
	}
	return calls
}

// filter is the seccomp program, as the kernel takes it.
var filter = sync.OnceValues(func() ([]byte, error) {
	info, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	absent := func(name string) bool {
		_, ok := info.SyscallNames[name]
		return !ok
	}
	conditional := slices.DeleteFunc(guarded(), func(c seccomp.NameWithConditions) bool { return absent(c.Name) })
	policy := seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			// A filter cannot read clone3's flags. This error sends the C library back to clone.
			{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
			{Action: seccomp.ActionAllow, Names: slices.DeleteFunc(strings.Fields(harmless), absent)},
			{Action: seccomp.ActionAllow, NamesWithCondtions: conditional},
		},
	}
	program, err := policy.Assemble()
	if err != nil {
		return nil, err
	}
	raw, err := bpf.Assemble(program)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
})

// filterPipe returns a pipe that holds the filter, which is smaller than any pipe's buffer.
func filterPipe() (*os.File, error) {
	program, err := filter()
	if err != nil {
		return nil, fmt.Errorf("assembling the seccomp filter: %w", err)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(w)
	if _, err := w.Write(program); err != nil {
		closeAll(r)
		return nil, err
	}
	return r, nil
}
