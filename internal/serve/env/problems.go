package env

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// A pool chooses the problem of each episode. A generated problem stands for its
// counterparts under every data seed, which are made on demand and not kept.
type pool struct {
	dataSeed int64
	byID     map[string]task.Problem
	drawn    map[transcript.Setting][]task.Problem // those that a seed chooses among; see [settingFor] for ""
}

func newPool(o Options) *pool {
	p := &pool{dataSeed: o.DataSeed, byID: map[string]task.Problem{}, drawn: map[transcript.Setting][]task.Problem{}}
	type template struct {
		suite, task, group string
		difficulty         int
	}
	seen := map[template]bool{}
	for _, problem := range o.Problems {
		rec := problem.Record()
		p.byID[rec.ID] = problem
		if generated(rec) { // a template's first record is the quickest to make
			t := template{rec.Pos.File, rec.Task, rec.Group, difficulty(rec)}
			if seen[t] {
				continue
			}
			seen[t] = true
		}
		if !o.Split.Holds(rec.Group, rec.ID) {
			continue
		}
		for _, name := range append(sim.SettingNames(), "") {
			if name := transcript.Setting(name); o.unfit(problem, o.settingFor(problem, name)) == nil {
				p.drawn[name] = append(p.drawn[name], problem)
			}
		}
	}
	return p
}

// settingFor returns the setting that was asked for, or if that is "", the problem's default.
func (o Options) settingFor(p task.Problem, asked transcript.Setting) *sim.Setting {
	for _, s := range sim.Settings {
		if asked == "" && s.Scripts && s.IsFor(p) {
			return s
		}
	}
	return sim.SettingOf(cmp.Or(asked, o.Setting))
}

// unfit says why a problem cannot be played in a setting, or returns nil.
func (o Options) unfit(p task.Problem, s *sim.Setting) error {
	rec, tools := p.Record(), p.Traits().Tools
	switch {
	case !s.IsFor(p):
		return rec.Errorf("", "the setting %s is not for the task %s", s.Name, rec.Task)
	case s.UsesShards && len(rec.Shards) == 0:
		return rec.Errorf("", "the setting %s needs shards; write them, or use the setting full", s.Name)
	case !s.Plays(p):
		return rec.Errorf("", "the setting %s needs a %s", s.Name, s.Needs)
	case sim.Setup{Problem: p}.HasGoal() && o.UserModel == nil:
		return rec.Errorf("", "it has a goal, so a model must play the user; name one with --user-model")
	case tools.Checked && !tools.Offered:
		return rec.Errorf("", `it checks tool calls, and offers no tool; add "tools" or "mcp"`)
	}
	return nil
}

// draw returns the problem of a seed. Seeds go round the problems, and each moves the data seed on by one.
func (p *pool) draw(seed int64, setting transcript.Setting) (task.Problem, error) {
	among := p.drawn[setting]
	if len(among) == 0 {
		return nil, fmt.Errorf("no record can be played in the setting %s", setting)
	}
	return p.under(among[seed%int64(len(among))], p.dataSeed+seed)
}

// named returns the problem with an id, whatever its split. That of a generated one may hold any data seed.
func (p *pool) named(id string) (task.Problem, error) {
	if problem := p.byID[id]; problem != nil {
		return problem, nil
	}
	if m := generatedID().FindStringSubmatch(id); m != nil {
		seed, err := strconv.ParseInt(m[2], 10, 64)
		if first := p.byID[withSeed(id, p.dataSeed)]; err == nil && first != nil && generated(first.Record()) {
			return p.under(first, seed)
		}
	}
	return nil, fmt.Errorf("the data has no record with the task_id %.200q", id)
}

// under returns a problem's counterpart under another data seed, or itself if it is not generated.
func (p *pool) under(problem task.Problem, seed int64) (found task.Problem, err error) {
	rec := problem.Record()
	if !generated(rec) || seed == p.dataSeed {
		return problem, nil
	}
	id, stop := withSeed(rec.ID, seed), errors.New("found")
	o := suite.Options{Seed: seed, Tasks: []string{rec.Task}, Difficulty: difficulty(rec), Group: rec.Group}
	ended := suite.Each(rec.Pos.File, o, func(r *data.Record) error {
		if r.ID != id {
			return nil
		}
		found, err = catalog.Load(r)
		return stop
	})
	if !errors.Is(ended, stop) {
		return nil, errors.Join(fmt.Errorf("cannot generate %s", id), ended)
	}
	return found, err
}

// generatedID matches an id such as easy-s7-math-3: the suite, the data seed and the rest.
var generatedID = lazyre.New(`^([a-z]+)-s(-?\d+)-(.+)$`)

func generated(rec *data.Record) bool {
	return rec.Pos.Line == 0 && suite.Version(rec.Pos.File) != 0 && generatedID().MatchString(rec.ID)
}

func withSeed(id string, seed int64) string {
	m := generatedID().FindStringSubmatch(id)
	return fmt.Sprintf("%s-s%d-%s", m[1], seed, m[3])
}

// difficulty returns that of a generated record, or 0 if its suite has none.
func difficulty(rec *data.Record) int {
	var f struct{ Difficulty int }
	_ = rec.Decode(&f) // the suite wrote it
	return f.Difficulty
}
