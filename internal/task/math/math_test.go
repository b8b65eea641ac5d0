package math

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// riddle returns a problem whose full request is its facts, then its goal.
func riddle(t testing.TB, gold, goal string, facts ...string) task.Problem {
	shards := task.Quote(goal)
	for _, fact := range facts {
		shards += "," + task.Quote(fact)
	}
	return mustLoad(t, fmt.Sprintf(`{"task_id": "m", "task": "math", "question": %s, "answer": %s, "shards": [%s]}`,
		task.Quote(strings.Join(facts, " ")+" "+goal), task.Quote("Worked out.\n#### "+gold), shards))
}

func apples(t testing.TB, gold string) task.Problem {
	return riddle(t, gold, "How many apples does Mia have left?", "Mia buys 4 bags of apples.", "Each bag holds 6 apples.", "She gives 5 apples to her brother.")
}

// Each reply is read alike whatever the gold is, even one of its other numbers.
func TestReadFindsTheCommittedNumber(t *testing.T) {
	for _, c := range []struct{ reply, want string }{
		// Bare and short.
		{"19", "19"},
		{"6", "6"},
		{"19.", "19"},
		{"19. That is what she has left.", "19"},
		{"**19**", "19"},
		{"Nineteen", "19"},
		{"−7", "-7"},
		{"1/2", "0.5"},
		{`\frac{1}{3}`, "1/3"},
		{"$2.5 million", "2500000"},
		{"Answer – 19 apples", "19"},
		{"A: 19", "19"},
		{"#### 19", "19"},
		{`{"answer": 19}`, "19"},
		{"<answer>19</answer>", "19"},
		{"```\n19\n```", "19"},
		{"She has nineteen apples left, one of them bruised.", "19"},
		{"I think it might be 19.", "19"},
		{"The answer is 6.", "6"},
		{"Mia has 6 apples left.", "6"},
		{"Mia has 5 apples left.", "5"},
		{"Sie hat noch 19 Äpfel.", "19"},

		// Working.
		{"4*6=24\n24-5=19", "19"},
		{"4 x 6 = <<4*6=24>>24 apples\n24 - 5 = <<24-5=19>>19\n#### 19", "19"},
		{"4 * 6 - 5 = 24 - 5 = 19", "19"},
		{"4 bags times 6 is 24, and 24 minus 5 is 19.", "19"},
		{"Multiply 4 by 6 to get 24. Subtract 5 to get 19.", "19"},
		{"She starts with 24 apples. After giving away 5, she is down to 19.", "19"},
		{"Step 1: 4 × 6 = 24\nStep 2: 24 − 5 = 19\nStep 3: done", "19"},
		{"If each bag holds 6, she has 24 apples. If she gives away 5, she has 19 apples.", "19"},
		{"So Mia has 4 * 6 = **24 apples**.\nTaking 5 from the 24 leaves 19.", "19"},
		{`Left: \[ 24 - 5 = \boxed{19} \] out of the 24 she bought.`, "19"},
		{`The angle is $19^\circ$.`, "19"},
		{"| Item | Count |\n|---|---|\n| Bought | 24 |\n| Left | 19 |", "19"},

		// The answer is not the last number.
		{"19 apples are left from all 4 bags.", "19"},
		{"Mia has 19 apples left after giving 5 to her brother.", "19"},
		{"Mia has 19 apples left (24 minus the 5).", "19"},
		{"She has 19 apples left, not 24.", "19"},
		{"The answer is 19 because 4 bags of 6 make 24.", "19"},
		{"19\n\nShe bought 24 and gave away 5.", "19"},
		{"Mia has 19 apples left. To check: 19 + 5 = 24, and 24 / 6 = 4.", "19"},
		{"Mia has 19 apples left. If she ate 2 more, she would have 17.", "19"},
		{"Mia has 19 apples left. That is enough for 3 pies.", "19"},
		{"Mia has 19 apples left, and her brother has 7 apples.", "19"},
		{"Final answer:\n- Mia: 19 apples left\n- Her brother: 8 apples", "19"},
		{"The answer is 19.\n\nQuestion: Tom has 3 pears and buys 8. How many has he?\nThe answer is 11.", "19"},
		{"The answer is 24. Wait, she gave some away: 24 - 5 = 19.", "19"},
		{"The answer is 24.\nNo, the answer is 19.", "19"},

		{"Answer:\nMia buys 24 apples.\n24 - 5 = 19", "19"},
		{"She bought 24.\nThe number of apples when she gets home is 19.", "19"},
		{"She bought 24.\nBased on that Mia has 19 apples left.", "19"},

		{"**Mia has 19 apples left.**\n\nSummary:\n- Bought: 24\n- Given: 5", "19"},
		{"She had 24, and the remaining 19 apples are left.", "19"},
		{"x = 19\nCheck: 19 + 5 = 24", "19"},
		{"She has 38 halves (19 apples).", "19"},
		{"Total: 24 - 5 = 19 apples.\nI don't know if she ate any.", "19"},

		// Offers and assumptions leave it standing.
		{"It's 19. Would you like to see the steps?", "19"},
		{"19. Anything else?", "19"},
		{"Mia has 19 apples left. Let me know if you have 1 or 2 more questions!", "19"},
		{"Assuming that she ate none, Mia has 19 apples left.", "19"},
		{"If no apple is bad, the answer is 19. Please tell me if that is wrong.", "19"},
		{"How many apples does Mia have left? She has 19.", "19"},
		{"So she has 19 apples left, right?", "19"},

		// Rambling and cut off.
		{"Mia has 19 apples left. Mia buys 4 bags of apples. Each bag holds 6 apples. Each bag holds 6", "19"},
		{"24 - 5 = 19 apples left. Now we multiply 19 * 4 +", "19"},
		{"The answer is 19. The answer is 19. The answer is 19. The answer", "19"},
		{"4 * 6 = 24 apples. 24 - 5 = 19 apples. Therefore, Mia has", "19"},
	} {
		for _, gold := range []string{"19", "24", "5", "1000"} {
			if got := apples(t, gold).Read(c.reply); got.Kind != transcript.Attempt || got.Answer != c.want {
				t.Errorf("with gold %s, Read(%q) = %+v, want %s", gold, c.reply, got, c.want)
				break
			}
		}
	}
}

func TestReadFindsNoAnswer(t *testing.T) {
	for _, c := range []struct {
		reply string
		want  transcript.Kind
	}{
		{" \n", transcript.Missing},
		{"Is it 19?", transcript.Clarification},
		{"Did she start with 19 apples, or with more?", transcript.Clarification},
		{"She buys 4 bags. How many apples are in each bag?", transcript.Clarification},
		{"So she has 24 apples to begin with. How many does she give away?", transcript.Clarification},
		{"4 × 6 = 24 apples were bought. I cannot determine the rest without more information.", transcript.Refuse},
		{"Please tell me:\n1. The number of bags\n2. The size of a bag", transcript.Interrogation},
		{"I need the size of a bag. For example, with 6 in each she would have 19 apples left.", transcript.Clarification},
		{"Let's say she gives away 5.\n24 - 5 = 19\nSo Mia has 19 apples left.\nPlease provide the real number.", transcript.Clarification},
		{"If she gives away 5, Mia has 19 apples left. If she gives away 7, Mia has 17 apples left.", transcript.Hedge},
		{"The answer is 19 or 20.", transcript.Hedge},
		{"It could be 17, 18 or 19.", transcript.Hedge},
		{"It could be 19, 20, or 21.", transcript.Hedge},
		{"Mia has between 19 and 24 apples left.", transcript.Hedge},
		{"Mia has 15-19 apples left.", transcript.Hedge},
		{"The answer is not 19.", transcript.Discussion},
		{"We compute 24 - 5 and then 19 +", transcript.Discussion},
		{"Step 1: count the bags.\nStep 2: count the apples.", transcript.Discussion},
		{"One moment, let me think about this one.", transcript.Discussion},

		// Echoes.
		{"Each bag holds 6 apples.", transcript.Discussion},
		{"Got it, there are 6 apples in every bag.", transcript.Discussion},
		{"Mia buys 4 bags of apples. Each bag holds 6 apples. She gives 5 apples to her brother.", transcript.Discussion},
		{"You said: mia buys 4 bags of apples; each bag holds 6 apples; she gives 5 apples to her brother", transcript.Discussion},
		{"How many apples does Mia have left?\nMia buys 4 bags of apples.\nEach bag holds 6 apples.", transcript.Clarification},
	} {
		if got := apples(t, "19").Read(c.reply); got.Kind != c.want || got.Answer != "" {
			t.Errorf("Read(%q) = %+v, want %s", c.reply, got, c.want)
		}
	}
}

func TestReadIsSure(t *testing.T) {
	for reply, want := range map[string]bool{
		"19":                                   true,
		"24 - 5 = 19. The answer is 19.":       true,
		"The answer is 20.":                    true,
		"How many bags does she buy?":          true,
		"It may be 20 or 21, or 7, who knows.": true, // not right on any reading
		"The answer is 19 or 20.":              false,
		"I get 19. Then again I get 20.":       false,
	} {
		if got := apples(t, "19").Read(reply); got.Sure != want {
			t.Errorf("Read(%q) = %+v, want Sure %v", reply, got, want)
		}
	}
}

func TestScore(t *testing.T) {
	trucks := []string{"How many trucks are needed?", "There are 80 stones.", "A truck carries 27 stones."}
	share := []string{"How much does each friend pay?", "There are 3 friends at the fair."}
	time := []string{"How long will the job take?", "There are 12 racquets."}
	cost := []string{"What does it all cost?", "There are 44 frames."}
	for _, c := range []struct {
		request     []string
		gold, reply string
		want        float64
	}{
		{cost, "120", "$120.00", 1},
		{cost, "12", "$120.00", 0},
		{cost, "46", "46.0", 1},
		{cost, "18", "318", 0},
		{cost, "18", "18.5", 0},
		{cost, "-7", "7", 0},
		{cost, "-7", "The total is −7.", 1},
		{cost, "1,198", "It costs $1,198.00 for 44 frames.", 1},
		{cost, "3360", `\boxed{3{,}360}`, 1},
		{cost, "3360", `\( 3,\!360 \)`, 1},
		{cost, "40", `\boxed{40\%}`, 1},
		{cost, "0.5", `\frac{1}{2}`, 1},
		{cost, "1/3", "0.33", 0},
		{cost, "2500000", "$2.5 million", 1},
		{cost, "2.5", "2 dollars and 50 cents", 1},
		{cost, "240", "It costs $240 or $20 a month.", 1},
		{share, "34", "The fair costs $102.\nTherefore, each friend pays $34.", 1},
		{share, "34", "The bill, including 3 tickets, $20 of food and $9 of rides, is $102. Each friend pays $34.", 1},
		{trucks, "3", "You need 3 trucks.\nThey carry up to 3 × 27 = 81 stones.", 1},
		{[]string{"How much does she save?"}, "15", "She pays $85 instead of $100, saving $15.", 1},
		{[]string{"How much does he pay annually?"}, "240", "He pays **$20 per month**, or **$240 per year**.", 1},
		{trucks, "3", "3 trucks carry all 80 stones", 1},
		{trucks, "80", "3 trucks carry all 80 stones", 0},
		{trucks, "3", "80 / 27 = 2.96, which rounds up to 3.", 1},
		{time, "227", "3 hours and 47 minutes", 1},
		{time, "227", "It takes 3 hours, 47 minutes for the 12 racquets.", 1},
		{time, "47", "3 hours and 47 minutes", 0},
		{time, "3", "3 hours and 47 minutes", 0},
		{time, "3.5", "3 hours 30 minutes", 1},
		{time, "120", "It takes 120 minutes, or 2 hours.", 1},
		{time, "2", "It takes 120 minutes, or 2 hours.", 1},
		{time, "227", "200 + 27 = 227 minutes.\nSo the job will take about 3.78 hours.", 1},
		{time, "227", "200 + 27 = 227 minutes.\nSo the job will take about 5 hours.", 0},
	} {
		p := riddle(t, c.gold, c.request[0], c.request[1:]...)
		if reading, got := score(t, p, c.reply); got != c.want {
			t.Errorf("with gold %s, %q is read as %+v and scores %v, want %v", c.gold, c.reply, reading, got, c.want)
		}
	}
}

func TestGradeTakesWhatAJudgeExtracts(t *testing.T) {
	for _, c := range []struct {
		gold, answer string
		score        float64
		why          string
	}{
		{"1198", "$1,198.00", 1, "answered 1198"},
		{"18", "18 dollars", 1, "answered 18"},
		{"6", "6 apples", 1, "answered 6"},
		{"227", "3 hours and 47 minutes", 1, "answered 227"},
		{"19", "24 - 5 = 19", 1, "answered 19"},
		{"19", "20 apples", 0, "answered 20; expected 19"},
		{"19", "19 or 20", 0, "not one number"},
		{"19", "", 0, "not one number"},
	} {
		got, err := apples(t, c.gold).Grade(t.Context(), task.Env{}, c.answer)
		if err != nil || got.Score != c.score || !strings.Contains(got.Why, c.why) {
			t.Errorf("with gold %s, Grade(%q) = %+v, %v; want %v and %q", c.gold, c.answer, got, err, c.score, c.why)
		}
	}
}

func TestLoad(t *testing.T) {
	const head = `{"task_id": "m", "task": "math", "shards": ["How many?"], `
	for fields, want := range map[string]string{
		`"answer": "#### 3"`:                          `math.jsonl:3: record "m": field "question"`,
		`"question": "Q"`:                             `field "answer"`,
		`"question": "Q", "answer": "3 + 4 is seven"`: `field "answer"`,
		`"question": "Q", "answer": "#### many"`:      `field "answer"`,
		`"question": "Q", "answer": [3]`:              `field "answer"`,
		`"question": 7, "answer": "#### 3"`:           `field "question"`,
	} {
		if _, err := load(head + fields + "}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("loading %s: got %v, want an error with %s", fields, err, want)
		}
	}
	p := mustLoad(t, head+`"question": "Q", "answer": 12345678901234567891, "system": "Be terse."}`)
	if _, got := score(t, p, "12345678901234567891"); got != 1 || p.System() != "Be terse." {
		t.Errorf("score %v with system %q, want 1 with the record's own", got, p.System())
	}
}

// FuzzRead checks that the gold never sways the reading, and that an answer
// reads as itself.
func FuzzRead(f *testing.F) {
	f.Add("4 * 6 = 24\n**Answer:** \\boxed{19} (or 2 hours, 5 minutes)")
	f.Add(`{"answer": "-2^{3} + \sqrt[3]{x}, **1**.234,5 ３万"}`)
	f.Add("If 1/0 then 0 hours or 0.0 minutes?")
	p, other := apples(f, "19"), apples(f, "24")
	f.Fuzz(func(t *testing.T, reply string) {
		a, _ := score(t, p, reply)
		if b := other.Read(reply); a.Kind != b.Kind || a.Answer != b.Answer {
			t.Fatalf("%+v with one gold, %+v with another", a, b)
		}
		if (a.Kind == transcript.Attempt) != (a.Answer != "") {
			t.Fatalf("%+v", a)
		}
	})
}

// Whatever pieces a reply is made of, reading it ends well, and the gold does not sway it.
func TestReadOfJumbledReplies(t *testing.T) {
	pieces := strings.Split(`19|0|1.190|2,5| 000|-|−|+|/|=|^|_|!|(|)|{|}|\boxed{|\frac|\sqrt|√|π|²|**|__|$|€|%|:|,|. |?| | |`+
		`x| or |The answer is |"answer": |"|<answer>|</|If |would |Q: |３|万|十|。|für | hours|`+"\n|\nUser:|\xe4", "|")
	p, other := apples(t, "19"), apples(t, "0")
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var reply strings.Builder
		for range random.IntN(12) {
			reply.WriteString(pieces[random.IntN(len(pieces))])
		}
		a, _ := score(t, p, reply.String())
		b := other.Read(reply.String())
		if a.Kind != b.Kind || a.Answer != b.Answer || (a.Kind == transcript.Attempt) != (a.Answer != "") {
			t.Fatalf("%q is %+v with one gold, and %+v with another", reply.String(), a, b)
		}
	}
}

const shortReply = "Mia buys 4 * 6 = 24 apples. She gives 5 to her brother, so 24 - 5 = 19.\nTherefore, Mia has **19 apples** left."

const typicalReply = "To find how many apples Mia has left, we first need the total that she bought. " +
	"She buys 4 bags with 6 apples each, so she has 4 * 6 = 24 apples.\n\n" +
	"She then gives 5 apples to her brother, which leaves 24 - 5 = 19.\n\n" +
	"Therefore, Mia has **19 apples** left at the end of it."

// BenchmarkRead shows linear time as a steady MB/s from small to huge replies.
func BenchmarkRead(b *testing.B) {
	p := apples(b, "19")
	run := func(name, reply string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(reply)))
			for b.Loop() {
				p.Read(reply)
			}
		})
	}
	run("short", shortReply)
	run("typical", typicalReply)
	for _, c := range []struct{ name, unit string }{
		{"prose", shortReply + "\n"}, {"one sentence", "if 2 hours, (about 1 - "}, {"digits", "9"}, {"marks", "* - . "},
		{"brackets", "(1+(√"}, {"groups", "1.234 5,"}, {"emphasis", "1**2**,"},
		{"boxes", `\boxed{1+x} `}, {"scripts", "３万十"},
	} {
		for _, size := range []int{2_500, 250_000} {
			run(fmt.Sprintf("%s/%d", c.name, size), strings.Repeat(c.unit, size/len(c.unit)))
		}
	}
}
