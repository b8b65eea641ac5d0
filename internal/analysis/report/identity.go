package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

func newCell(stored store.Cell) *Cell {
	k := stored.Condition
	c := &Cell{Stored: stored, Runs: stored.Runs, Instructions: stored.Instructions}
	c.Identity = Identity{
		Run: stored.Run, Model: k.Model, Task: stored.Task, Setting: k.Setting,
		Remedy: cmp.Or(k.Remedy, transcript.NoRemedy), User: stored.User(), Temperature: k.Temperature,
	}
	if c.User != transcript.ScriptedUser {
		c.UserTemperature = k.UserTemperature
	}
	if k.Shards > 0 {
		c.Shards = &k.Shards
	}
	return c
}

// A facet is one way in which the cells of a model, task, setting, remedy and
// number of shards can still differ.
type facet struct {
	name   string
	value  func(*Cell) string
	ofUser bool // it has no bearing on a single-turn setting
	listed bool // it has a field of its own in an Identity

	// scope, if not nil, limits the facet to cells that have the same scope, and
	// not "". A remedy's revision, say, tells apart only cells of that remedy.
	scope func(*Cell) string
}

var facets = []facet{
	{name: "temperature", listed: true, value: func(c *Cell) string { return decimal(c.Temperature) }},
	{name: "user", listed: true, ofUser: true, value: func(c *Cell) string { return c.condition().User }},
	{name: "user temperature", listed: true, ofUser: true, value: func(c *Cell) string {
		return decimal(c.condition().UserTemperature)
	}},
	{name: "persona", ofUser: true, value: func(c *Cell) string { return personaName(c.condition().Persona) }},
	{name: "play all", ofUser: true, value: func(c *Cell) string { return strconv.FormatBool(c.condition().PlayAll) }},
	{name: "judge", value: func(c *Cell) string { return judgeOf(c.condition()) }},
	{name: "max tokens", value: func(c *Cell) string {
		return cmp.Or(when(c.Setting == sim.Benchmark && c.condition().MaxTokens == 0, "unset"), strconv.Itoa(c.condition().MaxTokens))
	}},
	{name: "seed", value: func(c *Cell) string { return strconv.FormatInt(c.condition().Seed, 10) }},
	{name: "data", value: func(c *Cell) string { return cmp.Or(c.Stored.Data, "imported") }},
	{name: "model config", value: func(c *Cell) string { return fingerprint(c.condition().ModelConfig) }},
	{name: "user config", ofUser: true, value: func(c *Cell) string { return fingerprint(c.condition().UserConfig) }},
	{name: "judge config", value: func(c *Cell) string { return judgeConfigs(c.condition()) }},
	{name: "prompts", scope: func(c *Cell) string { return string(c.Setting) },
		value: func(c *Cell) string { return "v" + strconv.Itoa(c.condition().SettingVersion) }},
	{name: "remedy", scope: func(c *Cell) string { return when(c.Remedy != transcript.NoRemedy, c.Remedy) },
		value: func(c *Cell) string { return version(c.condition().RemedyRevision) }},
	{name: "user prompt", ofUser: true, scope: func(c *Cell) string { return when(c.User != transcript.ScriptedUser, "model") },
		value: func(c *Cell) string { return version(c.condition().UserRevision) }},
	{name: "task wording", scope: playedTask, value: func(c *Cell) string { return version(c.Stored.Wording) }},
	{name: "graders", scope: playedTask, value: func(c *Cell) string { return c.Stored.Scorers }},
}

func version(revision int) string { return "v" + strconv.Itoa(revision+1) }

// playedTask returns the cell's task, unless it comes from a log.
func playedTask(c *Cell) string { return when(!c.condition().Imported, c.Task) }

func decimal(v *float64) string {
	if v == nil {
		return "unset"
	}
	return strconv.FormatFloat(*v, 'f', -1, 64)
}

func judgeOf(k *transcript.Condition) string {
	if k.JudgeAlways {
		return k.Judge + " always"
	}
	return cmp.Or(k.Judge, "none")
}

func judgeConfigs(k *transcript.Condition) string {
	configs := strings.Split(k.JudgeConfig, transcript.JurySeparator)
	for i, config := range configs {
		configs[i] = fingerprint(config)
	}
	return strings.Join(configs, transcript.JurySeparator)
}

// personaName shortens a persona for a label, and still tells it from any other.
func personaName(persona string) string {
	if persona == "" {
		return "none"
	}
	short := safetext.Line(persona, 24)
	return `"` + short + `"` + when(short != persona, " "+transcript.Hash(persona)[:6])
}

func fingerprint(hash string) string { return cmp.Or(hash[:min(len(hash), 8)], "default") }

func (f facet) applies(c *Cell) bool {
	return (!f.ofUser || !c.setting().SingleTurn) && (f.scope == nil || f.scope(c) != "")
}

func (f facet) scopeOf(c *Cell) string {
	if f.scope == nil {
		return ""
	}
	return f.scope(c)
}

func (f facet) text(c *Cell) string { return f.name + " " + f.value(c) }

// varying returns the scopes in which the facet tells apart two cells of the same
// task. In imported logs it may differ by setting for no reason that matters.
func (f facet) varying(cells []*Cell) map[string]bool {
	scopes, first := make(map[string]bool), make(map[[3]string]string)
	for _, c := range cells {
		if !f.applies(c) {
			continue
		}
		key := [3]string{c.Task, f.scopeOf(c), when(c.condition().Imported, c.treatment())}
		if seen, ok := first[key]; ok && seen != f.value(c) {
			scopes[f.scopeOf(c)] = true
		}
		first[key] = f.value(c)
	}
	return scopes
}

// Differences lists what differs between two cells besides the run, model, task,
// setting, remedy and shards, each as c has it: "temperature 0".
func Differences(c, other *Cell) []string {
	var list []string
	for _, f := range facets {
		if f.applies(c) && f.applies(other) && f.scopeOf(c) == f.scopeOf(other) && f.value(c) != f.value(other) {
			list = append(list, f.text(c))
		}
	}
	return list
}

// treatment words the setting, remedy and shards: "sharded + restate, 4 shards".
func (id Identity) treatment() string {
	text := string(id.Setting)
	if id.Remedy != transcript.NoRemedy {
		text += " + " + id.Remedy
	}
	if id.Shards != nil {
		text += fmt.Sprintf(", %d shards", *id.Shards)
	}
	return text
}

// arrange labels the cells of one model, and gathers them into series.
func arrange(cells []*Cell) []*Series {
	varying := make([]map[string]bool, len(facets))
	for i, f := range facets {
		varying[i] = f.varying(cells)
	}
	for _, c := range cells {
		label, variant := []string{c.treatment()}, []string{}
		for i, f := range facets {
			if !f.applies(c) || !varying[i][f.scopeOf(c)] {
				continue
			}
			label = append(label, f.text(c))
			if !f.listed || f.ofUser && c.Stored.Scripted {
				variant = append(variant, f.text(c))
			}
		}
		c.Label, c.Variant = strings.Join(label, ", "), strings.Join(variant, ", ")
	}
	var all []*Series
	for _, own := range groupBy(cells, func(c *Cell) string { return c.Label }) {
		all = append(all, &Series{Identity: overall(own), Cells: own})
	}
	slices.SortStableFunc(all, func(a, b *Series) int { return compareConditions(a.Cells[0], b.Cells[0]) })
	return all
}

// overall returns the identity of a row over all the cells' tasks. It names the
// user model even if some tasks have scripted turns.
func overall(cells []*Cell) Identity {
	i := slices.IndexFunc(cells, func(c *Cell) bool { return c.User != transcript.ScriptedUser })
	id := cells[max(i, 0)].Identity
	id.Task = AllTasks
	if len(distinct(cells, func(c *Cell) string { return decimal(c.Temperature) })) > 1 {
		id.Temperature = nil
	}
	return id
}

func compareCells(a, b *Cell) int {
	if order := cmp.Or(strings.Compare(a.Model, b.Model), strings.Compare(a.Task, b.Task)); order != 0 {
		return order
	}
	return compareConditions(a, b)
}

func compareConditions(a, b *Cell) int {
	x, y := a.condition(), b.condition()
	order := cmp.Or(
		cmp.Compare(settingRank(a.Setting), settingRank(b.Setting)),
		cmp.Compare(a.Setting, b.Setting),
		cmp.Compare(count(a.Remedy != transcript.NoRemedy), count(b.Remedy != transcript.NoRemedy)),
		cmp.Compare(a.Remedy, b.Remedy),
		cmp.Compare(uint(x.Shards-1), uint(y.Shards-1)), // unmerged shards are the most
	)
	for _, f := range facets {
		if order != 0 {
			break
		}
		order = strings.Compare(f.value(a), f.value(b))
	}
	return order
}

func settingRank(s transcript.Setting) int {
	if i := slices.Index(sim.Settings, sim.SettingOf(s)); i >= 0 {
		return i
	}
	return len(sim.Settings)
}

func (id Identity) setting() *sim.Setting { return sim.SettingOf(id.Setting) }

// ShortName returns a model's name without its address, if no other model of the run has that name.
func (run *Run) ShortName(model string) string {
	short := WithoutAddress(model)
	if slices.ContainsFunc(run.Models, func(m *Model) bool { return m.Name != model && WithoutAddress(m.Name) == short }) {
		return model
	}
	return short
}
