package child

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func start(t *testing.T, script string, stdout io.Writer) *Process {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = stdout
	p, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// outlived reports whether a process that holds r's other end lasts long enough
// to say so, once end has been called.
func outlived(t *testing.T, r io.Reader, end func()) bool {
	t.Helper()
	lines := bufio.NewScanner(r)
	if !lines.Scan() {
		t.Fatal("it never started")
	}
	end()
	return lines.Scan()
}

const lingerer = "echo started; for i in $(seq 100); do sleep 0.1; done; echo still here"

func TestEndsWhenItsParentIsKilled(t *testing.T) {
	if os.Getenv("CHILD_TEST_PARENT") != "" {
		<-start(t, lingerer, os.Stdout).Done()
		return
	}
	parent := exec.Command(os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), "CHILD_TEST_PARENT=1")
	out, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if outlived(t, out, func() { _ = parent.Process.Kill() }) {
		t.Error("the child outlived its parent")
	}
	_ = parent.Wait() // it was killed
}

func TestStopEndsItsChildrenToo(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	p := start(t, "("+lingerer+") 2>/dev/null & wait", w)
	w.Close()
	if outlived(t, r, p.Stop) {
		t.Error("its child outlived it")
	}
}

func TestEndedGivesTheEndOfTheLog(t *testing.T) {
	got := start(t, "seq 10000 >&2; exit 3", nil).Ended()
	if !strings.Contains(got, "exit status 3") || !strings.HasSuffix(got, "9999\n  10000") || strings.Count(got, "\n") != tailLines {
		t.Errorf("got %s", got)
	}
}
