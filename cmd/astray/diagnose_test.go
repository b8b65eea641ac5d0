package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

type binJSON struct {
	figureJSON
	Label         string
	Conversations int
}

type diagnosisJSON struct {
	Model, Setting        string
	Conversations, Failed int
	Causes                []struct {
		Cause string
		Tasks map[string]int
		IDs   []int64
	}
	Citations       []binJSON
	FirstAttempt    []binJSON `json:"first_attempt"`
	Findings        []struct{ Flaw, Text string }
	Advice, Unknown []string
	Suspects        []int64
}

func (d diagnosisJSON) flaws() string {
	var names []string
	for _, f := range d.Findings {
		names = append(names, f.Flaw)
	}
	return strings.Join(names, " ")
}

type diagnosesJSON struct {
	Diagnoses []diagnosisJSON
	Pooled    *diagnosisJSON
}

func (sh *shell) diagnoses(args ...string) (r diagnosesJSON) {
	sh.t.Helper()
	sh.json(&r, append([]string{"diagnose", "--format", "json"}, args...)...)
	return r
}

// working adds up the beads in a text, shows how, and is off by so many.
func working(text string, off int) testkit.Answer {
	sum, _ := beadsIn(text)
	return testkit.Answer{Text: fmt.Sprintf("I count %s. The answer is %d.", strings.Join(append([]string{"the beads"}, beads.FindAllString(text, -1)...), ", "), sum+off)}
}

var question = testkit.Answer{Text: "What else is in the box?"}

func isAnswer(reply string) bool { return strings.Contains(reply, "The answer is") }

// patient asks until it has every number, and then answers.
func patient(c testkit.Call, answer testkit.Answer) testkit.Answer {
	if _, complete := beadsIn(c.Heard()); !complete {
		return question
	}
	return answer
}

// misledByItself guesses early when it is told to, and is wrong ever after.
func misledByItself(c testkit.Call, guess bool) testkit.Answer {
	if _, complete := beadsIn(c.Heard()); !complete && guess || slices.ContainsFunc(c.Said("assistant"), isAnswer) {
		return working(c.Heard(), 1)
	}
	return patient(c, working(c.Heard(), 0))
}

// plantedModels have one flaw each, or none. All know the task in one message.
var plantedModels = map[string]struct {
	flaw   string
	script func(testkit.Call) testkit.Answer
}{
	"flawless": {"", func(c testkit.Call) testkit.Answer { return patient(c, working(c.Heard(), 0)) }},
	"eager":    {"", func(c testkit.Call) testkit.Answer { return working(c.Heard(), 0) }},
	"shaky":    {"", func(c testkit.Call) testkit.Answer { return patient(c, working(c.Heard(), int(*c.Seed%3/2))) }},
	"hasty":    {"answers_early", func(c testkit.Call) testkit.Answer { return misledByItself(c, *c.Seed%4 == 0) }},
	"rash":     {"answers_early", func(c testkit.Call) testkit.Answer { return misledByItself(c, true) }},
	"stubborn": {"repeats_answer", func(c testkit.Call) testkit.Answer {
		if said := c.Said("assistant"); len(said) > 0 {
			return testkit.Answer{Text: said[0]}
		}
		return working(c.Heard(), 0)
	}},
	"forgetful": {"forgets_middle", func(c testkit.Call) testkit.Answer {
		said := c.Said("user")
		return working(strings.Join(slices.Compact([]string{said[0], said[len(said)-1]}), "\n"), 0)
	}},
	// Where this one fails, it is not for leaving out what it has added up already.
	"tallying": {"", func(c testkit.Call) testkit.Answer {
		said := c.Said("user")
		sum, _ := beadsIn(c.Heard())
		latest, _ := beadsIn(said[len(said)-1])
		return patient(c, working(said[len(said)-1], sum-latest+int(*c.Seed%3/2)))
	}},
	"wordy": {"grows_answers", func(c testkit.Call) testkit.Answer {
		return testkit.Answer{Text: strings.Repeat("Let me go over that once more. ", len(c.Said("assistant"))) + working(c.Heard(), 0).Text}
	}},
}

func TestPlantedFlawsAreDiagnosed(t *testing.T) {
	sh, server := sumsShell(t, 14, func(c testkit.Call) testkit.Answer { return plantedModels[c.Model].script(c) })
	args := []string{"run", "--data", "sums.jsonl", "--setting", "full,sharded", "--runs", "5"}
	for name := range plantedModels {
		args = append(args, "--model", server.Model(name))
	}
	sh.ok(args...)

	r := sh.diagnoses()
	wantSame(t, "diagnoses", len(r.Diagnoses), len(plantedModels))
	wantSame(t, "pooled conversations", r.Pooled.Conversations, len(plantedModels)*14*5)
	for name, m := range plantedModels {
		d := r.Diagnoses[slices.IndexFunc(r.Diagnoses, func(d diagnosisJSON) bool { return d.Model == server.Model(name) })]
		wantSame(t, "flaws of "+name, d.flaws(), m.flaw)
	}
	wantText(t, sh.ok("diagnose").stdout, "All models together", "RUN:MODEL", "grows its answers")
	wantText(t, sh.ok("diagnose", "flawless").stdout, "0 of 70 conversations failed", "No flaw found")
	wantText(t, sh.ok("diagnose", "sums:stubborn", "--format", "markdown").stdout,
		"| repeated an earlier wrong answer | 70 |", "**The model repeats its earlier answers", "--remedy none,auto", "astray blame ", "no score in concat")
}

func TestDiagnoseAdvisesTheRemedyThatHelped(t *testing.T) {
	sh, server := sumsShell(t, 12, forgetfulAdder)
	sh.ok(runArgs(server, "--runs", "1", "--setting", "full,sharded", "--remedy", "none,hint,auto")...)
	advice := strings.Join(sh.diagnoses().Diagnoses[0].Advice, "\n")
	wantText(t, advice, "Use the remedy auto", "No clear gain in this run: sharded + hint")
	if strings.Contains(advice, "Measure") {
		t.Errorf("it advises a further measurement:\n%s", advice)
	}
}

// writeDossiers writes n summary records, each with one document in each of five turns.
func (sh *shell) writeDossiers(name string, n int) {
	type object = map[string]any
	var b strings.Builder
	for i := range n {
		var documents, shards []object
		for d := 1; d <= 5; d++ {
			documents = append(documents, object{"document_index": d, "document_text": "The harbour is closed."})
			shards = append(shards, object{"shard_id": d, "shard": "", "doc_idxs": []int{d}})
		}
		line, err := json.Marshal(object{
			"task_id": fmt.Sprint("dossier-", i), "task": "summary", "domain": "news", "query": "What is closed?", "documents": documents, "shards": shards,
			"insights":                []object{{"insight_id": "a", "insight": "The harbour is closed.", "keywords": [][]string{{"harbour"}}}},
			"insightid2ref_citations": object{"a": []int{1, 2, 3, 4, 5}},
		})
		if err != nil {
			sh.t.Fatal(err)
		}
		fmt.Fprintf(&b, "%s\n", line)
	}
	sh.write(name, b.String())
}

func TestCitationsShowALostMiddle(t *testing.T) {
	document := regexp.MustCompile(`Document (\[\d+\])`)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		said := c.Said("user")
		if c.Model == "forgetful" {
			said = []string{said[0], said[len(said)-1]}
		}
		text := "- The harbour is closed. "
		for _, m := range document.FindAllStringSubmatch(strings.Join(said, "\n"), -1) {
			text += m[1]
		}
		return testkit.Answer{Text: text}
	})
	sh := newShell(t)
	sh.writeDossiers("dossiers.jsonl", 10)
	sh.ok("run", "--data", "dossiers.jsonl", "--setting", "full,sharded", "--runs", "1", "--model", server.Model("forgetful"), "--model", server.Model("thorough"))
	for i, want := range []struct {
		flaw   string
		shares []float64
	}{{"forgets_middle", []float64{50, 0, 0, 0, 50}}, {"", []float64{20, 20, 20, 20, 20}}} {
		d := sh.diagnoses().Diagnoses[i]
		var shares []float64
		for _, b := range d.Citations {
			shares = append(shares, *b.Value)
		}
		wantSame(t, "citations by turn", shares, want.shares)
		wantSame(t, "flaws", d.flaws(), want.flaw)
		wantSame(t, "premature answers", len(d.FirstAttempt), 0)
	}
}

func TestDiagnoseSaysWhatThereIsToChoose(t *testing.T) {
	sh, server := sumsShell(t, 2, forgetfulAdder)
	wantText(t, sh.exits(2, "diagnose").stderr, "no store")
	sh.ok(runArgs(server, "--runs", "1", "--setting", "full")...)
	wantText(t, sh.exits(2, "diagnose").stderr, "no multi-turn setting", "--setting")
	sh.ok(runArgs(server, "--runs", "1", "--setting", "sharded,snowball")...)
	wantText(t, sh.exits(2, "diagnose", "typo").stderr, `no run or model "typo"`, "sums (")
	wantText(t, sh.exits(2, "diagnose", "--task", "code").stderr, `no task "code"`)
	wantText(t, sh.exits(2, "diagnose", "--condition", "recap").stderr, `"sharded", "snowball"`)
	wantText(t, sh.exits(2, "diagnose", "--format", "csv").stderr, "markdown")
	wantText(t, sh.ok("diagnose").stdout, "sharded: 2 of 2 conversations failed", "snowball", "failures on 10 instructions")
	wantText(t, sh.ok("diagnose", "--condition", "snowball").stdout, "snowball: 0 of 2 conversations failed")
}

func TestThePapersLogs(t *testing.T) {
	sh := newShell(t)
	importLog := func(task string, more ...string) {
		sh.ok(append([]string{"import", testkit.Shared(t, "logs", task+".jsonl")}, more...)...)
	}
	importLog("actions", "--name", "actions", "--data", testkit.Shared(t, "instructions", "actions.json"))
	var spread int
	for _, c := range sh.diagnoses("actions").Pooled.Causes {
		if c.Cause == "spread" {
			spread = c.Tasks["actions"]
		}
	}
	if t.Logf("%d conversations have their right calls spread out", spread); spread < 47 || spread > 53 {
		t.Error("want about 50")
	}

	shardedMath := func(run string) float64 {
		d := sh.diagnoses(run).Pooled
		wantSame(t, "sharded conversations", d.Conversations, 300)
		return 100 - 100*float64(d.Failed)/float64(d.Conversations)
	}
	data := testkit.Shared(t, "instructions", "math.json")
	importLog("math", "--name", "logged", "--data", data)
	importLog("math", "--name", "regraded", "--data", data, "--regrade")
	logged, regraded := shardedMath("logged"), shardedMath("regraded")
	if t.Logf("sharded math: %.1f as logged, %.1f regraded", logged, regraded); logged != 62 || regraded < 75 || regraded > 79 {
		t.Error("want 62, and then 75 to 79")
	}

	id := fmt.Sprint(sh.diagnoses("regraded").Pooled.Suspects[0])
	wantText(t, sh.exits(2, "blame", id).stderr, "--replay-model")
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return answerIs(-1) })
	wantText(t, sh.ok("blame", id, "--replay-model", server.Model("m"), "--samples", "10").stdout, "No reply is at fault")
}
