// Package source turns what a user names with --data into problems that are
// known to be playable.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/task/database"
	"github.com/astray-eval/astray/internal/transcript"
)

// Options choose records.
type Options struct {
	Data       []string // files, folders and named data sets
	Seed       int64    // of the built-in suites
	Tasks      []string // empty for all
	Limit      int      // for each task; 0 for all
	Split      data.Split
	Difficulty int // of the built-in suites that have one; 0 for all

	SkipRejected bool // leave out the records whose status is rejected
}

// A Set is the records that were asked for, sorted into good and bad.
type Set struct {
	Name     string // of the data, fit to name a run
	Version  string // Name, and what changes whenever the data does
	Problems []task.Problem
	Invalid  []*data.Error
	Absent   []*data.Error // the paper's database records, while Spider is not installed
	Rejected []string      // left out for their status, each with the reason
	Warnings []string

	optionalDatabases bool
}

// Load reads the data. Its error is about a whole file or an option; faults in
// single records are in the set.
func Load(o Options) (*Set, error) {
	for _, name := range o.Tasks {
		if !slices.Contains(catalog.Names(), name) {
			return nil, fmt.Errorf("unknown task %q; use one of %s", name, strings.Join(catalog.Names(), ", "))
		}
	}
	if err := o.Split.Set(string(o.Split)); err != nil {
		return nil, fmt.Errorf("the split is %q; %w", o.Split, err)
	}
	if o.Difficulty != 0 && !slices.ContainsFunc(o.Data, suite.HasDifficulty) {
		return nil, suite.ErrDifficulty
	}
	s := &Set{optionalDatabases: slices.Contains(o.Data, Paper) && !slices.Contains(o.Tasks, "database")}
	var all []*data.Record
	var names, versions []string
	for i, given := range o.Data {
		if slices.Index(o.Data, given) < i {
			continue
		}
		records, name, version, err := s.read(given, o)
		bad, ok := file.Invalid(err)
		if err != nil && !ok {
			return nil, err
		}
		if o.Split != data.All {
			version += ",split=" + string(o.Split)
		}
		all, s.Invalid = append(all, records...), append(s.Invalid, bad...)
		names, versions = append(names, name), append(versions, version)
	}
	slices.Sort(names)
	slices.Sort(versions)
	s.Name, s.Version = strings.Join(names, "+"), strings.Join(versions, "+")
	s.choose(all, o)
	if len(all)+len(s.Invalid) == 0 && len(s.Rejected) > 0 {
		return nil, fmt.Errorf(`every record of %s has the status rejected; mend them, and run "astray shard --verify" again`, strings.Join(o.Data, ", "))
	}
	if len(s.Problems)+len(s.Invalid) == 0 {
		return nil, fmt.Errorf("%s holds no %s", strings.Join(o.Data, ", "),
			strings.Join(strings.Fields(string(o.Split)+" "+strings.Join(o.Tasks, " or ")+" records"), " "))
	}
	for _, name := range o.Tasks {
		if !slices.ContainsFunc(all, func(r *data.Record) bool { return r.Task == name }) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the data has no %s records", name))
		}
	}
	return s, nil
}

// read returns the records of one source, with its name and version. A data
// set's name wins over a file's, which can be written as ./NAME.
func (s *Set) read(given string, o Options) (records []*data.Record, name, version string, err error) {
	if v := suite.Version(given); v != 0 {
		version = fmt.Sprintf("%s@v%d", given, v)
		if o.Seed != 0 && given != "demo" {
			version += fmt.Sprintf(",seed=%d", o.Seed)
		}
		if !suite.HasDifficulty(given) {
			o.Difficulty = 0
		} else if o.Difficulty != 0 {
			version += fmt.Sprintf(",difficulty=%d", o.Difficulty)
		}
		tasks := slices.DeleteFunc(suite.Tasks(given), func(t string) bool { return o.Tasks != nil && !slices.Contains(o.Tasks, t) })
		if len(tasks) > 0 {
			records, err = suite.Generate(given, suite.Options{Seed: o.Seed, Tasks: tasks, Difficulty: o.Difficulty})
		}
		return records, given, version, err
	}
	if slices.Contains(benchmark.Names(), given) {
		set, err := benchmark.Find(given).Open()
		if err != nil {
			return nil, "", "", err
		}
		if version = versionOf(given, set.Records); set.Changed {
			version += ",changed"
		}
		return set.Records, given, version, nil
	}
	path := given
	if given == Paper {
		if path, err = pulled(); err != nil {
			return nil, "", "", err
		}
	} else if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) && path != "-" {
		return nil, "", "", fmt.Errorf("there is no file or folder %s; the named data sets are %s", path, strings.Join(Names(), ", "))
	}
	records, err = file.Load(path)
	records = s.heedReviews(records, o)
	name = given
	if abs, err := filepath.Abs(given); err == nil && given != Paper {
		name = cmp.Or(strings.TrimSuffix(filepath.Base(abs), filepath.Ext(abs)), filepath.Base(abs))
	}
	return records, name, versionOf(name, records), err
}

// Names lists the data sets that --data takes by name.
func Names() []string { return slices.Concat(suite.Names(), []string{Paper}, benchmark.Names()) }

// versionOf returns a name, and what changes whenever the records do.
func versionOf(name string, records []*data.Record) string {
	hashes := make([]string, len(records))
	for i, r := range records {
		hashes[i] = transcript.Hash(r.Raw)
	}
	slices.Sort(hashes)
	return name + "@" + transcript.Hash(hashes)[:8]
}

func (s *Set) choose(records []*data.Record, o Options) {
	first := make(map[string]*data.Record, len(records))
	taken := make(map[string]int)
	records = slices.DeleteFunc(slices.Clone(records), func(rec *data.Record) bool {
		return len(o.Tasks) > 0 && !slices.Contains(o.Tasks, rec.Task) || !o.Split.Holds(rec.Group, rec.ID)
	})
	if o.Limit > 0 {
		records = benchmark.Limit(records, o.Limit)
	}
	for _, rec := range records {
		if earlier := first[rec.ID]; earlier != nil {
			s.reject(rec, rec.Errorf("task_id", "duplicate id, first used at %s; give each record its own", earlier.Pos))
			continue
		}
		first[rec.ID] = rec
		p, err := catalog.Load(rec)
		if err != nil {
			s.reject(rec, err)
		} else if taken[rec.Task]++; o.Limit == 0 || taken[rec.Task] <= o.Limit || rec.IsBenchmark() {
			s.Problems = append(s.Problems, p)
		}
	}
}

func (s *Set) reject(rec *data.Record, err error) {
	placed, ok := errors.AsType[*data.Error](err)
	if !ok {
		placed = &data.Error{Pos: rec.Pos, ID: rec.ID, Err: err}
	}
	s.Invalid = append(s.Invalid, placed)
}

// RequireShards moves to Invalid each instruction that has no shards. A script needs none.
func (s *Set) RequireShards() {
	s.Problems = slices.DeleteFunc(s.Problems, func(p task.Problem) bool {
		rec := p.Record()
		missing := len(rec.Shards) == 0 && rec.Script == nil
		if missing {
			s.reject(rec, rec.Errorf("shards", "missing; write them (in a table, under \"shard 1\", \"shard 2\", …), "+
				"have `astray shard` do it, or play only --setting full"))
		}
		return missing
	})
}

// A Finding is the result of a problem's check.
type Finding struct {
	Warnings []string
	Err      error
}

// Examine checks each problem. It calls no model, and fails only if ctx is cancelled.
func Examine(ctx context.Context, env task.Env, problems []task.Problem) ([]Finding, error) {
	findings := make([]Finding, len(problems))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range problems {
		g.Go(func() error {
			if ctx.Err() == nil {
				findings[i].Warnings, findings[i].Err = p.Check(ctx, env)
			}
			return ctx.Err()
		})
	}
	return findings, g.Wait()
}

// Check examines the problems on this machine, and sifts them.
func (s *Set) Check(ctx context.Context, env task.Env) error {
	findings, err := Examine(ctx, env, s.Problems)
	if err == nil {
		s.Sift(findings)
	}
	return err
}

// Sift moves to Invalid each problem that, by its finding, could not be graded rightly.
func (s *Set) Sift(findings []Finding) {
	absent := s.absentDatabases(findings)
	var good []task.Problem
	for i, p := range s.Problems {
		rec := p.Record()
		switch {
		case absent[rec]:
			s.Absent = append(s.Absent, &data.Error{ID: rec.ID, Err: database.ErrNoDatabase})
		case findings[i].Err != nil:
			s.reject(rec, findings[i].Err)
		default:
			good = append(good, p)
			for _, w := range findings[i].Warnings {
				s.Warnings = append(s.Warnings, rec.Errorf("", "%s", w).Error())
			}
		}
	}
	s.Problems = good
}

// Err returns an error that lists up to most of the invalid records, or nil.
func (s *Set) Err(most int) error {
	if len(s.Invalid) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%d of the records cannot be used:", len(s.Invalid))}
	for _, reason := range Reasons(s.Invalid[:min(most, len(s.Invalid))]) {
		lines = append(lines, "  "+reason)
	}
	if more := len(s.Invalid) - most; more > 0 {
		lines = append(lines, fmt.Sprintf(`  and %d more, which "astray data check" lists`, more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Reasons words each fault. Advice, which ends a message after a semicolon, is given once.
func Reasons(faults []*data.Error) []string {
	var reasons []string
	given := make(map[string]bool)
	for _, fault := range faults {
		reason, cause := fault.Error(), fault.Err.Error()
		if i := strings.LastIndex(cause, "; "); i >= 0 {
			advice := cause[i:]
			if given[advice] {
				reason = strings.TrimSuffix(reason, advice)
			}
			given[advice] = true
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

// Summary counts the records in a sentence.
func (s *Set) Summary() string {
	counts := make(map[string]int)
	judged := 0
	for _, p := range s.Problems {
		if counts[p.Record().Task]++; p.Traits().GradeByLLM || p.Traits().ChecksByLLM {
			judged++
		}
	}
	var tasks []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tasks = append(tasks, fmt.Sprintf("%d %s", counts[name], name))
	}
	unusable := len(s.Invalid) + len(s.Absent)
	text := fmt.Sprintf("%s: %d usable (%s), %d unusable, %s.", count(len(s.Problems)+unusable, "record"),
		len(s.Problems), cmp.Or(strings.Join(tasks, ", "), "none"), unusable, count(len(s.Warnings), "warning"))
	if judged > 0 {
		text += fmt.Sprintf(" %d need --judge-model.", judged)
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
