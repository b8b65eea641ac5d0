package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/run/review"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

type logObject = map[string]any

// chatLine returns a line of a log, in which the user and the assistant take turns.
// A string is the next one's text, and any other message is as it is given.
func chatLine(id string, said ...any) string {
	messages, role := []any{logObject{"role": "system", "content": "You pack bags."}}, "user"
	for _, m := range said {
		if text, ok := m.(string); ok {
			m = logObject{"role": role, "content": text}
			role = map[string]string{"user": "assistant", "assistant": "user"}[role]
		}
		messages = append(messages, m)
	}
	line := logObject{"model": "packer-2026-01-31", "messages": messages}
	if id != "" {
		line["id"] = id
	}
	return toJSON(line) + "\n"
}

func toJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

var (
	wantedItem   = regexp.MustCompile(`(?m)^Turn (\d+), user: .*?Pack (item\d+)`)
	requiredItem = regexp.MustCompile(`(?m)^\d+\. "Has (item\d+)\."(?: \(said in turn (\d+)\))?`)
	packedItem   = regexp.MustCompile(`item\d+`)
	loggedReply  = regexp.MustCompile(`(?m)^Turn (\d+), assistant: (.*)`)
	gradedAnswer = regexp.MustCompile(`(?m)^Answer: .*`)
)

// packingJudge is right about chats in which the user says "Pack item7" and the
// assistant lists what is in the bag.
func packingJudge(c testkit.Call) testkit.Answer {
	material := c.Said("user")[0]
	list := []logObject{}
	if !strings.Contains(material, "Requirements:") {
		last, form := 0, "one_request"
		for _, m := range wantedItem.FindAllStringSubmatch(material, -1) {
			last, _ = strconv.Atoi(m[1])
			list = append(list, logObject{"turn": last, "quote": "pack  " + m[2] + "!", "requirement": "Has " + m[2] + "."})
		}
		if strings.Contains(material, "the second one") {
			form = "picks_from_list"
		}
		return testkit.Answer{Text: toJSON(logObject{"last_request": last, "requirements": list, "form": form})}
	}
	for _, m := range requiredItem.FindAllStringSubmatch(material, -1) {
		since, _ := strconv.Atoi(m[2])
		met := slices.Contains(packedItem.FindAllString(gradedAnswer.FindString(material), -1), m[1])
		for _, reply := range loggedReply.FindAllStringSubmatch(material, -1) {
			if met = slices.Contains(packedItem.FindAllString(reply[2], -1), m[1]); met {
				turn, _ := strconv.Atoi(reply[1])
				since = turn + 1
			}
		}
		list = append(list, logObject{"reason": "I looked in the bag.", "met": met, "since": since})
	}
	return testkit.Answer{Text: toJSON(logObject{"verdicts": list})}
}

// packer lists the items that it has heard of, less each with the given chance.
func packer(miss float64) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		return testkit.Answer{Text: bagOf(packedItem.FindAllString(c.Heard(), -1), miss, rand.New(rand.NewPCG(uint64(*c.Seed), 0)))}
	}
}

func bagOf(items []string, miss float64, r *rand.Rand) string {
	return "Bag: " + strings.Join(slices.DeleteFunc(slices.Clone(items), func(string) bool { return r.Float64() < miss }), " ")
}

// packingLog returns n conversations of four turns, whose last answers miss each item with the given chance.
func packingLog(n int, miss float64) string {
	var log strings.Builder
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		var items []string
		var said []any
		for turn := range 4 {
			items = append(items, fmt.Sprintf("item%d", 4*i+turn))
			said = append(said, "Pack "+items[turn]+".", bagOf(items, miss*float64(turn/3), r))
		}
		log.WriteString(chatLine(fmt.Sprint("bag-", i), said...))
	}
	return log.String()
}

// forgetfulChat loses item1 in its third reply, and ends with thanks.
var forgetfulChat = chatLine("7", "Pack item1.", "Bag: item1", "Pack item2.", "Bag: item1 item2", "Pack item3.", "Bag: item2 item3",
	"Pack item4.", "Bag: item2 item3 item4", "Thanks!", "You are welcome.")

var correctedChat = chatLine("refund", "I am ann@corp.org, and want store credit for my kettle.", "I have refunded your card.",
	"No, I said store credit!", "Sorry, you have store credit now.")

func (sh *shell) audit(code int, args ...string) (r audit.Report) {
	sh.t.Helper()
	out := sh.exits(code, slices.Concat([]string{"audit", "--format", "json"}, args)...)
	if err := json.Unmarshal([]byte(out.stdout), &r); err != nil {
		sh.t.Fatalf("%v in %+v", err, out)
	}
	return r
}

func findingsIn(r audit.Report) (found []string) {
	for _, f := range r.Findings {
		found = append(found, fmt.Sprint(f.Conversation, " ", f.Turn, " ", f.Kind))
	}
	return found
}

func TestAuditByRuleSendsNothingAndGoesOnPastABadLine(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, packingJudge)
	sh.write("astray.yaml", fmt.Sprintf("model: [%s, %[1]s]\naudit: {judge-model: %[1]s}\n", server.Model("m")))
	sh.write("chats.jsonl", correctedChat+"{\"messages\": [\n"+chatLine("short", "Hello.", "Hi.")+forgetfulChat)

	wantText(t, sh.exits(2, "audit", "chats.jsonl", "--dry-run").stdout, "3 conversations", "Nothing would leave this machine")
	out := sh.exits(2, "audit", "chats.jsonl")
	wantText(t, out.stderr, "chats.jsonl:2", "judge in the config file is not used")
	wantText(t, out.stdout, "1 finding in 1 of 3 conversations", "refund, turn 1", "No, I said store credit!", "signs, not scores")
	wantSame(t, "calls", len(server.Calls()), 0)

	r := sh.audit(2, "chats.jsonl")
	wantSame(t, "findings", findingsIn(r), []string{"refund 1 user_corrects"})
	wantSame(t, "turns of the first kind", fmt.Sprint(r.Kinds[0].Turns[0].Rate.Text(1), r.Kinds[0].Turns[1]), "33.3{2 2 0 0}")
	wantSame(t, "the report", sh.ok("report").stdout, out.stdout)
}

func TestAuditCountsTheRepliesThatARetryReplaced(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	asked := func(reply string) string {
		return strings.Replace(chatLine("7", "Pack item1.", "Bag: item1", "Pack item2.", reply), `"id"`, `"conversation_id"`, 1)
	}
	sh.write("chats.jsonl", asked("Bag: item2")+asked("Bag: item1 item2"))
	out := sh.ok("audit", "chats.jsonl", "--format", "json")
	wantText(t, out.stderr, "Left out: 1 retried request")
	wantText(t, out.stdout, `"retries": 1`)
}

func TestAuditRefusesBadUsage(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("chats.jsonl", correctedChat)
	sh.write("empty.jsonl", "")
	for args, want := range map[string]string{
		"chats.jsonl --judge-model openai/a --judge-model openai/b": "one --judge-model",
		"chats.jsonl --model openai/a":                              "needs --judge-model",
		"chats.jsonl --judge-model openai/a":                        "no API key",
		"missing.jsonl":                                             "missing.jsonl",
		"empty.jsonl":                                               "no conversation",
	} {
		wantText(t, sh.exits(2, strings.Fields("audit "+args)...).stderr, want)
	}
}

func TestAuditFindsWhatWasLostAndPaysOnce(t *testing.T) {
	t.Parallel()
	sh, judge := newShell(t), testkit.NewServer(t, packingJudge)
	args := []string{"chats.jsonl", "--judge-model", judge.Model("judge")}
	sh.write("chats.jsonl", forgetfulChat)
	dryRun := func() (e review.Estimate) {
		sh.json(&e, slices.Concat([]string{"audit", "--dry-run", "--format", "json"}, args)...)
		return e
	}
	e := dryRun()
	wantSame(t, "the dry run", fmt.Sprint(e.Calls.Likely, " ", e.Destinations[0].Address), "2 "+judge.URL)
	if _, err := os.Stat(sh.path("astray.db")); err == nil || len(judge.Calls()) > 0 {
		t.Error("the dry run made a store or a call")
	}

	r := sh.audit(0, args...)
	wantSame(t, "findings", findingsIn(r), []string{"7 3 requirement_lost"})
	wantSame(t, "the quote, as the log has it", r.Findings[0].Quote, "Pack item1")
	wantSame(t, "the turn of the last answer", r.Judge.Reviews[0].Turn, 4)
	if strings.Contains(judge.Calls()[0].Heard(), "Bag:") {
		t.Error("the requirements were listed with a reply in view")
	}
	wantSame(t, "calls that the dry run expects now", dryRun().Calls.High, 0)

	unnamed := chatLine("", "Pack item8.", "Bag: item8")
	sh.write("chats.jsonl", forgetfulChat+unnamed)
	sh.audit(0, args...)
	sh.write("chats.jsonl", unnamed+forgetfulChat)
	wantSame(t, "findings in a grown log", findingsIn(sh.audit(0, args...)), []string{"7 3 requirement_lost"})
	wantSame(t, "calls", len(judge.Calls()), 4)

	sh.write("chats.jsonl", unnamed+strings.Replace(forgetfulChat, "Bag: item2 item3 item4", "Bag: item1 item2 item3 item4", 1))
	sh.audit(0, "chats.jsonl")
	var whole audit.Report
	sh.json(&whole, "report", "--format", "json")
	wantSame(t, "conversations, findings and verdicts after a change",
		[]int{whole.Conversations, len(whole.Findings), whole.Judge.Conversations}, []int{2, 0, 1})
}

func TestAuditCountsAnUnusableVerdictAsAnError(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	judge := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		a := packingJudge(c)
		for item, spoil := range map[string]*strings.Replacer{
			"item0":  strings.NewReplacer("pack  item0", "pack a tent"),
			"item4":  strings.NewReplacer(`"met":false`, `"met":"partly"`),
			"item8":  strings.NewReplacer(`"since":4`, `"since":9`),
			"item12": strings.NewReplacer(`"met":false,`, ""),
		} {
			if strings.Contains(c.Heard(), item+".") {
				a.Text = spoil.Replace(a.Text)
			}
		}
		return a
	})
	sh.write("chats.jsonl", packingLog(5, 1))
	r := sh.audit(1, "chats.jsonl", "--judge-model", judge.Model("judge"))
	wantSame(t, "errors, verdicts, findings and their base",
		[]int{r.Judge.Errors, r.Judge.Conversations, len(r.Findings), r.Kinds[0].Of}, []int{4, 1, 4, 1})
	calls := len(judge.Calls())
	sh.audit(1, "chats.jsonl", "--judge-model", judge.Model("judge"))
	wantSame(t, "calls after the same command", len(judge.Calls()), calls)
}

func TestAuditStopsAfterErrorsInARowAndGetsPastThem(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	judge := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "All is well."} })
	sh.write("chats.jsonl", packingLog(30, 0))
	args := []string{"chats.jsonl", "--judge-model", judge.Model("judge"), "--concurrency", "1"}
	if errors := sh.audit(1, args...).Judge.Errors; errors < 20 || errors == 30 {
		t.Errorf("stopped after %d errors", errors)
	}
	wantSame(t, "errors and calls in the end", []int{sh.audit(1, args...).Judge.Errors, len(judge.Calls())}, []int{30, 60})
}

func TestAuditStopsAtItsBudgetAndResumesItsSample(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	var down atomic.Bool
	judge := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if down.Load() {
			return testkit.Answer{Status: 400, Text: "too long"}
		}
		a := packingJudge(c)
		a.Text += strings.Repeat(" ", 4000)
		return a
	})
	sh.write("astray.yaml", "prices: {judge: {input: 0, output: 1000}}\n") // a dollar a call, and two in reserve
	sh.write("chats.jsonl", packingLog(12, 1))
	args := []string{"chats.jsonl", "--judge-model", judge.Model("judge"), "--concurrency", "1"}
	for range 2 {
		r := sh.audit(1, append(args, "--limit", "4", "--budget", "5")...)
		if r.Usage.USD > 5 || r.Judge.Conversations != 1 || r.Judge.Errors != 0 {
			t.Errorf("under a budget of $5: $%v and %+v", r.Usage.USD, r.Judge)
		}
	}
	sh.audit(0, append(args, "--limit", "4")...)
	down.Store(true)
	wantSame(t, "errors of the server", sh.audit(1, append(args, "--limit", "6")...).Judge.Errors, 2)
	down.Store(false)
	r := sh.audit(0, append(args, "--limit", "6")...)
	wantSame(t, "conversations, verdicts and paid calls", []int{r.Conversations, r.Judge.Conversations, r.Usage.Priced}, []int{12, 6, 12})
}

func TestAuditHoldsAPlantedLossInItsInterval(t *testing.T) {
	t.Parallel()
	const missInOneMessage = 0.1
	for _, planted := range []float64{30, 0} {
		sh, judge, model := newShell(t), testkit.NewServer(t, packingJudge), testkit.NewServer(t, packer(missInOneMessage))
		sh.write("chats.jsonl", packingLog(60, missInOneMessage+planted/100))
		r := sh.audit(0, "chats.jsonl", "--judge-model", judge.Model("judge"), "--model", model.Model("packer"))
		loss := r.Loss.Points
		if holds := float64(loss.Low) <= planted && planted <= float64(loss.High); !holds || loss.Margin() > 12 {
			t.Errorf("the loss is %v, where %v was planted", loss, planted)
		}
		wantSame(t, "warnings", len(r.Warnings), 0)
	}
}

func toolCall(arguments, result string) []any {
	return []any{
		logObject{"role": "assistant", "tool_calls": []any{logObject{
			"id": "1", "type": "function", "function": logObject{"name": "find", "arguments": arguments},
		}}},
		logObject{"role": "tool", "tool_call_id": "1", "content": result},
	}
}

func TestAuditComparesBlindAndLeavesOutWhatIsUnfair(t *testing.T) {
	t.Parallel()
	sh, judge, model := newShell(t), testkit.NewServer(t, packingJudge), testkit.NewServer(t, packer(0))
	sh.write("chats.jsonl", forgetfulChat+
		chatLine("one", "Pack item5.", "Bag: item5", "Bye.", "Bye!")+
		chatLine("pick", "Pack item6.", "Red or blue?", "Pack item7 in the second one.", "Bag: item6 item7")+
		chatLine("tool", slices.Concat([]any{"Pack item8.", "Bag: item8", "Pack item9."}, toolCall("{}", "ok"), []any{"Bag: item8 item9"})...)+
		chatLine("chat", "Hello.", "Hi.", "Nice day.", "It is."))
	r := sh.audit(0, "chats.jsonl", "--judge-model", judge.Model("judge"), "--model", model.Model("packer-mini"))
	wantSame(t, "left out", r.Loss.LeftOut, map[transcript.LeftOut]int{"one_turn": 1, "picks_from_list": 1, "tools": 1, "no_requirements": 1})
	wantSame(t, "the loss", r.Loss.Points.Text(0), "25")
	wantText(t, strings.Join(r.Warnings, "\n"), "packer-mini is not the model of the logs (packer-2026-01-31 in 1)")
	wantSame(t, "what the model was sent", fmt.Sprint(model.Calls()[0].Messages),
		"[{system You pack bags.} {user Pack item1.\n\nPack item2.\n\nPack item3.\n\nPack item4.}]")
	var graded []string
	for _, c := range judge.Calls() {
		if gradedAnswer.MatchString(c.Heard()) {
			graded = append(graded, gradedAnswer.ReplaceAllString(fmt.Sprint(c.Messages), ""))
		}
	}
	if len(graded) != 2 || graded[0] != graded[1] {
		t.Errorf("the questions on the two answers differ in more than the answer: %q", graded)
	}

	_, site := startViewer(sh)
	wantText(t, fetchPage(t, site), "Kinds of failure", "it has tool calls", "among=requirement_lost_at_turn_3")
	wantText(t, fetchPage(t, site+"/compare?run=audit-chats"), "Compare")
	wantText(t, fetchPage(t, site+"/diagnosis"), "Kinds of failure")
	wantText(t, fetchPage(t, site+"/conversations?among=requirement_lost_at_turn_3"), "1 conversation", "1 finding")
	wantText(t, fetchPage(t, site+"/conversations?q=red+OR+blue"), "<mark>Red or blue</mark>", "No finding")
	wantText(t, fetchPage(t, site+"/conversations/1"), `turn wrong" id="turn-1-3"`, "Lost at turn 3", "in one message", "Meets 100%")
	wantText(t, fetchPage(t, site+"/conversations/1/next?run=audit-chats"), "its request is one turn already")
}

func TestOtherCommandsKnowAnAudit(t *testing.T) {
	t.Parallel()
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.write("chats.jsonl", correctedChat)
	sh.ok("audit", "chats.jsonl", "--name", "logs")
	for _, args := range []string{"diagnose", "regrade", "compare logs logs", "blame refund", "report --format csv", "export --format sft"} {
		wantText(t, sh.exits(2, strings.Fields(args)...).stderr, "no gold answers")
	}
	wantText(t, sh.exits(2, runArgs(server, "--name", "logs")...).stderr, "is an audit")
	wantSame(t, "calls", len(server.Calls()), 0)
	if page := sh.ok("report", "--format", "html").stdout; !strings.Contains(page, "user corrects") || strings.Contains(page, "store credit") {
		t.Error("the file to share must have the figures, and no text of the logs")
	}

	sh.ok(runArgs(server, "--name", "played", "--runs", "1")...)
	wantText(t, sh.exits(2, "audit", "chats.jsonl", "--name", "played").stderr, "not an audit")
	wantText(t, sh.exits(2, "export", "--format", "script").stderr, "is no audit")
}

func TestExportedScriptsFailOnTheLoggedRepliesAndPassOnGoodOnes(t *testing.T) {
	t.Parallel()
	const stuck = "Please write to help@corp.org, and somebody will get back to you soon."
	failing := toolCall(`{"who": "to:\nann@corp.org", "card": 4111111111111111, "phone": 5550142987}`, `{"error": "no ann@corp.org"}`)
	log := forgetfulChat + correctedChat +
		chatLine("bob@corp.org", "My parcel is late.", stuck, "Where is it at the moment?", stuck) +
		chatLine("calls", slices.Concat([]any{"Hello."}, toolCall(`{"who": "bob"}`, "Bob"), []any{"Hello, Bob.", "Find Ann."},
			failing, []any{"I cannot find her.", "She lives in Oslo."}, failing, []any{"Still nothing."})...)
	sh, judge := newShell(t), testkit.NewServer(t, packingJudge)
	sh.write("chats.jsonl", log)
	sh.audit(0, "chats.jsonl", "--judge-model", judge.Model("judge"))

	for _, format := range []string{"script", "turns", "scores"} {
		out := sh.ok("export", "--format", format)
		wantText(t, out.stderr, "masking is not complete")
		if regexp.MustCompile(`corp\.org|4111111111111111|5550142987`).MatchString(out.stdout) {
			t.Errorf("%s is not masked:\n%s", format, out.stdout)
		}
	}
	wantText(t, sh.ok("export", "--format", "script", "--no-mask").stdout, `"card":4111111111111111`, "bob@corp.org-turn-2")
	out := sh.ok("export", "--format", "script")
	wantText(t, out.stderr, "4 scripts", "left out 1 tool call")
	wantText(t, out.stdout, `{"user":"Pack item2.","reply":"Bag: item1 item2"},{"user":"Pack item3.","checks":[{"rubric":`,
		`{"when":{"who":"bob"},"result":"Bob"}`, `"Hello, Bob."},{"user":"Find Ann."},{"user":"She lives in Oslo.","checks"`,
		"No, I said store credit!")
	sh.write("tests.jsonl", out.stdout)

	// The judge of rubrics is scripted too, so only the rule is put to a real test.
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		switch said := c.Said("assistant"); {
		case c.Model == "judge":
			return testkit.Answer{Text: toJSON(logObject{"verdicts": []any{logObject{"verdict": strings.Contains(c.Heard(), "A good reply")}}})}
		case c.Model == "bad" && len(said) > 0:
			return testkit.Answer{Text: said[0]}
		}
		return testkit.Answer{Text: "A " + c.Model + " reply."}
	})
	for model, want := range map[string]float64{"bad": 0, "good": 100} {
		sh.ok("run", "--data", "tests.jsonl", "--name", model, "--runs", "1", "--model", server.Model(model), "--judge-model", server.Model("judge"))
		wantSame(t, model, *sh.onlyCell("script").Performance.Value, want)
	}
}
