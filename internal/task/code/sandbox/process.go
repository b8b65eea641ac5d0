package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// A Process is a running script. It is not safe for concurrent use.
type Process struct {
	cmd     *exec.Cmd
	cpu     time.Duration
	scratch string
	stdin   io.WriteCloser
	stdout  *os.File
	replies *bufio.Scanner
	stderr  bytes.Buffer  // written only before the script is ready
	exited  chan struct{} // nil until it has started
	release func()
	closing sync.Once
}

// start calls release when the process is closed, or if it fails.
func start(ctx context.Context, py *python, confined bool, opts Options, release func()) (*Process, error) {
	p := &Process{cpu: opts.CPU, release: release}
	err := p.launch(py, confined, opts)
	if err == nil {
		err = p.awaitReady(ctx)
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("starting Python: %w", err)
	}
	return p, nil
}

func (p *Process) launch(py *python, confined bool, opts Options) (err error) {
	if p.scratch, err = os.MkdirTemp("", "astray-code-"); err != nil {
		return err
	}
	args := py.args(opts)
	p.cmd = exec.Command(args[0], args[1:]...)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr = p.scratch, environment(), &p.stderr
	p.cmd.SysProcAttr = detached()
	if confined {
		err = confineCommand(p.cmd, py)
		defer closeAll(p.cmd.ExtraFiles...)
		if err != nil {
			return err
		}
	}
	// Cmd's own StdoutPipe would be closed at exit, with a reply still unread.
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeAll(w)
	p.stdout, p.cmd.Stdout = r, w
	p.replies = bufio.NewScanner(r)
	p.replies.Buffer(nil, maxReply)
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	return p.run()
}

// run starts the command on a thread that lives as long as it does, because
// Linux kills the child when that thread ends.
func (p *Process) run() error {
	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = p.cmd.Wait() // its ProcessState says how it ended
		}
	}()
	err := <-started
	if err == nil {
		p.exited = exited
	}
	return err
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes and rulesets have nothing to flush
	}
}

// awaitReady limits the process once it is Python, before any untrusted code
// arrives. A failure here is never the code's fault, so it is no [*Stopped].
func (p *Process) awaitReady(ctx context.Context) error {
	const patience = time.Minute
	_, err := p.exchange(ctx, nil, patience)
	if stop, ok := errors.AsType[*Stopped](err); ok {
		p.Close()
		return fmt.Errorf("it %s: %s", stop.Reason, bytes.TrimSpace(p.stderr.Bytes()))
	}
	if err != nil {
		return err
	}
	return setLimits(p.cmd.Process.Pid)
}

// Call passes one line to the script's handle and returns its reply. The error is
// a [*Stopped] if the script is to blame. With [ErrBusy] the reply is there too.
// After any error, only Close is of use.
func (p *Process) Call(ctx context.Context, request []byte) ([]byte, error) {
	if bytes.IndexByte(request, '\n') >= 0 {
		return nil, errors.New("sandbox: a request must be one line")
	}
	return p.exchange(ctx, append(request[:len(request):len(request)], '\n'), p.cpu)
}

func (p *Process) exchange(ctx context.Context, request []byte, limit time.Duration) ([]byte, error) {
	replied := make(chan bool, 1)
	go func() {
		_, _ = p.stdin.Write(request) // if the process has gone, the read finds out
		replied <- p.replies.Scan()
	}()
	w := watcher{pid: p.cmd.Process.Pid, scratch: p.scratch, limit: limit}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var exited chan struct{} // matters only once no reply can come
	for {
		select {
		case ok := <-replied:
			if ok {
				return bytes.Clone(p.replies.Bytes()), w.finish()
			}
			if errors.Is(p.replies.Err(), bufio.ErrTooLong) {
				return nil, stopped("returned more than %d MiB", maxReply>>20)
			}
			exited = p.exited
		case <-exited:
			return nil, explainExit(p.cmd.ProcessState, limit)
		case <-ticker.C:
			if err := w.look(); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close ends the process, waits until it has gone, and removes its scratch folder.
func (p *Process) Close() {
	p.closing.Do(func() {
		defer p.release()
		if p.exited != nil {
			kill(p.cmd.Process)
			<-p.exited
		}
		if p.stdout != nil {
			closeAll(p.stdout)
		}
		removeScratch(p.scratch)
	})
}
