package training

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// play returns a conversation about three shards. Each word of the script is a
// reply: ? asks, + is right, - is wrong; a last ~ is unsure, and a last / cut off.
func play(setting transcript.Setting, script string) conversation {
	c := conversation{Condition: transcript.Condition{Model: "m", Setting: setting}, shards: 3}
	for i, text := range strings.Fields(script) {
		t := transcript.Turn{
			User: fmt.Sprint("u", i), Shards: []int{i}, Last: i == 2 || sim.SettingOf(setting).SingleTurn,
			Steps:  transcript.Replied(transcript.Reply{Text: text}),
			Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Clarification, Sure: !strings.HasSuffix(text, "~")}},
		}
		if text[0] != '?' {
			t.Grade().Kind, t.Grade().Value = transcript.Attempt, new(float64(strings.Count(text, "+")))
		}
		if strings.HasSuffix(text, "/") {
			t.Reply().Finish = chat.CutOff
		}
		c.turns = append(c.turns, t)
	}
	return c
}

func replies(list []message) string {
	var texts []string
	for _, m := range list {
		if slices.Contains(acknowledgements, m.Content) {
			texts = append(texts, "ok")
		} else if m.Role == "assistant" {
			texts = append(texts, m.Content)
		}
	}
	return strings.Join(texts, " ")
}

func TestExamples(t *testing.T) {
	for _, c := range []struct {
		name, full string
		sharded    []string
		sft, dpo   []string
	}{
		{"asks, then answers", "+F", []string{"?a ?b +c"}, []string{"successful: ?a ?b +c"}, nil},
		{"ends wrong", "+F", []string{"?a ?b -c"}, []string{"repaired: ?a ?b +F"}, []string{"repaired: ?a ?b [+F > -c]"}},
		{"guesses, then recovers", "+F", []string{"-a ?b +c"}, []string{"repaired: ok ok +F"}, nil},
		{"is right before the end", "+F", []string{"-a +b"}, nil, nil},
		{"never answers", "+F", []string{"?a ?b ?c"}, []string{"repaired: ?a ?b +F"}, nil},
		{"fails in full too", "-F", []string{"?a ?b -c"}, nil, nil},
		{"unsure in full", "+F~", []string{"?a ?b -c"}, nil, nil},
		{"unsure", "-F", []string{"?a ?b +c~", "?a ?b -d", "?a ?x~ +e"}, nil, nil},
		{"cut off", "+F", []string{"?a ?b -c/"}, []string{"repaired: ?a ?b +F"}, nil},
		{
			"same history", "-F",
			[]string{"?a ?b +c", "?a ?b -d", "?a -e -f", "?x -y -z"},
			[]string{"successful: ?a ?b +c"},
			[]string{"answer: ?a ?b [+c > -d]", "question: ?a [?b > -e]"},
		},
		{"a late question is no better", "-F", []string{"?a ?b ?c", "?a ?b -d"}, nil, nil},
		{"a lucky guess is no better", "-F", []string{"+a", "-b ?c ?d"}, nil, nil},
	} {
		all := []conversation{play(sim.Full, c.full)}
		for _, script := range c.sharded {
			all = append(all, play(sim.Sharded, script))
		}
		var sft, dpo []string
		for _, e := range SFT(all) {
			sft = append(sft, e.Kind+": "+replies(e.Messages))
		}
		for _, e := range DPO(all) {
			dpo = append(dpo, fmt.Sprintf("%s: %s [%s > %s]", e.Kind, replies(e.Prompt), replies(e.Chosen), replies(e.Rejected)))
			if e.Prompt[len(e.Prompt)-1].Role != "user" {
				t.Errorf("%s: the prompt is %v", c.name, e.Prompt)
			}
		}
		if diff := cmp.Diff([][]string{c.sft, c.dpo}, [][]string{sft, dpo}); diff != "" {
			t.Errorf("%s:\n%s", c.name, diff)
		}
	}
}

func TestBenchmarksAreKnown(t *testing.T) {
	for _, c := range []struct{ id, data, want string }{
		{"sharded-spider-val-1-hard", "", "Spider"},
		{"wmt-news-1-de-en", "mine@1a2b3c4d", "WMT"},
		{"easy-math-1", "easy@v1,seed=4+mine@1a2b3c4d", "astray's built-in suites"},
		{"sharded-order-1", "easy@1a2b3c4d", ""},
	} {
		if got := benchmarkOf(store.Instruction{TaskID: c.id, Group: "g"}, store.Cell{Data: c.data}); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.id, c.data, got, c.want)
		}
	}
}
