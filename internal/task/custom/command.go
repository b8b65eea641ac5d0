package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/sys/secret"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/safetext"
)

const (
	commandTimeout = 30 * time.Second
	examinedOutput = 8 << 10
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

func (p *problem) Commands() [][]string {
	commands := p.agent.Commands()
	for _, c := range p.checks {
		if c.kind == kindCommand {
			commands = append(commands, c.command)
		}
	}
	return commands
}

// errBroken marks a program that fails whatever the answer is.
var errBroken = errors.New("the checker does not work")

// tryCommand runs a program on a made-up answer, to find one that cannot work.
func tryCommand(ctx context.Context, args []string) error {
	if _, err := exec.LookPath(args[0]); err != nil {
		return fmt.Errorf("%w; install it, or give its path", err)
	}
	if _, err := runCommand(ctx, args, "?", commandTimeout); errors.Is(err, errBroken) || ctx.Err() != nil {
		return err
	}
	return nil
}

// runCommand passes an answer on which the program exits 0. A program that cannot
// start, is broken, takes too long or is killed says nothing of the answer, and is an error.
func runCommand(ctx context.Context, args []string, answer string, timeout time.Duration) (result, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	input, feed, err := os.Pipe()
	if err != nil {
		return result{}, err
	}
	defer func() { _ = input.Close() }() // only read
	go func() {
		_, _ = io.WriteString(feed, answer) // what the program leaves is read below
		_ = feed.Close()
	}()
	var output tail
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &output, &output
	cmd.WaitDelay = time.Second // a child that it leaves behind may hold the pipes
	isolate(cmd)
	err = cmd.Run()
	unread, _ := io.Copy(io.Discard, input)
	state := cmd.ProcessState
	switch {
	case ctx.Err() != nil:
		return result{}, ctx.Err()
	case state == nil:
		return result{}, fmt.Errorf("%w: %w", errBroken, err)
	case state.Success():
		return result{pass: true}, nil
	case limited.Err() != nil:
		return result{}, fmt.Errorf("the checker was stopped after %v", timeout)
	}
	note := state.String()
	if said := output.cause(); said != "" {
		note += ": " + said
	}
	switch code := state.ExitCode(); {
	case code < 0, 128 < code && code < 160: // a shell reports a signal as 128 and its number
		return result{}, fmt.Errorf("the checker was killed (%s)", note)
	case isBroken(code, string(output), answer, answer != "" && unread == int64(len(answer))):
		return result{}, fmt.Errorf("%w (%s)", errBroken, note)
	}
	return result{note: note}, nil
}

var (
	crash        = lazyre.New(`\w*(Error|Exception)\b|No such file|not found|[Cc]an't (open|locate)|no required module`)
	failedImport = lazyre.New(`(?:ModuleNotFoundError|ImportError|Cannot find module)[^'\n]*'([^'\n]+)'`)
)

// isBroken tells a program's own failure from its verdict on an answer. One that
// has not read the answer cannot be judging it, unless all that it does is say no.
// One that has may be running the answer, whose own imports can fail.
func isBroken(code int, output, answer string, unread bool) bool {
	switch m := failedImport().FindStringSubmatch(output); {
	case code == 126, code == 127: // a shell could not start the program
		return true
	case strings.Contains(output, "AssertionError"):
		return false
	case m != nil:
		return unread || !strings.Contains(answer, m[1])
	}
	return unread && crash().MatchString(output)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = append((*t)[:0], (*t)[max(0, len(*t)-examinedOutput):]...)
	return len(p), nil
}

// cause returns the end of the output, or the line of a failed import, which a
// stack trace may follow. It is stored and shown, so the secrets that the program
// inherited are removed, before a cut can leave half of one.
func (t tail) cause() string {
	t = tail(secret.NewSet(secret.Possible()).Remove(string(t)))
	if at := failedImport().FindIndex(t); at != nil {
		line, _, _ := strings.Cut(string(t[at[0]:]), "\n")
		return safetext.Line(line, keptOutput)
	}
	return safetext.Line(string(t[max(0, len(t)-keptOutput):]), keptOutput)
}
