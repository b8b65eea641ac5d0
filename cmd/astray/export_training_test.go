package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

type trainingExample struct {
	Prompt, Completion, Chosen, Rejected []struct{ Role, Content string }

	Kind string
	ID   string `json:"task_id"`
}

func (sh *shell) trainingExamples(format string, flags ...string) (examples []trainingExample) {
	sh.t.Helper()
	for line := range strings.Lines(sh.ok(append([]string{"export", "--format", format}, flags...)...).stdout) {
		var e trainingExample
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Prompt[len(e.Prompt)-1].Role != "user" {
			sh.t.Fatal(err, line)
		}
		examples = append(examples, e)
	}
	return examples
}

func TestOnlyAReplyThatIsWrongSoFarIsRejected(t *testing.T) {
	const question, soFar, guess = "Could you tell me more?", "SELECT name FROM employees ORDER BY salary DESC",
		"SELECT name FROM employees WHERE office = 'Atlantis' ORDER BY salary DESC"
	sh := newShell(t)
	for i, reply := range []string{question, "```sql\n" + soFar + "\n```", "```sql\n" + guess + "\n```"} {
		server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: reply} })
		sh.ok("run", "--model", server.Model(fmt.Sprint("m", i)), "--data=easy", "--task=database", "--limit=1",
			"--setting=sharded", "--runs=1")
	}
	pairs := sh.trainingExamples("dpo")
	wantSame(t, "pairs", len(pairs), 1)
	wantSame(t, "chosen", pairs[0].Chosen[0].Content, question)
	wantText(t, pairs[0].Rejected[0].Content, guess)
}

func TestSFTTeachesToWaitAndThenToAnswer(t *testing.T) {
	sh, server := sumsShell(t, 12, func(c testkit.Call) testkit.Answer {
		if len(c.Said("user")) == 1 && strings.Contains(c.Heard(), "blue") {
			return carefulAdder(c)
		}
		return answerIs(777)
	})
	sh.ok(runArgs(server, "--setting", "full,sharded", "--runs", "2")...)
	kinds, waitsAfter := make(map[string]int), make(map[int]bool)
	for _, e := range sh.trainingExamples("sft") {
		kinds[e.Kind]++
		prompt := fmt.Sprint(e.Prompt)
		sum, complete := beadsIn(prompt)
		wantSame(t, "replies with loss", len(e.Completion), 1)
		wantSame(t, "a right answer to "+prompt, e.Completion[0].Content == answerIs(sum).Text, complete)
		wantSame(t, "a guess in "+prompt, strings.Contains(prompt, "777"), e.Kind == "repaired")
		if !complete {
			waitsAfter[len(e.Prompt)/2] = true
		}
	}
	wantSame(t, "kinds", kinds, map[string]int{"full": 12, "repaired": 12, "waited": 12, "wait": 12})
	wantSame(t, "the turns that wait", waitsAfter, map[int]bool{1: true, 2: true, 3: true})
}

func TestTheWarningOfBenchmarkItemsSurvivesAFile(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "How many were there?"} })
	sh.write("mine.jsonl", sh.ok("data", "generate", "demo", "--task=math", "--count=2").stdout)
	sh.ok("run", "--model", server.Model("m"), "--data=mine.jsonl", "--setting=sharded", "--runs=1")
	wantText(t, sh.ok("export", "--format=sft").stderr, "benchmark items (astray's built-in suites: 4)")
}
