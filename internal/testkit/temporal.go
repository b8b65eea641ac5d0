package testkit

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/sys/child"
)

// Temporal serves a real development Temporal on loopback until the test ends,
// and returns its address. It has the given namespaces beside "default".
func Temporal(t testing.TB, namespaces ...string) string {
	t.Helper()
	program := Program(t, "temporal")
	var ended string
	for range 3 { // another test may take the port first
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		address := l.Addr().String()
		_, port, _ := net.SplitHostPort(address)
		_ = l.Close()

		cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
		for _, name := range namespaces {
			cmd.Args = append(cmd.Args, "--namespace", name)
		}
		cmd.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
		ready := make(firstWrite, 1) // it prints its address once it serves
		cmd.Stdout = ready
		server, err := child.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Stop)
		select {
		case <-ready:
			return address
		case <-time.After(2 * time.Minute):
			server.Stop()
		case <-server.Done():
		}
		ended = server.Ended()
	}
	t.Fatal("Temporal", ended)
	return ""
}

type firstWrite chan struct{}

func (w firstWrite) Write(p []byte) (int, error) {
	select {
	case w <- struct{}{}:
	default:
	}
	return len(p), nil
}
