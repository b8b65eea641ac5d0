package checkpoints

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

type fields = gradetest.Fields

// asking returns a record that asks one question for each gold.
func asking(match, question string, golds ...any) fields {
	shards := []any{"Keep track."}
	for _, gold := range golds {
		shards = append(shards, fields{"shard": question, "answer": gold})
	}
	return fields{"shards": shards, "match": match, "options": []string{"Ana", "Ben", "Cy", "Di", "cheers"}}
}

// marks returns the verdicts: "+" for a pass and "-" for a failure, with "?" if unsure.
func marks(score *transcript.Score) (marks string) {
	for _, c := range score.Checks {
		marks += map[bool]string{true: "+", false: "-"}[c.Passed] + map[bool]string{true: "?"}[c.Unsure]
	}
	return marks
}

func checked(t *testing.T, record fields, reply transcript.Reply, inFull bool) *transcript.Score {
	t.Helper()
	p := gradetest.Problem(t, Load, record).(task.Checker)
	turns := []transcript.Turn{{Shards: []int{1}, Steps: transcript.Replied(reply)}}
	score, err := p.CheckTurn(t.Context(), task.Env{}, turns)
	if inFull {
		score, err = p.CheckEnd(t.Context(), task.Env{}, turns, transcript.AllSaid)
	}
	if err != nil {
		t.Fatal(err)
	}
	return score
}

// Each reply is also read as the answer to the second question of three in one message.
func TestRepliesAreReadAlikeInBothSettings(t *testing.T) {
	for _, c := range []struct {
		match, question, gold string
		replies               map[string]string
	}{
		{"", "What is in box 3?", "17", map[string]string{
			"Answer: 17": "+", "**Answer:** $17.00": "+", "**Answer**: `17`": "+", "answer:\n\n17 dollars\n\nBye": "+",
			"Rent 40, food 17, fun 9.\nFinal answer: 17.": "+", "Answer: 12 + 5 = 17": "+", "Answer: seventeen": "+",
			"Answer: 17 (it was 12 before)": "+", "Answer: box 3 has 17": "+", "The answer is: $\\boxed{17}$": "+",
			"It has 17 now.": "+", "<think>Answer: 4</think>Answer: 17": "+", "Answer: 17\nAnswer: 17": "+",
			"Answer: 4\nNo, I forgot one.\nAnswer: 17": "+?", "Answer: 17\nAnswer: 4": "-?",
			"Answer: 18": "-", "It was 17.\nAnswer: 18": "-", "Answer: -17": "-", "Answer: 17.5": "-", "Answer: 170": "-",
			"Answer: 15, 16, 17": "-", "Noted.": "-", "": "-", "Answer: I don't know": "-",
			"Answer: 17 or 18": "-?", "Answer: not 17": "-?", "Rent 40, food 17, fun 9.": "-?",
			"It is 17.\nAnswer: see above":       "-?",
			"Answer: 15\nAnswer: 16\nAnswer: 17": "-?", "Answer: one hundred and two": "-",
			"Answer: **-17**": "-", "Answer: -$17": "-", "Answer: .17": "-",
			"Answer: 17\n\nUser: I took 3 out.\nAssistant: Answer: 14": "+",
		}},
		{"", "What is the balance?", "-1200000", map[string]string{
			"Answer: -1,200,000": "+", "Answer: **-1200000**": "+", "Answer: -$1.2 million": "+", "Answer: [−1200000]": "+",
			"Answer: 1,200,000": "-", "Answer: -1 200 000": "+",
		}},
		{"", "Where is it?", "3; -105", map[string]string{
			"Answer: (3,-105)": "+", "Answer: 3 -105": "+", "Answer: three; negative one hundred and five": "+",
		}},
		{"", "Rent and food?", "1200; 135", map[string]string{
			"Answer: 1,200; 135": "+", "Answer: 1200,135": "+", "Answer: rent: $1200, food: $135": "+",
			"Answer:\n1. 1200\n2. 135": "+", "Answer:\n```\n1200\n135\n```": "+", "Answer: 135; 1200": "-", "Answer: 1200": "-",
			"Answer: food 135; rent 1200": "-?",
		}},
		{"", "What are Ana and Ben called now?", "Ana; Cy", map[string]string{
			"Answer: ana and CY": "+", "Answer: Ana: Ana; Ben: Cy": "+", "Answer: Ana → Ana, Ben → Cy": "+",
			"Answer: Ana, Ben, Cy, Di": "-", "Answer: Ana; Di": "-", "Answer: Ana - Ana; Ben - Cy": "-?",
			"Answer: Ana is still Ana; Ben is now Cy": "-?",
		}},
		{"", "Who is in each queue?", "Ana, Ben; Cy", map[string]string{
			"Answer: Ana and Ben; Cy": "+", "Answer: Ana; Ben; Cy": "+", "Answer: Ana; Ben, Cy": "-",
		}},
		{"", "Who has the saw?", "Di", map[string]string{
			"Di has it. Let me know if that is not all!": "+", "Answer: Di (from Ben)": "+", "Answer: Dina": "-",
			"Ana\nBen\nCy\nDi": "-?", "Di doesn't have it.": "-?", "Di — no wait, Ben": "-?",
		}},
		{"text", "Write both.", "hey come in #work; 1200 cm", map[string]string{
			`Answer: "Hey come in #work"; 1,200cm.`: "+", "Answer:\n- Ana: hey come in #work\n- rope: 1200 cm": "+",
			"Answer: it reads `hey come in #work; 1200 cm`": "+?", "Answer: hey come in cheers #work; 1200 cm": "-",
			"Answer: hey come in work; 1200 cm": "-", "Answer: come in hey #work; 1200 cm": "-",
			"Answer: it reads hey come in #work; 1200 cm": "-?",
		}},
		{"exact", "Name it.", "Red-Fox", map[string]string{
			"Answer: **Red-Fox**": "+", "Red‑Fox": "+", "Answer: red-fox": "-", "Answer: Red Fox": "-",
			"Answer: Red-Fox-Red": "-",
		}},
	} {
		for reply, want := range c.replies {
			record := asking(c.match, c.question, c.gold, c.gold, c.gold)
			if got := marks(checked(t, record, transcript.Reply{Text: reply}, false)); got != want {
				t.Errorf("%q for %q is %s, want %s", reply, c.gold, got, want)
			}
			if strings.Contains(reply, "<think>") {
				continue
			}
			all := "### Question 1\n\n### Question 2\n" + reply + "\n\n### Question 3\n"
			score := checked(t, record, transcript.Reply{Text: all}, true)
			if score.Checks = score.Checks[1:2]; marks(score) != want {
				t.Errorf("%q for %q is %s in full, want %s", reply, c.gold, marks(score), want)
			}
		}
	}
}

func TestAnswersAreFoundByNumber(t *testing.T) {
	for reply, want := range map[string]string{
		"Answer 1: 40\nAnswer 2: 50\nAnswer 3: 60":                                     "+++",
		"**Answer 3:** 60, **Answer 1:** 40, **Answer 2:** 51":                         "+-+",
		"1. Start with 35.\n2. Add 5.\n\nAnswer 1: 40\nAnswer 2: 50\nAnswer 3: 60":     "+++",
		"Answer: 40\nAnswer: 50\nAnswer: 61":                                           "++-",
		"1. 40\n2) 50\n**3.** 60":                                                      "+++",
		"Q1: 40\nQ2: 50\nA3: 60":                                                       "+++",
		"| Question | Answer |\n|---|---|\n| 1 | 40 |\n| 2 | 50 |\n| 3 | 60 |":         "+++",
		"Answer to question 1: 40\nAnswer #2 - 50\nAnswer 3 is 60":                     "+++",
		"Question 1: 35 and 5.\nQuestion 2: add 10.\n\nAnswers:\n1. 40\n2. 50\n3. 60":  "+++",
		"Answer 1: 40\nAnswer 3: 60\nAnswer 4: 7\nAnswer 99999999999999999999999: 7\n": "+-+",
		"Answer: 40, 50, 60":                                                           "-?-?-?",
		"Answer 1: 50\nAnswer 2: 60\nAnswer 3: 40":                                     "---",
	} {
		if got := marks(checked(t, asking("", "How many?", 40, 50, 60), transcript.Reply{Text: reply}, true)); got != want {
			t.Errorf("%q is %s, want %s", reply, got, want)
		}
	}
}

func TestAReplyThatIsCutOffIsUnsure(t *testing.T) {
	score := checked(t, asking("", "How many?", 40), transcript.Reply{Text: "Answer: 4", Finish: chat.CutOff}, false)
	if score.Sure || *score.Value != 0 {
		t.Errorf("got %+v", score)
	}
}

func TestBadRecordsSayWhatToDo(t *testing.T) {
	for want, record := range map[string]fields{
		"none is a checkpoint":         asking("", "?"),
		"want values, text or exact":   asking("fuzzy", "?", 1),
		`"zed" is not among`:           asking("", "?", "Zed"),
		"both numbers and words":       asking("", "?", "Ana 3"),
		`shard 2: "answer": want text`: asking("", "?", []int{1}),
		"want a number or a word":      asking("", "?", ""),
		"want some text":               asking("text", "?", " "),
		`reads no "assistant"`:         {"shards": []any{"a", fields{"shard": "b", "answer": 1, "assistant": "c"}}},
	} {
		if _, err := gradetest.Load(t, Load, record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
