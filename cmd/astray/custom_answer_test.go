package main

import "testing"

func TestShardKeepsTheMeaningOfAnAnswer(t *testing.T) {
	const prompt = "Pick a pet for me. I live in a flat. I want it to purr. The options are A) a cat B) a horse"
	for _, format := range []string{"jsonl", "csv", "yaml"} {
		sh := newShell(t)
		sh.write("prompts.csv", "id,prompt,answer,check\npet,"+prompt+",A,\nliteral,"+prompt+",A,word\n"+
			"either,"+prompt+`,"['A', 'B']",`+"\n")
		sh.write("draft", sh.ok("shard", "prompts.csv", "--format", format).stdout)
		sh.write("again", sh.ok("shard", "draft", "--format", format).stdout)
		sh.write("replies.csv", "id,reply\npet,B is a fine pet.\npet,The cat.\nliteral,B is a fine pet.\neither,B\n")
		const want = `"pet" answer_attempt 0` + "\n" + `"pet" answer_attempt 1` + "\n" +
			`"literal" answer_attempt 1` + "\n" + `"either" answer_attempt 1`
		for _, file := range []string{"prompts.csv", "draft", "again"} {
			if got := verdicts(t, sh.ok("grade", "--data", file, "replies.csv")); got != want {
				t.Errorf("%s, as %s:\n%s\nwant:\n%s", file, format, got, want)
			}
		}
	}
}

func TestAnAnswerThatIsNotCheckedAsOneIsAWarning(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.jsonl", `{"id": "a", "prompt": "p", "shards": ["p"], "answer": "red", "status": "kept"}`+"\n"+
		`{"id": "b", "prompt": "p", "shards": ["p"], "answer": "red", "checks": [{"contains": "hue"}]}`+"\n"+
		`{"id": "c", "prompt": "p", "shards": ["p"], "answer": "red", "check": "answer", "status": "kept"}`+"\n")
	out := sh.ok("data", "check", "cases.jsonl")
	wantText(t, out.stdout+out.stderr, `add "check": "answer"`, `"answer" is not checked`, "2 warnings")
}

func TestAllGivesNoPartialCredit(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.jsonl", `{"id": "a", "prompt": "Name two colours.", "checks": [{"all": [{"word": "red"}, {"word": "blue"}]}]}`)
	sh.write("replies.csv", "id,reply\na,Red and blue are two.\na,Red and green are two.\n")
	out := sh.ok("grade", "--data", "cases.jsonl", "replies.csv")
	wantSame(t, "verdicts", verdicts(t, out), `"a" answer_attempt 1`+"\n"+`"a" answer_attempt 0`)
	wantText(t, out.stdout, `failed word \"blue\"`)

	sh.write("cases.jsonl", `{"id": "a", "prompt": "p", "checks": [{"word": "red"}, {"all": [{"word": "blue"}]}]}`)
	wantText(t, sh.exits(2, "grade", "--data", "cases.jsonl", "replies.csv").stderr, `"all" must be the only check`)
}
