package math

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/dialog/dialogtest"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestRequests(t *testing.T) {
	dialogtest.Check(t, requests(), dialogtest.Options{Task: "math", Draws: 6, Mistakes: 8})
}

func TestLengthsAndIdleReplies(t *testing.T) {
	const draws = 12
	lengths := map[int][2]int{1: {4, 5}, 2: {6, 9}, 3: {10, 14}, 4: {15, 19}, 5: {20, 25}}
	for difficulty := 1; difficulty <= gen.MaxDifficulty; difficulty++ {
		answers, templates := map[any]int{}, Templates()
		for _, template := range templates {
			for i := range draws {
				record := template.Make(gen.NewRandom(fmt.Sprint(template.Name, i)), difficulty)
				answers[record["answer"]]++
				var turns []string
				for _, shard := range record["shards"].([]gen.Object) {
					turns = append(turns, shard["shard"].(string))
				}
				if want := lengths[difficulty]; len(turns) < want[0] || len(turns) > want[1] {
					t.Errorf("%s has %d shards at difficulty %d", template.Name, len(turns), difficulty)
				}
				p := dialogtest.Load(t, "math", record)
				for _, idle := range []string{"", "blorp fnah", p.Full(), strings.Join(turns, "\n"), turns[len(turns)-1]} {
					if _, right := read(t, p, idle); right {
						t.Errorf("%q is right for %s", idle, p.Record().Raw)
					}
				}
			}
		}
		for answer, n := range answers {
			if 100*n > 5*draws*len(templates) {
				t.Errorf("a guess of %s is right %d times at difficulty %d", answer, n, difficulty)
			}
		}
	}
}

// Each answer is worked out from the request's words, with every fact holding.
func TestAnswers(t *testing.T) {
	cases := map[string]struct {
		facts string
		want  int
	}{
		"water-bill": {"used=100 leak=10 pool=20 price=4 free=10 high=10 penalty=15 discount=10 sewage=2 standing=20 " +
			"rent=5 late=10 credit=30 landlord=42 split=3", ((30*4+40*10+30*15)*9/10 + 110*2 + 20 + 20 + 10 - 30 - 42) / 3},
		"hike": {"length=24 pace=12 steep=3 paved=4 shuttle=4 detour=4 pack=2 ladders=2 streams=3 rests=6 lunch=30 " +
			"views=2 permit=10 drive=20 hours=13", 780 - (17*12 + 75 + 32 + 24*2 + 15 + 14 + 12 + 3*10 + 30 + 12 + 10 + 40)},
		"jam-boxes": {"jars=200 room=7 padding=1 second=30 cracked=10 kept=12 gifts=4 shop=25 posted=5 honey=21 gear=2 " +
			"spares=8 owned=10 mouldy=3 price=2", (28 + 5 + 5 + 5 + 2 + 5 - 7) * 2},
		"brine": {"water=20 strength=50 well=5 poured=4 vinegar=3 old=5 soy=2 ice=2 cubes=5 tipped=100 boiled=3 " +
			"cabbage=2 crust=20 batches=2 blend=3", (27*50 - 80 - 100 - 240 - 30 - 100 + 30 + 20) * 6},
		"bee-score": {"right=30 points=5 double=4 struck=3 sets=5 wrong=10 forgiven=4 blank=2 pictures=9 cap=30 song=4 " +
			"phones=6 start=10 bet=20 winners=500", 500 - (23*5 + 4*10 + 25 - 18 - 2 + 30 + 15 - 22 + 10 - 20)},
		"turf": {"length=30 width=20 longer=4 border=2 gravel=1 brick=3 shed=3 patio=5 beds=2 trees=3 pond=20 island=4 " +
			"front=6 gift=11 rolls=4", (30*16 - 30 - 3*16 + 3 - 9 - 10 - 6 - 6 - 16 + 30 - 11 + 3) / 4},
		// The days end on 385, 392, 390, 153, 238 and 166 kg.
		"flour": {"stock=400 cellar=25 daily=30 weekend=45 closed=1 starter=2 pizza=10 class=8 lent=21 wedding=15 " +
			"delivery=60 short=15 topup=90 donated=2 saturday=1", 166},
		"band-share": {"fee=2000 nights=2 agent=10 tips=100 shirts=10 van=150 hotel=2 songs=80 members=5 drummer=200 " +
			"sound=1 leader=2 fund=5 driving=10 debt=50", 2*((3600+250-150-120-80-200)*4/5/6) + 80 + 40 - 50},
		"season": {"teams=10 joined=2 hosts=6 pitch=3 cancelled=4 touring=2 cup=11 replays=2 juniors=5 veterans=4 " +
			"indoor=2 galas=2 charity=3 played=20 officials=3", (54 + 6 - 4 + 24 + 12 + 10 + 12 + 12 + 10 + 3 - 20) * 3},
		// From 100, the months end on 120, 80, 90, 95, 190, 160, 148, 111, 121, 112, 107 and 127.
		"cards": {"packs=4 sister=3 won=10 traded=5 uncle=2 sold=30 cousins=2 flood=4 birthday=10 swaps=3 lost=5 " +
			"calendar=10 end=135 borrowed=8 value=3", 300},
	}
	for _, q := range requests() {
		c, v := cases[q.Name], dialog.Values{}
		for _, value := range dialog.Choices(strings.Fields(c.facts)...) {
			v[value.Text] = value
		}
		if got := q.Answer(v); got != fmt.Sprint(c.want) || len(v) != len(q.Facts) {
			t.Errorf("%s: got %q from %d of its %d facts, want %d", q.Name, got, len(v), len(q.Facts), c.want)
		}
	}
}

// conclusions end a worked reply. In them, ANSWER is the answer and STEP the figure before it.
// A request's name holds the plain one; "name/fact" holds that for a fact that changes what is asked.
var conclusions = map[string]string{
	"water-bill":        "You have to pay $ANSWER this month.",
	"water-bill/split":  "The bill comes to $STEP, so your share is $ANSWER.",
	"hike":              "The trip will take ANSWER minutes.",
	"hike/hours":        "The trip takes STEP minutes, so you will have ANSWER minutes to spare.",
	"jam-boxes":         "You need to buy ANSWER boxes.",
	"jam-boxes/price":   "You need to buy STEP boxes, so you will spend $ANSWER.",
	"brine":             "So you need to weigh out ANSWER g of salt.",
	"brine/blend":       "You need STEP g of salt, so weigh out ANSWER grams of the blend.",
	"bee-score":         "Your team scored ANSWER points.",
	"bee-score/winners": "You scored STEP points, so you finished ANSWER points behind the winners.",
	"turf":              "You need to order ANSWER square metres of turf.",
	"turf/rolls":        "That is STEP square metres, so you must order ANSWER rolls.",
	"flour":             "You will have ANSWER kg of flour left.",
	"band-share":        "You end up with $ANSWER.",
	"season":            "That makes ANSWER games.",
	"season/officials":  "There are STEP games, so you need ANSWER bookings of officials.",
	"cards":             "You owned ANSWER cards at the start of the year.",
	"cards/value":       "You started with STEP cards, so they were worth $ANSWER.",
}

func TestWorkedRepliesAreReadRightAndSure(t *testing.T) {
	for _, q := range requests() {
		for i := range 10 {
			in := q.Draw(gen.NewRandom(fmt.Sprint(q.Name, i)), gen.MaxDifficulty)
			if holdsAnswer(in.Fields) {
				continue
			}
			answer := q.Answer(in.Values)
			working, conclusion := "Here is where things stand:\n", conclusions[q.Name]
			for _, f := range q.Facts {
				if in.Values.Has(f.Name) {
					working += fmt.Sprintf("- %s: %s\n", f.Topic, in.Values[f.Name])
					conclusion = cmp.Or(conclusions[q.Name+"/"+f.Name], conclusion)
				}
			}
			n, _ := strconv.Atoi(answer)
			step := strconv.Itoa(n / 3)
			working += fmt.Sprintf("\nSubtotal: STEP\nSTEP + %d = ANSWER\n\n", n-n/3)
			p := dialogtest.Load(t, "math", in.Fields)
			for _, end := range []string{
				conclusion, strings.Replace(conclusion, "ANSWER", "**ANSWER**", 1), "Final answer: ANSWER", `\boxed{ANSWER}`,
			} {
				reply := strings.NewReplacer("ANSWER", answer, "STEP", step).Replace(working + end)
				if sure, right := read(t, p, reply); !sure || !right {
					t.Errorf("sure is %t and right is %t for\n%s\nin reply to %s", sure, right, reply, p.Full())
				}
			}
		}
	}
}

func read(t *testing.T, p task.Problem, reply string) (sure, right bool) {
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return reading.Sure, false
	}
	verdict, err := p.Grade(t.Context(), task.Env{}, reading.Answer)
	if err != nil {
		t.Fatal(err)
	}
	return reading.Sure, verdict.Score == 1
}
