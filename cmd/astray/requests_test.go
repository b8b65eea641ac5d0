package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// Stored conversations are reused for as long as the revisions of their setting,
// task and remedy stay the same. New wording under an old revision would pool
// results that are not comparable, so testdata/requests has every request that
// each of them sends.
func TestRequestsChangeOnlyWithARevision(t *testing.T) {
	const user, judge = "--user-model=openai/user@" + fixedURL, "--judge-model=openai/judge@" + fixedURL
	pins := map[string][]string{
		"shards": {"--task=math", "--setting=sharded,snowball", "--shards=2,3"},
		"user":   {"--task=math", "--setting=sharded,snowball,recap", user},
		"judge":  {"--task=math,custom,database,actions", "--setting=snowball", judge, "--judge=always"},
	}
	for _, name := range sim.SettingNames() {
		pins["setting-"+name] = []string{"--task=math", "--runs=3", "--setting=" + name}
	}
	for _, name := range catalog.Names() {
		pins["task-"+name] = []string{"--task=" + name, "--setting=full,concat,sharded,recap", judge}
	}
	for _, name := range remedy.Names() {
		pins["remedy-"+name] = []string{"--data=chats.jsonl", "--task=math,custom", "--setting=sharded,corrected", judge, "--remedy=" + name}
	}
	delete(pins, "setting-script") // it plays the task script, and no other
	pins["task-script"] = []string{"--data=agents.yaml", "--task=script", user, judge}
	pins["task-checkpoints"] = []string{"--data=checkpoints.jsonl", "--task=checkpoints", "--setting=full,sharded", "--shards=2,5", user, judge}
	pins["task-world"] = []string{"--data=worlds.jsonl", "--task=world", "--setting=full,sharded"}
	for _, name := range data.BenchmarkTasks { // the setting benchmark plays them all
		delete(pins, "task-"+name)
	}
	pins["setting-benchmark"] = []string{"--data=benchmarks.jsonl", "--task=" + strings.Join(data.BenchmarkTasks, ","), "--judge-model=openai/rater@" + fixedURL}
	for name, flags := range pins {
		t.Run(name, func(t *testing.T) {
			if name == "task-code" {
				testkit.Program(t, "python3", "python")
			}
			sh := newShell(t)
			sh.copyIn("every-task.jsonl", "chats.jsonl", "agents.yaml", "checkpoints.jsonl", "worlds.jsonl", "benchmarks.jsonl")
			server := sh.serveAtFixedURL(pinnedScript)
			sh.ok(append([]string{"run", "--model=openai/m@" + fixedURL, "--data=every-task.jsonl", "--runs=1"}, flags...)...)

			var requests []string
			for _, c := range server.Calls() {
				// A judge's requests change no reply, so they are pinned apart.
				if c.Model != "judge" || !strings.HasPrefix(name, "remedy-") {
					requests = append(requests, strings.TrimSpace(string(c.Body)))
				}
			}
			slices.Sort(requests)
			wantPinned(t, "testdata/requests/"+name+".txt", sh.revisions(), requests)
		})
	}
}

// revisions names the revision of each part that the store's one run used.
func (sh *shell) revisions() string {
	sh.t.Helper()
	st, err := store.Open(sh.t.Context(), sh.path("astray.db"))
	if err != nil {
		sh.t.Fatal(err)
	}
	defer st.Close()
	cells, err := st.Cells(sh.t.Context(), 1)
	if err != nil {
		sh.t.Fatal(err)
	}
	var parts []string
	for _, c := range cells {
		k := c.Condition
		parts = append(parts, fmt.Sprintf("setting %s %d", k.Setting, k.SettingVersion-1),
			fmt.Sprintf("remedy %s %d", k.Remedy, k.RemedyRevision), fmt.Sprintf("task %s %d", c.Task, c.Wording))
		if k.User != transcript.ScriptedUser {
			parts = append(parts, fmt.Sprint("user ", k.UserRevision))
		}
		if k.Judge != "" {
			parts = append(parts, fmt.Sprintf("judging %s by %s", c.Task, c.Scorers))
		}
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "; ")
}

// wantPinned compares requests with those in a file, whose first line names the
// revisions that sent them.
func wantPinned(t *testing.T, path, revisions string, requests []string) {
	t.Helper()
	text, _ := os.ReadFile(path) // a missing file has other revisions
	pinned := strings.Split(strings.TrimSpace(string(text)), "\n")
	switch {
	case pinned[0] == revisions:
		wantSame(t, "the requests have changed, so raise the revision of what words them", requests, pinned[1:])
	case os.Getenv("ASTRAY_WRITE_FIXTURE") == "":
		t.Errorf("%s has no requests of %q; ASTRAY_WRITE_FIXTURE=1 makes this test write them", path, revisions)
	default:
		if err := os.WriteFile(path, []byte(revisions+"\n"+strings.Join(requests, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// pinnedScript plays every role, and is never right, so that all turns are sent.
func pinnedScript(c testkit.Call) testkit.Answer {
	switch c.Model {
	case "judge":
		return scriptedJudge(c)
	case "rater":
		return testkit.Answer{Text: `{"reason": "Fair.", "score": 7, "verdicts": [{"reason": "It does.", "verdict": "yes"}], "kind": "clarification"}`}
	case "user":
		return scriptedUser(c)
	}
	replies := []string{"<think>Too early.</think>What else should I know?", "The answer is 1.", "", "Here it is:\n- Dearer [3]"}
	return testkit.Answer{Text: replies[len(c.Said("assistant"))%len(replies)]}
}
