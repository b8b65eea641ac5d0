// Package astray measures how much a language model loses when a request
// reaches it over several turns instead of in one message.
//
// [Run] measures a model that astray can open by name, or any [chat.Model] of
// your own, and returns a [Report]. The astray command does the same, and reads
// the stores that Run writes.
package astray

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
)

// A Model is a model to call.
type Model struct {
	// Name is a name as --model takes it, such as "openai/gpt-6-luna", or any
	// name for Chat. Stored conversations are reused for the same Name.
	Name string
	// Chat, if not nil, is called as it is: with no retries and no price.
	Chat chat.Model
}

// Options say what to measure. Each field but Models may be left zero, for the
// default of the command's flag of the same name.
type Options struct {
	Models []Model
	User   Model // plays the user; if zero, shards are sent as they are written
	Judge  Model // reads the replies that the rules are unsure of

	// Jury holds more judges. With Judge, if that is set, each is asked every
	// question, and a verdict on which they disagree is in doubt.
	Jury []Model

	Data     []string // files, folders and named data sets
	DataSeed int64
	Tasks    []string
	Limit    int // instructions of each task

	Split      string // "train" or "held-out"; empty for both
	Difficulty int    // from 1 to 5, of the suites that have one; 0 for all

	Databases string

	Settings    []string
	Remedies    []string
	Runs        int
	Temperature *float64
	MaxTokens   int
	Seed        int64
	PlayAll     bool

	// Precision, if not 0, stops the run once the 95% interval of each loss is within
	// so many points on each side. Runs is then the most of an instruction.
	Precision float64

	Concurrency int
	Budget      float64 // in US dollars; 0 for no limit

	// Store is the SQLite file that keeps every reply, so that calling Run again
	// resumes. If it is empty, nothing is kept.
	Store string
	Name  string // of the run in the store

	Warn func(message string) // may be called concurrently
}

// ErrOutOfReach is what the error of [Run] matches if the data cannot reach the
// Precision. The report then says what it can reach.
var ErrOutOfReach = run.ErrOutOfReach

// Run plays the conversations that the store lacks, and reports on the run.
//
// If the run stops early, or any conversation ends in an error, Run returns
// that error together with the report on what was scored. The report is nil
// only if nothing was.
func Run(ctx context.Context, o Options) (_ *Report, err error) {
	local, err := o.local()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, local.Models.Close()) }()
	plan, err := local.Planner().Plan(ctx, o.design())
	if err != nil {
		return nil, err
	}
	if o.Store == "" {
		dir, err := os.MkdirTemp("", "astray-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		o.Store = filepath.Join(dir, "astray.db")
	}
	w, err := store.Create(ctx, o.Store)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	tally, stopped := run.Run(ctx, w, plan, local, run.Options{Concurrency: local.Models.Options.Concurrency})
	if stopped = cmp.Or(stopped, tally.Err()); tally.Scored == 0 {
		return nil, stopped
	}
	r, err := report.OfRun(context.WithoutCancel(ctx), w.Store, plan.Name, plan.Shows)
	if err != nil {
		return nil, errors.Join(stopped, err)
	}
	return newReport(r), stopped
}

func (o Options) local() (*run.Local, error) {
	models := &run.Models{Own: make(map[string]chat.Model)}
	models.Options.Concurrency = min(cmp.Or(max(o.Concurrency, 0), run.DefaultConcurrency), run.MaxConcurrency)
	models.Options.Warn = o.Warn
	if o.Budget != 0 {
		models.Budget = &o.Budget
	}
	for _, m := range slices.Concat([]Model{o.User, o.Judge}, o.Jury, o.Models) {
		switch {
		case m.Chat == nil:
		case m.Name == "" || models.Own[m.Name] != nil:
			return nil, fmt.Errorf("each Model with a Chat needs a Name of its own, and %q is not one", m.Name)
		case o.Budget != 0:
			return nil, fmt.Errorf("a Budget cannot cap %s, whose price is unknown", m.Name)
		default:
			models.Own[m.Name] = m.Chat
		}
	}
	return &run.Local{Models: models, Env: task.Env{Databases: o.Databases}}, nil
}

func (o Options) design() run.Design {
	d := run.DefaultFor(o.Data)
	for _, m := range o.Models {
		d.Models = append(d.Models, m.Name)
	}
	for _, m := range append([]Model{o.Judge}, o.Jury...) {
		if m.Name != "" {
			d.JudgeModels = append(d.JudgeModels, m.Name)
		}
	}
	d.Name, d.Seed, d.UserModel = o.Name, o.Seed, o.User.Name
	d.Source = source.Options{Data: orDefault(o.Data, d.Source.Data), Seed: o.DataSeed, Tasks: orDefault(o.Tasks, nil), Limit: o.Limit}
	d.Source.Split, d.Source.Difficulty = data.Split(o.Split), o.Difficulty
	d.Settings, d.Remedies = orDefault(o.Settings, d.Settings), orDefault(o.Remedies, d.Remedies)
	d.Runs, d.MaxTokens = cmp.Or(o.Runs, d.Runs), cmp.Or(o.MaxTokens, d.MaxTokens)
	d.MoreRoom, d.PlayAll = o.MaxTokens == 0, o.PlayAll
	d.DefaultTemperatures, d.DefaultRuns = o.Temperature == nil, o.Runs == 0 && o.Precision == 0
	if o.Precision != 0 {
		d.Runs = cmp.Or(o.Runs, run.Default().Runs) // the most
		d.Precision = &o.Precision
	}
	if o.Temperature != nil {
		d.Temperatures = []float64{*o.Temperature}
	}
	return d
}

func orDefault(given, standard []string) []string {
	if len(given) == 0 {
		return standard
	}
	return given
}
