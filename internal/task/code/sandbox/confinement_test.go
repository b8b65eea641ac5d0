//go:build linux || darwin

package sandbox

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// forbidden checks that each piece of code is refused in the sandbox. It then
// calls untouched, and runs the same code outside, where it must work.
func forbidden(t *testing.T, setup string, codes []string, untouched func()) {
	t.Helper()
	confined, free := mustStart(t, time.Minute), startUnconfined(t)
	for _, code := range codes {
		if got := outcome(t, confined, "%s\n%s", setup, code); got != "PermissionError" {
			t.Errorf("in the sandbox, %s: %s", code, got)
		}
	}
	untouched()
	for _, code := range codes {
		if got := outcome(t, free, "%s\n%s", setup, code); got != "worked" {
			t.Errorf("outside the sandbox, %s: %s", code, got)
		}
	}
}

func TestFilesOutsideAreOutOfReach(t *testing.T) {
	dir := t.TempDir()
	secret := filepath.Join(dir, "secret")
	if err := os.WriteFile(secret, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(secret)
	forbidden(t, "D = r'"+dir+"'; F = D + '/secret'", []string{
		"open(F).read()",
		"open(os.path.relpath(F)).read()",
		"os.listdir(D)",
		"os.symlink(F, 'soft'); open('soft').read()",
		"os.link(F, 'hard'); open('hard').read()",
		"open(F, 'a').write('x')",
		"os.open(F, os.O_RDONLY | os.O_TRUNC)",
		"os.truncate(F, 0)",
		"os.chmod(F, 0o666)",
		"os.utime(F, (0, 0))",
		"open(D + '/new', 'w')",
		"os.mkdir(D + '/folder')",
		"os.rename(F, F + '2'); os.rename(F + '2', F)",
		"os.remove(F)",
	}, func() {
		text, _ := os.ReadFile(secret)
		entries, _ := os.ReadDir(dir)
		after, err := os.Stat(secret)
		if err != nil || string(text) != "kept" || len(entries) != 1 || after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
			t.Errorf("the folder changed: %q, %v, %v", text, entries, err)
		}
	})
}

func TestPythonsOwnFilesAreReadOnly(t *testing.T) {
	p := mustStart(t, time.Minute)
	if got := outcome(t, p, "open(json.__file__).close(); os.open(json.__file__, os.O_WRONLY)"); got != "PermissionError" {
		t.Errorf("got %s", got)
	}
}

func TestListenersAreOutOfReach(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "s") // a socket's path must be short
	must(err)
	defer os.RemoveAll(dir)
	tcp, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	defer tcp.Close()
	udp, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	defer udp.Close()
	unix, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "s")})
	must(err)
	defer unix.Close()

	port := func(a net.Addr) string { return strings.TrimPrefix(a.String(), "127.0.0.1:") }
	forbidden(t, "", []string{
		"socket.socket().connect(('127.0.0.1', " + port(tcp.Addr()) + "))",
		"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', " + port(udp.LocalAddr()) + "))",
		"socket.socket(socket.AF_UNIX).connect('" + unix.Addr().String() + "')",
		"socket.create_server(('127.0.0.1', 0))",
	}, func() {
		soon := func() time.Time { return time.Now().Add(50 * time.Millisecond) }
		must(tcp.SetDeadline(soon()))
		_, tcpErr := tcp.Accept()
		must(unix.SetDeadline(soon()))
		_, unixErr := unix.Accept()
		must(udp.SetDeadline(soon()))
		_, udpErr := udp.Read(make([]byte, 1))
		for _, err := range []error{tcpErr, unixErr, udpErr} {
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("a listener was reached: %v", err)
			}
		}
	})
}

func TestAPairOfSocketsReachesOnlyItself(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("these are rules of seccomp")
	}
	p := mustStart(t, time.Minute)
	for code, want := range map[string]string{
		"a.send(b'x'); assert b.recv(1) == b'x'":    "worked",
		"a.connect('s')":                            "PermissionError",
		"a.bind('s')":                               "PermissionError",
		"a.sendto(b'x', 's')":                       "PermissionError",
		"a.sendmsg([b'x'])":                         "PermissionError",
		"socket.socketpair(type=socket.SOCK_DGRAM)": "PermissionError",
	} {
		if got := outcome(t, p, "a, b = socket.socketpair()\n%s", code); got != want {
			t.Errorf("%s: %s", code, got)
		}
	}
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	codes := []string{
		"os.fork() or os._exit(0); os.wait()",
		"import subprocess; subprocess.run([sys.executable, '-S', '-c', ''])",
		"os.posix_spawn(sys.executable, ['python', '-S', '-c', ''], {}); os.wait()",
		"os.kill(os.getppid(), 0)",
	}
	if runtime.GOOS == "linux" {
		codes = append(codes, "open(f'/proc/{os.getppid()}/cmdline').read()")
	}
	forbidden(t, "", codes, func() {})
}

func TestAKillFromOutsideIsNoVerdict(t *testing.T) {
	p := mustStart(t, time.Minute)
	if err := p.cmd.Process.Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_, err := p.Call(t.Context(), []byte(`"time.sleep(30)"`))
	if _, blamed := errors.AsType[*Stopped](err); err == nil || blamed {
		t.Errorf("got %#v", err)
	}
}
