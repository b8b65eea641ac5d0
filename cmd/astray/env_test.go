package main

import (
	"bufio"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/testkit"
)

// startEnv runs astray env, and returns a function that sends it a message and gives the response's data.
func startEnv(sh *shell, args ...string) func(kind string, data map[string]any) gjson.Result {
	t := sh.t
	cmd := sh.command(append([]string{"env", "--listen", "127.0.0.1:0"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	url, _ := bufio.NewReader(stdout).ReadString('\n')
	conn, _, err := websocket.Dial(t.Context(), strings.TrimSpace(url)+"/ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	return func(kind string, data map[string]any) gjson.Result {
		t.Helper()
		var response json.RawMessage
		if err = wsjson.Write(t.Context(), conn, map[string]any{"type": kind, "data": data}); err == nil {
			err = wsjson.Read(t.Context(), conn, &response)
		}
		if err != nil || gjson.GetBytes(response, "type").String() == "error" {
			t.Fatalf("%s %v: %v %s", kind, data, err, response)
		}
		return gjson.GetBytes(response, "data")
	}
}

func TestASeedGivesTheEpisodeThatARunPlays(t *testing.T) {
	const reply = "The answer is 31."
	sh, settings := newShell(t), []string{"full", "shuffle-concat", "sharded", "recap", "snowball", "corrected", "pushback"}
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: reply} })
	sh.ok("run", "--model", server.Model("m"), "--data=easy", "--task=math", "--split=train", "--limit=3",
		"--data-seed=2", "--seed=2", "--runs=1", "--shards=3", "--setting", strings.Join(settings, ","))

	send := startEnv(sh, "--data=easy", "--task=math")
	for _, setting := range settings {
		r := send("reset", map[string]any{"seed": 2, "setting": setting, "shards": 3})
		for ; !r.Get("done").Bool(); r = send("step", map[string]any{"content": reply}) {
			var shown testkit.Call
			if err := json.Unmarshal([]byte(r.Get("observation").Raw), &shown); err != nil {
				t.Fatal(err)
			}
			same := func(c testkit.Call) bool { return slices.Equal(c.Messages, shown.Messages) }
			if !slices.ContainsFunc(server.Calls(), same) {
				t.Fatalf("%s: the run never sent %v", setting, shown.Messages)
			}
		}
	}
}

func TestEnvAsksAUserModelAndAJudge(t *testing.T) {
	sh := newShell(t)
	sh.write("goal.yaml", "- {id: greet, task: script, goal: Be greeted., checks: [{rubric: The assistant greets.}]}")
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "judge" {
			return testkit.Answer{Text: `{"verdicts": [{"reason": "It does.", "verdict": "yes"}]}`}
		}
		if strings.Contains(string(c.Body), "Good day") {
			return testkit.Answer{Text: `{"status": "done", "message": ""}`}
		}
		return testkit.Answer{Text: `{"status": "continue", "message": "Hello there."}`}
	})
	args := []string{"--data=goal.yaml", "--split=all", "--judge-model", server.Model("judge")}
	wantText(t, sh.exits(2, append([]string{"env", "--listen=127.0.0.1:0"}, args...)...).stderr, "--user-model")
	send := startEnv(sh, append(args, "--user-model", server.Model("user"))...)
	wantText(t, send("reset", nil).Raw, "Hello there.")
	wantText(t, send("step", map[string]any{"content": "Good day."}).Raw, `"reward":1,"done":true`)
}

func TestEnvRefusesBadUsage(t *testing.T) {
	sh := newShell(t)
	sh.write("command.yaml", "- {id: a, task: custom, prompt: Hi., shards: [Hi., Bye.], checks: [{command: [./check]}]}")
	for _, c := range [][2]string{
		{"", "--data"},
		{"--data=demo --listen=0.0.0.0:0", "ASTRAY_ENV_KEY"},
		{"--data=demo --setting=slow", "snowball"},
		{"--data=demo --split=test", "train, held-out or all"},
		{"--data=demo --max-sessions=0", "--max-sessions"},
		{"--data=command.yaml", "--allow-commands"},
	} {
		wantText(t, sh.exits(2, strings.Fields("env --listen=127.0.0.1:0 "+c[0])...).stderr, c[1])
	}
}
