package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/astray-eval/astray/internal/testkit"
)

// fixedURL is a model's address that is the same in every test run, as it must
// be for a stored condition to be found again.
const fixedURL = "http://models.test/v1"

// serveAtFixedURL has a server on loopback answer for fixedURL, as its proxy.
func (sh *shell) serveAtFixedURL(script func(testkit.Call) testkit.Answer) *testkit.Server {
	server := testkit.NewServer(sh.t, script)
	sh.env = append(sh.env, "HTTP_PROXY="+strings.TrimSuffix(server.URL, "/v1"))
	return server
}

// copyIn copies files from testdata into the shell's folder.
func (sh *shell) copyIn(names ...string) {
	sh.t.Helper()
	for _, name := range names {
		sh.write(name, sh.testdata(name))
	}
}

func (sh *shell) testdata(name string) string {
	sh.t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		sh.t.Fatal(err)
	}
	return string(content)
}

var (
	latestReply = regexp.MustCompile(`The latest reply: (".*")`)
	listedFact  = regexp.MustCompile(`\{"shard_id": (\d+), "shard": (".*")\}`)
	lastNumber  = regexp.MustCompile(`(\d+)\D*$`)
)

// scriptedJudge takes a reply's last number for its answer, and passes every
// rubric and insight.
func scriptedJudge(c testkit.Call) testkit.Answer {
	m := latestReply.FindStringSubmatch(c.Heard())
	if m == nil {
		return testkit.Answer{Text: `{"verdicts": [{"reason": "It does.", "verdict": "yes"}],
			"insights": [{"insight": 1, "coverage": "full", "bullet": 1}]}`}
	}
	var reply string
	_ = json.Unmarshal([]byte(m[1]), &reply) // else it has no number
	if number := lastNumber.FindStringSubmatch(reply); number != nil {
		return testkit.Answer{Text: fmt.Sprintf(`{"kind": "answer_attempt", "answer": %q}`, number[1])}
	}
	return testkit.Answer{Text: `{"kind": "clarification", "answer": ""}`}
}

// scriptedUser reveals the last of the hidden facts, word for word. With a goal, it
// says one thing and leaves.
func scriptedUser(c testkit.Call) testkit.Answer {
	facts := listedFact.FindAllStringSubmatch(c.Heard(), -1)
	if facts == nil && strings.Contains(c.Heard(), "You: ") {
		return testkit.Answer{Text: `{"status": "done", "message": ""}`}
	} else if facts == nil {
		return testkit.Answer{Text: `{"status": "continue", "message": "Hello."}`}
	}
	last := facts[len(facts)-1]
	return testkit.Answer{Text: fmt.Sprintf(`{"shard_id": %s, "message": %s}`, last[1], last[2])}
}
