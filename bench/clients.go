//go:build unix

package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

//go:embed inspect_client.py
var inspectClient string

// A bench is the model and the files that all clients share.
type bench struct {
	dir     string
	model   *model
	server  *httptest.Server
	targets []target
}

func newBench() (*bench, error) {
	dir, err := os.MkdirTemp("", "astray-bench-")
	if err != nil {
		return nil, err
	}
	b := &bench{dir: dir, model: new(model)}
	if err := writeProblems(b.data()); err != nil {
		return nil, err
	}
	prices := fmt.Sprintf("prices: {%v: {input: 1, output: 5}, %v: {input: 1, output: 5}}", time.Duration(0), slowModel)
	if err := os.WriteFile(b.config(), []byte(prices), 0o644); err != nil {
		return nil, err
	}
	b.server = httptest.NewServer(b.model)
	return b, nil
}

func (b *bench) close() {
	b.server.Close()
	_ = os.RemoveAll(b.dir)
}

func (b *bench) data() string   { return filepath.Join(b.dir, "problems.jsonl") }
func (b *bench) config() string { return filepath.Join(b.dir, "prices.yaml") }
func (b *bench) out() string    { return filepath.Join(b.dir, "out") }
func (b *bench) store() string  { return filepath.Join(b.out(), "astray.db") }
func (b *bench) url() string    { return b.server.URL + "/v1" }

// A client plays every problem some number of times.
type client struct {
	name    string
	runs    int // that take it several seconds
	command func(latency time.Duration, runs int) *exec.Cmd
}

func (b *bench) clients() []client {
	clients := []client{{"bare", 40, func(latency time.Duration, runs int) *exec.Cmd {
		return b.command(os.Args[0], "bare", b.url(), latency.String(), b.data(), strconv.Itoa(runs))
	}}, b.astrayClient()}
	if *python == "" {
		return clients
	}
	return append(clients, client{"inspect", 1, func(latency time.Duration, runs int) *exec.Cmd {
		return b.command(*python, "-c", inspectClient, b.url(), latency.String(), b.data(),
			strconv.Itoa(runs), strconv.Itoa(atOnce), b.out())
	}})
}

func (b *bench) astrayClient() client { return client{"astray", 40, b.astrayRun} }

// astrayRun plays under a budget, so that each call's reservation goes to disk.
func (b *bench) astrayRun(latency time.Duration, runs int) *exec.Cmd {
	return b.command(*astray, "run", "--store", b.store(), "--data", b.data(), "--setting", "sharded",
		"--config", b.config(), "--budget", "1000000",
		"--model", "openai/"+latency.String()+"@"+b.url(), "--runs", strconv.Itoa(runs), "--concurrency", strconv.Itoa(atOnce))
}

// command runs in the bench's folder, where it finds no astray.yaml.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	if abs, err := filepath.Abs(cmd.Path); err == nil {
		cmd.Path, cmd.Args[0] = abs, abs
	}
	cmd.Dir = b.dir
	return cmd
}

// usage is what one process took.
type usage struct {
	wall, cpu time.Duration
	megabytes float64 // resident, at the peak

	calls   int
	serving time.Duration // from the model's first call to its last reply
}

// play runs a client from an empty store, and checks that it made every call once.
func (b *bench) play(c client, latency time.Duration, runs int) (usage, error) {
	if err := os.RemoveAll(b.out()); err != nil {
		return usage{}, err
	}
	u, err := measure(c.command(latency, runs))
	u.calls, u.serving = b.model.reset()
	if want := runs * problems * turns; err == nil && u.calls != want {
		err = fmt.Errorf("%s made %d calls, want %d", c.name, u.calls, want)
	}
	return u, err
}

func measure(cmd *exec.Cmd) (usage, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", cmd.Path, err, &stderr)
	}
	state := cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return usage{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), megabytes: peak / 1e6}, nil
}
