package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// sumSetup returns the setup of a sum in three shards, whose answer is 12.
func sumSetup(t *testing.T, setting transcript.Setting) Setup {
	t.Helper()
	p, err := catalog.LoadJSON([]byte(`{"task_id": "sum", "task": "math", "question": "How many are 5 and 7 figs?",
		"answer": "#### 12", "shards": ["How many figs?", "I have 5.", "And 7 more."]}`))
	must(t, err)
	return Setup{Problem: p, Number: 1, Condition: transcript.Condition{Setting: setting, User: transcript.ScriptedUser}}
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(transcript.Reply{}, "Millis")); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A scriptedModel gives its replies in order, and keeps the requests.
type scriptedModel struct {
	replies  []chat.Reply
	requests []chat.Request
}

func saying(texts ...string) *scriptedModel {
	m := new(scriptedModel)
	for _, text := range texts {
		m.replies = append(m.replies, chat.Reply{Text: text})
	}
	return m
}

func (m *scriptedModel) Complete(_ context.Context, req chat.Request) (chat.Reply, error) {
	if len(m.requests) == len(m.replies) {
		return chat.Reply{}, errors.New("one call too many")
	}
	m.requests = append(m.requests, req)
	return m.replies[len(m.requests)-1], nil
}

func TestACallerCanStepThroughAnEpisode(t *testing.T) {
	var c transcript.Conversation
	e := NewEpisode(sumSetup(t, Sharded), &c, Options{})
	if e.Submit(chat.Reply{}) == nil {
		t.Error("a reply was taken before any request")
	}
	var heard []string
	for _, text := range []string{"Which figs?", "The answer is 12."} {
		req, err := e.Advance(t.Context())
		must(t, err)
		heard = append(heard, req.Messages[len(req.Messages)-1].Content)
		must(t, e.Submit(chat.Reply{Text: text}))
	}
	if req, err := e.Advance(t.Context()); req != nil || err != nil {
		t.Fatalf("after a right answer: got %v and %v", req, err)
	}
	wantSame(t, "messages", heard, []string{"How many figs?", "I have 5."})
	wantSame(t, "outcome", c.Outcome, transcript.Outcome{
		Ended: transcript.Solved, Length: 2, Score: 1,
		Scores: []transcript.Score{{Name: transcript.AnswerScore, Value: new(1.0), Sure: true}},
	})
}

// adder is one tool, which counts its calls.
type adder struct{ calls int }

func (*adder) Specs() []chat.ToolSpec { return []chat.ToolSpec{{Name: "add"}} }

func (*adder) Rejection(chat.ToolCall) string { return "" }
func (*adder) HasSideEffects(string) bool     { return false }
func (*adder) Close()                         {}

// withAdder is a problem that offers an adder.
type withAdder struct {
	task.Problem
	*adder
}

const maxAdds = 6

func (a *adder) offeredIn(s Setup) Setup {
	s.Problem = withAdder{s.Problem, a}
	return s
}

func (p withAdder) Traits() task.Traits {
	traits := p.Problem.Traits()
	traits.Tools = task.ToolTraits{Offered: true, MaxCalls: maxAdds}
	return traits
}

func (p withAdder) OpenTools(context.Context, task.Env, []transcript.Turn) (task.Tools, error) {
	return p.adder, nil
}
func (withAdder) Rejects(chat.ToolCall) bool { return false }

func (a *adder) Call(_ context.Context, call chat.ToolCall) (string, error) {
	a.calls++
	return "sum of " + call.Arguments, nil
}

var twoCalls = chat.Reply{
	State:     json.RawMessage(`{"signature":"s"}`),
	ToolCalls: []chat.ToolCall{{ID: "a", Name: "add", Arguments: "[5]"}, {ID: "b", Name: "add", Arguments: "[5,7]"}},
}

func TestATurnHoldsToolCallsAndTheModelsState(t *testing.T) {
	var c transcript.Conversation
	m := &scriptedModel{replies: []chat.Reply{twoCalls, {Text: "Any more?", State: json.RawMessage(`2`)}, {Text: "12"}}}
	must(t, NewEpisode(new(adder).offeredIn(sumSetup(t, Sharded)), &c, Options{}).Play(t.Context(), m))
	wantSame(t, "last request", m.requests[2].Messages[1:], []chat.Message{
		{Role: chat.User, Content: "How many figs?"},
		{Role: chat.Assistant, ToolCalls: twoCalls.ToolCalls, State: twoCalls.State},
		{Role: chat.Tool, ToolCallID: "a", Content: "sum of [5]"},
		{Role: chat.Tool, ToolCallID: "b", Content: "sum of [5,7]"},
		{Role: chat.Assistant, Content: "Any more?", State: json.RawMessage(`2`)},
		{Role: chat.User, Content: "I have 5."},
	})
	wantSame(t, "tools offered", m.requests[0].Tools, []chat.ToolSpec{{Name: "add"}})
	wantSame(t, "turns, calls and score", []int{c.Length, c.Spend.Model.Calls, int(c.Score)}, []int{2, 3, 1})
}

func TestCallsThatAreNotRunEndTheTurnInDoubt(t *testing.T) {
	for name, s := range map[string]Setup{"no tools": sumSetup(t, Full), "too many calls": new(adder).offeredIn(sumSetup(t, Full))} {
		var c transcript.Conversation
		m := &scriptedModel{replies: slices.Repeat([]chat.Reply{twoCalls}, maxAdds)}
		must(t, NewEpisode(s, &c, Options{}).Play(t.Context(), m))
		if !c.Unsure || len(c.Turns[0].Reply().ToolCalls) != 2 || name != "no tools" && len(m.requests) != maxAdds/2+1 {
			t.Errorf("%s: after %d calls, got %+v", name, len(m.requests), c)
		}
		if history := Messages("", c.Turns); history[len(history)-1].ToolCalls != nil {
			t.Errorf("%s: the history ends in a call with no result", name)
		}
	}
}

// A disk keeps a conversation as a store does: by the turns that Save names.
type disk struct {
	turns [][]byte
	spend transcript.Spend
}

func (d *disk) save(c *transcript.Conversation, from int) error {
	d.turns, d.spend = d.turns[:from], c.Spend
	for _, turn := range c.Turns[from:] {
		text, err := json.Marshal(turn)
		if err != nil {
			return err
		}
		d.turns = append(d.turns, text)
	}
	return nil
}

func (d *disk) load(t *testing.T) *transcript.Conversation {
	c := &transcript.Conversation{Turns: make([]transcript.Turn, len(d.turns)), Spend: d.spend}
	for i, text := range d.turns {
		must(t, json.Unmarshal(text, &c.Turns[i]))
	}
	return c
}

func TestAnEpisodeResumesAfterEverySaveAndRepeatsNothing(t *testing.T) {
	errKilled := errors.New("killed")
	play := func(kill bool) (*transcript.Conversation, int) {
		s := sumSetup(t, Recap)
		s.Condition.User, s.Condition.Judge, s.Condition.JudgeAlways = "user", "judge", true
		m := &scriptedModel{replies: []chat.Reply{twoCalls, {Text: "1"}, {Text: "2"}, twoCalls, {Text: "3"}, {Text: "12"}}}
		user := saying(`{"shard_id": 3, "message": "7 more"}`, `{"shard_id": 2, "message": "I have 5"}`)
		judge, tools, d := labels("1", "2", "3", "12"), new(adder), new(disk)
		for {
			c := d.load(t)
			o := Options{UserModel: user, Env: task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}}
			o.Save = func(from int) error {
				if must(t, d.save(c, from)); kill && c.State != transcript.Scored {
					return errKilled
				}
				return nil
			}
			if err := NewEpisode(tools.offeredIn(s), c, o).Play(t.Context(), m); !errors.Is(err, errKilled) {
				must(t, err)
				wantSame(t, "stored turns", d.load(t).Turns, c.Turns)
				return c, tools.calls
			}
		}
	}
	unbroken, _ := play(false)
	resumed, toolCalls := play(true)
	wantSame(t, "conversation", resumed, unbroken)
	wantSame(t, "calls of tools, and of all models", []int{toolCalls, resumed.Spend.Total().Calls}, []int{4, 6 + 2 + 4})
}

// labels returns a judge that finds these answers, one after another.
func labels(answers ...string) *scriptedModel {
	var texts []string
	for _, a := range answers {
		texts = append(texts, fmt.Sprintf(`{"kind": "answer_attempt", "answer": %q}`, a))
	}
	return saying(texts...)
}

func TestAStatefulModelStartsAgainOnlyIfItMustGoOn(t *testing.T) {
	s, c := sumSetup(t, Sharded), new(transcript.Conversation)
	first := saying("Which?")
	if NewEpisode(s, c, Options{Stateful: true}).Play(t.Context(), first) == nil {
		t.Fatal("the second call did not fail")
	}
	second := saying("12")
	must(t, NewEpisode(s, c, Options{Stateful: true}).Play(t.Context(), second))
	if len(c.Turns) != 1 || second.requests[0].Conversation == first.requests[0].Conversation {
		t.Errorf("it went on in the old session, with %d turns", len(c.Turns))
	}
	c.Turns[0].ScoredBy = "another scoring"
	must(t, NewEpisode(s, c, Options{Stateful: true}).Play(t.Context(), saying()))
}

// register adds to a list until the test ends.
func register[T any](t *testing.T, list *[]T, item T) {
	old := *list
	*list = append(slices.Clone(old), item)
	t.Cleanup(func() { *list = old })
}

// brevity scores each reply by whether it is one word, and the whole by its turns.
type brevity struct{}

func (brevity) Version(task.Problem) string { return "brevity 0" }

func (brevity) Score(_ context.Context, v View) ([]transcript.Score, error) {
	value := 1 / float64(len(v.Turns))
	if v.Ended == "" {
		value = 1 / float64(len(strings.Fields(v.Turns[len(v.Turns)-1].Reply().Text)))
	}
	return []transcript.Score{{Name: "brevity", Value: &value, Sure: true}}, nil
}

func TestANewScorerScoresTheStoredReplies(t *testing.T) {
	s, c := sumSetup(t, Sharded), new(transcript.Conversation)
	must(t, NewEpisode(s, c, Options{}).Play(t.Context(), saying("Which figs?", "12")))
	register[Scorer](t, &scorers, brevity{})
	must(t, NewEpisode(s, c, Options{}).Play(t.Context(), saying()))
	var got []float64
	for _, scores := range [][]transcript.Score{c.Turns[0].Scores, c.Turns[1].Scores, c.Scores} {
		got = append(got, *scores[1].Value)
	}
	wantSame(t, "brevity of each turn and of the whole, and the score", append(got, c.Score), []float64{0.5, 1, 0.5, 1})
}

// A patientUser asks again and again, until its model says to stop.
type patientUser struct {
	untilSolved
	model chat.Model
}

func (u patientUser) Speak(ctx context.Context, _ []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	reply, err := u.model.Complete(ctx, chat.Request{})
	if reply.Text == "stop" {
		return transcript.Turn{}, "gave_up", err
	}
	return transcript.Turn{User: reply.Text}, "", err
}

func TestAUserMayEndTheConversationInsteadOfSpeaking(t *testing.T) {
	register(t, &Settings, &Setting{Name: "patient", NewUser: func(_ Setup, m chat.Model) User { return patientUser{model: m} }})
	s, c := sumSetup(t, "patient"), new(transcript.Conversation)
	user := saying("How many?", "Well?", "stop")
	must(t, NewEpisode(s, c, Options{UserModel: user}).Play(t.Context(), saying("3", "4")))
	wantSame(t, "ending", fmt.Sprint(c.Ended, c.Length, c.Spend.User.Calls), "gave_up2 3")

	must(t, NewEpisode(s, c, Options{UserModel: user}).Play(t.Context(), saying()))
	wantSame(t, "turns when it is scored again", c.Length, 2)
}
