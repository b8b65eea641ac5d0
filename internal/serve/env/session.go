package env

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A session plays one episode after another for one connection.
type session struct {
	*Server
	state state

	episode      *sim.Episode // nil unless one awaits an action
	problem      task.Problem
	conversation *transcript.Conversation
	verdicts     []sofar.Result
	tools        []tool
	received     int // bytes of the episode's actions
}

// answer returns the response to a message. It returns false if the client asks to close.
func (s *session) answer(ctx context.Context, raw []byte) (response, bool) {
	var m struct {
		Type string
		Data json.RawMessage
	}
	if err := json.Unmarshal(raw, &m); err != nil {
		return failure(invalidJSON, `want a JSON object with "type" and "data": %v`, plain(err)), true
	}
	switch m.Type {
	case "reset":
		return s.reset(ctx, m.Data), true
	case "step":
		return s.step(ctx, m.Data), true
	case "state":
		return response{"state", s.state}, true
	case "close":
		return response{}, false
	}
	return failure(unknownType, "unknown type %.50q; use reset, step, state or close", m.Type), true
}

func (s *session) reset(ctx context.Context, data []byte) response {
	r, err := parseReset(data)
	if err != nil {
		return failure(validationError, "%v", err)
	}
	setup, err := s.setup(r)
	if err != nil {
		return failure(validationError, "%v", err)
	}
	s.endEpisode()
	c := setup.Condition
	*s = session{
		Server: s.Server, problem: setup.Problem, conversation: new(transcript.Conversation),
		state: state{
			EpisodeID: cmp.Or(r.EpisodeID, rand.Text()), TaskID: setup.Problem.Record().ID,
			Seed: c.Seed, Setting: c.Setting, Shards: c.Shards,
		},
	}
	opts := sim.Options{Env: s.opts.Env}
	if c.User != transcript.ScriptedUser {
		opts.UserModel = s.opts.UserModel
	}
	s.episode = sim.NewEpisode(setup, s.conversation, opts)
	return s.advance(ctx)
}

func (s *session) step(ctx context.Context, data []byte) response {
	if s.episode == nil {
		return failure(sessionError, "no episode is under way: it is done, or the connection is new; call reset")
	}
	reply, err := parseAction(data, s.state.StepCount+1)
	if err != nil {
		return failure(validationError, "%v", err)
	}
	if s.received+len(data) > maxEpisodeBytes {
		return failure(validationError, "an episode's actions may have %d MiB in all", maxEpisodeBytes>>20)
	}
	s.received += len(data)
	s.state.StepCount++
	if err := s.episode.Submit(reply); err != nil {
		return s.fail(err)
	}
	return s.advance(ctx)
}

// advance plays on until the next action is needed, or the episode is done.
func (s *session) advance(ctx context.Context) response {
	req, err := s.episode.Advance(ctx)
	if err == nil {
		err = s.checkReplies(ctx)
	}
	if err != nil {
		return s.fail(err)
	}
	if s.tools == nil {
		s.tools = []tool{}
		if req != nil {
			s.tools = toolsOf(req.Tools)
		}
	}
	c := s.conversation
	r := result{Done: req == nil, Observation: observation{
		Messages: messagesOf(sim.Messages(s.problem.System(), c.Turns)),
		Tools:    s.tools, TaskID: s.state.TaskID, Verdicts: []sofar.Result{},
	}}
	switch {
	case c.State == transcript.Scored:
		parts := partsOf(s.problem, c, s.verdicts)
		r.Reward, r.Observation.RewardParts, r.Observation.Verdicts = new(parts.total()), parts, s.verdicts
	case !r.Done && s.state.StepCount > 0:
		r.Reward = new(0.0)
	}
	if r.Done {
		s.endEpisode()
	}
	return response{"observation", r}
}

// checkReplies gives a verdict to each turn that has been scored since the last call.
func (s *session) checkReplies(ctx context.Context) error {
	turns := s.conversation.Turns
	for n := len(s.verdicts); n < len(turns) && turns[n].ScoredBy != ""; n++ {
		v, err := sofar.Check(ctx, s.opts.Env, s.problem, turns[:n+1])
		if err != nil {
			return err
		}
		s.verdicts = append(s.verdicts, v)
	}
	return nil
}

// fail ends an episode that could not be played or graded. That is never a reward.
func (s *session) fail(err error) response {
	s.endEpisode()
	return failure(executionError, "%s: %v", s.state.TaskID, err)
}

func (s *session) endEpisode() {
	if s.episode != nil {
		s.episode.Close()
		s.episode, s.state.Done = nil, true
	}
}
