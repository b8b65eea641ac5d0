package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/facts"
	"github.com/astray-eval/astray/internal/transcript"
)

// UserRevision counts the changes to how a model plays the user. Raising it
// starts new conversations wherever one does.
const UserRevision = 0

// maxIdleTurns is the number of turns in a row in which a model user may reveal nothing.
const maxIdleTurns = 2

const userPrompt = `You play a person who is chatting with an AI assistant to get something done. You are brief and casual, and you do not go out of your way to help.

You know some facts that the assistant does not. Write your next message.
- Reveal at most one hidden fact: the one that best fits the assistant's last reply.
- Say all of that fact in your own words, with every number and name in it.
- Do not repeat what you have said, hint at another hidden fact, or make anything up.
- Ask no questions, do not judge the assistant's work, and never work on the task yourself.

Reply with a JSON object alone: {"shard_id": the id of the fact you reveal, or null for none, "message": "your message"}`

var userSchema = json.RawMessage(`{"type":"object","properties":{"shard_id":{"type":["integer","null"]},"message":{"type":"string"}},"required":["shard_id","message"],"additionalProperties":false}`)

// A modelUser has a model choose and word each shard after the first, and
// checks what it says.
type modelUser struct {
	untilSolved
	Setup
	model chat.Model
}

type utterance struct {
	ShardID json.Number `json:"shard_id"`
	Message string      `json:"message"`
}

func (u modelUser) Speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	known := revealed(turns)
	hidden := slices.DeleteFunc(u.groups(), func(g []int) bool { return slices.Contains(known, g[0]) })
	if len(hidden) == 0 {
		return transcript.Turn{}, "", errNoMoreTurns
	}
	turn := transcript.Turn{User: u.Problem.Turn(hidden[0]), Shards: hidden[0]}
	switch {
	case len(turns) == 0:
	case len(turns) > maxIdleTurns && len(revealed(turns[len(turns)-maxIdleTurns:])) == 0:
		turn.UserFault = fmt.Sprintf("it revealed nothing for %d turns", maxIdleTurns)
	default:
		var chosen []int
		said, err := ask.JSON(ctx, u.model, u.request(turns, hidden), ask.Tries, func(said utterance) (err error) {
			if chosen, err = choose(said, hidden); err != nil {
				return err
			}
			return u.check(said.Message, chosen, known)
		})
		switch {
		case err == nil:
			turn.User, turn.Shards = strings.TrimSpace(said.Message), chosen
		case errors.Is(err, ask.ErrUnusable):
			if chosen != nil {
				turn.User, turn.Shards = u.Problem.Turn(chosen), chosen
			}
			turn.UserFault = err.Error()
		default:
			return turn, "", fmt.Errorf("user model: %w", err)
		}
	}
	turn.Last = len(hidden) == 1 && turn.Shards != nil
	unasked := slices.ContainsFunc(u.mustReach(), func(i int) bool {
		return !slices.Contains(known, i) && !slices.Contains(turn.Shards, i)
	})
	turn.MustContinue = !turn.Last && (u.PlaysAll() || unasked)
	return turn, "", nil
}

func (u modelUser) request(turns []transcript.Turn, hidden [][]int) chat.Request {
	var b strings.Builder
	b.WriteString("The conversation so far:\n")
	for _, t := range turns {
		fmt.Fprintf(&b, "You: %s\nAssistant: %s\n", task.Quote(t.OwnWords()), task.Quote(t.Said()))
	}
	b.WriteString("\nThe hidden facts:\n")
	for _, g := range hidden {
		fmt.Fprintf(&b, "{\"shard_id\": %d, \"shard\": %s}\n", g[0]+1, task.Quote(u.Problem.Turn(g)))
	}
	return u.userRequest(personaLine(u.Condition.Persona)+userPrompt, b.String(), userSchema, len(turns))
}

// userRequest asks the model that plays the user for what follows so many turns.
func (s Setup) userRequest(system, prompt string, schema json.RawMessage, turns int) chat.Request {
	return chat.Request{
		Messages:    []chat.Message{{Role: chat.System, Content: system}, {Role: chat.User, Content: prompt}},
		Temperature: s.Condition.UserTemperature,
		MaxTokens:   max(ask.MaxTokens, s.Condition.MaxTokens),
		Seed:        new(s.seed("user", turns)),
		Schema:      schema,
	}
}

func personaLine(persona string) string {
	if persona == "" {
		return ""
	}
	return "Who you are, and how you write: " + persona + "\n"
}

// choose returns the hidden group that an utterance names, or nil for none.
func choose(said utterance, hidden [][]int) ([]int, error) {
	if said.ShardID == "" || said.ShardID == "-1" {
		return nil, nil
	}
	for _, g := range hidden {
		if string(said.ShardID) == strconv.Itoa(g[0]+1) {
			return g, nil
		}
	}
	return nil, fmt.Errorf("%s is not the id of a hidden fact", said.ShardID)
}

// check refuses a message that says less or more than its shards.
func (u modelUser) check(message string, chosen, known []int) error {
	shard, told := u.Problem.Turn(chosen), u.Problem.Turn(known)
	whole := []string{u.Problem.Full(), u.Problem.Turn(everyShard(u.Problem))}
	if text, _ := ask.SplitReasoning(message); text != message {
		return errors.New("the message holds your reasoning")
	}
	if strings.TrimSpace(message) == "" {
		return errors.New("the message is empty")
	}
	if len(message) > 2*len(shard)+200 || strings.Count(message, "```") > strings.Count(shard, "```") {
		return errors.New("the message says much more than one fact")
	}

	// A name that is known already may become a pronoun.
	needed := append(facts.Numbers(shard), facts.In(told).Lacks(facts.Names(shard, whole...))...)
	if dropped := facts.In(message).Lacks(needed); len(dropped) > 0 {
		return fmt.Errorf("the message leaves out %s", strings.Join(dropped, ", "))
	}
	allowed := facts.In(shard, told)
	if added := allowed.Lacks(facts.Numbers(message)); len(added) > 0 {
		return fmt.Errorf("the message adds %s, which is not in its fact", strings.Join(added, ", "))
	}
	said := facts.In(message)
	for _, name := range allowed.Lacks(facts.Names(whole[1], whole[0])) {
		if said[strings.ToLower(name)] {
			return fmt.Errorf("the message gives away %s, from another hidden fact", name)
		}
	}
	return nil
}
