// Package long generates conversations of 10 to 100 turns, for the task checkpoints.
//
// The user opens with how things stand, tells of one change a turn, and asks about
// a few of the things at fixed turns. Each change makes a difference to some answer.
package long

import (
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// Templates returns the suite's templates.
func Templates() []gen.Template {
	var all []gen.Template
	for _, t := range templates() {
		all = append(all, gen.Template{Name: t.name, Make: func(r *gen.Random, difficulty int) gen.Object {
			return t.draw(newDice(r, difficulty)).fields()
		}})
	}
	return all
}

func templates() []template {
	return []template{
		of("ledger", ledger), of("sign-offs", signOffs), of("loans", loans), of("units", units), of("tanks", tanks),
		of("schedule", schedule), of("file-names", fileNames), of("queues", queues), of("inventory", stock), of("menus", menus),
		of("document", document), of("quotes", quotes), of("route", route), of("standings", league), of("sheet", sheet),
		of("seats", seating), of("dates", dates), of("undo-stack", undo), of("squads", teams), of("tickets", tickets),
		of("vote", vote), of("lists", lists), of("renames", renames), of("tallies", tallies), of("timesheet", timesheet),
	}
}

type template struct {
	name string
	draw func(dice) conversation
}

// of returns the template that tells the scenarios which a function draws.
func of[S any](name string, draw func(dice) scenario[S]) template {
	return template{name, func(d dice) conversation {
		for range maxScenarios {
			if c, ok := tell(d, draw(d)); ok {
				return c
			}
		}
		panic("the template " + name + " makes no conversation in which every event matters")
	}}
}

const maxScenarios = 200

// A level is what a conversation has at one difficulty.
type level struct {
	turns  int
	things int // that are kept track of
	asked  int // of them, in one question
	kinds  int // of events, at most

	least, most int // bound a number that a thing starts with
	step        int // bounds a change to it
}

// maxThings is the most things of any level.
const maxThings = 16

var levels = [gen.MaxDifficulty]level{
	{turns: 10, things: 3, asked: 1, kinds: 2, least: 6, most: 40, step: 5},
	{turns: 20, things: 5, asked: 2, kinds: 3, least: 15, most: 60, step: 9},
	{turns: 40, things: 8, asked: 3, kinds: 4, least: 30, most: 99, step: 20},
	{turns: 60, things: 12, asked: 4, kinds: 5, least: 60, most: 200, step: 40},
	{turns: 100, things: maxThings, asked: 4, kinds: 9, least: 100, most: 400, step: 60},
}

// checkpoints returns the numbers of the turns that ask a question: 4, 7, 10, 15, 20, …
func (l level) checkpoints() []int {
	turns := []int{4, 7}
	for n := 10; n <= l.turns; n += 5 {
		turns = append(turns, n)
	}
	return turns
}

// A conversation is a scenario as it is told.
type conversation struct {
	turns   []turn
	match   string
	options []string
	// answersWithout returns what would be the answers had the turns at some indexes not
	// been said. The tests hold the generator to it.
	answersWithout func(unsaid func(index int) bool) []string
}

// A turn is one message of the user's.
type turn struct {
	text    string
	answer  string // of a checkpoint
	isEvent bool
}

func (c conversation) fields() gen.Object {
	shards := make([]gen.Object, len(c.turns))
	for i, t := range c.turns {
		shards[i] = gen.Object{"shard_id": i + 1, "shard": t.text}
		if t.answer != "" {
			shards[i]["answer"] = t.answer
		}
	}
	fields := gen.Object{"shards": shards, "keep_order": true}
	if c.match != "" {
		fields["match"] = c.match
	}
	if c.options != nil {
		fields["options"] = slices.Sorted(slices.Values(c.options))
	}
	return fields
}
