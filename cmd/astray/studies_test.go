package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// These tests play many studies in one run, each under a model name of its own.

func TestAnEquallyAbleModelIsNotSaidToGetLost(t *testing.T) {
	const studies = 60
	r := playStudies(t, studies, 40, 2, func(rng *rand.Rand) subject {
		some := func(most float64) float64 { // in one study of three, or each would hide behind the doubt of another
			return most * (1 + rng.Float64()) / 2 * float64(rng.IntN(3)/2)
		}
		return subject{
			aborts: some(0.4), blocked: some(0.3), thinksLong: some(0.5), neverEnds: some(0.4), oddEnd: some(0.4), remarks: some(1),
		}
	})
	lost := r.said("gets lost")
	t.Logf("%d of %d studies say that the model gets lost", lost, studies)
	if lost > studies*5/100 {
		t.Error("that is more than 5%")
	}
	if r.said("The loss is in doubt") == 0 {
		t.Error("the faults never look like a loss, so they test nothing")
	}
}

func TestAPlantedLossIsNamedDespiteDoubt(t *testing.T) {
	const studies = 20
	r := playStudies(t, studies, 100, 5, func(rng *rand.Rand) subject {
		doubt, share := 0.2*min(1, 1.5*rng.Float64()), rng.Float64()
		return subject{loss: 0.2, neverEnds: doubt * share, oddEnd: doubt * (1 - share)}
	})
	lost := r.said("gets lost")
	t.Logf("%d of %d studies say that the model gets lost", lost, studies)
	if lost < studies*90/100 {
		t.Error("that is less than 90%")
	}
}

// said counts the models whose verdict has the words.
func (r reportJSON) said(words string) (n int) {
	for _, m := range r.Runs[0].Models {
		if strings.Contains(m.Verdict, words) {
			n++
		}
	}
	return n
}

// A subject is the model of one study, with its server. Each field is the chance
// of something in a multi-turn conversation.
type subject struct {
	loss       float64 // by which a right answer is less likely
	aborts     float64 // the server gives up on the first try
	blocked    float64 // a gateway refuses the request
	thinksLong float64 // the default token limit is too low
	neverEnds  float64 // so is any
	oddEnd     float64 // the reply stops halfway, for a reason that astray does not know
	remarks    float64 // the last reply does not repeat the answer

	tried *sync.Map
}

// playStudies plays records whose first shard is the whole request, and whose
// second adds nothing. Half are math, and half custom.
func playStudies(t *testing.T, studies, instructions, runs int, draw func(*rand.Rand) subject) reportJSON {
	var records strings.Builder
	for i := range instructions {
		request := fmt.Sprintf("Box %s holds %d red, 20 green and 300 blue beads. How many beads is that?", boxName(i), 1000+i)
		form := []string{`"task": "math", "question": %q, "answer": "#### %d"`, `"prompt": %q, "answer": "%d"`}[i%2]
		fmt.Fprintf(&records, `{"task_id": "%d", `+form+`, "shards": [%q, "The box is a gift."]}`+"\n", i, request, 1320+i, request)
	}
	subjects := make(map[string]subject)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer { return subjects[c.Model].reply(c) })
	args := []string{"run", "--data=boxes.jsonl", "--setting=full,sharded", "--play-all", fmt.Sprint("--runs=", runs), "--concurrency=256"}
	for i := range studies {
		name, s := fmt.Sprint("study", i), draw(seeded("study", i))
		s.tried = new(sync.Map)
		subjects[name], args = s, append(args, "--model", server.Model(name))
	}
	sh := newShell(t)
	sh.write("boxes.jsonl", records.String())
	out, _ := sh.command(args...).CombinedOutput() // blocked conversations make it fail
	r := sh.readReport()
	for _, c := range r.Cells {
		if c.Unfinished > 0 || c.Errors > c.Conversations {
			t.Fatalf("the run did not finish:\n%s", out)
		}
	}
	return r
}

func seeded(parts ...any) *rand.Rand {
	h := fnv.New64a()
	fmt.Fprint(h, parts...)
	return rand.New(rand.NewPCG(h.Sum64(), 1))
}

// reply answers a first turn as well in sharded as in full. The rest of a
// subject's ways show in the second.
func (s subject) reply(c testkit.Call) testkit.Answer {
	sum, _ := beadsIn(c.Said("user")[0])
	rng := seeded(c.Model, c.Heard(), *c.Seed)
	skill := 0.6 + 0.4*seeded(c.Model, sum).Float64()
	if len(c.Said("assistant")) == 0 {
		if rng.Float64() >= skill {
			sum += 500
		}
		return answerIs(sum)
	}
	answer := c.Said("assistant")[0]
	if rng.Float64() < s.loss/skill {
		answer = answerIs(sum + 500).Text
	}
	_, again := s.tried.LoadOrStore(fmt.Sprint(c.Heard(), *c.Seed), true)
	aborts, blocked, thinksLong, end, remarks := rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()
	switch {
	case aborts < s.aborts && !again:
		return endedBy(oneOf(rng, "abort", "insufficient_system_resource", "network_error"), "The answer is 1")
	case blocked < s.blocked:
		return testkit.Answer{Status: 400, Body: `{"error": {"code": "content_filter", "message": "The prompt was filtered."}}`}
	case end < s.neverEnds, thinksLong < s.thinksLong && limitOf(c) <= 1000:
		return endedBy("length", oneOf(rng, "<think>Let me add them again", "Let me check. 20 + 300 = 320", "The answer is 1"))
	case end < s.neverEnds+s.oddEnd:
		return endedBy("preempted", "The answer is 1")
	case remarks < s.remarks:
		return testkit.Answer{Text: oneOf(rng, "You're welcome!", "Great, so the total I gave stands.", "Noted. That changes nothing.",
			"¡Qué bonito regalo!", "What a nice gift. Anything else?", "[THINK]So 7 or 8?[/THINK]"+answer, "**"+answer+"** Enjoy!")}
	}
	return testkit.Answer{Text: answer}
}

func oneOf(rng *rand.Rand, texts ...string) string { return texts[rng.IntN(len(texts))] }
