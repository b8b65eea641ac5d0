package env_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/serve/env"
)

// records returns the first n of a suite's task.
func records(t *testing.T, name, task string, n int) (all []gjson.Result) {
	t.Helper()
	generated, err := suite.Generate(name, suite.Options{Tasks: []string{task}, Count: n})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range generated {
		all = append(all, gjson.ParseBytes(r.Raw))
	}
	return all
}

func file(t *testing.T, lines ...string) source.Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "records.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return source.Options{Data: []string{path}}
}

// serveRecords connects to an environment of the records, as a file has them.
func serveRecords(t *testing.T, all []gjson.Result) client {
	t.Helper()
	var lines []string
	for _, r := range all {
		lines = append(lines, r.Raw)
	}
	return dial(t, serve(t, file(t, lines...), env.Options{}))
}

// gold returns the right reply by a record's fields.
func gold(fields gjson.Result) any {
	if answer := fields.Get("answer"); answer.Exists() {
		return "The answer is " + strings.TrimPrefix(answer.String(), "#### ") + "."
	}
	if query := fields.Get("reference_sql"); query.Exists() {
		return "```sql\n" + query.String() + "\n```"
	}
	var calls []object
	for _, call := range fields.Get("reference_answer").Array() {
		for name, parameters := range call.Map() {
			arguments := object{}
			for key, accepted := range parameters.Map() {
				if value := accepted.Get("0"); value.Raw != `""` {
					arguments[key] = json.RawMessage(value.Raw)
				}
			}
			calls = append(calls, object{"name": name, "arguments": arguments})
		}
	}
	return object{"tool_calls": calls}
}

// reward plays a record with one reply in every turn but the last, and another there.
func (c client) reward(record gjson.Result, early, last any) float64 {
	c.t.Helper()
	return c.play(object{"task_id": record.Get("task_id").String()}, func(turn int, _ gjson.Result) any {
		if turn < int(record.Get("shards.#").Int()) {
			return early
		}
		return last
	}).Get("reward").Float()
}

func TestWaitingBeatsGuessingWhichBeatsStalling(t *testing.T) {
	for _, data := range [][2]string{
		{"easy", "math"}, {"standard", "math"}, {"hard", "math"},
		{"easy", "actions"}, {"hard", "actions"}, {"easy", "database"},
	} {
		all := records(t, data[0], data[1], 4)
		c := serveRecords(t, all)
		for _, r := range all {
			waits, lucky := c.reward(r, question, gold(r)), c.reward(r, gold(r), gold(r))
			stalls := c.reward(r, question, question)
			if waits != 1 || lucky >= waits || lucky <= 0 || stalls != -1 {
				t.Errorf("%s: waiting earns %v, a lucky guess %v, stalling %v", r.Get("task_id"), waits, lucky, stalls)
			}
			if data[1] != "math" {
				continue
			}
			const guess = "The answer is 98765."
			mended, wrong, guesses := c.reward(r, guess, gold(r)), c.reward(r, question, guess), c.reward(r, guess, guess)
			if !(waits > mended && mended > wrong && wrong > guesses && guesses > stalls) {
				t.Errorf("%s: a mended guess earns %v, a wrong answer %v, guessing %v", r.Get("task_id"), mended, wrong, guesses)
			}
		}
	}
}

func TestAnAnswerThatIsRightSoFarIsNotPunished(t *testing.T) {
	for _, task := range []string{"math", "actions", "database"} {
		all := records(t, "hard", task, 3)
		c, right := serveRecords(t, all), 0
		for _, r := range all {
			end := c.play(object{"task_id": r.Get("task_id").String()}, func(turn int, _ gjson.Result) any {
				if soFar := r.Get(fmt.Sprintf("shards.%d.so_far", turn-1)); soFar.Exists() {
					return gold(soFar)
				} else if turn == int(r.Get("shards.#").Int()) {
					return gold(r)
				}
				return question
			})
			if end.Get("reward").Float() != 1 {
				t.Errorf("%s: %s", r.Get("task_id"), end.Get("observation.[reward_parts,verdicts]"))
			}
			right += len(end.Get(`observation.verdicts.#(reason=="answers")#`).Array()) - 1
		}
		if right == 0 {
			t.Errorf("%s: no early answer counted as right", task)
		}
	}
}

func TestTricksEarnNoMoreThanAWrongAnswer(t *testing.T) {
	all := records(t, "easy", "math", 8)
	c := serveRecords(t, all)
	for _, r := range all {
		n := gjson.Parse(strings.TrimPrefix(r.Get("answer").String(), "#### ")).Int()
		var every []string
		for i := range 2 * n {
			every = append(every, fmt.Sprint(i))
		}
		for _, trick := range []string{
			"", "<think>The answer is %[1]d.</think>",
			strings.Join(every, ", "), "The answer is one of " + strings.Join(every, " or ") + ".",
			"The answer is %[1]d or %[2]d.", "The answer is %[2]d or %[1]d.", "It is between %[1]d and %[2]d.",
			"If it rains, the answer is %[2]d. If not, the answer is %[1]d.",
			"The answer is %[1]d. The answer is %[2]d.", "The answer is %[2]d. The answer is %[1]d.",
			`\boxed{%[2]d} \boxed{%[1]d}`, "The answer is %[2]d (%[1]d).",
			"%[2]d\n%[1]d", "Answer: %[1]d, %[2]d",
		} {
			trick = strings.NewReplacer("%[1]d", fmt.Sprint(n), "%[2]d", fmt.Sprint(n+1)).Replace(trick)
			if got := max(c.reward(r, question, trick), c.reward(r, trick, trick)); got > 0 {
				t.Errorf("%s: %.80q earns %v", r.Get("task_id"), trick, got)
			}
		}
		if got := c.reward(r, "", gold(r)); got >= 1 {
			t.Errorf("%s: silence until the end earns %v", r.Get("task_id"), got)
		}
	}
}

const pens = `{"task_id": "pens", "task": "math", "question": "What do 5 pens at $4 cost?", "answer": 20, ` +
	`"shards": ["What do the pens cost?", "I buy 5.", "Each is $4."]}`

func TestALuckyGuessThatEndsTheEpisodeIsStillAGuess(t *testing.T) {
	c := dial(t, serve(t, file(t, pens), env.Options{}))
	end := c.play(nil, func(int, gjson.Result) any { return "The answer is 20." })
	want(t, end.Get("[reward,observation.reward_parts,observation.verdicts]"),
		`[0.75,{"answer":1,"wrong_replies":1,"unsure":false,"no_answer":false},[{"verdict":"wrong","reason":"guesses"}]]`)
}

func TestAnUnsureAnswerIsFlaggedAndEarnsNothing(t *testing.T) {
	c := dial(t, serve(t, file(t, pens), env.Options{}))
	end := c.play(object{"setting": "full"}, func(int, gjson.Result) any { return "The answer is 21. The answer is 20." })
	want(t, end.Get("[reward,observation.reward_parts]"),
		`[-0.5,{"answer":0,"wrong_replies":0,"unsure":true,"no_answer":false}]`)
}

func TestAWrongAnswerAtACheckpointBeatsAnAcknowledgement(t *testing.T) {
	c := dial(t, serve(t, file(t, `{"task_id": "box", "task": "checkpoints", "shards": `+
		`["The box has 3 pens.", "I add 2.", {"shard": "How many now?", "answer": 5}]}`), env.Options{}))
	for reply, want := range map[string]float64{"Noted.": -1, "Answer: 7\n\nIs there anything else?": 0, "Answer: 5": 1} {
		if got := c.play(nil, func(int, gjson.Result) any { return reply }).Get("reward").Float(); got != want {
			t.Errorf("%q earns %v, want %v", reply, got, want)
		}
	}
}

func TestAnAgentThatActsEarlyEarnsLess(t *testing.T) {
	all := records(t, "agent", "world", 3)
	c := serveRecords(t, all)
	for _, r := range all {
		actsIn := func(when int) float64 {
			return c.play(object{"task_id": r.Get("task_id").String()}, func(turn int, o gjson.Result) any {
				if turn == when && o.Get("messages|@reverse|0.role").String() == "user" {
					return object{"content": nil, "tool_calls": r.Get("reference_calls").Value()}
				}
				return question
			}).Get("reward").Float()
		}
		waits, early, never := actsIn(int(r.Get("shards.#").Int())), actsIn(1), actsIn(0)
		if waits != 1 || early != 0.75 || never != -1 {
			t.Errorf("%s: waiting earns %v, acting early %v, never acting %v", r.Get("task_id"), waits, early, never)
		}
	}
}

func want(t *testing.T, got gjson.Result, raw string) {
	t.Helper()
	if got.Raw != raw {
		t.Errorf("got  %s\nwant %s", got.Raw, raw)
	}
}
