// Package env serves episodes to a trainer, over OpenEnv's WebSocket protocol.
//
// Each connection is a session that plays one [sim.Episode] at a time. The client's
// actions are the model's replies, and the reward comes with the last observation.
package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// The defaults of the limits. A trainer's connection lies idle while it updates its weights.
const (
	DefaultMaxSessions = 1024
	DefaultIdle        = time.Hour
)

// Limits on what a client sends, far above a model's longest reply.
const (
	maxMessageBytes = 1 << 20
	maxEpisodeBytes = 8 << 20
)

// Options describe an environment.
type Options struct {
	Problems []task.Problem // of both splits
	DataSeed int64          // with which those of a suite were generated
	Split    data.Split     // that a seed chooses from

	// Condition is that of an episode whose reset changes nothing. Its Model is not used.
	transcript.Condition
	Env       task.Env
	UserModel chat.Model // nil for the scripted user

	Key         string        // what clients must present; if empty, only local ones are served
	MaxSessions int           // 0 for DefaultMaxSessions
	Idle        time.Duration // after which a session is closed; 0 for DefaultIdle
}

// A Server is an environment.
type Server struct {
	opts     Options
	pool     *pool
	nextSeed atomic.Int64 // for a reset that gives none

	slots    chan struct{} // holds a token for each session
	sessions sync.WaitGroup
}

// New returns an environment, or an error if it would have nothing to play.
func New(o Options) (*Server, error) {
	o.Setting, o.Idle = cmp.Or(o.Setting, sim.Sharded), cmp.Or(o.Idle, DefaultIdle)
	if err := checkSetting(o.Setting); err != nil {
		return nil, err
	}
	s := &Server{opts: o, pool: newPool(o), slots: make(chan struct{}, cmp.Or(o.MaxSessions, DefaultMaxSessions))}
	if s.Size() > 0 {
		return s, nil
	}
	for _, p := range o.Problems {
		if o.Split.Holds(p.Record().Group, p.Record().ID) {
			return nil, fmt.Errorf("no record can be played; %w", o.unfit(p, o.settingFor(p, "")))
		}
	}
	return nil, errors.New("no record is in the split " + string(o.Split) + "; pass --split all to play them all")
}

// Size returns how many records and templates a seed chooses among, in the default setting.
func (s *Server) Size() int { return len(s.pool.drawn[""]) }

func checkSetting(name transcript.Setting) error {
	if names := sim.SettingNames(); !slices.Contains(names, string(name)) {
		return fmt.Errorf("unknown setting %.50q; use one of %s", name, strings.Join(names, ", "))
	}
	return nil
}

// setup returns the conversation that a reset asks for: the first that a run with its seed plays.
func (s *Server) setup(r reset) (setup sim.Setup, err error) {
	if err := checkSetting(cmp.Or(r.Setting, s.opts.Setting)); err != nil {
		return setup, err
	}
	c := s.opts.Condition
	if r.Seed != nil {
		c.Seed = *r.Seed
	} else if r.TaskID == "" {
		c.Seed = s.nextSeed.Add(1) - 1
	}
	var p task.Problem
	if r.TaskID != "" {
		p, err = s.pool.named(r.TaskID)
	} else {
		p, err = s.pool.draw(c.Seed, r.Setting)
	}
	if err != nil {
		return setup, err
	}
	setting := s.opts.settingFor(p, r.Setting)
	c.Setting, c.Shards = setting.Name, *cmp.Or(r.Shards, &c.Shards)
	if !setting.MergesShards {
		c.Shards = 0
	}
	if !setting.ModelUser || s.opts.UserModel == nil {
		c.User = transcript.ScriptedUser
	}
	return sim.Setup{Problem: p, Condition: c, Number: 1}, s.opts.unfit(p, setting)
}
