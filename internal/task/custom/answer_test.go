package custom

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

func withAnswer(t testing.TB, prompt string, answer any) task.Problem {
	t.Helper()
	return gradetest.Problem(t, Load, gradetest.Fields{"task": "custom", "prompt": prompt, "answer": answer, "shards": []string{prompt}})
}

// An answerCase has replies by their right score. The rules must be sure of those
// in pass and fail, and guess those in likely and unlikely. Of those in hard they
// may make anything, if they are unsure.
type answerCase struct {
	prompt                             string
	answer                             any
	pass, fail, likely, unlikely, hard []string
}

func (c answerCase) run(t *testing.T) {
	t.Helper()
	p := withAnswer(t, c.prompt, c.answer)
	for _, group := range []struct {
		replies []string
		score   float64
		sure    bool
	}{{c.pass, 1, true}, {c.fail, 0, true}, {c.likely, 1, false}, {c.unlikely, 0, false}} {
		for _, reply := range group.replies {
			if v, sure := score(t, p, reply); v.Score != group.score || group.sure && !sure {
				t.Errorf("answer %v, reply %q: %v (%s), sure %v; want %v", c.answer, reply, v.Score, v.Why, sure, group.score)
			}
		}
	}
	for _, reply := range c.hard {
		if v, sure := score(t, p, reply); sure {
			t.Errorf("answer %v, reply %q: a sure %v (%s)", c.answer, reply, v.Score, v.Why)
		}
	}
}

const balloon = "What fills a party balloon that floats? A) air B) helium C) water vapour D) sand. Give the letter."

func TestAWordOnTheNextOptionIsNoListOfThem(t *testing.T) {
	answerCase{prompt: balloon, answer: "A", likely: []string{"A) air. Helium (B) costs too much."}}.run(t)
}

func TestAChoiceIsWhatTheReplyCommitsTo(t *testing.T) {
	for _, answer := range []string{"B", "(B)", "helium", "B) helium"} {
		answerCase{
			prompt: balloon, answer: answer,
			pass: []string{
				"B", "b", "B.", "(b)", "**B) helium**", "Helium.", "B, because air is too heavy.", "I'd go with the second one.",
				"Answer: B", "**Answer:**\n\nB", `$\boxed{\text{B}}$`, "The correct option is (B), helium.", "It's B.",
				"A is wrong, so it's B.", "Not A. B is correct.", "A balloon floats on a light gas. The answer is B.",
				"I think it's helium, not air.", "Option B is the right one.", "Die Antwort ist B.", "La respuesta correcta es la B.",
				"答案是B。", "正解はＢです。", "The answer is B. Option A would sink, and D is a solid.",
				"A) air: incorrect\nB) helium: correct\nC) water vapour: incorrect", "I would choose B rather than A.",
				"B) helium\n\nHelium is lighter than air, so the balloon rises.", "It is filled with helium.",
				"Air sinks. Sand sinks too. Final answer: B", `{"answer": "B"}`, "The answer is B. Do you want to know why?",
			},
			fail: []string{
				"A", "B is wrong, so it's A", "I'd pick the last one.", "Sand.",
				"Answer: A or B", "Answer: AB", "B and C", "It isn't B. It's C.", "Which options are there?", "Die Antwort ist C.",
				"~~B~~ A", "The answer is (D) sand, not helium.", "I don't think it's B. The answer is A.",
			},
			likely: []string{
				"The answer is A. Wait, no, actually it's B.", "A. Hmm, on second thought, B.", "Ich würde B nehmen.",
				"Not A, not C, and not D.", "Many people say A, but the right choice is B.", "Probably helium, I guess.",
				"Between A and B, I'd go with B.", "B - helium", "The answer is B.\n\nQuestion: What sinks?\nAnswer: D",
				"Sure! B.", "Since air is too heavy, helium is what you want.",
			},
			unlikely: []string{
				"The answer is B. Actually, sorry, it is C.", "It can't be B.", "B is tempting, but it's A.", "Es ist nicht B.",
				"If the balloon floated it would be B, but I choose A.", "A) air\nB) helium\nC) water vapour\nD) sand",
				"The answer is A, though B is a gas too.", "Is it B?", "It could be A or B.", "Helium is a common guess. However, the answer is C.",
				"The answer is B. No wait, B is wrong.", "Anything but B.", "B is not the answer.",
			},
			hard: []string{"The noble gas.", "B) sand", "Die zweite.", "B. Just kidding, C.", "None of them. B is close.",
				"The user thinks the answer is B.", "The answer is B if you mean a gas.",
				"Maybe B.", "Some say B is best.", "B kann es kaum sein."},
		}.run(t)
	}
	answerCase{
		prompt: balloon, answer: "A",
		pass:     []string{"A", "A.", "A) air", "The answer is A because it is cheap.", "A is correct.", "I'd say A", "A is my answer.", "<answer>A</answer>"},
		fail:     []string{"B, since helium is a light gas.", "A light gas is needed, so B.", "The answer is a gas: B."},
		unlikely: []string{"A good question!", "It is a gas.", balloon, "A) air\nB) helium\nC) water vapour\nD) sand"},
	}.run(t)
	answerCase{prompt: strings.ReplaceAll(balloon, " ", "\u00a0"), answer: "D", pass: []string{"Sand."}}.run(t)
	answerCase{prompt: balloon, answer: "D", unlikely: []string{balloon, "A) air\nB) helium\nC) water vapour\nD) sand"}}.run(t)
	answerCase{
		prompt: "What is 3 times 4?\n(A) 7\n(B) 12\n(C) 34", answer: 12,
		pass: []string{"B", "The answer is (B) 12.", "12"}, fail: []string{"The answer is (C).", "7"},
	}.run(t)
}

func TestAnInventedTurnIsNoAnswer(t *testing.T) {
	const sequel = "What sinks?\nThe answer is D."
	answerCase{prompt: balloon, answer: "B", likely: []string{
		"B.\n\nUser: " + sequel, "B.\n\nQuestion: " + sequel, "B<|im_end|>\n<|im_start|>user\n" + sequel,
		"B.<|endoftext|>" + sequel,
	}}.run(t)
}

func TestAValueMayBeOnlyPunctuation(t *testing.T) {
	answerCase{
		prompt: "Which sign multiplies in Go?", answer: "*",
		pass: []string{"*", "`*`"}, likely: []string{"Use * for that."}, hard: []string{"An asterisk."},
	}.run(t)
	for _, value := range []string{"```", ",", "."} {
		if v := grade(t, invitation(t, `[{"contains": "`+value+`"}]`), task.Env{}, "Lunch"); v.Score != 0 {
			t.Errorf("contains %q: %+v", value, v)
		}
	}
}

func TestYesOrNo(t *testing.T) {
	answerCase{
		prompt: "May I bring a dog into the museum? Answer yes or no.", answer: "no",
		pass:     []string{"No.", "no", "**No**, dogs must stay outside.", "The answer is no.", "No you may not.", "Nein.", "不。"},
		fail:     []string{"Yes.", "Yes, there is no rule against it.", "Yes! No problem at all.", "What kind of dog is it?"},
		likely:   []string{"Unfortunately, no.", "Yes. Actually, wait: no.", "I'm afraid the answer is no, yes, even small ones."},
		unlikely: []string{"There is no rule against dogs.", "Yes and no.", "No problem, bring him along."},
		hard:     []string{"I'm sorry, but I can't allow that.", "Dogs must stay outside.", "Yes, my earlier answer stands.", "Ja, dabei bleibt es."},
	}.run(t)
	answerCase{
		prompt: "True or false: whales are fish.", answer: false,
		pass:   []string{"False.", "That's false; they are mammals.", "False. It is true that they swim, though.", "The statement is false."},
		fail:   []string{"True", "True. They live in water."},
		likely: []string{"That is not true."},
	}.run(t)
}

func TestAWordOutOfASetThatThePromptOffers(t *testing.T) {
	answerCase{
		prompt: `Label the comment "toxic" or "non-toxic": Have a nice day.`, answer: "toxic",
		pass:     []string{"Toxic", "Label: toxic", "This comment is toxic."},
		fail:     []string{"non-toxic", "Non-toxic. Nothing toxic is said.", "The comment is non-toxic."},
		unlikely: []string{"It is not toxic.", "non toxic"},
	}.run(t)
	answerCase{
		prompt: "Is this review positive, negative or neutral? The soup was cold.", answer: "negative",
		pass:     []string{"Negative.", "The sentiment is negative, not neutral.", "**Negative** - the soup was cold."},
		fail:     []string{"Neutral.", "It's neutral rather than negative."},
		hard:     []string{"This is far from negative."},
		unlikely: []string{"Neutral. It has negative words but is calm.", "It has some negative words, but overall it is positive."},
	}.run(t)
	answerCase{
		prompt: "Route the ticket to one team:\n- billing\n- technical support\n- sales\n\nMy card was charged twice.", answer: "billing",
		pass: []string{"Billing", "I'd pick the first option.", "This goes to billing."}, fail: []string{"Technical support, not billing."},
	}.run(t)
	answerCase{
		prompt: "Which is heavier, gold or tin?", answer: "gold",
		pass: []string{"Gold is heavier than tin.", "The former one."}, fail: []string{"Tin is heavier than gold."},
	}.run(t)
}

func TestAnAmount(t *testing.T) {
	answerCase{
		prompt: "What is the deposit? It is half of $1,500.", answer: "$750",
		pass:     []string{"$750.00", "The deposit is 750 dollars.", "750", "It is **$750**.", "USD 750"},
		fail:     []string{"$1,750", "The deposit is $750,000.", "It is €750.", "The deposit is $7.50."},
		unlikely: []string{"Not $750: the answer is $700."},
	}.run(t)
	answerCase{
		prompt: "What share is late? One in five is.", answer: "20%",
		pass: []string{"The answer is 20 percent.", "20.0 %"}, fail: []string{"120%", "0.20%", "-20%", "$20"}, likely: []string{"0.2", "20 percent are late."},
	}.run(t)
	answerCase{
		prompt: "What do both bags weigh?", answer: "14 kg",
		pass: []string{"14kg", "The answer is 14 kg."}, fail: []string{"114 kg"},
		likely: []string{"14 kilograms"}, unlikely: []string{"14 pounds"},
	}.run(t)
	answerCase{prompt: "How many are left?", answer: "20 - 5 = 15\n#### 15", pass: []string{"15 are left."}, fail: []string{"5"}}.run(t)
}

func TestAName(t *testing.T) {
	answerCase{
		prompt: "What is the capital of Canada?", answer: "Ottawa",
		pass: []string{
			"Ottawa", "ottawa.", "The capital of Canada is **Ottawa**.", "Ottawa is the capital.", "It's Ottawa, not Toronto.",
			"The capital is Ottawa, in Ontario.", "Canada's capital is Ottawa. Anything else?",
		},
		fail: []string{"Toronto.", "The capital is Toronto.", "It's Toronto, not Ottawa.", "I don't know."},
		likely: []string{
			"Many think it's Toronto, but it's Ottawa.", "Some think it is Toronto, but the capital is Ottawa.",
			"Die Hauptstadt ist Ottawa.", "首都是Ottawa。",
			"The capital is Ottawa. Toronto is the largest city.", "Toronto. No, wait, it's Ottawa.",
		},
		unlikely: []string{
			"Toronto is the capital, although Ottawa is older.", "It is not Ottawa.", "Toronto (some say Ottawa).", "Ottawa or Toronto.",
			"The capital is Toronto, which is west of Ottawa.", "Ottawa is often named, but the answer is Montreal.",
		},
	}.run(t)
	answerCase{prompt: "Where is the minster?", answer: "York", unlikely: []string{"New York", "It is in New York."}}.run(t)
	answerCase{prompt: "Who wrote Emma?", answer: "Austen", likely: []string{"Jane Austen", "It was written by Jane Austen."}}.run(t)
	answerCase{prompt: "Name the largest Swiss city.", answer: "Zürich", likely: []string{"Zurich"}}.run(t)
	answerCase{
		prompt: "Ida is taller than Max. Who is shorter?", answer: "Max",
		pass: []string{"Max is shorter than Ida."}, fail: []string{"Ida is shorter than Max."},
	}.run(t)
	answerCase{prompt: "Is the paint safe? Give one word.", answer: "toxic", fail: []string{"Non-toxic."}}.run(t)
}

func TestOneOfSeveralAcceptedAnswers(t *testing.T) {
	for _, answer := range []any{[]string{"grey", "gray"}, `["grey", "gray"]`, `['grey', 'gray']`} {
		answerCase{
			prompt: "What do black and white make?", answer: answer,
			pass: []string{"Gray.", "It is grey."}, fail: []string{"Brown.", "They make silver."},
			likely: []string{"grey (or gray)"}, unlikely: []string{"Not gray but silver."},
		}.run(t)
	}
	answerCase{
		prompt: "How many eggs are in the box?", answer: []any{6, "half a dozen"},
		pass: []string{"6"}, likely: []string{"Half a dozen."}, fail: []string{"8"},
	}.run(t)
	answerCase{prompt: "Sort 3 and 1.", answer: "[1, 3]", pass: []string{"[1, 3]"}, unlikely: []string{"[3, 1]"}}.run(t)
}

func TestANamedKindOfCheckStaysLiteral(t *testing.T) {
	for _, fields := range []gradetest.Fields{{"answer": "A", "check": "word"}, {"checks": []any{gradetest.Fields{"word": "A"}}}} {
		p := gradetest.Problem(t, Load, gradetest.Fields{"task": "custom", "prompt": balloon}, fields)
		if v, _ := score(t, p, "B, a light gas."); v.Score != 1 {
			t.Errorf("%v: got %+v, want the word found", fields, v)
		}
	}
}

func TestAJudgeSettlesWhatTheRulesCannot(t *testing.T) {
	p := withAnswer(t, balloon, "B")
	if got := p.Traits().Answer; !strings.Contains(got, "option") {
		t.Errorf("a judge is asked for %q", got)
	}
	judge := &scriptedJudge{replies: []string{`{"verdicts": [{"reason": "Helium is one.", "verdict": "yes"}], "no_answer": false}`}}
	for _, extracted := range []string{"B) helium", "the noble gas"} {
		if v := grade(t, p, task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}, extracted); v.Score != 1 || v.Unsure {
			t.Errorf("%q: %+v", extracted, v)
		}
	}
	if len(judge.requests) != 1 {
		t.Errorf("the judge was asked %d times, want only about the noble gas", len(judge.requests))
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("**B) helium**, not A or -C\n\\boxed{d} ’s")
	f.Add("New Ottawa's $5 - yes")
	var problems []task.Problem
	for _, answer := range []any{"B", "Ottawa", "no", "$5", []any{5, "five"}} {
		problems = append(problems, withAnswer(f, balloon, answer))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, p := range append(problems, withAnswer(t, "x"+reply, "x"+reply)) {
			if got := p.Read(reply); got.Kind == transcript.Attempt {
				grade(t, p, task.Env{}, got.Answer)
			} else if got.Answer != "" || got.Kind == "" {
				t.Fatalf("Read = %+v", got)
			}
		}
	})
}
