package app

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/sys/child"
)

// grace is how long a command has to end by itself once its input is closed.
const grace = time.Second

// A process is one life of a command.
type process struct {
	child         *child.Process
	stdin, stdout *os.File
	concurrent    bool
	conversations sync.Map // the ids that it has seen

	mu      sync.Mutex
	sent    int
	waiting map[string]chan []byte // by request id; unless concurrent, under ""

	done chan struct{} // closed once it has ended and why is set
	why  error
}

func startProcess(args, env []string, concurrent bool) (*process, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = env
	started, stdin, stdout, err := child.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	p := &process{
		child: started, stdin: stdin, stdout: stdout, concurrent: concurrent,
		waiting: make(map[string]chan []byte), done: make(chan struct{}),
	}
	go p.listen()
	return p, nil
}

// ask sends one request and returns the line that answers it.
func (p *process) ask(ctx context.Context, body any) ([]byte, error) {
	id, answer := p.expect()
	defer p.claim(id)
	if p.concurrent {
		body.(map[string]any)["id"] = id
	}
	line, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	// A write blocks for as long as the command does not read. An os.File keeps
	// concurrent ones apart, and a failed one shows as the command's end.
	go func() { _, _ = p.stdin.Write(append(line, '\n')) }()
	select {
	case line := <-answer:
		return line, nil
	case <-p.done:
		if len(answer) > 0 {
			return <-answer, nil
		}
		return nil, p.why
	case <-ctx.Done():
		if !p.concurrent {
			p.stop() // or its late answer would be taken for the next call's
		}
		return nil, ctx.Err()
	}
}

func (p *process) expect() (id string, answer chan []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sent++; p.concurrent {
		id = strconv.Itoa(p.sent)
	}
	p.waiting[id] = make(chan []byte, 1)
	return id, p.waiting[id]
}

// claim ends the wait for id, and returns where its answer goes, or nil.
func (p *process) claim(id string) chan []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.waiting, id)
	return p.waiting[id]
}

// listen hands out lines until the command ends or breaks the protocol.
func (p *process) listen() {
	defer close(p.done)
	lines := bufio.NewScanner(p.stdout)
	lines.Buffer(nil, wire.MaxResponse)
	for p.why == nil && lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			p.why = p.deliver(bytes.Clone(line))
		}
	}
	_ = p.stdout.Close() // it may be closed already
	p.halt()
	if err := lines.Err(); err != nil {
		p.why = fmt.Errorf("reading its output: %w", err)
	} else if p.why == nil {
		p.why = errors.New("its command " + p.child.Ended())
	}
}

func (p *process) deliver(line []byte) error {
	if !json.Valid(line) {
		return fmt.Errorf("its command must write only JSON Lines to standard output, "+
			"and logs to standard error, but wrote: %s", start(line))
	}
	id := ""
	if p.concurrent {
		if id = gjson.GetBytes(line, "id").String(); id == "" {
			return errors.New(`a concurrent command must repeat each request's "id" in its answer`)
		}
	}
	if answer := p.claim(id); answer != nil {
		answer <- line
	} else if !p.concurrent {
		return errors.New("its command wrote more than one line for a request")
	}
	return nil
}

// start returns the first words of line. It cuts none in two, since half a
// secret could not be scrubbed.
func start(line []byte) []byte {
	const limit = 200
	if len(line) <= limit {
		return line
	}
	return append(line[:bytes.LastIndexByte(line[:limit], ' ')+1], "…"...)
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// halt asks the command to end, and then makes it.
func (p *process) halt() {
	_ = p.stdin.Close() // it may be closed already
	select {
	case <-p.child.Done():
	case <-time.After(grace):
		p.child.Stop()
	}
}

// stop ends the command and its listener.
func (p *process) stop() {
	p.halt()
	_ = p.stdout.Close() // a child of the command may still hold the other end
	<-p.done
}
