package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/remedy"
)

// A runningProxy is astray proxy in a process of its own.
type runningProxy struct {
	*exec.Cmd
	url    string
	stderr bytes.Buffer // whole once Wait has returned
}

func startProxy(sh *shell, args ...string) *runningProxy {
	sh.t.Helper()
	p := &runningProxy{Cmd: sh.command(append([]string{"proxy", "--listen", "127.0.0.1:0"}, args...)...)}
	p.Stderr = &p.stderr
	stdout, err := p.StdoutPipe()
	if err != nil {
		sh.t.Fatal(err)
	}
	if err := p.Start(); err != nil {
		sh.t.Fatal(err)
	}
	sh.t.Cleanup(func() { _ = p.Wait() }) // the test's end kills it
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		sh.t.Fatalf("the proxy did not start: %v\n%s", p.Wait(), &p.stderr)
	}
	p.url = strings.TrimSpace(line)
	return p
}

func (p *runningProxy) listening() bool {
	conn, err := net.Dial("tcp", strings.TrimSuffix(strings.TrimPrefix(p.url, "http://"), "/v1"))
	return err == nil && conn.Close() == nil
}

func TestProxyRefusesBadUsage(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{} })
	model := server.Model("m")
	wantText(t, sh.exits(2, "proxy").stderr, "--model")
	wantText(t, sh.exits(2, "proxy", "--model", model, "--remedy", "cure").stderr, "cure", "user-only")
	wantText(t, sh.exits(2, "proxy", "--model", model, "--listen", "0.0.0.0:0").stderr, "ASTRAY_PROXY_KEY")
	wantText(t, sh.exits(2, "proxy", "--model", "nobody/m", "--listen", "127.0.0.1:0").stderr, "unknown provider")
	sh.write("astray.yaml", `apps: {desk: {url: "`+server.URL+`/{{conversation}}", stateful: true, body: {message: "{{message}}"}, reply: reply}}`)
	wantText(t, sh.exits(2, "proxy", "--model", "app/desk", "--listen", "127.0.0.1:0").stderr, "keeps the history itself")
}

func TestProxyDrainsOnSIGTERMAndLogsNoContent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	started := make(chan *runningProxy, 1)
	model := testkit.NewServer(t, func(testkit.Call) testkit.Answer {
		p := <-started
		if err := p.Process.Signal(syscall.SIGTERM); err != nil {
			t.Error(err)
		}
		for p.listening() {
			time.Sleep(10 * time.Millisecond)
		}
		return testkit.Answer{Text: "private reply"}
	})
	sh := newShell(t)
	sh.env = append(sh.env, "ASTRAY_PROXY_KEY=private-key")
	p := startProxy(sh, "--model", model.Model("m"), "--remedy", "auto")
	started <- p

	for _, try := range []struct{ key, want string }{{"wrong", "invalid_api_key"}, {"private-key", "private reply"}} {
		req, err := http.NewRequest(http.MethodPost, p.url+"/chat/completions", strings.NewReader(`{"messages":[{"role":"user","content":"private question"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		req.Header.Set("Authorization", "Bearer "+try.key)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body) // a short one fails below
		_ = resp.Body.Close()
		wantText(t, string(body), try.want)
	}
	if err := p.Wait(); err != nil || strings.Contains(p.stderr.String(), "private") {
		t.Errorf("exit: %v\n%s", err, &p.stderr)
	}
	wantText(t, p.stderr.String(), "status=200")
}

func TestARunThroughTheProxySendsWhatTheRemedyFlagDoes(t *testing.T) {
	const record = `{"task_id": "paint", "task": "math", "question": "3 tins cost $20 each. What is the total?", "answer": "#### 60",
		"shards": ["What will the paint cost?", "It takes 3 tins.", "A tin costs $18.", "Sorry, a tin costs $20."]}`
	sent := func(t *testing.T, remedyName string, proxied bool) []string {
		server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "The answer is 7."} })
		sh := newShell(t)
		sh.write("data.json", "["+record+"]")
		args := []string{"--model", server.Model("m"), "--remedy", remedyName}
		if proxied {
			args = []string{"--model", "openai/m@" + startProxy(sh, args...).url}
		}
		sh.ok(append([]string{"run", "--data", "data.json", "--setting", "sharded", "--runs", "1"}, args...)...)
		var calls []string
		for _, call := range server.Calls() {
			text, err := json.Marshal(call)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, string(text))
		}
		slices.Sort(calls)
		return calls
	}
	for _, name := range remedy.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			direct := sent(t, name, false)
			if diff := cmp.Diff(direct, sent(t, name, true)); diff != "" || len(direct) < 4 {
				t.Errorf("%d calls (-with the flag +through the proxy):\n%s", len(direct), diff)
			}
		})
	}
}

func TestProxyInShadowModeServesEveryAPIUnchanged(t *testing.T) {
	const turns = `[{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`
	server := testkit.NewServer(t, func(call testkit.Call) testkit.Answer {
		return testkit.Answer{Text: fmt.Sprint("Saw ", len(call.Messages))}
	})
	p := startProxy(newShell(t), "--model", server.Model("m"), "--remedy", "restate", "--shadow")
	read := func(resp *http.Response, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body) // a short one fails the test
		return string(body)
	}
	for path, list := range map[string]string{"/chat/completions": "messages", "/responses": "input", "/messages": "messages"} {
		wantText(t, read(http.Post(p.url+path, "application/json", strings.NewReader(`{"`+list+`":`+turns+`}`))), "Saw 3")
	}
	wantText(t, read(http.Get(strings.TrimSuffix(p.url, "/v1")+"/metrics")), `shadow_changed_total{remedy="restate"} 3`)
	if calls := server.Calls(); len(calls) != 3 {
		t.Errorf("%d calls for 3 requests", len(calls))
	}
}
