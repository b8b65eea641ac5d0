package file

import (
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/testkit"
)

func readOne(t *testing.T, text string) (*data.Record, error) {
	t.Helper()
	c, err := decode("cases", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if records := c.records(); len(records) == 1 {
		return records[0], nil
	}
	return nil, c.err()
}

const ownRecord = `{"id": "a", "prompt": "Name a hue.", "answer": "red", `

func TestKeysThatWouldBeIgnoredAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		ownRecord + `"shards": [{"shard": "a", "asistant": "b"}]}`:               `not spelled "assistant"`,
		ownRecord + `"shards": ["a"], "shard 2": "b"}`:                           `field "shard 2"`,
		ownRecord + `"turns": ["a", "b"]}`:                                       `only from "shards"`,
		ownRecord + `"must_pass": "maybe"}`:                                      "want true or false",
		ownRecord + `"must_pass": [true]}`:                                       "want true or false",
		ownRecord + `"must-pass": true}`:                                         `not spelled "must_pass"`,
		ownRecord + `"task": "math", "mustPass": true}`:                          `not spelled "must_pass"`,
		ownRecord + `"allways": [{"word": "a"}]}`:                                `not spelled "always"`,
		ownRecord + `"tool": {"name": "f"}}`:                                     `not spelled "tools"`,
		ownRecord + `"maxToolCalls": 3}`:                                         `not spelled "max_tool_calls"`,
		ownRecord + `"max_turn": 3}`:                                             `only a script with a "goal"`,
		ownRecord + `"mcpServers": {"a": 1}}`:                                    `only from "mcp"`,
		ownRecord + `"not_called": "f"}`:                                         `only from the record's "checks"`,
		ownRecord + `"task": "math", "tools": [{"name": "f"}]}`:                  "only the tasks custom and script have tools",
		ownRecord + `"task": "math", "mcp": ["server"]}`:                         "only the tasks custom and script have tools",
		ownRecord + `"task": "math", "always": [{"word": "a"}]}`:                 "only the tasks custom and script have checks",
		ownRecord + `"task": "math", "shards": [{"shard": "a", "checks": [1]}]}`: `shard 1: "checks" would be ignored`,
		ownRecord + `"shards": [{"shard": "a", "check": [1]}]}`:                  `not spelled "checks"`,
		ownRecord + `"shards": [{"shard": "a", "called": "f"}]}`:                 `only from "checks"`,
		ownRecord + `"shards": [{"shard": "a", "tools": [1]}]}`:                  "belongs on the record",
		"prompt,answer,shard 1,reply 1\np,a,s,x\n":                               `only from "assistant"`,
		"prompt,answer,shard 1,chek 1\np,a,s,x\n":                                `not spelled "check 1"`,
		ownRecord + `"sytsem": "Be brief."}`:                                     `not spelled "system"`,
		ownRecord + `"system_prompt": "Be brief."}`:                              `only from "system"`,
		ownRecord + `"playAll": true}`:                                           `not spelled "play_all"`,
		ownRecord + `"rubric": "It is kind."}`:                                   `only from the record's "checks"`,
		ownRecord + `"task": "math", "checks": [{"word": "a"}]}`:                 "only the tasks custom and script",
		"prompt,answer,shard 1,Check 1\np,a,s,x\n":                               `"check 1": "x": names no kind`,
		"prompt,answer,User 1\np,a,s\n":                                          "a script is graded only by checks",
		"prompt,answer,Groups\np,a,s\n":                                          `not spelled "group"`,
	} {
		if _, err := readOne(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
		if _, err := data.Parse([]byte(text), data.Position{}); text[0] == '{' && err != nil {
			t.Errorf("%s could not be read from a store: %v", text, err)
		}
	}
}

func TestUsersOwnKeysStillLoad(t *testing.T) {
	for _, text := range []string{
		ownRecord + `"tools": [], "turns": null, "tags": ["a"], "user": "kim", "answer_source": "wiki", "question_id": 3}`,
		ownRecord + `"goal": "test hues", "persona": "a painter", "must_pass": null}`,
		`{"id": "a", "turns": [{"user": "a", "note": "n", "_why": 1}], "owner": "kim", "tags": ["a"], "shards": []}`,
		"number,user 1,check 1,check 1 notes,user id,ticket 2,prompt\n1,a,word: a,n,7,t,\n",
		"prompt,answer,shard 1,check 1,shares,checked,user id,notes,tasks done,answered\np,a,s,,4,y,7,n,2,y\n",
	} {
		if _, err := readOne(t, text); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryFieldOfThePapersRecordsLoads(t *testing.T) {
	if records, err := Load(testkit.Shared(t, "instructions")); err != nil || len(records) == 0 {
		t.Errorf("got %d records and %v", len(records), err)
	}
}

func TestShardsAsAListInOneCell(t *testing.T) {
	for cell, want := range map[string][]string{
		`['a, b', "it's", 'say \'hi\' "x"\n\xe9']`:                       {"a, b", "it's", "say 'hi' \"x\"\né"},
		"['a' 'b'\n 'c']":                                                {"a", "b", "c"},
		`[{'shard_id': 1, 'shard': 'a'}, {'shard': 'b', 'wrong': None}]`: {"a", "b"},
		`[{"shard": "a"}, "b"]`:                                          {"a", "b"},
		"[draft] a\n[1] b":                                               {"[draft] a", "[1] b"},
		"[1, 2]":                                                         {"[1, 2]"},
		`['a', 'b', 'c`:                                                  nil,
	} {
		rec, err := readOne(t, "prompt,answer,shards\np,a,\""+strings.ReplaceAll(cell, `"`, `""`)+"\"\n")
		var got []string
		if err == nil {
			for _, s := range rec.Shards {
				got = append(got, s.Text)
			}
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v; want %q", cell, got, err, want)
		}
	}
}

// Conversations are found again by these bytes.
func TestAnAnswerKeepsItsStoredSpelling(t *testing.T) {
	for text, want := range map[string]string{
		`{"id": "a", "prompt": "p", "answer": "A"}`: `{"answer":"A","checks":[{"word":"A"}],"id":"a","prompt":"p","task":"custom","task_id":"a"}`,
		"prompt,answer,shards\np,\"['x', 'y']\",s\n": `{"answer":"['x', 'y']","checks":[{"word":"['x', 'y']"}],"prompt":"p",` +
			`"shards":[{"shard":"s","shard_id":1}],"task":"custom","task_id":"1"}`,
	} {
		rec, err := readOne(t, text)
		if err != nil || string(rec.Raw) != want {
			t.Fatalf("got %+v, %v; want %s", rec, err, want)
		}
		if checks, implied, _ := rec.Checks(); !implied || !strings.HasPrefix(string(checks[0]), `{"answer":`) {
			t.Errorf("the checks of %s are %s", text, checks)
		}
	}
}
