package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

// interpreter runs each request, a JSON string of Python, and answers with its
// variable result, or with the exception that it raised.
const interpreter = `
import json, os, socket, sys, time
def handle(request):
    scope = dict(globals(), result="worked")
    try:
        exec(json.loads(request), scope)
    except Exception as e:
        return type(e).__name__
    return str(scope["result"])
`

func needPython(t *testing.T) *python {
	t.Helper()
	py, err := findPython()
	if err != nil {
		t.Log(err)
		testkit.Missing(t, "Python")
	}
	return py
}

func mustStart(t *testing.T, cpu time.Duration) *Process {
	t.Helper()
	if err := Check(false); err != nil {
		t.Log(err)
		testkit.Missing(t, "Python with a sandbox")
	}
	p, err := Start(t.Context(), Options{Script: interpreter, CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func startUnconfined(t *testing.T) *Process {
	t.Helper()
	p, err := start(t.Context(), needPython(t), false, Options{Script: interpreter, CPU: time.Minute}, func() {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// outcome returns what the code gave, or why it was stopped.
func outcome(t *testing.T, p *Process, format string, args ...any) string {
	t.Helper()
	request, _ := json.Marshal(fmt.Sprintf(format, args...))
	reply, err := p.Call(t.Context(), request)
	if stop, ok := errors.AsType[*Stopped](err); ok {
		return stop.Reason
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(reply)
}

func TestOrdinaryWorkIsAllowed(t *testing.T) {
	p := mustStart(t, time.Minute)
	for _, code := range []string{
		"os.mkdir('d'); open('d/a', 'w').write('x'); os.rename('d/a', 'd/b'); assert open('d/b').read() == 'x'",
		"import tempfile\nwith tempfile.TemporaryFile() as f: f.write(b'x')",
		"import decimal, hashlib, random, sqlite3, unicodedata, zlib; hashlib.sha256(random.randbytes(9)).digest()",
		"import concurrent.futures as f; assert list(f.ThreadPoolExecutor(4).map(abs, [-1, 2])) == [1, 2]",
		"import asyncio; asyncio.run(asyncio.sleep(0))",
		"print('x' * 10**7); print('y', file=sys.stderr)",
		"assert sys.stdin.read() == ''",
	} {
		if got := outcome(t, p, "%s", code); got != "worked" {
			t.Errorf("%s: %s", code, got)
		}
	}
}

func TestEnvironmentIsEmpty(t *testing.T) {
	t.Setenv("ASTRAY_TEST_SECRET", "x")
	p := mustStart(t, time.Minute)
	if got := outcome(t, p, "result = dict(os.environ)"); got != "{}" {
		t.Errorf("the code sees %s", got)
	}
	if strings.Contains(strings.Join(p.cmd.Env, " "), "SECRET") {
		t.Errorf("Python was started with %q", p.cmd.Env)
	}
}

func TestLimits(t *testing.T) {
	const short = 200 * time.Millisecond
	for _, c := range []struct {
		name, code, want string
		cpu              time.Duration
		linuxOnly        bool
	}{
		{"CPU", "while True: pass", "of CPU", short, false},
		{"CPU with the timer off", "import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)\nwhile True: pass", "of CPU", short, false},
		{"sleep", "time.sleep(600)", "waited for more than", short, false},
		{"output", "result = 'x' * (33 << 20)", "returned more than 32 MiB", time.Minute, false},
		{"many files", "for i in range(1001): open(str(i), 'w')", "wrote more than", time.Minute, false},
		{"large files", "for i in range(5): open(str(i), 'w').truncate(15 << 20)", "wrote more than", time.Minute, false},
		{"crash", "import ctypes; ctypes.string_at(0)", "crashed Python", time.Minute, false},
		{"memory", "bytes(2 << 30)", "MemoryError", time.Minute, true},
		{"memory within the room for stacks", "b'x' * (1200 << 20)", "more than 1024 MiB", time.Minute, true},
		{"one large file", "open('a', 'w').truncate(17 << 20)", "OSError", time.Minute, true},
		{"raising a limit", "import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))", "ValueError", time.Minute, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.linuxOnly && runtime.GOOS != "linux" {
				t.Skip("only Linux sets this limit")
			}
			p := mustStart(t, c.cpu)
			if got := outcome(t, p, "%s", c.code); !strings.Contains(got, c.want) {
				t.Errorf("got %.80q, want %q", got, c.want)
			}
			p.Close()
			if p.cmd.ProcessState == nil {
				t.Error("the process is still there")
			}
			if _, err := os.Stat(p.scratch); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("the scratch folder is still there: %v", err)
			}
		})
	}
}

func TestANarrowMissIsAVerdictOnlyOnAQuietMachine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells the machine's load")
	}
	if worked, processors, err := machineTime(); worked <= 0 || processors == 0 || err != nil {
		t.Fatalf("the machine's time is %v on %d processors: %v", worked, processors, err)
	}
	defer func(old func() func(time.Duration) float64) { startLoad = old }(startLoad)
	const spin = `"end = time.process_time() + 1.7\nwhile time.process_time() < end: pass"`
	for load, busy := range map[float64]bool{0: false, 0.5: true} {
		startLoad = func() func(time.Duration) float64 { return func(time.Duration) float64 { return load } }
		p := mustStart(t, time.Second)
		_, err := p.Call(t.Context(), []byte(spin))
		p.Close()
		if _, blamed := errors.AsType[*Stopped](err); blamed == busy || errors.Is(err, ErrBusy) != busy {
			t.Errorf("at a load of %v, got %v", load, err)
		}
	}
}

func TestAProcessAloneTakesEverySlot(t *testing.T) {
	mustStart(t, time.Minute).Close()
	p, err := Start(t.Context(), Options{Script: interpreter, CPU: time.Minute, Alone: true})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if slots.TryAcquire(1) {
		slots.Release(1)
		t.Error("another process could start")
	}
}

func TestStartWaitsForAProcessor(t *testing.T) {
	first := mustStart(t, time.Minute)
	if !slots.TryAcquire(slotCount - 1) {
		t.Fatal("another process is alive")
	}
	defer slots.Release(slotCount - 1)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	// Unwrapped, so it comes from the wait and not from a slow start.
	if _, err := Start(ctx, Options{Script: interpreter, CPU: time.Minute}); err != context.DeadlineExceeded { //nolint:errorlint // see above
		t.Fatalf("with every slot taken, Start gave %v", err)
	}
	first.Close()
	mustStart(t, time.Minute)
}

func TestCanaryFindsOutAnAbsentSandbox(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the canary forks")
	}
	const want = "the canary could read a file, write a file, use the network, start a process, signal a process"
	if err := prove(needPython(t), false); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestWithNoSandboxOnlyUnsafeRuns(t *testing.T) {
	needPython(t)
	defer func(old func() error) { proven = old }(proven)
	proven = func() error { return errors.New("the canary could read a file") }

	_, err := Start(t.Context(), Options{Script: interpreter, CPU: time.Minute})
	if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "--unsafe-code") {
		t.Errorf("got %v", err)
	}
	p, err := Start(t.Context(), Options{Script: interpreter, CPU: time.Minute, Unsafe: true})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if got := outcome(t, p, "result = 6 * 7"); got != "42" {
		t.Errorf("got %q", got)
	}
}
