//go:build unix

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// A lab is a namespace of a real Temporal server.
type lab struct {
	t                  testing.TB
	address, namespace string
}

// machine returns a shell with a folder of its own.
func (l lab) machine(env ...string) *shell {
	sh := newShell(l.t)
	sh.env = append(append(sh.env, "TEMPORAL_NAMESPACE="+l.namespace), env...)
	return sh
}

// sums returns a machine with n records in sums.jsonl, and a server for them.
func (l lab) sums(n int, script func(testkit.Call) testkit.Answer) (*shell, *testkit.Server) {
	sh := l.machine()
	sh.writeSums("sums.jsonl", n)
	return sh, testkit.NewServer(l.t, script)
}

// on returns a command's arguments, with the lab's address.
func (l lab) on(args ...string) []string { return append(slices.Clone(args), "--temporal", l.address) }

// worker starts one on a new machine, with the given astray.yaml.
func (l lab) worker(config string, args ...string) *process {
	return l.workerOn(l.machine(), config, args...)
}

func (l lab) workerOn(sh *shell, config string, args ...string) *process {
	sh.write("astray.yaml", config)
	w := sh.background(l.on(append([]string{"worker"}, args...)...)...)
	w.says("turns at once")
	return w
}

// A process is astray in the background.
type process struct {
	t    testing.TB
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	stderr strings.Builder
}

func (sh *shell) background(args ...string) *process {
	p := &process{t: sh.t, cmd: sh.command(args...), done: make(chan struct{})}
	p.cmd.Stderr = p
	if err := p.cmd.Start(); err != nil {
		sh.t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait()
	}()
	sh.t.Cleanup(func() {
		if p.kill(); sh.t.Failed() || strings.Contains(p.said(), "DATA RACE") {
			sh.t.Errorf("astray %s said:\n%s", args[0], p.said())
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.Write(b)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

func (p *process) says(text string) {
	p.t.Helper()
	eventually(p.t, "the words "+text, func() bool { return strings.Contains(p.said(), text) })
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.done
}

func (p *process) signal(s os.Signal) {
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
}

// exits waits for the process, and returns what it said.
func (p *process) exits(code int) string {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(longestWait):
		p.t.Fatal("astray has not ended")
	}
	wantSame(p.t, "exit code", p.cmd.ProcessState.ExitCode(), code)
	return p.said()
}

const longestWait = 3 * time.Minute

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(longestWait); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// A dam holds a server's calls back, from a given call until it is opened.
type dam struct {
	mu           sync.Mutex
	passing, met int
	open         func()
	opened       chan struct{}
}

func newDam(passing int) *dam {
	d := &dam{passing: passing, opened: make(chan struct{})}
	d.open = sync.OnceFunc(func() { close(d.opened) })
	return d
}

func (d *dam) before(t testing.TB, script func(testkit.Call) testkit.Answer) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		d.mu.Lock()
		d.met++
		held := d.met > d.passing
		d.mu.Unlock()
		if held {
			select {
			case <-d.opened:
			case <-t.Context().Done():
			}
		}
		return script(c)
	}
}

// holds waits until n calls are held back.
func (d *dam) holds(t testing.TB, n int) {
	t.Helper()
	eventually(t, "calls to reach the model", func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.met >= d.passing+n
	})
}

// transcripts returns all that a store has of its latest run's conversations, but
// for how long the replies took.
func (sh *shell) transcripts(file string) map[string]transcript.Conversation {
	sh.t.Helper()
	must := func(err error) {
		if sh.t.Helper(); err != nil {
			sh.t.Fatal(err)
		}
	}
	ctx := sh.t.Context()
	st, err := store.Open(ctx, sh.path(file))
	must(err)
	defer st.Close()
	run, err := st.Run(ctx, "")
	must(err)
	instructions, err := st.Instructions(ctx, run.ID)
	must(err)
	cells, err := st.Cells(ctx, run.ID)
	must(err)
	ids := make(map[string]int64)
	must(st.EachInCells(ctx, cells, func(r *store.Result, holders []int) {
		ids[transcript.Hash(cells[holders[0]].Condition, instructions[r.Instruction].Hash, r.Number)] = r.ID
	}))
	all := make(map[string]transcript.Conversation)
	for key, id := range ids {
		c, err := st.Conversation(ctx, id)
		must(err)
		for _, turn := range c.Turns {
			for i := range turn.Steps {
				turn.Steps[i].Millis = 0
			}
		}
		all[key] = c.Conversation
	}
	return all
}

// wantLocalResults plays args without Temporal, and wants what the store has. It
// returns how many more calls the server had had than that took.
func (sh *shell) wantLocalResults(server *testkit.Server, args []string) (repeated int) {
	sh.t.Helper()
	before := len(server.Calls())
	sh.ok(append(slices.Clone(args), "--store", "local.db")...)
	wantSame(sh.t, "conversations", sh.transcripts("astray.db"), sh.transcripts("local.db"))
	wantSame(sh.t, "report", sh.readReport(), sh.readReport("--store", "local.db"))
	return before - (len(server.Calls()) - before)
}
