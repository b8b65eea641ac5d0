package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/testkit"
)

// writeSums writes n math records. Each has four shards: a goal that names its
// box, and three numbers to add, the first of which has a wrong version.
func (sh *shell) writeSums(name string, n int) {
	var b strings.Builder
	for i := range n {
		red, green, blue := 100+i, 2000+i, 30000+i
		goal := fmt.Sprintf("How many beads are in box %s?", boxName(i))
		facts := []string{fmt.Sprintf("It holds %d red beads.", red), fmt.Sprintf("It holds %d green beads.", green), fmt.Sprintf("It holds %d blue beads.", blue)}
		line, err := json.Marshal(map[string]any{
			"task_id":  fmt.Sprint("box-", i),
			"task":     "math",
			"question": strings.Join(facts, " ") + " " + goal,
			"answer":   fmt.Sprint("#### ", red+green+blue),
			"shards":   []any{goal, map[string]any{"shard_id": 2, "shard": facts[0], "wrong": "It holds 7 red beads."}, facts[1], facts[2]},
		})
		if err != nil {
			sh.t.Fatal(err)
		}
		fmt.Fprintf(&b, "%s\n", line)
	}
	sh.write(name, b.String())
}

func boxName(i int) string { return fmt.Sprintf("Q%c%c", 'a'+i/26%26, 'a'+i%26) }

var beads = regexp.MustCompile(`(\d+) (red|green|blue)`)

// beadsIn returns the sum of the latest number given for each colour, and
// whether all three colours are known.
func beadsIn(text string) (sum int, complete bool) {
	counts := make(map[string]int)
	for _, m := range beads.FindAllStringSubmatch(text, -1) {
		counts[m[2]], _ = strconv.Atoi(m[1])
	}
	for _, n := range counts {
		sum += n
	}
	return sum, len(counts) == 3
}

func answerIs(n int) testkit.Answer { return testkit.Answer{Text: fmt.Sprintf("The answer is %d.", n)} }

// carefulAdder asks until it has every number of a writeSums record.
func carefulAdder(c testkit.Call) testkit.Answer {
	sum, complete := beadsIn(c.Heard())
	if !complete {
		return testkit.Answer{Text: "What else is in the box?"}
	}
	return answerIs(sum)
}

// forgetfulAdder reads only the latest message.
func forgetfulAdder(c testkit.Call) testkit.Answer {
	said := c.Said("user")
	sum, _ := beadsIn(said[len(said)-1])
	return answerIs(sum)
}

// shakyAdder is a carefulAdder that is off by one for a third of the seeds.
func shakyAdder(c testkit.Call) testkit.Answer {
	if sum, complete := beadsIn(c.Heard()); complete && *c.Seed%3 == 0 {
		return answerIs(sum + 1)
	}
	return carefulAdder(c)
}

type figureJSON struct{ Value, Low, High *float64 }

type cellJSON struct {
	Run, Model, Task, Setting, Remedy, User string

	Temperature     *float64
	UserTemperature *float64 `json:"user_temperature"`
	Shards          *int

	Runs, Instructions, Conversations, Errors, Unfinished, Unsure int
	Doubtful                                                      int
	CutOff                                                        int `json:"cut_off"`
	MoreRoom                                                      int `json:"given_more_room"`
	RightEarly                                                    int `json:"right_early"`
	Replaced                                                      int `json:"replaced_user_turns"`

	Performance, Aptitude, Unreliability figureJSON
}

// reportJSON is the report as a script would read it.
type reportJSON struct {
	Runs  []struct{ Models []struct{ Verdict string } }
	Cells []cellJSON
	Drops []struct {
		Task, Setting   string
		Percent, Points figureJSON
	}
	Usage struct {
		Calls int
		USD   *float64
	}
}

func (sh *shell) readReport(args ...string) (r reportJSON) {
	sh.t.Helper()
	sh.json(&r, append([]string{"report", "--format", "json"}, args...)...)
	return r
}

// onlyCell returns the latest run's one cell of a setting.
func (sh *shell) onlyCell(setting string) cellJSON {
	sh.t.Helper()
	var found []cellJSON
	for _, c := range sh.readReport().Cells {
		if c.Setting == setting {
			found = append(found, c)
		}
	}
	if len(found) != 1 {
		sh.t.Fatalf("%d cells of the setting %s, want 1", len(found), setting)
	}
	return found[0]
}

// runArgs returns the arguments that run a server's model "m" on sums.jsonl.
func runArgs(server *testkit.Server, more ...string) []string {
	return append([]string{"run", "--model", server.Model("m"), "--data", "sums.jsonl"}, more...)
}
