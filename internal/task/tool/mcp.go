package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sys/child"
	"github.com/astray-eval/astray/internal/sys/secret"
	"github.com/astray-eval/astray/internal/sys/version"
)

// Limits on a server. Past one, its conversation is an error.
const (
	startTimeout = 2 * time.Minute // it may have to install itself
	callTimeout  = 5 * time.Minute
	maxResult    = 1 << 20 // bytes

	grace = 2 * time.Second // to end by itself, once its input is closed
)

// A server is a running MCP server.
type server struct {
	name          string
	process       *child.Process
	stdin, stdout *os.File
	session       *mcp.ClientSession
	tools         []*tool
}

// startServer starts a command, and asks it for its tools.
func startServer(ctx context.Context, command []string) (*server, error) {
	s := &server{name: strings.Join(command, " ")}
	var err error
	if s.process, s.stdin, s.stdout, err = child.StartPiped(exec.Command(command[0], command[1:]...)); err != nil {
		return nil, fmt.Errorf("starting the MCP server: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "astray", Version: version.String()},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if s.session, err = client.Connect(limited, &mcp.IOTransport{Reader: s.stdout, Writer: s.stdin}, nil); err == nil {
		err = s.listTools(limited)
	}
	if err != nil {
		return nil, s.fail(err, startTimeout)
	}
	return s, nil
}

func (s *server) listTools(ctx context.Context) error {
	for t, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if len(s.tools) == maxTools {
			return fmt.Errorf("it has more than the limit of %d tools", maxTools)
		}
		spec := chat.ToolSpec{Name: t.Name, Description: t.Description, Parameters: data.Encode(t.InputSchema)}
		schema, _ := compile(spec.Parameters) // without one, the server alone checks the arguments
		s.tools = append(s.tools, &tool{spec: spec, schema: schema, readOnly: t.Annotations != nil && t.Annotations.ReadOnlyHint})
	}
	if s.tools == nil {
		return errors.New("it has no tools")
	}
	return nil
}

// call returns what the model is shown of a call's result.
func (s *server) call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := s.session.CallTool(limited, &mcp.CallToolParams{Name: name, Arguments: arguments})
	var text string
	switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
	case refused && !errors.Is(err, mcp.ErrConnectionClosed):
		text = ErrorResult(refusal.Message)
	case err != nil:
		return "", s.fail(err, callTimeout)
	case result.IsError:
		text = ErrorResult(textOf(result))
	default:
		text = textOf(result)
	}
	if len(text) > maxResult {
		return "", fmt.Errorf("its result is longer than the limit of %d MiB", maxResult>>20)
	}
	return secret.NewSet(secret.Likely()).Remove(text), nil // the server has inherited them
}

// textOf returns a result's text. Images and the like are only named.
func textOf(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, c.Text)
		case *mcp.ResourceLink:
			parts = append(parts, c.URI)
		case *mcp.EmbeddedResource:
			if c.Resource != nil && c.Resource.Text != "" {
				parts = append(parts, c.Resource.Text)
				continue
			}
			parts = append(parts, notText)
		default:
			parts = append(parts, notText)
		}
	}
	if parts == nil && result.StructuredContent != nil {
		return string(data.Encode(result.StructuredContent))
	}
	return strings.Join(parts, "\n")
}

const notText = "[a part that is not text]"

// fail stops the server, and returns err with the end of its log.
func (s *server) fail(err error, timeout time.Duration) error {
	s.stop()
	if errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer in %v", timeout)
	} else if strings.Contains(err.Error(), "invalid character") { // the SDK does not wrap its decoder's error
		err = errors.New("its standard output is for MCP alone, and has other text; print to standard error")
	}
	said := fmt.Sprintf("%v. It %s", err, s.process.Ended()) // either may quote a secret that it inherited
	return fmt.Errorf("the MCP server %q failed: %s", s.name, secret.NewSet(secret.Possible()).Remove(said))
}

// stop ends the server. It may be called again.
func (s *server) stop() {
	_ = s.stdin.Close() // which tells it to end
	select {
	case <-s.process.Done():
	case <-time.After(grace):
		s.process.Stop()
	}
	_ = s.stdout.Close() // only read
	if s.session != nil {
		_ = s.session.Close() // its pipes are closed already
	}
}

// listed holds the tools of each command that has told them, so that a check of
// many records starts their server once.
var listed struct {
	sync.Mutex
	byCommand map[string]listing
}

type listing struct {
	tools []*tool
	err   error
	at    time.Time
}

// listingLife lets a worker that runs for long see a server that has been mended.
const listingLife = 10 * time.Second

func servedTools(ctx context.Context, command []string) ([]*tool, error) {
	listed.Lock()
	defer listed.Unlock()
	key := string(data.Encode(command))
	l, known := listed.byCommand[key]
	if !known || time.Since(l.at) > listingLife {
		s, err := startServer(ctx, command)
		if l = (listing{err: err}); err == nil {
			l.tools = s.tools
			s.stop()
		}
		if l.at = time.Now(); listed.byCommand == nil {
			listed.byCommand = make(map[string]listing)
		}
		if ctx.Err() == nil {
			listed.byCommand[key] = l
		}
	}
	return l.tools, l.err
}
