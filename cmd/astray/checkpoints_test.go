package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/data/suite/long"
	"github.com/astray-eval/astray/internal/testkit"
)

// writeLong writes n records of the long suite's template league.
func (sh *shell) writeLong(name string, n, difficulty int) {
	var lines []string
	for _, template := range long.Templates() {
		for i := 0; i < n && template.Name == "standings"; i++ {
			record := template.Make(gen.NewRandom(fmt.Sprint(i)), difficulty)
			record["task_id"], record["task"] = fmt.Sprint("league-", i), "checkpoints"
			lines = append(lines, strings.TrimSpace(string(data.Encode(record))))
		}
	}
	sh.write(name, strings.Join(lines, "\n")+"\n")
}

var (
	leagueTeam   = regexp.MustCompile(`([A-Z][a-z]+) (\d+)`)
	leagueWin    = regexp.MustCompile(`worth (\d)`)
	leagueWord   = regexp.MustCompile(`[A-Z][a-z]+|\d+`)
	questionMark = regexp.MustCompile(`^- Question (\d+): `)
)

// keepTable plays the template league from its words alone, up to difficulty 3. It
// returns its answer to each message that asks a question.
func keepTable(messages []string) map[int]string {
	points, answers := map[string]int{}, map[int]string{}
	win, _ := strconv.Atoi(leagueWin.FindStringSubmatch(messages[0])[1])
	for _, m := range leagueTeam.FindAllStringSubmatch(messages[0], -1) {
		points[m[1]], _ = strconv.Atoi(m[2])
	}
	for i, message := range messages[1:] {
		var teams, asked []string
		var numbers []int
		for _, w := range leagueWord.FindAllString(message, -1) {
			if n, err := strconv.Atoi(w); err == nil {
				numbers = append(numbers, n)
			} else if n, ok := points[w]; ok {
				teams, asked = append(teams, w), append(asked, strconv.Itoa(n))
			}
		}
		switch says := func(words string) bool { return strings.Contains(message, words) }; {
		case teams == nil:
		case says("?"):
			answers[i+1] = strings.Join(asked, "; ")
		case len(teams) == 1:
			points[teams[0]] -= numbers[0]
		case says("drew") || says("level"):
			points[teams[0]]++
			points[teams[1]]++
		case says("lost") || numbers != nil && numbers[1] > numbers[0]:
			points[teams[1]] += win
		default:
			points[teams[0]] += win
		}
	}
	return answers
}

// tableKeeper remembers the first message and so many of the latest.
func tableKeeper(memory int) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		said := c.Said("user")
		if _, list, ok := strings.Cut(said[0], "\n\n- "); ok {
			lines := strings.Split(list, "\n")
			var b strings.Builder
			for i, answer := range keepTable(lines) {
				fmt.Fprintf(&b, "**Answer %s:** %s\n", questionMark.FindStringSubmatch(lines[i])[1], answer)
			}
			return testkit.Answer{Text: b.String()}
		}
		said = append(said[:1], said[max(1, len(said)-memory):]...)
		if answer, ok := keepTable(said)[len(said)-1]; ok {
			return testkit.Answer{Text: "Let me add it up.\n\nAnswer: " + answer}
		}
		return testkit.Answer{Text: "Noted."}
	}
}

func TestAModelThatForgetsTheMiddleLosesMoreWithEachTurn(t *testing.T) {
	sh := newShell(t)
	sh.writeLong("long.jsonl", 6, 3)
	perfect, forgetful := testkit.NewServer(t, tableKeeper(100)), testkit.NewServer(t, tableKeeper(12))
	sh.ok("data", "check", "long.jsonl")
	// The user model would fail, if it were asked.
	sh.ok("run", "--model", perfect.Model("perfect"), "--model", forgetful.Model("forgetful"), "--data=long.jsonl", "--runs=1",
		"--setting=full,sharded", "--user-model", perfect.Model("user"))
	wantSame(t, "calls", len(perfect.Calls()), 6*(1+40))

	var r struct {
		Cells []struct {
			Model, Setting string
			Doubtful       int
			Performance    struct{ Value float64 }
			Turns          []struct {
				Turn        int
				Performance struct{ Value float64 }
			}
		}
	}
	sh.json(&r, "report", "--format=json")
	wantSame(t, "cells", len(r.Cells), 4)
	for _, c := range r.Cells {
		wantSame(t, "doubtful", c.Doubtful, 0)
		if c.Setting == "full" || strings.Contains(c.Model, "perfect") {
			wantSame(t, c.Model+" in "+c.Setting, c.Performance.Value, 100.0)
			continue
		}
		var turns []int
		var thirds [3]float64
		for i, turn := range c.Turns {
			turns, thirds[i/3] = append(turns, turn.Turn), thirds[i/3]+turn.Performance.Value/3
		}
		wantSame(t, "turns", turns, []int{4, 7, 10, 15, 20, 25, 30, 35, 40})
		if thirds[0] < 99.9 || thirds[1] > 70 || thirds[2] >= thirds[1] {
			t.Errorf("the score by third of the checkpoints is %v, want a fall from 100", thirds)
		}
	}
}

func TestCheckpointsKeepTheirMeaningInEverySetting(t *testing.T) {
	sh := newShell(t)
	sh.copyIn("checkpoints.jsonl")
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "Answer 1: 17\nAnswer 2: 9"} })
	args := []string{"run", "--model", server.Model("m"), "--data=checkpoints.jsonl", "--runs=1"}
	sh.ok(append(args, "--setting=full,concat,sharded", "--shards=2")...)
	for _, setting := range []string{"full", "concat", "sharded"} {
		wantSame(t, setting, *sh.onlyCell(setting).Performance.Value, 50.0)
	}
	for _, setting := range []string{"recap", "snowball"} {
		wantText(t, sh.exits(2, append(args, "--setting="+setting)...).stderr, "single request to repeat")
	}

	sh.write("replies.jsonl", `{"task_id": "jar", "reply": "1. 17\n2. 14"}`)
	wantText(t, sh.ok("grade", "--data=checkpoints.jsonl", "replies.jsonl").stdout, "2 of 2 checkpoints passed")

	sh.write("own.jsonl", `{"task_id": "a", "task": "checkpoints", "prompt": "Hi", "shards": [{"shard": "2+2?", "answer": 4}]}`)
	wantText(t, sh.exits(2, "data", "check", "own.jsonl").stderr, `"prompt": would be ignored`)
}

// BenchmarkLongConversation sets a run of 100-turn conversations against one of
// 10-turn conversations. Each figure is a ratio, less what a run of one call takes.
func BenchmarkLongConversation(b *testing.B) {
	type cost struct{ cpu, disk, sent, said float64 }
	measure := func(records, difficulty int, setting string) (c cost) {
		sh := newShell(b)
		sh.writeLong("long.jsonl", records, difficulty)
		const reply = "Noted, I have updated the table.\nAnswer: 1"
		server := testkit.NewServer(b, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: reply} })
		cmd := sh.command("run", "--model", server.Model("m"), "--data=long.jsonl", "--runs=1", "--setting="+setting)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		store, err := os.Stat(sh.path("astray.db"))
		if err != nil {
			b.Fatal(err)
		}
		c.cpu, c.disk = float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()), float64(store.Size())
		for _, call := range server.Calls() {
			c.sent += float64(len(call.Body))
			c.said += float64(len(call.Messages[len(call.Messages)-1].Content) + len(reply))
		}
		return c
	}
	for b.Loop() {
		const records = 50
		fixed := measure(1, 1, "full")
		short, long := measure(records, 1, "sharded"), measure(records, gen.MaxDifficulty, "sharded")
		b.ReportMetric((long.cpu-fixed.cpu)/(short.cpu-fixed.cpu), "x-cpu")
		b.ReportMetric(long.sent/short.sent, "x-sent")
		b.ReportMetric((long.disk-fixed.disk)/(short.disk-fixed.disk), "x-disk")
		b.ReportMetric(long.said/short.said, "x-said")
		b.ReportMetric((long.cpu-fixed.cpu)/records/float64(time.Millisecond), "cpu-ms/100-turns")
		b.ReportMetric((long.disk-fixed.disk)/records/1000, "kB/100-turns")
	}
}
