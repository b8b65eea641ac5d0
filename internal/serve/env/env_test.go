package env_test

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/serve/env"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestSeedsGiveFreshProblemsOfOneSplit(t *testing.T) {
	for _, name := range []string{"standard", "track"} {
		for _, split := range []data.Split{data.Train, data.HeldOut} {
			options := suiteTask(name, "math")
			options.Seed = 3
			c := dial(t, serve(t, options, env.Options{Split: split}))
			seen := map[string]bool{}
			for _, seed := range []int64{0, 1, 5, 1 << 40} {
				o := c.call("reset", object{"seed": seed, "setting": "full"}).Get("observation")
				id, request := o.Get("task_id").String(), o.Get("messages.1.content").String()
				generated, err := suite.Generate(name, suite.Options{Seed: 3 + seed, Tasks: options.Tasks})
				i := slices.IndexFunc(generated, func(r *data.Record) bool { return r.ID == id })
				if err != nil || i < 0 {
					t.Fatalf("seed %d: its data seed has no record %s: %v", seed, id, err)
				}
				r := generated[i]
				if !split.Holds(r.Group, id) || gjson.GetBytes(r.Raw, "question").String() != request || seen[request] {
					t.Errorf("%s: %s is of the other split, is not that record, or is a repeat: %s", split, id, request)
				}
				seen[request] = true
				want(t, c.call("reset", object{"task_id": id, "setting": "full"}).Get("observation"), o.Raw)
			}
		}
	}
}

func TestResetsWithNoSeedCountUp(t *testing.T) {
	c := dial(t, serve(t, suiteTask("easy", "math"), env.Options{}))
	for _, id := range []string{`"easy-s0-math-1"`, `"easy-s1-math-2"`} {
		want(t, c.call("reset", nil).Get("observation.task_id"), id)
	}
}

func TestShardsSetTheNumberOfTurns(t *testing.T) {
	c := dial(t, serve(t, suiteTask("easy", "math"), env.Options{}))
	for shards, turns := range map[int]string{0: "4", 1: "1", 2: "2", 99: "4"} {
		c.play(object{"seed": 0, "shards": shards}, stall)
		want(t, c.call("state", nil).Get("[step_count,done]"), "["+turns+",true]")
	}
}

func TestNothingHiddenShowsBeforeItsTime(t *testing.T) {
	record := strings.NewReplacer("20", "7171", "$4", "$3131").Replace(pens)
	c := dial(t, serve(t, file(t, record), env.Options{}))
	end := c.play(object{"episode_id": "e"}, func(turn int, o gjson.Result) any {
		shown := o.Raw + c.call("state", nil).Raw
		if strings.Contains(shown, "7171") || turn < 3 && strings.Contains(shown, "3131") {
			t.Errorf("turn %d shows %s", turn, shown)
		}
		want(t, o.Get("[verdicts,reward_parts.wrong_replies]"), "[[],0]")
		return "The answer is 9."
	})
	if strings.Contains(end.Raw, "7171") {
		t.Errorf("the end shows %s", end)
	}
}

const refund = `{"task_id": "refund", "task": "script", ` +
	`"tools": [{"name": "refund", "parameters": {"type": "object"}, "result": {"ok": true}}], ` +
	`"turns": [{"user": "Refund order 5.", "checks": [{"called": {"name": "refund", "with": {"order": 5}}}]}]}`

func TestToolsAreOfferedAndRunAsTheSchemaSays(t *testing.T) {
	url := serve(t, file(t, refund), env.Options{})
	c := dial(t, url)
	first := c.call("reset", nil)
	want(t, first.Get("[reward,observation.tools.0.function.name]"), `[null,"refund"]`)
	call := object{"id": "c", "type": "function", "function": object{"name": "refund", "arguments": `{"order": 5}`}}
	want(t, c.call("step", object{"role": "assistant", "tool_calls": []object{call}}).Get("observation.messages.2"),
		`{"role":"tool","content":"{\"ok\":true}","tool_call_id":"c"}`)
	end := c.call("step", object{"content": "Done."})
	want(t, end.Get("[reward,done,observation.messages.#]"), "[1,true,4]")

	_, schemas := get(t, url+"/schema")
	for name, value := range map[string]gjson.Result{"observation": end.Get("observation"), "state": c.call("state", nil)} {
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource(name, gjson.Get(schemas, name).Value()); err != nil {
			t.Fatal(err)
		}
		if err := compiler.MustCompile(name).Validate(value.Value()); err != nil {
			t.Error(err)
		}
	}
}

func TestBadMessagesAreExplainedAndChangeNothing(t *testing.T) {
	c := dial(t, serve(t, file(t, pens), env.Options{}))
	want(t, c.try("step", object{"content": "Hi."}).Get("code"), `"SESSION_ERROR"`)
	c.call("reset", nil)
	for _, bad := range [][3]string{
		{`{`, "INVALID_JSON", "type"},
		{`{"type": "walk"}`, "UNKNOWN_TYPE", "reset, step"},
		{`{"type": "reset", "data": {"shard": 2}}`, "VALIDATION_ERROR", `unknown field "shard"`},
		{`{"type": "reset", "data": {"seed": "1"}}`, "VALIDATION_ERROR", "seed cannot be a JSON string"},
		{`{"type": "reset", "data": {"seed": -1}}`, "VALIDATION_ERROR", "0 or more"},
		{`{"type": "reset", "data": {"task_id": "easy-s1-math-1"}}`, "VALIDATION_ERROR", "no record"},
		{`{"type": "reset", "data": {"setting": "slow"}}`, "VALIDATION_ERROR", "snowball"},
		{`{"type": "reset", "data": {"setting": "corrected"}}`, "VALIDATION_ERROR", "no record"},
		{`{"type": "reset", "data": {"setting": "corrected", "task_id": "pens"}}`, "VALIDATION_ERROR", `"wrong" version`},
		{`{"type": "step"}`, "VALIDATION_ERROR", `"content"`},
		{`{"type": "step", "data": {"text": "Hi."}}`, "VALIDATION_ERROR", `"content"`},
		{`{"type": "step", "data": {"tool_calls": [{}]}}`, "VALIDATION_ERROR", "no name"},
	} {
		if err := c.Write(t.Context(), websocket.MessageText, []byte(bad[0])); err != nil {
			t.Fatal(err)
		}
		if r := c.receive(); r.Get("code").String() != bad[1] || !strings.Contains(r.Get("message").String(), bad[2]) {
			t.Errorf("%s: got %s", bad[0], r)
		}
	}
	want(t, c.call("step", object{"content": question}).Get("[reward,observation.messages.#]"), "[0,4]")
}

func (c client) wantClosed(status websocket.StatusCode) {
	c.t.Helper()
	if _, _, err := c.Read(c.t.Context()); websocket.CloseStatus(err) != status {
		c.t.Errorf("got %v, want %v", err, status)
	}
}

func TestSessionsAreBounded(t *testing.T) {
	url := serve(t, file(t, pens), env.Options{MaxSessions: 1})
	first := dial(t, url)
	first.call("reset", nil)
	second := dial(t, url)
	want(t, second.receive().Get("code"), `"CAPACITY_REACHED"`)
	second.wantClosed(websocket.StatusTryAgainLater)

	_ = first.Write(t.Context(), websocket.MessageText, []byte(`{"type": "close"}`))
	first.wantClosed(websocket.StatusNormalClosure)
	third := dial(t, url)
	third.call("reset", nil)

	_ = third.Write(t.Context(), websocket.MessageText, bytes.Repeat([]byte(" "), 1<<20+2))
	third.wantClosed(websocket.StatusMessageTooBig)

	idle := dial(t, serve(t, file(t, pens), env.Options{Idle: 200 * time.Millisecond}))
	want(t, idle.receive().Get("code"), `"SESSION_ERROR"`)
	idle.wantClosed(websocket.StatusNormalClosure)
}

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func TestOnlyLocalProgramsOrHoldersOfTheKeyConnect(t *testing.T) {
	open, keyed := serve(t, file(t, pens), env.Options{}), serve(t, file(t, pens), env.Options{Key: "secret"})
	for _, c := range []struct {
		url, host, header, value string
		want                     int
	}{
		{open, "", "Origin", "https://page.example", http.StatusForbidden},
		{open, "page.example", "Origin", "http://page.example", http.StatusForbidden},
		{keyed, "", "Authorization", "Bearer guess", http.StatusUnauthorized},
		{keyed, "trainer.example", "Authorization", "Bearer secret", http.StatusSwitchingProtocols},
	} {
		options := &websocket.DialOptions{Host: c.host, HTTPHeader: http.Header{c.header: {c.value}}}
		conn, resp, err := websocket.Dial(t.Context(), c.url+"/ws", options)
		if err == nil {
			_ = conn.CloseNow()
		}
		if resp == nil || resp.StatusCode != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	if status, body := get(t, keyed+"/health"); status != http.StatusOK || !strings.Contains(body, "healthy") {
		t.Errorf("/health: %d %s", status, body)
	}
	if status, _ := get(t, keyed+"/schema"); status != http.StatusUnauthorized {
		t.Errorf("/schema with no key: %d", status)
	}
}

func TestOfficialPythonClient(t *testing.T) {
	python := testkit.Program(t, cmp.Or(os.Getenv("ASTRAY_TEST_OPENENV_PYTHON"), "python3"))
	if exec.CommandContext(t.Context(), python, "-c", "import openenv").Run() != nil {
		testkit.Missing(t, "Python's openenv package")
	}
	url := serve(t, file(t, pens, refund), env.Options{Key: "secret", MaxSessions: 1})
	out, err := exec.CommandContext(t.Context(), python, "testdata/openenv_client.py", url, "secret").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
