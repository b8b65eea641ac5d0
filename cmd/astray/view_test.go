package main

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// startViewer runs astray view until the test ends, and returns its address.
func startViewer(sh *shell, args ...string) (*exec.Cmd, string) {
	sh.t.Helper()
	cmd := sh.command(append([]string{"view", "--listen", "127.0.0.1:0"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		sh.t.Fatal(err)
	}
	sh.t.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		sh.t.Fatalf("the viewer did not start: %v", cmd.Wait())
	}
	return cmd, strings.TrimSuffix(line, "/\n")
}

func fetchPage(t testing.TB, url string) string {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v\n%s", url, resp.Status, err, body)
	}
	return string(body)
}

func TestViewAndHTMLReportShowARun(t *testing.T) {
	sh, server := sumsShell(t, 12, forgetfulAdder)
	_, url := startViewer(sh)
	wantText(t, fetchPage(t, url), "No runs yet")
	sh.ok(runArgs(server, "--runs", "2")...)
	const verdict = "The model gets lost over several turns"
	wantText(t, fetchPage(t, url), verdict, "72 of 72 scored")
	wantText(t, sh.ok("report", "--format", "html").stdout, "<!doctype html>", verdict, "<svg", "Diagnosis", "Protocol", "The answer is <mark>")
}

func TestViewRefusesBadUsage(t *testing.T) {
	sh := newShell(t)
	wantText(t, sh.exits(2, "view", "--listen", "no-port").stderr, "--listen")
	sh.write("notes.txt", strings.Repeat("not a store\n", 100))
	wantText(t, sh.exits(2, "view", "--store", "notes.txt").stderr, "not an astray store")
}
