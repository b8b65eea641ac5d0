package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
)

// testdata/format-N.db is the store that [study] left in format N, and
// format-N.json is what the astray that wrote it printed for [studyReadings].

const (
	studyModel = "--model=openai/m@" + fixedURL
	studyUser  = "--user-model=openai/user@" + fixedURL
	studyJudge = "--judge-model=openai/judge@" + fixedURL
)

// study is commands that use all that a store keeps.
var study = [][]string{
	{"run", studyModel, "--name=plain", "--data=sums.jsonl", "--runs=1", "--concurrency=1", "--remedy=none,hint",
		"--setting=full,concat,shuffle-concat,sharded,recap,snowball,corrected"},
	{"run", studyModel, "--name=helped", "--data=sums.jsonl", "--runs=1", "--setting=full,sharded,recap",
		studyUser, studyJudge, "--judge=always"},
	{"run", studyModel, "--name=rubrics", "--data=every-task.jsonl", "--task=custom,summary,translation", "--runs=1", studyJudge},
	{"run", studyModel, "--name=rejudged", "--data=sums.jsonl", "--runs=1", "--setting=sharded"},
	{"run", studyModel, "--name=rejudged", "--data=sums.jsonl", "--runs=1", "--setting=sharded", studyJudge, "--judge=always"},
	{"shard", "sums.jsonl", "--verify", "--verify-model=openai/m@" + fixedURL, "--runs=1"},
	{"blame", "15", "--samples=10"},
}

// brokenRun ends with an error in the third turn of each conversation.
var brokenRun = []string{"run", studyModel, "--name=broken", "--data=sums.jsonl", "--runs=1", "--setting=sharded"}

var studyRuns = []string{"plain", "helped", "rubrics", "rejudged", "broken", "imported"}

func studyShell(t *testing.T) (*shell, *testkit.Server) {
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 2)
	sh.copyIn("every-task.jsonl")
	return sh, sh.serveAtFixedURL(studyScript)
}

// studyScript is right about the second box, and gets lost on the first.
func studyScript(c testkit.Call) testkit.Answer {
	switch {
	case c.Model == "judge":
		return scriptedJudge(c)
	case c.Model == "user":
		return scriptedUser(c)
	case strings.Contains(c.Heard(), boxName(1)):
		return carefulAdder(c)
	}
	return forgetfulAdder(c)
}

// studyReadings returns the JSON values that each command which reads the study prints.
func (sh *shell) studyReadings() map[string][]any {
	sh.t.Helper()
	commands := []string{"blame 15 --samples=10 --format=json"}
	for _, run := range studyRuns {
		commands = append(commands, "report --format=json "+run, "export --format=lic "+run)
	}
	printed := make(map[string][]any)
	for _, command := range commands {
		for out := json.NewDecoder(strings.NewReader(sh.ok(strings.Fields(command)...).stdout)); out.More(); {
			var value any
			if err := out.Decode(&value); err != nil {
				sh.t.Fatal(err)
			}
			printed[command] = append(printed[command], value)
		}
	}
	return printed
}

// writeFixture adds the fixture of the newest format, if testdata lacks it.
func writeFixture(t *testing.T) {
	name := fmt.Sprintf("testdata/format-%d", store.Format)
	if _, err := os.Stat(name + ".db"); err == nil {
		return
	}
	sh, _ := studyShell(t)
	for _, args := range study {
		sh.ok(args...)
	}
	sh.write("logs.jsonl", sh.ok("export", "helped", "--format=lic").stdout)
	sh.ok("import", "logs.jsonl", "--data=sums.jsonl")
	sh.serveAtFixedURL(func(c testkit.Call) testkit.Answer {
		if len(c.Said("user")) == 3 {
			return testkit.Answer{Status: 400, Text: "not today"}
		}
		return studyScript(c)
	})
	sh.exits(1, brokenRun...)
	printed, err := json.Marshal(sh.studyReadings())
	if err == nil {
		err = os.WriteFile(name+".json", append(printed, '\n'), 0o644)
	}
	if err == nil {
		err = os.WriteFile(name+".db", sh.storeBytes(), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoresOfEveryFormatOpenWhole(t *testing.T) {
	if os.Getenv("ASTRAY_WRITE_FIXTURE") != "" {
		writeFixture(t)
	}
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			sh, server := studyShell(t)
			sh.write("astray.db", sh.testdata(fmt.Sprintf("format-%d.db", format)))
			var then map[string][]any
			if err := json.Unmarshal([]byte(sh.testdata(fmt.Sprintf("format-%d.json", format))), &then); err != nil {
				t.Fatal(err)
			}
			wantAsThen := func() {
				t.Helper()
				now := sh.studyReadings()
				for command, values := range then {
					wantSame(t, command, withFieldsOf(values, now[command]), any(values))
				}
			}
			wantAsThen()

			// A newer grader may have new questions for the judge of a rubric. Nothing else is paid for.
			for _, args := range study {
				if sh.ok(args...); slices.Contains(args, "--name=rubrics") {
					wantSame(t, "calls for rubrics", callsOf(server)["judge"], len(server.Calls()))
					server = sh.serveAtFixedURL(studyScript)
					maps.DeleteFunc(then, func(command string, _ []any) bool { return strings.HasSuffix(command, " rubrics") })
				}
				wantSame(t, "calls to repeat a command", len(server.Calls()), 0)
			}
			wantAsThen()

			for _, run := range []string{"plain", "helped", "rubrics", "rejudged", "imported"} {
				wantText(t, sh.ok("regrade", run).stdout, " 0 changed score, 0 are now unfinished")
			}
			wantSame(t, "calls to regrade", len(server.Calls()), 0)

			sh.ok(brokenRun...)
			wantSame(t, "calls for the last two turns of two conversations", len(server.Calls()), 4)
		})
	}
}

// withFieldsOf returns the JSON value now without the fields that then lacks,
// and with the version of astray that then names.
func withFieldsOf(then, now any) any {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		kept := make(map[string]any)
		for name, value := range then {
			if name == "versions" || name == "git_version" {
				kept[name] = value
			} else if field, ok := fields[name]; ok {
				kept[name] = withFieldsOf(value, field)
			}
		}
		return kept
	case []any:
		if list, ok := now.([]any); ok && len(list) == len(then) {
			kept := make([]any, len(list))
			for i := range list {
				kept[i] = withFieldsOf(then[i], list[i])
			}
			return kept
		}
	}
	return now
}
