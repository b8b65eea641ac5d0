// Package child runs a program that must not outlive astray, and keeps the end
// of its log to explain a crash.
package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	tailBytes = 4 << 10
	tailLines = 12
)

// A Process is a running program.
type Process struct {
	cmd  *exec.Cmd
	log  tail
	done chan struct{}
}

// Start starts cmd. Its standard error, and its standard output unless that is
// taken, go to the log. On Linux it ends with astray even if astray is killed.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.Stderr = &p.log
	if cmd.Stdout == nil {
		cmd.Stdout = &p.log
	}
	cmd.WaitDelay = time.Second // in case a child of its own holds the log open
	tether(cmd)
	started := make(chan error)
	go func() {
		// Linux ties the child to the thread that started it, not to the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // Ended reports the state
			sweep(cmd.Process)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// StartPiped is [Start] for a program that is spoken to over its standard input and
// output. The caller closes both pipes.
func StartPiped(cmd *exec.Cmd) (p *Process, stdin, stdout *os.File, err error) {
	// These pipes are not exec's own, which it would close before the last line is read.
	inR, inW, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	outR, outW, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, errors.Join(err, inR.Close(), inW.Close())
	}
	cmd.Stdin, cmd.Stdout = inR, outW
	p, err = Start(cmd)
	_, _ = inR.Close(), outW.Close() // the child has its own
	if err != nil {
		return nil, nil, nil, errors.Join(err, inW.Close(), outR.Close())
	}
	return p, inW, outR, nil
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop kills the program, if it is still running, and waits for its end.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // fails only if it has ended
	<-p.done
}

// Ended waits for the program's end, and describes it with the last lines of the log.
func (p *Process) Ended() string {
	<-p.done
	text := fmt.Sprintf("stopped (%v)", p.cmd.ProcessState)
	if lines := p.log.lines(); len(lines) > 0 {
		text += "; its log ends:\n  " + strings.Join(lines, "\n  ")
	}
	return text
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if extra := len(t.text) - tailBytes; extra > 0 {
		t.text, t.cut = append(t.text[:0], t.text[extra:]...), true
	}
	return len(p), nil
}

func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.FieldsFunc(string(t.text), func(r rune) bool { return r == '\n' || r == '\r' })
	if t.cut && len(lines) > 0 {
		lines = lines[1:] // it may start in the middle of a secret, which no one could then scrub
	}
	return lines[max(0, len(lines)-tailLines):]
}
