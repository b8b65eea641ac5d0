package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/text/safetext"
)

const (
	commandTimeout = 30 * time.Second
	keptOutput     = 300 // bytes, from the end, where programs put their complaint
)

func parseCommand(raw json.RawMessage) ([]string, error) {
	var text string
	if json.Unmarshal(raw, &text) == nil { // a table gives the list as text
		raw = json.RawMessage(text)
	}
	var args []string
	if json.Unmarshal(raw, &args) != nil || len(args) == 0 || args[0] == "" {
		return nil, errors.New(`want a list of strings such as ["python3", "check.py"]; no shell is involved`)
	}
	return args, nil
}

func (p *problem) Commands() (commands [][]string) {
	for _, c := range p.checks {
		if c.kind == kindCommand {
			commands = append(commands, c.command)
		}
	}
	return commands
}

func findProgram(args []string) error {
	if _, err := exec.LookPath(args[0]); err != nil {
		return fmt.Errorf("%w; install it, or give its path", err)
	}
	return nil
}

// runCommand passes an answer on which the program exits 0 in time. A program
// that cannot start, or is interrupted from outside, says nothing of the answer
// and is an error.
func runCommand(ctx context.Context, args []string, answer string, timeout time.Duration) (result, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var output tail
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(answer), &output, &output
	cmd.WaitDelay = time.Second // a child that it leaves behind may hold the pipes
	isolate(cmd)
	err := cmd.Run()
	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return result{}, ctx.Err()
	case state == nil:
		return result{}, err
	case state.Success():
		return result{pass: true}, nil
	case limited.Err() != nil:
		return result{note: fmt.Sprintf("stopped after %v", timeout)}, nil
	}
	note := cmd.ProcessState.String()
	if said := safetext.Line(string(output), keptOutput); said != "" {
		note += ": " + said
	}
	return result{note: note}, nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = append((*t)[:0], (*t)[max(0, len(*t)-keptOutput):]...)
	return len(p), nil
}
