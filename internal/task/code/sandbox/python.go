package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// A python is an interpreter, past any shim or virtual environment.
type python struct {
	Version    [2]int
	Executable string
	Prefix     string
	Files      []string // its standard library's folders, and its shared libraries
	Zones      []string // the folders in which it finds time zones
}

// ErrNoPython is wrapped by the error for a system with no usable Python.
var ErrNoPython = errors.New("grading code needs Python 3.9 or later")

// Python returns the path of the interpreter that [Start] runs.
func Python() (string, error) {
	py, err := findPython()
	if err != nil {
		return "", err
	}
	return py.Executable, nil
}

// Version returns that interpreter's version, such as "3.12", or "" if there is none.
func Version() string {
	py, err := findPython()
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", py.Version[0], py.Version[1])
}

// HasTimeZones reports whether that interpreter finds a database of time zones.
func HasTimeZones() bool {
	py, err := findPython()
	return err == nil && len(py.Zones) > 0
}

var findPython = sync.OnceValues(func() (*python, error) {
	names := []string{"python3", "python"}
	if name := os.Getenv("ASTRAY_PYTHON"); name != "" {
		names = []string{name}
	}
	var first error
	for _, name := range names {
		py, err := probe(name)
		if err == nil {
			return py, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("%w: %w; install it, or set ASTRAY_PYTHON to its path", ErrNoPython, first)
})

//go:embed probe.py
var probeScript string

func probe(name string) (*python, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, "-I", "-S", "-c", probeScript)
	cmd.WaitDelay = 10 * time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", name, err)
	}
	py := new(python)
	if err := json.Unmarshal(out, py); err != nil {
		return nil, fmt.Errorf("%s does not answer as Python does: %w", name, err)
	}
	if slices.Compare(py.Version[:], []int{3, 9}) < 0 {
		return nil, fmt.Errorf("%s is too old", name)
	}
	return py, nil
}

// args is the command line that serves a script. It leaves out site packages, so
// that a score does not depend on what is installed.
func (py *python) args(opts Options) []string {
	return []string{
		py.Executable, "-S", "-s", "-B", "-X", "utf8", "-c", serveScript,
		fmt.Sprint(leeway * opts.CPU.Seconds()), fmt.Sprint(threadStack), opts.Script,
	}
}

//go:embed serve.py
var serveScript string

// environment is what Python needs in order to start; serve.py then clears it.
// A fixed hash seed gives sets the same order in every run. With more than one
// arena, glibc would reserve 64 MiB of the limited address space for each thread.
func environment() []string {
	env := []string{"PYTHONHASHSEED=0", "MALLOC_ARENA_MAX=1"}
	for _, name := range []string{"LD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
