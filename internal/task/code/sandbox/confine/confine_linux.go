//go:build amd64 || arm64

package confine

import (
	"syscall"
	"unsafe"
)

// Package syscall lacks these, and x/sys/unix would delay this package's init.
const (
	prSetNoNewPrivs         = 38
	seccompModeFilter       = 2
	sysLandlockRestrictSelf = 446
)

// stackSize leaves room for deep recursion. It must be set before exec, which
// lays out memory by it.
const stackSize = 256 << 20

// Inits run on the main thread, so the thread that is restricted is the one that execs.
func init() {
	if _, marked := syscall.Getenv(Marker); !marked {
		return
	}
	step, err := become()
	_, _ = syscall.Write(2, []byte(step+": "+err.Error()+"\n")) // nowhere else to say it
	syscall.Exit(126)
}

// become returns only if it fails, with the step that did.
func become() (step string, err error) {
	if err := syscall.Unsetenv(Marker); err != nil {
		return "unsetenv", err
	}
	args, env := commandLine(), syscall.Environ()
	if len(args) < 2 {
		return "arguments", syscall.EINVAL
	}
	var filter [4096]syscall.SockFilter
	const width = int(unsafe.Sizeof(filter[0]))
	n, err := syscall.Read(FilterFD, unsafe.Slice((*byte)(unsafe.Pointer(&filter)), len(filter)*width))
	if err != nil {
		return "read filter", err
	}
	syscall.CloseOnExec(RulesetFD)
	syscall.CloseOnExec(FilterFD)

	var stack syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_STACK, &stack); err != nil {
		return "getrlimit", err
	}
	stack.Cur = min(stackSize, stack.Max)
	if err := syscall.Setrlimit(syscall.RLIMIT_STACK, &stack); err != nil {
		return "setrlimit", err
	}
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, prSetNoNewPrivs, 1, 0, 0, 0, 0); errno != 0 {
		return "no_new_privs", errno
	}
	if _, _, errno := syscall.RawSyscall(sysLandlockRestrictSelf, RulesetFD, 0, 0); errno != 0 {
		return "Landlock", errno
	}
	program := syscall.SockFprog{Len: uint16(n / width), Filter: &filter[0]}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, seccompModeFilter, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return "seccomp", errno
	}
	return "exec", syscall.Exec(args[1], args[1:], env)
}

// commandLine is os.Args, which cannot be had before package os is initialised.
func commandLine() []string {
	fd, err := syscall.Open("/proc/self/cmdline", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	var args []string
	var arg []byte
	for buf := make([]byte, 16<<10); ; {
		n, err := syscall.Read(fd, buf)
		if err != nil {
			return nil
		}
		if n == 0 {
			return args
		}
		for _, b := range buf[:n] {
			if b == 0 {
				args, arg = append(args, string(arg)), arg[:0]
			} else {
				arg = append(arg, b)
			}
		}
	}
}
