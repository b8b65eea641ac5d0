package data

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	recordKeys = []string{
		"id", "task_id", "task", "group", "prompt", "question", "answer",
		"check", "checks", "system", "shards", "play_all", "must_pass",
	}
	shardKeys = []string{"shard", "shard_text", "shard_id", "wrong", "assistant"}

	// tasksWithSystem are those that send a record's own system prompt.
	tasksWithSystem = []string{"custom", "math", "script"}
)

const (
	noTurnChecks = `checks on a single turn are not supported; the record's "checks" apply to the last answer`
	noTools      = "tools on a record are not supported"
	noTurns      = `the user's turns are read only from "shards", or from the columns "shard 1", "shard 2", …`
)

// unsupported are the names of what a record seems able to hold, and cannot.
var unsupported = []struct {
	name func() *regexp.Regexp
	why  string
}{
	{lazyre.New(`^(tools|tools?_?\d+|tool_choice|tool_results?)$`), noTools},
	{lazyre.New(`^(always|(checks?|answer|rubric)_?\d+|(shard|turn)_?\d+_(checks?|answer))$`), noTurnChecks},
	{lazyre.New(`^(turns|(user|turn|prompt|question)_?\d+)$`), noTurns},
	{lazyre.New(`^system_?(prompt|message|\d+)$`), `the system prompt is read only from "system"`},
	{lazyre.New(`^(contains|not_contains|regex|equals|rubrics?)$`), `a check is read only from the record's "checks"`},
}

// refuseIgnored returns an error for a key that looks like one of astray's and
// would be ignored, since its author would take the results for what they are not.
// It is for files alone: a stored record must stay readable.
func (r *Record) refuseIgnored() error {
	members := membersOf(gjson.ParseBytes(r.Raw))
	for _, m := range members {
		if why := r.whyIgnored(m.name, members); why != "" {
			return r.Errorf(m.name, "%w", ignored(why))
		}
		if m.name != "shards" {
			continue
		}
		for i, shard := range m.value.Array() {
			inShard := membersOf(shard)
			for _, m := range inShard {
				if m.name == "checks" && r.Task == "custom" {
					continue
				}
				if why := whyIgnoredInShard(m.name, inShard); why != "" {
					return r.Errorf("shards", "shard %d: %q %w", i+1, m.name, ignored(why))
				}
			}
		}
	}
	return nil
}

func ignored(why string) error {
	return errors.New("would be ignored: " + why + ". Remove it, or rename it if it is a note of your own")
}

// A member is a key of an object, in lower case, and its value.
type member struct {
	name  string
	value gjson.Result
}

// membersOf returns the members that hold something.
func membersOf(object gjson.Result) (members []member) {
	if !object.IsObject() {
		return nil
	}
	for name, value := range object.ForEach {
		if !slices.Contains([]string{"null", `""`, "[]", "{}"}, value.Raw) {
			members = append(members, member{strings.ToLower(name.Str), value})
		}
	}
	return members
}

func (r *Record) whyIgnored(name string, all []member) string {
	switch {
	case r.Task == "script" && slices.Contains([]string{"checks", "turns", "goal", "persona", "max_turns"}, name):
		return ""
	case (r.Task == "script" || r.Task == "custom") && slices.Contains([]string{"tools", "mcp", "max_tool_calls", "always"}, name):
		return ""
	case (name == "checks" || name == "check") && r.Task != "custom":
		return "only the task custom has checks"
	case name == "system" && !slices.Contains(tasksWithSystem, r.Task):
		return "the task " + r.Task + " has its own system prompt"
	case slices.Contains(recordKeys, name):
		return ""
	case name == "wrong", name == "assistant", numberedColumn().MatchString(Key(name)):
		return `it belongs in an item of "shards", or in a numbered column of a table`
	}
	return whyUnknown(name, recordKeys, all)
}

func whyIgnoredInShard(name string, all []member) string {
	switch name {
	case "checks", "check", "answer":
		return noTurnChecks
	case "system", "play_all":
		return "it belongs on the record"
	case "user":
		return `a shard's text is read only from "shard"`
	}
	if slices.Contains(shardKeys, name) {
		return ""
	}
	if isNear(Key(name), "checks", false) {
		return noTurnChecks
	}
	return whyUnknown(name, shardKeys, all)
}

// whyUnknown says what a name seems to mean that is none of the known ones, or
// returns "" if it seems to be the user's own.
func whyUnknown(name string, known []string, all []member) string {
	key := Key(name)
	for _, u := range unsupported {
		if u.name().MatchString(key) {
			return u.why
		}
	}
	for _, k := range known {
		// With "shards" beside it, "shares" is a word of its own.
		if isNear(key, k, !slices.ContainsFunc(all, func(m member) bool { return m.name == k })) {
			return fmt.Sprintf("it is not spelled %q", k)
		}
	}
	return ""
}

// isNear reports whether a is b, or b with one letter added, dropped, swapped
// with the next or, if replaced is true, replaced. Short words have too many
// neighbours for that.
func isNear(a, b string, replaced bool) bool {
	if len(b) < 5 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return len(a)+len(b) <= 1 || swapped || replaced && len(a) == 1 && len(b) == 1
}
