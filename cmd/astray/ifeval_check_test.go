package main

import "testing"

func TestGradeAppliesIFEvalChecksFromAnyFile(t *testing.T) {
	sh := newShell(t)
	sh.write("replies.jsonl", `{"task_id": "a", "reply": "- Tea\n- Milk"}
{"task_id": "a", "reply": "- Tea\n- Milk\n- Jam"}
{"task_id": "a", "reply": "- Tea, hot\n- Milk"}
`)
	for name, content := range map[string]string{
		"custom.jsonl": `{"task_id": "a", "task": "custom", "prompt": "List two things.", "shards": ["list", "two"], "checks": [` +
			`{"ifeval": {"id": "punctuation:no_comma", "kwargs": {"num_words": null}}}, {"ifeval": ` +
			`{"id": "detectable_format:number_bullet_lists", "kwargs": {"num_bullets": 2}, "loose": true}}]}`,
		"script.yaml": `- task_id: a
  task: script
  turns: [List two things.]
  always:
    - ifeval: punctuation:no_comma
    - ifeval: {id: "detectable_format:number_bullet_lists", kwargs: {num_bullets: 2}, loose: true}
`,
		"script.csv": `id,user 1,check 1
a,List two things.,"ifeval: punctuation:no_comma
ifeval: {id: detectable_format:number_bullet_lists, kwargs: {num_bullets: 2}, loose: true}"
`,
	} {
		sh.write(name, content)
		out := sh.ok("grade", "--data", name, "replies.jsonl")
		want := `"a" discussion 1` + "\n" + `"a" discussion 1` + "\n" + `"a" discussion 0`
		if name == "custom.jsonl" {
			want = `"a" answer_attempt 1` + "\n" + `"a" answer_attempt 1` + "\n" + `"a" answer_attempt 0.5`
		}
		wantSame(t, name, verdicts(t, out), want)
		wantText(t, out.stdout, "ifeval punctuation:no_comma", "1 comma, not 0")
	}
}

func TestABadIFEvalCheckIsNamed(t *testing.T) {
	sh := newShell(t)
	for check, want := range map[string]string{
		`{id: "startend:quotation", lose: true}`: `"loose": true`,
		`startend:end_checker`:                   "kwarg end_phrase is missing",
	} {
		sh.write("bad.yaml", "- task_id: a\n  task: script\n  turns: [Hi]\n  always:\n    - ifeval: "+check+"\n")
		out := sh.exits(2, "data", "check", "bad.yaml")
		wantText(t, out.stdout+out.stderr, "bad.yaml:", want)
	}
}
