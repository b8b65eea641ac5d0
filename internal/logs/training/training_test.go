package training

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/transcript"
)

// results are those of the replies in a script, by their first character.
var results = map[byte]sofar.Result{
	'?': {Verdict: sofar.Right, Reason: sofar.Asks},
	'+': {Verdict: sofar.Right, Reason: sofar.Answers},
	'!': {Verdict: sofar.Wrong, Reason: sofar.Guesses},
	'-': {Verdict: sofar.Wrong, Reason: sofar.Fails},
	'~': {Verdict: sofar.Unknown},
}

// play returns a conversation about three shards. Each word of the script is a reply.
func play(setting transcript.Setting, script string) conversation {
	c := conversation{Condition: transcript.Condition{Model: "m", Setting: setting}}
	for i, text := range strings.Fields(script) {
		c.turns = append(c.turns, transcript.Turn{
			User: fmt.Sprint("u", i), Shards: []int{i}, Last: i == 2, Steps: transcript.Replied(transcript.Reply{Text: text}),
		})
		c.results = append(c.results, results[text[0]])
	}
	c.allTold = c.tellsAll(3)
	return c
}

// describe returns each example as its kind, the replies in its prompt, and those to learn from.
func describe(examples []example) (lines []string) {
	for _, e := range choose(examples, make(map[string]bool)) {
		words := []string{e.Kind + ":"}
		for _, m := range slices.Concat(e.Prompt, e.Completion, e.Chosen, e.Rejected) {
			if slices.Contains(acknowledgements, m.Content) {
				words = append(words, "ok")
			} else if m.Role == "assistant" {
				words = append(words, m.Content)
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestExamples(t *testing.T) {
	for _, c := range []struct{ name, full, sharded, sft, dpo string }{
		{"asks, then answers", "+F", "?a ~b +c", "full: +F, question: ?a, answer: ?a ~b +c", ""},
		{"ends wrong", "+F", "~a ~b -c", "full: +F, repaired: ~a ~b +F", "repaired: ~a ~b +F -c"},
		{"guesses, then recovers", "+F", "!a ~b +c", "full: +F, answer: !a ~b +c, waited: ok ~b +F, wait: ok", ""},
		{"is right so far, then wrong so far", "+F", "+a -b ~c", "full: +F, answer: +a", ""},
		{"ends by luck", "+F", "!a !b", "full: +F", ""},
		{"fails in full too", "-F", "!a !b -c", "", ""},
		{"unsure in full", "~F", "!a !b -c", "", ""},
		{"a question is not better than what may be right", "-F", "?a, ~b", "question: ?a", ""},
		{
			"same history", "-F", "?a ~b +c, ?a ~b -d, !e ~f -g",
			"question: ?a, answer: ?a ~b +c", "answer: ?a ~b +c -d, question: ?a !e",
		},
	} {
		all := []conversation{play(sim.Full, c.full)}
		for script := range strings.SplitSeq(c.sharded, ",") {
			all = append(all, play(sim.Sharded, script))
		}
		got := []string{strings.Join(describe(SFT(all)), ", "), strings.Join(describe(DPO(all)), ", ")}
		if diff := cmp.Diff([]string{c.sft, c.dpo}, got); diff != "" {
			t.Errorf("%s:\n%s", c.name, diff)
		}
	}
}

func TestBenchmarksAreKnown(t *testing.T) {
	const builtIn = "astray's built-in suites"
	want := map[string]string{
		"sharded-spider-val-1-hard": "Spider", "wmt-news-1-de-en": "WMT",
		"sharded-order-1": "", "easy-math-1": "", "demo-order-1": "", "demo-s1-math-1": "", "mine-s0-math-1": "",
	}
	for _, name := range suite.Names() {
		records, err := suite.Generate(name, suite.Options{Seed: -7, Count: 1})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range records {
			want[r.ID] = builtIn
		}
	}
	for id, name := range want {
		if got := benchmarkOf(id); got != name {
			t.Errorf("%s: got %q, want %q", id, got, name)
		}
	}
}
